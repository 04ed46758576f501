//! Fails when ten times the input costs far more than ten times the time.
//!
//! Each kind of input is written to files at two sizes, and the `jmhstat` command is timed on them. The
//! best of several tries counts, and the two sizes alternate, so the ratio holds on a busy machine.

use serde_json::{Value, json};
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

const TRIES: usize = 5;

/// The most that a byte of the large case may cost, as a multiple of a byte of the small one.
/// Linear work keeps it at one or below, and purely quadratic work makes it ten.
const MOST_SLOWDOWN: f64 = 1.5;

const HEADER: &str = "Benchmark  Mode  Cnt  Score  Error  Units\n";

/// The path and the text of each file.
type Files = Vec<(String, String)>;

/// One way in which an input can grow.
struct Growth {
    name: &'static str,
    small_size: usize,
    generate: fn(usize) -> Files,
    /// The files whose names begin with `input` are added to this.
    command: &'static str,
}

const GROWTHS: [Growth; 17] = [
    Growth { name: "rules", small_size: 300, generate: rules, command: "compare" },
    Growth { name: "perfasm methods, in compare", small_size: 200, generate: methods, command: "compare" },
    Growth { name: "perfasm methods, in profile", small_size: 200, generate: methods, command: "profile" },
    Growth { name: "tables in one file", small_size: 1000, generate: tables, command: "compare" },
    Growth { name: "conditions in one file", small_size: 500, generate: conditions, command: "compare" },
    Growth { name: "parameters on a benchmark", small_size: 100, generate: parameters, command: "compare" },
    Growth { name: "cases in a run folder", small_size: 500, generate: run_folder, command: "compare run" },
    Growth { name: "variant files", small_size: 1000, generate: variant_files, command: "compare" },
    Growth { name: "variants under -prof gc", small_size: 300, generate: allocations, command: "compare" },
    Growth { name: "parameter names, from CSV", small_size: 300, generate: csv_names, command: "compare" },
    Growth {
        name: "parameter names, to CSV",
        small_size: 300,
        generate: names,
        command: "show --format csv",
    },
    Growth { name: "values for --by", small_size: 1000, generate: values, command: "compare --by param:n" },
    Growth {
        name: "results to record",
        small_size: 2000,
        generate: json_and_table,
        command: "record --to h",
    },
    Growth { name: "runs in a data.js", small_size: 1000, generate: runs_in_data_js, command: "history" },
    Growth { name: "runs in a directory", small_size: 1000, generate: runs_in_files, command: "history run" },
    Growth { name: "benchmarks in a history", small_size: 300, generate: benchmarks, command: "history" },
    Growth { name: "tables in a history", small_size: 1000, generate: json_and_table, command: "history" },
];

fn inputs(texts: impl IntoIterator<Item = String>) -> Files {
    texts.into_iter().enumerate().map(|(number, text)| (format!("input-{number}"), text)).collect()
}

fn row(name: &str, number: usize) -> String {
    format!("{name}  avgt  25  100.{:03} ± 1.000  ns/op\n", number % 997)
}

/// One fork of the benchmark with this number, as in JMH's JSON.
fn fork(number: usize, params: &Value, score: f64) -> Value {
    json!({
        "benchmark": format!("Oven.fire{number}"), "mode": "avgt", "threads": 1, "forks": 1, "params": params,
        "primaryMetric": {"score": score, "scoreUnit": "ns/op", "rawData": [[score - 1.0, score, score + 1.0]]},
    })
}

/// Each benchmark has a rule of its own.
fn rules(count: usize) -> Files {
    let rules = (0..count).map(|number| format!("[[rule]]\nbenchmark = 'fire{number}$'\nthreshold = '9%'\n"));
    let rows: String = (0..count).map(|number| row(&format!("Oven.fire{number}"), number)).collect();
    let table = HEADER.to_owned() + &rows;
    [inputs([table.clone(), table]), vec![("jmhstat.toml".to_owned(), rules.collect())]].concat()
}

