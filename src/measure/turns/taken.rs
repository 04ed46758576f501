//! What is known of the turns that a fork has taken, and what they say about taking turns at all.
//!
//! Stopping a fork stops its threads, but not the clock, the disk or other programs, and the other fork uses
//! the caches meanwhile. So turns are sound for one thread that computes, and that is soon up to speed again.
//!
//! Turns also do not cancel what slows one core: each fork tends to stay on a core of its own, and one of them
//! can have more neighbours than the other for seconds on end. That crowding is taken out of each turn. Only
//! the typical ratio uses the corrected turns. The scores remain the plain time that passed.

use super::channel::Activity;
use super::probe::CoreTimes;
use crate::measure::steady::TurnSpeed;
use crate::stats::series::median;
use std::time::Duration;

/// JMH's worker waits for its next iteration, and now and then for a lock of JMH's.
const WAITS_OF_JMH: f64 = 4.0;

/// A turn in which no thread was ready to run for this share of the time has waited for something.
const MOST_IDLE: f64 = 0.25;

/// The share of a fork's time that may lie in turns that waited, or had other threads at work.
const MOST_WAITING: f64 = 0.1;

/// That share is judged from this much time on, or else at the end of the fork.
const TIME_TO_JUDGE: Duration = Duration::from_secs(2);

/// A benchmark that is paced by the clock waits only once it has run for a while without a pause. So a few turns
/// that wait one after the other count, however small their share is.
const TURNS_IN_A_ROW: usize = 3;

/// How many turns a fork takes in a row, where its first is compared with the others.
pub(super) const BURST: usize = 4;

/// With fewer bursts than this, not even all of them agreeing would prove an effect.
const FEWEST_BURSTS: usize = 6;

/// A pause has an effect if that is surely above the first of these logarithms, and typically above the second.
const SURE_EFFECT: f64 = 0.04;
const TYPICAL_EFFECT: f64 = 0.08;

/// The correction keeps the time of a fork's compiler and collector in. It would tell against the side that has
/// more of that, so their shares of the benchmark's own time may differ by no more than this.
const MOST_UNLIKE_BACKGROUND: f64 = 0.15;

#[derive(Clone, Debug, Default)]
pub(super) struct Taken {
    pub was_warmup: bool,
    /// Whether another fork ran just before it.
    pub follows_pause: bool,
    /// From the moment that it was given until it was reported.
    pub time: Duration,
    pub activity: Activity,
    /// `None` where the system does not tell.
    pub cores: Option<CoreTimes>,
}

impl Taken {
    /// Whether its JVM saw the benchmark sleep, wait, print, or have more than one thread at work.
    fn was_seen_waiting(&self) -> bool {
        self.activity.threads > 1.0 || self.activity.waits > WAITS_OF_JMH || self.activity.printed > 0.0
    }

    /// Waiting for I/O shows only as idle time, which a virtual machine that is held up has too.
    fn has_waited(&self) -> bool {
        let is_idle =
            |cores: CoreTimes| cores.running + cores.queued < (1.0 - MOST_IDLE) * self.activity.timed;
        self.was_seen_waiting() || self.cores.is_some_and(is_idle)
    }

    /// The share of its time that it would have taken with the machine to itself.
    pub fn undisturbed_share(&self) -> f64 {
        let timed = self.activity.timed;
        let Some(cores) = self.cores.filter(|_| timed.is_normal()) else { return 1.0 };
        // Some of the queueing came before JMH started its clock, or behind the fork's own threads. Those are
        // part of its cost, so nothing takes less than the time for which any of them had a core.
        // After the last turn, the benchmark's own thread may have left the system's records already.
        ((timed - cores.queued).max(cores.running).max(self.activity.busiest) / timed).min(1.0)
    }

    pub fn speed(&self) -> TurnSpeed {
        TurnSpeed {
            time: self.time,
            calls: self.activity.calls,
            time_of_a_call: self.time_of_a_call(),
            compiling: self.cores.map(|cores| cores.compiling / 1e9),
        }
    }

    fn time_of_a_call(&self) -> f64 {
        self.activity.timed * self.undisturbed_share() / self.activity.calls
    }
}

/// Whether a fork depends on something that goes on while it is stopped. `is_over` says that it has ended.
pub(super) fn waits(taken: &[Taken], is_over: bool) -> bool {
    // The first turn sets the benchmark up, and the last one tears it down.
    let seen = match taken {
        [_, between @ .., _] if is_over && !between.is_empty() => between,
        [_, rest @ ..] if !is_over => rest,
        all => all,
    };
    let total: Duration = seen.iter().map(|turn| turn.time).sum();
    let waiting: Duration = seen.iter().filter(|turn| turn.has_waited()).map(|turn| turn.time).sum();
    let keeps_waiting =
        seen.last_chunk::<TURNS_IN_A_ROW>().is_some_and(|last| last.iter().all(Taken::was_seen_waiting));
    keeps_waiting || ((is_over || total > TIME_TO_JUDGE) && waiting.div_duration_f64(total) > MOST_WAITING)
}

