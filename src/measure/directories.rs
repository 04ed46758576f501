//! Gives a side a working directory and a temporary directory that no other side has.
//!
//! Benchmarks write their data to fixed names. Two forks that are alive together would both read whichever file
//! was written last, and a side that makes its file only if there is none would measure the other's.
//!
//! The working directory is a replica of the real one, so that relative paths still find the user's files. Small
//! files are copied. Whatever is large or hidden, and what lies beside it in the directories above, is linked to.
//! A write through a link does reach the shared file, as one to an absolute path does, and `turns` looks for those.

use crate::error::{Error, Result};
use crate::folder::FolderWriter;
use crate::jmh::Installation;
use std::collections::VecDeque;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::TempDir;

/// A replica has at most so many entries and so many bytes of copies, the nearest to its top first.
const MOST_ENTRIES: usize = 5000;
const MOST_BYTES: u64 = 32 << 20;

/// How many steps of `..` still lead to the right files.
const LEVELS_ABOVE: usize = 3;

/// Where a side's directories come from, and where they go.
pub(super) struct Places<'p> {
    /// The directory that the side would work in if it were alone.
    pub original: &'p Path,
    /// The run folder, which is left out of the replica.
    pub run_folder: &'p Path,
    /// A path that does not exist yet, for the replica.
    pub replica: PathBuf,
    /// Where the files that forks write into the replica are moved in the end, if they are wanted.
    pub kept: Option<PathBuf>,
    /// The JVM's usual temporary directory, so that a benchmark gets the same kind of disk.
    pub usual_temporary: &'p Path,
}

impl<'p> Places<'p> {
    pub fn of(
        installation: &'p Installation,
        writer: &'p FolderWriter,
        replica: PathBuf,
        kept: Option<PathBuf>,
    ) -> Self {
        Self {
            original: installation.module.directory.as_deref().unwrap_or(".".as_ref()),
            run_folder: &writer.folder.path,
            replica,
            kept,
            usual_temporary: installation.jdk.property("java.io.tmpdir").as_ref(),
        }
    }
}

pub(super) struct Directories {
    pub working: PathBuf,
    pub temporary: PathBuf,
    /// The top of the replica. `None` where the side has to work in the original.
    replica: Option<PathBuf>,
    kept: Option<PathBuf>,
    created: SystemTime,
    _removes_temporary: TempDir,
}

impl Directories {
    pub fn create(places: Places<'_>) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().map_err(Error::io(path));
        let temporary = tempfile::Builder::new().prefix("jmhstat-").tempdir_in(real(places.usual_temporary)?);
        let temporary = temporary.map_err(Error::io(places.usual_temporary))?;
        fs::create_dir_all(&places.replica).map_err(Error::io(&places.replica))?;
        let (original, replica) = (real(places.original)?, real(&places.replica)?);
        // Not every system or disk has links.
        let working = replicate(&original, &replica, &real(places.run_folder)?).ok();
        Ok(Self {
            replica: working.is_some().then_some(replica),
            working: working.unwrap_or_else(|| places.original.to_owned()),
            temporary: temporary.path().to_owned(),
            kept: places.kept,
            created: SystemTime::now(),
            _removes_temporary: temporary,
        })
    }

    /// Whether a file, given by its real path, is this side's alone.
    pub fn hold(&self, file: &Path) -> bool {
        self.replica.iter().chain([&self.temporary]).any(|own| file.starts_with(own))
    }

    /// The size of this side's own files that were written to after `time`.
    pub fn bytes_written_since(&self, time: SystemTime) -> u64 {
        self.files_written_since(time).map(|(_, size)| size).sum()
    }

    pub fn are_untouched(&self) -> bool {
        self.files_written_since(self.created).next().is_none()
    }

    fn files_written_since(&self, time: SystemTime) -> impl Iterator<Item = (PathBuf, u64)> {
        self.replica.iter().chain([&self.temporary]).flat_map(move |own| written_since(own, time))
    }
}

impl Drop for Directories {
    /// Keeps what the forks wrote, such as a log of the collector or the report of a crash.
    fn drop(&mut self) {
        let Some(replica) = &self.replica else { return };
        let Some(kept) = &self.kept else { return drop(fs::remove_dir_all(replica)) };
        for (file, _) in written_since(replica, self.created) {
            let Ok(name) = file.strip_prefix(&self.working).or(file.strip_prefix(replica)) else { continue };
            let kept = kept.join(name);
            // The measurements do not depend on it.
            let _ = kept.parent().map(fs::create_dir_all).map(|_| fs::rename(&file, &kept));
        }
    }
}

