//! Starts other programs, and makes sure that they end when jmhstat does.
//!
//! Every program is started as a [`Process`], which logs its command for `--verbose`. A JVM or a build that
//! outlives jmhstat would disturb the next measurement, so each ends with everything that it started. Whoever
//! waits for one does so through a [`Stop`], which ends the wait at Ctrl-C or at a time limit. [`output`] is
//! for a short command whose answer is wanted.

mod running;
mod stop;

pub(crate) use running::{Process, output, read_output};
pub(crate) use stop::Stop;

/// Hears how long work is going. Nothing below `cli` prints.
pub(crate) trait Reporter {
    /// One line, which may hold users' text.
    fn say(&self, line: &str);
}
