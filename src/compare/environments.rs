//! The JVMs and settings that the samples were measured with, and where two sides differ in them.
//!
//! A difference in JDK or in warm-up can pass for a difference in the code, so each gets a note.

use super::row::Comparison;
use crate::group::OrderedSet;
use crate::model::{Environment, Note, NoteCode, words};
use crate::pairing::{Case, Cell, Pairing};
use crate::policy::By;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The distinct environments, which samples refer to by number.
pub(super) struct Environments {
    pub all: Vec<Arc<Environment>>,
    /// By address: entries share their environments, and comparing addresses is quick.
    numbers: HashMap<usize, usize>,
}

pub(super) fn environment_of<'a>(cell: &Cell<'a>) -> Option<&'a Arc<Environment>> {
    cell.entries().find_map(|entry| entry.environment.as_ref())
}

impl Environments {
    pub fn of(pairing: &Pairing<'_>) -> Self {
        let (mut distinct, mut numbers) = (OrderedSet::default(), HashMap::default());
        for environment in pairing.cases.iter().flat_map(Case::all_cells).filter_map(environment_of) {
            numbers
                .entry(Arc::as_ptr(environment).addr())
                .or_insert_with(|| distinct.insert_full(environment).0);
        }
        Self { all: distinct.into_iter().cloned().collect(), numbers }
    }

    pub fn number(&self, cell: &Cell<'_>) -> Option<usize> {
        self.numbers.get(&Arc::as_ptr(environment_of(cell)?).addr()).copied()
    }

    /// Notes the first difference of each kind between the base and a variant, other than the one
    /// that makes it a variant.
    pub fn differences(&self, rows: &[Comparison], baseline: &str, by: &By) -> Vec<Note> {
        let (mut compared, mut reported, mut notes) = (HashSet::default(), HashSet::default(), Vec::new());
        for row in rows {
            let numbers = [&row.base, &row.candidate].map(|sample| sample.as_ref()?.environment);
            let [Some(base), Some(candidate)] = numbers else { continue };
            if !compared.insert(numbers) {
                continue;
            }
            for (field, [left, right]) in differing_fields(&self.all[base], &self.all[candidate], by) {
                if reported.insert((field, &row.variant)) {
                    let variant = &row.variant;
                    let message =
                        format!("the sides differ in {field}: {baseline} has {left}, {variant} has {right}");
                    notes.push(Note::new(NoteCode::EnvironmentDiffers, message));
                }
            }
        }
        notes
    }
}

/// The name of each field that differs, with what the two sides have in it.
fn differing_fields(
    base: &Environment,
    candidate: &Environment,
    by: &By,
) -> Vec<(&'static str, [String; 2])> {
    let (mut base, mut candidate) = (base.clone(), candidate.clone());
    // Another JDK is bound to have another VM, and the variants are bound to differ in what tells them apart.
    if *by == By::Jdk || base.jdk != candidate.jdk {
        base.vm = None;
    }
    if *by == By::Jdk {
        base.jdk = None;
    }
    if base.vm_options == candidate.vm_options
        || (*by == By::Nmt && base.options_besides_nmt() == candidate.options_besides_nmt())
    {
        base.vm_options = None;
    }
    // Lists of options are long, so only those that the other side lacks are shown.
    let are_reordered = match (&mut base.vm_options, &mut candidate.vm_options) {
        (Some(left), Some(right)) => {
            (*left, *right) = (options_only_in(left, right), options_only_in(right, left));
            left == right
        }
        _ => false,
    };
    if are_reordered {
        candidate.vm_options = Some("the same ones in another order".to_owned());
    }
    let fields = base.fields().into_iter().zip(candidate.fields());
    let recorded =
        fields.filter_map(|((field, left), (_, right))| Some((field, [left?, right?].map(str::to_owned))));
    recorded.filter(|(_, [left, right])| left != right).collect()
}

fn options_only_in(options: &str, other: &str) -> String {
    let others: HashSet<&str> = other.split_whitespace().collect();
    let listed = words::listed(options.split_whitespace().filter(|option| !others.contains(option)), 6);
    if listed.is_empty() { "none of its own".to_owned() } else { listed }
}
