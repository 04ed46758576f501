//! Measures variants with JMH, so that a machine whose speed changes favours none of them.
//!
//! The work is done by an [`Experiment`], and a command may open as many of those as it needs.
//!
//! 1. The user's [`Request`] becomes a [plan]: the cases, and a [job] for each in each variant.
//! 2. The [scheduler](schedule) says which case gets the next round, and when all are settled.
//! 3. [`jmh`] measures that round, letting the variants' forks take [turns], and saves it in the run folder.
//!
//! What comes next depends only on the forks so far. So a killed run [resumes](resume), and `gate` on the
//! folder reaches the same verdicts.

mod arguments;
mod catalogue;
mod environment;
mod jar;
mod jmh;
mod job;
mod jvm;
mod launch;
mod plan;
mod profilers;
mod progress;
mod record;
#[cfg(test)]
pub(crate) mod replay;
mod request;
mod resume;
mod schedule;
mod timing;
mod turns;

pub(crate) use jvm::Jvm;
pub(crate) use progress::say;
pub(crate) use request::Request;

use crate::compare::Report;
use crate::error::{Error, Result};
use crate::folder::{Case, FolderWriter, RunFolder};
use crate::model::{Entry, Identity, Results, StoppingRule, words::counted};
use crate::policy::Config;
use crate::process::Stop;
use jmh::{Jmh, RoundResults};
use plan::Plan;
use progress::Progress;
use schedule::{ForkSource, Round, RoundsLeft, Scheduler};
use std::path::Path;
use std::time::{Duration, Instant};

/// About how long JMH takes to start and to end a fork.
const COST_OF_A_FORK: Duration = Duration::from_millis(800);

/// On a quiet machine, a case is settled after about this many rounds.
const USUAL_ROUNDS: usize = StoppingRule::FEWEST_FORKS + 1;

/// A round that has taken this many times as long as any before it is taken to hang.
const ROUNDS_UNTIL_HUNG: u32 = 4;

/// One comparison of variants that is being measured into a run folder.
pub(crate) struct Experiment<'s> {
    scheduler: Scheduler,
    source: LiveSource<'s>,
}

/// A fork that plays no part in any verdict, such as one that is profiled.
pub(crate) struct ExtraFork {
    /// These follow the variant's own flags.
    pub jvm_flags: Vec<String>,
    /// These take the place of the user's profilers.
    pub profilers: Vec<String>,
    /// The length of its one measured iteration. The warm-up stays as it is.
    pub measurement: Duration,
}

impl<'s> Experiment<'s> {
    /// Plans what `request` asks for, and takes the folder `out` for it. If that holds the same run, the
    /// experiment goes on from there. `earlier` is what the results will be held against.
    pub fn open(
        request: &Request,
        config: Config,
        earlier: &[Results],
        out: &Path,
        stop: &'s Stop,
    ) -> Result<Self> {
        let plan = Plan::new(request, config, earlier)?;
        let planned = RunFolder { path: out.to_owned(), manifest: plan.manifest.clone() };
        if let Some(report) = request.reports.iter().find(|report| planned.keeps_data_in(report)) {
            return Err(Error::usage(
                "is where the run keeps its measurements; give the report another name",
            )
            .in_file(report.display()));
        }
        let writer = FolderWriter::claim(out, |stored| match stored {
            Some(stored) => resume::continued(stored, &planned.manifest, request),
            None => Ok(planned.manifest.clone()),
        })?;
        let scheduler =
            Scheduler::new(&writer.folder.manifest, writer.folder.forks(false)?, fastrand::Rng::new());
        Ok(Self {
            scheduler,
            source: LiveSource {
                jmh: Jmh::new(plan, writer, stop),
                progress: Progress::new(),
                longest_round: None,
                has_hung: false,
            },
        })
    }

    /// Measures until every case is settled or at a limit. Returns false if Ctrl-C or the time limit ended it.
    pub fn run_to_verdicts(&mut self) -> Result<bool> {
        self.announce()?;
        self.source.progress = Progress::new();
        let is_complete = self.scheduler.run(&mut self.source)?;
        let is_interrupted = self.source.jmh.stop.is_interrupted();
        if !is_complete {
            say(if is_interrupted { "interrupted" } else { "stopped at the time limit" });
        }
        // A time limit is a limit like that on forks, once every benchmark has been looked at and none hangs.
        self.source.jmh.writer.set_finished(
            is_complete
                || (!is_interrupted && !self.source.has_hung && self.scheduler.has_looked_at_all()?),
        )?;
        Ok(is_complete)
    }

    pub fn folder(&self) -> &RunFolder {
        &self.source.jmh.writer.folder
    }

