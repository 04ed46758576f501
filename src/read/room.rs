//! Bounds what one input may make us keep, and how much of it may be searched for a first result.
//!
//! Files are streamed, so their size says little: a log of a gigabyte may hold fifty results, and a table
//! of that size ten million. What fills the memory is the results, so the limit is on those.

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entry, Measurement};
use std::io;

/// About how many bytes of memory the results of one input may take.
pub(super) const MOST_KEPT: usize = 256 << 20;

/// About what a result takes while it is read, apart from its text and its iterations, and what one
/// of those takes. A finished entry takes half as much.
pub(super) const RESULT: usize = 1 << 10;
pub(super) const VALUE: usize = 16;

/// The largest file or stream, whatever it holds.
const LARGEST_INPUT: u64 = 32 << 30;

/// How much text may come before the first line of JMH's. A build's log has far less.
const MOST_LINES_BEFORE_JMH: u64 = 5_000_000;
const MOST_BYTES_BEFORE_JMH: u64 = 512 << 20;

pub(super) fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= LARGEST_INPUT {
        return Ok(());
    }
    Err(io::Error::other(format!("is larger than the limit of {} GiB", LARGEST_INPUT >> 30)))
}

/// Counts the memory that an input's results take.
#[derive(Default)]
pub(super) struct Room {
    taken: usize,
}

impl Room {
    pub fn taken(&self) -> usize {
        self.taken
    }

    pub fn take(&mut self, bytes: usize) {
        self.taken += bytes;
    }

    pub fn take_entry(&mut self, entry: &Entry) {
        let values = |measurement: &Measurement| {
            measurement.forks.iter().map(|fork| fork.len() + 2).sum::<usize>() + measurement.turns.len()
        };
        let secondary = entry
            .secondary
            .iter()
            .map(|(name, metric)| size_of::<(String, Measurement)>() + name.len() + VALUE * values(metric));
        let params = entry.id.params.iter().map(|(name, value)| name.len() + value.len());
        self.take(RESULT / 2 + entry.id.benchmark.len() + VALUE * entry.primary.as_ref().map_or(0, values));
        self.take(secondary.chain(params).sum());
    }

    pub fn check(&self) -> Result<()> {
        if self.taken <= MOST_KEPT {
            return Ok(());
        }
        let cause = format!(
            "its results take more than the limit of {} MiB, which is about 200,000 of them; give a part at a time",
            MOST_KEPT >> 20
        );
        Err(Error::new(ErrorKind::Malformed, cause))
    }

    /// Fails where so many lines or bytes have been passed, and none was JMH's.
    pub fn check_search(&self, lines: u64, bytes: u64) -> Result<()> {
        if self.taken > 0 || (lines <= MOST_LINES_BEFORE_JMH && bytes <= MOST_BYTES_BEFORE_JMH) {
            return Ok(());
        }
        let cause = format!(
            "not JMH output: found none within the limit of {MOST_LINES_BEFORE_JMH} lines or {} MiB from its start",
            MOST_BYTES_BEFORE_JMH >> 20
        );
        Err(Error::new(ErrorKind::NotJmh, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manuals_200_000_results_fit_with_jmhs_default_forks_and_iterations() {
        let record = serde_json::json!({
            "benchmark": "org.example.codec.DecoderBenchmark.decode",
            "mode": "avgt",
            "params": {"size": "1000"},
            "primaryMetric": {"score": 1, "scoreUnit": "s/op", "rawData": vec![[1; 5]; 5]},
        });
        let results = crate::read::Reader::new().read("one", format!("[{record}]").as_bytes()).unwrap();
        let mut room = Room::default();
        (0..200_000).for_each(|_| room.take_entry(&results.entries[0]));
        assert!(room.check().is_ok());
        (0..100_000).for_each(|_| room.take_entry(&results.entries[0]));
        assert!(room.check().is_err());
    }
}
