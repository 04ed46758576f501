//! Lets the forks of one round take turns, so that all of them see almost the same machine.
//!
//! A shared machine changes speed from one second to the next, and running one fork after the other
//! cancels only the slow part of that. So all the forks of a round are alive together, and only one runs at
//! a time. Each waits before every iteration, in a JMH profiler of ours, until it is told over its
//! [channel] to go on. For short turns, JMH is given many short iterations in place of a few long ones,
//! and afterwards their scores are [regrouped](regroup) into the iterations that the user asked for.
//!
//! A JVM that waits is not idle: its compiler and its collector would run in the other fork's turn, and be
//! charged to the wrong side. So once it has warmed up, a waiting fork is frozen. The order within each cycle
//! is drawn anew, so that nothing periodic, such as a container's CPU quota, can keep hitting one side.
//!
//! JMH assumes that a fork is alone and is never stopped, and for many benchmarks that matters. [`choice`] has
//! what is known of this beforehand. The rest shows in what each [`fork`] does, and is an [`Obstacle`]. A case's
//! first round also looks for it: each fork runs uninterrupted for a while, and is later measured in bursts of
//! turns, whose first is held against the others.
//!
//! | The case | Its turns | Why |
//! |---|---|---|
//! | Sleeps, waits, prints or has a second thread at work | Forks | Timers and I/O would go on in the other's turn |
//! | Has several threads, or is a `@Group` | Forks | A short turn would be mostly starting and stopping |
//! | Is a single shot, or has no warm-up | Forks | Our profiler would warm up the JVM |
//! | Writes outside its directories, or after its set-up | Forks | The other fork might read it, or pay for it |
//! | Is faster in the first turn of a burst | Forks | It gains from the time that passes while it is stopped |
//! | Is slower in the first turn of a burst | Longer | Cold caches would hide a larger working set |
//! | Has `@AuxCounters`, an iteration's fixture or `-gc true` | Iterations | JMH acts on those after each one |
//! | Is in mode `sample` | Iterations | JMH adapts its sampling to the iteration |
//! | Fits too few calls into a turn | Longer | A turn ends with a whole call |
//! | Fails beside another fork, and not alone | Forks | Both may want the same port or memory |
//! | Does not end its turn | Forks | It may wait for a lock that the other holds |
//! | Has a profiler other than `gc` | Forks | That would count the time for which it waits |
//!
//! The default of 25 ms is a compromise. Beside a noisy neighbour, longer turns leave more error in a round.
//! Turns of 10 ms leave less, but take 18% more time and suffer more from cold caches. `Effects.java` in
//! `data/lab` has changes that turns could distort, to be measured with and without `--turn fork`.

mod channel;
pub(super) mod choice;
mod fork;
mod probe;
pub(super) mod regroup;
mod taken;

pub(super) use channel::Listener;
pub(super) use fork::Started;

use crate::error::Error;
use crate::folder::Turn;
use crate::model::Stage;
use crate::process::Stop;
use channel::NextTurn;
use choice::Requirements;
use fork::RunningFork;
use regroup::Weight;
use std::process::ExitStatus;
use std::time::Duration;
use taken::BURST;

/// A fork that waits for something which a frozen fork holds would wait for ever. So a turn may last this
/// long, and [`PATIENCE_FACTOR`] times as long as the longest turn so far on top of that.
const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_FACTOR: u32 = 10;

/// After this many bursts, the rest of a first round is taken in single turns.
const MOST_BURSTS: usize = 32;
const MOST_BURSTS_OF_A_SCREEN: usize = 7;

/// Why a round ended early.
pub(super) enum Obstacle {
    /// It is time to stop measuring.
    Stopped,
    /// The benchmark needs at least these turns. The reason is a clause that follows "because".
    Needs(Turn, &'static str),
    /// The fork at this place in the round ended before its last turn.
    EndedEarly(usize),
    Failed(Error),
}

impl From<std::io::Error> for Obstacle {
    fn from(cause: std::io::Error) -> Self {
        Self::Failed(cause.into())
    }
}

/// A start of JMH that ran to its end.
pub(super) struct Ended {
    pub status: ExitStatus,
    pub warmup_turns: usize,
    /// The turns of its measurement.
    pub turns: Vec<Weight>,
}

/// Runs the forks of a round to their ends, and gives them back in the same order.
pub(super) fn take_turns(
    started: Vec<Started<'_>>,
    requirements: &Requirements,
    stop: &Stop,
) -> Result<Vec<Ended>, Obstacle> {
    let forks = started.into_iter().enumerate();
    let forks = forks.map(|(place, started)| RunningFork::connect(place, started, requirements, stop));
    let mut round = Alternation { forks: forks.collect::<Result<_, _>>()?, latest: None, longest_turn: None };

    round.cycle(NextTurn::Warmup, requirements.lead_in as usize, false)?;
    // No fork measures until all have warmed up, so that their measured turns lie side by side.
    while round.cycle(NextTurn::Warmup, 1, true)? {}
    if requirements.is_on_trial {
        for _ in 0..if requirements.stage == Stage::Screen { MOST_BURSTS_OF_A_SCREEN } else { MOST_BURSTS } {
            round.cycle(NextTurn::Measurement, BURST, false)?;
        }
        round.forks.iter().try_for_each(RunningFork::check_pauses)?;
    }
    while round.cycle(NextTurn::Measurement, 1, true)? {}

    let measured: Vec<_> = round.forks.iter().map(RunningFork::measured).collect();
    let is_corrected =
        round.forks.iter().all(|fork| fork.is_timed_throughout) && taken::can_be_corrected_alike(&measured);
    let ended = round.forks.iter().map(|fork| {
        let turns = fork.measured().iter().map(|turn| Weight {
            calls: turn.activity.calls,
            undisturbed_share: if is_corrected { turn.undisturbed_share() } else { 1.0 },
        });
        let status = fork.status.ok_or(Obstacle::EndedEarly(fork.place))?;
        Ok(Ended { status, warmup_turns: fork.warmup_turns(), turns: turns.collect() })
    });
    ended.collect()
}

struct Alternation<'r> {
    forks: Vec<RunningFork<'r>>,
    /// The place of the fork that ran last.
    latest: Option<usize>,
    longest_turn: Option<Duration>,
}

impl Alternation<'_> {
    /// Gives each fork so many turns in a row, as far as it has any left of this phase. Returns whether any had.
    fn cycle(&mut self, phase: NextTurn, turns: usize, in_random_order: bool) -> Result<bool, Obstacle> {
        let mut due: Vec<_> = self.forks.iter_mut().filter(|fork| fork.is_in(phase)).collect();
        // The forks end a phase together, so that all of them have run for equally long.
        let ends_phase = in_random_order && due.iter().all(|fork| fork.has_had_enough());
        if in_random_order {
            fastrand::shuffle(&mut due);
        }
        for fork in &mut due {
            fork.set_waiting(false);
            for _ in 0..turns {
                if fork.is_in(phase) {
                    // The very first turn may set up for minutes.
                    let patience = self.longest_turn.map(|longest| PATIENCE + longest * PATIENCE_FACTOR);
                    let follows_pause = self.latest.replace(fork.place) != Some(fork.place);
                    let time = fork.take_turn(follows_pause, ends_phase, patience)?;
                    self.longest_turn = self.longest_turn.max(Some(time));
                }
            }
            fork.set_waiting(true);
        }
        Ok(!due.is_empty())
    }
}
