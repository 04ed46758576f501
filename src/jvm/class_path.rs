//! A class path, known by what is in it.
//!
//! A thin jar holds little but a `Class-Path` of other jars and directories. The code under test, and even
//! the benchmarks, may lie in any of them, so all of them count.

use super::contents::{
    Contents, Jar, Stamps, VERSIONS, archive, name_within, not_a_jar, read_resource, stamps,
};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::file::Checksum;
use crate::group::OrderedSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// One of the files of a name.
#[derive(Clone, Copy, Debug)]
struct Occurrence {
    /// The index of the jar or directory that has it.
    part: usize,
    checksum: Checksum,
}

#[derive(Debug)]
pub(crate) struct ClassPath {
    /// The jars and directories that were named. There is at least one.
    pub entries: Vec<PathBuf>,
    /// The same for class paths with the same classes and resources, wherever they lie.
    pub digest: String,
    /// The entries, and then each jar or directory that they lead to.
    parts: OrderedSet<PathBuf>,
    /// The indices of the parts that are signed or sealed.
    guarded: BTreeSet<usize>,
    /// Each class and resource, with its occurrences in the order of the parts.
    files: BTreeMap<String, Vec<Occurrence>>,
    stamps: Stamps,
}

impl ClassPath {
    pub fn open(entries: Vec<PathBuf>) -> Result<Self> {
        let mut parts = OrderedSet::from_iter(entries.iter().cloned());
        let (mut files, mut guarded, mut all_stamps) = (BTreeMap::new(), BTreeSet::new(), Stamps::new());
        let mut index = 0;
        while let Some(part) = parts.get_index(index) {
            let stamps = stamps(part);
            let contents = match Contents::of_jar(part) {
                Err(_) if part.is_dir() || !entries.contains(part) => Contents::of_files(part, &stamps)?,
                contents => contents?,
            };
            for (name, checksum) in contents.files {
                let occurrences = files.entry(name).or_insert_with(|| Vec::with_capacity(1));
                occurrences.push(Occurrence { part: index, checksum });
            }
            guarded.extend(contents.is_guarded.then_some(index));
            all_stamps.extend(stamps);
            // The JVM looks beside the real jar, and passes over whatever does not exist.
            let real = part.canonicalize().map_err(Error::io(part))?;
            parts.extend(
                contents.linked.iter().filter_map(|entry| real.with_file_name(entry).canonicalize().ok()),
            );
            index += 1;
        }
        let unnamed = Self { entries, digest: String::new(), parts, guarded, files, stamps: all_stamps };
        let lines = unnamed
            .files
            .keys()
            .flat_map(|name| unnamed.checksums(name).map(move |(size, crc)| format!("{size} {crc} {name}")));
        Ok(Self { digest: digest(lines), ..unnamed })
    }

    /// What an error calls it.
    pub fn name(&self) -> impl std::fmt::Display {
        self.entries[0].display()
    }

    /// The value of `-cp`, between two more entries. It holds in any working directory.
    pub fn argument(&self, first: Option<&Path>, last: Option<&Path>) -> Result<OsString> {
        let paths = first.into_iter().chain(self.entries.iter().map(PathBuf::as_path)).chain(last);
        let paths: Vec<PathBuf> = paths.map(std::path::absolute).collect::<io::Result<_>>()?;
        std::env::join_paths(paths).map_err(Error::usage)
    }

    fn occurrences(&self, name: &str) -> &[Occurrence] {
        self.files.get(name).map_or(&[], Vec::as_slice)
    }

    fn checksums(&self, name: &str) -> impl Iterator<Item = Checksum> {
        self.occurrences(name).iter().map(|occurrence| occurrence.checksum)
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Whether a changed copy of this class may stand in for it. The JVM would refuse one in a signed or sealed
    /// package, and of several different classes with one name, a class loader of the user's may choose any.
    pub fn can_be_replaced(&self, name: &str) -> bool {
        let all = self.occurrences(name);
        all.iter().all(|one| one.checksum == all[0].checksum && !self.guarded.contains(&one.part))
    }

    /// The directories in which multi-release jars keep their files for later JDKs, such as `META-INF/versions/21/`.
    pub fn version_directories(&self) -> BTreeSet<String> {
        let names =
            self.files.range(VERSIONS.to_owned()..).map_while(|(name, _)| name.strip_prefix(VERSIONS));
        names.filter_map(|name| Some(format!("{VERSIONS}{}/", name.split_once('/')?.0))).collect()
    }

    pub fn reader(&self) -> FileReader<'_> {
        FileReader { class_path: self, jars: BTreeMap::new() }
    }

    /// The text of every resource of this name, as a class loader would find them.
    pub fn resources(&self, name: &str) -> Vec<String> {
        let all = self.occurrences(name).iter().filter_map(|one| self.reader().read_from(one.part, name));
        all.filter_map(|bytes| String::from_utf8(bytes).ok()).collect()
    }

    /// The name and the contents of each `wanted` file in one jar or directory.
    pub fn files_in(entry: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Vec<u8>)>> {
        if entry.is_dir() {
            let files = stamps(entry).into_iter().map(|(file, ..)| (name_within(entry, &file), file));
            let files = files.filter(|(name, _)| wanted(name));
            return files
                .map(|(name, file)| Ok((name, read_resource(File::open(&file).map_err(Error::io(&file))?)?)))
                .collect();
        }
        let mut jar = archive(entry)?;
        let mut files = Vec::new();
        for index in 0..jar.len() {
            let name = String::from_utf8_lossy(
                jar.by_index_raw(index).map_err(|cause| not_a_jar(entry, cause))?.name_raw(),
            )
            .into_owned();
            if wanted(&name) {
                files.push((
                    name,
                    read_resource(jar.by_index(index).map_err(|cause| not_a_jar(entry, cause))?)?,
                ));
            }
        }
        Ok(files)
    }

    /// Whether the jar at `path` has all of these entries itself.
    pub fn jar_has(path: &Path, names: &[&str]) -> bool {
        archive(path).is_ok_and(|jar| names.iter().all(|name| jar.index_for_name(name).is_some()))
    }

    /// The names of the classes and resources that are not the same in both.
    pub fn differences<'p>(&'p self, other: &'p Self) -> BTreeSet<&'p str> {
        let names = self.files.keys().chain(other.files.keys().filter(|name| !self.has(name)));
        names.map(String::as_str).filter(|name| self.checksums(name).ne(other.checksums(name))).collect()
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if self.parts.iter().flat_map(|part| stamps(part)).eq(self.stamps.iter().cloned()) {
            return Ok(());
        }
        Err(Error::usage("changed during the run, or its class path did; the last round was not kept")
            .in_file(self.name()))
    }
}

/// Reads the files of a class path, and opens each jar only once.
pub(crate) struct FileReader<'p> {
    class_path: &'p ClassPath,
    jars: BTreeMap<usize, Option<Jar>>,
}

impl FileReader<'_> {
    /// The first class or resource of this name.
    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        self.read_from(self.class_path.occurrences(name).first()?.part, name)
    }

    fn read_from(&mut self, part: usize, name: &str) -> Option<Vec<u8>> {
        let path = &self.class_path.parts[part];
        match self.jars.entry(part).or_insert_with(|| archive(path).ok()) {
            Some(jar) => read_resource(jar.by_name(name).ok()?).ok(),
            None => read_resource(File::open(path.join(name)).ok()?).ok(),
        }
    }
}
