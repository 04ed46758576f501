//! `history`, on synthetic nights in which the changes were planted.

use crate::common::*;
use crate::nights::{Nights, commit, data_js, label, name};
use serde_json::{Value, json};

/// The benchmarks whose latest verdict is not `ok`, with that verdict.
fn not_ok(report: &Value) -> Value {
    let rows = report["latest"].as_array().unwrap().iter().filter(|row| row["verdict"] != "ok");
    rows.map(|row| json!([row["benchmark"], row["verdict"]])).collect()
}

fn table(score: f64) -> String {
    format!("{HEADER}Oven.fire  avgt  25  {score:.3} ± 0.100  us/op\n")
}

#[test]
fn an_unchanged_history_on_mixed_machines_has_no_findings() {
    let dir = Nights::new(60, 8).saved();
    let report = dir.json("history h");
    assert_eq!(
        [&report["changes"], &report["suite_changes"], &report["drifts"], &not_ok(&report)],
        [&json!([]); 4]
    );
    assert_eq!(
        report["runs"][25],
        json!({"label": label(25), "date": "2026-01-26", "commit": commit(25), "url": null})
    );
    assert!(dir.run("history h --gate").ends(0, &["dates in their names"]).out.starts_with("PASSED"));
}

#[test]
fn one_commit_that_moved_several_benchmarks_is_one_event() {
    let nights =
        Nights::new(60, 12).slowed(1, 25, 1.2).slowed(2, 25, 1.3).slowed(3, 25, 1.1).slowed(4, 10, 0.5);
    let dir = nights.saved();
    let report = dir.json("history h");
    assert_eq!(column(&report["events"], "/run"), json!([25, 10]));
    let changes = &report["events"][0]["changes"];
    assert_eq!(column(changes, "/benchmark"), json!([name(2), name(1), name(3)]));
    for (index, planted) in [0.3, 0.2, 0.1].into_iter().enumerate() {
        assert_near(&changes[index]["overhead"]["estimate"], planted, 0.02);
    }
    let command = format!(r"jmhstat bisect {}..{} --threads 1 -- 'Oven\.b2$'", commit(24), commit(25));
    dir.run("history h --gate").ends(0, &["2026-01-26: 3 benchmarks got worse", &command]);
}

#[test]
fn clear_steps_on_consecutive_nights_are_two_events() {
    let report = Nights::new(60, 12).slowed(1, 25, 1.6).slowed(2, 26, 1.5).saved().json("history h");
    assert_eq!(column(&report["events"], "/range"), json!([[24, 25], [25, 26]]));
}

#[test]
fn a_slowdown_that_was_mended_comes_after_one_that_lasts() {
    let nights = Nights::new(80, 8).slowed(0, 20, 2.0).slowed(0, 40, 0.5).slowed(1, 60, 1.3);
    let events = &nights.saved().json("history h")["events"];
    assert_eq!(column(events, "/run"), json!([60, 20, 40]));
    assert_eq!(column(events, "/changes/0/in_effect"), json!([true, false, true]));
}

#[test]
fn a_fall_in_throughput_is_an_overhead_whatever_the_unit() {
    let dir = Nights::new(40, 1).slowed(0, 20, 1.5).saved_with(|night, records| {
        let per_microsecond = 1.0 / records[0]["primaryMetric"]["score"].as_f64().unwrap();
        let (unit, factor) = if night < 30 { ("ops/ms", 1e3) } else { ("ops/s", 1e6) };
        records[0] = record("a.B.c", unit, &[vec![per_microsecond * factor]]);
    });
    let changes = &dir.json("history h")["changes"];
    assert_eq!([column(changes, "/run"), column(changes, "/unit")], [json!([20]), json!(["ops/s"])]);
    assert_near(&changes[0]["overhead"]["estimate"], 0.5, 0.06);
    assert_near(&changes[0]["before"], 10_000.0, 400.0);
}

