//! Two sides' profiles, method by method, in cost per operation.

use super::blame::UserCode;
use super::level::Levels;
use super::pair::Pair;
use super::scale;
use super::shares::{self, BASE, CANDIDATE};
use super::shift::{Shift, Totals};
use crate::model::{Quantity, Unit};

/// How many causes stand under a row.
const MOST_CAUSES: usize = 3;

/// The least part of a slowdown that a cause must account for.
const LEAST_PART: f64 = 0.05;

#[derive(Debug)]
pub(crate) struct Difference {
    pub quantity: Quantity,
    pub unit: Unit,
    /// The cost of an operation on each side, as the scores give it. Without scores, the base is 100%.
    pub base: f64,
    pub candidate: f64,
    /// The candidate's cost as the unchanged methods give it. Its methods add up to this.
    pub scaled_candidate: f64,
    /// Whether there are no scores, so that every figure is in percent of the base.
    pub is_relative: bool,
    /// Whether `base` and `candidate` are geometric means of the forks.
    pub is_geometric: bool,
    /// What grew most comes first.
    pub methods: Vec<Shift>,
}

impl Difference {
    /// `overhead` is the slowdown in time, where a verdict has established one.
    pub(super) fn of(pair: &Pair<'_, '_>, overhead: Option<f64>) -> Self {
        let summaries = pair.summaries.each_ref();
        let changed_files =
            summaries.iter().flat_map(|side| &side.forks).find_map(|fork| fork.changed_files.as_ref());
        let user_code =
            UserCode::new(&pair.sides[BASE].profiled[0].id.benchmark, summaries[BASE], changed_files);
        let methods = shares::methods(summaries, pair.samples(), &user_code);

        let levels = Levels::of(pair.sides, summaries, overhead);
        let exact_candidate = levels.candidate.filter(|_| pair.quantity() == Quantity::Allocation);
        let (scaled_candidate, scale_variance) =
            exact_candidate.map(|cost| (cost, None)).unwrap_or_else(|| {
                let ratio = scale::estimate(&methods, levels.ratio);
                (levels.base * ratio.log.exp(), Some(ratio.variance))
            });
        let candidate = levels.candidate.unwrap_or(scaled_candidate);
        let totals = Totals {
            unit: levels.unit,
            costs: [levels.base, scaled_candidate],
            scale_variance,
            growth: candidate - levels.base,
            has_sample_counts: summaries[CANDIDATE].samples().is_some(),
        };
        let shifts = methods.iter().map(|method| Shift {
            changed_file: user_code.changed_file(&method.symbol).map(str::to_owned),
            ..Shift::of(method, &totals)
        });
        let mut methods: Vec<Shift> = shifts.collect();
        methods.sort_by(|a, b| b.growth.total_cmp(&a.growth));
        Self {
            quantity: pair.quantity(),
            unit: totals.unit,
            base: levels.base,
            candidate,
            scaled_candidate,
            is_relative: levels.candidate.is_none(),
            is_geometric: levels.is_geometric,
            methods,
        }
    }

    /// The few methods that grew beyond their error, and account for a real part of the growth.
    pub fn causes(&self) -> Vec<Shift> {
        let causes = self.methods.iter().filter(|shift| shift.is_significant && shift.part > LEAST_PART);
        causes.take(MOST_CAUSES).cloned().collect()
    }
}
