//! Starts JVMs, and makes sure that they end. No shell is involved.

use super::variants::Variant;
use crate::error::{Error, ErrorKind, Result};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Rare enough not to disturb a measurement.
const POLL: Duration = Duration::from_millis(50);

/// Whether to stop measuring: at Ctrl-C, at a request to terminate, or at the time limit.
pub(super) struct Stop {
    interrupted: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    pub fn new(time_limit: Option<Duration>) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))
            .map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        Ok(Self { interrupted, deadline: time_limit.and_then(|limit| Instant::now().checked_add(limit)) })
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Waits until `attempt` gives something, or it is time to stop.
    pub fn wait_for<T>(
        &self,
        mut attempt: impl FnMut() -> std::io::Result<Option<T>>,
    ) -> std::io::Result<Option<T>> {
        while !self.is_due() {
            match attempt()? {
                None => std::thread::sleep(POLL),
                // A signal to a whole job reaches the JVMs too, and must not pass for their failure.
                found => return Ok(found.filter(|_| !self.is_interrupted())),
            }
        }
        Ok(None)
    }

    pub fn is_due(&self) -> bool {
        self.is_interrupted() || self.time_left().is_zero()
    }
}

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
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.spawn().map_err(cannot_start(command))?;
    let status = stop.wait_for(|| child.try_wait());
    if !matches!(status, Ok(Some(status)) if status.success()) {
        end_all(&mut child);
        child.wait()?;
    }
    Ok(status?)
}

#[cfg(unix)]
fn end_all(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // The group may be gone already.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

#[cfg(not(unix))]
fn end_all(child: &mut Child) {
    // Either fails where the process is gone already.
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    let _ = child.kill();
}
