//! Works out how a checkout's benchmarks are built.
//!
//! Build files are a poor guide to where the benchmarks are, because a module may inherit JMH from a
//! parent or from a plugin of the project's own. So the search starts from the source files that use
//! JMH's annotations, and takes the module that they lie in. This is done for each commit anew,
//! since modules move.

use super::tool::{Build, directories_up_to, relative};
use super::{gradle, maven};
use crate::model::words::listed;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];
const JMH_ANNOTATIONS: &[u8] = b"org.openjdk.jmh.annotations";

/// The build of the benchmarks in the checkout at `root`, or why there is none. Of several modules
/// with benchmarks it takes the one that lies in, or holds, the path `wanted`.
pub(super) fn detect(root: &Path, wanted: &Path) -> Result<Build, String> {
    let mut modules = modules_with_benchmarks(root);
    if modules.iter().any(|module| module.starts_with(wanted)) {
        modules.retain(|module| module.starts_with(wanted));
    } else if let Some(holder) = wanted.ancestors().find(|holder| modules.contains(*holder)) {
        modules.retain(|module| module == holder);
    }
    match Vec::from_iter(&modules)[..] {
        [] => Err("no Maven or Gradle module with JMH benchmarks was found; \
                   say how to build the benchmarks jar with --build"
            .to_owned()),
        [module] if is_built_by_gradle(module) => Ok(gradle::build(root, module)),
        [module] => maven::build(root, module),
        _ => {
            let names = modules.iter().map(|module| Path::new(".").join(relative(module, root)));
            Err(format!(
                "several modules have benchmarks ({}); run jmhstat in the directory of one, or name its jar with --jar",
                listed(names.map(|name| name.display().to_string()), 5)
            ))
        }
    }
}

fn modules_with_benchmarks(root: &Path) -> BTreeSet<PathBuf> {
    let files = WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    files.filter(|file| uses_jmh(file.path())).filter_map(|file| module_of(root, file.path())).collect()
}

fn uses_jmh(file: &Path) -> bool {
    file.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|source| extension == *source))
        && std::fs::read(file).is_ok_and(|text| memchr::memmem::find(&text, JMH_ANNOTATIONS).is_some())
}

/// The module that puts `source` into its jar. Tests are put into none.
fn module_of(root: &Path, source: &Path) -> Option<PathBuf> {
    let module = directories_up_to(root, source).find(|directory| {
        // A Gradle project that is configured by its parent has no build file.
        directory.join(maven::POM).is_file()
            || gradle::has_build_file(directory)
            || (source.starts_with(directory.join("src/jmh"))
                && directories_up_to(root, directory).any(gradle::has_build_file))
    })?;
    (!source.starts_with(module.join("src/test"))).then(|| module.to_owned())
}

/// Where a module has both builds, the place of its benchmarks tells which one knows of them.
fn is_built_by_gradle(module: &Path) -> bool {
    !module.join(maven::POM).is_file() || (gradle::has_build_file(module) && module.join("src/jmh").is_dir())
}

/// Whether `file`, which is relative to `root`, lies where Maven or Gradle write what they build.
pub(super) fn is_build_output(root: &Path, file: &Path) -> bool {
    file.ancestors().skip(1).any(|directory| {
        let module = root.join(directory.parent().unwrap_or(directory));
        match directory.file_name().and_then(|name| name.to_str()) {
            Some("target") => module.join(maven::POM).is_file(),
            Some("build" | ".gradle") => gradle::has_build_file(&module),
            _ => false,
        }
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const SOURCE: &str = "import org.openjdk.jmh.annotations.*;";
    const PLAIN_POM: &str = "<project/>";

    /// The directory and the command of the build that is found among `files`.
    fn detected(files: &[(&str, &str)], wanted: &str) -> Result<String, String> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = root.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let build = detect(root.path(), &root.path().join(wanted))?;
        let line = format!("{}: {}", build.directory.display(), build.words.join(" "));
        Ok(line.replace(root.path().to_str().unwrap(), "ROOT"))
    }

    #[test]
    fn a_single_maven_module_is_packaged_by_its_wrapper_if_it_has_one() {
        let files = [("pom.xml", PLAIN_POM), ("src/main/java/B.java", SOURCE), ("mvnw", "")];
        assert_eq!(detected(&files[..2], "").unwrap(), "ROOT: mvn --batch-mode -DskipTests package");
        assert_eq!(detected(&files, "src").unwrap(), "ROOT: sh ROOT/mvnw --batch-mode -DskipTests package");
    }

    #[test]
    fn a_maven_module_is_built_from_the_top_with_the_profiles_that_list_it() {
        let top = "<project><modules><module>core</module><!-- <module>perf</module> --></modules>\
                   <profiles><profile><id>slow</id><modules><module>./perf/</module></modules></profile></profiles></project>";
        let perf = r#"<project xmlns="http://maven.apache.org/POM/4.0.0"><modules><module>jmh</module></modules></project>"#;
        let files = [
            ("pom.xml", top),
            ("core/pom.xml", PLAIN_POM),
            ("core/src/test/java/Probe.java", SOURCE),
            ("perf/pom.xml", perf),
            ("perf/jmh/pom.xml", PLAIN_POM),
            ("perf/jmh/src/main/java/B.java", SOURCE),
        ];
        for wanted in ["", "core", "perf/jmh"] {
            assert_eq!(
                detected(&files, wanted).unwrap(),
                "ROOT: mvn --batch-mode -DskipTests --activate-profiles slow --projects perf/jmh --also-make package"
            );
        }
    }

    #[test]
    fn a_maven_module_that_no_pom_lists_is_built_together_with_the_library() {
        let files =
            [("pom.xml", PLAIN_POM), ("jmh/pom.xml", PLAIN_POM), ("jmh/src/main/java/B.java", SOURCE)];
        assert_eq!(
            detected(&files, "jmh").unwrap(),
            "ROOT: mvn --batch-mode -DskipTests --file jmhstat-reactor.xml --projects jmh --also-make package"
        );
    }

    #[test]
    fn a_gradle_module_needs_no_build_file_of_its_own() {
        let files = [("settings.gradle.kts", ""), ("gradlew", ""), ("perf/src/jmh/kotlin/B.kt", SOURCE)];
        let line = detected(&files, "").unwrap();
        assert!(
            line.starts_with("ROOT/perf: sh ROOT/gradlew --no-daemon") && line.ends_with(" jmhJar"),
            "{line}"
        );
    }

    #[test]
    fn of_several_modules_the_wanted_one_is_taken_and_none_is_guessed() {
        let files = [
            ("a/build.gradle", ""),
            ("a/src/jmh/A.java", SOURCE),
            ("b/build.gradle", ""),
            ("b/src/jmh/B.java", SOURCE),
        ];
        assert!(detected(&files, "").unwrap_err().contains("(./a, ./b)"));
        assert!(detected(&files, "b").unwrap().starts_with("ROOT/b: gradle "));
        assert!(detected(&files, "a/build/libs/*.jar").unwrap().starts_with("ROOT/a: gradle "));
        assert!(detected(&files[..1], "").unwrap_err().contains("--build"));
    }
}
