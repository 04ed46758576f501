//! One fork that takes turns, and the checks that turns leave its benchmark as it is.

use super::Obstacle;
use super::channel::{Channel, Feature, Listener, Message, NextTurn};
use super::choice::Requirements;
use super::probe::Probe;
use super::taken::{self, Taken};
use crate::folder::Turn;
use crate::measure::directories::Directories;
use crate::measure::steady::{self, TurnSpeed};
use crate::process::{Process, Stop};
use std::process::ExitStatus;
use std::time::{Duration, Instant, SystemTime};

/// How long a fork may take to start, since a static initialiser can wait for a lock too.
const PATIENCE_AT_THE_START: Duration = Duration::from_secs(120);

/// How many turns, after the first with its setup, show how long a call of the benchmark takes.
const TURNS_TO_JUDGE: usize = 3;

/// A turn that had too few calls is made long enough for this many times the fewest.
const MARGIN: f64 = 2.0;

/// A turn that starts slowly is made so long that the slow start adds no more than this share to it.
const TOLERATED_SLOW_START: f64 = 0.02;

const BLOCKED: Obstacle =
    Obstacle::Needs(Turn::Fork, "one fork seemed to wait for something that another held");

/// A start of JMH whose fork will connect to `listener`.
pub(in crate::measure) struct Started<'r> {
    pub jmh: Process,
    pub listener: Listener,
    pub directories: &'r Directories,
    pub since: SystemTime,
}

pub(super) struct RunningFork<'r> {
    /// Among the forks of its round.
    pub place: usize,
    /// False where JMH stops its clock between calls, so that nobody knows how much crowding it timed.
    pub is_timed_throughout: bool,
    /// Set once it has ended.
    pub status: Option<ExitStatus>,
    started: Started<'r>,
    channel: Channel,
    probe: Option<Probe>,
    requirements: &'r Requirements,
    stop: &'r Stop,
    next: NextTurn,
    taken: Vec<Taken>,
    is_fast_enough: bool,
    written_in_setup: u64,
}

impl<'r> RunningFork<'r> {
    /// Waits until a fork has connected and is ready for its first turn.
    pub fn connect(
        place: usize,
        mut started: Started<'r>,
        requirements: &'r Requirements,
        stop: &'r Stop,
    ) -> Result<Self, Obstacle> {
        let deadline = Instant::now() + PATIENCE_AT_THE_START;
        let admitted = stop.wait_for(|| {
            Ok(match started.listener.admit()? {
                Some(channel) => Some(Ok(channel)),
                None if started.jmh.try_wait()?.is_some() => Some(Err(Obstacle::EndedEarly(place))),
                None => (Instant::now() > deadline).then_some(Err(BLOCKED)),
            })
        })?;
        let mut fork = Self {
            place,
            is_timed_throughout: true,
            status: None,
            started,
            channel: admitted.ok_or(Obstacle::Stopped)??,
            probe: None,
            requirements,
            stop,
            next: NextTurn::Warmup,
            taken: Vec::new(),
            is_fast_enough: false,
            written_in_setup: 0,
        };
        let mut thread = None;
        fork.next = loop {
            match fork.receive(None)? {
                Message::Has(feature) => fork.take_note_of(feature)?,
                Message::Thread(path) => thread = Some(path),
                Message::Ready(next) => break next,
                Message::Took(_) | Message::Closed => return Err(Obstacle::EndedEarly(place)),
            }
        };
        fork.probe = thread.and_then(Probe::attach);
        // Elsewhere, forks take turns only if the user asks for that.
        if fork.probe.is_none() && cfg!(target_os = "linux") {
            return Err(Obstacle::Needs(Turn::Fork, "/proc does not show what a fork writes or waits for"));
        }
        fork.set_waiting(true);
        Ok(fork)
    }

