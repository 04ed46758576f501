//! Writes to a run folder, so that a kill at any moment loses at most the round that was running.
//!
//! Every file but the logs is replaced atomically. The files of a round are all written out before the
//! first is moved into place, and a round that was still cut in two is completed when the run resumes.

use super::forks::Forks;
use super::manifest::{Failure, Fallback, Manifest, Omission};
use super::{RunFolder, read_at_most};
use crate::digest::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Staged, create_ignored_folder};
use crate::model::Stage;
use crate::read::RUN_MANIFEST;
use serde_json::Value;
use serde_json::value::RawValue;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

/// Where the files of running forks lie. Whatever a killed run left there is removed.
const SCRATCH: &str = ".scratch";

/// The file that a run holds a lock on.
const LOCK: &str = ".lock";

/// Where profilers leave their files.
const PROFILES: &str = "profiles";

/// Where the files are kept that forks wrote into their working directories.
const WRITTEN: &str = "written";

/// The largest file of one side's results that forks are added to, in MiB.
const LARGEST_RESULTS: u64 = 256;

/// How many digits tell apart the folders that have the same labels.
const DIGITS: usize = 8;

/// Where a run is kept.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Folder(PathBuf),
    /// In a folder within this one, which is named after the measurement. `run --git main` is repeated after
    /// every edit: without a change to a class it finds the same folder and resumes, and otherwise it gets a new one.
    Within(PathBuf),
}

impl Destination {
    /// The folder of the run that `manifest` describes.
    pub fn folder_for(&self, manifest: &Manifest) -> Result<PathBuf> {
        let parent = match self {
            Self::Folder(path) => return Ok(path.clone()),
            Self::Within(parent) => parent,
        };
        create_ignored_folder(parent)?;
        let identity = serde_json::to_vec(&(&manifest.fingerprint, manifest.turn)).map_err(Error::usage)?;
        let labels = Vec::from_iter(manifest.labels()).join("-");
        Ok(parent.join(format!("{labels}-{}", &digest([identity])[..DIGITS])))
    }
}

/// What one start of JMH left.
pub(crate) struct FinishedFork {
    pub side: usize,
    /// In JMH's JSON.
    pub records: Vec<Value>,
    pub failures: Vec<Failure>,
    /// Whether JMH interrupted an iteration at its time-out.
    pub was_interrupted: bool,
    /// The file with JMH's output.
    pub log: PathBuf,
}

/// A run folder that no other process writes to while this lives.
pub(crate) struct FolderWriter {
    pub folder: RunFolder,
    _lock: File,
}

impl FolderWriter {
    /// Takes the folder at `path`, and makes it if need be. `manifest_for` is given the run that is
    /// already there, and says what the manifest is to be.
    pub fn claim(
        path: &Path,
        manifest_for: impl FnOnce(Option<&RunFolder>) -> Result<Manifest>,
    ) -> Result<Self> {
        fs::create_dir_all(path).map_err(Error::io(path))?;
        if RunFolder::find(path)?.is_none() && has_visible_files(path)? {
            return Err(Error::usage("is not empty, and is no run's folder; choose another with --out")
                .in_file(path.display()));
        }
        let lock = lock(path)?;
        let stored = RunFolder::find(path)?;
        let manifest = manifest_for(stored.as_ref())?;
        let writer = Self { folder: RunFolder { path: path.to_owned(), manifest }, _lock: lock };
        writer.save_manifest()?;
        writer.remove_scratch();
        Ok(writer)
    }

    /// A directory for files that are of no use once the run has ended.
    pub fn scratch(&self) -> PathBuf {
        self.folder.path.join(SCRATCH)
    }

    /// A directory for the files that profilers write in one fork.
    pub fn profile_directory(&self, side: usize, case: usize, round: usize) -> PathBuf {
        let of_side = self.folder.path.join(PROFILES).join(self.folder.manifest.sides[side].name());
        of_side.join(format!("case-{case}-round-{round}"))
    }

    pub fn written_directory(&self, side: usize) -> PathBuf {
        self.folder.path.join(WRITTEN).join(self.folder.manifest.sides[side].name())
    }

    fn remove_scratch(&self) {
        // It may not exist, and what cannot be removed does no harm.
        let _ = fs::remove_dir_all(self.scratch());
    }

