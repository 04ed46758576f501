//! Runs one fork with real JMH, checks that it ran as asked, and saves it.

use super::folder::{self, Folder};
use super::jvm;
use super::manifest::Failure;
use super::plan::{self, Job, Plan};
use super::progress::Progress;
use super::schedule::{Lab, Turn};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Entry;
use crate::process::Stop;
use crate::read::Reader;
use std::fs::{self, File};
use std::process::ExitStatus;

pub(super) struct Jmh<'a> {
    plan: &'a Plan,
    folder: &'a mut Folder,
    stop: &'a Stop,
    progress: Progress,
}

impl<'a> Jmh<'a> {
    pub fn new(plan: &'a Plan, folder: &'a mut Folder, stop: &'a Stop, progress: Progress) -> Self {
        Self { plan, folder, stop, progress }
    }

    /// `None` if it was stopped.
    fn execute(&self, job: &Job, turn: Turn) -> Result<Option<ExitStatus>> {
        let [lock, json, log] = ["lock", "json", "log"].map(|extension| self.folder.scratch(extension));
        // JMH holds this lock as its standard input. One that outlived a killed jmhstat is waited for.
        let Some(lock) = self.stop.wait_for(|| folder::try_lock(&lock)).map_err(Error::io(&lock))? else {
            return Ok(None);
        };
        // JMH leaves an earlier result in place when it aborts.
        File::create(&json).map_err(Error::io(&json))?;
        let out = File::create(&log).map_err(Error::io(&log))?;
        let mut command = jvm::jmh(&self.plan.manifest.variants[turn.variant]);
        command
            .args(&job.args)
            .args(["-rf", "json", "-rff"])
            .arg(&json)
            .stdin(lock)
            .stderr(out.try_clone()?)
            .stdout(out);
        jvm::supervise(&mut command, self.stop)
    }

    /// The fork's results and failures, once they are saved.
    fn collect(&mut self, job: &Job, turn: Turn, status: ExitStatus) -> Result<Vec<Entry>> {
        let jar = &self.plan.manifest.variants[turn.variant].jar;
        if plan::stamp(jar) != self.plan.stamps[turn.variant] {
            return Err(
                Error::usage("changed during the run; the last fork was not kept").in_file(jar.display())
            );
        }
        let read = |extension: &str| {
            let path = self.folder.scratch(extension);
            fs::read(&path).map_err(Error::io(&path))
        };
        let (log, json) = (read("log")?, String::from_utf8_lossy(&read("json")?).into_owned());
        if !status.success() || json.trim().is_empty() {
            return Err(jvm::refused(status, &String::from_utf8_lossy(&log)));
        }
        let reader = Reader::new().without_profiles();
        let mut entries = match reader.read("JMH's result", json.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::Empty => Vec::new(),
            read => read?.entries,
        };
        entries.iter().try_for_each(|entry| confirm(job, entry))?;

        let failure =
            |id, reason| Failure { id, variant: turn.variant, vm_options: Some(job.flags.join(" ")), reason };
        let logged = reader.read("JMH's log", &log[..]).map_or_else(|_| Vec::new(), |log| log.entries);
        let mut failures: Vec<Failure> =
            logged.into_iter().filter_map(|entry| Some(failure(entry.id, entry.failure?))).collect();
        if entries.is_empty() && failures.is_empty() {
            failures.push(failure(
                self.plan.manifest.cases[turn.case].id.clone(),
                "JMH gave no result; see the log in the run's folder".to_owned(),
            ));
        }
        self.folder.save(turn.variant, &json, &failures, &log)?;
        entries.extend(failures.iter().map(Failure::entry));
        Ok(entries)
    }
}

/// Checks that the recorded options have those that were asked for, in order. The host's own stand
/// among them where nothing sets `jvmArgs`, and JMH's JSON garbles some punctuation.
fn confirm(job: &Job, entry: &Entry) -> Result<()> {
    let plain =
        |flag: &str| flag.matches(|c: char| c.is_ascii_alphanumeric() || c == '+').collect::<String>();
    let recorded = entry
        .environment
        .as_ref()
        .and_then(|environment| environment.vm_options.as_deref())
        .unwrap_or_default();
    let (asked, mut found) = (job.flags.join(" "), recorded.split_whitespace().map(plain).rev());
    let mut wanted = asked.split_whitespace().map(plain).rev();
    let is_last = !job.ends_with_variant || wanted.next() == found.next();
    if is_last && wanted.all(|flag| found.any(|own| own == flag)) {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{} was to run with the VM options [{asked}], but JMH recorded [{recorded}]; the fork was not kept",
        entry.id
    )))
}

impl Lab for Jmh<'_> {
    fn fork(&mut self, turn: Turn) -> Result<Option<Vec<Entry>>> {
        if self.stop.is_due() {
            return Ok(None);
        }
        let (manifest, job) = (&self.plan.manifest, &self.plan.jobs[&(turn.case, turn.variant)]);
        self.progress.start(
            turn,
            &manifest.cases[turn.case].id,
            &manifest.variants[turn.variant].label,
            self.stop.time_left().unwrap_or(std::time::Duration::MAX),
        );
        let entries = self
            .execute(job, turn)
            .and_then(|status| status.map(|status| self.collect(job, turn, status)).transpose());
        for extension in ["json", "log"] {
            // One that is left behind is overwritten by the next fork.
            let _ = fs::remove_file(self.folder.scratch(extension));
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(recorded: &str) -> bool {
        let job = Job {
            args: Vec::new(),
            flags: ["-Xss1m", "-XX:NativeMemoryTracking=detail"].map(String::from).to_vec(),
            ends_with_variant: true,
        };
        let id = serde_json::from_str(r#"{"benchmark": "a.b", "params": {}, "mode": "avgt"}"#).unwrap();
        confirm(
            &job,
            &Failure { id, variant: 0, vm_options: Some(recorded.to_owned()), reason: String::new() }.entry(),
        )
        .is_ok()
    }

    #[test]
    fn a_fork_whose_flags_were_lost_or_overridden_is_refused() {
        assert!(accepts("-Xss1m -Dhost=1 -XX:NativeMemoryTracking=detail"));
        assert!(!accepts("-XX:NativeMemoryTracking=detail"));
        assert!(!accepts("-Xss1m -XX:NativeMemoryTracking=detail -XX:NativeMemoryTracking=off"));
    }
}
