//! What users stored with a release must open in every later one. These fixtures never change.

use crate::common::*;
use serde_json::{Value, json};

#[test]
fn a_run_folder_of_version_1_is_judged_by_todays_rule_with_a_note() {
    let report = jmhstat("gate tests/fixtures/run-1 --format json").ends(1, &["older-run"]).json();
    assert_eq!(
        column(&report["comparisons"], "/benchmark"),
        json!(["trouble.Trouble.sleeping", "trouble.Trouble.throwing"])
    );
    assert_eq!(verdicts(&report), json!(["regressed", "failed"]));
    assert_eq!(
        json!([
            report["baseline"],
            report["comparisons"][0]["limit"],
            report["settings"]["sequential"]["max_forks"]
        ]),
        json!(["a", 0.5, 4])
    );
    // The geometric mean of three pairs of forks.
    let logs = |label: &str| {
        let forks: serde_json::Value =
            serde_json::from_str(&data(&format!("../tests/fixtures/run-1/{label}.json"))).unwrap();
        let own =
            forks.as_array().unwrap().iter().filter(|fork| fork["benchmark"] == "trouble.Trouble.sleeping");
        own.map(|fork| fork["primaryMetric"]["score"].as_f64().unwrap().ln()).sum::<f64>() / 3.0
    };
    assert_near(&report["comparisons"][0]["overhead"]["estimate"], (logs("b") - logs("a")).exp_m1(), 1e-9);
}

/// Worked by hand from the stored turns. The median log ratios of the three rounds are 0.45461, 0.45007
/// and 0.44968. Against the budget, the one-sided p is 0.00044641, and this look has 0.0703125 of α.
#[test]
fn a_run_folder_of_version_2_gives_its_verdicts() {
    let report = jmhstat("gate tests/fixtures/run-2 --format json").ends(1, &["older-run"]).json();
    assert_eq!(verdicts(&report), json!(["regressed", "failed"]));
    assert_eq!(report["settings"]["sequential"], json!({"max_forks": 4, "comparisons": 2, "rule": 2}));
    let row = &report["comparisons"][0];
    assert_eq!(json!([row["basis"], row["limit"]]), json!(["typical", 0.2]));
    for (bound, want) in [("estimate", 0.570596675), ("low", 0.473549147), ("high", 0.674035725)] {
        assert_near(&row["overhead"][bound], want, 1e-8);
    }
    assert_near(&row["welch"]["p_adjusted"], 0.00634899484, 1e-8);
}

/// Worked from the stored forks. The median log ratios of the two confirming rounds of `checksum` are 0.70113 and
/// 0.68828. `total` has only four short rounds, in which the ratios of the scores have a geometric mean of 1.01742.
#[test]
fn a_run_folder_of_version_3_gives_its_verdicts_from_long_and_short_forks() {
    let report = jmhstat("gate tests/fixtures/run-3 --format json").ends(1, &[]).json();
    assert_eq!(verdicts(&report), json!(["regressed", "cleared"]));
    assert_eq!(column(&report["comparisons"], "/stage"), json!(["confirm", "screen"]));
    for (row, want) in [1.003113983, 0.017423129].into_iter().enumerate() {
        assert_near(&report["comparisons"][row]["overhead"]["estimate"], want, 1e-7);
    }
}

#[test]
fn a_typical_overhead_is_not_put_beside_scores_that_contradict_it() {
    let stored = |name: &str| data(&format!("../tests/fixtures/run-2/{name}"));
    let mut forks: Vec<Value> = serde_json::from_str(&stored("b.json")).unwrap();
    for turn in
        forks.iter_mut().filter_map(|fork| fork["primaryMetric"]["jmhstatTurns"].as_array_mut()).flatten()
    {
        *turn = json!(3.0 * turn.as_f64().unwrap());
    }
    let dir = Dir::new().with("manifest.json", stored("manifest.json")).with("a.json", stored("a.json"));
    let dir = dir.with("b.json", file(forks));
    dir.run("gate .").ends(1, &["is typically 4.7 times as slow (likely"]);
    dir.with("b.json", stored("b.json")).run("gate .").ends(1, &["is typically 57% slower: 5."]);
}

#[test]
fn a_run_folder_that_lost_a_file_or_is_from_the_future_is_refused() {
    let stored = |name: &str| data(&format!("../tests/fixtures/run-1/{name}"));
    let dir = Dir::new().with("r/manifest.json", stored("manifest.json")).with("r/a.json", stored("a.json"));
    dir.run("gate r").ends(2, &["lacks results"]);
    dir.with("r/manifest.json", stored("manifest.json").replace("run\": 1", "run\": 99"))
        .run("gate r")
        .ends(2, &["upgrade"]);
}

