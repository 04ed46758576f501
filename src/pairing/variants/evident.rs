//! Tells what distinguishes the variants, where `--by` does not say.

use super::twins::Twins;
use super::{Labels, label, nmt, tables};
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::side::{self, Role};
use crate::model::{Nmt, Note, Results, words};
use crate::pairing::{Item, baseline};
use crate::policy::{By, FailOn, Options};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::path::Path;

/// How many parameters are tried as what tells the variants apart.
const MOST_PARAMS_TRIED: usize = 20;

pub(in crate::pairing) fn choose(inputs: &[Results], items: &[Item<'_>], options: &Options) -> Result<By> {
    evident(inputs, items, options).ok_or_else(|| nothing_to_compare("has nothing to compare", inputs, items))
}

/// What tells the variants apart, where the inputs leave no doubt.
pub(in crate::pairing) fn evident(inputs: &[Results], items: &[Item<'_>], options: &Options) -> Option<By> {
    let mut modes_of_input = vec![BTreeSet::new(); inputs.len()];
    for item in items {
        modes_of_input[item.input].insert(item.nmt);
    }
    match &modes_of_input[..] {
        [modes] => within_one_input(inputs, items, modes.iter().flatten().count() > 1),
        [] => None,
        _ => Some(among_inputs(inputs, &modes_of_input, options)),
    }
}

fn among_inputs(inputs: &[Results], modes_of_input: &[BTreeSet<Option<Nmt>>], options: &Options) -> By {
    // Growth is between overheads, so each input must be a whole comparison.
    let has_several = |modes: &BTreeSet<Option<Nmt>>| modes.iter().flatten().count() > 1;
    if options.fail_on.contains(&FailOn::Growth) && modes_of_input.iter().all(has_several) {
        return By::Nmt;
    }
    let only_modes: Option<Vec<Nmt>> =
        modes_of_input.iter().map(|modes| *modes.first().filter(|_| modes.len() == 1)?).collect();
    let Some(modes) = only_modes.filter(|modes| BTreeSet::from_iter(modes).len() == inputs.len()) else {
        return By::File;
    };
    // The order of the files says which is the base, and a flag inside them does not overrule it. So
    // `before.json` is the base, even if `after.json` turned NMT off.
    let is_cheapest = |input: usize| modes.iter().min() == Some(&modes[input]);
    let base = baseline::named_by_paths(inputs);
    let asks_for_a_mode = |name: &String| modes.iter().any(|mode| mode.name().eq_ignore_ascii_case(name));
    let is_about_nmt = is_cheapest(base.unwrap_or(0))
        || (base.is_none() && are_named_for(inputs, &modes))
        || options.baseline.as_ref().is_some_and(asks_for_a_mode);
    if is_about_nmt { By::Nmt } else { By::File }
}

/// Whether the inputs' names differ in nothing but these modes, as `nmt-detail.log` and `nmt-off.log` do.
fn are_named_for(inputs: &[Results], modes: &[Nmt]) -> bool {
    let names: Vec<Vec<String>> = inputs
        .iter()
        .map(|input| Path::new(&input.name).with_extension("").to_string_lossy().into_owned())
        .map(|name| words::split(&name).into_iter().map(str::to_lowercase).collect())
        .collect();
    names.iter().zip(modes).all(|(name, mode)| {
        let own =
            name.iter().filter(|word| *word != "nmt" && !names.iter().all(|other| other.contains(word)));
        own.collect::<BTreeSet<_>>().into_iter().eq([mode.name()])
    })
}

fn within_one_input(inputs: &[Results], items: &[Item<'_>], has_nmt_modes: bool) -> Option<By> {
    if !tables::repeat(items) {
        return if has_nmt_modes { Some(By::Nmt) } else { within_one_run(inputs, items) };
    }
    // If the tables cannot be sorted into sides, the error that says why is wanted.
    let Ok(sides) = tables::label(inputs, &mut items.to_vec()) else { return Some(By::Table) };
    if has_nmt_modes {
        return Some(if labels_outrank_nmt(&sides, items) { By::Table } else { By::Nmt });
    }
    if sides.leanings.values().any(|leaning| leaning.role().is_some()) {
        return Some(By::Table);
    }
    let names = sides.names();
    let twins = Twins::find(items);
    let are_conditions = names.iter().all(|name| side::describes_setting(name));
    if twins.include_all(items) && (are_conditions || twins.are_only_sides()) {
        return Some(By::Method);
    }
    // `1 thread` and `8 threads` are conditions, whose scores are compared only on request.
    if names.iter().all(|name| side::is_thread_count(name)) {
        within_one_run(inputs, items)
    } else {
        Some(By::Table)
    }
}

/// Whether the tables' labels name a base, and that is anything but the cheapest NMT mode alone.
fn labels_outrank_nmt(sides: &Labels, items: &[Item<'_>]) -> bool {
    let names = sides.names();
    let leanings: Vec<_> = names.iter().map(|name| sides.leanings.get(*name).copied()).collect();
    let Some(base) = baseline::told_by_leanings(&leanings) else { return false };
    let cheapest = items.iter().filter_map(|item| item.nmt).min();
    let mut labelled = items.iter().zip(&sides.of_items);
    !labelled.all(|(item, side)| (side.as_deref() == Some(names[base])) == (item.nmt == cheapest))
}

/// Within one run, there are sides where methods, classes or a parameter's values are named for them.
fn within_one_run(inputs: &[Results], items: &[Item<'_>]) -> Option<By> {
    if Twins::find(items).count() > 0 {
        return Some(By::Method);
    }
    std::iter::once(By::Class).chain(params(items)).find(|by| {
        let leanings = working_labels(by, inputs, items).map(|labels| labels.leanings).unwrap_or_default();
        let roles: Vec<Role> = leanings.values().filter_map(|leaning| leaning.role()).collect();
        roles.contains(&Role::Base) && roles.contains(&Role::Candidate)
    })
}

fn params(items: &[Item<'_>]) -> impl Iterator<Item = By> {
    let names: BTreeSet<&str> =
        items.iter().flat_map(|item| item.entry.id.params.iter()).map(|(name, _)| name).collect();
    names.into_iter().take(MOST_PARAMS_TRIED).map(|name| By::Param(name.to_owned()))
}

/// The labels that `by` gives, if it puts any one benchmark in two variants.
fn working_labels(by: &By, inputs: &[Results], items: &[Item<'_>]) -> Option<Labels> {
    if *by == By::Table && !tables::repeat(items) {
        return None;
    }
    let mut items = items.to_vec();
    let asked = Options { by: Some(by.clone()), ..Options::default() };
    let labels = label(by, inputs, &mut items, &asked).ok()?;
    let mut first_label = HashMap::default();
    let mut labelled =
        items.iter().zip(&labels.of_items).filter_map(|(item, label)| Some((item, label.as_ref()?)));
    labelled.any(|(item, label)| *first_label.entry(item.key(by)).or_insert(label) != label).then_some(labels)
}

/// An error that says what the input holds, and which `--by` would work on it.
pub(super) fn nothing_to_compare(what: &str, inputs: &[Results], items: &[Item<'_>]) -> Error {
    if items.is_empty() {
        return Error::usage("no benchmark is left to compare; check --include and --exclude");
    }
    let mut message = what.to_owned();
    let contradictions = nmt::contradictions(items.iter().map(|item| item.entry));
    if !contradictions.is_empty() {
        message += &format!(": {}", words::listed(contradictions.iter().map(Note::message), 4));
    }
    let failures: Vec<String> = items
        .iter()
        .filter_map(|item| Some(format!("{} {}", item.entry.id, item.entry.failure.as_ref()?)))
        .collect();
    if !failures.is_empty() {
        message += &format!(" (failed: {})", words::listed(failures, 2));
    }
    let mut notes = inputs.iter().flat_map(|input| &input.notes);
    if let Some(unread) = notes.find(|note| note.kind() == crate::model::NoteCode::Unread) {
        message += &format!(" ({})", unread.message());
    }
    message += if inputs.len() == 1 { ". Give a second input" } else { ". Leave out --by" };
    let all = By::FIXED.into_iter().map(|(_, by)| by).chain(params(items));
    let usable: OrderedSet<String> =
        all.filter(|by| working_labels(by, inputs, items).is_some()).map(|by| format!("--by {by}")).collect();
    if !usable.is_empty() {
        message += &format!(", or choose the sides with one of: {}", Vec::from_iter(usable).join(", "));
    }
    Error::usage(message).in_file(words::listed(inputs.iter().map(|input| &input.name), 4))
}
