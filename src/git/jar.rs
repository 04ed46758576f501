//! A built benchmarks jar, known by what is in it.
//!
//! Two builds of the same sources rarely give the same bytes, because a jar records when each of its
//! entries was written. So jars are compared entry by entry.

use super::digest::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::model::words::listed;
use crate::model::{Note, NoteCode};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use zip::ZipArchive;
use zip::result::ZipResult;

/// What a jar needs to run benchmarks by itself. A build often leaves another beside it that has
/// the benchmarks but not JMH.
const REQUIRED_ENTRIES: [&str; 2] = ["META-INF/BenchmarkList", "org/openjdk/jmh/Main.class"];

/// Maven describes the build here, with its time. No code depends on it.
const BUILD_DESCRIPTION: &str = "META-INF/maven/";

#[derive(Clone, Debug)]
pub(crate) struct Jar {
    pub path: PathBuf,
    /// A digest of the entries' names and contents.
    pub contents: String,
}

impl Jar {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let entries = entries(path)?;
        Ok(Self {
            path: path.to_owned(),
            contents: digest(entries.iter().flat_map(|(name, data)| [name, data])),
        })
    }

    /// A note if the two jars have the same classes, since the user probably expected otherwise.
    pub fn note_if_same_classes(&self, other: &Self) -> Result<Option<Note>> {
        let (first, second) = (entries(&self.path)?, entries(&other.path)?);
        let differing: BTreeSet<&String> =
            first.keys().chain(second.keys()).filter(|name| first.get(*name) != second.get(*name)).collect();
        let message = if differing.is_empty() {
            "both sides build to the same classes, so any difference between them is noise".to_owned()
        } else if differing.iter().any(|name| name.ends_with(".class") || name.ends_with(".jar")) {
            return Ok(None);
        } else {
            format!("both sides build to the same classes, and differ only in {}", listed(differing, 3))
        };
        Ok(Some(Note::new(NoteCode::SameClasses, message)))
    }
}

/// Whether the file is a jar with both benchmarks and JMH in it.
pub(super) fn runs_benchmarks(path: &Path) -> bool {
    open(path).is_ok_and(|archive| REQUIRED_ENTRIES.iter().all(|name| archive.index_for_name(name).is_some()))
}

fn open(path: &Path) -> ZipResult<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(path)?))
}

/// A digest of each file in the jar, by its name.
fn entries(path: &Path) -> Result<BTreeMap<String, String>> {
    open(path).and_then(digest_entries).map_err(|cause| {
        Error::new(ErrorKind::Malformed, format!("the jar cannot be read: {cause}")).in_file(path.display())
    })
}

fn digest_entries(mut archive: ZipArchive<BufReader<File>>) -> ZipResult<BTreeMap<String, String>> {
    let mut entries = BTreeMap::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if !entry.is_dir() && !name.starts_with(BUILD_DESCRIPTION) {
            let mut data = Vec::new();
            entry.read_to_end(&mut data)?;
            entries.insert(name, digest([data]));
        }
    }
    Ok(entries)
}
