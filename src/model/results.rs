//! [`Results`] holds everything that was read from one input, as a flat list of entries.
//!
//! Nothing in it is merged or matched yet. A benchmark that an input has twice has two entries, and
//! `pairing` decides whether they are repeats, copies, two sides or two conditions.

use super::{
    Environment, Identity, Measurement, Nmt, Note, Profile, Section, Selection, Stage, StoppingRule,
};
use std::sync::Arc;

/// More rounds than any run has, so that those of merged runs can be numbered apart.
const ROUNDS_OF_A_RUN: usize = 1 << 16;

/// The format that an entry came from, ordered by how much it tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    #[default]
    Table,
    Csv,
    Log,
    Json,
}

/// One benchmark in one run: its result, its failure, or both.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub id: Identity,
    pub primary: Option<Measurement>,
    pub secondary: Vec<(String, Measurement)>,
    /// Why the benchmark did not finish.
    pub failure: Option<String>,
    pub environment: Option<Arc<Environment>>,
    pub profiles: Vec<Profile>,
    pub notes: Vec<Note>,
    pub origin: Origin,
    /// An index into [`Results::sections`].
    pub section: usize,
    /// The round of a run in which it was measured, counted from 1. Entries of one round are paired.
    pub round: Option<usize>,
    /// The condition that a run measured it under, such as the label of a JDK.
    pub condition: Option<Arc<str>>,
    /// The changed method or class that its benchmark ran into, where a run probed it.
    pub reached: Option<Arc<str>>,
    /// How long the fork was that a run gave it.
    pub stage: Option<Stage>,
    /// The rule of its shard, which takes the place of that of the merged results.
    pub rule: Option<Arc<StoppingRule>>,
}

impl Entry {
    pub fn new(id: Identity, origin: Origin, section: usize) -> Self {
        Self { id, origin, section, ..Self::default() }
    }

    pub fn score(&self) -> Option<f64> {
        self.primary.as_ref()?.score
    }

    pub fn jdk(&self) -> Option<&str> {
        self.environment.as_ref()?.jdk.as_deref()
    }

    pub fn vm_options(&self) -> Option<&str> {
        self.environment.as_ref()?.vm_options.as_deref()
    }

    pub fn secondary(&self, metric: &str) -> Option<&Measurement> {
        self.secondary.iter().find(|(name, _)| name == metric).map(|(_, measurement)| measurement)
    }

    /// The NMT mode: from the VM options, and from the class's name only where none are recorded.
    pub fn nmt(&self) -> Option<Nmt> {
        match self.environment.as_deref() {
            Some(Environment { unforked: true, .. }) => None,
            Some(Environment { vm_options: Some(options), .. }) => Some(Nmt::of_options(options)),
            _ => Nmt::of_class(&self.id.benchmark).map(|(_, mode)| mode),
        }
    }
}

/// The JMH results of one input: a file, a directory, or several merged.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The path, or the label that the user gave.
    pub(crate) name: String,
    pub(crate) labelled: bool,
    pub(crate) entries: Vec<Entry>,
    pub(crate) sections: Vec<Section>,
    pub(crate) notes: Vec<Note>,
    /// Whether a log ends before its run did, so that benchmarks may be absent without a trace.
    pub(crate) truncated: bool,
    /// Whether it is from a `run` that was stopped before it was done.
    pub(crate) unfinished: bool,
    /// The cases that such a run never came to.
    pub(crate) unreached: Vec<Identity>,
    /// What a `run` left out as unaffected. Of its variants, only the first has this.
    pub(crate) selection: Option<Box<Selection>>,
    /// The rule by which a `run` decided when it had measured enough.
    pub(crate) stopping: Option<StoppingRule>,
}

impl Results {
    pub(crate) fn has_several_files(&self) -> bool {
        self.sections.windows(2).any(|pair| pair[0].file != pair[1].file)
    }

    /// Names this input in reports. Without a label it is named after its path.
    #[must_use]
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { name: label.into(), labelled: true, ..self }
    }

    /// Adds `other` to this input: shards add benchmarks, and repeated runs add forks.
    ///
    /// The forks of run folders stay paired within their own runs, provided that every variant merges the
    /// same runs in the same order. Otherwise they are judged as forks that were measured apart.
    pub fn merge(&mut self, other: Self) {
        let earlier_rounds = self.stopping.as_ref().map_or(0, |rule| rule.runs.len() * ROUNDS_OF_A_RUN);
        self.stopping = match (self.stopping.take(), other.stopping) {
            (Some(own), Some(theirs)) => {
                let known: foldhash::HashSet<_> = self.entries.iter().map(|entry| &entry.id).collect();
                Some(own.joined(theirs, other.entries.iter().any(|entry| known.contains(&entry.id))))
            }
            (None, theirs) => theirs.filter(|_| self.entries.is_empty()),
            (own, None) => own.filter(|_| other.entries.is_empty()),
        };
        let earlier_sections = self.sections.len();
        self.entries.extend(other.entries.into_iter().map(|entry| Entry {
            section: entry.section + earlier_sections,
            round: entry.round.map(|round| round + earlier_rounds),
            ..entry
        }));
        self.sections.extend(other.sections);
        self.notes.extend(other.notes);
        self.truncated |= other.truncated;
        self.unfinished |= other.unfinished;
        self.unreached.extend(other.unreached);
        self.selection =
            Selection::joined(self.selection.iter().chain(&other.selection).map(Box::as_ref)).map(Box::new);
    }

    /// The benchmark name and score of each result, in input order. A score is `None` where the
    /// output's encoding destroyed it.
    pub fn scores(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.entries
            .iter()
            .filter_map(|entry| Some((entry.id.benchmark.as_str(), entry.primary.as_ref()?.score)))
    }

    /// The name of each benchmark that threw, died or was cut off, with the reason.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|entry| Some((entry.id.benchmark.as_str(), entry.failure.as_deref()?)))
    }

    /// Remarks on the input as a whole.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}
