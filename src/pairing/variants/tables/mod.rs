//! Finds the variants within one paste, where each side is one or more tables.
//!
//! This takes three steps. [`naming`] gives each table the label that its captions or rows have for
//! it. If the base comes several times, [`repeats`] finds the condition of each table. Then
//! [`sides`] gathers the tables into sides, none of which has a benchmark twice under one condition.

mod naming;
mod repeats;
mod sides;

use super::Labels;
use crate::error::Result;
use crate::group::{OrderedSet, group_by};
use crate::model::side::Role;
use crate::model::{Results, RowSide};
use crate::pairing::cases::is_copy;
use crate::pairing::outline::{self, Outline};
use crate::pairing::{Item, Source};
use crate::policy::By;
use foldhash::HashMap;
use naming::Label;
use std::sync::Arc;

/// A table or a run of the paste.
struct Table<'t> {
    /// There are several where a run was saved in several formats. The first has the outline.
    sources: Vec<Source>,
    outline: &'t Outline<'t>,
    /// A number for each of its benchmarks. Tables with the same first number are each other's *peers*.
    benchmarks: Vec<usize>,
    jdk: Option<&'t str>,
    label: Option<Label<'t>>,
    condition: Option<Arc<str>>,
}

impl Table<'_> {
    fn role(&self) -> Option<Role> {
        self.label.as_ref()?.role()
    }

    /// The words of its label that tell it from its peers, if there are any.
    fn label_key(&self) -> Option<&str> {
        self.label.as_ref().map(|label| label.key.as_str()).filter(|key| !key.is_empty())
    }
}

/// Whether any result comes in more than one table or run.
pub(super) fn repeat(items: &[Item<'_>]) -> bool {
    if items.iter().all(|item| item.source() == items[0].source()) {
        return false;
    }
    let mut first_seen = HashMap::default();
    items.iter().any(|item| {
        let first: &Item<'_> = first_seen.entry(item.key(&By::Table)).or_insert(item);
        // A run saved as a log and as JSON is not two runs, and nor are runs on different thread counts.
        let is_same_run = first.entry.origin != item.entry.origin && is_copy(first.entry, item.entry);
        let threads = first.entry.id.threads.zip(item.entry.id.threads);
        first.source() != item.source() && !is_same_run && threads.is_none_or(|(left, right)| left == right)
    })
}

/// Labels each item with its side, and gives it its condition. The rows that a diff leaves unmarked
/// get no side.
pub(super) fn label(inputs: &[Results], items: &mut [Item<'_>]) -> Result<Labels> {
    let outlines: Vec<Vec<Outline<'_>>> = inputs.iter().map(outline::of_input).collect();
    let mut tables = tables(&outlines, items);
    let is_from_prose = naming::label_all(&mut tables);
    let is_base_unclear = repeats::find_conditions(&mut tables)?;
    let (sides, side_of_table) = sides::gather(&tables);

    let numbered = tables.iter().enumerate();
    let table_of: HashMap<Source, usize> = numbered
        .flat_map(|(number, table)| table.sources.iter().map(move |&source| (source, number)))
        .collect();
    let mut of_items = Vec::with_capacity(items.len());
    for item in items {
        let table = table_of.get(&item.source()).copied();
        item.condition = item.condition.take().or_else(|| tables[table?].condition.clone());
        of_items.push(table.map(|table| sides[side_of_table[table]].name.clone()));
    }
    let leanings = sides.into_iter().filter_map(|side| Some((side.name, side.leaning?))).collect();
    Ok(Labels { of_items, leanings, is_doubtful: is_from_prose || is_base_unclear })
}

fn tables<'t, 'a: 't>(outlines: &'t [Vec<Outline<'t>>], items: &[Item<'a>]) -> Vec<Table<'t>> {
    // A table does not say how many threads ran, so the count tells benchmarks apart only among logs.
    let has_threads = items.iter().all(|item| item.entry.id.threads.is_some());
    let mut numbers = OrderedSet::default();
    let mut tables: Vec<Table<'t>> = Vec::new();
    let mut previous_items = Vec::new();
    for (source, items) in group_by(items, |item| item.source()) {
        let outline = &outlines[source.input][source.section];
        if outline.section.side == Some(RowSide::Neither) {
            continue;
        }
        match tables
            .last_mut()
            .filter(|_| outline.section.captions.is_empty() && is_same_run(&previous_items, &items))
        {
            Some(previous) => previous.sources.push(source),
            None => {
                let keys = items
                    .iter()
                    .map(|item| (item.key(&By::Table), item.entry.id.threads.filter(|_| has_threads)));
                tables.push(Table {
                    sources: vec![source],
                    outline,
                    benchmarks: keys.map(|key| numbers.insert_full(key).0).collect(),
                    jdk: items[0].entry.jdk(),
                    label: None,
                    condition: None,
                });
            }
        }
        previous_items = items;
    }
    tables
}

/// Whether `second` is the run `first` again, in another format.
fn is_same_run(first: &[&Item<'_>], second: &[&Item<'_>]) -> bool {
    let Some(sample) = second.iter().find(|item| item.entry.primary.is_some()) else { return false };
    first.iter().any(|item| {
        item.entry.origin != sample.entry.origin
            && item.name == sample.name
            && is_copy(item.entry, sample.entry)
    })
}
