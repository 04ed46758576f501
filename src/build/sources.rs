//! Reads source files in Java, Kotlin, Scala and Groovy, as far as their words alone tell anything.

use crate::model::words;
use regex::{Regex, regex};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const LANGUAGES: [&str; 4] = ["java", "kt", "scala", "groovy"];

/// The directories that hold one language of a source set, as `java` does in `src/test/java`.
const ROOTS: [&str; 4] = ["java", "kotlin", "scala", "groovy"];

/// Only this much of a file is read. No compiler would get through a source of that size.
const LARGEST_SOURCE: u64 = 16 << 20;

pub(super) fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| LANGUAGES.iter().any(|language| extension == *language))
}

/// Every file of a checkout, relative to its root and in the order of their names.
pub(super) fn files_in(root: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let files = entries
        .filter_entry(|entry| entry.file_name() != ".git")
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned())).collect()
}

/// The text of a file. One that cannot be read has none, and its build tool will say why.
pub(super) fn text_of(file: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = std::fs::File::open(file).and_then(|file| file.take(LARGEST_SOURCE).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Whether a name such as `jmh`, `core-benchmarks` or `perfTest` says that it is about benchmarks.
pub(super) fn is_named_for_benchmarks(name: &str) -> bool {
    let words = words::split(name).into_iter().map(str::to_lowercase);
    words
        .into_iter()
        .any(|word| word.contains("bench") || ["jmh", "perf", "performance"].contains(&word.as_str()))
}

pub(super) struct Source {
    /// Relative to the checkout.
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(root: &Path, path: &Path) -> Self {
        Self { path: path.to_owned(), text: text_of(&root.join(path)) }
    }

    pub fn uses_jmh(&self) -> bool {
        ["org.openjdk.jmh.annotations", "kotlinx.benchmark"].iter().any(|package| self.text.contains(package))
    }

    /// The names of the methods that are marked `@Benchmark`.
    pub fn benchmarks(&self) -> Vec<&str> {
        static METHOD: LazyLock<Regex> = LazyLock::new(|| {
            let annotation = r"@[\w.]+(?:\s*\((?:[^()]|\([^()]*\))*\))?";
            // A line that begins with `*` is within a comment, and so is all that follows `//`.
            let code_or_comment = r"(?:[^/*\s]|/\*.*?\*/)";
            Regex::new(&format!(
                r"(?m)^[ \t]*(?:{code_or_comment}(?:{code_or_comment}|[* \t])*)?@(?:[\w.]+\.)?Benchmark\b(?:\s*(?:{annotation}|//.*))*[^(@=]*?(\w+)`?\s*[(:=]"
            ))
            .expect("a valid pattern")
        });
        let methods = self.uses_jmh().then(|| METHOD.captures_iter(&self.text)).into_iter().flatten();
        methods.filter_map(|method| Some(method.get(1)?.as_str())).collect()
    }

    /// Empty for the default package.
    pub fn package(&self) -> String {
        let package = regex!(r"(?m)^\W?\s*package\s+([\w.]+)\s*(?:;|$)");
        // Scala may spread one package over several lines.
        Vec::from_iter(package.captures_iter(&self.text).map(|found| found[1].to_owned())).join(".")
    }

    pub fn stem(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The full name of something that it declares.
    pub fn qualified(&self, name: &str) -> String {
        let package = self.package();
        if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
    }

    /// The names by which other files refer to it: its own, and those of what it declares at its top level.
    pub fn names(&self) -> BTreeSet<&str> {
        let declaration = regex!(r"(?m)^(?:[a-z]+ )*(?:class|interface|enum|record|object|trait|fun) +(\w+)");
        let declared = declaration.captures_iter(&self.text).filter_map(|found| Some(found.get(1)?.as_str()));
        declared.chain([self.stem()]).collect()
    }

    /// The classes that it may be compiled to, such as `shop/Ledger`. That of its own name is the first.
    pub fn classes(&self) -> Vec<String> {
        let of_functions = format!("{}Kt", self.stem());
        let names = [self.stem(), &of_functions].into_iter().chain(self.names());
        names.map(|name| self.qualified(name).replace('.', "/")).collect()
    }

    /// What stands in double quotes.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let text = regex!(r#"'\\?"'|"(?:[^"\\\n]|\\.)*""#);
        text.find_iter(&self.text).filter_map(|found| found.as_str().strip_prefix('"')?.strip_suffix('"'))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    }

    /// The directory of its source set, which has its resources too: `core/src/test` for
    /// `core/src/test/java/shop/Speed.java`.
    pub fn source_set(&self) -> PathBuf {
        let is_root = |directory: &&Path| ROOTS.iter().any(|root| directory.ends_with(root));
        let directory = self.path.parent().unwrap_or(Path::new(""));
        let package: PathBuf = self.package().split('.').collect();
        let depth = if directory.ends_with(&package) { package.components().count() } else { 0 };
        let above_package = directory.ancestors().nth(depth).unwrap_or(directory);
        above_package.ancestors().find(is_root).and_then(Path::parent).unwrap_or(above_package).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(path: &str, text: &str) -> Source {
        Source { path: path.into(), text: text.to_owned() }
    }

    #[test]
    fn finds_the_benchmark_methods_of_each_language() {
        let text = "import org.openjdk.jmh.annotations.*;\n@BenchmarkMode(Mode.All) class A {\n\
                    @Benchmark @Fork(value = 1, jvmArgs = {\"-Da=(b)\"})\n public List<int[]> one(Data data) {}\n\
                    // @Benchmark public void off() {}\n @Benchmark\n fun two() = 1\n @Benchmark def three: Int = 1\n\
                    \t* @Benchmark void told() {}\n /** Fast. */ @Benchmark void four() {}\n import a.*; @Benchmark void five() {} }";
        assert_eq!(source("A.java", text).benchmarks(), ["one", "two", "three", "four", "five"]);
    }

    #[test]
    fn a_source_set_is_what_lies_above_the_package_and_the_language() {
        for (path, package, set) in [
            ("core/src/test/java/shop/java/A.java", "package shop.java;", "core/src/test"),
            ("src/jmh/kotlin/A.kt", "package com.shop", "src/jmh"),
            ("bench/shop/A.java", "package shop;", "bench"),
        ] {
            assert_eq!(source(path, package).source_set(), Path::new(set));
        }
    }
}
