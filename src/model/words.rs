//! Small tools for words: splitting a name into them, and putting counts, lists and commands into messages.

/// Splits at punctuation, at digits and at the humps of camel case: `NMTOff_2` is `NMT`, `Off`, `2`.
pub(crate) fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let chars: Vec<(usize, char)> = part.char_indices().collect();
        let mut start = 0;
        for (index, &(offset, this)) in chars.iter().enumerate().skip(1) {
            let before = chars[index - 1].1;
            let lower_follows = chars.get(index + 1).is_some_and(|(_, next)| next.is_lowercase());
            let hump = this.is_uppercase() && (!before.is_uppercase() || lower_follows);
            if hump || this.is_numeric() != before.is_numeric() {
                words.push(&part[start..offset]);
                start = offset;
            }
        }
        words.push(&part[start..]);
    }
    words
}

/// Whether there is only printable ASCII. Whole chunks, the last overlapping, let the compiler use
/// vectors throughout.
#[inline]
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    let all = |bytes: &[u8]| bytes.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    match bytes.last_chunk::<16>() {
        Some(last) => all(last) && bytes.as_chunks::<16>().0.iter().all(|chunk| all(chunk)),
        None => all(bytes),
    }
}

/// `1 fork`, `2 forks`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` items, and how many more there are.
pub(crate) fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The words as a command that can be pasted into a shell.
pub(crate) fn command_line(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let quoted = words.into_iter().map(|word| {
        let word = word.as_ref();
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=.,:/@+-_".contains(&byte));
        if is_plain && !word.is_empty() {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_gets_back_the_words_of_a_command() {
        let words = ["size=1,2", r"B\.c$", "it's $(x) `y`", "", "~", "a\nb"];
        assert_eq!(shlex::split(&command_line(words)).unwrap(), words);
        assert_eq!(command_line(&words[..2]), r"size=1,2 'B\.c$'");
    }

    #[test]
    fn splits_humps_digits_and_punctuation() {
        assert_eq!(split("jdk17-NMTOff_allocFree"), ["jdk", "17", "NMT", "Off", "alloc", "Free"]);
    }
}
