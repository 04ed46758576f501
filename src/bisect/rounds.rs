//! What the rounds that compare two commits say.
//!
//! A round is one fork of each commit, and comes here as one number: the logarithm of how much worse
//! the later commit did. Now and then a JVM settles at quite another speed than its fellows, and
//! such a round looks exactly like a slowdown. So no single round is allowed to say very much.

use crate::stats::series::median;
use crate::stats::{Estimate, Mean, Spread};

/// The most that one round can shift the logarithm of the odds: a factor of twelve.
const MOST_WEIGHT: f64 = 2.5;

/// Until rounds show otherwise, their standard deviation is taken to be this share of the slowdown.
const ASSUMED_NOISE: f64 = 0.3;

/// How many rounds that assumption is worth.
const ASSUMED_ROUNDS: f64 = 2.0;

/// The fewest rounds from which an interval is trusted.
pub(super) const FEWEST_ROUNDS: usize = 3;

/// The mean of the rounds, with the standard error of a one-sample t test.
pub(super) fn estimate(rounds: &[f64]) -> Option<Estimate> {
    (rounds.len() >= FEWEST_ROUNDS)
        .then(|| Estimate::contrast([1.0], [Mean::independent(Spread::of(rounds))]))
}

/// The size of the slowdown that is sought, and the noise through which it has to be seen.
pub(super) struct Scale {
    pub slowdown: f64,
    variance: f64,
}

impl Scale {
    /// `comparisons` holds the rounds of every comparison so far. All are of the same benchmark, so
    /// each tells of the noise in the others.
    pub fn new<'a>(slowdown: f64, comparisons: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let mut squares = ASSUMED_ROUNDS * (ASSUMED_NOISE * slowdown).powi(2);
        let mut freedom = ASSUMED_ROUNDS;
        for rounds in comparisons.into_iter().filter(|rounds| !rounds.is_empty()) {
            let centre = median(rounds.iter().copied());
            let deviations: Vec<f64> =
                rounds.iter().map(|round| (round - centre).clamp(-slowdown, slowdown)).collect();
            let others = (rounds.len() - 1) as f64;
            squares += others * Spread::of(&deviations).variance;
            freedom += others;
        }
        Self { slowdown, variance: squares / freedom }
    }

    /// The logarithm of how much likelier the rounds are if the commits differ by the slowdown than if
    /// they do not differ.
    ///
    /// For normal noise a round x gives δ(x − δ/2)/σ² (Wald 1945). A round beyond either level counts
    /// as if it lay on that level, and for no more than [`MOST_WEIGHT`].
    pub fn weight(&self, rounds: &[f64]) -> f64 {
        let half = self.slowdown / 2.0;
        let on_a_level = (self.slowdown * half / self.variance).min(MOST_WEIGHT);
        rounds.iter().map(|round| on_a_level * (round / half - 1.0).clamp(-1.0, 1.0)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_heavy_noise_the_weight_is_walds() {
        // σ² = (2 × 0.06² + 2 × 0.2²) / 4 = 0.0218, and δ(x − δ/2) = 0.2 × 0.05.
        let scale = Scale::new(0.2, [[0.0, 0.2, 0.4].as_slice()]);
        assert!((scale.weight(&[0.15]) - 0.01 / 0.0218).abs() < 1e-12);
    }

    #[test]
    fn one_wild_round_is_outweighed_by_two_ordinary_ones() {
        let scale = Scale::new(0.2, [[0.2, 0.2, 0.2].as_slice()]);
        assert_eq!(scale.weight(&[5.0, 0.0, 0.0]), -MOST_WEIGHT);
    }
}
