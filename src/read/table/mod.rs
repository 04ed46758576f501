//! Summary tables in every shape: as JMH prints them, as CSV, and as people paste them.

mod cells;
mod header;
mod parts;
mod row;
mod separator;
mod spaced;

pub(super) use parts::Part;
pub(super) use row::Row;

use super::label::Labels;
use super::line::{width, without_prefix};
use crate::error::Result;
use header::{Column, Header, Heading};
use parts::Parts;
use row::Parsed;

/// How many lines one row may be spread over.
const MAX_PIECES: usize = 4;

/// A row that could not be read.
pub(super) struct Fault {
    pub line: u64,
    pub cause: String,
    /// Whether it stands under a header that is not JMH's, so that the file may be some other tool's.
    pub is_foreign: bool,
}

impl Fault {
    fn new(line: u64, cause: String) -> Self {
        Self { line, cause, is_foreign: false }
    }
}

/// The start of a header or row, which the next line may complete.
struct Piece {
    text: String,
    line: u64,
    pieces: usize,
    /// Why it cannot be read as it is, if it looks like a result.
    fault: Option<String>,
}

/// A header that was found, and is yet to be [started](Table::start).
pub(super) struct Found {
    header: Header,
    /// The width at which it was wrapped.
    wrap: Option<usize>,
}

/// The table being read. Its header holds until the next, or until a log begins.
#[derive(Default)]
pub(super) struct Table {
    header: Option<Header>,
    wrap: Option<usize>,
    /// A line that names a `Benchmark` column and is no header by itself, and whether it has `Mode`.
    heading: Option<(String, bool)>,
    /// The line of a header whose columns are not JMH's.
    foreign: Option<u64>,
    piece: Option<Piece>,
    parts: Parts,
    pub faults: Vec<Fault>,
}

impl Table {
    /// Whether there is anything to finish.
    pub fn is_open(&self) -> bool {
        self.header.is_some() || self.piece.is_some() || !self.parts.is_empty() || !self.faults.is_empty()
    }

    /// Whether the header or its Mode column was cut from the paste.
    pub fn lacks(&self) -> Option<&'static str> {
        match &self.header {
            _ if self.parts.is_empty() => None,
            None => Some("a table has no header, so its parameters have no names"),
            Some(header) if !header.has(&Column::Mode) => {
                Some("a table has no Mode column; thrpt or avgt was assumed from each unit")
            }
            Some(_) => None,
        }
    }

    /// The header that this line is, or completes.
    pub fn find_header(&mut self, line: &str, number: u64) -> Option<Found> {
        let front = self.heading.take();
        match Header::find(line) {
            Some(Heading::Jmh(header)) => return Some(Found { header: *header, wrap: None }),
            Some(Heading::Other { has_mode }) => self.heading = Some((line.to_owned(), has_mode)),
            None => {}
        }
        let (front, has_mode) = front?;
        for joined in [format!("{front}{line}"), format!("{front} {}", without_prefix(line))] {
            if let Some(Heading::Jmh(header)) = Header::find(&joined) {
                return Some(Found { header: *header, wrap: Some(width(&front)) });
            }
        }
        self.foreign = self.foreign.or(has_mode.then_some(number.saturating_sub(1)));
        None
    }

    /// Begins a table, after the last was [finished](Self::finish).
    pub fn start(&mut self, found: Found, labels: &mut Labels) {
        // In `Before: Benchmark Mode …` the label stands on the header's own line.
        let prefix = found.header.alignment.prefix.join(" ");
        if crate::model::words::leaning_word(&prefix).is_some()
            && (prefix.ends_with(':') || !prefix.contains(' '))
        {
            labels.see(&prefix);
        }
        (self.header, self.wrap) = (Some(found.header), found.wrap);
    }

    /// Takes a line, and returns whether it was a row or part of one.
    pub fn line(&mut self, line: &str, number: u64, labels: &mut Labels) -> bool {
        if let Some(piece) = self.piece.take()
            && self.continues(piece, line, labels)
        {
            return true;
        }
        let fault = match self.parse(line) {
            Parsed::Row(row) => return self.push(*row, number, labels),
            Parsed::Unreadable(fault) => Some(fault),
            Parsed::Text if self.parts.caption(line, number) => return true,
            Parsed::Text => None,
        };
        let is_row = fault.is_some();
        if is_row || self.is_open_ended(line) {
            self.piece = Some(Piece { text: line.to_owned(), line: number, pieces: 1, fault });
        }
        is_row || self.is_open_ended(line) && self.wrap.is_none()
    }

    /// Hands over the rows and the faults, and forgets the header.
    pub fn finish(&mut self) -> Result<(Vec<Part>, Vec<Fault>)> {
        let Self { parts, mut faults, piece, .. } = std::mem::take(self);
        faults.extend(piece.and_then(|piece| Some(Fault::new(piece.line, piece.fault?))));
        Ok((parts.finish()?, faults))
    }

    /// Whether a line that is no row may be the start of one: the table is wrapped, or a quoted
    /// cell holds a line break.
    fn is_open_ended(&self, line: &str) -> bool {
        let is_quoted = self.header.as_ref().is_some_and(|header| header.separator.is_some());
        (is_quoted && line.matches('"').count() % 2 == 1)
            || (self.wrap.is_some() && !without_prefix(line).is_empty())
    }

    /// Tries `line` as the rest of `piece`. A terminal wraps in mid-word, a mailer at a space.
    fn continues(&mut self, mut piece: Piece, line: &str, labels: &mut Labels) -> bool {
        let stands_alone = matches!(self.parse(line), Parsed::Row(row) if row::is_dotted_name(&row.id.benchmark) || self.wrap.is_none());
        if !stands_alone && !line.trim().is_empty() {
            let is_cut = self.wrap.is_some_and(|wrap| width(&piece.text) == wrap * piece.pieces);
            let rest = if is_cut { line } else { line.trim_start_matches(['>', ' ']) };
            let joined = [piece.text.as_str(), if is_cut { "" } else { " " }, rest].concat();
            match self.parse(&joined) {
                Parsed::Row(row) => return self.push(*row, piece.line, labels),
                _ if is_cut && piece.pieces < MAX_PIECES => {
                    (piece.text, piece.pieces) = (joined, piece.pieces + 1);
                    piece.fault.get_or_insert_with(|| "it is wrapped, and its pieces do not fit".to_owned());
                    self.piece = Some(piece);
                    return true;
                }
                _ => {}
            }
        }
        self.faults.extend(piece.fault.map(|cause| Fault::new(piece.line, cause)));
        false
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

    fn push(&mut self, row: Row, line: u64, labels: &mut Labels) -> bool {
        if let Some(header) = self.foreign {
            let cause = format!("the columns named on line {header} are not JMH's");
            self.faults.push(Fault { line, cause, is_foreign: true });
            return true;
        }
        self.parts.push(row, line, labels.take());
        true
    }
}
