//! Lets the forks of one round take turns, so that all of them see almost the same machine.
//!
//! A shared machine changes speed from one second to the next, and running one fork after the other
//! cancels only the slow part of that. So all the forks of a round are alive together, and only one runs at
//! a time. Each waits before every iteration, in a JMH profiler of ours, until it is told over its
//! [channel] to go on. For short turns, JMH is given many short iterations in place of a few long ones,
//! and afterwards their scores are [regrouped](regroup) into the iterations that the user asked for.
//!
//! A JVM that waits is not idle: its compiler and its collector would run in the other fork's turn, and be
//! charged to the wrong side. So once it has warmed up, a waiting fork is frozen.
//! The order within each cycle is drawn
//! anew, so that nothing periodic, such as a container's CPU quota, can keep hitting one side. What a
//! neighbour on one fork's core still does to a turn is measured by [`crowding`].
//!
//! Not every benchmark can be measured like this. [`choice`] has what is known beforehand, and
//! [`Obstacle`] what only shows once the forks run.

mod channel;
pub(super) mod choice;
mod crowding;
pub(super) mod regroup;

pub(super) use channel::Listener;

use crate::error::Result;
use crate::process::{Process, Stop};
use channel::{Channel, Message, NextTurn};
use crowding::Crowding;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// A fork that waits for something which a frozen fork holds would wait for ever. So a turn may last this
/// long, and [`PATIENCE_FACTOR`] times as long as the longest turn so far on top of that.
const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_FACTOR: u32 = 10;

/// The same for a fork to start, since a static initialiser can wait for a lock too.
const PATIENCE_AT_THE_START: Duration = Duration::from_secs(120);

/// How many turns, after the first with its setup, show how long a call of the benchmark takes.
const TURNS_TO_JUDGE: usize = 3;

/// Why a round ended early.
#[derive(Debug, PartialEq)]
pub(super) enum Obstacle {
    /// It is time to stop measuring.
    Stopped,
    /// Short turns would set the benchmark up, or tear it down, far more often than its author meant.
    IterationFixtures,
    /// A call of the benchmark takes this long, which is too long for the turn.
    SlowCalls(Duration),
    /// The fork at this place in the round ended before its last turn.
    EndedEarly(usize),
    /// A fork did not finish its turn.
    Blocked,
}

/// What short turns require of a benchmark.
#[derive(Clone, Copy)]
pub(super) struct Requirements {
    pub fewest_calls: f64,
    /// A benchmark has this long to get up to speed.
    pub warmup: Duration,
}

/// A start of JMH whose fork will connect to `listener`.
pub(super) struct Started {
    pub jmh: Process,
    pub listener: Listener,
    pub benchmark: String,
}

/// A start of JMH that ran to its end.
pub(super) struct Ended {
    pub status: ExitStatus,
    /// The turns of its measurement.
    pub turns: Vec<Taken>,
}

/// Runs the forks of a round to their ends, and gives them back in the same order.
pub(super) fn take_turns(
    started: Vec<Started>,
    requirements: Option<Requirements>,
    stop: &Stop,
) -> Result<std::result::Result<Vec<Ended>, Obstacle>> {
    match (Conductor { requirements, stop, longest_turn: None }).conduct(started) {
        Ok(ended) => Ok(Ok(ended)),
        Err(Halt::Obstacle(obstacle)) => Ok(Err(obstacle)),
        Err(Halt::Io(cause)) => Err(cause.into()),
    }
}

enum Halt {
    Obstacle(Obstacle),
    Io(std::io::Error),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

impl From<std::io::Error> for Halt {
    fn from(cause: std::io::Error) -> Self {
        Self::Io(cause)
    }
}

/// A turn that a fork has taken.
pub(super) struct Taken {
    was_warmup: bool,
    time: Duration,
    /// How often each thread called the benchmark.
    pub calls: f64,
    /// The share of its time that it would have taken with the machine to itself.
    pub undisturbed_share: f64,
}

struct RunningFork {
    /// Among the forks of its round.
    place: usize,
    jmh: Process,
    channel: Channel,
    crowding: Option<Crowding>,
    next: NextTurn,
    taken: Vec<Taken>,
    is_fast_enough: bool,
    /// Set once it has ended.
    status: Option<ExitStatus>,
}

struct Conductor<'s> {
    requirements: Option<Requirements>,
    stop: &'s Stop,
    longest_turn: Option<Duration>,
}

