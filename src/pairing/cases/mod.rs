//! Answers the question of which results are the same benchmark, and gathers those into a [`Case`].
//!
//! Formats differ in what they record. A table shortens names ([`names`]), blanks some parameters,
//! and leaves out the thread count and the JVM. So items first meet on what every format has. Each
//! such group is then divided wherever its members differ in something that only some formats have:
//! the exact parameters, the thread count, the NMT mode, and finally the JVM ([`setups`]).

mod copies;
mod names;
mod setups;

pub(super) use copies::is_copy;
pub(super) use names::expand_short_names;

use super::Item;
use crate::error::{Error, Result};
use crate::group::group_by;
use crate::model::{Entry, Identity, Nmt, words};
use crate::parallel;
use crate::policy::By;
use copies::Member;
use foldhash::HashMap;
use setups::{Group, Setups};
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

/// One benchmark under one condition, with what each variant has for it.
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

pub(super) fn group<'a>(items: Vec<Item<'a>>, by: &By, input_labels: &[String]) -> Result<Vec<Case<'a>>> {
    let is_nmt_in_identity = *by != By::Nmt && any_input_has_several_modes(&items);
    let setups = Setups { input_labels, includes_nmt: *by != By::Nmt && !is_nmt_in_identity };
    let grouper = Grouper { by, is_nmt_in_identity, setups };
    let alike = divide(items, |item| (item.key(by), item.condition.clone()));
    let cases: Vec<Vec<Case<'a>>> =
        parallel::map_many(alike, |items| grouper.cases(items)).collect::<Result<_>>()?;
    Ok(cases.into_iter().flatten().collect())
}

/// The forks of a `run` do not count: they were told apart when they were planned.
fn any_input_has_several_modes(items: &[Item<'_>]) -> bool {
    let mut first_mode = HashMap::default();
    let modes = items.iter().filter(|item| item.entry.round.is_none());
    let mut modes = modes.filter_map(|item| Some(((item.is_earlier, item.input), item.nmt?)));
    modes.any(|(input, mode)| *first_mode.entry(input).or_insert(mode) != mode)
}

/// Groups by `key`, in the order first seen.
fn divide<T, K: Hash + Eq>(all: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    group_by(all, key).into_values().collect()
}

struct Grouper<'g> {
    by: &'g By,
    /// Whether results in different NMT modes are different benchmarks.
    is_nmt_in_identity: bool,
    setups: Setups<'g>,
}

impl Grouper<'_> {
    /// The cases among items that are alike in all that every format records. Nearly always there is one.
    fn cases<'a>(&self, items: Vec<Item<'a>>) -> Result<Vec<Case<'a>>> {
        let mut cases = Vec::with_capacity(1);
        for members in self.by_exact_params(items).into_iter().map(copies::set_aside) {
            for mut members in self.by_threads_and_nmt(members)? {
                members.sort_by_key(|member| member.item.cell());
                cases.extend(self.setups.divide(members)?.into_iter().map(|group| self.case(group)));
            }
        }
        Ok(cases)
    }

    /// An empty, `N/A` and absent parameter are alike, unless one run has more than one of them.
    fn by_exact_params<'a>(&self, items: Vec<Item<'a>>) -> Vec<Vec<Item<'a>>> {
        let first = items[0].params(self.by);
        if items[1..].iter().all(|item| item.params(self.by) == first) {
            return vec![items];
        }
        let mut first_of_run = HashMap::default();
        let mut telling = BTreeSet::new();
        for item in &items {
            let params = item.params(self.by);
            let other = first_of_run.entry((item.cell(), item.source())).or_insert_with(|| params.clone());
            let differing =
                params.iter().chain(other.iter()).filter(|(name, _)| params.get(name) != other.get(name));
            telling.extend(differing.map(|(name, _)| name.to_owned()));
        }
        divide(items, |item| {
            telling.iter().map(|name| item.entry.id.params.get(name).unwrap_or_default()).collect::<Vec<_>>()
        })
    }

    /// The thread count, where it is known and is not what tells the variants apart.
    fn threads(&self, member: &Member<'_>) -> Option<u32> {
        member.item.entry.id.threads.filter(|_| *self.by != By::Threads)
    }

    fn nmt(&self, member: &Member<'_>) -> Option<Nmt> {
        member.item.nmt.filter(|_| self.is_nmt_in_identity)
    }

    /// An unknown thread count or NMT mode matches a known one, if there is only one.
    fn by_threads_and_nmt<'a>(&self, members: Vec<Member<'a>>) -> Result<Vec<Vec<Member<'a>>>> {
        let first = (self.threads(&members[0]), self.nmt(&members[0]));
        if members.iter().all(|member| (self.threads(member), self.nmt(member)) == first) {
            return Ok(vec![members]);
        }
        let counts: BTreeSet<u32> = members.iter().filter_map(|member| self.threads(member)).collect();
        let modes: BTreeSet<Nmt> = members.iter().filter_map(|member| self.nmt(member)).collect();
        for member in &members {
            let choices = match (self.threads(member), self.nmt(member)) {
                (None, _) if counts.len() > 1 => format!("{} threads", words::listed(&counts, 8)),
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
            (self.threads(member).or(counts.first().copied()), self.nmt(member).or(modes.first().copied()))
        }))
    }

    fn case<'a>(&self, Group { members, setup, condition }: Group<'a>) -> Case<'a> {
        // The identity is spelled as in the first of the formats that tell most.
        let best = members.iter().rev().max_by_key(|member| member.item.entry.origin).unwrap_or(&members[0]);
        let id = Identity {
            benchmark: best.item.name.to_string(),
            params: best.item.params(self.by).into_owned(),
            mode: best.item.entry.id.mode,
            threads: members.iter().find_map(|member| self.threads(member)),
        };
        let condition = match (&best.item.condition, condition) {
            (Some(labelled), Some(recorded)) => Some(format!("{labelled}, {recorded}").into()),
            (labelled, recorded) => recorded.or_else(|| labelled.clone()),
        };
        let nmt = members.iter().find_map(|member| self.nmt(member));
        let (present, earlier) = members.split_at(members.partition_point(|member| !member.item.is_earlier));
        Case { id, nmt, setup, condition, cells: cells(present), earlier: cells(earlier) }
    }
}

/// One cell for each variant among members that are sorted by it.
fn cells<'a>(members: &[Member<'a>]) -> Vec<Cell<'a>> {
    let variants = members.chunk_by(|left, right| left.item.variant == right.item.variant);
    let cells = variants.map(|runs| Cell {
        variant: runs[0].item.variant,
        runs: runs.iter().map(|run| run.item.entry).collect(),
        copies: runs.iter().flat_map(|run| &run.copies).copied().collect(),
    });
    cells.collect()
}
