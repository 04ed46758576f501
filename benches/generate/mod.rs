//! Input in the shape of real JMH output, of any size.

use fastrand::Rng;
use std::fmt::Write;

/// t(0.9995, 24) / √25, from SciPy.
const ERROR_FACTOR: f64 = 0.749_079_723_8;

/// At least `size` bytes of one long run under perfasm: a real log's blocks under ever new names.
pub fn perfasm_log(size: usize) -> String {
    let real = include_str!("../../data/runs/perfasm-after.log");
    let blocks = real.split("# Run complete").next().unwrap_or(real);
    let copy = |number: usize| blocks.replace("lab.Pipeline.", &format!("lab.Pipeline{number}."));
    (0..size.div_ceil(blocks.len()))
        .map(copy)
        .chain(["# Run complete. Total time: 09:00:00\n".to_owned()])
        .collect()
}

/// A benchmark's five forks of five iterations.
pub struct Measured {
    name: String,
    size: usize,
    forks: [[f64; 5]; 5],
}

/// The same benchmarks for any `seed`, with other noise. Values have every digit, as in JMH's JSON.
pub fn suite(benchmarks: usize, seed: u64) -> Vec<Measured> {
    let mut rng = Rng::with_seed(seed);
    let mut around = move |level: f64, noise: f64| level * (1.0 + noise * (rng.f64() - rng.f64()));
    let measured = |index: usize| Measured {
        name: format!("Codec{}.decode{}", index / 40, index / 4 % 10),
        size: 10_usize.pow(index as u32 % 4),
        forks: [(); 5].map(|()| {
            let level = around(10.0 + index as f64 % 977.0, 0.05);
            [(); 5].map(|()| around(level, 0.02))
        }),
    };
    (0..benchmarks).map(measured).collect()
}

impl Measured {
    fn score_and_error(&self) -> (f64, f64) {
        let values = self.forks.as_flattened();
        let score = values.iter().sum::<f64>() / 25.0;
        (
            score,
            ERROR_FACTOR * (values.iter().map(|value| (value - score).powi(2)).sum::<f64>() / 24.0).sqrt(),
        )
    }
}

/// With every field that JMH 1.37 writes, indented as it does.
pub fn json(suite: &[Measured]) -> String {
    let record = |own: &Measured| {
        let (score, error) = own.score_and_error();
        let percentiles =
            ["0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"];
        let percentiles: serde_json::Map<_, _> =
            percentiles.iter().map(|&name| (name.to_owned(), score.into())).collect();
        let record = serde_json::json!({
            "jmhVersion": "1.37", "benchmark": format!("org.example.codec.{}", own.name), "mode": "avgt", "threads": 1, "forks": 5,
            "jvm": "/usr/bin/java", "jvmArgs": ["-Xmx1g"], "jdkVersion": "17.0.15", "vmName": "OpenJDK 64-Bit Server VM", "vmVersion": "17.0.15+6",
            "warmupIterations": 5, "warmupTime": "1 s", "warmupBatchSize": 1,
            "measurementIterations": 5, "measurementTime": "1 s", "measurementBatchSize": 1,
            "params": {"size": own.size.to_string()},
            "primaryMetric": {
                "score": score, "scoreError": error, "scoreConfidence": [score - error, score + error],
                "scorePercentiles": percentiles, "scoreUnit": "ns/op", "rawData": own.forks,
            },
            "secondaryMetrics": {},
        });
        format!("{record:#}")
            .lines()
            .map(|line| " ".repeat(4 + line.len() - line.trim_start().len()) + line)
            .collect::<Vec<_>>()
            .join("\n")
    };
    format!("[\n{}\n]\n", suite.iter().map(record).collect::<Vec<_>>().join(",\n"))
}

pub fn table(suite: &[Measured]) -> String {
    let mut text = format!("{:24}{:>8}  Mode  Cnt     Score     Error  Units\n", "Benchmark", "(size)");
    for own in suite {
        let (score, error) = own.score_and_error();
        let _ = writeln!(text, "{:24}{:8}  avgt   25 {score:9.3} ± {error:7.3}  ns/op", own.name, own.size);
    }
    text
}

/// The same numbers as Go's benchmarks print them, for benchstat.
pub fn go(suite: &[Measured]) -> String {
    let lines = |own: &Measured| {
        own.forks
            .as_flattened()
            .iter()
            .map(|value| format!("Benchmark{}/size={} 1 {value} ns/op\n", own.name, own.size))
            .collect::<String>()
    };
    suite.iter().map(lines).collect()
}
