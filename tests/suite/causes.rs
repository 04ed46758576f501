//! Profiles with call stacks, and the causes that follow from them. Expected figures are worked out by
//! hand from the samples, and in the real runs the slowed method is known from `data/planted`.

use crate::common::*;
use serde_json::{Value, json};

const REAL: &str = "$RUNS/profilers";

/// The frames from a thread's start to the benchmark method `com.acme.Bench.ingest`.
const HARNESS: &str = "java/lang/Thread.run;org/openjdk/jmh/runner/BenchmarkHandler$BenchmarkTask.call;\
    com/acme/jmh_generated/Bench_ingest_jmhTest.ingest_avgt_jmhStub;com/acme/Bench.ingest";

/// Four methods that are the same on both sides, with 8,000 samples between them.
const BYSTANDERS: [(&str, u32); 4] = [
    ("com/acme/Parser.parse;java/lang/Integer.parseInt", 3000),
    ("com/acme/Prices.rank;java/util/Arrays.sort", 2000),
    ("com/acme/Index.find;java/util/HashMap.get", 2000),
    ("com/acme/Labels.render", 1000),
];

fn collapsed<'a>(stacks: impl IntoIterator<Item = &'a (&'a str, u32)>) -> String {
    stacks.into_iter().map(|(stack, count)| format!("{HARNESS};{stack} {count}\n")).collect()
}

/// A log of five steady forks, each of which names the file `path`.
fn log_naming(path: &str, score: f64) -> String {
    let forks = [0.99, 1.01, 1.0, 0.995, 1.005].iter().enumerate().map(|(index, noise)| {
        let iterations: String =
            (1..=2).map(|number| format!("Iteration {number}: {:.3} us/op\n", score * noise)).collect();
        format!("# Fork: {} of 5\n{iterations}\n", index + 1)
    });
    format!(
        "# JMH version: 1.37\n# Benchmark mode: Average time, time/op\n# Benchmark: com.acme.Bench.ingest\n{}\
         Result \"com.acme.Bench.ingest\":\n  {score:.3} ±(99.9%) {:.3} us/op [Average]\n\n\
         Secondary result \"com.acme.Bench.ingest:async\":\n{}\n# Run complete.\n",
        forks.collect::<String>(),
        score * 0.0113,
        format!("Async profiler results:\n  {path}\n").repeat(5),
    )
}

/// A folder for each side, with its log and the profile that the log names on another machine.
fn sides(base: (f64, String), candidate: (f64, String)) -> Dir {
    let file = "com.acme.Bench.ingest-AverageTime/collapsed-cpu.csv";
    [("before", base), ("after", candidate)].into_iter().fold(Dir::new(), |dir, (side, (score, stacks))| {
        dir.with(&format!("{side}/run.log"), log_naming(&format!("/build/agent/out/{file}"), score))
            .with(&format!("{side}/{file}"), stacks)
    })
}

#[track_caller]
fn causes(dir: &Dir) -> Value {
    let mut row = dir.json("compare before/run.log after/run.log")["comparisons"][0].take();
    assert_eq!(row["verdict"], "regressed");
    row["causes"].take()
}

fn with_canonical(stack: &str, samples: u32) -> String {
    collapsed(&BYSTANDERS) + &collapsed(&[(stack, samples)])
}

const CANONICAL: &str = "com/acme/Skus.canonical";
const REPLACE: &str = "com/acme/Skus.canonical;java/lang/String.replace;java/lang/StringLatin1.replace";

#[test]
fn the_cause_is_the_users_method_and_the_library_is_the_clue() {
    let after = with_canonical(CANONICAL, 2000) + &collapsed(&[(REPLACE, 3000)]);
    let causes = causes(&sides((100.0, with_canonical(CANONICAL, 2000)), (130.0, after)));
    assert_eq!(column(&causes, "/symbol"), json!(["com.acme.Skus.canonical"]));
    assert_eq!(json!([causes[0]["calls"], causes[0]["unit"]]), json!(["java.lang.String.replace", "us/op"]));
    assert_near(&causes[0]["base"], 20.0, 1e-3);
    assert_near(&causes[0]["growth"], 30.0, 1e-3);
}

#[test]
fn a_noisy_score_changes_neither_the_cause_nor_its_size() {
    for score in [112.0, 130.0, 150.0, 175.0] {
        let causes = causes(&sides(
            (100.0, with_canonical(CANONICAL, 2000)),
            (score, with_canonical(CANONICAL, 5000)),
        ));
        assert_eq!(column(&causes, "/symbol"), json!(["com.acme.Skus.canonical"]), "{score}");
        assert_near(&causes[0]["growth"], 30.0, 1e-3);
    }
}

