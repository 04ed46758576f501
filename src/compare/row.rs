//! One row of a report: one metric of one case in one variant, against the baseline.

use super::sample::Sample;
use super::values::{AllocationChange, Basis, HARNESS_NOISE, Interval, Significance, Subject, Verdict};
use crate::model::{Direction, Note, NoteCode, Stage, Unit};
use crate::policy::{Limit, TestKind};
use crate::profile::Explanation;
use std::sync::Arc;

/// One metric of one benchmark in one variant, against the baseline.
#[derive(Debug)]
pub struct Comparison {
    pub(crate) subject: Arc<Subject>,
    pub(crate) metric: Arc<str>,
    pub(crate) variant: Arc<str>,
    pub(crate) unit: Option<Unit>,
    /// `None` for a metric that is only shown.
    pub(crate) better: Option<Direction>,
    pub(crate) base: Option<Arc<Sample>>,
    pub(crate) candidate: Option<Arc<Sample>>,
    /// Under `--against`, the earlier base and candidate.
    pub(crate) earlier: Option<Earlier>,
    pub(crate) change: Option<f64>,
    pub(crate) overhead: Option<Interval>,
    /// In place of the overhead where a mean is zero: how much worse, in the unit.
    pub(crate) difference: Option<Interval>,
    pub(crate) basis: Basis,
    pub(crate) welch: Option<Significance>,
    pub(crate) pooled: Option<Significance>,
    pub(crate) limit: Limit,
    pub(crate) verdict: Verdict,
    pub(crate) fails: bool,
    /// Whether it does not fail the gate, but looks too bad for the gate to pass.
    pub(crate) stops_pass: bool,
    /// Whether a run would measure on for its sake.
    pub(crate) undecided: bool,
    /// The forks that a run's figures come from.
    pub(crate) stage: Option<Stage>,
    /// Whether its short forks raise a doubt that only long ones can settle.
    pub(crate) needs_confirming: bool,
    pub(crate) forks_needed: Option<usize>,
    pub(crate) explanation: Explanation,
    /// The changed method or class that a probe of its benchmark ran into.
    pub(crate) reached: Option<Arc<str>>,
    /// On a score's row: a clear change in allocation, where that was measured and not asked for.
    pub(crate) allocation: Option<AllocationChange>,
    pub(crate) notes: Vec<Note>,
}

#[derive(Debug)]
pub(crate) struct Earlier {
    pub base: Option<Arc<Sample>>,
    pub candidate: Option<Arc<Sample>>,
}

impl Comparison {
    /// A row that has no samples and no verdict yet.
    pub(super) fn blank(subject: Arc<Subject>, metric: Arc<str>, variant: Arc<str>, limit: Limit) -> Self {
        Self {
            subject,
            metric,
            variant,
            unit: None,
            better: None,
            base: None,
            candidate: None,
            earlier: None,
            change: None,
            overhead: None,
            difference: None,
            basis: Basis::Mean,
            welch: None,
            pooled: None,
            limit,
            verdict: Verdict::Untested,
            fails: false,
            stops_pass: false,
            undecided: false,
            stage: None,
            needs_confirming: false,
            forks_needed: None,
            explanation: Explanation::default(),
            reached: None,
            allocation: None,
            notes: Vec::new(),
        }
    }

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

    /// The machine, JDK or other setting under which both sides were measured, where there are several.
    pub fn condition(&self) -> Option<&str> {
        self.subject.condition.as_deref()
    }

    /// The baseline's score, in [`unit`](Self::unit); `None` where the baseline has none.
    pub fn base_score(&self) -> Option<f64> {
        self.base.as_ref()?.score
    }

    /// The variant's score, in [`unit`](Self::unit); `None` where the variant has none.
    pub fn candidate_score(&self) -> Option<f64> {
        self.candidate.as_ref()?.score
    }

    /// The unit of both scores, such as `ns/op`; `None` where neither side has a result.
    pub fn unit(&self) -> Option<String> {
        self.unit.as_ref().map(Unit::to_string)
    }

    /// The p of Welch's test on forks, for this row alone; `None` where there was no test.
    pub fn p_value(&self) -> Option<f64> {
        self.welch.map(|test| test.p)
    }

    /// The same p, adjusted for the other rows and for a run's repeated looks. Unless the options choose
    /// the test `pooled`, this is the p that decides the verdict.
    pub fn adjusted_p_value(&self) -> Option<f64> {
        self.welch.map(|test| test.p_adjusted)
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
        let [base, candidate] =
            [&self.base, &self.candidate].map(|sample| sample.as_ref().map_or(0, |sample| sample.forks_used));
        base.min(candidate) as usize
    }

    /// Whether it is an allocation whose sides are less than 1 B/op apart, which is the harness's own noise.
    pub(crate) fn is_within_a_byte(&self) -> bool {
        let scores = self.base_score().zip(self.candidate_score());
        let is_near = scores.is_some_and(|(base, candidate)| (candidate - base).abs() < HARNESS_NOISE);
        is_near && self.earlier.is_none() && self.unit.as_ref().is_some_and(Unit::is_bytes_per_op)
    }

    pub(crate) fn has_only_short_forks(&self) -> bool {
        self.stage == Some(Stage::Screen)
    }

    /// Whether its sides ran different versions of the benchmark.
    pub(crate) fn ran_other_benchmarks(&self) -> bool {
        self.notes.iter().any(|note| note.kind() == NoteCode::OtherBenchmark)
    }

    /// An order for rows that regressed. One without an overhead rose from zero, and comes first.
    pub(crate) fn largest_overhead_first(a: &Self, b: &Self) -> std::cmp::Ordering {
        let [a, b] = [a, b].map(|row| row.overhead.map_or(f64::INFINITY, |overhead| overhead.estimate));
        b.total_cmp(&a)
    }

    /// The test that decides.
    pub(crate) fn test(&self, kind: TestKind) -> Option<Significance> {
        self.pooled.filter(|_| kind == TestKind::Pooled).or(self.welch)
    }
}
