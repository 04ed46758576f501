//! Each variant's overhead over the whole suite, as the geometric mean of its rows.
//!
//! A whole suite can slow down by less than any one row can show, so this mean can fail the gate too.

use super::draft::Draft;
use super::evidence;
use super::findings::Overall;
use super::values::Verdict;
use crate::group::group_by;
use crate::model::{SCORE, StoppingRule};
use crate::policy::Limit;
use crate::stats::Estimate;

/// `limits` has each variant's limit where no rule sets one.
pub(super) fn of_variants(
    drafts: &[Draft],
    limits: &[Limit],
    rule: Option<&StoppingRule>,
    alpha: f64,
) -> Vec<Overall> {
    let counted = drafts.iter().filter(|draft| counts(draft, limits[draft.variant], rule));
    let mut variants = group_by(counted, |draft| draft.variant);
    variants.sort_keys();
    variants.iter().filter_map(|(&variant, rows)| of_variant(rows, limits[variant], rule, alpha)).collect()
}

/// A row that a rule allows more than `usual` is left out, or its accepted overhead would fail the others.
/// So is one that a screen has not settled, since short forks must not fail the gate.
fn counts(Draft { row, evidence, .. }: &Draft, usual: Limit, rule: Option<&StoppingRule>) -> bool {
    let is_unsettled_screen = row.has_only_short_forks() && row.undecided;
    &*row.metric == SCORE
        && !row.ran_other_benchmarks()
        && !is_unsettled_screen
        && !row.limit.is_looser_than(&usual)
        && evidence.is_some_and(|evidence| evidence.contrast.is_ratio)
        && (rule.is_none() || row.forks() >= StoppingRule::FIRST_LOOK)
}

fn of_variant(rows: &[&Draft], limit: Limit, rule: Option<&StoppingRule>, alpha: f64) -> Option<Overall> {
    let estimates: Vec<Estimate> =
        rows.iter().filter_map(|draft| Some(draft.evidence?.contrast.of_means)).collect();
    let mean = Estimate::average(&estimates)?;
    // A run stops measuring a row when it looks good, which flatters the mean. So a row must confirm a gain.
    let may_improve = !limit.is_budget
        && (rule.is_none() || rows.iter().any(|draft| draft.row.verdict == Verdict::Improved));
    let allowed = limit.fraction.ln_1p();
    let verdict = match mean.interval(alpha) {
        (low, _) if low > allowed => Verdict::Regressed,
        (_, high) if high < -allowed && may_improve => Verdict::Improved,
        (_, high) if high <= allowed => Verdict::Ok,
        _ => Verdict::Inconclusive,
    };
    let overhead = evidence::interval(mean, true, alpha);
    Some(Overall { variant: rows[0].row.variant.clone(), rows: rows.len(), overhead, limit, verdict })
}
