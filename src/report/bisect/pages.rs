//! Lays out the [`Words`] of a bisection as text, Markdown and HTML.

use super::words::Words;
use crate::report::grid::{Column, paint, paragraph};
use crate::report::html::frame;
use crate::report::markdown::{self, escape};
use crate::report::{Layout, printable};
use anstyle::Style;
use maud::html;

const TESTED: &str = "Commits that were tried";
const COLUMNS: [&str; 3] = ["commit", "outcome", "subject"];

pub(super) fn text(words: &Words, layout: Layout) -> String {
    let (plain, width) = (Style::new(), layout.width);
    let strong = if layout.colour { plain.bold() } else { plain };
    let mut page = String::new();
    paragraph(&mut page, "", &words.headline, strong, width);
    for blame in &words.blames {
        page.push('\n');
        paragraph(&mut page, "  ", &blame.title, strong, width);
        for sentence in blame.suspects.iter().chain(&blame.effects) {
            paragraph(&mut page, "    ", sentence, plain, width);
        }
    }
    page.push('\n');
    paragraph(&mut page, "Next: ", &words.advice, plain, width);
    if let Some(command) = &words.next_command {
        // A command is never broken, so that it can be pasted.
        paint(&mut page, &format!("      {command}"), plain);
        page.push('\n');
    }

    page += &format!("\n{TESTED}:\n");
    let widest = words.tested.iter().map(|[_, outcome, _]| outcome.len()).max().unwrap_or_default();
    for [hash, outcome, subject] in &words.tested {
        paragraph(&mut page, &format!("  {hash}  {outcome:widest$}  "), subject, plain, width);
    }
    page.push('\n');
    for note in &words.notes {
        paragraph(&mut page, "note: ", note, plain, width);
    }
    if !words.notes.is_empty() {
        page.push('\n');
    }
    paragraph(&mut page, "", &words.headline, strong, width);
    page
}

pub(super) fn markdown(words: &Words) -> String {
    let mut page = format!("### {}\n\n", escape(&words.headline));
    for blame in &words.blames {
        page += &format!("**{}**\n\n", escape(&blame.title));
        page.extend(blame.suspects.iter().chain(&blame.effects).map(|item| format!("- {}\n", escape(item))));
        page.push('\n');
    }
    page += &format!("**Next:** {}\n\n", escape(&words.advice));
    if let Some(command) = &words.next_command {
        page += &format!("    {}\n\n", printable(command));
    }
    page +=
        &format!("<details><summary>{TESTED}</summary>\n\n{}", markdown::head(&COLUMNS.map(Column::text)));
    page.extend(words.tested.iter().map(|cells| markdown::line(cells.iter().map(|cell| escape(cell)))));
    page += "\n</details>\n";
    page.extend(words.notes.iter().map(|note| format!("\nNote: {}\n", escape(note))));
    page
}

pub(super) fn html(words: &Words) -> String {
    let body = html! {
        body {
            div.banner { h1 { (printable(&words.headline)) } }
            @for blame in &words.blames {
                h2 { (printable(&blame.title)) }
                ul { @for item in blame.suspects.iter().chain(&blame.effects) { li { (printable(item)) } } }
            }
            p {
                b { "Next: " } (words.advice)
                @if let Some(command) = &words.next_command { " " code { (printable(command)) } }
            }
            h2 { (TESTED) }
            table.listing {
                tr { @for column in COLUMNS { th scope="col" { (column) } } }
                @for cells in &words.tested { tr { @for cell in cells { td { (printable(cell)) } } } }
            }
            ul.notes { @for note in &words.notes { li { (printable(note)) } } }
        }
    };
    frame::page(html! { (printable(&words.headline)) }, &[], body)
}
