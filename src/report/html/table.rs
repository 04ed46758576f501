//! The page's tables. `script.js` sorts and filters them.

use super::tone;
use crate::compare::{Comparison, Verdict};
use crate::report::grid::Column;
use crate::report::sheet::{self, Sheet};
use maud::{Markup, html};
use std::collections::BTreeSet;

fn head(columns: &[Column]) -> Markup {
    html! { thead { tr { @for column in columns { th.number[column.is_number] scope="col" { button type="button" { (column.head) } } } } } }
}

pub(super) fn comparisons(sheet: &Sheet<'_>) -> Markup {
    let (rows, mut columns) = (&sheet.report.comparisons, sheet.columns());
    columns.push(Column::text("verdict"));
    let verdicts: BTreeSet<Verdict> = rows.iter().map(|row| row.verdict).collect();
    html! {
        section {
            h2 { "All comparisons" }
            p #filters hidden {
                input #search type="search" placeholder="Filter rows" aria-label="Filter rows";
                select #verdict aria-label="Verdict" {
                    option value="" { "any verdict" }
                    @for verdict in verdicts { option { (verdict.name()) } }
                }
                span #count .muted role="status" {}
            }
            div.scroll { table #rows .sortable { (head(&columns)) tbody { @for own in rows { (row(sheet, &columns, own)) } } } }
        }
    }
}

fn row(sheet: &Sheet<'_>, columns: &[Column], row: &Comparison) -> Markup {
    html! {
        tr data-verdict=(row.verdict.name()) {
            @for (index, (cell, column)) in sheet.cells(row).iter().zip(columns).enumerate() {
                td.number[column.is_number] {
                    (cell)
                    @if index == 0 { @for detail in sheet::details(row) { div.detail { (detail) } } }
                }
            }
            td data-rank=(row.verdict as u8) {
                span.(tone(row.verdict, row.fails)) { (sheet::verdict(row.verdict, row.fails)) }
                " " span.muted { (sheet.remark(row)) }
            }
        }
    }
}

pub(super) fn steps(sheet: &Sheet<'_>) -> Markup {
    let columns = sheet.step_columns();
    html! {
        @if sheet.steps().next().is_some() {
            section {
                h2 { "Steps" }
                p.muted { "Each variant over the one before it. Steps only inform: they stand outside the correction and the gate." }
                div.scroll { table.sortable { (head(&columns)) tbody {
                    @for step in sheet.steps() {
                        tr { @for (cell, column) in sheet.step_cells(step).iter().zip(&columns) { td.number[column.is_number] { (cell) } } }
                    }
                } } }
            }
        }
    }
}
