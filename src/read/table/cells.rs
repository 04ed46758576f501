//! Reads rows whose cells are separated by a character: CSV, SCSV, spreadsheet pastes and Markdown.

use super::header::{Column, Header};
use super::row::{Fields, Parsed};
use super::separator::Separator;
use crate::model::{Mode, UNNAMED, Unit, side};
use crate::read::line::without_prefix;
use crate::read::number::{self, Number, Printed};
use crate::read::shape::is_dotted_name;

pub(super) fn parse(line: &str, header: &Header, separator: &Separator) -> Parsed {
    let row = Cells { header, cells: separator.split(line) };
    let is_cut = separator.is_csv() && line.starts_with('"') && line.matches('"').count() % 2 == 1;
    if !row.looks_like_result(is_cut) {
        return Parsed::Text;
    }
    if separator.is_csv() && !row.fits_header() {
        let (cells, columns) = (row.cells.len(), header.columns.len());
        return Parsed::Unreadable(format!("it has {cells} cells where the header has {columns}"));
    }
    row.fields().map_or_else(Parsed::Unreadable, |fields| fields.into_row(header.params()))
}

/// The cells of one line, under their header.
struct Cells<'a> {
    header: &'a Header,
    cells: Vec<String>,
}

impl Cells<'_> {
    /// The text in a column. It is empty where the header has no such column, or the row ends early.
    fn text(&self, wanted: &Column) -> &str {
        let index = self.header.columns.iter().position(|column| column == wanted);
        index.and_then(|index| self.cells.get(index)).map_or("", String::as_str)
    }

    /// The text in each column that is `wanted`.
    fn all(&self, wanted: impl Fn(&Column) -> bool) -> Vec<&str> {
        let padded = self.cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        self.header
            .columns
            .iter()
            .zip(padded)
            .filter(|(column, _)| wanted(column))
            .map(|(_, text)| text)
            .collect()
    }

    fn name(&self) -> &str {
        match self.text(&Column::Benchmark) {
            UNNAMED => UNNAMED,
            text => without_prefix(text),
        }
    }

    fn looks_like_result(&self, is_cut: bool) -> bool {
        let has_digits = self.text(&Column::Score).contains(|c: char| c.is_ascii_digit());
        Mode::parse(self.text(&Column::Mode)).is_some()
            || (has_digits && Unit::parse(self.text(&Column::Unit)).is_primary())
            || (is_dotted_name(self.name()) && (self.cells.len() > 2 || is_cut))
    }

    /// A spreadsheet may add empty cells, and drop those of columns that are not JMH's.
    fn fits_header(&self) -> bool {
        let columns = &self.header.columns;
        let filled = self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let needed =
            columns.iter().rposition(|column| !matches!(column, Column::Other(_))).map_or(0, |last| last + 1);
        filled <= columns.len() && self.cells.len() >= needed
    }

    fn count(&self, column: &Column, what: &str) -> Result<Option<u64>, String> {
        match self.text(column) {
            "" => Ok(None),
            text => Number::parse_count(text).map(Some).ok_or_else(|| format!("{text:?} is not {what}")),
        }
    }

    fn fields(&self) -> Result<Fields<'_>, String> {
        let mode = Mode::parse(self.text(&Column::Mode));
        if mode.is_none() && self.header.has(&Column::Mode) {
            return Err(format!("{:?} is not a JMH mode", self.text(&Column::Mode)));
        }
        let others = self.all(|column| matches!(column, Column::Other(_)));
        Ok(Fields {
            name: self.name(),
            params: self.all(|column| matches!(column, Column::Param(_))),
            mode,
            threads: self.count(&Column::Threads, "a number of threads")?,
            count: self.count(&Column::Count, "a count")?,
            has_count_column: self.header.has(&Column::Count),
            printed: score(self.text(&Column::Score), self.text(&Column::Error))?,
            unit: self.text(&Column::Unit),
            side: others.iter().find_map(|cell| side::first_word(cell)),
            other_cells: others.join("\0"),
        })
    }
}

/// Reads the Score and Error cells. The sign may be in either, and the error in the first.
fn score(score: &str, error: &str) -> Result<Printed, String> {
    if let Some(score) = score.split_once(' ').and_then(|(mark, word)| number::approximate(mark, word.trim()))
    {
        return Ok(Printed::Approximate(score));
    }
    if number::is_arrow(score) {
        return Err(format!("{score:?} is not two scores around an arrow"));
    }
    let (score, error) = match (Number::parse(score), score.split_once(is_sign)) {
        (None, Some((front, rest))) if !front.is_empty() && error.is_empty() => (front, rest),
        (None, Some((front, rest))) if !front.is_empty() && !rest.contains(char::is_alphanumeric) => {
            (front, error)
        }
        _ => (score, error),
    };
    let error = error.trim_start_matches(|c| is_sign(c) || c == ' ');
    let error = if error.is_empty() { None } else { Some(parse_number(error, "error")?) };
    Ok(Printed::Exact { score: parse_number(score, "score")?, error })
}

/// Whether `c` can be part of `±`, however that was mangled.
fn is_sign(c: char) -> bool {
    !c.is_ascii_alphanumeric() && !matches!(c, '.' | ',' | ' ')
}

fn parse_number(text: &str, what: &str) -> Result<Number, String> {
    Number::parse(text.trim()).ok_or_else(|| format!("the {what} {text:?} is not a number"))
}
