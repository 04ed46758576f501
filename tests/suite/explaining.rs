//! `--explain`, and the profiles that a run folder keeps.

use crate::common::*;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// The stored run, in which `sleeping` takes 5.35 ms in `a` and 40.28 ms in `b`, with these profiles.
fn run_with(store: impl ToString) -> Dir {
    let files = ["manifest.json", "a.json", "b.json"].into_iter();
    let dir = files.fold(Dir::new(), |dir, name| {
        dir.with(
            &format!("run/{name}"),
            std::fs::read(format!("{ROOT}/tests/fixtures/run-1/{name}")).unwrap(),
        )
    });
    dir.with("run/causes/profiles.json", store.to_string())
}

/// One fork's record. The stacks are those of `time` and of `allocation`, each with its share.
fn record(variant: &str, time: Value, bytes_per_op: f64, allocation: Value) -> Value {
    let profiles = json!([
        {"event": "jfr time", "is_allocation": false, "samples": 3000, "stacks": time},
        {"event": "jfr allocation", "is_allocation": true, "samples": 500, "stacks": allocation},
    ]);
    json!({
        "variant": variant, "condition": null, "problem": null,
        "benchmark": "trouble.Trouble.sleeping", "params": {}, "mode": "avgt", "threads": 1,
        "forks": [{"seconds": 2.0, "bytes_per_op": bytes_per_op, "profiles": profiles}],
    })
}

fn sleeping(dir: &Dir) -> Value {
    let mut row = dir.json("gate run")["comparisons"][0].take();
    assert_eq!(
        json!([row["benchmark"].take(), row["verdict"]]),
        json!(["trouble.Trouble.sleeping", "regressed"])
    );
    row
}

#[test]
fn a_run_folder_repeats_its_causes_and_says_whose_file_changed() {
    let records = [("a", 0.2), ("b", 0.9)].map(|(variant, nap)| {
        let others = (1..=4).map(|number| json!([format!("trouble.Others.work{number}"), (1.0 - nap) / 4.0]));
        let stacks = others.chain([json!(["trouble.Naps$Short.take;java.lang.Thread.sleep", nap])]);
        record(variant, stacks.collect(), 0.0, json!([]))
    });
    let changed = ["README.md", "src/other/Naps.java", "src/trouble/Naps.java"];
    let dir = run_with(json!({"changed_files": changed, "records": records}));
    let causes = sleeping(&dir)["causes"].take();
    assert_eq!(column(&causes, "/symbol"), json!(["trouble.Naps$Short.take"]));
    assert_eq!(causes[0]["changed_file"], "src/trouble/Naps.java");
    // The others' shares fell to an eighth, so the nap grew by seven times the base's 5.346 ms.
    assert_near(&causes[0]["growth"], 7.0 * 5.346, 0.02);
    dir.run("profile run").ends(0, &["grew most in trouble.Naps$Short.take", "geometric means"]);
}

#[test]
fn time_that_the_recorder_cannot_see_is_traced_by_its_allocation() {
    let time = json!([["trouble.One.work", 0.5], ["trouble.Two.work", 0.3], ["trouble.Six.work", 0.2]]);
    let thrown = json!([["trouble.Parser.read;java.lang.Exception.<init>;new int[]", 1.0]]);
    let causes_at = |bytes| {
        let records =
            [record("a", time.clone(), 0.0, json!([])), record("b", time.clone(), bytes, thrown.clone())];
        sleeping(&run_with(json!({"changed_files": null, "records": records})))["causes"].take()
    };
    let causes = causes_at(700.0);
    assert_eq!(
        json!([causes[0]["symbol"], causes[0]["growth"], causes[0]["unit"]]),
        json!(["trouble.Parser.read", 700.0, "B/op"])
    );
    assert_eq!(causes_at(0.5), json!([]));
}

#[test]
fn a_failure_to_profile_is_a_note_and_the_verdict_stands() {
    let failed = and(
        record("b", json!([]), 0.0, json!([])),
        json!({"forks": [], "problem": "b could not be profiled"}),
    );
    let row = sleeping(&run_with(json!({"changed_files": null, "records": [failed]})));
    assert!(
        row["notes"]
            .as_array()
            .unwrap()
            .contains(&json!({"code": "no-profile", "message": "b could not be profiled"}))
    );

    let damaged = run_with("{\"records\": [");
    assert_eq!(sleeping(&damaged)["causes"], json!([]));
    damaged.run("gate run").ends(1, &["no causes are named", "profiles.json"]);
}

/// A directory with the jar of `data/planted` in it.
fn planted() -> Dir {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("planted");
    let sources = ["Planted", "Orders", "Bystanders"].map(|name| format!("src/main/java/shop/{name}.java"));
    for name in sources.iter().map(String::as_str).chain(["pom.xml"]) {
        std::fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        std::fs::copy(Path::new(ROOT).join("data/planted").join(name), project.join(name)).unwrap();
    }
    Ran::from(Command::new("mvn").args(["-q", "-B", "package"]).current_dir(&project).output().unwrap())
        .ends(0, &[]);
    Dir::new().with("b.jar", std::fs::read(project.join("target/benchmarks.jar")).unwrap())
}

#[test]
#[ignore = "needs Java"]
fn a_planted_slowdown_is_explained_and_the_folder_repeats_it() {
    let dir = planted();
    // A temporary directory of its own gives JMH a lock of its own, so other tests can run meanwhile.
    let run = |line: &str| -> Ran {
        let options = format!("-Djava.io.tmpdir={}", dir.path("").display());
        dir.command(line).env("JAVA_TOOL_OPTIONS", options).output().unwrap().into()
    };
    let line = "run b.jar --variant a= --variant b=-Dplanted=true --explain --out 'a run, kept' --max-forks 4 \
        --metric gc.alloc.rate.norm --format json -- moreAllocation -prof gc -wi 2";
    let rows = run(line).ends(1, &["profiled"]).json()["comparisons"].take();
    let cause = &rows[1]["causes"][0];
    assert_eq!(json!([cause["symbol"], cause["calls"]]), json!(["shop.Orders.receipts", "new long[]"]));
    // 200 arrays grow from 2 longs to 40.
    assert_near(&cause["growth"], 200.0 * 38.0 * 8.0, 6000.0);
    assert!(!run(line).err.contains("profiled"));

    std::fs::rename(dir.path("a run, kept"), dir.path("moved")).unwrap();
    assert_eq!(dir.json("gate moved")["comparisons"], rows);
    let recording = run("profile moved/causes/2-b-1.jfr --format json").json()["profiles"].take();
    assert_eq!(column(&recording, "/quantity"), json!(["time", "allocation"]));
    assert_eq!(recording[1]["user_methods"][0]["symbol"], "shop.Orders.receipts");
}
