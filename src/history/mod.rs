//! What changed and when, in results that were measured night after night.
//!
//! A comparison knows the noise of each side from its forks. A history cannot use that: from one night
//! to the next a benchmark varies ten times more than JMH's error says, because the machine changes. So
//! only one score is kept of each result, and the noise is learned from the history itself.
//!
//! The work has three stages. [`read`] puts the runs in order and builds a [`History`], which has a
//! [`Series`] of values for each benchmark and metric. [`analysis`] applies the user's options and
//! hands the series to `stats::series`. What comes back is turned into [`Findings`]: steps grouped into
//! [events], and the verdicts of the [gate] on the latest runs. [`record`] adds a run to a directory.

mod analysis;
mod events;
mod findings;
mod gate;
mod read;
mod record;
mod selection;
mod table;

pub(crate) use analysis::analyse;
pub(crate) use findings::{Change, Event, Findings, Row, Scope, SetupChange, Standing, Track};
pub(crate) use gate::RUNS_NEEDED;
pub(crate) use read::read;
pub(crate) use record::{Moment, Recording};

use crate::model::{Direction, Environment, Identity, Note, Unit};
use jiff::civil::DateTime;
use std::sync::Arc;

/// Many runs, in order of time.
pub(crate) struct History {
    pub runs: Vec<Run>,
    pub order: Order,
    pub suites: Vec<Suite>,
    pub notes: Vec<Note>,
}

/// One execution of the benchmarks, such as a night's.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub label: String,
    pub time: Option<DateTime>,
    pub commit: Option<String>,
    /// A web page that shows the commit.
    pub url: Option<String>,
}

/// How the runs were put in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    DatesInNames,
    RecordedDates,
    Natural,
    AsGiven,
}

/// Benchmarks that one job measures, and that therefore share a machine in each run. Only `data.js` can
/// hold more than one suite.
pub(crate) struct Suite {
    pub name: Option<String>,
    /// The runs in which it has results. A column is an index into these.
    pub runs: Arc<[usize]>,
    /// For each column, what is wrong with that run.
    pub flaws: Vec<Option<Flaw>>,
    /// Its latest run and why that has no results, if it has none.
    pub lost_ending: Option<(usize, String)>,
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub id: Identity,
    /// What tells it from others of the same identity in one run, such as a variant of a run folder.
    pub variant: Option<String>,
    pub metric: Arc<str>,
}

/// One metric of one benchmark through the runs of its suite.
pub(crate) struct Series {
    pub subject: Subject,
    /// The latest unit, to which the earlier values were converted. `None` if it has only ever failed.
    pub unit: Option<Unit>,
    /// Which way is better, where the input says so and the unit does not.
    pub stated_direction: Option<Direction>,
    /// For each column; NaN where it has no usable value.
    pub values: Vec<f64>,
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
        self.environments.iter().rfind(|(first, _)| *first <= column).map(|(_, environment)| &**environment)
    }
}
