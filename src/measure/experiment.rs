//! One comparison of sides, from its plan to its last round.

use super::lengths::{self, LONGEST_UNSCREENED_RUN, Lengths};
use super::live::LiveSource;
use super::plan::Plan;
use super::progress::Progress;
use super::request::Request;
use super::resume;
use super::round::RoundRunner;
use super::schedule::{Outlook, Scheduler};
use super::select::select;
use crate::compare::Report;
use crate::error::{Error, Result};
use crate::folder::{Case, Destination, FolderWriter, RunFolder};
use crate::jmh::Job;
use crate::jmh::timing::{Phase, Timing};
use crate::jvm::{EditedFiles, Jdk};
use crate::model::{Entry, Identity, Results, words::counted};
use crate::policy::Config;
use crate::process::Stop;
use std::time::Duration;

/// One comparison of sides that is being measured into a run folder.
pub(crate) struct Experiment<'s> {
    scheduler: Scheduler,
    source: LiveSource<'s>,
    /// `None` where every case is to be measured.
    edited: Option<EditedFiles>,
    fails_fast: bool,
}

/// A fork that plays no part in any verdict, such as one that is profiled.
pub(super) struct ExtraFork {
    /// These follow the side's own flags.
    pub jvm_flags: Vec<String>,
    /// These take the place of the user's profilers.
    pub profilers: Vec<String>,
    /// The length of its one measured iteration. The warm-up stays as it is.
    pub measurement: Duration,
}

impl<'s> Experiment<'s> {
    /// Plans what `request` asks for, and takes a folder for it. If that holds the same run, the
    /// experiment goes on from there. `earlier` is what the results will be held against.
    pub fn open(
        request: &Request,
        config: Config,
        earlier: &[Results],
        destination: &Destination,
        stop: &'s Stop,
        progress: &'s dyn Progress,
    ) -> Result<Self> {
        let plan = Plan::new(request, config, earlier)?;
        let planned =
            RunFolder { path: destination.folder_for(&plan.manifest)?, manifest: plan.manifest.clone() };
        if let Some(report) = request.reports.iter().find(|report| planned.keeps_data_in(report)) {
            return Err(Error::usage(
                "is where the run keeps its measurements; give the report another name",
            )
            .in_file(report.display()));
        }
        let writer = FolderWriter::claim(&planned.path, |stored| match stored {
            Some(stored) => resume::continued(stored, &planned.manifest, request),
            None => Ok(planned.manifest.clone()),
        })?;
        let scheduler = scheduler_of(&writer.folder)?;
        let runner = RoundRunner::new(plan, writer, stop, progress);
        // Each of the earlier results needs a present one.
        let edited = (!request.measures_all && earlier.is_empty()).then(|| request.edited.clone());
        Ok(Self {
            scheduler,
            source: LiveSource::new(runner, request.explains),
            edited,
            fails_fast: request.fails_fast,
        })
    }

    /// Leaves out the cases that run none of the change, and chooses the lengths of the others' forks, unless that has
    /// been done. No round may have been added.
    pub fn select(&mut self) -> Result<()> {
        let RoundRunner { plan, writer, stop, progress, .. } = &mut self.source.runner;
        if let Some(edited) = self.edited.as_ref().filter(|_| writer.folder.manifest.changes.is_none()) {
            select(plan, writer, edited, stop, *progress)?;
            self.scheduler = scheduler_of(&writer.folder)?;
        }
        if plan.lengths == Lengths::Auto && !writer.folder.has_forks() {
            let longest = stop.time_left().unwrap_or(Duration::MAX).min(LONGEST_UNSCREENED_RUN);
            self.use_lengths(Lengths::Own)?;
            if self.outlook()?.time[0] > longest {
                self.use_lengths(Lengths::Screen)?;
            }
        }
        Ok(())
    }

    fn use_lengths(&mut self, lengths: Lengths) -> Result<()> {
        let RoundRunner { plan, writer, .. } = &mut self.source.runner;
        plan.set_stages(&mut writer.folder.manifest, lengths);
        self.scheduler = scheduler_of(&writer.folder)?;
        writer.save_manifest()
    }

    /// The cases that are still open, and how long they may take.
    pub fn outlook(&self) -> Result<Outlook> {
        self.scheduler.outlook(&self.source)
    }

