//! Works out which modules of a checkout have benchmarks, and which tool builds each.
//!
//! Build files are a poor guide to where the benchmarks are, because a module may inherit JMH from a
//! parent or from a plugin of the project's own. So the search starts from the source files that have
//! benchmarks, and takes the module that they lie in. This is done for each commit anew, since modules move.

use super::sources::{Source, is_source, text_of};
use crate::model::words::listed;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) const POM: &str = "pom.xml";
pub(super) const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SBT_BUILD: &str = "build.sbt";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Tool {
    Maven,
    /// Each with the directory at the top of its build.
    Gradle(PathBuf),
    Sbt(PathBuf),
}

/// A module with benchmarks, before it is built. All paths are relative to the checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Found {
    pub directory: PathBuf,
    pub tool: Tool,
    /// The source files that have benchmarks.
    pub benchmarks: Vec<PathBuf>,
}

/// Those of the `files` in the checkout at `root` that have benchmarks.
pub(super) fn benchmarks_among(root: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let sources = files.iter().filter(|file| is_source(file)).map(|file| Source::read(root, file));
    sources.filter(|source| !source.benchmarks().is_empty()).map(|source| source.path).collect()
}

pub(super) fn modules(root: &Path, benchmarks: &[PathBuf]) -> Vec<Found> {
    let mut found: BTreeMap<(PathBuf, Tool), Vec<PathBuf>> = BTreeMap::new();
    for source in benchmarks {
        // Templates and the projects of a plugin's tests lie among resources, and are built by nobody.
        let is_resource =
            source.iter().skip_while(|part| *part != "src").nth(2).is_some_and(|part| part == "resources");
        if let Some(module) = module_of(root, source).filter(|_| !is_resource) {
            found.entry(module).or_default().push(source.clone());
        }
    }
    found.into_iter().map(|((directory, tool), benchmarks)| Found { directory, tool, benchmarks }).collect()
}

pub(super) fn has_any(directory: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| directory.join(name).is_file())
}

fn has_gradle_file(directory: &Path) -> bool {
    has_any(directory, &GRADLE_BUILDS) || has_any(directory, &GRADLE_SETTINGS)
}

fn module_of(root: &Path, source: &Path) -> Option<(PathBuf, Tool)> {
    let has_build = |directory: &&Path| {
        has_gradle_file(&root.join(directory)) || has_any(&root.join(directory), &[POM, SBT_BUILD])
    };
    let holder = source.ancestors().skip(1).find(has_build)?;
    let here = root.join(holder);
    // Where a module has several builds, the one that speaks of JMH knows of its benchmarks.
    let mentions_jmh =
        |names: &[&str]| names.iter().any(|name| text_of(&here.join(name)).to_lowercase().contains("jmh"));
    let is_maven = has_any(&here, &[POM])
        && (mentions_jmh(&[POM]) || !mentions_jmh(&[&GRADLE_BUILDS[..], &[SBT_BUILD]].concat()));
    if is_maven {
        return Some((holder.to_owned(), Tool::Maven));
    }
    let above = |names: &[&str]| {
        holder.ancestors().find(|top| has_any(&root.join(top), names)).unwrap_or(holder).to_owned()
    };
    let tool = match has_gradle_file(&here) {
        true => Tool::Gradle(above(&GRADLE_SETTINGS)),
        false => Tool::Sbt(above(&["project/build.properties", "project/plugins.sbt"])),
    };
    // A project that is configured by its parent has no build file.
    let above_src =
        source.ancestors().filter(|directory| directory.ends_with("src")).filter_map(Path::parent);
    Some((
        above_src.filter(|directory| directory.starts_with(holder)).last().unwrap_or(holder).to_owned(),
        tool,
    ))
}

/// The modules that lie in the path `wanted`, or else the innermost that holds it.
fn at<'f>(all: &'f [Found], wanted: &Path) -> Vec<&'f Found> {
    let within: Vec<&Found> = all.iter().filter(|module| module.directory.starts_with(wanted)).collect();
    let holder = all.iter().rfind(|module| wanted.starts_with(&module.directory));
    if within.is_empty() { Vec::from_iter(holder) } else { within }
}

