//! Splits one series into levels.
//!
//! A single test over the whole series would miss a slowdown that was later mended, because its two
//! steps cancel. So windows of many lengths are laid over the series, and each is asked for its best
//! split by a rank-sum test, which outliers cannot sway. The strongest windows are believed first.
//!
//! The values here have no gaps. A boundary is the position of the first value at a new level.

use super::order::{ascending_positions, centred_ranks, median};
use std::collections::BTreeSet;
use std::ops::Range;

/// Levels that are closer than this are one level.
pub(super) const SMALLEST_SHIFT: f64 = 0.03;

const SHORTEST_WINDOW: usize = 16;

/// The best split of one window.
struct Candidate {
    window: Range<usize>,
    boundary: usize,
    score: f64,
}

/// The boundaries between the levels of `values`, in order. A split must score above `threshold`.
pub(super) fn boundaries(values: &[f64], threshold: f64) -> Vec<usize> {
    let ascending = ascending_positions(values);
    let mut candidates = Vec::new();
    let mut length = values.len();
    loop {
        candidates.extend(best_splits(values, &ascending, length));
        length = length.div_ceil(2);
        if length < SHORTEST_WINDOW {
            break;
        }
    }
    candidates.retain(|candidate| candidate.score > threshold);
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut accepted = BTreeSet::new();
    for candidate in candidates {
        let inside = candidate.window.start + 1..candidate.window.end;
        if accepted.range(inside).next().is_none() {
            accepted.extend(candidate.placed(values));
        }
    }
    let accepted = Vec::from_iter(accepted);
    if accepted.is_empty() { accepted } else { with_inner_boundaries(values, accepted, threshold) }
}

/// Tries each level as a window of its own, since the grid may have none that fits between two steps.
fn with_inner_boundaries(values: &[f64], mut boundaries: Vec<usize>, threshold: f64) -> Vec<usize> {
    let mut pending = levels(&boundaries, values.len());
    while let Some(level) = pending.pop() {
        let inner = &values[level.clone()];
        let best = best_splits(inner, &ascending_positions(inner), inner.len()).pop();
        if let Some(boundary) = best.filter(|best| best.score > threshold).and_then(|best| best.placed(inner))
        {
            let boundary = level.start + boundary;
            boundaries.push(boundary);
            pending.extend([level.start..boundary, boundary..level.end]);
        }
    }
    boundaries.sort_unstable();
    boundaries
}

/// The stretches into which `boundaries` cut a series of `length` values.
pub(super) fn levels(boundaries: &[usize], length: usize) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(boundaries.iter().copied());
    starts.zip(boundaries.iter().copied().chain([length])).map(|(start, end)| start..end).collect()
}

/// The best split of each window of `length`. Neighbouring windows overlap by at least half.
fn best_splits(values: &[f64], ascending: &[usize], length: usize) -> Vec<Candidate> {
    if length < 2 {
        return Vec::new();
    }
    let room = values.len() - length;
    let moves = (2 * room).div_ceil(length);
    let starts: Vec<usize> = (0..=moves).map(|index| index * room / moves.max(1)).collect();
    let scorer = Scorer::new(length);
    let sorted_windows = deal(ascending, &starts, length);
    let windows = starts.into_iter().zip(sorted_windows);
    windows
        .map(|(start, ascending)| {
            let (split, score) = scorer.best(&centred_ranks(values, start, &ascending));
            Candidate { window: start..start + length, boundary: start + split, score }
        })
        .collect()
}

/// Deals the sorted positions out to the windows that hold them, which spares sorting each window.
fn deal(ascending: &[usize], starts: &[usize], length: usize) -> Vec<Vec<usize>> {
    let mut holders = vec![0..0; ascending.len()];
    for (window, &start) in starts.iter().enumerate() {
        for holder in &mut holders[start..start + length] {
            *holder = if Range::is_empty(holder) { window } else { holder.start }..window + 1;
        }
    }
    let mut windows: Vec<Vec<usize>> = starts.iter().map(|_| Vec::with_capacity(length)).collect();
    for &position in ascending {
        for window in &mut windows[holders[position].clone()] {
            window.push(position);
        }
    }
    windows
}

