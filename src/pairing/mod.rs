//! Decides what is compared with what.
//!
//! The readers give a flat list of entries. Three questions turn that into comparisons, and each has
//! a module that answers it without regard to the others:
//!
//! 1. **Which variant is a result of?** [`variants`] tells them apart by file, table, NMT mode or
//!    whatever else was asked for. Where a variant has a benchmark more than once, [`conditions`]
//!    tells repeated runs, which are pooled, from runs under different conditions, which never are.
//! 2. **Which variant is the base?** [`baseline`] reads that from the labels, or says that it guessed.
//! 3. **Which results are the same benchmark?** [`cases`] gathers them into a [`Case`], which has a
//!    [`Cell`] for each variant.
//!
//! An entry travels through these steps as an [`Item`]. `docs/pairing.md` states the rules for users.

mod baseline;
mod cases;
mod conditions;
mod inputs;
mod outline;
mod planned;
mod same_file;
mod variants;

pub(crate) use cases::{Case, Cell};
pub(crate) use variants::contradictions;
pub(crate) use {inputs::labels, planned::base_of_planned};

use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Entry, Mode, Nmt, Note, Params, Results, words};
use crate::policy::{By, Options};
use baseline::Choice;
use std::borrow::Cow;
use std::sync::Arc;
use variants::Split;

/// An entry on its way into a case.
#[derive(Clone, Debug)]
struct Item<'a> {
    entry: &'a Entry,
    /// The index of its input, among the present inputs or among the earlier ones.
    input: usize,
    /// Whether it is from the inputs of `--against`.
    is_earlier: bool,
    /// Its full name, less the part that names its variant.
    name: Cow<'a, str>,
    nmt: Option<Nmt>,
    variant: usize,
    /// The setting under which it was measured. Items of different conditions never meet in a case.
    condition: Option<Arc<str>>,
}

/// A run or a table: one section of one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Source {
    is_earlier: bool,
    input: usize,
    section: usize,
}

/// What every format records of a benchmark: its name, its parameters loosely spelled, and its mode.
type BenchmarkKey<'a> = (Cow<'a, str>, String, Mode);

impl<'a> Item<'a> {
    /// The cell of its case that it belongs in. The earlier inputs' cells sort after the present ones.
    fn cell(&self) -> (bool, usize) {
        (self.is_earlier, self.variant)
    }

    fn source(&self) -> Source {
        Source { is_earlier: self.is_earlier, input: self.input, section: self.entry.section }
    }

    /// Its parameters, less the one that names its variant.
    fn params(&self, by: &By) -> Cow<'a, Params> {
        let mut params = Cow::Borrowed(&self.entry.id.params);
        if let By::Param(variant_param) = by {
            params.to_mut().retain(|name, _| name != variant_param);
        }
        params
    }

    fn key(&self, by: &By) -> BenchmarkKey<'a> {
        (self.name.clone(), self.params(by).loose(), self.entry.id.mode)
    }
}

/// The inputs, sorted into variants and cases.
pub(crate) struct Pairing<'a> {
    pub by: By,
    pub variants: Vec<String>,
    pub base: usize,
    /// Where the base was only assumed, the variants that might as well be it.
    pub other_possible_bases: Vec<usize>,
    pub cases: Vec<Case<'a>>,
    pub notes: Vec<Note>,
    /// Failed benchmarks that belong to no variant, and so have no row to fail.
    pub stray_failures: Vec<&'a Entry>,
    inputs: &'a [Results],
}