#[test]
fn a_file_of_a_run_folder_that_is_past_its_limit_is_not_read() {
    let dir = repeated(1.0).with("causes/profiles.json", "");
    let grow = |name: &str| std::fs::File::create(dir.path(name)).unwrap().set_len(2 << 30).unwrap();
    grow("causes/profiles.json");
    dir.run("gate .").ends(1, &["no causes are named", "larger than the limit of 64 MiB"]);
    grow("manifest.json");
    dir.run("gate .").ends(2, &["manifest.json: is larger than the limit of 16 MiB"]);
}

#[test]
fn the_library_does_not_merge_a_runs_variants() {
    let error = jmhstat::Reader::new().open(format!("{ROOT}/tests/fixtures/run-1")).unwrap_err();
    assert_eq!(error.kind(), jmhstat::ErrorKind::Usage);
}

#[test]
fn a_config_of_version_1_sets_every_option() {
    let config = data("../tests/fixtures/jmhstat-1.toml");
    let dir = Dir::new().with("jmhstat.toml", config).with("old.txt", data("nmt-table.txt"));
    let report = dir.run("gate old.txt").ends(1, &[]).json();
    let want = json!({
        "by": "nmt", "alpha": 0.01, "threshold": 0.1, "test": "pooled", "correction": "bh", "fork_noise": 0.04,
        "fail_on": ["missing", "inconclusive"], "against": true, "sequential": null,
    });
    assert_eq!(report["settings"], want);
    assert_eq!(column(&report["comparisons"], "/limit"), json!([0.1, 0.5, 0.2]));
    assert_eq!(report["comparisons"][0]["base"]["forks"], 1);
    assert!(dir.read("out.md").contains("FAILED"));
}

/// The fixture's run once more, on a machine that takes `factor` times as long.
fn repeated(factor: f64) -> Dir {
    let stored = |name: &str| data(&format!("../tests/fixtures/run-1/{name}"));
    ["a.json", "b.json"].into_iter().fold(
        Dir::new().with("manifest.json", stored("manifest.json")),
        |dir, name| {
            let records: Vec<Value> = serde_json::from_str(&stored(name)).unwrap();
            let scaled = records.into_iter().map(|mut record| {
                let score = record["primaryMetric"]["score"].as_f64().unwrap() * factor;
                record["primaryMetric"] =
                    json!({"score": score, "scoreUnit": "ms/op", "rawData": [vec![score; 3]]});
                record
            });
            dir.with(name, file(scaled))
        },
    )
}

#[test]
fn merged_runs_keep_their_forks_paired_within_each_run() {
    let dirs = [repeated(1.0), repeated(1.4)];
    let [first, second] = dirs.each_ref().map(|dir| jmhstat::RunFolder::open(dir.path("")).unwrap());
    let judge = |inputs: &[jmhstat::Results]| {
        serde_json::to_value(jmhstat::compare(inputs, &first.options()).unwrap()).unwrap()
    };
    let alone = judge(&first.results().unwrap());
    let mut merged = first.results().unwrap();
    merged.iter_mut().zip(second.results().unwrap()).for_each(|(own, other)| own.merge(other));
    let together = judge(&merged);

    // Both runs have the same ratios, so together they give the same overhead with a narrower interval.
    let [one, both] = [&alone, &together].map(|report| &report["comparisons"][0]["overhead"]);
    assert_near(&both["estimate"], one["estimate"].as_f64().unwrap(), 1e-9);
    assert!(both["low"].as_f64() > one["low"].as_f64() && both["high"].as_f64() < one["high"].as_f64());
    assert_eq!(together["comparisons"][0]["base"]["forks"], 6);
    assert_eq!(together["settings"]["sequential"]["max_forks"], 8);

    let of_two_runs = [first.results().unwrap().remove(0), second.results().unwrap().remove(1)];
    assert_eq!(judge(&of_two_runs)["settings"]["sequential"], Value::Null);
}

#[test]
fn the_library_opens_a_run_folder_and_gives_a_rows_numbers() {
    let report = jmhstat::RunFolder::open(format!("{ROOT}/tests/fixtures/run-1")).unwrap().report().unwrap();
    let printed = jmhstat("gate tests/fixtures/run-1 --format json").json();
    assert_eq!(serde_json::to_value(&report).unwrap(), printed);
    let (row, want) = (&report.comparisons()[0], &printed["comparisons"][0]);
    assert_eq!(
        json!([row.base_score(), row.candidate_score(), row.unit(), row.p_value(), row.adjusted_p_value()]),
        json!([
            want["base"]["score"],
            want["candidate"]["score"],
            "ms/op",
            want["welch"]["p"],
            want["welch"]["p_adjusted"]
        ])
    );
    assert_eq!(
        jmhstat::RunFolder::open(format!("{ROOT}/data")).unwrap_err().kind(),
        jmhstat::ErrorKind::NotJmh
    );
}

#[test]
fn an_error_of_the_operating_system_is_the_source_of_ours() {
    let error = jmhstat::Reader::new().open("no/such/file").unwrap_err();
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
}
