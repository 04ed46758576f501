//! The report of a bisection.
//!
//! The formats for people share their [words], and differ only in layout and escaping. Each opens
//! with the commit to blame, and ends with the command to run next.

mod json;
mod pages;
mod words;

use super::{Document, Layout};
use crate::bisect::Bisection;
use crate::policy::Format;
use words::Words;

/// The formats in which a bisection can be written.
pub(crate) const FORMATS: [Format; 4] = [Format::Text, Format::Markdown, Format::Html, Format::Json];

impl Document for Bisection {
    fn render_as(&self, format: Format, layout: Layout) -> String {
        match format {
            Format::Json => json::render(self),
            Format::Markdown => pages::markdown(&Words::of(self)),
            Format::Html => pages::html(&Words::of(self)),
            // The command refuses those that are not among `FORMATS`.
            Format::Text | Format::Csv | Format::Junit | Format::Github => {
                pages::text(&Words::of(self), layout)
            }
        }
    }

    /// A CI log should name the culprit whatever is printed.
    fn asides(&self, format: Format) -> Vec<String> {
        Vec::from_iter((format != Format::Text).then(|| words::headline(self)))
    }
}
