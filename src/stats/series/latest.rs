//! Judges the last one or two runs against those before them.
//!
//! The runs to be judged are held out, so that they cannot explain themselves away. The earlier ones
//! give each series its present level and its noise, in which past [jumps] have little part. A held-out value
//! is then measured from that level, with the machine's effect taken out, in units of that noise. One run must be very far out to count,
//! since a fifth of real values may be outliers; two in a row need not be.
//!
//! The suite as a whole has regressed where its median in both runs is 4% worse than in the second slowest
//! earlier run.

use super::changes::{less, residuals, threshold};
use super::machine::ChosenBy;
use super::order::{mean, median, present, quantile};
use super::step::Shift;
use super::{FEWEST_SERIES_IN_A_SUITE, Machines, jumps, machine};

/// How many earlier runs are used at most, and how many values a series needs among them.
pub(super) const MOST_EARLIER_RUNS: usize = 64;
pub(crate) const FEWEST_EARLIER_RUNS: usize = 10;

/// How far out one run must be, and each of two, in units of the series' noise.
const Z_FOR_ONE_RUN: f64 = 6.5;
const Z_FOR_TWO_RUNS: f64 = 3.0;

/// Jumps may be outliers that are too rare to know as such. So they do count as noise, but can make a series
/// no more than this many times noisier.
const MOST_NOISE_FROM_JUMPS: f64 = 2.0;

/// For a 95% interval.
const Z_FOR_AN_INTERVAL: f64 = 1.96;

/// How far a value must be from its level with the machine's effect taken out, and as it was measured.
const SMALLEST_EXCESS: f64 = 0.04;
const SMALLEST_RESIDUAL: f64 = 0.02;

/// No series is taken to be steadier than this.
const NOISE_FLOOR: f64 = 0.005;

/// A run's own noise is judged by its series, if there are this many.
const FEWEST_SERIES_FOR_RUN_NOISE: usize = 5;

/// The upper quartile of a calm run's excesses, each as a multiple of its series' mean absolute one.
const CALM_QUARTILE: f64 = 1.5;

/// A run is never taken to be noisier than this. Otherwise a change that slows more than a quarter of
/// the series would pass for a noisy run, however large it was.
const MOST_RUN_NOISE: f64 = 2.0;

/// Keeps a series that never varies from being divided by zero.
const TINY: f64 = 1e-4;

/// Which way all the held-out runs went, if they left the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Worse,
    Better,
    Level,
}

/// What the held-out runs say of one series, or of the suite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LatestReading {
    pub signal: Signal,
    /// From the level of the earlier runs to the mean of the held-out ones, which is NaN if they have no value.
    pub shift: Shift,
    /// The excess that each of them must have to give a signal.
    pub smallest_visible: f64,
    /// Whether the level is one that began too lately for ranks to prove it.
    pub is_level_new: bool,
}

/// The last runs of a suite, set against those before them.
pub(crate) struct HeldOut {
    /// For each series, unless it has too few earlier values.
    pub readings: Vec<Option<LatestReading>>,
    /// The distances from their levels, of the series that have a reading.
    residuals: Vec<(usize, Vec<f64>)>,
    earlier_runs: usize,
}

