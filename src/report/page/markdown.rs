//! Draws a page as a comment on a pull request.
//!
//! A comment has a limited length. Each block gets a share of it, the most important first, and says how
//! much of it was cut.

use super::{Advice, Block, Item, MOST_ITEMS, Page, Tone, not_empty, shortened};
use crate::model::words::counted;
use crate::report::escaped::{printable, spelled_out};
use crate::report::grid::{Column, Listing};

/// GitHub allows a comment 65,536 characters. This many bytes leave room for saying what was cut.
const ROOM: usize = 64_000;

/// The most that a block may take, so that some room is left for the blocks after it.
const ROOM_FOR_DRAWN: usize = 30_000;
const ROOM_FOR_SECTION: usize = 12_000;
const ROOM_FOR_OTHERS: usize = 6_000;

/// One text is cut to this many characters.
const LONGEST_TEXT: usize = 400;

pub(super) fn draw(page: &Page) -> String {
    let mark = match page.tone {
        Tone::Good => "✅ ",
        Tone::Bad => "❌ ",
        Tone::Warning => "⚠️ ",
        Tone::Neutral => "",
    };
    let mut out = format!("### {mark}{}\n\n", escape(&page.headline));
    let blocks = [not_empty(&page.opening), not_empty(&page.body)].concat();
    for (index, block) in blocks.iter().enumerate() {
        let share = match block {
            _ if index + 1 == blocks.len() => ROOM,
            Block::Drawn(_) => ROOM_FOR_DRAWN,
            Block::Section { .. } => ROOM_FOR_SECTION,
            _ => ROOM_FOR_OTHERS,
        };
        out += &Pieces::of(block).within(share.min(ROOM.saturating_sub(out.len())));
    }
    out.truncate(out.trim_end().len());
    out + "\n"
}

/// A block as it is drawn, with the places at which it may be cut. It ends in an empty line.
#[derive(Default)]
struct Pieces {
    start: String,
    pieces: Vec<String>,
    /// What one piece is.
    noun: &'static str,
    end: &'static str,
}

impl Pieces {
    fn new(noun: &'static str, pieces: impl IntoIterator<Item = String>) -> Self {
        Self { noun, pieces: pieces.into_iter().collect(), ..Self::default() }
    }

    fn of(block: &Block) -> Self {
        let whole = |block: &Block| Self::of(block).within(ROOM_FOR_OTHERS);
        match block {
            Block::Paragraph(text) | Block::Linked(text, _) | Block::Aside(text) => {
                Self::new("line", [escape(text) + "\n"])
            }
            Block::Caution(text) => Self::new("line", [format!("**Caution:** {}\n", escape(text))]),
            Block::List(items) => {
                let (shown, rest) = shortened(items, MOST_ITEMS);
                Self::new("finding", shown.iter().chain(&rest.map(Item::from)).map(item))
            }
            Block::Next(all) => {
                Self::new("line", all.iter().enumerate().map(|(index, each)| advice(each, index == 0)))
            }
            Block::Finding(sentence, blocks) => Self {
                start: format!("**{}**\n\n", escape(sentence)),
                ..Self::new("line", not_empty(blocks).into_iter().map(whole))
            },
            Block::Section { title, is_folded, blocks } => match &blocks[..] {
                [only @ Block::Drawn(_)] => Self::of(only),
                _ => Self::new("finding", not_empty(blocks).into_iter().map(whole)),
            }
            .under(title, "#### {}", *is_folded),
            Block::Table { listing, is_folded: true } => {
                Self::table(listing).under(&format!("{} ({})", listing.title, listing.rows.len()), "", true)
            }
            Block::Table { listing, is_folded: false } => {
                Self::table(listing).under(&listing.title, "**{}**", false)
            }
            Block::Crosstab(crosstab) => {
                let mut table =
                    Self::table(&crosstab.listing).under(&crosstab.listing.title, "**{}**", false);
                table.pieces.extend(crosstab.legend.iter().map(|legend| format!("\n{}\n", escape(legend))));
                table
            }
            Block::Notes(notes) => {
                Self::new("note", notes.iter().map(|note| format!("- Note: {}\n", escape(note))))
            }
            Block::Drawn(pieces) => Self::new("row", pieces.iter().cloned()),
        }
    }

    fn table(Listing { columns, rows, .. }: &Listing) -> Self {
        let lines = rows.iter().map(|cells| line(cells.iter().map(|cell| escape(cell))));
        Self { start: head(columns), ..Self::new("row", lines) }
    }

    /// Puts a title above it, either in place of the `{}` of `heading` or as what unfolds it.
    fn under(self, title: &str, heading: &str, is_folded: bool) -> Self {
        let (title, end) = if is_folded {
            // Markdown's escapes mean nothing inside a tag.
            (maud::html! { summary { (spelled_out(title)) } }.0, "</details>\n\n")
        } else {
            (heading.replace("{}", &escape(title)), "")
        };
        let tag = if is_folded { "<details>" } else { "" };
        Self { start: format!("{tag}{title}\n\n{}", self.start), end, ..self }
    }

    /// As many pieces as fit in `room`, and the number of those that did not.
    fn within(self, room: usize) -> String {
        let mut out = self.start;
        let mut pieces = self.pieces.into_iter().peekable();
        while let Some(piece) = pieces.next_if(|piece| out.len() + piece.len() <= room) {
            out += &piece;
        }
        let is_started = out.len() <= room;
        if !is_started {
            out.clear();
        }
        out.extend((!out.is_empty() && !out.ends_with("\n\n")).then_some('\n'));
        if pieces.len() > 0 {
            let cut = counted(pieces.len(), self.noun);
            out += &format!("_Cut to fit a comment: {cut}. The HTML and JSON reports have everything._\n\n");
        }
        out + if is_started { self.end } else { "" }
    }
}

fn item(item: &Item) -> String {
    let details = item.details.iter().map(|detail| format!("  - {}\n", escape(detail)));
    format!("- {}\n{}", escape(&item.text), details.collect::<String>())
}

fn advice(Advice { text, command }: &Advice, is_first: bool) -> String {
    let words = format!("{}{}", if is_first { "**Next:** " } else { "" }, escape(text));
    // An indented block needs no fence, which the command itself might hold.
    let command = command.iter().map(|command| format!("    {}\n\n", printable(command)));
    format!("{}\n\n{}", words.trim_end(), command.collect::<String>())
}

pub(in crate::report) fn line(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().map(|cell| format!("| {cell} ")).chain(["|\n".to_owned()]).collect()
}

pub(in crate::report) fn head(columns: &[Column]) -> String {
    let rule = |column: &Column| if column.is_number { "--:" } else { ":--" }.to_owned();
    line(columns.iter().map(|column| escape(&column.head))) + &line(columns.iter().map(rule))
}

/// Makes `text` stand for itself. GitHub turns mentions, issue numbers, emoji and addresses into
/// links whatever the escaping, but not inside `<code>`.
pub(in crate::report) fn escape(text: &str) -> String {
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
