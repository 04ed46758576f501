//! Tells slow drift from steps.
//!
//! The splitter knows only levels, so it cuts a steady climb into a staircase, and each stair would
//! blame an innocent commit. Here every chain of steps in one direction is fitted again as a ramp: flat,
//! then a straight slope, then flat. Where the ramp fits better, it replaces the chain. Where it does
//! not, the largest step is taken to be real, and the chains on either side of it are tried.

use super::order::{ascending_positions, centred_ranks, mean, median};
use super::split::levels;
use super::step::{ALPHA, Shift};
use crate::stats::student;
use std::ops::Range;

/// A change that is over in fewer runs is better described as steps.
const SHORTEST_RAMP: usize = 12;

/// How many places are tried for each end of a ramp.
const PLACES: usize = 8;

/// How much better than one step a ramp must fit, as twice the log of the likelihood ratio. Each further
/// step has a place and a size to fit the noise with, and lowers the demand by [`COST_OF_A_STEP`].
const DEMAND: f64 = 4.0;
const COST_OF_A_STEP: f64 = 7.0;

/// Residuals are clipped to this many median absolute ones, so that least squares can ignore outliers.
const CLIP: f64 = 4.0;

/// A slope between two flat stretches.
#[derive(Clone, Debug)]
pub(super) struct Ramp {
    /// The positions of the values that it describes, with the flat stretches.
    pub span: Range<usize>,
    /// The positions from the foot of the slope to its top.
    pub slope: Range<usize>,
    before: f64,
    after: f64,
    standard_error: f64,
    squared_misfit: f64,
}

/// The ramps that describe stretches of `values` better than the `boundaries` within them do, in order.
/// A level counts as a ramp where its trend scores above `threshold`.
pub(super) fn ramps(values: &[f64], boundaries: &[usize], threshold: f64) -> Vec<Ramp> {
    let levels: Vec<Level> =
        levels(boundaries, values.len()).into_iter().map(|span| Level::new(values, span)).collect();
    let mut ramps = Vec::new();
    let mut first = 0;
    while first + 1 < levels.len() {
        let rises = levels[first + 1].median > levels[first].median;
        let steps =
            levels[first..].windows(2).take_while(|pair| (pair[1].median > pair[0].median) == rises).count();
        add_ramps_of_chain(values, &levels[first..=first + steps], &mut ramps);
        first += steps;
    }
    for level in &levels {
        let is_described = ramps.iter().any(|ramp| ramp.span.contains(&level.span.start));
        if !is_described && trend_score(&values[level.span.clone()]) > threshold {
            ramps.extend(sloping_level(values, level));
        }
    }
    ramps.sort_by_key(|ramp| ramp.slope.start);
    ramps
}

struct Level {
    span: Range<usize>,
    median: f64,
}

impl Level {
    fn new(values: &[f64], span: Range<usize>) -> Self {
        Self { median: median(&values[span.clone()]), span }
    }
}

fn add_ramps_of_chain(values: &[f64], chain: &[Level], ramps: &mut Vec<Ramp>) {
    let [first, .., last] = chain else { return };
    let (clipped, misfit_of_steps) = clipped(values, chain);
    let fits = places(&first.span).flat_map(|foot| places(&last.span).map(move |top| foot..top + 1));
    let best = fits
        .filter(|slope| slope.len() >= SHORTEST_RAMP)
        .map(|slope| fit(&clipped, first.span.start, slope))
        .min_by(|a, b| a.squared_misfit.total_cmp(&b.squared_misfit));
    let demand = DEMAND - COST_OF_A_STEP * (chain.len() - 2) as f64;
    match best {
        Some(ramp) if clipped.len() as f64 * (misfit_of_steps / ramp.squared_misfit).ln() > demand => {
            ramps.push(ramp)
        }
        _ => {
            let sizes = chain.windows(2).map(|pair| (pair[1].median - pair[0].median).abs()).enumerate();
            let largest = sizes.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
            add_ramps_of_chain(values, &chain[..=largest], ramps);
            add_ramps_of_chain(values, &chain[largest + 1..], ramps);
        }
    }
}

/// Positions spread evenly over `span`, with both its ends.
fn places(span: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    let (start, room) = (span.start, span.len() - 1);
    (0..PLACES).map(move |index| start + index * room / (PLACES - 1))
}

