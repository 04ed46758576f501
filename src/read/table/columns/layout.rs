//! Cuts a line of a side-by-side table into its cells, one for each column.
//!
//! With a separator that is easy. With only spaces, a score takes several words and a cell may be blank,
//! so each column takes the words that can be its own, and a parameter is looked for under its heading.

use super::heading::Column;
use super::score;
use super::unit::respelled;
use crate::model::Unit;
use crate::read::line::{self, Word, without_prefix};
use crate::read::number::{all_digits, approximate};
use crate::read::table::separator::Separator;
use std::ops::Range;

/// Stands in a column for which a row has no word left.
pub(super) const MISSING: &str = "\0";

/// Fewer cells than this stand under their headings by chance.
const FEWEST_ALIGNED: usize = 3;

/// A longer line is not searched for its alignment, since no header is that long.
const LONGEST_ALIGNED: usize = 1000;

pub(super) struct Layout {
    /// `None` where spaces separate the cells.
    pub separator: Option<Separator>,
    /// The header as it was typed.
    pub header: String,
    /// Whether the table has no column of names, so that a row may begin with a number.
    pub is_nameless: bool,
}

impl Layout {
    /// The cells of a line, in the places of their columns.
    pub fn cells(&self, columns: &[Column], line: &str) -> Option<Vec<String>> {
        match &self.separator {
            _ if is_rule(line) => None,
            // Tabs that only pad the columns come several in a row.
            Some(separator) if separator.is_in(line) && !line.trim_end().contains("\t\t") => {
                Some(separator.split(&respelled(line)))
            }
            Some(_) if !line.contains('\t') => None,
            _ => Some(self.spaced_cells(columns, line)),
        }
    }

    /// Gives each column the next word or, for a score, the words that belong to it.
    fn spaced_cells(&self, columns: &[Column], line: &str) -> Vec<String> {
        let has_params = columns.iter().any(|column| matches!(column, Column::Param(_)));
        let blank_params =
            if has_params && line.len() <= LONGEST_ALIGNED { self.blank_params(line) } else { Vec::new() };
        let text = if self.is_nameless { without_quoting(line) } else { without_prefix(line) };
        let text = respelled(text).replace('|', " ");
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        let mut rest = &words[..];
        let mut cells: Vec<String> = Vec::with_capacity(columns.len());
        for (index, column) in columns.iter().enumerate() {
            let length = match column {
                Column::Score { .. } | Column::Unknown(_) => score_length(rest, columns.get(index + 1)),
                Column::Error if cells.last().is_some_and(|score| score.contains([' ', '±'])) => 0,
                Column::Count if !rest.first().is_some_and(|word| all_digits(word)) => 0,
                Column::Unit if rest.len() > 1 && is_multiplier(rest[0]) => 2,
                Column::Param(name) if blank_params.contains(&name.as_str()) => 0,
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

    /// The parameters that have nothing under their headings. In a line that has lost its alignment,
    /// only a secondary metric's are known to be blank.
    fn blank_params(&self, line: &str) -> Vec<&str> {
        let (headings, words) = (line::words(&self.header), line::words(line));
        let places =
            |text: &str, word: &Word<'_>| line::width(&text[..word.start])..line::width(&text[..word.end()]);
        let params = headings.iter().filter_map(|heading| {
            Some((heading.text.strip_prefix('(')?.strip_suffix(')')?, places(&self.header, heading)))
        });
        // A long name may reach under the first heading.
        let names = usize::from(!self.is_nameless);
        let taken: Vec<_> = words.iter().skip(names).map(|word| places(line, word)).collect();
        let columns: Vec<_> =
            headings.iter().skip(names).map(|heading| places(&self.header, heading)).collect();
        let matches = |edge: fn(&Range<usize>) -> usize| {
            columns.iter().filter(|column| taken.iter().any(|word| edge(word) == edge(column))).count()
        };
        let matching = matches(|place| place.end).max(matches(|place| place.start));
        let is_aligned = line.contains("   ") && matching >= (columns.len() / 3).max(FEWEST_ALIGNED);
        let blank = params.filter(|(_, heading)| match is_aligned {
            true => taken.iter().all(|word| word.end <= heading.start || heading.end <= word.start),
            false => continues_the_row_above(line),
        });
        blank.map(|(name, _)| name).collect()
    }
}

/// Whether a line begins with a secondary metric such as `:gc.count`, and so leaves out its benchmark.
pub(super) fn continues_the_row_above(line: &str) -> bool {
    line.trim_start_matches(['>', ' ', '|']).starts_with(':')
}

/// The line without the marks of a quotation, but with a number or a bracket that it begins with.
pub(super) fn without_quoting(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_start_matches("[info]").trim_start()
}

/// Whether a line is blank, or is drawn under a header.
pub(super) fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| b" \t|-=:+>".contains(&byte))
}

fn is_multiplier(word: &str) -> bool {
    matches!(word, "k" | "K" | "M" | "G")
}

/// How many of the words make up a score with its error, unit and any remark in brackets.
fn score_length(words: &[&str], next_column: Option<&Column>) -> usize {
    let mut length = match words {
        [mark, power, ..] if approximate(mark, power).is_some() => 2,
        _ => 1,
    };
    while let Some(word) = words.get(length) {
        let is_own_unit = !matches!(next_column, Some(Column::Unit | Column::Error))
            && (Unit::parse(word).is_per_operation() || is_multiplier(word));
        length += match word {
            _ if score::starts_with_sign(word) && !score::has_digits(word) => 2,
            _ if score::starts_with_sign(word) || is_own_unit => 1,
            _ if word.starts_with('(') && word.ends_with(')') && next_column != Some(&Column::Derived) => 1,
            _ => break,
        };
    }
    length
}
