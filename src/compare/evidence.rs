//! What two sides, or four, say of each other before any verdict is drawn.

use super::findings::{Interval, Significance};
use super::side::Side;
use crate::model::Direction;
use crate::policy::{Limit, Options, TestKind};
use crate::stats::{Estimate, Mean, Test, paired_log_ratio};

/// How much worse the candidate is. Positive is always worse.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    /// By the test that decides: a log ratio or, where a mean is not positive, a difference.
    pub estimate: Estimate,
    pub is_ratio: bool,
    pub welch: Significance,
    pub pooled: Option<Significance>,
}

/// A log ratio as an overhead. One too large for a number is as good as the largest.
pub(super) fn overhead(log_ratio: f64) -> f64 {
    log_ratio.exp_m1().min(f64::MAX)
}

/// The estimate and its interval, as overheads where it is a log ratio.
pub(super) fn interval(estimate: Estimate, is_ratio: bool, alpha: f64) -> Interval {
    let (low, high) = estimate.interval(alpha);
    let [estimate, low, high] =
        [estimate.value, low, high].map(|end| if is_ratio { overhead(end) } else { end });
    Interval { estimate, low: Some(low), high: Some(high) }
}

/// Under a budget only an excess counts.
fn within_limit(test: Test, limit: Limit) -> Significance {
    Test { p: if limit.is_budget && test.t <= 0.0 { 1.0 } else { test.p }, ..test }.into()
}

/// ln(second/first) where both means are positive, and else their difference.
fn contrast(first: &Side, second: &Side, kind: TestKind) -> Option<(Estimate, bool)> {
    let means = [first.mean(kind)?, second.mean(kind)?];
    let is_ratio = means.iter().all(|mean| mean.value > 0.0);
    let is_paired = kind == TestKind::Welch && first.geometric_mean.and(second.geometric_mean).is_some();
    let paired =
        is_paired.then(|| paired_log_ratio(&first.iterations, &second.iterations, first.noise)).flatten();
    let estimate = paired.unwrap_or_else(|| {
        Estimate::contrast([-1.0, 1.0], if is_ratio { means.map(Mean::ln) } else { means })
    });
    estimate.se.is_finite().then_some((estimate, is_ratio))
}

impl Evidence {
    /// `None` where a side has no usable error.
    pub fn of(
        base: &Side,
        candidate: &Side,
        better: Direction,
        limit: Limit,
        options: &Options,
    ) -> Option<Self> {
        let sign = better.sign();
        let (welch, is_ratio) = contrast(base, candidate, TestKind::Welch)?;
        let null = if is_ratio { limit.null() } else { 0.0 };
        // The textbook test is on the raw scores, so a budget moves the base instead.
        let pooled =
            Estimate::contrast([-sign * (sign * null).exp(), sign], [base.pooled?, candidate.pooled?]);
        let deciding = if options.test == TestKind::Pooled {
            contrast(base, candidate, TestKind::Pooled)?.0
        } else {
            welch
        };
        Some(Self {
            estimate: deciding.scaled(sign),
            is_ratio,
            welch: within_limit(welch.scaled(sign).test(null), limit),
            pooled: Some(within_limit(pooled.test(0.0), limit)),
        })
    }

    /// The overhead now, less the same overhead before. Each pair is a base and its candidate.
    pub fn of_growth(
        now: [&Side; 2],
        before: [&Side; 2],
        better: Direction,
        limit: Limit,
        options: &Options,
    ) -> Option<Self> {
        let ratio = |[base, candidate]: [&Side; 2]| {
            contrast(base, candidate, options.test).filter(|(_, is_ratio)| *is_ratio)
        };
        let overheads = [ratio(before)?, ratio(now)?].map(|(estimate, _)| estimate.as_mean());
        let estimate = Estimate::contrast([-1.0, 1.0], overheads).scaled(better.sign());
        Some(Self {
            estimate,
            is_ratio: true,
            welch: within_limit(estimate.test(limit.null()), limit),
            pooled: None,
        })
    }
}
