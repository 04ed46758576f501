//! A class path with JMH on it, together with the JDK that runs it.

use super::Arguments;
use super::catalogue::{self, Declared};
use crate::error::{Error, ErrorKind, Result};
use crate::jvm::{ClassPath, Jdk, Module, OVERRIDING_VARIABLE, Side, jdk};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Sides that differ only in their flags share one.
pub(crate) struct Installation {
    pub module: Module,
    /// The `java` that the user or the build chose, if either did.
    pub chosen_java: Option<PathBuf>,
    /// The user's arguments over the settings of the build.
    pub arguments: Arguments,
    pub jdk: Jdk,
    pub jdk_digest: String,
    pub class_path: ClassPath,
    declared: Vec<Declared>,
    /// What `-lp` prints for the user's patterns.
    pub listing: String,
}

impl Installation {
    pub(super) const MAIN_CLASS: &str = "org.openjdk.jmh.Main";

    /// The distinct installations, each inspected once, and for each side the indices of its own among them.
    pub fn of_sides(sides: &[Side], arguments: &Arguments) -> Result<(Vec<Self>, Vec<Vec<usize>>)> {
        let mut all: Vec<Self> = Vec::new();
        let mut of_sides = Vec::new();
        for side in sides {
            let mut indices = Vec::new();
            for module in &side.modules {
                let java = side.java.clone().or_else(|| module.java.clone());
                let known = all.iter().position(|other| other.module == *module && other.chosen_java == java);
                indices.push(known.unwrap_or(all.len()));
                if known.is_none() {
                    all.push(Self::inspect(module, java, arguments)?);
                }
            }
            of_sides.push(indices);
        }
        Ok((all, of_sides))
    }

    fn inspect(module: &Module, chosen_java: Option<PathBuf>, arguments: &Arguments) -> Result<Self> {
        let class_path = ClassPath::open(module.class_path.clone())?;
        let declared = catalogue::declared(&class_path)?;
        let jdk = Jdk::inspect(chosen_java.as_deref())?;
        let unlisted = Self {
            module: module.clone(),
            chosen_java,
            arguments: arguments.over_build(&module.settings, &module.jvm_flags)?,
            jdk_digest: jdk.digest(),
            jdk,
            class_path,
            declared,
            listing: String::new(),
        };
        let listing = jdk::output(unlisted.host(None, &[])?.arg("-lp").args(unlisted.arguments.selection()))?;
        Ok(Self { listing, ..unlisted })
    }

    /// The benchmarks that it is there for, whatever the patterns select.
    pub fn benchmarks(&self) -> impl Iterator<Item = &Declared> {
        let Module { only, except, .. } = &self.module;
        self.declared.iter().filter(move |benchmark| {
            only.as_ref().is_none_or(|only| only.contains(&benchmark.name))
                && !except.contains(&benchmark.name)
        })
    }

    /// Its `java`, with its environment and no arguments.
    pub(super) fn java(&self) -> Command {
        let mut command = Command::new(&self.jdk.java);
        command.envs(&self.module.environment).env_remove(OVERRIDING_VARIABLE).stdin(Stdio::null());
        command
    }

    /// A command for JMH's own main class, whatever a jar's manifest names. It starts the host JVM, which
    /// starts the fork and prints its results. `flags` are for the host alone.
    pub(super) fn host(&self, helpers: Option<&Path>, flags: &[String]) -> Result<Command> {
        let mut command = self.java();
        // Under `LC_ALL=C`, JMH would print every character beyond ASCII as `?`.
        command.args(["-Dfile.encoding=UTF-8", "-Dsun.stdout.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]);
        // The host does little, and its optimising compiler would take time from the fork.
        command.arg("-XX:TieredStopAtLevel=1").args(flags);
        command.arg("-cp").arg(self.class_path.argument(None, helpers)?).arg(Self::MAIN_CLASS);
        if let Some(directory) = &self.module.directory {
            command.current_dir(directory);
        }
        Ok(command)
    }

    /// Takes the lock with which JMH keeps two of its runs from disturbing each other. Our own forks must
    /// be alive together, so jmhstat holds it for all of them. `None` if the user told JMH to ignore it.
    pub fn lock_out_other_jmh(&self) -> Result<Option<File>> {
        if self.jdk.property("jmh.ignoreLock") == "true" {
            return Ok(None);
        }
        let path = Path::new(self.jdk.property("java.io.tmpdir")).join("jmh.lock");
        let file = open_for_all_users(&path).map_err(Error::io(&path))?;
        if !try_lock_as_java_does(&file) {
            let cause =
                "another JMH is running and holds its lock; wait for it to end, then repeat the command";
            return Err(Error::new(ErrorKind::Io, cause));
        }
        Ok(Some(file))
    }
}

/// Like JMH, this leaves a lock file that any user can take next.
fn open_for_all_users(path: &Path) -> std::io::Result<File> {
    File::options().write(true).open(path).or_else(|_| {
        let file = File::create(path)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))?;
        Ok(file)
    })
}

#[cfg(unix)]
fn try_lock_as_java_does(file: &File) -> bool {
    rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive).is_ok()
}

#[cfg(not(unix))]
fn try_lock_as_java_does(file: &File) -> bool {
    file.try_lock().is_ok()
}
