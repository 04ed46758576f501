//! One start of JMH, from its command line to its checked results.

use super::job::TEMPORARY_DIRECTORY;
use super::timing::time_for_jmh;
use super::{Installation, Job, record};
use crate::error::{Error, ErrorKind, Result};
use crate::folder::{Failure, FinishedFork, Turn};
use crate::jvm::jdk;
use crate::model::{Entry, Identity, NMT_OWN, RSS_PEAK};
use crate::read::Reader;
use regex::bytes::regex;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

const RESULT_FILE: &str = "result.json";
const LOG_FILE: &str = "output.log";

/// What JMH prints when it has interrupted an iteration, in older and in newer versions.
const INTERRUPTIONS: [&str; 2] = ["(*interrupt*)", "(benchmark timed out, interrupted"];

/// JMH says within this much of its log why it would not run.
const BYTES_QUOTED: u64 = 1 << 16;

pub(crate) struct Launch<'l> {
    pub case: &'l Identity,
    pub side: usize,
    pub job: &'l Job,
    pub installation: &'l Installation,
    /// The two directories of the fork.
    pub working_directory: &'l Path,
    pub temporary_directory: &'l Path,
    /// For the files of JMH's host. No other start that is alive at the same time has the same.
    pub scratch: PathBuf,
    /// Where profilers leave the files that are kept.
    pub profile_directory: PathBuf,
    /// Our own profilers' class names, and the directory that they were compiled into.
    pub own_profilers: Vec<&'static str>,
    pub own_classes: Option<&'l Path>,
}

/// What one start of JMH measured.
pub(crate) struct Measured {
    pub fork: FinishedFork,
    /// Its results and its failures.
    pub entries: Vec<Entry>,
}

