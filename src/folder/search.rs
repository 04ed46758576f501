//! Finds the run folders in a directory, or in the zip files in which a CI system stores its artifacts.

use super::RunFolder;
use crate::error::{Error, Result};
use crate::file::has_extension;
use crate::read::RUN_MANIFEST;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::ZipArchive;

/// How many levels below a directory a run folder is looked for.
const DEEPEST: usize = 6;

/// The most that the zip files of one command may unpack to, in bytes and in files.
const MOST_UNPACKED: u64 = 2 << 30;
const MOST_FILES: usize = 200_000;

/// The extensions of the files that verdicts and causes are read from.
const NEEDED: [&str; 2] = ["json", "log"];

pub(super) struct Found {
    pub folder: RunFolder,
    /// Where the user would look for it, such as `shard-1.zip/jmhstat-run`.
    pub name: String,
}

impl Found {
    /// An error about its files, without the place that they were unpacked to.
    pub fn by_its_name(&self, error: &Error) -> Error {
        renamed(error, &self.folder.path, &self.name)
    }
}

fn renamed(error: &Error, path: &Path, name: &str) -> Error {
    Error::new(error.kind(), error.to_string().replace(&*path.to_string_lossy(), name))
}

/// What it has unpacked lasts as long as it does.
#[derive(Default)]
pub(super) struct Search {
    unpacked: Vec<TempDir>,
    bytes: u64,
    files: usize,
}

impl Search {
    /// What cannot be listed is passed over. If it held a shard, that one is found to be lost.
    pub fn within(&mut self, path: &Path) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        let walk = WalkDir::new(path).follow_links(true).max_depth(DEEPEST).sort_by_file_name().into_iter();
        let mut walk = walk.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        });
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            if entry.file_type().is_file() && has_extension(entry.path(), &["zip"]) {
                found.extend(self.within_zip(entry.path())?);
            } else if entry.file_type().is_dir()
                && let Some(folder) = RunFolder::find(entry.path())?
            {
                found.push(Found { folder, name: entry.path().display().to_string() });
                walk.skip_current_dir();
            }
        }
        Ok(found)
    }

    fn within_zip(&mut self, zip: &Path) -> Result<Vec<Found>> {
        let archive = File::open(zip).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
        let Some(root) =
            archive.map(|archive| self.unpack(archive)).transpose().map_err(Error::io(zip))?.flatten()
        else {
            return Ok(Vec::new());
        };
        let name = zip.display().to_string();
        let found = self.within(&root).map_err(|error| renamed(&error, &root, &name))?;
        let root = root.to_string_lossy();
        Ok(found
            .into_iter()
            .map(|found| Found { name: found.name.replace(&*root, &name), ..found })
            .collect())
    }

    /// Returns the directory that it was unpacked into, or `None` if it has no manifest.
    fn unpack(&mut self, mut archive: ZipArchive<BufReader<File>>) -> io::Result<Option<PathBuf>> {
        let names = (0..archive.len()).map(|index| archive.by_index_raw(index).ok()?.enclosed_name());
        let names: Vec<Option<PathBuf>> = names.collect();
        if !names.iter().flatten().any(|name| name.ends_with(RUN_MANIFEST)) {
            return Ok(None);
        }
        let directory = tempfile::Builder::new().prefix("jmhstat-shard-").tempdir()?;
        let root = directory.path().to_owned();
        self.unpacked.push(directory);
        for (index, name) in names.into_iter().enumerate() {
            let Some(name) = name.filter(|name| has_extension(name, &NEEDED)) else { continue };
            let mut member = archive.by_index(index)?;
            if member.is_file() {
                self.check_room(member.size())?;
                let file = root.join(name);
                fs::create_dir_all(file.parent().unwrap_or(&root))?;
                let size = member.size();
                io::copy(&mut member.by_ref().take(size + 1), &mut File::create_new(file)?)?;
            }
        }
        Ok(Some(root))
    }

    fn check_room(&mut self, bytes: u64) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.files += 1;
        if self.bytes > MOST_UNPACKED || self.files > MOST_FILES {
            let limit = format!("{} GiB or {MOST_FILES} files", MOST_UNPACKED >> 30);
            return Err(io::Error::other(format!(
                "unpacks to more than the limit of {limit}; unpack it first"
            )));
        }
        Ok(())
    }
}
