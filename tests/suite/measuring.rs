//! `run`. The ignored tests need Java and Maven: `cargo test --test suite -- --ignored`.

use crate::common::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The workload with `Trouble.java` added, built once.
static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workload");
    let source = "src/main/java/jmhstat/workload/NativeMemory.java";
    let workload = ["pom.xml", source].map(|name| (format!("data/workload/{name}"), name));
    for (from, to) in workload
        .into_iter()
        .chain([("tests/fixtures/Trouble.java".into(), "src/main/java/trouble/Trouble.java")])
    {
        std::fs::create_dir_all(project.join(to).parent().unwrap()).unwrap();
        std::fs::copy(Path::new(ROOT).join(from), project.join(to)).unwrap();
    }
    Ran::from(Command::new("mvn").args(["-q", "-B", "package"]).current_dir(&project).output().unwrap())
        .ends(0, &[]);
    project.join("target/benchmarks.jar")
});

/// A directory with the jar in it, and the machine to itself: only one JMH runs at a time.
fn lab() -> (Dir, MutexGuard<'static, ()>) {
    static MACHINE: Mutex<()> = Mutex::new(());
    let alone = MACHINE.lock().unwrap_or_else(|failed| failed.into_inner());
    (Dir::new().with("b.jar", std::fs::read(&*JAR).unwrap()), alone)
}

const SLOWER: &str = "run b.jar --variant a= --variant b=-Dsleep=40 --max-forks 4";