    /// The index of the case that gives this result.
    pub fn case_of(&self, result: &Identity) -> Option<usize> {
        self.folder().manifest.cases.iter().position(|case| Case::covers(&case.id, result))
    }

    /// How many whole rounds a case has; `None` where it has failed in every variant.
    pub fn rounds(&self, case: usize) -> Option<usize> {
        self.scheduler.forks.rounds(case)
    }

    /// Measures one more round of a case, whatever its verdict and the limit on forks. Returns false if
    /// Ctrl-C or the time limit ended it.
    pub fn add_round(&mut self, case: usize) -> Result<bool> {
        Ok(self.scheduler.add_round(case, &mut self.source)?.is_some())
    }

    /// The rows of one case, from the rounds that it has so far. It must have at least one.
    pub fn judge(&self, case: usize) -> Result<Report> {
        self.scheduler.judge(case)
    }

    /// The JVM of a variant, by its index in the manifest.
    pub fn jvm(&self, variant: usize) -> &Jvm {
        &self.source.jmh.plan.installations[variant].jvm
    }

    /// Runs one fork that gives `result` in a variant, and saves nothing. Returns its results and failures, or
    /// `None` if Ctrl-C or the time limit ended it.
    pub fn extra_fork(
        &mut self,
        result: &Identity,
        variant: usize,
        extra: &ExtraFork,
    ) -> Result<Option<Vec<Entry>>> {
        let found = self
            .case_of(result)
            .and_then(|case| Some((case, self.source.jmh.plan.jobs[case].get(&variant)?.clone())));
        let (case, mut job) =
            found.ok_or_else(|| Error::usage(format!("{result} is not among this variant's benchmarks")))?;
        job.slots[arguments::SLOTS.len() - 1].extend_from_slice(&extra.jvm_flags);
        job.profilers.clone_from(&extra.profilers);
        job.measure_once_for(extra.measurement);
        Ok(self.source.jmh.run_alone(case, variant, &job)?.map(|measured| measured.entries))
    }

    /// Says what is already there, and how long the rest may take.
    fn announce(&self) -> Result<()> {
        let (forks, jmh) = (&self.scheduler.forks, &self.source.jmh);
        let saved: usize = forks.cases().flat_map(|case| forks.alive(case)).map(|(_, forks)| forks).sum();
        if saved > 0 {
            say(&format!(
                "{}: going on from the {} saved there",
                self.folder().path.display(),
                counted(saved, "fork")
            ));
        }
        let unsettled = self.scheduler.unsettled()?;
        let max_forks = self.folder().manifest.stopping.max_forks;
        let times = [USUAL_ROUNDS.min(max_forks), max_forks].map(|target| {
            let of_cases = unsettled.iter().map(|&(case, rounds)| {
                let of_a_round: Duration = jmh.plan.jobs[case]
                    .values()
                    .map(|job| (job.expected_time() + COST_OF_A_FORK) * job.results as u32)
                    .sum();
                of_a_round.saturating_mul(target.saturating_sub(rounds).max(1) as u32)
            });
            of_cases.fold(Duration::ZERO, Duration::saturating_add)
        });
        if !unsettled.is_empty() {
            progress::say_expectation(unsettled.len(), &self.folder().path, times, jmh.stop.time_left());
        }
        Ok(())
    }
}

/// Real JMH, with a user who watches.
struct LiveSource<'s> {
    jmh: Jmh<'s>,
    progress: Progress,
    longest_round: Option<Duration>,
    /// Whether the round that was stopped had taken far too long.
    has_hung: bool,
}

impl ForkSource for LiveSource<'_> {
    fn measure(&mut self, round: &Round) -> Result<Option<RoundResults>> {
        let start = Instant::now();
        let results = self.jmh.measure_round(round.case, round.number, &round.variants, round.is_whole)?;
        if results.is_some() {
            self.longest_round = self.longest_round.max(Some(start.elapsed()));
        } else if self.longest_round.is_some_and(|longest| start.elapsed() > longest * ROUNDS_UNTIL_HUNG) {
            say(&format!(
                "{} seems to hang: its last round never ended",
                self.jmh.plan.manifest.cases[round.case].id
            ));
            self.has_hung = true;
        }
        Ok(results)
    }

    fn affordable_rounds(&self) -> Option<usize> {
        Some(self.jmh.stop.time_left()?.div_duration_f64(self.progress.time_of_a_round()?) as usize)
    }

    fn observe(&mut self, round: &Round, interim: &Report, left: RoundsLeft) {
        let case = &self.jmh.plan.manifest.cases[round.case].id;
        self.progress.after_round(case, round, interim, left, self.jmh.stop.time_left());
    }
}
