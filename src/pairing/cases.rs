//! Groups items into cases: one benchmark, with what each variant has for it.
//!
//! Items first meet on what every format records. A group is then divided wherever its members
//! differ in something that only some formats do.

use super::Item;
use crate::error::{Error, Result};
use crate::group::group_by;
use crate::model::{Entry, Identity, Nmt, Params, words};
use crate::parallel;
use crate::policy::By;
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

/// What one variant has for one benchmark.
#[derive(Debug)]
pub(crate) struct Cell<'a> {
    pub variant: usize,
    /// Separate runs, to be pooled. Never empty.
    pub runs: Vec<&'a Entry>,
    /// The same runs in formats that tell less of their scores, but may tell a failure or a profile.
    pub copies: Vec<&'a Entry>,
}

impl<'a> Cell<'a> {
    pub fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.runs.iter().chain(&self.copies).copied()
    }

    /// A log's account of a failure says more than JSON's, so the last is preferred.
    pub fn failure(&self) -> Option<&'a str> {
        self.entries().filter_map(|entry| entry.failure.as_deref()).last()
    }
}

#[derive(Debug)]
pub(crate) struct Case<'a> {
    pub id: Identity,
    /// The NMT mode, where it is part of the identity.
    pub nmt: Option<Nmt>,
    /// The input, JDK or VM options, where they alone tell this case from another.
    pub setup: Option<String>,
    /// The machine, JDK or other setting under which all its cells were measured.
    pub condition: Option<Arc<str>>,
    /// In the order of the variants.
    pub cells: Vec<Cell<'a>>,
    /// The same for the inputs of `--against`.
    pub earlier: Vec<Cell<'a>>,
}

impl<'a> Case<'a> {
    pub fn cell(&self, variant: usize) -> Option<&Cell<'a>> {
        self.cells.binary_search_by_key(&variant, |cell| cell.variant).ok().map(|place| &self.cells[place])
    }

    /// The present cells and the earlier ones.
    pub fn all_cells(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().chain(&self.earlier)
    }
}

/// An item's parameters, less the one that names its variant.
pub(super) fn params<'a>(item: &Item<'a>, by: &By) -> Cow<'a, Params> {
    let mut params = Cow::Borrowed(&item.entry.id.params);
    if let By::Param(name) = by {
        params.to_mut().retain(|own, _| own != name);
    }
    params
}

/// Whether two entries are one run, saved twice.
pub(super) fn is_twin(a: &Entry, b: &Entry) -> bool {
    let is_same_jvm = a.environment.as_ref().zip(b.environment.as_ref()).is_none_or(|(a, b)| a.jdk == b.jdk);
    let agree = |a: Option<u32>, b: Option<u32>| a.zip(b).is_none_or(|(a, b)| a == b);
    let is_same_mode = a.nmt().zip(b.nmt()).is_none_or(|(a, b)| a == b);
    a.primary.as_ref().zip(b.primary.as_ref()).is_some_and(|(a, b)| a.is_copy_of(b))
        && is_same_jvm
        && is_same_mode
        && agree(a.id.threads, b.id.threads)
}

/// An item with the copies of it that were set aside.
struct Member<'a> {
    item: Item<'a>,
    copies: Vec<&'a Entry>,
}

struct Grouper<'g> {
    by: &'g By,
    inputs: &'g [String],
    /// Whether the NMT mode is part of a result's identity.
    by_mode_too: bool,
}

pub(super) fn group<'a>(items: Vec<Item<'a>>, by: &By, inputs: &[String]) -> Result<Vec<Case<'a>>> {
    let modes: BTreeSet<(bool, usize, Nmt)> = items
        .iter()
        .filter(|item| item.entry.round.is_none())
        .filter_map(|item| Some((item.is_earlier, item.input, item.nmt?)))
        .collect();
    let has_several = modes.iter().zip(modes.iter().skip(1)).any(|(a, b)| (a.0, a.1) == (b.0, b.1));
    let grouper = Grouper { by, inputs, by_mode_too: has_several && *by != By::Nmt };
    let cases_of = |bucket: Vec<Item<'a>>| {
        let mut cases = Vec::with_capacity(1);
        for members in grouper.by_exact_params(bucket).into_iter().map(without_twins) {
            for members in grouper.by_threads_and_mode(members)? {
                grouper.add_cases(members, &mut cases)?;
            }
        }
        Ok(cases)
    };
    let buckets = divide(items, |item| {
        (item.name.clone(), params(item, by).loose(), item.entry.id.mode, item.condition.clone())
    });
    let cases: Vec<Vec<Case<'a>>> = parallel::map_many(buckets, cases_of).collect::<Result<_>>()?;
    Ok(cases.into_iter().flatten().collect())
}

