//! Decides which case gets the next round.
//!
//! After each round the case is judged exactly as the final report will judge it. It is dropped once no row of it is
//! undecided, and its screen ends once a row needs confirming. [`order`](super::order) chooses among the open cases.
//!
//! The forks come from a [`ForkSource`], so all this is tested and calibrated without a JVM.

use super::order::{self, OpenCase, Order, time_to_reach, total};
use crate::compare::{Comparison, Report, compare};
use crate::error::Result;
use crate::folder::{Forks, Manifest};
use crate::group::group_by;
use crate::model::{Entry, Stage, StoppingRule};
use crate::policy::{By, Options};
use std::collections::BTreeSet;
use std::time::Duration;

/// On a quiet machine, a case is settled after about this many rounds.
const USUAL_ROUNDS: usize = StoppingRule::FEWEST_FORKS;

/// A regression takes about this many rounds to confirm.
const ROUNDS_TO_CONFIRM: u32 = 4;

/// The few rows that a screen lets through are likely to be regressions, so these first rounds spend most of α.
const ROUNDS_AFTER_A_SCREEN: usize = 8;

/// One round to be measured.
#[derive(Clone, Debug)]
pub(super) struct Round {
    pub case: usize,
    pub stage: Stage,
    /// Counted from 1 within its stage.
    pub number: usize,
    /// The sides to run, in a random order.
    pub sides: Vec<usize>,
    /// False where the other sides already have their forks of this round, from before a kill.
    pub is_whole: bool,
}

/// What became of a round.
pub(super) enum Ending {
    /// The results and failures of each side that ran in it.
    Measured(Vec<(usize, Vec<Entry>)>),
    /// Its case cannot be screened.
    NeedsLongForks,
    Stopped,
}

/// How long the rest of a run takes: if its cases are settled soon, and if none is.
pub(crate) type TimeLeft = [Duration; 2];

/// What a run has before it.
pub(crate) struct Outlook {
    /// How many cases are open.
    pub cases: usize,
    /// Whatever the time limit is.
    pub time: TimeLeft,
    /// Where cases are screened, about how much more each one takes that has to be confirmed.
    pub time_to_confirm: Option<Duration>,
    /// The time that the limit leaves, and how many of the cases can have the rounds for a verdict in it.
    pub limit: Option<(Duration, usize)>,
}

/// Whatever runs forks: JMH, or a recording.
pub(super) trait ForkSource {
    fn measure(&mut self, round: &Round) -> Result<Ending>;

    /// `None` where time is not limited.
    fn time_left(&self) -> Option<Duration>;

    /// How much of that is to be kept back for naming the causes of the regressions so far.
    fn time_for_causes(&self) -> Duration;

    fn time_of_round(&self, case: usize, stage: Stage) -> Duration;

    /// Whether a round has been timed, so that [`time_of_round`](Self::time_of_round) is more than a plan.
    fn knows_its_pace(&self) -> bool;

    /// How many rows share α where these cases are tested.
    fn comparisons(&self, cases: impl Iterator<Item = usize>) -> usize;

    /// Stores the stopping rule and the cases' stages, before any round is judged by them.
    fn save_terms(&mut self, forks: &Forks) -> Result<()>;

    /// Takes note of what a case looks like after a round. `left` is `None` at the end.
    fn observe(&mut self, round: &Round, interim: &Report, left: Option<TimeLeft>);
}

pub(super) struct Scheduler {
    pub forks: Forks,
    /// Whether the first row that fails ends the run.
    pub fails_fast: bool,
    /// The cases with a row that fails, and that more rounds would not change.
    pub failed: BTreeSet<usize>,
    /// The cases that are to be measured. The first of each benchmark comes before the second of any.
    cases: Vec<usize>,
    options: Options,
    max_forks: usize,
    rng: fastrand::Rng,
}

impl Scheduler {
    pub fn new(manifest: &Manifest, forks: Forks, rng: fastrand::Rng) -> Self {
        // A case is judged alone, and may lack a variant. Told apart by their inputs, all variants are still there.
        let options = Options { by: Some(By::File), ..manifest.complete(manifest.options.options()) };
        let benchmarks = group_by(manifest.selected_cases(), |&case| &manifest.cases[case].id.benchmark);
        let mut ranked =
            Vec::from_iter(benchmarks.into_values().flat_map(|cases| cases.into_iter().enumerate()));
        ranked.sort_unstable();
        let cases = ranked.into_iter().map(|(_, case)| case).collect();
        let max_forks = manifest.stopping.max_forks;
        Self { forks, fails_fast: false, failed: BTreeSet::new(), cases, options, max_forks, rng }
    }

