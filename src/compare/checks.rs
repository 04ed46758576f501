//! What may make a comparison unfair, said in notes.

use super::findings::Comparison;
use super::side::Side;
use crate::group::OrderedSet;
use crate::model::{Environment, Note, NoteCode, words};
use crate::pairing::{Cell, Pairing};
use crate::policy::{By, Options};
use crate::stats;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The note on iterations that still move in one direction, if they do.
pub(crate) fn trend(forks: &[Vec<f64>]) -> Option<Note> {
    let message = "its iterations are still trending, so it may need more warm-up (-wi)";
    stats::drift(forks).map(|_| Note::new(NoteCode::Trending, message))
}

/// The notes on one variant's runs of a benchmark.
pub(super) fn of_cell(cell: &Cell<'_>, side: &Side, options: &Options) -> Vec<Note> {
    let mut notes: Vec<Note> = cell.runs.iter().flat_map(|run| &run.notes).cloned().collect();
    notes.extend(trend(&side.iterations));
    if cell.runs.len() > 1 && options.sequential.is_none() {
        notes.push(Note::new(
            NoteCode::RunsPooled,
            "a side has several runs of this benchmark, which were pooled",
        ));
    }
    if cell.runs.iter().any(|run| run.environment.as_ref().is_some_and(|environment| environment.unforked)) {
        notes.push(Note::new(NoteCode::Unforked, "it ran without forking (-f 0): its VM options were not applied, and other benchmarks shared its JVM"));
    }
    notes
}

/// The distinct environments, which sides refer to by number.
#[derive(Default)]
pub(super) struct Environments {
    pub all: Vec<Arc<Environment>>,
    /// By address: entries share their environments, and comparing addresses is quick.
    numbers: HashMap<usize, usize>,
}

fn environment<'a>(cell: &Cell<'a>) -> Option<&'a Arc<Environment>> {
    cell.entries().find_map(|entry| entry.environment.as_ref())
}

impl Environments {
    pub fn of(pairing: &Pairing<'_>) -> Self {
        let (mut known, mut distinct) = (Self::default(), OrderedSet::default());
        for own in pairing.cases.iter().flat_map(|case| &case.cells).filter_map(environment) {
            known.numbers.entry(Arc::as_ptr(own).addr()).or_insert_with(|| distinct.insert_full(own).0);
        }
        known.all = distinct.into_iter().cloned().collect();
        known
    }

    pub fn number(&self, cell: &Cell<'_>) -> Option<usize> {
        self.numbers.get(&Arc::as_ptr(environment(cell)?).addr()).copied()
    }

    /// Notes the first difference of each kind between the base and a variant, other than the one
    /// that makes it a variant.
    pub fn differences(&self, rows: &[Comparison], baseline: &str, by: &By) -> Vec<Note> {
        let (mut compared, mut reported, mut notes) = (HashSet::default(), HashSet::default(), Vec::new());
        for row in rows {
            let number = |side: &Option<Arc<Side>>| side.as_ref()?.environment;
            let pair = number(&row.base).zip(number(&row.candidate)).filter(|&pair| compared.insert(pair));
            for (field, [left, right]) in
                pair.into_iter().flat_map(|(base, own)| differing(&self.all[base], &self.all[own], by))
            {
                if reported.insert((field, &row.variant)) {
                    let message = format!(
                        "the sides differ in {field}: {baseline} has {left}, {} has {right}",
                        row.variant
                    );
                    notes.push(Note::new(NoteCode::EnvironmentDiffers, message));
                }
            }
        }
        notes
    }
}

fn differing(base: &Environment, candidate: &Environment, by: &By) -> Vec<(&'static str, [String; 2])> {
    let mut fields = Vec::new();
    for ((field, left), (_, right)) in base.fields().into_iter().zip(candidate.fields()) {
        let Some((left, right)) = left.zip(right).filter(|(left, right)| left != right) else { continue };
        let values = match field {
            "JDK" | "VM" if *by == By::Jdk => continue,
            "VM" if base.jdk != candidate.jdk => continue,
            "VM options"
                if *by == By::Nmt && base.options_besides_nmt() == candidate.options_besides_nmt() =>
            {
                continue;
            }
            "VM options" => [only_in(left, right), only_in(right, left)],
            _ => [left.to_owned(), right.to_owned()],
        };
        fields.push((field, values));
    }
    fields
}

fn only_in(options: &str, other: &str) -> String {
    let others: HashSet<&str> = other.split_whitespace().collect();
    let own = words::listed(options.split_whitespace().filter(|option| !others.contains(option)), 6);
    if own.is_empty() { "none of its own".to_owned() } else { own }
}
