//! Keeps built checkouts between commands, in the user's cache directory.
//!
//! Each lies in `checkouts/KEY-RANDOM`, where it was built, since its class path and its data files are wanted
//! there. It counts once its record has been written. A command holds a shared lock on those that it uses.

use super::built::Build;
use crate::digest::is_digest;
use crate::error::{Error, Result};
use crate::file::{Staged, create_ignored_folder};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

/// A build that has not been asked for in this time is forgotten, and so is any but the latest so many.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MOST_KEPT: usize = 24;

/// A directory without a record may be one whose lock is just about to be taken.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

const RECORD: &str = "build.json";
const LOCK: &str = "lock";

pub(super) struct Cache {
    directory: PathBuf,
}

/// A directory to build in. Dropped before it is kept, it leaves no trace.
pub(super) struct Slot {
    directory: TempDir,
    lock: File,
}

impl Slot {
    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn keep(self, build: Build) -> Result<Build> {
        Staged::new(&self.path().join(RECORD), &serde_json::to_vec(&build).map_err(Error::usage)?)?
            .commit()?;
        let _ = self.directory.keep();
        Ok(Build { _lock: Some(Rc::new(self.lock)), ..build })
    }
}

impl Cache {
    pub fn open() -> Result<Self> {
        let usual = path_in("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let directory = path_in("JMHSTAT_CACHE")
            .or(usual.map(|caches| caches.join("jmhstat")))
            .ok_or_else(|| Error::usage("there is no home directory to keep builds in; set JMHSTAT_CACHE"))?;
        Self::in_directory(&directory).map_err(|cause| {
            Error::usage(format!("builds cannot be kept; set JMHSTAT_CACHE to another directory: {cause}"))
        })
    }

    fn in_directory(directory: &Path) -> Result<Self> {
        let directory = directory.join("checkouts");
        // Some CI systems can keep a cache only inside the working tree.
        create_ignored_folder(&directory)?;
        // Build tools name files by their real paths, but cannot all read the form that those have on Windows.
        let directory =
            if cfg!(windows) { std::path::absolute(directory) } else { directory.canonicalize() }?;
        let cache = Self { directory };
        cache.forget_unused();
        Ok(cache)
    }

    /// The latest build under this key that `serves`, if every file on its class paths is as it was.
    pub fn get(&self, key: &str, serves: impl Fn(&Build) -> bool) -> Option<Build> {
        let directories =
            self.latest_first().into_iter().filter(|(directory, _)| key_of(directory) == Some(key));
        directories.into_iter().find_map(|(directory, _)| {
            let lock = File::open(directory.join(LOCK)).ok().filter(|lock| lock.try_lock_shared().is_ok())?;
            let build: Build = serde_json::from_slice(&fs::read(directory.join(RECORD)).ok()?).ok()?;
            let is_usable = build.root.starts_with(&directory)
                && serves(&build)
                && build.modules.iter().all(|module| module.is_as_it_was());
            // At worst the build is forgotten early.
            let touch = || {
                File::options()
                    .write(true)
                    .open(directory.join(RECORD))
                    .and_then(|record| record.set_modified(SystemTime::now()))
            };
            is_usable.then(touch).map(|_| Build { _lock: Some(Rc::new(lock)), ..build })
        })
    }

    pub fn slot(&self, key: &str) -> Result<Slot> {
        let directory = tempfile::Builder::new()
            .prefix(&format!("{key}-"))
            .tempdir_in(&self.directory)
            .map_err(Error::io(&self.directory))?;
        let lock = File::create(directory.path().join(LOCK))?;
        lock.lock_shared()?;
        Ok(Slot { directory, lock })
    }

    /// Our directories, each with the time since it was last used. The user chose the cache, which may hold others.
    fn latest_first(&self) -> Vec<(PathBuf, Duration)> {
        let entries = self.directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let ages = entries.filter(|directory| key_of(directory).is_some()).filter_map(|directory| {
            let time =
                directory.join(RECORD).metadata().or_else(|_| directory.metadata()).ok()?.modified().ok()?;
            Some((directory, time.elapsed().unwrap_or_default()))
        });
        let mut all: Vec<(PathBuf, Duration)> = ages.collect();
        all.sort_by_key(|(_, age)| *age);
        all
    }

    /// Removes old builds, and those that a kill left unfinished. What cannot be removed does no harm.
    fn forget_unused(&self) {
        for (rank, (directory, age)) in self.latest_first().into_iter().enumerate() {
            let is_unwanted = if directory.join(RECORD).exists() {
                age > KEPT_FOR || rank >= MOST_KEPT
            } else {
                age > TIME_TO_LOCK
            };
            let lock = File::open(directory.join(LOCK));
            if is_unwanted && lock.as_ref().map_or(true, |lock| lock.try_lock().is_ok()) {
                let _ = (fs::remove_file(directory.join(RECORD)), fs::remove_dir_all(&directory));
            }
        }
    }
}

fn key_of(directory: &Path) -> Option<&str> {
    Some(directory.file_name()?.to_str()?.split_once('-')?.0).filter(|key| is_digest(key))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::digest;

    #[test]
    fn only_what_nobody_has_used_for_a_month_is_forgotten() {
        let directory = tempfile::tempdir().unwrap();
        let cache = Cache::in_directory(directory.path()).unwrap();
        fs::create_dir(cache.directory.join("my-files")).unwrap();
        let keys = ["used", "unused", "in use"].map(|name| digest([name]));
        let [_, _, _still_open] = keys.each_ref().map(|key| {
            let slot = cache.slot(key).unwrap();
            let empty = serde_json::json!({"root": slot.path(), "files": [], "data": [], "benchmarks": [], "found": [], "chosen": [], "modules": [], "remarks": []});
            let record = slot.path().join(RECORD);
            let build = slot.keep(serde_json::from_value(empty).unwrap()).unwrap();
            File::options().write(true).open(record).unwrap().set_modified(SystemTime::now() - 2 * KEPT_FOR).unwrap();
            build
        });
        assert!(cache.get(&keys[0], |_| true).is_some());

        let cache = Cache::in_directory(directory.path()).unwrap();
        assert_eq!(keys.map(|key| cache.get(&key, |_| true).is_some()), [true, false, true]);
        assert!(cache.directory.join("my-files").exists());
    }
}
