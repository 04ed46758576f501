//! The table of comparisons, with each row's interval drawn beside its figures.
//!
//! `rows.js` sorts and filters it by what the rows carry: `data-search` has the full name and every
//! parameter, and `data-value` has a cell's number in full precision and in a common unit. Laying out a
//! row costs a browser far more than parsing it, so where scripts run, all but the first rows start hidden.

use super::dots::Cards;
use super::forest::Axis;
use super::{PLOTTED_ROWS, breakable, class_of};
use crate::compare::{Comparison, Verdict};
use crate::model::Unit;
use crate::report::labels::{Facet, Labels};
use crate::report::prose::{self, Tone};
use crate::report::table::{self, ComparisonTable, Field};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// How many rows are shown at first, and how many more on each request.
const PAGE_OF_ROWS: usize = 200;

/// The fields in the order of the page, each with its class. What matters most is nearest the name.
const COLUMNS: [(Field, &str); 9] = [
    (Field::Variant, "variant"),
    (Field::Verdict, "verdict"),
    (Field::Overhead, "number overhead"),
    (Field::Range, "number range"),
    (Field::EarlierBase, "number earlier from"),
    (Field::EarlierCandidate, "number to"),
    (Field::Base, "number from"),
    (Field::Candidate, "number to"),
    (Field::Unit, "unit"),
];

/// Scores are sorted in whichever of these units they can be converted to.
const COMMON_UNITS: [&str; 2] = ["ns/op", "ops/s"];

struct Rows<'t, 'r> {
    table: &'t ComparisonTable<'r>,
    /// For the name, which leaves the condition to its own column.
    labels: Labels<'r>,
    has_conditions: bool,
    columns: Vec<(Field, &'static str)>,
    axis: Axis,
    cards: &'t Cards<'t, 'r>,
}

/// `ordered` are all the rows, the gravest first.
pub(super) fn section<'r>(
    table: &ComparisonTable<'r>,
    ordered: &[&Comparison],
    cards: &Cards<'_, 'r>,
) -> Markup {
    let fields = table.fields();
    let rows = Rows {
        table,
        labels: table.labels.without(&[Facet::Condition]),
        has_conditions: table.labels.varies_in(&Facet::Condition),
        columns: COLUMNS
            .into_iter()
            .filter(|(field, _)| fields.contains(field) || *field == Field::Unit)
            .collect(),
        axis: Axis::of(&ordered[..ordered.len().min(PLOTTED_ROWS)]),
        cards,
    };
    html! {
        section {
            h2 { "All comparisons" }
            (filters(ordered))
            table #rows data-page=(PAGE_OF_ROWS) rules="rows" cellpadding="4" {
                (rows.head())
                tbody { @for (index, row) in ordered.iter().enumerate() { (rows.row(row, index)) } }
            }
            p { button #more type="button" hidden { "Show more rows" } }
            p.muted {
                (prose::legend(table).join(" "))
                " Each bar is the likely range, on a logarithmic scale, and the dashed line is the row's limit."
                @if ordered.len() > PLOTTED_ROWS { " Only the first " (PLOTTED_ROWS) " rows have plots." }
            }
        }
    }
}

fn filters(rows: &[&Comparison]) -> Markup {
    let verdicts: BTreeSet<Verdict> = rows.iter().map(|row| row.verdict).collect();
    html! {
        p #filters hidden {
            input #search type="search" autocomplete="off" placeholder="Name or size=1000" aria-label="Filter rows";
            select #verdict autocomplete="off" aria-label="Verdict" {
                option value="" { "any verdict" }
                @for verdict in verdicts { option { (verdict.name()) } }
            }
            label { input #attention type="checkbox" autocomplete="off"; "Only rows that need attention" }
            span #count .muted role="status" {}
        }
    }
}

