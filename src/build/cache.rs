//! Keeps built jars between commands, in the user's cache directory.
//!
//! `builds/KEY` holds the name of the jar that a build gave, and `jars/NAME.jar` is that jar. A jar
//! is named after its contents, so an edit that changes no class leads to the very same file, and a
//! measurement of that file can be resumed.

use crate::digest::is_digest;
use crate::error::{Error, Result};
use crate::file::{Staged, create_ignored_folder};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A build that has not been asked for in this time is forgotten.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Cache {
    builds: PathBuf,
    jars: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let usual = path_in("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let directory = path_in("JMHSTAT_CACHE")
            .or(usual.map(|caches| caches.join("jmhstat")))
            .ok_or_else(|| Error::usage("there is no home directory to keep jars in; set JMHSTAT_CACHE"))?;
        Self::in_directory(&std::path::absolute(directory)?).map_err(|cause| {
            Error::usage(format!(
                "built jars cannot be kept; set JMHSTAT_CACHE to another directory: {cause}"
            ))
        })
    }

    fn in_directory(directory: &Path) -> Result<Self> {
        let cache = Self { builds: directory.join("builds"), jars: directory.join("jars") };
        // Some CI systems can keep a cache only inside the working tree.
        create_ignored_folder(&cache.builds)?;
        create_ignored_folder(&cache.jars)?;
        cache.forget_unused();
        Ok(cache)
    }

    pub fn get(&self, key: &str) -> Option<PathBuf> {
        let record = self.builds.join(key);
        let jar = self.jar_named(&fs::read_to_string(&record).ok()?);
        // At worst the build is forgotten early.
        let _ =
            File::options().write(true).open(record).and_then(|file| file.set_modified(SystemTime::now()));
        jar.is_file().then_some(jar)
    }

    /// Keeps a copy of a jar that was just built, whose contents have this digest. Returns the copy.
    pub fn put(&self, key: &str, built: &Path, digest: &str) -> Result<PathBuf> {
        let kept = self.jar_named(digest);
        Staged::new(&self.builds.join(key), digest.as_bytes())?.commit()?;
        if !kept.is_file() {
            Staged::new(&kept, &fs::read(built).map_err(Error::io(built))?)?.commit()?;
        }
        Ok(kept)
    }

    fn jar_named(&self, digest: &str) -> PathBuf {
        self.jars.join(format!("{digest}.jar"))
    }

    /// Removes old builds, and old jars that no build gave. What cannot be removed does no harm.
    fn forget_unused(&self) {
        let (old, recent): (Vec<_>, Vec<_>) = files_of_ours(&self.builds).partition(|record| is_old(record));
        let names = recent.iter().filter_map(|record| fs::read_to_string(record).ok());
        let in_use: Vec<PathBuf> = names.map(|name| self.jar_named(&name)).collect();
        let unused = files_of_ours(&self.jars).filter(|jar| is_old(jar) && !in_use.contains(jar));
        for file in unused.chain(old) {
            let _ = fs::remove_file(file);
        }
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The files that are named by a digest. The user chose the directory, which may hold others.
fn files_of_ours(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let files = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| file.file_stem().and_then(|stem| stem.to_str()).is_some_and(is_digest))
}

fn is_old(file: &Path) -> bool {
    let age = file.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
    matches!(age, Ok(Ok(age)) if age > KEPT_FOR)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::digest;

    #[test]
    fn only_what_has_not_been_used_for_a_month_is_forgotten() {
        let directory = tempfile::tempdir().unwrap();
        let cache = Cache::in_directory(directory.path()).unwrap();
        let foreign = cache.jars.join("library.jar");
        fs::write(&foreign, "a jar").unwrap();
        let [used, unused] = ["used", "unused"].map(|name| digest([name]));
        let jars = [&used, &unused].map(|key| cache.put(key, &foreign, key).unwrap());
        for file in walkdir::WalkDir::new(directory.path()).into_iter().flatten() {
            if file.file_type().is_file() {
                let file = File::options().write(true).open(file.path()).unwrap();
                file.set_modified(SystemTime::now() - 2 * KEPT_FOR).unwrap();
            }
        }
        assert!(cache.get(&used).is_some());

        let cache = Cache::in_directory(directory.path()).unwrap();
        assert!(cache.get(&used).is_some() && cache.get(&unused).is_none());
        assert_eq!([&jars[0], &jars[1], &foreign].map(|jar| jar.exists()), [true, false, true]);
    }
}
