//! Options, rules and what fails the gate.

use crate::common::*;
use serde_json::{Value, json};

/// `slow` is 20% slower for n = 1 and 50% for n = 2, and `gone` was removed.
fn sides() -> Dir {
    let slow = |n: &str, level| and(steady("a.B.slow", level), json!({"params": {"n": n}}));
    let same = || (0..20).map(|index| steady(&format!("a.B.same{index}"), 10.0));
    Dir::new()
        .with(
            "a",
            file([slow("1", 10.0), slow("2", 10.0), steady("a.B.gone", 10.0)].into_iter().chain(same())),
        )
        .with("b", file([slow("1", 12.0), slow("2", 15.0)].into_iter().chain(same())))
}

const RULES: &str = r#"
threshold = "25%"

[[rule]]
benchmark = "slow$"
params = { n = 2 }
budget = 60

[[rule]]
benchmark = "gone"
may-be-missing = true

[[rule]]
benchmark = "typo"
ignore = true
"#;

#[test]
fn rules_apply_to_their_rows_and_flags_override_the_file() {
    sides().run("gate a b").ends(1, &["2 of 23 benchmarks got slower; 1 is missing"]);
    let dir = sides().with("jmhstat.toml", RULES);
    dir.run("gate a b").ends(0, &["rule 3 (benchmark typo) matches nothing"]);
    dir.run("gate a b --threshold 10")
        .ends(1, &["1 of 23 benchmarks got slower", "REGRESSED >10% threshold"]);
    dir.with("other.toml", RULES.replace("60", "30"))
        .run("gate a b --config other.toml")
        .ends(1, &[">30% budget (rule 1)"]);
}

#[test]
fn a_threshold_flag_displaces_the_files_budget_for_all() {
    let dir = sides().with("jmhstat.toml", "budget = 150\nfail-on = 'failed'");
    dir.run("gate a b").ends(0, &[]);
    dir.run("gate a b --threshold 5").ends(1, &["2 of 23 benchmarks got slower"]);
}

#[test]
fn a_gate_on_allocation_alone_still_fails_a_benchmark_that_threw() {
    let dir = Dir::new()
        .with("jmhstat.toml", "metric = 'gc.alloc.rate.norm'\n[[rule]]\nmetric = 'score'\nignore = true");
    dir.run("gate a=$RUNS/mixed.log b=$RUNS/mixed.log").ends(1, &["throwsAlways", "throwsLate"]);
}

#[test]
fn a_file_as_notepad_saves_it_is_read() {
    let text = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        sides().with("jmhstat.toml", bytes).run("gate a b").ends(0, &["PASSED"]);
    }
}

#[test]
fn a_mistake_in_the_file_is_an_error_with_its_line() {
    for (text, said) in [
        ("alpha = 0.01\ntreshold = 5", ["jmhstat.toml:2:", "treshold"]),
        ("[[rule]]\nignore = true\n\n[[rule]]\nbenchmrk = 'x'", ["jmhstat.toml:5:", "benchmrk"]),
        ("\n[[rule]]\nbenchmark = 'x'", ["jmhstat.toml:2:", "does nothing"]),
        ("\ninclude = '('", ["jmhstat.toml:2:", "regular expression"]),
        ("version = 2", ["jmhstat.toml", "upgrade"]),
    ] {
        sides().with("jmhstat.toml", text).run("gate a b").ends(2, &said);
    }
}

#[test]
fn fail_on_replaces_the_default_but_never_regressed() {
    sides().run("gate a b --exclude slow").ends(1, &["missing"]);
    sides().run("gate a b --exclude slow --fail-on failed").ends(0, &[]);
    sides().run("gate a b --fail-on none").ends(1, &[]);
    jmhstat("gate $DATA/nmt-table.txt --budget 150% --fail-on inconclusive").ends(1, &["INCONCLUSIVE"]);
}

#[test]
fn a_percentage_like_a_fraction_is_explained() {
    sides().run("compare a b --threshold 0.05").ends(0, &["understood as 0.05%; for 5%, write 5%"]);
}

#[test]
fn a_pass_says_what_it_could_have_missed_and_when_forks_were_few() {
    let table = format!("{HEADER}A.b avgt 5 100.000 ± 0.001 ns/op");
    // exp(t(0.975, 8) × 0.06 × √2) − 1 = 0.216
    Dir::new()
        .with("a", table)
        .run("gate a a")
        .ends(0, &["only 1 fork a side", "hide a slowdown of up to 22%"]);
}

#[test]
fn a_gate_that_could_test_nothing_exits_2_until_it_can() {
    let dir = Dir::new().with("a", "Benchmark Mode Score Error Units\nA.b avgt 100.000 ± 1.000 ns/op");
    dir.run("gate a a").ends(2, &["NO VERDICT", "--count"]);
    dir.run("gate a a --count 25").ends(0, &[]);
}

fn with_metric(name: &str, unit: &str, values: [f64; 2]) -> Dir {
    let side = |value: f64| {
        let metric =
            json!({"score": value, "scoreError": 0.001, "scoreUnit": unit, "rawData": vec![[value; 3]; 5]});
        file([and(steady("a.B.c", 10.0), json!({"secondaryMetrics": {name: metric}}))])
    };
    Dir::new().with("a", side(values[0])).with("b", side(values[1]))
}

#[test]
fn costs_per_operation_are_gated_and_totals_only_shown() {
    for (name, unit, values, verdict) in [
        ("gc.alloc.rate.norm", "B/op", [32.0, 48.0], "regressed"),
        ("gc.alloc.rate.norm", "B/op", [0.0, 16.0], "regressed"),
        ("gc.alloc.rate.norm", "B/op", [0.001, 0.4], "ok"),
        ("L1-dcache-load-misses", "#/op", [10.0, 20.0], "regressed"),
        ("IPC", "insns/clk", [2.0, 3.0], "improved"),
        ("gc.time", "ms", [10.0, 90.0], "untested"),
        ("p0.99", "ns/op", [10.0, 90.0], "untested"),
        ("gc.alloc.rate", "MB/sec", [10.0, 90.0], "untested"),
    ] {
        let ran = with_metric(name, unit, values).run(&format!("gate a b --metric {name} --format json"));
        assert_eq!(
            verdicts(&ran.ends(i32::from(verdict == "regressed"), &[]).json()),
            json!(["ok", verdict]),
            "{name}"
        );
    }
}

#[test]
fn a_rule_gives_a_custom_metric_its_direction() {
    let verdict = |direction: &str| -> Value {
        let rule = format!("metric = ['hits']\n[[rule]]\nmetric = 'hits'\ndirection = '{direction}'");
        verdicts(&with_metric("hits", "%", [90.0, 60.0]).with("jmhstat.toml", rule).json("gate a b"))[1]
            .take()
    };
    assert_eq!(["higher", "lower"].map(verdict), ["regressed", "improved"]);
    with_metric("hits", "%", [1.0, 1.0]).run("gate a b --metric hit").ends(2, &["there are hits"]);
}
