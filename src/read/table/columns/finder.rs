//! Finds side-by-side tables.
//!
//! A header alone does not prove one: `| Benchmark | JDK 17 | JDK 21 |` may as well stand over
//! ticks and crosses. So a line that could be such a header is only remembered, and the table
//! begins when a row below it has scores in at least two columns.

use super::heading::{self, Column};
use super::layout::{Layout, is_rule, without_quoting};
use super::rows::Columns;
use super::score::{ScoreCell, has_digits};
use super::unit::{TypedUnit, respelled, unit_in};
use crate::model::Unit;
use crate::model::side::{self, is_one_of};
use crate::read::line::{has, without_prefix};
use crate::read::shape::is_prose;
use crate::read::table::separator::Separator;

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
    let starts_with_name = heading::is_name(first_word(line));
    let is_drawn = memchr::memchr2(b'|', b'\t', line.as_bytes()).is_some();
    let is_nameless = !starts_with_name && !is_drawn && may_head_a_nameless_table(line);
    if !starts_with_name && !is_drawn && !is_nameless {
        return None;
    }
    let text = if is_nameless { without_quoting(line) } else { without_prefix(line) };
    let separated =
        Separator::all_in(line).filter(|separator| !(is_drawn && separator.is_csv())).find_map(|separator| {
            let cells = separator.split(line);
            // Pipes may also be drawn between groups of columns that spaces separate.
            let is_header = cells.iter().all(|cell| !cell.contains("  ") && !is_score(cell));
            (is_header && !(separator.is_csv() && is_prose(line))).then_some((cells, separator))
        });
    let (columns, separator) = match separated.filter(|_| !text.contains("\t\t")) {
        Some((cells, separator)) => (heading::of_cells(&cells), Some(separator)),
        None if starts_with_name || is_nameless => {
            (heading::of_spaced(&text.replace(['|', '\t'], "  ")), None)
        }
        None => return None,
    };
    // jmhstat's own reports are side by side too, and may lie among the results.
    let is_report =
        columns.iter().any(|column| matches!(column, Column::Unknown(name) if is_one_of(name, &["verdict"])));
    let is_sentence =
        separator.is_none() && !text.contains("  ") && (is_prose(text) || text.ends_with(['.', ':']));
    let headings = text.split(['|', '\t', ';']).flat_map(|part| part.split("  "));
    (columns.len() >= 3 && !is_report && !is_sentence).then(|| Columns {
        columns,
        layout: Layout { separator, header: line.to_owned(), is_nameless },
        first_line: number,
        default_unit: TypedUnit::only_one_in(headings),
        default_name: None,
        row_above: Vec::new(),
        mode_above: None,
    })
}

fn first_word(line: &str) -> &str {
    let mut words = without_prefix(line).split([' ', '\t', '|', ',', ';', '*', '`']);
    words.next().unwrap_or_default().trim_matches('"')
}

/// Whether a line begins with a heading that follows `Benchmark` in JMH's own tables, or has no numbers
/// but has the headings of a mode or a unit.
fn may_head_a_nameless_table(line: &str) -> bool {
    let text = without_quoting(line);
    let begins_with_param =
        text.starts_with('(') && text.split(' ').next().is_some_and(|word| word.ends_with(')'));
    has(text, "  ")
        && (begins_with_param
            || (!has_digits(text) && ["Mode", "Unit", "/op", "ops/"].iter().any(|word| has(text, word))))
}

fn is_score(cell: &str) -> bool {
    ScoreCell::parse(cell).is_some_and(|cell| cell.has_error() || has_unit_with_slash(&cell))
        || (cell.contains('.') && cell.len() > 4 && cell.parse::<f64>().is_ok())
}

