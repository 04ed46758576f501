//! What a comparison found: the plain data that every report format renders.
//!
//! Those that derive `Serialize` are part of the JSON, so scripts depend on the names of their fields.

use super::row::Comparison;
use super::values::{Interval, Significance, Subject, Verdict};
use crate::model::{Environment, Identity, Note, SCORE, Selection, StoppingRule};
use crate::policy::{By, Correction, FailOn, Limit, Options, TestKind};
use serde::Serialize;
use std::sync::Arc;

/// What the gate makes of all the verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing fails, and nothing is in doubt.
    Passed,
    /// A row, the overall overhead or a cut-off run fails.
    Failed,
    /// Nothing fails, but a pass would rest on a guess.
    Undecided,
}

/// Why a gate that nothing fails does not pass.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Doubt {
    /// Some rows look too bad to pass, although no test has called them. Each says so itself.
    Rows,
    Unfinished,
    /// A run ended before it had looked at every row.
    Unseen,
    /// Something in the input may have been a result, and was not compared.
    Unread,
    NothingTested,
    /// The base was only assumed, and the gate would not pass with this variant in its place.
    BaseAssumed(Arc<str>),
}

/// One variant over the one before it, such as NMT detail over summary. A step never fails the gate.
#[derive(Debug, Serialize)]
pub(crate) struct Step {
    #[serde(flatten)]
    pub subject: Arc<Subject>,
    pub metric: Arc<str>,
    pub from: Arc<str>,
    pub variant: Arc<str>,
    pub overhead: Interval,
    pub welch: Significance,
}

/// The geometric mean of a variant's overheads.
#[derive(Debug)]
pub(crate) struct Overall {
    pub variant: Arc<str>,
    /// How many rows it is the mean of.
    pub rows: usize,
    pub overhead: Interval,
    pub limit: Limit,
    pub verdict: Verdict,
}

/// What changes between the two rows of a [`Growth`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Across {
    Jdk,
    Threads,
}

/// How a variant's overhead changed from one JDK, or one number of threads, to another.
#[derive(Debug)]
pub(crate) struct Growth {
    /// The number of its series. The rows of a series differ in nothing but what it is `across`.
    pub series: usize,
    /// Of the later row.
    pub subject: Arc<Subject>,
    pub metric: Arc<str>,
    pub variant: Arc<str>,
    pub across: Across,
    /// The two JDKs' labels, or the two numbers of threads.
    pub from: String,
    pub to: String,
    /// The overheads of the two rows. `nmt.own` has none, and its growth is that of the memory itself.
    pub overheads: [Option<Interval>; 2],
    /// The later cost ratio over the earlier, less one: from +50% to +80% is a growth of +20%.
    pub growth: Interval,
    pub welch: Significance,
    /// `Regressed` where it surely grew by more than the threshold, and `Improved` where it shrank.
    pub verdict: Verdict,
    pub fails: bool,
    /// Whether a run would measure on for its sake.
    pub undecided: bool,
}

/// How large a regression may hide in the rows that were tested and do not fail.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct BlindSpot {
    /// The median of the intervals' upper ends.
    pub typical: f64,
    pub largest: f64,
    /// The index of the row with the largest.
    pub row: usize,
}

impl BlindSpot {
    pub(super) fn of(rows: &[Comparison]) -> Option<Self> {
        let passing = rows.iter().enumerate().filter(|(_, row)| !row.fails && &*row.metric == SCORE);
        let mut ends: Vec<(f64, usize)> =
            passing.filter_map(|(index, row)| Some((row.overhead?.high?, index))).collect();
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(largest, row) = ends.last()?;
        Some(Self { typical: ends[ends.len() / 2].0, largest, row })
    }
}

/// The options that shaped the verdicts, as a report states them.
#[derive(Debug)]
pub(crate) struct Settings {
    pub by: By,
    pub alpha: f64,
    pub threshold: f64,
    pub test: TestKind,
    pub correction: Correction,
    pub fork_noise: f64,
    pub fail_on: Vec<FailOn>,
    /// Whether the rows are about the growth of each overhead since the inputs of `--against`.
    pub against: bool,
    /// The rule of the run that measured the results. It takes the place of the correction.
    pub sequential: Option<StoppingRule>,
}

impl Settings {
    pub(super) fn new(by: By, options: &Options, against: bool, sequential: Option<StoppingRule>) -> Self {
        let Options { alpha, threshold, test, correction, fork_noise, .. } = *options;
        Self {
            by,
            alpha,
            threshold,
            test,
            correction,
            fork_noise,
            fail_on: options.fail_on.clone(),
            against,
            sequential,
        }
    }
}

/// The verdicts of one comparison of inputs. [`render`](Self::render) gives it in any format.
#[derive(Debug)]
pub struct Report {
    pub(crate) baseline: Arc<str>,
    pub(crate) variants: Vec<Arc<str>>,
    pub(crate) outcome: Outcome,
    /// Empty unless the outcome is undecided.
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) settings: Settings,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) steps: Vec<Step>,
    pub(crate) overall: Vec<Overall>,
    pub(crate) growth: Vec<Growth>,
    /// What went wrong outside any row, and fails the gate as a failed row does.
    pub(crate) incidents: Vec<String>,
    /// Whether a `run` was stopped before it was done.
    pub(crate) unfinished: bool,
    /// The cases that it never came to.
    pub(crate) unreached: Vec<Identity>,
    /// Where a `run` measured only the cases that the change can reach.
    pub(crate) selection: Option<Selection>,
    pub(crate) blind_spot: Option<BlindSpot>,
    /// Indexed by each sample's `environment`.
    pub(crate) environments: Vec<Arc<Environment>>,
    pub(crate) notes: Vec<Note>,
    /// Whether the outcome is announced as a gate's, or the findings only described.
    pub(crate) is_gate: bool,
    /// A command that would find out more about a regression, where the caller knows one. It is quoted
    /// for a shell.
    pub(crate) next_command: Option<String>,
}

impl Report {
    /// The cases that a run left out, because they run none of the change.
    pub(crate) fn unaffected(&self) -> &[Identity] {
        self.selection.as_ref().map_or(&[], |selection| &selection.unaffected)
    }

    /// The gate's verdict.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether the outcome is [`Outcome::Passed`].
    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    /// The variant that the others are compared with.
    pub fn baseline(&self) -> &str {
        &self.baseline
    }

    /// A row for each benchmark, metric and variant.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// A variant's mean overhead over all benchmarks. It can fail the gate where no row does.
    pub fn overall(&self, variant: &str) -> Option<(Interval, Verdict)> {
        self.overall.iter().find(|mean| &*mean.variant == variant).map(|mean| (mean.overhead, mean.verdict))
    }

    /// What went wrong outside any row, such as a log that was cut off. It fails the gate as a failed row does.
    pub fn incidents(&self) -> &[String] {
        &self.incidents
    }

    /// Remarks on the inputs and the options.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}
