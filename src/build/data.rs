//! Tells which files of a checkout a benchmark might read as it runs.
//!
//! Every file might, but for the sources, the files that say how to build, the settings of tools, and documents.
//! Even one of those counts once the code names it.

use super::sources::{Source, is_source};
use crate::digest::digest;
use crate::error::Result;
use crate::file::checksum;
use std::collections::BTreeSet;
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
    let names = Names::in_sources(root, files, benchmarks);
    let is_data = |file: &&PathBuf| !(is_source(file) || is_for_tools_or_people(file)) || names.cover(file);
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

/// What the texts in the sources may stand for. Any source may name a file. Only a benchmark's own is believed
/// to mean a whole directory or kind of file, since a library's tests name many.
#[derive(Default)]
struct Names {
    files: BTreeSet<String>,
    extensions: BTreeSet<String>,
    directories: BTreeSet<PathBuf>,
}

impl Names {
    fn in_sources(root: &Path, files: &[PathBuf], benchmarks: &[PathBuf]) -> Self {
        let mut names = Self::default();
        for source in files.iter().filter(|file| is_source(file)).map(|file| Source::read(root, file)) {
            let last_parts = source.texts().filter_map(|text| text.rsplit(['/', '\\']).next());
            names.files.extend(last_parts.map(str::to_owned));
            if benchmarks.contains(&source.path) {
                names.add_those_of_benchmark(&source);
            }
        }
        names
    }

    fn add_those_of_benchmark(&mut self, source: &Source) {
        // It works in its module's directory, or in one above that.
        let source_set = source.source_set();
        let starts = source_set.ancestors().skip(1).filter(|start| !start.ends_with("src"));
        for text in source.texts() {
            let kind = text
                .rsplit_once('.')
                .filter(|(before, _)| before.is_empty() || before.ends_with(['*', '\\']));
            self.extensions.extend(kind.map(|(_, extension)| extension.to_owned()));
            let relative = text.trim_start_matches(['.', '/']);
            self.directories
                .extend(starts.clone().filter(|_| !relative.is_empty()).map(|start| start.join(relative)));
        }
    }

    fn cover(&self, file: &Path) -> bool {
        let is_in = |names: &BTreeSet<String>, name: Option<&std::ffi::OsStr>| {
            name.is_some_and(|name| names.contains(&*name.to_string_lossy()))
        };
        is_in(&self.files, file.file_name())
            || is_in(&self.extensions, file.extension())
            || file.ancestors().any(|above| self.directories.contains(above))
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
            data(r#"@Param({"main", ".", ""}) // See README.md."#, r#"list("docs", ".java")"#),
            ["conf/a.txt"]
        );
        assert_eq!(data("", r#"read("../README.md")"#), ["README.md", "conf/a.txt"]);
        assert_eq!(data(r#"list("../samples/")"#, ""), ["conf/a.txt", "samples/A.java"]);
        assert_eq!(data(r#"find('"', "**/*.png")"#, ""), ["conf/a.txt", "docs/logo.png"]);
    }
}
