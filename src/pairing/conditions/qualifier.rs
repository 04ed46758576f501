//! A qualifier is the text that tells one condition from another, such as `x86` or `8 threads`.

use crate::model::side;
use foldhash::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Words that number a repetition, as in `Run 2`, and so do not describe a condition.
const REPETITIONS: [&str; 8] = ["run", "try", "attempt", "repeat", "round", "shard", "part", "rerun"];

const ORDINALS: [&str; 6] = ["first", "second", "third", "another", "again", "final"];

/// Qualifiers are equal if their words are, in any case and with any punctuation.
#[derive(Clone, Debug, Default)]
pub(in crate::pairing) struct Qualifier {
    /// As they were written, from the outermost inwards.
    phrases: Vec<String>,
    key: String,
}

impl Qualifier {
    pub fn new(phrases: impl IntoIterator<Item = String>) -> Self {
        let phrases: Vec<String> = phrases.into_iter().filter(|phrase| !phrase.is_empty()).collect();
        let all_words: Vec<&str> = phrases.iter().flat_map(|phrase| words(phrase)).collect();
        Self { key: all_words.join(" ").to_lowercase(), phrases }
    }

    pub fn is_empty(&self) -> bool {
        self.key.is_empty()
    }

    pub fn describes_setting(&self) -> bool {
        side::describes_setting(&self.key)
    }

    /// Whether both speak of a setting, and not of the same one.
    pub fn differs_in_setting(&self, other: &Self) -> bool {
        let [left, right] = [self, other].map(|qualifier| {
            let phrases = qualifier.phrases.iter();
            phrases.flat_map(|phrase| side::setting_words(phrase)).map(str::to_lowercase).collect::<Vec<_>>()
        });
        !left.is_empty() && !right.is_empty() && left != right
    }

    /// What a text says besides naming a side: `x86` from `After the patch (x86)`.
    pub fn without_sides(text: &str) -> String {
        let rest =
            words(text).flat_map(|word| word.split(['-', '_'])).filter(|word| !side::is_side_or_filler(word));
        rest.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Whether a text only counts repetitions, as `Run 2` and `second try` do.
    pub fn is_repetition(text: &str) -> bool {
        let is_counting = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit() || c == '#') || side::is_one_of(word, &ORDINALS)
        };
        words(text).any(|word| side::is_one_of(word, &REPETITIONS))
            && words(text).all(|word| {
                is_counting(word) || side::is_one_of(word, &REPETITIONS) || side::is_side_or_filler(word)
            })
    }

    /// The name of each one's condition. Equal qualifiers get one name, without the phrases that all have.
    pub fn names(qualifiers: &[Self]) -> Vec<Option<Arc<str>>> {
        let mut shared = qualifiers.first().map(|first| first.phrases.clone()).unwrap_or_default();
        shared.retain(|phrase| qualifiers.iter().all(|qualifier| qualifier.phrases.contains(phrase)));
        let mut names: HashMap<&Self, Option<Arc<str>>> = HashMap::default();
        let each = qualifiers
            .iter()
            .map(|qualifier| names.entry(qualifier).or_insert_with(|| qualifier.name(&shared)).clone());
        each.collect()
    }

    fn name(&self, left_out: &[String]) -> Option<Arc<str>> {
        let phrases: Vec<&str> =
            self.phrases.iter().filter(|phrase| !left_out.contains(phrase)).map(String::as_str).collect();
        (!phrases.is_empty()).then(|| phrases.join(", ").into())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', ':', ';', '(', ')', '[', ']', '/', '\\'])
        .filter(|word| word.contains(char::is_alphanumeric))
}

impl PartialEq for Qualifier {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Qualifier {}

impl Hash for Qualifier {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}
