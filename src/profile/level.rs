//! What one operation costs on each side, according to the scores. Shares are shares of this.

use super::pair::Side;
use super::scale::Ratio;
use super::summary::Summary;
use crate::model::{Entry, Quantity, Unit};
use crate::stats::average;

/// JMH's metric for the bytes that an operation allocates. Older versions put a mark before it.
const ALLOCATION_METRIC: &str = "gc.alloc.rate.norm";

/// How far apart the scores of two forks are assumed to lie before any are seen, as a standard
/// deviation. It counts as one more fork, so that one or two that happen to agree prove little.
const ASSUMED_FORK_VARIATION: f64 = 0.1;

/// A regression that a verdict has established is taken to be this many standard deviations from none.
const CERTAINTY_OF_VERDICT: f64 = 5.0;

/// Where there are no scores, costs are given in percent of the base's whole.
const RELATIVE_UNIT: &str = "%";

/// The cost of an operation on the two sides.
pub(super) struct Levels {
    pub unit: Unit,
    pub base: f64,
    /// `None` where there are no scores.
    pub candidate: Option<f64>,
    /// `None` where there are no scores, and for allocation, whose totals are counted exactly.
    pub ratio: Option<Ratio>,
    /// Forks that were measured in rounds are averaged geometrically, as they are for the verdict.
    pub is_geometric: bool,
}

pub(super) fn is_allocation_metric(metric: &str) -> bool {
    metric.ends_with(ALLOCATION_METRIC)
}

impl Levels {
    /// `overhead` is the slowdown in time, where a verdict has established one.
    pub fn of(sides: [&Side<'_>; 2], summaries: [&Summary<'_>; 2], overhead: Option<f64>) -> Self {
        let measured = match summaries[0].quantity() {
            Quantity::Allocation => Self::of_allocation(sides, summaries),
            Quantity::Time | Quantity::Other => Self::of_time(sides, overhead),
        };
        measured.unwrap_or(Self {
            unit: Unit::parse(RELATIVE_UNIT),
            base: 100.0,
            candidate: None,
            ratio: None,
            is_geometric: false,
        })
    }

    fn of_allocation(sides: [&Side<'_>; 2], summaries: [&Summary<'_>; 2]) -> Option<Self> {
        let [base, candidate] = [0, 1].map(|side| bytes_per_op(sides[side], summaries[side]));
        Some(Self {
            unit: Unit::parse("B/op"),
            base: base?,
            candidate: Some(candidate?),
            ratio: None,
            is_geometric: false,
        })
    }

    fn of_time(sides: [&Side<'_>; 2], overhead: Option<f64>) -> Option<Self> {
        let unit = unit_of_time(sides[0].runs.first()?)?;
        let is_geometric = sides.iter().flat_map(|side| &side.runs).all(|run| run.round.is_some());
        let [base, candidate] = sides.map(|side| time(side, &unit, is_geometric));
        let ((base, base_variance), (candidate, candidate_variance)) = (base?, candidate?);
        let mut ratio = Ratio { log: (candidate / base).ln(), variance: base_variance + candidate_variance };
        if let Some(log) = overhead.map(f64::ln_1p).filter(|log| log.is_normal()) {
            ratio = Ratio { log, variance: ratio.variance.min((log / CERTAINTY_OF_VERDICT).powi(2)) };
        }
        Some(Self { unit, base, candidate: Some(candidate), ratio: Some(ratio), is_geometric })
    }
}

/// The forks of the verdict tell it if they ran with `-prof gc`, and else those that were profiled may.
fn bytes_per_op(side: &Side<'_>, summary: &Summary<'_>) -> Option<f64> {
    let mut bytes: Vec<f64> = side.runs.iter().filter_map(|run| allocated_bytes(run)).collect();
    if bytes.is_empty() {
        bytes.extend(summary.forks.iter().filter_map(|fork| fork.bytes_per_op));
    }
    (!bytes.is_empty()).then(|| average(&bytes))
}

/// The bytes per operation that `-prof gc` counted. A figure too small for a log to print is as good as 0.
pub(crate) fn allocated_bytes(run: &Entry) -> Option<f64> {
    let (_, metric) = run.secondary.iter().find(|(name, _)| is_allocation_metric(name))?;
    metric.score.or(metric.approximate.then_some(0.0))
}

/// A side's time per operation, and the variance of its logarithm.
fn time(side: &Side<'_>, unit: &Unit, is_geometric: bool) -> Option<(f64, f64)> {
    let times: Vec<f64> = side.runs.iter().filter_map(|run| time_per_op(run, unit)).collect();
    let logs: Vec<f64> = side.runs.iter().flat_map(|run| fork_times(run, unit)).map(f64::ln).collect();
    if times.is_empty() {
        return None;
    }
    let (mean, forks) = (average(&logs), logs.len() as f64);
    let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
    let time = if is_geometric { mean.exp() } else { average(&times) };
    Some((time, (squares + ASSUMED_FORK_VARIATION.powi(2)) / forks / forks))
}

/// The time per operation of each fork, or of the whole run where the input does not tell them apart.
fn fork_times(run: &Entry, unit: &Unit) -> Vec<f64> {
    let forks = run.primary.iter().flat_map(|primary| &primary.forks).filter(|fork| !fork.is_empty());
    let times: Vec<f64> = forks.filter_map(|fork| as_time(average(fork), run, unit)).collect();
    if times.is_empty() { time_per_op(run, unit).into_iter().collect() } else { times }
}

pub(crate) fn time_per_op(run: &Entry, unit: &Unit) -> Option<f64> {
    as_time(run.primary.as_ref().filter(|primary| !primary.approximate)?.score?, run, unit)
}

/// The time that one thread spends on an operation. Throughput is summed over the threads.
fn as_time(score: f64, run: &Entry, unit: &Unit) -> Option<f64> {
    let time = match &run.primary.as_ref()?.unit {
        Unit::OpsPerTime(time) => {
            f64::from(run.id.threads.unwrap_or(1)) / score * Unit::TimePerOp(*time).factor_to(unit)?
        }
        scores_unit => score * scores_unit.factor_to(unit)?,
    };
    (time > 0.0 && time.is_finite()).then_some(time)
}

/// The base's unit if that is a time, and else the largest in which its time is at least 1.
fn unit_of_time(base: &Entry) -> Option<Unit> {
    let unit = &base.primary.as_ref()?.unit;
    if !matches!(unit, Unit::OpsPerTime(_)) {
        return Some(unit.clone());
    }
    let mut units = ["s/op", "ms/op", "us/op"].map(Unit::parse).into_iter();
    let fitting = units.find(|unit| time_per_op(base, unit).is_some_and(|time| time >= 1.0));
    Some(fitting.unwrap_or_else(|| Unit::parse("ns/op")))
}
