//! Writes a result as JMH writes it with `-rf json`, so that any tool which reads those can read a history.
//!
//! JMH's JSON has no place for some things that a log or a table tells, such as why a benchmark crashed.
//! They go into further fields whose names begin with `jmhstat`, which other tools pass over.

use crate::model::{Entry, Environment, Measurement, Mode, Origin, Params, Unit};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    benchmark: &'a str,
    mode: &'static str,
    threads: Option<u32>,
    forks: Option<u32>,
    #[serde(flatten)]
    setup: Option<Setup<'a>>,
    params: Option<&'a Params>,
    primary_metric: Metric<'a>,
    secondary_metrics: BTreeMap<&'a str, Metric<'a>>,
    jmhstat_failure: Option<&'a str>,
    jmhstat_cut_off: Option<bool>,
    /// The result is from a table, which may have shortened its name.
    jmhstat_short_name: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Setup<'a> {
    jmh_version: Option<&'a str>,
    jvm: Option<&'a str>,
    jvm_args: Option<Vec<&'a str>>,
    jdk_version: Option<&'a str>,
    vm_name: Option<&'a str>,
    vm_version: Option<&'a str>,
    warmup_iterations: Option<u64>,
    warmup_time: Option<&'a str>,
    warmup_batch_size: Option<u64>,
    measurement_iterations: Option<u64>,
    measurement_time: Option<&'a str>,
    measurement_batch_size: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metric<'a> {
    score: Value,
    score_error: Value,
    score_confidence: [Value; 2],
    score_unit: String,
    raw_data: &'a [Vec<f64>],
    jmhstat_count: Option<u64>,
    jmhstat_resolution: Option<f64>,
    jmhstat_approximate: Option<bool>,
}

/// The JSON of one entry, on one line.
pub(super) fn record(entry: &Entry, is_cut_off: bool) -> String {
    let environment = entry.environment.as_deref();
    // JMH needs a unit even where it has no score, and a mode's default will do.
    let unit = if entry.id.mode == Mode::Thrpt { "ops/s" } else { "s/op" };
    let no_result = Measurement::new(None, Unit::parse(unit));
    let primary = entry.primary.as_ref().unwrap_or(&no_result);
    let forks = primary.fork_count.or(Some(primary.forks.len() as u32).filter(|&forks| forks > 0));
    let record = Record {
        benchmark: &entry.id.benchmark,
        mode: entry.id.mode.name(),
        threads: entry.id.threads,
        forks: if environment.is_some_and(|environment| environment.unforked) { Some(0) } else { forks },
        setup: environment.map(Setup::of),
        params: entry.id.params.iter().next().map(|_| &entry.id.params),
        primary_metric: Metric::of(primary),
        secondary_metrics: entry
            .secondary
            .iter()
            .map(|(name, each)| (name.as_str(), Metric::of(each)))
            .collect(),
        jmhstat_failure: entry.failure.as_deref(),
        jmhstat_cut_off: is_cut_off.then_some(true),
        jmhstat_short_name: (entry.origin < Origin::Log).then_some(true),
    };
    let mut json = serde_json::to_value(record).expect("a record has only text keys");
    drop_unknown_fields(&mut json);
    json.to_string()
}

/// JMH leaves out what it does not know, and never writes `null`.
fn drop_unknown_fields(json: &mut Value) {
    if let Value::Object(fields) = json {
        fields.retain(|_, value| !value.is_null());
        fields.values_mut().for_each(drop_unknown_fields);
    }
}

impl<'a> Setup<'a> {
    fn of(environment: &'a Environment) -> Self {
        let vm = environment.vm.as_deref();
        let (vm_name, vm_version) = vm
            .and_then(|vm| vm.rsplit_once(", "))
            .map_or((None, vm), |(name, version)| (Some(name), Some(version)));
        let [warmup, measurement] =
            [&environment.warmup, &environment.measurement].map(|text| iterations(text.as_deref()?));
        Self {
            jmh_version: environment.jmh.as_deref(),
            jvm: environment.java.as_deref(),
            jvm_args: environment
                .vm_options
                .as_ref()
                .map(|options| options.split(' ').filter(|option| !option.is_empty()).collect()),
            jdk_version: environment.jdk.as_deref(),
            vm_name,
            vm_version,
            warmup_iterations: warmup.map(|(count, ..)| count),
            warmup_time: warmup.map(|(_, time, _)| time),
            warmup_batch_size: warmup.map(|(.., batch)| batch),
            measurement_iterations: measurement.map(|(count, ..)| count),
            measurement_time: measurement.map(|(_, time, _)| time),
            measurement_batch_size: measurement.map(|(.., batch)| batch),
        }
    }
}

/// The count, time and batch size from which [`Environment::iterations`] made `text`.
fn iterations(text: &str) -> Option<(u64, &str, u64)> {
    let Some((count, rest)) = text.split_once(" x ") else { return Some((0, "0 s", 1)) };
    let (time, batch) = rest.split_once(", batches of ").unwrap_or((rest, "1"));
    Some((count.parse().ok()?, time, batch.parse().ok()?))
}

impl<'a> Metric<'a> {
    fn of(measurement: &'a Measurement) -> Self {
        let Measurement { score, error, count, resolution, approximate, .. } = *measurement;
        let iterations: usize = measurement.forks.iter().map(Vec::len).sum();
        Self {
            score: number(score),
            score_error: number(error),
            score_confidence: [-1.0, 1.0]
                .map(|side| number(score.zip(error).map(|(score, error)| score + side * error))),
            score_unit: measurement.unit.to_string(),
            raw_data: &measurement.forks,
            jmhstat_count: count.filter(|&count| count != iterations as u64),
            jmhstat_resolution: (resolution > 0.0).then_some(resolution),
            jmhstat_approximate: approximate.then_some(true),
        }
    }
}

/// JMH writes a number that it does not have as a string.
fn number(value: Option<f64>) -> Value {
    value.map_or_else(|| "NaN".into(), Value::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iteration_settings_are_taken_apart_as_they_were_put_together() {
        for settings in [(5, "10 s", 1), (3, "single-shot", 5000), (0, "0 s", 1)] {
            assert_eq!(
                iterations(&Environment::iterations(settings.0, settings.1, settings.2)),
                Some(settings)
            );
        }
    }
}
