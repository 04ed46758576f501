//! The report for a pull request: the verdict, the rows that matter, and the rest folded away.

use super::grid::{Column, printable};
use super::sheet::{self, Sheet};
use super::summary;
use crate::compare::{Comparison, Outcome, Report};
use crate::model::words::counted;

/// GitHub allows a comment 65,536 characters. This many bytes leave room for saying what was cut.
const ROOM: usize = 64_000;

/// The most that a part may take, so that some room is left for the parts after it.
const ROOM_FOR_FLAGGED: usize = 42_000;
const ROOM_FOR_ASIDE: usize = 6_000;

/// One text is cut to this many characters.
const LONGEST_TEXT: usize = 400;

pub(super) fn render(report: &Report) -> String {
    let sheet = Sheet::new(report);
    let mark = match report.outcome {
        _ if !report.is_gate => "",
        Outcome::Passed => "✅ ",
        Outcome::Failed => "❌ ",
        Outcome::Undecided => "⚠️ ",
    };
    let mut page = Page(format!("### {mark}{}\n", escape(&summary::verdict(report))));
    let about: Vec<String> = [sheet.title()].into_iter().chain(sheet.shared()).collect();
    page.lines(
        "",
        [format!("{}. A positive {} is worse.\n", escape(&about.join(" · ")), sheet.quantity())],
        ROOM_FOR_ASIDE,
        "line",
    );

    let (mut flagged, rest): (Vec<_>, Vec<_>) =
        report.comparisons.iter().partition(|row| sheet::matters(row));
    flagged.sort_by(|a, b| sheet::by_gravity(a, b));
    let mut columns = sheet.columns();
    columns.push(Column::text("verdict"));
    page.lines(&head(&columns), flagged.iter().map(|own| row(&sheet, own)), ROOM_FOR_FLAGGED, "flagged row");

    let overall = summary::overalls(report)
        .map(|overall| line(summary::overall(overall).iter().map(|cell| escape(cell))));
    let title = format!("**Overall**, as the geometric mean\n\n{}", head(&sheet.overall_columns()));
    page.lines(&title, overall, ROOM_FOR_ASIDE, "variant");
    page.lines(
        "",
        summary::closing(&sheet).iter().map(|text| format!("{}\n\n", escape(text))),
        ROOM_FOR_ASIDE,
        "line",
    );
    page.lines(
        "",
        summary::notes(&sheet).iter().map(|note| format!("- {}\n", escape(note))),
        ROOM_FOR_ASIDE,
        "note",
    );

    let steps = sheet.steps().map(|step| line(sheet.step_cells(step).iter().map(|cell| escape(cell))));
    page.folded(
        "Steps from one variant to the next",
        sheet.steps().count(),
        &head(&sheet.step_columns()),
        steps,
        ROOM_FOR_ASIDE,
    );
    let title = if flagged.is_empty() { "All rows" } else { "Other rows" };
    page.folded(title, rest.len(), &head(&columns), rest.iter().map(|own| row(&sheet, own)), ROOM);
    page.0
}

pub(super) struct Page(pub String);

impl Page {
    /// Adds `head` and as many `lines` as fit in `room`, and says how many did not.
    pub fn lines(&mut self, head: &str, lines: impl IntoIterator<Item = String>, room: usize, noun: &str) {
        let mut lines = lines.into_iter().peekable();
        let (end, mut head) = (
            ROOM.min(self.0.len() + room),
            format!("{}{head}", if self.0.ends_with("\n\n") { "" } else { "\n" }),
        );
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
}

pub(super) fn line(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().map(|cell| format!("| {cell} ")).chain(["|\n".to_owned()]).collect()
}

pub(super) fn head(columns: &[Column]) -> String {
    let rule = |column: &Column| if column.is_number { "--:" } else { ":--" }.to_owned();
    line(columns.iter().map(|column| escape(&column.head))) + &line(columns.iter().map(rule))
}

fn row(sheet: &Sheet<'_>, row: &Comparison) -> String {
    let mut cells: Vec<String> = sheet.cells(row).iter().map(|cell| escape(cell)).collect();
    cells[0].extend(sheet::details(row).map(|detail| format!("<br><sub>{}</sub>", escape(&detail))));
    let strong = if row.fails { "**" } else { "" };
    let verdict =
        format!("{strong}{}{strong} {}", sheet::verdict(row.verdict, row.fails), escape(&sheet.remark(row)));
    line(cells.into_iter().chain([verdict.trim_end().to_owned()]))
}

/// Makes `text` stand for itself. GitHub turns mentions, issue numbers, emoji and addresses into
/// links whatever the escaping, but not inside `<code>`.
pub(super) fn escape(text: &str) -> String {
    let text = printable(text);
    let text = text
        .char_indices()
        .nth(LONGEST_TEXT)
        .map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]));
    let word = |word: &str| {
        let is_list_mark =
            matches!(word.trim_start_matches(|c: char| c.is_ascii_digit()), "-" | "+" | "." | ")")
                && text.starts_with(word);
        let mut escaped = String::new();
        for c in word.chars() {
            match c {
                '<' => escaped += "&lt;",
                '>' => escaped += "&gt;",
                '&' => escaped += "&amp;",
                '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
                '-' | '+' | '.' | ')' if is_list_mark => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
        let would_link = word.contains(['@', '#'])
            || word.contains("www.")
            || word.strip_suffix(':').unwrap_or(word).contains(':');
        if would_link { format!("<code>{escaped}</code>") } else { escaped }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}
