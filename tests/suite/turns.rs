//! Measuring by turns, and each thing that can go wrong with it. These tests need Java and Maven.

use crate::common::*;
use crate::measuring::{forks, lab, processes_with, start, wait_until};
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

/// One case of `Traps.java`, measured for a few rounds.
struct Trap {
    dir: Dir,
    report: Value,
}

impl Trap {
    fn measure(arguments: &str) -> Self {
        let (dir, _alone) = lab();
        let dir = dir.with("data/existing", "the user's").with("mapped", "four");
        let line = ALIKE.replace("b= ", "b=-Dchanged=true ").replace("900%", "1000000%");
        let shared = dir.path("").display().to_string();
        let report =
            dir.run(&format!("{line} -- {arguments} -jvmArgsPrepend -Dshared={shared}")).ends(0, &[]).json();
        Self { dir, report }
    }

    fn row(&self) -> &Value {
        &self.report["comparisons"][0]
    }

    fn was_interrupted(&self) -> bool {
        self.report["notes"].as_array().unwrap().iter().any(|note| note["code"] == "interrupted")
    }

    /// Checks how many times as long the candidate takes. A busy machine can add a third to either side.
    #[track_caller]
    fn costs(self, factor: f64) -> Self {
        let found = 1.0 + self.row()["overhead"]["estimate"].as_f64().unwrap();
        assert!((found / factor).ln().abs() < 0.35, "{found} is not {factor}: {}", self.report);
        self
    }

    /// Checks that the sides took these turns, and that one note says why.
    #[track_caller]
    fn takes(self, turns: &str, reason: &str) -> Self {
        let notes = notes_on_turns(&self.report);
        assert!(matches!(notes[..], [note] if note.contains(turns) && note.contains(reason)), "{notes:?}");
        self
    }
}

#[test]
#[ignore = "needs Java"]
fn forks_alternate_and_the_waiting_ones_are_frozen() {
    let (dir, _alone) = lab();
    let mark = format!("-Dmark={}", std::process::id());
    let run = start(&dir, &format!("{ALIKE} --variant c= -- computing -r 200ms -jvmArgsAppend={mark}"));
    wait_until(|| {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let texts = processes.map(|process| {
            ["cmdline", "status"]
                .map(|name| std::fs::read_to_string(process.path().join(name)).unwrap_or_default())
        });
        let states = texts.filter(|[line, _]| line.contains(&mark) && line.contains("ForkedMain"));
        let mut frozen: Vec<bool> = states.map(|[_, status]| status.contains("T (stopped)")).collect();
        frozen.sort();
        frozen == [false, true, true]
    });
    Ran::from(run.wait_with_output().unwrap()).ends(0, &[]);
    let record = &forks(&dir, "a")[0];
    assert_eq!(turns_taken(&dir, "a"), 24);
    assert_eq!(
        json!([
            record["warmupTime"],
            record["measurementIterations"],
            record["measurementTime"],
            record["jvmArgs"]
        ]),
        json!(["300 ms", 3, "200 ms", [mark]])
    );
}

#[test]
#[ignore = "needs Java"]
fn a_rare_stall_is_seen_in_the_means() {
    let (dir, _alone) = lab();
    let line =
        "run b.jar --variant a= --variant b=-Dchanged=true --max-forks 5 --format json -- stalling -r 200ms";
    let row = dir.run(line).ends(1, &[]).json()["comparisons"][0].take();
    assert_eq!((&row["basis"], turns_taken(&dir, "b")), (&json!("mean"), 24));
    // The plain mean of the turns would be several times as much.
    assert_near(&row["candidate"]["score"], 450.0, 200.0);
}

#[test]
#[ignore = "needs Java"]
fn each_side_reads_the_file_that_it_wrote_itself() {
    for place in ["relative", "existing", "temporary"] {
        let Trap { dir, .. } = Trap::measure(&format!("readingFile -p place={place}")).costs(3.0);
        assert!(turns_taken(&dir, "a") > 0, "{place}");
        assert!(dir.read("data/existing") == "the user's" && !dir.path("data/relative").exists());
        assert_eq!(dir.path(&format!("jmhstat-run/written/b/data/{place}")).exists(), place != "temporary");
    }
    for shared in ["readingFile -p place=absolute", "readingMapping"] {
        Trap::measure(shared).costs(3.0).takes("whole fork", "where another fork would read it");
    }
}