impl HeldOut {
    /// Holds out the last `held` runs, which is one or two.
    pub fn new(series: &[&[f64]], held: usize, machines: Machines) -> Self {
        let end = series.first().map_or(0, |series| series.len()).saturating_sub(held);
        let earlier = end.saturating_sub(MOST_EARLIER_RUNS)..end;
        let watched: Vec<usize> = (0..series.len())
            .filter(|&index| present(&series[index][earlier.clone()]).len() >= FEWEST_EARLIER_RUNS)
            .collect();
        let earlier_values: Vec<&[f64]> =
            watched.iter().map(|&index| &series[index][earlier.clone()]).collect();
        let threshold = threshold(&earlier_values);
        let (mut residuals, mut levels): (Vec<Vec<f64>>, Vec<f64>) =
            earlier_values.iter().map(|values| residuals(values, threshold)).unzip();
        for ((residuals, level), &index) in residuals.iter_mut().zip(&levels).zip(&watched) {
            residuals.extend(series[index][end..].iter().map(|value| value - level));
        }

        let known_runs = if machines == Machines::Matter { earlier.len() } else { 0 };
        let (with_jumps, proved_levels) = (residuals.clone(), levels.clone());
        // A large event must go before the machine is learned, or its return would pass for a machine that was
        // seen before. A small one shows only once the machine's effect is out of the way.
        for known_runs in [0, known_runs] {
            let effects = machine::effects(&residuals, known_runs, ChosenBy::OtherSeries);
            for ((residuals, level), effects) in residuals.iter_mut().zip(&mut levels).zip(effects) {
                let mut events = jumps::events(&less(&residuals[..earlier.len()], &effects));
                events.offsets.resize(residuals.len(), events.present);
                *residuals = less(residuals, &events.offsets);
                *level += events.present;
            }
        }
        let mut effects = machine::effects(&residuals, known_runs, ChosenBy::AllSeries);
        let impartial_effects = machine::effects(&residuals, known_runs, ChosenBy::OtherSeries);
        let suite = read_suite(&Vec::from_iter(&residuals), earlier.len());
        if suite.is_some_and(|suite| suite.signal != Signal::Level) {
            // No earlier machine was like this, so it is not the machine that is to blame.
            effects.iter_mut().for_each(|effects| effects[earlier.len()..].fill(0.0));
        }
        let excesses: Vec<Vec<f64>> =
            residuals.iter().zip(&effects).map(|(residuals, effects)| less(residuals, effects)).collect();
        let run_noise = run_noise(&excesses, earlier.len());
        let mut readings = vec![None; series.len()];
        for (place, &index) in watched.iter().enumerate() {
            let (residuals, excesses) = (&residuals[place], &excesses[place]);
            // A noisy series partly explains its own noise away, and would do the same to a slowdown. So
            // how much can be seen in it is judged by the machine's effect as the others tell it.
            let [noise, with_jumps] = [residuals, &with_jumps[place]]
                .map(|residuals| noise(&less(&residuals[..earlier.len()], &impartial_effects[place])));
            let z = z_for(held) * (with_jumps / noise).clamp(1.0, MOST_NOISE_FROM_JUMPS);
            readings[index] = Some(LatestReading {
                signal: signal(residuals, excesses, &run_noise, held, z),
                shift: shift(levels[place], &excesses[earlier.len()..], noise),
                smallest_visible: (z * noise).max(SMALLEST_EXCESS),
                is_level_new: levels[place] != proved_levels[place],
            });
        }
        Self {
            readings,
            residuals: watched.into_iter().zip(residuals).collect(),
            earlier_runs: earlier.len(),
        }
    }

    /// What the held-out runs say of the series that `counts` chooses, taken together.
    pub fn suite(&self, counts: impl Fn(usize) -> bool) -> Option<LatestReading> {
        let chosen = self.residuals.iter().filter(|(index, _)| counts(*index));
        read_suite(&Vec::from_iter(chosen.map(|(_, residuals)| residuals)), self.earlier_runs)
    }
}

/// A change in all series looks just like a slow machine. So it counts only beyond the slowest machine of
/// the earlier runs or, with two runs to go by, beyond the second slowest.
fn read_suite(residuals: &[&Vec<f64>], earlier_runs: usize) -> Option<LatestReading> {
    if residuals.len() < FEWEST_SERIES_IN_A_SUITE {
        return None;
    }
    let runs = 0..residuals[0].len();
    let typical: Vec<f64> = runs.map(|run| median(residuals.iter().map(|series| series[run]))).collect();
    let (earlier, latest) = typical.split_at(earlier_runs);
    let mut earlier = present(earlier);
    earlier.sort_unstable_by(f64::total_cmp);
    let fastest = *earlier.get(latest.len() - 1)?;
    let slowest = earlier[earlier.len() - latest.len()];
    let signal = if latest.iter().all(|&value| value > slowest + SMALLEST_EXCESS) {
        Signal::Worse
    } else if latest.iter().all(|&value| value < fastest - SMALLEST_EXCESS) {
        Signal::Better
    } else {
        Signal::Level
    };
    let shift = shift(0.0, latest, noise(&earlier));
    Some(LatestReading { signal, shift, smallest_visible: slowest + SMALLEST_EXCESS, is_level_new: false })
}

