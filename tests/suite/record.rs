//! `record`: what it saves, under which name, and that nothing is lost on the way.

use crate::common::*;
use crate::nights::Nights;
use serde_json::{Value, json};
use std::process::Stdio;

/// Records `arguments` in the directory `h`, and gives the new file's path.
#[track_caller]
fn recorded(dir: &Dir, arguments: &str) -> String {
    dir.run(&format!("record --to h --commit d32fd12 {arguments}")).ends(0, &[]).out.trim_end().to_owned()
}

fn git(dir: &Dir, line: &str) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    let mut git = std::process::Command::new("git");
    Ran::from(git.args(identity).args(line.split(' ')).current_dir(dir.path("")).output().unwrap())
        .ends(0, &[])
        .out
}

/// What `show` makes of an input, but for where it came from.
fn shown(dir: &Dir, input: &str) -> Value {
    let listing = dir.json(&format!("show {input}"));
    let fields = [
        "benchmark",
        "params",
        "mode",
        "threads",
        "score",
        "error",
        "count",
        "unit",
        "approximate",
        "forks",
        "nmt",
        "environment/jdk",
        "environment/vm",
        "environment/vm_options",
        "environment/warmup",
    ];
    let results = fields.map(|field| column(&listing["results"], &format!("/{field}")));
    json!([results, column(&listing["failures"], "/benchmark"), column(&listing["failures"], "/reason")])
}

#[test]
fn jmhs_own_json_is_saved_as_it_is_under_its_time_and_commit() {
    let dir = Dir::new();
    assert_eq!(recorded(&dir, "$RUNS/mixed.json --date 2026-01-26"), "h/2026-01-26-d32fd12.json");
    let [saved, original] = [dir.read("h/2026-01-26-d32fd12.json"), data("runs/mixed.json")]
        .map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!(saved, original);
    assert_eq!(
        recorded(&dir, "$RUNS/mixed.json --date 2026-01-26T23:15:00-02:00"),
        "h/2026-01-27T011500Z-d32fd12.json"
    );
    assert_eq!(column(&dir.json("history h")["runs"], "/date"), json!(["2026-01-26", "2026-01-27"]));
    dir.run("record $RUNS/mixed.json --to h --commit ../../x").ends(2, &["neither a commit"]);
}

#[test]
fn every_other_format_is_saved_as_json_that_says_the_same() {
    let dir = Dir::new();
    for input in [
        "$RUNS/mixed.log",
        "$RUNS/mixed-de.text",
        "$RUNS/mixed.csv",
        "$RUNS/killed.log",
        "$DATA/nmt-table.txt",
    ] {
        let saved = recorded(&dir, input);
        assert!(serde_json::from_str::<Value>(&dir.read(&saved)).unwrap()[0]["primaryMetric"].is_object());
        assert_eq!(shown(&dir, &saved), shown(&dir, input), "{input}");
    }
}

#[test]
fn a_crash_and_a_cut_off_run_still_fail_the_gate() {
    for (inputs, words) in [
        ("$RUNS/all-failed.log", "crashed"),
        ("$RUNS/killed.log", "was cut off"),
        ("$RUNS/mixed.json $RUNS/mixed.log", "crashed"),
    ] {
        let dir = Dir::new();
        recorded(&dir, inputs);
        dir.run("history h --gate").ends(1, &[words]);
    }
}

#[test]
fn a_log_beside_its_json_adds_only_the_crashes() {
    let dir = Dir::new();
    let both = dir.json(&format!("show {}", recorded(&dir, "$RUNS/mixed.json $RUNS/mixed.log")));
    let [json, log] = ["json", "log"].map(|format| dir.json(&format!("show $RUNS/mixed.{format}")));
    assert_eq!(both["results"].as_array().unwrap().len(), json["results"].as_array().unwrap().len());
    assert_eq!(both["results"][0]["score"], json["results"][0]["score"]);
    assert_eq!(column(&both["failures"], "/reason"), column(&log["failures"], "/reason"));
}

