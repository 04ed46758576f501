//! How the user's files differ from `HEAD` just now.
//!
//! The working tree is never copied whole. It may be a sparse checkout, or have pointers to Git LFS in place of
//! data, and the base would not. So `HEAD` is checked out just as the base is, and the user's edits are laid over it.

use super::checkout::write_files;
use super::edits::Edits;
use super::repository::{Repository, output, path_from, records};
use crate::digest::digest;
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};

/// `git status --porcelain` puts two letters and a space before each path.
const STATUS_PREFIX: usize = 3;

pub(crate) struct WorkingTree<'a> {
    pub repository: &'a Repository,
    /// The files and folders that jmhstat itself writes, as canonical paths.
    pub outputs: &'a [PathBuf],
    /// Tells, of the root and a file within it, whether a build or an earlier run wrote that file.
    pub is_output: fn(&Path, &Path) -> bool,
}

impl WorkingTree<'_> {
    /// The changes to the files that git tracks, and the files that it neither tracks nor ignores.
    pub fn edits(&self) -> Result<Edits> {
        let root = &self.repository.root;
        let (repositories, files): (Vec<PathBuf>, Vec<PathBuf>) =
            self.uncommitted_files()?.into_iter().partition(|path| root.join(path).join(".git").exists());
        let mut edits = Edits::from_directory(root, &files)?;
        for path in repositories {
            let repository = &Repository::with_root(&root.join(&path));
            edits.replace_directory(&path, |target| {
                let head = repository.text(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok();
                head.iter().try_for_each(|head| write_files(repository, head, target))?;
                let inner = WorkingTree { repository, ..*self }.edits()?;
                inner.apply(target).map(|()| digest([head.unwrap_or_default(), inner.digest()]))
            })?;
        }
        Ok(edits)
    }

    fn uncommitted_files(&self) -> Result<Vec<PathBuf>> {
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
            !(self.is_output)(&root, file)
                && !self.outputs.iter().any(|output| root.join(file).starts_with(output))
        });
        Ok(files)
    }
}
