//! What a comparison found: the data that every report format renders, and the shape of the JSON.

use super::Side;
use crate::model::{Direction, Environment, Identity, Nmt, Note, Unit};
use crate::policy::{By, Correction, FailOn, Limit, Sequential, TestKind};
use crate::profile::Shift;
use crate::stats::Test;
use serde::{Serialize, Serializer};
use std::sync::Arc;

/// What the data say of one benchmark in one variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The benchmark threw, or its VM died or was cut off, on either side.
    Failed,
    /// Significantly worse, and by more than the limit.
    Regressed,
    /// Only the base has a result.
    Missing,
    /// Worse by more than the limit, and significant only by a weaker test: measure more forks.
    Suspect,
    /// Significantly better, and by more than the threshold.
    Improved,
    /// A side has no usable error, or the metric is only shown.
    Untested,
    /// Only the candidate has a result.
    Added,
    /// The data cannot rule out an overhead above the limit.
    Inconclusive,
    /// The whole interval is within the limit.
    Ok,
}

impl Verdict {
    /// The verdict's name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Regressed => "regressed",
            Self::Missing => "missing",
            Self::Suspect => "suspect",
            Self::Improved => "improved",
            Self::Untested => "untested",
            Self::Added => "added",
            Self::Inconclusive => "inconclusive",
            Self::Ok => "ok",
        }
    }
}

/// What the gate makes of all the verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Something was tested, and nothing fails.
    Passed,
    /// A row, the overall overhead or a cut-off run fails.
    Failed,
    /// Nothing fails, but nothing could be tested or the measurement is unfinished.
    Undecided,
}

/// An estimate with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The best estimate. As an overhead it is a fraction, and positive is always worse.
    pub estimate: f64,
    /// The lower end; `None` where there was no test.
    pub low: Option<f64>,
    /// The upper end; `None` where there was no test.
    pub high: Option<f64>,
}

/// A test, with its p adjusted for the other rows.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Significance {
    pub t: f64,
    pub df: f64,
    pub p: f64,
    pub p_adjusted: f64,
}

impl From<Test> for Significance {
    fn from(Test { t, df, p }: Test) -> Self {
        // JSON has no infinity.
        Self { t: t.clamp(f64::MIN, f64::MAX), df, p, p_adjusted: p }
    }
}

/// The benchmark that a row is about.
#[derive(Debug, Serialize)]
pub(crate) struct Subject {
    #[serde(flatten)]
    pub id: Identity,
    pub nmt: Option<Nmt>,
    pub setup: Option<String>,
}

/// One metric of one benchmark in one variant, against the baseline.
#[derive(Debug, Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub(crate) subject: Arc<Subject>,
    pub(crate) metric: Arc<str>,
    pub(crate) variant: Arc<str>,
    pub(crate) unit: Option<Unit>,
    /// `None` for a metric that is only shown.
    pub(crate) better: Option<Direction>,
    pub(crate) base: Option<Arc<Side>>,
    pub(crate) candidate: Option<Arc<Side>>,
    /// Under `--against`, the earlier base and candidate.
    pub(crate) earlier: Option<Earlier>,
    pub(crate) change: Option<f64>,
    pub(crate) overhead: Option<Interval>,
    /// In place of the overhead where a mean is zero: how much worse, in the unit.
    pub(crate) difference: Option<Interval>,
    pub(crate) welch: Option<Significance>,
    pub(crate) pooled: Option<Significance>,
    #[serde(flatten, serialize_with = "limit")]
    pub(crate) limit: Limit,
    pub(crate) verdict: Verdict,
    pub(crate) fails: bool,
    /// Whether a sequential test would measure on.
    pub(crate) undecided: bool,
    pub(crate) forks_needed: Option<usize>,
    pub(crate) causes: Vec<Shift>,
    pub(crate) notes: Vec<Note>,
}

fn limit<S: Serializer>(limit: &Limit, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields {
        limit: f64,
        limit_kind: &'static str,
        limit_rule: Option<usize>,
    }
    Fields { limit: limit.fraction, limit_kind: limit.kind(), limit_rule: limit.rule }.serialize(out)
}

#[derive(Debug, Serialize)]
pub(crate) struct Earlier {
    pub base: Option<Arc<Side>>,
    pub candidate: Option<Arc<Side>>,
}

