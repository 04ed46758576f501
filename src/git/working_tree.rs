//! The user's files as they are now, uncommitted changes included.
//!
//! They are the files that git tracks, and those that it neither tracks nor ignores. They are copied
//! before they are built, so that the user can go on editing.

use super::repository::{Repository, output, path_from, records};
use crate::digest::digest;
use crate::error::{Error, Result};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// `git status --porcelain` puts two letters and a space before each path.
const STATUS_PREFIX: usize = 3;

pub(crate) struct WorkingTree<'a> {
    pub repository: &'a Repository,
    /// The files and folders that jmhstat itself writes, as canonical paths.
    pub outputs: &'a [PathBuf],
    /// Tells, of the root and a file within it, whether a build wrote that file.
    pub is_build_output: fn(&Path, &Path) -> bool,
}

impl WorkingTree<'_> {
    /// The files that differ from `HEAD`, relative to the root.
    pub fn uncommitted_files(&self) -> Result<Vec<PathBuf>> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=no",
            "--ignore-submodules=none",
        ];
        let printed = output(&mut self.repository.git(&status))?;
        let changed = records(&printed).filter_map(|record| record.get(STATUS_PREFIX..)).map(path_from);
        Ok(changed.chain(self.untracked_files()?).collect())
    }

    /// Leaves out what an earlier build left, which a build of the copy might take to be up to date.
    fn untracked_files(&self) -> Result<Vec<PathBuf>> {
        let root = self.repository.root.canonicalize().map_err(Error::io(&self.repository.root))?;
        let mut files = self.repository.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        files.retain(|file| {
            !(self.is_build_output)(&root, file)
                && !self.outputs.iter().any(|output| root.join(file).starts_with(output))
        });
        Ok(files)
    }

    /// Copies the files to `target`, and returns a digest of what was copied.
    pub fn copy_to(&self, target: &Path) -> Result<String> {
        let tracked = self.repository.paths(&["ls-files", "-z", "--cached"])?;
        let files: BTreeSet<PathBuf> = tracked.into_iter().chain(self.untracked_files()?).collect();
        let mut digests = Vec::new();
        for file in files {
            let (from, to) = (self.repository.root.join(&file), target.join(&file));
            // A tracked file may have been deleted.
            let Ok(metadata) = from.symlink_metadata() else { continue };
            fs::create_dir_all(to.parent().unwrap_or(target)).map_err(Error::io(&to))?;
            let contents = if metadata.is_symlink() {
                copy_link(&from, &to).map_err(Error::io(&from))?
            } else if metadata.is_file() {
                copy_file(&from, &to, &metadata).map_err(Error::io(&from))?
            } else if from.join(".git").exists() {
                WorkingTree { repository: &Repository::with_root(&from), ..*self }.copy_to(&to)?
            } else {
                continue;
            };
            digests.push(digest([file.as_os_str().as_encoded_bytes(), contents.as_bytes()]));
        }
        Ok(digest(digests))
    }
}

/// Keeps the file's time, so that a build sees the same files to be out of date as it would in place.
fn copy_file(from: &Path, to: &Path, metadata: &fs::Metadata) -> io::Result<String> {
    let contents = fs::read(from)?;
    fs::write(to, &contents)?;
    File::options().write(true).open(to)?.set_modified(metadata.modified()?)?;
    fs::set_permissions(to, metadata.permissions())?;
    Ok(digest([contents]))
}

#[cfg(unix)]
fn copy_link(from: &Path, to: &Path) -> io::Result<String> {
    let destination = from.read_link()?;
    std::os::unix::fs::symlink(&destination, to)?;
    Ok(digest([destination.as_os_str().as_encoded_bytes()]))
}

/// Making a link takes a privilege on Windows, so the file that it leads to is copied.
#[cfg(not(unix))]
fn copy_link(from: &Path, to: &Path) -> io::Result<String> {
    copy_file(from, to, &from.metadata()?)
}
