//! Reads tables that have a column for each side.
//!
//! ```text
//! | Benchmark | Before      | After       | Units |
//! | Oven.fire | 120.4 ± 1.1 | 240.8 ± 2.3 | ns/op |
//!
//! Benchmark  (size)  Unit    Before  Error  After   Error  Gain
//! Oven.fire     256  ops/ms  4200.0   21.5  8400.0   39.1  2.00
//! ```
//!
//! The [`finder`] recognises such a table. Each of its lines then gives one [`Row`] for each side,
//! labelled with the heading of that side's column.

mod finder;
mod heading;
mod score;

pub(super) use finder::Finder;

use super::row::{Fields, Parsed, Row};
use super::separator::Separator;
use crate::model::{Mode, UNNAMED, Unit};
use crate::read::line::{unmarked, without_prefix};
use crate::read::number::{Number, Printed, all_digits, approximate};
use crate::read::unread::{Unread, is_prose};
use heading::Column;
use score::ScoreCell;

/// The header of a side-by-side table.
pub(super) struct Columns {
    columns: Vec<Column>,
    /// `None` where spaces separate the cells.
    separator: Option<Separator>,
    /// The line on which the header begins.
    pub first_line: u64,
    /// Whether its first column is headed `Benchmark`.
    says_benchmark: bool,
    /// For rows that have no unit or no name of their own.
    default_unit: Option<String>,
    default_name: Option<String>,
}

impl Columns {
    pub fn has_mode(&self) -> bool {
        self.columns.contains(&Column::Mode)
    }

    pub fn sides(&self) -> usize {
        self.rank(self.columns.len())
    }

