//! Groups steps into events, so that one commit which moved twelve benchmarks is one finding.
//!
//! Noise can place a step a run early or late. So a step joins the event of a nearby run if it could
//! have come with that run. Two clear steps on consecutive nights stay two events.

use super::findings::{Change, Event, Scope, SetupChange, Track};
use crate::group::{OrderedMap, group_by};
use crate::model::Environment;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many runs a step may be moved to join an event.
const REACH: usize = 2;

/// The events, the gravest first.
pub(super) fn group(steps: Vec<Change>, tracks: &[Track]) -> Vec<Event> {
    let mut by_run = group_by(steps, |step| step.run);
    // The run with the most steps goes first or, of several, the one whose step is placed most surely.
    let weight = |run: usize, steps: &[Change]| {
        (steps.len(), Reverse(steps.iter().map(|step| step.range[1] - step.range[0]).min()), Reverse(run))
    };
    let mut queue: BinaryHeap<_> = by_run.iter().map(|(&run, steps)| weight(run, steps)).collect();
    let mut events = Vec::new();
    while let Some(queued @ (_, _, Reverse(run))) = queue.pop() {
        let present = weight(run, &by_run[&run]);
        if present != queued {
            // Some of its steps have joined another event meanwhile.
            queue.extend((present.0 > 0).then_some(present));
            continue;
        }
        let mut members = Vec::new();
        for near in run.saturating_sub(REACH)..=run + REACH {
            let steps = by_run.get_mut(&near).into_iter();
            members
                .extend(steps.flat_map(|steps| steps.extract_if(.., |step| may_have_come_with(step, run))));
        }
        events.push(event(run, members, tracks));
    }
    events.sort_by(|a, b| a.gravest().by_gravity(b.gravest()));
    events
}

fn may_have_come_with(step: &Change, run: usize) -> bool {
    step.range[0] < run && run <= step.range[1]
}

/// An event of `changes`, of which there is at least one.
pub(super) fn event(run: usize, mut changes: Vec<Change>, tracks: &[Track]) -> Event {
    changes.sort_by(Change::by_gravity);
    let mut setup: OrderedMap<&str, SetupChange> = OrderedMap::default();
    for change in &changes {
        let track = match change.scope {
            Scope::Track(index) => Some(&tracks[index]),
            Scope::Suite(suite) => {
                tracks.iter().find(|track| track.suite == suite && environments(track, change).is_some())
            }
        };
        for difference in
            track.and_then(|track| environments(track, change)).into_iter().flat_map(differences)
        {
            setup.entry(difference.what).or_insert(difference);
        }
    }
    Event { run, changes, setup: setup.into_values().collect() }
}

/// The track's environment before and after `change`.
fn environments<'a>(track: &'a Track, change: &Change) -> Option<[&'a Environment; 2]> {
    let [before, after] =
        change.range.map(|run| track.series.environment(track.runs.binary_search(&run).ok()?));
    Some([before?, after?])
}

fn differences([before, after]: [&Environment; 2]) -> impl Iterator<Item = SetupChange> {
    let fields = before.fields().into_iter().zip(after.fields());
    fields.filter_map(move |((what, old), (_, new))| {
        // The VM's version repeats that of the JDK.
        let is_repeat =
            old == before.vm.as_deref() && before.jdk != after.jdk && old != before.jdk.as_deref();
        let (old, new) = old.zip(new).filter(|(old, new)| old != new && !is_repeat)?;
        Some(SetupChange { what, before: old.to_owned(), after: new.to_owned() })
    })
}
