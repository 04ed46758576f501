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
use crate::error::Error;
use std::str::FromStr;

/// A form that a [`Report`] can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal or a log.
    Text,
    /// For a pull request, within GitHub's limit on the length of a comment.
    Markdown,
    /// Everything, for programs. `docs/report.schema.json` describes it.
    Json,
    /// A row for each comparison, for spreadsheets.
    Csv,
    /// One self-contained page with plots.
    Html,
    /// JUnit XML, for Jenkins and GitLab.
    Junit,
    /// Workflow commands that GitHub Actions shows as annotations.
    Github,
}

/// Takes a format's name, or the extension of its files.
impl FromStr for Format {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "text" | "txt" => Self::Text,
            "markdown" | "md" => Self::Markdown,
            "json" => Self::Json,
            "csv" => Self::Csv,
            "html" | "htm" => Self::Html,
            "junit" | "xml" => Self::Junit,
            "github" => Self::Github,
            _ => {
                return Err(Error::usage(format!(
                    "{name:?} is not one of text, markdown, json, csv, html, junit, github"
                )));
            }
        })
    }
}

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
