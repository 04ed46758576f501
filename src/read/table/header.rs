//! The header of a table with JMH's own columns says which holds what, and how cells are separated.
//!
//! A line is taken for a header only if it has one column each of names, scores and units, so that
//! a sentence about benchmarks is not.

use super::separator::Separator;
use crate::model::Mode;
use crate::read::line::{self, Word};
use crate::read::shape::is_prose;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Benchmark,
    Param(String),
    Mode,
    Threads,
    Count,
    Score,
    Error,
    Unit,
    Other(String),
}

impl Column {
    fn of_word(word: &Word<'_>) -> Self {
        Self::of(line::unmarked(word.text).trim_matches(['|', '"', ',', ';']))
    }

    fn of(heading: &str) -> Self {
        let lower = heading.to_ascii_lowercase();
        if lower.starts_with("param:") {
            return Self::Param(heading["param:".len()..].trim().to_owned());
        }
        match (heading.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')), lower.as_str()) {
            (Some(name), _) if !name.ends_with('%') => Self::Param(name.to_owned()),
            (_, "benchmark") => Self::Benchmark,
            (_, "mode") => Self::Mode,
            (_, "threads" | "thr") => Self::Threads,
            (_, "cnt" | "samples" | "count") => Self::Count,
            (_, "score" | "mean" | "score ± error") => Self::Score,
            (_, "unit" | "units") => Self::Unit,
            // An error in percent is not JMH's, though its level of 99.9% is.
            _ if lower.split(' ').any(|word| word == "error")
                && (lower.contains("9%") || !lower.contains('%')) =>
            {
                Self::Error
            }
            _ => Self::Other(heading.to_owned()),
        }
    }
}

/// Where things stand in a table laid out with spaces.
#[derive(Debug, Default)]
pub(super) struct Alignment {
    /// For each parameter, how far before the end of `Mode` its heading ends. Empty where spacing was lost.
    pub param_ends: Vec<usize>,
    /// The words before `Benchmark` that [`line::without_prefix`] leaves, such as a CI job's name.
    pub prefix: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Header {
    pub columns: Vec<Column>,
    /// `None` where spaces separate the cells.
    pub separator: Option<Separator>,
    pub alignment: Alignment,
    /// Whether the `Benchmark` column was cut from the paste. It is then added to each line.
    pub is_nameless: bool,
}

/// What a line turns out to be.
pub(super) enum Heading {
    Jmh(Box<Header>),
    /// It names a `Benchmark` column, but the others are not JMH's, or are on the next line.
    Other {
        has_mode: bool,
    },
}

impl Header {
    pub fn find(line: &str) -> Option<Heading> {
        if !line.contains("enchmark") && !line.contains("ENCHMARK") {
            return None;
        }
        // Most lines that get here are rows whose class has `Benchmark` in its name.
        let is_word = |(start, _): (usize, &str)| {
            !line[start + "enchmark".len()..].starts_with(|c: char| c == '.' || c.is_alphanumeric())
        };
        if !line.match_indices("enchmark").chain(line.match_indices("ENCHMARK")).any(is_word) {
            return None;
        }
        // Setting up a separator's parser takes long.
        let has_unit = line.contains("nit") || line.contains("NIT");
        let mut headers = has_unit
            .then(|| Separator::all_in(line))
            .into_iter()
            .flatten()
            .map(|separator| Self::separated(line, separator));
        let header = headers.find(Self::is_complete).or_else(|| Self::spaced(line))?;
        if header.is_complete()
            && (header.separator.is_some() || header.has(&Column::Mode) || !is_prose(line))
        {
            return Some(Heading::Jmh(Box::new(header)));
        }
        let is_text = is_prose(line) || line.trim_end().ends_with(['.', ':']) || line.starts_with('#');
        let has_mode = header.has(&Column::Mode)
            && header.columns.iter().filter(|column| !matches!(column, Column::Other(_))).count() > 2;
        (!is_text).then_some(Heading::Other { has_mode })
    }

    /// The header that a terminal or a mailer wrapped into these two lines.
    pub fn find_wrapped(front: &str, rest: &str) -> Option<Self> {
        let joined = [format!("{front}{rest}"), format!("{front} {}", line::without_prefix(rest))];
        joined.iter().find_map(|line| Self::find(line)?.into_header())
    }

    /// The header in a line such as `(size)  Mode  Cnt  Score  Error  Units`, or one whose first
    /// column has another name for a benchmark.
    pub fn find_nameless(line: &str) -> Option<Self> {
        if !line::has(line, "Score") || !line::has(line, "Unit") || line::has(line, "Benchmark") {
            return None;
        }
        let first_word = line::without_prefix(line).split([' ', '\t', '|', ',']).next()?;
        if matches!(first_word, "Test" | "Name" | "Method" | "Case") {
            return Self::find(&line.replacen(first_word, "Benchmark", 1))?.into_header();
        }
        let separator = Separator::all_in(line).next();
        let header = Self::find(&with_first_cell("Benchmark", line, separator.as_ref()))?.into_header()?;
        (!is_prose(line)).then_some(Self { is_nameless: true, ..header })
    }

    /// The header of rows that have only a name, a score and a unit.
    pub fn minimal() -> Self {
        let columns = vec![Column::Benchmark, Column::Score, Column::Unit];
        Self { columns, separator: None, alignment: Alignment::default(), is_nameless: false }
    }

