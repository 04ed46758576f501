//! Finds side-by-side tables.
//!
//! A header alone does not prove one: `| Benchmark | JDK 17 | JDK 21 |` may as well stand over
//! ticks and crosses. So a line that could be such a header is only remembered, and the table
//! begins when a row below it has scores in at least two columns.

use super::heading::{self, Column};
use super::score::ScoreCell;
use super::{Columns, is_rule};
use crate::model::Unit;
use crate::model::side::{self, is_one_of};
use crate::read::line::without_prefix;
use crate::read::table::separator::Separator;
use crate::read::unread::is_prose;

/// How many lines below its header the first row may be.
const REACH: u64 = 4;

/// No header is longer than this.
const LONGEST_HEADER: usize = 400;

#[derive(Default)]
pub(in crate::read::table) struct Finder {
    /// A possible header, whose unknown columns are yet to be told, and its line.
    candidate: Option<(Columns, u64)>,
    /// The last line that was not a rule, and its number. It may name the sides above their columns.
    above: (String, u64),
}

impl Finder {
    /// Forgets the last line, which was a row and so neither a header nor the names of sides.
    pub fn forget(&mut self) {
        self.candidate = None;
        self.above.0.clear();
    }

    /// Returns the table of which this line is the first row.
    pub fn see(&mut self, line: &str, number: u64) -> Option<Columns> {
        if line.len() > LONGEST_HEADER || is_rule(line) {
            return None;
        }
        if let Some((candidate, header_line)) = self.candidate.take() {
            match resolve(&candidate, line) {
                Some(columns) => return Some(Columns { columns, ..candidate }),
                None if number < header_line + REACH => self.candidate = Some((candidate, header_line)),
                None => {}
            }
        }
        if let Some(mut candidate) = possible_header(line, number) {
            if number <= self.above.1 + 2 && name_sides(&mut candidate.columns, &self.above.0) {
                candidate.first_line = self.above.1;
            }
            self.candidate = Some((candidate, number));
        }
        line.clone_into(&mut self.above.0);
        self.above.1 = number;
        None
    }
}

fn possible_header(line: &str, number: u64) -> Option<Columns> {
    let text = without_prefix(line);
    let first_word = text.split([' ', '\t', '|', ',', ';', '*', '`']).next()?.trim_matches('"');
    let starts_with_name = heading::is_name(first_word);
    let is_drawn = memchr::memchr2(b'|', b'\t', line.as_bytes()).is_some();
    if !starts_with_name && !is_drawn {
        return None;
    }
    let separated =
        Separator::all_in(line).filter(|separator| !(is_drawn && separator.is_csv())).find_map(|separator| {
            let cells = separator.split(line);
            // Pipes may also be drawn between groups of columns that spaces separate.
            let is_header = cells.iter().all(|cell| !cell.contains("  ") && !is_score(cell));
            (is_header && !(separator.is_csv() && is_prose(line))).then_some((cells, separator))
        });
    let (columns, separator) = match separated.filter(|_| !text.contains("\t\t")) {
        Some((cells, separator)) => (heading::of_cells(&cells), Some(separator)),
        None if starts_with_name => (heading::of_spaced(&text.replace(['|', '\t'], "  ")), None),
        None => return None,
    };
    // jmhstat's own reports are side by side too, and may lie among the results.
    let is_report =
        columns.iter().any(|column| matches!(column, Column::Unknown(name) if is_one_of(name, &["verdict"])));
    let is_sentence =
        separator.is_none() && !text.contains("  ") && (is_prose(text) || text.ends_with(['.', ':']));
    (columns.len() >= 3 && !is_report && !is_sentence).then(|| Columns {
        columns,
        separator,
        first_line: number,
        says_benchmark: first_word.to_ascii_lowercase().starts_with("benchmark"),
        default_unit: heading::unit_in(text).map(str::to_owned),
        default_name: None,
    })
}

fn is_score(cell: &str) -> bool {
    ScoreCell::parse(cell)
        .is_some_and(|cell| cell.has_error() || cell.unit.is_some_and(|unit| unit.contains('/')))
        || (cell.contains('.') && cell.len() > 4 && cell.parse::<f64>().is_ok())
}

