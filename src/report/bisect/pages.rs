//! Lays out the [`Words`] of a bisection as text, Markdown and HTML.

use super::words::Words;
use crate::report::Layout;
use crate::report::grid::{Column, paint, paragraph};
use crate::report::markdown::{self, escape};
use anstyle::Style;
use maud::{DOCTYPE, html};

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
    paragraph(&mut page, "", &words.advice, plain, width);
    if let Some(command) = &words.next_command {
        // A command is never broken, so that it can be pasted.
        paint(&mut page, &format!("Next: {command}"), plain);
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
    page += &format!("{}\n\n", escape(&words.advice));
    if let Some(command) = &words.next_command {
        page += &format!("    {}\n\n", crate::report::printable(command));
    }
    page +=
        &format!("<details><summary>{TESTED}</summary>\n\n{}", markdown::head(&COLUMNS.map(Column::text)));
    page.extend(words.tested.iter().map(|cells| markdown::line(cells.iter().map(|cell| escape(cell)))));
    page += "\n</details>\n";
    page.extend(words.notes.iter().map(|note| format!("\nNote: {}\n", escape(note))));
    page
}

const STYLE: &str = ":root { color-scheme: light dark } \
    body { font: 16px/1.5 system-ui, sans-serif; max-width: 60em; margin: auto; padding: 1em; overflow-wrap: anywhere } \
    h1 { font-size: 1.4em } h2 { font-size: 1.1em } pre { white-space: pre-wrap } \
    th, td { text-align: left; vertical-align: top; padding-right: 1em } td:not(:last-child) { white-space: nowrap }";

pub(super) fn html(words: &Words) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (words.headline) }
                style { (STYLE) }
            }
            body {
                h1 { (words.headline) }
                @for blame in &words.blames {
                    h2 { (blame.title) }
                    ul { @for item in blame.suspects.iter().chain(&blame.effects) { li { (item) } } }
                }
                p { (words.advice) }
                @if let Some(command) = &words.next_command { pre { (command) } }
                h2 { (TESTED) }
                table {
                    tr { @for column in COLUMNS { th { (column) } } }
                    @for cells in &words.tested { tr { @for cell in cells { td { (cell) } } } }
                }
                @for note in &words.notes { p { "Note: " (note) } }
            }
        }
    }
    .into_string()
}