    /// Whether a line has enough of a row to be given the name that it lacks.
    pub fn may_be_row(&self, line: &str) -> bool {
        let mut words = line.split([' ', '\t', '|', ',', ';', '"']);
        let has_mode = self.has(&Column::Mode);
        words.any(|word| {
            if has_mode {
                Mode::parse_short(word).is_some()
            } else {
                word.contains("/op") || word.contains("ops/")
            }
        }) && (has_mode || !is_prose(line))
    }

    /// The line with one more cell before its others.
    pub fn with_first_cell(&self, cell: &str, line: &str) -> String {
        with_first_cell(cell, line, self.separator.as_ref())
    }

    pub fn has(&self, column: &Column) -> bool {
        self.columns.contains(column)
    }

    pub fn params(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter_map(|column| match column {
            Column::Param(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The columns between the mode and the score.
    pub fn counts(&self) -> &[Column] {
        let end = self.columns.iter().position(|column| *column == Column::Score).unwrap_or(0);
        let is_name = |column: &Column| matches!(column, Column::Benchmark | Column::Param(_) | Column::Mode);
        &self.columns[self.columns[..end].iter().rposition(is_name).map_or(0, |index| index + 1)..end]
    }

    /// One column each of names, scores and units. Two of scores would be two results to a row.
    fn is_complete(&self) -> bool {
        // In jmhstat's own CSV, a row may be a secondary metric or a failure.
        let is_report = self.has(&Column::Other("metric".to_owned()));
        [Column::Benchmark, Column::Score, Column::Unit]
            .iter()
            .all(|wanted| self.columns.iter().filter(|column| *column == wanted).count() == 1)
            && !is_report
            && (self.separator.is_some() || self.is_in_jmhs_order())
    }

    /// Without separators, cells are told apart by their order, so no unknown one may intervene.
    fn is_in_jmhs_order(&self) -> bool {
        let after_score = self.columns.iter().skip_while(|column| **column != Column::Score).skip(1);
        after_score.take_while(|column| **column != Column::Unit).all(|column| *column == Column::Error)
            && self.counts().iter().all(|column| match column {
                Column::Other(name) => name == "Sec",
                column => matches!(column, Column::Threads | Column::Count),
            })
    }

    fn separated(line: &str, separator: Separator) -> Self {
        let mut columns: Vec<Column> = separator.split(line).iter().map(|cell| Column::of(cell)).collect();
        if !separator.is_csv() {
            name_bare_params(&mut columns);
        }
        Self { columns, separator: Some(separator), alignment: Alignment::default(), is_nameless: false }
    }

    fn spaced(line: &str) -> Option<Self> {
        let text = line::without_prefix(line);
        let words = line::words(text);
        let start = words.iter().rposition(|word| Column::of_word(word) == Column::Benchmark)?;
        let (mut columns, mut ends) = (Vec::new(), Vec::new());
        let mut width = 0;
        for (index, word) in words.iter().enumerate().skip(start) {
            width += line::width(&text[if index == start { 0 } else { words[index - 1].end() }..word.end()]);
            // `Mean error` and `Score error` are one heading, and a heading `±` is none.
            let is_half = words.get(index + 1).is_some_and(|next| next.text == "error")
                && columns.contains(&Column::Score);
            if !is_half && word.text.contains(char::is_alphabetic) {
                columns.push(Column::of_word(word));
                ends.push(width);
            }
        }
        name_bare_params(&mut columns);
        let mode_end =
            columns.iter().position(|column| *column == Column::Mode).map_or(0, |index| ends[index]);
        let params = columns.iter().zip(&ends).filter(|(column, _)| matches!(column, Column::Param(_)));
        let is_aligned = text.contains("  Mode");
        let alignment = Alignment {
            param_ends: params.filter(|_| is_aligned).map(|(_, end)| mode_end.saturating_sub(*end)).collect(),
            prefix: words[..start].iter().map(|word| word.text.to_owned()).collect(),
        };
        Some(Self { columns, separator: None, alignment, is_nameless: false })
    }
}

impl Heading {
    fn into_header(self) -> Option<Header> {
        match self {
            Self::Jmh(header) => Some(*header),
            Self::Other { .. } => None,
        }
    }
}

/// Puts a cell at the start of a line, but after the marks of a quotation or a diff.
fn with_first_cell(cell: &str, line: &str, separator: Option<&Separator>) -> String {
    let line = line.trim_start_matches('>');
    let is_signed = line.starts_with("- ") || line.starts_with("+ ");
    let (sign, rest) = line.split_at(usize::from(is_signed));
    match separator.map(Separator::character) {
        Some('|') => format!("{sign}{cell}|{}", rest.trim_start().strip_prefix('|').unwrap_or(rest)),
        Some(separator) => format!("{sign}{cell}{separator}{rest}"),
        None => format!("{sign}{cell}  {rest}"),
    }
}

/// In a table edited by hand, any column between the name and the mode is a parameter.
fn name_bare_params(columns: &mut [Column]) {
    let place = |wanted| columns.iter().position(|column| *column == wanted);
    let (Some(name), Some(mode)) = (place(Column::Benchmark), place(Column::Mode)) else { return };
    for column in columns.iter_mut().take(mode).skip(name + 1) {
        match column {
            Column::Other(heading) if !heading.is_empty() => *column = Column::Param(std::mem::take(heading)),
            Column::Threads => *column = Column::Param("threads".to_owned()),
            Column::Count => *column = Column::Param("count".to_owned()),
            _ => {}
        }
    }
}
