//! What the words in a name or label say.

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

/// How strongly a word names the earlier side (negative) or the later one (positive).
fn leaning_of(word: &str) -> i32 {
    match word.to_ascii_lowercase().as_str() {
        "before" | "old" | "base" | "baseline" | "unpatched" => -2,
        "main" | "master" | "trunk" | "mainline" | "orig" | "original" | "previous" | "prev" | "pre"
        | "without" | "reference" | "control" => -1,
        "pr" | "head" | "current" | "feature" | "branch" | "patch" | "fix" | "fixed" | "post" | "with"
        | "optimized" | "optimised" => 1,
        "after" | "new" | "candidate" | "patched" => 2,
        _ => 0,
    }
}

/// Which side the words name, from −2 (surely the base) to 2; the first of the strongest decides.
pub(crate) fn leaning<'a>(words: impl IntoIterator<Item = &'a str>) -> i32 {
    words.into_iter().map(leaning_of).fold(0, |best, next| if next.abs() > best.abs() { next } else { best })
}

/// The first word of `text` that leans to a side at all, such as `master`.
pub(crate) fn leaning_word(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_alphabetic()).find(|word| leaning_of(word) != 0)
}

/// The first word of `text` that surely names a side, such as `Before`.
pub(crate) fn side(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_alphabetic()).find(|word| leaning_of(word).abs() == 2)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_humps_digits_and_punctuation() {
        assert_eq!(split("jdk17-NMTOff_allocFree"), ["jdk", "17", "NMT", "Off", "alloc", "Free"]);
    }

    #[test]
    fn only_whole_words_lean() {
        let leanings = ["run-before", "With my patch", "After, on main", "renewal", "threshold"]
            .map(|label| leaning(split(label)));
        assert_eq!(leanings, [-2, 1, 2, 0, 0]);
    }
}
