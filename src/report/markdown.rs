//! The report for a pull request: the conclusion, the rows that need attention, and the rest folded away.
//!
//! A comment has a limited length. Each part of the page gets a share of it, the most important first,
//! and says how much of it was cut.

use super::grid::{Column, Listing, printable};
use super::inert::spelled_out;
use super::listings;
use super::matrix::Matrix;
use super::prose::{self, Conclusion, Finding, Tone};
use super::table::{self, Field, Table};
use crate::compare::{Comparison, Report};
use crate::model::words::counted;

/// GitHub allows a comment 65,536 characters. This many bytes leave room for saying what was cut.
const ROOM: usize = 64_000;

/// The most that a part may take, so that some room is left for the parts after it.
const ROOM_FOR_FLAGGED: usize = 30_000;
const ROOM_FOR_ASIDE: usize = 6_000;

/// One text is cut to this many characters.
const LONGEST_TEXT: usize = 400;

pub(super) fn render(report: &Report) -> String {
    let table = Table::new(report);
    let conclusion = Conclusion::of(&table);
    let mut page = opening(&conclusion, report.is_gate);
    page.paragraphs([prose::about(&table).join(" ")]);
    if let Some(matrix) = Matrix::of(&table) {
        page.listing(&matrix.listing(), "line");
        page.paragraphs(matrix.legend());
    }

    let fields: Vec<Field> = table.fields().into_iter().filter(|field| *field != Field::Remark).collect();
    let heads = head(&table.columns(&fields));
    let (flagged, rest) = table.rows_by_attention();
    let flagged_lines = flagged.iter().map(|row| row_line(&table, &fields, row, !conclusion.tells_of(row)));
    page.lines(&heads, flagged_lines, ROOM_FOR_FLAGGED, "flagged row");
    page.listing(&listings::overall(&table), "variant");
    let notes = prose::notes(&table).into_iter().map(|note| format!("- Note: {}\n", escape(&note)));
    page.lines("", notes, ROOM_FOR_ASIDE, "note");

    page.0 += "\n<details><summary>How to read the table</summary>\n";
    page.paragraphs(prose::legend(&table, &fields));
    page.0 += "</details>\n";
    for Listing { title, columns, rows } in [listings::growth(&table), listings::steps(&table)] {
        page.folded(
            &title,
            rows.len(),
            &head(&columns),
            rows.iter().map(|cells| escaped_line(cells)),
            ROOM_FOR_ASIDE,
        );
    }
    let title = if flagged.is_empty() { "All rows" } else { "Other rows" };
    page.folded(title, rest.len(), &heads, rest.iter().map(|row| row_line(&table, &fields, row, true)), ROOM);
    page.0
}

/// The headline, what was found, and what to do next.
fn opening(conclusion: &Conclusion<'_>, is_gate: bool) -> Page {
    let mark = match conclusion.headline.tone {
        _ if !is_gate => "",
        Tone::Good => "✅ ",
        Tone::Bad => "❌ ",
        Tone::Warning | Tone::Neutral => "⚠️ ",
    };
    let mut page = Page(format!("### {mark}{}\n", escape(&conclusion.headline.sentence())));
    let cautions =
        conclusion.headline.cautions.iter().map(|caution| format!("**Caution:** {}.\n\n", escape(caution)));
    page.lines("", cautions, ROOM_FOR_ASIDE, "line");
    page.lines("", conclusion.findings.iter().map(list_item), ROOM_FOR_ASIDE, "finding");
    page.paragraphs(conclusion.blind_spot.clone());
    let advice = conclusion.advice.iter().enumerate().map(|(index, advice)| {
        let lead = if index == 0 { "**Next:** " } else { "" };
        // An indented block needs no fence, which the command itself might hold.
        let command = advice.command.iter().map(|command| format!("    {}\n\n", printable(command)));
        format!("{lead}{}\n\n{}", escape(&advice.text), command.collect::<String>())
    });
    page.lines("", advice, ROOM_FOR_ASIDE, "line");
    page
}

fn list_item(finding: &Finding<'_>) -> String {
    let details = finding.details.iter().map(|detail| format!("  - {}\n", escape(detail)));
    format!("- {}\n{}", escape(&finding.sentence), details.collect::<String>())
}

pub(super) struct Page(pub String);

