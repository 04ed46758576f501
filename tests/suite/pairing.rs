//! What is compared with what.

use crate::common::*;
use serde_json::{Value, json};

const SLOW: &str = "Oven.fire  avgt  25  20.000 ± 0.100  ns/op\n";
const FAST: &str = "Oven.fire  avgt  25  10.000 ± 0.100  ns/op\n";

#[track_caller]
fn assert_doubled(report: &Value, baseline: &str) {
    assert_eq!(
        (report["baseline"].as_str().unwrap().to_lowercase(), verdicts(report)),
        (baseline.to_owned(), json!(["regressed"]))
    );
    assert_near(&report["comparisons"][0]["overhead"]["estimate"], 1.0, 1e-9);
}

#[test]
fn a_before_and_after_paste_needs_no_flag() {
    for paste in [
        format!(
            "### Before\n```\n{HEADER}{FAST}```\nThis is what I get after the patch, on the same laptop as always:\n```\n{HEADER}{SLOW}```"
        ),
        format!("{HEADER}Before:\n{FAST}\nAfter:\n{SLOW}"),
        format!("```diff\n {HEADER}-{FAST}+{SLOW}```"),
    ] {
        assert_doubled(&Dir::new().with("paste", paste).json("gate paste"), "before");
    }
}

#[test]
fn files_in_the_wrong_order_ask_for_a_baseline() {
    let dir = Dir::new().with("after.txt", SLOW).with("before.txt", FAST);
    dir.run("gate after.txt before.txt").ends(2, &["--baseline"]);
    assert_doubled(&dir.json("gate after.txt before.txt --baseline before"), "before");
}

#[test]
fn a_paste_with_the_new_code_first_never_passes_as_an_improvement() {
    let paste = |[new, old]: [&str; 2], fence: &str, bullet: &str| {
        format!("Before and after:\n{new}\n{fence}{HEADER}{bullet}{SLOW}{old}\n{fence}{HEADER}{bullet}{FAST}")
    };
    for text in [
        paste(["This PR:", "master:"], "{code}\n", ""),
        paste(["This PR:", "master:"], "$ java -jar benchmarks.jar\n~~~text\n", ""),
        paste(["My results for V3 and for master:\nV3 branch", "Master branch"], "", ""),
        paste(["w/ patch", "w/o patch"], "", ""),
        paste(
            [
                "With it, on the workstation that I always use for this:",
                "Without it, on the same workstation, on the same day:",
            ],
            "",
            "",
        ),
        paste(["After:", "Before:"], "", "- "),
        paste(["", ""], "After: ```", "").replacen("After", "Before", 2).replacen("Before: ", "After: ", 1),
        format!("{HEADER}{SLOW}(with patch)\n\n{HEADER}{FAST}(without patch)"),
        format!("{HEADER}{} (PR)\n{} (master)", SLOW.trim(), FAST.trim()),
        "|Version|Benchmark|Score|Units|\n|after|A.b|20.0|ns/op|\n|before|A.b|10.0|ns/op|".to_owned(),
    ] {
        let report = Dir::new().with("paste", &text).json("gate paste");
        assert_near(&report["comparisons"][0]["overhead"]["estimate"], 1.0, 1e-9);
    }
}

#[test]
fn signs_and_remarks_that_tell_no_rows_apart_name_no_side() {
    let added = FAST.replace("fire", "cool").replace('\n', " (new)\n");
    let paste = format!("Before:\n{HEADER}+ {FAST}After:\n{HEADER}- {SLOW}{added}");
    assert_eq!(verdicts(&Dir::new().with("paste", paste).json("gate paste")), json!(["regressed", "added"]));
}

#[test]
fn a_comma_that_may_be_a_thousands_separator_is_refused_or_pointed_out() {
    let dir = Dir::new()
        .with("a", "A.b thrpt 25 987,654 ± 12,345 ops/s")
        .with("point", "A.b thrpt 25 500123.456 ± 10.000 ops/s")
        .with("comma", "A.b thrpt 25 500123,456 ± 10,000 ops/s");
    dir.run("compare a point").ends(2, &["separator of thousands"]);
    dir.run("compare a comma").ends(0, &["thousands separator"]);
}

#[test]
fn every_by_finds_its_variants() {
    for (by, fields, baseline) in [
        ("class", [json!({"benchmark": "a.List.add"}), json!({"benchmark": "a.Tree.add"})], "list"),
        ("method", [json!({"benchmark": "a.B.plain"}), json!({"benchmark": "a.B.fancy"})], "plain"),
        ("threads", [json!({"threads": 1}), json!({"threads": 4})], "1"),
        ("jdk", [json!({"jdkVersion": "17"}), json!({"jdkVersion": "25"})], "17"),
        ("param:impl", [json!({"params": {"impl": "x"}}), json!({"params": {"impl": "y"}})], "x"),
        ("nmt", [json!({"jvmArgs": []}), json!({"jvmArgs": ["-XX:NativeMemoryTracking=detail"]})], "off"),
    ] {
        let records =
            [10.0, 20.0].into_iter().zip(fields).map(|(level, own)| and(steady("a.B.c", level), own));
        assert_doubled(&Dir::new().with("in", file(records)).json(&format!("gate in --by {by}")), baseline);
    }
}