impl Conductor<'_> {
    fn conduct(mut self, started: Vec<Started>) -> std::result::Result<Vec<Ended>, Halt> {
        let mut forks = started
            .into_iter()
            .enumerate()
            .map(|(place, started)| self.connect(place, started))
            .collect::<std::result::Result<Vec<_>, _>>()?;
        loop {
            // No fork measures until all have warmed up, so that their measured turns lie side by side.
            let is_warming_up = forks.iter().any(|fork| fork.next == NextTurn::Warmup);
            let mut due: Vec<&mut RunningFork> = forks
                .iter_mut()
                .filter(|fork| fork.status.is_none() && (fork.next == NextTurn::Warmup) == is_warming_up)
                .collect();
            if due.is_empty() {
                return Ok(forks.into_iter().filter_map(RunningFork::into_ended).collect());
            }
            fastrand::shuffle(&mut due);
            due.into_iter().try_for_each(|fork| self.give_turn(fork))?;
        }
    }

    /// Waits until a fork has connected and is ready for its first turn.
    fn connect(
        &self,
        place: usize,
        Started { mut jmh, mut listener, benchmark }: Started,
    ) -> std::result::Result<RunningFork, Halt> {
        let deadline = Instant::now() + PATIENCE_AT_THE_START;
        let admitted = self.stop.wait_for(|| {
            Ok(match listener.admit()? {
                Some(channel) => Some(Ok(channel)),
                None if jmh.try_wait()?.is_some() => Some(Err(Obstacle::EndedEarly(place))),
                None => (Instant::now() > deadline).then_some(Err(Obstacle::Blocked)),
            })
        })?;
        let mut crowding = None;
        let mut channel = admitted.ok_or(Obstacle::Stopped)??;
        loop {
            match self.receive(&mut channel, None)? {
                Message::HasIterationFixtures if self.requirements.is_some() => {
                    return Err(Obstacle::IterationFixtures.into());
                }
                Message::Process(number) => {
                    crowding = number.map(|number| Crowding::of_process(number, &benchmark))
                }
                Message::Ready(next) => {
                    let fork = RunningFork {
                        place,
                        jmh,
                        channel,
                        crowding,
                        next,
                        taken: Vec::new(),
                        is_fast_enough: false,
                        status: None,
                    };
                    fork.hold_back();
                    return Ok(fork);
                }
                Message::Closed => return Err(Obstacle::EndedEarly(place).into()),
                _ => {}
            }
        }
    }

    /// Lets a fork run until it is ready for its next turn, or has ended.
    fn give_turn(&mut self, fork: &mut RunningFork) -> std::result::Result<(), Halt> {
        let (start, turn) = (Instant::now(), fork.next);
        // The very first turn may set up for minutes and the last may tear down for as long.
        let limit = self
            .longest_turn
            .filter(|_| turn != NextTurn::Last)
            .map(|longest| PATIENCE + longest * PATIENCE_FACTOR);
        fork.jmh.set_frozen(false);
        fork.channel.give_turn();
        loop {
            match self.receive(&mut fork.channel, limit.map(|limit| start + limit))? {
                Message::Took { calls, timed } => {
                    let undisturbed_share =
                        fork.crowding.as_mut().map_or(1.0, |crowding| crowding.undisturbed_share(timed));
                    fork.taken.push(Taken {
                        was_warmup: turn == NextTurn::Warmup,
                        time: start.elapsed(),
                        calls,
                        undisturbed_share,
                    });
                }
                Message::Ready(next) => break fork.next = next,
                Message::HasIterationFixtures | Message::Process(_) => {}
                Message::Closed => {
                    // JMH's host goes on for a moment, to write the result or the reason for the failure.
                    fork.status = Some(self.stop.wait_for(|| fork.jmh.try_wait())?.ok_or(Obstacle::Stopped)?);
                    if turn != NextTurn::Last {
                        return Err(Obstacle::EndedEarly(fork.place).into());
                    }
                    break;
                }
            }
        }
        fork.hold_back();
        self.longest_turn = self.longest_turn.max(Some(start.elapsed()));
        Ok(self.requirements.map_or(Ok(()), |requirements| fork.check_speed(requirements))?)
    }

    fn receive(
        &self,
        channel: &mut Channel,
        deadline: Option<Instant>,
    ) -> std::result::Result<Message, Obstacle> {
        loop {
            let message = channel.receive();
            if self.stop.is_due() {
                return Err(Obstacle::Stopped);
            } else if let Some(message) = message {
                return Ok(message);
            } else if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Obstacle::Blocked);
            }
        }
    }
}

impl RunningFork {
    /// Freezes a fork that waits, or whatever it left running when it ended. Nothing is measured during the
    /// warm-up, so until that is over its compiler may use the wait, which on a busy machine it needs.
    fn hold_back(&self) {
        if self.next != NextTurn::Warmup {
            self.jmh.set_frozen(true);
        }
    }

    /// One turn with enough calls shows that the benchmark is fast enough, since noise only slows it. It is
    /// too slow if no turn had enough by the time that its warm-up should have been over.
    fn check_speed(&mut self, requirements: Requirements) -> std::result::Result<(), Obstacle> {
        self.is_fast_enough |= self.taken.last().is_some_and(|turn| turn.calls >= requirements.fewest_calls);
        let after_setup = self.taken.get(1..).unwrap_or_default();
        if self.is_fast_enough
            || after_setup.len() < TURNS_TO_JUDGE
            || after_setup.iter().map(|turn| turn.time).sum::<Duration>() < requirements.warmup
        {
            return Ok(());
        }
        let fastest = after_setup.iter().map(|turn| turn.time.div_f64(turn.calls.max(1.0))).min();
        Err(Obstacle::SlowCalls(fastest.unwrap_or_default()))
    }

    fn into_ended(self) -> Option<Ended> {
        let turns = self.taken.into_iter().filter(|turn| !turn.was_warmup).collect();
        Some(Ended { status: self.status?, turns })
    }
}
