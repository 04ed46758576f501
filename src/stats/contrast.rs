//! Linear contrasts of independent means, with Welch–Satterthwaite degrees of freedom.

use super::{Mean, student};
use nalgebra::{SMatrix, SVector};

/// The outcome of a two-sided t test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Test {
    /// Infinite where two different means have no variance.
    pub t: f64,
    pub df: f64,
    pub p: f64,
}

/// A weighted sum of means, with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub se: f64,
    pub df: f64,
}

impl Estimate {
    /// cᵀx, with se² = cᵀΣc for the diagonal covariance Σ of the means, and
    /// df = se⁴ / Σ((c²v)²/d) (Satterthwaite 1946).
    pub fn contrast<const N: usize>(weights: [f64; N], means: [Mean; N]) -> Self {
        let c = SVector::from(weights);
        let column = |field: fn(Mean) -> f64| SVector::from(means.map(field));
        let (variances, dfs) = (column(|mean| mean.variance), column(|mean| mean.df));
        let variance = c.dot(&(SMatrix::from_diagonal(&variances) * c));
        let shares = c.component_mul(&c).component_mul(&variances) / variance;
        let df = 1.0 / shares.dot(&shares.component_div(&dfs));
        Self {
            value: c.dot(&column(|mean| mean.value)),
            se: variance.sqrt(),
            // With no variance at all the formula is 0/0, and any df gives the same answers.
            df: if df.is_finite() { df } else { dfs.sum() },
        }
    }

    /// The mean of independent estimates. Adding them one at a time gives the same df as one
    /// contrast over all their terms, without a matrix the size of the suite.
    pub fn average(estimates: &[Self]) -> Option<Self> {
        let add = |sum: Self, next: Self| Self::contrast([1.0, 1.0], [sum.as_mean(), next.as_mean()]);
        let sum = estimates.iter().copied().reduce(add)?;
        Some(sum.scaled(1.0 / estimates.len() as f64))
    }

    /// This estimate as a term of a further contrast.
    pub fn as_mean(self) -> Mean {
        Mean { value: self.value, variance: self.se * self.se, df: self.df }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * factor, se: self.se * factor.abs(), ..self }
    }

    /// Tests whether the true value differs from `null`.
    pub fn test(self, null: f64) -> Test {
        let t = if self.value == null { 0.0 } else { (self.value - null) / self.se };
        Test { t, df: self.df, p: student::two_sided_p(t, self.df) }
    }

    /// The confidence interval of level 1 − `alpha`.
    pub fn interval(self, alpha: f64) -> (f64, f64) {
        let half = student::critical(alpha, self.df) * self.se;
        (self.value - half, self.value + half)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(value: f64, variance: f64, df: f64) -> Mean {
        Mean { value, variance, df }
    }

    /// `scipy.stats.ttest_ind_from_stats(10, 2, 8, 12, 3, 15, equal_var=False)`
    #[test]
    fn a_difference_is_the_textbook_welch_test() {
        let sides = [mean(10.0, 4.0 / 8.0, 7.0), mean(12.0, 9.0 / 15.0, 14.0)];
        let test = Estimate::contrast([1.0, -1.0], sides).test(0.0);
        assert!((test.t + 1.906925178491).abs() < 1e-10 && (test.p - 0.071222337685).abs() < 1e-10);
    }

    #[test]
    fn a_shared_baseline_cancels_from_a_step() {
        let sides = [mean(1.0, 100.0, 4.0), mean(2.0, 9.0, 4.0), mean(5.0, 16.0, 4.0)];
        let step = Estimate::contrast([0.0, -1.0, 1.0], sides);
        assert_eq!((step.value, step.se), (3.0, 5.0));
    }

    #[test]
    fn averaging_estimates_equals_one_wide_contrast() {
        let [a, b, c, d] =
            [mean(1.0, 0.3, 4.0), mean(2.0, 0.1, 9.0), mean(4.0, 0.7, 5.0), mean(3.0, 0.2, 24.0)];
        let rows = [[a, b], [c, d]].map(|sides| Estimate::contrast([-1.0, 1.0], sides));
        let stepwise = Estimate::average(&rows).unwrap();
        let wide = Estimate::contrast([-0.5, 0.5, -0.5, 0.5], [a, b, c, d]);
        assert!((stepwise.se - wide.se).abs() < 1e-12 && (stepwise.df - wide.df).abs() < 1e-9);
    }

    #[test]
    fn no_variance_gives_certainty_and_no_nan() {
        let exact = |value| Estimate::contrast([-1.0, 1.0], [mean(8.0, 0.0, 4.0), mean(value, 0.0, 4.0)]);
        assert_eq!(exact(8.0).test(0.0).p, 1.0);
        assert_eq!(exact(9.0).test(0.0).p, 0.0);
        assert_eq!(exact(9.0).interval(0.05), (1.0, 1.0));
    }
}
