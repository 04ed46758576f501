//! Writes JMH's JSON, so that any tool which reads that can read a run folder or a history.
//!
//! A result from elsewhere gets a whole record. One that JMH has just written is only corrected, since it has
//! more than jmhstat reads, such as histograms.
//!
//! JMH's JSON has no place for some things that a log or a table tells, such as why a benchmark crashed.
//! They go into further fields whose names begin with `jmhstat`, which other tools pass over.

use super::job::{PADDING, TEMPORARY_DIRECTORY};
use crate::model::{Entry, Measurement, Mode, Origin, Params, Unit};
use crate::stats::Spread;
use serde_json::{Value, json};

/// The JSON of one entry, on one line.
pub(crate) fn of_entry(entry: &Entry, is_cut_off: bool) -> String {
    let environment = entry.environment.clone().unwrap_or_default();
    // JMH needs a unit even where it has no score, and a mode's default will do.
    let unit = if entry.id.mode == Mode::Thrpt { "ops/s" } else { "s/op" };
    let no_result = Measurement::new(None, Unit::parse(unit));
    let primary = entry.primary.as_ref().unwrap_or(&no_result);
    let forks = primary.fork_count.or(Some(primary.forks.len() as u32).filter(|&forks| forks > 0));
    let secondary = entry.secondary.iter().map(|(name, each)| (name.as_str(), metric(each)));
    let (vm_name, vm_version) = environment.vm_name_and_version();
    let options =
        environment.vm_options.as_deref().map(|options| options.split(' ').filter(|flag| !flag.is_empty()));
    let mut record = json!({
        "benchmark": entry.id.benchmark,
        "mode": entry.id.mode,
        "threads": entry.id.threads,
        "forks": if environment.unforked { Some(0) } else { forks },
        "jmhVersion": environment.jmh,
        "jvm": environment.java,
        "jvmArgs": options.map(Vec::from_iter),
        "jdkVersion": environment.jdk,
        "vmName": vm_name,
        "vmVersion": vm_version,
        "params": entry.id.params.iter().next().map(|_| &entry.id.params),
        "primaryMetric": metric(primary),
        "secondaryMetrics": Value::from_iter(secondary),
        "jmhstatFailure": entry.failure,
        "jmhstatCutOff": is_cut_off.then_some(true),
        // A table may have shortened its name.
        "jmhstatShortName": (entry.origin < Origin::Log).then_some(true),
    });
    for (phase, text) in [("warmup", &environment.warmup), ("measurement", &environment.measurement)] {
        if let Some((count, time, batch)) = text.as_deref().and_then(iteration_settings) {
            record[format!("{phase}Iterations")] = count.into();
            record[format!("{phase}Time")] = time.into();
            record[format!("{phase}BatchSize")] = batch.into();
        }
    }
    drop_unknown_fields(&mut record);
    record.to_string()
}

/// JMH leaves out what it does not know, and never writes `null`.
fn drop_unknown_fields(json: &mut Value) {
    if let Value::Object(fields) = json {
        fields.retain(|_, value| !value.is_null());
        fields.values_mut().for_each(drop_unknown_fields);
    }
}

/// The count, time and batch size from which `Environment::iterations` made `text`.
fn iteration_settings(text: &str) -> Option<(u64, &str, u64)> {
    let Some((count, rest)) = text.split_once(" x ") else { return Some((0, "0 s", 1)) };
    let (time, batch) = rest.split_once(", batches of ").unwrap_or((rest, "1"));
    Some((count.parse().ok()?, time, batch.parse().ok()?))
}

fn metric(measurement: &Measurement) -> Value {
    let Measurement { score, error, count, resolution, approximate, .. } = *measurement;
    let iterations: usize = measurement.forks.iter().map(Vec::len).sum();
    let ends = [-1.0, 1.0].map(|side| number(score.zip(error).map(|(score, error)| score + side * error)));
    json!({
        "score": number(score),
        "scoreError": number(error),
        "scoreConfidence": ends,
        "scoreUnit": measurement.unit,
        "rawData": measurement.forks,
        "jmhstatCount": count.filter(|&count| count != iterations as u64),
        "jmhstatResolution": (resolution > 0.0).then_some(resolution),
        "jmhstatApproximate": approximate.then_some(true),
    })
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
    let computed = self::metric(&measurement);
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
    use crate::model::Environment;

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
