//! Measuring by turns, and each thing that can go wrong with it. These tests need Java and Maven.

use crate::common::*;
use crate::measuring::{forks, lab};
use serde_json::{Value, json};

const ALIKE: &str = "run b.jar --variant a= --variant b= --max-forks 3 --threshold 900% --format json";

/// How many short turns the first fork of `label` took in its measurement.
fn turns_taken(dir: &Dir, label: &str) -> usize {
    forks(dir, label)[0]["primaryMetric"]["jmhstatTurns"].as_array().map_or(0, Vec::len)
}

fn notes_on_turns(report: &Value) -> Vec<&str> {
    let notes = report["notes"].as_array().unwrap().iter().filter(|note| note["code"] == "long-turns");
    notes.map(|note| note["message"].as_str().unwrap()).collect()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Java"]
fn forks_alternate_and_a_waiting_one_does_nothing_at_all() {
    let (dir, _alone) = lab();
    let line = "run b.jar --variant a=-Dside=a --variant b=-Dside=b --variant c=-Dside=c --max-forks 3 --threshold 900%";
    dir.run(&format!("{line} -- tracing -w 100ms -r 200ms")).ends(0, &[]);
    let record = &forks(&dir, "a")[0];
    assert_eq!(turns_taken(&dir, "a"), 24);
    assert_eq!(
        json!([record["warmupTime"], record["measurementIterations"], record["measurementTime"]]),
        json!(["100 ms", 3, "200 ms"])
    );

    // Each fork has a background thread that writes its letter every millisecond. Were the waiting forks
    // running, the letter would change with nearly every write.
    let trace = dir.read("trace").into_bytes();
    let (stretches, turns) = (trace.chunk_by(|a, b| a == b).count(), forks(&dir, "a").len() * 3 * 24);
    assert!(
        stretches >= turns / 2 && trace.len() > 3 * stretches,
        "{} writes in {stretches} stretches",
        trace.len()
    );
}

#[test]
#[ignore = "needs Java"]
fn a_rare_stall_is_seen_in_the_means() {
    let (dir, _alone) = lab();
    let line =
        "run b.jar --variant a= --variant b=-Dstall=400 --max-forks 4 --format json -- stalling -r 200ms";
    let row = dir.run(line).ends(1, &[]).json()["comparisons"][0].take();
    assert_eq!((&row["basis"], turns_taken(&dir, "b")), (&json!("mean"), 24));
    // 400 ms for every 150 calls of 1.1 ms. The plain mean of the turns would be several times as much.
    assert_near(&row["candidate"]["score"], 3.8, 2.0);
}

#[test]
#[ignore = "needs Java"]
fn benchmarks_that_must_keep_their_iterations_alternate_them_whole() {
    for (arguments, reason) in [
        ("withIterationSetup -r 200ms", "Level.Iteration"),
        ("sleeping -r 200ms -jvmArgsAppend -Dsleep=30", "too few calls"),
        ("sleeping -bm ss", "the mode ss"),
    ] {
        let (dir, _alone) = lab();
        let report = dir.run(&format!("{ALIKE} -- {arguments}")).ends(0, &[]).json();
        assert!(
            matches!(notes_on_turns(&report)[..], [note] if note.contains("whole iterations") && note.contains(reason)),
            "{report}"
        );
        assert_eq!((turns_taken(&dir, "a"), &forks(&dir, "a")[0]["measurementIterations"]), (0, &json!(3)));
    }
}

#[test]
#[ignore = "needs Java"]
fn forks_that_cannot_share_the_machine_are_run_alone() {
    for (arguments, reason) in [
        ("exclusive", "failed beside another"),
        ("exclusive -jvmArgsAppend -Dwait=true", "seemed to wait"),
        ("sleeping -prof stack", "-prof stack"),
    ] {
        let (dir, _alone) = lab();
        let report = dir.run(&format!("{ALIKE} -- {arguments}")).ends(0, &[]).json();
        assert!(
            matches!(notes_on_turns(&report)[..], [note] if note.contains("whole fork") && note.contains(reason)),
            "{report}"
        );
    }
}

#[test]
#[ignore = "needs Java"]
fn the_allocation_rate_leaves_out_the_waiting() {
    let (dir, _alone) = lab();
    dir.run(&format!("{ALIKE} --variant c= --variant d= -- allocating -wi 2 -w 100ms -r 100ms -prof gc"))
        .ends(0, &[]);
    let record = &forks(&dir, "a")[0];
    let [rate, bytes] = ["gc.alloc.rate", "gc.alloc.rate.norm"]
        .map(|name| record["secondaryMetrics"][name]["score"].as_f64().unwrap());
    let calls_a_second = 1e3 / record["primaryMetric"]["score"].as_f64().unwrap();
    // With the three other forks' turns counted, the rate would be a quarter of this.
    let share = rate * 1024.0 * 1024.0 / (bytes * calls_a_second);
    assert!(turns_taken(&dir, "a") > 0 && (0.5..1.2).contains(&share), "{share}");
}

#[test]
#[ignore = "needs Java"]
fn a_java_without_a_compiler_runs_whole_forks_and_says_so_once() {
    let (dir, _alone) = lab();
    let mut jlink = std::process::Command::new("jlink");
    jlink
        .args(["--add-modules", "java.base,java.management,jdk.unsupported", "--output"])
        .arg(dir.path("runtime/jre"));
    Ran::from(jlink.output().unwrap()).ends(0, &[]);
    let ran = dir.run(&format!("{ALIKE} --java runtime/jre -- sleeping throwing$")).ends(0, &[]);
    assert_eq!((ran.err.matches("no javac").count(), notes_on_turns(&ran.json()).len()), (1, 1));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Java"]
fn nothing_outlives_a_killed_run_not_even_a_hung_fork_or_its_child() {
    use crate::measuring::{processes_with, start, wait_until};
    let (dir, _alone) = lab();
    let mark = format!("9{}.5", std::process::id());
    let mut run = start(&dir, &format!("{ALIKE} -- hanging -jvmArgsAppend -Dchild={mark}"));
    wait_until(|| processes_with(&mark).iter().any(|line| line.starts_with("sleep")));
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| processes_with(&mark).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Java"]
fn nohup_protects_a_run() {
    use crate::measuring::wait_until;
    use rustix::process::{Pid, Signal, kill_process};
    let (dir, _alone) = lab();
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(BINARY).args(ALIKE.split(' ')).args(["--", "sleeping"]).current_dir(dir.path(""));
    let run =
        nohup.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    wait_until(|| dir.path("jmhstat-run/manifest.json").exists());
    kill_process(Pid::from_child(&run), Signal::HUP).unwrap();
    assert_eq!(Ran::from(run.wait_with_output().unwrap()).ends(0, &[]).json()["unfinished"], false);
}
