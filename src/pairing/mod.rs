//! What is compared with what.
//!
//! Each entry becomes an [`Item`] under its full name ([`names`]), is given a variant
//! ([`variants`]), and joins the items of the other variants in a [`Case`] ([`cases`]).

mod baseline;
mod cases;
mod inputs;
mod names;
mod nmt;
mod tables;
mod variants;

pub(crate) use cases::{Case, Cell};
#[cfg(feature = "cli")]
pub(crate) use inputs::labels;
pub(crate) use nmt::contradictions;

use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Entry, Nmt, Note, Results, words};
use crate::policy::{By, Options};
use std::borrow::Cow;
use std::sync::Arc;

/// An entry on its way into a case.
#[derive(Clone, Debug)]
struct Item<'a> {
    entry: &'a Entry,
    /// The index of its input.
    input: usize,
    /// Its full name, less the part that names its variant.
    name: Cow<'a, str>,
    nmt: Option<Nmt>,
    variant: usize,
    /// Whether it is from the inputs of `--against`.
    is_earlier: bool,
    /// The setting under which it was measured. Items of different conditions never meet in a case.
    condition: Option<Arc<str>>,
}

impl Item<'_> {
    /// The cell of its case that it belongs in. The earlier inputs' cells sort after the present ones.
    fn cell(&self) -> (bool, usize) {
        (self.is_earlier, self.variant)
    }

    /// The run or table that it is from.
    fn source(&self) -> (usize, usize) {
        (self.input, self.entry.section)
    }
}

/// The inputs, sorted into variants and cases.
pub(crate) struct Pairing<'a> {
    pub by: By,
    pub variants: Vec<String>,
    pub base: usize,
    pub cases: Vec<Case<'a>>,
    pub notes: Vec<Note>,
    /// Failed benchmarks that belong to no variant, and so have no row to fail.
    pub stray_failures: Vec<&'a Entry>,
    inputs: &'a [Results],
}

impl<'a> Pairing<'a> {
    pub fn new(inputs: &'a [Results], earlier: &'a [Results], options: &Options) -> Result<Self> {
        let mut items = items(inputs.iter().chain(earlier), options);
        names::resolve(&mut items)?;
        let mut old_items = items.split_off(items.partition_point(|item| item.input < inputs.len()));
        old_items.iter_mut().for_each(|item| item.input -= inputs.len());

        let by = match &options.by {
            Some(by) => by.clone(),
            None => variants::choose(inputs, &items)?,
        };
        let mut split = variants::split(&by, inputs, items, options)?;
        let base = baseline::choose(&by, inputs, &mut split, options.baseline.as_deref())?;
        if !earlier.is_empty() {
            let old = variants::split(&by, earlier, old_items, options)
                .map_err(|error| Error::usage(format!("--against: {error}")))?;
            split.items.extend(aligned(old, &mut split.variants, base)?);
        }
        let cases = cases::group(split.items, &by, &inputs::labels(inputs))?;
        let variants::Split { variants, notes, stray_failures, .. } = split;
        Ok(Self { by, variants, base, cases, notes, stray_failures, inputs })
    }

    /// Whether the inputs have sides of their own accord, without `--by`.
    #[cfg(feature = "cli")]
    pub fn is_evident(inputs: &[Results]) -> bool {
        variants::evident(inputs, &items(inputs.iter(), &Options::default())).is_some()
    }

    /// The variant that `name` stands for, or an error about `option`.
    pub fn variant(&self, name: &str, option: &str) -> Result<usize> {
        baseline::find(&self.by, self.inputs, &self.variants, name, option)
    }
}

fn items<'a>(inputs: impl Iterator<Item = &'a Results>, options: &Options) -> Vec<Item<'a>> {
    let entries = inputs
        .enumerate()
        .flat_map(|(input, results)| results.entries.iter().map(move |entry| (input, entry)));
    let is_excluded =
        |entry: &Entry| options.exclude.iter().any(|pattern| pattern.0.is_match(&entry.id.benchmark));
    entries
        .filter(|(_, entry)| {
            entry.primary.is_some() || entry.failure.is_some() || !entry.secondary.is_empty()
        })
        .filter(|(_, entry)| !is_excluded(entry))
        .map(|(input, entry)| Item {
            entry,
            input,
            name: Cow::Borrowed(&entry.id.benchmark),
            nmt: entry.nmt(),
            variant: 0,
            is_earlier: false,
            condition: entry.condition.clone(),
        })
        .collect()
}

/// The earlier inputs' items, numbered as the present variants of the same name. A variant that only
/// they have is added to `variants`, so that its rows are reported as missing.
fn aligned<'a>(old: variants::Split<'a>, variants: &mut Vec<String>, base: usize) -> Result<Vec<Item<'a>>> {
    let mut all: OrderedSet<String> = variants.iter().cloned().collect();
    let places: Vec<usize> = old.variants.iter().map(|name| all.insert_full(name.clone()).0).collect();
    let shared = places.iter().filter(|&&place| place < variants.len()).count();
    if !places.contains(&base) || shared < 2 {
        let (then, now) = (words::listed(&old.variants, 8), words::listed(variants, 8));
        return Err(Error::usage(format!(
            "--against needs the same variants, but it has {then} and the input has {now}"
        )));
    }
    *variants = all.into_iter().collect();
    Ok(old
        .items
        .into_iter()
        .map(|item| Item { variant: places[item.variant], is_earlier: true, ..item })
        .collect())
}
