//! Aligned columns for a terminal.

use crate::model::words::is_plain;
use anstyle::Style;
use std::borrow::Cow;
use std::fmt::Write;
use unicode_width::UnicodeWidthStr;

/// A longer cell pushes the rest of its own row aside, and does not widen the others.
const WIDEST: usize = 64;

/// Spells out control characters and those that reorder text, which a terminal would obey.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if is_plain(text.as_bytes()) || !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn width(text: &str) -> usize {
    if is_plain(text.as_bytes()) { text.len() } else { printable(text).width() }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub head: String,
    /// Numbers are set flush right.
    pub is_number: bool,
}

impl Column {
    pub fn text(head: impl Into<String>) -> Self {
        Self { head: head.into(), is_number: false }
    }

    pub fn number(head: impl Into<String>) -> Self {
        Self { head: head.into(), is_number: true }
    }
}

pub(super) struct Grid {
    columns: Vec<Column>,
    widths: Vec<usize>,
}

impl Grid {
    /// Columns wide enough for `rows`.
    pub fn new(columns: Vec<Column>, rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Self {
        let mut widths: Vec<usize> = columns.iter().map(|column| width(&column.head)).collect();
        for row in rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell.as_ref()).min(WIDEST).max(*widest);
            }
        }
        Self { columns, widths }
    }

    pub fn head(&self, out: &mut String, style: Style) {
        self.row(out, self.columns.iter().map(|column| &column.head), |_| style);
    }

    pub fn row(
        &self,
        out: &mut String,
        cells: impl IntoIterator<Item: AsRef<str>>,
        style: impl Fn(usize) -> Style,
    ) {
        // Spaces are owed until something follows them, so that no line ends in any.
        let mut owed = 0;
        for (index, cell) in cells.into_iter().enumerate() {
            let cell = cell.as_ref();
            let padding = self.widths[index].saturating_sub(width(cell));
            let before = if self.columns[index].is_number { padding } else { 0 };
            owed += before;
            if !cell.is_empty() {
                out.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                paint(out, cell, style(index));
            }
            owed += padding - before + 2;
        }
        out.push('\n');
    }
}

/// Appends `text`, made printable.
pub(super) fn paint(out: &mut String, text: &str, style: Style) {
    if style.is_plain() {
        out.push_str(&printable(text));
    } else {
        let _ = write!(out, "{style}{}{style:#}", printable(text));
    }
}

/// Appends a paragraph, broken between words. `lead` stands before it, and its lines hang under that.
pub(super) fn paragraph(out: &mut String, lead: &str, text: &str, style: Style, line_width: usize) {
    let (mut line, mut is_fresh) = (lead.to_owned(), true);
    for word in text.split(' ') {
        if !is_fresh && width(&line) + 1 + width(word) > line_width {
            paint(out, &std::mem::replace(&mut line, " ".repeat(lead.len().max(2))), style);
            out.push('\n');
        } else if !is_fresh {
            line.push(' ');
        }
        line.push_str(word);
        is_fresh = false;
    }
    paint(out, &line, style);
    out.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_line_breaks_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn wide_characters_keep_columns_aligned() {
        let rows = [["日本", "1"], ["a", "10"]].map(|row| row.map(str::to_owned).to_vec());
        let (grid, mut out) = (Grid::new(vec![Column::text("x"), Column::number("y")], &rows), String::new());
        rows.iter().for_each(|row| grid.row(&mut out, row, |_| Style::new()));
        assert_eq!(out, "日本   1\na     10\n");
    }
}
