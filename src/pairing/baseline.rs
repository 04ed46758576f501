//! Answers the question of which variant the others are compared with.
//!
//! Getting this wrong turns every verdict round, so it is never a silent guess. Labels within one
//! input are believed, in whatever order they come. The order of files is the user's own statement,
//! so where their names contradict it, the user is asked. Where nothing tells, the first variant is
//! taken, a note beside the verdict says so, and a gate passes only if it would with any other.

use super::variants::Split;
use crate::error::{Error, Result};
use crate::group::group_by;
use crate::model::side::{self, Leaning, Role};
use crate::model::{Nmt, Note, NoteCode, Results, words};
use crate::policy::By;
use foldhash::HashMap;
use std::path::Path;

/// How far apart the [weights](weight) of two names must be to contradict their order. One weak word
/// alone, as in `a.log main.log`, does not.
const CONTRADICTION: i32 = 2;

/// The variant called `name`: by its own name or, for a file, by its path. `option` is for the error.
pub(super) fn find(
    by: &By,
    inputs: &[Results],
    variants: &[String],
    name: &str,
    option: &str,
) -> Result<usize> {
    let path = name.trim_start_matches("./");
    let exact = variants.iter().position(|variant| variant == name);
    exact
        .or_else(|| only(inputs, |input| *by == By::File && Path::new(&input.name).ends_with(path)))
        .or_else(|| only(variants, |variant| variant.eq_ignore_ascii_case(name)))
        // A label in a paste may be a whole phrase.
        .or_else(|| {
            only(variants, |variant| *by == By::Table && side::is_one_of(name, &words::split(variant)))
        })
        .ok_or_else(|| {
            let known = words::listed(variants.iter().map(|variant| format!("{variant:?}")), 12);
            Error::usage(format!("{option} {name:?} names no variant; there are {known}"))
        })
}

/// The index of the one item that is `wanted`, unless there are none or several.
fn only<T>(items: &[T], wanted: impl Fn(&T) -> bool) -> Option<usize> {
    let mut found = (0..items.len()).filter(|&index| wanted(&items[index]));
    found.next().filter(|_| found.next().is_none())
}

pub(super) struct Choice {
    pub base: usize,
    /// Empty unless the base was only assumed.
    pub other_possible_bases: Vec<usize>,
}

/// `wanted` is the value of `--baseline`.
pub(super) fn choose(
    by: &By,
    inputs: &[Results],
    split: &mut Split<'_>,
    wanted: Option<&str>,
) -> Result<Choice> {
    let told = |base| Choice { base, other_possible_bases: Vec::new() };
    if let Some(name) = wanted {
        return find(by, inputs, &split.variants, name, "--baseline").map(told);
    }
    let (base, is_told) = match by {
        By::Nmt => {
            // With one file to a mode, a mode that is absent was not asked for. In one input it may have crashed.
            if split.variants[0] != Nmt::Off.name() && inputs.len() == 1 {
                add_absent_off(split);
            }
            (0, true)
        }
        // Whoever names files on a command line says by their order which is the base.
        By::File => check_order(inputs, &split.variants).map(|()| (0, true))?,
        By::Threads | By::Jdk => (0, starts_with_lowest(&split.variants)),
        By::Table | By::Class | By::Method | By::Param(_) => match told_by_leanings(&split.leanings) {
            Some(base) => (base, !split.is_doubtful),
            None => (first_possible(split)?, false),
        },
    };
    let is_from_a_run = inputs.iter().any(|input| input.stopping.is_some());
    if is_told || is_from_a_run {
        return Ok(told(base));
    }
    let message = format!("{:?} was assumed to be the base (--baseline changes that)", split.variants[base]);
    split.notes.push(Note::new(NoteCode::BaseAssumed, message));
    let is_named_a_candidate = |variant: usize| {
        !split.is_doubtful && split.leanings[variant].and_then(Leaning::role) == Some(Role::Candidate)
    };
    let others = (0..split.variants.len())
        .filter(|&variant| variant != base && (is_named_a_candidate(base) || !is_named_a_candidate(variant)));
    Ok(Choice { base, other_possible_bases: others.collect() })
}

/// Makes `off` the base although nothing ran with it, so that every row is missing its base.
fn add_absent_off(split: &mut Split<'_>) {
    let message = format!(
        "no result ran with NMT off; to compare the other modes, pass --baseline {}",
        split.variants[0]
    );
    split.notes.push(Note::new(NoteCode::NoBaseline, message));
    split.variants.insert(0, Nmt::Off.name().to_owned());
    split.leanings.insert(0, None);
    split.items.iter_mut().for_each(|item| item.variant += 1);
}

