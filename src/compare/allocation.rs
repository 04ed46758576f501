//! Points out a clear change in allocation that the user did not ask to compare.
//!
//! Whoever runs JMH with `-prof gc` would want to know that a change allocates a third more. It only
//! informs: allocation fails the gate where `--metric` names it, and then it has rows of its own.

use super::draft::Draft;
use super::evidence::Evidence;
use super::metric::{Metric, Sampler};
use super::values::{AllocationChange, HARNESS_NOISE, Verdict};
use super::verdict;
use crate::model::{Direction, SCORE};
use crate::pairing::{Case, Pairing};
use crate::policy::Limit;

/// JMH's name for the bytes that one operation allocates.
pub(crate) const BYTES_PER_OPERATION: &str = "gc.alloc.rate.norm";

/// Marks the row of each score whose allocation surely changed by more than the threshold.
pub(super) fn point_out_changes(drafts: &mut [Draft], pairing: &Pairing<'_>, sampler: &Sampler<'_>) {
    let options = sampler.options;
    if options.metrics.iter().any(|metric| metric == BYTES_PER_OPERATION) {
        return;
    }
    let limit = Limit::threshold(options.threshold);
    let mut found: Vec<(&mut Draft, [f64; 2], Evidence)> = Vec::new();
    for drafts_of_case in drafts.chunk_by_mut(|first, second| first.case == second.case) {
        let Some(metric) = allocation_of(&pairing.cases[drafts_of_case[0].case], sampler) else { continue };
        for draft in drafts_of_case.iter_mut().filter(|draft| compares_two_scores(draft)) {
            let sides = [pairing.base, draft.variant].map(|variant| metric.present.get(variant).side);
            if let [Some(base), Some(candidate)] = sides
                && let Some((base_bytes, candidate_bytes)) = base.sample.level().zip(candidate.sample.level())
                && let Some(evidence) = Evidence::between(&base, &candidate, Direction::Lower, limit, options)
            {
                found.push((draft, [base_bytes, candidate_bytes], evidence));
            }
        }
    }
    verdict::adjust_for_rows(
        &mut found.iter_mut().map(|(_, _, evidence)| evidence).collect::<Vec<_>>(),
        options.correction,
    );
    for (draft, [base, candidate], evidence) in found {
        let is_clear = matches!(
            verdict::of_evidence(&evidence, limit, None, options),
            Verdict::Regressed | Verdict::Improved
        );
        if is_clear && (candidate - base).abs() >= HARNESS_NOISE {
            let has_ratio = evidence.contrast.is_ratio && base.min(candidate) >= HARNESS_NOISE;
            draft.row.allocation = Some(AllocationChange {
                base,
                candidate,
                overhead: has_ratio.then(|| evidence.interval(options.alpha)),
            });
        }
    }
}

/// The bytes an operation in each variant of a case, or `None` where no variant ran with `-prof gc`.
fn allocation_of<'a>(case: &Case<'a>, sampler: &Sampler<'_>) -> Option<Metric<'a>> {
    let is_recorded = case.cells.iter().any(|cell| cell.runs[0].secondary(BYTES_PER_OPERATION).is_some());
    is_recorded.then(|| sampler.metric(case, &BYTES_PER_OPERATION.into()).ok())?
}

fn compares_two_scores(draft: &Draft) -> bool {
    &*draft.row.metric == SCORE && draft.row.earlier.is_none() && draft.sides.iter().all(Option::is_some)
}
