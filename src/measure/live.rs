//! Connects the scheduler to real JMH, to the clock, and to the user who watches.

use super::estimate::{self, Pace};
use super::round::RoundRunner;
use super::schedule::{ForkSource, Round, RoundResults, RoundsLeft};
use crate::compare::Report;
use crate::error::Result;
use std::time::Instant;

pub(super) struct LiveSource<'s> {
    pub runner: RoundRunner<'s>,
    pub pace: Pace,
    /// Whether the round that was stopped had taken far too long.
    pub has_hung: bool,
}

impl ForkSource for LiveSource<'_> {
    fn measure(&mut self, round: &Round) -> Result<Option<RoundResults>> {
        let start = Instant::now();
        let results = self.runner.measure_round(round.case, round.number, &round.sides, round.is_whole)?;
        if results.is_some() {
            self.pace.add_round(start.elapsed());
        } else if self.pace.seems_to_hang(start.elapsed()) {
            let case = &self.runner.plan.manifest.cases[round.case].id;
            self.runner.progress.say(&format!("{case} seems to hang: its last round never ended"));
            self.has_hung = true;
        }
        Ok(results)
    }

    fn affordable_rounds(&self) -> Option<usize> {
        self.pace.rounds_within(self.runner.stop.time_left()?)
    }

    fn observe(&mut self, round: &Round, interim: &Report, left: RoundsLeft) {
        let case = &self.runner.plan.manifest.cases[round.case].id;
        let time = estimate::within(self.runner.stop.time_left(), self.pace.time_for(left));
        self.runner.progress.round_ended(case, round.number, interim, (left[0] > 0).then_some(time));
    }
}
