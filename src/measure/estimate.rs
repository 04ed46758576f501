//! Estimates how long a round of each case takes: from the plan before it starts, and from the clock afterwards.

use super::lengths::{self, Lengths};
use super::plan::Plan;
use super::steady::SHORTEST_CONFIRMATION;
use crate::model::Stage;
use std::time::Duration;

/// About how long JMH takes to start and to end a fork.
const COST_OF_A_FORK: Duration = Duration::from_millis(800);

/// About how long a fork of a screen warms up and measures.
const FORK_OF_A_SCREEN: Duration = Duration::from_millis(1400);

/// A round that has taken this many times as long as expected, and as any before it, is taken to hang.
const ROUNDS_UNTIL_HUNG: u32 = 4;

/// Naming the causes of one regression takes about this many of its rounds for the warm-ups, and this
/// long for the recordings.
const ROUNDS_TO_EXPLAIN: u32 = 2;
const TIME_TO_RECORD: Duration = Duration::from_secs(30);

/// The pace of the rounds of one stage.
pub(super) struct Pace {
    /// For each case, how long a round should take by its settings, and how long its last one took.
    planned: Vec<Duration>,
    measured: Vec<Option<Duration>>,
    /// The sums of both over the cases that have been measured.
    sums: [Duration; 2],
    longest: Duration,
}

impl Pace {
    pub fn of(plan: &Plan, stage: Stage) -> Self {
        let rounds = plan.jobs.iter().enumerate().map(|(case, jobs)| {
            // Only forks that take short turns end early.
            let steady_after = match stage {
                Stage::Screen => FORK_OF_A_SCREEN,
                Stage::Confirm if plan.first_stage(case, Lengths::Screen) == Stage::Screen => {
                    SHORTEST_CONFIRMATION.iter().sum()
                }
                _ => Duration::MAX,
            };
            let forks = jobs.values().map(|job| {
                let time = lengths::limited(job, stage).expected_time().min(steady_after);
                time.saturating_add(COST_OF_A_FORK).saturating_mul(job.results as u32)
            });
            forks.fold(Duration::ZERO, Duration::saturating_add)
        });
        Self::new(rounds.collect())
    }

    fn new(planned: Vec<Duration>) -> Self {
        Self {
            measured: vec![None; planned.len()],
            planned,
            sums: Default::default(),
            longest: Duration::ZERO,
        }
    }

    pub fn add_round(&mut self, case: usize, time: Duration) {
        let [planned, measured] = &mut self.sums;
        match self.measured[case].replace(time) {
            Some(earlier) => *measured = measured.saturating_sub(earlier),
            None => *planned = planned.saturating_add(self.planned[case]),
        }
        *measured += time;
        self.longest = self.longest.max(time);
    }

    pub fn has_measured(&self) -> bool {
        !self.longest.is_zero()
    }

    /// A case that has had no round is expected to overrun its plan by as much as the others have.
    pub fn time_of_round(&self, case: usize) -> Duration {
        let [planned, measured] = self.sums;
        let overrun = if planned.is_zero() { 1.0 } else { measured.div_duration_f64(planned) };
        let expected = Duration::try_from_secs_f64(self.planned[case].as_secs_f64() * overrun);
        self.measured[case].unwrap_or(expected.unwrap_or(Duration::MAX))
    }

    pub fn time_to_explain(&self, case: usize) -> Duration {
        self.time_of_round(case).saturating_mul(ROUNDS_TO_EXPLAIN).saturating_add(TIME_TO_RECORD)
    }

    /// Whether a round that has not ended after this long never will.
    pub fn seems_to_hang(&self, case: usize, time: Duration) -> bool {
        self.has_measured()
            && time > self.longest.max(self.time_of_round(case)).saturating_mul(ROUNDS_UNTIL_HUNG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_has_its_own_time_and_the_clock_corrects_the_plan() {
        let mut pace = Pace::new([2, 200].map(Duration::from_secs).to_vec());
        pace.add_round(0, Duration::from_secs(9));
        pace.add_round(0, Duration::from_secs(3));
        assert_eq!([0, 1].map(|case| pace.time_of_round(case).as_secs()), [3, 300]);
        assert_eq!([0, 1].map(|case| pace.seems_to_hang(case, Duration::from_secs(100))), [true, false]);
    }
}
