//! A program together with every process that it starts.
//!
//! On Unix the program leads a process group of its own, so that one signal reaches all of it. jmhstat
//! cannot send that signal after a `kill -9`. A small watchdog therefore waits on a pipe from jmhstat,
//! and kills the group when the pipe closes, which it does however jmhstat ends.

use super::Stop;
use std::io;
use std::process::{Child, Command, ExitStatus};

/// A running program. Dropping this ends the program and all that it started.
pub(crate) struct ProcessTree {
    root: Child,
    #[cfg(unix)]
    watchdog: Child,
}

impl ProcessTree {
    /// The program's exit status, if it has ended.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.root.try_wait()
    }

    /// Waits for the program to end. Returns `None` if it is time to stop first.
    pub fn wait(mut self, stop: &Stop) -> io::Result<Option<ExitStatus>> {
        stop.wait_for(|| self.try_wait())
    }
}

#[cfg(unix)]
mod unix {
    use super::{Command, ProcessTree, io};
    use rustix::process::{Pid, Signal, kill_process_group};
    use std::io::Write;
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    /// Reads the number of a process group, waits for the end of its input, and kills that group.
    const WATCHDOG: &str = r#"read -r group || exit; read -r _; kill -s KILL -- "-$group""#;

    impl ProcessTree {
        pub fn start(command: &mut Command) -> io::Result<Self> {
            let mut watchdog = Command::new("/bin/sh")
                .args(["-c", WATCHDOG])
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            let root = command.process_group(0).spawn().inspect_err(|_| drop(watchdog.wait()))?;
            let mut tree = Self { root, watchdog };
            if let Some(pipe) = &mut tree.watchdog.stdin {
                writeln!(pipe, "{}", tree.root.id())?;
            }
            Ok(tree)
        }

        /// Stops every thread of every process in the tree, until [`thaw`](Self::thaw).
        pub fn freeze(&self) {
            self.signal(Signal::STOP);
        }

        pub fn thaw(&self) {
            self.signal(Signal::CONT);
        }

        fn signal(&self, signal: Signal) {
            // This fails only where the whole group is gone already.
            let _ = kill_process_group(Pid::from_child(&self.root), signal);
        }
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            self.signal(Signal::KILL);
            // Neither can fail for a child of ours, and there would be nothing to do about it.
            let _ = self.watchdog.kill();
            let _ = (self.root.wait(), self.watchdog.wait());
        }
    }
}

#[cfg(not(unix))]
mod other_systems {
    use super::{Command, ProcessTree, io};

    impl ProcessTree {
        pub fn start(command: &mut Command) -> io::Result<Self> {
            Ok(Self { root: command.spawn()? })
        }

        /// Other systems have no safe way to stop a process, so its threads go on running.
        pub fn freeze(&self) {}

        pub fn thaw(&self) {}
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            if matches!(self.root.try_wait(), Ok(None)) {
                // These fail only where the process is gone already.
                let _ =
                    Command::new("taskkill").args(["/F", "/T", "/PID", &self.root.id().to_string()]).output();
                let _ = (self.root.kill(), self.root.wait());
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::io::Read;
    use std::process::Stdio;

    /// Starts a shell that leaves a child behind. The pipe ends only once both are gone.
    fn start_with_a_lasting_child(then: &str) -> (ProcessTree, impl Read + use<>) {
        let script = format!("(sleep 20; echo survived) & echo started; {then}");
        let mut tree =
            ProcessTree::start(Command::new("sh").args(["-c", &script]).stdout(Stdio::piped())).unwrap();
        let mut output = tree.root.stdout.take().unwrap();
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
        drop(tree.watchdog.stdin.take());
        assert_eq!(io::read_to_string(output).unwrap(), "");
    }
}