    /// Selects cases, and measures until each is settled or at a limit. Returns false if Ctrl-C or the time limit ended it.
    pub fn run_to_verdicts(&mut self) -> Result<bool> {
        self.select()?;
        self.announce()?;
        self.scheduler.fails_fast = self.fails_fast;
        let is_complete = self.scheduler.run(&mut self.source)?;
        let is_interrupted = self.source.runner.stop.is_interrupted();
        let has_failed_fast = self.fails_fast && !self.scheduler.failed.is_empty();
        if !is_complete {
            self.say(match (is_interrupted, has_failed_fast) {
                (true, _) => "interrupted",
                (_, true) => "stopped at the first failure",
                _ => "stopped at the time limit",
            });
        }
        // A time limit is a limit like that on forks, once every benchmark has been looked at and none hangs.
        let is_finished = is_complete
            || (!is_interrupted
                && !has_failed_fast
                && !self.source.has_hung
                && self.scheduler.has_looked_at_all()?);
        let forks = &self.scheduler.forks;
        self.source.runner.writer.end(is_finished, forks.cases().filter(|&case| forks.is_unreached(case)))?;
        Ok(is_complete)
    }

    pub fn folder(&self) -> &RunFolder {
        &self.source.runner.writer.folder
    }

    /// The index of the case that gives this result.
    pub fn case_of(&self, result: &Identity) -> Option<usize> {
        self.folder().manifest.cases.iter().position(|case| Case::covers(&case.id, result))
    }

    /// How many whole rounds a case has; `None` where it has failed in every side.
    pub fn rounds(&self, case: usize) -> Option<usize> {
        self.scheduler.forks.rounds(case)
    }

    /// Measures one more round of a case, whatever its verdict and the limit on forks. Returns false if
    /// Ctrl-C or the time limit ended it.
    pub fn add_round(&mut self, case: usize) -> Result<bool> {
        self.scheduler.add_round(case, &mut self.source)
    }

    /// The rows of one case, from the rounds that it has so far. It must have at least one.
    pub fn judge(&self, case: usize) -> Result<Report> {
        self.scheduler.judge(case)
    }

    /// The job that gives `result` in a side, with the index of its case.
    fn job(&self, result: &Identity, side: usize) -> Result<(usize, &Job)> {
        let found = self
            .case_of(result)
            .and_then(|case| Some((case, self.source.runner.plan.jobs[case].get(&side)?)));
        found.ok_or_else(|| Error::usage(format!("{result} is not among this variant's benchmarks")))
    }

    /// The JDK on which a side, by its index in the manifest, measures `result`.
    pub(super) fn jdk(&self, result: &Identity, side: usize) -> Result<&Jdk> {
        Ok(&self.source.runner.plan.installations[self.job(result, side)?.1.installation].jdk)
    }

    /// Runs one fork that gives `result` in a side, and saves nothing. Returns its results and failures, or
    /// `None` if Ctrl-C or the time limit ended it.
    pub(super) fn extra_fork(
        &mut self,
        result: &Identity,
        side: usize,
        extra: &ExtraFork,
    ) -> Result<Option<Vec<Entry>>> {
        let (case, job) = self.job(result, side)?;
        let Case { stage, seconds_to_warm_up, .. } = self.folder().manifest.cases[case];
        let mut job = lengths::limited(job, stage);
        if let Some(iterations) =
            seconds_to_warm_up.filter(|&seconds| u64::from(seconds) < job.timing.warmup.total().as_secs())
        {
            job.set_timing(Timing {
                warmup: Phase { iterations, time: Duration::from_secs(1) },
                ..job.timing
            });
        }
        job.add_flags(&extra.jvm_flags);
        job.profilers.clone_from(&extra.profilers);
        job.measure_once_for(extra.measurement);
        Ok(self.source.runner.run_alone(case, side, &job)?.map(|measured| measured.entries))
    }

    /// Says what is already there, and how long the rest may take.
    fn announce(&self) -> Result<()> {
        let (forks, runner) = (&self.scheduler.forks, &self.source.runner);
        let folder = self.folder();
        let saved: usize = forks.cases().flat_map(|case| forks.alive(case)).map(|(_, forks)| forks).sum();
        if saved > 0 {
            self.say(&format!(
                "{}: going on from the {} saved there",
                folder.path.display(),
                counted(saved, "fork")
            ));
        }
        let outlook = self.outlook()?;
        if outlook.cases > 0 && !runner.stop.is_due() {
            runner.progress.started(&folder.path, &outlook);
        }
        Ok(())
    }

    pub(super) fn say(&self, line: &str) {
        self.source.runner.progress.say(line);
    }
}

fn scheduler_of(folder: &RunFolder) -> Result<Scheduler> {
    Ok(Scheduler::new(&folder.manifest, folder.forks(false)?, fastrand::Rng::new()))
}
