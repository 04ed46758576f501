//! What was found in a history: the data that every format of the report renders.
//!
//! A run is always an index into [`Findings::runs`], and a track one into [`Findings::tracks`].

use super::{HistoryRun, Order, Series};
use crate::compare::{Interval, Outcome, Verdict};
use crate::group::{OrderedMap, OrderedSet};
use crate::model::{Direction, Note};
use crate::policy::Limit;
use crate::stats::series::{Kept, Shift, Step};
use std::sync::Arc;

pub(crate) struct Findings {
    pub runs: Vec<HistoryRun>,
    pub order: Order,
    /// The name of each suite, where there are several.
    pub suites: Vec<Option<String>>,
    pub tracks: Vec<Track>,
    /// What is above its limit today, the worst first.
    pub standing: Vec<Standing>,
    /// The tracks that no longer run, the latest to go first. Each has how it stood then, if above its limit.
    pub vanished: Vec<(usize, Option<Standing>)>,
    /// The gravest first.
    pub events: Vec<Event>,
    /// Changes that came gradually, the worst first. Each spans the runs of its `range`.
    pub drifts: Vec<Change>,
    /// Steps that the history is too short to prove, the worst first.
    pub possible_steps: Vec<Change>,
    /// The shortest history of these benchmarks in which any step can be proved.
    pub fewest_runs_for_a_step: usize,
    pub gate: Gate,
    /// Whether the gate's outcome decides the exit code.
    pub is_gate: bool,
    pub notes: Vec<Note>,
}

/// A series that the options select, with the terms on which it is judged.
pub(crate) struct Track {
    pub suite: usize,
    /// The run that each of the series' columns stands for.
    pub runs: Arc<[usize]>,
    pub series: Series,
    pub better: Direction,
    /// Whether it can fail the gate. A percentile or a total is only shown.
    pub is_gated: bool,
    pub limit: Limit,
    pub may_be_missing: bool,
    /// The line that describes it, as pieces between two points of a run and a value.
    pub line: Vec<[(usize, f64); 2]>,
}

/// What a change is a change of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Track(usize),
    /// The typical benchmark of a suite.
    Suite(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub scope: Scope,
    /// The first run at the new level.
    pub run: usize,
    /// The last run that is surely at the old level, and the first that is surely at the new one.
    pub range: [usize; 2],
    /// The two levels in the track's unit, as on a typical machine. A suite has none.
    pub levels: Option<[f64; 2]>,
    pub overhead: Interval,
    pub limit: Limit,
    /// The overhead, less what the rounding of printed values could account for.
    pub beyond_rounding: f64,
    /// How much of it has not been undone since.
    pub kept: Kept,
    pub gravity: Gravity,
}

/// How a benchmark stands against the best level that it held for long. After 100, 200 and 135 us/op, it
/// stands 35% slower.
pub(crate) struct Standing {
    /// From that level to today's. Its run is the first since it last had that level.
    pub change: Change,
    /// The steps for the worse that it has taken since, and has not undone.
    pub steps: Vec<Change>,
}

/// The changes that came with one run, and so probably have one cause.
pub(crate) struct Event {
    pub run: usize,
    /// The gravest first.
    pub changes: Vec<Change>,
    pub setup: Vec<SetupChange>,
}

/// How much a change matters today, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gravity {
    /// It is part of what keeps its benchmark above the limit.
    SlowerStill,
    /// Still slower, but the benchmark is within its limit.
    WithinLimit,
    /// Slower until the benchmark vanished.
    NeverMended,
    /// Slower, but since undone.
    Past,
    Faster,
}

/// A difference in the JDK, the VM's options or JMH's settings between the runs before and after an event.
#[derive(serde::Serialize)]
pub(crate) struct SetupChange {
    pub what: &'static str,
    pub before: String,
    pub after: String,
}

/// The judgement on the latest runs.
pub(crate) struct Gate {
    pub outcome: Outcome,
    /// A row for each track that ran lately, and for each suite that can be judged. The gravest come first.
    pub rows: Vec<Row>,
    /// The changes behind the rows that are regressed, and behind those that are suspect.
    pub regressed: Option<Event>,
    pub suspect: Option<Event>,
    /// What is wrong with the latest run as a whole.
    pub incidents: Vec<String>,
    /// Why it cannot be known whether the latest runs passed.
    pub doubts: Vec<String>,
    /// How many runs with results the longest suite has.
    pub runs_measured: usize,
    /// The median of the benchmarks' `smallest_visible`; `None` if none of them can be judged.
    pub typical_visible: Option<f64>,
}

pub(crate) struct Row {
    pub scope: Scope,
    pub verdict: Verdict,
    pub fails: bool,
    /// How the latest runs differ from the level before them, where that can be said.
    pub change: Option<Change>,
    /// The shift behind that change, if it is a move to another level.
    pub(super) moved: Option<Shift>,
    /// Whether it is bad in only some of them, again and again.
    pub is_intermittent: bool,
    /// Whether it may have regressed, and nothing can tell. The gate then does not pass.
    pub is_doubtful: bool,
    /// Whether both of them are clearly worse, though by no more than the limit.
    pub is_tolerated: bool,
    /// The smallest overhead that would fail the gate if two runs had it.
    pub smallest_visible: Option<f64>,
}

impl Scope {
    pub fn track(self) -> Option<usize> {
        match self {
            Self::Track(index) => Some(index),
            Self::Suite(_) => None,
        }
    }
}

impl Row {
    pub fn needs_attention(&self) -> bool {
        self.fails
            || self.is_doubtful
            || matches!(self.verdict, Verdict::Failed | Verdict::Missing | Verdict::Suspect)
    }
}

impl Track {
    /// The last run in which it appears at all.
    pub fn last_run(&self) -> usize {
        self.runs[self.series.last_seen]
    }

