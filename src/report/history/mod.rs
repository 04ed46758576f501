//! The report on a history, in every format.
//!
//! People get a [page], whose sentences come from [`phrases`]. In HTML it ends with the [charts]. The formats
//! for [tools] list the gate's rows.

mod charts;
mod headline;
mod json;
mod page;
mod phrases;
mod tools;

use super::{Document, Layout};
use crate::compare::Outcome;
use crate::history::Findings;
use crate::policy::Format;
use phrases::Phrases;

impl Document for Findings {
    fn render_as(&self, format: Format, layout: Layout) -> String {
        let phrases = Phrases::new(self);
        match format {
            Format::Text | Format::Markdown => page::page(&phrases).draw(format, layout),
            Format::Html => charts::added_to(page::page(&phrases), &phrases).draw(format, layout),
            Format::Json => json::render(&phrases),
            Format::Csv => tools::csv(self),
            Format::Junit => tools::junit(&phrases),
            Format::Github => tools::github(&phrases),
        }
    }

    /// CSV has no place for notes, and a CI log should say why a gate failed whatever is printed.
    fn asides(&self, format: Format) -> Vec<String> {
        let notes = self.notes.iter().filter(|_| format == Format::Csv);
        let is_unsaid = self.is_gate
            && self.gate.outcome != Outcome::Passed
            && !matches!(format, Format::Text | Format::Github);
        let verdict = is_unsaid.then(|| headline::headline(&Phrases::new(self)));
        notes.map(|note| format!("note: {}", note.message())).chain(verdict).collect()
    }
}
