//! The small tables that stand beside the comparisons: overall means, steps and growth.
//!
//! Each is a [`Listing`] of plain cells, and has no rows where the report has nothing of its kind.

use super::grid::{Column, Listing};
use super::table::{self, ComparisonTable, Field};
use super::{figures, prose};
use crate::compare::{Growth, Interval, Overall, Report, SCORE, Step, Verdict};
use foldhash::HashSet;

/// A listing of this many rows is still short.
const BRIEF_ROWS: usize = 12;

/// The overall means that say more than a single row does.
fn telling_overalls(report: &Report) -> Vec<&Overall> {
    let has_regressed_row = report.comparisons.iter().any(|row| row.verdict == Verdict::Regressed);
    let telling = report
        .overall
        .iter()
        .filter(|overall| overall.rows > 1 || (overall.verdict == Verdict::Regressed && !has_regressed_row));
    telling.collect()
}

pub(super) fn overall(table: &ComparisonTable<'_>) -> Listing {
    let report = table.report;
    let worse =
        report.comparisons.iter().filter(|row| matches!(row.verdict, Verdict::Regressed | Verdict::Suspect));
    let variants_with_worse_rows: HashSet<&str> = worse.map(|row| &*row.variant).collect();
    let rows = telling_overalls(report)
        .into_iter()
        .map(|overall| overall_cells(overall, variants_with_worse_rows.contains(&*overall.variant)));
    Listing {
        title: match report.unaffected().len() {
            0 => "The average of all benchmarks (geometric mean)".to_owned(),
            left_out => format!(
                "The average of the measured benchmarks, without the {left_out} left out (geometric mean)"
            ),
        },
        columns: [Field::Variant, Field::Overhead, Field::Range, Field::Verdict]
            .map(|field| table.column(field))
            .to_vec(),
        rows: rows.collect(),
    }
}

/// A good average must not be read as good news about every benchmark.
fn overall_cells(overall: &Overall, has_worse_rows: bool) -> Vec<String> {
    let verdict = match overall.verdict {
        Verdict::Regressed => {
            format!("{} >{}", table::verdict(overall.verdict, true), figures::limit(overall.limit))
        }
        Verdict::Improved | Verdict::Ok if has_worse_rows => "hides rows that look worse".to_owned(),
        verdict => verdict.name().to_owned(),
    };
    let [estimate, range] = estimate_and_range(overall.overhead);
    vec![overall.variant.to_string(), estimate, range, verdict]
}

fn estimate_and_range(interval: Interval) -> [String; 2] {
    [figures::percent(interval.estimate), figures::bounds(interval)]
}

pub(super) fn steps(table: &ComparisonTable<'_>) -> Listing {
    let mut columns = table.labels.columns();
    columns.extend([Column::text("variants"), Column::number("adds"), table.column(Field::Range)]);
    let steps = table.report.steps.iter().filter(|step| &*step.metric == SCORE);
    Listing {
        title: "What each variant adds to the one before it (this never fails the gate)".to_owned(),
        columns,
        rows: steps.map(|step| step_cells(table, step)).collect(),
    }
}

fn step_cells(table: &ComparisonTable<'_>, step: &Step) -> Vec<String> {
    let mut cells = table.labels.cells(&step.subject, &step.metric);
    cells.push(format!("{} over {}", step.variant, step.from));
    cells.extend(estimate_and_range(step.overhead));
    cells
}

pub(super) fn growth(table: &ComparisonTable<'_>) -> Listing {
    listing_of_growth(table, "Whether the overhead grows", table.report.growth.iter())
}

/// The same for a format that cannot fold a long table away. Of many rows, it keeps those that show a change.
pub(super) fn brief_growth(table: &ComparisonTable<'_>) -> Listing {
    if table.report.growth.len() <= BRIEF_ROWS {
        return growth(table);
    }
    let changes =
        table.report.growth.iter().filter(|growth| prose::Trend::of(growth) <= prose::Trend::Shrinks);
    listing_of_growth(
        table,
        "Where the overhead changes (the HTML and JSON reports have every case)",
        changes,
    )
}

fn listing_of_growth<'r>(
    table: &ComparisonTable<'r>,
    title: &str,
    rows: impl Iterator<Item = &'r Growth>,
) -> Listing {
    let columns = vec![
        Column::text("benchmark"),
        Column::text("when going"),
        Column::number("overhead"),
        Column::number("growth"),
        table.column(Field::Range),
        table.column(Field::Verdict),
    ];
    Listing {
        title: title.to_owned(),
        columns,
        rows: rows.map(|growth| growth_cells(table, growth)).collect(),
    }
}

fn growth_cells(table: &ComparisonTable<'_>, growth: &Growth) -> Vec<String> {
    let verdict = match prose::Trend::of(growth) {
        _ if growth.fails => "GROWS",
        prose::Trend::Unclear => "too noisy to tell",
        trend => trend.verb(),
    };
    let [estimate, range] = estimate_and_range(growth.growth);
    vec![
        prose::name_of_growth(table, growth),
        prose::span_of_growth(growth),
        prose::overheads_of_growth(growth).unwrap_or_default(),
        estimate,
        range,
        verdict.to_owned(),
    ]
}
