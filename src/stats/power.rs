//! How many forks a fresh measurement would need to reach a verdict.

use super::{Estimate, student};

/// The chance of a verdict that the advice aims at.
const AIM: f64 = 0.8;

/// An undecided comparison, on the log scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect {
    pub estimate: Estimate,
    /// How many forks a side are behind it.
    pub forks: usize,
    /// What the test is against.
    pub null: f64,
    /// What the estimate must exceed to fail, and the interval stay below to pass.
    pub limit: f64,
}

/// Numbers of forks to choose among, each with the critical values of the interval and of the test.
pub(crate) struct Plans(Vec<(usize, [f64; 2])>);

impl Plans {
    /// `choices` ascend from at least 2. `level` is the test's, after allowing for the other rows.
    pub fn new(choices: impl IntoIterator<Item = usize>, alpha: f64, level: f64) -> Self {
        let plan =
            |forks: usize| (forks, [alpha, level].map(|p| student::critical(p, 2.0 * forks as f64 - 2.0)));
        Self(choices.into_iter().map(plan).collect())
    }

    /// The fewest forks that would probably settle it, either way.
    ///
    /// The estimate is itself uncertain, so a fresh one scatters around it by both their errors
    /// (predictive power). It is undecided again where
    /// it falls between the highest that passes and the lowest that fails.
    pub fn forks_needed(&self, prospect: Prospect) -> Option<usize> {
        let Prospect { estimate, forks, null, limit } = prospect;
        let settles = |&&(more, [interval, test]): &&(usize, [f64; 2])| {
            let se = estimate.se * (forks as f64 / more as f64).sqrt();
            let below = |end: f64| student::normal_cdf((end - estimate.value) / se.hypot(estimate.se));
            below(limit.max(null + test * se)) - below(limit - interval * se) <= 1.0 - AIM
        };
        self.0.iter().filter(|(more, _)| *more > forks).find(settles).map(|(more, _)| *more)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A standard deviation of 1, and an estimate from `forks` a side.
    fn needed(value: f64, forks: usize) -> Option<usize> {
        let estimate = Estimate { value, se: (2.0 / forks as f64).sqrt(), df: 8.0 };
        Plans::new(2..=100, 0.05, 0.05).forks_needed(Prospect { estimate, forks, null: 0.0, limit: 0.0 })
    }

    /// The same integral with `scipy.stats.norm.cdf` and `t.isf`.
    #[test]
    fn agrees_with_scipy() {
        assert_eq!(
            [needed(1.0, 5), needed(-1.5, 5), needed(0.0, 1), needed(0.0, 5)],
            [Some(37), Some(12), Some(61), None]
        );
    }
}
