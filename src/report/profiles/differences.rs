//! The text that says where the cost of one case moved: a conclusion, and then a table of methods.

use crate::model::Quantity;
use crate::profile::{Difference, Moved, Shift};
use crate::report::figures;
use crate::report::grid::{self, Column, Grid};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// A difference between the scores and the unchanged methods is mentioned from this fraction on.
const NOTABLE_DISAGREEMENT: f64 = 0.05;

pub(super) fn write(page: &mut String, moved: &Moved, top: usize, width: usize) {
    grid::paragraph(page, "", &conclusion(moved), Style::new(), width);

    let mut largest: Vec<&Shift> = moved.difference.methods.iter().collect();
    largest.sort_by(|a, b| {
        b.is_significant.cmp(&a.is_significant).then(b.growth.abs().total_cmp(&a.growth.abs()))
    });
    largest.truncate(top);
    largest.sort_by(|a, b| b.growth.total_cmp(&a.growth));
    let rows: Vec<[String; 5]> = largest.into_iter().map(row).collect();

    let mut columns = ["base", "candidate", "change (95% error)"].map(Column::number).to_vec();
    columns.extend(["", "method"].map(Column::text));
    let grid = Grid::new(columns, &rows);
    grid.head(page, Style::new());
    for [base, candidate, change, verdict, method] in &rows {
        let mut line = String::new();
        grid.row(&mut line, [base, candidate, change, verdict, method], |_| Style::new());
        // A name that does not fit stands whole on a line of its own.
        if line.trim_end().width() > width {
            line.clear();
            grid.row(&mut line, [base, candidate, change, verdict], |_| Style::new());
            line.extend(["    ", &grid::printable(method), "\n"]);
        }
        page.push_str(&line);
    }
}

fn conclusion(Moved { id, condition, baseline, variant, difference }: &Moved) -> String {
    let Difference { quantity, unit, base, candidate, scaled_candidate, .. } = difference;
    let id = condition.as_ref().map_or_else(|| id.to_string(), |condition| format!("{id} ({condition})"));
    let noun = if *quantity == Quantity::Allocation { "allocation" } else { "time" };
    let mut text = match difference.causes().first() {
        Some(cause) => {
            let clue = cause.calls.as_ref().map_or_else(String::new, |callee| format!(", through {callee}"));
            format!("{id}: the {noun} grew most in {}{clue}.", cause.name())
        }
        None => format!("{id}: no method's {noun} clearly grew."),
    };
    if difference.is_relative {
        text += &format!(
            " There is no figure for the {noun} per operation, so those for {variant} (candidate) are in percent of \
             all the {noun} of {baseline} (base)."
        );
        return text;
    }
    let [base_text, candidate_text, scaled_text] =
        [base, candidate, scaled_candidate].map(|cost| figures::number(*cost, 0.0));
    text += &format!(
        " The whole went from {base_text} {unit} in {baseline} (base) to {candidate_text} in {variant} (candidate)."
    );
    if difference.is_geometric {
        text += " Both are geometric means of the forks.";
    }
    if (scaled_candidate - candidate).abs() > NOTABLE_DISAGREEMENT * candidate {
        text += &format!(
            " The methods that did not change put the candidate at {scaled_text}, and the table follows them."
        );
    }
    text
}

fn row(shift: &Shift) -> [String; 5] {
    let [base, candidate] =
        [shift.base, shift.candidate].map(|cost| cost.map_or_else(|| "unlisted".to_owned(), unsigned));
    let bound = if shift.at_least && shift.growth != 0.0 { "at least " } else { "" };
    let error = shift.error.map_or_else(String::new, |error| format!(" (+/-{})", unsigned(error)));
    let verdict = match shift.is_significant {
        true if shift.growth > 0.0 => "grew",
        true => "shrank",
        false => "",
    };
    [
        base,
        candidate,
        format!("{bound}{}{error}", figures::signed(shift.growth)),
        verdict.to_owned(),
        shift.name(),
    ]
}

fn unsigned(value: f64) -> String {
    figures::signed(value).trim_start_matches('+').to_owned()
}
