//! Decides which case gets the next round.
//!
//! Every open case gets a round before any gets its next, which spreads each case's forks over the whole
//! run. After each round the case is judged exactly as the final report will judge it, and it is dropped
//! once no row of it is undecided. Where a time limit leaves too few rounds for all the open cases, the
//! rounds go to those that are most likely to be regressions.
//!
//! The forks come from a [`ForkSource`], so all this is tested and calibrated without a JVM.

use crate::compare::{Comparison, Report, compare};
use crate::error::Result;
use crate::folder::{Forks, Manifest};
use crate::model::{Entry, StoppingRule};
use crate::policy::{By, Options};

/// One round to be measured.
#[derive(Clone, Debug)]
pub(super) struct Round {
    pub case: usize,
    /// Counted from 1.
    pub number: usize,
    /// The sides to run, in a random order.
    pub sides: Vec<usize>,
    /// False where the other sides already have their forks of this round, from before a kill.
    pub is_whole: bool,
}

/// What a round gave each side that ran in it.
pub(super) type RoundResults = Vec<(usize, Vec<Entry>)>;

/// How many rounds are still to run: at least, and at most.
pub(super) type RoundsLeft = [usize; 2];

/// Whatever runs forks: JMH, or a recording.
pub(super) trait ForkSource {
    /// The results and failures of one round; `None` to stop the run.
    fn measure(&mut self, round: &Round) -> Result<Option<RoundResults>>;

    /// How many more rounds there is time for, where time is limited and their length is known.
    fn affordable_rounds(&self) -> Option<usize>;

    /// Takes note of what a case looks like after a round.
    fn observe(&mut self, round: &Round, interim: &Report, left: RoundsLeft);
}

/// A case that still needs rounds.
#[derive(Clone, Copy)]
struct OpenCase {
    case: usize,
    rounds: usize,
    /// The higher this is, the likelier the case is to be a regression.
    promise: f64,
}

pub(super) struct Scheduler {
    pub forks: Forks,
    options: Options,
    max_forks: usize,
    rng: fastrand::Rng,
}

impl Scheduler {
    pub fn new(manifest: &Manifest, forks: Forks, rng: fastrand::Rng) -> Self {
        // A case is judged alone, and may lack a variant. Told apart by their inputs, all variants are still there.
        let options = Options { by: Some(By::File), ..manifest.complete(manifest.options.options()) };
        Self { forks, options, max_forks: manifest.stopping.max_forks, rng }
    }

    /// Measures until every case is settled or at the limit. Returns whether it got that far.
    pub fn run(&mut self, source: &mut impl ForkSource) -> Result<bool> {
        let mut open = self.open_cases()?;
        let mut has_checked_options = false;
        while !open.is_empty() {
            for case in self.next_pass(&open, source.affordable_rounds()) {
                let Some(round) = self.add_round(case, source)? else { return Ok(false) };
                let interim = self.judge(case)?;
                let still_open = self.if_open(case, Some(&interim));
                open = open
                    .into_iter()
                    .filter_map(|other| if other.case == case { still_open } else { Some(other) })
                    .collect();
                source.observe(&round, &interim, self.rounds_left(&open));
            }
            if !std::mem::replace(&mut has_checked_options, true) {
                // What is wrong with the options, such as a metric that nothing has, shows now and not at the end.
                compare(&self.forks.inputs(self.forks.cases()), &self.options)?;
            }
        }
        Ok(true)
    }

    /// Measures one more round of a case, whatever its verdict. Returns `None` if the source stopped.
    pub fn add_round(&mut self, case: usize, source: &mut impl ForkSource) -> Result<Option<Round>> {
        let done = self.forks.rounds(case).unwrap_or(0);
        let mut sides: Vec<usize> =
            self.forks.alive(case).filter(|(_, forks)| *forks == done).map(|(side, _)| side).collect();
        self.rng.shuffle(&mut sides);
        let round =
            Round { case, number: done + 1, is_whole: sides.len() == self.forks.alive(case).count(), sides };
        let Some(results) = source.measure(&round)? else { return Ok(None) };
        results.into_iter().for_each(|(side, entries)| self.forks.add(case, side, entries));
        Ok(Some(round))
    }