/// Each file under `directory` that has changed since `time`, with its size. Links are not followed.
fn written_since(directory: &Path, time: SystemTime) -> Vec<(PathBuf, u64)> {
    let entries = walkdir::WalkDir::new(directory).into_iter().flatten();
    let files = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.into_path())));
    let written =
        files.filter(|(file, _)| file.is_file() && file.modified().is_ok_and(|changed| changed > time));
    written.map(|(file, path)| (path, file.len())).collect()
}

/// Fills the empty directory `top`, and returns the directory within it that stands for `original`.
fn replicate(original: &Path, top: &Path, run_folder: &Path) -> io::Result<PathBuf> {
    let above = original.ancestors().skip(1).take(LEVELS_ABOVE);
    let above: Vec<_> = above.map_while(|parent| Some((parent, entries(parent, MOST_ENTRIES)?))).collect();
    let outermost = above.last().map_or(original, |(parent, _)| parent);
    let counterpart = |path: &Path| top.join(path.strip_prefix(outermost).unwrap_or(path));
    fs::create_dir_all(counterpart(original))?;
    for neighbour in above.iter().flat_map(|(_, entries)| entries).map(DirEntry::path) {
        if !original.starts_with(&neighbour) && neighbour != run_folder {
            link(&neighbour, &counterpart(&neighbour))?;
        }
    }

    let first = entries(original, MOST_ENTRIES).ok_or(io::ErrorKind::FileTooLarge)?;
    let (mut entries_left, mut bytes_left) = (MOST_ENTRIES - first.len(), MOST_BYTES);
    let mut queue = VecDeque::from(first);
    while let Some(entry) = queue.pop_front() {
        let (from, to) = (entry.path(), counterpart(&entry.path()));
        let Some(metadata) = entry.metadata().ok().filter(|_| from != run_folder) else { continue };
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if let Some(inside) =
            (metadata.is_dir() && !is_hidden).then(|| entries(&from, entries_left)).flatten()
        {
            fs::create_dir(to)?;
            entries_left -= inside.len();
            queue.extend(inside);
        } else if metadata.is_file() && metadata.len() <= bytes_left / 2 && fs::copy(&from, &to).is_ok() {
            bytes_left -= metadata.len();
            File::open(to)?.set_modified(metadata.modified()?)?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(counterpart(original))
}

/// What is in a directory, in order, unless that is more than `most` or cannot be read.
fn entries(directory: &Path, most: usize) -> Option<Vec<DirEntry>> {
    let mut all: Vec<DirEntry> = directory.read_dir().ok()?.flatten().take(most + 1).collect();
    all.sort_by_key(DirEntry::file_name);
    (all.len() <= most).then_some(all)
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Making a link takes a privilege on Windows.
#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_side_reads_the_users_files_and_what_it_writes_stays_its_own() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        for name in ["project/module/data/in.txt", "project/shared.txt", "project/module/run/manifest.json"] {
            fs::create_dir_all(at(name).parent().unwrap()).unwrap();
            fs::write(at(name), "original").unwrap();
        }
        File::create(at("project/module/large.bin")).unwrap().set_len(MOST_BYTES).unwrap();
        let side = Directories::create(Places {
            original: &at("project/module"),
            run_folder: &at("project/module/run"),
            replica: at("project/module/run/replica"),
            kept: Some(at("kept")),
            usual_temporary: root.path(),
        })
        .unwrap();
        let own = |name: &str| side.working.join(name);
        for name in ["data/in.txt", "../shared.txt"] {
            assert_eq!(fs::read_to_string(own(name)).unwrap(), "original");
        }
        assert!(side.working.ends_with("project/module") && !own("run").exists());
        assert!(!side.hold(&own("large.bin").canonicalize().unwrap()));

        // A file's time comes from a coarser clock.
        std::thread::sleep(std::time::Duration::from_millis(20));
        fs::write(own("data/in.txt"), "changed").unwrap();
        fs::write(side.temporary.join("new"), "new").unwrap();
        assert_eq!(side.bytes_written_since(side.created), 10);
        let temporary = side.temporary.clone();
        drop(side);
        let texts = ["project/module/data/in.txt", "kept/data/in.txt"]
            .map(|name| fs::read_to_string(at(name)).unwrap());
        assert_eq!(texts, ["original", "changed"]);
        assert!(!temporary.exists());
    }
}
