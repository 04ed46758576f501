//! Turns the many short iterations of a fork back into the few that its benchmark asks for.
//!
//! JMH's score is the plain mean of its iterations. Over short turns that is wrong: a turn that is mostly
//! one stall has an absurd time per call, and would count as much as a turn of a thousand calls. So the
//! turns are weighted, which makes the score the total time over the total calls. The record that comes
//! out is an ordinary one of JMH's, which any tool can read, with one more field. That has the score
//! which each turn would have had with the machine to itself.

use crate::jmh::record;
use crate::jmh::timing::{Timing, time_for_jmh};
use crate::model::Unit;
use serde_json::{Value, json};

/// What is known of a turn besides its score.
pub(in crate::measure) struct Weight {
    pub calls: f64,
    /// The share of its time that it would have taken with the machine to itself.
    pub undisturbed_share: f64,
}

/// Rewrites a record of short turns as one of `timing`. Returns `None`,
/// and the record is of no use, if it does not have a score for each turn.
pub(in crate::measure) fn regroup(record: &mut Value, taken: &[Weight], timing: Timing) -> Option<()> {
    let calls: &[f64] = &taken.iter().map(|turn| turn.calls).collect::<Vec<_>>();
    let primary = &mut record["primaryMetric"];
    let scores =
        record::iterations(primary).filter(|scores| scores.len() == calls.len() && !scores.is_empty())?;
    let is_rate = matches!(unit_of(primary), Unit::OpsPerTime(_));
    let times =
        scores.iter().zip(calls).map(|(score, calls)| if is_rate { calls / score } else { calls * score });
    let turns = Turns {
        calls,
        times: times.collect(),
        iterations: (timing.measurement.iterations as usize).min(calls.len()),
    };

    turns.regroup_metric(primary)?;
    let shares = taken
        .iter()
        .map(|turn| if is_rate { turn.undisturbed_share.recip() } else { turn.undisturbed_share });
    primary["jmhstatTurns"] = scores.iter().zip(shares).map(|(score, share)| score * share).collect();
    for secondary in record["secondaryMetrics"].as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        // A metric that some turns lack, such as `gc.time`, keeps its score and loses its iterations.
        if turns.regroup_metric(secondary).is_none() {
            secondary["rawData"] = json!([[]]);
        }
    }
    record["warmupIterations"] = json!(timing.warmup.iterations);
    record["warmupTime"] = json!(time_for_jmh(timing.warmup.time));
    record["measurementIterations"] = json!(turns.iterations);
    record["measurementTime"] = json!(time_for_jmh(timing.measurement.time));
    Some(())
}

fn unit_of(metric: &Value) -> Unit {
    Unit::parse(metric["scoreUnit"].as_str().unwrap_or_default())
}

struct Turns<'t> {
    calls: &'t [f64],
    /// In proportion to the time that each turn took.
    times: Vec<f64>,
    /// How many iterations to make of them.
    iterations: usize,
}

impl Turns<'_> {
    fn regroup_metric(&self, metric: &mut Value) -> Option<()> {
        let values = record::iterations(metric).filter(|values| values.len() == self.calls.len())?;
        let unit = unit_of(metric);
        if unit.is_total() {
            let turns_each = values.len() as f64 / self.iterations as f64;
            let means = weighted_parts(&values, &vec![1.0; values.len()], self.iterations)?;
            metric["rawData"] = json!([means.iter().map(|mean| mean * turns_each).collect::<Vec<_>>()]);
        } else {
            let weights = if unit.to_string().ends_with("/op") { self.calls } else { &self.times };
            record::set_iterations(metric, &weighted_parts(&values, weights, self.iterations)?);
        }
        Some(())
    }
}

/// Divides `values` into `parts` consecutive stretches of equal weight, and gives each one's weighted mean.
/// A value at a border counts towards both sides of it, so the mean of the parts is that of the whole.
fn weighted_parts(values: &[f64], weights: &[f64], parts: usize) -> Option<Vec<f64>> {
    let weight_of_part = weights.iter().sum::<f64>() / parts as f64;
    if !(weight_of_part > 0.0 && weight_of_part.is_finite()) {
        return None;
    }
    let (mut means, mut start) = (vec![0.0; parts], 0.0);
    for (value, weight) in values.iter().zip(weights) {
        // Positions are measured in parts, so that part `index` reaches from `index` to `index + 1`.
        let end = start + weight / weight_of_part;
        for (index, mean) in means.iter_mut().enumerate() {
            *mean += value * (end.min(index as f64 + 1.0) - start.max(index as f64)).max(0.0);
        }
        start = end;
    }
    Some(means)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jmh::timing::Phase;
    use std::time::Duration;

    /// Three turns of 20 ms with 100 calls each, and one of 100 ms with 4 calls: 160 ms for 304 calls.
    fn regrouped(unit: &str, scores: [f64; 4]) -> Value {
        let mut record = json!({
            "primaryMetric": {"scoreUnit": unit, "rawData": [scores]},
            "secondaryMetrics": {
                "gc.count": {"scoreUnit": "counts", "score": 6.0, "rawData": [[1.0, 0.0, 3.0, 2.0]]},
                "gc.time": {"scoreUnit": "ms", "score": 9.0, "rawData": [[4.0, 3.0, 2.0]]},
                "gc.alloc.rate.norm": {"scoreUnit": "B/op", "rawData": [[16.0, 16.0, 92.0, 16.0]]},
            },
        });
        let taken = [(100.0, 1.0), (100.0, 0.5), (4.0, 1.0), (100.0, 1.0)]
            .map(|(calls, undisturbed_share)| Weight { calls, undisturbed_share });
        let phase = Phase { iterations: 2, time: Duration::from_millis(40) };
        regroup(&mut record, &taken, Timing { warmup: phase, measurement: phase }).unwrap();
        record
    }

    fn assert_near(got: &Value, want: f64) {
        assert!((got.as_f64().unwrap() - want).abs() < 1e-9, "{got} is not {want}");
    }

    #[test]
    fn a_stall_counts_by_its_time_and_not_by_its_turn() {
        let record = regrouped("ms/op", [0.2, 0.2, 25.0, 0.2]);
        assert_near(&record["primaryMetric"]["score"], 160.0 / 304.0);
        assert_near(&record["primaryMetric"]["rawData"][0][0], 0.2);
        assert_eq!(record["primaryMetric"]["jmhstatTurns"], json!([0.2, 0.1, 25.0, 0.2]));
        assert_near(&regrouped("ops/ms", [5.0, 5.0, 0.04, 5.0])["primaryMetric"]["score"], 304.0 / 160.0);
    }

    #[test]
    fn totals_are_summed_and_costs_are_weighted_by_their_calls() {
        let secondary = regrouped("ms/op", [0.2, 0.2, 25.0, 0.2])["secondaryMetrics"].take();
        assert_eq!(
            json!([secondary["gc.count"]["rawData"], secondary["gc.time"]["score"]]),
            json!([[[1.0, 5.0]], 9.0])
        );
        assert_near(&secondary["gc.alloc.rate.norm"]["score"], 17.0);
    }
}
