//! A class path, known by what is in it.
//!
//! A thin jar holds little but a `Class-Path` of other jars and directories. The code under test, and even
//! the benchmarks, may lie in any of them, so all of them count. Two builds of the same sources rarely give
//! the same bytes, because a jar records when each of its entries was written. So class paths are compared
//! entry by entry, by the sizes and CRCs that a jar lists, and nothing has to be unpacked.

use crate::digest::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::group::OrderedSet;
use crate::read::RUN_MANIFEST;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use zip::ZipArchive;

/// Maven describes the build here, with its time. No code depends on it.
const BUILD_DESCRIPTION: &str = "META-INF/maven/";

/// No class, list of benchmarks or manifest is larger than this.
const LARGEST_RESOURCE: u64 = 256 << 20;

/// The size and time of each file. It shows that one was replaced, without reading it beside a measurement.
type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// For each class or resource, the size and the CRC of every copy of it, in the order of the class path.
type Contents = BTreeMap<String, Vec<(u64, u32)>>;

#[derive(Clone, Debug)]
pub(crate) struct ClassPath {
    /// The jars and directories that were named. There is at least one.
    pub entries: Vec<PathBuf>,
    /// The same for class paths with the same classes and resources, wherever they lie.
    pub digest: String,
    /// The entries, and then each jar or directory that they lead to.
    parts: OrderedSet<PathBuf>,
    stamps: Stamps,
}

impl ClassPath {
    pub fn open(entries: Vec<PathBuf>) -> Result<Self> {
        for jar in entries.iter().filter(|entry| !entry.is_dir()) {
            archive(jar)?;
        }
        let mut parts = OrderedSet::from_iter(entries.iter().cloned());
        let mut next = 0;
        while let Some(part) = parts.get_index(next) {
            let manifest =
                resource(part, "META-INF/MANIFEST.MF").filter(|_| part.is_file()).unwrap_or_default();
            // The JVM looks beside the real jar, and passes over whatever does not exist.
            let real = part.canonicalize().map_err(Error::io(part))?;
            let linked = linked_paths(&manifest).into_iter();
            parts.extend(linked.filter_map(|entry| real.with_file_name(entry).canonicalize().ok()));
            next += 1;
        }
        let stamps = parts.iter().flat_map(|part| stamps(part)).collect();
        let digest = digest([serde_json::to_vec(&contents(&parts)?).map_err(Error::usage)?]);
        Ok(Self { entries, digest, parts, stamps })
    }

    /// What an error calls it.
    pub fn name(&self) -> impl std::fmt::Display {
        self.entries[0].display()
    }

    /// The value of `-cp`, with `more` at its end. It holds in any working directory.
    pub fn argument(&self, more: Option<&Path>) -> Result<OsString> {
        let paths = self.entries.iter().map(PathBuf::as_path).chain(more).map(std::path::absolute);
        std::env::join_paths(paths.collect::<io::Result<Vec<_>>>()?).map_err(Error::usage)
    }

    /// The text of every resource of this name, as a class loader would find them.
    pub fn resources(&self, name: &str) -> Vec<String> {
        self.parts.iter().filter_map(|part| resource(part, name)).collect()
    }

