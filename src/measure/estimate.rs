//! Estimates how long measuring takes: from the plan before it starts, and from the clock afterwards.

use super::plan::Plan;
use super::progress::TimeLeft;
use super::schedule::RoundsLeft;
use crate::model::StoppingRule;
use std::time::Duration;

/// About how long JMH takes to start and to end a fork.
const COST_OF_A_FORK: Duration = Duration::from_millis(800);

/// On a quiet machine, a case is settled after about this many rounds.
const USUAL_ROUNDS: usize = StoppingRule::FEWEST_FORKS + 1;

/// A round that has taken this many times as long as any before it is taken to hang.
const ROUNDS_UNTIL_HUNG: u32 = 4;

/// How long the `unsettled` cases will take, each of which is given with the rounds that it has.
pub(super) fn from_plan(plan: &Plan, unsettled: &[(usize, usize)], max_forks: usize) -> TimeLeft {
    [USUAL_ROUNDS.min(max_forks), max_forks].map(|target| {
        let of_cases = unsettled.iter().map(|&(case, rounds)| {
            let jobs = plan.jobs[case].values();
            let of_a_round: Duration =
                jobs.map(|job| (job.expected_time() + COST_OF_A_FORK) * job.results as u32).sum();
            of_a_round.saturating_mul(target.saturating_sub(rounds).max(1) as u32)
        });
        of_cases.fold(Duration::ZERO, Duration::saturating_add)
    })
}

/// No more than the time limit leaves, if there is one.
pub(super) fn within(limit: Option<Duration>, time: TimeLeft) -> TimeLeft {
    time.map(|time| time.min(limit.unwrap_or(time)))
}

/// How long the rounds have taken so far.
#[derive(Default)]
pub(super) struct Pace {
    rounds: u32,
    total: Duration,
    longest: Duration,
}

impl Pace {
    pub fn add_round(&mut self, time: Duration) {
        self.rounds += 1;
        self.total += time;
        self.longest = self.longest.max(time);
    }

    /// Whether a round that has not ended after this long never will.
    pub fn seems_to_hang(&self, time: Duration) -> bool {
        self.rounds > 0 && time > self.longest * ROUNDS_UNTIL_HUNG
    }

    /// How many rounds fit into `time`, once there has been one.
    pub fn rounds_within(&self, time: Duration) -> Option<usize> {
        Some(time.div_duration_f64(self.total.checked_div(self.rounds)?) as usize)
    }

    pub fn time_for(&self, rounds: RoundsLeft) -> TimeLeft {
        let each = self.total.checked_div(self.rounds).unwrap_or_default();
        rounds.map(|rounds| each.saturating_mul(rounds as u32))
    }
}
