//! What was found in a history: the data that every format of the report renders.
//!
//! A run is always an index into [`Findings::runs`], and a track one into [`Findings::tracks`].

use super::{Order, Run, Series};
use crate::compare::{Interval, Outcome, Verdict};
use crate::group::OrderedSet;
use crate::model::{Direction, Note};
use crate::policy::Limit;
use crate::stats::series::{Shift, Step};
use std::sync::Arc;

pub(crate) struct Findings {
    pub runs: Vec<Run>,
    pub order: Order,
    /// The name of each suite, where there are several.
    pub suites: Vec<Option<String>>,
    pub tracks: Vec<Track>,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Whether it has not been undone since, and its benchmark still runs.
    pub in_effect: bool,
}

/// The changes that came with one run, and so probably have one cause.
pub(crate) struct Event {
    pub run: usize,
    /// The gravest first. Its range stands for the event's.
    pub changes: Vec<Change>,
    pub setup: Vec<SetupChange>,
}

/// How much an event matters today, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    SlowerStill,
    /// Still slower, but by no more than the limit.
    WithinLimit,
    /// Slower, but since undone.
    Past,
    Faster,
}

/// A difference in the JDK, the VM's options or JMH's settings between the runs before and after an event.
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
        self.fails || matches!(self.verdict, Verdict::Failed | Verdict::Missing | Verdict::Suspect)
    }
}

impl Track {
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
        let [estimate, low, high] =
            [0.0, -shift.margin, shift.margin].map(|offset| (shift.size() + offset).exp_m1());
        Change {
            scope: self.scope,
            run: self.runs[column],
            range: range.map(|column| self.runs[column]),
            levels: self.track.map(|track| [shift.before, shift.after].map(|cost| track.value_of(cost))),
            overhead: Interval { estimate, low: Some(low), high: Some(high) },
            limit: self.limit,
            in_effect: true,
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
        self.overhead.estimate > self.limit.fraction
    }

    pub fn standing(&self) -> Standing {
        match (self.is_worse(), self.in_effect) {
            (false, _) => Standing::Faster,
            (true, false) => Standing::Past,
            (true, true) if self.exceeds_limit() => Standing::SlowerStill,
            (true, true) => Standing::WithinLimit,
        }
    }

    /// Orders changes from the gravest, and those of one standing from the largest.
    pub fn by_gravity(&self, other: &Self) -> std::cmp::Ordering {
        let [size, other_size] = [self, other].map(|change| change.overhead.estimate.ln_1p().abs());
        self.standing().cmp(&other.standing()).then(other_size.total_cmp(&size))
    }
}

impl Event {
    pub fn gravest(&self) -> &Change {
        &self.changes[0]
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

    /// Every step, in order of time.
    pub fn steps(&self) -> Vec<&Change> {
        let mut steps: Vec<&Change> = self.events.iter().flat_map(|event| &event.changes).collect();
        steps.sort_by_key(|step| step.run);
        steps
    }
}