/// The values of `levels` with their outliers drawn in, and the squared misfit of the levels to those.
fn clipped(values: &[f64], levels: &[Level]) -> (Vec<f64>, f64) {
    let residuals =
        levels.iter().flat_map(|level| values[level.span.clone()].iter().map(|value| value - level.median));
    let bound = CLIP * median(residuals.map(f64::abs));
    let (mut clipped, mut squared_misfit) = (Vec::new(), 0.0);
    for level in levels {
        let start = clipped.len();
        let (low, high) = (level.median - bound, level.median + bound);
        clipped.extend(values[level.span.clone()].iter().map(|value| value.clamp(low, high)));
        let centre = mean(clipped[start..].iter().copied());
        squared_misfit += clipped[start..].iter().map(|value| (value - centre).powi(2)).sum::<f64>();
    }
    (clipped, squared_misfit)
}

/// Fits the two heights of a ramp by least squares. `values` begin at the position `start`.
fn fit(values: &[f64], start: usize, slope: Range<usize>) -> Ramp {
    let (count, rate) = (values.len() as f64, 1.0 / (slope.len() - 1) as f64);
    let (mut sum_x, mut sum_y, mut sum_xx, mut sum_xy, mut sum_yy) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (position, value) in (start..).zip(values) {
        let x = (position.saturating_sub(slope.start) as f64 * rate).min(1.0);
        let y = value - values[0];
        (sum_x, sum_y) = (sum_x + x, sum_y + y);
        (sum_xx, sum_xy, sum_yy) = (sum_xx + x * x, sum_xy + x * y, sum_yy + y * y);
    }
    let (xx, xy) = (sum_xx - sum_x * sum_x / count, sum_xy - sum_x * sum_y / count);
    let size = xy / xx;
    let before = values[0] + (sum_y - size * sum_x) / count;
    let squared_misfit = (sum_yy - sum_y * sum_y / count - size * xy).max(0.0);
    let standard_error = (squared_misfit / (count - 2.0) / xx).sqrt();
    Ramp {
        span: start..start + values.len(),
        slope,
        before,
        after: before + size,
        standard_error,
        squared_misfit,
    }
}

impl Ramp {
    pub fn shift(&self) -> Shift {
        let critical = student::critical(ALPHA, self.span.len() as f64 - 2.0);
        Shift { before: self.before, after: self.after, margin: critical * self.standard_error }
    }
}

fn sloping_level(values: &[f64], level: &Level) -> Option<Ramp> {
    let (clipped, _) = clipped(values, std::slice::from_ref(level));
    (level.span.len() >= SHORTEST_RAMP).then(|| fit(&clipped, level.span.start, level.span.clone()))
}

/// Half the square of the z of Spearman's test for a trend, which is on the scale of a split's score.
fn trend_score(values: &[f64]) -> f64 {
    let ranks = centred_ranks(values, 0, &ascending_positions(values));
    let count = values.len() as f64;
    let covariance: f64 = ranks.iter().enumerate().map(|(position, rank)| position as f64 * rank).sum();
    let correlation = 12.0 * covariance / (count * (count * count - 1.0));
    correlation.powi(2) * (count - 1.0) / 2.0
}

#[cfg(test)]
mod tests {
    use super::super::split::boundaries;
    use super::super::synthetic::{series, step_at};
    use super::*;

    fn ramps_of(values: &[f64]) -> Vec<Ramp> {
        ramps(values, &boundaries(values, 10.0), 10.0)
    }

    #[test]
    fn a_steady_climb_is_one_ramp() {
        for seed in 0..20 {
            let ramps = ramps_of(&series(seed, 100, 0.02, |run| 0.002 * run as f64));
            assert_eq!(ramps.len(), 1, "seed {seed}");
            assert_eq!(ramps[0].span, 0..100);
            assert!((ramps[0].shift().size() - 0.198).abs() < 0.025, "seed {seed}: {ramps:?}");
        }
    }

    #[test]
    fn real_steps_are_no_ramp() {
        for seed in 0..20 {
            let stairs = series(seed, 90, 0.03, |run| step_at(30, 0.1)(run) + step_at(60, 0.1)(run));
            assert!(ramps_of(&stairs).is_empty(), "seed {seed}");
        }
    }

    #[test]
    fn a_step_in_the_midst_of_a_climb_stays_a_step() {
        let ramps = ramps_of(&series(1, 160, 0.01, |run| 0.002 * run as f64 + step_at(80, 0.3)(run)));
        assert_eq!(Vec::from_iter(ramps.into_iter().map(|ramp| ramp.span)), [0..80, 80..160]);
    }

    /// `scipy.stats.spearmanr` gives 0.8.
    #[test]
    fn the_trend_score_follows_spearman() {
        assert!((trend_score(&[1.0, 3.0, 2.0, 5.0, 4.0]) - 0.64 * 2.0).abs() < 1e-12);
    }
}