#[test]
fn one_input_without_sides_lists_what_would_work() {
    jmhstat("gate $RUNS/nmt-flag-off.json").ends(2, &["--by method", "--by param:THREADS"]);
    jmhstat("gate $RUNS/nmt-prepend-clobbered.json").ends(2, &["NMTDetail ran with NMT off"]);
}

#[test]
fn a_short_name_matches_one_full_name_and_units_are_converted() {
    let table = "c.g.Ash.sift  avgt  25  0.020 ± 0.001  us/op\n";
    let dir = Dir::new().with("table", table).with("one", file([steady("com.glaze.Ash.sift", 10.0)]));
    assert_doubled(&dir.json("gate one table"), "one");
    let dir = dir.with("two", file([steady("com.glaze.Ash.sift", 10.0), steady("com.grog.Ash.sift", 10.0)]));
    dir.run("gate two table").ends(2, &["ambiguous", "com.glaze.Ash.sift, com.grog.Ash.sift"]);
}

#[test]
fn a_parameter_that_went_through_a_data_frame_still_matches() {
    let side = |size: &str, level| file([and(steady("a.B.c", level), json!({"params": {"size": size}}))]);
    assert_doubled(
        &Dir::new().with("a", side("512", 10.0)).with("b", side("512.0", 20.0)).json("gate a b"),
        "a",
    );
}

#[test]
fn values_that_differ_in_their_spaces_are_different_parameters() {
    let side = |levels: [f64; 2]| {
        file(
            ["a", " a "]
                .into_iter()
                .zip(levels)
                .map(|(text, level)| and(steady("a.B.c", level), json!({"params": {"text": text}}))),
        )
    };
    let dir = Dir::new().with("a", side([10.0, 10.0])).with("b", side([50.0, 10.0]));
    assert_eq!(verdicts(&dir.json("gate a b")), json!(["regressed", "ok"]));
}

#[test]
fn a_word_of_a_long_label_names_its_side() {
    let dir = Dir::new()
        .with("paste", format!("With the patch I get\n{HEADER}{SLOW}what trunk has\n{HEADER}{FAST}"));
    assert_doubled(&dir.json("gate paste --baseline trunk"), "what trunk has");
    dir.with("paste", "| Benchmark | Before | After |\n| fire | 1.0 | 2.0 |")
        .run("gate paste")
        .ends(2, &["nothing gives its unit"]);
}

#[test]
fn shards_add_benchmarks_and_repeated_runs_add_forks() {
    let dir = Dir::new()
        .with("a/1.json", file([steady("a.B.c", 10.0)]))
        .with("a/2.json", file([steady("a.B.c", 10.1), steady("a.B.d", 10.0)]))
        .with("a/notes.txt", "Measured on Friday.")
        .with("b.json", file([steady("a.B.c", 10.0), steady("a.B.d", 10.0)]));
    for inputs in ["a b.json", "x=a/1.json x=a/2.json y=b.json"] {
        assert_eq!(
            column(&dir.json(&format!("gate {inputs}"))["comparisons"], "/base/forks"),
            json!([10, 5])
        );
    }
    dir.with("a/3.json", "").run("gate a b.json").ends(2, &["3.json", "empty"]);
}

#[test]
fn a_run_saved_twice_counts_once() {
    let report = jmhstat(
        "compare a=$RUNS/warmup-forks.log a=$RUNS/warmup-forks.json b=$RUNS/warmup-forks.json --format json",
    )
    .json();
    assert_eq!(column(&report["comparisons"], "/base/forks"), json!([2, 2]));
}

#[test]
fn different_jdks_are_remarked_on_and_never_pooled() {
    let on = |jdk: &str, level| file([and(steady("a.B.c", level), json!({"jdkVersion": jdk}))]);
    let dir = Dir::new().with("a", on("17", 10.0)).with("b", on("25", 10.1));
    dir.run("gate a b").ends(0, &["differ in JDK: a has 17, b has 25"]);
    dir.run("gate x=a x=b y=a").ends(2, &["cannot be pooled"]);
}

#[test]
fn against_an_earlier_run_a_slower_machine_cancels_out() {
    let run = |machine: f64, detail: f64| {
        file([steady("a.NMTOff.m", machine), steady("a.NMTDetail.m", machine * detail)])
    };
    let dir =
        Dir::new().with("old", run(10.0, 1.5)).with("same", run(30.0, 1.5)).with("grown", run(5.0, 1.8));
    dir.run("gate same --against old").ends(0, &[]);
    let grown = dir.run("gate grown --against old --format json").ends(1, &[]).json();
    assert_near(&grown["comparisons"][0]["overhead"]["estimate"], 0.2, 1e-9);
}

