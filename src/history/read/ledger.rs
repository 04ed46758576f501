//! Holds what each run of one suite measured, until all are in and can be sorted into jobs.
//!
//! A long history is far too large to hold as it was read. So each run is reduced to a column of numbers as
//! soon as it arrives, and the names and environments that recur are kept once.

use super::RunSource;
use crate::group::OrderedSet;
use crate::history::{Flaw, Subject};
use crate::model::{Direction, Environment, Unit};
use foldhash::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

/// What one run says of one subject.
pub(super) struct Observation {
    pub value: Option<f64>,
    /// How far the logarithm of the value may be off because it was printed with few digits.
    pub rounding: f64,
    pub failure: Option<String>,
    pub kind: ObservationKind,
}

/// What an observation usually shares with the one before it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ObservationKind {
    pub unit: Option<Unit>,
    pub stated_direction: Option<Direction>,
    pub environment: Option<Arc<Environment>>,
    /// Whether it is from a table or CSV, which do not record all of a benchmark's identity.
    pub is_vague: bool,
}

/// An observation, with its subject and its kind given by their numbers in the ledger.
pub(super) struct StoredObservation {
    pub subject: u32,
    pub kind: u32,
    /// NaN where there is no usable value.
    pub value: f64,
    pub rounding: f64,
}

/// One run that has results.
pub(super) struct RunColumn<'a> {
    pub source: &'a RunSource<'a>,
    /// How many runs of any suite came before it.
    pub position: usize,
    pub flaw: Option<Flaw>,
    pub cells: Vec<StoredObservation>,
    /// By the number of the subject.
    pub failures: HashMap<u32, String>,
}

#[derive(Default)]
pub(super) struct Ledger<'a> {
    pub subjects: OrderedSet<Subject>,
    pub kinds: OrderedSet<ObservationKind>,
    pub columns: Vec<RunColumn<'a>>,
    /// The runs without results, each after its position.
    pub lost: Vec<(usize, &'a RunSource<'a>)>,
    /// The latest column with each digest of values.
    digests: HashMap<u64, usize>,
}

impl<'a> Ledger<'a> {
    /// The number of `subject`, which is added if it is new.
    pub fn subject(&mut self, subject: Subject) -> u32 {
        self.subjects.insert_full(subject).0 as u32
    }

    /// The latest run that has the very same values.
    pub fn original_of(&self, observations: &[(u32, Observation)]) -> Option<&'a RunSource<'a>> {
        self.digests.get(&self.digest(observations)).map(|&column| self.columns[column].source)
    }

    fn digest(&self, observations: &[(u32, Observation)]) -> u64 {
        let hashes = observations.iter().map(|(subject, each)| {
            self.digests.hasher().hash_one((subject, each.value.map(f64::to_bits), &each.failure))
        });
        hashes.fold(0, u64::wrapping_add)
    }

    pub fn add(
        &mut self,
        source: &'a RunSource<'a>,
        position: usize,
        flaw: Option<Flaw>,
        observations: Vec<(u32, Observation)>,
    ) {
        self.digests.insert(self.digest(&observations), self.columns.len());
        let mut column = RunColumn {
            source,
            position,
            flaw,
            cells: Vec::with_capacity(observations.len()),
            failures: HashMap::default(),
        };
        for (subject, Observation { value, rounding, failure, kind }) in observations {
            // Comparing is quicker than hashing.
            let previous = column
                .cells
                .last()
                .map(|cell| cell.kind)
                .filter(|&previous| self.kinds[previous as usize] == kind);
            let kind = previous.unwrap_or_else(|| self.kinds.insert_full(kind).0 as u32);
            let value = value.filter(|_| failure.is_none()).unwrap_or(f64::NAN);
            column.cells.push(StoredObservation { subject, kind, value, rounding });
            column.failures.extend(failure.map(|failure| (subject, failure)));
        }
        self.columns.push(column);
    }
}
