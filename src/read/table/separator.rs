//! Splits a line into cells at a character: CSV, SCSV, tabs from a spreadsheet, and the pipes of
//! Markdown and Jira.

use crate::read::line::without_prefix;
use csv_core::ReadFieldResult;
use std::cell::RefCell;

#[derive(Debug)]
pub(super) struct Separator {
    byte: u8,
    /// Whether a space follows each, which CSV parsers take as the start of an unquoted cell.
    is_spaced: bool,
    parser: RefCell<csv_core::Reader>,
}

impl Separator {
    /// The separators that `line` has at least two of, as a header does.
    pub fn all_in(line: &str) -> impl Iterator<Item = Self> {
        let used =
            b",;\t|".iter().filter(|&&byte| memchr::memchr_iter(byte, line.as_bytes()).nth(1).is_some());
        used.map(|&byte| Self::new(byte, line))
    }

    fn new(byte: u8, header: &str) -> Self {
        let mut parser = csv_core::ReaderBuilder::new();
        // Lines are split before they get here, so no byte that is left in one ends a record.
        parser.delimiter(byte).terminator(csv_core::Terminator::Any(0));
        Self {
            byte,
            is_spaced: header.as_bytes().windows(3).any(|three| three == [byte, b' ', b'"']),
            parser: RefCell::new(parser.build()),
        }
    }

    pub fn character(&self) -> char {
        char::from(self.byte)
    }

    pub fn is_csv(&self) -> bool {
        matches!(self.byte, b',' | b';')
    }

    pub fn is_in(&self, line: &str) -> bool {
        line.as_bytes().contains(&self.byte)
    }

    /// The trimmed cells of a line.
    pub fn split(&self, line: &str) -> Vec<String> {
        // A line that was quoted in a mail or logged by a build tool has a prefix before its first quote.
        let bare = without_prefix(line);
        let is_prefixed = bare.starts_with('"') && !self.is_in(&line[..line.len() - bare.len()]);
        let line = if is_prefixed { bare } else { line };
        match self.character() {
            '|' => markdown_cells(line),
            separator if self.is_spaced => {
                self.csv_cells(&line.replace(&format!("{separator} \""), &format!("{separator}\"")))
            }
            _ => self.csv_cells(line),
        }
    }

    fn csv_cells(&self, line: &str) -> Vec<String> {
        let mut parser = self.parser.borrow_mut();
        parser.reset();
        let mut input = line.as_bytes();
        let mut cell = vec![0; line.len() + 1];
        let mut length = 0;
        let mut cells = Vec::new();
        loop {
            let (state, read, written) = parser.read_field(input, &mut cell[length..]);
            input = &input[read..];
            length += written;
            match state {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    cells.push(String::from_utf8_lossy(&cell[..length]).trim().to_owned());
                    length = 0;
                }
                _ => return cells,
            }
        }
    }
}

/// Stands for an escaped pipe while a line is split. No line has one, since it is invisible.
const ESCAPED_PIPE: &str = "\0";

fn markdown_cells(line: &str) -> Vec<String> {
    let mut line = line.replace("\\|", ESCAPED_PIPE);
    // Jira doubles the pipes of a header.
    if line.contains("||") && !line.replace("||", "").contains('|') {
        line = line.replace("||", "|");
    }
    // The pipe at the start of a line is optional, from one line to the next.
    let prefix = &line[..line.len() - without_prefix(&line).len()];
    let first_cell = prefix.find('|').map_or(0, |pipe| pipe + 1);
    line[first_cell..].split('|').map(without_markup).collect()
}

fn without_markup(cell: &str) -> String {
    let mut cell = cell.trim();
    for markup in ["**", "`"] {
        cell = cell.strip_prefix(markup).and_then(|rest| rest.strip_suffix(markup)).unwrap_or(cell);
    }
    cell.replace(ESCAPED_PIPE, "|").replace("\\_", "_")
}
