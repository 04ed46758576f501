//! Aligned columns and wrapped paragraphs for a terminal.
//!
//! Whatever is written here is first made [`printable`], and is measured in the columns that a terminal
//! gives it. A [`Grid`] is as wide as its cells, until [`Grid::fit`] narrows its columns of text. A name
//! that is too long for the first column then gets a line of its own, where it stays whole, and any other
//! cell runs on in the lines below. Nothing is ever cut off.

pub(crate) use super::escaped::printable;

use super::escaped::starts_a_command;
use anstyle::Style;
use std::fmt::Write;
use textwrap::core::{Word, break_words};
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::UnicodeWidthStr;

/// A longer cell pushes the rest of its own row aside, and does not widen the others.
const WIDEST: usize = 64;

/// [`Grid::fit`] narrows no column below this.
const NARROWEST: usize = 8;

/// The spaces between two columns.
const GAP: usize = 2;

/// The columns that `text` takes once it is printable.
pub(super) fn width(text: &str) -> usize {
    width_of_printable(&printable(text))
}

fn width_of_printable(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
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

/// A small table of plain cells, which each format for people draws in its own way.
pub(super) struct Listing {
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub(super) struct Grid {
    columns: Vec<Column>,
    /// The width of each column's widest cell.
    cell_widths: Vec<usize>,
    widths: Vec<usize>,
    /// The width of a line, if columns had to be narrowed to fit it.
    narrowed_to: Option<usize>,
}

impl Grid {
    /// Columns wide enough for `rows`.
    pub fn new(columns: Vec<Column>, rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Self {
        let mut cell_widths = vec![0; columns.len()];
        for row in rows {
            for (widest, cell) in cell_widths.iter_mut().zip(row) {
                *widest = width(cell.as_ref()).max(*widest);
            }
        }
        let sizes = columns.iter().zip(&cell_widths);
        let widths = sizes.map(|(column, &cells)| width(&column.head).max(cells.min(WIDEST))).collect();
        Self { columns, cell_widths, widths, narrowed_to: None }
    }

    /// The width of a line in which no cell or head is wrapped.
    pub fn full_width(&self) -> usize {
        line_width(&self.full_widths())
    }

    /// The same where long names in the first column get lines of their own.
    pub fn width_under_names(&self) -> usize {
        let mut widths = self.full_widths();
        widths[0] = widths[0].min(self.narrowest(0));
        line_width(&widths)
    }

    /// The same grid with only the columns at `indices`.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            columns: indices.iter().map(|&index| self.columns[index].clone()).collect(),
            cell_widths: indices.iter().map(|&index| self.cell_widths[index]).collect(),
            widths: indices.iter().map(|&index| self.widths[index]).collect(),
            narrowed_to: self.narrowed_to,
        }
    }

    fn full_widths(&self) -> Vec<usize> {
        let sizes = self.columns.iter().zip(&self.cell_widths);
        sizes.map(|(column, &cells)| width(&column.head).max(cells)).collect()
    }

    /// Narrows the first column and then the widest, until a line takes at most `most`. A number is never
    /// broken, so a grid of many numbers may still be too wide.
    pub fn fit(mut self, most: usize) -> Self {
        self.widths = self.full_widths().into_iter().map(|width| width.min(most)).collect();
        self.narrowed_to = (self.full_width() > most).then_some(most);
        for _ in most..line_width(&self.widths) {
            let can_give = (0..self.widths.len()).filter(|&index| self.widths[index] > self.narrowest(index));
            let Some(giver) = can_give.max_by_key(|&index| (index == 0, self.widths[index])) else { break };
            self.widths[giver] -= 1;
        }
        self
    }

    fn narrowest(&self, index: usize) -> usize {
        let column = &self.columns[index];
        let unbroken = if column.is_number { self.cell_widths[index] } else { 0 };
        let head = column.head.split(' ').map(width).max().unwrap_or(0).min(2 * NARROWEST);
        unbroken.max(head).max(NARROWEST)
    }

    pub fn head(&self, out: &mut String, style: Style) {
        self.row(out, self.columns.iter().map(|column| &column.head), |_| style);
    }

    /// Appends a row. `style` is asked for each column, by its index.
    pub fn row(
        &self,
        out: &mut String,
        cells: impl IntoIterator<Item: AsRef<str>>,
        style: impl Fn(usize) -> Style,
    ) {
        let Some(most) = self.narrowed_to else { return self.line(out, cells, &style) };
        let all: Vec<_> = cells.into_iter().collect();
        let mut cells: Vec<&str> = all.iter().map(AsRef::as_ref).collect();
        if cells.first().is_some_and(|name| width(name) > self.widths[0]) {
            paragraph(out, "", std::mem::take(&mut cells[0]), style(0), most);
        }
        if cells.iter().zip(&self.widths).all(|(cell, &room)| width(cell) <= room) {
            return self.line(out, cells, &style);
        }
        let wrapped: Vec<Vec<String>> =
            cells.iter().zip(&self.widths).map(|(cell, &room)| wrap(cell, "", room)).collect();
        for number in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            self.line(out, wrapped.iter().map(|lines| lines.get(number).map_or("", String::as_str)), &style);
        }
    }

    fn line(
        &self,
        out: &mut String,
        cells: impl IntoIterator<Item: AsRef<str>>,
        style: &impl Fn(usize) -> Style,
    ) {
        // Spaces are owed until something follows them, so that no line ends in any.
        let mut owed = 0;
        for (index, cell) in cells.into_iter().enumerate() {
            let cell = printable(cell.as_ref());
            let padding = self.widths[index].saturating_sub(width_of_printable(&cell));
            let before = if self.columns[index].is_number { padding } else { 0 };
            owed += before;
            if !cell.is_empty() {
                push_spaces(out, std::mem::take(&mut owed));
                push_styled(out, &cell, style(index));
            }
            owed += padding - before + GAP;
        }
        out.push('\n');
    }
}

