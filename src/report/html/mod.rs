//! The report as one page that needs no network. maud escapes whatever is spliced into it.

mod dots;
mod forest;
mod method;
mod table;

use super::sheet::{self, Sheet};
use super::summary;
use crate::compare::{Comparison, Outcome, Report, Verdict};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// How many rows are plotted in the open, and how many at all.
const OPEN_ROWS: usize = 36;
const PLOTTED_ROWS: usize = 2000;

pub(super) fn render(report: &Report) -> String {
    let (sheet, verdict) = (Sheet::new(report), summary::verdict(report));
    let outcome = match report.outcome {
        _ if !report.is_gate => "neutral",
        Outcome::Passed => "good",
        Outcome::Failed => "bad",
        Outcome::Undecided => "warn",
    };
    let (notes, (open, folded)) = (summary::notes(&sheet), plotted(report));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (sheet.title()) " · jmhstat" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (sheet.title()) }
                    p.shared { @for part in sheet.shared() { span { (part) } " " } }
                    div.banner.(outcome) {
                        p { strong { (verdict) } }
                        @for line in summary::closing(&sheet) { p { (line) } }
                    }
                    (overall(&sheet))
                    @if !notes.is_empty() { ul.notes { @for note in &notes { li { (note) } } } }
                }
                (plots(&sheet, &open, &folded))
                (table::comparisons(&sheet))
                (table::steps(&sheet))
                (method::environments(report))
                (method::method(&sheet))
                script { (PreEscaped(include_str!("script.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

/// The class that colours a verdict.
fn tone(verdict: Verdict, fails: bool) -> &'static str {
    match verdict {
        _ if fails => "bad",
        Verdict::Improved => "good",
        Verdict::Failed | Verdict::Missing | Verdict::Suspect => "warn",
        _ => "neutral",
    }
}

/// The rows to plot in the open and folded: all in their order or, of many, the gravest first.
fn plotted(report: &Report) -> (Vec<&Comparison>, Vec<&Comparison>) {
    let mut rows: Vec<&Comparison> = report.comparisons.iter().filter(|row| row.better.is_some()).collect();
    if rows.len() > OPEN_ROWS {
        rows.sort_by(|a, b| sheet::by_gravity(a, b));
    }
    rows.truncate(PLOTTED_ROWS);
    let folded = rows.split_off(OPEN_ROWS.min(rows.len()));
    (rows, folded)
}

fn overall(sheet: &Sheet<'_>) -> Markup {
    html! {
        div.tiles {
            @for overall in summary::overalls(sheet.report) {
                @let [variant, estimate, bounds, verdict] = summary::overall(overall);
                div.tile {
                    div.muted { (variant) ", overall " (sheet.quantity()) }
                    div { span.big { (estimate) } " " span.muted { (bounds) } }
                    div.(tone(overall.verdict, overall.verdict == Verdict::Regressed)) { (verdict) }
                }
            }
        }
    }
}

fn plots(sheet: &Sheet<'_>, open: &[&Comparison], folded: &[&Comparison]) -> Markup {
    let (count, all) = (open.len() + folded.len(), sheet.report.comparisons.len());
    let more = html! { summary { (folded.len()) " more rows" @if count == PLOTTED_ROWS && all > count { "; the table has all " (all) } } };
    let mut cards = dots::Cards::new(sheet);
    html! {
        section {
            h2 { @if sheet.report.settings.against { "Growth of the overhead" } @else { "Overhead" } }
            p.muted {
                "Each bar is a " (sheet.level()) " interval, on a logarithmic scale; to the right is worse. "
                "The dashed line is the threshold or budget."
            }
            (forest::plot(sheet, open))
            @if !folded.is_empty() { details { (more) (forest::plot(sheet, folded)) } }
        }
        section {
            h2 { "Forks and iterations" }
            p.muted { (cards.legend()) }
            (cards.of(open))
            @if !folded.is_empty() { details { (more) (cards.of(folded)) } }
        }
    }
}