/// Labels columns that are headed only `Score` from the line above them, and returns whether it could.
fn name_sides(columns: &mut [Column], above: &str) -> bool {
    let mut labels: Vec<&mut String> = columns
        .iter_mut()
        .filter_map(|column| match column {
            Column::Score { label, .. } if label.is_empty() => Some(label),
            _ => None,
        })
        .collect();
    let above = above.replace(['|', '\t'], "  ");
    let cells: Vec<&str> = above
        .split("  ")
        .map(|cell| cell.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|cell| !cell.is_empty())
        .collect();
    let side_cells: Vec<&str> =
        cells.iter().copied().filter(|cell| side::first_word(cell).is_some()).collect();
    let words: Vec<&str> = above.split_ascii_whitespace().filter(|_| side_cells.len() == 1).collect();
    let is_all_sides = words.iter().all(|word| side::first_word(word).is_some());
    let names = [cells, side_cells, if is_all_sides { words } else { Vec::new() }];
    let Some(names) = names.iter().find(|names| names.len() == labels.len() && names.len() > 1) else {
        return false;
    };
    labels.iter_mut().zip(names).for_each(|(label, name)| label.push_str(name));
    true
}

/// The columns, with the unknown ones told by what `row` has in them. `None` unless that makes a
/// side-by-side table of benchmarks.
fn resolve(candidate: &Columns, row: &str) -> Option<Vec<Column>> {
    let cells = candidate.cells(row)?;
    let scores: Vec<Option<ScoreCell>> = (0..candidate.columns.len())
        .map(|index| ScoreCell::parse(cells.get(index)?))
        .map(|cell| cell.filter(|cell| cell.unit.as_ref().is_none_or(|unit| Unit::parse(unit).is_primary())))
        .collect();
    let mut columns = candidate.columns.clone();
    find_scores(&mut columns, &scores);
    find_name_and_params(&mut columns, &cells);

    let is_side = |index: &usize| matches!(columns[*index], Column::Score { .. });
    let has_two_sides = (0..columns.len()).filter(is_side).count() >= 2;
    let has_number = (0..columns.len())
        .filter(is_side)
        .any(|index| cells.get(index).is_some_and(|cell| cell.contains(|c: char| c.is_ascii_digit())));
    // `| Lines of code | 120 | 80 |` is side by side too.
    let mut texts = cells.iter().chain(&candidate.default_unit).filter_map(|cell| heading::unit_in(cell));
    let is_about_benchmarks = candidate.says_benchmark
        || candidate.has_mode()
        || texts.any(|unit| Unit::parse(unit).is_per_operation())
        || scores.iter().flatten().any(ScoreCell::has_error);
    (has_two_sides && has_number && is_about_benchmarks).then_some(columns)
}

/// Turns the unknown columns that hold scores into sides.
fn find_scores(columns: &mut [Column], scores: &[Option<ScoreCell>]) {
    let is_side = |column: &Column| matches!(column, Column::Score { .. });
    let named_sides = columns.iter().filter(|column| is_side(column)).count();
    // A lone `Score` or `Time (ms)` is an ordinary table's, and the numbers beside it are parameters.
    let lacks_a_side = named_sides < 2
        && !columns
            .iter()
            .any(|column| matches!(column, Column::Score { label, .. } if side::first_word(label).is_none()));
    let first_result =
        columns.iter().position(|column| is_side(column) || matches!(column, Column::Mode | Column::Count));
    let last_result = columns.iter().rposition(|column| is_side(column) || *column == Column::Unit);
    for index in 1..columns.len() {
        let (Column::Unknown(heading), Some(cell)) = (&columns[index], &scores[index]) else { continue };
        let follows_first = first_result.is_some_and(|first| first < index);
        let is_score = cell.has_error()
            || cell.unit.as_ref().is_some_and(|unit| unit.contains('/') || follows_first || lacks_a_side)
            || columns.get(index + 1) == Some(&Column::Error)
            || (lacks_a_side && (follows_first || cell.has_decimals()))
            || (named_sides >= 2 && follows_first && last_result.is_some_and(|last| index < last));
        if is_score && !is_one_of(heading, &["threads", "forks", "count", "min", "max", "stdev", "stddev"]) {
            columns[index] = Column::Score { label: heading.clone(), unit: None };
        }
    }
}

/// The first column names the benchmark, unless it holds a number. What else stands before the first
/// score is a parameter.
fn find_name_and_params(columns: &mut [Column], cells: &[String]) {
    let first_score = columns.iter().position(|column| matches!(column, Column::Score { .. })).unwrap_or(0);
    let mut has_name = false;
    for (index, (column, cell)) in columns.iter_mut().zip(cells).enumerate() {
        let is_name = !has_name && index < first_score && cell.starts_with(char::is_alphabetic);
        *column = match std::mem::replace(column, Column::Derived) {
            Column::Name if has_name => Column::Param(format!("column{}", index + 1)),
            Column::Unknown(_) if is_name && index == 0 => Column::Name,
            Column::Unknown(heading) if index < first_score => Column::Param(heading),
            Column::Unknown(_) => Column::Derived,
            known => known,
        };
        has_name |= *column == Column::Name;
    }
}
