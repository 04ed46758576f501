//! Matches benchmarks whose names differ by NMT mode.
//!
//! A suite that fixes the mode with `@Fork` needs a class for each, such as `NMTOff` and `NMTDetail`.
//! No convention says how those are named, so several ways of taking the mode out are tried.

use super::name::Name;
use crate::group::group_by;
use crate::model::{Entry, Nmt, Note, NoteCode, words};
use crate::pairing::Item;
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// Notes each class whose name says one mode while its VM options say another, and runs that
/// cannot have had the mode that they record.
pub(crate) fn contradictions<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Note> {
    let mut messages = BTreeSet::new();
    for entry in entries {
        match (Nmt::of_class(&entry.id.benchmark), entry.nmt()) {
            (Some((class, named)), Some(ran)) if named != ran => {
                messages.insert(format!("{class} ran with NMT {}", ran.name()))
            }
            (Some((class, _)), None) => {
                messages.insert(format!("{class} ran without forking (-f 0), so its NMT flag had no effect"))
            }
            _ => false,
        };
    }
    messages.into_iter().map(|message| Note::new(NoteCode::NmtContradicted, message)).collect()
}

/// Ways to take the mode out of a name, from the safest to the boldest.
const REDUCTIONS: [fn(&Name<'_>, Nmt) -> String; 6] = [
    |name, _| name.with(name.class, name.method),
    |name, mode| name.with(&without_mode(name.class, mode), name.method),
    |name, mode| name.with(name.class, &without_mode(name.method, mode)),
    |name, _| name.with("", name.method),
    |name, _| name.with(words::split(name.class).first().unwrap_or(&""), name.method),
    |name, _| name.with(words::split(name.class).last().unwrap_or(&""), name.method),
];

fn without_mode(part: &str, mode: Nmt) -> String {
    let is_mode = |word: &&str| word.eq_ignore_ascii_case("nmt") || word.eq_ignore_ascii_case(mode.name());
    words::split(part).into_iter().filter(|word| !is_mode(word)).collect()
}

/// Renames items so that those of one benchmark in different modes have one name. A reduction is
/// taken where it brings all modes together, one name to each; then where it brings some together.
pub(super) fn unify_names(items: &mut [Item<'_>]) {
    let mut left: BTreeSet<(&str, Nmt)> =
        items.iter().filter_map(|item| Some((&*item.name, item.nmt?))).collect();
    let modes = left.iter().map(|(_, mode)| mode).collect::<HashSet<_>>().len();
    let mut renamed: HashMap<(String, Nmt), String> = HashMap::default();
    let mut taken: HashSet<String> = HashSet::default();
    for (needed, reduce) in
        [modes.max(2), 2].into_iter().flat_map(|needed| REDUCTIONS.map(|reduce| (needed, reduce)))
    {
        let groups = group_by(left.iter().copied(), |(name, mode)| reduce(&Name::of(name), *mode));
        for (shared, members) in groups {
            let distinct = members.iter().map(|(_, mode)| mode).collect::<HashSet<_>>().len();
            if distinct == members.len() && distinct >= needed && taken.insert(shared.clone()) {
                for (name, mode) in members {
                    left.remove(&(name, mode));
                    renamed.insert((name.to_owned(), mode), shared.clone());
                }
            }
        }
    }
    for item in items {
        if let Some(shared) = item.nmt.and_then(|mode| renamed.get(&(item.name.to_string(), mode))) {
            item.name = Cow::Owned(shared.clone());
        }
    }
}