fn has_unit_with_slash(cell: &ScoreCell) -> bool {
    cell.unit.name.as_ref().is_some_and(|unit| unit.contains('/'))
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
    let cells = candidate.layout.cells(&candidate.columns, row)?;
    let is_primary =
        |cell: &ScoreCell| cell.unit.name.as_ref().is_none_or(|unit| Unit::parse(unit).is_primary());
    let scores: Vec<Option<ScoreCell>> = (0..candidate.columns.len())
        .map(|index| ScoreCell::parse(cells.get(index)?).filter(is_primary))
        .collect();
    let mut columns = candidate.columns.clone();
    find_scores(&mut columns, &scores);
    find_name_and_params(&mut columns, &cells);

    let has_two_sides = columns.iter().filter(|column| column.is_score()).count() >= 2;
    let has_number = columns.iter().zip(&cells).any(|(column, cell)| column.is_score() && has_digits(cell));
    // `| Lines of code | 120 | 80 |` is side by side too.
    let header = respelled(&candidate.layout.header).replace(['|', '\t', ';'], " ");
    let mut units = cells.iter().chain([&header]).filter_map(|text| unit_in(text));
    let is_about_benchmarks = first_word(&header).to_ascii_lowercase().starts_with("benchmark")
        || candidate.has_mode()
        || units.any(|unit| Unit::parse(unit).is_per_operation())
        || scores.iter().flatten().any(ScoreCell::has_error);
    // Where a sign joins each error to its score, a row that has no error must not give up its next score.
    if candidate.layout.separator.is_none() && scores.iter().flatten().any(ScoreCell::has_error) {
        columns.retain(|column| *column != Column::Error);
    }
    (has_two_sides && has_number && is_about_benchmarks).then_some(columns)
}

/// Turns the unknown columns that hold scores into sides.
fn find_scores(columns: &mut [Column], scores: &[Option<ScoreCell>]) {
    let named_sides = columns.iter().filter(|column| column.is_score()).count();
    // A lone `Score` or `Time (ms)` is an ordinary table's, and the numbers beside it are parameters.
    let lone_score = columns.iter().zip(scores).find_map(|(column, cell)| match column {
        Column::Score { label, .. } if named_sides == 1 && side::first_word(label).is_none() => {
            Some((label.clone(), cell))
        }
        _ => None,
    });
    let lacks_a_side = named_sides < 2 && lone_score.is_none();
    let first_result =
        columns.iter().position(|column| column.is_score() || matches!(column, Column::Mode | Column::Count));
    let last_result = columns.iter().rposition(|column| column.is_score() || *column == Column::Unit);
    for index in 1..columns.len() {
        let (Column::Unknown(heading), Some(cell)) = (&columns[index], &scores[index]) else { continue };
        let follows_first = first_result.is_some_and(|first| first < index);
        let is_score = cell.has_error()
            || has_unit_with_slash(cell)
            || (cell.unit.name.is_some() && (follows_first || lacks_a_side))
            || columns.get(index + 1) == Some(&Column::Error)
            || (lacks_a_side && (follows_first || cell.has_decimals()))
            || (named_sides >= 2 && follows_first && last_result.is_some_and(|last| index < last))
            || matches!(&lone_score, Some((label, Some(score))) if are_alike([label, heading], [score, cell]));
        if is_score && !is_one_of(heading, &["threads", "forks", "count", "min", "max", "stdev", "stddev"]) {
            columns[index] = Column::side(heading);
        }
    }
}

/// Whether two columns are sides of which only one has the unit in its heading. Their headings are then
/// two versions, as in `3.x` and `4.x (ops/s)`, or their numbers have the same digits and a like size.
fn are_alike(headings: [&str; 2], cells: [&ScoreCell; 2]) -> bool {
    const LIKE_SIZE: std::ops::Range<f64> = 0.1..10.0;
    let [Some(first), Some(second)] = cells.map(|cell| cell.printed.numbers().next()) else { return false };
    let is_version = |heading: &&str| has_digits(heading) && !heading.to_ascii_lowercase().starts_with("p9");
    let look_alike = first.separator.is_some()
        && first.resolution == second.resolution
        && LIKE_SIZE.contains(&(first.value / second.value));
    !headings[0].is_empty() && (headings.iter().all(is_version) || look_alike)
}

/// The first column names the benchmark, unless it holds a number. What else stands before the first
/// score is a parameter.
fn find_name_and_params(columns: &mut [Column], cells: &[String]) {
    let first_score = columns.iter().position(Column::is_score).unwrap_or(0);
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
