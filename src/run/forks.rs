//! The forks that a run has so far, by case and variant.

use super::manifest::Case;
use super::schedule::Design;
use crate::model::{Entry, Identity, Results, Section};
use foldhash::HashMap;
use std::ops::Range;

/// One variant's forks of one case, oldest first. A start of JMH may give several results.
#[derive(Clone, Debug, Default)]
pub(super) struct Series(pub Vec<Entry>);

impl Series {
    /// Each entry with the round that it is from, counted from 1; a failure has none.
    fn numbered(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let mut seen: HashMap<&Identity, usize> = HashMap::default();
        self.0.iter().map(move |entry| match entry.failure {
            Some(_) => (0, entry),
            None => (*seen.entry(&entry.id).and_modify(|times| *times += 1).or_insert(1), entry),
        })
    }

    pub fn rounds(&self) -> usize {
        self.numbered().map(|(round, _)| round).max().unwrap_or(0)
    }

    /// Whether all that it measures has failed, so that more forks would tell nothing.
    fn is_lost(&self) -> bool {
        let has_failed = |entry: &Entry| {
            self.0.iter().any(|other| other.failure.is_some() && covers(&other.id, &entry.id))
        };
        !self.0.is_empty() && self.0.iter().all(has_failed)
    }
}

/// Whether `id` is one of the results that `case` stands for.
fn covers(case: &Identity, id: &Identity) -> bool {
    case.mode == id.mode
        && case.benchmark == id.benchmark
        && case.params.iter().all(|(name, value)| id.params.get(name) == Some(value))
}

pub(super) struct Forks {
    /// For each case, the variants that have it, each with its series.
    cases: Vec<(Identity, Vec<(usize, Series)>)>,
}

impl Forks {
    pub fn new(cases: &[Case]) -> Self {
        let empty = |case: &Case| {
            (case.id.clone(), case.variants.iter().map(|&variant| (variant, Series::default())).collect())
        };
        Self { cases: cases.iter().map(empty).collect() }
    }

    pub fn cases(&self) -> Range<usize> {
        0..self.cases.len()
    }

    pub fn count(&self) -> usize {
        self.cases.iter().flat_map(|(_, all)| all).map(|(_, series)| series.rounds()).sum()
    }

    /// The case among `variant`'s that `id` belongs to.
    pub fn case_of(&self, variant: usize, id: &Identity) -> Option<usize> {
        self.cases
            .iter()
            .position(|(case, all)| covers(case, id) && all.iter().any(|(own, _)| *own == variant))
    }

    pub fn add(&mut self, case: usize, variant: usize, entries: impl IntoIterator<Item = Entry>) {
        if let Some((_, series)) = self.cases[case].1.iter_mut().find(|(own, _)| *own == variant) {
            series.0.extend(entries.into_iter().map(|entry| Entry { section: 0, ..entry }));
        }
    }

    /// The variants of a case that have not failed, each with its number of forks.
    pub fn alive(&self, case: usize) -> impl Iterator<Item = (usize, usize)> {
        self.cases[case]
            .1
            .iter()
            .filter(|(_, series)| !series.is_lost())
            .map(|(variant, series)| (*variant, series.rounds()))
    }

    /// How many rounds all of them have; `None` where all have failed.
    pub fn rounds(&self, case: usize) -> Option<usize> {
        self.alive(case).map(|(_, forks)| forks).min()
    }

    /// The [inputs](Self::inputs) of all cases.
    pub fn whole_rounds(&self, design: &Design) -> Vec<Results> {
        self.inputs(self.cases(), design)
    }

    /// An input for each variant. Forks of an interrupted round have no partners yet, and are left out.
    pub fn inputs(&self, cases: Range<usize>, design: &Design) -> Vec<Results> {
        let empty = Results {
            sections: vec![Section::default()],
            stopping: Some(design.rule.clone()),
            ..Results::default()
        };
        let mut inputs: Vec<Results> =
            design.labels.iter().map(|label| empty.clone().labelled(label)).collect();
        for case in cases {
            let rounds = self.rounds(case).unwrap_or(usize::MAX);
            for (variant, series) in &self.cases[case].1 {
                inputs[*variant].entries.extend(
                    series
                        .numbered()
                        .filter(|(round, _)| *round <= rounds)
                        .map(|(round, entry)| Entry { round: Some(round), ..entry.clone() }),
                );
            }
        }
        inputs
    }
}
