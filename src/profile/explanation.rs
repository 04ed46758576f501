//! Why a row regressed, as far as the profiles of its two sides tell.

use super::level::is_allocation_metric;
use super::pair::{Pair, Side};
use super::{Difference, FlameGraph, Shift};
use crate::model::{Note, NoteCode, Profile, Quantity, SCORE};
use crate::pairing::Cell;
use crate::parallel;

/// Allocation is offered as the cause of a slowdown only if it grew by this fraction, and by at least
/// the smallest object. Less is what a profiler allocates itself.
const LEAST_ALLOCATION_GROWTH: f64 = 0.1;
const SMALLEST_OBJECT_BYTES: f64 = 8.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Explanation {
    /// The few methods that account for the regression, the largest first. They are in the row's
    /// quantity, but for a slowdown that shows only in what is allocated: then they are in `B/op`.
    pub causes: Vec<Shift>,
    /// Present wherever two profiles were compared, even if no method stood out.
    pub flame_graph: Option<Box<FlameGraph>>,
    /// Which profiles could not be read.
    pub notes: Vec<Note>,
}

impl Explanation {
    /// What a profile must have sampled to explain a metric. Of most metrics no profile tells anything.
    pub fn quantity_of(metric: &str) -> Option<Quantity> {
        match metric {
            SCORE => Some(Quantity::Time),
            _ => is_allocation_metric(metric).then_some(Quantity::Allocation),
        }
    }

    /// Explains the change in `metric`. It is empty unless both sides were profiled.
    ///
    /// `overhead` is the row's, where its verdict is that it regressed. If one method holds all the
    /// time then the two profiles look alike, and only that verdict tells a longer loop from noise.
    pub fn of_row(base: &Cell<'_>, candidate: &Cell<'_>, metric: &str, overhead: Option<f64>) -> Self {
        Self::of_sides(&base.into(), &candidate.into(), metric, overhead)
    }

    pub fn of_sides(base: &Side<'_>, candidate: &Side<'_>, metric: &str, overhead: Option<f64>) -> Self {
        let Some(quantity) = Self::quantity_of(metric) else { return Self::default() };
        let profiles = base.profiles().chain(candidate.profiles());
        let mut explanation = Self { notes: read_files(profiles), ..Self::default() };
        for pair in Pair::all(base, candidate) {
            if quantity == Quantity::Allocation && pair.quantity() != quantity {
                continue;
            }
            let difference = Difference::of(&pair, overhead);
            // The Flight Recorder cannot see time inside the JVM, such as that of filling in an exception's
            // stack trace. What the same code allocates often gives it away.
            if pair.quantity() != quantity && !allocates_clearly_more(&difference) {
                continue;
            }
            explanation.causes = difference.causes();
            if explanation.flame_graph.is_none() || !explanation.causes.is_empty() {
                explanation.flame_graph = Some(Box::new(FlameGraph::of(&pair, &difference)));
            }
            if !explanation.causes.is_empty() {
                break;
            }
        }
        explanation
    }
}

fn allocates_clearly_more(difference: &Difference) -> bool {
    difference.candidate - difference.base
        >= (LEAST_ALLOCATION_GROWTH * difference.base).max(SMALLEST_OBJECT_BYTES)
}

/// Reads the files behind any placeholders, side by side, and tells which could not be read.
pub(super) fn read_files<'a>(profiles: impl Iterator<Item = &'a Profile>) -> Vec<Note> {
    let placeholders: Vec<&Profile> = profiles.filter(|profile| profile.file.is_some()).collect();
    let failures = parallel::map(placeholders, |profile| profile.contents().err()).into_iter().flatten();
    failures.map(|reason| Note::new(NoteCode::NoProfile, reason.to_owned())).collect()
}