fn noise(excesses: &[f64]) -> f64 {
    (mean(excesses.iter().map(|excess| excess * excess)) + NOISE_FLOOR * NOISE_FLOOR).sqrt()
}

fn shift(level: f64, excesses: &[f64], noise: f64) -> Shift {
    let margin = Z_FOR_AN_INTERVAL * noise / (excesses.len() as f64).sqrt();
    Shift { before: level, after: level + mean(excesses.iter().copied()), margin }
}

/// How many times noisier than usual each run was throughout, and at least 1.
fn run_noise(excesses: &[Vec<f64>], earlier_runs: usize) -> Vec<f64> {
    let usual: Vec<f64> = excesses
        .iter()
        .map(|series| mean(series[..earlier_runs].iter().map(|excess| excess.abs())) + TINY)
        .collect();
    let runs = 0..excesses.first().map_or(0, Vec::len);
    runs.map(|run| {
        let mut relative =
            present(excesses.iter().zip(&usual).map(|(series, usual)| series[run].abs() / usual));
        if relative.len() < FEWEST_SERIES_FOR_RUN_NOISE {
            return 1.0;
        }
        (quantile(&mut relative, 0.75) / CALM_QUARTILE).clamp(1.0, MOST_RUN_NOISE)
    })
    .collect()
}

fn z_for(held: usize) -> f64 {
    if held == 1 { Z_FOR_ONE_RUN } else { Z_FOR_TWO_RUNS }
}

fn signal(residuals: &[f64], excesses: &[f64], run_noise: &[f64], held: usize, z: f64) -> Signal {
    let latest = excesses.len() - held..excesses.len();
    let calmed: Vec<f64> = excesses.iter().zip(run_noise).map(|(excess, noise)| excess / noise).collect();
    let bound = z * noise(&calmed[..latest.start]);
    let direction = [(Signal::Worse, 1.0), (Signal::Better, -1.0)].into_iter().find(|&(_, sign)| {
        latest.clone().all(|run| {
            sign * calmed[run] > bound
                && sign * excesses[run] > SMALLEST_EXCESS
                && sign * residuals[run] > SMALLEST_RESIDUAL
        })
    });
    direction.map_or(Signal::Level, |(signal, _)| signal)
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::{series, slices, step_at};
    use super::*;

    /// Twelve series of 40 runs, of which the first `slowed` rise by 0.3 from the run `start` on.
    fn held_out(slowed: u64, start: usize, held: usize) -> HeldOut {
        let suite: Vec<Vec<f64>> = (0..12)
            .map(|index| series(index, 40, 0.02, step_at(start, if index < slowed { 0.3 } else { 0.0 })))
            .collect();
        HeldOut::new(&slices(&suite), held, Machines::Matter)
    }

    fn worse(held_out: &HeldOut) -> usize {
        held_out.readings.iter().flatten().filter(|reading| reading.signal == Signal::Worse).count()
    }

    #[test]
    fn one_bad_run_gives_no_signal_when_two_are_held_out() {
        assert_eq!([1, 2].map(|held| worse(&held_out(1, 39, held))), [1, 0]);
        assert_eq!(worse(&held_out(1, 38, 2)), 1);
    }

    #[test]
    fn a_step_that_has_become_the_level_gives_no_signal() {
        assert_eq!(worse(&held_out(1, 28, 2)), 0);
    }

    #[test]
    fn a_change_in_a_third_of_the_series_does_not_pass_for_a_noisy_run() {
        assert_eq!(worse(&held_out(4, 38, 2)), 4);
    }

    #[test]
    fn a_change_in_all_series_is_not_put_down_to_the_machine() {
        let signals = [12, 1].map(|slowed| held_out(slowed, 38, 2).suite(|_| true).unwrap().signal);
        assert_eq!(signals, [Signal::Worse, Signal::Level]);
        assert_eq!(worse(&held_out(12, 38, 2)), 12);
    }

    #[test]
    fn nine_earlier_values_are_too_few() {
        let readings =
            [11, 12].map(|runs| HeldOut::new(&[&vec![1.0; runs]], 2, Machines::Matter).readings[0].is_some());
        assert_eq!(readings, [false, true]);
    }
}
