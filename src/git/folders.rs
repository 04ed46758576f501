//! Where the measurements of commits are kept.
//!
//! A run folder belongs to one pair of jars and one way of measuring them, but `run --git main` is
//! repeated after every edit. So each such measurement gets a folder of its own, named after both.
//! Repeating a command without an edit finds the same folder, and resumes.

use super::digest::digest;
use crate::error::{Error, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// The folder that holds the run folders, unless the user chooses another.
pub(crate) const DEFAULT_FOLDER: &str = "jmhstat-git";

/// How many digits tell apart the folders that have the same labels.
const DIGITS: usize = 8;

/// Creates a folder that git does not show as a change. One that exists is left as it is, since it
/// may hold files of the user's.
pub(crate) fn create_ignored_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
        .map_err(Error::io(folder))
}

/// The run folder in `parent` for the labelled `jars`. `settings` describes how they are measured.
pub(crate) fn run_folder(
    parent: &Path,
    jars: &[(Option<String>, PathBuf)],
    settings: &str,
) -> Result<PathBuf> {
    create_ignored_folder(parent)?;
    // The bytes count, and not only the entries, because a run folder resumes only with the very same jars.
    let mut parts = vec![settings.as_bytes().to_vec()];
    for (_, jar) in jars {
        parts.push(fs::read(jar).map_err(Error::io(jar))?);
    }
    let labels: Vec<&str> = jars.iter().filter_map(|(label, _)| label.as_deref()).collect();
    Ok(parent.join(format!("{}-{}", labels.join("-"), &digest(parts)[..DIGITS])))
}