fn push_spaces(out: &mut String, count: usize) {
    const SPACES: &str = "                ";
    (0..count / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..count % SPACES.len()]);
}

fn line_width(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP * widths.len().saturating_sub(1)
}

/// Appends `text`, made printable.
pub(super) fn paint(out: &mut String, text: &str, style: Style) {
    push_styled(out, &printable(text), style);
}

fn push_styled(out: &mut String, text: &str, style: Style) {
    if style.is_plain() {
        out.push_str(text);
    } else {
        let _ = write!(out, "{style}{text}{style:#}");
    }
}

/// Appends a paragraph, broken between words. `lead` stands before it, and its lines hang under that.
pub(super) fn paragraph(out: &mut String, lead: &str, text: &str, style: Style, line_width: usize) {
    if lead.is_empty() && width(text) <= line_width {
        paint(out, text, style);
        return out.push('\n');
    }
    for line in wrap(text, lead, line_width) {
        paint(out, &line, style);
        out.push('\n');
    }
}

/// The lines of `text`, each of which takes at most `most` columns once it is printable. The first
/// begins with `lead`, and the others with as many spaces.
fn wrap(text: &str, lead: &str, most: usize) -> Vec<String> {
    if width(lead) + width(text) <= most {
        return vec![format!("{lead}{text}")];
    }
    let text = printable(text);
    let indent = " ".repeat(width(lead));
    let lines_within = |most: usize| -> Vec<String> {
        let leads = std::iter::once(lead).chain(std::iter::repeat(indent.as_str()));
        let lines = break_lines(&text, most.saturating_sub(indent.len()));
        leads.zip(lines).map(|(lead, line)| [lead, line].concat()).collect()
    };
    let lines = lines_within(most);
    // Such a line will get a backslash, which needs a column.
    if lines.iter().any(|line| starts_a_command(line)) { lines_within(most.saturating_sub(1)) } else { lines }
}

/// Breaks printable text between words, and within a word that is wider than `room`.
///
/// `textwrap::wrap` would measure each word twice, a character at a time, which is slow for the tens of
/// thousands of long names in a large log.
fn break_lines(text: &str, room: usize) -> Vec<&str> {
    let words = break_words(words(text), room);
    let mut rest = text;
    let mut lines = Vec::new();
    for line in wrap_first_fit(&words, &[room as f64]) {
        let length = line.iter().map(|word| word.word.len() + word.whitespace.len()).sum();
        lines.push(rest[..length].trim_end_matches(' '));
        rest = &rest[length..];
    }
    lines
}

/// The words of printable text, each with the spaces that follow it.
fn words(mut text: &str) -> impl Iterator<Item = Word<'_>> {
    std::iter::from_fn(move || {
        let (word, rest) = text.split_at(memchr::memchr(b' ', text.as_bytes()).unwrap_or(text.len()));
        let (whitespace, rest) = rest.split_at(rest.len() - rest.trim_start_matches(' ').len());
        let has_more = !std::mem::replace(&mut text, rest).is_empty();
        has_more.then(|| Word { word, whitespace, penalty: "", width: width_of_printable(word) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(rows: &[[&str; 2]], most: usize) -> String {
        let grid = Grid::new(vec![Column::text("x"), Column::number("y")], rows).fit(most);
        let mut out = String::new();
        rows.iter().for_each(|row| grid.row(&mut out, row, |_| Style::new()));
        out
    }

    #[test]
    fn wide_characters_keep_columns_aligned() {
        assert_eq!(drawn(&[["日本", "1"], ["a", "10"]], 80), "日本   1\na     10\n");
    }

    #[test]
    fn each_column_is_as_wide_as_its_widest_cell() {
        let rows = [["日本語", "1"], ["a", "2"], ["b", "1000"]];
        let grid = Grid::new(vec![Column::text("x"), Column::number("y")], rows);
        assert_eq!(grid.widths, [6, 4]);
    }

    #[test]
    fn a_long_name_gets_its_own_line_and_numbers_stay_whole() {
        let rows = [["a.long.benchmark.name", "123456789.5"], ["short", "1"]];
        assert_eq!(
            drawn(&rows, 24),
            "a.long.benchmark.name\n             123456789.5\nshort                  1\n"
        );
    }

    #[test]
    fn lines_break_where_textwrap_breaks_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let characters = ['a', 'b', '-', 'é', '日', ' ', ' '];
        for _ in 0..2000 {
            let text: String = (0..random.usize(..40)).filter_map(|_| random.choice(characters)).collect();
            let room = random.usize(2..16);
            let options = textwrap::Options::new(room)
                .word_separator(textwrap::WordSeparator::AsciiSpace)
                .word_splitter(textwrap::WordSplitter::NoHyphenation)
                .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
            assert_eq!(break_lines(&text, room), textwrap::wrap(&text, options), "{text:?} in {room}");
        }
    }

    #[test]
    fn no_wrapped_line_is_a_command_or_too_long() {
        let mut out = String::new();
        paragraph(&mut out, "", "0123456789 ::error::abc", Style::new(), 12);
        assert_eq!(out, "0123456789\n\\::error::ab\nc\n");
    }
}
