//! Chooses how long the turns of a case may be, without changing what its benchmark measures.

use super::{Obstacle, Requirements};
use crate::folder::Turn;
use crate::jmh::Arguments;
use crate::jmh::{Job, profiler_name};
use crate::model::Mode;
use std::time::Duration;

/// A turn ends with a whole call, so with fewer calls than this its length would depend on the benchmark.
const FEWEST_CALLS: f64 = 10.0;

/// JMH itself allocates some hundreds of bytes in each iteration, which `-prof gc` shares among the calls.
/// With this many, that adds less than 1 B/op.
const FEWEST_CALLS_UNDER_GC_PROFILER: f64 = 1000.0;

/// A turn that had too few calls is made long enough for this many times the fewest.
const MARGIN: f64 = 2.0;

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
    } else if matches!(mode, Mode::Ss | Mode::Sample) {
        (
            Turn::Iteration,
            format!("the mode {} would measure something else in shorter iterations", mode.name()),
        )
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

/// Only the first round tries the speed of a benchmark. A later one that looks slow was merely disturbed.
pub(in crate::measure) fn requirements(jobs: &[&Job], round: usize) -> Requirements {
    Requirements {
        fewest_calls: if round == 1 { fewest_calls(jobs) } else { 0.0 },
        warmup: jobs.iter().map(|job| job.timing.warmup.total()).max().unwrap_or_default(),
    }
}

fn fewest_calls(jobs: &[&Job]) -> f64 {
    let has_gc_profiler =
        jobs.iter().flat_map(|job| &job.profilers).any(|profiler| profiler_name(profiler) == "gc");
    if has_gc_profiler { FEWEST_CALLS_UNDER_GC_PROFILER } else { FEWEST_CALLS }
}

/// The turn with which to try a round again, after `turn` met an obstacle that a longer one may avoid.
pub(in crate::measure) fn after(obstacle: &Obstacle, turn: Turn, jobs: &[&Job]) -> Option<Longer> {
    let (longer, reason) = match (obstacle, turn) {
        (Obstacle::IterationFixtures, _) => {
            (Turn::Iteration, "the benchmark has a @Setup or @TearDown at Level.Iteration")
        }
        (Obstacle::SlowCalls(call), Turn::Time(length)) => {
            let enough = call.mul_f64(MARGIN * fewest_calls(jobs)).max(length.mul_f64(MARGIN));
            let in_whole_milliseconds = Duration::from_millis(enough.as_millis() as u64 + 1);
            (
                fitted(Turn::Time(in_whole_milliseconds), jobs),
                "too few calls of the benchmark fit into a short turn",
            )
        }
        (Obstacle::Blocked, _) => (Turn::Fork, "one fork seemed to wait for something that another held"),
        _ => return None,
    };
    Some((longer, reason.to_owned()))
}
