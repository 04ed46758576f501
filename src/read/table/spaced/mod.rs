//! Reads rows that are laid out with spaces, whether or not they are still aligned.
//!
//! The mode anchors a row. To the right of it, the numbers are told apart by their pattern
//! ([`scores`]). To the left are the name and the parameters, which are told apart by their columns
//! or, failing that, by their number ([`names`]).

mod names;
mod scores;

use super::header::{Column, Header};
use super::row::{Fields, Parsed};
use crate::model::{Mode, Unit, side};
use crate::read::line::{self, Word};
use crate::read::number::{Number, Printed, is_arrow, is_mark};
use crate::read::shape::{is_dotted_name, is_prose, is_qualified_name};
use scores::{Scores, is_value};

/// More words than this are prose, or many rows run together.
const MAX_WORDS: usize = 4096;

pub(super) fn parse(line: &str, header: Option<&Header>) -> Parsed {
    if header.is_none() && !line.split_ascii_whitespace().any(|word| Mode::parse(word).is_some()) {
        return Parsed::Text;
    }
    let (prefix, text) = split_prefix(line, header);
    let line = Line { prefix, text, words: line::words(text), header };
    let mut fault = None;
    for anchor in line.anchors() {
        match line.fields(anchor) {
            Ok(fields) if line.is_result(&fields, anchor) => {
                return match header {
                    Some(header) => fields.into_row(header.params()),
                    None => fields.into_row((1..).map(|number| format!("param{number}"))),
                };
            }
            Ok(_) => {}
            Err(cause) => fault = fault.or(Some(cause)),
        }
    }
    line.failure(fault)
}

struct Line<'a> {
    /// What a build tool, a mailer or a diff put before the text.
    prefix: &'a str,
    text: &'a str,
    words: Vec<Word<'a>>,
    header: Option<&'a Header>,
}

impl<'a> Line<'a> {
    fn has_mode_column(&self) -> bool {
        self.header.is_none_or(|header| header.has(&Column::Mode))
    }

    /// The words after which the numbers may begin. A parameter's value can read like a mode and a
    /// count, so the rightmost comes first.
    fn anchors(&self) -> Vec<usize> {
        let last = self.words.len().saturating_sub(1).min(MAX_WORDS);
        match self.header.filter(|_| !self.has_mode_column()) {
            Some(header) => {
                Some(header.params().count()).filter(|&anchor| anchor < last).into_iter().collect()
            }
            None => (0..last)
                .rev()
                .filter(|&index| {
                    Mode::parse(self.words[index].text).is_some() && is_value(self.words[index + 1].text)
                })
                .take(4)
                .collect(),
        }
    }

