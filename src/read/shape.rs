//! Tells from their shape alone whether a word is a benchmark's name, and whether a line is a sentence.

use super::line::unmarked;
use crate::model::Mode;
use crate::model::side::is_one_of;

/// Whether `word` is identifiers joined by dots, perhaps with a metric after a colon.
pub(super) fn is_dotted_name(word: &str) -> bool {
    let name = unmarked(word).split(':').next().unwrap_or(word);
    name.contains('.') && name.split('.').all(is_identifier)
}

/// Whether `word` is a dotted name with a class in it, as `Oven.fire` is and `data.txt` is not.
pub(super) fn is_qualified_name(word: &str) -> bool {
    is_dotted_name(word)
        && unmarked(word).rsplit('.').skip(1).any(|part| part.starts_with(char::is_uppercase))
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
}

/// Words that a sentence can hardly do without, and that no table has.
const FUNCTION_WORDS: [&str; 24] = [
    "the", "a", "an", "is", "are", "was", "were", "be", "of", "to", "from", "in", "on", "at", "for", "and",
    "with", "by", "it", "we", "this", "that", "about", "than",
];

/// Whether a line is a sentence: it has three ordinary words, and one of them is a function word.
pub(super) fn is_prose(line: &str) -> bool {
    let words = || line.split_ascii_whitespace().filter(|word| is_ordinary_word(word));
    words().nth(2).is_some() && words().any(|word| is_one_of(word, &FUNCTION_WORDS))
}

pub(super) fn is_ordinary_word(word: &str) -> bool {
    let word = word.trim_end_matches([',', '.', ':', ';']);
    word.starts_with(char::is_alphabetic)
        && word.chars().skip(1).all(char::is_lowercase)
        && Mode::parse_short(word).is_none()
}
