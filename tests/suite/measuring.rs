//! `run`. The ignored tests need Java and Maven: `cargo test --test suite -- --ignored`.

use crate::common::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The workload with `Trouble.java` and `Traps.java` added, built once.
pub static JAR: LazyLock<PathBuf> = LazyLock::new(|| build_jar("1.37"));
static OLD_JAR: LazyLock<PathBuf> = LazyLock::new(|| build_jar("1.21"));

/// Builds those with this version of JMH.
fn build_jar(jmh_version: &str) -> PathBuf {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("workload-{jmh_version}"));
    let sources = Path::new(ROOT).join("data/workload/src/main/java/jmhstat/workload").read_dir().unwrap();
    let sources = sources
        .map(|source| source.unwrap().path())
        .chain(["Trouble.java", "Traps.java"].map(|name| Path::new(ROOT).join("tests/fixtures").join(name)));
    std::fs::create_dir_all(project.join("src/main/java")).unwrap();
    for source in sources {
        std::fs::copy(&source, project.join("src/main/java").join(source.file_name().unwrap())).unwrap();
    }
    std::fs::write(project.join("pom.xml"), data("workload/pom.xml")).unwrap();
    let mut maven = Command::new("mvn");
    // One benchmark's name is not ASCII, and the compiler names a file after it.
    maven.args(["-q", "-B", "package", &format!("-Djmh.version={jmh_version}")]).env("LC_ALL", "C.UTF-8");
    Ran::from(maven.current_dir(&project).output().unwrap()).ends(0, &[]);
    project.join("target/benchmarks.jar")
}

/// The machine for one test alone: only one JMH runs at a time.
pub fn machine() -> MutexGuard<'static, ()> {
    static MACHINE: Mutex<()> = Mutex::new(());
    MACHINE.lock().unwrap_or_else(|failed| failed.into_inner())
}

/// A directory with the jar in it as `b.jar`, and the machine.
pub fn lab() -> (Dir, MutexGuard<'static, ()>) {
    let alone = machine();
    (Dir::new().with("b.jar", std::fs::read(&*JAR).unwrap()), alone)
}

const SLOWER: &str = "run b.jar --variant a= --variant b=-Dsleep=40 --max-forks 4";

