//! The records of JMH's JSON that one start of JMH wrote, and the corrections that they get before they
//! are saved.

use super::job::PADDING;
use crate::model::Params;
use crate::stats::Spread;
use serde_json::{Value, json};

pub(super) fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    // Before 1.22, JMH breaks lines even inside a parameter's value. No line break means anything in JSON.
    serde_json::from_str(&text.lines().map(str::trim_start).collect::<String>())
}

/// Puts back what was asked for, where JMH records something else.
pub(super) fn restore(record: &mut Value, chosen: &Params) {
    // Before 1.22, JMH writes `<`, `>` and `;` in a parameter as `[`, `]` and `,`.
    for (name, value) in chosen.iter() {
        if let Some(recorded) = record.get_mut("params").and_then(|params| params.get_mut(name)) {
            *recorded = json!(value);
        }
    }
    if let Some(flags) = record.get_mut("jvmArgs").and_then(Value::as_array_mut) {
        flags.retain(|flag| flag != PADDING);
    }
}

/// Gives the record a secondary metric that has one value for the whole fork.
pub(super) fn set_bytes_of_fork(record: &mut Value, name: &str, bytes: f64) {
    let mut metric = json!({"scoreUnit": "B"});
    set_iterations(&mut metric, &[bytes]);
    record["secondaryMetrics"][name] = metric;
}

/// The iterations of a metric's only fork, if all of them are numbers.
pub(super) fn iterations(metric: &Value) -> Option<Vec<f64>> {
    metric["rawData"][0].as_array()?.iter().map(Value::as_f64).collect()
}

/// Replaces a metric's iterations, and all that JMH computes from them.
pub(super) fn set_iterations(metric: &mut Value, values: &[f64]) {
    let spread = Spread::of(values);
    // JMH gives no error for fewer than three values.
    let error = if values.len() > 2 { spread.error() } else { f64::NAN };
    metric["score"] = number(spread.mean);
    metric["scoreError"] = number(error);
    metric["scoreConfidence"] = json!([number(spread.mean - error), number(spread.mean + error)]);
    metric["rawData"] = json!([values]);

    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    for (percent, value) in
        metric.get_mut("scorePercentiles").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let rank = percent.parse::<f64>().unwrap_or(0.0) / 100.0 * (sorted.len() - 1) as f64;
        *value = json!(sorted.get(rank.round() as usize));
    }
}

/// JSON has no NaN, so JMH writes it as a string.
fn number(value: f64) -> Value {
    if value.is_finite() { json!(value) } else { json!("NaN") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_that_an_old_jmh_garbled_are_put_back() {
        let text = "[\n {\"params\": {\"type\": \"List[T],\", \"shape\": \"[\n    3\n    ]\"}}\n]";
        let mut records = parse(text).unwrap();
        restore(&mut records[0], &[("type", "List<T>;")].into_iter().collect());
        assert_eq!(records[0]["params"], json!({"type": "List<T>;", "shape": "[3]"}));
    }
}
