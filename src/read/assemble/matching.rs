//! Finds the row of a log's closing table that repeats each block.
//!
//! A row belongs to the block with its name, mode and parameters. That is not always enough: the
//! table shortens names, a block's parameters are printed without escapes and can be misread, and
//! a paste may have lost the block's header. The score then tells, since both print the same one.

use crate::model::{Abbreviations, Entry, Measurement, Mode};
use crate::read::log::{Block, Blocks};
use foldhash::{HashMap, HashSet};

/// For each block, the index of its row.
///
/// Unless JMH completed the run, the table may be that of another run, so a row must have the
/// block's score as well as its identity.
pub(super) fn rows_of_blocks(
    blocks: &Blocks,
    rows: &[Option<Entry>],
    is_complete: bool,
) -> Vec<Option<usize>> {
    let mut row_of_block = vec![None; blocks.len()];
    if rows.is_empty() {
        return row_of_block;
    }
    let index = BlockIndex::new(blocks);
    for (row_number, row) in rows.iter().enumerate() {
        let Some(row) = row.as_ref().filter(|row| row.section == 0) else { continue };
        let is_free = |block: &usize| row_of_block[*block].is_none();
        let found = index
            .with_identity(row)
            .filter(is_free)
            .find(|&block| scores_agree(&blocks[block], row))
            .or_else(|| index.with_score(row).filter(is_free).find(|&block| modes_agree(&blocks[block], row)))
            .or_else(|| index.with_identity(row).find(is_free).filter(|_| is_complete));
        if let Some(block) = found {
            row_of_block[block] = Some(row_number);
        }
    }
    row_of_block
}

fn score_bits(measurement: Option<&Measurement>) -> Option<u64> {
    measurement?.score.map(f64::to_bits)
}

fn scores_agree(block: &Block, row: &Entry) -> bool {
    block.result.is_none() || score_bits(block.result.as_ref()) == score_bits(row.primary.as_ref())
}

fn modes_agree(block: &Block, row: &Entry) -> bool {
    !block.has_header || block.id.mode == row.id.mode
}

/// The indices of the blocks, by what a row can tell of them.
#[derive(Default)]
struct BlockIndex<'a> {
    names: Abbreviations<'a>,
    by_identity: HashMap<(&'a str, Mode, String), Vec<usize>>,
    by_score: HashMap<(&'a str, u64), Vec<usize>>,
}

impl<'a> BlockIndex<'a> {
    fn new(blocks: &'a Blocks) -> Self {
        let mut index = Self::default();
        let mut seen = HashSet::default();
        for (number, block) in blocks.iter().enumerate() {
            let name = block.id.benchmark.as_str();
            if seen.insert(name) {
                index.names.add(name);
            }
            index.by_identity.entry((name, block.id.mode, block.id.params.loose())).or_default().push(number);
            if let Some(score) = score_bits(block.result.as_ref()) {
                index.by_score.entry((name, score)).or_default().push(number);
            }
        }
        index
    }

    /// The row's name as it stands, and then each full name that it may be short for.
    fn full_names(&'a self, row: &'a Entry) -> impl Iterator<Item = &'a str> {
        let name = row.id.benchmark.as_str();
        std::iter::once(name).chain(self.names.expand(name).iter().copied())
    }

    fn with_identity(&'a self, row: &'a Entry) -> impl Iterator<Item = usize> {
        self.full_names(row)
            .filter_map(|name| self.by_identity.get(&(name, row.id.mode, row.id.params.loose())))
            .flatten()
            .copied()
    }

    fn with_score(&'a self, row: &'a Entry) -> impl Iterator<Item = usize> {
        self.full_names(row)
            .filter_map(|name| self.by_score.get(&(name, score_bits(row.primary.as_ref())?)))
            .flatten()
            .copied()
    }
}