impl Rows<'_, '_> {
    fn head(&self) -> Markup {
        html! {
            thead { tr {
                th.name scope="col" { "benchmark" }
                @if self.has_conditions { th.variant scope="col" { "condition" } }
                @for &(field, class) in &self.columns {
                    th class=(class) scope="col" { (self.table.column(field).head) }
                    @if field == Field::Overhead { th.plot scope="col" aria-label="plot" { (self.axis.scale()) } }
                }
            } }
        }
    }

    fn row(&self, row: &Comparison, index: usize) -> Markup {
        let tone = class_of(Tone::of_row(row));
        html! {
            tr.later[index >= PAGE_OF_ROWS] data-verdict=(row.verdict.name()) data-attention[table::needs_attention(row)]
                data-search=(search_terms(row)) {
                td.name { (self.name(row, index)) @for detail in prose::row_details(row) { div.detail { (detail) } } }
                @if self.has_conditions { td.variant { (row.condition().unwrap_or_default()) } }
                @for &(field, class) in &self.columns {
                    td class=(class) data-value=[self.sort_value(field, row, index).map(|value| format!("{value:?}"))] {
                        @if field == Field::Verdict {
                            b class=(tone) { (table::verdict_of(row)) }
                            @let remark = self.table.cell(Field::Remark, row);
                            @if !remark.is_empty() { " " small { (remark) } }
                        } @else {
                            (self.table.cell(field, row))
                        }
                    }
                    @if field == Field::Overhead { td.plot.(tone) { @if index < PLOTTED_ROWS { (self.axis.plot(row)) } } }
                }
            }
        }
    }

    /// The name links to the plot of the row's forks, where it has one.
    fn name(&self, row: &Comparison, index: usize) -> Markup {
        let phrases = self.labels.phrases(&row.subject, &row.metric);
        let benchmark = self.labels.benchmark(&row.subject);
        // Far down a long table, neat breaks are not worth the time that a browser takes to parse them.
        let benchmark = if index < PLOTTED_ROWS {
            breakable(benchmark)
        } else {
            html! { (benchmark) }
        };
        html! {
            span {
                @match self.cards.anchor_of(row) {
                    Some(anchor) => a href={ "#" (anchor) } { (benchmark) },
                    None => (benchmark),
                }
                @if !phrases.is_empty() { " " small { (phrases.join(" ")) } }
            }
        }
    }

    /// `index` is the row's place in the order of gravity.
    fn sort_value(&self, field: Field, row: &Comparison, index: usize) -> Option<f64> {
        let value = match field {
            Field::Verdict => Some(index as f64),
            Field::Overhead | Field::Range if row.is_within_a_byte() => Some(0.0),
            // A change from nothing at all is larger than any percentage.
            Field::Overhead | Field::Range if row.overhead.is_none() => {
                row.difference.map(|difference| f64::MAX.copysign(difference.estimate))
            }
            Field::Overhead => row.overhead.map(|overhead| overhead.estimate),
            Field::Range => row.overhead?.low,
            _ => Some(table::sample_in(field, row)?.level()? * factor_to_common_unit(row.unit.as_ref()?)),
        };
        value.filter(|value| value.is_finite())
    }
}

fn factor_to_common_unit(unit: &Unit) -> f64 {
    COMMON_UNITS.iter().find_map(|common| unit.factor_to(&Unit::parse(common))).unwrap_or(1.0)
}

/// All that a user may know a row by, including what every row shares and the table leaves out.
fn search_terms(row: &Comparison) -> String {
    let mut terms = vec![row.benchmark().to_owned()];
    terms.extend(row.params().map(|(name, value)| format!("{name}={value}")));
    terms.extend(row.threads().map(|threads| format!("threads={threads}")));
    terms.extend(row.subject.nmt.map(|mode| format!("NMT={}", mode.name())));
    terms.extend([row.mode(), row.metric(), row.variant()].map(str::to_owned));
    terms.extend(row.condition().map(str::to_owned).into_iter().chain(row.subject.setup.clone()));
    terms.join(" ")
}
