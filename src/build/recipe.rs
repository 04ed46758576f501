//! What the user said about the build.

use crate::error::{Error, Result};
use std::path::{Component, Path, PathBuf};

/// Whatever is missing is worked out for each commit. Paths are relative to the working directory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    /// A shell command, which runs in the checkout's counterpart of the working directory.
    pub command: Option<String>,
    /// A glob for the jar that it makes. Without a command, it only chooses the module.
    pub jar: Option<String>,
    /// The file into which the command writes the class path.
    pub class_path: Option<String>,
    pub modules: Vec<String>,
    /// Whether each side runs its own version of the benchmarks.
    pub own_benchmarks: bool,
    /// The one `java` that is to run the benchmarks. It builds them too where the default JDK cannot.
    pub java: Option<PathBuf>,
}

impl Recipe {
    /// `start` is the working directory, relative to the top of the repository.
    pub(super) fn check(&self, start: &Path) -> Result<()> {
        if let Some(pattern) = &self.jar {
            glob::Pattern::new(pattern)
                .map_err(|cause| Error::usage(format!("--jar {pattern:?}: {cause}")))?;
        }
        if self.class_path.is_some() && (self.command.is_none() || self.jar.is_some()) {
            return Err(Error::usage(
                "--class-path names a file that --build writes, so it needs --build and no --jar",
            ));
        } else if self.command.is_some() && !self.modules.is_empty() {
            return Err(Error::usage("--build decides what is built, so --module does not apply"));
        }
        let paths = (self.jar.iter().map(|path| ("--jar", path)))
            .chain(self.class_path.iter().map(|path| ("--class-path", path)))
            .chain(self.modules.iter().map(|path| ("--module", path)));
        // A file outside the checkout would be the same for every commit.
        for (flag, path) in paths {
            if from_the_top(start, path).is_none() {
                return Err(Error::usage(format!(
                    "{flag} {path:?} must be a relative path inside the repository, since each side is built in a copy of it"
                )));
            }
        }
        Ok(())
    }
}

/// A path that is relative to `start`, without `.` and `..`. `None` if it leads above where `start` is relative to.
pub(super) fn from_the_top(start: &Path, path: impl AsRef<Path>) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in start.components().chain(path.as_ref().components()) {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}
