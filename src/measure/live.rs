//! Connects the scheduler to real JMH, to the clock, and to the user who watches.

use super::estimate::Pace;
use super::round::RoundRunner;
use super::schedule::{Ending, ForkSource, Round, TimeLeft};
use crate::compare::{Report, Verdict};
use crate::error::Result;
use crate::folder::Forks;
use crate::model::Stage;
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// At most one part in this many of the time is kept back for naming causes.
const PARTS_OF_THE_TIME: u32 = 4;

pub(super) struct LiveSource<'s> {
    pub runner: RoundRunner<'s>,
    paces: HashMap<Stage, Pace>,
    /// Whether the round that was stopped had taken far too long.
    pub has_hung: bool,
    /// It is zero where no causes are to be named.
    most_time_for_causes: Duration,
    regressed_cases: BTreeMap<usize, Stage>,
}

impl<'s> LiveSource<'s> {
    /// Where it `explains`, time is kept back for profiling the cases that regress.
    pub fn new(runner: RoundRunner<'s>, explains: bool) -> Self {
        let time = runner.stop.time_left().filter(|_| explains).unwrap_or_default();
        Self {
            paces: [Stage::Own, Stage::Screen, Stage::Confirm]
                .map(|stage| (stage, Pace::of(&runner.plan, stage)))
                .into_iter()
                .collect(),
            runner,
            has_hung: false,
            most_time_for_causes: time / PARTS_OF_THE_TIME,
            regressed_cases: BTreeMap::new(),
        }
    }
}

impl ForkSource for LiveSource<'_> {
    fn measure(&mut self, round: &Round) -> Result<Ending> {
        let start = Instant::now();
        let ending = self.runner.measure_round(round)?;
        let pace = self.paces.get_mut(&round.stage).expect("every stage has one");
        if matches!(ending, Ending::Measured(_)) {
            pace.add_round(round.case, start.elapsed());
        } else if matches!(ending, Ending::Stopped) && pace.seems_to_hang(round.case, start.elapsed()) {
            let case = &self.runner.plan.manifest.cases[round.case].id;
            self.runner.progress.say(&format!("{case} seems to hang: its last round never ended"));
            self.has_hung = true;
        }
        Ok(ending)
    }

    fn time_left(&self) -> Option<Duration> {
        self.runner.stop.time_left()
    }

    fn time_for_causes(&self) -> Duration {
        let times = self.regressed_cases.iter().map(|(&case, stage)| self.paces[stage].time_to_explain(case));
        times.fold(Duration::ZERO, Duration::saturating_add).min(self.most_time_for_causes)
    }

    fn time_of_round(&self, case: usize, stage: Stage) -> Duration {
        self.paces[&stage].time_of_round(case)
    }

    fn knows_its_pace(&self) -> bool {
        self.paces.values().any(Pace::has_measured)
    }

    fn comparisons(&self, cases: impl Iterator<Item = usize>) -> usize {
        self.runner.plan.comparisons(cases)
    }

    fn save_terms(&mut self, forks: &Forks) -> Result<()> {
        self.runner.writer.save_terms(forks)
    }

    fn observe(&mut self, round: &Round, interim: &Report, left: Option<TimeLeft>) {
        if interim.comparisons.iter().any(|row| row.verdict == Verdict::Regressed) {
            self.regressed_cases.insert(round.case, round.stage);
        }
        let case = &self.runner.plan.manifest.cases[round.case].id;
        let within_limit = |time: Duration| time.min(self.time_left().unwrap_or(time));
        self.runner.progress.round_ended(
            case,
            round.stage,
            round.number,
            interim,
            left.map(|left| left.map(within_limit)),
        );
    }
}
