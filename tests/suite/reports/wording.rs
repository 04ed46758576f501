//! What the reports for people say: the conclusion, the next step, and the matrix.

use crate::common::*;
use serde_json::{Value, json};

/// Five forks that lie `spread` apart on either side of `level`.
fn noisy(name: &str, level: f64, spread: f64) -> Value {
    let forks = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|step| vec![level * (1.0 + step * spread); 3]);
    record(name, "ns/op", &forks)
}

fn sides(base: impl IntoIterator<Item = Value>, candidate: impl IntoIterator<Item = Value>) -> Dir {
    Dir::new().with("a", file(base)).with("b", file(candidate))
}

/// `count` benchmarks that take 100 ns on both sides, after `first`.
fn among_unchanged(first: Value, count: usize) -> Vec<Value> {
    [first].into_iter().chain((0..count).map(|index| steady(&format!("a.B.same{index}"), 100.0))).collect()
}

fn with_size(record: Value) -> Value {
    and(record, json!({"params": {"size": "200"}}))
}

#[test]
fn a_failure_opens_with_the_benchmark_its_figures_and_a_command_and_closes_with_the_verdict() {
    let side = |level| [steady("a.B.same", 100.0), with_size(steady("a.B.ingest", level))];
    let out = sides(side(500.0), side(680.0))
        .run("gate a b")
        .ends(
            1,
            &[
                "ingest (size=200) is 36% slower: 500.00 -> 680.00 ns/op (likely between",
                "with 5 forks a side",
            ],
        )
        .out;
    let lines: Vec<&str> = out.lines().collect();
    assert_eq!([lines[0], lines[lines.len() - 1]], ["FAILED: 1 of 2 benchmarks got slower."; 2]);
    assert!(lines.contains(&r"        jmhstat run base=OLD.jar new=NEW.jar --explain --threads 1 -- 'B\.ingest$' -bm avgt -p size=200"));
    let names: Vec<&str> =
        lines.iter().filter_map(|line| line.split_once("  ")).map(|(name, _)| name).collect();
    assert!(names.windows(2).any(|pair| pair == ["ingest", "same"]), "the regressed row comes first:\n{out}");
}

#[test]
fn only_a_clean_pass_gets_a_green_tick() {
    let base = || among_unchanged(noisy("a.B.wobbly", 100.0, 0.2), 19);
    let clean = sides(base(), among_unchanged(noisy("a.B.wobbly", 90.0, 0.2), 19));
    let page = clean.run("gate a b --format markdown").ends(0, &["Nothing needs doing"]).out;
    assert!(page.starts_with("### ✅ PASSED: no clear slowdown above 5% in 20 benchmarks"), "{page}");

    // ln(1.32) / (0.158 * sqrt(2 / 5)) = 2.78, so p is 0.024 alone, and 0.48 among twenty.
    let suspect = sides(base(), among_unchanged(noisy("a.B.wobbly", 132.0, 0.2), 19));
    let said = ["wobbly may be 32% slower", "Measure again before you accept this change"];
    let page = suspect.run("gate a b --format markdown").ends(0, &said).out;
    assert!(page.starts_with("### ⚠️ PASSED, but 1 of 20 benchmarks may be slower."), "{page}");
    assert!(suspect.run("gate a b --format html").out.contains("class=\"banner warn\""));
    assert!(suspect.run("gate a b --format github").out.starts_with("::warning title=jmhstat::PASSED, but"));
}

#[test]
fn a_good_average_does_not_hide_a_worse_row() {
    let side = |slow, level| {
        [steady("a.B.slow", slow)]
            .into_iter()
            .chain((0..5).map(move |index| steady(&format!("a.B.f{index}"), level)))
    };
    let dir = sides(side(100.0, 100.0), side(132.0, 50.0));
    assert_eq!(dir.json("gate a b")["overall"][0]["verdict"], "improved");
    dir.run("gate a b").ends(1, &["hides rows that look worse", "5 got faster"]);
}

#[test]
fn a_crash_is_named_at_the_top_with_its_exception() {
    for format in ["text", "markdown", "html", "github"] {
        let out = jmhstat(&format!("gate a=$RUNS/mixed.log b=$RUNS/mixed-de.json --format {format}")).out;
        let opening = out.split("This compares").next().unwrap();
        for words in [
            "throwsAlways (avgt, threads=1) crashed",
            "IllegalStateException: planted failure",
            "Fix the crash",
        ] {
            assert!(opening.contains(words), "{format}: {words}");
        }
    }
}

#[test]
fn a_cause_stands_under_its_finding() {
    jmhstat("gate $RUNS/profilers/stack-before.log $RUNS/profilers/stack-after.log").ends(
        1,
        &[
            "Most of the extra time is in shop.Orders.canonical",
            "where it calls java.lang.String.replace.",
            "Next: Start by looking at shop.Orders.canonical.",
        ],
    );
}

#[test]
fn a_clear_change_in_allocation_is_mentioned_and_does_not_fail() {
    let side = |time, bytes| {
        let mut allocation = steady("", bytes)["primaryMetric"].take();
        allocation["scoreUnit"] = "B/op".into();
        [and(steady("a.B.c", time), json!({"secondaryMetrics": {"gc.alloc.rate.norm": allocation}}))]
    };
    let said = ["c allocates 32% more: 1000 -&gt; 1320 B/op.", "only with --metric gc.alloc.rate.norm"];
    let page =
        sides(side(10.0, 1000.0), side(10.0, 1320.0)).run("gate a b --format markdown").ends(0, &said).out;
    assert!(page.starts_with("### ⚠️ PASSED: no clear slowdown above 5% in 1 benchmark; 1 allocates more."));
    sides(side(10.0, 1000.0), side(20.0, 1320.0)).run("gate a b").ends(1, &["It also allocates 32% more"]);
}