    /// Takes from the text above the table what the table itself may not say.
    pub fn take_defaults<'a>(&mut self, name: Option<&str>, captions: impl Iterator<Item = &'a str>) {
        self.default_name = name.map(str::to_owned);
        let mut units = captions
            .flat_map(|caption| caption.split([' ', '(', ')', ',', '.', ':']))
            .filter(|word| Unit::parse(word).is_per_operation());
        // A text that mentions two units does not say which this table has.
        let only_unit = units.next().filter(|first| units.all(|other| other == *first));
        self.default_unit = self.default_unit.take().or(only_unit.map(str::to_owned));
    }

    /// The rows that a line holds, or why they cannot be read. `None` where it is not a row at all.
    pub fn parse(&self, line: &str, number: u64) -> Option<Result<Vec<Row>, Unread>> {
        let cells = self.cells(line)?;
        let sides: Vec<usize> = self.places(|column| matches!(column, Column::Score { .. })).collect();
        // A dash, `N/A` or `crash` means that this side has no result.
        let filled: Vec<usize> = sides.into_iter().filter(|&side| has_digits(cell(&cells, side))).collect();
        let scores: Vec<Number> = filled
            .iter()
            .filter_map(|&side| ScoreCell::parse(cell(&cells, side))?.printed.numbers().next())
            .collect();
        // Under spaces, any line of text has words in the places of the scores.
        if filled.is_empty() || (self.separator.is_none() && (scores.is_empty() || is_prose(line))) {
            return None;
        }
        let is_summary = scores.len() == filled.len();
        let rows: Result<Vec<Row>, String> = filled.into_iter().map(|side| self.row(&cells, side)).collect();
        Some(rows.map_err(|cause| Unread {
            line: number,
            cause: format!("cannot read this row: {cause}"),
            scores: if is_summary { scores } else { Vec::new() },
        }))
    }

    fn places(&self, wanted: impl Fn(&Column) -> bool) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.columns.len()).filter(move |&index| wanted(&self.columns[index]))
    }

    /// The cells of a line, in the places of their columns.
    fn cells(&self, line: &str) -> Option<Vec<String>> {
        match &self.separator {
            _ if is_rule(line) => None,
            // Tabs that only pad the columns come several in a row.
            Some(separator) if separator.is_in(line) && !line.trim_end().contains("\t\t") => {
                Some(separator.split(line))
            }
            Some(_) if !line.contains('\t') => None,
            _ => Some(self.spaced_cells(without_prefix(line))),
        }
    }

    /// Gives each column the next word or, for a score, the words that belong to it.
    fn spaced_cells(&self, text: &str) -> Vec<String> {
        let text = text.replace('|', " ");
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        let mut rest = &words[..];
        let mut cells: Vec<String> = Vec::with_capacity(self.columns.len());
        for (index, column) in self.columns.iter().enumerate() {
            let length = match column {
                Column::Score { .. } | Column::Unknown(_) => score_length(rest, self.columns.get(index + 1)),
                Column::Error if cells.last().is_some_and(|score| score.contains([' ', '±'])) => 0,
                Column::Count if !rest.first().is_some_and(|word| all_digits(word)) => 0,
                _ => 1,
            };
            let (cell, after) = rest.split_at(length.min(rest.len()));
            // A blank cell has moved the others to the left, and nothing tells which it was.
            let is_short = cell.len() < length && *column != Column::Derived;
            cells.push(if is_short { MISSING.to_owned() } else { cell.join(" ") });
            rest = after;
        }
        cells
    }

    /// The row of the side whose score is in column `side`.
    fn row(&self, cells: &[String], side: usize) -> Result<Row, String> {
        if cells.iter().any(|cell| cell == MISSING) {
            return Err("it has fewer cells than the header".to_owned());
        }
        let text = cell(cells, side);
        let score = ScoreCell::parse(text).ok_or_else(|| format!("{text:?} is not a score"))?;
        let Column::Score { label, unit: heading_unit } = &self.columns[side] else {
            unreachable!("a side's column")
        };
        let unit = (score.unit.as_deref().or(heading_unit.as_deref()))
            .or(self.nearest(&Column::Unit, side, cells))
            .or(self.default_unit.as_deref())
            .ok_or("nothing gives its unit, and so whether higher is better; add one such as (ns/op) to a heading")?;
        let mode = self.nearest(&Column::Mode, side, cells);
        let name = self.places(|column| *column == Column::Name).next().map(|name| cell(cells, name));
        let fields = Fields {
            name: name.or(self.default_name.as_deref()).unwrap_or(UNNAMED),
            params: self
                .places(|column| matches!(column, Column::Param(_)))
                .map(|param| cell(cells, param))
                .collect(),
            mode: mode
                .map(|mode| Mode::parse(mode).ok_or(format!("{mode:?} is not a JMH mode")))
                .transpose()?,
            threads: None,
            count: self.nearest(&Column::Count, side, cells).and_then(Number::parse_count),
            has_count_column: false,
            printed: self.with_error(score.printed, cells, side)?,
            unit,
            side: None,
            other_cells: String::new(),
        };
        let param_names = self.columns.iter().filter_map(|column| match column {
            Column::Param(name) => Some(name),
            _ => None,
        });
        match fields.into_row(param_names) {
            Parsed::Row(row) => Ok(row.beside_others(&self.unique_label(label, side))),
            Parsed::Unreadable(cause) => Err(cause),
            Parsed::Text => Err("it is not a result".to_owned()),
        }
    }

    /// The text in the column of this kind that applies to a side. Where each side has its own, it
    /// is the one in the same place among them.
    fn nearest<'c>(&self, kind: &Column, side: usize, cells: &'c [String]) -> Option<&'c str> {
        let places: Vec<usize> = self.places(|column| column == kind).collect();
        let place = places.get(self.rank(side)).or(places.first())?;
        Some(cell(cells, *place)).filter(|text| !text.is_empty())
    }

    /// How many sides come before the one in column `side`.
    fn rank(&self, side: usize) -> usize {
        self.columns[..side].iter().filter(|column| matches!(column, Column::Score { .. })).count()
    }

    fn unique_label(&self, label: &str, side: usize) -> String {
        let namesakes =
            self.places(|column| matches!(column, Column::Score { label: other, .. } if other == label));
        match namesakes.count() {
            1 if !label.is_empty() => label.to_owned(),
            _ => format!("{label} column {}", self.rank(side) + 1).trim_start().to_owned(),
        }
    }

    /// Adds the error from its own column. That follows the score, or all errors follow all scores.
    fn with_error(&self, printed: Printed, cells: &[String], side: usize) -> Result<Printed, String> {
        let Printed::Exact { score, error: None } = printed else { return Ok(printed) };
        let errors: Vec<usize> = self.places(|column| *column == Column::Error).collect();
        let place = match errors.len() == self.sides() {
            true => errors.get(self.rank(side)).copied(),
            false => errors.contains(&(side + 1)).then_some(side + 1),
        };
        let text = place.map_or("", |place| cell(cells, place));
        let error = score::error_cell(text).ok_or_else(|| format!("the error {text:?} is not a number"))?;
        Ok(Printed::Exact { score, error })
    }
}

/// Stands in a column for which a row has no word left.
const MISSING: &str = "\0";

fn cell(cells: &[String], index: usize) -> &str {
    cells.get(index).map_or("", |cell| unmarked(cell))
}

fn has_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Whether a line is blank, or is drawn under a header.
fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| b" \t|-=:+>".contains(&byte))
}

/// How many of the words make up a score with its error, unit and any remark in brackets.
fn score_length(words: &[&str], next_column: Option<&Column>) -> usize {
    let mut length = match words {
        [mark, power, ..] if approximate(mark, power).is_some() => 2,
        _ => 1,
    };
    while let Some(word) = words.get(length) {
        let is_own_unit = next_column != Some(&Column::Unit)
            && !matches!(next_column, Some(Column::Error))
            && Unit::parse(word).is_per_operation();
        length += match word {
            _ if score::starts_with_sign(word) && !has_digits(word) => 2,
            _ if score::starts_with_sign(word) || is_own_unit => 1,
            _ if word.starts_with('(') && word.ends_with(')') && next_column != Some(&Column::Derived) => 1,
            _ => break,
        };
    }
    length
}