    /// Measures until every case is settled or at the limit. Returns whether it got that far.
    pub fn run(&mut self, source: &mut impl ForkSource) -> Result<bool> {
        let mut open = Vec::new();
        for case in self.cases.clone() {
            open.extend(self.look_at(case, source)?.0);
        }
        let mut has_checked_options = false;
        loop {
            self.update_rule(&open, source)?;
            let pass = self.order().next_pass(&open, source);
            if pass.is_empty() {
                return Ok(open.is_empty());
            }
            for next in pass {
                if !order::has_time_for(next, source) {
                    continue;
                }
                let round = self.next_round(next.case);
                if !self.measure(&round, source)? {
                    return Ok(false);
                }
                let was_measured = self.forks.stage(next.case) == round.stage;
                let (still_open, interim) = self.look_at(next.case, source)?;
                let updated = open
                    .into_iter()
                    .map(|other| if other.case == next.case { still_open } else { Some(other) });
                open = updated.flatten().collect();
                if let Some(interim) = interim.filter(|_| was_measured) {
                    source.observe(
                        &round,
                        &interim,
                        (!open.is_empty()).then(|| self.time_to_finish(&open, source)),
                    );
                }
                if self.order().is_over() || self.order().most_urgent(&open, source).is_some() {
                    break;
                }
            }
            if !has_checked_options && !self.cases.iter().any(|&case| self.forks.is_unreached(case)) {
                has_checked_options = true;
                // What is wrong with the options, such as a metric that nothing has, shows now and not at the end.
                compare(&self.forks.inputs(self.forks.cases()), &self.options)?;
            }
        }
    }

    fn order(&self) -> Order {
        Order { max_forks: self.max_forks, fails_fast: self.fails_fast, has_failure: !self.failed.is_empty() }
    }

    /// Judges a case, and ends its screen if a row needs confirming. Returns the case if it is still open, and the
    /// report on it if it has any forks.
    fn look_at(
        &mut self,
        case: usize,
        source: &mut impl ForkSource,
    ) -> Result<(Option<OpenCase>, Option<Report>)> {
        let interim = self.interim(case)?;
        let rows = || interim.iter().flat_map(|report| &report.comparisons);
        if self.forks.stage(case) == Stage::Screen && rows().any(|row| row.needs_confirming) {
            self.begin_confirming(case, source)?;
        }
        let open = self.if_open(case, interim.as_ref());
        if rows().any(|row| row.fails && (!row.undecided || open.is_none())) {
            self.failed.insert(case);
        }
        Ok((open, interim))
    }

    fn begin_confirming(&mut self, case: usize, source: &mut impl ForkSource) -> Result<()> {
        self.forks.begin_confirming(case);
        source.save_terms(&self.forks)
    }

    /// Measures one more round of a case, whatever its verdict. Returns false if the source stopped.
    pub fn add_round(&mut self, case: usize, source: &mut impl ForkSource) -> Result<bool> {
        let round = self.next_round(case);
        self.measure(&round, source)
    }

    fn next_round(&mut self, case: usize) -> Round {
        let done = self.forks.rounds(case).unwrap_or(0);
        let mut sides: Vec<usize> =
            self.forks.alive(case).filter(|(_, forks)| *forks == done).map(|(side, _)| side).collect();
        self.rng.shuffle(&mut sides);
        let is_whole = sides.len() == self.forks.alive(case).count();
        Round { case, stage: self.forks.stage(case), number: done + 1, is_whole, sides }
    }

