//! The third step: what two samples say of each other, or what four say of a change in an overhead.
//!
//! Evidence is an estimate with its tests. It is always turned so that positive means worse, whichever
//! way the metric runs. It knows nothing of the other rows, so it draws no verdict.

use super::noise::Noise;
use super::pairs::Pairs;
use super::sample::Sample;
use super::values::{Basis, Interval, Significance};
use crate::model::Direction;
use crate::policy::{Limit, Options, TestKind};
use crate::stats::{Estimate, Mean};
use std::sync::Arc;

/// One side of a comparison: a sample, and its noise where that can be known.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub sample: Arc<Sample>,
    pub noise: Option<Noise>,
}

/// How a second side differs from a first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contrast {
    /// The log ratio of the means or, where a mean is not positive, their difference.
    pub of_means: Estimate,
    /// The log ratio of a typical pair of turns, where the sides took short turns.
    pub typical: Option<Estimate>,
    pub is_ratio: bool,
}

impl Contrast {
    /// `None` where a side has no usable error.
    pub fn between(first: &Side, second: &Side, test: TestKind) -> Option<Self> {
        let noises = [first.noise?, second.noise?];
        let means = noises.map(|noise| noise.mean(test));
        let is_ratio = means.iter().all(|mean| mean.value > 0.0);
        let has_geometric_means = first.sample.geometric_mean.and(second.sample.geometric_mean).is_some();
        let pairs = has_geometric_means.then(|| Pairs::of(&first.sample, &second.sample)).flatten();
        let paired = pairs.as_ref().and_then(|pairs| pairs.estimate_of_means(noises[0].typical));
        let typical =
            pairs.filter(|_| paired.is_some()).and_then(|pairs| pairs.typical_estimate(noises[0].typical));
        let of_means =
            paired.unwrap_or_else(|| difference(if is_ratio { means.map(Mean::ln) } else { means }));
        of_means.se.is_finite().then_some(Self { of_means, typical, is_ratio })
    }

    /// How the ratio within the pair `after` differs from that within the pair `before`.
    pub fn of_growth(before: [&Side; 2], after: [&Side; 2], test: TestKind) -> Option<Self> {
        let [before, after] = [before, after].map(|[base, candidate]| {
            Self::between(base, candidate, test).filter(|contrast| contrast.is_ratio)
        });
        let (before, after) = before.zip(after)?;
        let typical = before.typical.zip(after.typical);
        Some(Self {
            of_means: difference([before.of_means.as_mean(), after.of_means.as_mean()]),
            typical: typical.map(|(before, after)| difference([before.as_mean(), after.as_mean()])),
            is_ratio: true,
        })
    }

    /// How the overhead that one row reports differs from that of another. Positive is worse already.
    pub fn of_overheads(before: &Evidence, after: &Evidence) -> Option<Self> {
        (before.contrast.is_ratio && after.contrast.is_ratio).then(|| Self {
            of_means: difference([before.estimate.as_mean(), after.estimate.as_mean()]),
            typical: None,
            is_ratio: true,
        })
    }

    /// The same contrast, with positive meaning worse.
    fn as_cost(self, better: Direction) -> Self {
        let sign = better.sign();
        Self {
            of_means: self.of_means.scaled(sign),
            typical: self.typical.map(|typical| typical.scaled(sign)),
            ..self
        }
    }

    /// Each estimate that is tested.
    pub fn estimates(&self) -> impl Iterator<Item = Estimate> + use<> {
        [self.of_means].into_iter().chain(self.typical)
    }
}

/// The second mean less the first.
fn difference(means: [Mean; 2]) -> Estimate {
    Estimate::contrast([-1.0, 1.0], means)
}

/// How much worse the candidate is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// By the test that decides.
    pub contrast: Contrast,
    /// The one of its estimates that is reported, and which that is.
    pub estimate: Estimate,
    pub basis: Basis,
    pub welch: Significance,
    pub pooled: Option<Significance>,
}

impl Evidence {
    /// `None` where a side has no usable error.
    pub fn between(
        base: &Side,
        candidate: &Side,
        better: Direction,
        limit: Limit,
        options: &Options,
    ) -> Option<Self> {
        let by_forks = Contrast::between(base, candidate, TestKind::Welch)?;
        let mut evidence = Self::of_contrast(by_forks, better, limit, options);
        if options.test == TestKind::Pooled {
            let contrast = Contrast::between(base, candidate, TestKind::Pooled)?.as_cost(better);
            evidence = Self { contrast, estimate: contrast.of_means, basis: Basis::Mean, ..evidence };
        }
        // The textbook test is on the raw scores, so a budget moves the base instead.
        let sign = better.sign();
        let allowance = (sign * null_value(&by_forks, limit)).exp();
        let means = [base.noise?.by_iterations, candidate.noise?.by_iterations];
        let textbook = Estimate::contrast([-sign * allowance, sign], means);
        Some(Self { pooled: Some(significance(textbook, 0.0, limit)), ..evidence })
    }

    pub fn of_contrast(contrast: Contrast, better: Direction, limit: Limit, options: &Options) -> Self {
        let contrast = contrast.as_cost(better);
        let (basis, estimate) = match contrast.typical {
            Some(typical) if is_graver(typical, contrast.of_means, limit, options.alpha) => {
                (Basis::Typical, typical)
            }
            _ => (Basis::Mean, contrast.of_means),
        };
        let welch = significance(estimate, null_value(&contrast, limit), limit);
        // Taking the graver of two tests doubles the chance of a false alarm.
        let p_adjusted = (welch.p * contrast.estimates().count() as f64).min(1.0);
        Self { contrast, estimate, basis, welch: Significance { p_adjusted, ..welch }, pooled: None }
    }

    /// The test that decides.
    pub fn test(&self, kind: TestKind) -> Significance {
        self.pooled.filter(|_| kind == TestKind::Pooled).unwrap_or(self.welch)
    }

    pub fn interval(&self, alpha: f64) -> Interval {
        interval(self.estimate, self.contrast.is_ratio, alpha)
    }
}

/// Whether the log ratio `first` speaks more for a regression than `second`. An estimate that is
/// significantly past the limit outranks one that is not. Where neither is, the one that leaves more room
/// for a regression does, so that a row is only `ok` where both estimates are.
fn is_graver(first: Estimate, second: Estimate, limit: Limit, alpha: f64) -> bool {
    let [first, second] = [first, second].map(|estimate| {
        let p = estimate.test(limit.null()).p;
        let is_alarming = estimate.value > limit.fraction.ln_1p() && p < alpha;
        (is_alarming, if is_alarming { -p } else { estimate.interval(alpha).1 })
    });
    first > second
}

/// The value that a contrast is tested against. A budget is a ratio, so it cannot apply to a difference.
fn null_value(contrast: &Contrast, limit: Limit) -> f64 {
    if contrast.is_ratio { limit.null() } else { 0.0 }
}

fn significance(estimate: Estimate, null: f64, limit: Limit) -> Significance {
    let test = estimate.test(null);
    // Under a budget only an excess counts.
    let p = if limit.is_budget && test.t <= 0.0 { 1.0 } else { test.p };
    // JSON has no infinity.
    Significance { t: test.t.clamp(f64::MIN, f64::MAX), df: test.df, p, p_adjusted: p }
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