    fn take_note_of(&mut self, feature: Feature) -> Result<(), Obstacle> {
        let reason = match feature {
            Feature::Threads => {
                let reason = "the benchmark has several threads, which take long to start and stop together";
                return Err(Obstacle::Needs(Turn::Fork, reason));
            }
            Feature::InvocationFixtures => {
                self.is_timed_throughout = false;
                return Ok(());
            }
            Feature::IterationFixtures => "the benchmark has a @Setup or @TearDown at Level.Iteration",
            Feature::Counters => "the benchmark has @AuxCounters, which JMH reads after every iteration",
        };
        self.requirements.short_turn.map_or(Ok(()), |_| Err(Obstacle::Needs(Turn::Iteration, reason)))
    }

    /// Whether its next turn is one of the warm-up, or else one of the measurement, as `phase` is.
    pub fn is_in(&self, phase: NextTurn) -> bool {
        self.status.is_none() && (self.next == NextTurn::Warmup) == (phase == NextTurn::Warmup)
    }

    /// Freezes a fork that waits, or whatever it left running when it ended. Nothing is measured during the
    /// warm-up, so until that is over its compiler may use the wait, which on a busy machine it needs.
    pub fn set_waiting(&self, is_waiting: bool) {
        self.started.jmh.set_frozen(is_waiting && self.next != NextTurn::Warmup);
    }

    pub fn measured(&self) -> &[Taken] {
        &self.taken[self.taken.partition_point(|turn| turn.was_warmup)..]
    }

    pub fn warmup_turns(&self) -> usize {
        self.taken.len() - self.measured().len()
    }

    /// Whether the phase that it is in need not go on. A case on trial must first show that it bears such turns.
    pub fn has_had_enough(&self) -> bool {
        let Requirements { stage, is_on_trial, .. } = *self.requirements;
        let speeds = |turns: &[Taken]| -> Vec<TurnSpeed> { turns.iter().map(Taken::speed).collect() };
        if stage.is_own() {
            false
        } else if self.next == NextTurn::Warmup {
            (self.is_fast_enough || !is_on_trial)
                && steady::is_warm(stage, &speeds(self.taken.get(1..).unwrap_or_default()))
        } else {
            steady::is_measured(stage, &speeds(self.measured()))
        }
    }

