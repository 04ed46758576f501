//! Reads summary tables in every shape: as JMH prints them, as CSV, and as people paste them.
//!
//! A [`Table`] is offered each line twice. [`Table::find_header`] asks whether the line begins a new
//! table, and [`Table::line`] whether it is a row of the present one. A row is read by one of:
//!
//! - [`spaced`], where spaces separate the cells, with or without a header;
//! - [`cells`], where a comma, semicolon, tab or pipe does;
//! - [`columns`], where each side has a column of its own;
//! - [`arrows`], where two scores stand around an arrow.
//!
//! All four give [`Row`]s, which [`parts`] sorts into the runs and sides that they came from.

mod arrows;
mod cells;
mod columns;
mod differences;
mod header;
mod parts;
mod pieces;
mod row;
mod separator;
mod spaced;
mod summaries;

pub(super) use parts::Part;
pub(super) use row::{Fault, Row};
pub(super) use summaries::drop_summaries;

use super::captions::Captions;
use super::line::{width, without_prefix};
use super::shape::is_qualified_name;
use super::unread::Unread;
use crate::error::Result;
use crate::model::{UNNAMED, side};
use columns::{Columns, Finder};
use header::{Column, Header, Heading};
use parts::Parts;
use pieces::{Joined, Piece};
use row::Parsed;
use std::borrow::Cow;

/// A header that was found, and is yet to be [started](Table::start).
pub(super) struct Found(Layout);

enum Layout {
    /// JMH's own columns, and the width at which a terminal or mailer wrapped them.
    Jmh { header: Header, wrap: Option<usize> },
    /// A column for each side. It is recognised at its first row.
    SideBySide(Columns),
}

/// All that a table held.
pub(super) struct Finished {
    pub parts: Vec<Part>,
    pub faults: Vec<Fault>,
    /// Lines that were not read, and may not have been meant as JMH's results.
    pub unread: Vec<Unread>,
    /// Whether each of its rows held the results of several sides.
    pub is_side_by_side: bool,
}

/// The table being read. Its header holds until the next, or until a log begins.
#[derive(Default)]
pub(super) struct Table {
    header: Option<Header>,
    wrap: Option<usize>,
    columns: Option<Columns>,
    finder: Finder,
    /// A line that names a `Benchmark` column and is no header by itself, and whether it has `Mode`.
    half_header: Option<(String, bool)>,
    /// The line of a header whose columns are not JMH's.
    foreign_header: Option<u64>,
    /// The name for rows that have none: the last one that a caption mentioned.
    caption_name: Option<String>,
    piece: Option<Piece>,
    parts: Parts,
    faults: Vec<Fault>,
    unread: Vec<Unread>,
}

impl Table {
    /// Whether there is anything to finish.
    pub fn is_open(&self) -> bool {
        let has_rows = !self.parts.is_empty() || !self.faults.is_empty() || !self.unread.is_empty();
        self.header.is_some() || self.columns.is_some() || self.piece.is_some() || has_rows
    }

    /// How many results one of its lines holds.
    pub fn results_in_a_row(&self) -> usize {
        self.columns.as_ref().map_or(1, Columns::sides)
    }

