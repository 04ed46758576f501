//! What a comparison shows only in HTML: its sortable table, and its plots.
//!
//! The page is whole without its scripts, which only add sorting, filtering and zoom. The [table](rows) has the
//! gravest rows first. Names and figures are HTML text and never part of a drawing, so they wrap on a narrow
//! screen and on paper.

mod dots;
mod environment;
mod flame;
mod forest;
mod method;
mod rows;
mod threads;

use super::matrix::Matrix;
use super::page::html::{SEARCH_SCRIPT, breakable, class_of};
use super::page::{Block, Page};
use super::table::ComparisonTable;
use crate::compare::Comparison;
use maud::html;

/// How many rows get plots. They are the gravest, and the table has all the others.
const PLOTTED_ROWS: usize = 2000;

/// How many rows get a flame graph.
const FLAME_GRAPHS: usize = 20;

/// The table of comparisons, and then the plots and all else that only this format has room for.
pub(super) fn rows(
    table: &ComparisonTable<'_>,
    matrix: Option<&Matrix<'_, '_>>,
    page: &mut Page,
) -> [Vec<Block>; 2] {
    let (mut ordered, rest) = table.rows_by_attention();
    ordered.extend(rest);
    let cards = dots::Cards::new(table, &ordered[..ordered.len().min(PLOTTED_ROWS)]);
    let profiled: Vec<&Comparison> = ordered
        .iter()
        .copied()
        .filter(|row| row.explanation.flame_graph.is_some())
        .take(FLAME_GRAPHS)
        .collect();
    let details = html! {
        (flame::section(table, &profiled))
        @if let Some(matrix) = matrix { (threads::section(table, matrix)) }
        (environment::section(table.report))
        (cards.section())
        (method::section(table.report))
    };
    page.styles = vec![include_str!("rows.css")];
    // A report without rows has no table to sort.
    if !ordered.is_empty() {
        page.scripts = vec![SEARCH_SCRIPT, include_str!("rows.js")];
    }
    if !profiled.is_empty() {
        page.styles.push(include_str!("flame.css"));
        page.scripts.push(include_str!("flame.js"));
    }
    [rows::section(table, &ordered, &cards), details].map(|markup| vec![Block::Drawn(vec![markup.0])])
}
