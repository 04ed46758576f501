//! Gathers the tables of a paste into sides.
//!
//! A side often has several tables, one for each class or condition, and their labels need not be
//! the same. A side never has a result twice. Within that rule, a table joins the first side that has
//! its label or, failing that, its role.

use super::Table;
use crate::group::group_by;
use crate::model::side::{Leaning, Role};
use crate::pairing::inputs;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Side {
    pub name: String,
    pub leaning: Option<Leaning>,
}

/// A kind of side that a table may look for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind<'t> {
    Labelled(&'t str),
    WithRole(Role),
    WithoutRole(Role),
    Any,
}

/// A benchmark's number, and its condition.
type Held<'t> = (usize, &'t Option<Arc<str>>);

/// The sides so far, which are known by their numbers.
#[derive(Default)]
struct Sides<'t> {
    count: usize,
    held: HashSet<(usize, Held<'t>)>,
    of_kind: HashMap<Kind<'t>, Vec<usize>>,
    /// How many of the first sides of a kind are known to hold a result. Without it, a file of many
    /// tables would be searched from its start for each of them.
    taken: HashMap<(Kind<'t>, Held<'t>), usize>,
}

/// The sides, and the number of each table's side.
pub(super) fn gather(tables: &[Table<'_>]) -> (Vec<Side>, Vec<usize>) {
    let peers = group_by(tables, |table| table.benchmarks[0]);
    let peers: HashMap<usize, Peers> =
        peers.iter().map(|(&benchmark, peers)| (benchmark, Peers::of(peers))).collect();
    let mut sides = Sides::default();
    let mut side_of_table: Vec<usize> = Vec::with_capacity(tables.len());
    for table in tables {
        let found = sides.find(table, &peers[&table.benchmarks[0]], side_of_table.last().copied());
        side_of_table.push(sides.add(table, found));
    }
    let members = group_by(tables.iter().zip(&side_of_table), |(_, side)| **side);
    let members: Vec<Vec<&Table<'_>>> =
        members.into_values().map(|members| members.into_iter().map(|(table, _)| table).collect()).collect();
    let names = members
        .iter()
        .zip(1..)
        .map(|(tables, number)| name(tables).unwrap_or_else(|| format!("table {number}")));
    let leanings = members.iter().map(|tables| tables[0].label.as_ref().and_then(|label| label.leaning));
    let sides =
        inputs::numbered(names).into_iter().zip(leanings).map(|(name, leaning)| Side { name, leaning });
    (sides.collect(), side_of_table)
}

/// What is known of the tables that begin with one benchmark.
struct Peers {
    are_several: bool,
    /// A role that one of them has, and that one without a role of its own therefore has not.
    taken_role: Option<Role>,
}

impl Peers {
    fn of(tables: &[&Table<'_>]) -> Self {
        let mut roles = [Role::Base, Role::Candidate].into_iter();
        let taken_role = roles.find(|&wanted| tables.iter().any(|table| table.role() == Some(wanted)));
        Self { are_several: tables.len() > 1, taken_role }
    }
}

impl<'t> Sides<'t> {
    /// The side that a table joins. `latest` is that of the table before it.
    fn find(&mut self, table: &'t Table<'_>, peers: &Peers, latest: Option<usize>) -> Option<usize> {
        if let Some(side) = table.label_key().and_then(|key| self.first_with_room(Kind::Labelled(key), table))
        {
            return Some(side);
        }
        match (table.role(), peers.taken_role) {
            (Some(role), _) => self.first_with_room(Kind::WithRole(role), table),
            // A benchmark that only one side has belongs to the side being listed.
            (None, _) if !peers.are_several => latest.filter(|&side| self.has_room(side, table)),
            (None, Some(taken)) => self.first_with_room(Kind::WithoutRole(taken), table),
            (None, None) => self.first_with_room(Kind::Any, table),
        }
    }

    fn has_room(&self, side: usize, table: &'t Table<'_>) -> bool {
        table.benchmarks.iter().all(|&benchmark| !self.held.contains(&(side, (benchmark, &table.condition))))
    }

    fn first_with_room(&mut self, kind: Kind<'t>, table: &'t Table<'_>) -> Option<usize> {
        let sides = self.of_kind.get(&kind)?;
        let first = (table.benchmarks[0], &table.condition);
        let taken = self.taken.entry((kind, first)).or_default();
        *taken += sides[*taken..].iter().take_while(|&&side| self.held.contains(&(side, first))).count();
        sides[*taken..].iter().copied().find(|&side| self.has_room(side, table))
    }

    /// Adds a table to a side or to a new one, and returns the side.
    fn add(&mut self, table: &'t Table<'_>, side: Option<usize>) -> usize {
        let side = side.unwrap_or_else(|| self.start(table));
        self.held.extend(table.benchmarks.iter().map(|&benchmark| (side, (benchmark, &table.condition))));
        side
    }

    fn start(&mut self, table: &'t Table<'_>) -> usize {
        let roles = [Role::Base, Role::Candidate].map(|each| {
            if table.role() == Some(each) { Kind::WithRole(each) } else { Kind::WithoutRole(each) }
        });
        let label = table.label.as_ref().map(|label| Kind::Labelled(&label.key));
        for kind in roles.into_iter().chain(label).chain([Kind::Any]) {
            self.of_kind.entry(kind).or_default().push(self.count);
        }
        self.count += 1;
        self.count - 1
    }
}

/// The label of a side's first table or, where the others name the same side differently, the words
/// that they all have: `on master` from `Inbox, on master` and `Outbox, on master`.
fn name(tables: &[&Table<'_>]) -> Option<String> {
    let first = tables[0].label.as_ref()?;
    let is_namesake = |label: &&super::Label<'_>| label.key == first.key || label.role().is_some();
    let others: Vec<Vec<&str>> = tables
        .iter()
        .filter_map(|table| table.label.as_ref())
        .filter(is_namesake)
        .map(|label| words(label.text))
        .collect();
    let mut shared = words(first.text);
    let length = shared.len();
    shared.retain(|word| others.iter().all(|other| crate::model::side::is_one_of(word, other)));
    Some(if shared.is_empty() || shared.len() == length { first.text.to_owned() } else { shared.join(" ") })
}

fn words(text: &str) -> Vec<&str> {
    text.split([' ', ',', ':', '(', ')', '/', '-', '_']).filter(|word| !word.is_empty()).collect()
}
