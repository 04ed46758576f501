//! Builds a Gradle module that has the plugin `me.champeau.jmh`.

use super::tool::{Build, launcher};
use std::path::Path;

const BUILD_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/// Neither Gradle nor Kotlin's compiler may leave a daemon behind to disturb the measurement.
const ARGUMENTS: [&str; 4] =
    ["--no-daemon", "--console=plain", "-Pkotlin.compiler.execution.strategy=in-process", "jmhJar"];

pub(super) fn has_build_file(directory: &Path) -> bool {
    BUILD_FILES.iter().any(|name| directory.join(name).is_file())
}

/// Started in a module's directory, Gradle finds the rest of the project by itself.
pub(super) fn build(root: &Path, module: &Path) -> Build {
    let mut words = launcher(root, module, "gradle", "bat");
    words.extend(ARGUMENTS.map(str::to_owned));
    Build { directory: module.to_owned(), words, output: module.to_owned() }
}
