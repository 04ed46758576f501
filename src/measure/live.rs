//! Connects the scheduler to real JMH, to the clock, and to the user who watches.

use super::estimate::Pace;
use super::round::RoundRunner;
use super::schedule::{ForkSource, Round, RoundResults, TimeLeft};
use crate::compare::{Report, Verdict};
use crate::error::Result;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// At most one part in this many of the time is kept back for naming causes.
const PARTS_OF_THE_TIME: u32 = 4;

pub(super) struct LiveSource<'s> {
    pub runner: RoundRunner<'s>,
    pace: Pace,
    /// Whether the round that was stopped had taken far too long.
    pub has_hung: bool,
    /// It is zero where no causes are to be named.
    most_time_for_causes: Duration,
    regressed_cases: BTreeSet<usize>,
}

impl<'s> LiveSource<'s> {
    /// Where it `explains`, time is kept back for profiling the cases that regress.
    pub fn new(runner: RoundRunner<'s>, explains: bool) -> Self {
        let time = runner.stop.time_left().filter(|_| explains).unwrap_or_default();
        Self {
            pace: Pace::of(&runner.plan),
            runner,
            has_hung: false,
            most_time_for_causes: time / PARTS_OF_THE_TIME,
            regressed_cases: BTreeSet::new(),
        }
    }
}

impl ForkSource for LiveSource<'_> {
    fn measure(&mut self, round: &Round) -> Result<Option<RoundResults>> {
        let start = Instant::now();
        let results = self.runner.measure_round(round.case, round.number, &round.sides, round.is_whole)?;
        if results.is_some() {
            self.pace.add_round(round.case, start.elapsed());
        } else if self.pace.seems_to_hang(round.case, start.elapsed()) {
            let case = &self.runner.plan.manifest.cases[round.case].id;
            self.runner.progress.say(&format!("{case} seems to hang: its last round never ended"));
            self.has_hung = true;
        }
        Ok(results)
    }

    fn time_left(&self) -> Option<Duration> {
        self.runner.stop.time_left()
    }

    fn time_for_causes(&self) -> Duration {
        let times = self.regressed_cases.iter().map(|&case| self.pace.time_to_explain(case));
        times.fold(Duration::ZERO, Duration::saturating_add).min(self.most_time_for_causes)
    }

    fn time_of_round(&self, case: usize) -> Duration {
        self.pace.time_of_round(case)
    }

    fn knows_its_pace(&self) -> bool {
        self.pace.has_measured()
    }

    fn keep_rounds_in_time(&mut self, rounds: Option<usize>) -> Result<()> {
        self.runner.writer.set_rounds_in_time(rounds)
    }

    fn observe(&mut self, round: &Round, interim: &Report, left: Option<TimeLeft>) {
        if interim.comparisons.iter().any(|row| row.verdict == Verdict::Regressed) {
            self.regressed_cases.insert(round.case);
        }
        let case = &self.runner.plan.manifest.cases[round.case].id;
        let within_limit = |time: Duration| time.min(self.time_left().unwrap_or(time));
        self.runner.progress.round_ended(
            case,
            round.number,
            interim,
            left.map(|left| left.map(within_limit)),
        );
    }
}