impl Launch<'_> {
    /// The command that runs the job in turns of this length. Short turns get `lead_in` more before the warm-up.
    pub fn command(&self, turn: Turn, lead_in: u32) -> Result<Command> {
        fs::create_dir_all(&self.scratch).map_err(Error::io(&self.scratch))?;
        let [result, log] = [RESULT_FILE, LOG_FILE].map(|name| self.scratch.join(name));
        // JMH leaves an earlier result in place when it aborts.
        File::create(&result).map_err(Error::io(&result))?;
        let log = File::create(&log).map_err(Error::io(&log))?;

        // With its own temporary directory, each host has its own lock too, and none keeps the others out.
        let host_flags =
            [&self.job.host_flags[..], &[format!("{TEMPORARY_DIRECTORY}{}", self.scratch.display())]]
                .concat();
        let mut command = self.installation.host(self.own_classes, &host_flags)?;
        command.current_dir(self.working_directory).env("TMPDIR", self.temporary_directory);
        command.env("PWD", std::path::absolute(self.working_directory)?);
        // JMH calls profilers in this order before an iteration, so the user's do not see the waiting.
        command.args(self.own_profilers.iter().flat_map(|profiler| ["-prof", profiler]));
        command.args(self.job.arguments(&self.profile_directory, Some(self.temporary_directory)));
        // JMH would count the wait for a turn towards the time-out, so whoever gives the turns watches that.
        command.arg(format!(
            "-to={}",
            if turn == Turn::Fork { time_for_jmh(self.job.timeout) } else { "1000 day".to_owned() }
        ));
        match turn {
            Turn::Time(length) => command.args(self.job.timing.arguments_for_turns(length, lead_in)),
            Turn::Iteration | Turn::Fork => command.args(&self.job.timing_arguments),
        };
        command.args(["-rf", "json", "-rff"]).arg(result).stderr(log.try_clone()?).stdout(log);
        Ok(command)
    }

    /// Reads what JMH left once it has ended. `finish` may rewrite each record, or reject it with `None`.
    pub fn collect(&self, status: ExitStatus, finish: impl Fn(&mut Value) -> Option<()>) -> Result<Measured> {
        self.installation.class_path.check_unchanged()?;
        let [result, log] = [RESULT_FILE, LOG_FILE].map(|name| self.scratch.join(name));
        let text = String::from_utf8_lossy(&fs::read(&result).map_err(Error::io(&result))?).into_owned();
        if !status.success() || text.trim().is_empty() {
            let mut start = Vec::new();
            File::open(&log)?.take(BYTES_QUOTED).read_to_end(&mut start)?;
            return Err(jdk::refused("JMH", status, &String::from_utf8_lossy(&start)));
        }
        let logged = self.logged();
        let mut records = record::parse(&text).map_err(|cause| {
            Error::new(ErrorKind::Malformed, format!("JMH wrote invalid JSON for {}: {cause}", self.case))
        })?;
        let mut failures: Vec<Failure> = logged.iter().filter_map(|entry| self.failure_in(entry)).collect();

        let mut completed = logged.iter().filter(|entry| entry.primary.is_some());
        records.retain_mut(|record| self.correct(record, completed.next(), &finish).is_some());
        let mut entries = entries_of(&records)?;
        entries.iter().try_for_each(|entry| confirm_flags(&self.job.flags(), entry))?;
        if entries.is_empty() && failures.is_empty() {
            failures
                .push(self.failure(self.case.clone(), "JMH gave no result; see the log in the run's folder"));
        }
        entries.extend(failures.iter().map(Failure::entry));
        let was_interrupted =
            BufReader::new(File::open(&log)?).split(b'\n').map_while(|line| line.ok()).any(|line| {
                INTERRUPTIONS.iter().any(|words| memchr::memmem::find(&line, words.as_bytes()).is_some())
            });
        Ok(Measured {
            fork: FinishedFork { side: self.side, records, failures, was_interrupted, log },
            entries,
        })
    }

    /// Corrects the log of a fork that was told to end its measurement after so many `iterations`. JMH has announced
    /// more, and a reader would take the rest for lost.
    pub fn correct_log(&self, iterations: usize) -> Result<()> {
        let log = self.scratch.join(LOG_FILE);
        let announcement = regex!(r"(?m)^# Measurement: [0-9]+ ");
        let text = fs::read(&log).map_err(Error::io(&log))?;
        fs::write(&log, announcement.replace(&text, format!("# Measurement: {iterations} ").as_bytes()))
            .map_err(Error::io(&log))
    }

    /// The first failure that the log of an abandoned start shows, if it shows any.
    pub fn logged_failure(&self) -> Option<String> {
        self.logged().into_iter().find_map(|entry| entry.failure)
    }

    fn logged(&self) -> Vec<Entry> {
        let log = Reader::new().without_profiles().open(self.scratch.join(LOG_FILE));
        log.map(|log| log.entries).unwrap_or_default()
    }

    /// Makes a record fit to be saved. `logged` is what the log says of the same fork.
    fn correct(
        &self,
        record: &mut Value,
        logged: Option<&Entry>,
        finish: impl Fn(&mut Value) -> Option<()>,
    ) -> Option<()> {
        record.get("primaryMetric")?.as_object()?;
        record::restore(record, &self.case.params);
        let peak = record["secondaryMetrics"][RSS_PEAK]["score"].as_f64();
        finish(record)?;
        // Only the log has what the JVM printed as it exited.
        let nmt_own = logged.and_then(|entry| entry.secondary(NMT_OWN)?.score);
        for (metric, bytes) in [(RSS_PEAK, peak), (NMT_OWN, nmt_own)] {
            bytes.into_iter().for_each(|bytes| record::set_bytes_of_fork(record, metric, bytes));
        }
        Some(())
    }

    fn failure_in(&self, logged: &Entry) -> Option<Failure> {
        // The log's parameters can be ambiguous, so they are used only where JMH chose them.
        let params = if self.job.results > 1 { &logged.id.params } else { &self.case.params };
        let id = Identity {
            params: params.clone(),
            threads: self.case.threads.or(logged.id.threads),
            ..self.case.clone()
        };
        Some(self.failure(id, logged.failure.as_ref()?))
    }

    fn failure(&self, id: Identity, reason: &str) -> Failure {
        Failure {
            id,
            side: self.side,
            vm_options: Some(self.job.flags().join(" ")),
            reason: reason.to_owned(),
        }
    }
}

fn entries_of(records: &[Value]) -> Result<Vec<Entry>> {
    if records.is_empty() {
        return Ok(Vec::new());
    }
    Ok(Reader::new().read("JMH's result", Value::from(records).to_string().as_bytes())?.entries)
}

/// Checks that a fork recorded just the options that it was given. JMH's JSON garbles some punctuation,
/// so that is not compared.
fn confirm_flags(asked: &[String], entry: &Entry) -> Result<()> {
    let asked = asked.join(" ");
    let recorded = entry.vm_options().unwrap_or_default();
    let [wanted, found] = [&asked, recorded]
        .map(|flags| flags.matches(|c: char| c.is_ascii_alphanumeric() || c == '+').collect::<String>());
    if wanted == found {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{} was to run with the VM options [{asked}], but JMH recorded [{recorded}]; the fork was not kept",
        entry.id
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(recorded: &str) -> bool {
        let id = serde_json::from_str(r#"{"benchmark": "a.b", "params": {}, "mode": "avgt"}"#).unwrap();
        let entry =
            Failure { id, side: 0, vm_options: Some(recorded.to_owned()), reason: String::new() }.entry();
        confirm_flags(&["-Da=<b>", "-XX:NativeMemoryTracking=detail"].map(String::from), &entry).is_ok()
    }

    #[test]
    fn a_fork_whose_flags_were_lost_or_overridden_is_refused() {
        assert!(accepts("-Da=[b] -XX:NativeMemoryTracking=detail"));
        assert!(!accepts("-XX:NativeMemoryTracking=detail"));
        assert!(!accepts("-Da=<b> -XX:NativeMemoryTracking=detail -XX:NativeMemoryTracking=off"));
    }
}
