//! The report for a terminal, a CI log or a mail.
//!
//! It opens with the conclusion and ends with the verdict in one line, since a log is often read from its
//! end. No line is wider than the layout allows: prose is wrapped, and the table of [`rows`] gives up its
//! least useful columns.

mod rows;

use super::Layout;
use super::grid::{self, Column, Grid, Listing};
use super::listings;
use super::matrix::{Matrix, Place};
use super::prose::{self, Advice, Conclusion, Tone};
use super::table::Table;
use crate::compare::Report;
use anstyle::{AnsiColor, Style};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

const NEXT: &str = "Next: ";
const UNDER_NEXT: &str = "      ";
const COMMAND_INDENT: &str = "        ";

/// What ends a line of a command that goes on in the next.
const CONTINUATION: &str = " \\";

pub(super) fn render(report: &Report, layout: Layout) -> String {
    let table = Table::new(report);
    let conclusion = Conclusion::of(&table);
    let mut page = Page { out: String::new(), layout };
    page.conclusion(&conclusion);
    page.blank_line();
    page.say("", &prose::about(&table).join(" "), PLAIN);
    if let Some(matrix) = Matrix::of(&table) {
        page.matrix(&matrix);
    }
    let fields = rows::write(&mut page, &table, &conclusion);
    for listing in [listings::overall(&table), listings::brief_growth(&table), listings::steps(&table)] {
        page.listing(&listing);
    }
    page.blank_line();
    page.say("", &prose::legend(&table, &fields).join(" "), DIM);
    page.blank_line();
    for note in prose::notes(&table) {
        page.say("note: ", &note, PLAIN);
    }
    page.blank_line();
    page.say("", &conclusion.headline.within(layout.width), style_of(conclusion.headline.tone).bold());
    page.out
}

fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Neutral => PLAIN,
    }
}

struct Page {
    out: String,
    layout: Layout,
}

impl Page {
    fn styled(&self, style: Style) -> Style {
        if self.layout.colour { style } else { PLAIN }
    }

    fn say(&mut self, lead: &str, text: &str, style: Style) {
        let style = self.styled(style);
        grid::paragraph(&mut self.out, lead, text, style, self.layout.width);
    }

