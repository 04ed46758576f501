//! A program together with every process that it starts.
//!
//! On Unix a long-running program leads a process group of its own, so that one signal reaches all of it. jmhstat
//! cannot send that signal after a `kill -9`. A small watchdog therefore waits on a pipe from jmhstat,
//! and kills the group when the pipe closes, which it does however jmhstat ends.

use super::Stop;
use crate::error::{Error, ErrorKind, Result};
use crate::model::words::command_line;
use std::io::{self, Read};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

/// A running program. Dropping this ends the program and all that it started.
pub(crate) struct Process {
    child: Child,
    /// Only a program that leads a process group has one.
    watchdog: Option<Child>,
    started: Instant,
}

/// What a short command left.
pub(crate) struct Output<T> {
    pub status: ExitStatus,
    pub stdout: T,
    pub stderr: String,
}

impl Process {
    /// Starts a program that may run for long. `remedy` tells the user what to do if it cannot be started.
    pub fn start(command: &mut Command, remedy: &str) -> Result<Self> {
        let watchdog = system::watchdog_for(command)?;
        let mut process = Self::spawn(command, remedy)?;
        process.watchdog = watchdog;
        if let Some(pipe) = process.watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
            io::Write::write_all(pipe, format!("{}\n", process.child.id()).as_bytes())?;
        }
        Ok(process)
    }

    fn spawn(command: &mut Command, remedy: &str) -> Result<Self> {
        let child = command.spawn().map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot be started: {cause}; {remedy}"))
                .in_file(command.get_program().display())
        })?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let directory = command.get_current_dir().unwrap_or(".".as_ref());
        log::info!(
            "process {} started in {}: {}",
            child.id(),
            std::path::absolute(directory).unwrap_or_default().display(),
            command_line(words.map(|word| word.to_string_lossy()))
        );
        Ok(Self { child, watchdog: None, started: Instant::now() })
    }

    /// The program's exit status, if it has ended.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// Waits for the program to end. Returns `None` if it is time to stop first.
    pub fn wait(mut self, stop: &Stop) -> io::Result<Option<ExitStatus>> {
        stop.wait_for(|| self.try_wait())
    }

    /// Stops every thread of the program and of all that it started, or lets them go on.
    pub fn set_frozen(&self, is_frozen: bool) {
        system::set_frozen(&self.child, is_frozen);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        system::kill_descendants(&mut self.child, self.watchdog.is_some());
        for child in [&mut self.child].into_iter().chain(&mut self.watchdog) {
            // These fail only where the process is gone already.
            let _ = (child.kill(), child.wait());
        }
        log::info!("process {} ended after {:.2} s", self.child.id(), self.started.elapsed().as_secs_f64());
    }
}

/// Runs a short command to its end, and returns all that it printed.
pub(crate) fn output(command: &mut Command, remedy: &str) -> Result<Output<Vec<u8>>> {
    read_output(command, remedy, read_all)
}

/// Runs a short command to its end, while `read` takes in what it prints. Ctrl-C ends it with an error.
///
/// It stays in our own process group, since git may have to ask for a password at the terminal.
pub(crate) fn read_output<T: Send + 'static>(
    command: &mut Command,
    remedy: &str,
    read: impl FnOnce(ChildStdout) -> T + Send + 'static,
) -> Result<Output<T>> {
    // A command that starts after Ctrl-C is part of reporting what there is.
    let stop = Stop::default();
    let was_interrupted = stop.is_interrupted();
    let mut process = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()), remedy)?;
    let (stdout, stderr) =
        process.child.stdout.take().zip(process.child.stderr.take()).expect("both are piped");
    let (sender, printed) = mpsc::channel();
    let errors = thread::spawn(move || read_all(stderr));
    thread::spawn(move || sender.send((read(stdout), errors.join().unwrap_or_default())).is_ok());
    loop {
        match printed.recv_timeout(Stop::POLL) {
            Ok((stdout, errors)) => {
                let stderr = String::from_utf8_lossy(&errors).into_owned();
                return Ok(Output { status: process.child.wait()?, stdout, stderr });
            }
            Err(RecvTimeoutError::Timeout) if was_interrupted || !stop.is_interrupted() => {}
            Err(_) => {
                return Err(
                    Error::new(ErrorKind::Io, "was interrupted").in_file(command.get_program().display())
                );
            }
        }
    }
}

/// A pipe that breaks has no more to give, and the exit status tells why.
fn read_all(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.read_to_end(&mut bytes);
    bytes
}

#[cfg(unix)]
mod system {
    use super::{Child, Command, Stdio, io};
    use rustix::process::{Pid, Signal, kill_process_group};
    use std::os::unix::process::CommandExt;

    /// Reads the number of a process group, waits for the end of its input, and kills that group.
    const WATCHDOG: &str = r#"read -r group || exit; read -r _; kill -s KILL -- "-$group""#;

    pub fn watchdog_for(command: &mut Command) -> io::Result<Option<Child>> {
        command.process_group(0);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHDOG]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some)
    }

    pub fn set_frozen(leader: &Child, is_frozen: bool) {
        signal(leader, if is_frozen { Signal::STOP } else { Signal::CONT });
    }

    pub fn kill_descendants(child: &mut Child, leads_a_group: bool) {
        if leads_a_group {
            signal(child, Signal::KILL);
        }
    }

    fn signal(leader: &Child, signal: Signal) {
        // This fails only where the whole group is gone already.
        let _ = kill_process_group(Pid::from_child(leader), signal);
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Child, Command, io};

    pub fn watchdog_for(_: &mut Command) -> io::Result<Option<Child>> {
        Ok(None)
    }

    /// Other systems have no safe way to stop a process, so its threads go on running.
    pub fn set_frozen(_: &Child, _: bool) {}

    pub fn kill_descendants(child: &mut Child, _: bool) {
        if matches!(child.try_wait(), Ok(None)) {
            // This fails only where the process is gone already.
            let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Starts a shell that leaves a child behind. The pipe ends only once both are gone.
    fn start_with_a_lasting_child(then: &str) -> (Process, impl Read + use<>) {
        let script = format!("(sleep 20; echo survived) & echo started; {then}");
        let mut tree =
            Process::start(Command::new("sh").args(["-c", &script]).stdout(Stdio::piped()), "").unwrap();
        let mut output = tree.child.stdout.take().unwrap();
        output.read_exact(&mut [0; "started\n".len()]).unwrap();
        (tree, output)
    }

    #[test]
    fn children_end_with_a_program_that_succeeded() {
        let (tree, output) = start_with_a_lasting_child("exit 0");
        assert!(tree.wait(&Stop::default()).unwrap().unwrap().success());
        assert_eq!(io::read_to_string(output).unwrap(), "");
    }

    #[test]
    fn the_watchdog_ends_everything_once_its_pipe_closes() {
        let (mut tree, output) = start_with_a_lasting_child("wait");
        drop(tree.watchdog.as_mut().unwrap().stdin.take());
        assert_eq!(io::read_to_string(output).unwrap(), "");
    }
}
