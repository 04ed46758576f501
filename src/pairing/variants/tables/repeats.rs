//! Finds the conditions of a paste in which the base comes more than once.
//!
//! `Before`, `After`, `Before`, `After` is one comparison made twice, as on two machines, and not
//! four variants. Each candidate must then meet the base of its own condition. They are matched by
//! what else their captions say or, failing that, by standing together.

use super::Table;
use crate::error::{Error, Result};
use crate::group::group_by;
use crate::model::side::Role;
use crate::pairing::conditions::Qualifier;
use foldhash::{HashMap, HashSet};

/// The text by which tables may be matched, from the most detailed to the least.
#[derive(Clone, Copy)]
enum Clue {
    Everything,
    Headings,
    /// What the label says besides its side, as in `Before (x86)`.
    Label,
    InnermostLine,
    Jdk,
}

/// Gives the tables their conditions, if they have any. Returns whether there are several bases and
/// no conditions, so that choosing one is a guess.
pub(super) fn find_conditions(tables: &mut [Table<'_>]) -> Result<bool> {
    let is_base = bases(tables);
    let times = Times::count(tables, &is_base);
    if !times.is_base_repeated {
        return Ok(false);
    }
    let clues = [Clue::Everything, Clue::Headings, Clue::Label, Clue::InnermostLine, Clue::Jdk];
    let by_text =
        clues.into_iter().map(|clue| qualifiers(tables, clue)).find(|found| fits(tables, &is_base, found));
    let by_place = || by_adjacency(tables, &is_base).or_else(|| by_order(tables, &is_base));
    match by_text.or_else(|| Some(named_after_bases(tables, &is_base, &by_place()?))) {
        Some(found) => {
            let names = Qualifier::names(&found);
            tables.iter_mut().zip(names).for_each(|(table, name)| table.condition = name);
            Ok(false)
        }
        None if times.has_same_base_twice && times.is_candidate_repeated => Err(Error::usage(
            "the base comes several times, and nothing shows which candidate goes with which; put each pair under a heading of its own",
        )),
        None => Ok(true),
    }
}

/// Whether each table is of the base. Where no label names that, it is the first that may be.
fn bases(tables: &[Table<'_>]) -> Vec<bool> {
    if tables.iter().any(|table| table.role() == Some(Role::Base)) {
        return tables.iter().map(|table| table.role() == Some(Role::Base)).collect();
    }
    let first = tables.iter().find(|table| table.role().is_none()).and_then(Table::label_key);
    tables.iter().map(|table| first.is_some() && table.label_key() == first).collect()
}

/// What comes more than once, among the benchmarks that have both a base and a candidate.
#[derive(Default)]
struct Times {
    is_base_repeated: bool,
    is_candidate_repeated: bool,
    /// Whether two of those bases are named by the same word, as `master` and `v2.6 (old)` are not.
    has_same_base_twice: bool,
}

impl Times {
    fn count(tables: &[Table<'_>], is_base: &[bool]) -> Self {
        let mut times = Self::default();
        let all = tables
            .iter()
            .enumerate()
            .flat_map(|(index, table)| table.benchmarks.iter().map(move |&number| (number, index)));
        for holders in group_by(all, |(number, _)| *number).values() {
            let bases: Vec<&Table<'_>> = holders
                .iter()
                .filter(|(_, index)| is_base[*index])
                .map(|(_, index)| &tables[*index])
                .collect();
            let candidates = holders.len() - bases.len();
            if bases.len() > 1 && candidates > 0 {
                let leanings: HashSet<_> =
                    bases.iter().map(|base| base.label.as_ref().map(|label| label.leaning)).collect();
                times.is_base_repeated = true;
                times.is_candidate_repeated |= candidates > 1;
                times.has_same_base_twice |= leanings.len() < bases.len();
            }
        }
        times
    }
}

fn qualifiers(tables: &[Table<'_>], clue: Clue) -> Vec<Qualifier> {
    tables.iter().map(|table| qualifier(table, clue)).collect()
}

fn qualifier(table: &Table<'_>, clue: Clue) -> Qualifier {
    let label = table.label.as_ref();
    let is_label = |text: &str| label.is_some_and(|label| label.text == text);
    let others = || table.outline.lines.iter().filter(|line| !is_label(line.text));
    // A label such as `pooled` is all side, since no word of it is known to be anything else.
    let rest_of_label =
        label.filter(|label| label.leaning.is_some()).map(|label| Qualifier::without_sides(label.text));
    match clue {
        Clue::Everything => {
            let file = table.outline.file.filter(|file| !is_label(file));
            Qualifier::new(
                file.into_iter()
                    .chain(others().map(|line| line.text))
                    .map(str::to_owned)
                    .chain(rest_of_label),
            )
        }
        Clue::Headings => {
            Qualifier::new(others().filter(|line| line.is_marked()).map(|line| line.text.to_owned()))
        }
        Clue::Label => Qualifier::new(rest_of_label),
        Clue::InnermostLine => Qualifier::new(others().next_back().map(|line| line.text.to_owned())),
        Clue::Jdk => Qualifier::new(table.jdk.map(|jdk| format!("JDK {jdk}"))),
    }
}

/// Whether, with these conditions, no benchmark has two bases and every candidate has one.
fn fits<C: std::hash::Hash + Eq>(tables: &[Table<'_>], is_base: &[bool], conditions: &[C]) -> bool {
    let results = |of_base: bool| {
        let chosen = (0..tables.len()).filter(move |&index| is_base[index] == of_base);
        chosen.flat_map(|index| {
            tables[index].benchmarks.iter().map(move |&number| (number, &conditions[index]))
        })
    };
    let mut bases = HashSet::default();
    let has_base: HashSet<usize> = results(true).map(|(number, _)| number).collect();
    let conditions_of_bases: HashSet<&C> = results(true).map(|(_, condition)| condition).collect();
    // A candidate may have a benchmark that is new, but not a condition that is.
    results(true).all(|result| bases.insert(result))
        && results(false)
            .all(|(number, condition)| !has_base.contains(&number) || conditions_of_bases.contains(condition))
}

/// Numbers the conditions of tables that stand together: a new one begins when the side that came
/// first has a benchmark again.
fn by_adjacency(tables: &[Table<'_>], is_base: &[bool]) -> Option<Vec<usize>> {
    let mut seen = HashSet::default();
    let mut numbers = Vec::with_capacity(tables.len());
    let (mut number, mut has_other_side) = (0, false);
    for (table, &is_of_base) in tables.iter().zip(is_base) {
        if is_of_base != is_base[0] {
            has_other_side = true;
        } else if !table.benchmarks.iter().all(|&benchmark| seen.insert(benchmark)) {
            if !has_other_side {
                return None;
            }
            (number, has_other_side) = (number + 1, false);
            seen = table.benchmarks.iter().copied().collect();
        }
        numbers.push(number);
    }
    (has_other_side && fits(tables, is_base, &numbers)).then_some(numbers)
}

/// Numbers the conditions where all of one side come before all of the other, and no text tells them
/// apart: the first of each go together, then the second, and so on.
fn by_order(tables: &[Table<'_>], is_base: &[bool]) -> Option<Vec<usize>> {
    let mut seen: HashMap<(bool, usize), (usize, Qualifier)> = HashMap::default();
    let mut numbers = Vec::with_capacity(tables.len());
    for (table, &is_of_base) in tables.iter().zip(is_base) {
        let text = qualifier(table, Clue::Everything);
        let (times, first_text) =
            seen.entry((is_of_base, table.benchmarks[0])).or_insert_with(|| (0, text.clone()));
        if *first_text != text {
            return None;
        }
        numbers.push(*times);
        *times += 1;
    }
    let is_even = seen.iter().all(|((is_of_base, benchmark), (times, _))| {
        seen.get(&(!is_of_base, *benchmark)).is_none_or(|(others, _)| others == times)
    });
    (is_even && fits(tables, is_base, &numbers)).then_some(numbers)
}

/// Names numbered conditions after the text above their first tables if that differs, and otherwise
/// after their numbers.
fn named_after_bases(tables: &[Table<'_>], is_base: &[bool], numbers: &[usize]) -> Vec<Qualifier> {
    let members = group_by(0..tables.len(), |&index| numbers[index]);
    let opening = |members: &Vec<usize>| members.iter().copied().find(|&index| is_base[index] == is_base[0]);
    let texts: HashMap<usize, Qualifier> = members
        .iter()
        .filter_map(|(&number, members)| {
            Some((number, qualifier(&tables[opening(members)?], Clue::Everything)))
        })
        .collect();
    let are_distinct = texts.values().collect::<HashSet<_>>().len() == members.len();
    let name = |number: &usize| match texts.get(number).filter(|_| are_distinct) {
        Some(text) => text.clone(),
        None => Qualifier::new([format!("comparison {}", number + 1)]),
    };
    numbers.iter().map(name).collect()
}
