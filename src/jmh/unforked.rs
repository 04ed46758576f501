//! Runs a job in JMH's own JVM, with no fork. That starts in half the time, and is no way to measure.

use super::job::TEMPORARY_DIRECTORY;
use super::{Installation, Job};
use crate::error::Result;
use std::path::Path;
use std::process::Command;

/// What JMH prints once every benchmark has run to its end, and has been torn down.
pub(crate) const COMPLETE: &str = "# Run complete";

/// With these, JMH takes no lock and starts no other JVM to ask it about blackholes.
const HOST_FLAGS: [&str; 2] = ["-Djmh.ignoreLock=true", "-Djmh.blackhole.autoDetect=false"];

pub(crate) struct Unforked<'u> {
    pub job: &'u Job,
    pub installation: &'u Installation,
    /// A jar that comes first on the class path.
    pub first_jar: Option<&'u Path>,
    /// JVM flags that the job's own override, and flags that override those.
    pub default_flags: &'u [&'u str],
    pub last_flags: &'u [&'u str],
    /// JMH's options for the iterations.
    pub timing: Vec<String>,
}

impl Unforked<'_> {
    pub fn command(&self, working_directory: &Path, temporary_directory: &Path) -> Result<Command> {
        let mut command = self.installation.java();
        command.current_dir(working_directory).env("PWD", std::path::absolute(working_directory)?);
        command.env("TMPDIR", temporary_directory);
        command.arg(format!("{TEMPORARY_DIRECTORY}{}", temporary_directory.display()));
        command.args(self.default_flags).args(self.job.flags()).args(HOST_FLAGS).args(self.last_flags);
        command.arg("-cp").arg(self.installation.class_path.argument(self.first_jar, None)?);
        command.arg(Installation::MAIN_CLASS).args(&self.job.selection);
        command.args(["-f", "0", "-wf", "0", "-foe", "true"]).args(&self.timing);
        Ok(command)
    }
}
