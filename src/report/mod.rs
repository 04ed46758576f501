//! Verdicts in, text out. Nothing here computes a result.
//!
//! The formats for people share one [table](sheet) and one set of [sentences](summary), so they
//! cannot disagree; each only lays them out and escapes them in its own way.

mod csv;
mod figures;
mod github;
mod grid;
mod html;
mod junit;
mod labels;
mod markdown;
#[cfg(feature = "cli")]
pub(crate) mod profiles;
#[cfg(feature = "cli")]
pub(crate) mod results;
mod sheet;
mod summary;
mod text;

pub(crate) use grid::printable;

use crate::compare::Report;
use crate::policy::Format;

impl Report {
    /// The whole report in `format`. Text has no colour.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self, false),
            Format::Markdown => markdown::render(self),
            Format::Json => serde_json::to_string_pretty(self).expect("a report has only text keys") + "\n",
            Format::Csv => csv::render(self),
            Format::Html => html::render(self),
            Format::Junit => junit::render(self),
            Format::Github => github::render(self),
        }
    }

    /// What was found, in one line.
    pub fn verdict_line(&self) -> String {
        printable(&summary::verdict(self)).into_owned()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn coloured(&self) -> String {
        text::render(self, true)
    }
}
