//! Says when a fork that screens or confirms has warmed up, and when it has been measured for long enough.
//!
//! A slowdown may exist only in optimised code, as a lost vectorisation does. So no fixed time is enough for a
//! warm-up. It lasts until the benchmark has been called often enough to be compiled, the compiler has gone quiet,
//! and the score has stopped improving. Where that never happens, the fork runs for its full length.

use crate::model::Stage;
use crate::stats::series::median;
use std::time::Duration;

/// The recent turns of a fork are this share of all, and at least so many.
const SHARE_OF_RECENT_TURNS: usize = 5;
const FEWEST_RECENT_TURNS: usize = 8;

/// HotSpot optimises a method by its 15,000th call. A benchmark that is not called so often in this time spends
/// it in loops or in other methods, which are.
const CALLS_TO_BE_COMPILED: f64 = 20_000.0;
pub(super) const TIME_TO_BE_COMPILED: Duration = Duration::from_secs(2);

/// A compiler is quiet if it works for no more than this share of the time. JMH's own code keeps it a little busy.
const QUIET: f64 = 0.1;

/// A score is level if it moves by no more than this from one stretch of turns to the next.
const LEVEL: f64 = 0.05;

const TURNS_OF_A_SCREEN: usize = 20;

/// A confirming fork warms up for at least this long, and is then measured for at least this long.
pub(super) const SHORTEST_CONFIRMATION: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(3)];

/// How fast a fork ran in one turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct TurnSpeed {
    pub time: Duration,
    pub calls: f64,
    /// In any unit, and without the time for which other programs had the core.
    pub time_of_a_call: f64,
    /// The seconds for which its compilers worked since the turn before. `None` where the system does not tell.
    pub compiling: Option<f64>,
}

/// Whether a fork may end its warm-up after these `turns`, which leave out the one that set it up.
pub(super) fn is_warm(stage: Stage, turns: &[TurnSpeed]) -> bool {
    let count = FEWEST_RECENT_TURNS.max(turns.len() / SHARE_OF_RECENT_TURNS);
    let is_too_early = stage == Stage::Confirm && time(turns) < SHORTEST_CONFIRMATION[0];
    if stage == Stage::Own || turns.len() < 2 * count || is_too_early {
        return false;
    }
    let (earlier, recent) = turns.split_at(turns.len() - count);
    let calls: f64 = earlier.iter().map(|turn| turn.calls).sum();
    let compiling: Option<f64> = recent.iter().map(|turn| turn.compiling).sum();
    (calls >= CALLS_TO_BE_COMPILED || time(turns) >= TIME_TO_BE_COMPILED)
        && compiling.is_some_and(|seconds| seconds <= QUIET * time(recent).as_secs_f64())
        && slowing(&earlier[earlier.len() - count..], recent) >= -LEVEL
}

/// Whether a fork may end its measurement after these `turns`.
pub(super) fn is_measured(stage: Stage, turns: &[TurnSpeed]) -> bool {
    let (first_half, second_half) = turns.split_at(turns.len() / 2);
    match stage {
        Stage::Own => false,
        Stage::Screen => turns.len() >= TURNS_OF_A_SCREEN,
        Stage::Confirm => {
            turns.len() >= TURNS_OF_A_SCREEN
                && time(turns) >= SHORTEST_CONFIRMATION[1]
                && slowing(first_half, second_half).abs() <= LEVEL
        }
    }
}

fn time(turns: &[TurnSpeed]) -> Duration {
    turns.iter().map(|turn| turn.time).sum()
}

/// The logarithm of how much slower a typical call is in the `later` turns.
fn slowing(earlier: &[TurnSpeed], later: &[TurnSpeed]) -> f64 {
    let [earlier, later] = [earlier, later].map(|turns| median(turns.iter().map(|turn| turn.time_of_a_call)));
    (later / earlier).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of turns of 25 ms after which `is_done` first holds. `turn` gives the microseconds of a call and
    /// the compiler's milliseconds.
    fn turns_until(
        is_done: impl Fn(&[TurnSpeed]) -> bool,
        turn: impl Fn(i32) -> (f64, f64),
    ) -> Option<usize> {
        let turns = Vec::from_iter((0..800).map(turn).map(|(micros, compiling)| TurnSpeed {
            time: Duration::from_millis(25),
            calls: 25_000.0 / micros,
            time_of_a_call: micros,
            compiling: Some(compiling / 1000.0),
        }));
        (1..=turns.len()).find(|&count| is_done(&turns[..count]))
    }

    #[test]
    fn a_warm_up_waits_for_the_calls_the_compiler_and_a_level_score() {
        let screen = |turns: &[TurnSpeed]| is_warm(Stage::Screen, turns);
        assert_eq!(turns_until(screen, |_| (1.0, 0.0)), Some(16));
        // 1,000 calls in each turn, and 250.
        assert_eq!([25.0, 100.0].map(|micros| turns_until(screen, |_| (micros, 0.0))), [Some(28), Some(80)]);
        assert_eq!(turns_until(screen, |turn| (1.0, if turn < 30 { 25.0 } else { 1.0 })), Some(38));
        assert_eq!(turns_until(screen, |turn| (0.99_f64.powi(turn), 0.0)), None);
        assert_eq!(turns_until(|turns| is_warm(Stage::Confirm, turns), |_| (1.0, 0.0)), Some(200));
        assert_eq!(turns_until(|turns| is_warm(Stage::Own, turns), |_| (1.0, 0.0)), None);
    }

    #[test]
    fn a_confirming_fork_ends_early_only_where_its_score_is_level() {
        let confirm = |turns: &[TurnSpeed]| is_measured(Stage::Confirm, turns);
        assert_eq!(turns_until(confirm, |_| (1.0, 0.0)), Some(120));
        assert_eq!(turns_until(confirm, |turn| (1.001_f64.powi(turn), 0.0)), None);
    }
}