impl<'a> Pairing<'a> {
    /// `earlier` are the inputs of `--against`, if any.
    pub fn new(inputs: &'a [Results], earlier: &'a [Results], options: &Options) -> Result<Self> {
        let needs_no_results =
            |input: &Results| input.selection.as_ref().is_some_and(|run| run.selected == 0);
        if inputs.iter().any(needs_no_results)
            && inputs.iter().chain(earlier).all(|input| input.entries.is_empty())
        {
            return Self::without_cases(inputs, options);
        }
        let mut items = items_of(inputs, false, options);
        let present = items.len();
        items.extend(items_of(earlier, true, options));
        cases::expand_short_names(&mut items)?;
        let earlier_items = items.split_off(present);

        let by = match &options.by {
            Some(by) => by.clone(),
            None => variants::choose(inputs, &items, options)?,
        };
        let mut split = variants::split(&by, inputs, items, options)?;
        let Choice { base, other_possible_bases } =
            baseline::choose(&by, inputs, &mut split, options.baseline.as_deref())?;
        if !earlier.is_empty() {
            let earlier_split = variants::split(&by, earlier, earlier_items, options)
                .map_err(|error| Error::usage(format!("--against: {error}")))?;
            add_earlier(&mut split, earlier_split, base)?;
        }
        let Split { variants, mut items, mut notes, stray_failures, .. } = split;
        conditions::assign(&mut items, &by, [inputs, earlier])?;

        notes.extend(same_file::among_shards(inputs));
        let cases = cases::group(items, &by, &inputs::labels(inputs))?;
        notes.extend(same_file::among_variants(&cases, &by, &variants, base));
        Ok(Self { by, variants, base, other_possible_bases, cases, notes, stray_failures, inputs })
    }

    /// For the variants of a run in which every case was unaffected.
    fn without_cases(inputs: &'a [Results], options: &Options) -> Result<Self> {
        let (by, variants) = (By::File, inputs::labels(inputs));
        let named =
            options.baseline.as_ref().map(|name| baseline::find(&by, inputs, &variants, name, "--baseline"));
        let (other_possible_bases, cases, notes, stray_failures) = Default::default();
        let base = named.transpose()?.unwrap_or(0);
        Ok(Self { by, variants, base, other_possible_bases, cases, notes, stray_failures, inputs })
    }

    /// Whether the inputs have sides of their own accord, without `--by`.
    pub fn is_evident(inputs: &[Results]) -> bool {
        let options = Options::default();
        variants::evident(inputs, &items_of(inputs, false, &options), &options).is_some()
    }

    /// The variant that `name` stands for, or an error about `option`.
    pub fn variant(&self, name: &str, option: &str) -> Result<usize> {
        baseline::find(&self.by, self.inputs, &self.variants, name, option)
    }
}

/// An item for each entry that has something to compare, and that `--exclude` leaves.
fn items_of<'a>(inputs: &'a [Results], is_earlier: bool, options: &Options) -> Vec<Item<'a>> {
    let entries = inputs
        .iter()
        .enumerate()
        .flat_map(|(input, results)| results.entries.iter().map(move |entry| (input, entry)));
    entries
        .filter(|(_, entry)| {
            entry.primary.is_some() || entry.failure.is_some() || !entry.secondary.is_empty()
        })
        .filter(|(_, entry)| !options.exclude.iter().any(|pattern| pattern.0.is_match(&entry.id.benchmark)))
        .map(|(input, entry)| Item {
            entry,
            input,
            is_earlier,
            name: Cow::Borrowed(&entry.id.benchmark),
            nmt: entry.nmt(),
            variant: 0,
            condition: entry.condition.clone(),
        })
        .collect()
}

/// Adds the earlier inputs' items, numbered as the present variants of the same name. A variant that
/// only they have is added too, so that its rows are reported as missing.
fn add_earlier<'a>(present: &mut Split<'a>, earlier: Split<'a>, base: usize) -> Result<()> {
    check_same_variants(&present.variants, &earlier.variants, base)?;
    let mut all: OrderedSet<String> = present.variants.iter().cloned().collect();
    let numbers: Vec<usize> = earlier.variants.iter().map(|name| all.insert_full(name.clone()).0).collect();
    present.variants = all.into_iter().collect();
    present
        .items
        .extend(earlier.items.into_iter().map(|item| Item { variant: numbers[item.variant], ..item }));
    Ok(())
}

/// The earlier inputs must have the base, and at least one other of the present variants.
fn check_same_variants(present: &[String], earlier: &[String], base: usize) -> Result<()> {
    let earlier_names: foldhash::HashSet<&String> = earlier.iter().collect();
    let shared = present.iter().filter(|name| earlier_names.contains(name)).count();
    if earlier_names.contains(&present[base]) && shared >= 2 {
        return Ok(());
    }
    let (then, now) = (words::listed(earlier, 8), words::listed(present, 8));
    Err(Error::usage(format!("--against needs the same variants, but it has {then} and the input has {now}")))
}
