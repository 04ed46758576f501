//! The time and memory that the whole command takes on 1,000 runs of 1,000 benchmarks.
//!
//! Each form of a history is written to a scratch directory, and this program then starts itself as
//! `jmhstat history`, so that the peak of its memory is the command's alone. The time is also given as a
//! multiple of a plain scan of the same JSON, which holds on a slow or busy machine.

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

const RUNS: usize = 1000;
const BENCHMARKS: usize = 1000;
const TURNS: usize = 3;

const MOST_MEBIBYTES: f64 = 512.0;

/// The scores of one run, on one of four kinds of machine. Every tenth benchmark has a step somewhere.
fn scores(run: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(run as u64);
    let machine = random.usize(..4);
    let scores = (0..BENCHMARKS).map(|benchmark| {
        let step = if benchmark % 10 == 0 && run > benchmark { 1.2 } else { 1.0 };
        100.0 * step * (1.0 + 0.02 * (machine * (benchmark % 7)) as f64) * (1.0 + 0.05 * random.f64())
    });
    scores.collect()
}

fn name(benchmark: usize) -> String {
    format!("com.example.shop.Catalog{}.lookup", benchmark / 4)
}

/// As github-action-benchmark writes it, with its indentation.
fn write_data_js(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut out = BufWriter::new(fs::File::create(path)?);
    write!(out, "window.BENCHMARK_DATA = {{\"entries\": {{\"Benchmark\": [")?;
    for run in 0..RUNS {
        let benches = scores(run).into_iter().enumerate().map(|(benchmark, score)| {
            let name = format!("{} ( {} )", name(benchmark), json!({"size": (benchmark % 4).to_string()}));
            json!({"name": name, "value": score, "unit": "us/op", "extra": "iterations: 5\nforks: 1\nthreads: 1"})
        });
        let entry = json!({"commit": {"id": format!("{run:040x}")}, "date": run * 86_400_000, "benches": Value::from_iter(benches)});
        write!(out, "{}{}", if run == 0 { "" } else { "," }, format!("{entry:#}").replace('\n', "\n      "))?;
    }
    write!(out, "]}}}}")?;
    out.flush().map(|()| vec![path.to_owned()])
}

/// A file of JMH's JSON for each run, with five iterations for each benchmark.
fn write_directory(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    fs::create_dir(directory)?;
    let files = (0..RUNS).map(|run| {
        let records = scores(run).into_iter().enumerate().map(|(benchmark, score)| {
            json!({
                "benchmark": name(benchmark), "mode": "avgt", "threads": 1, "forks": 1, "jdkVersion": "21.0.9",
                "params": {"size": (benchmark % 4).to_string()},
                "primaryMetric": {"score": score, "scoreError": 0.5, "scoreUnit": "us/op", "rawData": [vec![score; 5]]},
            })
        });
        let path = directory.join(format!("build-{run}.json"));
        fs::write(&path, Value::from_iter(records).to_string()).map(|()| path)
    });
    files.collect()
}

/// Reads the files, and checks on one thread that they are JSON.
fn scan(files: &[PathBuf]) {
    for file in files {
        let text = fs::read_to_string(file).expect("it was just written");
        let _: IgnoredAny =
            serde_json::from_str(text.trim_start_matches("window.BENCHMARK_DATA =")).expect("it is JSON");
    }
}

/// Runs the command, and gives the peak of its memory in MiB where the system tells.
fn history(input: &Path) -> Option<f64> {
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    let done = command.arg("history").arg(input).stdout(Stdio::null()).output().expect("it can start itself");
    let said = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success(), "{said}");
    Some(said.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

fn act_as_the_command() -> ExitCode {
    let exit = jmhstat::__command();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    eprintln!("{}", status.lines().find(|line| line.starts_with("VmHWM:")).unwrap_or_default());
    exit
}

/// The command's own allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|argument| argument == "history") {
        return act_as_the_command();
    }
    let scratch = tempfile::tempdir().expect("a scratch directory");
    let (data_js, directory) = (scratch.path().join("data.js"), scratch.path().join("runs"));
    let mut holds = true;
    for (form, input, files) in [
        ("data.js", &data_js, write_data_js(&data_js)),
        ("directory", &directory, write_directory(&directory)),
    ] {
        let files = files.expect("the scratch directory has room");
        let (mut ours, mut plain, mut peak) = (f64::INFINITY, f64::INFINITY, None);
        for _ in 0..TURNS {
            let start = Instant::now();
            scan(&files);
            plain = plain.min(start.elapsed().as_secs_f64());
            let start = Instant::now();
            peak = history(input);
            ours = ours.min(start.elapsed().as_secs_f64());
        }
        let megabytes =
            files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>() / 1_000_000;
        let memory = peak.map_or_else(|| "unknown".to_owned(), |peak| format!("{peak:.0} MiB"));
        println!(
            "{form} of {megabytes} MB: {ours:.2} s, {:.1} times a scan of its JSON; peak memory {memory}",
            ours / plain
        );
        holds &= peak.is_none_or(|peak| peak <= MOST_MEBIBYTES);
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