pub fn start(dir: &Dir, line: &str) -> Child {
    dir.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn forks(dir: &Dir, label: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(dir.path(&format!("jmhstat-run/{label}.json")));
    text.map_or_else(|_| Vec::new(), |text| serde_json::from_str(&text).unwrap())
}

/// The command lines of the living processes that have `mark` in theirs.
#[cfg(target_os = "linux")]
pub fn processes_with(mark: &str) -> Vec<String> {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let lines = processes.filter_map(|process| std::fs::read_to_string(process.path().join("cmdline")).ok());
    lines.filter(|line| line.contains(mark)).collect()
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
    dir.run("run plain.jar --nmt --turn 50").ends(2, &["50ms"]);
    dir.run("run plain.jar --nmt --threads 2 -- -t1").ends(2, &["--threads"]);
    let mut overridden = dir.command("run plain.jar --variant a= --variant b=-Dslow=true");
    Ran::from(overridden.env("_JAVA_OPTIONS", "-Dslow=true").output().unwrap())
        .ends(2, &["_JAVA_OPTIONS gives -Dslow=true"]);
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
    let ran = dir.run("run b.jar --variant a= --variant b=-Dbroken=true -- throwing$ dying");
    let said = ["2 of 2 benchmarks crashed", "IllegalStateException: planted", "exit code 7"];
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
    let has_fork = || processes_with(&mark).iter().any(|line| line.contains("ForkedMain"));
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
    dir.run("run b.jar --nmt --java absent/java").ends(2, &["absent/java", "install a JDK"]);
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

#[test]
#[ignore = "needs Java"]
fn names_and_flags_arrive_whole_in_any_locale_and_environment() {
    let (dir, _alone) = lab();
    let flags = r#"--variant a=-Dsleep=5 --variant b=-Dsleep=40 -- größe parameterised -bm avg -t1 -jvmArgsPrepend '-Dpath=C:\data'"#;
    let mut run = dir.command(&format!("run b.jar --max-forks 3 --format json {flags} -p text=ü"));
    Ran::from(run.env("LC_ALL", "C").output().unwrap()).ends(2, &["LC_ALL=C.UTF-8"]);

    let mut run = dir.command(&format!("run b.jar --max-forks 3 --format json {flags} -e parameterised"));
    let report = Ran::from(run.env("LC_ALL", "C").env("_JAVA_OPTIONS", "-Dsleep=1").output().unwrap())
        .ends(1, &[])
        .json();
    assert_eq!(
        column(&report["comparisons"], "/benchmark"),
        json!(["trouble.Trouble.größe", "trouble.Trouble.größe"])
    );
    assert_eq!(column(&report["comparisons"], "/params/word"), json!(["straße", "weg"]));
    assert_eq!(verdicts(&report), json!(["regressed", "regressed"]));
    assert_eq!(forks(&dir, "b")[0]["jvmArgs"][1], r"-Dpath=C:\data");
}

#[test]
#[ignore = "needs Java"]
fn a_throw_in_the_last_iteration_is_a_failed_row_whatever_the_environment_adds() {
    let (dir, _alone) = lab();
    let mut run =
        dir.command("run b.jar --variant a= --variant b=-Dbroken=true --format json -- throwingLate");
    let report = Ran::from(run.env("JAVA_TOOL_OPTIONS", "-Dextra=1").output().unwrap()).ends(1, &[]).json();
    assert_eq!(verdicts(&report), json!(["failed"]));
    assert_eq!(dir.json("gate jmhstat-run"), report);
}

#[test]
#[ignore = "needs Java"]
fn an_old_jmh_keeps_parameters_that_it_garbles() {
    let _alone = machine();
    let dir = Dir::new().with("b.jar", std::fs::read(&*OLD_JAR).unwrap());
    let report =
        dir.run(&format!("{SLOWER} --format json -- parameterised -p 'text=List<T>;'")).ends(1, &[]).json();
    assert_eq!(column(&report["comparisons"], "/params/text"), json!(["List<T>;"]));
}

/// JMH 1.21 has no compiler blackholes, just as JDK 11 has none.
#[test]
#[ignore = "needs Java"]
fn all_sides_get_one_blackhole_mode_unless_the_user_chose_one() {
    let (dir, _alone) = lab();
    let dir = dir.with("old.jar", std::fs::read(&*OLD_JAR).unwrap());
    let line = "run old=old.jar new=b.jar --max-forks 3 --threshold 900% --format json";
    dir.run(&format!("{line} --out common -- sleeping")).ends(0, &["common-blackhole"]);
    assert!(dir.read("common/logs/new.log").contains("# Blackhole mode: full + dont-inline hint (forced)"));

    let ran = dir.run(&format!("{line} --variant new=-Djmh.blackhole.mode=FULL -- sleeping")).ends(0, &[]);
    assert!(dir.read("jmhstat-run/logs/new.log").contains("# Blackhole mode: full (forced)"));
    assert!(!ran.out.contains("common-blackhole"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Java"]
fn memory_threads_and_jdks_are_measured_in_one_run() {
    let (dir, _alone) = lab();
    let line = "run b.jar --variant off= --variant on=-XX:NativeMemoryTracking=summary --memory --threads 1,2 \
                --java old=java --java new=java --max-forks 3 --threshold 900% --format json -- sleeping";
    let report = dir.run(line).ends(0, &[]).json();
    let rows = report["comparisons"].as_array().unwrap();
    let keys: Vec<Value> =
        rows.iter().map(|row| json!([row["threads"], row["condition"], row["metric"]])).collect();
    for (threads, jdk) in [(1, "old"), (1, "new"), (2, "old"), (2, "new")] {
        assert!(
            ["score", "rss.peak", "nmt.own"]
                .iter()
                .all(|metric| keys.contains(&json!([threads, jdk, metric]))),
            "{keys:?}"
        );
    }
    // A JVM takes some tens of MiB, and NMT's tables some hundreds of KiB.
    let bytes =
        |metric: &str| rows.iter().find(|row| row["metric"] == metric).unwrap()["candidate"]["score"].clone();
    assert_near(&bytes("rss.peak"), 160e6, 140e6);
    assert_near(&bytes("nmt.own"), 1e6, 0.95e6);
    let growth = report["growth"].as_array().unwrap();
    let links = |across: &str, metric: &str| {
        growth.iter().filter(|link| link["across"] == across && link["metric"] == metric).count()
    };
    assert_eq!([links("jdk", "score"), links("threads", "score"), links("jdk", "nmt.own")], [2, 2, 2]);
    assert_eq!(dir.json("gate jmhstat-run"), report);
}
