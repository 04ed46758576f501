//! A table's header: which column holds what, and how the cells are separated.

use super::separator::Separator;
use crate::read::line::{self, Word};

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
        // Setting up a separator's parser takes long, and most lines that get here are method names.
        let has_unit = line.contains("nit") || line.contains("NIT");
        let mut headers = has_unit
            .then(|| Separator::all_in(line))
            .into_iter()
            .flatten()
            .map(|separator| Self::separated(line, separator));
        let header = headers.find(Self::is_complete).or_else(|| Self::spaced(line))?;
        Some(if header.is_complete() {
            Heading::Jmh(Box::new(header))
        } else {
            Heading::Other { has_mode: header.has(&Column::Mode) }
        })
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
        &self.columns[self.columns[..end].iter().rposition(is_name).map_or(0, |at| at + 1)..end]
    }

    /// One column each of names, scores and units. Two of scores would be two results to a row.
    fn is_complete(&self) -> bool {
        let once = |wanted: &Column| self.columns.iter().filter(|column| *column == wanted).count() == 1;
        // Without separators, cells are told apart by their order, so no unknown one may intervene.
        let from_score = self.columns.iter().skip_while(|column| **column != Column::Score).skip(1);
        let is_ordered = || {
            from_score.take_while(|column| **column != Column::Unit).all(|column| *column == Column::Error)
                && self.counts().iter().all(|column| match column {
                    Column::Other(name) => name == "Sec",
                    column => matches!(column, Column::Threads | Column::Count),
                })
        };
        // In jmhstat's own CSV, a row may be a secondary metric or a failure.
        let is_own = self.has(&Column::Other("metric".to_owned()));
        [Column::Benchmark, Column::Score, Column::Unit].iter().all(once)
            && !is_own
            && (self.separator.is_some() || is_ordered())
    }

    fn separated(line: &str, separator: Separator) -> Self {
        let mut columns: Vec<Column> = separator.split(line).iter().map(|cell| Column::of(cell)).collect();
        if !separator.is_csv() {
            name_bare_params(&mut columns);
        }
        Self { columns, separator: Some(separator), alignment: Alignment::default() }
    }

    fn spaced(line: &str) -> Option<Self> {
        let text = line::without_prefix(line);
        let words = line::words(text);
        let bare = |word: &Word<'_>| Column::of(line::unmarked(word.text).trim_matches(['|', '"', ',', ';']));
        let start = words.iter().rposition(|word| bare(word) == Column::Benchmark)?;
        let (mut columns, mut ends) = (Vec::new(), Vec::new());
        let mut width = 0;
        for (index, word) in words.iter().enumerate().skip(start) {
            width += line::width(&text[if index == start { 0 } else { words[index - 1].end() }..word.end()]);
            // `Mean error` and `Score error` are one heading, and a heading `±` is none.
            let is_half = words.get(index + 1).is_some_and(|next| next.text == "error")
                && columns.contains(&Column::Score);
            if !is_half && word.text.contains(char::is_alphabetic) {
                columns.push(bare(word));
                ends.push(width);
            }
        }
        name_bare_params(&mut columns);
        let mode_end = columns.iter().position(|column| *column == Column::Mode).map_or(0, |at| ends[at]);
        let params = columns.iter().zip(&ends).filter(|(column, _)| matches!(column, Column::Param(_)));
        let is_aligned = text.contains("  Mode");
        let alignment = Alignment {
            param_ends: params.filter(|_| is_aligned).map(|(_, end)| mode_end.saturating_sub(*end)).collect(),
            prefix: words[..start].iter().map(|word| word.text.to_owned()).collect(),
        };
        Some(Self { columns, separator: None, alignment })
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
