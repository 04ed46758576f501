//! Asks sbt for the class paths, through a command that one more file adds to the checkout's build.

use super::description::{self, Compiled};
use super::detect::Found;
use super::failure::Unbuilt;
use super::workshop::Workshop;
use std::path::Path;

const SCRIPT: &str = include_str!("scripts/jmhstat.sbt");

/// sbt must leave no server behind to disturb the measurement.
const ARGUMENTS: [&str; 4] =
    ["-batch", "-Dsbt.server.autostart=false", "-Dsbt.supershell=false", "-Dsbt.log.noformat=true"];

/// Compiles the `wanted` modules of the build whose top is the directory `top`.
pub(super) fn compile(
    workshop: &Workshop<'_>,
    top: &Path,
    wanted: &[&Found],
) -> Result<Vec<Compiled>, Unbuilt> {
    std::fs::write(workshop.root.join(top).join("jmhstat.sbt"), SCRIPT)?;
    let run =
        |command| workshop.run_tool("sbt", command, &ARGUMENTS.map(str::to_owned), &["jmhstat".to_owned()]);
    description::ask(workshop, wanted, workshop.launcher(top, "sbt", "bat"), run)
}
