//! How many forks a fresh measurement would need to reach a verdict.

use super::student;

/// The normal quantile of 0.8: the advice aims at a verdict four times in five.
const MARGIN: f64 = 0.841_621_233_572_914;

/// An undecided comparison on the log scale, taken at face value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect {
    pub estimate: f64,
    /// The standard error that one fork a side would give.
    pub se_of_one: f64,
    /// What the test is against.
    pub null: f64,
    /// What the estimate must exceed to fail, and the interval stay below to pass.
    pub limit: f64,
    /// The level of the interval.
    pub alpha: f64,
    /// The level of the test, after allowing for the other rows.
    pub level: f64,
}

impl Prospect {
    /// The first of `choices` (ascending, each at least 2) that would probably settle it.
    pub fn forks_needed(&self, choices: impl IntoIterator<Item = usize>) -> Option<usize> {
        choices.into_iter().find(|&forks| self.settles_with(forks as f64))
    }

    fn settles_with(&self, forks: f64) -> bool {
        let se = self.se_of_one / forks.sqrt();
        // No t below 1 is significant at a usable level, which spares most tails.
        let clears = |distance: f64, level: f64| {
            let t = distance / se - MARGIN;
            t > 1.0 && student::two_sided_p(t, 2.0 * forks - 2.0) < level
        };
        if self.estimate > self.limit {
            self.estimate - self.limit > MARGIN * se && clears(self.estimate - self.null, self.level)
        } else {
            clears(self.limit - self.estimate, self.alpha)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(estimate: f64) -> Option<usize> {
        let prospect =
            Prospect { estimate, se_of_one: 2_f64.sqrt(), null: 0.0, limit: 0.01, alpha: 0.05, level: 0.05 };
        prospect.forks_needed(2..=100)
    }

    /// Cohen's tables: 80% power takes 17 a side for one standard deviation, and 64 for half of one.
    #[test]
    fn agrees_with_the_textbook_sample_sizes() {
        assert_eq!(needed(1.0), Some(17));
        assert_eq!(needed(0.5), Some(64));
        assert_eq!(needed(-0.99), Some(17));
    }

    #[test]
    fn nothing_settles_an_estimate_on_the_limit() {
        assert_eq!(needed(0.01), None);
    }
}
