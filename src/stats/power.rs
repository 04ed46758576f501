//! How many forks a fresh measurement would need to reach a verdict.

use super::{Estimate, student};

/// The chance of a verdict that the advice aims at.
const AIM: f64 = 0.8;

/// An undecided comparison, on the log scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenQuestion {
    pub estimate: Estimate,
    /// How many forks a side are behind it.
    pub forks: usize,
    /// What the test is against.
    pub null: f64,
    /// What the estimate must exceed to fail, and the interval stay below to pass.
    pub limit: f64,
}

/// Numbers of forks to choose among, each with the critical values of the interval and of the test.
pub(crate) struct ForkChoices(Vec<(usize, [f64; 2])>);

impl ForkChoices {
    /// `choices` ascend from at least 2. `level` is the test's, after allowing for the other rows.
    pub fn new(choices: impl IntoIterator<Item = usize>, alpha: f64, level: f64) -> Self {
        let plan =
            |forks: usize| (forks, [alpha, level].map(|p| student::critical(p, 2.0 * forks as f64 - 2.0)));
        Self(choices.into_iter().map(plan).collect())
    }

    /// The fewest forks that would probably settle it, either way.
    pub fn forks_needed(&self, question: OpenQuestion) -> Option<usize> {
        let mut larger = self.0.iter().filter(|(forks, _)| *forks > question.forks);
        let enough =
            larger.find(|(forks, critical)| question.chance_of_no_verdict(*forks, *critical) <= 1.0 - AIM);
        enough.map(|(forks, _)| *forks)
    }
}

impl OpenQuestion {
    /// The present estimate is itself uncertain, so a fresh one from `forks` forks scatters around it by
    /// both their errors (predictive power). It is undecided again where it falls between the highest
    /// value that passes and the lowest that fails.
    fn chance_of_no_verdict(&self, forks: usize, [interval, test]: [f64; 2]) -> f64 {
        let se = self.estimate.se * (self.forks as f64 / forks as f64).sqrt();
        let ends = [self.limit - interval * se, self.limit.max(self.null + test * se)];
        let [passes, does_not_fail] =
            ends.map(|end| student::normal_cdf((end - self.estimate.value) / se.hypot(self.estimate.se)));
        does_not_fail - passes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A standard deviation of 1, and an estimate from `forks` a side.
    fn needed(value: f64, forks: usize) -> Option<usize> {
        let estimate = Estimate { value, se: (2.0 / forks as f64).sqrt(), df: 8.0 };
        ForkChoices::new(2..=100, 0.05, 0.05).forks_needed(OpenQuestion {
            estimate,
            forks,
            null: 0.0,
            limit: 0.0,
        })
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
