//! Files that are laid over a checkout: the user's uncommitted changes, or a candidate's benchmarks.
//!
//! They are copied aside when they are chosen, so that what is built is what its digest was taken of,
//! although the user goes on editing.

use crate::digest::digest;
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// How a file begins that stands for one in Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

#[derive(Default)]
pub(crate) struct Edits {
    /// For each path, a digest of what is to stand there, or `None` where nothing is.
    paths: BTreeMap<PathBuf, Option<String>>,
    copies: Option<TempDir>,
}

impl Edits {
    /// The edits that make these `files` as they are in `root`, be they there or not.
    pub fn from_directory<'f>(root: &Path, files: impl IntoIterator<Item = &'f PathBuf>) -> Result<Self> {
        let mut edits = Self::default();
        for file in files {
            let from = root.join(file);
            let is_file =
                from.symlink_metadata().is_ok_and(|metadata| metadata.is_file() || metadata.is_symlink());
            let copy = is_file.then(|| edits.place_for(file).and_then(|to| copy(&from, &to))).transpose();
            edits.paths.insert(file.clone(), copy.map_err(Error::io(&from))?);
        }
        Ok(edits)
    }

    /// Lets `write` fill the directory that is to stand at `path`. It returns a digest of what it wrote.
    pub(super) fn replace_directory(
        &mut self,
        path: &Path,
        write: impl FnOnce(&Path) -> Result<String>,
    ) -> Result<()> {
        let digest = write(&self.place_for(path)?)?;
        self.paths.insert(path.to_owned(), Some(digest));
        Ok(())
    }

    fn place_for(&mut self, path: &Path) -> io::Result<PathBuf> {
        let copies = self
            .copies
            .take()
            .map_or_else(|| tempfile::Builder::new().prefix("jmhstat-edits-").tempdir(), Ok)?;
        Ok(self.copies.insert(copies).path().join(path))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.keys()
    }

    pub fn digest(&self) -> String {
        digest(self.paths.iter().flat_map(|(path, digest)| {
            [path.as_os_str().as_encoded_bytes(), digest.as_deref().unwrap_or_default().as_bytes()]
        }))
    }

    pub fn apply(&self, root: &Path) -> Result<()> {
        for path in self.paths.keys() {
            // What stands in the way goes too, and nothing is written through a link.
            let ancestors: Vec<&Path> = path.ancestors().collect();
            for place in ancestors.into_iter().rev().skip(1) {
                match root.join(place).symlink_metadata() {
                    Ok(metadata) if !metadata.is_dir() => fs::remove_file(root.join(place))?,
                    Ok(_) if place == path => fs::remove_dir_all(root.join(place))?,
                    _ => {}
                }
            }
        }
        let Some(copies) = &self.copies else { return Ok(()) };
        for entry in walkdir::WalkDir::new(copies.path())
            .into_iter()
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
        {
            let path = entry.path().strip_prefix(copies.path()).map_err(Error::usage)?;
            copy(entry.path(), &root.join(path)).map_err(Error::io(path))?;
        }
        Ok(())
    }
}

/// Copies a file or a link, and returns a digest of it.
fn copy(from: &Path, to: &Path) -> io::Result<String> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    // Making a link takes a privilege on Windows, so there the file that it leads to is copied.
    #[cfg(unix)]
    if from.is_symlink() {
        let destination = from.read_link()?;
        std::os::unix::fs::symlink(&destination, to)?;
        return Ok(digest([destination.as_os_str().as_encoded_bytes()]));
    }
    fs::copy(from, to)?;
    let mut file = File::open(to)?;
    let mut digests = Vec::new();
    loop {
        let mut piece = Vec::new();
        if file.by_ref().take(1 << 20).read_to_end(&mut piece)? == 0 {
            return Ok(digest(digests));
        } else if digests.is_empty() && piece.starts_with(LFS_POINTER) {
            return Err(io::Error::other(
                "it is changed, and is only a pointer to Git LFS, while the base gets the data; commit it, or run `git lfs pull`",
            ));
        }
        digests.push(digest([piece]));
    }
}
