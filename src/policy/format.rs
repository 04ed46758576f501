//! The formats that a report can take, and their names.

use crate::error::Error;
use std::str::FromStr;

/// A form that a [`Report`](crate::Report) can take.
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
