//! How the reports for people give sizes, units and names. Every expectation is worked out by hand.

use crate::common::*;
use crate::nights::Nights;
use serde_json::{Value, json};

/// Five forks within 1% of `level`.
fn at(name: &str, level: f64, unit: &str) -> Value {
    let mut found = steady(name, level);
    found["primaryMetric"]["scoreUnit"] = unit.into();
    and(found, json!({"mode": if unit.starts_with("ops") { "thrpt" } else { "avgt" }}))
}

fn with_forks(name: &str, forks: &[f64]) -> Value {
    record(name, "ns/op", &Vec::from_iter(forks.iter().map(|&fork| vec![fork; 3])))
}

fn sides(base: Value, candidate: Value) -> Dir {
    Dir::new().with("a", file([base])).with("b", file([candidate]))
}

/// The report in each format that has sentences, with its escapes undone and its lines joined.
fn in_every_format(dir: &Dir, line: &str) -> [String; 5] {
    ["text", "markdown", "html", "junit", "github"].map(|format| {
        let out = dir.run(&format!("{line} --format {format}")).out;
        let tags = regex::Regex::new("</?span[^>]*>").unwrap();
        let plain =
            tags.replace_all(&out, "").replace("&gt;", ">").replace("&apos;", "'").replace("%25", "%");
        plain.split_whitespace().collect::<Vec<_>>().join(" ")
    })
}

#[track_caller]
fn assert_all_say(reports: &[String], words: &str) {
    reports.iter().for_each(|report| assert!(report.contains(words), "no {words:?} in:\n{report}"));
}

#[test]
fn a_large_change_is_a_factor() {
    // 18567 / 3296 = 5.63. Annotations leave good news out.
    let dir = sides(at("a.B.c", 3296.0, "ops/s"), at("a.B.c", 18567.0, "ops/s"));
    assert_all_say(&in_every_format(&dir, "gate a b")[..4], "c is 5.6 times as fast: 3296.0 -> 18567 ops/s");
    assert_all_say(&in_every_format(&dir, "gate b a"), "c is 5.6 times as slow: 18567 -> 3296.0 ops/s");
    sides(at("a.B.c", 100.0, "ops/s"), at("a.B.c", 150.0, "ops/s"))
        .run("gate a b")
        .ends(0, &["c is 50% faster"]);
}

#[test]
fn a_throughput_that_fell_to_zero_has_no_plus_sign() {
    let dir = sides(at("a.B.c", 95.4, "ops/s"), at("a.B.c", 0.0, "ops/s"));
    let reports = in_every_format(&dir, "gate a b");
    assert_all_say(&reports, "c completes no operations at all: 95.400 -> 0 ops/s.");
    assert_all_say(&reports[..3], "fell by 95.4 ops/s");
    assert!(reports.iter().all(|report| !report.contains("+9")));
    dir.run("gate b a").ends(0, &["rose by 95.4 ops/s"]);
}

#[test]
fn people_get_a_unit_that_suits_the_scores_and_programs_get_jmhs_own() {
    let dir = sides(at("a.B.c", 8_244_509.0, "ns/op"), at("a.B.c", 14_474_953.0, "ns/op"));
    let reports = in_every_format(&dir, "gate a b");
    assert_all_say(&reports, "c is 76% slower: 8.2445 -> 14.475 ms/op");
    assert!(reports.iter().all(|report| !report.contains("ns/op")));
    assert_eq!(dir.json("gate a b")["comparisons"][0]["unit"], "ns/op");
    dir.run("gate a b --format csv").ends(1, &[",ns/op,"]);
}

#[test]
fn a_history_gives_factors_and_units_in_the_same_way() {
    let nights = Nights { scores: (0..30).map(|night| vec![if night < 28 { 8e6 } else { 24e6 }]).collect() };
    let reports = in_every_format(&nights.saved(), "history h --gate");
    assert_all_say(&reports, "Oven.b0: 3.0 times as slow, 8.000 -> 24.00 s/op");
}

#[test]
fn a_row_names_its_jdk_once() {
    let on = |jdk: &str, flags: &[&str]| {
        let cases =
            flags.iter().flat_map(|flag| [("off", 100.0), ("detail", 150.0)].map(|side| (flag, side)));
        file(cases.flat_map(|(flag, (mode, level))| {
            let flags = [flag.to_string(), format!("-XX:NativeMemoryTracking={mode}")];
            [1, 4].map(|n| {
                and(steady("a.B.c", level), json!({"threads": n, "jdkVersion": jdk, "jvmArgs": flags}))
            })
        }))
    };
    let dir = Dir::new().with("jdk17", on("17.0.1", &["-Da"])).with("jdk25", on("25.0.1", &["-Da"]));
    let reports = in_every_format(&dir, "gate jdk17 jdk25 --by nmt");
    assert_all_say(&reports, "c (threads=4, jdk25) is 50% slower");
    assert!(reports.iter().all(|report| !report.contains("(?)") && !report.contains("jdk25, jdk25")));

    // Where the name of the input does not tell two rows apart, the rest of their setups does.
    dir.with("jdk17", on("17.0.1", &["-Da", "-Db"]))
        .with("jdk25", on("25.0.1", &["-Da", "-Db"]))
        .run("gate jdk17 jdk25 --by nmt")
        .ends(1, &["c (threads=1, jdk17, JDK 17.0.1, VM options [-Da]) is 50% slower"]);
}