#[test]
fn unchanged_code_has_no_cause_however_much_slower_its_machine_was() {
    for score in [110.0, 120.0, 150.0, 400.0] {
        let profile = with_canonical(CANONICAL, 9000);
        assert_eq!(causes(&sides((100.0, profile.clone()), (score, profile))), json!([]), "{score}");
    }
}

#[test]
fn a_method_that_holds_most_of_the_time_can_still_be_the_one_that_grew() {
    let causes = causes(&sides(
        (100.0, with_canonical(CANONICAL, 32_000)),
        (140.0, with_canonical(CANONICAL, 48_000)),
    ));
    assert_eq!(column(&causes, "/symbol"), json!(["com.acme.Skus.canonical"]));
    assert_near(&causes[0]["growth"], 40.0, 1e-3);
}

#[test]
fn where_one_method_has_all_the_time_the_scores_decide() {
    let only = collapsed(&[(REPLACE, 4000)]);
    let causes = causes(&sides((100.0, only.clone()), (150.0, only)));
    assert_eq!(column(&causes, "/symbol"), json!(["com.acme.Skus.canonical"]));
    assert_near(&causes[0]["growth"], 50.0, 0.1);
}

#[test]
fn sampling_noise_alone_names_nothing() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut draw = || {
        let mut counts = [0; 25];
        (0..1500).for_each(|_| counts[random.usize(..25).min(random.usize(..25))] += 1);
        let lines = counts
            .iter()
            .enumerate()
            .map(|(method, count)| format!("{HARNESS};com/acme/A.m{method} {count}\n"));
        lines.collect::<String>()
    };
    let named = (0..30).filter(|_| causes(&sides((100.0, draw()), (125.0, draw()))) != json!([]));
    assert!(named.count() <= 1);
}

#[test]
fn another_projects_code_is_a_library_unless_the_benchmark_already_called_it() {
    for (before, after, cause) in [
        (
            CANONICAL,
            "com/acme/Skus.canonical;com/google/common/base/Splitter.split",
            "com.acme.Skus.canonical",
        ),
        (
            "org/engine/Api.run",
            "org/engine/Api.run;org/engine/Core.step;java/util/List.of",
            "org.engine.Core.step",
        ),
        (CANONICAL, "org/json/Parser.parse;org/json/Lexer.next", "com.acme.Bench.ingest"),
        (CANONICAL, "com/acme/Skus$$Lambda$7/0x0001.apply;com/acme/Skus.lambda$tidy$3", "com.acme.Skus.tidy"),
    ] {
        let after = with_canonical(before, 2000) + &collapsed(&[(after, 3000)]);
        assert_eq!(causes(&sides((100.0, with_canonical(before, 2000)), (130.0, after)))[0]["symbol"], cause);
    }
}

#[test]
fn setup_methods_and_the_jvms_own_threads_are_no_part_of_the_benchmark() {
    let outside = "start_thread;thread_native_entry;C2Compiler::compile_method 900\n\
        com/acme/jmh_generated/Bench_ingest_jmhTest.ingest_AverageTime;com/acme/Bench.prepare 700\n";
    let survey =
        Dir::new().with("cpu.collapsed", collapsed(&BYSTANDERS) + outside).json("profile cpu.collapsed");
    let profile = &survey["profiles"][0];
    assert_eq!(
        json!([profile["benchmark"], profile["events"][0]["count"]]),
        json!(["com.acme.Bench.ingest", 8000])
    );
    assert_eq!(profile["user_methods"][0], json!({"symbol": "com.acme.Parser.parse", "share": 0.375}));
    assert_eq!(profile["methods"][0]["symbol"], "java.lang.Integer.parseInt");
}

