//! Finds the qualifier of each run or table, in its captions or in the name of its file.

use super::Qualifier;
use crate::group::group_by;
use crate::model::{Origin, Results, side};
use crate::pairing::outline::{self, Outline};
use crate::pairing::{Item, Source, inputs};
use foldhash::{HashMap, HashSet};

/// The qualifier of each source, by one kind of clue.
pub(super) type Qualifiers = HashMap<Source, Qualifier>;

/// The present inputs and those of `--against`.
pub(super) type AllInputs<'a> = [&'a [Results]; 2];

pub(super) fn file_of<'a>(inputs: AllInputs<'a>, source: Source) -> &'a str {
    let input = &inputs[usize::from(source.is_earlier)][source.input];
    input.sections[source.section].file.as_deref().unwrap_or(&input.name)
}

/// The qualifiers by all captions, by those without their words for a side, and by the nearest alone.
pub(super) fn from_captions(items: &[Item<'_>], inputs: AllInputs<'_>) -> [Qualifiers; 3] {
    let outlines = inputs.map(|inputs| inputs.iter().map(outline::of_input).collect::<Vec<_>>());
    let mut found: [Qualifiers; 3] = Default::default();
    let origins: HashMap<Source, Origin> =
        items.iter().map(|item| (item.source(), item.entry.origin)).collect();
    for (source, origin) in origins {
        let texts = texts(&outlines[usize::from(source.is_earlier)][source.input][source.section], origin);
        let without_sides = || {
            texts.iter().map(|text| match side::role(text) {
                Some(_) => Qualifier::without_sides(text),
                None => (*text).to_owned(),
            })
        };
        found[0].insert(source, Qualifier::new(texts.iter().map(|text| (*text).to_owned())));
        found[1].insert(source, Qualifier::new(without_sides()));
        found[2].insert(source, Qualifier::new(without_sides().rfind(|text| !text.is_empty())));
    }
    found
}

/// The captions that may name a condition. Above a log, an unmarked line is a build tool's output.
fn texts<'a>(outline: &Outline<'a>, origin: Origin) -> Vec<&'a str> {
    let lines = outline
        .lines
        .iter()
        .filter(|line| line.is_marked() || origin < Origin::Log || side::describes_setting(line.text));
    lines.map(|line| line.text).filter(|text| !Qualifier::is_repetition(text)).collect()
}

/// The qualifiers by the words that differ between the files of one input: `js` and `native` for
/// `base-js.json` and `base-native.json`.
pub(super) fn from_file_names(items: &[Item<'_>], inputs: AllInputs<'_>) -> Qualifiers {
    let sources: HashSet<Source> = items.iter().map(Item::source).collect();
    let words: HashMap<Source, Vec<&str>> =
        sources.iter().map(|&source| (source, file_words(file_of(inputs, source)))).collect();
    let mut telling: HashSet<&str> = HashSet::default();
    for sources in group_by(sources, |source| (source.is_earlier, source.input)).values() {
        let mut shared = words[&sources[0]].clone();
        shared.retain(|word| sources.iter().all(|source| words[source].contains(word)));
        telling
            .extend(sources.iter().flat_map(|source| &words[source]).filter(|word| !shared.contains(word)));
    }
    let qualifier = |words: &[&str]| {
        Qualifier::new([words
            .iter()
            .copied()
            .filter(|word| telling.contains(word))
            .collect::<Vec<_>>()
            .join(" ")])
    };
    words.iter().map(|(&source, words)| (source, qualifier(words))).collect()
}

/// The words of a path. A number only counts repetitions, unless it stands by a word such as `jdk` or
/// `threads`, and is then one word with it.
fn file_words(path: &str) -> Vec<&str> {
    let path = inputs::without_extensions(path);
    let parts: Vec<&str> = path.split(['/', '\\', '-', '_', ' ']).filter(|part| !part.is_empty()).collect();
    let start = |part: &str| part.as_ptr().addr() - path.as_ptr().addr();
    let is_number = |part: &str| part.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_measure = |part: &str| side::is_one_of(part, &["jdk", "java", "thread", "threads", "cores", "t"]);
    let mut words = Vec::new();
    let mut rest = &parts[..];
    while let [first, others @ ..] = rest {
        match others.first() {
            Some(second)
                if (is_measure(first) && is_number(second)) || (is_number(first) && is_measure(second)) =>
            {
                words.push(&path[start(first)..start(second) + second.len()]);
                rest = &others[1..];
            }
            _ => {
                words.extend(Some(*first).filter(|part| !is_number(part)));
                rest = others;
            }
        }
    }
    words
}
