//! Lists the files in the jars and directories of a class path, each with a checksum.
//!
//! Two builds of the same sources rarely give the same bytes, because a jar records when each of its entries was
//! written. So class paths are compared entry by entry, by the sizes and CRCs that a jar lists, and nothing has to
//! be unpacked.

use crate::error::{Error, ErrorKind, Result};
use crate::file::{Checksum, checksum};
use crate::parallel;
use crate::read::RUN_MANIFEST;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use zip::ZipArchive;

/// A multi-release jar keeps the files for JDK 21 and later in the directory `21` under this.
pub(crate) const VERSIONS: &str = "META-INF/versions/";

pub(crate) const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// Maven describes the build here, with its time. No code depends on it.
const BUILD_DESCRIPTION: &str = "META-INF/maven/";

/// No class, list of benchmarks or manifest is larger than this.
const LARGEST_RESOURCE: u64 = 256 << 20;

pub(super) type Jar = ZipArchive<BufReader<File>>;

/// The size and time of each file. It shows that one was replaced, without reading it beside a measurement.
pub(super) type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// What is in one jar or directory.
#[derive(Default)]
pub(super) struct Contents {
    pub files: Vec<(String, Checksum)>,
    /// The entries of a jar's `Class-Path`, which are relative to the jar.
    pub linked: Vec<String>,
    /// Whether it is a jar that is signed or has a sealed package.
    pub is_guarded: bool,
}

impl Contents {
    pub fn of_jar(path: &Path) -> Result<Self> {
        let mut jar = archive(path)?;
        let manifest =
            jar.by_name(MANIFEST).ok().and_then(|file| read_resource(file).ok()).unwrap_or_default();
        let manifest = JarManifest::new(&String::from_utf8_lossy(&manifest));
        let has_versions = manifest.is_set("Multi-Release");
        let mut files = Vec::new();
        for index in 0..jar.len() {
            let entry = jar.by_index_raw(index).map_err(|cause| not_a_jar(path, cause))?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if is_in_use(&name) && (has_versions || !name.starts_with(VERSIONS)) {
                files.push((name, (entry.size(), entry.crc32())));
            }
        }
        let is_signed = files.iter().any(|(name, _)| name.starts_with("META-INF/") && name.ends_with(".SF"));
        Ok(Self {
            files,
            linked: manifest.linked_paths(),
            is_guarded: is_signed || manifest.is_set("Sealed"),
        })
    }

    /// Of a directory with these `stamps`, or of a file that is no jar.
    pub fn of_files(directory: &Path, stamps: &Stamps) -> Result<Self> {
        let named = stamps.iter().map(|(file, ..)| (name_within(directory, file), file));
        let in_use = named.filter(|(name, _)| is_in_use(name)).collect();
        let files = parallel::map_many(in_use, |(name, file)| Ok((name, checksum(file)?)));
        Ok(Self { files: files.collect::<Result<_>>()?, ..Self::default() })
    }
}

fn is_in_use(name: &str) -> bool {
    !name.ends_with('/') && !name.starts_with(BUILD_DESCRIPTION)
}

pub(super) fn stamps(part: &Path) -> Stamps {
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

pub(super) fn archive(jar: &Path) -> Result<Jar> {
    let file = File::open(jar).map_err(Error::io(jar))?;
    ZipArchive::new(BufReader::new(file)).map_err(|cause| not_a_jar(jar, cause))
}

pub(super) fn not_a_jar(path: &Path, cause: zip::result::ZipError) -> Error {
    Error::new(ErrorKind::NotJmh, format!("not a jar: {cause}")).in_file(path.display())
}

pub(super) fn name_within(directory: &Path, file: &Path) -> String {
    file.strip_prefix(directory).unwrap_or(file).to_string_lossy().replace('\\', "/")
}

pub(super) fn read_resource(resource: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if resource.take(LARGEST_RESOURCE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_RESOURCE {
        return Err(io::Error::other("a file on the class path is larger than the limit of 256 MiB"));
    }
    Ok(bytes)
}

/// Its text, with each attribute on one line.
struct JarManifest(String);

impl JarManifest {
    fn new(text: &str) -> Self {
        // A line that begins with a space continues the one before it.
        Self(text.replace("\r\n", "\n").replace("\n ", ""))
    }

    fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        let attributes = self.0.lines().filter_map(|line| line.split_once(':'));
        attributes.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    }

    fn is_set(&self, name: &str) -> bool {
        self.values(name).any(|value| value.eq_ignore_ascii_case("true"))
    }

    fn linked_paths(&self) -> Vec<String> {
        let urls = self.values("Class-Path").next().unwrap_or_default();
        let paths = urls.split_whitespace().map(|url| url.strip_prefix("file:").unwrap_or(url));
        paths
            .map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_path_may_be_folded_and_escaped() {
        let manifest = "Manifest-Version: 1.0\r\nClass-Path: lib/a.jar lib/my%20li\r\n b.jar file:/opt/classes/\r\nMain-Class: X\r\n";
        assert_eq!(
            JarManifest::new(manifest).linked_paths(),
            ["lib/a.jar", "lib/my lib.jar", "/opt/classes/"]
        );
    }
}
