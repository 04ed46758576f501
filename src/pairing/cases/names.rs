//! Gives each name that a table shortened the full name that another input has for it.

use crate::error::{Error, Result};
use crate::model::{Abbreviations, Origin, words};
use crate::pairing::{Item, Source};
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// Where one spelling of a name occurs.
#[derive(Default)]
struct Uses {
    /// Whether a log or JSON has it, which never shorten.
    is_full: bool,
    /// The tables and runs that have it.
    sources: HashSet<Source>,
}

pub(in crate::pairing) fn expand_short_names<'a>(items: &mut [Item<'a>]) -> Result<()> {
    if items.iter().all(|item| item.entry.origin >= Origin::Log) {
        return Ok(());
    }
    let mut uses: HashMap<&'a str, Uses> = HashMap::default();
    for item in items.iter() {
        let uses = uses.entry(&item.entry.id.benchmark).or_default();
        uses.is_full |= item.entry.origin >= Origin::Log;
        uses.sources.insert(item.source());
    }
    let mut names: Vec<&'a str> = uses.keys().copied().collect();
    // Longest first, so that a half-shortened name is resolved before those that shorten it.
    names.sort_unstable_by_key(|name| (std::cmp::Reverse(name.len()), *name));
    let mut abbreviations = Abbreviations::default();
    names.iter().for_each(|name| abbreviations.add(name));

    let mut full_names: HashMap<&'a str, &'a str> = HashMap::default();
    for short in names.into_iter().filter(|name| !uses[name].is_full) {
        // Two rows of one table are two benchmarks, however alike their names.
        let longer = abbreviations
            .expand(short)
            .iter()
            .copied()
            .filter(|long| uses[long].sources.is_disjoint(&uses[short].sources));
        let mut candidates: Vec<&str> =
            longer.map(|long| full_names.get(long).copied().unwrap_or(long)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        match candidates[..] {
            [] => {}
            [full] => drop(full_names.insert(short, full)),
            _ => {
                let candidates = words::listed(candidates, 8);
                return Err(Error::usage(format!(
                    "the short name {short} is ambiguous: it may be {candidates}; --exclude the others"
                )));
            }
        }
    }
    for item in items {
        if let Some(full) = full_names.get(&*item.name) {
            item.name = Cow::Borrowed(full);
        }
    }
    Ok(())
}