/// The logarithm of how much slower a fork is just after a pause than once it has run for a while, if it surely
/// differs. `measured` are the turns of a measurement that was taken in bursts.
pub(super) fn effect_of_a_pause(measured: &[Taken]) -> Option<f64> {
    let bursts = measured.chunks_exact(BURST).filter(|burst| burst[0].follows_pause);
    let effects = bursts
        .map(|burst| (burst[0].time_of_a_call() / median(burst[1..].iter().map(Taken::time_of_a_call))).ln());
    let mut effects: Vec<f64> = effects.filter(|effect| effect.is_finite()).collect();
    if effects.len() < FEWEST_BURSTS {
        return None;
    }
    effects.sort_by(f64::total_cmp);
    // By the sign test, the true median lies beyond the effect of this rank about one time in a hundred.
    let count = effects.len() as f64;
    let rank = (count / 2.0 - 1.2 * count.sqrt()) as usize;
    let is_sure = effects[rank] > SURE_EFFECT || effects[effects.len() - 1 - rank] < -SURE_EFFECT;
    Some(median(effects)).filter(|typical| is_sure && typical.abs() > TYPICAL_EFFECT)
}

/// Whether the correction for crowding would treat these forks alike. If not, none of them is corrected.
pub(super) fn can_be_corrected_alike(forks: &[&[Taken]]) -> bool {
    let backgrounds = forks.iter().map(|turns| {
        let shares = turns.iter().map(|turn| Some(turn.cores?.running / turn.activity.busiest - 1.0));
        Some(median(shares.collect::<Option<Vec<f64>>>()?))
    });
    let Some(backgrounds) = backgrounds.collect::<Option<Vec<f64>>>() else { return false };
    backgrounds.iter().all(|one| backgrounds.iter().all(|other| one - other <= MOST_UNLIKE_BACKGROUND))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A turn of 24 ms with 100 calls, whose threads ran and queued for so many milliseconds.
    fn turn(running: f64, queued: f64) -> Taken {
        Taken {
            time: Duration::from_millis(24),
            follows_pause: true,
            activity: Activity {
                calls: 100.0,
                timed: 24e6,
                busiest: running * 1e6,
                threads: 1.0,
                ..Activity::default()
            },
            cores: Some(CoreTimes { running: running * 1e6, queued: queued * 1e6, compiling: 0.0 }),
            ..Taken::default()
        }
    }

    fn busy(change: impl Fn(&mut Activity)) -> Taken {
        let mut taken = turn(24.0, 0.0);
        change(&mut taken.activity);
        taken
    }

    #[test]
    fn only_queueing_behind_other_programs_is_taken_out_of_a_turn() {
        // A neighbour had the core for half of the turn, and for a while before it.
        assert_eq!(turn(12.0, 15.0).undisturbed_share(), 0.5);
        // The benchmark slept for most of the turn.
        assert_eq!(turn(1.0, 6.0).undisturbed_share(), 0.75);
        // Its own threads had the cores.
        assert_eq!(turn(42.0, 12.0).undisturbed_share(), 1.0);
    }

    #[test]
    fn every_kind_of_waiting_is_seen_but_crowding_and_setting_up_are_not() {
        let kinds = [
            turn(10.0, 2.0),
            busy(|activity| activity.threads = 2.0),
            busy(|activity| activity.waits = 30.0),
            busy(|activity| activity.printed = 1.0),
        ];
        for waiting in kinds {
            let fork = |every: usize, turns: usize| -> Vec<Taken> {
                (0..turns)
                    .map(|index| if index % every == 0 { waiting.clone() } else { turn(6.0, 18.0) })
                    .collect()
            };
            assert!(waits(&fork(5, 30), true) && !waits(&fork(15, 31), true));
            assert!(waits(&fork(5, 100), false) && !waits(&fork(5, 30), false));
            assert_eq!(waits(&fork(1, 4), false), waiting.was_seen_waiting());
        }
    }

    #[test]
    fn a_pause_has_an_effect_only_where_nearly_every_burst_shows_it() {
        let effect = |calls_after_pauses: &[f64]| {
            let bursts = calls_after_pauses.iter().flat_map(|&calls| [calls, 100.0, 90.0, 110.0]);
            effect_of_a_pause(
                &bursts.map(|calls| busy(|activity| activity.calls = calls)).collect::<Vec<_>>(),
            )
        };
        assert!((effect(&[80.0; 12]).unwrap() - 1.25_f64.ln()).abs() < 1e-12);
        assert!((effect(&[200.0; 12]).unwrap() - 0.5_f64.ln()).abs() < 1e-12);
        assert_eq!(
            [effect(&[80.0; 5]), effect(&[95.0; 12]), effect(&[70.0, 70.0, 105.0].repeat(4))],
            [None; 3]
        );
    }

    #[test]
    fn forks_are_corrected_only_if_all_can_be_and_their_backgrounds_are_alike() {
        let plain = [turn(12.0, 12.0)];
        let collecting = [busy(|activity| activity.busiest = 16e6)];
        let unseen = [Taken { cores: None, ..turn(12.0, 12.0) }];
        assert!(
            can_be_corrected_alike(&[&plain, &plain]) && can_be_corrected_alike(&[&collecting, &collecting])
        );
        assert!(
            !can_be_corrected_alike(&[&plain, &collecting]) && !can_be_corrected_alike(&[&plain, &unseen])
        );
    }
}
