//! Asks Gradle for the class paths, through an init script that leaves the project's files as they are.
//!
//! After Ctrl-C, Gradle's build process takes a second or two to notice and end.

use super::description::{self, Compiled};
use super::detect::{Found, GRADLE_SETTINGS, has_any};
use super::failure::Unbuilt;
use super::sources::text_of;
use super::workshop::Workshop;
use std::path::Path;

const SCRIPT: &str = include_str!("scripts/jmhstat.gradle");

/// Neither Gradle nor Kotlin's compiler may leave a daemon behind to disturb the measurement. The script
/// looks at all projects and at their settings, which Gradle's ways of saving that work would forbid.
const ARGUMENTS: [&str; 7] = [
    "--no-daemon",
    "--console=plain",
    "-Pkotlin.compiler.execution.strategy=in-process",
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.configureondemand=false",
];

/// Compiles the `wanted` modules of the build whose top is the directory `top`.
pub(super) fn compile(
    workshop: &Workshop<'_>,
    top: &Path,
    wanted: &[&Found],
) -> Result<Vec<Compiled>, Unbuilt> {
    let script = workshop.beside.join("jmhstat.gradle");
    std::fs::write(&script, SCRIPT)?;
    let mut command = workshop.launcher(top, "gradle", "bat");
    command.arg("--init-script").arg(script);
    // Benchmarks with a build of their own would take the library from a repository.
    let includes_a_build = GRADLE_SETTINGS
        .iter()
        .any(|name| text_of(&workshop.root.join(top).join(name)).contains("includeBuild"));
    let outer = top
        .ancestors()
        .skip(1)
        .map(|outer| workshop.root.join(outer))
        .find(|outer| has_any(outer, &GRADLE_SETTINGS));
    if let Some(library) = outer.filter(|_| !includes_a_build) {
        command.arg("--include-build").arg(library);
    }
    let run = |command| {
        workshop.run_tool("gradle", command, &ARGUMENTS.map(str::to_owned), &[":jmhstat".to_owned()])
    };
    description::ask(workshop, wanted, command, run)
}