impl Page {
    /// Adds `head` and as many `lines` as fit in `room`, and says how many did not.
    pub fn lines(&mut self, head: &str, lines: impl IntoIterator<Item = String>, room: usize, noun: &str) {
        let mut lines = lines.into_iter().peekable();
        let end = ROOM.min(self.0.len() + room);
        let mut head = format!("{}{head}", if self.0.ends_with("\n\n") { "" } else { "\n" });
        while let Some(line) = lines.next_if(|line| self.0.len() + head.len() + line.len() <= end) {
            self.0.extend([std::mem::take(&mut head), line]);
        }
        let cut = lines.count();
        if cut > 0 {
            self.0 += &format!(
                "\n_Cut to fit a comment: {}. The HTML and JSON reports have everything._\n",
                counted(cut, noun)
            );
        }
    }

    /// The same in a section that opens on a click. `count` is the number of `lines`.
    pub fn folded(
        &mut self,
        title: &str,
        count: usize,
        head: &str,
        lines: impl Iterator<Item = String>,
        room: usize,
    ) {
        if count > 0 {
            self.0 += &format!("\n<details><summary>{title} ({count})</summary>\n");
            self.lines(head, lines, room, "row");
            self.0 += "\n</details>\n";
        }
    }

    fn paragraphs(&mut self, texts: impl IntoIterator<Item = String>) {
        let paragraphs = texts.into_iter().map(|text| format!("{}\n\n", escape(&text)));
        self.lines("", paragraphs, ROOM_FOR_ASIDE, "line");
    }

    fn listing(&mut self, listing: &Listing, noun: &str) {
        let title = format!("**{}**\n\n{}", escape(&listing.title), head(&listing.columns));
        self.lines(&title, listing.rows.iter().map(|cells| escaped_line(cells)), ROOM_FOR_ASIDE, noun);
    }
}

fn escaped_line(cells: &[String]) -> String {
    line(cells.iter().map(|cell| escape(cell)))
}

pub(super) fn line(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().map(|cell| format!("| {cell} ")).chain(["|\n".to_owned()]).collect()
}

pub(super) fn head(columns: &[Column]) -> String {
    let rule = |column: &Column| if column.is_number { "--:" } else { ":--" }.to_owned();
    line(columns.iter().map(|column| escape(&column.head))) + &line(columns.iter().map(rule))
}

/// `fields` end with the verdict, which takes the remark into its own cell.
fn row_line(table: &Table<'_>, fields: &[Field], row: &Comparison, has_details: bool) -> String {
    let mut cells: Vec<String> = table.cells(fields, row).iter().map(|cell| escape(cell)).collect();
    if has_details {
        cells[0].extend(
            prose::row_details(row).iter().map(|detail| format!("<br><sub>{}</sub>", escape(detail))),
        );
    }
    let strong = if row.fails { "**" } else { "" };
    let mut verdict = format!("{strong}{}{strong}", table::verdict_of(row));
    let remark = table.cell(Field::Remark, row);
    if !remark.is_empty() {
        verdict += &format!(" ({})", escape(&remark));
    }
    cells.pop();
    line(cells.into_iter().chain([verdict]))
}

/// Makes `text` stand for itself. GitHub turns mentions, issue numbers, emoji and addresses into
/// links whatever the escaping, but not inside `<code>`.
pub(super) fn escape(text: &str) -> String {
    let mut text = spelled_out(text).into_owned();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(end.., "…");
    }
    let words = text.split(' ').map(|word| escape_word(word, text.trim_start().starts_with(word)));
    words.collect::<Vec<_>>().join(" ")
}

fn escape_word(word: &str, is_first: bool) -> String {
    // The full stop after a method's name is no part of it.
    if let Some(name) = word.strip_suffix('.').filter(|name| name.contains("::") && !name.ends_with('.')) {
        return escape_word(name, is_first) + ".";
    }
    let after_digits = word.trim_start_matches(|character: char| character.is_ascii_digit());
    let is_list_mark = is_first && matches!(after_digits, "-" | "+" | "." | ")");
    let mut escaped = String::new();
    for character in word.chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', character]),
            '-' | '+' | '.' | ')' if is_list_mark => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    let would_link = word.contains(['@', '#'])
        || word.contains("www.")
        || word.strip_suffix(':').unwrap_or(word).contains(':');
    if would_link { format!("<code>{escaped}</code>") } else { escaped }
}
