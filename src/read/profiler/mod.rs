//! The reports that profilers print into a log.
//!
//! The reader of text asks [`starts`] about each line that it has no other use for. From there on it
//! offers every line to [`Profiles`] first, until something else of JMH's begins. The first line
//! tells which profiler is speaking, and the rest go to the reader of that profiler's layout.
//!
//! `-prof jfr`, and `-prof async` without its text output, print only the names of files. Those
//! become placeholders here, and `profile::files` follows them.

mod async_profiler;
mod perfasm;
mod stack;

pub(super) use perfasm::opens_report as opens_perfasm_report;

use super::line::has;
use crate::model::Profile;
use async_profiler::AsyncProfiler;
use memchr::memmem::Finder;
use perfasm::Perfasm;
use stack::StackProfiler;
use std::mem::take;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Perfasm,
    Stack,
    /// The text of async-profiler, and the list of files that it and `-prof jfr` print.
    Async,
}

impl Layout {
    fn starting_with(line: &str) -> Option<Self> {
        if perfasm::starts(line) {
            Some(Self::Perfasm)
        } else if stack::starts(line) {
            Some(Self::Stack)
        } else {
            async_profiler::starts(line).then_some(Self::Async)
        }
    }
}

/// Whether a profiler's report begins with this line.
pub(super) fn starts(line: &str) -> bool {
    Layout::starting_with(line).is_some()
}

/// Whether this is one of the sentences within a report, which must not be taken for a label.
pub(super) fn is_remark(line: &str) -> bool {
    let words = ["event", "processed", "ssembly", "non-JMH program", "/op", "ops/"];
    words.iter().any(|word| has(line, word))
}

/// The first place in a report's bytes where something else may have begun. Searching for the
/// report's own end would be faster still, but would swallow whatever follows one that was cut.
pub(super) fn find_end(bytes: &[u8]) -> Option<usize> {
    static TABLE_HEADER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("Mode"));
    let sign =
        memchr::memchr3_iter(b'#', b'"', b'/', bytes).find(|&place| is_sign_of_results(bytes, place))?;
    // A unit may be that of a table's first row, whose header has no sign of its own.
    (bytes[sign] == b'/').then(|| TABLE_HEADER.find(&bytes[..sign])).flatten().or(Some(sign))
}

/// Whether the byte at `place` is part of a line such as `# Fork`, of `Result "`, or of a unit.
fn is_sign_of_results(bytes: &[u8], place: usize) -> bool {
    let (before, rest) = bytes.split_at(place);
    match rest {
        [b'#', b' ', letter, ..] => letter.is_ascii_uppercase(),
        [b'"', ..] => before.ends_with(b"esult "),
        [b'/', ..] => rest.starts_with(b"/op") || before.ends_with(b"ops"),
        _ => false,
    }
}

/// Reads the reports of one profiler on one benchmark.
#[derive(Default)]
pub(super) struct Profiles {
    /// `None` before the first line.
    layout: Option<Layout>,
    perfasm: Perfasm,
    stack: StackProfiler,
    async_profiler: AsyncProfiler,
}

impl Profiles {
    /// Takes a line without decoding it, if it is of a kind that large logs consist of.
    pub fn plain_line(&mut self, line: &[u8]) -> bool {
        self.layout == Some(Layout::Perfasm) && self.perfasm.plain_line(line)
    }

    /// Takes a line, and returns whether it belonged to the report.
    pub fn line(&mut self, line: &str) -> bool {
        self.layout = self.layout.or_else(|| Layout::starting_with(line));
        match self.layout {
            Some(Layout::Perfasm) => self.perfasm.line(line),
            Some(Layout::Stack) => self.stack.line(line),
            Some(Layout::Async) => self.async_profiler.line(line),
            None => false,
        }
    }

    /// Hands over the profiles read so far, and gets ready for another profiler.
    pub fn take(&mut self) -> Vec<Profile> {
        match self.layout.take() {
            Some(Layout::Perfasm) => self.perfasm.take(),
            Some(Layout::Stack) => take(&mut self.stack).finish().into_iter().collect(),
            Some(Layout::Async) => take(&mut self.async_profiler).finish(),
            None => Vec::new(),
        }
    }
}

/// `12.5%` or `12,5%`, as a fraction.
fn percentage(word: &str) -> Option<f64> {
    let percent: f64 = word.strip_suffix('%')?.replace(',', ".").parse().ok()?;
    (0.0..=100.0).contains(&percent).then_some(percent / 100.0)
}

/// The first word of `text`, and the rest without the spaces around it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}
