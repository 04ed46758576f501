//! Decides which cases are screened, and how long the forks of each stage may be.
//!
//! Screening costs power, so it is only for suites that need it. Within a stage's lengths, forks that take short
//! turns end as soon as they are [steady](super::steady).

use super::turns::choice;
use crate::folder::Turn;
use crate::jmh::timing::{Phase, Timing};
use crate::jmh::{Arguments, Job};
use crate::model::{Mode, Stage};
use std::time::Duration;

/// Unless the user chose, a run is screened if it would take longer than this.
pub(super) const LONGEST_UNSCREENED_RUN: Duration = Duration::from_secs(600);

pub(super) const LONGEST_WARMUP: Duration = Duration::from_secs(20);
pub(super) const LONGEST_MEASUREMENT: Duration = Duration::from_secs(10);

/// With longer turns than this, a fork of a screen would take as long as one that confirms.
const LONGEST_TURN_OF_A_SCREEN: Duration = Duration::from_millis(250);

/// What `--lengths` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Lengths {
    /// Screen where measuring would otherwise take over ten minutes, or longer than the time limit
    #[default]
    Auto,
    /// Give every fork the benchmark's own warm-up and measurement
    Own,
    /// Screen with short forks, and confirm what looks slower with long ones
    Screen,
    /// Only confirming forks, as a bisection needs them.
    #[value(skip)]
    Confirm,
}

impl Lengths {
    /// The stage in which a case with these jobs begins. `turn` is the one that the run asks for.
    pub(super) fn first_stage(self, mode: Mode, jobs: &[&Job], arguments: &Arguments, turn: Turn) -> Stage {
        let can_be_screened = choice::known_beforehand(mode, jobs, arguments).is_none()
            && suits_a_screen(choice::fitted(turn, jobs));
        match self {
            Self::Auto | Self::Own => Stage::Own,
            _ if choice::is_cold(mode, jobs) => Stage::Own,
            Self::Screen if can_be_screened => Stage::Screen,
            Self::Screen | Self::Confirm => Stage::Confirm,
        }
    }
}

/// Only short turns show when a fork is steady, and only they cancel the noise within so short a fork.
pub(super) fn suits_a_screen(turn: Turn) -> bool {
    turn <= Turn::Time(LONGEST_TURN_OF_A_SCREEN)
}

/// A job with the longest lengths of a stage. Its iterations become fewer and not shorter, since a benchmark may
/// set itself up for each.
pub(super) fn limited(job: &Job, stage: Stage) -> Job {
    let mut job = job.clone();
    if !stage.is_own() {
        let Timing { warmup, measurement } = job.timing;
        job.set_timing(Timing {
            warmup: warmup.until(LONGEST_WARMUP),
            measurement: measurement.until(LONGEST_MEASUREMENT),
        });
    }
    job
}

/// The lengths to record of a fork that ended early, after so many turns of warm-up and of measurement.
pub(super) fn of_turns(turn: Duration, [warmup, measurement]: [usize; 2]) -> Timing {
    // As many as JMH's default, which is enough for a test after two rounds.
    const ITERATIONS: u32 = 5;
    Timing {
        warmup: Phase { iterations: 1, time: turn * warmup as u32 },
        measurement: Phase { iterations: ITERATIONS, time: turn * measurement as u32 / ITERATIONS },
    }
}
