//! The gate's false alarms and power on real forks: the figures in `docs/statistics.md`.
//!
//! `FORKS_CSV` names the data: a benchmark, a project, a fork number and ten iterations in each row.
//! A project is a suite, and both sides are drawn from the ten forks of each of its benchmarks.

use fastrand::Rng;
use jmhstat::{Options, Reader, Report, Verdict};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;

/// For each benchmark, its forks' iterations.
type Suite = Vec<Vec<Vec<f64>>>;

const ROUNDS: usize = 100;

#[derive(Clone)]
struct Setup {
    forks: usize,
    iterations: Range<usize>,
    as_table: bool,
    /// As in `jmhstat.toml`.
    options: &'static str,
}

impl Setup {
    /// The text of one side. Its first benchmark is slowed down.
    fn side(&self, suite: &Suite, first_fork: usize, slowdown: f64, quantile: f64) -> String {
        let result = |(index, recorded): (usize, &Vec<Vec<f64>>)| {
            let factor = if index == 0 { slowdown } else { 1.0 };
            let scaled =
                |fork: &Vec<f64>| fork[self.iterations.clone()].iter().map(|value| value * factor).collect();
            let forks: Vec<Vec<f64>> = recorded[first_fork..][..self.forks].iter().map(scaled).collect();
            let values = forks.concat();
            let (score, count) = (values.iter().mean(), values.len());
            let error = quantile * values.iter().std_dev() / (count as f64).sqrt();
            if self.as_table {
                return format!("a.B.m{index} avgt {count} {score:.3} ± {error:.3} ns/op\n");
            }
            let metric = serde_json::json!({"score": score, "scoreError": error, "scoreUnit": "ns/op", "rawData": forks});
            serde_json::json!({"benchmark": format!("a.B.m{index}"), "mode": "avgt", "primaryMetric": metric})
                .to_string()
        };
        suite.iter().enumerate().map(result).collect()
    }

    /// The share of suites whose report `counts`.
    fn rate(
        &self,
        suites: &[Suite],
        slowdown: f64,
        counts: fn(&Report) -> bool,
    ) -> Result<f64, Box<dyn Error>> {
        let (options, mut rng, mut hits) = (Options::from_toml(self.options)?, Rng::with_seed(1), 0);
        let df = (self.forks * self.iterations.len() - 1) as f64;
        let quantile = StudentsT::new(0.0, 1.0, df)?.inverse_cdf(0.9995);
        for mut suite in suites.iter().cycle().take(ROUNDS * suites.len()).cloned() {
            rng.shuffle(&mut suite);
            suite.iter_mut().for_each(|forks| rng.shuffle(forks));
            let read = |first_fork, slowdown| {
                Reader::new().read("side", self.side(&suite, first_fork, slowdown, quantile).as_bytes())
            };
            hits += usize::from(counts(&jmhstat::compare(&[read(0, 1.0)?, read(5, slowdown)?], &options)?));
        }
        Ok(hits as f64 / (ROUNDS * suites.len()) as f64)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::var_os("FORKS_CSV") else {
        println!("calibration: nothing to measure without FORKS_CSV");
        return Ok(());
    };
    let mut projects: BTreeMap<String, BTreeMap<String, Vec<Vec<f64>>>> = BTreeMap::new();
    for row in csv::Reader::from_path(path)?.records() {
        let row = row?;
        let fork = row.iter().skip(3).map(str::parse).collect::<Result<_, _>>()?;
        projects.entry(row[1].to_owned()).or_default().entry(row[0].to_owned()).or_default().push(fork);
    }
    let suites: Vec<Suite> = projects.into_values().map(|suite| suite.into_values().collect()).collect();
    let alarm: fn(&Report) -> bool = |report| !report.passed();
    let catch: fn(&Report) -> bool = |report| report.comparisons()[0].verdict() == Verdict::Regressed;
    let usual = Setup { forks: 5, iterations: 0..5, as_table: false, options: "" };
    let long_table = Setup { iterations: 0..10, as_table: true, ..usual.clone() };
    println!("{:44}1 fork       2       3       5", "");
    for (name, setup, slowdown, counts) in [
        ("false alarms", usual.clone(), 1.0, alarm),
        ("false alarms, later iterations", Setup { iterations: 5..10, ..usual.clone() }, 1.0, alarm),
        ("false alarms, tables", Setup { as_table: true, ..usual.clone() }, 1.0, alarm),
        ("false alarms, --test pooled", Setup { options: "test = 'pooled'", ..usual.clone() }, 1.0, alarm),
        ("false alarms, tables of 10 iterations", long_table.clone(), 1.0, alarm),
        ("the same with --forks 1", Setup { options: "forks = 1", ..long_table }, 1.0, alarm),
        ("+10% caught", usual.clone(), 1.1, catch),
        ("+25% caught", usual.clone(), 1.25, catch),
        ("+50% caught", usual.clone(), 1.5, catch),
        ("+100% caught", usual.clone(), 2.0, catch),
    ] {
        print!("{name:42}");
        for forks in [1, 2, 3, 5] {
            print!("{:7.1}%", 100.0 * Setup { forks, ..setup.clone() }.rate(&suites, slowdown, counts)?);
        }
        println!();
    }
    Ok(())
}
