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
mod method;
mod rows;
mod threads;

use super::grid::Listing;
use super::matrix::Matrix;
use super::prose::{self, Conclusion, Tone};
use super::table::Table;
use super::{inert, listings};
use crate::compare::{Comparison, Report};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// How many rows get plots. They are the gravest, and the table has all the others.
const PLOTTED_ROWS: usize = 2000;

/// How many rows get a flame graph.
const FLAME_GRAPHS: usize = 20;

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
        @if let Some(matrix) = &matrix {
            (listing(&matrix.listing()))
            @if let Some(legend) = matrix.legend() { p.muted { (legend) } }
        }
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
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                (made_inert(html! { title { (table.title()) " · jmhstat" } }))
                style {
                    (PreEscaped(include_str!("style.css")))
                    (PreEscaped(include_str!("rows.css")))
                    @if !profiled.is_empty() { (PreEscaped(flame::STYLE)) }
                }
            }
            body {
                (made_inert(body))
                script { (PreEscaped(include_str!("script.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

fn made_inert(markup: Markup) -> Markup {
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
                    li { (finding.sentence) @for detail in &finding.details { div.detail { (detail) } } }
                } }
            }
            @if let Some(blind_spot) = &conclusion.blind_spot { p { (blind_spot) } }
            @for (index, advice) in conclusion.advice.iter().enumerate() {
                p {
                    @if index == 0 { b { "Next: " } }
                    (advice.text)
                    @if let Some(command) = &advice.command { " " code { (command) } }
                }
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

fn listing(Listing { title, columns, rows }: &Listing) -> Markup {
    let table = html! {
        div.scroll { table.listing {
            thead { tr { @for column in columns { th.number[column.is_number] scope="col" { (column.head) } } } }
            tbody { @for cells in rows {
                tr { @for (cell, column) in cells.iter().zip(columns) { td.number[column.is_number] { (breakable(cell)) } } }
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

/// Lets a long name break after its dots, before the browser has to break it anywhere.
fn breakable(name: &str) -> Markup {
    html! {
        @for (index, part) in name.split_inclusive('.').enumerate() {
            @if index > 0 && part.starts_with(char::is_alphabetic) { wbr; }
            (part)
        }
    }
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