#[test]
fn the_rows_left_to_look_at_are_counted_without_growth_or_good_news() {
    let side = |slow: usize, fast: usize, factor: f64| {
        let levels = [vec![100.0 * factor; slow], vec![100.0 / factor; fast]].concat();
        let records =
            levels.into_iter().enumerate().map(|(index, level)| steady(&format!("a.B.c{index}"), level));
        file(records)
    };
    for (slow, fast, sentence) in [
        (7, 0, "The table below has 2 more rows to look at."),
        (6, 3, "The table below has 1 more row to look at, and 3 that got better."),
        (2, 7, "The table below has 4 other rows that got better."),
    ] {
        let dir = Dir::new().with("a", side(slow, fast, 1.0)).with("b", side(slow, fast, 1.5));
        dir.run("gate a b").ends(1, &[sentence]);
    }

    // Six rows regressed, and the overhead of three grew.
    let on = |jdk: &str, detail: f64| {
        file([("off", 100.0), ("detail", detail)].into_iter().flat_map(|(mode, level)| {
            let setup = json!({"jdkVersion": jdk, "jvmArgs": [format!("-XX:NativeMemoryTracking={mode}")]});
            ["a.B.c", "a.B.d", "a.B.e"].map(|name| and(steady(name, level), setup.clone()))
        }))
    };
    let dir = Dir::new().with("old", on("17", 130.0)).with("new", on("25", 180.0));
    dir.run("gate old new --by nmt")
        .ends(1, &["has 1 more row to look at.", "clearly grows in 3 of 3 cases"]);
}

#[test]
fn a_row_that_no_test_called_gives_its_reason_in_words_and_names_its_odd_fork() {
    // The mean of all five is 760, and that of the four 200.
    let dir = sides(steady("a.B.c", 100.0), with_forks("a.B.c", &[200.0, 201.0, 199.0, 200.0, 3000.0]));
    let reports = in_every_format(&dir, "gate a b");
    assert_all_say(&reports, "c is 7.6 times as slow");
    assert_all_say(&reports, "Even its best fork costs more than 1.58 times the base's worst");
    assert_all_say(
        &reports,
        "One odd fork of b inflates this figure: it scored 3000.0 ns/op, and the others 199.00 to 201.00. \
         Without it, the figure would be 2.0 times as slow.",
    );
    assert_all_say(&reports[..3], "every fork far worse");
    assert_all_say(&reports[..3], "The CSV and JSON reports have each row's p-value.");
    assert!(reports.iter().all(|report| !report.contains("adj. p") && !report.contains("A p below")));
    assert!(dir.json("gate a b")["comparisons"][0]["welch"]["p_adjusted"].as_f64().unwrap() > 0.05);
}

#[test]
fn an_odd_fork_is_named_only_where_it_adds_to_the_figure() {
    let slow = || steady("a.B.c", 300.0);
    // 300 / 86 with it, and 300 / 100 without.
    sides(with_forks("a.B.c", &[100.0, 100.0, 100.0, 100.0, 30.0]), slow()).run("gate a b").ends(
        1,
        &["is 3.5 times as slow", "One odd fork of the base", "the figure would be 3.0 times as slow"],
    );
    for forks in [[100.0, 100.0, 100.0, 100.0, 170.0], [60.0, 80.0, 100.0, 120.0, 140.0]] {
        assert!(
            !sides(with_forks("a.B.c", &forks), slow()).run("gate a b").ends(1, &[]).out.contains("odd fork")
        );
    }
}

#[test]
fn the_newest_regression_is_not_an_earlier_one_too() {
    let said = |nights: Nights| nights.saved().run("history h").ends(0, &["in the last two runs"]).out;
    for nights in [
        Nights::new(60, 8).slowed(0, 58, 1.4),
        // The first step is within the threshold.
        Nights::new(60, 8).slowed(0, 25, 1.04).slowed(0, 58, 1.4),
        (0..8).fold(Nights::new(60, 8), |nights, benchmark| nights.slowed(benchmark, 58, 1.4)),
    ] {
        let out = said(nights);
        assert!(!out.contains("arlier slowdown") && !out.contains("Today, against"), "{out}");
    }
    let out = said(Nights::new(60, 8).slowed(0, 25, 1.3).slowed(0, 58, 1.4));
    assert!(out.contains("An earlier slowdown"), "{out}");
}