/// The base, if the labels tell: it is the one most surely named so, or the only one that is not
/// named a candidate.
pub(super) fn told_by_leanings(leanings: &[Option<Leaning>]) -> Option<usize> {
    match leanings.iter().flatten().min().filter(|leaning| leaning.role() == Some(Role::Base)) {
        Some(&surest) => only(leanings, |leaning| *leaning == Some(surest)),
        None => only(leanings, |leaning| leaning.and_then(Leaning::role).is_none()),
    }
}

/// The first of the variants that are likeliest to be the base. "This PR" never is.
fn first_possible(split: &Split<'_>) -> Result<usize> {
    let is_pull_request = |variant: usize| {
        split.leanings[variant].is_some()
            && side::is_pull_request(&side::label_words(&split.variants[variant]))
    };
    let possible = (0..split.variants.len()).filter(|&variant| !is_pull_request(variant));
    possible.min_by_key(|&variant| split.leanings[variant].unwrap_or(Leaning::Either)).ok_or_else(|| {
        let names = words::listed(split.variants.iter().map(|name| format!("{name:?}")), 4);
        Error::usage(format!(
            "{names} all name the change, and none names the base; say which it is with --baseline"
        ))
    })
}

/// Whether the first of several versions or counts is the lowest, and so the natural base.
fn starts_with_lowest(variants: &[String]) -> bool {
    let numbers =
        variants.iter().map(|name| words::split(name).into_iter().map_while(|word| word.parse().ok()));
    let numbers: Vec<Vec<u64>> = numbers.map(Iterator::collect).collect();
    numbers[1..].iter().all(|later| *later > numbers[0])
}

/// Refuses to take the first file as the base where the names say that a later one is.
pub(super) fn check_order(inputs: &[Results], variants: &[String]) -> Result<()> {
    let weights = weights(inputs);
    let Some(rival) = (1..weights.len()).min_by_key(|&input| weights[input]) else { return Ok(()) };
    if weights[0] - weights[rival] >= CONTRADICTION {
        return Err(Error::usage(format!(
            "{:?} comes first, which would make it the base, but the names suggest {:?}; say which with --baseline",
            variants[0], variants[rival]
        )));
    }
    Ok(())
}

/// The input that the paths or labels name as the base, whatever its place.
pub(super) fn named_by_paths(inputs: &[Results]) -> Option<usize> {
    let weights = weights(inputs);
    let (&lowest, &highest) = (weights.iter().min()?, weights.iter().max()?);
    only(&weights, |&weight| weight == lowest).filter(|_| lowest < 0 || highest - lowest >= CONTRADICTION)
}

/// For each input, the weight of the strongest word for a side in its name. The end of a path says
/// most, and a word that every name has equally often says nothing.
fn weights(inputs: &[Results]) -> Vec<i32> {
    let names: Vec<_> = inputs
        .iter()
        .map(|input| group_by(input.name.rsplit(['/', '\\']).flat_map(words::split), |word| *word))
        .collect();
    // For each word, how many names have it and the fewest times that one of them does.
    let mut uses: HashMap<&str, (usize, usize)> = HashMap::default();
    for (word, times) in names.iter().flatten() {
        let (names, fewest) = uses.entry(word).or_insert((0, usize::MAX));
        (*names, *fewest) = (*names + 1, times.len().min(*fewest));
    }
    let weights = names.iter().map(|name| {
        let telling = name.iter().filter(|(word, times)| uses[*word] != (inputs.len(), times.len()));
        telling.map(|(word, _)| weight(word)).rev().max_by_key(|weight| weight.abs()).unwrap_or(0)
    });
    weights.collect()
}

/// How strongly a word of a file's name stands for the base (negative) or a candidate (positive).
fn weight(word: &str) -> i32 {
    match Leaning::of_word(word) {
        Some(Leaning::Base) => -2,
        Some(Leaning::LikelyBase) => -1,
        None => 0,
        // Among files, `current` and `head` are what is being tested.
        Some(Leaning::Either | Leaning::LikelyCandidate) => 1,
        Some(Leaning::Candidate) => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(names: [&str; 2]) -> bool {
        let inputs = names.map(|name| Results { name: name.to_owned(), ..Results::default() });
        check_order(&inputs, &names.map(str::to_owned)).is_ok()
    }

    #[test]
    fn only_an_order_that_the_names_contradict_is_refused() {
        for (names, want) in [
            (["after.json", "before.json"], false),
            (["new/r.json", "old/r.json"], false),
            (["pr-12.log", "main.log"], false),
            (["a.txt", "baseline.txt"], false),
            (["/new/after", "/new/x"], false),
            (["before.json", "after.json"], true),
            (["/old/new/old.csv", "/old/new/new.csv"], true),
            (["main.log", "b.log"], true),
            (["new-gc/a.json", "new-gc/b.json"], true),
            (["a.log", "main.log"], true),
        ] {
            assert_eq!(accepts(names), want, "{names:?}");
        }
    }
}
