//! Finds a single fork that makes an overhead look larger than the other forks show it to be.
//!
//! Such a fork is never dropped, since one JVM in five may really be that slow. It only changes what a
//! report says of the figure.

use super::row::Comparison;
use super::sample::Sample;
use super::values::Basis;
use crate::stats::average;

/// Of two forks, neither is the odd one.
const FEWEST_FORKS: usize = 3;

/// An odd fork is further from the nearest other than this many times the span of the others, and than this
/// log ratio.
const SPANS_APART: f64 = 3.0;
const LEAST_GAP: f64 = 0.15;

/// A figure is inflated where less than this part of its log ratio is left without the odd fork.
const PART_LEFT: f64 = 0.9;

pub(crate) struct OddFork {
    pub is_of_base: bool,
    pub score: f64,
    /// The lowest and the highest of its side's other forks.
    pub others: [f64; 2],
    pub overhead_without: f64,
}

impl Comparison {
    pub(crate) fn odd_fork(&self) -> Option<OddFork> {
        let is_of_means = self.basis == Basis::Mean && self.earlier.is_none() && !self.is_within_a_byte();
        let with = self.overhead.filter(|_| is_of_means)?.estimate.ln_1p();
        let better = self.better?;
        [(&self.candidate, 1.0), (&self.base, -1.0)].into_iter().find_map(|(side, sign)| {
            let side = side.as_deref()?;
            let mut forks: Vec<f64> = side.fork_means().collect();
            forks.sort_by(f64::total_cmp);
            let (score, others) = set_apart(&forks)?;
            let shift = (level(side, others) / level(side, &forks)).ln();
            let without = with + sign * better.sign() * shift;
            (with != 0.0 && without / with < PART_LEFT).then(|| OddFork {
                is_of_base: sign < 0.0,
                score,
                others: [others[0], others[others.len() - 1]],
                overhead_without: without.exp_m1(),
            })
        })
    }
}

/// The odd one among `sorted` forks, and the others.
fn set_apart(sorted: &[f64]) -> Option<(f64, &[f64])> {
    if sorted.len() < FEWEST_FORKS || sorted[0] <= 0.0 {
        return None;
    }
    let mut ends = [sorted.split_first()?, sorted.split_last()?].into_iter();
    ends.find_map(|(&odd, others)| {
        let (low, high) = (others[0], others[others.len() - 1]);
        let gap = (odd / high).max(low / odd).ln();
        (gap > LEAST_GAP.max(SPANS_APART * (high / low).ln())).then_some((odd, others))
    })
}

/// The kind of mean that `side` is reported with, of these `forks`.
fn level(side: &Sample, forks: &[f64]) -> f64 {
    match side.geometric_mean {
        Some(_) => average(&forks.iter().map(|fork| fork.ln()).collect::<Vec<_>>()).exp(),
        None => average(forks),
    }
}