#[test]
#[ignore = "needs Java"]
fn a_benchmark_that_waits_is_never_stopped() {
    for (benchmark, factor) in [("writingBehind", 3.0), ("limitedByParking", 3.0)] {
        Trap::measure(benchmark).costs(factor).takes("whole fork", "waits for timers");
    }
    // Without short turns there is no correction for crowding, which could see only one side's thread.
    assert_eq!(Trap::measure("handingOff").takes("whole fork", "other threads").row()["basis"], "mean");
}

#[test]
#[ignore = "needs Java"]
fn a_score_that_pauses_change_is_noticed() {
    Trap::measure("limitedBySpinning").costs(3.0).takes("whole fork", "faster just after a pause");
    Trap::measure("coolingDown").costs(3.0).takes("whole fork", "more slowly just after a pause");
}

#[test]
#[ignore = "needs Java"]
fn several_threads_run_in_whole_forks() {
    let contended = Trap::measure("contended").takes("whole fork", "several threads");
    assert!(contended.row()["base"]["score"].as_f64().unwrap() < 25.0, "{}", contended.report);
    let blocking = Trap::measure("blocking -i 1 -to 400ms").takes("whole fork", "several threads");
    assert!(blocking.row()["base"]["score"].is_f64(), "{}", blocking.report);
}

#[test]
#[ignore = "needs Java"]
fn a_cold_start_is_measured_without_our_profiler() {
    let trap = Trap::measure("coldStart").takes("whole fork", "still cold");
    assert!(trap.row()["overhead"]["estimate"].as_f64().unwrap() > 1.0, "{}", trap.report);
}

#[test]
#[ignore = "needs Java"]
fn only_a_forks_own_time_counts_towards_its_time_out() {
    let shot = Trap::measure("tightTimeout").costs(1.5).takes("whole fork", "single shots");
    let iteration = Trap::measure("tearingDown").takes("whole iterations", "Level.Iteration");
    assert!(!shot.was_interrupted() && !iteration.was_interrupted());
    assert!(
        Trap::measure("tearingDown -r 100ms -to 100ms").takes("whole fork", "its time-out").was_interrupted()
    );
}

#[test]
#[ignore = "needs Java"]
fn benchmarks_that_must_keep_their_iterations_alternate_them_whole() {
    for (arguments, reason) in [
        ("withIterationSetup -wi 1 -w 50ms -r 100ms", "Level.Iteration"),
        ("computing -jvmArgsAppend -Dwork=30000", "too few calls"),
        ("computing -bm sample", "the mode sample"),
        ("gauging", "@AuxCounters"),
    ] {
        let Trap { dir, .. } = Trap::measure(arguments).takes("whole iterations", reason);
        let record = &forks(&dir, "a")[0];
        assert_eq!((turns_taken(&dir, "a"), &record["measurementIterations"]), (0, &json!(3)));
        if arguments == "gauging" {
            assert_eq!(record["secondaryMetrics"]["size"]["rawData"], json!([[1000.0, 1000.0, 1000.0]]));
        }
    }
}

#[test]
#[ignore = "needs Java"]
fn forks_that_cannot_share_the_machine_are_run_alone() {
    Trap::measure("exclusive").takes("whole fork", "failed beside another");
    Trap::measure("exclusive -jvmArgsAppend -Dwait=true").takes("whole fork", "seemed to wait");
    Trap::measure("computing -prof stack").takes("whole fork", "-prof stack");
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
    let ran = dir.run(&format!("{ALIKE} --java runtime/jre -- computing stalling")).ends(0, &[]);
    assert_eq!((ran.err.matches("no javac").count(), notes_on_turns(&ran.json()).len()), (1, 1));
}

#[test]
#[ignore = "needs Java"]
fn nothing_outlives_a_killed_run_not_even_a_hung_fork_or_its_child() {
    let (dir, _alone) = lab();
    let mark = format!("9{}.5", std::process::id());
    let mut run = start(&dir, &format!("{ALIKE} -- hanging -jvmArgsAppend -Dchild={mark}"));
    wait_until(|| processes_with(&mark).iter().any(|line| line.starts_with("sleep")));
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| processes_with(&mark).is_empty());
}

#[test]
#[ignore = "needs Java"]
fn nohup_protects_a_run() {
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