    /// Lets it run until it is ready for its next turn, or has ended. Returns how long that took.
    pub fn take_turn(
        &mut self,
        follows_pause: bool,
        ends_phase: bool,
        patience: Option<Duration>,
    ) -> Result<Duration, Obstacle> {
        let (start, turn) = (Instant::now(), self.next);
        // JMH's own time-out is lifted, since it would count the waiting too. The last turn may tear down for long.
        let timed_out = "an iteration ran into its time-out";
        let mut limit = (self.requirements.timeout, Obstacle::Needs(Turn::Fork, timed_out));
        if let Some(patience) = patience.filter(|&patience| turn != NextTurn::Last && patience < limit.0) {
            limit = (patience, BLOCKED);
        }
        let mut deadline = start.checked_add(limit.0);
        self.channel.give_turn(ends_phase);
        loop {
            let message = self.receive(deadline)?;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(limit.1);
            }
            match message {
                Message::Took(activity) => {
                    let time = start.elapsed();
                    let cores = self.probe.as_mut().map(Probe::since_last_turn);
                    let was_warmup = turn == NextTurn::Warmup;
                    self.taken.push(Taken { was_warmup, follows_pause, time, activity, cores });
                    deadline = None;
                }
                Message::Ready(next) => {
                    self.next = next;
                    break self.check_writes()?;
                }
                _ => {
                    // JMH's host goes on for a moment, to write the result or the reason for the failure.
                    self.status =
                        Some(self.stop.wait_for(|| self.started.jmh.try_wait())?.ok_or(Obstacle::Stopped)?);
                    if turn != NextTurn::Last {
                        return Err(Obstacle::EndedEarly(self.place));
                    }
                    break;
                }
            }
        }
        if taken::waits(&self.taken, self.status.is_some()) {
            let reason = "the benchmark waits for timers, I/O or other threads, or works beside them";
            return Err(Obstacle::Needs(Turn::Fork, reason));
        }
        self.check_speed().map(|()| start.elapsed())
    }

    /// The next message. Past the `deadline` the fork counts as closed.
    fn receive(&mut self, deadline: Option<Instant>) -> Result<Message, Obstacle> {
        loop {
            let message = self.channel.receive();
            if self.stop.is_due() {
                return Err(Obstacle::Stopped);
            } else if message.is_some() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(message.unwrap_or(Message::Closed));
            }
        }
    }

    /// Nothing tells where a write went. So all that was written in setting up must be found in the fork's own
    /// directories. Whatever is written later would also reach the disk in the other fork's turn.
    fn check_writes(&mut self) -> Result<(), Obstacle> {
        let (Some(probe), Started { directories, since, .. }) = (&self.probe, &self.started) else {
            return Ok(());
        };
        let written = probe.bytes_written().unwrap_or_default();
        let shares_a_mapping = || probe.mapped_for_writing().iter().any(|file| !directories.hold(file));
        let is_shared = if self.taken.len() == 1 {
            self.written_in_setup = written;
            (written > 0 && written > directories.bytes_written_since(*since)) || shares_a_mapping()
        } else if written > self.written_in_setup {
            return Err(Obstacle::Needs(
                Turn::Fork,
                "the benchmark writes to a file or a socket while it runs",
            ));
        } else {
            self.next == NextTurn::Last && shares_a_mapping()
        };
        if is_shared {
            return Err(Obstacle::Needs(
                Turn::Fork,
                "the benchmark may have written where another fork would read it",
            ));
        }
        Ok(())
    }

    /// One turn with enough calls shows that the benchmark is fast enough, since noise only slows it. It is
    /// too slow if no turn had enough by the time that its warm-up should have been over.
    fn check_speed(&mut self) -> Result<(), Obstacle> {
        let Requirements { short_turn, is_on_trial, fewest_calls, warmup, .. } = *self.requirements;
        let Some(length) = short_turn.filter(|_| is_on_trial) else { return Ok(()) };
        self.is_fast_enough |= self.taken.last().is_some_and(|turn| turn.activity.calls >= fewest_calls);
        let after_setup = self.taken.get(1..).unwrap_or_default();
        if self.is_fast_enough
            || after_setup.len() < TURNS_TO_JUDGE
            || after_setup.iter().map(|turn| turn.time).sum::<Duration>() < warmup
        {
            return Ok(());
        }
        let calls = after_setup.iter().map(|turn| turn.time.div_f64(turn.activity.calls.max(1.0)));
        let enough =
            calls.min().unwrap_or_default().mul_f64(MARGIN * fewest_calls).max(length.mul_f64(MARGIN));
        Err(Obstacle::Needs(turn_of_at_least(enough), "too few calls of the benchmark fit into a short turn"))
    }

    /// Looks at the bursts that it has been measured in.
    pub fn check_pauses(&self) -> Result<(), Obstacle> {
        let Some((length, effect)) =
            self.requirements.short_turn.zip(taken::effect_of_a_pause(self.measured()))
        else {
            return Ok(());
        };
        if effect < 0.0 {
            return Err(Obstacle::Needs(Turn::Fork, "the benchmark runs faster just after a pause"));
        }
        // The first turn of a burst may also be too short to show all of a slow start.
        let enough = length.mul_f64((effect.exp_m1() / TOLERATED_SLOW_START).min(1e3));
        let turn = if enough <= self.requirements.iteration { turn_of_at_least(enough) } else { Turn::Fork };
        Err(Obstacle::Needs(
            turn,
            "the benchmark runs more slowly just after a pause, as when its caches are cold",
        ))
    }
}

fn turn_of_at_least(length: Duration) -> Turn {
    Turn::Time(Duration::from_millis(length.as_millis() as u64 + 1))
}
