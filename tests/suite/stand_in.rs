//! `run` from its flags to its report, with `tests/fixtures/java.sh` standing in for Java and JMH.

use crate::common::*;
use crate::measuring::{forks, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::io::{Cursor, Write};
use std::process::{Child, Command, Stdio};

pub const SLOWER: &str = "run b.jar --variant a= --variant b=-Dscore=300 --max-forks 4";

/// A jar with the stand-in's benchmarks, one class with this content, and a manifest.
pub fn jar(class: &str, manifest: &str) -> Vec<u8> {
    let list = ["one", "two"]
        .map(|name| format!("JMH S 3 a.B S 1 G S 3 {name} S 11 AverageTime {}\n", "E ".repeat(19)));
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("META-INF/BenchmarkList", &*list.concat()),
        ("a/B.class", class),
        ("org/openjdk/jmh/Main.class", ""),
        ("META-INF/MANIFEST.MF", manifest),
    ] {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(text.as_bytes()).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

/// A directory with the jar as `b.jar`, and with the stand-in as the JDK `jdk`.
pub struct Bench(pub Dir);

impl Bench {
    pub fn new() -> Self {
        let dir = Dir::new().with("b.jar", jar("code", "")).with("jdk/bin/forks", "");
        std::os::unix::fs::symlink(format!("{ROOT}/tests/fixtures/java.sh"), dir.path("jdk/bin/java"))
            .unwrap();
        Self(dir)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.0.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.0.path(name), content).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("JAVA_HOME", self.0.path("jdk"));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    fn forks_started(&self) -> usize {
        self.0.read("jdk/bin/forks").lines().count()
    }

    /// Starts a run, and returns once it has measured so many forks and hangs in the next.
    pub fn hanging_after(&self, forks: usize, line: &str) -> Child {
        let mut command = self.command(line);
        command.env("FORKS_UNTIL_HUNG", forks.to_string()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let run = command.spawn().unwrap();
        wait_until(|| self.forks_started() > forks);
        run
    }
}

#[test]
fn a_run_gives_its_verdicts_and_is_reported_again_without_measuring() {
    let bench = Bench::new();
    let report = bench.run(&format!("{SLOWER} --format json")).ends(1, &[]).json();
    assert_eq!(verdicts(&report), json!(["regressed", "regressed"]));
    assert_near(&report["comparisons"][0]["overhead"]["estimate"], 300.5 / 100.5 - 1.0, 1e-9);
    let started = bench.forks_started();
    assert_eq!(bench.run(&format!("{SLOWER} --format json")).json(), report);
    assert_eq!(bench.0.json("gate jmhstat-run"), report);
    assert_eq!(bench.forks_started(), started);
}

#[test]
fn a_killed_run_resumes_and_no_other_joins_it() {
    let bench = Bench::new();
    let line = format!("{SLOWER} -- one");
    let mut first = bench.hanging_after(3, &line);
    bench.run(&line).ends(2, &["another jmhstat"]);
    first.kill().unwrap();
    first.wait().unwrap();
    let saved = forks(&bench.0, "a");
    assert_eq!(saved.len(), 1);

    bench.run("gate jmhstat-run --budget 10000").ends(2, &["unfinished"]);
    bench.run(&format!("{line} -i 4")).ends(2, &["other JMH arguments"]);
    bench.run(&line.replace("=300", "=301")).ends(2, &["other variants"]);
    bench.run(&line.replace("--max-forks 4", "--threshold 7%")).ends(2, &["other options"]);
    bench.run(&line.replace("--max-forks 4", "--threads 2")).ends(2, &["other benchmarks"]);
    bench.run(&line.replace("--max-forks 4", "--turn fork")).ends(2, &["another --turn"]);
    bench.write("c.jar", jar("edit", ""));
    bench.run(&line.replace("b.jar", "c.jar")).ends(2, &["other code"]);
    Ran::from(bench.command(&line).env("JAVA_TOOL_OPTIONS", "-Dother=1").output().unwrap())
        .ends(2, &["JAVA_TOOL_OPTIONS"]);
    bench.write("jdk/bin/lib/modules", "rebuilt");
    bench.run(&line).ends(2, &["another build of the JDK"]);
    std::fs::remove_file(bench.0.path("jdk/bin/lib/modules")).unwrap();
    assert_eq!(forks(&bench.0, "a"), saved);

    // The same classes in other bytes are the same code.
    bench.write("c.jar", [b"#!".to_vec(), jar("code", "")].concat());
    bench.run(&line.replace("b.jar", "c.jar")).ends(1, &["going on from the 2 forks", "REGRESSED"]);
    assert!(forks(&bench.0, "a").starts_with(&saved));
    assert_eq!(forks(&bench.0, "a").len(), forks(&bench.0, "b").len());
}

#[test]
fn a_case_that_was_never_reached_is_named_and_is_measured_on_resuming() {
    let bench = Bench::new();
    let line = "run a=b.jar b=b.jar";
    let run = bench.hanging_after(2, line);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let unreached = "not measured, because the run was stopped first: a.B.two";
    Ran::from(run.wait_with_output().unwrap()).ends(2, &["interrupted", unreached]);
    bench.run("gate jmhstat-run").ends(2, &[unreached]);
    assert_eq!(column(&bench.0.json("gate jmhstat-run")["unreached"], "/benchmark"), json!(["a.B.two"]));

    let report = bench.run(&format!("{line} --format json")).ends(0, &[]).json();
    assert_eq!(column(&report["comparisons"], "/benchmark"), json!(["a.B.one", "a.B.two"]));
    assert!(!report.to_string().contains("not-measured"));
}

#[test]
fn the_time_limit_ends_a_fork_that_hangs_and_the_gate_does_not_pass() {
    let bench = Bench::new();
    let run = bench.hanging_after(2, "run a=b.jar b=b.jar --time-limit 5s -- one");
    Ran::from(run.wait_with_output().unwrap()).ends(2, &["stopped at the time limit", "a.B.one"]);
    assert_eq!(forks(&bench.0, "a").len(), 1);
}

#[test]
fn a_time_limit_that_cannot_hold_the_work_is_said_to_at_the_start() {
    // At JMH's default lengths, three rounds of two cases take 2 * 3 * 2 * 100.8 s.
    let said = ["needs about 20 min, and the time limit leaves 15 min", "Only about 1 of them can be judged"];
    Bench::new().run("run a=b.jar b=b.jar --time-limit 15m --lengths own").ends(0, &said);
}

#[test]
fn lengths_are_cut_only_where_the_run_would_take_long_and_the_user_gave_none() {
    let stages = |flags: &str| {
        let plan =
            Bench::new().run(&format!("run b.jar --dry-run --format json {flags}")).ends(0, &[]).json();
        plan["selected"][0]["stage"].as_str().unwrap().to_owned()
    };
    let two = "--variant a= --variant b=-Db";
    // Where a fork cannot take short turns, it goes straight to confirming.
    for (flags, stage) in [
        ("", "screen"),
        ("--lengths own", "own"),
        ("-- -i 50", "own"),
        ("--turn fork", "confirm"),
        ("-- -bm ss", "own"),
        ("--fail-on growth", "own"),
        ("--lengths screen -- -w 1 -r 1", "screen"),
    ] {
        assert_eq!(stages(&format!("{two} {flags}")), stage, "{flags}");
    }
    assert_eq!(stages("--nmt"), "own");

    // The stand-in has no javac, and so takes no turns.
    let bench = Bench::new();
    assert_eq!(
        column(&bench.run(&format!("{SLOWER} --format json")).json()["comparisons"], "/stage"),
        json!(["confirm", "confirm"])
    );
    assert!(bench.0.read("jdk/bin/forks").lines().all(|fork| fork.contains("-wi=2 -w=10 s -i=1 -r=10 s")));
}

#[test]
fn failing_fast_leaves_the_other_benchmarks_unmeasured() {
    let bench = Bench::new();
    bench
        .run(&format!("{SLOWER} --fail-fast"))
        .ends(1, &["stopped at the first failure", "stopped first: a.B.two"]);
    let report = bench.run(&format!("{SLOWER} --format json")).json();
    assert_eq!(verdicts(&report), json!(["regressed", "regressed"]));
}

#[test]
fn a_higher_limit_adds_forks_to_a_finished_run() {
    let bench = Bench::new();
    // With so much noise assumed, the row stays open.
    let line = "run b.jar --variant a= --variant b=-Dscore=120 --budget 19% --fail-on inconclusive,suspect --fork-noise 900%";
    bench.run(&format!("{line} --max-forks 3 -- one")).ends(1, &[]);
    bench.run(&format!("{line} -- one")).ends(1, &[]);
    assert_eq!(bench.forks_started(), 6);
    bench.run(&format!("{line} --max-forks 4 -- one")).ends(1, &["round 4"]);
    assert_eq!([bench.forks_started(), forks(&bench.0, "b").len()], [8, 4]);
    bench.run(&format!("{line} --max-forks 3 -- one")).ends(2, &["a higher --max-forks"]);
}

#[test]
fn a_thin_jar_is_known_by_what_its_class_path_holds() {
    let bench = Bench::new();
    bench.write("b.jar", jar("code", "Class-Path: classes/\n"));
    bench.write("classes/Code.class", "one");
    let line = format!("{SLOWER} --report jmhstat-run/report.md -- one");
    bench.run(&line.replace("report.md", "b.json")).ends(2, &["b.json", "keeps its measurements"]);
    bench.run(&line).ends(1, &[]);
    assert!(bench.0.read("jmhstat-run/report.md").contains("FAILED"));
    bench.write("classes/Code.class", "two");
    bench.run(&line).ends(2, &["Class-Path"]);
}

#[test]
fn a_side_may_be_a_class_path_and_verbose_shows_each_command() {
    let bench = Bench::new();
    bench.write("old/Code.class", "one");
    bench.write("new/Code.class", "two");
    let ran = bench.run("run old:b.jar new:b.jar --verbose -- one").ends(0, &["new against old"]);
    let here = bench.0.path("").canonicalize().unwrap().display().to_string();
    assert!(bench.0.read("jdk/bin/forks").contains(&format!("-cp {here}/new:{here}/b.jar ")));
    let count = |words: &str| ran.err.lines().filter(|line| line.contains(words)).count();
    // Each side's Java is also asked for its properties and for its benchmarks.
    assert_eq!(
        [count(&format!(" started in {here}")), count(" ended after ")],
        [bench.forks_started() + 4; 2]
    );
}

#[test]
fn an_unaffected_case_is_left_out_and_a_stopped_run_does_not_probe_it_again() {
    let bench = Bench::new();
    bench.write("c.jar", jar("other code", ""));
    let line = "run old=b.jar new=c.jar --max-forks 3";
    let run = bench.hanging_after(2, line);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Ran::from(run.wait_with_output().unwrap())
        .ends(2, &["Probing 2 benchmarks for the 1 class that changed"]);

    bench.run(line).ends(0, &["1 of 2 benchmarks was measured, and 1 was left out"]);
    assert_eq!(bench.0.read("jdk/bin/forks").matches("-verbose:class").count(), 2);
    let report = bench.0.json("gate jmhstat-run");
    assert_eq!(column(&report["unaffected"], "/benchmark"), json!(["a.B.two"]));
    assert_eq!(column(&report["comparisons"], "/reached"), json!(["a.B"]));
    assert_eq!(report["settings"]["sequential"]["comparisons"], 1);

    let all = bench.run(&format!("{line} --all --out all --format json")).json();
    assert_eq!(column(&all["comparisons"], "/benchmark"), json!(["a.B.one", "a.B.two"]));
}

#[test]
fn a_gate_passes_at_once_where_nothing_is_affected_and_says_why() {
    let bench = Bench::new();
    bench.write("same.jar", jar("code", "Built-By: someone"));
    bench.write("other.jar", jar("other code", ""));
    bench.write("jmhstat.toml", "[[rule]]\nbenchmark = 'two'\nbudget = '9%'");
    bench.run("run b.jar same.jar").ends(0, &["PASSED: no class changed.", "Nothing needs doing"]);
    assert_eq!(bench.forks_started(), 0);
    for format in ["text", "markdown", "html", "json", "csv", "junit", "github"] {
        let said = bench.run(&format!("gate jmhstat-run --format {format}")).ends(0, &[]);
        assert!(!said.out.contains("matches nothing"), "{}", said.out);
    }
    let words = ["no benchmark runs the 1 class that changed", "says nothing of the speed of a.B."];
    bench.run("run b.jar other.jar --out other -- two").ends(0, &words);
}

#[test]
fn probes_that_are_stopped_give_no_verdict_and_a_dry_run_measures_nothing() {
    let bench = Bench::new();
    bench.write("c.jar", jar("other code", ""));
    let run = bench.hanging_after(0, "run b.jar c.jar -- two");
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Ran::from(run.wait_with_output().unwrap()).ends(2, &["resumes"]);
    bench.run("gate jmhstat-run").ends(2, &[]);

    bench
        .run("run b.jar c.jar --dry-run")
        .ends(0, &["would measure 1 of 2 benchmarks", "a.B.one avgt it runs a.B"]);
    assert_eq!(bench.forks_started(), 3);
}
