//! Answers the question of which variant each result belongs to.
//!
//! What tells the variants apart is a [`By`], which the user gives or [`evident`] finds. Each kind
//! has a function here that puts a label on every item, and takes that label out of the item's
//! name, so that what is left is the same in all variants. The distinct labels are the variants.

mod evident;
mod name;
mod nmt;
mod tables;
mod twins;

pub(super) use evident::{choose, evident};
pub(crate) use nmt::contradictions;

use super::{Item, inputs};
use crate::error::Result;
use crate::group::{OrderedSet, group_by};
use crate::model::side::Leaning;
use crate::model::{Entry, Nmt, Note, NoteCode, Params, Results, UNNAMED, words};
use crate::policy::{By, Options};
use evident::nothing_to_compare;
use foldhash::{HashMap, HashSet};
use name::Name;
use std::borrow::Cow;
use twins::Twins;

/// The items, each with its variant.
pub(super) struct Split<'a> {
    /// In the order first seen, except that NMT modes go from the cheapest up.
    pub variants: Vec<String>,
    /// The side that each variant's name stands for, if any.
    pub leanings: Vec<Option<Leaning>>,
    /// Whether those were taken from text that may have been about something else.
    pub is_doubtful: bool,
    pub items: Vec<Item<'a>>,
    pub notes: Vec<Note>,
    pub stray_failures: Vec<&'a Entry>,
}

/// What one [`By`] makes of the items.
#[derive(Default)]
struct Labels {
    /// The name of each item's variant, if it has one.
    of_items: Vec<Option<String>>,
    leanings: HashMap<String, Leaning>,
    is_doubtful: bool,
}

impl Labels {
    fn from_each(items: &[Item<'_>], label: impl Fn(&Item<'_>) -> Option<String>) -> Self {
        Self { of_items: items.iter().map(label).collect(), ..Self::default() }
    }

    /// The distinct labels, in the order first seen.
    fn names(&self) -> Vec<&str> {
        self.of_items.iter().flatten().map(String::as_str).collect::<OrderedSet<_>>().into_iter().collect()
    }

    /// Reads the sides from labels that are identifiers or values, such as `OldParser`.
    fn with_leanings_of_names(self) -> Self {
        Self { leanings: twins::leanings(&self.names()), ..self }
    }
}

pub(super) fn split<'a>(
    by: &By,
    inputs: &[Results],
    mut items: Vec<Item<'a>>,
    options: &Options,
) -> Result<Split<'a>> {
    // Labelling changes the names, and an error is about them as they were. Several files cannot fail.
    let can_fail = *by != By::File || inputs.len() < 2;
    let unlabelled: Vec<Item<'a>> =
        items.iter().filter(|item| can_fail && options.selects(&[&item.name])).cloned().collect();
    let labels = label(by, inputs, &mut items, options)?;
    let mut labelled: Vec<(Item<'a>, Option<String>)> = items.into_iter().zip(labels.of_items).collect();
    labelled.retain(|(item, _)| options.selects(&[&item.name, &item.entry.id.benchmark]));
    if labelled.is_empty() {
        return Err(nothing_to_compare("", inputs, &[]));
    }

    let mut variants = known_variants(by, inputs, &labelled);
    let (mut items, mut left_out) = (Vec::with_capacity(labelled.len()), Vec::new());
    for (item, label) in labelled {
        match label {
            Some(label) => items.push(Item { variant: variants.insert_full(label).0, ..item }),
            None => left_out.push(item.entry),
        }
    }
    if variants.len() < 2 {
        return Err(nothing_to_compare(&too_few(by, variants.first(), options), inputs, &unlabelled));
    }
    Ok(Split {
        leanings: variants.iter().map(|name| labels.leanings.get(name).copied()).collect(),
        is_doubtful: labels.is_doubtful,
        variants: variants.into_iter().collect(),
        items,
        notes: left_out_note(by, &left_out).into_iter().collect(),
        stray_failures: left_out.into_iter().filter(|entry| entry.failure.is_some()).collect(),
    })
}

