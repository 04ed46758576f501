//! Assembles entries from the two accounts that a log gives of each benchmark.
//!
//! A log tells of a benchmark twice: in its [`Block`], which has the iterations, the environment
//! and any failure, and in a row of the closing table, which has the count and parameters that
//! cannot be misread. A paste may have either without the other. [`matching`] finds the row that
//! belongs to each block, [`entry`] merges the two, and rows that are left over become entries of
//! their own.

mod entry;
mod matching;

use super::log::Blocks;
use super::metric;
use super::table::{Part, Row};
use crate::model::{Entry, Identity, Note, NoteCode, Results, Section, UNNAMED, side};
use foldhash::HashMap;
use std::mem::take;

/// What was read from the start of one run to the start of the next.
pub(super) struct Run {
    pub blocks: Blocks,
    /// The parts of the table below the blocks. Only the first can be the run's closing table.
    pub parts: Vec<Part>,
    /// Whether `# Run complete` followed the blocks.
    pub is_complete: bool,
    /// Whether there was a table, if only its header.
    pub has_table: bool,
}

/// The note on a log that was cut off.
pub(super) fn mark_cut_off(results: &mut Results) {
    results.truncated = true;
    let message = "the log ends before its run does, so later benchmarks may be absent";
    results.notes.push(Note::new(NoteCode::Truncated, message));
}

/// Adds the run's entries to `results`, with a section for its blocks and for each further part.
pub(super) fn add_run(results: &mut Results, run: Run) {
    let mut attempts = split_at_repeats(without_bulk_warm_up(run.blocks));
    let blocks = attempts.pop().unwrap_or_default();
    for aborted in attempts {
        add_blocks(results, aborted, &mut [], false);
    }
    let (mut sections, mut rows) = table_entries(run.parts);

    // For each part, the index that its section gets in `results`.
    let mut section_of_part: Vec<usize> = Vec::new();
    if !blocks.is_empty() {
        // A header with no rows below it still closes a run: one in which everything failed.
        let is_complete = run.is_complete || (run.has_table && sections.is_empty());
        let owns_first_part = add_blocks(results, blocks, &mut rows, is_complete);
        if owns_first_part && !sections.is_empty() {
            sections.remove(0);
            section_of_part.push(results.sections.len() - 1);
        }
    }
    section_of_part.extend(results.sections.len()..results.sections.len() + sections.len());
    results.sections.extend(sections);
    let unclaimed = rows.into_iter().flatten();
    results.entries.extend(unclaimed.map(|entry| Entry { section: section_of_part[entry.section], ..entry }));
}

/// Drops the blocks that only warmed the JVM up. They have no result, and their benchmarks come again.
fn without_bulk_warm_up(mut blocks: Blocks) -> Blocks {
    let captions = blocks.first_mut().map(|first| take(&mut first.captions)).unwrap_or_default();
    // A log that ends with such a block was cut off, and that must still show.
    let last = blocks.pop();
    blocks.retain(|block| !block.is_warm_up_only());
    blocks.extend(last);
    if let Some(first) = blocks.first_mut() {
        first.captions = captions;
    }
    blocks
}

/// Splits blocks where a benchmark comes again, which means that a run was cut off and another began.
fn split_at_repeats(blocks: Blocks) -> Vec<Blocks> {
    let mut last_seen = HashMap::default();
    let mut starts = Vec::new();
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.id.benchmark != UNNAMED) {
        let Some(earlier) = last_seen.insert(block.fingerprint, index) else { continue };
        let is_in_this_run = starts.last().is_none_or(|&start| start <= earlier);
        // Without its header a block has no parameters, so only a caption shows that it is a repeat.
        let is_known =
            block.has_header || block.captions.iter().any(|caption| side::role(&caption.text).is_some());
        if is_in_this_run && is_known && blocks[earlier].id == block.id {
            starts.push(index);
        }
    }
    let mut first = blocks;
    let mut runs: Vec<Blocks> = starts.into_iter().rev().map(|start| first.split_off(start)).collect();
    runs.push(first);
    runs.reverse();
    runs
}

/// The sections of a table's parts, and their entries in the order of their lines. For now, each
/// entry's `section` is the number of its part. A block takes its row by leaving `None`.
fn table_entries(parts: Vec<Part>) -> (Vec<Section>, Vec<Option<Entry>>) {
    let mut sections = Vec::with_capacity(parts.len());
    let mut entries = Vec::new();
    for (number, part) in parts.into_iter().enumerate() {
        sections.push(part.section);
        entries.extend(join_secondary_rows(part.rows, number));
    }
    entries.sort_by_key(|(_, line)| *line);
    (sections, entries.into_iter().map(|(entry, _)| Some(entry)).collect())
}

/// Makes one entry, with the line of its first row, from all the rows of each benchmark.
fn join_secondary_rows(rows: Vec<(Row, u64)>, section: usize) -> Vec<(Entry, u64)> {
    let mut entries: Vec<(Entry, u64)> = Vec::new();
    let mut index_of: HashMap<Identity, usize> = HashMap::default();
    for (row, line) in rows {
        let index = *index_of.entry(row.id).or_insert_with_key(|id| {
            entries.push((Entry::new(id.clone(), row.origin, section), line));
            entries.len() - 1
        });
        let entry = &mut entries[index].0;
        match row.metric {
            Some(label) => {
                entry.secondary.extend(metric::secondary(&entry.id.benchmark, &label, row.measurement));
            }
            None => metric::set_score(entry, row.measurement),
        }
    }
    entries
}

/// Adds one run's blocks, taking from `rows` those that repeat them. Returns whether the table's
/// first part belongs to this run.
fn add_blocks(results: &mut Results, blocks: Blocks, rows: &mut [Option<Entry>], is_complete: bool) -> bool {
    let row_of_block = matching::rows_of_blocks(&blocks, rows, is_complete);
    let is_closed = is_complete || row_of_block.iter().any(Option::is_some);
    if !is_closed && blocks.iter().any(|block| block.has_header) {
        mark_cut_off(results);
    }
    let section = results.sections.len();
    let captions = blocks.first().map(|first| first.captions.clone()).unwrap_or_default();
    results.sections.push(Section::new(captions, None));
    results.entries.reserve(blocks.len());
    for (block, row) in blocks.into_iter().zip(row_of_block) {
        // People cut the iterations out of a paste, and keep the header and the table.
        let is_header_only = block.result.is_none() && block.failure.is_none() && block.series.len() == 0;
        match row.map(|index| &mut rows[index]) {
            Some(Some(row)) if is_header_only => {
                (row.environment, row.profiles) = (block.environment, block.profiles);
            }
            row => results.entries.extend(entry::merge(*block, row.and_then(Option::take), section)),
        }
    }
    is_closed
}
