//! Turns verdicts into text. Nothing here computes a result.
//!
//! Each command tells people what it found as a [`page`], which is a list of blocks that is drawn once for each
//! of text, Markdown and HTML. So those formats cannot disagree. For a [`comparison`], the [`table`] gives the
//! cells of each row, the [`matrix`] and the [`listings`] give the smaller tables, and [`prose`] gives the
//! sentences. All of that is plain text, until a format lays it out and has it [`escaped`]. The formats for
//! programs, JSON and CSV, read the findings directly.
//!
//! # Adding a format
//!
//! 1. Add it to [`Format`], with the names and the extension that select it, and to the lists of formats
//!    in the errors and the help of `--format` and `--report` (`policy/format.rs`, `cli/flags.rs`, `cli/output.rs`).
//! 2. Write a module here with a `render` function. [`github`] is the shortest to start from.
//! 3. The compiler now points at each [`Document::render_as`] that must call it or refuse it.
//! 4. Add it to the formats in `tests/suite/reports.rs`, which then takes its snapshots and checks that
//!    users' text stays text in it, and to the table in `docs/reports.md`.

#[cfg(feature = "cli")]
pub(crate) mod bisect;
mod change;
mod command;
mod comparison;
mod csv;
#[cfg(feature = "cli")]
pub(crate) mod dry_run;
mod escaped;
pub(crate) mod figures;
mod github;
mod grid;
#[cfg(feature = "cli")]
mod history;
mod html;
mod json;
mod junit;
mod labels;
mod listings;
mod markdown;
mod matrix;
mod page;
#[cfg(feature = "cli")]
pub(crate) mod profiles;
mod prose;
pub(crate) mod results;
mod scale;
mod table;
mod text;

pub(crate) use escaped::{EscapedJson, printable};

use crate::compare::Report;
use crate::policy::Format;

/// How a text report is set. The other formats have no use for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The most columns that a line may take.
    pub width: usize,
    pub colour: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 120, colour: false }
    }
}

/// The findings of a command, which can be written in several formats.
pub(crate) trait Document {
    fn render_as(&self, format: Format, layout: Layout) -> String;

    /// What a person should still see on stderr, when `format` is printed and has no place for it.
    fn asides(&self, _format: Format) -> Vec<String> {
        Vec::new()
    }
}

impl Document for Report {
    fn render_as(&self, format: Format, layout: Layout) -> String {
        match format {
            Format::Text | Format::Markdown | Format::Html => {
                comparison::page(self, format, layout).draw(format, layout)
            }
            Format::Json => json::render(self),
            Format::Csv => csv::render(self),
            Format::Junit => junit::render(self),
            Format::Github => github::render(self),
        }
    }

    /// CSV has no place for notes, and a CI log should say why a gate failed whatever is printed. Whoever
    /// looks into an exit code of 2 looks at stderr.
    fn asides(&self, format: Format) -> Vec<String> {
        let notes = self.notes().iter().filter(|_| format == Format::Csv);
        let is_in_log = matches!(format, Format::Text | Format::Github) && self.doubts.is_empty();
        let is_unsaid = self.is_gate && !self.passed() && !is_in_log;
        let notes = notes.map(|note| format!("note: {}", note.message()));
        notes.chain(is_unsaid.then(|| self.verdict_line())).collect()
    }
}

impl Report {
    /// The whole report in `format`. Text has no colour.
    pub fn render(&self, format: Format) -> String {
        self.render_as(format, Layout::default())
    }

    /// What was found, in one line.
    pub fn verdict_line(&self) -> String {
        printable(&prose::Headline::of(self).line()).into_owned()
    }
}
