//! A gate does not pass on a guess: where it cannot know, it exits 2 and says why.

use crate::common::*;
use jmhstat::{Options, Reader};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn table(rows: &[(&str, &str)]) -> String {
    rows.iter()
        .fold(HEADER.to_owned(), |table, (name, score)| format!("{table}{name}  avgt  25  {score}  ns/op\n"))
}

fn gate_files(base: &str, new: &str, options: &str) -> Ran {
    Dir::new().with("base", base).with("new", new).run(&format!("gate base new {options}"))
}

#[test]
fn an_assumed_base_passes_only_if_the_other_order_would_too() {
    let paste = |first: u32, second: u32| {
        let [first, second] =
            [first, second].map(|score| table(&[("Oven.fire", &format!("{score}.000 ± 0.500"))]));
        Dir::new().with("paste", format!("Après:\n{first}\nAvant:\n{second}"))
    };
    let ran = paste(200, 100).run("gate paste").ends(2, &["--baseline \"Avant\""]);
    assert!(ran.err.starts_with("NO VERDICT") && ran.out.starts_with("NO VERDICT"), "{}", ran.err);
    assert_eq!(paste(200, 100).json("gate paste")["doubts"], json!(["base-assumed"]));
    paste(200, 100).run("gate paste --baseline Avant").ends(1, &["2.0 times as slow"]);
    paste(200, 100).run("gate paste --baseline Après").ends(0, &["2.0 times as fast"]);
    paste(100, 200).run("gate paste").ends(1, &["2.0 times as slow"]);
    paste(101, 100).run("gate paste").ends(0, &["was assumed to be the base"]);
    paste(200, 100).run("compare paste").ends(0, &["2.0 times as fast"]);
    // The order of files is the user's own statement.
    let [slow, fast] = ["200.000 ± 0.500", "100.000 ± 0.500"].map(|score| table(&[("Oven.fire", score)]));
    Dir::new().with("a", slow).with("b", fast).run("gate a b").ends(0, &["2.0 times as fast"]);
}

#[test]
fn an_nmt_flag_reverses_the_order_of_files_only_where_they_are_named_for_it() {
    let with_mode = |mode: &str, level| {
        file([and(steady("a.B.c", level), json!({"jvmArgs": [format!("-XX:NativeMemoryTracking={mode}")]}))])
    };
    for (first, second, options, overhead) in [
        ("v1.json", "v2.json", "", 100),
        ("summary-of-v1.json", "v2.json", "", 100),
        ("run/nmt-summary.json", "run/nmt-off.json", "", -50),
        ("summary/result.json", "off/result.json", "", -50),
        ("v1.json", "v2.json", "--baseline off", -50),
    ] {
        let dir = Dir::new().with(first, with_mode("summary", 10.0)).with(second, with_mode("off", 20.0));
        assert_eq!(overheads(&dir.json(&format!("gate {first} {second} {options}"))), [overhead], "{first}");
    }
}

#[test]
fn an_untested_row_stops_a_pass_from_half_as_slow_again() {
    let side = |score| table(&[("Oven.cool", "10.000 ± 0.010"), ("Oven.fire", score)]);
    let ran = gate_files(&side("100.000"), &side("150.000"), "").ends(2, &["fire may be 50% slower"]);
    assert!(ran.out.starts_with("NO VERDICT: 1 of 2 benchmarks may be far slower"), "{}", ran.out);
    let report = gate_files(&side("100.000"), &side("150.000"), "--format json").json();
    assert_eq!(column(&report["comparisons"], "/stops_pass"), json!([false, true]));
    gate_files(&side("100.000"), &side("150.000"), "--format junit").ends(2, &["errors=\"1\""]);

    let ran = gate_files(&side("100.000"), &side("140.000"), "").ends(0, &["fire may be 40% slower"]);
    assert!(!ran.out.contains("Nothing needs doing"), "{}", ran.out);
    gate_files(&side("100.000"), &side("150.000"), "--budget 60%").ends(0, &[]);
    gate_files(&side("100.000"), &side("300.000"), "").ends(1, &[]);
    gate_files(&side("? 10??"), &side("0.001"), "").ends(2, &["NO VERDICT"]);
}

#[test]
fn an_undecided_row_stops_a_pass_where_its_whole_interval_is_gross() {
    // With one fork a side that may be 10% off, even a doubling is only suspect among so many rows.
    let side = |level: f64| {
        let one_fork =
            |name: &str, level: f64| record(name, "ns/op", &[vec![level * 0.999, level, level * 1.001]]);
        file((0..300).map(|row| one_fork(&format!("a.B.m{row}"), 10.0)).chain([one_fork("a.B.fire", level)]))
    };
    let report = gate_files(&side(100.0), &side(220.0), "--fork-noise 10% --format json").ends(2, &[]).json();
    let row = &report["comparisons"][300];
    assert!(row["verdict"] == "suspect" && row["overhead"]["low"].as_f64() > Some(0.5), "{row}");
    let report = gate_files(&side(100.0), &side(150.0), "--fork-noise 10% --format json").ends(0, &[]).json();
    assert_eq!(report["comparisons"][300]["verdict"], "suspect");
}