    fn blank_line(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn conclusion(&mut self, conclusion: &Conclusion<'_>) {
        self.say("", &conclusion.headline.sentence(), style_of(conclusion.headline.tone).bold());
        for caution in &conclusion.headline.cautions {
            self.say("Caution: ", &format!("{caution}."), style_of(Tone::Warning));
        }
        self.blank_line();
        for finding in &conclusion.findings {
            self.say("  - ", &finding.sentence, PLAIN);
            for detail in &finding.details {
                self.say("    ", detail, PLAIN);
            }
        }
        self.blank_line();
        if let Some(blind_spot) = &conclusion.blind_spot {
            self.say("", blind_spot, PLAIN);
        }
        self.blank_line();
        for (index, Advice { text, command }) in conclusion.advice.iter().enumerate() {
            self.say(if index == 0 { NEXT } else { UNDER_NEXT }, text, PLAIN);
            if let Some(command) = command {
                self.command(command);
            }
        }
    }

    /// A long command is continued as a shell would have it, so that it can still be pasted.
    fn command(&mut self, command: &str) {
        let (room, style) = (self.layout.width.saturating_sub(CONTINUATION.len()), self.styled(BOLD));
        let mut line = String::new();
        for word in shell_words(command) {
            if line.is_empty() {
                line = format!("{COMMAND_INDENT}{word}");
            } else if grid::width(&line) + 1 + grid::width(word) > room {
                grid::paint(&mut self.out, &(line + CONTINUATION), style);
                self.out.push('\n');
                line = format!("{COMMAND_INDENT}{word}");
            } else {
                line.extend([" ", word]);
            }
        }
        grid::paint(&mut self.out, &line, style);
        self.out.push('\n');
    }

    /// A listing that would have to wrap its cells is written as a paragraph for each row.
    fn listing(&mut self, Listing { title, columns, rows }: &Listing) {
        if rows.is_empty() {
            return;
        }
        self.blank_line();
        self.say("", title, BOLD);
        let grid = Grid::new(columns.clone(), rows);
        if grid.width_under_names() <= self.layout.width {
            return self.columns(&grid, rows, &Vec::from_iter(0..columns.len()));
        }
        for cells in rows {
            let named = columns.iter().zip(cells).skip(1).filter(|(_, cell)| !cell.is_empty());
            let phrases: Vec<String> =
                named.map(|(column, cell)| format!("{} {cell}", column.head)).collect();
            self.say("", &cells[0], PLAIN);
            self.say("    ", &phrases.join(", "), PLAIN);
        }
    }

    /// A matrix that is too wide goes on below, with its labels repeated.
    fn matrix(&mut self, matrix: &Matrix<'_, '_>) {
        let Listing { title, mut columns, mut rows } = matrix.listing();
        let first_place = columns.len() - matrix.places.len();
        if Grid::new(columns.clone(), &rows).full_width() > self.layout.width {
            put_conditions_on_top(matrix, &mut columns, &mut rows);
        }
        self.blank_line();
        self.say("", &title, BOLD);
        let grid = Grid::new(columns.clone(), &rows);
        let mut pending = (first_place..columns.len()).peekable();
        while let Some(first) = pending.next() {
            let mut indices: Vec<usize> = (0..first_place).chain([first]).collect();
            while let Some(next) = pending.next_if(|&next| self.has_room(&grid, &indices, next)) {
                indices.push(next);
            }
            if first > first_place {
                self.blank_line();
            }
            self.columns(&grid, &rows, &indices);
        }
        if let Some(legend) = matrix.legend() {
            self.say("", &legend, DIM);
        }
    }

    fn has_room(&self, grid: &Grid, indices: &[usize], next: usize) -> bool {
        grid.select(&[indices, &[next]].concat()).full_width() <= self.layout.width
    }

    /// Draws the columns of `grid` that are at `indices`.
    fn columns(&mut self, grid: &Grid, rows: &[Vec<String>], indices: &[usize]) {
        let fitted = grid.select(indices).fit(self.layout.width);
        let style = self.styled(DIM);
        fitted.head(&mut self.out, style);
        for cells in rows {
            fitted.row(&mut self.out, indices.iter().map(|&index| &cells[index]), |_| PLAIN);
        }
    }
}

/// Halves the width of heads such as `old, 2 threads`, by giving the threads a line of their own.
fn put_conditions_on_top(matrix: &Matrix<'_, '_>, columns: &mut [Column], rows: &mut Vec<Vec<String>>) {
    if !matrix.places.iter().all(|place| place.condition.is_some() && place.threads.is_some()) {
        return;
    }
    let first_place = columns.len() - matrix.places.len();
    let mut second_line: Vec<String> =
        columns[..first_place].iter_mut().map(|column| std::mem::take(&mut column.head)).collect();
    for (column, place) in columns[first_place..].iter_mut().zip(&matrix.places) {
        column.head = place.condition.unwrap_or_default().to_owned();
        second_line.push(Place { condition: None, ..*place }.head());
    }
    rows.insert(0, second_line);
}

/// Splits a command at the spaces that are neither quoted nor escaped.
fn shell_words(command: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped) = (None, false);
    command.split(move |character: char| {
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            (' ', None) => return true,
            _ => {}
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_command_is_broken_only_where_a_shell_would_join_it_again() {
        let mut page = Page { out: String::new(), layout: Layout { width: 36, colour: false } };
        page.command(r#"jmhstat bisect a..b --build 'mvn -q package' -- "it's \" x" y"#);
        let lines = ["jmhstat bisect a..b \\", "--build 'mvn -q package' \\", r#"-- "it's \" x" y"#];
        assert_eq!(page.out.lines().map(str::trim).collect::<Vec<_>>(), lines);
    }
}
