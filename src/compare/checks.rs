//! What may make a comparison unfair, said in notes.

use super::side::Side;
use crate::model::{Environment, Note, words};
use crate::pairing::Cell;
use crate::policy::{By, Options};
use crate::stats;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The note on iterations that still move in one direction, if they do.
pub(crate) fn trend(forks: &[Vec<f64>]) -> Option<Note> {
    let message = "its iterations are still trending, so it needs more warm-up (-wi)";
    stats::drift(forks).map(|_| Note::new("trending", message))
}

/// The notes on one variant's runs of a benchmark.
pub(super) fn of_cell(cell: &Cell<'_>, side: &Side, options: &Options) -> Vec<Note> {
    let mut notes: Vec<Note> = cell.runs.iter().flat_map(|run| &run.notes).cloned().collect();
    notes.extend(trend(&side.iterations));
    if cell.runs.len() > 1 && options.sequential.is_none() {
        notes.push(Note::new("runs-pooled", "a side has several runs of this benchmark, which were pooled"));
    }
    if cell.runs.iter().any(|run| run.environment.as_ref().is_some_and(|environment| environment.unforked)) {
        notes.push(Note::new("unforked", "it ran without forking (-f 0): its VM options were not applied, and other benchmarks shared its JVM"));
    }
    notes
}

/// Numbers the environments, and notes how those of two sides differ.
#[derive(Default)]
pub(super) struct Checks {
    pub environments: Vec<Arc<Environment>>,
    pub notes: Vec<Note>,
    numbers: HashMap<Arc<Environment>, usize>,
    compared: HashSet<(usize, usize)>,
    reported: HashSet<(&'static str, Arc<str>)>,
}

impl Checks {
    pub fn environment(&mut self, cell: &Cell<'_>) -> Option<usize> {
        let environment = cell.entries().find_map(|entry| entry.environment.as_ref())?;
        Some(*self.numbers.entry(environment.clone()).or_insert_with(|| {
            self.environments.push(environment.clone());
            self.environments.len() - 1
        }))
    }

    /// Notes the first difference of each kind between the base and a variant, other than the one
    /// that makes it a variant.
    pub fn compare(&mut self, sides: [&Side; 2], names: [&Arc<str>; 2], by: &By) {
        let Some(pair) =
            sides[0].environment.zip(sides[1].environment).filter(|&pair| self.compared.insert(pair))
        else {
            return;
        };
        let (base, candidate) = (&self.environments[pair.0], &self.environments[pair.1]);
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
            if self.reported.insert((field, names[1].clone())) {
                let message = format!(
                    "the sides differ in {field}: {} has {}, {} has {}",
                    names[0], values[0], names[1], values[1]
                );
                self.notes.push(Note::new("environment-differs", message));
            }
        }
    }
}

fn only_in(options: &str, other: &str) -> String {
    let others: HashSet<&str> = other.split_whitespace().collect();
    let own = words::listed(options.split_whitespace().filter(|option| !others.contains(option)), 6);
    if own.is_empty() { "none of its own".to_owned() } else { own }
}
