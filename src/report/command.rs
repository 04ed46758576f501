//! The arguments with which a suggested `run` or `bisect` measures what got slower.
//!
//! A slowdown may show only with several threads, in one mode or for one size, and those may have been chosen
//! on JMH's command line. So the command names them all. Where it cannot name something, it leaves that to the
//! benchmark's annotations, and so measures more than it must.

use crate::group::{OrderedSet, group_by};
use crate::model::{Identity, NMT_OWN, Nmt, Params, RSS_PEAK, SCORE};
use std::collections::BTreeSet;

/// With more benchmarks than this, a command measures them all.
const MOST_BENCHMARKS_NAMED: usize = 12;

/// One metric of one case that got worse.
pub(super) struct Slower<'a> {
    pub id: &'a Identity,
    pub metric: &'a str,
    /// The NMT mode that both sides ran with.
    pub nmt: Option<Nmt>,
}

/// How much of a benchmark's name is sure to be as JMH knows it. A table may have shortened its packages.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    ClassAndMethod,
    /// A class that named the variant may have been taken out.
    Method,
}

/// Such as `--threads 4 -- 'Cart\.total$' -bm avgt -p size=200`, before quoting. `measured` are all the cases
/// that the `slower` ones were among.
pub(super) fn arguments(slower: &[Slower<'_>], measured: &[&Identity], naming: Naming) -> Vec<String> {
    if slower.is_empty() {
        return Vec::new();
    }
    let mut own = Vec::new();
    let mut for_jmh = patterns(slower, naming);
    let named: OrderedSet<&str> = slower.iter().map(|each| &*each.id.benchmark).collect();
    let selected = measured.iter().filter(|id| for_jmh.is_empty() || named.contains(&*id.benchmark));
    let params = params(slower, &selected.copied().collect::<Vec<_>>());

    let threads: Option<BTreeSet<u32>> = slower.iter().map(|each| each.id.threads).collect();
    own.extend(threads.into_iter().flat_map(|counts| ["--threads".to_owned(), with_commas(counts)]));
    let modes: BTreeSet<&str> = slower.iter().map(|each| each.id.mode.name()).collect();
    for_jmh.extend(["-bm".to_owned(), with_commas(modes)]);
    for_jmh.extend(params.into_iter().flat_map(|assignment| ["-p".to_owned(), assignment]));
    if let Some(mode) = slower[0].nmt.filter(|_| slower.iter().all(|each| each.nmt == slower[0].nmt)) {
        for_jmh.push(format!("-jvmArgsAppend={}{}", Nmt::FLAG, mode.name()));
    }

    let metrics: OrderedSet<&str> = slower.iter().map(|each| each.metric).collect();
    let (of_memory, others): (Vec<&str>, Vec<&str>) =
        metrics.into_iter().partition(|metric| [RSS_PEAK, NMT_OWN].contains(metric));
    own.extend((!of_memory.is_empty()).then(|| "--memory".to_owned()));
    for metric in others.iter().filter(|&&metric| metric != SCORE && is_name(metric)) {
        own.extend(["--metric", metric].map(str::to_owned));
    }
    if others.iter().any(|metric| metric.starts_with("gc.")) {
        for_jmh.extend(["-prof", "gc"].map(str::to_owned));
    }
    [own, vec!["--".to_owned()], for_jmh].concat()
}

/// A pattern for each benchmark, or none at all.
fn patterns(slower: &[Slower<'_>], naming: Naming) -> Vec<String> {
    let names: OrderedSet<&str> = slower.iter().map(|each| naming.of(&each.id.benchmark)).collect();
    if names.len() > MOST_BENCHMARKS_NAMED || !names.iter().all(|name| is_name(name)) {
        return Vec::new();
    }
    names.into_iter().map(|name| regex::escape(name) + "$").collect()
}

/// Each `NAME=VALUE,VALUE`. JMH gives such values to every benchmark that has the parameter, so they are left
/// out unless each of the `selected` cases' benchmarks has been seen to take them.
fn params(slower: &[Slower<'_>], selected: &[&Identity]) -> Vec<String> {
    let wanted: BTreeSet<(&str, &str)> = slower.iter().flat_map(|each| each.id.params.iter()).collect();
    let mut assignments = Vec::new();
    for (name, pairs) in group_by(wanted, |(name, _)| *name) {
        let values: Vec<&str> = pairs.into_iter().map(|(_, value)| value).collect();
        let with_param = selected.iter().filter(|id| id.params.get(name).is_some());
        let suit_all = group_by(with_param, |id| &id.benchmark).values().all(|cases| {
            let taken: OrderedSet<&str> = cases.iter().filter_map(|id| id.params.get(name)).collect();
            values.iter().all(|value| taken.contains(value))
        });
        let can_be_given = |value: &&str| Params::can_be_chosen(value) && !Params::is_blank(value);
        if suit_all && is_name(name) && values.iter().all(can_be_given) {
            assignments.push(format!("{name}={}", with_commas(values)));
        }
    }
    assignments
}

impl Naming {
    pub fn of(self, benchmark: &str) -> &str {
        let dots_kept = match self {
            Self::ClassAndMethod => 1,
            Self::Method => 0,
        };
        benchmark.rmatch_indices('.').nth(dots_kept).map_or(benchmark, |(dot, _)| &benchmark[dot + 1..])
    }
}

/// Whether this may be a name that Java or a profiler gave. A paste can have anything in the place of one.
fn is_name(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
    text.starts_with(is_letter) && text.chars().all(|letter| is_letter(letter) || ".-".contains(letter))
}

fn with_commas(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}