    /// The values that it has, each with its run.
    pub fn points(&self) -> impl DoubleEndedIterator<Item = (usize, f64)> {
        let points = self.runs.iter().copied().zip(self.series.values.iter().copied());
        points.filter(|(_, value)| !value.is_nan())
    }

    /// The series as `stats` wants it: logarithms, of which the higher is the worse.
    pub(super) fn costs(&self) -> Vec<f64> {
        // Less than a byte is JMH's own allocation, and a step from there to 16 B/op must be seen.
        let is_allocation = self.series.unit.as_ref().is_some_and(|unit| unit.is_bytes_per_op());
        let values =
            self.series.values.iter().map(|&value| if is_allocation && value < 1.0 { 1.0 } else { value });
        values.map(|value| if value > 0.0 { self.better.sign() * value.ln() } else { f64::NAN }).collect()
    }

    pub(super) fn value_of(&self, cost: f64) -> f64 {
        (self.better.sign() * cost).exp()
    }
}

/// What turns the columns and the costs of `stats` back into runs and values.
#[derive(Clone, Copy)]
pub(super) struct Scale<'a> {
    pub scope: Scope,
    pub runs: &'a [usize],
    pub limit: Limit,
    pub track: Option<&'a Track>,
}

impl<'a> Scale<'a> {
    pub fn of_track(index: usize, track: &'a Track) -> Self {
        Self { scope: Scope::Track(index), runs: &track.runs, limit: track.limit, track: Some(track) }
    }

    /// A change in `column` that lies between the two columns of `range`.
    pub fn change(&self, column: usize, range: [usize; 2], shift: Shift) -> Change {
        let ends = [range[0], range[1].max(column)];
        let rounding =
            self.track.map_or(0.0, |track| ends.iter().map(|&end| track.series.rounding(end)).sum());
        let margin = shift.margin + rounding;
        let [estimate, low, high] = [0.0, -margin, margin].map(|offset| (shift.size() + offset).exp_m1());
        let beyond_rounding = (shift.size().abs() - rounding).max(0.0).copysign(shift.size()).exp_m1();
        let gravity = match estimate > 0.0 {
            true if beyond_rounding > self.limit.fraction => Gravity::SlowerStill,
            true => Gravity::WithinLimit,
            false => Gravity::Faster,
        };
        Change {
            scope: self.scope,
            run: self.runs[column],
            range: range.map(|column| self.runs[column]),
            levels: self.track.map(|track| [shift.before, shift.after].map(|cost| track.value_of(cost))),
            overhead: Interval { estimate, low: Some(low), high: Some(high) },
            limit: self.limit,
            beyond_rounding,
            kept: Kept::All,
            gravity,
        }
    }

    pub fn step(&self, step: &Step) -> Change {
        self.change(step.run, [step.plausible_runs.start() - 1, *step.plausible_runs.end()], step.shift)
    }
}

impl Change {
    pub fn is_worse(&self) -> bool {
        self.overhead.estimate > 0.0
    }

    pub fn exceeds_limit(&self) -> bool {
        self.beyond_rounding > self.limit.fraction
    }

    /// Whether it has not been undone since, and its benchmark still runs.
    pub fn is_in_effect(&self) -> bool {
        self.kept != Kept::Nothing && self.gravity != Gravity::NeverMended
    }

    /// Orders changes from the gravest, and those that are as grave from the largest.
    pub fn by_gravity(&self, other: &Self) -> std::cmp::Ordering {
        let [size, other_size] = [self, other].map(|change| change.overhead.estimate.ln_1p().abs());
        self.gravity.cmp(&other.gravity).then(other_size.total_cmp(&size))
    }
}

impl Event {
    pub fn gravest(&self) -> &Change {
        &self.changes[0]
    }

    /// The changes that are as grave as the gravest.
    pub fn all_gravest(&self) -> &[Change] {
        &self.changes[..self.changes.partition_point(|change| change.gravity == self.gravest().gravity)]
    }

    /// The last run that is surely before all of those, and the first that is surely after them.
    pub fn range(&self) -> [usize; 2] {
        let ranges = self.all_gravest().iter().map(|change| change.range);
        ranges.fold(self.gravest().range, |all, range| [all[0].min(range[0]), all[1].max(range[1])])
    }
}

impl Findings {
    /// How many benchmarks there are, however many metrics each has.
    pub fn benchmark_count(&self) -> usize {
        let subjects = self
            .tracks
            .iter()
            .map(|track| (track.suite, &track.series.subject.id, &track.series.subject.variant));
        OrderedSet::from_iter(subjects).len()
    }

    /// How each benchmark stands that was above its limit already before the regression of the latest runs.
    pub fn earlier_slowdowns(&self) -> impl Iterator<Item = &Change> {
        let latest = self.gate.regressed.iter().flat_map(|event| &event.changes);
        let latest: OrderedMap<Scope, &Change> = latest.map(|change| (change.scope, change)).collect();
        self.standing.iter().map(|standing| &standing.change).filter(move |today| {
            let suite = today.scope.track().map(|track| Scope::Suite(self.tracks[track].suite));
            let own_or_of_suite = latest.get(&today.scope).or_else(|| latest.get(&suite?));
            own_or_of_suite.is_none_or(|newest| {
                let before = (1.0 + today.overhead.estimate) / (1.0 + newest.overhead.estimate) - 1.0;
                today.run <= newest.range[0] && before > today.limit.fraction
            })
        })
    }

    /// Every step, in order of time.
    pub fn steps(&self) -> Vec<&Change> {
        let mut steps: Vec<&Change> = self.events.iter().flat_map(|event| &event.changes).collect();
        steps.sort_by_key(|step| step.run);
        steps
    }
}
