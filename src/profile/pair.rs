//! Matches the profiles of the base with those of the candidate.
//!
//! A side may have been run under several profilers, and a flight recording holds both time and
//! allocation. Only profiles whose shares mean the same are compared with each other.

use super::shares::{BASE, CANDIDATE};
use super::summary::Summary;
use crate::model::{Entry, Profile, Quantity, Unit};
use crate::pairing::Cell;
use std::cmp::Reverse;

/// How often `-prof stack` samples by default. It does not say how many samples it took.
const STACK_SAMPLES_PER_SECOND: f64 = 100.0;

/// The number of samples assumed where nothing tells it. JMH warns of a perfasm report with fewer.
const ASSUMED_SAMPLES: f64 = 1000.0;

/// What one variant has for one case.
pub(crate) struct Side<'a> {
    /// The entries that hold its scores.
    pub runs: Vec<&'a Entry>,
    /// The entries that hold its profiles. A log does where the scores come from JSON.
    pub profiled: Vec<&'a Entry>,
}

impl<'a> From<&Cell<'a>> for Side<'a> {
    fn from(cell: &Cell<'a>) -> Self {
        Self {
            runs: cell.runs.clone(),
            profiled: cell.entries().filter(|entry| !entry.profiles.is_empty()).collect(),
        }
    }
}

impl<'a> Side<'a> {
    pub fn profiles(&self) -> impl Iterator<Item = &'a Profile> {
        self.profiled.iter().flat_map(|entry| &entry.profiles)
    }
}

/// What the same profiler saw on the base side and on the candidate side.
pub(super) struct Pair<'c, 'a> {
    pub sides: [&'c Side<'a>; 2],
    pub summaries: [Summary<'a>; 2],
}

impl<'c, 'a> Pair<'c, 'a> {
    /// The pairs that two sides have, of time or of allocation. Those that tell most come first.
    pub fn all(base: &'c Side<'a>, candidate: &'c Side<'a>) -> Vec<Self> {
        let [of_base, mut of_candidate] = [base, candidate].map(|side| Summary::all(side.profiles()));
        let mut pairs = Vec::new();
        for summary in of_base.into_iter().filter(|summary| summary.quantity() != Quantity::Other) {
            // perf samples `cycles` on one machine and `cpu-clock` on another, and both are time.
            let same_events = of_candidate.iter().position(|other| other.has_events(&summary.events));
            let place =
                same_events.or_else(|| of_candidate.iter().position(|other| is_comparable(&summary, other)));
            if let Some(place) = place {
                pairs.push(Self {
                    sides: [base, candidate],
                    summaries: [summary, of_candidate.remove(place)],
                });
            }
        }
        pairs.sort_by_key(|pair| {
            let summary = &pair.summaries[BASE];
            (pair.quantity() != Quantity::Time, Reverse((summary.samples().is_some(), summary.has_stacks())))
        });
        pairs
    }

    pub fn quantity(&self) -> Quantity {
        self.summaries[BASE].quantity()
    }

    /// How many samples each side took.
    pub fn samples(&self) -> [f64; 2] {
        [BASE, CANDIDATE].map(|side| match self.summaries[side].samples() {
            Some(count) => count as f64,
            None if self.summaries[side].has_stacks() => samples_of_stack_profiler(self.sides[side]),
            None => ASSUMED_SAMPLES,
        })
    }
}

/// Whether two profilers' shares of a method mean the same. Those of `-prof stack` are too biased to
/// stand beside another's, and it is the one with stacks that counts no samples.
fn is_comparable(a: &Summary<'_>, b: &Summary<'_>) -> bool {
    a.quantity() == b.quantity()
        && a.has_stacks() == b.has_stacks()
        && (!a.has_stacks() || a.samples().zip(b.samples()).is_some())
}

/// It samples every thread of the benchmark throughout the measurement iterations of all forks.
fn samples_of_stack_profiler(side: &Side<'_>) -> f64 {
    let seconds: Option<f64> = side.profiled.iter().map(|entry| measured_thread_seconds(entry)).sum();
    seconds.map_or(ASSUMED_SAMPLES, |seconds| (seconds * STACK_SAMPLES_PER_SECOND).max(1.0))
}

fn measured_thread_seconds(entry: &Entry) -> Option<f64> {
    let setting: Vec<&str> = entry.environment.as_ref()?.measurement.as_ref()?.split([' ', ',']).collect();
    let [iterations, "x", length, unit, ..] = setting[..] else { return None };
    let seconds = length.parse::<f64>().ok()? * Unit::parse(unit).factor_to(&Unit::parse("s"))?;
    let forks = entry.primary.as_ref()?.fork_count.unwrap_or(1).max(1);
    Some(
        iterations.parse::<f64>().ok()?
            * seconds
            * f64::from(forks)
            * f64::from(entry.id.threads.unwrap_or(1)),
    )
}