    /// What was cut from the paste, if its header or its Mode column was.
    pub fn lacks(&self) -> Option<&'static str> {
        let has_mode = match (&self.header, &self.columns) {
            _ if self.parts.is_empty() => return None,
            (Some(header), _) => header.has(&Column::Mode),
            (None, Some(columns)) => columns.has_mode(),
            (None, None) => return Some("a table has no header, so its parameters have no names"),
        };
        (!has_mode).then_some("a table has no Mode column; thrpt or avgt was assumed from each unit")
    }

    /// The header that this line is, completes, or shows the lines above it to have been.
    pub fn find_header(&mut self, line: &str, number: u64) -> Option<Found> {
        let front = self.half_header.take();
        match Header::find(line) {
            Some(Heading::Jmh(header)) => return Some(Found(Layout::Jmh { header: *header, wrap: None })),
            Some(Heading::Other { has_mode }) => self.half_header = Some((line.to_owned(), has_mode)),
            None => {}
        }
        if let Some((front, has_mode)) = front {
            if let Some(header) = Header::find_wrapped(&front, line) {
                return Some(Found(Layout::Jmh { header, wrap: Some(width(&front)) }));
            }
            self.foreign_header = self.foreign_header.or(has_mode.then_some(number.saturating_sub(1)));
        }
        let nameless = Header::find_nameless(line).map(|header| Layout::Jmh { header, wrap: None });
        nameless.or_else(|| self.finder.see(line, number).map(Layout::SideBySide)).map(Found)
    }

    /// Begins a table at the line that it was found in, after the last was [finished](Self::finish).
    pub fn start(&mut self, found: Found, line: &str, number: u64, captions: &mut Captions) {
        (self.half_header, self.foreign_header, self.finder) = (None, None, Finder::default());
        if let Layout::SideBySide(columns) = &found.0 {
            captions.forget_from(columns.first_line);
        }
        self.caption_name = captions.texts().find_map(name_in_caption).or(self.caption_name.take());
        match found.0 {
            Layout::Jmh { header, wrap } => {
                // In `Before: Benchmark Mode …` the label stands on the header's own line.
                let prefix = header.alignment.prefix.join(" ");
                if side::first_word(&prefix).is_some() && (prefix.ends_with(':') || !prefix.contains(' ')) {
                    captions.see(&prefix, number);
                }
                (self.header, self.wrap) = (Some(header), wrap);
            }
            Layout::SideBySide(mut columns) => {
                columns.take_defaults(self.caption_name.as_deref(), captions.texts());
                self.columns = Some(columns);
                self.line(line, number, captions);
            }
        }
    }

    /// Takes a line, and returns whether it was a row or part of one.
    pub fn line(&mut self, line: &str, number: u64, captions: &mut Captions) -> bool {
        if let Some(is_taken) = self.continue_piece(line, captions) {
            return is_taken;
        }
        if self.side_by_side_line(line, number, captions) {
            return true;
        }
        let line = self.with_name(line);
        if let Some(rows) = arrows::parse(&line, self.header.is_some(), |half| self.parse(half)) {
            rows.into_iter().for_each(|row| self.push(row, number, captions));
            return true;
        }
        let fault = match self.parse(&line) {
            Parsed::Row(row) => {
                self.push(*row, number, captions);
                return true;
            }
            Parsed::Unreadable(fault) => Some(fault),
            // A result in brackets is no caption, and must be reported as not read.
            Parsed::Text if line.ends_with(')') && Unread::if_result(&line, number, false).is_some() => None,
            Parsed::Text if self.parts.caption_below(&line, number) => return true,
            Parsed::Text => None,
        };
        self.piece = Piece::start(&line, number, fault, self.header.as_ref(), self.wrap);
        self.piece.as_ref().is_some_and(Piece::is_surely_a_row)
    }

    /// Hands over the rows, and forgets the header.
    pub fn finish(&mut self) -> Result<Finished> {
        let Self { parts, mut faults, mut unread, piece, caption_name, .. } = std::mem::take(self);
        self.caption_name = caption_name;
        faults.extend(piece.and_then(Piece::into_fault));
        let is_side_by_side = parts.is_side_by_side();
        let parts = parts.finish(&mut unread)?;
        Ok(Finished { parts, faults, unread, is_side_by_side })
    }

    /// Tries `line` as the rest of a row that began above it. `None` where it is not.
    fn continue_piece(&mut self, line: &str, captions: &mut Captions) -> Option<bool> {
        let piece = self.piece.take()?;
        let first_line = piece.line;
        match piece.join(line, self.wrap, |text| self.parse(text)) {
            Joined::Row(row) => {
                captions.forget_from(first_line);
                self.push(*row, first_line, captions);
                Some(true)
            }
            Joined::Open(piece) => Some(self.piece.insert(piece).is_surely_a_row()),
            Joined::Apart(fault) => {
                self.faults.extend(fault);
                None
            }
        }
    }

    fn side_by_side_line(&mut self, line: &str, number: u64, captions: &mut Captions) -> bool {
        match self.columns.as_mut().and_then(|columns| columns.parse(line, number)) {
            Some(Ok(rows)) => rows.into_iter().for_each(|row| self.push(row, number, captions)),
            // Below some text, a table of JMH's own may follow without its header.
            Some(Err(_)) if !captions.is_empty() && matches!(self.parse(line), Parsed::Row(_)) => {
                self.columns = None;
                return false;
            }
            Some(Err(unread)) => self.unread.push(unread),
            None => return false,
        }
        true
    }

    /// The line with a name before it, if the table has no column for one.
    fn with_name<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let first_word = || without_prefix(line).split([' ', '|', '\t', ',']).next().unwrap_or_default();
        match &self.header {
            Some(header)
                if header.is_nameless && header.may_be_row(line) && !is_qualified_name(first_word()) =>
            {
                header.with_first_cell(self.caption_name.as_deref().unwrap_or(UNNAMED), line).into()
            }
            _ => line.into(),
        }
    }

    fn parse(&self, line: &str) -> Parsed {
        let header = self.header.as_ref();
        let Some((header, separator)) = header.and_then(|header| Some((header, header.separator.as_ref()?)))
        else {
            return spaced::parse(line, header);
        };
        let parsed = if separator.is_in(line) || separator.is_csv() {
            cells::parse(line, header, separator)
        } else {
            Parsed::Text
        };
        if separator.is_csv() || matches!(parsed, Parsed::Row(_)) {
            return parsed;
        }
        // A table split at its spaces has cells that do not stand under their headings: `±` takes
        // one, and a blank takes none.
        match (spaced::parse(&line.replace('|', "  "), Some(header)), parsed) {
            (Parsed::Row(row), _) => Parsed::Row(row),
            (spaced, Parsed::Text) => spaced,
            (_, parsed) => parsed,
        }
    }

    fn push(&mut self, row: Row, line: u64, captions: &mut Captions) {
        self.finder.forget();
        match self.foreign_header.filter(|_| self.columns.is_none()) {
            Some(header) => {
                let cause = format!("cannot read this row: the columns named on line {header} are not JMH's");
                self.unread.push(Unread { line, cause, scores: Vec::new() });
            }
            None => self.parts.push(row, line, captions.take()),
        }
    }
}

/// The benchmark that a caption such as `HeapBench.sift, before` mentions.
fn name_in_caption(caption: &str) -> Option<String> {
    let mut words = caption.split([' ', ',', ':', '(', ')']);
    words.find(|word| is_qualified_name(word) && !word.ends_with(".java")).map(str::to_owned)
}