    fn fields(&self, anchor: usize) -> Result<Fields<'a>, String> {
        let Scores { threads, count, printed, unit, remarks } =
            Scores::parse(&self.words[anchor + 1..], self.header)?;
        let (label, left) = self.split_label(&self.words[..anchor + usize::from(!self.has_mode_column())]);
        if has_result(left) || has_result(remarks) || has_arrow_to_score(remarks) {
            return Err("it holds two results; give each a table or a column of its own".to_owned());
        }
        let (name, params) = names::parse(self.text, left, self.words[anchor].end(), self.header)?;
        let is_short = remarks.len() <= 2;
        let remark = remarks.iter().filter(|_| is_short).find_map(|word| side::first_word(word.text));
        Ok(Fields {
            name,
            params,
            mode: Mode::parse(self.words[anchor].text),
            threads,
            count,
            has_count_column: self.header.is_some_and(|header| header.has(&Column::Count)),
            printed,
            unit,
            side: diff_side(self.prefix).or(label).or(remark),
            other_cells: String::new(),
        })
    }

    /// Splits off the label in `Before: Oven.fire …`. Without a header, any word before a name is one.
    fn split_label<'w>(&self, left: &'w [Word<'a>]) -> (Option<&'a str>, &'w [Word<'a>]) {
        let Some(name) =
            left.iter().take(4).position(|word| is_dotted_name(word.text)).filter(|&name| name > 0)
        else {
            return (None, left);
        };
        let label = self.text[..left[name].start].trim_end_matches([':', ' ', '\t', '|']);
        let is_label =
            side::names_only_a_side(label) || (self.header.is_none() && is_qualified_name(left[name].text));
        if is_label { (Some(label), &left[name..]) } else { (None, left) }
    }

    /// Whether what could be read as a row is one, and not prose such as `Target throughput 1200.5
    /// ops/s`. The less its name looks like a benchmark's, the more its numbers must look like JMH's.
    fn is_result(&self, fields: &Fields<'_>, anchor: usize) -> bool {
        let (has_error, has_jmh_digits) = match fields.printed {
            Printed::Exact { score, error } => (error.is_some(), score.resolution <= 0.001),
            Printed::Approximate(_) => (false, true),
        };
        let has_statistics = has_error || fields.count.is_some();
        let has_short_mode = Mode::parse_short(self.words[anchor].text).is_some();
        if !self.has_mode_column() {
            is_dotted_name(fields.name) || !is_prose(self.text)
        } else if is_dotted_name(fields.name) {
            has_statistics || !self.words[anchor].text.eq_ignore_ascii_case("throughput")
        } else {
            let is_plausible =
                self.header.is_some() || (Unit::parse(fields.unit).is_primary() && !is_prose(self.text));
            // "One sample 12.5 ns/op" is English, but no other short name of a mode is.
            let is_unmistakable = has_short_mode && (has_jmh_digits || fields.mode != Some(Mode::Sample));
            is_plausible && (has_statistics || is_unmistakable)
        }
    }

    /// What a line is that could not be read as a row: a damaged row, or other text.
    fn failure(&self, fault: Option<String>) -> Parsed {
        let is_named = self.words.first().is_some_and(|first| is_dotted_name(first.text));
        let is_in_table = self.header.is_some();
        match fault {
            _ if is_prose(self.text)
                && self.words.iter().all(|word| Mode::parse_short(word.text).is_none()) =>
            {
                Parsed::Text
            }
            Some(cause) if is_named || (is_in_table && self.has_mode_column() && has_result(&self.words)) => {
                Parsed::Unreadable(cause)
            }
            _ if is_in_table && is_named && (self.has_stray_mode() || has_result(&self.words)) => {
                Parsed::Unreadable("expected a mode, a count, a score, an error and a unit".to_owned())
            }
            _ => Parsed::Text,
        }
    }

    /// Whether there is a mode that no number follows, in what is otherwise a row or the start of one.
    fn has_stray_mode(&self) -> bool {
        let has_unit =
            self.words.iter().any(|word| word.text.contains("/op") || word.text.starts_with("ops/"));
        let searched = if has_unit { 0 } else { self.words.len().saturating_sub(2) };
        self.words[searched..].iter().any(|word| Mode::parse_short(word.text).is_some())
    }
}

/// Splits off the line's prefix, with as many words as stood before the header.
fn split_prefix<'a>(line: &'a str, header: Option<&Header>) -> (&'a str, &'a str) {
    let mut text = line::without_prefix(line);
    // The name that is given to rows without one begins with a bracket.
    if line[..line.len() - text.len()].ends_with('(') && header.is_some_and(|header| header.is_nameless) {
        text = &line[line.len() - text.len() - 1..];
    }
    let learned = header.map_or(&[][..], |header| &header.alignment.prefix);
    let words = if learned.is_empty() { Vec::new() } else { line::words(text) };
    if let Some(name) = words.get(learned.len()).filter(|_| !learned.is_empty())
        && (words[0].text == learned[0] || (!is_dotted_name(words[0].text) && is_dotted_name(name.text)))
    {
        text = line::without_prefix(&text[name.start..]);
    }
    line.split_at(line.len() - text.len())
}

/// The side that a diff's `-` or `+` stands for.
fn diff_side(prefix: &str) -> Option<&'static str> {
    let last = prefix.split_ascii_whitespace().next_back()?;
    match last.trim_start_matches('>') {
        "-" => Some("before"),
        "+" => Some("after"),
        _ => None,
    }
}

fn is_number(word: &Word<'_>) -> bool {
    Number::parse(word.text).is_some()
}

/// Whether the words hold a score, a sign, an error and a unit.
fn has_result(words: &[Word<'_>]) -> bool {
    words.windows(4).any(|four| {
        is_number(&four[0])
            && is_mark(four[1].text)
            && is_number(&four[2])
            && Unit::parse(four[3].text).is_per_operation()
    })
}

/// Whether the words hold an arrow, a score and a unit.
fn has_arrow_to_score(words: &[Word<'_>]) -> bool {
    words.windows(3).any(|three| {
        is_arrow(three[0].text) && is_number(&three[1]) && Unit::parse(three[2].text).is_per_operation()
    })
}
