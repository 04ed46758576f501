//! Sorts the runs of one suite into the jobs that measured them.
//!
//! A CI matrix writes a run for each JDK or each shard, night after night, and nothing need say so. Taken for
//! one series, each shard would lose the other's benchmarks, and two JDKs would be noise. So each run joins the
//! *strand* whose latest run measured most of the same things in the same way. A new JDK or a renamed package
//! also begins a strand, but there the old one ends. So strands are jobs of their own only where they run side
//! by side, and are otherwise joined end to end.

use super::ledger::{Ledger, RunColumn};
use super::results::{Setups, feature_release};
use crate::group::OrderedSet;
use crate::model::Environment;
use std::collections::BTreeSet;

/// How many of the latest strands a run is compared with. GitHub allows as many jobs in a matrix.
const MOST_SIDE_BY_SIDE: usize = 256;

/// Strands run side by side if one was interrupted by the other this often. Once is a change that was undone.
const FEWEST_TURNS: usize = 2;

/// The runs that one job measured, as indices of the ledger's columns.
pub(super) struct CiJob {
    /// What tells it from the others, if there are any.
    pub name: Option<String>,
    pub columns: Vec<usize>,
}

/// The benchmarks of a run, in order of their numbers. Each has the number of its setup, if that is known.
type Measured = Vec<(usize, Option<usize>)>;

struct Strand<'a> {
    tag: &'a str,
    columns: BTreeSet<usize>,
    latest: Measured,
}

pub(super) fn jobs(ledger: &Ledger<'_>) -> Vec<CiJob> {
    let mut jobs: Vec<Strand<'_>> = Vec::new();
    for strand in strands(ledger) {
        let open = (0..jobs.len()).rev().take(MOST_SIDE_BY_SIDE);
        let continued =
            open.filter(|&job| !strand.runs_beside(&jobs[job], &ledger.columns)).max_by_key(|&index| {
                let job = &jobs[index];
                (shared(&job.latest, &strand.latest, |_, _| true), job.tag == strand.tag, job.columns.last())
            });
        match continued.map(|index| &mut jobs[index]) {
            Some(job) => {
                if strand.columns.last() > job.columns.last() {
                    (job.tag, job.latest) = (strand.tag, strand.latest);
                }
                job.columns.extend(strand.columns);
            }
            None => jobs.push(strand),
        }
    }
    let names = names(&jobs, ledger);
    jobs.into_iter()
        .zip(names)
        .map(|(job, name)| CiJob { name, columns: job.columns.into_iter().collect() })
        .collect()
}

/// The strands, in the order in which they began.
fn strands<'a>(ledger: &Ledger<'a>) -> Vec<Strand<'a>> {
    let (mut strands, mut recent): (Vec<Strand<'a>>, Vec<usize>) = (Vec::new(), Vec::new());
    for (index, latest) in measured(ledger).enumerate() {
        let tag = ledger.columns[index].source.job.as_str();
        let likeness = |strand: &Strand<'_>| {
            let alike = shared(&strand.latest, &latest, |a, b| a.zip(b).is_none_or(|(a, b)| a == b));
            (2 * alike > latest.len().min(strand.latest.len())).then_some((alike, strand.columns.len()))
        };
        let candidates = (0..recent.len()).filter(|&place| strands[recent[place]].tag == tag);
        let best = candidates.filter_map(|place| Some((likeness(&strands[recent[place]])?, place))).max();
        let strand = best.map_or(strands.len(), |(_, place)| recent.remove(place));
        if strand == strands.len() {
            strands.push(Strand { tag, columns: BTreeSet::new(), latest: Vec::new() });
        }
        strands[strand].columns.insert(index);
        strands[strand].latest = latest;
        recent.push(strand);
        recent.drain(..recent.len().saturating_sub(MOST_SIDE_BY_SIDE));
    }
    strands
}

