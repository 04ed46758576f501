//! Starts JVMs, and makes sure that they end. No shell is involved.

use super::variants::Variant;
use crate::error::{Error, ErrorKind, Result};
use crate::process::{ProcessTree, Stop};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

fn java(variant: &Variant) -> Command {
    Command::new(variant.java.as_deref().unwrap_or(Path::new("java")))
}

/// JMH's own main class, whatever the jar's manifest names.
pub(super) fn jmh(variant: &Variant) -> Command {
    let mut command = java(variant);
    command.arg("-cp").arg(&variant.jar).arg("org.openjdk.jmh.Main");
    command
}

pub(super) fn version(variant: &Variant) -> Result<String> {
    let said = output(java(variant).arg("-version"))?;
    Ok(said.lines().filter(|line| !line.contains("Picked up")).collect::<Vec<_>>().join("\n"))
}

fn cannot_start(command: &Command) -> impl Fn(std::io::Error) -> Error + use<> {
    let program = command.get_program().display().to_string();
    move |cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot be started: {cause}. Install a JDK, or name its java with --java"),
        )
        .in_file(&program)
    }
}

/// All that a short command prints.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let done = command.stdin(Stdio::null()).output().map_err(cannot_start(command))?;
    let said = String::from_utf8_lossy(&[done.stderr, done.stdout].concat()).into_owned();
    if done.status.success() { Ok(said) } else { Err(refused(done.status, &said)) }
}

/// The error for a JVM or a JMH that would not run, in their own words.
pub(super) fn refused(status: ExitStatus, said: &str) -> Error {
    if said.contains("JMH lock") || said.contains("jmh.lock") {
        return Error::new(
            ErrorKind::Io,
            "another JMH is running and holds its lock; wait for it to end, then repeat the command",
        );
    }
    let is_telling = |line: &&str| {
        !line.is_empty() && !["#", "at ", "WARNING", "Picked up"].iter().any(|start| line.starts_with(start))
    };
    let lines: Vec<&str> = said.lines().map(str::trim).filter(is_telling).take(4).collect();
    Error::new(ErrorKind::Io, format!("JMH did not run ({status}): {}", lines.join(" ")))
}

/// Runs JMH to its end. `None` if it was stopped first, with the JVM that it forked.
pub(super) fn supervise(command: &mut Command, stop: &Stop) -> Result<Option<ExitStatus>> {
    Ok(ProcessTree::start(command).map_err(cannot_start(command))?.wait(stop)?)
}