    /// The report on one case alone. A row's verdict depends on its own rounds only, so it is the same here
    /// as among all the others.
    pub fn judge(&self, case: usize) -> Result<Report> {
        let inputs = self.forks.inputs(case..case + 1);
        let mut options = self.options.clone();
        options.metrics.retain(|metric| {
            inputs.iter().flat_map(|input| &input.entries).any(|entry| entry.secondary(metric).is_some())
        });
        compare(&inputs, &options)
    }

    /// Whether each case is settled, or has had enough rounds for a time limit to end it.
    pub fn has_looked_at_all(&self) -> Result<bool> {
        Ok(self.open_cases()?.iter().all(|open| open.rounds >= StoppingRule::FEWEST_FORKS))
    }

    /// The cases that still need rounds, each with how many it has.
    pub fn unsettled(&self) -> Result<Vec<(usize, usize)>> {
        Ok(self.open_cases()?.iter().map(|open| (open.case, open.rounds)).collect())
    }

    fn open_cases(&self) -> Result<Vec<OpenCase>> {
        let mut open = Vec::new();
        for case in self.forks.cases() {
            let interim = (self.forks.rounds(case) > Some(0)).then(|| self.judge(case)).transpose()?;
            open.extend(self.if_open(case, interim.as_ref()));
        }
        Ok(open)
    }

    /// `interim` is the report on the case, unless it has no round yet.
    fn if_open(&self, case: usize, interim: Option<&Report>) -> Option<OpenCase> {
        let rounds = self.forks.rounds(case).filter(|&rounds| rounds < self.max_forks)?;
        let Some(report) = interim else { return Some(OpenCase { case, rounds, promise: 0.0 }) };
        let of_rows = report.comparisons.iter().filter(|row| row.undecided).map(promise);
        let of_growth = report.growth.iter().filter(|growth| growth.undecided).map(|growth| growth.welch.t);
        Some(OpenCase { case, rounds, promise: of_rows.chain(of_growth).reduce(f64::max)? })
    }

    /// The cases that get a round next: of those that there is time for, the ones with the fewest rounds.
    fn next_pass(&self, open: &[OpenCase], affordable: Option<usize>) -> Vec<usize> {
        let mut served = open.to_vec();
        if let Some(affordable) = affordable
            && open.iter().all(|open| open.rounds >= StoppingRule::FEWEST_FORKS)
        {
            served.sort_by(|a, b| b.promise.total_cmp(&a.promise));
            let mut promised = 0;
            served.retain(|open| {
                let has_room = promised == 0 || promised < affordable;
                promised += self.likely_rounds_left(open);
                has_room
            });
        }
        let fewest = served.iter().map(|open| open.rounds).min();
        served.into_iter().filter(|open| Some(open.rounds) == fewest).map(|open| open.case).collect()
    }

    /// A case that is open by now usually needs about half of the rounds that it may still have.
    fn likely_rounds_left(&self, open: &OpenCase) -> usize {
        (self.max_forks - open.rounds).div_ceil(2)
    }

    fn rounds_left(&self, open: &[OpenCase]) -> RoundsLeft {
        [StoppingRule::FEWEST_FORKS, self.max_forks]
            .map(|target| open.iter().map(|open| target.saturating_sub(open.rounds).max(1)).sum())
    }
}

/// By how many standard errors a row lies above its limit.
fn promise(row: &Comparison) -> f64 {
    let (Some(test), Some(overhead)) = (row.welch, row.overhead) else { return 0.0 };
    let (log_ratio, null) = (overhead.estimate.ln_1p(), row.limit.null());
    if log_ratio == null {
        0.0
    } else {
        test.t * (log_ratio - row.limit.fraction.ln_1p()) / (log_ratio - null)
    }
}