#[test]
fn a_change_of_the_whole_suite_is_shown_with_the_new_jdk() {
    let nights = (0..8).fold(Nights::new(60, 8), |nights, benchmark| nights.slowed(benchmark, 30, 0.7));
    let dir = nights.saved_with(|night, records| {
        records
            .iter_mut()
            .for_each(|record| record["jdkVersion"] = json!(if night < 30 { "17.0.9" } else { "21.0.1" }));
    });
    let report = dir.json("history h");
    assert_eq!(column(&report["suite_changes"], "/run"), json!([30]));
    assert_near(&report["suite_changes"][0]["overhead"]["estimate"], -0.3, 0.03);
    dir.run("history h")
        .ends(0, &["the whole suite got faster", "JDK changed at the same time, from 17.0.9 to 21.0.1"]);
}

#[test]
fn a_creep_is_drift_and_blames_no_commit() {
    let dir = Nights::new(100, 8).scaled(2, |night| 1.0 + 0.002 * night as f64).saved();
    let report = dir.json("history h");
    assert_eq!(
        [column(&report["drifts"], "/benchmark"), report["changes"].clone()],
        [json!([name(2)]), json!([])]
    );
    assert_near(&report["drifts"][0]["overhead"]["estimate"], 0.198, 0.04);
    assert_eq!(dir.json("history h --threshold 30%")["drifts"], json!([]));
}

#[test]
fn a_noisy_benchmark_is_named_and_can_be_made_to_fail() {
    let dir = Nights::new(40, 8).scaled(5, |night| [0.7, 1.3, 1.0, 0.8, 1.2][night % 5]).saved();
    assert_eq!(not_ok(&dir.json("history h")), json!([[name(5), "inconclusive"]]));
    dir.run("history h --gate").ends(0, &["Too noisy to watch", "Oven.b5"]);
    dir.run("history h --gate --fail-on inconclusive").ends(1, &[]);
}

#[test]
fn one_bad_run_is_suspect_two_fail_and_a_new_level_passes() {
    for (bad_runs, verdicts, code, opening) in [
        (1, json!([[name(3), "suspect"]]), 0, "PASSED, but"),
        (2, json!([[name(3), "regressed"]]), 1, "FAILED"),
        (3, json!([[name(3), "regressed"]]), 1, "FAILED"),
        (12, json!([]), 0, "PASSED"),
    ] {
        let dir = Nights::new(60, 8).slowed(3, 60 - bad_runs, 1.4).saved();
        assert_eq!(not_ok(&dir.json("history h")), verdicts, "{bad_runs} bad runs");
        let ran = dir.run("history h --gate").ends(code, &["Oven.b3"]);
        assert!(ran.out.starts_with(opening) && ran.out.lines().last().unwrap().starts_with(&opening[..6]));
        assert!(!dir.run("history h --gate --format markdown").out.contains('✅'));
        dir.run("history h").ends(0, &[]);
    }
}

#[test]
fn the_gate_fails_however_many_benchmarks_were_slowed() {
    for slowed in [3, 4, 6, 8] {
        let nights =
            (0..slowed).fold(Nights::new(40, 8), |nights, benchmark| nights.slowed(benchmark, 38, 1.5));
        let report = nights.saved().json("history h");
        assert_eq!(column(&not_ok(&report), "/1"), json!(vec!["regressed"; slowed]));
    }
}

#[test]
fn limits_and_selections_work_as_they_do_for_gate() {
    let dir = Nights::new(40, 8).slowed(3, 38, 1.3).slowed(4, 20, 1.3).saved();
    dir.run("history h --gate --threshold 40%").ends(0, &["Oven.b3", "Oven.b4", "within the 40% threshold"]);
    dir.run("history h --gate --exclude b3").ends(0, &["7 benchmarks"]);
    dir.run("history h --gate --include nothing").ends(2, &["leave no benchmark"]);
    dir.run("history h --metric gc.alloc.rate.norm").ends(2, &["is in no run"]);
    let dir = dir.with(
        "jmhstat.toml",
        "[[rule]]\nbenchmark = 'b3'\nthreshold = '35%'\n[[rule]]\nbenchmark = 'typo'\nignore = true",
    );
    dir.run("history h --gate")
        .ends(0, &["35% threshold (rule 1)", "rule 2 (benchmark typo) matches nothing"]);
}