/// Groups by `key`, in the order first seen.
fn divide<T, K: Hash + Eq>(all: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    group_by(all, key).into_values().collect()
}

/// Sets aside each item that repeats another of its input, keeping the one that tells most.
fn without_twins(items: Vec<Item<'_>>) -> Vec<Member<'_>> {
    /// Twins have the same score, so they are neighbours but for chance ties.
    const REACH: usize = 8;
    let score =
        |item: &Item<'_>| item.entry.primary.as_ref().and_then(|primary| primary.score).unwrap_or(0.0);
    let mut order: Vec<(usize, Item<'_>)> = items.into_iter().enumerate().collect();
    order.sort_by(|(_, a), (_, b)| {
        (a.cell(), a.input).cmp(&(b.cell(), b.input)).then(score(a).total_cmp(&score(b)))
    });
    let mut members: Vec<(usize, Member<'_>)> = Vec::with_capacity(order.len());
    for (place, mut item) in order {
        let is_copy = |own: &Item<'_>| {
            (own.cell(), own.input) == (item.cell(), item.input)
                && own.source() != item.source()
                && is_twin(own.entry, item.entry)
        };
        match members.iter_mut().rev().take(REACH).find(|(_, member)| is_copy(&member.item)) {
            Some((_, member)) => {
                if item.entry.origin > member.item.entry.origin {
                    std::mem::swap(&mut item, &mut member.item);
                }
                member.copies.push(item.entry);
            }
            None => members.push((place, Member { item, copies: Vec::new() })),
        }
    }
    members.sort_by_key(|(place, _)| *place);
    members.into_iter().map(|(_, member)| member).collect()
}

impl Grouper<'_> {
    /// An empty, `N/A` and absent parameter are alike, unless one run has more than one of them.
    fn by_exact_params<'a>(&self, items: Vec<Item<'a>>) -> Vec<Vec<Item<'a>>> {
        let exact = |item: &Item<'a>| params(item, self.by);
        if items.iter().all(|item| exact(item) == exact(&items[0])) {
            return vec![items];
        }
        let (mut first, mut telling) = (HashMap::default(), BTreeSet::new());
        for item in &items {
            let (own, other) =
                (exact(item), first.entry((item.cell(), item.source())).or_insert_with(|| exact(item)));
            let differing =
                own.iter().chain(other.iter()).filter(|(name, _)| own.get(name) != other.get(name));
            telling.extend(differing.map(|(name, _)| name.to_owned()));
        }
        divide(items, |item| {
            telling.iter().map(|name| item.entry.id.params.get(name).unwrap_or_default()).collect::<Vec<_>>()
        })
    }

    fn qualifiers(&self, item: &Item<'_>) -> (Option<u32>, Option<Nmt>) {
        (item.entry.id.threads.filter(|_| *self.by != By::Threads), item.nmt.filter(|_| self.by_mode_too))
    }

    /// An unknown thread count or NMT mode matches a known one, if there is only one.
    fn by_threads_and_mode<'a>(&self, members: Vec<Member<'a>>) -> Result<Vec<Vec<Member<'a>>>> {
        let own = |member: &Member<'a>| self.qualifiers(&member.item);
        if members.iter().all(|member| own(member) == own(&members[0])) {
            return Ok(vec![members]);
        }
        let threads: BTreeSet<u32> = members.iter().filter_map(|member| own(member).0).collect();
        let modes: BTreeSet<Nmt> = members.iter().filter_map(|member| own(member).1).collect();
        for member in &members {
            let choices = match own(member) {
                (None, _) if threads.len() > 1 => format!("{} threads", words::listed(&threads, 8)),
                (_, None) if modes.len() > 1 => {
                    format!("NMT {}", words::listed(modes.iter().map(|mode| mode.name()), 3))
                }
                _ => continue,
            };
            let id = &member.item.entry.id;
            return Err(Error::usage(format!(
                "{id} ran with {choices}, and a table does not say which it had; use the log or JSON"
            )));
        }
        Ok(divide(members, |member| {
            (own(member).0.or(threads.first().copied()), own(member).1.or(modes.first().copied()))
        }))
    }

    /// What must be equal for runs to be pooled, in parts that an input may not record.
    fn setup(&self, item: &Item<'_>) -> [Option<String>; 3] {
        let environment = item.entry.environment.as_deref();
        let options = environment
            .and_then(|own| own.options_besides_nmt())
            .map(|options| format!("VM options [{}]", options.join(" ")));
        let jdk = environment.and_then(|own| {
            Some(format!("JDK {} ({})", own.jdk.as_ref()?, own.vm.as_deref().unwrap_or("?")))
        });
        let flag = item
            .nmt
            .filter(|_| !self.by_mode_too && *self.by != By::Nmt)
            .map(|mode| format!(" NMT {}", mode.name()));
        [
            self.inputs.get(item.input).cloned(),
            jdk,
            options.map(|options| options + &flag.unwrap_or_default()),
        ]
    }

    /// Runs from different inputs, JDKs or VM options are never pooled. Where every variant has the
    /// same several, each makes a case of its own.
    fn add_cases<'a>(&self, mut members: Vec<Member<'a>>, cases: &mut Vec<Case<'a>>) -> Result<()> {
        members.sort_by_key(|member| member.item.cell());
        let variants = || members.chunk_by(|a, b| a.item.cell() == b.item.cell());
        let mut differs = [false; 3];
        for runs in variants().filter(|runs| runs.len() > 1) {
            let setups: Vec<[Option<String>; 3]> = runs.iter().map(|run| self.setup(&run.item)).collect();
            for (part, differs) in differs.iter_mut().enumerate() {
                *differs |=
                    setups.iter().filter_map(|setup| setup[part].as_ref()).collect::<BTreeSet<_>>().len() > 1;
            }
        }
        if differs == [false; 3] {
            cases.push(self.case(members, None));
            return Ok(());
        }
        let setup = |member: &Member<'a>| {
            let parts = self.setup(&member.item).into_iter().zip(differs).filter(|(_, differs)| *differs);
            parts
                .map(|(part, _)| part.unwrap_or_else(|| "unrecorded".to_owned()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let sets: Vec<BTreeSet<String>> = variants().map(|runs| runs.iter().map(setup).collect()).collect();
        if let Some(most) =
            sets.iter().max_by_key(|set| set.len()).filter(|most| sets.iter().any(|set| set != *most))
        {
            let (id, runs) =
                (&members[0].item.entry.id, most.iter().take(3).cloned().collect::<Vec<_>>().join("; "));
            return Err(Error::usage(format!(
                "one side has runs of {id} that cannot be pooled: {runs}. Give each as an input of its own, or use --by jdk"
            )));
        }
        for members in divide(members, setup) {
            let setup = setup(&members[0]);
            cases.push(self.case(members, Some(setup)));
        }
        Ok(())
    }

    fn case<'a>(&self, members: Vec<Member<'a>>, setup: Option<String>) -> Case<'a> {
        let items = || members.iter().map(|member| &member.item);
        let best = items().rev().max_by_key(|item| item.entry.origin).unwrap_or(&members[0].item);
        let id = Identity {
            benchmark: best.name.to_string(),
            params: params(best, self.by).into_owned(),
            mode: best.entry.id.mode,
            threads: items().find_map(|item| self.qualifiers(item).0),
        };
        let cell = |runs: &[Member<'a>]| Cell {
            variant: runs[0].item.variant,
            runs: runs.iter().map(|run| run.item.entry).collect(),
            copies: runs.iter().flat_map(|run| &run.copies).copied().collect(),
        };
        let (present, earlier) = members.split_at(members.partition_point(|member| !member.item.is_earlier));
        let [cells, earlier] = [present, earlier]
            .map(|members| members.chunk_by(|a, b| a.item.variant == b.item.variant).map(cell).collect());
        let nmt = items().find_map(|item| self.qualifiers(item).1);
        Case { id, nmt, setup, condition: best.condition.clone(), cells, earlier }
    }
}
