//! `run --shard`, and `gate` on the shards together, with the stand-in for Java.

use crate::common::*;
use crate::stand_in::{Bench, SLOWER, jar};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::io::{Cursor, Write};

/// Three shards of the two benchmarks, in `shards/1` and so on. The third has nothing to measure.
fn measured(line: &str, codes: [i32; 3]) -> Bench {
    let bench = Bench::new();
    for (index, code) in (1..=3).zip(codes) {
        bench
            .run(&format!("{line} --shard {index}/3 --out shards/{index}"))
            .ends(code, &[&format!("only shard {index}/3")]);
    }
    bench
}

/// The files of a folder, each under `prefix`.
fn zipped(bench: &Bench, folder: &str, prefix: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["manifest.json", "a.json", "b.json"] {
        if let Ok(content) = std::fs::read(bench.0.path(folder).join(name)) {
            zip.start_file(format!("{prefix}{name}"), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&content).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn shards_give_one_report_as_folders_in_a_directory_or_zipped() {
    let bench = measured(SLOWER, [1, 1, 0]);
    let report = bench.run("gate shards/3 shards/1 shards/2 --format json").ends(1, &[]).json();
    assert_eq!(column(&report["comparisons"], "/benchmark"), json!(["a.B.one", "a.B.two"]));
    assert_eq!(verdicts(&report), json!(["regressed", "regressed"]));
    assert!(!report.to_string().contains("only shard"));

    // A shard has one row, and spends a third of α on it. Its row is judged in the same way among the others.
    let alone = bench.run(&format!("{SLOWER} --shard 1/3 --out shards/1 --format json")).json();
    assert_eq!(alone["settings"]["sequential"]["comparisons"], 3);
    assert_eq!(alone["comparisons"][0]["welch"], report["comparisons"][0]["welch"]);

    for (index, prefix) in [(1, ""), (2, "jmhstat-run/"), (3, "")] {
        bench.write(&format!("zips/{index}.zip"), zipped(&bench, &format!("shards/{index}"), prefix));
    }
    for inputs in ["shards", "zips", "zips/1.zip zips/2.zip shards/3"] {
        assert_eq!(bench.0.json(&format!("gate {inputs}")), report, "{inputs}");
    }
    bench.run("gate shards --budget 300%").ends(0, &[]);
}

#[test]
fn a_lost_repeated_or_foreign_shard_is_named_and_gives_no_verdict() {
    let line = "run a=b.jar b=b.jar";
    let bench = measured(line, [0; 3]);
    bench.run("gate shards").ends(0, &["2 benchmarks"]);
    bench.run("gate shards/1").ends(2, &["shard 2/3 is lost", "shard 3/3 is lost"]);
    bench.run("gate shards shards/2").ends(2, &["shard 2/3 is repeated"]);
    bench.run("gate shards nowhere").ends(2, &["nowhere", "lost"]);
    bench.run("record shards/1 --to history").ends(2, &["only shard 1/3"]);
    assert!(jmhstat::RunFolder::open(bench.0.path("shards/1")).unwrap().report().is_err());

    bench.write("c.jar", jar("other code", ""));
    for (other, cause) in [
        ("run a=c.jar b=c.jar --shard 1/3", "other code"),
        ("run a=b.jar b=b.jar --shard 1/3 --threshold 9%", "other options"),
        ("run a=b.jar b=b.jar --shard 1/2", "another number of shards"),
        ("run a=b.jar b=b.jar", "without --shard"),
    ] {
        bench.run(&format!("{other} --out odd")).ends(0, &[]);
        bench.run("gate odd shards/2 shards/3").ends(2, &["odd:", cause]);
        std::fs::remove_dir_all(bench.0.path("odd")).unwrap();
    }

    let mut cut_off = zipped(&bench, "shards/1", "");
    cut_off.truncate(cut_off.len() / 2);
    std::fs::remove_file(bench.0.path("shards/1/b.json")).unwrap();
    bench.write("emptied.zip", zipped(&bench, "shards/1", ""));
    bench.run("gate emptied.zip shards/2 shards/3").ends(2, &["emptied.zip: lacks results"]);
    std::fs::remove_dir_all(bench.0.path("shards/1")).unwrap();
    bench.write("shards/1.zip", cut_off);
    bench.run("gate shards").ends(2, &["shard 1/3 is lost"]);
    bench.run(&format!("{line} --shard 0/3")).ends(2, &["from 1 to N"]);
}

#[test]
fn an_unfinished_shard_is_named_and_stops_a_pass() {
    let bench = Bench::new();
    let run = bench.hanging_after(2, "run a=b.jar b=b.jar --shard 1/2 --out shards/1");
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Ran::from(run.wait_with_output().unwrap()).ends(2, &[]);
    bench.run("run a=b.jar b=b.jar --shard 2/2 --out shards/2").ends(0, &[]);
    bench.run("gate shards").ends(2, &["shard 1/2 is unfinished: shards/1"]);
}

#[test]
fn each_shard_probes_only_its_own_cases() {
    let bench = Bench::new();
    bench.write("c.jar", jar("other code", ""));
    bench.run("run b.jar c.jar --shard 1/2 --out shards/1").ends(0, &["Probing 1 benchmark"]);
    bench.run("run b.jar c.jar --shard 2/2 --out shards/2").ends(0, &["no benchmark runs"]);
    bench.run("gate shards").ends(0, &["1 of 2 benchmarks was measured, and 1 was left out"]);
}