#[test]
fn files_given_directly_are_compared_in_percent_or_with_the_scores_under_their_label() {
    let windows = format!("\u{feff}{}", with_canonical(CANONICAL, 5000).replace('\n', "\r\n"));
    let dir = Dir::new().with("a.txt", with_canonical(CANONICAL, 2000)).with("b.txt", windows);
    let grown = dir.json("profile a.txt b.txt")["differences"][0]["methods"][0].take();
    assert_eq!(json!([grown["symbol"], grown["unit"]]), json!(["com.acme.Skus.canonical", "%"]));
    assert_near(&grown["growth"], 30.0, 1e-3);
    dir.run("gate a.txt b.txt").ends(2, &[]);

    let scores = |level| file([steady("com.acme.Bench.ingest", level), steady("com.acme.Bench.other", 5.0)]);
    let dir = dir
        .with("a.json", scores(50.0))
        .with("b.json", scores(65.0))
        .with("c.json", file([steady("x.Y.z", 1.0)]));
    let report = dir.json("compare old=a.json old=a.txt new=b.txt new=b.json");
    assert_near(&report["comparisons"][0]["causes"][0]["growth"], 15.0, 1e-3);
    dir.run("compare old=c.json old=a.txt new=c.json").ends(2, &["com.acme.Bench.ingest", "does not fit"]);
}

#[test]
fn a_profile_that_is_missing_damaged_or_overwritten_is_a_note_and_changes_no_verdict() {
    let dir = |first: &str, second: &str| {
        Dir::new()
            .with("before.log", log_naming(first, 100.0))
            .with("after.log", log_naming(second, 130.0))
            .with("a/collapsed-cpu.csv", with_canonical(CANONICAL, 2000))
            .with("b/collapsed-cpu.csv", with_canonical(CANONICAL, 5000))
            .with("c/profile.jfr", "cut short")
    };
    let gate = "gate before.log after.log";
    dir("a/collapsed-cpu.csv", r"C:\ci\b\collapsed-cpu.csv")
        .run(gate)
        .ends(1, &["Skus.canonical", "only the last fork"]);
    for (second, note) in
        [("gone/collapsed-cpu.csv", "not beside it"), ("a/collapsed-cpu.csv", "written over")]
    {
        assert!(!dir("a/collapsed-cpu.csv", second).run(gate).ends(1, &[note]).out.contains("Skus"));
    }
    let damaged = dir("a/collapsed-cpu.csv", "c/profile.jfr");
    damaged.run(gate).ends(1, &[]);
    damaged.run("profile after.log").ends(2, &["profile.jfr", "not a flight recording"]);
}

#[test]
fn real_logs_of_each_profiler_name_the_planted_method() {
    for (profiler, method, clue) in [
        ("stack", "shop.Orders.canonical", "java.lang.String.replace"),
        ("async", "shop.Orders.canonical", "java.lang.String.replace"),
        ("alloc", "shop.Orders.receipts", "new long[]"),
    ] {
        let survey = jmhstat(&format!(
            "profile {REAL}/{profiler}-before.log {REAL}/{profiler}-after.log --format json"
        ))
        .json();
        let methods = survey["differences"][0]["methods"].as_array().unwrap();
        let moved = methods.iter().filter(|method| method["significant"] == true);
        assert_eq!(
            Value::from_iter(moved.map(|method| json!([method["symbol"], method["calls"]]))),
            json!([[method, clue]])
        );
    }
}

#[test]
fn a_log_reads_the_same_behind_a_prefix_and_with_decimal_commas() {
    let percentages = regex::Regex::new(r"(\d)\.(\d+%[ )])").unwrap();
    for name in ["stack-after.log", "async-after.log"] {
        let clean = data(&format!("runs/profilers/{name}"));
        let prefixed: String = clean.lines().map(|line| format!("[info] {line}\r\n")).collect();
        let [clean, prefixed, german] = [&clean, &prefixed, &*percentages.replace_all(&clean, "$1,$2")]
            .map(|log| Dir::new().with("log", log).json("profile log")["profiles"].take());
        assert_eq!([&prefixed, &german], [&clean; 2], "{name}");
    }
}

#[test]
fn the_stack_profiler_counts_blocked_threads_but_not_idle_ones() {
    let report = "Stack profiler:\n\n....[Thread state distributions]....\n 60.0%         RUNNABLE\n\n\
        ....[Thread state: RUNNABLE]....\n 20.0%  33.3% <stack is empty, everything is filtered?>\n \
        30.0%  50.0% a.B.work:12\n 10.0%  16.7% <other>\n\n....[Thread state: BLOCKED]....\n 10.0% 100.0% a.B.lock\n\n\
        ....[Thread state: TIMED_WAITING]....\n 30.0% 100.0% java.lang.Object.wait\n";
    let methods = Dir::new().with("log", report).json("profile log")["profiles"][0]["methods"].take();
    assert_eq!(column(&methods, "/symbol"), json!(["a.B.work", "a.B.lock"]));
    assert_eq!(column(&methods, "/share"), json!([0.6, 0.2]));
}
