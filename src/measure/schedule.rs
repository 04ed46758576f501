//! Decides which case gets the next round.
//!
//! Every open case gets a round before any gets its next, which spreads each case's forks over the whole
//! run. After each round the case is judged exactly as the final report will judge it, and it is dropped
//! once no row of it is undecided.
//!
//! Under a time limit, each case's rounds are counted in seconds. The first few rounds of every case come
//! first, and where not all can have them, those that can get them whole. The time that is then left goes to
//! the cases that are most likely to be regressions.
//!
//! The forks come from a [`ForkSource`], so all this is tested and calibrated without a JVM.

use crate::compare::{Comparison, Report, compare};
use crate::error::Result;
use crate::folder::{Forks, Manifest};
use crate::model::{Entry, StoppingRule};
use crate::policy::{By, Options};
use std::time::Duration;

/// On a quiet machine, a case is settled after about this many rounds.
const USUAL_ROUNDS: usize = StoppingRule::FEWEST_FORKS + 1;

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

/// How long the rest of a run takes: if its cases are settled soon, and if none is.
pub(crate) type TimeLeft = [Duration; 2];

/// What a run has before it.
pub(crate) struct Outlook {
    /// How many cases are open.
    pub cases: usize,
    /// Whatever the time limit is.
    pub time: TimeLeft,
    /// The time that the limit leaves, and how many of the cases can have the rounds for a verdict in it.
    pub limit: Option<(Duration, usize)>,
}

/// Whatever runs forks: JMH, or a recording.
pub(super) trait ForkSource {
    /// The results and failures of one round; `None` to stop the run.
    fn measure(&mut self, round: &Round) -> Result<Option<RoundResults>>;

    /// `None` where time is not limited.
    fn time_left(&self) -> Option<Duration>;

    /// How much of that is to be kept back for naming the causes of the regressions so far.
    fn time_for_causes(&self) -> Duration;

    fn time_of_round(&self, case: usize) -> Duration;

    /// Whether a round has been timed, so that [`time_of_round`](Self::time_of_round) is more than a plan.
    fn knows_its_pace(&self) -> bool;

    /// Stores the rule's `rounds_in_time`, before any round is judged by it.
    fn keep_rounds_in_time(&mut self, rounds: Option<usize>) -> Result<()>;

    /// Takes note of what a case looks like after a round. `left` is `None` at the end.
    fn observe(&mut self, round: &Round, interim: &Report, left: Option<TimeLeft>);
}

/// A case that still needs rounds.
#[derive(Clone, Copy)]
struct OpenCase {
    case: usize,
    rounds: usize,
    /// The higher this is, the likelier the case is to be a regression.
    promise: f64,
}

impl OpenCase {
    /// Whether it has had enough rounds for a time limit to end it.
    fn is_seen(&self) -> bool {
        self.rounds >= StoppingRule::FEWEST_FORKS
    }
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
            self.plan_looks(&open, source)?;
            let pass = self.next_pass(&open, source);
            if pass.is_empty() {
                return Ok(false);
            }
            for next in pass {
                if !has_time_for(next, source) {
                    continue;
                }
                let case = next.case;
                let Some(round) = self.add_round(case, source)? else { return Ok(false) };
                let interim = self.judge(case)?;
                let still_open = self.if_open(case, Some(&interim));
                open = open
                    .into_iter()
                    .filter_map(|other| if other.case == case { still_open } else { Some(other) })
                    .collect();
                let left = (!open.is_empty()).then(|| self.time_to_finish(&open, source));
                source.observe(&round, &interim, left);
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
        Ok(self.open_cases()?.iter().all(OpenCase::is_seen))
    }

    pub fn outlook(&self, source: &impl ForkSource) -> Result<Outlook> {
        let open = self.open_cases()?;
        let limit = source.time_left().map(|left| {
            let fitting =
                within(left, open.clone(), |open| time_to_reach(StoppingRule::FEWEST_FORKS, open, source));
            (left, fitting.len())
        });
        Ok(Outlook { cases: open.len(), time: self.time_to_finish(&open, source), limit })
    }

    /// Tells the stopping rule how many rounds the time allows every case. That is settled before the first
    /// look at any case, so that it cannot depend on what the looks show.
    fn plan_looks(&mut self, open: &[OpenCase], source: &mut impl ForkSource) -> Result<()> {
        if self.forks.cases().any(|case| self.forks.rounds(case) >= Some(StoppingRule::FIRST_LOOK)) {
            return Ok(());
        }
        let time_for = |rounds| total(open.iter().map(|open| time_to_reach(rounds, open, source)));
        let rounds = source.time_left().and_then(|left| {
            (StoppingRule::FEWEST_FORKS..self.max_forks).find(|&rounds| time_for(rounds + 1) > left)
        });
        self.forks.rule.rounds_in_time = rounds;
        source.keep_rounds_in_time(rounds)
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
    fn next_pass(&self, open: &[OpenCase], source: &impl ForkSource) -> Vec<OpenCase> {
        let mut served: Vec<OpenCase> =
            open.iter().copied().filter(|&open| has_time_for(open, source)).collect();
        if let Some(left) = source.time_left() {
            let are_all_seen = served.iter().all(OpenCase::is_seen);
            if are_all_seen {
                served.sort_by(|a, b| b.promise.total_cmp(&a.promise));
            } else {
                served.retain(|open| !open.is_seen());
                served.sort_by_key(|open| std::cmp::Reverse(open.rounds));
            }
            // A case that is open by now usually needs about half of the rounds that it may still have.
            let goal = |open: &OpenCase| match are_all_seen {
                true => (open.rounds + self.max_forks).div_ceil(2),
                false => StoppingRule::FEWEST_FORKS,
            };
            served = within(left, served, |open| time_to_reach(goal(open), open, source).min(left));
        }
        let fewest = served.iter().map(|open| open.rounds).min();
        served.into_iter().filter(|open| Some(open.rounds) == fewest).collect()
    }

    fn time_to_finish(&self, open: &[OpenCase], source: &impl ForkSource) -> TimeLeft {
        [USUAL_ROUNDS.min(self.max_forks), self.max_forks]
            .map(|rounds| total(open.iter().map(|open| time_to_reach(rounds, open, source))))
    }
}

/// Whether the case's next round would end in time. Naming causes comes before further rounds, but after
/// the first few of every case.
fn has_time_for(open: OpenCase, source: &impl ForkSource) -> bool {
    let kept_back = if open.is_seen() { source.time_for_causes() } else { Duration::ZERO };
    let needed = source.time_of_round(open.case).saturating_add(kept_back);
    !source.knows_its_pace() || source.time_left().is_none_or(|left| needed <= left)
}

/// How long it takes until a case has so many rounds, or one more if it has them already.
fn time_to_reach(rounds: usize, open: &OpenCase, source: &impl ForkSource) -> Duration {
    source.time_of_round(open.case).saturating_mul(rounds.saturating_sub(open.rounds).max(1) as u32)
}

/// Takes the cases in order, and passes over each that no longer fits into the time.
fn within(
    mut left: Duration,
    mut cases: Vec<OpenCase>,
    time: impl Fn(&OpenCase) -> Duration,
) -> Vec<OpenCase> {
    cases.retain(|open| left.checked_sub(time(open)).inspect(|rest| left = *rest).is_some());
    cases
}

fn total(times: impl Iterator<Item = Duration>) -> Duration {
    times.fold(Duration::ZERO, Duration::saturating_add)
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
