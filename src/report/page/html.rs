//! Draws a page as one HTML file that needs no network.
//!
//! maud escapes whatever is spliced into the page. The markup itself has no line breaks or other control
//! characters, so those in users' text are spelled out in one pass over the finished page.
//!
//! Jenkins serves an archived page under a policy that blocks its scripts and its styles alike. So the markup
//! alone hides nothing that a reader needs, and shows nothing that is useless without them. Scripts add the
//! controls, and a drawing has `display="none"`, which the style sheet overrides.

use super::{Advice, Block, Crosstab, Item, Page, Tone, not_empty};
use crate::report::escaped::{break_markers, spelled_out};
use crate::report::grid::Listing;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// How many findings of a section, and how many items of a list, are in the open.
const OPEN: usize = 8;

/// A longer word than this may be broken, or it might not fit a phone.
const LONGEST_FLAG: usize = 24;

/// A name of up to this many bytes fits any column.
const SHORT_NAME: usize = 14;

/// A listing with more rows than this starts folded.
const OPEN_LISTING_ROWS: usize = 60;

/// A listing with more columns than this does not fit a phone.
const NARROW_COLUMNS: usize = 3;

/// The scripts of every page.
const SCRIPTS: [&str; 3] = [include_str!("dom.js"), include_str!("copy.js"), include_str!("place.js")];

/// The script that a page with a filter adds before its own.
pub(in crate::report) const SEARCH_SCRIPT: &str = include_str!("search.js");

pub(super) fn draw(page: &Page) -> String {
    let body = html! {
        header {
            div.banner.(class_of(page.tone)) { h1 { (page.headline) } (blocks(&page.opening)) }
            p.unstyled { i {
                "The server blocks this page's styles, as Jenkins does by default. All rows and findings are here. "
                "For any plots and filters, save the file and open it."
            } }
        }
        (blocks(&page.body))
    };
    let whole = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (escaped(html! { (page.title) " · jmhstat" })) }
                style {
                    (PreEscaped(include_str!("style.css")))
                    @for style in &page.styles { (PreEscaped(style)) }
                }
                // This tells the style sheet that scripts do run, before anything is laid out.
                script { (PreEscaped("document.documentElement.className = 'scripted'")) }
            }
            body { (escaped(body)) (joined(&page.scripts)) }
        }
    };
    whole.into_string() + "\n"
}

/// One module made of several, each after those that it imports from. Their imports serve only the type
/// checker, and are left out.
fn joined(scripts: &[&str]) -> Markup {
    let lines = SCRIPTS.iter().chain(scripts).flat_map(|script| script.split_inclusive('\n'));
    html! { script type="module" { @for line in lines.filter(|line| !line.starts_with("import ")) { (PreEscaped(line)) } } }
}

fn escaped(markup: Markup) -> Markup {
    PreEscaped(break_markers(&spelled_out(&markup.0), "&#35;"))
}

/// The class that colours something of this tone.
pub(in crate::report) fn class_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Bad => "bad",
        Tone::Warning => "warn",
        Tone::Good => "good",
        Tone::Neutral => "neutral",
    }
}

fn blocks(all: &[Block]) -> Markup {
    html! { @for each in not_empty(all) { (block(each)) } }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Paragraph(text) => p { (unbroken(text)) },
            Block::Linked(text, address) => p { (text) @if let Some(address) = address { " " a href=(address) { "See more." } } },
            Block::Aside(text) => p.muted { (text) },
            Block::Caution(text) => p { b { "Caution: " } (text) },
            Block::List(items) => (partly_folded(items, list)),
            Block::Next(all) => @for (index, Advice { text, command }) in all.iter().enumerate() {
                p {
                    @if index == 0 { b { "Next: " } }
                    (unbroken(text))
                    @if let Some(command) = command { " " span.command { code { (unbroken(command)) } } }
                }
            },
            Block::Finding(sentence, inner) => div.finding { p { strong { (sentence) } } (blocks(inner)) },
            Block::Section { title, is_folded, blocks: inner } => details.findings open[!is_folded] {
                summary { h2 { (title) } }
                (partly_folded(inner, blocks))
            },
            Block::Table { listing, .. } => (table(listing, |_, _| Tone::Neutral)),
            Block::Crosstab(Crosstab { listing, labels, tones, legend, .. }) => {
                (table(listing, |line, column| column.checked_sub(*labels).map_or(Tone::Neutral, |place| tones[line][place])))
                @if let Some(legend) = legend { p.muted { (legend) } }
            },
            Block::Notes(notes) => section { h2 { "Notes" } ul.notes { @for note in notes { li { (note) } } } },
            Block::Drawn(pieces) => @for piece in pieces { (PreEscaped(piece)) },
        }
    }
}

fn partly_folded<T>(all: &[T], draw: fn(&[T]) -> Markup) -> Markup {
    let (open, folded) = all.split_at(OPEN.min(all.len()));
    html! {
        (draw(open))
        @if !folded.is_empty() { details { summary { (folded.len()) " more" } (draw(folded)) } }
    }
}

fn list(items: &[Item]) -> Markup {
    html! {
        ul { @for Item { text, details, link } in items {
            li {
                (unbroken(text))
                @if let Some((words, address)) = link { " " a href=(address) { (words) } }
                @for detail in details { div.detail { (detail) } }
            }
        } }
    }
}

/// Keeps a browser from breaking a line inside `->` or a flag such as `--budget`.
fn unbroken(text: &str) -> Markup {
    html! {
        @for word in text.split_inclusive(' ') {
            @if word.starts_with('-') && word.len() <= LONGEST_FLAG {
                span.flag { (word.trim_end()) } @if word.ends_with(' ') { " " }
            } @else {
                (word)
            }
        }
    }
}

/// `tone_of` is asked for each cell, by the indices of its row and its column.
fn table(Listing { title, columns, rows }: &Listing, tone_of: impl Fn(usize, usize) -> Tone) -> Markup {
    let table = html! {
        div.scroll { table.listing.wide[columns.len() > NARROW_COLUMNS] rules="rows" cellpadding="4" {
            thead { tr { @for column in columns { th.number[column.is_number] scope="col" { (column.head) } } } }
            tbody { @for (line, cells) in rows.iter().enumerate() {
                tr { @for (column, cell) in cells.iter().enumerate() {
                    @let kind = if columns[column].is_number { "number " } else { "" };
                    td class={ (kind) (class_of(tone_of(line, column))) } data-head=(columns[column].head) { (breakable(cell)) }
                } }
            } }
        } }
    };
    html! {
        section {
            h2 { (title) }
            @if rows.len() > OPEN_LISTING_ROWS { details { summary { (rows.len()) " rows" } (table) } } @else { (table) }
        }
    }
}

/// Lets a long name break after its dots and before its capitals, so that the browser need not break it
/// just anywhere.
pub(in crate::report) fn breakable(name: &str) -> Markup {
    let pairs = name.char_indices().skip(1).zip(name.chars());
    let breaks = pairs.filter(|&((_, letter), before)| {
        (before == '.' && letter.is_alphabetic()) || (before.is_lowercase() && letter.is_uppercase())
    });
    let mut ends = vec![0];
    if name.len() > SHORT_NAME {
        ends.extend(breaks.map(|((index, _), _)| index));
    }
    ends.push(name.len());
    html! { @for part in ends.windows(2) { @if part[0] > 0 { wbr; } (name[part[0]..part[1]]) } }
}
