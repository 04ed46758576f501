//! What changed and when, in results that were measured night after night.
//!
//! A comparison knows the noise of each side from its forks. A history cannot use that: from one night
//! to the next a benchmark varies ten times more than JMH's error says, because the machine changes. So
//! only one score is kept of each result, and the noise is learned from the history itself.
//!
//! The work has three stages. [`read`] puts the runs in order and builds a [`History`], which has a
//! [`Series`] of values for each benchmark and metric. [`analysis`] applies the user's options and
//! hands the series to `stats::series`. What comes back is turned into [`Findings`]: steps grouped into
//! [events], the verdicts of the [gate] on the latest runs, and where each benchmark stands [today].
//! [`record`] adds a run to a directory.

mod analysis;
mod events;
mod findings;
mod gate;
mod read;
mod record;
mod selection;
mod today;

pub(crate) use analysis::analyse;
pub(crate) use findings::{Change, Event, Findings, Gravity, Row, Scope, SetupChange, Standing, Track};
pub(crate) use gate::RUNS_NEEDED;
pub(crate) use read::read;
pub(crate) use record::{Moment, Recording};

use crate::model::{Direction, Environment, Identity, Nmt, Note, Unit};
use jiff::SignedDuration;
use jiff::civil::DateTime;
use std::ops::Range;
use std::sync::Arc;

/// Jobs that measured one commit within this time did so in one night.
const ONE_NIGHT: SignedDuration = SignedDuration::from_hours(18);

/// Many runs, in order of time.
pub(crate) struct History {
    pub runs: Vec<HistoryRun>,
    pub order: Order,
    pub suites: Vec<Suite>,
    /// Why its latest run may not be the latest that was measured.
    pub doubts: Vec<String>,
    pub notes: Vec<Note>,
}

/// One execution of the benchmarks, such as a night's.
#[derive(Clone, Debug, Default)]
pub(crate) struct HistoryRun {
    pub label: String,
    pub time: Option<DateTime>,
    pub commit: Option<String>,
    /// A web page that shows the commit.
    pub url: Option<String>,
    /// Whether it may belong before or after a run beside it.
    pub is_order_unknown: bool,
}

impl HistoryRun {
    /// Whether both measured one commit at about one time or, where no commit is known, on one day.
    fn is_same_night(&self, other: &Self) -> bool {
        let times = self.time.zip(other.time);
        match (&self.commit, &other.commit) {
            (None, None) => times.is_some_and(|(a, b)| a.date() == b.date()),
            (a, b) => a == b && times.is_none_or(|(a, b)| a.duration_since(b).abs() < ONE_NIGHT),
        }
    }
}

/// How the runs were put in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Order {
    DatesInNames,
    RecordedDates,
    Natural,
    AsGiven,
}

/// Benchmarks that one job measures, and that therefore share a machine in each run.
pub(crate) struct Suite {
    pub name: Option<String>,
    /// Whether it was told from another by what its runs hold, and is not named by a `data.js`.
    pub is_inferred: bool,
    /// The runs in which it has results. A column is an index into these.
    pub runs: Arc<[usize]>,
    /// For each column, what is wrong with that run.
    pub flaws: Vec<Option<Flaw>>,
    /// The stretches of columns whose order is unknown.
    pub ties: Vec<Range<usize>>,
    /// Its latest run, if that has no results.
    pub lost_ending: Option<usize>,
    pub series: Vec<Series>,
}

/// Why a run that has results may lack some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    CutOff,
    /// Part of it could not be read, or has yet to be measured.
    Incomplete,
}

/// What a series measures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub id: Identity,
    /// What tells it from others of the same identity in one run, such as a variant of a run folder.
    pub variant: Option<String>,
    pub metric: Arc<str>,
}

/// One metric of one benchmark through the runs of its suite.
#[derive(Default)]
pub(crate) struct Series {
    pub subject: Subject,
    /// The latest unit, to which the earlier values were converted. `None` if it has only ever failed.
    pub unit: Option<Unit>,
    /// Which way is better, where the input says so and the unit does not.
    pub stated_direction: Option<Direction>,
    /// For each column; NaN where it has no usable value.
    pub values: Vec<f64>,
    /// The columns whose values were printed with few digits, each with how far its logarithm may be off.
    pub roundings: Vec<(usize, f64)>,
    /// The first column with each environment that it has had.
    pub environments: Vec<(usize, Arc<Environment>)>,
    /// The first and the last column in which it appears at all.
    pub first_seen: usize,
    pub last_seen: usize,
    /// Why it failed in the last of those, if it did.
    pub failure: Option<String>,
}

impl Series {
    /// The environment that it had in `column`, as far as is known.
    pub fn environment(&self, column: usize) -> Option<&Environment> {
        let begun = self.environments.partition_point(|(first, _)| *first <= column);
        self.environments[..begun].last().map(|(_, environment)| &**environment)
    }

    /// The NMT mode, where a flag in its latest run chose one.
    pub fn nmt_by_flag(&self) -> Option<Nmt> {
        let options = self.environments.last()?.1.vm_options.as_deref()?;
        options.contains(Nmt::FLAG).then(|| Nmt::of_options(options))
    }

    /// How far the logarithm of its value in `column` may be off.
    fn rounding(&self, column: usize) -> f64 {
        self.roundings
            .binary_search_by_key(&column, |(column, _)| *column)
            .map_or(0.0, |index| self.roundings[index].1)
    }
}
