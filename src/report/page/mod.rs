//! One model of a page for people, and how it is drawn as [text], [Markdown](markdown) and [HTML](html).
//!
//! `compare`, `history` and `bisect` each say what they found as a [`Page`]: a headline and a list of
//! [`Block`]s, in plain words that are not yet laid out or escaped. What a block looks like, and what is cut
//! where there is no room for it, is decided once for each format.

pub(super) mod html;
pub(super) mod markdown;
pub(super) mod text;

use super::Layout;
use super::grid::Listing;
use crate::policy::Format;

/// What text and Markdown show at most: the findings of a section, and the items of a list. HTML folds them.
const MOST_FINDINGS: usize = 15;
const MOST_ITEMS: usize = 12;

/// What kind of news something is, from the gravest down. Each format has its colour or mark for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tone {
    /// It fails the gate.
    Bad,
    Warning,
    Good,
    Neutral,
}

pub(super) struct Page {
    /// What a browser's tab says.
    pub title: String,
    pub tone: Tone,
    /// Such as `FAILED: 1 of 6 benchmarks got slower.`
    pub headline: String,
    /// The conclusion, which belongs with the headline.
    pub opening: Vec<Block>,
    pub body: Vec<Block>,
    /// The verdict in one line, since a log is often read from its end.
    pub closing: String,
    /// The style sheets and the scripts that [`Block::Drawn`] needs in HTML.
    pub styles: Vec<&'static str>,
    pub scripts: Vec<&'static str>,
}

/// A block with nothing in it is not drawn.
pub(super) enum Block {
    Paragraph(String),
    /// A paragraph, and the address of a page that says more. Only HTML shows that.
    Linked(String, Option<String>),
    /// A paragraph that matters less, such as a legend.
    Aside(String),
    /// What makes the verdict worth less than it seems.
    Caution(String),
    List(Vec<Item>),
    /// What to do next, the most urgent first.
    Next(Vec<Advice>),
    /// A sentence, and the blocks that go into it.
    Finding(String, Vec<Block>),
    /// With `is_folded`, it opens on a click where the format allows that.
    Section {
        title: String,
        is_folded: bool,
        blocks: Vec<Block>,
    },
    Table {
        listing: Listing,
        is_folded: bool,
    },
    Crosstab(Crosstab),
    Notes(Vec<String>),
    /// What only one command shows, such as a plot, already drawn in the page's format. Markdown may cut it
    /// between two pieces.
    Drawn(Vec<String>),
}

#[derive(Default)]
pub(super) struct Item {
    pub text: String,
    pub details: Vec<String>,
    /// The words and the address of a link, which only HTML shows.
    pub link: Option<(&'static str, String)>,
}

pub(super) struct Advice {
    pub text: String,
    /// A command that the text leads up to, quoted for a shell.
    pub command: Option<String>,
}

/// A table with labels on the left, and a figure for each of many places on the right.
pub(super) struct Crosstab {
    pub listing: Listing,
    /// How many columns are labels.
    pub labels: usize,
    /// The head of each place on two lines, if all can be parted so.
    pub stacked_heads: Option<Vec<[String; 2]>>,
    /// For each row, the tone of each place.
    pub tones: Vec<Vec<Tone>>,
    pub legend: Option<String>,
}

impl Page {
    /// A page that has only its headline so far, and closes with that too.
    pub fn new(title: String, tone: Tone, headline: String) -> Self {
        let closing = headline.clone();
        Self {
            title,
            tone,
            headline,
            opening: Vec::new(),
            body: Vec::new(),
            closing,
            styles: Vec::new(),
            scripts: Vec::new(),
        }
    }

    /// A format that is not for people gets the text.
    pub fn draw(&self, format: Format, layout: Layout) -> String {
        match format {
            Format::Markdown => markdown::draw(self),
            Format::Html => html::draw(self),
            _ => text::draw(self, layout),
        }
    }
}

impl Block {
    fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph(text)
            | Self::Linked(text, _)
            | Self::Aside(text)
            | Self::Caution(text)
            | Self::Finding(text, _) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Next(advice) => advice.is_empty(),
            Self::Section { blocks, .. } => blocks.iter().all(Self::is_empty),
            Self::Table { listing, .. } | Self::Crosstab(Crosstab { listing, .. }) => listing.rows.is_empty(),
            Self::Notes(texts) | Self::Drawn(texts) => texts.is_empty(),
        }
    }
}

impl From<String> for Item {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

fn not_empty(blocks: &[Block]) -> Vec<&Block> {
    blocks.iter().filter(|block| !block.is_empty()).collect()
}

/// The first `most` of `all`, and the words for the others if there are any.
fn shortened<T>(all: &[T], most: usize) -> (&[T], Option<String>) {
    let (shown, rest) = all.split_at(most.min(all.len()));
    (
        shown,
        (!rest.is_empty()).then(|| format!("and {} more, which the HTML and JSON reports list", rest.len())),
    )
}
