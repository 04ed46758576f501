//! Measures a step that has been found: how large it is, and how sure its place is.

use super::order::{mean, median, quantile};
use super::split::misfits;
use crate::stats::student;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};
use std::ops::RangeInclusive;

/// One less the confidence of an interval.
pub(super) const ALPHA: f64 = 0.05;

/// Another place for a step is plausible while its misfit is within this many mean absolute deviations
/// of the best. Under Laplace noise, that is a likelihood ratio of about 20.
const PLAUSIBLE_MISFIT: f64 = 3.0;

/// A level is estimated after its ends and the machines have been fitted to the same values, which its
/// standard error does not allow for. With this, intervals hold 95% of the time on real and on normal noise.
const WIDENING: f64 = 1.25;

/// √(π/2) / 1.349: the spread for medians of normal values, as a multiple of their interquartile range.
const SPREAD_PER_QUARTILE_RANGE: f64 = 0.929;

/// A move from one level to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub before: f64,
    pub after: f64,
    /// The half-width of the 95% interval of its size.
    pub margin: f64,
}

impl Shift {
    pub fn size(&self) -> f64 {
        self.after - self.before
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The first run at the new level.
    pub run: usize,
    /// The runs in which the change may have come, given the noise and the runs without a value.
    pub plausible_runs: RangeInclusive<usize>,
    pub shift: Shift,
}

impl Step {
    /// Measures the step before `values[boundary]`. The values are those of its two levels, and `runs`
    /// says which run each is from.
    pub(super) fn measure(values: &[f64], runs: &[usize], boundary: usize) -> Self {
        let (earlier, later) = values.split_at(boundary);
        let (before, after) = (median(earlier), median(later));
        let mut residuals: Vec<f64> = earlier
            .iter()
            .map(|value| value - before)
            .chain(later.iter().map(|value| value - after))
            .collect();

        let misfits = misfits(values, before, after);
        let tolerated =
            misfits[boundary] + PLAUSIBLE_MISFIT * mean(residuals.iter().map(|value| value.abs()));
        let earliest = (1..boundary).find(|&place| misfits[place] <= tolerated).unwrap_or(boundary);
        let latest = (boundary..values.len()).rfind(|&place| misfits[place] <= tolerated).unwrap_or(boundary);

        let weight = (1.0 / earlier.len() as f64 + 1.0 / later.len() as f64).sqrt();
        let margin = weight * margin_for_levels(&mut residuals);
        Self {
            run: runs[boundary],
            plausible_runs: runs[earliest - 1] + 1..=runs[latest],
            shift: Shift { before, after, margin },
        }
    }
}

/// The half-width of the 95% interval of a level, times the root of the number of its values. `residuals`
/// are the distances of values from their levels.
pub(super) fn margin_for_levels(residuals: &mut [f64]) -> f64 {
    if residuals.len() < 2 {
        return 0.0;
    }
    WIDENING
        * student::critical(ALPHA, (residuals.len() as f64 - 2.0).max(1.0))
        * spread_for_medians(residuals)
}

/// The standard error of a median of such values, times the root of their number. It is read from the
/// distance between two order statistics, after Price and Bonett (2001), and so assumes no distribution.
/// Residuals crowd around zero, since levels and machines were fitted to them. So it is taken to be no less
/// than it would be for normal values with the same quartiles.
fn spread_for_medians(residuals: &mut [f64]) -> f64 {
    residuals.sort_unstable_by(f64::total_cmp);
    let count = residuals.len();
    let root = (count as f64).sqrt();
    let outside = (((count + 1) as f64 / 2.0 - root).round() as usize).max(1) - 1;
    let tail = Binomial::new(0.5, count as u64).expect("a half is a probability").cdf(outside as u64);
    let z = -Normal::standard().inverse_cdf(tail);
    let at_the_middle = root * (residuals[count - 1 - outside] - residuals[outside]) / (2.0 * z);
    at_the_middle.max(SPREAD_PER_QUARTILE_RANGE * (quantile(residuals, 0.75) - quantile(residuals, 0.25)))
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::{series, step_at};
    use super::*;

    #[test]
    fn the_interval_holds_the_true_size_about_95_times_in_100() {
        let runs: Vec<usize> = (0..60).collect();
        let covers = (0..400).filter(|&seed| {
            let shift = Step::measure(&series(seed, 60, 0.05, step_at(40, 0.2)), &runs, 40).shift;
            (shift.size() - 0.2).abs() <= shift.margin
        });
        assert!((372..=399).contains(&covers.count()));
    }

    #[test]
    fn a_step_after_runs_without_a_value_may_have_come_in_any_of_them() {
        let step = Step::measure(&[0.0, 0.01, 0.0, 0.5, 0.51, 0.5], &[0, 1, 2, 6, 7, 8], 3);
        assert_eq!((step.run, step.plausible_runs), (6, 3..=6));
    }

    #[test]
    fn a_value_halfway_between_the_levels_leaves_the_place_open() {
        let step = Step::measure(&[0.0, 0.01, 0.0, 0.25, 0.5, 0.51, 0.5], &[0, 1, 2, 3, 4, 5, 6], 3);
        assert_eq!(step.plausible_runs, 3..=4);
    }
}
