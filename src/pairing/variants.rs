//! Gives each item its variant, by whatever tells the variants apart.

use super::nmt::{self, Name};
use super::{Item, inputs, tables};
use crate::error::{Error, Result};
use crate::model::{Entry, Nmt, Note, NoteCode, Params, Results, words};
use crate::policy::{By, Options};
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;
use std::collections::BTreeSet;

pub(super) struct Split<'a> {
    /// In the order first seen; NMT modes from the cheapest up.
    pub variants: Vec<String>,
    pub items: Vec<Item<'a>>,
    pub notes: Vec<Note>,
    pub stray_failures: Vec<&'a Entry>,
}

/// What tells the variants apart, where the inputs leave no doubt.
pub(super) fn evident(inputs: &[Results], items: &[Item<'_>]) -> Option<By> {
    let modes: BTreeSet<(Option<Nmt>, usize)> = items.iter().map(|item| (item.nmt, item.input)).collect();
    let distinct = modes.iter().filter_map(|(mode, _)| *mode).collect::<BTreeSet<_>>().len();
    if inputs.len() > 1 {
        let filled = modes.iter().map(|(_, input)| input).collect::<BTreeSet<_>>().len();
        Some(if [modes.len(), distinct, filled] == [inputs.len(); 3] { By::Nmt } else { By::File })
    } else if distinct > 1 {
        Some(By::Nmt)
    } else {
        tables::repeat(items).then_some(By::Table)
    }
}

pub(super) fn choose(inputs: &[Results], items: &[Item<'_>]) -> Result<By> {
    evident(inputs, items).ok_or_else(|| nothing_to_compare("has nothing to compare", inputs, items))
}

/// An error that says what the input holds, and which `--by` would work on it.
fn nothing_to_compare(what: &str, inputs: &[Results], items: &[Item<'_>]) -> Error {
    if items.is_empty() {
        return Error::usage("no benchmark is left to compare; check --include and --exclude");
    }
    let params: BTreeSet<&str> =
        items.iter().flat_map(|item| item.entry.id.params.iter()).map(|(name, _)| name).collect();
    let all = By::FIXED
        .into_iter()
        .map(|(_, by)| by)
        .chain(params.into_iter().take(20).map(|name| By::Param(name.to_owned())));
    let usable: Vec<String> =
        all.filter(|by| would_work(by, inputs, items)).map(|by| format!("--by {by}")).collect();

    let mut message = what.to_owned();
    let contradictions = nmt::contradictions(items.iter().map(|item| item.entry));
    if !contradictions.is_empty() {
        message += &format!(": {}", words::listed(contradictions.iter().map(Note::message), 4));
    }
    let failed =
        items.iter().filter_map(|item| Some(format!("{} {}", item.entry.id, item.entry.failure.as_ref()?)));
    if items.iter().any(|item| item.entry.failure.is_some()) {
        message += &format!(" (failed: {})", words::listed(failed, 2));
    }
    message += if inputs.len() == 1 { ". Give a second input" } else { ". Leave out --by" };
    if !usable.is_empty() {
        message += &format!(", or choose the sides with one of: {}", usable.join(", "));
    }
    Error::usage(message).in_file(words::listed(inputs.iter().map(|input| &input.name), 4))
}

/// Whether `by` puts any one benchmark in two variants.
fn would_work(by: &By, inputs: &[Results], items: &[Item<'_>]) -> bool {
    let mut items = items.to_vec();
    let labels = labels(by, inputs, &mut items);
    let mut first = HashMap::default();
    (*by != By::Table || tables::repeat(&items))
        && items.iter().zip(labels).any(|(item, label)| {
            let key = (&item.name, super::cases::params(item, by).loose(), item.entry.id.mode);
            label.is_some_and(|label| *first.entry(key).or_insert(label.clone()) != label)
        })
}

pub(super) fn split<'a>(
    by: &By,
    inputs: &[Results],
    mut items: Vec<Item<'a>>,
    options: &Options,
) -> Result<Split<'a>> {
    let unsplit = if *by == By::File && inputs.len() > 1 {
        Vec::new()
    } else {
        items.iter().filter(|item| options.selects(&[&item.name])).cloned().collect()
    };
    let labels = labels(by, inputs, &mut items);
    let is_selected = |item: &Item<'_>| options.selects(&[&item.name, &item.entry.id.benchmark]);
    let labelled: Vec<(Item<'a>, Option<String>)> =
        items.into_iter().zip(labels).filter(|(item, _)| is_selected(item)).collect();
    if labelled.is_empty() {
        return Err(nothing_to_compare("", inputs, &[]));
    }
    let is_used = |name: &&str| labelled.iter().any(|(_, label)| label.as_deref() == Some(name));
    let mut split =
        Split { variants: Vec::new(), items: Vec::new(), notes: Vec::new(), stray_failures: Vec::new() };
    split.variants = match by {
        By::File => inputs::labels(inputs),
        By::Nmt => Nmt::ALL.map(Nmt::name).into_iter().filter(is_used).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    let mut places: HashMap<String, usize> = split.variants.iter().cloned().zip(0..).collect();
    let mut left_out = Vec::new();
    for (item, label) in labelled {
        let Some(label) = label else {
            left_out.push(item.entry);
            continue;
        };
        let variant = *places.entry(label).or_insert_with_key(|label| {
            split.variants.push(label.clone());
            split.variants.len() - 1
        });
        split.items.push(Item { variant, ..item });
    }
    if split.variants.len() < 2 {
        let found = split.variants.first().map_or("none".to_owned(), |only| format!("only {only}"));
        let filtered = if options.include.is_empty() && options.exclude.is_empty() {
            ""
        } else {
            " within --include and --exclude"
        };
        return Err(nothing_to_compare(
            &format!("--by {by} needs two variants and finds {found}{filtered}"),
            inputs,
            &unsplit,
        ));
    }
    if !left_out.is_empty() {
        let names = words::listed(left_out.iter().map(|entry| &entry.id), 3);
        split.notes.push(Note::new(
            NoteCode::LeftOut,
            format!("in no variant by {by}, and so not compared: {names}"),
        ));
        split.stray_failures = left_out.into_iter().filter(|entry| entry.failure.is_some()).collect();
    }
    Ok(split)
}

/// The name of each item's variant, if it has one. Takes that part out of the items' names.
fn labels(by: &By, inputs: &[Results], items: &mut [Item<'_>]) -> Vec<Option<String>> {
    let each =
        |items: &[Item<'_>], label: &dyn Fn(&Item<'_>) -> Option<String>| items.iter().map(label).collect();
    match by {
        By::File => {
            let labels = inputs::labels(inputs);
            each(items, &|item| Some(labels[item.input].clone()))
        }
        By::Nmt => {
            nmt::unify(items);
            each(items, &|item| Some(item.nmt?.name().to_owned()))
        }
        By::Table => tables::sides(inputs, items),
        By::Threads => each(items, &|item| Some(item.entry.id.threads?.to_string())),
        By::Param(name) => each(items, &|item| {
            let value = item.entry.id.params.get(name)?;
            Some(if Params::is_blank(value) { format!("{value:?}") } else { value.to_owned() })
        }),
        By::Jdk => jdks(items),
        By::Method => rename(items, |name| (name.with(name.class, ""), name.method.to_owned())),
        By::Class => {
            // Sibling classes are matched within their package or outer class; failing any, across them.
            let mut first: HashMap<(&str, &str), &str> = HashMap::default();
            let mut names = items.iter().map(|item| Name::of(&item.name));
            if names.any(|name| *first.entry((name.outer, name.method)).or_insert(name.class) != name.class) {
                rename(items, |name| (name.with("", name.method), name.class.to_owned()))
            } else {
                rename(items, |name| (name.method.to_owned(), name.with(name.class, "")))
            }
        }
    }
}

/// Splits each name into what is left of it and the name of its variant.
fn rename(items: &mut [Item<'_>], split: impl Fn(&Name<'_>) -> (String, String)) -> Vec<Option<String>> {
    let label = |item: &mut Item<'_>| {
        let (name, label) = split(&Name::of(&item.name));
        item.name = Cow::Owned(name);
        Some(label).filter(|label| !label.is_empty())
    };
    items.iter_mut().map(label).collect()
}

/// The JDK's version, with its build where two share a version.
fn jdks(items: &[Item<'_>]) -> Vec<Option<String>> {
    let jdk =
        |entry: &Entry| entry.environment.as_ref().and_then(|own| Some((own.jdk.clone()?, own.vm.clone())));
    let builds: HashSet<(String, Option<String>)> = items.iter().filter_map(|item| jdk(item.entry)).collect();
    let label = |(version, vm): (String, Option<String>)| match vm {
        Some(vm) if builds.iter().filter(|(other, _)| *other == version).count() > 1 => {
            format!("{version} ({vm})")
        }
        _ => version,
    };
    items.iter().map(|item| jdk(item.entry).map(label)).collect()
}