#[test]
fn a_time_of_zero_is_no_improvement_in_any_format() {
    let zero = record("a.Oven.fire", "ns/op", &vec![vec![0.0; 3]; 5]);
    gate_files(&file([steady("a.Oven.fire", 10.0)]), &file([zero]), "").ends(1, &["time is zero"]);
    let one_fork = record("a.Oven.fire", "ns/op", &[vec![10.0; 3], vec![0.0; 3], vec![10.0; 3]]);
    gate_files(&file([steady("a.Oven.fire", 10.0)]), &file([one_fork]), "").ends(1, &["time is zero"]);
    let side = |score| table(&[("Oven.cool", "10.000 ± 0.010"), ("Oven.fire", score)]);
    for zero in ["≈ 0", "0.000 ± 0.000"] {
        gate_files(&side("10.000 ± 0.010"), &side(zero), "").ends(1, &["time is zero"]);
    }
    // In seconds, a zero may be a time that is too short for its digits.
    let in_seconds = |score| side(score).replace("ns/op", "s/op");
    gate_files(&in_seconds("10.000 ± 0.010"), &in_seconds("0.000 ± 0.000"), "").ends(2, &["takes no time"]);
    gate_files(&in_seconds("0.001 ± 0.001"), &in_seconds("0.000 ± 0.000"), "").ends(0, &[]);
}

const NAMES: [&str; 16] = [
    "Rope::knot",
    "Rope#splice",
    "Rope:knot",
    "Rope.knot:read",
    "knot",
    "tie the rope to a post",
    "Rope.knot(int, int)",
    "Rope<T>.knot",
    "Rope$Inner.knot[3]",
    "rope/knot",
    "3way",
    "绳结",
    "Result",
    "Iteration",
    "Benchmark",
    "http://rope/knot",
];
const ROWS: [&str; 11] = [
    "NAME  MODE  25  SCORE ± 0.100  ns/op",
    "NAME MODE SCORE ns/op",
    "NAME  MODE  25  SCORE ± 0.100 ns/op  (this is the one that we were after)",
    "| NAME | MODE | 25 | SCORE | 0.100 | ns/op |",
    "NAME,MODE,1,25,SCORE,0.100,ns/op",
    "NAME\tMODE\t25\tSCORE\t± 0.100\tns/op",
    "NAME  MODE  25  SCOREns/op",
    "NAME  MODE  25  SCORE ± 0.100  ns / op",
    "(NAME  MODE  25  SCORE ± 0.100  ns/op)",
    "# NAME  MODE  25  SCORE ± 0.100  ns/op",
    "NAME  MODE  25  7  SCORE ± 0.100  ns/op",
];
const OPENINGS: [&str; 4] = [
    "",
    HEADER,
    "| Benchmark | Mode | Cnt | Score | Error | Units |\n|-|-|-|-|-|-|\n",
    "# Benchmark mode: Average time, time/op\n# Benchmark: a.Oven.cool\n# Fork: 1 of 1\nIteration 1: 10.000 ns/op\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_line_with_a_mode_a_score_and_a_unit_is_compared_or_stops_a_pass(
        name in select(&NAMES[..]),
        shape in select(&ROWS[..]),
        mode in select(&["avgt", "ss"][..]),
        opening in select(&OPENINGS[..]),
        is_first in any::<bool>(),
    ) {
        let texts = ["100.000", "300.000"].map(|score| {
            let line = shape.replace("NAME", name).replace("MODE", mode).replace("SCORE", score);
            let steady = "Oven.cool  avgt  25  10.000 ± 0.010  ns/op";
            if is_first { format!("{opening}{line}\n{steady}\n") } else { format!("{opening}{steady}\n{line}\n") }
        });
        let inputs: Result<Vec<_>, _> =
            ["base", "new"].iter().zip(&texts).map(|(name, text)| Reader::new().read(name, text.as_bytes())).collect();
        if let Ok(report) = inputs.and_then(|inputs| jmhstat::compare(&inputs, &Options::default())) {
            let has_row = report.comparisons().iter().any(|row| row.candidate_score() == Some(300.0));
            let is_named = report.notes().iter().any(|note| note.code() == "unread");
            prop_assert!(!report.passed() && (has_row || is_named), "{}", texts[1]);
        }
    }
}

#[test]
fn a_comma_that_may_group_thousands_does_not_turn_a_slowdown_into_a_gain() {
    let [point, comma, grouped] =
        ["900.000 ± 3.000", "900,000 ± 3,000", "1,800 ± 1,050"].map(|score| table(&[("Oven.fire", score)]));
    gate_files(&point, &grouped, "").ends(2, &["Oven.fire", "separator of thousands"]);
    gate_files(&grouped, &point, "").ends(2, &["separator of thousands"]);
    gate_files(&comma, &grouped.replace(',', "."), "").ends(2, &["separator of thousands"]);
    gate_files(&comma, &grouped, "").ends(0, &["500 times as fast"]);
    gate_files(&point, &comma.replace("900", "901"), "").ends(0, &["PASSED"]);
}

#[test]
fn the_errors_in_a_summary_of_kotlins_other_targets_are_converted() {
    let error = |heading: &str| {
        let summary = format!("{heading} summary:\n{}", table(&[("Oven.fire", "100.000 ± 1.960")]));
        let report =
            Dir::new().with("a", &summary).with("b", summary.replace("100.", "101.")).json("gate a b");
        report["comparisons"][0]["base"]["error"].as_f64().unwrap()
    };
    // One standard error, times t(0.9995, 24) from SciPy.
    assert!(["js", "wasmJs", "linuxX64"].iter().all(|target| (error(target) - 3.745_398_6).abs() < 1e-6));
    assert_eq!(["jvm", "main", "json"].map(error), [1.96; 3]);
}
