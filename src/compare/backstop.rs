//! Catches gross regressions that the test misses.
//!
//! One wild fork is enough to hide a threefold slowdown from a t statistic, and some rows cannot be
//! tested at all. Each backstop here asks for a change so large that noise is no explanation.

use super::row::Comparison;
use super::sample::Sample;
use crate::model::{Direction, Note, NoteCode};

/// With fewer forks than this, the best of one side is too often worse than the worst of the other.
const FEWEST_FORKS: usize = 3;

/// By what factor, beyond the limit, the candidate's best fork must cost more than the base's worst.
const FORKS_APART: f64 = 1.5;

/// By what factor, beyond the limit, an untested candidate must cost more than its base.
const SCORES_APART: f64 = 2.0;

/// The reason why this row has regressed whatever its test says, if there is one. A row about the
/// growth of an overhead has no backstop.
pub(super) fn gross_regression(row: &Comparison) -> Option<Note> {
    let (base, candidate, better) = (row.base.as_ref()?, row.candidate.as_ref()?, row.better?);
    let allowed = 1.0 + row.limit.fraction;
    if row.earlier.is_some() {
        None
    } else if better == Direction::Higher && candidate.score == Some(0.0) && base.score > Some(0.0) {
        Some(Note::new(NoteCode::BackstopZero, "its throughput fell to zero"))
    } else if are_forks_apart(base, candidate, better, FORKS_APART * allowed) {
        let factor = FORKS_APART * allowed;
        let message = format!(
            "even its best fork costs more than {factor:.2} times the base's worst, which noise does not explain"
        );
        Some(Note::new(NoteCode::BackstopForks, message))
    } else if row.welch.is_none() && are_scores_apart(row, SCORES_APART * allowed) {
        let factor = SCORES_APART * allowed;
        let message = format!("it could not be tested, but costs more than {factor:.2} times the base");
        Some(Note::new(NoteCode::BackstopRatio, message))
    } else {
        None
    }
}

fn are_forks_apart(base: &Sample, candidate: &Sample, better: Direction, factor: f64) -> bool {
    base.iterations.len().min(candidate.iterations.len()) >= FEWEST_FORKS
        && are_apart(base.fork_means(), candidate.fork_means(), better, factor)
}

/// A score that was printed as `≈ 10⁻⁴` is taken at the end of its range that is kindest to the candidate.
pub(super) fn are_scores_apart(row: &Comparison, factor: f64) -> bool {
    let [base, candidate] = [&row.base, &row.candidate].map(|sample| sample.as_ref()?.score_range());
    match (base, candidate, row.better) {
        (Some(base), Some(candidate), Some(better)) => are_apart(base, candidate, better, factor),
        _ => false,
    }
}

/// Whether the candidate's best value costs more than `factor` times the base's worst.
fn are_apart(
    base: impl IntoIterator<Item = f64>,
    candidate: impl IntoIterator<Item = f64>,
    better: Direction,
    factor: f64,
) -> bool {
    let worst = base.into_iter().map(|value| cost(value, better)).fold(0.0, f64::max);
    let best = candidate.into_iter().map(|value| cost(value, better)).fold(f64::INFINITY, f64::min);
    best > factor * worst
}

fn cost(value: f64, better: Direction) -> f64 {
    match better {
        Direction::Lower => value.max(0.0),
        Direction::Higher => value.max(0.0).recip(),
    }
}
