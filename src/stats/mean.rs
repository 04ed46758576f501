//! One side of a comparison: its mean, and how far that mean can be trusted.
//!
//! Iterations of one JVM share that JVM's luck, so the fork is the unit of evidence. With fewer
//! than five forks the data alone say too little about it, and typical fork-to-fork noise fills in.

use super::student;
use std::cell::RefCell;

/// JMH's default number of forks: with this many, no assumed noise is filled in.
const FULL_FORKS: usize = 5;

/// The arithmetic mean; 0 for no values.
pub(crate) fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The sample variance; 0 for fewer than two values.
pub(super) fn variance(values: &[f64]) -> f64 {
    let mean = average(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    squares / values.len().saturating_sub(1).max(1) as f64
}

/// The variance of a fork's mean that its own iterations account for, averaged over the forks.
pub(super) fn variance_within_forks(forks: &[Vec<f64>]) -> f64 {
    let each = forks.iter().map(|fork| variance(fork) / fork.len() as f64);
    each.sum::<f64>() / forks.len() as f64
}

/// The variance and df of the mean of `levels`, one to a fork. Each fork short of five is taken to
/// have the variance `typical`.
pub(super) fn variance_over_forks(levels: &[f64], typical: f64) -> (f64, f64) {
    let (k, full) = (levels.len() as f64, FULL_FORKS as f64);
    let (seen, filled) = (k - 1.0, (full - k).max(0.0));
    let df = seen + filled;
    ((seen * variance(levels) + filled * typical) / (df * k), df)
}

/// A mean and the scatter of the values behind it, all taken as independent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spread {
    pub mean: f64,
    /// The sample variance s².
    pub variance: f64,
    pub count: f64,
}

impl Spread {
    /// Recovers s from the half-width of a 99.9% Student interval: t(0.9995, n − 1)·s/√n.
    pub fn from_error(mean: f64, error: f64, count: u64) -> Self {
        let count = count as f64;
        let variance = (error / error_factor(count)).powi(2);
        Self { mean, variance, count }
    }

    /// The half-width of the 99.9% interval: the inverse of [`Self::from_error`].
    pub fn error(self) -> f64 {
        self.variance.sqrt() * error_factor(self.count)
    }

    pub fn of(values: &[f64]) -> Self {
        Self { mean: average(values), variance: variance(values), count: values.len() as f64 }
    }

    /// The spread of all the parts' values together.
    pub fn pool(parts: &[Self]) -> Self {
        let count: f64 = parts.iter().map(|part| part.count).sum();
        let mean = parts.iter().map(|part| part.count * part.mean).sum::<f64>() / count;
        let squares =
            |part: &Self| (part.count - 1.0) * part.variance + part.count * (part.mean - mean).powi(2);
        let variance = parts.iter().map(squares).sum::<f64>() / (count - 1.0).max(1.0);
        Self { mean, variance, count }
    }
}

/// t(0.9995, n − 1)/√n. A suite repeats one count thousands of times, so the last one is kept.
fn error_factor(count: f64) -> f64 {
    thread_local!(static LAST: RefCell<(f64, f64)> = const { RefCell::new((f64::NAN, 0.0)) });
    LAST.with_borrow_mut(|last| {
        if last.0 != count {
            *last = (count, student::critical(0.001, count - 1.0) / count.sqrt());
        }
        last.1
    })
}

/// A mean with the variance of that mean and its degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mean {
    pub value: f64,
    pub variance: f64,
    pub df: f64,
}

impl Mean {
    /// The textbook view: every value is independent evidence.
    pub fn independent(spread: Spread) -> Self {
        Self { value: spread.mean, variance: spread.variance / spread.count, df: spread.count - 1.0 }
    }

    /// From the iterations of each fork. `noise` is the typical relative difference between JVMs.
    pub fn of_forks(value: f64, forks: &[Vec<f64>], noise: f64) -> Self {
        let levels: Vec<f64> = forks.iter().map(|fork| average(fork)).collect();
        let typical = variance_within_forks(forks) + (noise * value).powi(2) / forks.len() as f64;
        let (variance, df) = variance_over_forks(&levels, typical);
        Self { value, variance, df }
    }

    /// From the spread of iterations alone, which are worth five independent values at most.
    pub fn of_iterations(spread: Spread, forks: f64, noise: f64) -> Self {
        let full = FULL_FORKS as f64;
        let variance = spread.variance / spread.count.min(full) + (noise * spread.mean / forks).powi(2);
        Self { value: spread.mean, variance, df: spread.count.max(full) - 1.0 }
    }

    /// From the spread of single calls, whose scatter says nothing about that between JVMs.
    pub fn of_calls(spread: Spread, forks: f64, noise: f64) -> Self {
        let variance = spread.variance / spread.count + (noise * spread.mean / forks).powi(2);
        Self { value: spread.mean, variance, df: FULL_FORKS as f64 - 1.0 }
    }

    /// Adds the variance of rounding to a multiple of `step`.
    pub fn rounded_to(self, step: f64) -> Self {
        Self { variance: self.variance + step * step / 12.0, ..self }
    }

    /// The logarithm of a positive mean, with its variance to first order.
    pub fn ln(self) -> Self {
        Self { value: self.value.ln(), variance: self.variance / self.value / self.value, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(got: f64, want: f64) -> bool {
        (got / want - 1.0).abs() < 1e-9
    }

    #[test]
    fn recovers_the_deviation_that_jmh_printed() {
        // JMH: "823.567 ±(99.9%) 27.264", "stdev = 18.033", over ten iterations.
        let spread = Spread::from_error(823.567, 27.264, 10);
        assert!((spread.variance.sqrt() - 18.033).abs() < 0.001);
        assert!(close(spread.error(), 27.264));
    }

    #[test]
    fn pooling_parts_equals_the_spread_of_the_whole() {
        let pooled = Spread::pool(&[Spread::of(&[1.0, 2.0]), Spread::of(&[3.0, 4.0, 5.0])]);
        assert_eq!(pooled, Spread { mean: 3.0, variance: 2.5, count: 5.0 });
    }

    #[test]
    fn five_forks_stand_on_their_own_and_fewer_are_filled_in() {
        let five = [8.0, 9.0, 10.0, 11.0, 12.0].map(|level| vec![level]);
        assert_eq!(Mean::of_forks(10.0, &five, 0.06), Mean { value: 10.0, variance: 0.5, df: 4.0 });
        // f = 2, w = 1, (τm)²/k = 0.18: v = (2 + 3 × 1.18) / 8.
        let two = Mean::of_forks(10.0, &[vec![8.0, 10.0], vec![10.0, 12.0]], 0.06);
        assert!(close(two.variance, 0.6925) && two.df == 4.0);
    }

    #[test]
    fn many_calls_do_not_shrink_the_noise_between_jvms() {
        let mean = Mean::of_calls(Spread { mean: 100.0, variance: 1e6, count: 1e6 }, 1.0, 0.06);
        assert!(close(mean.variance, 1.0 + 36.0) && mean.df == 4.0);
    }
}
