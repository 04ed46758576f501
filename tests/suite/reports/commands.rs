//! A command that a report suggests measures what got slower.

use crate::common::*;
use crate::nights::{Nights, commit};
use serde_json::{Value, json};

/// The first command that a report suggests, on one line.
fn suggested(dir: &Dir, line: &str) -> String {
    let out = dir.run(&format!("{line} --width 1000")).out;
    let start = ["jmhstat run ", "jmhstat bisect "].into_iter().filter_map(|start| out.find(start)).min();
    out[start.expect(&out)..].lines().next().unwrap().to_owned()
}

/// The arguments suggested for `cases`, each with its name, its other fields and whether it gets slower.
fn arguments_for(cases: &[(&str, Value, bool)]) -> String {
    let side = |slow: f64| {
        let level = |is_slower: bool| if is_slower { slow } else { 100.0 };
        file(cases.iter().map(|(name, more, is_slower)| and(steady(name, level(*is_slower)), more.clone())))
    };
    let command = suggested(&Dir::new().with("a", side(100.0)).with("b", side(150.0)), "gate a b");
    command.strip_prefix("jmhstat run base=OLD.jar new=NEW.jar --explain ").unwrap().to_owned()
}

#[cfg(unix)]
#[test]
fn the_suggested_run_finds_a_slowdown_that_shows_only_with_several_threads() {
    use crate::stand_in::{Bench, jar};
    let bench = Bench::new();
    for (name, contended) in [("OLD", 100.0), ("NEW", 50.0)] {
        let records = [(1, 100.0), (4, contended)].map(|(threads, level)| {
            and(record("a.B.one", "ops/us", &vec![vec![level; 3]; 5]), json!({"threads": threads}))
        });
        bench.write(&format!("{name}.json"), file(records));
        bench.write(&format!("{name}.jar"), jar(name, ""));
    }
    bench.run("run base=OLD.jar new=NEW.jar --out plain -- one").ends(0, &["PASSED"]);

    let command = suggested(&bench.0, "gate OLD.json NEW.json");
    // 100.5 / 50.5 = 1.99
    bench.run(command.strip_prefix("jmhstat ").unwrap()).ends(1, &["one is 99% slower", "thrpt, threads=4"]);
}

#[test]
fn every_slower_benchmark_is_named_with_its_threads_modes_and_parameters() {
    let case = |threads: u32, mode: &str, size: &str| json!({"threads": threads, "mode": mode, "params": {"n": size}});
    let cases = [
        ("p.A.x", case(4, "avgt", "1"), false),
        ("p.A.x", case(4, "avgt", "2"), true),
        ("p.B.y", case(8, "ss", "2"), true),
        ("p.B.z", case(1, "sample", "3"), false),
    ];
    assert_eq!(arguments_for(&cases), r"--threads 4,8 -- 'A\.x$' 'B\.y$' -bm avgt,ss -p n=2");
}

#[test]
fn what_cannot_be_chosen_is_left_to_the_annotations() {
    let with = |value: &str| json!({"params": {"kind": value}});
    // Neither benchmark may know the other's value.
    let two = [("p.A.x", with("RED"), true), ("p.B.y", with("ROUND"), true)];
    assert_eq!(arguments_for(&two), r"--threads 1 -- 'A\.x$' 'B\.y$' -bm avgt");
    assert_eq!(arguments_for(&[("p.A.x", with("a,b"), true)]), r"--threads 1 -- 'A\.x$' -bm avgt");
    assert_eq!(
        arguments_for(&[("p.A.-f $(x)", with("$(y) z"), true)]),
        "--threads 1 -- -bm avgt -p 'kind=$(y) z'"
    );
}

#[test]
fn a_bisection_covers_each_benchmark_of_an_event() {
    let nights = Nights::new(60, 12).slowed(1, 25, 1.2).slowed(2, 25, 1.3);
    let dir =
        nights.saved_with(|_, records| records.iter_mut().for_each(|record| record["threads"] = 4.into()));
    let range = format!("{}..{}", commit(24), commit(25));
    let command = format!(r"jmhstat bisect {range} --threads 4 -- 'Oven\.b2$' 'Oven\.b1$' -bm avgt");
    assert_eq!(suggested(&dir, "history h"), command);
    assert_eq!(dir.json("history h")["events"][0]["bisect"], command);
}

#[test]
fn a_drift_is_measured_between_its_own_commits() {
    let dir = Nights::new(60, 8).scaled(3, |night| 1.0 + 0.003 * night as f64).saved();
    let range = &dir.json("history h")["drifts"][0]["range"];
    let [old, new] = [0, 1].map(|end| commit(range[end].as_u64().unwrap() as usize));
    let command = format!(r"jmhstat run --git {old}..{new} --threads 1 -- 'Oven\.b3$' -bm avgt");
    assert_eq!(suggested(&dir, "history h"), command);
}