#[test]
fn memory_is_shown_in_mebibytes() {
    let side = |mebibytes: f64| {
        let mut memory = steady("", mebibytes * 1_048_576.0)["primaryMetric"].take();
        memory["scoreUnit"] = "B".into();
        [and(steady("a.B.c", 10.0), json!({"secondaryMetrics": {"rss.peak": memory}}))]
    };
    sides(side(100.0), side(125.0))
        .run("gate a b --metric rss.peak")
        .ends(1, &["c (rss.peak) is 25% worse: 100.00 -> 125.00 MiB"]);
}

#[test]
fn a_run_that_left_a_row_undecided_says_how_to_go_on() {
    // The run has three forks a side of this benchmark, and a limit of four.
    for (limit, advice) in [(4, "Repeat the same jmhstat run command"), (3, "--max-forks 6, which adds")] {
        let stored =
            |name: &str| std::fs::read_to_string(format!("{ROOT}/tests/fixtures/run-1/{name}")).unwrap();
        let manifest =
            stored("manifest.json").replace("\"max_forks\": 4", &format!("\"max_forks\": {limit}"));
        Dir::new()
            .with("run/manifest.json", manifest)
            .with("run/a.json", stored("a.json"))
            .with("run/b.json", stored("b.json"))
            .run("gate run --include sleeping --budget 650 --fail-on inconclusive")
            .ends(1, &["needs more forks", advice, "geometric mean of its forks"]);
    }
}

#[test]
fn the_rows_with_too_few_forks_are_counted_as_the_json_has_them() {
    let side = |level: f64| {
        [1, 1, 2, 2, 2, 5].into_iter().enumerate().map(move |(index, forks)| {
            record(&format!("a.B.c{index}"), "ns/op", &vec![vec![level, 101.0, 102.0]; forks])
        })
    };
    sides(side(100.0), side(100.5)).run("gate a b").ends(0, &["only 1 fork a side in 2 rows"]);
}

#[test]
fn markdown_names_the_jdk_and_the_forks() {
    jmhstat("gate $RUNS/perfasm-before.log $RUNS/perfasm-after.log --format markdown")
        .ends(1, &["on JDK 11.0.30-internal, with 1 fork a side"]);
}

#[test]
fn no_line_is_wider_than_asked_and_the_last_is_the_verdict() {
    let long =
        "com.example.a.very.long.package.name.that.goes.on.AndOnBenchmark.withAMethodNameToMatchItsPackage";
    let side = |level| {
        let params = json!({"params": {"first": "x".repeat(90), "second": "日本語のテキスト", "third": "1"}});
        [and(steady(long, level), params), steady("other.Short.name", 1e-3)]
    };
    let dir = sides(side(100.0), side(200.0));
    for line in [
        "gate a b",
        "gate $DATA/nmt-table.txt",
        "gate $RUNS/mixed.log $RUNS/mixed-de.json --metric gc.alloc.rate.norm",
        "gate $RUNS/nmt-classes-rerun.json --against $RUNS/nmt-classes-rerun.log --fail-on inconclusive",
    ] {
        for width in [60, 72, 80, 100, 120] {
            let out = dir.run(&format!("{line} --width {width}")).out;
            // A word of a command is never broken, or it could not be pasted.
            let is_one_argument = |line: &&str| {
                shlex::split(line.trim_end_matches('\\')).is_some_and(|words| words.len() == 1)
                    && line.contains(['=', '$'])
            };
            let wide = out
                .lines()
                .filter(|line| !is_one_argument(line))
                .find(|line| unicode_width::UnicodeWidthStr::width(*line) > width);
            assert_eq!(wide, None, "{line} at {width}");
            assert!(out.starts_with("FAILED") && out.lines().last().unwrap().starts_with("FAILED"), "{out}");
        }
    }
    assert!(dir.run("show a $RUNS/mixed.json --width 80").out.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn the_flag_outranks_columns_and_a_file_follows_only_the_flag() {
    let dir = Dir::new();
    let longest = |text: &str| text.lines().map(str::len).max().unwrap();
    let run = |flags: &str| {
        let mut command = dir.command(&format!("gate $DATA/nmt-table.txt --report r.txt {flags}"));
        let printed = Ran::from(command.env("COLUMNS", "72").output().unwrap()).out;
        [longest(&printed), longest(&dir.read("r.txt"))]
    };
    assert!(matches!(run(""), [60..=72, 110..=120]));
    assert!(matches!(run("--width 90"), [80..=90, 80..=90]));
}

#[test]
fn an_overhead_that_shrinks_with_threads_is_shown_in_every_format_for_people() {
    // 87.010 / 40.405 with no threads, and 2.473 / 2.299 with four.
    for (format, cells) in [
        ("text", "mixAallocateFreeMemory detail ! +115% ~ +7.6%"),
        ("markdown", "| mixAallocateFreeMemory | detail | ! +115% | \\~ +7.6% |"),
        ("html", "<b>detail</b> +115% at 0, +7.6% at 4"),
    ] {
        jmhstat(&format!("gate $DATA/nmt-table.txt --format {format}")).ends(
            1,
            &[cells, "4 threads", "With more threads, the overhead clearly grows in none of 6 cases"],
        );
    }
    jmhstat("gate $DATA/nmt-table.txt --format junit")
        .ends(1, &["The overhead of mixAallocateFreeMemory (detail) shrinks from 0 to 4 threads"]);
}
