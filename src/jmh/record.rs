//! Writes JMH's JSON, so that any tool which reads that can read a run folder or a history.
//!
//! A result from elsewhere gets a whole record. One that JMH has just written is only corrected, since it has
//! more than jmhstat reads, such as histograms.
//!
//! JMH's JSON has no place for some things that a log or a table tells, such as why a benchmark crashed.
//! They go into further fields whose names begin with `jmhstat`, which other tools pass over.

use super::job::{PADDING, TEMPORARY_DIRECTORY};
use crate::model::{Entry, Environment, Measurement, Mode, Origin, Params, Unit};
use crate::stats::Spread;
use serde::Serialize;
use serde_json::{Value, json};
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
pub(crate) fn of_entry(entry: &Entry, is_cut_off: bool) -> String {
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
            [&environment.warmup, &environment.measurement].map(|text| iteration_settings(text.as_deref()?));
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
fn iteration_settings(text: &str) -> Option<(u64, &str, u64)> {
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
    value.filter(|value| value.is_finite()).map_or_else(|| "NaN".into(), Value::from)
}

/// The records that one start of JMH wrote.
pub(crate) fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    // Before 1.22, JMH breaks lines even inside a parameter's value. No line break means anything in JSON.
    serde_json::from_str(&text.lines().map(str::trim_start).collect::<String>())
}

/// Puts back what was asked for, where JMH records something else.
pub(crate) fn restore(record: &mut Value, chosen: &Params) {
    // Before 1.22, JMH writes `<`, `>` and `;` in a parameter as `[`, `]` and `,`.
    for (name, value) in chosen.iter() {
        if let Some(recorded) = record.get_mut("params").and_then(|params| params.get_mut(name)) {
            *recorded = json!(value);
        }
    }
    if let Some(flags) = record.get_mut("jvmArgs").and_then(Value::as_array_mut) {
        flags.retain(|flag| flag != PADDING);
        // The first flag gave the fork its temporary directory, which differs from run to run.
        if flags.first().and_then(Value::as_str).is_some_and(|flag| flag.starts_with(TEMPORARY_DIRECTORY)) {
            flags.remove(0);
        }
    }
}

/// Gives the record a secondary metric that has one value for the whole fork.
pub(crate) fn set_bytes_of_fork(record: &mut Value, name: &str, bytes: f64) {
    let mut metric = json!({"scoreUnit": "B"});
    set_iterations(&mut metric, &[bytes]);
    record["secondaryMetrics"][name] = metric;
}

/// The iterations of a metric's only fork, if all of them are numbers.
pub(crate) fn iterations(metric: &Value) -> Option<Vec<f64>> {
    metric["rawData"][0].as_array()?.iter().map(Value::as_f64).collect()
}

/// Replaces a metric's iterations, and all that JMH computes from them.
pub(crate) fn set_iterations(metric: &mut Value, values: &[f64]) {
    let spread = Spread::of(values);
    let error = (values.len() >= Measurement::FEWEST_FOR_ERROR).then(|| spread.error());
    let measurement = Measurement {
        error,
        forks: vec![values.to_vec()],
        ..Measurement::new(Some(spread.mean), Unit::parse(""))
    };
    let computed = json!(Metric::of(&measurement));
    for field in ["score", "scoreError", "scoreConfidence", "rawData"] {
        metric[field] = computed[field].clone();
    }

    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    for (percent, value) in
        metric.get_mut("scorePercentiles").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let rank = percent.parse::<f64>().unwrap_or(0.0) / 100.0 * (sorted.len() - 1) as f64;
        *value = json!(sorted.get(rank.round() as usize));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iteration_settings_are_taken_apart_as_they_were_put_together() {
        for settings in [(5, "10 s", 1), (3, "single-shot", 5000), (0, "0 s", 1)] {
            assert_eq!(
                iteration_settings(&Environment::iterations(settings.0, settings.1, settings.2)),
                Some(settings)
            );
        }
    }

    #[test]
    fn parameters_that_an_old_jmh_garbled_are_put_back() {
        let text = "[\n {\"params\": {\"type\": \"List[T],\", \"shape\": \"[\n    3\n    ]\"}}\n]";
        let mut records = parse(text).unwrap();
        restore(&mut records[0], &[("type", "List<T>;")].into_iter().collect());
        assert_eq!(records[0]["params"], json!({"type": "List<T>;", "shape": "[3]"}));
    }
}
