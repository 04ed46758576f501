//! A section is one run or table of an input, together with what the input says about it.
//!
//! The readers only record that text. Whether it names a side, a condition or nothing can be told
//! only beside the text of the other sections, and so is left to `pairing`.

use std::sync::Arc;

/// A line of text above a run or a table, without its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Caption {
    pub text: String,
    pub kind: CaptionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CaptionKind {
    /// A heading in Markdown, HTML or Jira, with its level from 1 to 6.
    Heading(u8),
    /// A short line that ends with a colon, or is in bold.
    Label,
    /// The target that kotlinx-benchmark names above its output, such as `js`. It serves as a label.
    Target,
    /// Any other short line.
    Remark,
    /// A long line that ends with a colon, and so is about what follows.
    LeadIn,
    /// Any other long line. It may as well be about what came before.
    Sentence,
}

impl CaptionKind {
    pub fn is_prose(self) -> bool {
        matches!(self, Self::LeadIn | Self::Sentence)
    }
}

/// The side that a table's rows themselves name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowSide {
    /// It tells these rows from others of the same table: a column's heading, or a diff's sign.
    Distinct(String),
    /// All rows of the table have it. It may be a diff's sign, or only a bullet.
    Common(String),
    /// These are the unmarked rows of a diff, which belong to neither side.
    Neither,
}

/// A run, a table, or one side of a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    /// The one line that is shown above it.
    pub label: Option<String>,
    /// The text between the section before and this one.
    pub captions: Vec<Caption>,
    pub side: Option<RowSide>,
    /// The file that it was read from.
    pub file: Option<Arc<str>>,
}

impl Section {
    pub fn new(captions: Vec<Caption>, side: Option<RowSide>) -> Self {
        let caption = captions.iter().rfind(|caption| !caption.kind.is_prose()).map(|caption| &caption.text);
        let label = match &side {
            Some(RowSide::Distinct(side)) => Some(side),
            Some(RowSide::Common(side)) => caption.or(Some(side)),
            _ => caption,
        };
        Self { label: label.cloned(), captions, side, file: None }
    }
}