    /// Returns false if the source stopped.
    fn measure(&mut self, round: &Round, source: &mut impl ForkSource) -> Result<bool> {
        match source.measure(round)? {
            Ending::Stopped => return Ok(false),
            Ending::NeedsLongForks => self.begin_confirming(round.case, source)?,
            Ending::Measured(results) => {
                results.into_iter().for_each(|(side, entries)| self.forks.add(round.case, side, entries));
            }
        }
        Ok(true)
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

    fn interim(&self, case: usize) -> Result<Option<Report>> {
        (!self.forks.is_unreached(case)).then(|| self.judge(case)).transpose()
    }

    /// Whether each case is settled, or has had enough rounds for a time limit to end it.
    pub fn has_looked_at_all(&self) -> Result<bool> {
        Ok(self.open_cases()?.iter().all(OpenCase::is_seen))
    }

    pub fn outlook(&self, source: &impl ForkSource) -> Result<Outlook> {
        let open = self.open_cases()?;
        let limit = source.time_left().map(|left| {
            let fitting =
                order::within(left, open.clone(), |open| time_to_reach(open.fewest_rounds(), open, source));
            (left, fitting.len())
        });
        let screened = Vec::from_iter(open.iter().filter(|open| open.stage == Stage::Screen));
        let time_to_confirm =
            total(screened.iter().map(|open| source.time_of_round(open.case, Stage::Confirm)))
                .saturating_mul(ROUNDS_TO_CONFIRM)
                .checked_div(screened.len() as u32);
        Ok(Outlook { cases: open.len(), time: self.time_to_finish(&open, source), time_to_confirm, limit })
    }

    /// Tells the stopping rule how many rows share α, and how many rounds the time allows each case with long forks.
    /// The first follows from the screen alone, and the second is settled before the first look at any long forks.
    /// So neither can depend on what those looks show.
    fn update_rule(&mut self, open: &[OpenCase], source: &mut impl ForkSource) -> Result<()> {
        let is_screened = |case: usize| self.forks.stage(case) == Stage::Screen;
        let long = self.cases.iter().copied().filter(|&case| !is_screened(case));
        let mut rule = self.forks.rule.clone();
        let has_screen = self.cases.iter().any(|&case| !self.forks.stage(case).is_own());
        if has_screen {
            let in_screen = open.iter().map(|open| open.case).filter(|&case| is_screened(case));
            rule.comparisons = source.comparisons(long.clone().chain(in_screen));
        }
        if long.into_iter().all(|case| self.forks.rounds(case) < Some(StoppingRule::FIRST_LOOK)) {
            let open = || open.iter().filter(|open| open.stage != Stage::Screen);
            let time_for = |rounds| total(open().map(|open| time_to_reach(rounds, open, source)));
            let in_time = source.time_left().and_then(|left| {
                (StoppingRule::FEWEST_FORKS..self.max_forks).find(|&rounds| time_for(rounds + 1) > left)
            });
            rule.rounds_in_time =
                in_time.into_iter().chain(has_screen.then_some(ROUNDS_AFTER_A_SCREEN)).min();
        }
        if rule != self.forks.rule {
            self.forks.rule = rule;
            source.save_terms(&self.forks)?;
        }
        Ok(())
    }

    fn open_cases(&self) -> Result<Vec<OpenCase>> {
        let mut open = Vec::new();
        for &case in &self.cases {
            open.extend(self.if_open(case, self.interim(case)?.as_ref()));
        }
        Ok(open)
    }

    /// `interim` is the report on the case, unless it has no round yet.
    fn if_open(&self, case: usize, interim: Option<&Report>) -> Option<OpenCase> {
        let stage = self.forks.stage(case);
        let rounds = self.forks.rounds(case).filter(|&rounds| rounds < stage.most_rounds(self.max_forks))?;
        let Some(report) = interim else { return Some(OpenCase { case, stage, rounds, promise: 0.0 }) };
        let of_rows = report.comparisons.iter().filter(|row| row.undecided).map(promise);
        let of_growth = report.growth.iter().filter(|growth| growth.undecided).map(|growth| growth.welch.t);
        // Whatever its screen showed, a case that is to be confirmed needs long forks.
        let promise = of_rows.chain(of_growth).reduce(f64::max).or((rounds == 0).then_some(0.0))?;
        Some(OpenCase { case, stage, rounds, promise })
    }

    fn time_to_finish(&self, open: &[OpenCase], source: &impl ForkSource) -> TimeLeft {
        let likely = open.iter().map(|open| {
            let rounds = if open.is_likely() { ROUNDS_TO_CONFIRM as usize } else { USUAL_ROUNDS };
            time_to_reach(rounds.min(self.max_forks), open, source)
        });
        let longest = open.iter().map(|open| {
            let confirming = OpenCase { stage: Stage::Confirm, rounds: 0, ..*open };
            let stages =
                [Some(open), (open.stage == Stage::Screen).then_some(&confirming)].into_iter().flatten();
            total(stages.map(|open| time_to_reach(open.stage.most_rounds(self.max_forks), open, source)))
        });
        [total(likely), total(longest)]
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
