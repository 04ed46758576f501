//! How one method's cost per operation moved, and whether that is more than noise.

use super::scale::JVM_VARIATION;
use super::shares::{BASE, CANDIDATE, Method, Share};
use super::summary::is_unnamed;
use crate::model::Unit;

/// The normal quantile of a 95% interval.
const Z_95: f64 = 1.959_963_984_540_054;

/// A change counts from this many standard deviations on. It is more than two, because every method
/// in a profile gets a chance to exceed it.
const Z_SIGNIFICANT: f64 = 3.0;

/// From this share on, a method's share hardly moves whatever happens to its cost.
const DOMINANT_SHARE: f64 = 0.85;

/// A library method is named as the clue if it accounts for this much of its caller's growth.
const PART_OF_CLUE: f64 = 0.4;

#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub symbol: String,
    /// The compiler tier or the library, which only perfasm tells.
    pub source: String,
    pub unit: Unit,
    /// `None` where the side's list was cut above this method: its cost is unknown, not zero.
    pub base: Option<f64>,
    pub candidate: Option<f64>,
    /// The change. Where a side is not fully known, it is the smallest that is certain.
    pub growth: f64,
    /// Whether `growth` is such a bound.
    pub at_least: bool,
    /// Half the 95% interval of `growth`. `None` where the profiler does not count its samples.
    pub error: Option<f64>,
    /// The library method in which much of the growth lies, or as in `new byte[]` the allocation.
    pub calls: Option<String>,
    /// The file that holds the method, if git says that it changed.
    pub changed_file: Option<String>,
    /// The fraction of the whole benchmark's growth that it accounts for, from 0 to 1.
    pub part: f64,
    /// Whether the change is too large to be noise.
    pub is_significant: bool,
}

/// What turns the shares of the two sides into costs per operation.
pub(super) struct Totals {
    pub unit: Unit,
    /// The cost of a whole operation on each side.
    pub costs: [f64; 2],
    /// The variance of the logarithm of their ratio. It is `None` where both were counted exactly.
    pub scale_variance: Option<f64>,
    /// How much the whole grew according to the scores.
    pub growth: f64,
    pub has_sample_counts: bool,
}

impl Shift {
    pub(super) fn of(method: &Method<'_>, totals: &Totals) -> Self {
        let [base, candidate] = method.shares;
        let [base_total, candidate_total] = totals.costs;
        let listed_growth = candidate.listed * candidate_total - base.listed * base_total;
        let least = listed_growth - base.slack * base_total;
        let growth = least.max(0.0).min(listed_growth + candidate.slack * candidate_total);
        let variance = variance(base) * base_total.powi(2)
            + variance(candidate) * candidate_total.powi(2)
            + totals.scale_variance.unwrap_or(0.0) * (candidate.listed * candidate_total).powi(2);
        let stands_out = totals.scale_variance.is_none() || stands_out(base, candidate);
        Self {
            symbol: method.symbol.clone().into_owned(),
            source: method.source.to_owned(),
            unit: totals.unit.clone(),
            base: known_cost(base, base_total),
            candidate: known_cost(candidate, candidate_total),
            growth,
            at_least: base.slack + candidate.slack > 0.0,
            error: totals.has_sample_counts.then(|| Z_95 * variance.sqrt()),
            calls: clue(method, totals, growth),
            changed_file: None,
            part: if totals.growth > 0.0 {
                (growth / totals.growth).clamp(0.0, 1.0)
            } else {
                f64::from(growth > 0.0)
            },
            is_significant: stands_out && growth.abs() > Z_SIGNIFICANT * variance.sqrt(),
        }
    }

    /// The symbol, with its source where it has no name.
    pub fn name(&self) -> String {
        if is_unnamed(&self.symbol) && !self.source.is_empty() {
            format!("{} in {}", self.symbol, self.source)
        } else {
            self.symbol.clone()
        }
    }
}

fn known_cost(share: Share, total: f64) -> Option<f64> {
    (share.listed > 0.0 || share.slack == 0.0).then_some(share.listed * total)
}

/// The variance of a share: what the samples and the JVM usually cause, or what the forks show if
/// that is more.
fn variance(share: Share) -> f64 {
    // A cost that moves by a fraction moves its share p by p(1 - p) times that. Each side has half.
    let of_jvm = (JVM_VARIATION * share.listed * (1.0 - share.listed)).powi(2) / 2.0;
    share.fork_variance.max(share.sampling_variance + of_jvm)
}

/// Whether the profiles themselves set this method apart. One whose share stays the same only follows
/// the whole, as every method does on a slower machine and as background threads always do.
fn stands_out(base: Share, candidate: Share) -> bool {
    let moved = (candidate.listed - base.listed).abs() > Z_95 * (variance(base) + variance(candidate)).sqrt();
    moved || base.listed.max(candidate.listed) >= DOMINANT_SHARE
}

fn clue(method: &Method<'_>, totals: &Totals, growth: f64) -> Option<String> {
    let growths = method.callees.iter().map(|(name, shares)| {
        (*name, shares[CANDIDATE] * totals.costs[CANDIDATE] - shares[BASE] * totals.costs[BASE])
    });
    let (name, largest) = growths.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (growth > 0.0 && largest >= PART_OF_CLUE * growth).then(|| name.to_owned())
}
