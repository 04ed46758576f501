//! Leaves out a side-by-side table that only sums up the other results of its file.
//!
//! A pull request often has both JMH's own tables and, for the reader, the same scores rounded and
//! set side by side. Counted twice, they would look like a second comparison without error bars.

use crate::model::Entry;
use crate::read::shape::is_dotted_name;
use crate::read::unread::KnownScores;
use foldhash::HashSet;
use std::ops::Range;

/// Drops the entries of each of the `tables` whose scores all stand elsewhere in `entries`.
pub(in crate::read) fn drop_summaries(entries: &mut Vec<Entry>, tables: &[Range<usize>]) {
    if tables.is_empty() {
        return;
    }
    let mut is_original = vec![true; entries.len()];
    tables.iter().for_each(|table| is_original[table.clone()].fill(false));
    let originals = || entries.iter().zip(&is_original).filter(|(_, is_original)| **is_original);
    let known = KnownScores::new(originals().map(|(entry, _)| entry));
    let methods: HashSet<&str> = originals().map(|(entry, _)| entry.id.method()).collect();

    let mut is_kept = is_original.clone();
    for table in tables {
        let is_summary = entries[table.clone()].iter().all(|entry| repeats(entry, &known, &methods));
        is_kept[table.clone()].fill(!is_summary);
    }
    let mut is_kept = is_kept.into_iter();
    entries.retain(|_| is_kept.next().unwrap_or(true));
}

/// A summary may call a benchmark anything, but a name like `Oven.fire` must be one that is known.
fn repeats(entry: &Entry, known: &KnownScores, methods: &HashSet<&str>) -> bool {
    let is_other_benchmark = is_dotted_name(&entry.id.benchmark) && !methods.contains(entry.id.method());
    let mut measurements = entry.primary.iter().chain(entry.secondary.iter().map(|(_, metric)| metric));
    !is_other_benchmark
        && measurements.all(|measurement| {
            measurement.score.is_some_and(|score| known.has(score, measurement.resolution))
        })
}
