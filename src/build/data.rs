//! Tells which files of a checkout a benchmark might read as it runs.
//!
//! Every file might, but for the sources, the files that say how to build, the settings of tools, and documents.
//! Even one of those counts once the code names it.

use super::sources::{Source, is_source};
use crate::digest::digest;
use crate::error::Result;
use crate::file::checksum;
use foldhash::HashSet;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The extensions of files that say how to build, or are for people.
const EXTENSIONS: [&str; 6] = ["adoc", "gradle", "kts", "md", "rst", "sbt"];

/// The names of such files, without regard to case or extension.
const STEMS: [&str; 17] = [
    "authors",
    "azure-pipelines",
    "changelog",
    "changes",
    "codeowners",
    "contributing",
    "copying",
    "dockerfile",
    "gradle",
    "gradlew",
    "jenkinsfile",
    "license",
    "mvnw",
    "notice",
    "pom",
    "readme",
    "release-notes",
];

/// The directories that hold only such files. So does every hidden one.
const DIRECTORIES: [&str; 5] = ["doc", "docs", "gradle", "src/changes", "src/site"];

/// Those of `files` that are data. `benchmarks` are the sources that have benchmarks.
pub(super) fn files_among(root: &Path, files: &[PathBuf], benchmarks: &[PathBuf]) -> Vec<PathBuf> {
    let known: HashSet<&OsStr> = files.iter().flatten().collect();
    let (mut anywhere, mut in_benchmarks) = (Names::default(), Names::default());
    for source in files.iter().filter(|file| is_source(file)).map(|file| Source::read(root, file)) {
        anywhere.add(&source, &known);
        if benchmarks.contains(&source.path) {
            in_benchmarks.add(&source, &known);
        }
    }
    // Only a benchmark is believed to read a whole kind of file, or a directory of sources, since tests name many.
    let is_data = |file: &&PathBuf| match is_source(file) {
        _ if anywhere.has_file(file) || in_benchmarks.has_extension(file) => true,
        true => in_benchmarks.has_directory(file),
        false => !is_for_tools_or_people(file) || anywhere.has_directory(file),
    };
    files.iter().filter(is_data).filter(|file| root.join(file).is_file()).cloned().collect()
}

pub(super) fn digest_of(root: &Path, data: &[PathBuf]) -> Result<String> {
    let lines = data.iter().map(|file| Ok(format!("{:?} {}", checksum(&root.join(file))?, file.display())));
    Ok(digest(lines.collect::<Result<Vec<String>>>()?))
}

fn is_for_tools_or_people(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    file.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
        || file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        || STEMS.iter().any(|known| stem.eq_ignore_ascii_case(known))
        || file.ancestors().skip(1).any(|above| DIRECTORIES.iter().any(|known| above.ends_with(known)))
}

/// What the texts in some sources may stand for.
#[derive(Default)]
struct Names {
    /// The last part of each path.
    files: BTreeSet<String>,
    extensions: BTreeSet<String>,
    directories: BTreeSet<PathBuf>,
}

impl Names {
    /// `known` has the names of the checkout's files and directories, so that no other text is kept.
    fn add(&mut self, source: &Source, known: &HashSet<&OsStr>) {
        // A benchmark works in its module's directory, or in one above that.
        let source_set = source.source_set();
        let starts = source_set.ancestors().skip(1).filter(|start| !start.ends_with("src"));
        for text in source.texts() {
            let kind = text
                .rsplit_once('.')
                .filter(|(before, _)| before.is_empty() || before.ends_with(['*', '\\']));
            self.extensions.extend(kind.map(|(_, extension)| extension.to_owned()));
            let Some(name) = text.rsplit(['/', '\\']).find(|name| !name.is_empty()) else { continue };
            if known.contains(OsStr::new(name)) {
                self.files.insert(name.to_owned());
                self.directories
                    .extend(starts.clone().map(|start| start.join(text.trim_start_matches(['.', '/']))));
            }
        }
    }

    fn has_file(&self, file: &Path) -> bool {
        self.files.contains(&*file.file_name().unwrap_or_default().to_string_lossy())
    }

    fn has_extension(&self, file: &Path) -> bool {
        file.extension().is_some_and(|extension| self.extensions.contains(&*extension.to_string_lossy()))
    }

    fn has_directory(&self, file: &Path) -> bool {
        file.ancestors().any(|above| self.directories.contains(above))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BENCHMARK: &str = "core/src/jmh/java/Speed.java";
    const LIBRARY: &str = "core/src/main/java/Ledger.java";
    const OTHERS: [&str; 7] = [
        ".gitlab-ci.yml",
        "LICENSE.txt",
        "README.md",
        "conf/a.txt",
        "docs/logo.png",
        "pom.xml",
        "samples/A.java",
    ];

    fn data(benchmark: &str, library: &str) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        let files =
            [[(BENCHMARK, benchmark), (LIBRARY, library)].to_vec(), OTHERS.map(|file| (file, "")).to_vec()];
        let files = files.concat().into_iter().map(|(file, text)| {
            std::fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(file), text).unwrap();
            PathBuf::from(file)
        });
        let data = files_among(root.path(), &Vec::from_iter(files), &[BENCHMARK.into()]);
        data.iter().map(|file| file.display().to_string()).collect()
    }

    #[test]
    fn a_source_or_a_document_is_data_only_once_the_code_names_it() {
        assert_eq!(
            data(r#"@Param({"main", ".", ""}) // See README.md."#, r#"list("samples", ".java")"#),
            ["conf/a.txt"]
        );
        assert_eq!(data("", r#"read("../README.md")"#), ["README.md", "conf/a.txt"]);
        assert_eq!(data("", r#"list("docs")"#), ["conf/a.txt", "docs/logo.png"]);
        assert_eq!(data(r#"list("../samples/")"#, ""), ["conf/a.txt", "samples/A.java"]);
        assert_eq!(data(r#"find('"', "**/*.png")"#, ""), ["conf/a.txt", "docs/logo.png"]);
    }
}