#[test]
fn iterations_that_still_fall_get_a_note() {
    let falling = record("a.B.c", "ns/op", &[vec![20.0, 17.0, 14.0, 12.0, 10.0]]);
    Dir::new().with("a", file([falling])).run("compare a a").ends(0, &["more warm-up"]);
}

#[test]
fn under_against_a_note_says_what_a_budget_limits() {
    let run = |machine: f64| file([steady("a.NMTOff.m", machine), steady("a.NMTDetail.m", machine * 1.5)]);
    let dir = Dir::new().with("old", run(10.0)).with("new", run(30.0));
    let says_so = |options: &str| dir.run(&format!("gate new {options}")).out.contains("limits the growth");
    let options = ["--against old --budget 60%", "--against old", "--budget 60%"];
    assert_eq!(options.map(says_so), [true, false, false]);
}

#[test]
fn an_empty_parameter_is_like_a_missing_one_unless_a_run_has_both() {
    let with = |text: &str, level| and(steady("a.B.c", level), json!({"params": {"text": text}}));
    let alike = Dir::new().with("a", file([with("", 10.0)])).with("b", file([with("N/A", 20.0)]));
    assert_doubled(&alike.json("gate a b"), "a");

    let both = Dir::new()
        .with("a", file([with("", 10.0), with("N/A", 12.0)]))
        .with("b", file([with("N/A", 12.0), with("", 20.0)]));
    let report = both.json("gate a b");
    assert_eq!(verdicts(&report), json!(["regressed", "ok"]));
    assert_near(&report["comparisons"][0]["overhead"]["estimate"], 1.0, 1e-9);
    let lost_one = both.with("b", file([with("N/A", 12.0)])).json("gate a b");
    assert_eq!(verdicts(&lost_one), json!(["missing", "ok"]));
}

#[test]
fn repeats_many_times_apart_are_pooled_only_within_their_errors() {
    let table = |score: &str| format!("{HEADER}Oven.fire  avgt  5  {score}  ns/op\n");
    let gate = |first: &str, second: &str| {
        let dir = Dir::new().with("a/monday", table(first)).with("a/friday", table(second));
        dir.with("b", table("5.000 ± 0.100")).run("gate a b")
    };
    // The scores are 6 apart. Each error alone is less than that, and only the first two add up to more.
    gate("2.000 ± 1.200", "8.000 ± 4.900").ends(0, &[]);
    gate("2.000 ± 1.200", "8.000 ± 4.700").ends(2, &["many times apart"]);
}

#[test]
fn captions_above_logs_are_conditions_where_both_sides_have_them() {
    let log = |caption: &str, score: f64| {
        let start = "# JMH version: 1.37\n# Benchmark mode: Average time, time/op\n# Benchmark: a.B.c\n";
        let forks = [0.99, 1.0, 1.01].iter().zip(1..).map(|(shift, fork)| {
            format!("# Fork: {fork} of 3\nIteration   1: {:.3} ns/op\n\n", score * shift)
        });
        let result = format!("Result \"a.B.c\":\n  {score:.3} ns/op\n\n");
        format!("{caption}:\n{start}\n{}{result}", forks.collect::<String>())
    };
    let dir = Dir::new()
        .with("a", log("Linux", 10.0) + &log("Windows", 20.0))
        .with("b", log("Linux", 20.0) + &log("Windows", 20.1));
    let report = dir.json("gate a b");
    assert_eq!(column(&report["comparisons"], "/condition"), json!(["Linux", "Windows"]));
    assert_near(&report["comparisons"][0]["overhead"]["estimate"], 1.0, 1e-9);
}

#[test]
fn a_shard_that_both_sides_have_is_pointed_out() {
    let shared = file([steady("a.B.c", 10.0)]);
    Dir::new()
        .with("a/1.json", &shared)
        .with("a/2.json", file([steady("a.B.d", 10.0)]))
        .with("b/1.json", &shared)
        .with("b/2.json", file([steady("a.B.d", 10.1)]))
        .run("gate a b")
        .ends(0, &["1.json are the same file"]);
}

#[test]
fn a_copy_among_three_files_is_pointed_out_once() {
    let side = |level| file([steady("a.B.c", level)]);
    let dir = Dir::new().with("a", side(10.0)).with("b", side(10.0)).with("c", side(10.1));
    assert_eq!(column(&dir.json("gate a b c")["notes"], "/code"), json!(["same-file"]));
}

#[test]
fn one_file_cannot_be_compared_by_file() {
    let dir = Dir::new().with("a", file([steady("a.B.c", 10.0)]));
    dir.run("gate a --by file").ends(2, &["needs two variants", "Give a second input"]);
}