/// The variants whose order does not follow that of the items.
fn known_variants(
    by: &By,
    inputs: &[Results],
    labelled: &[(Item<'_>, Option<String>)],
) -> OrderedSet<String> {
    match by {
        // A file is a variant even if nothing is left of it, so that its rows are missing.
        By::File => inputs::labels(inputs).into_iter().collect(),
        By::Nmt => {
            let used =
                Nmt::ALL.into_iter().filter(|&mode| labelled.iter().any(|(item, _)| item.nmt == Some(mode)));
            used.map(|mode| mode.name().to_owned()).collect()
        }
        _ => OrderedSet::default(),
    }
}

fn too_few(by: &By, only: Option<&String>, options: &Options) -> String {
    let found = only.map_or("none".to_owned(), |only| format!("only {only}"));
    let is_filtered = !options.include.is_empty() || !options.exclude.is_empty();
    let within = if is_filtered { " within --include and --exclude" } else { "" };
    format!("--by {by} needs two variants and finds {found}{within}")
}

fn left_out_note(by: &By, left_out: &[&Entry]) -> Option<Note> {
    let names = words::listed(left_out.iter().map(|entry| &entry.id), 3);
    (!left_out.is_empty())
        .then(|| Note::new(NoteCode::LeftOut, format!("in no variant by {by}, and so not compared: {names}")))
}

/// Labels each item with its variant, and takes that part out of its name.
fn label(by: &By, inputs: &[Results], items: &mut [Item<'_>], options: &Options) -> Result<Labels> {
    Ok(match by {
        By::File => {
            let labels = inputs::labels(inputs);
            Labels::from_each(items, |item| Some(labels[item.input].clone()))
        }
        By::Nmt => {
            nmt::unify_names(items);
            Labels::from_each(items, |item| Some(item.nmt?.name().to_owned()))
        }
        By::Table => tables::label(inputs, items)?,
        By::Threads => Labels::from_each(items, |item| Some(item.entry.id.threads?.to_string())),
        By::Param(name) => by_param(items, name),
        By::Jdk => by_jdk(items),
        By::Method => by_method(items, options),
        By::Class => by_class(items),
    })
}

fn by_param(items: &[Item<'_>], name: &str) -> Labels {
    let labels = Labels::from_each(items, |item| {
        let value = item.entry.id.params.get(name)?;
        Some(if Params::is_blank(value) { format!("{value:?}") } else { value.to_owned() })
    });
    labels.with_leanings_of_names()
}

/// `--by method` compares all methods of a class with one of them, unless they are several pairs of
/// twins and none was named as the base.
fn by_method(items: &mut [Item<'_>], options: &Options) -> Labels {
    let twins = Twins::find(items);
    let is_method = |name: &String| items.iter().any(|item| Name::of(&item.name).method == name);
    let fewest_pairs = if options.by.is_some() { 2 } else { 1 };
    let names_a_method = options.baseline.as_ref().is_some_and(is_method);
    if twins.count() >= fewest_pairs && !names_a_method {
        return twins.label(items);
    }
    rename(items, |name| (name.with(name.class, ""), name.method.to_owned()))
}

/// Sibling classes are matched within their package or outer class or, if there are none, across them.
fn by_class(items: &mut [Item<'_>]) -> Labels {
    let mut first_class: HashMap<(&str, &str), &str> = HashMap::default();
    let mut names = items.iter().map(|item| Name::of(&item.name));
    if names.any(|name| *first_class.entry((name.outer, name.method)).or_insert(name.class) != name.class) {
        rename(items, |name| (name.with("", name.method), name.class.to_owned()))
    } else {
        rename(items, |name| (name.method.to_owned(), name.with(name.class, "")))
    }
}

/// Splits each name into what is left of it and the name of its variant.
fn rename(items: &mut [Item<'_>], split: impl Fn(&Name<'_>) -> (String, String)) -> Labels {
    let labels = items.iter_mut().map(|item| {
        let (name, label) = split(&Name::of(&item.name));
        item.name = if name.is_empty() { Cow::Borrowed(UNNAMED) } else { Cow::Owned(name) };
        Some(label).filter(|label| !label.is_empty())
    });
    Labels { of_items: labels.collect(), ..Labels::default() }.with_leanings_of_names()
}

/// Labels each item with its JDK's version, and with its build where two share a version.
fn by_jdk(items: &[Item<'_>]) -> Labels {
    let builds: HashSet<(&str, Option<&str>)> =
        items.iter().filter_map(|item| jdk_build(item.entry)).collect();
    let builds_of_version = group_by(builds, |(version, _)| *version);
    Labels::from_each(items, |item| match jdk_build(item.entry)? {
        (version, Some(vm)) if builds_of_version[version].len() > 1 => Some(format!("{version} ({vm})")),
        (version, _) => Some(version.to_owned()),
    })
}

fn jdk_build(entry: &Entry) -> Option<(&str, Option<&str>)> {
    Some((entry.jdk()?, entry.environment.as_ref()?.vm.as_deref()))
}
