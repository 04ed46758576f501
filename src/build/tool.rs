//! What the build tools have in common: the command of a build, and how a tool is started.

use std::path::{Path, PathBuf};

/// A command that builds the benchmarks.
#[derive(Debug, PartialEq)]
pub(super) struct Build {
    pub directory: PathBuf,
    /// The program and its arguments.
    pub words: Vec<String>,
    /// The directory under which the jar appears.
    pub output: PathBuf,
}

/// The words that start `tool` in `directory`: the nearest wrapper, such as `mvnw`, or else the
/// installed tool. On Windows both are scripts that end in `windows_extension`.
pub(super) fn launcher(root: &Path, directory: &Path, tool: &str, windows_extension: &str) -> Vec<String> {
    let extension = if cfg!(windows) { windows_extension } else { "" };
    let wrapper = directories_up_to(root, directory)
        .map(|holder| holder.join(format!("{tool}w")).with_extension(extension))
        .find(|wrapper| wrapper.is_file());
    match wrapper {
        Some(wrapper) if is_executable(&wrapper) => vec![wrapper.display().to_string()],
        // A wrapper that was committed on Windows often lacks the permission to run.
        Some(wrapper) => vec!["sh".to_owned(), wrapper.display().to_string()],
        None => vec![Path::new(tool).with_extension(extension).display().to_string()],
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

/// `path` and the directories above it, as far as `root`.
pub(super) fn directories_up_to<'a>(root: &'a Path, path: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().take_while(move |directory| directory.starts_with(root))
}

pub(super) fn relative<'a>(path: &'a Path, root: &Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}
