//! Chooses how long the turns of a case may be, without changing what its benchmark measures.

use crate::folder::Turn;
use crate::jmh::Arguments;
use crate::jmh::{Job, profiler_name};
use crate::measure::steady::TIME_TO_BE_COMPILED;
use crate::model::{Mode, Stage};
use std::time::Duration;

/// A turn ends with a whole call, so with fewer calls than this its length would depend on the benchmark.
const FEWEST_CALLS: f64 = 10.0;

/// JMH itself allocates some hundreds of bytes in each iteration, which `-prof gc` shares among the calls.
/// With this many, that adds less than 1 B/op.
const FEWEST_CALLS_UNDER_GC_PROFILER: f64 = 1000.0;

/// Long enough for a benchmark that is paced by the clock to have used up the time that its start took.
const LONGEST_LEAD_IN: Duration = Duration::from_secs(1);

/// A longer turn than the run asked for, and a clause that says why.
pub(in crate::measure) type Longer = (Turn, String);

/// The longer turn that a case needs, as far as its jobs show before they run.
pub(in crate::measure) fn known_beforehand(
    mode: Mode,
    jobs: &[&Job],
    arguments: &Arguments,
) -> Option<Longer> {
    // `gc` counts only between our profiler's calls, and so leaves out the waiting. The others go by the clock.
    let by_the_clock =
        arguments.profilers.iter().map(|profiler| profiler_name(profiler)).find(|name| *name != "gc");
    let (turn, reason) = if let Some(profiler) = by_the_clock {
        (Turn::Fork, format!("-prof {profiler} would count the time that a fork waits"))
    } else if jobs.iter().any(|job| job.results > 1) {
        (
            Turn::Fork,
            "JMH's command line cannot choose one value of a parameter that has a comma or the like in it"
                .to_owned(),
        )
    } else if is_cold(mode, jobs) {
        (
            Turn::Fork,
            "single shots, and benchmarks without a warm-up, measure a JVM that is still cold".to_owned(),
        )
    } else if mode == Mode::Sample {
        (Turn::Iteration, "the mode sample would measure something else in shorter iterations".to_owned())
    } else if arguments
        .value_of("gc")
        .is_some_and(|value| !matches!(value.to_lowercase().as_str(), "false" | "0" | "off" | "no"))
    {
        (Turn::Iteration, "-gc collects garbage before every iteration".to_owned())
    } else {
        return None;
    };
    Some((turn, reason))
}

/// Whether a case is meant to measure a JVM that has not warmed up.
pub(in crate::measure) fn is_cold(mode: Mode, jobs: &[&Job]) -> bool {
    mode == Mode::Ss || jobs.iter().any(|job| job.timing.warmup.total().is_zero())
}

/// The turn that is really taken where `wanted` is asked for. An iteration that is hardly longer than a
/// turn is left whole.
pub(in crate::measure) fn fitted(wanted: Turn, jobs: &[&Job]) -> Turn {
    let Turn::Time(length) = wanted else { return wanted };
    let length = jobs.iter().map(|job| job.timing.shortest_turn()).fold(length, Duration::max);
    if jobs.iter().all(|job| length * 2 <= job.timing.measurement.time) {
        Turn::Time(length)
    } else {
        Turn::Iteration
    }
}

/// What the forks of a round are held to.
pub(in crate::measure) struct Requirements {
    /// Forks that take short turns end early once they are steady, unless this is [`Stage::Own`].
    pub stage: Stage,
    /// The length of a turn, unless turns are whole iterations.
    pub short_turn: Option<Duration>,
    /// Whether this round is to show if the benchmark bears such short turns. Only the first is, since a later
    /// one that looks slow was merely disturbed.
    pub is_on_trial: bool,
    pub fewest_calls: f64,
    /// A benchmark has this long to get up to speed.
    pub warmup: Duration,
    /// How many turns each fork runs without a pause before its warm-up. They are no part of that, since the fork
    /// that went first would have had longer to compile.
    pub lead_in: u32,
    /// The length of the benchmark's own iterations, and the time after which JMH would interrupt one.
    pub iteration: Duration,
    pub timeout: Duration,
}

impl Requirements {
    pub fn new(jobs: &[&Job], turn: Turn, stage: Stage, round: usize) -> Self {
        let short_turn = if let Turn::Time(length) = turn { Some(length) } else { None };
        let has_gc_profiler =
            jobs.iter().flat_map(|job| &job.profilers).any(|profiler| profiler_name(profiler) == "gc");
        let warmup = jobs.iter().map(|job| job.timing.warmup.total()).max().unwrap_or_default();
        let length_on_trial = short_turn.filter(|_| round == 1);
        Self {
            stage: if short_turn.is_some() { stage } else { Stage::Own },
            short_turn,
            is_on_trial: length_on_trial.is_some(),
            fewest_calls: if has_gc_profiler { FEWEST_CALLS_UNDER_GC_PROFILER } else { FEWEST_CALLS },
            warmup: if stage == Stage::Screen { warmup.min(TIME_TO_BE_COMPILED) } else { warmup },
            lead_in: length_on_trial
                .map_or(0, |length| warmup.min(LONGEST_LEAD_IN).div_duration_f64(length) as u32),
            iteration: jobs.iter().map(|job| job.timing.measurement.time).min().unwrap_or_default(),
            timeout: jobs.iter().map(|job| job.timeout).min().unwrap_or_default(),
        }
    }
}
