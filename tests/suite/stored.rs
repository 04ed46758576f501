//! What users stored with a release must open in every later one. These fixtures never change.

use crate::common::*;
use serde_json::json;

#[test]
fn a_run_folder_of_version_1_gives_its_verdicts() {
    let report = jmhstat("gate tests/fixtures/run-1 --format json").ends(1, &[]).json();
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
