//! One record of JMH's JSON, from 0.x to 1.37, or of kotlinx-benchmark's, which imitates it.
//!
//! Fields whose names begin with `jmhstat` are not JMH's. `run` and `record` add them for what JMH's
//! format has no place for, and other tools pass over them.

use super::numeric::{Numeric, whole};
use crate::model::{Entry, Environment, Identity, Measurement, Mode, Origin, Unit, tidy};
use crate::read::metric;
use crate::stats::Spread;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How far a score or an error may be from what the iterations give, as a fraction of it.
const TOLERANCE: f64 = 0.01;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    benchmark: String,
    mode: String,
    threads: Option<Numeric>,
    forks: Option<Numeric>,
    params: Option<BTreeMap<String, Value>>,
    primary_metric: Metric,
    secondary_metrics: Option<BTreeMap<String, Metric>>,
    jmh_version: Option<String>,
    jvm: Option<String>,
    jvm_args: Option<Vec<String>>,
    jdk_version: Option<String>,
    vm_name: Option<String>,
    vm_version: Option<String>,
    warmup_iterations: Option<Numeric>,
    warmup_time: Option<String>,
    warmup_batch_size: Option<Numeric>,
    measurement_iterations: Option<Numeric>,
    measurement_time: Option<String>,
    measurement_batch_size: Option<Numeric>,
    /// Why the benchmark did not finish.
    jmhstat_failure: Option<String>,
    /// Whether the log that it was saved from ends before its run does.
    #[serde(default)]
    pub jmhstat_cut_off: bool,
    /// Whether it was saved from a table, which may have shortened its name.
    #[serde(default)]
    jmhstat_short_name: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    score: Numeric,
    score_error: Option<Numeric>,
    score_unit: String,
    raw_data: Option<Vec<Vec<Numeric>>>,
    /// By fork and iteration.
    raw_data_histogram: Option<Vec<Vec<Histogram>>>,
    /// The score of each turn, for a fork that `run` measured in short turns.
    jmhstat_turns: Option<Vec<Numeric>>,
    /// These three are the fields of a [`Measurement`] that was read from a log or a table.
    jmhstat_count: Option<u64>,
    jmhstat_resolution: Option<Numeric>,
    #[serde(default)]
    jmhstat_approximate: bool,
}

/// Pairs of a time and how often it was sampled.
type Histogram = Vec<(Numeric, Numeric)>;

fn calls(histogram: &Histogram) -> f64 {
    histogram.iter().map(|(_, calls)| calls.0).sum()
}

fn mean_time(histogram: &Histogram) -> f64 {
    histogram.iter().map(|(time, calls)| time.0 * calls.0).sum::<f64>() / calls(histogram)
}

fn values(numbers: Vec<Numeric>) -> Vec<f64> {
    numbers.into_iter().map(|number| number.0).collect()
}

impl Metric {
    /// Keeps and counts every iteration that completed.
    fn into_measurement(self) -> Measurement {
        let (forks, count): (Vec<Vec<f64>>, u64) = match self.raw_data_histogram {
            Some(forks) if !forks.is_empty() => (
                forks.iter().map(|fork| fork.iter().map(mean_time).collect()).collect(),
                forks.iter().flatten().map(calls).sum::<f64>() as u64,
            ),
            _ => {
                let forks = self.raw_data.unwrap_or_default();
                let count = forks.iter().map(|fork| fork.len() as u64).sum();
                (forks.into_iter().map(values).collect(), count)
            }
        };
        Measurement {
            error: self.score_error.map(|error| error.0).filter(|&error| error >= 0.0),
            count: self.jmhstat_count.or((count > 0).then_some(count)),
            resolution: self.jmhstat_resolution.map_or(0.0, |resolution| resolution.0.max(0.0)),
            approximate: self.jmhstat_approximate,
            fork_count: Some(forks.len() as u32).filter(|&forks| forks > 0),
            forks,
            turns: self.jmhstat_turns.map(values).unwrap_or_default(),
            ..Measurement::new(Measurement::usable(self.score.0), Unit::parse(self.score_unit.trim()))
        }
    }
}

impl Record {
    /// `previous` is the entry before it, with which it nearly always shares its environment.
    pub fn into_entry(mut self, section: usize, previous: Option<&Entry>) -> Result<Entry, String> {
        let origin = if self.jmhstat_short_name { Origin::Table } else { Origin::Json };
        let mut entry = Entry::new(self.take_identity()?, origin, section);
        let environment = self.take_environment();
        let shared = previous.and_then(|entry| entry.environment.clone());
        entry.environment =
            shared.filter(|shared| **shared == environment).or_else(|| Some(Arc::new(environment)));

        // `-f 0` runs once, in the host VM.
        let forks = whole(self.forks).map(|forks| forks.max(1));
        let iterations = whole(self.measurement_iterations);
        let mut primary = self.primary_metric.into_measurement();
        if primary.forks.is_empty() {
            let planned = forks.zip(iterations).map(|(forks, each)| u64::from(forks) * u64::from(each));
            primary.fork_count = forks;
            primary.count = primary.count.or(planned);
        } else {
            entry.failure = shortfall(&primary.forks, forks, iterations);
        }
        for (label, secondary) in self.secondary_metrics.unwrap_or_default() {
            let secondary = secondary_measurement(secondary, &primary);
            entry.secondary.extend(metric::secondary(&entry.id.benchmark, &label, secondary));
        }
        let has_score = primary.score.is_some() || primary.approximate;
        if has_score || self.jmhstat_failure.is_none() {
            reconcile(&mut entry, &mut primary);
            metric::set_score(&mut entry, primary);
        }
        entry.failure = self.jmhstat_failure.or(entry.failure);
        Ok(entry)
    }