#[test]
fn allocation_that_rises_from_nothing_fails_only_when_asked_for() {
    let dir = Nights::new(30, 6).saved_with(|night, records| {
        let bytes = if night < 28 { 1e-5 * (1 + night % 7) as f64 } else { 16.0 };
        records[0]["secondaryMetrics"] = json!({"gc.alloc.rate.norm": {"score": bytes, "scoreUnit": "B/op"}});
    });
    dir.run("history h --gate").ends(0, &[]);
    dir.run("history h --gate --metric gc.alloc.rate.norm")
        .ends(1, &["Oven.b0 (gc.alloc.rate.norm)", "-prof gc"]);
}

#[test]
fn a_percentile_is_gated_only_where_a_rule_gives_it_a_direction() {
    let dir = Nights::new(30, 2).saved_with(|night, records| {
        let tail = if night < 28 { 900.0 } else { 2700.0 };
        records[0]["secondaryMetrics"] = json!({"p0.99": {"score": tail, "scoreUnit": "us/op"}});
    });
    dir.run("history h --gate --metric p0.99").ends(0, &["only shown"]);
    let dir = dir.with("jmhstat.toml", "[[rule]]\nmetric = 'p0.99'\ndirection = 'lower'");
    dir.run("history h --gate --metric p0.99").ends(1, &["Oven.b0 (p0.99)"]);
}

#[test]
fn a_budget_applies_to_its_variant_and_a_misspelt_one_is_refused() {
    let dir = Nights::new(30, 2).slowed(1, 28, 1.3).saved_with(|_, records| {
        records[1]["jvmArgs"] = json!(["-XX:NativeMemoryTracking=detail"]);
    });
    dir.run("history h --gate").ends(1, &[]);
    dir.run("history h --gate --budget detail=50%").ends(0, &["within the 50% budget"]);
    dir.run("history h --gate --budget detial=50%").ends(2, &["names no variant; there are \"detail\""]);
}

#[test]
fn a_benchmark_that_has_just_vanished_or_crashed_fails() {
    let nights = Nights::new(30, 6);
    let vanished_at = |first: usize| {
        nights.saved_with(|night, records| records.truncate(if night < first { 6 } else { 5 }))
    };
    let dir = vanished_at(29);
    dir.run("history h --gate").ends(1, &["Oven.b5 is missing"]);
    dir.run("history h --gate --fail-on none").ends(0, &[]);
    dir.with("jmhstat.toml", "[[rule]]\nmay-be-missing = true").run("history h --gate").ends(0, &[]);
    vanished_at(28).run("history h --gate").ends(0, &[]);

    let dir =
        nights.saved_with(|night, records| records[2]["forks"] = json!(if night == 29 { 3 } else { 1 }));
    assert_eq!(not_ok(&dir.json("history h")), json!([[name(2), "failed"]]));
    dir.run("history h --gate").ends(1, &["Oven.b2 crashed"]);
}

#[test]
fn a_lost_night_stops_nothing_unless_it_is_the_latest() {
    for content in ["", "[]", r#"[{"benchmark": "demo.Ov"#, "BUILD FAILURE"] {
        let with_lost = |night: usize| {
            Nights::new(50, 6).slowed(1, 21, 1.5).saved().with(&format!("h/{}.json", label(night)), content)
        };
        let report = with_lost(20).json("history h");
        assert_eq!(
            [column(&report["changes"], "/range"), column(&report["notes"], "/code")],
            [json!([[19, 21]]), json!(["run-lost"])]
        );
        assert_eq!(report["passed"], true);
        with_lost(49).run("history h --gate --fail-on failed").ends(1, &["has no results"]);
    }
}

