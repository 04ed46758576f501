//! Where in a line of commits the slowdown probably begins, given all that has been measured.
//!
//! An ordinary bisection throws away half of the commits at each step, so one unlucky measurement
//! loses the culprit for good. Here every commit keeps a probability of being the first bad one, and
//! each measurement only shifts those probabilities (Horstein's probabilistic bisection, 1963). If
//! later measurements contradict an earlier one, the search comes back to it.

/// Two commits by their places in the line, the earlier one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub from: usize,
    pub to: usize,
}

/// What a comparison of two commits says about the commits between them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    pub span: Span,
    /// The logarithm of how much likelier the comparison's result is if the slowdown begins in the
    /// span than if it begins outside.
    pub weight: f64,
}

pub(super) struct Belief {
    whole: Span,
    /// For each commit from the good end on, the probability that it already has the slowdown.
    chances: Vec<f64>,
}

impl Belief {
    /// Before any evidence, each commit after the good end is equally likely to be the culprit.
    pub fn new(whole: Span, evidence: &[Evidence]) -> Self {
        let weights: Vec<f64> =
            (whole.from + 1..=whole.to).map(|commit| weight_for(commit, evidence)).collect();
        let largest = weights.iter().copied().fold(f64::MIN, f64::max);
        let (mut sums, mut total) = (vec![0.0], 0.0);
        for weight in weights {
            total += (weight - largest).exp();
            sums.push(total);
        }
        Self { whole, chances: sums.into_iter().map(|sum| sum / total).collect() }
    }

    /// The probability that `commit` has the slowdown.
    pub fn chance_of_bad(&self, commit: usize) -> f64 {
        self.chances[commit - self.whole.from]
    }

    /// Whether the probability that `commit` is good, or that it is bad, is at most `doubt`.
    pub fn is_settled(&self, commit: usize, doubt: f64) -> bool {
        let chance = self.chance_of_bad(commit);
        chance <= doubt || chance >= 1.0 - doubt
    }

    /// The span from the last of `commits` that is surely good to the first that is surely bad.
    pub fn bracket(&self, commits: &[usize], doubt: f64) -> Span {
        let last_good = commits.iter().rfind(|&&commit| self.chance_of_bad(commit) <= doubt);
        let first_bad = commits.iter().find(|&&commit| self.chance_of_bad(commit) >= 1.0 - doubt);
        Span { from: *last_good.unwrap_or(&self.whole.from), to: *first_bad.unwrap_or(&self.whole.to) }
    }

    /// The one of `commits` whose measurement would tell the most: that with the most even chances.
    pub fn most_telling(&self, commits: &[usize]) -> Option<usize> {
        commits.iter().copied().min_by(|&first, &second| self.lean(first).total_cmp(&self.lean(second)))
    }

    fn lean(&self, commit: usize) -> f64 {
        (self.chance_of_bad(commit) - 0.5).abs()
    }
}

/// The evidence that `commit` is the first bad one.
fn weight_for(commit: usize, evidence: &[Evidence]) -> f64 {
    evidence
        .iter()
        .filter(|item| item.span.from < commit && commit <= item.span.to)
        .map(|item| item.weight)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_shifts_the_chances_by_bayes_rule() {
        // The four commits after the good end have the odds 9 : 9 × ⅓ : ⅓ : 1, which add up to 40/3.
        let evidence = [
            Evidence { span: Span { from: 10, to: 12 }, weight: 9f64.ln() },
            Evidence { span: Span { from: 11, to: 13 }, weight: -3f64.ln() },
        ];
        let belief = Belief::new(Span { from: 10, to: 14 }, &evidence);
        for (commit, chance) in [(10, 0.0), (11, 0.675), (12, 0.9), (13, 0.925), (14, 1.0)] {
            assert!((belief.chance_of_bad(commit) - chance).abs() < 1e-12, "{commit}");
        }
        assert_eq!(belief.most_telling(&[11, 12, 13]), Some(11));
        assert_eq!(belief.bracket(&[11, 12, 13], 0.08), Span { from: 10, to: 13 });
        assert_eq!(belief.bracket(&[11, 12], 0.08), Span { from: 10, to: 14 });
    }
}
