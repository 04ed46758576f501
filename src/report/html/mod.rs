//! The report as one page that needs no network.
//!
//! The page is whole without its script, which only adds sorting and filtering. It opens with the
//! conclusion, and the [table](rows) of comparisons follows with the gravest rows first. Names and figures
//! are HTML text and never part of a drawing, so they wrap on a narrow screen and on paper.
//!
//! maud escapes whatever is spliced into the page. The markup itself has no line breaks or other control
//! characters, so those in users' text are spelled out in one pass over the finished page.

mod dots;
mod environment;
mod flame;
mod forest;
pub(super) mod frame;
mod method;
mod rows;
mod threads;

use super::grid::Listing;
use super::matrix::Matrix;
use super::prose::{self, Conclusion, Tone};
use super::table::Table;
use super::{inert, listings};
use crate::compare::{Comparison, Report};
use maud::{Markup, PreEscaped, html};

/// How many rows get plots. They are the gravest, and the table has all the others.
const PLOTTED_ROWS: usize = 2000;

/// How many rows get a flame graph.
const FLAME_GRAPHS: usize = 20;

/// A longer word than this may be broken, or it might not fit a phone.
const LONGEST_FLAG: usize = 24;

/// A name of up to this many bytes fits any column.
const SHORT_NAME: usize = 14;

/// A listing with more rows than this starts folded.
const OPEN_LISTING_ROWS: usize = 60;

pub(super) fn render(report: &Report) -> String {
    let table = Table::new(report);
    let (mut ordered, rest) = table.rows_by_attention();
    ordered.extend(rest);
    let cards = dots::Cards::new(&table, &ordered[..ordered.len().min(PLOTTED_ROWS)]);
    let profiled: Vec<&Comparison> = ordered
        .iter()
        .copied()
        .filter(|row| row.explanation.flame_graph.is_some())
        .take(FLAME_GRAPHS)
        .collect();
    let matrix = Matrix::of(&table);
    let body = html! {
        header {
            (banner(&Conclusion::of(&table)))
            p.muted { (prose::about(&table).join(" ")) }
        }
        @if let Some(matrix) = &matrix { (at_a_glance(matrix)) }
        (rows::section(&table, &ordered, &cards))
        (listing(&listings::overall(&table)))
        (notes(&prose::notes(&table)))
        (flame_graphs(&table, &profiled))
        @if let Some(matrix) = &matrix { (threads::section(&table, matrix)) }
        (listing(&listings::growth(&table)))
        (listing(&listings::steps(&table)))
        (environment::section(report))
        (cards.section())
        (method::section(report))
    };
    let title = made_inert(html! { (table.title()) " · jmhstat" });
    let styles = [include_str!("rows.css"), if profiled.is_empty() { "" } else { flame::STYLE }];
    let script = PreEscaped(include_str!("script.js"));
    frame::page(title, &styles, html! { body { (made_inert(body)) script { (script) } } })
}

pub(super) fn made_inert(markup: Markup) -> Markup {
    PreEscaped(inert::break_markers(&inert::spelled_out(&markup.0), "&#35;"))
}

/// The class that colours something of this tone.
fn class_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Bad => "bad",
        Tone::Warning => "warn",
        Tone::Good => "good",
        Tone::Neutral => "neutral",
    }
}

fn banner(conclusion: &Conclusion<'_>) -> Markup {
    html! {
        div.banner.(class_of(conclusion.headline.tone)) {
            h1 { (conclusion.headline.sentence()) }
            @for caution in &conclusion.headline.cautions { p { b { "Caution: " } (caution) "." } }
            @if !conclusion.findings.is_empty() {
                ul { @for finding in &conclusion.findings {
                    li { (unbroken(&finding.sentence)) @for detail in &finding.details { div.detail { (detail) } } }
                } }
            }
            @if let Some(blind_spot) = &conclusion.blind_spot { p { (blind_spot) } }
            @for (index, advice) in conclusion.advice.iter().enumerate() {
                p {
                    @if index == 0 { b { "Next: " } }
                    (unbroken(&advice.text))
                    @if let Some(command) = &advice.command { code { (unbroken(command)) } }
                }
            }
        }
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

fn notes(notes: &[String]) -> Markup {
    html! {
        @if !notes.is_empty() {
            section { h2 { "Notes" } ul.notes { @for note in notes { li { (note) } } } }
        }
    }
}

/// The matrix, with each figure in the colour of its verdict.
fn at_a_glance(matrix: &Matrix<'_, '_>) -> Markup {
    let listing = matrix.listing();
    let first_place = listing.columns.len() - matrix.places.len();
    let table = coloured_listing(&listing, |line, column| {
        let row = column.checked_sub(first_place).and_then(|place| matrix.lines[line].rows[place]);
        row.map_or(Tone::Neutral, Tone::of_row)
    });
    html! { (table) @if let Some(legend) = matrix.legend() { p.muted { (legend) } } }
}

fn listing(listing: &Listing) -> Markup {
    coloured_listing(listing, |_, _| Tone::Neutral)
}

/// `tone_of` is asked for each cell, by the indices of its row and its column.
fn coloured_listing(
    Listing { title, columns, rows }: &Listing,
    tone_of: impl Fn(usize, usize) -> Tone,
) -> Markup {
    let table = html! {
        div.scroll { table.listing {
            thead { tr { @for column in columns { th.number[column.is_number] scope="col" { (column.head) } } } }
            tbody { @for (line, cells) in rows.iter().enumerate() {
                tr { @for (column, cell) in cells.iter().enumerate() {
                    @let kind = if columns[column].is_number { "number " } else { "" };
                    td class={ (kind) (class_of(tone_of(line, column))) } { (breakable(cell)) }
                } }
            } }
        } }
    };
    html! {
        @if !rows.is_empty() {
            section {
                h2 { (title) }
                @if rows.len() > OPEN_LISTING_ROWS { details { summary { (rows.len()) " rows" } (table) } } @else { (table) }
            }
        }
    }
}

/// Lets a long name break after its dots and before its capitals, so that the browser need not break it
/// just anywhere.
fn breakable(name: &str) -> Markup {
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

fn flame_graphs(table: &Table<'_>, rows: &[&Comparison]) -> Markup {
    html! {
        @if !rows.is_empty() {
            section {
                h2 { "Which methods changed" }
                @for row in rows { h3 { (table.name(row)) } (flame::graph(&row.explanation)) }
            }
        }
    }
}
