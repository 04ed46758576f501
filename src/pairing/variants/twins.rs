//! Pairs methods that are the old and the new way of doing one thing.
//!
//! *Twins* are methods of one class whose names differ only in a word for a side, as `splitOld` and
//! `splitNew` do, or `decode` and `decodeOptimized`. Each is compared with its own twin, and never
//! with the class's other methods.

use super::Labels;
use super::name::Name;
use crate::group::{OrderedMap, OrderedSet, group_by};
use crate::model::side::{self, Leaning};
use crate::model::{UNNAMED, words};
use crate::pairing::Item;
use crate::pairing::baseline::told_by_leanings;
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// The words for a side that can be part of a longer name. Others, such as the `post` of
/// `postOrder`, mean something else there.
const MARKERS: [&str; 24] = [
    "old",
    "new",
    "before",
    "after",
    "base",
    "baseline",
    "orig",
    "original",
    "legacy",
    "master",
    "current",
    "candidate",
    "opt",
    "optimized",
    "optimised",
    "unoptimized",
    "unoptimised",
    "improved",
    "proposed",
    "refactored",
    "patched",
    "unpatched",
    "with",
    "without",
];

/// What the twin without a marker is called as a variant.
const PLAIN: &str = "plain";

/// A name, taken apart into the word that names its side and the rest.
struct Marked<'n> {
    marker: Option<&'n str>,
    stem: String,
}

impl Marked<'_> {
    fn leaning(&self) -> Option<Leaning> {
        Leaning::of_word(self.marker?)
    }
}

/// A stem in the form in which twins agree on it.
fn stem_key(stem: &str) -> String {
    words::split(stem).concat().to_lowercase()
}

/// Takes a name apart at its last marker.
fn marked(name: &str) -> Option<Marked<'_>> {
    let words = words::split(name);
    let is_marker = |index: &usize| match (words[*index], words.get(index + 1)) {
        (word, _) if words.len() == 1 => Leaning::of_word(word).is_some(),
        // `Base64` is no base.
        (word, Some(next)) if word.eq_ignore_ascii_case("base") => {
            !next.starts_with(|c: char| c.is_ascii_digit())
        }
        (word, _) => side::is_one_of(word, &MARKERS),
    };
    let marker = words[(0..words.len()).rfind(is_marker)?];
    let start = marker.as_ptr().addr() - name.as_ptr().addr();
    let (front, back) = (name[..start].trim_end_matches('_'), &name[start + marker.len()..]);
    let stem = format!("{front}{back}").trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    Some(Marked { marker: Some(marker), stem })
}

/// Takes each name apart. One that is another's stem is left whole, as `newBuffer` is beside
/// `newBufferOptimized`.
fn mark_all<'n>(names: &[&'n str]) -> Vec<Marked<'n>> {
    let marked: Vec<Option<Marked<'n>>> = names.iter().map(|name| marked(name)).collect();
    let stems: HashSet<String> = marked.iter().flatten().map(|marked| stem_key(&marked.stem)).collect();
    let each = names.iter().zip(marked).map(|(name, marked)| {
        marked
            .filter(|_| !stems.contains(&stem_key(name)))
            .unwrap_or(Marked { marker: None, stem: (*name).to_owned() })
    });
    each.collect()
}

/// The side that each of these classes, methods or values names: by being only a word for a side,
/// or by having a twin among the others.
pub(super) fn leanings(names: &[&str]) -> HashMap<String, Leaning> {
    let marked = mark_all(names);
    let families = group_by(names.iter().zip(&marked), |(_, marked)| stem_key(&marked.stem));
    let telling = families.into_iter().filter(|(stem, members)| stem.is_empty() || members.len() > 1);
    let members = telling.flat_map(|(_, members)| members);
    members.filter_map(|(name, marked)| Some(((*name).to_owned(), marked.leaning()?))).collect()
}

/// Methods that are twins of each other.
struct Family {
    /// The benchmark's name without a marker.
    name: String,
    has_stem: bool,
    /// The full name and the marker of each. The base comes first.
    members: Vec<(String, String)>,
}

/// All the twins among the items.
pub(super) struct Twins(Vec<Family>);

impl Twins {
    pub fn find(items: &[Item<'_>]) -> Self {
        let names: OrderedSet<&str> = items.iter().map(|item| &*item.name).collect();
        let classes = group_by(names, |name| Name::of(name).owner());
        Self(classes.values().flat_map(|names| families(names)).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether every item is a twin.
    pub fn include_all(&self, items: &[Item<'_>]) -> bool {
        let names: HashSet<&str> =
            self.0.iter().flat_map(|family| &family.members).map(|(name, _)| name.as_str()).collect();
        items.iter().all(|item| names.contains(&*item.name))
    }

    /// Whether their names are nothing but sides, as those of rows called `before` and `after` are.
    pub fn are_only_sides(&self) -> bool {
        self.0.iter().all(|family| !family.has_stem)
    }

    /// Labels each twin with its side, and gives it the name of its family.
    pub fn label(&self, items: &mut [Item<'_>]) -> Labels {
        let base = self.variant_name(0);
        let only_candidate =
            self.0.iter().all(|family| family.members.len() == 2).then(|| self.variant_name(1));
        let mut renamed: HashMap<&str, (&str, &String)> = HashMap::default();
        for family in &self.0 {
            for (index, (name, marker)) in family.members.iter().enumerate() {
                let label = if index == 0 { &base } else { only_candidate.as_ref().unwrap_or(marker) };
                renamed.insert(name, (&family.name, label));
            }
        }
        let labels = items.iter_mut().map(|item| {
            let &(name, label) = renamed.get(&*item.name)?;
            item.name = Cow::Owned(name.to_owned());
            Some(label.clone())
        });
        Labels {
            of_items: labels.collect(),
            leanings: HashMap::from_iter([(base, Leaning::Base)]),
            is_doubtful: false,
        }
    }

    /// What the member at `index` of every family is called: by its markers, as in `old/plain`.
    fn variant_name(&self, index: usize) -> String {
        let markers: OrderedSet<&str> =
            self.0.iter().map(|family| family.members[index].1.as_str()).collect();
        let name = Vec::from_iter(markers).join("/");
        // `plain` is the base beside `optimized`, and the candidate beside `old`.
        if index > 0 && name == self.variant_name(0) { format!("{name} (2)") } else { name }
    }
}

/// The families among the benchmarks of one class.
fn families(names: &[&str]) -> Vec<Family> {
    let methods: Vec<&str> = names.iter().map(|name| Name::of(name).method).collect();
    let marked = mark_all(&methods);
    let by_stem: OrderedMap<String, Vec<usize>> =
        group_by(0..names.len(), |&index| stem_key(&marked[index].stem));
    let families = by_stem.into_values().filter(|members| members.len() > 1).filter_map(|mut members| {
        let leanings: Vec<Option<Leaning>> = members.iter().map(|&index| marked[index].leaning()).collect();
        let base = told_by_leanings(&leanings)?;
        members[..=base].rotate_right(1);
        let (first, stem) = (Name::of(names[members[0]]), &marked[members[0]].stem);
        let marker = |index: usize| marked[index].marker.unwrap_or(PLAIN).to_lowercase();
        let markers: HashSet<String> = members.iter().map(|&index| marker(index)).collect();
        (markers.len() == members.len()).then(|| Family {
            name: Some(first.with(first.class, stem))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| UNNAMED.to_owned()),
            has_stem: !stem.is_empty(),
            members: members.iter().map(|&index| (names[index].to_owned(), marker(index))).collect(),
        })
    });
    families.collect()
}
