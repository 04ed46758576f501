//! Where one checkout is built: runs its commands, and tells how they are going.

use super::failure::{BuildFailure, Unbuilt, is_routine};
use crate::error::Error;
use crate::git::LOCATION_VARIABLES;
use crate::model::words::command_line;
use crate::process::{Process, Reporter, Stop};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// How often a running build is reported on, and with how many characters of its latest line.
const PROGRESS_EVERY: Duration = Duration::from_secs(10);
const PROGRESS_WIDTH: usize = 100;

/// How much of the end of a log is searched for its latest line, and for its errors.
const BYTES_FOR_PROGRESS: u64 = 8 << 10;
const BYTES_FOR_ERRORS: u64 = 4 << 20;

pub(super) struct Workshop<'w> {
    /// The top of the checkout.
    pub root: PathBuf,
    /// A directory beside it, for files of our own. It is kept as long as the checkout is.
    pub beside: PathBuf,
    /// The home of the JDK to build with, unless that is the default one.
    pub java_home: Option<PathBuf>,
    pub stop: &'w Stop,
    pub reporter: &'w dyn Reporter,
}

impl Workshop<'_> {
    /// A command that starts `tool` in `directory`: the nearest wrapper, such as `mvnw`, or else the
    /// installed tool. On Windows both are scripts that end in `windows_extension`.
    pub fn launcher(&self, directory: &Path, tool: &str, windows_extension: &str) -> Command {
        let extension = if cfg!(windows) { windows_extension } else { "" };
        let mut wrappers = directory
            .ancestors()
            .map(|holder| self.root.join(holder).join(format!("{tool}w")).with_extension(extension));
        let mut command = match wrappers.find(|wrapper| wrapper.is_file()) {
            Some(wrapper) if is_executable(&wrapper) => Command::new(wrapper),
            // A wrapper that was committed on Windows often lacks the permission to run.
            Some(wrapper) => {
                let mut shell = Command::new("sh");
                shell.arg(wrapper);
                shell
            }
            None => Command::new(Path::new(tool).with_extension(extension)),
        };
        command.current_dir(self.root.join(directory));
        command
    }

    /// Runs a command to its end. `name` is what an error calls it.
    pub fn run(&self, name: &str, command: &mut Command) -> Result<(), Unbuilt> {
        let log = self.beside.join("build.log");
        let file = File::create(&log).map_err(Error::io(&log))?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let directory = command.get_current_dir().unwrap_or(&self.root).to_owned();
        command.env("PWD", directory);
        command.envs(self.java_home.iter().map(|home| ("JAVA_HOME", home)));
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        let mut process = Process::start(command, "install it, or use --build")?;
        let start = Instant::now();
        let mut next_report = PROGRESS_EVERY;
        let status = self.stop.wait_for(|| {
            if start.elapsed() > next_report {
                next_report += PROGRESS_EVERY;
                let end = self.end_of_log(&log, BYTES_FOR_PROGRESS)?;
                let latest = end.lines().rev().find(|line| !is_routine(line)).unwrap_or("downloading");
                let latest: String = latest.trim().chars().take(PROGRESS_WIDTH).collect();
                self.reporter.say(&format!("  {} s: {latest}", start.elapsed().as_secs()));
            }
            process.try_wait()
        })?;
        match status {
            None => Err(Unbuilt::Stopped),
            Some(status) if status.success() => Ok(()),
            Some(status) => {
                let problem = format!("`{name}` failed ({status})");
                Err(Unbuilt::Failed(BuildFailure::with_log(
                    problem,
                    &self.end_of_log(&log, BYTES_FOR_ERRORS)?,
                )))
            }
        }
    }

    /// Runs a build tool. An error names it with the `shown` arguments, and leaves out the `routine` ones.
    pub fn run_tool(
        &self,
        tool: &str,
        mut command: Command,
        routine: &[String],
        shown: &[String],
    ) -> Result<(), Unbuilt> {
        let name = command_line([tool].into_iter().chain(shown.iter().map(String::as_str)));
        self.run(&name, command.args(routine).args(shown))
    }

    /// The checkout may be about to go, and the user knows its files by their paths in the repository.
    fn end_of_log(&self, log: &Path, bytes: u64) -> io::Result<String> {
        let mut file = File::open(log)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
        let mut end = Vec::new();
        file.take(bytes).read_to_end(&mut end)?;
        let plain = anstream::adapter::strip_bytes(&end).into_vec();
        Ok(String::from_utf8_lossy(&plain).replace(&*self.root.to_string_lossy(), "."))
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