#[test]
fn too_few_runs_decide_nothing_and_say_how_many_are_needed() {
    let dir = Nights::new(10, 4).slowed(1, 5, 1.45).saved();
    dir.run("history h --gate").ends(2, &["UNDECIDED: the gate needs 12 runs and has 10, so record 2 more"]);
    dir.run("history h").ends(0, &["It looks as if Oven.b1", "too few runs to be sure"]);
    Nights::new(1, 1).saved().run("history h --report a.html").ends(0, &["too short"]);
    Nights::new(12, 4).saved().run("history h --gate").ends(0, &[]);
}

#[test]
fn runs_are_ordered_by_their_names_and_bystanders_are_passed_over() {
    let labels = |dir: &Dir, line: &str| column(&dir.json(line)["runs"], "/label");
    let dir = ["h/build-10.txt", "h/build-9.txt", "h/build-9.log", "h/build-11/shard.txt"]
        .iter()
        .fold(Dir::new().with("h/README.md", "Nightly results").with("h/.hidden", "x"), |dir, path| {
            dir.with(path, table(5.0))
        });
    assert_eq!(labels(&dir, "history h --report h/index.html"), json!(["build-9", "build-10", "build-11"]));
    dir.run("history h").ends(0, &["natural order", "index.html, README.md"]);
    assert_eq!(labels(&dir, "history h/build-10.txt h/build-9.txt"), json!(["build-9", "build-10"]));

    let dir = Dir::new().with("h/b-2026-01-02.txt", table(5.0)).with("h/a-2026-01-03.txt", table(5.0));
    assert_eq!(labels(&dir, "history h"), json!(["b-2026-01-02", "a-2026-01-03"]));
    let dir = Dir::new().with("h/d32fd12.txt", table(5.0)).with("h/0a1b2c3.txt", table(5.0));
    dir.run("history h").ends(2, &["does not tell their order"]);
    assert_eq!(labels(&dir, "history h/d32fd12.txt h/0a1b2c3.txt"), json!(["d32fd12", "0a1b2c3"]));
    Dir::new().with("h/README.md", "Nothing yet").run("history h").ends(2, &["holds no JMH results"]);
}

#[test]
fn a_table_continues_the_series_of_its_full_name() {
    let dir = (0..30).fold(Dir::new(), |dir, night| match night % 2 {
        0 => dir.with(
            &format!("h/{night}.json"),
            file([steady("demo.Oven.fire", if night < 15 { 5000.0 } else { 7000.0 })]),
        ),
        _ => dir.with(&format!("h/{night}.txt"), table(if night < 15 { 5.0 } else { 7.0 })),
    });
    let report = dir.json("history h");
    assert_eq!(
        [column(&report["changes"], "/run"), column(&report["latest"], "/benchmark")],
        [json!([15]), json!(["demo.Oven.fire"])]
    );
}

#[test]
fn results_of_two_jdks_in_one_run_are_never_averaged() {
    let dir = Nights::new(30, 2).slowed(1, 28, 1.5).saved_with(|_, records| {
        for (record, jdk) in records.iter_mut().zip(["17.0.9", "21.0.1"]) {
            (record["benchmark"], record["jdkVersion"]) = (json!("a.B.c"), json!(jdk));
        }
    });
    let latest = &dir.json("history h")["latest"];
    assert_eq!(
        [column(latest, "/variant"), column(latest, "/verdict")],
        [json!(["JDK 21", "JDK 17"]), json!(["regressed", "ok"])]
    );
}

