//! Synthetic nightly results with planted changes, and the sample history that is made of them.

use crate::common::*;
use jiff::ToSpan;
use serde_json::{Value, json};
use std::path::Path;

/// Nights on which a third of the machines are slow, each benchmark by its own amount.
pub struct Nights {
    /// For each night, the score of each benchmark.
    pub scores: Vec<Vec<f64>>,
}

impl Nights {
    pub fn new(nights: usize, benchmarks: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(14);
        let scores = (0..nights).map(|_| {
            let is_slow = random.u8(..3) == 0;
            let scores = (0..benchmarks).map(|benchmark| {
                let machine = if is_slow { 1.04 + 0.03 * (benchmark % 5) as f64 } else { 1.0 };
                100.0 * machine * (1.0 + 0.02 * (random.f64() - random.f64()))
            });
            scores.collect()
        });
        Self { scores: scores.collect() }
    }

    /// Multiplies each score of `benchmark` by what `factor` gives for its night.
    pub fn scaled(mut self, benchmark: usize, mut factor: impl FnMut(usize) -> f64) -> Self {
        self.scores.iter_mut().enumerate().for_each(|(night, scores)| scores[benchmark] *= factor(night));
        self
    }

    pub fn slowed(self, benchmark: usize, from_night: usize, factor: f64) -> Self {
        self.scaled(benchmark, |night| if night >= from_night { factor } else { 1.0 })
    }

    /// A directory `h` with a file of JMH's JSON for each night, once `edit` has had its records.
    pub fn saved_with(&self, edit: impl Fn(usize, &mut Vec<Value>)) -> Dir {
        self.scores.iter().enumerate().fold(Dir::new(), |dir, (night, scores)| {
            let mut records: Vec<Value> = scores
                .iter()
                .enumerate()
                .map(|(index, &score)| record(&name(index), "us/op", &[vec![score]]))
                .collect();
            edit(night, &mut records);
            dir.with(&format!("h/{}.json", label(night)), file(records))
        })
    }

    pub fn saved(&self) -> Dir {
        self.saved_with(|_, _| {})
    }

    /// The entries of one suite of a `data.js`.
    pub fn entries(&self) -> Vec<Value> {
        let entries = self.scores.iter().enumerate().map(|(night, scores)| {
            let benches = scores.iter().enumerate().map(|(index, score)| {
                let name = format!(r#"{} ( {{"n":"5"}} )"#, name(index));
                json!({"name": name, "value": score, "unit": "us/op", "extra": "iterations: 5\nforks: 1\nthreads: 2"})
            });
            let date = 1_767_236_400_000 + night as u64 * 86_400_000;
            json!({"commit": {"id": commit(night)}, "date": date, "tool": "jmh", "benches": Value::from_iter(benches)})
        });
        entries.collect()
    }
}

pub fn data_js(suites: Value) -> String {
    format!("window.BENCHMARK_DATA = {:#}", json!({"repoUrl": "https://example.com/kiln", "entries": suites}))
}

pub fn name(benchmark: usize) -> String {
    format!("demo.Oven.b{benchmark}")
}

pub fn commit(night: usize) -> String {
    format!("{:07x}", (night as u64 + 1) * 0x9e37_79b1 % 0x1000_0000)
}

/// The first night is 2026-01-01.
pub fn label(night: usize) -> String {
    format!("{}-{}", jiff::civil::date(2026, 1, 1) + (night as i64).days(), commit(night))
}

/// Each benchmark of the sample, its parameter `size`, and its usual score.
const SAMPLE: [(&str, Option<&str>, f64); 8] = [
    ("Catalog.ingest", Some("20"), 61.0),
    ("Catalog.ingest", Some("200"), 595.0),
    ("Catalog.lookup", None, 1.8),
    ("Cart.total", None, 12.4),
    ("Cart.checkout", None, 230.0),
    ("Search.query", None, 88.0),
    ("Search.suggest", None, 7.3),
    ("Search.reindex", None, 4100.0),
];

/// The files of `data/history`, which `data/README.md` describes.
fn sample() -> Vec<(String, String)> {
    let mut random = fastrand::Rng::with_seed(8);
    let nights = Nights::new(60, SAMPLE.len())
        .slowed(0, 25, 1.18)
        .slowed(1, 25, 1.3)
        .slowed(5, 42, 0.8)
        .scaled(3, |night| 1.0 + 0.003 * night as f64)
        .scaled(7, |_| 0.75 + 0.5 * random.f64())
        .slowed(4, 58, 1.35);
    let files = nights.scores.iter().enumerate().map(|(night, scores)| {
        let records = SAMPLE.iter().zip(scores).map(|(&(method, size, usual), score)| {
            let metric = json!({"score": (usual * score * 10.0).round() / 1000.0, "scoreUnit": "us/op"});
            let jdk = if night < 42 { "21.0.9" } else { "25.0.1" };
            let record = json!({"benchmark": format!("shop.{method}"), "mode": "avgt", "threads": 1, "jdkVersion": jdk, "primaryMetric": metric});
            and(record, size.map_or(json!({}), |size| json!({"params": {"size": size}}))).to_string()
        });
        (label(night) + ".json", format!("[\n{}\n]\n", records.collect::<Vec<_>>().join(",\n")))
    });
    files.collect()
}

/// `INSTA_UPDATE=always` rewrites the sample, as it does the snapshots.
#[test]
fn the_sample_history_is_what_its_generator_gives() {
    let directory = Path::new(ROOT).join("data/history");
    for (name, content) in sample() {
        if std::env::var("INSTA_UPDATE").is_ok_and(|wish| wish == "always") {
            std::fs::write(directory.join(&name), &content).unwrap();
        }
        assert_eq!(data(&format!("history/{name}")), content);
    }
}
