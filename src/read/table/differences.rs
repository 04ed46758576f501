//! Finds a column of a side-by-side table that is computed from two others.
//!
//! Such a column can have any heading, in any language, and a difference even has the scores' unit. Taken
//! for a third side, it would be reported as several times slower or faster than the base.

use super::row::Row;
use crate::group::{OrderedSet, group_by};
use crate::model::side;
use crate::read::unread::Unread;

/// A table with more sides than this is not searched, since each pair of them would be tried.
const MOST_SIDES: usize = 12;

/// Drops the rows of each column that is a difference or a ratio on every line. With a single line that
/// may be chance, and the column is then reported as not read.
pub(super) fn drop_computed_columns(rows: &mut Vec<(Row, u64)>, unread: &mut Vec<Unread>) {
    let sides: OrderedSet<String> = rows.iter().filter_map(|(row, _)| row.side.clone()).collect();
    if !(3..=MOST_SIDES).contains(&sides.len()) {
        return;
    }
    let lines: Vec<Vec<&Row>> = group_by(rows.iter(), |(_, line)| *line)
        .into_values()
        .map(|rows| rows.into_iter().map(|(row, _)| row).collect())
        .collect();
    let may_be_computed =
        |label: &str| side::role(label).is_none() && !label.contains(|c: char| c.is_ascii_digit());
    let computed: Vec<&String> = (2..sides.len())
        .filter(|&third| may_be_computed(&sides[third]))
        .filter(|&third| {
            let mut pairs = (0..third).flat_map(|second| (0..second).map(move |first| (first, second)));
            pairs.any(|(first, second)| is_computed(&lines, [&sides[first], &sides[second], &sides[third]]))
        })
        .map(|third| &sides[third])
        .collect();
    if let (Some(label), [_]) = (computed.first(), &lines[..]) {
        let cause = format!(
            "the column {label:?} may be a side, or be computed from two others; rename or remove it"
        );
        unread.push(Unread { line: rows[0].1, cause, scores: Vec::new() });
    }
    rows.retain(|(row, _)| row.side.as_ref().is_none_or(|side| !computed.contains(&side)));
}

/// Whether one formula gives the third of these sides from the first two, on each line that has all three.
fn is_computed(lines: &[Vec<&Row>], sides: [&str; 3]) -> bool {
    let formulas: [fn(f64, f64) -> f64; 5] = [
        |first, second| (second - first).abs(),
        |first, second| second / first,
        |first, second| first / second,
        |first, second| 100.0 * (second - first).abs() / first,
        |first, second| 100.0 * second / first,
    ];
    let complete: Vec<[&Row; 3]> = lines
        .iter()
        .filter_map(|line| {
            let [first, second, third] =
                sides.map(|side| line.iter().copied().find(|row| row.side.as_deref() == Some(side)));
            Some([first?, second?, third?])
        })
        .collect();
    !complete.is_empty()
        && formulas.into_iter().any(|formula| complete.iter().all(|&rows| fits(formula, rows) == Some(true)))
}

/// Whether the formula gives the third score, as nearly as the digits of all three allow.
fn fits(formula: fn(f64, f64) -> f64, rows: [&Row; 3]) -> Option<bool> {
    let result = &rows[2].measurement;
    let first = rows[0].measurement.converted(&result.unit)?;
    let second = rows[1].measurement.converted(&result.unit)?;
    let exact = formula(first.score?, second.score?);
    let moved = formula(first.score? - first.resolution / 2.0, second.score? + second.resolution / 2.0);
    let allowed = (moved - exact).abs() + result.resolution;
    Some(result.error.is_none() && (result.score? - exact).abs() <= allowed)
}