/// Which modules are wanted. All paths are relative to the checkout.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    /// What `--module` names. Each must be a module.
    pub named: Vec<PathBuf>,
    /// Otherwise the modules at these paths, or all of them if there are none.
    pub near: Vec<PathBuf>,
}

impl Wanted {
    pub fn among<'f>(&self, all: &'f [Found]) -> Result<Vec<&'f Found>, String> {
        let mut chosen = Vec::new();
        for path in &self.named {
            let exact = all.iter().find(|module| module.directory == *path);
            let within = at(all, path).into_iter().filter(|module| module.directory.starts_with(path));
            let modules: Vec<&Found> = exact.map_or_else(|| within.collect(), |exact| vec![exact]);
            if modules.is_empty() {
                let names =
                    all.iter().map(|module| Path::new(".").join(&module.directory).display().to_string());
                return Err(format!(
                    "--module {} has no benchmarks; those that have are {}",
                    path.display(),
                    listed(names, 8)
                ));
            }
            chosen.extend(modules);
        }
        if self.named.is_empty() {
            chosen.extend(self.near.iter().flat_map(|path| at(all, path)));
        }
        Ok(all.iter().filter(|module| chosen.is_empty() || chosen.contains(module)).collect())
    }
}

/// Whether `file`, which is relative to `root`, lies where a build tool writes what it builds.
pub(super) fn is_build_output(root: &Path, file: &Path) -> bool {
    file.ancestors().skip(1).any(|directory| {
        let module = root.join(directory.parent().unwrap_or(directory));
        match directory.file_name().and_then(|name| name.to_str()) {
            Some("target") => has_any(&module, &[POM, SBT_BUILD, "../build.sbt"]),
            Some("build" | ".gradle") => has_gradle_file(&module),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)]) -> Vec<Found> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let text = if *text == "B" {
                "import org.openjdk.jmh.annotations.*;\n@Benchmark void b() {}"
            } else {
                text
            };
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        modules(root.path(), &benchmarks_among(root.path(), &super::super::sources::files_in(root.path())))
    }

    #[test]
    fn each_benchmark_belongs_to_the_nearest_build_that_knows_of_it() {
        let all = found(&[
            ("a/pom.xml", ""),
            ("a/src/test/java/A.java", "B"),
            ("a/src/main/resources/template/pom.xml", ""),
            ("a/src/main/resources/template/src/main/java/A.java", "B"),
            ("b/settings.gradle.kts", ""),
            ("b/perf/src/jmh/kotlin/B.kt", "B"),
            ("c/pom.xml", ""),
            ("c/build.gradle", "id 'me.champeau.jmh'"),
            ("c/src/jmh/java/C.java", "B"),
            ("d/build.sbt", ""),
            ("d/bench/src/main/scala/D.scala", "B"),
        ]);
        let tools = Vec::from_iter(
            all.iter().map(|module| (module.directory.to_str().unwrap(), module.tool.clone())),
        );
        let expected = [
            ("a", Tool::Maven),
            ("b/perf", Tool::Gradle("b".into())),
            ("c", Tool::Gradle("c".into())),
            ("d/bench", Tool::Sbt("d".into())),
        ];
        assert_eq!(tools, expected);
    }

    #[test]
    fn every_module_is_wanted_unless_one_is_named_or_holds_the_working_directory() {
        let all =
            found(&[("a/pom.xml", ""), ("a/src/A.java", "B"), ("b/pom.xml", ""), ("b/src/B.java", "B")]);
        let chosen = |named: &[&str], near: &str| {
            let wanted = Wanted { named: named.iter().map(PathBuf::from).collect(), near: vec![near.into()] };
            wanted.among(&all).map(|chosen| {
                chosen.iter().map(|module| module.directory.display().to_string()).collect::<String>()
            })
        };
        assert_eq!(
            [chosen(&[], ""), chosen(&[], "docs"), chosen(&[], "b/src"), chosen(&["a"], "b")]
                .map(Result::unwrap),
            ["ab", "ab", "b", "a"]
        );
        assert!(chosen(&["core"], "").unwrap_err().contains("./a, ./b"));
    }
}
