//! Whether an overhead grows from one JDK to the next, or with the number of threads.

use crate::common::*;
use serde_json::{Value, json};

/// NMT off and detail, where detail costs `ratio` times as much, with more fields for both.
fn modes(level: f64, ratio: f64, fields: &Value) -> [Value; 2] {
    [("off", level), ("detail", level * ratio)].map(|(mode, level)| {
        let flags = json!({"jvmArgs": [format!("-XX:NativeMemoryTracking={mode}")]});
        and(and(steady("a.B.c", level), flags), fields.clone())
    })
}

fn on_two_jdks(later_ratio: f64) -> Dir {
    // The later JDK is three times as fast, which must not matter.
    Dir::new()
        .with("17.json", file(modes(30.0, 1.5, &json!({"jdkVersion": "17"}))))
        .with("25.json", file(modes(10.0, later_ratio, &json!({"jdkVersion": "25"}))))
}

#[test]
fn growth_between_jdks_fails_only_when_asked_and_even_within_a_budget() {
    let (dir, line) = (on_two_jdks(1.8), "gate 17.json 25.json --by nmt --budget 100% --format json");
    let informed = dir.run(line).ends(0, &[]).json();
    let gated = dir.run(&format!("{line} --fail-on growth")).ends(1, &[]).json();
    assert_eq!((&informed["comparisons"], &informed["overall"]), (&gated["comparisons"], &gated["overall"]));

    assert_eq!(gated["settings"]["fail_on"], json!(["missing", "failed", "growth"]));

    let growth = &gated["growth"][0];
    assert_eq!(
        json!([growth["across"], growth["verdict"], growth["fails"]]),
        json!(["jdk", "regressed", true])
    );
    assert_near(&growth["growth"]["estimate"], 0.2, 1e-9);
    // Four means, each with a relative variance of 0.0000625/5 and four degrees of freedom.
    assert_near(&growth["welch"]["t"], 1.2_f64.ln() / (4.0 * 0.0000625_f64 / 5.0).sqrt(), 1e-6);
    assert_near(&growth["welch"]["df"], 16.0, 1e-6);
    on_two_jdks(1.5).run(&format!("{line} --fail-on growth")).ends(0, &[]);
}

#[test]
fn growth_with_threads_only_informs() {
    for threads_in in [
        |count: u32| json!({"threads": count}),
        |count: u32| json!({"params": {"numThreads": count.to_string()}}),
    ] {
        let records =
            [(8, 3.0), (1, 1.2), (2, 1.5)].map(|(count, ratio)| modes(10.0, ratio, &threads_in(count)));
        let dir = Dir::new().with("in", file(records.concat()));
        let report = dir
            .run("gate in --budget 900% --fail-on growth --format json")
            .ends(0, &["nothing to test"])
            .json();
        assert_eq!(
            json!([column(&report["growth"], "/from"), column(&report["growth"], "/to")]),
            json!([["1", "2"], ["2", "8"]])
        );
        assert_near(&report["growth"][1]["growth"]["estimate"], 1.0, 1e-9);
    }
}

#[test]
fn the_nmt_table_has_its_threads_in_a_parameter() {
    let report = jmhstat("compare data/nmt-table.txt --format json").json();
    let (rows, growth) = (report["comparisons"].as_array().unwrap(), &report["growth"]);
    assert_eq!(growth.as_array().unwrap().len(), rows.len() / 2);
    // By hand from the table: summary over off, with four threads and with none.
    assert_near(&growth[0]["growth"]["estimate"], (2.192 / 2.299) / (50.436 / 40.405) - 1.0, 1e-9);
}

#[test]
fn another_parameter_is_not_taken_for_threads() {
    let records =
        [1, 2].map(|size| modes(10.0, 1.5, &json!({"params": {"threadLocalSize": size.to_string()}})));
    assert_eq!(Dir::new().with("in", file(records.concat())).json("compare in")["growth"], json!([]));
}