    fn take_identity(&mut self) -> Result<Identity, String> {
        let mode =
            Mode::parse(self.mode.trim()).ok_or_else(|| format!("{:?} is not a JMH mode", self.mode))?;
        let benchmark = tidy(&self.benchmark);
        if benchmark.is_empty() {
            return Err("a result has no benchmark name".to_owned());
        }
        let params = self.params.take().unwrap_or_default().into_iter().map(|(name, value)| match value {
            Value::String(text) => (name, text),
            Value::Null => (name, String::new()),
            other => (name, other.to_string()),
        });
        Ok(Identity { benchmark, params: params.collect(), mode, threads: whole(self.threads) })
    }

    fn take_environment(&mut self) -> Environment {
        Environment {
            jmh: self.jmh_version.take(),
            jdk: self.jdk_version.take(),
            vm: match (self.vm_name.take(), self.vm_version.take()) {
                (Some(name), Some(version)) => Some(name + ", " + &version),
                (name, version) => version.or(name),
            },
            java: self.jvm.take(),
            vm_options: self.jvm_args.as_ref().map(|args| args.join(" ")),
            blackhole: None,
            warmup: iteration_settings(self.warmup_iterations, &self.warmup_time, self.warmup_batch_size),
            measurement: iteration_settings(
                self.measurement_iterations,
                &self.measurement_time,
                self.measurement_batch_size,
            ),
            unforked: whole(self.forks) == Some(0),
        }
    }
}

fn iteration_settings(
    count: Option<Numeric>,
    time: &Option<String>,
    batch: Option<Numeric>,
) -> Option<String> {
    Some(Environment::iterations(whole(count)?.into(), time.as_ref()?, whole(batch).unwrap_or(1).into()))
}

/// JMH leaves out the iterations in which a metric had no value, and the rest would then mislead.
/// They are kept only if there is one for each of the score's, or one for each fork.
fn secondary_measurement(metric: Metric, primary: &Measurement) -> Measurement {
    let mut secondary = metric.into_measurement();
    // Profilers that report once a fork, as perfnorm does, leave each fork's list empty.
    secondary.count = secondary.count.or(secondary.fork_count.map(u64::from));
    let has_each_iteration = secondary.forks.iter().map(Vec::len).eq(primary.forks.iter().map(Vec::len));
    let has_each_fork = secondary.unit.is_bytes()
        && secondary.forks.len() == primary.forks.len()
        && secondary.forks.iter().all(|fork| fork.len() == 1);
    if !(has_each_iteration || has_each_fork) || !is_finite(&secondary.forks) {
        secondary.forks.clear();
    }
    secondary
}

/// Checks the score and the error against the iterations.
///
/// A score that is not their mean was edited, and the iterations are set aside. An error that is
/// not theirs is replaced: kotlinx-benchmark writes 1.96 standard errors in that field, and
/// everything that follows takes it as the half-width of a 99.9% interval.
fn reconcile(entry: &mut Entry, primary: &mut Measurement) {
    primary.forks.retain(|fork| !fork.is_empty());
    if primary.forks.is_empty() {
        return;
    }
    // In sample mode the score and the error count calls, and cannot be checked in this way.
    let spread = (entry.id.mode != Mode::Sample).then(|| Spread::of(&primary.forks.concat()));
    let rounding = primary.resolution;
    let is_edited = spread.zip(primary.score).is_some_and(|(all, score)| differs(score, all.mean, rounding));
    if is_edited || !is_finite(&primary.forks) {
        primary.forks.clear();
        entry.notes.push(metric::unusable_iterations());
    } else if let Some((spread, error)) = spread.zip(primary.error)
        && spread.count >= Measurement::FEWEST_FOR_ERROR as f64
        // Iterations that a log rounded no longer give its error, which was checked when it was read.
        && rounding == 0.0
        && differs(error, spread.error(), rounding)
    {
        primary.error = Some(spread.error());
    }
}

fn differs(stated: f64, computed: f64, rounding: f64) -> bool {
    (computed - stated).abs() > TOLERANCE * stated.abs() + 2.0 * rounding
}

fn is_finite(forks: &[Vec<f64>]) -> bool {
    forks.iter().flatten().all(|&value| Measurement::usable(value).is_some())
}

/// JSON does not record exceptions. Their trace is that fewer iterations ran than were asked for.
fn shortfall(completed: &[Vec<f64>], forks: Option<u32>, iterations: Option<u32>) -> Option<String> {
    let done: usize = completed.iter().map(Vec::len).sum();
    let forks = forks.map_or(completed.len(), |forks| completed.len().max(forks as usize));
    let each = iterations.unwrap_or(1) as usize;
    (completed.len() < forks || completed.iter().any(|fork| fork.len() < each)).then(|| match iterations {
        Some(_) => format!(
            "only {done} of {} iterations completed, so it threw; see the run's log",
            forks.saturating_mul(each)
        ),
        None => format!("not all of its {forks} forks completed, so it threw; see the run's log"),
    })
}