    pub fn save_round(&mut self, case: usize, stage: Stage, forks: &[FinishedFork]) -> Result<()> {
        let log = self.folder.log_file(0, stage);
        log.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io(&log))?;
        let mut files = Vec::new();
        if forks.iter().any(|fork| fork.was_interrupted || !fork.failures.is_empty()) {
            self.folder.manifest.cases[case].was_interrupted |= forks.iter().any(|fork| fork.was_interrupted);
            self.folder.manifest.failures.extend(forks.iter().flat_map(|fork| &fork.failures).cloned());
            files.push(self.staged_manifest()?);
        }
        for fork in forks.iter().filter(|fork| !fork.records.is_empty()) {
            files.push(with_more_records(&self.folder.results_file(fork.side, stage), &fork.records)?);
        }
        for fork in forks {
            let path = self.folder.log_file(fork.side, stage);
            let log = File::options().append(true).create(true).open(&path);
            log.and_then(|mut log| std::io::copy(&mut File::open(&fork.log)?, &mut log))
                .map_err(Error::io(&path))?;
        }
        files.into_iter().try_for_each(Staged::commit)
    }

    pub fn add_fallbacks(&mut self, fallbacks: impl IntoIterator<Item = Fallback>) -> Result<()> {
        self.folder.manifest.fallbacks.extend(fallbacks);
        self.save_manifest()
    }

    /// Stores the rule by which `forks` are judged, and the stage of each case.
    pub fn save_terms(&mut self, forks: &Forks) -> Result<()> {
        self.folder.manifest.stopping = forks.rule.clone();
        for (index, case) in self.folder.manifest.cases.iter_mut().enumerate() {
            case.stage = forks.stage(index);
        }
        self.save_manifest()
    }

    /// Records how the measuring ended, and which cases it never came to.
    pub fn end(&mut self, finished: bool, unreached: impl IntoIterator<Item = usize>) -> Result<()> {
        for case in unreached {
            self.folder.manifest.cases[case].not_measured = Some(Omission::NotReached);
        }
        self.folder.manifest.finished = finished;
        self.save_manifest()
    }

    pub fn save_manifest(&self) -> Result<()> {
        self.staged_manifest()?.commit()
    }

    fn staged_manifest(&self) -> Result<Staged> {
        let file = self.folder.path.join(RUN_MANIFEST);
        let text = serde_json::to_string_pretty(&self.folder.manifest)
            .map_err(|cause| Error::usage(cause).in_file(file.display()))?;
        Staged::new(&file, (text + "\n").as_bytes())
    }
}

impl Drop for FolderWriter {
    fn drop(&mut self) {
        self.remove_scratch();
    }
}

impl RunFolder {
    pub(crate) fn has_forks(&self) -> bool {
        !self.manifest.failures.is_empty() || self.results_files().any(|file| file.exists())
    }

    fn results_files(&self) -> impl Iterator<Item = PathBuf> {
        let sides = 0..self.manifest.sides.len();
        sides.flat_map(|side| [Stage::Own, Stage::Screen].map(|stage| self.results_file(side, stage)))
    }

    /// Whether `file` lies in the folder of a run that was measured here, somewhere below `root`.
    pub(crate) fn is_around(root: &Path, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).map(|folder| root.join(folder));
        folders.any(|folder| {
            folder != root && folder.join(LOCK).is_file() && folder.join(RUN_MANIFEST).is_file()
        })
    }

    /// Whether `file` is, or would become, one of the files that hold this run.
    pub(crate) fn keeps_data_in(&self, file: &Path) -> bool {
        // Some file systems take no notice of case.
        let wanted = resolved(file);
        self.results_files()
            .chain([self.path.join(RUN_MANIFEST)])
            .any(|kept| resolved(&kept).as_os_str().eq_ignore_ascii_case(&wanted))
    }
}

/// The path with its links and `..` resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == std::path::Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

fn has_visible_files(directory: &Path) -> Result<bool> {
    let mut files = directory.read_dir().map_err(Error::io(directory))?.flatten();
    Ok(files.any(|file| !file.file_name().to_string_lossy().starts_with('.')))
}

fn lock(folder: &Path) -> Result<File> {
    let file =
        File::options().append(true).create(true).open(folder.join(LOCK)).map_err(Error::io(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(Error::usage("another jmhstat is measuring into it").in_file(folder.display()))
        }
        Err(TryLockError::Error(cause)) => Err(Error::io(folder)(cause)),
    }
}

/// The JSON array in `file`, with `records` after those that it has.
fn with_more_records(file: &Path, records: &[Value]) -> Result<Staged> {
    let text = if file.exists() { read_at_most(file, LARGEST_RESULTS)? } else { b"[]".to_vec() };
    let earlier: Vec<&RawValue> = serde_json::from_slice(&text)
        .map_err(|cause| Error::new(ErrorKind::Malformed, cause).in_file(file.display()))?;
    let all: Vec<String> =
        earlier.iter().map(ToString::to_string).chain(records.iter().map(Value::to_string)).collect();
    Staged::new(file, format!("[\n    {}\n]\n", all.join(",\n    ")).as_bytes())
}
