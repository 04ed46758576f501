//! Puts together a row that is spread over several lines.
//!
//! That happens where a terminal or a mailer wrapped the table, and where a parameter's value has a
//! line break in it, which JMH prints as it is.

use super::header::Header;
use super::row::{Fault, Parsed, Row};
use crate::read::line::{width, without_prefix};
use crate::read::shape::{is_dotted_name, is_qualified_name};

/// How many lines a wrapped row, and a parameter's value, may be spread over.
const MOST_WRAPPED_LINES: usize = 4;
const MOST_VALUE_LINES: usize = 32;

/// The start of a row, which later lines may complete.
pub(super) struct Piece {
    text: String,
    /// The number of its first line.
    pub line: u64,
    lines: usize,
    /// Why it cannot be read as it is, if it looks like a result.
    fault: Option<String>,
    gap: Gap,
}

/// Why a row may go on in the next line.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    /// It was wrapped, or it lacks something.
    Wrapped,
    /// A quoted cell of CSV is not closed.
    InQuotes,
    /// It has a name and the start of a parameter's value, and nothing else.
    InValue,
}

/// What came of adding a line to a piece.
pub(super) enum Joined {
    Row(Box<Row>),
    Open(Piece),
    /// The line does not belong to it. If the piece looked like a result, this says what is wrong with it.
    Apart(Option<Fault>),
}

impl Piece {
    /// The piece that begins with `text`, if that line may be the start of a row.
    pub fn start(
        text: &str,
        line: u64,
        fault: Option<String>,
        header: Option<&Header>,
        wrap: Option<usize>,
    ) -> Option<Self> {
        let has_separator = header.is_some_and(|header| header.separator.is_some());
        let gap = if has_separator && has_open_quote(text) {
            Gap::InQuotes
        } else if fault.is_some() || (wrap.is_some() && !without_prefix(text).is_empty()) {
            Gap::Wrapped
        } else if !has_separator && header?.params().next().is_some() && starts_value(text) {
            Gap::InValue
        } else {
            return None;
        };
        Some(Self { text: text.to_owned(), line, lines: 1, fault, gap })
    }

    /// Whether its lines are known not to be captions.
    pub fn is_surely_a_row(&self) -> bool {
        self.fault.is_some() || self.gap == Gap::InQuotes
    }

    pub fn into_fault(self) -> Option<Fault> {
        Some(Fault { line: self.line, cause: self.fault? })
    }

    /// Tries `line` as the next of its lines. A terminal wraps in mid-word, and a mailer at a space.
    pub fn join(mut self, line: &str, wrap: Option<usize>, parse: impl Fn(&str) -> Parsed) -> Joined {
        if self.is_ended_by(line, wrap, &parse(line)) {
            return Joined::Apart(self.into_fault());
        }
        let is_cut = wrap.is_some_and(|wrap| width(&self.text) == wrap * self.lines);
        let joined = match is_cut {
            true => [&self.text, line].concat(),
            false => [self.text.trim_end(), " ", line.trim_start_matches(['>', ' '])].concat(),
        };
        if let Parsed::Row(row) = parse(&joined) {
            return Joined::Row(row);
        }
        let goes_on = match self.gap {
            Gap::Wrapped => is_cut && self.lines < MOST_WRAPPED_LINES,
            Gap::InQuotes => has_open_quote(&joined) && self.lines < MOST_VALUE_LINES,
            Gap::InValue => self.lines < MOST_VALUE_LINES,
        };
        if self.gap == Gap::InValue && matches!(parse(line), Parsed::Row(_)) {
            // On its own, that line would become a benchmark named after a word of the value.
            self.fault = Some("a parameter's value spans lines, and they do not fit together".to_owned());
        } else if goes_on {
            if self.gap == Gap::Wrapped {
                self.fault.get_or_insert_with(|| "it is wrapped, and its pieces do not fit".to_owned());
            }
            return Joined::Open(Self { text: joined, lines: self.lines + 1, ..self });
        }
        Joined::Apart(self.into_fault())
    }

    fn is_ended_by(&self, line: &str, wrap: Option<usize>, alone: &Parsed) -> bool {
        match (self.gap, alone) {
            (Gap::InValue, Parsed::Row(row)) => is_qualified_name(&row.id.benchmark),
            (Gap::InValue, _) => starts_value(line),
            (_, Parsed::Row(row)) => wrap.is_none() || is_dotted_name(&row.id.benchmark),
            (gap, _) => gap == Gap::Wrapped && line.trim().is_empty(),
        }
    }
}

fn has_open_quote(text: &str) -> bool {
    text.matches('"').count() % 2 == 1
}

/// Whether a line is a benchmark's name and then, in a column of its own, more text.
fn starts_value(line: &str) -> bool {
    let cells = without_prefix(line).trim_end().split_once("  ");
    cells.is_some_and(|(name, _)| is_qualified_name(name))
}
