//! Makes a [`Row`] for each side from a line of a side-by-side table.

use super::heading::Column;
use super::layout::{Layout, MISSING, continues_the_row_above};
use super::score::{self, ScoreCell, has_digits};
use super::unit::TypedUnit;
use crate::model::{Mode, UNNAMED};
use crate::read::line::unmarked;
use crate::read::number::{Number, Printed};
use crate::read::shape::is_prose;
use crate::read::table::row::{Fields, Parsed, Row};
use crate::read::unread::Unread;

/// The header of a side-by-side table.
pub(in crate::read::table) struct Columns {
    pub(super) columns: Vec<Column>,
    pub(super) layout: Layout,
    /// The line on which the header begins.
    pub first_line: u64,
    /// For rows that have no unit or no name of their own.
    pub(super) default_unit: TypedUnit,
    pub(super) default_name: Option<String>,
    /// The cells and the mode of the last row that named its benchmark.
    pub(super) row_above: Vec<String>,
    pub(super) mode_above: Option<Mode>,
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
        let mentioned = TypedUnit::only_one_in(captions);
        if self.default_unit.name.is_none() && mentioned.is_per_operation() {
            self.default_unit = mentioned;
        }
    }

    /// The rows that a line holds, or why they cannot be read. `None` where it is not a row at all.
    pub fn parse(&mut self, line: &str, number: u64) -> Option<Result<Vec<Row>, Unread>> {
        let mut cells = self.layout.cells(&self.columns, line)?;
        // A dash, `N/A` or `crash` means that this side has no result. Nor is a difference one.
        let is_filled = |&side: &usize| {
            let text = cell(&cells, side);
            has_digits(text) && !(self.rank(side) >= 2 && score::is_signed(text))
        };
        let filled: Vec<usize> = self.places(Column::is_score).filter(is_filled).collect();
        let scores: Vec<Number> = filled
            .iter()
            .filter_map(|&side| ScoreCell::parse(cell(&cells, side))?.printed.numbers().next())
            .collect();
        // Under spaces, any line of text has words in the places of the scores.
        if filled.is_empty() || (self.layout.separator.is_none() && (scores.is_empty() || is_prose(line))) {
            return None;
        }
        if continues_the_row_above(line) {
            self.fill_in_from_above(&mut cells);
        } else {
            self.row_above.clone_from(&cells);
        }
        let is_summary = scores.len() == filled.len();
        let rows: Result<Vec<Row>, String> = filled.into_iter().map(|side| self.row(&cells, side)).collect();
        let first_score = rows.iter().flatten().find(|row| row.metric.is_none());
        self.mode_above = first_score.map(|row| row.id.mode).or(self.mode_above);
        Some(rows.map_err(|cause| Unread {
            line: number,
            cause: format!("cannot read this row: {cause}"),
            scores: if is_summary { scores } else { Vec::new() },
        }))
    }

    /// Gives a secondary metric the name, parameters and count of the benchmark above it.
    fn fill_in_from_above(&self, cells: &mut [String]) {
        for ((column, cell), above) in self.columns.iter().zip(cells).zip(&self.row_above) {
            match column {
                Column::Name => *cell = format!("{above}:{}", cell.trim_start_matches(':')),
                Column::Param(_) | Column::Mode | Column::Count if cell.is_empty() => cell.clone_from(above),
                _ => {}
            }
        }
    }

    fn places(&self, wanted: impl Fn(&Column) -> bool) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.columns.len()).filter(move |&index| wanted(&self.columns[index]))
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
        if let Some(word) = &heading_unit.unknown_word
            && self.columns.iter().any(|other| matches!(other, Column::Score { unit, .. } if unit.unknown_word.as_ref() != Some(word)))
        {
            return Err(format!("{word:?} may multiply the unit of one side only; give both sides one unit"));
        }
        let unit_cell = TypedUnit::of_cell(self.nearest(&Column::Unit, side, cells).unwrap_or_default());
        let TypedUnit { name: unit, multiplier, .. } =
            score.unit.or(heading_unit).or(&unit_cell).or(&self.default_unit);
        let unit = unit.ok_or(
            "nothing gives its unit, and so whether higher is better; add one such as (ns/op) to a heading",
        )?;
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
            printed: self.with_error(score.printed, cells, side)?.times(multiplier.unwrap_or(1.0)),
            unit: &unit,
            side: None,
            other_cells: String::new(),
        };
        let param_names = self.columns.iter().filter_map(|column| match column {
            Column::Param(name) => Some(name),
            _ => None,
        });
        match fields.into_row(param_names) {
            Parsed::Row(mut row) => {
                // A secondary metric's own unit says nothing of the mode.
                if row.metric.is_some() && !self.has_mode() {
                    row.id.mode = self.mode_above.unwrap_or(row.id.mode);
                }
                Ok(row.beside_others(&self.unique_label(label, side)))
            }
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
        self.columns[..side].iter().filter(|column| column.is_score()).count()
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

fn cell(cells: &[String], index: usize) -> &str {
    cells.get(index).map_or("", |cell| unmarked(cell))
}
