//! The causes of a row in words: which methods hold its extra time or allocation.

use crate::compare::{Comparison, SCORE};
use crate::profile::Shift;
use crate::report::figures;
use crate::report::scale::Scale;

/// A cause that accounts for this much of a slowdown is most of it.
const MOST: f64 = 0.5;

/// A sentence or two for each cause. There are none unless both sides were profiled.
pub(super) fn sentences(row: &Comparison) -> Vec<String> {
    let explanation = &row.explanation;
    if explanation.causes.is_empty() && explanation.flame_graph.is_some() {
        let sentence = "Both sides were profiled, and no method stands out: they all grew alike, as they would on a slower machine.";
        return vec![sentence.to_owned()];
    }
    let causes = explanation.causes.iter().enumerate();
    causes.map(|(index, cause)| sentence(cause, &*row.metric == SCORE, index == 0)).collect()
}

fn sentence(cause: &Shift, row_is_of_time: bool, is_first: bool) -> String {
    let (name, amount) = (cause.name(), amount(cause));
    let is_allocation = cause.unit.is_bytes_per_op() || !cause.unit.is_primary();
    let claim = match (row_is_of_time && is_allocation, is_first) {
        (true, true) => format!("No method's time stands out, but {name} allocates more ({amount})"),
        (true, false) => format!("{name} allocates more too ({amount})"),
        (false, _) => {
            let share = if cause.part >= MOST && is_first { "Most" } else { "Part" };
            let cost = if row_is_of_time { "time" } else { "allocation" };
            format!("{share} of the extra {cost} is in {name} ({amount})")
        }
    };
    let clue = match cause.calls.as_deref() {
        Some(allocation) if allocation.starts_with("new ") => format!(", from {allocation}"),
        Some(callee) => format!(", where it calls {callee}"),
        None => String::new(),
    };
    let file =
        cause.changed_file.as_ref().map_or_else(String::new, |file| format!(" Its file, {file}, changed."));
    format!("{claim}{clue}.{file}")
}

/// `+1938 ns/op`, or `at least +12.3 ns/op`.
fn amount(cause: &Shift) -> String {
    let bound = if cause.at_least { "at least " } else { "" };
    let scale = Scale::fitting(Some(&cause.unit), [cause.growth]);
    format!("{bound}{} {}", figures::signed(scale.apply(cause.growth)), scale.unit())
}
