//! The report as JSON, which is a promise to users' scripts.
//!
//! The types here are those whose JSON differs from their form in `compare`. The others are serialised as they are.
//! Fields may be added, together with their description in `docs/report.schema.json`, and never removed or renamed.

use crate::compare::{
    self, Across, AllocationChange, Basis, BlindSpot, Interval, Outcome, SCHEMA, Significance, Step, Subject,
    Verdict,
};
use crate::model::{Direction, Environment, Identity, Note, Stage, StoppingRule, Unit};
use crate::policy::{self, Correction, FailOn, TestKind};
use crate::profile::Shift;
use serde::{Serialize, Serializer};
use std::sync::Arc;

/// The text of any command's report.
pub(super) fn render(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("a report has only text keys") + "\n"
}

impl Serialize for compare::Report {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Report::from(self).serialize(out)
    }
}

impl Serialize for compare::Comparison {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Comparison::from(self).serialize(out)
    }
}

#[derive(Serialize)]
struct Report<'r> {
    schema: u32,
    baseline: &'r str,
    variants: &'r [Arc<str>],
    passed: bool,
    outcome: Outcome,
    doubts: Vec<&'static str>,
    settings: Settings<'r>,
    /// Each is converted as it is written, since a report can have hundreds of thousands.
    comparisons: &'r [compare::Comparison],
    steps: &'r [Step],
    overall: Vec<Overall<'r>>,
    growth: Vec<Growth<'r>>,
    incidents: &'r [String],
    unfinished: bool,
    unreached: &'r [Identity],
    unaffected: &'r [Identity],
    blind_spot: Option<BlindSpot>,
    environments: &'r [Arc<Environment>],
    notes: &'r [Note],
}

impl<'r> From<&'r compare::Report> for Report<'r> {
    fn from(report: &'r compare::Report) -> Self {
        let settings = &report.settings;
        Self {
            schema: SCHEMA,
            baseline: &report.baseline,
            variants: &report.variants,
            passed: report.passed(),
            outcome: report.outcome,
            doubts: report.doubts.iter().map(Into::into).collect(),
            settings: Settings {
                by: settings.by.to_string(),
                alpha: settings.alpha,
                threshold: settings.threshold,
                test: settings.test,
                correction: settings.correction,
                fork_noise: settings.fork_noise,
                fail_on: &settings.fail_on,
                against: settings.against,
                sequential: settings.sequential.as_ref().map(Sequential::from),
            },
            comparisons: &report.comparisons,
            steps: &report.steps,
            overall: report.overall.iter().map(Overall::from).collect(),
            growth: report.growth.iter().map(Growth::from).collect(),
            incidents: &report.incidents,
            unfinished: report.unfinished,
            unreached: &report.unreached,
            unaffected: report.unaffected(),
            blind_spot: report.blind_spot,
            environments: &report.environments,
            notes: &report.notes,
        }
    }
}

#[derive(Serialize)]
struct Settings<'r> {
    by: String,
    alpha: f64,
    threshold: f64,
    test: TestKind,
    correction: Correction,
    fork_noise: f64,
    fail_on: &'r [FailOn],
    against: bool,
    sequential: Option<Sequential>,
}

#[derive(Serialize)]
struct Sequential {
    max_forks: usize,
    comparisons: usize,
    rule: u8,
}

impl From<&StoppingRule> for Sequential {
    fn from(rule: &StoppingRule) -> Self {
        Self { max_forks: rule.max_forks, comparisons: rule.comparisons, rule: 2 }
    }
}

#[derive(Serialize)]
struct Comparison<'r> {
    #[serde(flatten)]
    subject: &'r Subject,
    metric: &'r str,
    variant: &'r str,
    unit: Option<&'r Unit>,
    better: Option<Direction>,
    #[serde(flatten)]
    sides: SamplesJson,
    earlier: Option<SamplesJson>,
    change: Option<f64>,
    overhead: Option<Interval>,
    basis: Basis,
    difference: Option<Interval>,
    welch: Option<Significance>,
    pooled: Option<Significance>,
    #[serde(flatten)]
    limit: Limit,
    verdict: Verdict,
    fails: bool,
    stops_pass: bool,
    undecided: bool,
    forks_needed: Option<usize>,
    stage: Option<Stage>,
    reached: Option<&'r str>,
    causes: &'r [Shift],
    allocation: Option<AllocationChange>,
    notes: &'r [Note],
}