/// The second side is twice as slow, so that its profile is searched for the cause.
fn methods(count: usize) -> Files {
    let side = |side: usize| {
        let share = |number: usize| if number == 0 { 30.0 * side as f64 } else { 0.01 };
        let methods =
            (0..count).map(|n| format!("{:7.2}%   c2, level 4  kiln.Oven::step{n}, version 1\n", share(n)));
        let (methods, dots) = (methods.collect::<String>(), ".".repeat(60));
        format!(
            "# Benchmark mode: Average time, time/op\n# Benchmark: kiln.Oven.fire\n\n\
             Secondary result \"kiln.Oven.fire:asm\":\nPerf output processed (skipped 1.000 seconds):\n \
             Column 1: cycles (900000 events)\n\n....[Hottest Methods (after inlining)]{dots}\n{methods}{dots}\n\n\
             # Run complete. Total time: 00:01:00\n\n{HEADER}Oven.fire  avgt  25  {side}00.000 ± 1.000  ns/op\n"
        )
    };
    inputs([side(1), side(2)])
}

fn tables(count: usize) -> Files {
    inputs([(0..count)
        .map(|number| format!("Build {number}:\n{HEADER}{}", row("Oven.fire", number)))
        .collect()])
}

fn conditions(count: usize) -> Files {
    let [before, after] = [1, 2].map(|number| row("Oven.fire", number));
    let host = |number: usize| format!("## Host {number}\nBefore:\n{HEADER}{before}After:\n{HEADER}{after}");
    inputs([(0..count).map(host).collect()])
}

fn parameters(count: usize) -> Files {
    let names: String = (0..count).map(|number| format!("  (p{number})")).collect();
    let values = "  1".repeat(count);
    let side = |side: usize| {
        let rows: String = (0..10).map(|method| row(&format!("Oven.fire{method}{values}"), side)).collect();
        format!("Benchmark{names}  Mode  Cnt  Score  Error  Units\n{rows}")
    };
    inputs([side(1), side(2)])
}

/// Each case has three rounds.
fn run_folder(count: usize) -> Files {
    let variants = ["a", "b"].map(
        |label| json!({"label": label, "jar": "", "jar_sha256": "", "java_version": "", "jvm_args": []}),
    );
    let case = |n: usize| json!({"benchmark": format!("Oven.fire{n}"), "params": {}, "mode": "avgt", "variants": [0, 1]});
    let manifest = json!({
        "jmhstat_run": 2, "variants": variants, "baseline": "a", "jmh_args": [], "options": {}, "failures": [],
        "finished": true, "stopping": {"max_forks": 30, "comparisons": count, "version": "2"},
        "cases": Value::from_iter((0..count).map(case)),
    });
    let forks = Value::from_iter((0..3 * count).map(|number| fork(number % count, &json!({}), 100.0)));
    let files = [("manifest", &manifest), ("a", &forks), ("b", &forks)];
    files.map(|(name, content)| (format!("run/{name}.json"), content.to_string())).to_vec()
}

fn variant_files(count: usize) -> Files {
    inputs((0..count).map(|number| HEADER.to_owned() + &row("Oven.fire", number)))
}

fn allocations(count: usize) -> Files {
    let bytes = "Oven.fire:gc.alloc.rate.norm  avgt  25  48.000 ± 0.001  B/op\n";
    inputs((0..count).map(|number| HEADER.to_owned() + &row("Oven.fire", number) + bytes))
}

/// Each benchmark has a parameter of its own, so the file itself grows a hundredfold.
fn csv_names(count: usize) -> Files {
    let names: String = (0..count).map(|number| format!(",Param: p{number}")).collect();
    let side = |side: usize| {
        let rows = (0..count).map(|number| {
            let (before, after) = (",".repeat(number), ",".repeat(count - number - 1));
            format!("Oven.fire{number},avgt,1,25,10{side}.0,1.0,ns/op{before},1{after}\n")
        });
        format!("Benchmark,Mode,Threads,Samples,Score,Error,Unit{names}\n{}", rows.collect::<String>())
    };
    inputs([side(1), side(2)])
}

/// The same in JSON, so that it is the output which grows a hundredfold.
fn names(count: usize) -> Files {
    let forks = (0..count).map(|number| fork(number, &json!({format!("p{number}"): "1"}), 100.0));
    inputs([Value::from_iter(forks).to_string()])
}