    /// The first copy of a class or a resource.
    pub fn bytes_of(&self, name: &str) -> Option<Vec<u8>> {
        self.parts.iter().find_map(|part| resource_bytes(part, name))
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
    pub fn differences(&self, other: &Self) -> Result<BTreeSet<String>> {
        let first = contents(&self.parts)?;
        let second = contents(&other.parts)?;
        let names = first.keys().chain(second.keys());
        Ok(names.filter(|name| first.get(*name) != second.get(*name)).cloned().collect())
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if self.parts.iter().flat_map(|part| stamps(part)).eq(self.stamps.iter().cloned()) {
            return Ok(());
        }
        Err(Error::usage("changed during the run, or its class path did; the last round was not kept")
            .in_file(self.name()))
    }
}

fn stamps(part: &Path) -> Stamps {
    // A class path may name the working directory, where the run itself writes.
    let is_run_folder = |folder: &Path| folder.join(".lock").exists() && folder.join(RUN_MANIFEST).exists();
    let entries = walkdir::WalkDir::new(part).follow_links(true).sort_by_file_name().into_iter();
    let code = entries.filter_entry(|entry| !entry.file_type().is_dir() || !is_run_folder(entry.path()));
    let files = code.flatten().filter_map(|entry| Some((entry.metadata().ok()?, entry.into_path())));
    files
        .filter(|(file, _)| file.is_file())
        .map(|(file, path)| (path, file.len(), file.modified().ok()))
        .collect()
}

fn contents(parts: &OrderedSet<PathBuf>) -> Result<Contents> {
    let mut all = Contents::new();
    for part in parts {
        if let Ok(mut jar) = archive(part) {
            for index in 0..jar.len() {
                let entry = jar.by_index_raw(index).map_err(|cause| not_a_jar(part, cause))?;
                let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
                all.entry(name).or_default().push((entry.size(), entry.crc32()));
            }
            continue;
        }
        for (file, size, _) in stamps(part) {
            let mut reader = flate2::CrcReader::new(File::open(&file).map_err(Error::io(&file))?);
            io::copy(&mut reader, &mut io::sink()).map_err(Error::io(&file))?;
            all.entry(name_within(part, &file)).or_default().push((size, reader.crc().sum()));
        }
    }
    all.retain(|name, _| !name.ends_with('/') && !name.starts_with(BUILD_DESCRIPTION));
    Ok(all)
}

fn archive(jar: &Path) -> Result<ZipArchive<BufReader<File>>> {
    let file = File::open(jar).map_err(Error::io(jar))?;
    ZipArchive::new(BufReader::new(file)).map_err(|cause| not_a_jar(jar, cause))
}

fn not_a_jar(path: &Path, cause: zip::result::ZipError) -> Error {
    Error::new(ErrorKind::NotJmh, format!("not a jar: {cause}")).in_file(path.display())
}

fn name_within(directory: &Path, file: &Path) -> String {
    file.strip_prefix(directory).unwrap_or(file).to_string_lossy().replace('\\', "/")
}

fn resource(part: &Path, name: &str) -> Option<String> {
    String::from_utf8(resource_bytes(part, name)?).ok()
}

fn resource_bytes(part: &Path, name: &str) -> Option<Vec<u8>> {
    if part.is_dir() {
        return read_resource(File::open(part.join(name)).ok()?).ok();
    }
    read_resource(archive(part).ok()?.by_name(name).ok()?).ok()
}

fn read_resource(resource: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if resource.take(LARGEST_RESOURCE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_RESOURCE {
        return Err(io::Error::other("a file on the class path is larger than the limit of 256 MiB"));
    }
    Ok(bytes)
}

/// The entries of a manifest's `Class-Path`, which are URLs relative to the jar.
fn linked_paths(manifest: &str) -> Vec<String> {
    // A line that begins with a space continues the one before it.
    let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
    let mut attributes = unfolded.lines().filter_map(|line| line.split_once(':'));
    let urls =
        attributes.find(|(name, _)| name.eq_ignore_ascii_case("Class-Path")).map_or("", |(_, urls)| urls);
    let paths = urls.split_whitespace().map(|url| url.strip_prefix("file:").unwrap_or(url));
    paths.map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_path_may_be_folded_and_escaped() {
        let manifest = "Manifest-Version: 1.0\r\nClass-Path: lib/a.jar lib/my%20li\r\n b.jar file:/opt/classes/\r\nMain-Class: X\r\n";
        assert_eq!(linked_paths(manifest), ["lib/a.jar", "lib/my lib.jar", "/opt/classes/"]);
    }
}