impl Comparison {
    /// The benchmark's name, less any part that names its variant.
    pub fn benchmark(&self) -> &str {
        &self.subject.id.benchmark
    }

    /// The benchmark's parameters, sorted by name.
    pub fn params(&self) -> impl Iterator<Item = (&str, &str)> {
        self.subject.id.params.iter()
    }

    /// JMH's mode: `thrpt`, `avgt`, `sample` or `ss`.
    pub fn mode(&self) -> &str {
        self.subject.id.mode.name()
    }

    /// The number of threads, where the input records it.
    pub fn threads(&self) -> Option<u32> {
        self.subject.id.threads
    }

    /// `score`, or the name of a secondary metric.
    pub fn metric(&self) -> &str {
        &self.metric
    }

    /// The variant that is compared with the baseline.
    pub fn variant(&self) -> &str {
        &self.variant
    }

    /// How much more the variant costs; `None` where a side is absent or zero.
    pub fn overhead(&self) -> Option<Interval> {
        self.overhead
    }

    /// What the data say.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether this row fails the gate.
    pub fn fails(&self) -> bool {
        self.fails
    }

    /// Remarks on this row.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// How many forks both sides have: known, given or assumed.
    pub(crate) fn forks(&self) -> usize {
        let forks = |side: &Option<Arc<Side>>| side.as_ref().map_or(0, |side| side.forks_used as usize);
        forks(&self.base).min(forks(&self.candidate))
    }

    /// Whether it is an allocation whose sides are less than 1 B/op apart, which is the harness's own noise.
    pub(crate) fn is_within_a_byte(&self) -> bool {
        let score = |side: &Option<Arc<Side>>| side.as_ref()?.score;
        let is_near = score(&self.base)
            .zip(score(&self.candidate))
            .is_some_and(|(base, candidate)| (candidate - base).abs() < 1.0);
        is_near && self.earlier.is_none() && self.unit.as_ref().is_some_and(Unit::is_bytes_per_op)
    }

    /// The test that decides.
    pub(crate) fn test(&self, kind: TestKind) -> Option<Significance> {
        self.pooled.filter(|_| kind == TestKind::Pooled).or(self.welch)
    }
}

/// One variant over the one before it, such as NMT detail over summary. Steps only inform.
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
#[derive(Debug, Serialize)]
pub(crate) struct Overall {
    pub variant: Arc<str>,
    /// How many rows it is the mean of.
    pub rows: usize,
    pub overhead: Interval,
    #[serde(flatten, serialize_with = "limit")]
    pub limit: Limit,
    pub verdict: Verdict,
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

#[derive(Debug, Serialize)]
pub(crate) struct Settings {
    #[serde(serialize_with = "display")]
    pub by: By,
    pub alpha: f64,
    pub threshold: f64,
    pub test: TestKind,
    pub correction: Correction,
    pub fork_noise: f64,
    pub fail_on: Vec<FailOn>,
    pub against: bool,
    /// Where forks were measured in rounds: the test is paired, and this replaces the correction.
    pub sequential: Option<Sequential>,
}

fn display<S: Serializer>(by: &By, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(by)
}

/// The verdicts of one comparison of inputs. [`render`](Self::render) gives it in any format.
#[derive(Debug, Serialize)]
pub struct Report {
    pub(crate) schema: u32,
    pub(crate) baseline: Arc<str>,
    pub(crate) variants: Vec<Arc<str>>,
    pub(crate) passed: bool,
    pub(crate) outcome: Outcome,
    pub(crate) settings: Settings,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) steps: Vec<Step>,
    pub(crate) overall: Vec<Overall>,
    /// What went wrong outside any row, and fails the gate as a failed row does.
    pub(crate) incidents: Vec<String>,
    /// Whether a `run` was stopped before it was done.
    pub(crate) unfinished: bool,
    pub(crate) blind_spot: Option<BlindSpot>,
    /// Indexed by each side's `environment`.
    pub(crate) environments: Vec<Arc<Environment>>,
    pub(crate) notes: Vec<Note>,
    /// Whether the outcome is announced as a gate's, or the findings only described.
    #[serde(skip)]
    pub(crate) is_gate: bool,
}

impl Report {
    /// The gate's verdict.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether the outcome is [`Outcome::Passed`].
    pub fn passed(&self) -> bool {
        self.passed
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
        self.overall.iter().find(|own| &*own.variant == variant).map(|own| (own.overhead, own.verdict))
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
