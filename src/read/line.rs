//! Undoes what terminals, mailers, build tools and markup do to a line of text.

use crate::model::words::is_plain;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b(\[[0-9;?]*[ -/]*[@-~]|\([A-Z])").expect("a valid pattern"));

/// The line as a person saw it: without colour codes or invisible characters, and with plain spaces.
pub(super) fn visible(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
    if is_plain(bytes) {
        return text;
    }
    if bytes.contains(&0x1b) {
        text = Cow::Owned(COLOUR.replace_all(&text, "").into_owned());
    }
    if text.contains(|c| is_odd_space(c) || is_invisible(c)) {
        let shown = text.chars().filter(|&c| !is_invisible(c));
        text = shown.map(|c| if is_odd_space(c) { ' ' } else { c }).collect();
    }
    text
}

/// The no-break and thin spaces of web pages and spreadsheets.
fn is_odd_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}')
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\0' | '\u{feff}' | '\u{200b}')
}

/// The line from its first word that can be a name. What is dropped is any run of bracketed tags
/// (`[info]`), timestamps and punctuation (`>`, `//`, `*`, `+`).
pub(super) fn without_prefix(line: &str) -> &str {
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '[' | '"' | '_'));
        let word = rest.split_ascii_whitespace().next().unwrap_or_default();
        let end = if word.starts_with('[') {
            rest.find(']').map_or(1, |index| index + 1)
        } else if is_timestamp(word) {
            word.len()
        } else {
            return rest;
        };
        rest = &rest[end..];
    }
}

fn is_timestamp(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| !c.is_alphabetic() || matches!(c, 'T' | 'Z'))
}

/// A name, number or unit without the markup that touches it: `**`, backticks, and tags such as
/// `</pre>` and `{code}`, the first of which may have lost its bracket with the line's prefix.
pub(super) fn unmarked(word: &str) -> &str {
    if !word.bytes().any(|byte| matches!(byte, b'*' | b'`' | b'>' | b'}')) {
        return word;
    }
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:[<{]?[a-z][a-z:]*[>}]|[*`])+|(?:</[a-z]+>|\{[a-z]+\}|[*`])+$")
            .expect("a valid pattern")
    });
    TAGS.split(word).find(|part| !part.is_empty()).unwrap_or_default()
}

/// As `str::find`, which takes longer to prepare its search than a line takes to search.
pub(super) fn find(text: &str, wanted: &str) -> Option<usize> {
    let (text, wanted) = (text.as_bytes(), wanted.as_bytes());
    memchr::memchr_iter(wanted[0], text).find(|&index| text[index..].starts_with(wanted))
}

pub(super) fn has(text: &str, wanted: &str) -> bool {
    find(text, wanted).is_some()
}

/// A word of a line, with its place in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn words(line: &str) -> Vec<Word<'_>> {
    let origin = line.as_ptr().addr();
    line.split_ascii_whitespace().map(|text| Word { text, start: text.as_ptr().addr() - origin }).collect()
}

/// The width of `text` as Java pads it: in UTF-16 units.
pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_tags_timestamps_and_quoting() {
        for prefix in
            ["", "[info] ", ">> ", " * ", "//", "2024-05-01T10:00:00.123Z [ INFO ] ", "10:00:01  [java] +"]
        {
            assert_eq!(without_prefix(&format!("{prefix}Oven.fire 10")), "Oven.fire 10", "{prefix}");
        }
    }

    #[test]
    fn shows_what_a_terminal_would() {
        assert_eq!(visible("\x1b[1;32mOven\x1b[0m\u{a0}fire\u{200b}".as_bytes()), "Oven fire");
    }
}
