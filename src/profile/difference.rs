//! Two sides' profiles, method by method, in time per operation.

use super::summary::{Hot, Summary, is_unnamed, key};
use crate::model::{Entry, Unit};
use crate::pairing::Cell;
use crate::stats::average;
use serde::Serialize;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// How many causes stand under a row, and the least part of the slowdown that one must account for.
const MAX_CAUSES: usize = 3;
const LEAST_PART: f64 = 0.05;

/// How one method's time per operation moved.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Shift {
    pub symbol: String,
    pub source: String,
    pub unit: Unit,
    /// `None` where the side's list was cut above this method: its time is unknown, not zero.
    pub base: Option<f64>,
    pub candidate: Option<f64>,
    /// The change. Where a side is not fully known, the smallest that is certain.
    pub growth: f64,
    /// Whether `growth` is such a bound.
    pub at_least: bool,
    /// Half the 95% interval of `growth` from the sampling alone; `None` without event counts.
    pub error: Option<f64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Difference {
    pub unit: Unit,
    /// The time per operation of each side.
    pub base: f64,
    pub candidate: f64,
    /// What grew most comes first.
    pub methods: Vec<Shift>,
}

/// A side's profile, with the time that its shares are shares of.
struct Costed<'a> {
    summary: Summary<'a>,
    methods: Vec<Hot<'a>>,
    time: f64,
}

/// What a side knows of one method's time.
struct Cost {
    listed: Option<f64>,
    /// What it may have beyond that, in forks that do not list it.
    slack: f64,
    variance: Option<f64>,
}

impl<'a> Costed<'a> {
    fn of(cell: &Cell<'a>, unit: &Unit) -> Option<Self> {
        let summary = Summary::of(cell.entries().flat_map(|entry| &entry.profiles))?;
        let times: Vec<f64> = cell.runs.iter().filter_map(|run| time_per_op(run, unit)).collect();
        // A share of cache misses is no share of time.
        let measures_time = |name: &str| {
            ["cycles", "clock", "sampled", "time"].iter().any(|word| name.to_lowercase().contains(word))
        };
        let is_usable =
            !times.is_empty() && summary.events.first().is_none_or(|event| measures_time(&event.name));
        is_usable.then(|| Self { methods: summary.methods(), summary, time: average(&times) })
    }

    fn cost(&self, method: &Hot<'_>) -> Cost {
        let wanted = key(method.symbol, method.source);
        let share = self
            .methods
            .iter()
            .find(|own| key(own.symbol, own.source) == wanted)
            .map(|own| f64::from(own.shares.first()));
        let slack = f64::from(self.summary.unlisted_share(&wanted));
        let samples =
            self.summary.events.first().map(|event| event.count as f64).filter(|&count| count > 0.0);
        // Each sample hits the method or does not: a binomial count.
        let largest = (share.unwrap_or(0.0) + slack).min(1.0);
        Cost {
            listed: share.or((slack == 0.0).then_some(0.0)).map(|share| share * self.time),
            slack: slack * self.time,
            variance: samples.map(|samples| largest * (1.0 - largest) / samples * self.time * self.time),
        }
    }
}

/// The time that one thread spends on an operation. Throughput is summed over the threads.
fn time_per_op(entry: &Entry, unit: &Unit) -> Option<f64> {
    let primary = entry.primary.as_ref().filter(|primary| !primary.approximate)?;
    let score = primary.score.filter(|&score| score > 0.0)?;
    match primary.unit {
        Unit::OpsPerTime(time) => {
            Some(f64::from(entry.id.threads.unwrap_or(1)) / score * Unit::TimePerOp(time).factor_to(unit)?)
        }
        _ => Some(score * primary.unit.factor_to(unit)?),
    }
}

/// The base's own unit if it is a time; else the largest in which its time is at least 1.
fn unit_for(base: &Entry) -> Option<Unit> {
    let own = &base.primary.as_ref()?.unit;
    let fits = |unit: &Unit| time_per_op(base, unit).is_some_and(|time| time >= 1.0);
    let readable = || {
        ["s/op", "ms/op", "us/op"]
            .map(Unit::parse)
            .into_iter()
            .find(fits)
            .unwrap_or_else(|| Unit::parse("ns/op"))
    };
    Some(if matches!(own, Unit::OpsPerTime(_)) { readable() } else { own.clone() })
}

impl Difference {
    /// `None` unless both sides have a score and a profile of time.
    pub fn between(base: &Cell<'_>, candidate: &Cell<'_>) -> Option<Self> {
        let unit = unit_for(base.runs[0])?;
        let (base, candidate) = (Costed::of(base, &unit)?, Costed::of(candidate, &unit)?);
        let is_new = |method: &&Hot<'_>| {
            !candidate
                .methods
                .iter()
                .any(|own| key(own.symbol, own.source) == key(method.symbol, method.source))
        };
        let shift = |method: &Hot<'_>| {
            let (before, after) = (base.cost(method), candidate.cost(method));
            let listed = after.listed.unwrap_or(0.0) - before.listed.unwrap_or(0.0);
            Shift {
                symbol: method.symbol.to_owned(),
                source: method.source.to_owned(),
                unit: unit.clone(),
                base: before.listed,
                candidate: after.listed,
                growth: 0_f64.clamp(listed - before.slack, listed + after.slack),
                at_least: before.slack + after.slack > 0.0,
                error: before.variance.zip(after.variance).map(|(before, after)| Z * (before + after).sqrt()),
            }
        };
        let mut methods: Vec<Shift> =
            candidate.methods.iter().chain(base.methods.iter().filter(is_new)).map(shift).collect();
        methods.sort_by(|a, b| b.growth.total_cmp(&a.growth));
        Some(Self { base: base.time, candidate: candidate.time, unit, methods })
    }

    /// The few methods that grew beyond their sampling error, and account for a real part of the slowdown.
    pub fn causes(self) -> Vec<Shift> {
        let least = LEAST_PART * (self.candidate - self.base).max(0.0);
        self.methods
            .into_iter()
            .filter(|shift| shift.is_significant() && shift.growth > least)
            .take(MAX_CAUSES)
            .collect()
    }
}

impl Shift {
    pub fn is_significant(&self) -> bool {
        self.growth.abs() > self.error.unwrap_or(0.0)
    }

    /// The symbol, with its source where it has no name.
    pub fn name(&self) -> String {
        if is_unnamed(&self.symbol) && !self.source.is_empty() {
            format!("{} in {}", self.symbol, self.source)
        } else {
            self.symbol.clone()
        }
    }
}