fn start(dir: &Dir, line: &str) -> Child {
    dir.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn forks(dir: &Dir, label: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(dir.path(&format!("jmhstat-run/{label}.json")));
    text.map_or_else(|_| Vec::new(), |text| serde_json::from_str(&text).unwrap())
}

#[test]
fn a_bad_request_is_refused_before_anything_is_written() {
    let dir = Dir::new()
        .with("text.jar", "no zip")
        .with("plain.jar", [b"PK\x05\x06".as_slice(), &[0; 18]].concat());
    dir.run("run text.jar --nmt").ends(2, &["text.jar", "not a jar"]);
    dir.run("run plain.jar --nmt").ends(2, &["plain.jar", "not a JMH benchmarks jar"]);
    dir.run("run plain.jar").ends(2, &["two variants"]);
    dir.run("run plain.jar --nmt --budget detial=5").ends(2, &["detial"]);
    dir.run("run plain.jar --nmt -- -f 3").ends(2, &["--max-forks"]);
    dir.run("run plain.jar --variant a= --variant b=-XX:NativeMemoryTracking=detail --by nmt")
        .ends(2, &["its own variants"]);
    dir.run("run plain.jar --nmt --against $RUNS/mixed.json").ends(2, &["--against"]);
    dir.run("run plain.jar --nmt --against $DATA/nmt-table.txt").ends(2, &["not a JMH benchmarks jar"]);
    assert!(!dir.path("jmhstat-run").exists());
}

#[test]
#[ignore = "needs Java"]
fn nmt_detail_is_flagged_on_allocation_and_not_on_control() {
    let (dir, _alone) = lab();
    let ran =
        dir.run("run b.jar --nmt --threshold 40% --max-forks 6 --format json -- [.]allocateFree$ control");
    let report = ran.ends(1, &[]).json();
    let detail = report["comparisons"].as_array().unwrap().iter().filter(|row| row["variant"] == "detail");
    assert_eq!(column(&detail.cloned().collect(), "/fails"), json!([true, false]));
    assert_eq!(dir.json("gate jmhstat-run"), report);
    assert_eq!(
        forks(&dir, "detail")[0]["jvmArgs"],
        json!(["-Xms128m", "-Xmx128m", "-XX:NativeMemoryTracking=detail"])
    );
}

#[test]
#[ignore = "needs Java"]
fn annotated_flags_and_awkward_parameters_survive() {
    let (dir, _alone) = lab();
    let report = dir
        .run(&format!("{SLOWER} --format json -- parameterised -jvmArgsPrepend -Dmine=1"))
        .ends(1, &[])
        .json();
    assert_eq!(column(&report["comparisons"], "/params/text"), json!(["a,b", " a,b ", "x & y"]));
    assert_eq!(verdicts(&report), json!(["regressed", "regressed", "regressed"]));
}

#[test]
#[ignore = "needs Java"]
fn a_throwing_benchmark_and_a_dead_vm_are_failed_rows() {
    let (dir, _alone) = lab();
    let ran = dir.run("run b.jar --variant a= --variant b=-Dbroken=true -- throwing dying");
    let said = ["2 of 2 failed", "IllegalStateException: planted", "exit code 7"];
    assert_eq!(ran.ends(1, &said).out, dir.run("gate jmhstat-run").out);
}

#[test]
#[ignore = "needs Java"]
fn a_profilers_metric_is_gated() {
    let (dir, _alone) = lab();
    let line = "run b.jar --variant a= --variant b=-Dbytes=1000 --max-forks 3 --metric gc.alloc.rate.norm --format json -- allocating -wi 2 -w 100ms -prof gc";
    let row = dir.run(line).ends(1, &[]).json()["comparisons"][1].take();
    // An array has a header of 16 bytes.
    assert_near(&row["candidate"]["score"], 1016.0, 60.0);
    assert_eq!(row["verdict"], "regressed");
}

#[test]
#[ignore = "needs Java"]
fn a_killed_run_resumes_and_no_other_joins_it() {
    let (dir, _alone) = lab();
    let line = format!("{SLOWER} -- sleeping");
    let mut first = start(&dir, &line);
    wait_until(|| forks(&dir, "a").len() == 2);
    first.kill().unwrap();
    first.wait().unwrap();
    let saved = forks(&dir, "a");

    dir.run("gate jmhstat-run --budget 10000").ends(2, &["unfinished"]);
    dir.run(&format!("{line} -i 4")).ends(2, &["other JMH arguments"]);
    dir.run(&line.replace("=40", "=41")).ends(2, &["other variants"]);
    let dir = dir.with("c.jar", [b"#!".to_vec(), std::fs::read(&*JAR).unwrap()].concat());
    dir.run(&line.replace("b.jar", "c.jar")).ends(2, &["another jar"]);
    assert_eq!(forks(&dir, "a"), saved);

    dir.run(&line).ends(1, &["going on from", "REGRESSED"]);
    assert!(forks(&dir, "a").starts_with(&saved) && forks(&dir, "a").len() == forks(&dir, "b").len());
}

#[test]
#[ignore = "needs Java"]
fn a_jar_that_is_rebuilt_in_mid_run_stops_it() {
    let (dir, _alone) = lab();
    let run = start(&dir, &format!("{SLOWER} -- sleeping"));
    wait_until(|| !forks(&dir, "a").is_empty());
    std::fs::copy(&*JAR, dir.path("new.jar")).unwrap();
    std::fs::rename(dir.path("new.jar"), dir.path("b.jar")).unwrap();
    Ran::from(run.wait_with_output().unwrap()).ends(2, &["b.jar: changed during the run"]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Java"]
fn ctrl_c_ends_the_jvms_and_reports_what_there_is() {
    use rustix::process::{Pid, Signal, kill_process};
    let (dir, _alone) = lab();
    let mark = format!("-Dmark={}", std::process::id());
    let is_marked = |process: std::fs::DirEntry| {
        std::fs::read_to_string(process.path().join("cmdline"))
            .is_ok_and(|line| line.contains(&mark) && line.contains("ForkedMain"))
    };
    let has_fork = || std::fs::read_dir("/proc").unwrap().flatten().any(is_marked);
    let run = start(
        &dir,
        &format!("run a=b.jar b=b.jar --threshold 900 -- sleeping -r 500ms -jvmArgsAppend={mark}"),
    );
    wait_until(|| !forks(&dir, "a").is_empty() && !forks(&dir, "b").is_empty());
    wait_until(has_fork);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Ran::from(run.wait_with_output().unwrap()).ends(2, &["interrupted", "sleeping", "the run is unfinished"]);
    std::thread::sleep(Duration::from_millis(500));
    assert!(!has_fork());
}

#[test]
#[ignore = "needs Java"]
fn what_keeps_jmh_from_running_is_said_plainly() {
    let (dir, _alone) = lab();
    dir.run("run b.jar --nmt --java absent/java").ends(2, &["absent/java", "Install a JDK"]);
    dir.run("run b.jar --nmt -- noSuchThing").ends(2, &["no benchmark matches"]);
    dir.run("run b.jar --nmt -- sleeping -p size=1").ends(2, &["-p size"]);
    dir.run("run b.jar --variant a= --variant b=-XX:+NoSuchFlag -- sleeping").ends(1, &["FAILED"]);

    let log = std::fs::File::create(dir.path("other.log")).unwrap();
    let mut other = Command::new("java")
        .arg("-jar")
        .arg(&*JAR)
        .args(["control", "-f", "0", "-r", "60s"])
        .stdout(log)
        .spawn()
        .unwrap();
    wait_until(|| dir.read("other.log").contains("Iteration"));
    let blocked = dir.run("run b.jar --nmt --out blocked -- sleeping");
    other.kill().unwrap();
    other.wait().unwrap();
    blocked.ends(2, &["another JMH is running"]);
}
