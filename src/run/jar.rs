//! A benchmarks jar, together with everything on its `Class-Path`.
//!
//! A thin jar holds little but a list of other jars and directories. The code under test, and even the
//! benchmarks, may lie in any of them, so all of them are listed, checksummed and watched.

use crate::error::{Error, ErrorKind, Result};
use crate::group::OrderedSet;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The size and time of each file. It shows that one was replaced, without reading it beside a measurement.
type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub(super) struct Jar {
    /// The jar itself, and then each jar or directory that it leads to.
    parts: OrderedSet<PathBuf>,
    stamps: Stamps,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self> {
        archive(path)?;
        let mut parts = OrderedSet::from_iter([path.to_owned()]);
        let mut next = 0;
        while let Some(part) = parts.get_index(next) {
            let manifest =
                resource(part, "META-INF/MANIFEST.MF").filter(|_| part.is_file()).unwrap_or_default();
            // The JVM looks beside the real jar, and passes over whatever does not exist.
            let real = part.canonicalize().map_err(Error::io(part))?;
            parts.extend(
                class_path(&manifest)
                    .into_iter()
                    .filter_map(|entry| real.with_file_name(entry).canonicalize().ok()),
            );
            next += 1;
        }
        Ok(Self { stamps: stamps(&parts), parts })
    }

    pub fn path(&self) -> &Path {
        &self.parts[0]
    }

    /// The text of every resource of this name, as a class loader would find them.
    pub fn resources(&self, name: &str) -> Vec<String> {
        self.parts.iter().filter_map(|part| resource(part, name)).collect()
    }

    /// The checksum of the jar itself, and that of its class path if it has one.
    pub fn checksums(&self) -> Result<(String, Option<String>)> {
        let mut of_files = Vec::new();
        for (file, ..) in &self.stamps {
            of_files.push(sha256([std::fs::read(file).map_err(Error::io(file))?]));
        }
        let (of_jar, of_class_path) = of_files.split_first().ok_or_else(|| self.changed())?;
        Ok((of_jar.clone(), (!of_class_path.is_empty()).then(|| sha256(of_class_path))))
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if stamps(&self.parts) == self.stamps { Ok(()) } else { Err(self.changed()) }
    }

    fn changed(&self) -> Error {
        Error::usage("changed during the run, or its class path did; the last round was not kept")
            .in_file(self.path().display())
    }
}

fn stamps(parts: &OrderedSet<PathBuf>) -> Stamps {
    let entries = parts
        .iter()
        .flat_map(|part| walkdir::WalkDir::new(part).follow_links(true).sort_by_file_name())
        .flatten();
    let files = entries.filter_map(|entry| {
        Some((entry.metadata().ok().filter(|metadata| metadata.is_file())?, entry.into_path()))
    });
    // A class path may name the working directory, where the run itself writes.
    let code = files.filter(|(_, path)| !is_in_a_run_folder(path));
    code.map(|(metadata, path)| (path, metadata.len(), metadata.modified().ok())).collect()
}

fn is_in_a_run_folder(file: &Path) -> bool {
    file.extension().is_none_or(|extension| extension != "jar")
        && file
            .ancestors()
            .any(|folder| folder.join(".lock").exists() && folder.join(crate::read::RUN_MANIFEST).exists())
}

fn archive(jar: &Path) -> Result<zip::ZipArchive<File>> {
    let file = File::open(jar).map_err(Error::io(jar))?;
    zip::ZipArchive::new(file)
        .map_err(|cause| Error::new(ErrorKind::NotJmh, format!("not a jar: {cause}")).in_file(jar.display()))
}

fn resource(part: &Path, name: &str) -> Option<String> {
    if part.is_dir() {
        return std::fs::read_to_string(part.join(name)).ok();
    }
    std::io::read_to_string(archive(part).ok()?.by_name(name).ok()?).ok()
}

/// The entries of a manifest's `Class-Path`, which are URLs relative to the jar.
fn class_path(manifest: &str) -> Vec<String> {
    // A line that begins with a space continues the one before it.
    let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
    let mut attributes = unfolded.lines().filter_map(|line| line.split_once(':'));
    let urls =
        attributes.find(|(name, _)| name.eq_ignore_ascii_case("Class-Path")).map_or("", |(_, urls)| urls);
    let paths = urls.split_whitespace().map(|url| url.strip_prefix("file:").unwrap_or(url));
    paths.map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()).collect()
}

/// The checksum of the parts, one after the other, in hexadecimal.
pub(super) fn sha256(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let digest = parts.into_iter().fold(Sha256::new(), |digest, part| digest.chain_update(part));
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_path_may_be_folded_and_escaped() {
        let manifest = "Manifest-Version: 1.0\r\nClass-Path: lib/a.jar lib/my%20li\r\n b.jar file:/opt/classes/\r\nMain-Class: X\r\n";
        assert_eq!(class_path(manifest), ["lib/a.jar", "lib/my lib.jar", "/opt/classes/"]);
    }
}
