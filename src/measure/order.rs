//! Chooses among the cases that still need rounds.
//!
//! Every open case gets a round before any gets its next, which spreads each case's forks over the whole run. All
//! are screened before any is confirmed, and a likely regression is confirmed before the others. Where the user is in
//! a hurry, the likeliest does not even wait for the screen, since one failure is a verdict.
//!
//! Under a time limit, each case's rounds are counted in seconds. The first few rounds of every case come first, and
//! where not all can have them, those that can get them whole. The time that is then left goes to the cases that are
//! most likely to be regressions.

use super::schedule::ForkSource;
use crate::model::{Stage, StoppingRule};
use std::time::Duration;

/// A case is likely to be a regression if it lies this many standard errors above its limit.
const LIKELY: f64 = 2.0;

/// A case that still needs rounds.
#[derive(Clone, Copy)]
pub(super) struct OpenCase {
    pub case: usize,
    pub stage: Stage,
    /// Those of that stage.
    pub rounds: usize,
    /// By how many standard errors it lies above its limit.
    pub promise: f64,
}

impl OpenCase {
    /// The rounds that it must have before a time limit may end it.
    pub fn fewest_rounds(&self) -> usize {
        if self.stage == Stage::Screen { StoppingRule::FIRST_LOOK } else { StoppingRule::FEWEST_FORKS }
    }

    pub fn is_seen(&self) -> bool {
        self.rounds >= self.fewest_rounds()
    }

    /// One confirming round has too wide an error to outweigh the screen, unless it is within the limit.
    pub fn is_likely(&self) -> bool {
        self.promise > if self.stage == Stage::Confirm && self.rounds == 1 { 0.0 } else { LIKELY }
    }
}

pub(super) struct Order {
    pub max_forks: usize,
    pub fails_fast: bool,
    /// Whether some row fails the gate for good.
    pub has_failure: bool,
}

impl Order {
    pub fn is_over(&self) -> bool {
        self.fails_fast && self.has_failure
    }

    /// The case that goes before all others, if one does.
    pub fn most_urgent(&self, open: &[OpenCase], source: &impl ForkSource) -> Option<OpenCase> {
        let is_limited = source.time_left().is_some();
        let is_hurried = (self.fails_fast || is_limited) && !self.has_failure;
        let is_screening = open.iter().any(|open| is_due_for_screening(open, is_limited));
        let urgent = open.iter().filter(|open| match open.stage {
            Stage::Own => self.fails_fast,
            Stage::Screen => is_hurried,
            Stage::Confirm => is_hurried || !is_screening,
        });
        let in_time = urgent.filter(|open| open.is_likely() && has_time_for(**open, source));
        // One that is under way is seen through, or many regressions would share the time and none be called.
        in_time.copied().max_by(|a, b| progress(a).cmp(&progress(b)).then(a.promise.total_cmp(&b.promise)))
    }

    /// The cases that get a round next. It is empty once the run is to end.
    pub fn next_pass(&self, open: &[OpenCase], source: &impl ForkSource) -> Vec<OpenCase> {
        if self.is_over() {
            return Vec::new();
        } else if let Some(urgent) = self.most_urgent(open, source) {
            return vec![urgent];
        }
        let mut served: Vec<OpenCase> =
            open.iter().copied().filter(|&open| has_time_for(open, source)).collect();
        let is_limited = source.time_left().is_some();
        if served.iter().any(|open| is_due_for_screening(open, is_limited)) {
            served.retain(|open| is_due_for_screening(open, is_limited));
        } else if served.iter().any(|open| open.stage == Stage::Confirm) {
            served.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        }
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
                true => (open.rounds + open.stage.most_rounds(self.max_forks)).div_ceil(2),
                false => open.fewest_rounds(),
            };
            served = within(left, served, |open| time_to_reach(goal(open), open, source).min(left));
        }
        let fewest = served.iter().map(|open| open.rounds).min();
        served.into_iter().filter(|open| Some(open.rounds) == fewest).collect()
    }
}

/// Under a time limit, the further rounds of a screen wait for the first rounds of the cases that went on.
fn is_due_for_screening(open: &OpenCase, is_limited: bool) -> bool {
    open.stage == Stage::Screen && !(is_limited && open.is_seen())
}

/// How far a case has come.
fn progress(open: &OpenCase) -> (bool, usize) {
    (open.stage != Stage::Screen, open.rounds)
}

/// Whether the case's next round would end in time. Naming causes comes before further rounds, but after
/// the first few of every case.
pub(super) fn has_time_for(open: OpenCase, source: &impl ForkSource) -> bool {
    let kept_back = if open.is_seen() { source.time_for_causes() } else { Duration::ZERO };
    let needed = source.time_of_round(open.case, open.stage).saturating_add(kept_back);
    !source.knows_its_pace() || source.time_left().is_none_or(|left| needed <= left)
}

/// How long it takes until a case has so many rounds, or one more if it has them already.
pub(super) fn time_to_reach(rounds: usize, open: &OpenCase, source: &impl ForkSource) -> Duration {
    source
        .time_of_round(open.case, open.stage)
        .saturating_mul(rounds.saturating_sub(open.rounds).max(1) as u32)
}

/// Takes the cases in order, and passes over each that no longer fits into the time.
pub(super) fn within(
    mut left: Duration,
    mut cases: Vec<OpenCase>,
    time: impl Fn(&OpenCase) -> Duration,
) -> Vec<OpenCase> {
    cases.retain(|open| left.checked_sub(time(open)).inspect(|rest| left = *rest).is_some());
    cases
}

pub(super) fn total(times: impl Iterator<Item = Duration>) -> Duration {
    times.fold(Duration::ZERO, Duration::saturating_add)
}
