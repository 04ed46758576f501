//! The page of a comparison: its conclusion, what was compared, and then the tables.
//!
//! Only the table of comparisons is drawn by each format for itself. A terminal gives up columns to fit it, a
//! comment folds most of its rows away, and a browser sorts and plots them.

use super::matrix::Matrix;
use super::page::{Block, Item, Page};
use super::prose::{self, Conclusion};
use super::table::ComparisonTable;
use super::{Layout, html, listings, markdown, text};
use crate::compare::Report;
use crate::policy::Format;

pub(super) fn page(report: &Report, format: Format, layout: Layout) -> Page {
    let table = ComparisonTable::new(report);
    let conclusion = Conclusion::of(&table);
    let matrix = Matrix::of(&table);
    let mut page = Page::new(table.title(), conclusion.headline.tone, conclusion.headline.sentence());
    page.closing = conclusion.headline.within(layout.width);
    let [rows, appendix] = match format {
        Format::Markdown => markdown::rows(&table, &conclusion),
        Format::Html => html::rows(&table, matrix.as_ref(), &mut page),
        _ => text::rows(&table, &conclusion, layout),
    };

    let Conclusion { headline, findings, blind_spot, advice } = conclusion;
    let findings =
        findings.into_iter().map(|finding| Item { details: finding.details, ..finding.sentence.into() });
    page.opening.extend(headline.cautions.iter().map(|caution| Block::Caution(format!("{caution}."))));
    page.opening.push(Block::List(findings.collect()));
    page.opening.extend(prose::selection_sentence(report).map(Block::Paragraph));
    page.opening.extend(prose::screen_sentence(report).map(Block::Paragraph));
    page.opening.extend(blind_spot.map(Block::Paragraph));
    page.opening.push(Block::Next(advice));

    let growth =
        if format == Format::Text { listings::brief_growth(&table) } else { listings::growth(&table) };
    page.body.push(Block::Paragraph(prose::about(&table).join(" ")));
    page.body.extend(matrix.map(|matrix| Block::Crosstab(matrix.crosstab())));
    page.body.extend(rows.into_iter().filter(|_| !report.comparisons.is_empty()));
    page.body.push(Block::Table { listing: listings::overall(&table), is_folded: false });
    page.body.push(Block::Notes(prose::notes(&table)));
    page.body
        .extend([growth, listings::steps(&table)].map(|listing| Block::Table { listing, is_folded: true }));
    page.body.extend(appendix);
    page
}