fn values(count: usize) -> Files {
    let rows: String = (0..count).map(|number| row(&format!("Oven.fire  {number}"), number)).collect();
    inputs([format!("Benchmark  (n)  Mode  Cnt  Score  Error  Units\n{rows}")])
}

/// One benchmark with many values of a parameter, in two formats.
fn json_and_table(count: usize) -> Files {
    let forks = (0..count).map(|number| fork(0, &json!({"n": number.to_string()}), (100 + number) as f64));
    let rows = (0..count)
        .map(|number| format!("Oven.fire0  {number}  avgt  3  {}.000 ± 1.000  ns/op\n", 100 + number));
    let table = format!("Benchmark  (n)  Mode  Cnt  Score  Error  Units\n{}", rows.collect::<String>());
    inputs([Value::from_iter(forks).to_string(), table])
}

/// A noisy score that steps up or down in every fortieth run.
fn nightly_score(run: usize, benchmark: usize) -> f64 {
    let noise = fastrand::Rng::with_seed((run << 20 | benchmark) as u64).f64();
    100.0 + 20.0 * ((run + 3 * benchmark) / 40 % 2) as f64 + noise
}

fn data_js(runs: usize, benchmarks: usize) -> Files {
    let entries = (0..runs).map(|run| {
        let bench = |n: usize| json!({"name": format!("Oven.fire{n}"), "value": nightly_score(run, n), "unit": "ns/op"});
        json!({"commit": {"id": format!("{run:040x}")}, "date": run * 86_400_000, "benches": Value::from_iter((0..benchmarks).map(bench))})
    });
    inputs([json!({"entries": {"Benchmark": Value::from_iter(entries)}}).to_string()])
}

fn runs_in_data_js(count: usize) -> Files {
    data_js(count, 10)
}

fn benchmarks(count: usize) -> Files {
    data_js(60, count)
}

fn runs_in_files(count: usize) -> Files {
    let forks = |run: usize| Value::from_iter((0..10).map(|n| fork(n, &json!({}), nightly_score(run, n))));
    (0..count).map(|run| (format!("run/build-{run}.json"), forks(run).to_string())).collect()
}

/// One growth at one size.
struct Trial {
    command: Command,
    bytes_read: usize,
    bytes_written: usize,
    best_seconds: f64,
}

impl Trial {
    fn prepare(growth: &Growth, size: usize, folder: &Path) -> io::Result<Self> {
        let files = (growth.generate)(size);
        std::fs::create_dir_all(folder.join("run"))?;
        files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_jmhstat"));
        command.current_dir(folder).args(growth.command.split(' '));
        command.args(files.iter().map(|(name, _)| name).filter(|name| name.starts_with("input")));
        let bytes_read = files.iter().map(|(_, text)| text.len()).sum();
        Ok(Self { command, bytes_read, bytes_written: 0, best_seconds: f64::INFINITY })
    }

    fn run(&mut self) -> io::Result<()> {
        let start = Instant::now();
        let output = self.command.output()?;
        self.best_seconds = self.best_seconds.min(start.elapsed().as_secs_f64());
        self.bytes_written = output.stdout.len();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}

fn main() -> io::Result<ExitCode> {
    let mut holds = true;
    for growth in GROWTHS {
        let scratch = tempfile::tempdir()?;
        let mut small = Trial::prepare(&growth, growth.small_size, &scratch.path().join("small"))?;
        let mut large = Trial::prepare(&growth, 10 * growth.small_size, &scratch.path().join("large"))?;
        (0..TRIES).try_for_each(|_| small.run().and_then(|()| large.run()))?;
        let times = large.best_seconds / small.best_seconds;
        let [small_bytes, large_bytes] = [&small, &large].map(|trial| trial.bytes_read + trial.bytes_written);
        let bytes = large_bytes as f64 / small_bytes as f64;
        println!(
            "{} {}: {:.3} s, then {:.3} s: {times:.1} times the time for {bytes:.1} times the bytes",
            growth.small_size, growth.name, small.best_seconds, large.best_seconds
        );
        holds &= times / bytes <= MOST_SLOWDOWN;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
