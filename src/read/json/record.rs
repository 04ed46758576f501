//! One record of JMH's JSON, from 0.x to 1.37.

use crate::model::{Entry, Environment, Identity, Measurement, Mode, Origin, Results, Unit, tidy};
use crate::read::metric;
use crate::read::number::Number;
use crate::stats::average;
use serde::Deserialize;
use serde::de::{self, Deserializer};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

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
    /// Not one of JMH's fields: `run` adds it to a fork that it measured in short turns.
    jmhstat_turns: Option<Vec<Numeric>>,
}

/// Pairs of a time and how often it was sampled.
type Histogram = Vec<(Numeric, Numeric)>;

/// A number, which JMH writes as a string where it is `NaN` or infinite. Those become NaN.
#[derive(Clone, Copy)]
struct Numeric(f64);

impl<'de> Deserialize<'de> for Numeric {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = f64;
            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("a number")
            }
            fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
                Ok(value)
            }
            fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
                Ok(value as f64)
            }
            fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
                Ok(value as f64)
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
                let special = matches!(text, "+INF" | "-INF" | "Infinity" | "-Infinity").then_some(f64::NAN);
                let value = special.or_else(|| Some(Number::parse(text.trim())?.value));
                value.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }
        from.deserialize_any(Visitor).map(|value| Self(Measurement::usable(value).unwrap_or(f64::NAN)))
    }
}

fn whole(number: Option<Numeric>) -> Option<u32> {
    number.filter(|number| number.0 >= 0.0).map(|number| number.0 as u32)
}

impl Metric {
    /// Every iteration that completed is kept, and counted.
    fn into_measurement(self) -> Measurement {
        let mut measurement =
            Measurement::new(Measurement::usable(self.score.0), Unit::parse(self.score_unit.trim()));
        measurement.error = self.score_error.map(|error| error.0).filter(|&error| error >= 0.0);
        measurement.turns = self.jmhstat_turns.into_iter().flatten().map(|score| score.0).collect();
        let mut count = 0.0;
        measurement.forks = match self.raw_data_histogram.filter(|forks| !forks.is_empty()) {
            Some(forks) => {
                let mut mean = |bins: &Histogram| {
                    let calls: f64 = bins.iter().map(|(_, calls)| calls.0).sum();
                    count += calls;
                    bins.iter().map(|(time, calls)| time.0 * calls.0).sum::<f64>() / calls
                };
                forks.iter().map(|fork| fork.iter().map(&mut mean).collect()).collect()
            }
            None => {
                let forks = self.raw_data.unwrap_or_default();
                count = forks.iter().map(Vec::len).sum::<usize>() as f64;
                forks.into_iter().map(|fork| fork.into_iter().map(|value| value.0).collect()).collect()
            }
        };
        measurement.count = Some(count as u64).filter(|&count| count > 0);
        measurement.fork_count = Some(measurement.forks.len() as u32).filter(|&forks| forks > 0);
        measurement
    }
}

impl Record {
    pub fn into_entry(mut self, so_far: &Results) -> Result<Entry, String> {
        let mode =
            Mode::parse(self.mode.trim()).ok_or_else(|| format!("{:?} is not a JMH mode", self.mode))?;
        let params = self.params.take().unwrap_or_default().into_iter().map(|(name, value)| match value {
            Value::String(text) => (name, text),
            Value::Null => (name, String::new()),
            other => (name, other.to_string()),
        });
        let id = Identity {
            benchmark: tidy(&self.benchmark),
            params: params.collect(),
            mode,
            threads: whole(self.threads),
        };
        if id.benchmark.is_empty() {
            return Err("a result has no benchmark name".to_owned());
        }
        let mut entry = Entry::new(id, Origin::Json, so_far.sections.len() - 1);
        let environment = self.environment();
        let previous = so_far.entries.last().and_then(|last| last.environment.clone());
        entry.environment =
            previous.filter(|previous| **previous == environment).or_else(|| Some(Arc::new(environment)));

        // `-f 0` runs once, in the host VM.
        let (forks, iterations) =
            (whole(self.forks).map(|forks| forks.max(1)), whole(self.measurement_iterations));
        let mut primary = self.primary_metric.into_measurement();
        if primary.forks.is_empty() {
            primary.fork_count = forks;
            primary.count = forks.zip(iterations).map(|(forks, each)| u64::from(forks) * u64::from(each));
        } else {
            entry.failure = shortfall(&primary.forks, forks, iterations);
        }
        for (label, metric) in self.secondary_metrics.unwrap_or_default() {
            let mut secondary = metric.into_measurement();
            // Profilers that report once a fork, as perfnorm does, leave each fork's list empty.
            secondary.count = secondary.count.or(secondary.fork_count.map(u64::from));
            let complete = secondary.forks.iter().map(Vec::len).eq(primary.forks.iter().map(Vec::len));
            if !complete || !is_finite(&secondary.forks) {
                secondary.forks.clear();
            }
            entry.secondary.extend(metric::secondary(&entry.id.benchmark, &label, secondary));
        }
        primary.forks.retain(|fork| !fork.is_empty());
        if !is_finite(&primary.forks) || (mode != Mode::Sample && is_edited(&primary)) {
            primary.forks.clear();
            entry.notes.push(metric::unusable_iterations());
        }
        metric::set_score(&mut entry, primary);
        Ok(entry)
    }

    fn environment(&mut self) -> Environment {
        let settings = |count, time: &Option<String>, batch| {
            Some(Environment::iterations(
                whole(count)?.into(),
                time.as_ref()?,
                whole(batch).unwrap_or(1).into(),
            ))
        };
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
            warmup: settings(self.warmup_iterations, &self.warmup_time, self.warmup_batch_size),
            measurement: settings(
                self.measurement_iterations,
                &self.measurement_time,
                self.measurement_batch_size,
            ),
            unforked: whole(self.forks) == Some(0),
        }
    }
}

fn is_finite(forks: &[Vec<f64>]) -> bool {
    forks.iter().flatten().all(|&value| Measurement::usable(value).is_some())
}

/// Whether the score is plainly not the mean of the iterations.
fn is_edited(primary: &Measurement) -> bool {
    let differs = |score: f64| (average(&primary.forks.concat()) - score).abs() > 0.01 * score.abs();
    !primary.forks.is_empty() && primary.score.is_some_and(differs)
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
