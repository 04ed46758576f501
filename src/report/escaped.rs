//! Keeps users' text from being obeyed.
//!
//! Names, labels and messages come from files that anyone may have written, and our output lands in
//! terminals and CI logs. A terminal obeys control characters, and a browser those that reorder text.
//! A CI runner obeys a line that starts with `::`, and a marker such as `##[error]` anywhere in a line.
//! Every format passes users' text through this module, and then adds the escaping of its own syntax.

use crate::model::words::is_plain;
use std::borrow::Cow;

/// What follows `##` in the commands of GitHub Actions, Azure Pipelines and TeamCity.
const RUNNER_MARKERS: [&str; 3] = ["[", "vso", "teamcity["];

/// Text that is safe anywhere in a line of a terminal or a log, its start included.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let text = within_a_line(text);
    if starts_a_command(&text) { Cow::Owned(text.replacen("::", "\\::", 1)) } else { text }
}

/// Whether GitHub Actions would take this line for a command. It ignores any indent.
pub(super) fn starts_a_command(line: &str) -> bool {
    line.trim_start().starts_with("::")
}

/// Text that is safe after the start of a line.
pub(super) fn within_a_line(text: &str) -> Cow<'_, str> {
    let text = spelled_out(text);
    if text.as_bytes().contains(&b'#') { Cow::Owned(break_markers(&text, "\\#")) } else { text }
}

/// Replaces the second `#` of each runner's marker with `substitute`.
pub(super) fn break_markers(text: &str, substitute: &str) -> String {
    let mut broken = String::with_capacity(text.len());
    let mut copied = 0;
    for index in memchr::memchr_iter(b'#', text.as_bytes()) {
        if text[..index].ends_with('#') && starts_with_marker(&text[index + 1..]) {
            broken.extend([&text[copied..index], substitute]);
            copied = index + 1;
        }
    }
    broken + &text[copied..]
}

fn starts_with_marker(text: &str) -> bool {
    RUNNER_MARKERS
        .iter()
        .any(|marker| text.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker)))
}

/// Spells out control characters and those that reorder text, as in `\n` and `\u{202e}`.
pub(super) fn spelled_out(text: &str) -> Cow<'_, str> {
    if is_plain(text.as_bytes()) || !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            spelled.extend(character.escape_default());
        } else {
            spelled.push(character);
        }
    }
    Cow::Owned(spelled)
}

fn is_active(character: char) -> bool {
    let breaks_or_reorders = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    let is_barred_from_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || breaks_or_reorders || is_barred_from_xml
}

/// Passes JSON on with every `#` that follows another written as an escape. The values stay the same,
/// and no runner's marker is left in the text.
pub(crate) struct EscapedJson<W> {
    out: W,
    follows_hash: bool,
}

impl<W> EscapedJson<W> {
    pub fn new(out: W) -> Self {
        Self { out, follows_hash: false }
    }
}

impl<W: std::io::Write> std::io::Write for EscapedJson<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let mut copied = 0;
        for index in memchr::memchr_iter(b'#', bytes) {
            if index.checked_sub(1).map_or(self.follows_hash, |before| bytes[before] == b'#') {
                self.out.write_all(&bytes[copied..index])?;
                self.out.write_all(b"\\u0023")?;
                copied = index + 1;
            }
        }
        self.out.write_all(&bytes[copied..])?;
        self.follows_hash = bytes.last().map_or(self.follows_hash, |last| *last == b'#');
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_line_breaks_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn commands_of_ci_runners_are_broken_and_other_text_is_kept() {
        let texts = ["  ::error::x", "a ###[error]b", "##VSO[task.complete]", "Oven::fire ## #1 [a]"];
        let expected = ["  \\::error::x", "a ##\\#[error]b", "#\\#VSO[task.complete]", texts[3]];
        assert_eq!(texts.map(printable), expected);
        assert_eq!(expected.map(printable), expected);
    }

    #[test]
    fn json_keeps_its_value_wherever_a_write_ends() {
        use std::io::Write;
        let mut json = EscapedJson::new(Vec::new());
        for part in ["\"#", "", "#[a] ##", "#[b]\""] {
            json.write_all(part.as_bytes()).unwrap();
        }
        let text = String::from_utf8(json.out).unwrap();
        assert!(!text.contains("##"));
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), "##[a] ###[b]");
    }
}
