//! What is searched for: one metric of one case that is worse at the bad end.

use super::rounds;
use super::search::CONFIRMATION_ALPHA;
use crate::compare::{Basis, Comparison, Interval, Pairs, Report, Sample, Subject};
use crate::measure::Lengths;
use crate::model::{Direction, Stage, Unit};
use crate::stats::average;
use std::sync::Arc;

/// The ratios of typical turns are the less noisy ones, but they miss rare stalls. They are used if
/// they show at least this share of the slowdown in the means.
const SHARE_SEEN_IN_TYPICAL_TURNS: f64 = 0.75;

/// A metric that can be zero has no logarithm, so this share of its larger level is added to it.
const OFFSET_SHARE: f64 = 0.1;

/// The offset of allocation. Less than a byte for each operation is JMH's own doing.
const OFFSET_BYTES: f64 = 1.0;

#[derive(Clone)]
pub(super) struct Target {
    pub subject: Arc<Subject>,
    metric: Arc<str>,
    is_higher_better: bool,
    basis: Basis,
    offset: f64,
    /// The logarithm of the slowdown that the gate would let pass.
    pub smallest_step: f64,
    /// The forks that it is measured with.
    pub lengths: Lengths,
}

impl Target {
    /// The target for a row that regressed between the two ends.
    pub fn of(row: &Comparison) -> Self {
        let levels = [&row.base, &row.candidate].into_iter().flatten().filter_map(|sample| sample.score);
        let has_zeros = [&row.base, &row.candidate].into_iter().flatten().any(|sample| has_zero(sample));
        let offset = if row.unit.as_ref().is_some_and(Unit::is_bytes_per_op) {
            OFFSET_BYTES
        } else if has_zeros {
            OFFSET_SHARE * levels.fold(0.0, f64::max)
        } else {
            0.0
        };
        let (subject, metric) = (row.subject.clone(), row.metric.clone());
        let smallest_step = row.limit.fraction.ln_1p();
        let is_higher_better = row.better == Some(Direction::Higher);
        let lengths = if row.stage == Some(Stage::Confirm) { Lengths::Confirm } else { Lengths::Own };
        let mut target =
            Self { subject, metric, is_higher_better, basis: Basis::Mean, offset, smallest_step, lengths };
        let in_means = average(&target.rounds(row));
        target.basis = Basis::Typical;
        if row.basis == Basis::Mean && average(&target.rounds(row)) < SHARE_SEEN_IN_TYPICAL_TURNS * in_means {
            target.basis = Basis::Mean;
        }
        target
    }

    /// The same with short forks, if the ends were screened.
    pub fn in_short_forks(&self) -> Option<Self> {
        (self.lengths == Lengths::Confirm).then(|| Self { lengths: Lengths::Screen, ..self.clone() })
    }

    /// The row of `report` that is about this target.
    pub fn row_in(&self, report: Report) -> Option<Comparison> {
        report.comparisons.into_iter().find(|row| row.subject == self.subject && row.metric == self.metric)
    }

    /// For each round behind `row`, the logarithm of how much worse its candidate did.
    pub fn rounds(&self, row: &Comparison) -> Vec<f64> {
        let (Some(base), Some(candidate)) = (&row.base, &row.candidate) else { return Vec::new() };
        let Some(pairs) = Pairs::of(base, candidate) else { return Vec::new() };
        let ratios = if self.offset > 0.0 {
            let means = base.fork_means().zip(candidate.fork_means());
            means.map(|(base, candidate)| ((candidate + self.offset) / (base + self.offset)).ln()).collect()
        } else {
            let typical = pairs.typical_log_ratios().filter(|_| self.basis == Basis::Typical);
            typical.unwrap_or_else(|| pairs.log_ratios_of_means())
        };
        let sign = if self.is_higher_better { -1.0 } else { 1.0 };
        ratios.into_iter().take_while(|ratio| ratio.is_finite()).map(|ratio| sign * ratio).collect()
    }

    /// The overhead in `row`, by the test with which a culprit is confirmed.
    pub fn overhead(&self, row: &Comparison) -> Option<Interval> {
        // An offset serves the search, but would distort the figure.
        let estimate = rounds::estimate(&self.rounds(row)).filter(|_| self.offset == 0.0);
        let Some(estimate) = estimate else { return row.overhead };
        let (low, high) = estimate.interval(CONFIRMATION_ALPHA);
        Some(Interval {
            estimate: estimate.value.exp_m1(),
            low: Some(low.exp_m1()),
            high: Some(high.exp_m1()),
        })
    }
}

fn has_zero(sample: &Sample) -> bool {
    sample.fork_means().any(|mean| mean <= 0.0)
}
