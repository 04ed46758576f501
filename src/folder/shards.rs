//! Puts the shards of a suite together into one input for each variant.
//!
//! A shard that is lost would let its benchmarks pass unseen, and one from other commits would be judged in their
//! place. So the set must be exactly whole. Each row keeps the stopping rule of its own shard, and so its verdict.

use super::RunFolder;
use super::search::{Found, Search};
use super::shard::Sharing;
use crate::error::{Error, Result};
use crate::group::{OrderedSet, group_by};
use crate::model::words::listed;
use crate::model::{Note, NoteCode, Results};
use std::path::PathBuf;
use std::sync::Arc;

/// How many lost shards an error names.
const MOST_NAMED: usize = 20;

/// The first shard, whose options all share, and the results of all. `None` unless `paths` hold any shard.
/// `read` gives the results of one folder.
pub(crate) fn merge(
    paths: &[PathBuf],
    read: impl Fn(&RunFolder) -> Result<Vec<Results>>,
) -> Result<Option<(RunFolder, Vec<Results>)>> {
    let mut search = Search::default();
    let found: Vec<Vec<Found>> = paths.iter().map(|path| search.within(path)).collect::<Result<_>>()?;
    if found.iter().flatten().all(|found| found.folder.manifest.shard.is_none()) {
        return Ok(None);
    } else if let Some((path, _)) = paths.iter().zip(&found).find(|(_, found)| found.is_empty()) {
        let cause = if path.exists() {
            "holds no shard, and cannot be judged beside shards"
        } else {
            "is not there, so a shard is lost"
        };
        return Err(Error::usage(cause).in_file(path.display()));
    }
    let shards = whole_set(found.iter().flatten())?;
    let mut all: Vec<Results> = Vec::new();
    for (found, sharing) in &shards {
        let mut inputs = read(&found.folder).map_err(|error| found.by_its_name(&error))?;
        let unfinished = format!("{} is unfinished: {}", sharing.shard, found.name);
        let note = inputs[0].unfinished.then(|| Note::new(NoteCode::NotMeasured, unfinished));
        inputs[0].notes.extend(note);
        for (place, mut input) in inputs.into_iter().enumerate() {
            let rule = input.stopping.clone().map(Arc::new);
            input.entries.iter_mut().for_each(|entry| entry.rule.clone_from(&rule));
            match all.get_mut(place) {
                Some(earlier) => earlier.merge(input),
                None => all.push(input),
            }
        }
    }
    let notes: OrderedSet<Note> =
        all[0].notes.drain(..).filter(|note| note.kind() != NoteCode::Shard).collect();
    all[0].notes.extend(notes);
    // Each shard counted its own rows once for every shard.
    let rules = all.iter_mut().filter_map(|input| input.stopping.as_mut());
    rules.for_each(|rule| rule.comparisons = rule.comparisons.div_ceil(shards.len()));
    Ok(Some((shards[0].0.folder.clone(), all)))
}

/// The shards in their order, if they are each of one set's exactly once.
fn whole_set<'f>(found: impl Iterator<Item = &'f Found>) -> Result<Vec<(&'f Found, &'f Sharing)>> {
    let mut shards = Vec::new();
    for found in found {
        let no_shard = || Error::usage("was measured without --shard, and cannot be judged beside shards");
        shards.push((
            found,
            found.folder.manifest.shard.as_ref().ok_or_else(|| no_shard().in_file(&found.name))?,
        ));
    }
    shards.sort_by_key(|(_, sharing)| sharing.shard.index);

    // The shard that most others agree with sets the standard, so that the odd one is named.
    let is_alike =
        |one: &Sharing, other: &Sharing| one.shard.count == other.shard.count && one.suite == other.suite;
    let support = |one: &Sharing| shards.iter().filter(|(_, other)| is_alike(one, other)).count();
    let &(usual, standard) = shards.iter().rev().max_by_key(|(_, one)| support(one)).expect("one was found");
    if let Some((found, foreign)) = shards.iter().find(|(_, other)| !is_alike(standard, other)) {
        let what = standard.suite.difference(&foreign.suite).unwrap_or("another number of shards");
        let cause =
            format!("is {} of a run with {what} than {} in {}", foreign.shard, standard.shard, usual.name);
        return Err(Error::usage(cause).in_file(&found.name));
    }

    let by_index = group_by(&shards, |(_, sharing)| sharing.shard.index);
    let count = standard.shard.count;
    let repeated = by_index.iter().filter(|(_, copies)| copies.len() > 1).map(|(index, copies)| {
        format!(
            "shard {index}/{count} is repeated, in {}",
            listed(copies.iter().map(|(found, _)| &found.name), 2)
        )
    });
    let lost = (1..=count).filter(|index| !by_index.contains_key(index));
    let faults = Vec::from_iter(repeated.chain(lost.map(|index| format!("shard {index}/{count} is lost"))));
    if !faults.is_empty() {
        return Err(Error::usage(format!(
            "a verdict needs each shard exactly once: {}",
            listed(faults, MOST_NAMED)
        )));
    }
    Ok(shards)
}
