//! Gross regressions, totals and rules, where a gate could pass or fail wrongly.

use crate::common::*;
use serde_json::{Value, json};

fn gate(base: impl AsRef<[u8]>, new: impl AsRef<[u8]>, options: &str) -> Value {
    Dir::new().with("base", base).with("new", new).json(&format!("gate base new {options}"))
}

fn verdict_of_rows(base: &str, new: &str) -> Value {
    let [base, new] = [base, new].map(|row| format!("{HEADER}A.b  {row}\n"));
    gate(base, new, "")["comparisons"][0]["verdict"].clone()
}

/// `steady`, with a secondary metric that has the same value in each of its iterations.
fn with_metric(forks: usize, name: &str, unit: &str, each: f64) -> String {
    let score = if unit == "counts" { each * 3.0 * forks as f64 } else { each };
    let metric = json!({"score": score, "scoreUnit": unit, "rawData": vec![[each; 3]; forks]});
    file([and(
        record("a.B.c", "ns/op", &vec![vec![9.9, 10.0, 10.1]; forks]),
        json!({"secondaryMetrics": {name: metric}}),
    )])
}

#[test]
fn an_order_of_magnitude_is_taken_at_its_kindest_end() {
    // 10⁻⁴ reaches up to 0.000316, and 2.1 times that is 0.000664.
    let tiny = "avgt  25  ≈ 10⁻⁴  ms/op";
    assert_eq!(verdict_of_rows(tiny, "avgt  25  0.670 ± 0.001  us/op"), "regressed");
    assert_eq!(verdict_of_rows(tiny, "avgt  25  0.660 ± 0.001  us/op"), "untested");
    // It reaches down to 0.0000316, and that over 2.1 is 0.00001506.
    assert_eq!(verdict_of_rows("avgt  25  15.000 ± 0.001  ns/op", tiny), "regressed");
    assert_eq!(verdict_of_rows("avgt  25  15.100 ± 0.001  ns/op", tiny), "untested");
    // With its exponent lost, a score is still below 0.0005.
    assert_eq!(verdict_of_rows("avgt  25  ? 10??  ms/op", "avgt  25  5.000 ± 0.010  ms/op"), "regressed");
    assert_eq!(verdict_of_rows("thrpt  25  5.000 ± 0.010  ops/ns", "thrpt  25  ≈ 10⁻⁴  ops/ns"), "regressed");
}

#[test]
fn a_throughput_that_falls_to_zero_regresses_however_noisy_its_base() {
    let side = |values: [f64; 3]| file([record("a.B.c", "ops/s", &[values.to_vec()])]);
    assert_eq!(verdicts(&gate(side([1.0, 200.0, 2.0]), side([0.0; 3]), "")), json!(["regressed"]));
    assert_eq!(verdicts(&gate(side([0.0; 3]), side([0.0; 3]), "")), json!(["ok"]));
}

#[test]
fn only_a_looser_rule_takes_a_row_out_of_the_overall_mean() {
    let rows_in_the_mean = |rule: &str| {
        let dir = Dir::new().with("jmhstat.toml", format!("[[rule]]\nbenchmark = 'c$'\n{rule}"));
        let side = |level| file(["a.B.c", "a.B.d", "a.B.e"].map(|name| steady(name, level)));
        dir.with("a", side(10.0)).with("b", side(10.2)).json("gate a b")["overall"][0]["rows"].clone()
    };
    let rules = ["threshold = 2", "threshold = 5", "budget = 2", "budget = 5", "threshold = 6"];
    assert_eq!(json!(rules.map(rows_in_the_mean)), json!([3, 3, 3, 2, 2]));
}

#[test]
fn a_total_is_compared_for_the_same_number_of_iterations() {
    let dir = Dir::new()
        .with("jmhstat.toml", "metric = 'gc.count'\n[[rule]]\nmetric = 'gc.count'\ndirection = 'lower'")
        .with("five", with_metric(5, "gc.count", "counts", 4.0))
        .with("fifteen", with_metric(15, "gc.count", "counts", 4.0))
        .with("busier", with_metric(3, "gc.count", "counts", 6.0));
    assert_near(&dir.json("gate five fifteen")["comparisons"][1]["overhead"]["estimate"], 0.0, 1e-9);
    let busier = &dir.json("gate five busier")["comparisons"][1];
    assert_eq!(json!([busier["candidate"]["score"], busier["verdict"]]), json!([90.0, "regressed"]));
}

#[test]
fn a_variant_that_vanished_since_the_earlier_results_is_missing() {
    let modes = |names: &[&str]| {
        file(
            names
                .iter()
                .zip([10.0, 11.0, 12.0])
                .map(|(mode, level)| steady(&format!("a.NMT{mode}.m"), level)),
        )
    };
    let dir =
        Dir::new().with("old", modes(&["Off", "Summary", "Detail"])).with("now", modes(&["Off", "Summary"]));
    let report = dir.run("gate now --against old --format json").ends(1, &[]).json();
    assert_eq!(
        json!([report["comparisons"][1]["variant"], verdicts(&report)[1]]),
        json!(["detail", "missing"])
    );
}

#[test]
fn plain_files_are_not_paired_by_position_even_against_a_run() {
    let forks = |levels: [f64; 3]| {
        file(levels.map(|level| {
            record("trouble.Trouble.sleeping", "ms/op", &[vec![level, level * 1.01, level * 0.99]])
        }))
    };
    let growth = |levels| {
        let dir = Dir::new().with("a", forks([10.0, 20.0, 30.0])).with("b", forks(levels));
        let line = format!("compare {ROOT}/tests/fixtures/run-1 --against a --against b --include sleeping");
        dir.json(&line)["comparisons"][0]["overhead"]["high"].clone()
    };
    assert_near(&growth([21.0, 41.0, 61.0]), growth([61.0, 21.0, 41.0]).as_f64().unwrap(), 1e-9);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_in_place_of_the_options_is_an_error() {
    let dir = Dir::new();
    std::os::unix::fs::symlink("moved.toml", dir.path("jmhstat.toml")).unwrap();
    dir.run("gate $DATA/nmt-table.txt").ends(2, &["jmhstat.toml"]);
}

#[test]
fn a_clear_change_in_allocation_is_pointed_out_and_fails_nothing() {
    let change = |base, new, options| {
        let [base, new] = [base, new].map(|bytes| with_metric(5, "gc.alloc.rate.norm", "B/op", bytes));
        let report = gate(base, new, options);
        (report["passed"] == true, report["comparisons"][0]["allocation"].clone())
    };
    let (passed, more) = change(100.0, 132.0, "");
    assert_near(&more["overhead"]["estimate"], 0.32, 1e-9);
    assert!(passed);
    assert_eq!(change(0.001, 24.0, "").1, json!({"base": 0.001, "candidate": 24.0, "overhead": null}));
    assert_eq!([change(100.0, 102.0, ""), change(0.2, 0.9, "")], [(true, Value::Null), (true, Value::Null)]);
    assert_eq!(change(100.0, 132.0, "--metric gc.alloc.rate.norm"), (false, Value::Null));
}
