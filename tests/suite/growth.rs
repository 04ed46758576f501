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
            json!([["1", "2", "1"], ["2", "8", "8"]])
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

/// A run folder with NMT off and detail on two JDKs. Detail costs 50% on the first, and 100% on the second.
fn run_on_two_jdks(rounds: usize) -> Dir {
    let mut manifest: Value = serde_json::from_str(&data("../tests/fixtures/run-2/manifest.json")).unwrap();
    let (mut dir, mut variants) = (Dir::new(), Vec::new());
    for (jdk, label, level) in
        [("17", "off", 10.0), ("17", "detail", 15.0), ("25", "off", 10.0), ("25", "detail", 20.0)]
    {
        let flags = json!([format!("-XX:NativeMemoryTracking={label}")]);
        let own = json!({"label": label, "condition": jdk, "jvm_args": flags});
        variants.push(and(manifest["variants"][0].clone(), own));
        let forks = (0..rounds).map(|round| {
            let fork = record("a.B.c", "ns/op", &[vec![level + 0.0001 * round as f64; 2]]);
            and(fork, json!({"jdkVersion": jdk, "jvmArgs": flags}))
        });
        dir = dir.with(&format!("run/{label}@{jdk}.json"), file(forks));
    }
    let case = json!({"benchmark": "a.B.c", "variants": [0, 1, 2, 3]});
    manifest["cases"] = json!([and(manifest["cases"][0].clone(), case)]);
    manifest["stopping"]["watches_growth"] = json!(true);
    manifest["options"]["budget"] = json!(["200%"]);
    let own = json!({"variants": variants, "baseline": "off", "failures": []});
    dir.with("run/manifest.json", and(manifest, own).to_string())
}

#[test]
fn growth_in_a_run_is_settled_from_the_second_round_on() {
    let growth = |rounds| run_on_two_jdks(rounds).json("gate run --fail-on growth")["growth"].clone();
    assert_ne!(column(&growth(1), "/verdict"), json!(["regressed"]));
    for rounds in [2, 3] {
        let link = &growth(rounds)[0];
        assert_eq!(json!([link["verdict"], link["undecided"]]), json!(["regressed", false]));
        assert_near(&link["growth"]["estimate"], 1.0 / 3.0, 1e-4);
    }
}

fn with_threads(ratios: &[f64]) -> Dir {
    let series =
        ratios.iter().zip(0..).map(|(&ratio, step)| modes(10.0, ratio, &json!({"threads": 1 << step})));
    Dir::new().with("in", file(series.flatten()))
}

#[test]
fn a_steady_rise_is_seen_between_the_ends_of_its_series() {
    let dir = with_threads(&[1.50, 1.55, 1.61, 1.66, 1.72, 1.78, 1.85]);
    let report = dir.json("compare in");
    let ends = &report["growth"][6];
    assert_eq!(json!([ends["from"], ends["to"], ends["verdict"]]), json!(["1", "64", "regressed"]));
    assert_near(&ends["growth"]["estimate"], 1.85 / 1.5 - 1.0, 1e-9);
    let ran = dir.run("compare in").ends(0, &["clearly grows in 1 of 1 case", "grows a little"]);
    assert!(!ran.out.contains("does not grow"), "{}", ran.out);
    with_threads(&[1.5; 3]).run("compare in").ends(0, &["clearly grows in none of 1 case", "does not grow"]);
}