#[test]
fn nothing_is_recorded_of_an_input_without_results() {
    let dir = Dir::new().with("empty.json", "");
    dir.run("record empty.json --to h").ends(2, &["empty.json"]);
    assert!(!dir.path("h").exists());
}

#[test]
fn jobs_that_record_at_once_never_overwrite_each_other() {
    let dir = (1..=8).fold(Dir::new(), |dir, job| {
        dir.with(&format!("{job}.json"), file([steady("a.B.c", f64::from(job))]))
    });
    let start = |job| {
        dir.command(&format!("record {job}.json --to h --date 2026-01-26 --commit d32fd12"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for (job, child) in (1..=8).map(|job| (job, start(job))).collect::<Vec<_>>() {
        let path = Ran::from(child.wait_with_output().unwrap()).ends(0, &[]).out;
        assert_near(&dir.json(&format!("show {path}"))["results"][0]["score"], f64::from(job), 1e-9);
    }
    assert_eq!(dir.path("h").read_dir().unwrap().count(), 8);
    assert_eq!(column(&dir.json("history h")["runs"], "/commit"), json!(vec!["d32fd12"; 8]));
}

#[test]
fn runs_of_one_moment_keep_the_order_in_which_they_were_recorded() {
    let commits = ["fa4c9b0", "1a4c9b0", "ea4c9b0"];
    let dir = (0..3).fold(Dir::new(), |dir, index| {
        let dir = dir.with("in.json", file([steady("a.B.c", 1.0 + index as f64)]));
        dir.run(&format!("record in.json --to h --date 2026-01-26 --commit {}", commits[index])).ends(0, &[]);
        dir
    });
    let report = dir.json("history h");
    assert_eq!(
        [column(&report["runs"], "/commit"), column(&report["notes"], "/code")],
        [json!(commits), json!(["too-few-runs"])]
    );
}

/// The system kills it in the midst of writing, since the file passes the limit that `ulimit` sets.
#[cfg(unix)]
#[test]
fn a_killed_record_leaves_nothing_that_git_would_add() {
    let dir = Dir::new();
    git(&dir, "init -q");
    let script = format!("ulimit -c 0 -f 1; exec \"$0\" record '{ROOT}/data/runs/mixed.json' --to h");
    let done =
        std::process::Command::new("bash").args(["-c", &script, BINARY]).current_dir(dir.path("")).output();
    assert_eq!(done.unwrap().status.code(), None);
    assert_eq!(dir.path("h").read_dir().unwrap().count(), 1);
    git(&dir, "add --all");
    assert_eq!(git(&dir, "status --porcelain"), "");
    recorded(&dir, "$RUNS/mixed.json");
    assert_eq!(dir.json("history h")["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn the_commit_is_the_one_that_is_checked_out() {
    let dir = Nights::new(1, 1).saved();
    git(&dir, "init -q");
    git(&dir, "commit -q --allow-empty -m first");
    dir.run("record h --to saved").ends(0, &[&git(&dir, "rev-parse HEAD")[..12]]);
}

#[test]
fn each_variant_of_a_run_folder_is_a_series_of_its_own() {
    let (dir, folder) = (Dir::new(), format!("{ROOT}/tests/fixtures/run-1"));
    let variants = |input: &str| {
        let mut variants: Vec<String> = column(&dir.json(&format!("history {input}"))["latest"], "/variant")
            .as_array()
            .unwrap()
            .iter()
            .map(Value::to_string)
            .collect();
        variants.sort();
        variants.dedup();
        variants.join(" ")
    };
    assert_eq!(variants(&folder), r#""a" "b""#);
    assert_eq!(variants(&recorded(&dir, &folder)), r#""a" "b""#);
    assert_eq!(variants(&recorded(&dir, &format!("{folder} --variant b"))), "null");
    dir.run(&format!("record {folder} --to h --variant c")).ends(2, &["there are a, b"]);
}