/// What each column measured. A benchmark goes by as much of its name as a table keeps.
fn measured<'a>(ledger: &'a Ledger<'_>) -> impl Iterator<Item = Measured> + 'a {
    let (mut benchmarks, mut environments, mut setups) =
        (OrderedSet::default(), OrderedSet::default(), OrderedSet::default());
    let benchmark_of: Vec<usize> = (ledger.subjects.iter())
        .map(|subject| {
            let class_and_method = Vec::from_iter(subject.id.benchmark.rsplit('.').take(2));
            benchmarks
                .insert_full((
                    class_and_method,
                    subject.id.params.loose(),
                    subject.id.mode,
                    &subject.variant,
                    &subject.metric,
                ))
                .0
        })
        .collect();
    let environment_of: Vec<usize> = (ledger.kinds.iter())
        .map(|kind| {
            let environment = kind.environment.as_deref();
            let jdk = environment.and_then(|environment| environment.jdk.as_deref()).map(feature_release);
            let vm = environment.and_then(|environment| environment.vm_name_and_version().0);
            environments
                .insert_full((jdk, vm, environment.and_then(|environment| environment.vm_options.as_deref())))
                .0
        })
        .collect();
    ledger.columns.iter().map(move |column| {
        let cells = column.cells.iter().map(|cell| {
            let (subject, kind) = (cell.subject as usize, cell.kind as usize);
            let setup = (environment_of[kind], ledger.subjects[subject].id.threads);
            (benchmark_of[subject], (!ledger.kinds[kind].is_vague).then(|| setups.insert_full(setup).0))
        });
        let mut measured: Measured = cells.collect();
        measured.sort_unstable();
        measured
    })
}

/// How many benchmarks both runs have, with setups that `are_alike`.
fn shared(
    one: &Measured,
    other: &Measured,
    are_alike: impl Fn(Option<usize>, Option<usize>) -> bool,
) -> usize {
    let (mut left, mut right, mut count) = (0, 0, 0);
    while let Some((a, b)) = one.get(left).zip(other.get(right)) {
        let is_match = a.0 == b.0 && are_alike(a.1, b.1);
        count += usize::from(is_match);
        left += usize::from(is_match || a < b);
        right += usize::from(is_match || a >= b);
    }
    count
}

impl Strand<'_> {
    /// Whether it takes turns with `job`, or mostly runs in the same nights.
    fn runs_beside(&self, job: &Self, columns: &[RunColumn<'_>]) -> bool {
        let pairs = self.columns.iter().zip(self.columns.iter().skip(1));
        let turns = pairs.filter(|&(&from, &to)| job.columns.range(from..to).next().is_some());
        let in_one_night = self.columns.iter().filter(|&&own| {
            let mut neighbours =
                job.columns.range(..own).next_back().into_iter().chain(job.columns.range(own..).next());
            neighbours.any(|&other| columns[own].source.run.is_same_night(&columns[other].source.run))
        });
        turns.take(FEWEST_TURNS).count() == FEWEST_TURNS || 2 * in_one_night.count() > self.columns.len()
    }
}

/// A job is named by the tag in its files' names, else by its JDK or VM options, else by its number.
fn names(jobs: &[Strand<'_>], ledger: &Ledger<'_>) -> Vec<Option<String>> {
    if jobs.len() < 2 {
        return vec![None];
    }
    let environment = |job: &Strand<'_>| -> Option<&Environment> {
        let first = ledger.columns[*job.columns.last()?].cells.first()?;
        ledger.kinds[first.kind as usize].environment.as_deref()
    };
    let setups = Setups::of(jobs.iter().filter_map(environment));
    let mut taken = OrderedSet::default();
    let names = jobs.iter().zip(1..).map(|(job, number)| {
        let tag = Some(job.tag.to_owned()).filter(|tag| !tag.is_empty());
        let mut choices =
            tag.into_iter().chain(environment(job).and_then(|environment| setups.name(environment)));
        choices.find(|name| taken.insert(name.clone())).or_else(|| Some(format!("job {number}")))
    });
    names.collect()
}