/// Scores the splits of windows of one length.
///
/// The score approximates −ln p of the rank-sum test. Its first term is the normal approximation, and
/// its second makes it exact where the two parts do not overlap, which is what a large step looks like.
struct Scorer {
    /// For a split after 1, 2, … values.
    splits: Vec<Weights>,
}

struct Weights {
    /// Turns a sum of centred ranks into the rank-biserial correlation.
    to_correlation: f64,
    of_square: f64,
    of_sixth_power: f64,
}

impl Scorer {
    fn new(length: usize) -> Self {
        let mut ln_binomial = 0.0;
        let splits = (1..length).map(|before| {
            let pairs = (before * (length - before)) as f64;
            ln_binomial += ((length - before + 1) as f64 / before as f64).ln();
            let of_square = 1.5 * pairs / (length + 1) as f64;
            Weights { to_correlation: 2.0 / pairs, of_square, of_sixth_power: ln_binomial - of_square }
        });
        Self { splits: splits.collect() }
    }

    /// How many values come before the best split, and its score.
    fn best(&self, ranks: &[f64]) -> (usize, f64) {
        let (mut best, mut rank_sum) = ((1, 0.0), 0.0);
        for (index, (weights, rank)) in self.splits.iter().zip(ranks).enumerate() {
            rank_sum += rank;
            let square = (rank_sum * weights.to_correlation).powi(2);
            let score = weights.of_square * square + weights.of_sixth_power * square.powi(3);
            if score > best.1 {
                best = (index + 1, score);
            }
        }
        best
    }
}

impl Candidate {
    /// Where its step is, unless that is too small. Ranks find a step well but place it badly.
    fn placed(&self, values: &[f64]) -> Option<usize> {
        let before = median(&values[self.window.start..self.boundary]);
        let after = median(&values[self.boundary..self.window.end]);
        if (after - before).abs() < SMALLEST_SHIFT {
            return None;
        }
        let misfits = misfits(&values[self.window.clone()], before, after);
        let best = (1..self.window.len()).min_by(|&a, &b| misfits[a].total_cmp(&misfits[b]))?;
        Some(self.window.start + best)
    }
}

/// For a step from `before` to `after` at each position, the sum of the absolute deviations.
pub(super) fn misfits(values: &[f64], before: f64, after: f64) -> Vec<f64> {
    let mut misfit: f64 = values.iter().map(|value| (value - after).abs()).sum();
    let mut misfits = Vec::with_capacity(values.len());
    for value in values {
        misfits.push(misfit);
        misfit += (value - before).abs() - (value - after).abs();
    }
    misfits
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::{series, step_at};
    use super::*;

    /// Of the 120 ways to choose 3 of 10, one puts the lowest three first.
    #[test]
    fn the_score_is_exact_where_the_parts_do_not_overlap() {
        let values = [2.0, 1.0, 3.0, 9.0, 5.0, 8.0, 4.0, 10.0, 6.0, 7.0];
        let best = best_splits(&values, &ascending_positions(&values), 10).remove(0);
        assert_eq!(best.boundary, 3);
        assert!((best.score - 120_f64.ln()).abs() < 1e-12);
    }

    #[test]
    fn finds_a_slowdown_that_was_mended_and_not_an_outlier() {
        let mut values = series(1, 200, 0.02, |run| step_at(90, 0.2)(run) - step_at(104, 0.2)(run));
        values[30] = 3.0;
        assert_eq!(boundaries(&values, 9.0), [90, 104]);
    }

    #[test]
    fn finds_two_steps_in_a_series_of_one_window() {
        let values = series(2, 30, 0.02, |run| step_at(10, 0.2)(run) + step_at(20, 0.2)(run));
        assert_eq!(boundaries(&values, 9.0), [10, 20]);
    }

    #[test]
    fn constants_tiny_steps_and_tiny_series_have_one_level() {
        for values in [vec![1.0; 50], series(3, 80, 0.001, step_at(40, 0.02)), vec![1.0], Vec::new()] {
            assert!(boundaries(&values, 5.0).is_empty());
        }
    }
}
