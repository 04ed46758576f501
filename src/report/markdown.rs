//! The table of comparisons in Markdown: the rows that need attention, and the rest folded away.

use super::page::Block;
use super::page::markdown::{escape, head, line};
use super::prose::{self, Conclusion};
use super::table::{self, ComparisonTable, Field};
use crate::compare::Comparison;

/// The flagged rows, and then the legend and the other rows.
pub(super) fn rows(table: &ComparisonTable<'_>, conclusion: &Conclusion<'_>) -> [Vec<Block>; 2] {
    let fields: Vec<Field> = table.fields().into_iter().filter(|field| *field != Field::Remark).collect();
    let drawn = |rows: &[&Comparison]| {
        let mut lines =
            Vec::from_iter(rows.iter().map(|row| row_line(table, &fields, row, !conclusion.tells_of(row))));
        if let Some(first) = lines.first_mut() {
            first.insert_str(0, &head(&table.columns(&fields)));
        }
        vec![Block::Drawn(lines)]
    };
    let (flagged, rest) = table.rows_by_attention();
    let title = format!("{} rows ({})", if flagged.is_empty() { "All" } else { "Other" }, rest.len());
    let legend = prose::legend(table).into_iter().map(Block::Paragraph).collect();
    let folded = [("How to read the table".to_owned(), legend), (title, drawn(&rest))];
    [drawn(&flagged), folded.map(|(title, blocks)| Block::Section { title, is_folded: true, blocks }).into()]
}

/// `fields` end with the verdict, which takes the remark into its own cell.
fn row_line(table: &ComparisonTable<'_>, fields: &[Field], row: &Comparison, has_details: bool) -> String {
    let mut cells: Vec<String> = table.cells(fields, row).iter().map(|cell| escape(cell)).collect();
    if has_details {
        cells[0].extend(
            prose::row_details(row).iter().map(|detail| format!("<br><sub>{}</sub>", escape(detail))),
        );
    }
    let strong = if row.fails { "**" } else { "" };
    let mut verdict = format!("{strong}{}{strong}", table::verdict_of(row));
    let remark = table.cell(Field::Remark, row);
    if !remark.is_empty() {
        verdict += &format!(" ({})", escape(&remark));
    }
    cells.pop();
    line(cells.into_iter().chain([verdict]))
}