#[test]
fn a_data_js_gives_each_suite_its_own_findings_on_one_timeline() {
    let suites = json!({"Core": Nights::new(40, 6).slowed(2, 20, 1.3).entries(), "Web": Nights::new(40, 6).slowed(0, 38, 1.4).entries()});
    let dir = Dir::new()
        .with("bench/data.js", format!("\u{feff}{};\n", data_js(suites)))
        .with("bench/index.html", "<html>");
    let report = dir.json("history bench");
    assert_eq!(report["runs"].as_array().unwrap().len(), 40);
    assert_eq!(report["runs"][20]["url"], format!("https://example.com/kiln/commit/{}", commit(20)));
    let change = &report["changes"][0];
    let facts = ["suite", "benchmark", "params", "threads", "run"].map(|field| change[field].clone());
    assert_eq!(json!(facts), json!(["Core", name(2), {"n": "5"}, 2, 20]));
    dir.run("history bench/data.js --gate").ends(1, &["Oven.b0 (n=5, Web)", "-p n=5"]);
    dir.run("history bench/data.js --gate --suite Core").ends(0, &[]);
    dir.run("history bench/data.js --suite Cor").ends(2, &["there are Core, Web"]);
}

#[test]
fn a_suite_that_no_longer_runs_cannot_fail_the_gate() {
    let suites =
        json!({"New": Nights::new(40, 3).entries(), "Old": Nights::new(20, 3).slowed(0, 18, 2.0).entries()});
    Dir::new()
        .with("data.js", data_js(suites))
        .run("history data.js --gate")
        .ends(0, &["no longer run: Old"]);
}

#[test]
fn a_damaged_data_js_is_an_error_with_its_line() {
    let dir = Dir::new().with("data.js", "window.BENCHMARK_DATA = {\n\"entries\": {\n\"a\": [run()]}}");
    dir.run("history data.js").ends(2, &["data.js:3: invalid benchmark data"]);
    let whole = data_js(json!({"a": Nights::new(3, 3).entries()}));
    dir.with("data.js", &whole[..whole.len() / 2]).run("history data.js").ends(2, &["cut short"]);
}

#[test]
fn users_text_stays_text_in_every_report() {
    let mut entries = Nights::new(30, 1).slowed(0, 28, 2.0).entries();
    for entry in &mut entries {
        entry["benches"][0]["name"] = json!("a.B.c ( {\"n\":\"</script><b>it's $(x)\\u001b[2J\"} )");
        entry["benches"][0]["unit"] = json!("s/\u{202e}##[error]");
        entry["tool"] = json!("customSmallerIsBetter");
        entry["commit"]["url"] = json!("javascript:alert(1)");
    }
    let dir = Dir::new().with("data.js", data_js(json!({"a": entries})));
    let ran = dir
        .run("history data.js --gate --report r.html --report r.xml --report r.csv --report r.json")
        .ends(1, &[]);
    let page = dir.read("r.html");
    assert!(!ran.out.contains('\x1b') && !page.contains("<b>it") && !page.contains("javascript:"));
    assert!(!page.contains(['\x1b', '\u{202e}']) && !page.contains("##["));
    let junit = dir.read("r.xml");
    assert_eq!(roxmltree::Document::parse(&junit).unwrap().root_element().attribute("failures"), Some("1"));
    assert!(dir.read("r.csv").contains(",regressed,true,"));
    let report: Value = serde_json::from_str(&dir.read("r.json")).unwrap();
    let words = shlex::split(report["latest_event"]["bisect"].as_str().unwrap()).unwrap();
    // JMH's -p cannot carry such a value, so the command leaves the parameter out.
    assert_eq!(words[words.len() - 2..], ["-bm", "avgt"]);
    assert!(
        dir.run("history data.js --gate --format github").out.starts_with("::error title=jmhstat::FAILED")
    );
}

#[test]
fn the_text_fits_the_width() {
    for width in [50, 72] {
        let ran = jmhstat(&format!("history $DATA/history --gate --width {width}")).ends(1, &["Slow drift"]);
        assert!(ran.out.lines().all(|line| line.chars().count() <= width), "{}", ran.out);
    }
}

#[test]
fn snapshots() {
    let report = |format: &str| jmhstat(&format!("history data/history --gate --format {format}")).out;
    for format in ["text", "markdown"] {
        insta::assert_snapshot!(format, report(format));
    }
    let page = report("html");
    let body = page.split_once("</head>").unwrap().1.split_once("<script").unwrap().0;
    insta::assert_snapshot!("html", body.replace("><", ">\n<"));
}