impl<'r> From<&'r compare::Comparison> for Comparison<'r> {
    fn from(row: &'r compare::Comparison) -> Self {
        Self {
            subject: &row.subject,
            metric: &row.metric,
            variant: &row.variant,
            unit: row.unit.as_ref(),
            better: row.better,
            sides: SamplesJson::new(row.base.as_deref(), row.candidate.as_deref()),
            earlier: row
                .earlier
                .as_ref()
                .map(|earlier| SamplesJson::new(earlier.base.as_deref(), earlier.candidate.as_deref())),
            change: row.change,
            overhead: row.overhead,
            basis: row.basis,
            difference: row.difference,
            welch: row.welch,
            pooled: row.pooled,
            limit: Limit::from(row.limit),
            verdict: row.verdict,
            fails: row.fails,
            stops_pass: row.stops_pass,
            undecided: row.undecided,
            forks_needed: row.forks_needed,
            stage: row.stage,
            reached: row.reached.as_deref(),
            causes: &row.explanation.causes,
            allocation: row.allocation,
            notes: &row.notes,
        }
    }
}

#[derive(Serialize)]
struct SamplesJson {
    base: Option<SampleJson>,
    candidate: Option<SampleJson>,
}

impl SamplesJson {
    fn new(base: Option<&compare::Sample>, candidate: Option<&compare::Sample>) -> Self {
        Self { base: base.map(SampleJson::from), candidate: candidate.map(SampleJson::from) }
    }
}

#[derive(Serialize)]
struct SampleJson {
    score: Option<f64>,
    error: Option<f64>,
    count: Option<u64>,
    forks: Option<u32>,
    approximate: bool,
    geometric_mean: Option<f64>,
    environment: Option<usize>,
}

impl From<&compare::Sample> for SampleJson {
    fn from(sample: &compare::Sample) -> Self {
        let &compare::Sample { score, error, count, forks, approximate, geometric_mean, environment, .. } =
            sample;
        Self { score, error, count, forks, approximate, geometric_mean, environment }
    }
}

#[derive(Serialize)]
struct Limit {
    limit: f64,
    limit_kind: &'static str,
    limit_rule: Option<usize>,
}

impl From<policy::Limit> for Limit {
    fn from(limit: policy::Limit) -> Self {
        Self { limit: limit.fraction, limit_kind: limit.kind(), limit_rule: limit.rule }
    }
}

#[derive(Serialize)]
struct Overall<'r> {
    variant: &'r str,
    rows: usize,
    overhead: Interval,
    #[serde(flatten)]
    limit: Limit,
    verdict: Verdict,
}

impl<'r> From<&'r compare::Overall> for Overall<'r> {
    fn from(overall: &'r compare::Overall) -> Self {
        let &compare::Overall { rows, overhead, limit, verdict, .. } = overall;
        Self { variant: &overall.variant, rows, overhead, limit: Limit::from(limit), verdict }
    }
}

#[derive(Serialize)]
struct Growth<'r> {
    #[serde(flatten)]
    subject: &'r Subject,
    metric: &'r str,
    variant: &'r str,
    across: Across,
    from: &'r str,
    to: &'r str,
    overhead_from: Option<Interval>,
    overhead_to: Option<Interval>,
    growth: Interval,
    welch: Significance,
    verdict: Verdict,
    fails: bool,
    undecided: bool,
}

impl<'r> From<&'r compare::Growth> for Growth<'r> {
    fn from(growth: &'r compare::Growth) -> Self {
        Self {
            subject: &growth.subject,
            metric: &growth.metric,
            variant: &growth.variant,
            across: growth.across,
            from: &growth.from,
            to: &growth.to,
            overhead_from: growth.overheads[0],
            overhead_to: growth.overheads[1],
            growth: growth.growth,
            welch: growth.welch,
            verdict: growth.verdict,
            fails: growth.fails,
            undecided: growth.undecided,
        }
    }
}
