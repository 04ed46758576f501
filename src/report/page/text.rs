//! Draws a page for a terminal, a CI log or a mail.
//!
//! No line is wider than the layout allows: prose is wrapped, and a table is narrowed or goes on below. Only
//! a word of a command stays whole however long it is, so that the command can be pasted. The notes and
//! the verdict come last, since a log is often read from its end.

use super::{Advice, Block, Crosstab, MOST_FINDINGS, MOST_ITEMS, Page, Tone, not_empty, shortened};
use crate::report::Layout;
use crate::report::grid::{self, Column, Grid, Listing};
use anstyle::{AnsiColor, Style};

pub(in crate::report) const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
pub(in crate::report) const DIM: Style = Style::new().dimmed();

const NEXT: &str = "Next: ";
const INDENT: &str = "  ";

/// What ends a line of a command that goes on in the next.
const CONTINUATION: &str = " \\";

pub(super) fn draw(page: &Page, layout: Layout) -> String {
    let mut terminal = Terminal::new(layout);
    let style = style_of(page.tone).bold();
    terminal.say("", &page.headline, style);
    let mut blocks = [not_empty(&page.opening), not_empty(&page.body)].concat();
    blocks.sort_by_key(|block| matches!(block, Block::Notes(_)));
    for block in blocks {
        if !matches!(block, Block::Caution(_)) {
            terminal.blank_line();
        }
        terminal.block(block, "");
    }
    terminal.blank_line();
    terminal.say("", &page.closing, style);
    terminal.out
}

pub(in crate::report) fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Neutral => PLAIN,
    }
}

/// Text as it is being written.
pub(in crate::report) struct Terminal {
    pub out: String,
    pub layout: Layout,
}

impl Terminal {
    pub fn new(layout: Layout) -> Self {
        Self { out: String::new(), layout }
    }

    pub fn styled(&self, style: Style) -> Style {
        if self.layout.colour { style } else { PLAIN }
    }

    pub fn say(&mut self, lead: &str, text: &str, style: Style) {
        let style = self.styled(style);
        grid::paragraph(&mut self.out, lead, text, style, self.layout.width);
    }

    fn blank_line(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn block(&mut self, block: &Block, indent: &str) {
        match block {
            Block::Paragraph(text) | Block::Linked(text, _) => self.say(indent, text, PLAIN),
            Block::Aside(text) => self.say(indent, text, DIM),
            Block::Caution(text) => self.say("Caution: ", text, style_of(Tone::Warning)),
            Block::List(items) => {
                let (shown, rest) = shortened(items, MOST_ITEMS);
                for item in shown {
                    self.say("  - ", &item.text, PLAIN);
                    item.details.iter().for_each(|detail| self.say("    ", detail, PLAIN));
                }
                rest.iter().for_each(|rest| self.say("  - ", rest, PLAIN));
            }
            Block::Next(advice) => self.advice(advice, indent),
            Block::Finding(sentence, blocks) => {
                self.say(INDENT, sentence, PLAIN);
                not_empty(blocks).into_iter().for_each(|block| self.block(block, INDENT));
            }
            Block::Section { title, blocks, .. } => {
                self.say("", title, BOLD);
                let (shown, rest) = shortened(blocks, MOST_FINDINGS);
                for (index, block) in not_empty(shown).into_iter().enumerate() {
                    self.out.extend((index > 0).then_some('\n'));
                    self.block(block, INDENT);
                }
                rest.iter().for_each(|rest| self.say(INDENT, rest, PLAIN));
            }
            Block::Table { listing, .. } => self.listing(listing),
            Block::Crosstab(crosstab) => self.crosstab(crosstab),
            Block::Notes(notes) => notes.iter().for_each(|note| self.say("note: ", note, PLAIN)),
            Block::Drawn(pieces) => self.out.extend(pieces.iter().map(String::as_str)),
        }
    }

    fn advice(&mut self, all: &[Advice], indent: &str) {
        let under = " ".repeat(indent.len() + NEXT.len());
        for (index, Advice { text, command }) in all.iter().enumerate() {
            let lead = if index == 0 { format!("{indent}{NEXT}") } else { under.clone() };
            match command {
                Some(command) if text.is_empty() => self.command(&lead, command, &under),
                _ => {
                    self.say(&lead, text, PLAIN);
                    let deeper = format!("{under}{INDENT}");
                    command.iter().for_each(|command| self.command(&deeper, command, &deeper));
                }
            }
        }
    }

    /// A long command is continued after `indent` as a shell would have it, so that it can still be pasted.
    fn command(&mut self, lead: &str, command: &str, indent: &str) {
        let (room, style) = (self.layout.width.saturating_sub(CONTINUATION.len()), self.styled(BOLD));
        let mut line = String::new();
        for word in shell_words(command) {
            if line.is_empty() {
                line = format!("{lead}{word}");
            } else if grid::width(&line) + 1 + grid::width(word) > room {
                grid::paint(&mut self.out, &(line + CONTINUATION), style);
                self.out.push('\n');
                line = format!("{indent}{word}");
            } else {
                line.extend([" ", word]);
            }
        }
        grid::paint(&mut self.out, &line, style);
        self.out.push('\n');
    }

    /// A listing of figures that would have to wrap its cells is written as a paragraph for each row.
    fn listing(&mut self, Listing { title, columns, rows }: &Listing) {
        self.say("", title, BOLD);
        let grid = Grid::new(columns.clone(), rows);
        if grid.width_under_names() <= self.layout.width || !columns.iter().any(|column| column.is_number) {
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

    /// A crosstab that is too wide goes on below, with its labels repeated.
    fn crosstab(&mut self, crosstab: &Crosstab) {
        let (mut columns, mut rows) = (crosstab.listing.columns.clone(), crosstab.listing.rows.clone());
        let first_place = crosstab.labels;
        if let Some(heads) = &crosstab.stacked_heads
            && Grid::new(columns.clone(), &rows).full_width() > self.layout.width
        {
            rows.insert(0, stack_heads(&mut columns, heads));
        }
        self.say("", &crosstab.listing.title, BOLD);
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
        if let Some(legend) = &crosstab.legend {
            self.say("", legend, DIM);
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

/// Halves the width of heads such as `old, 2 threads`, and gives their second line.
fn stack_heads(columns: &mut [Column], heads: &[[String; 2]]) -> Vec<String> {
    let (labels, places) = columns.split_at_mut(columns.len() - heads.len());
    places.iter_mut().zip(heads).for_each(|(column, [upper, _])| column.head.clone_from(upper));
    let labels = labels.iter_mut().map(|column| std::mem::take(&mut column.head));
    labels.chain(heads.iter().map(|[_, lower]| lower.clone())).collect()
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
        let mut page = Terminal::new(Layout { width: 36, colour: false });
        page.command(
            "        ",
            r#"jmhstat bisect a..b --build 'mvn -q package' -- "it's \" x" y"#,
            "        ",
        );
        let lines = ["jmhstat bisect a..b \\", "--build 'mvn -q package' \\", r#"-- "it's \" x" y"#];
        assert_eq!(page.out.lines().map(str::trim).collect::<Vec<_>>(), lines);
    }
}
