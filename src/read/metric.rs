//! The rules for a benchmark's score and its secondary metrics that hold in every format.
//!
//! Each reader finds the numbers in its own way and then attaches them to an entry through this
//! module, so that a failed score and a metric's name mean the same in a log, a table and JSON.

use crate::model::{Entry, Measurement, Note, NoteCode, Unit};

/// No operation takes less than this many nanoseconds: it is a fraction of one cycle.
const SHORTEST_TIME: f64 = 0.1;

/// The note on a result whose iterations were set aside.
pub(super) fn unusable_iterations() -> Note {
    let message = "the iterations do not add up to the score (a benchmark's own output can garble them), so the score and error were used";
    Note::new(NoteCode::IterationsUnusable, message)
}

/// Gives an entry its score. Only a wrong encoding can lose a score harmlessly; `NaN` means that
/// the benchmark went wrong.
pub(super) fn set_score(entry: &mut Entry, measurement: Measurement) {
    if !measurement.approximate && measurement.score.is_none_or(|score| score < 0.0) {
        entry.failure.get_or_insert_with(|| "its score is NaN, infinite or negative".to_owned());
    } else if has_time_of_zero(&measurement) {
        entry.failure.get_or_insert_with(|| "its time is zero, so the measurement is broken".to_owned());
    }
    entry.primary = Some(measurement);
}

/// Whether the score or a whole fork took no time, and too few digits are no explanation.
fn has_time_of_zero(measurement: &Measurement) -> bool {
    let Some(nanoseconds) = measurement.unit.factor_to(&Unit::parse("ns/op")) else { return false };
    let is_zero = |fork: &Vec<f64>| fork.len() > 1 && fork.iter().all(|&time| time == 0.0);
    measurement.resolution * nanoseconds < SHORTEST_TIME
        && (measurement.score == Some(0.0) || measurement.forks.iter().any(is_zero))
}

/// A secondary result under the name that JMH 1.37 gives it; `None` for text such as `asm`.
pub(super) fn secondary(
    benchmark: &str,
    label: &str,
    measurement: Measurement,
) -> Option<(String, Measurement)> {
    let is_number = measurement.score.is_some() || measurement.approximate;
    is_number.then(|| (name(benchmark, label), measurement))
}

/// The name that JMH 1.37 gives the metric that an older version labels `label`.
///
/// `·gc.count` and `@gc.count` become `gc.count`, `method·p0.50` becomes `p0.50`, and the
/// percentile of a group's member, `member·p0.50`, becomes `member:p0.50`.
pub(super) fn name(benchmark: &str, label: &str) -> String {
    let label = label.trim().trim_start_matches(is_middle_dot);
    let percentile = label
        .rsplit_once(is_middle_dot)
        .filter(|(_, rest)| rest.starts_with("p0.") || rest.starts_with("p1."));
    let Some((owner, percentile)) = percentile else { return label.to_owned() };
    let method = benchmark.rsplit('.').next();
    match owner.trim_end_matches(is_middle_dot).rsplit(':').next() {
        Some(member) if Some(member) != method => format!("{member}:{percentile}"),
        _ => percentile.to_owned(),
    }
}

/// Whether `c` is JMH's `·`, the `@` that came before it, or what a wrong encoding made of it.
fn is_middle_dot(c: char) -> bool {
    !c.is_ascii() || matches!(c, '?' | '@')
}
