//! Random results, written as JMH writes them in each format, and read back.

use crate::common::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// t(0.9995, n − 1) for one, two and three forks of three iterations, from SciPy.
const QUANTILES: [f64; 3] = [31.599054576, 6.868826626, 5.041305433];

#[derive(Clone, Debug)]
struct Measured {
    name: String,
    params: [String; 2],
    is_throughput: bool,
    forks: Vec<Vec<f64>>,
}

impl Measured {
    fn mode_and_unit(&self) -> (&str, &str) {
        if self.is_throughput { ("thrpt", "ops/ms") } else { ("avgt", "us/op") }
    }

    fn summary(&self) -> (f64, f64, usize) {
        let values = self.forks.concat();
        let (count, score) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
        let variance = values.iter().map(|value| (value - score).powi(2)).sum::<f64>() / (count - 1.0);
        (score, QUANTILES[self.forks.len() - 1] * (variance / count).sqrt(), values.len())
    }
}

fn suite() -> impl Strategy<Value = Vec<Measured>> {
    let value = || "([a-z0-9äß日,;|<>&\"%/-]{1,6}( [a-z0-9.]{1,4})?)?";
    let forks = prop::collection::vec(prop::collection::vec(1.0..2.0, 3), 1..=3);
    let one = ("[a-z][a-zA-Z_]{0,12}", [value(), value()], any::<bool>(), -1..7, forks);
    prop::collection::vec(one, 1..6).prop_map(|all| {
        let measured = |(index, (name, params, is_throughput, power, forks)): (
            usize,
            (String, _, _, i32, Vec<Vec<f64>>),
        )| {
            let scaled = |fork: Vec<f64>| fork.iter().map(|value| value * 10_f64.powi(power)).collect();
            Measured {
                name: format!("Oven.{name}{index}"),
                params,
                is_throughput,
                forks: forks.into_iter().map(scaled).collect(),
            }
        };
        all.into_iter().enumerate().map(measured).collect()
    })
}

/// How a locale and an encoding print.
#[derive(Clone, Copy, Debug)]
struct Style(&'static str, &'static str);

impl Style {
    fn number(self, value: f64, decimals: usize) -> String {
        format!("{value:.decimals$}").replace('.', self.0)
    }
}

fn table(suite: &[Measured], style: Style) -> String {
    let mut rows =
        vec![["Benchmark", "(a)", "(b)", "Mode", "Cnt", "Score", "", "Error", "Units"].map(String::from)];
    for own in suite {
        let ((score, error, count), (mode, unit), [a, b]) =
            (own.summary(), own.mode_and_unit(), own.params.clone());
        let [score, error] = [score, error].map(|value| style.number(value, 3));
        rows.push([
            own.name.clone(),
            a,
            b,
            mode.into(),
            count.to_string(),
            score,
            style.1.into(),
            error,
            unit.into(),
        ]);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap();
    let cell = |(column, text): (usize, &String)| match column {
        0 => format!("{text:0$}", width(0)),
        6 | 7 => format!(" {text:>0$}", width(column)),
        _ => format!("  {text:>0$}", width(column)),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>() + "\n").collect()
}

fn log(suite: &[Measured], style: Style) -> String {
    let mut text = String::new();
    for own in suite {
        let ((score, error, _), (_, unit), [a, b]) = (own.summary(), own.mode_and_unit(), &own.params);
        let mode = if own.is_throughput { "Throughput, ops/time" } else { "Average time, time/op" };
        text += &format!(
            "# JMH version: 1.37\n# Measurement: 3 iterations, 1 s each\n# Benchmark mode: {mode}\n"
        );
        text += &format!("# Benchmark: kiln.{}\n# Parameters: (a = {a}, b = {b})\n\n", own.name);
        for (index, fork) in own.forks.iter().enumerate() {
            text +=
                &format!("# Fork: {} of {}\n# Warmup Iteration   1: 5 {unit}\n", index + 1, own.forks.len());
            text.extend(fork.iter().zip(1..).map(|(value, number)| {
                format!("Iteration   {number}: {} {unit}\n", style.number(*value, 3))
            }));
        }
        let [score, error] = [score, error].map(|value| style.number(value, 3));
        text += &format!(
            "\nResult \"kiln.{}\":\n  {score} {}(99.9%) {error} {unit} [Average]\n\n",
            own.name, style.1
        );
    }
    text + "# Run complete. Total time: 00:01:00\n\n" + &table(suite, style)
}

fn csv(suite: &[Measured], style: Style, delimiter: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let error = format!("Score Error ({}%)", style.number(99.9, 1));
    writer
        .write_record([
            "Benchmark",
            "Mode",
            "Threads",
            "Samples",
            "Score",
            &error,
            "Unit",
            "Param: a",
            "Param: b",
        ])
        .unwrap();
    for own in suite {
        let ((score, error, count), (mode, unit), [a, b]) = (own.summary(), own.mode_and_unit(), &own.params);
        let [score, error] = [score, error].map(|value| style.number(value, 6));
        writer.write_record([&own.name, mode, "1", &count.to_string(), &score, &error, unit, a, b]).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn json(suite: &[Measured]) -> String {
    file(suite.iter().map(|own| {
        let mut record = record(&own.name, own.mode_and_unit().1, &own.forks);
        record["primaryMetric"]["scoreError"] = own.summary().1.into();
        and(record, json!({"params": {"a": own.params[0], "b": own.params[1]}}))
    }))
}

fn assert_read(text: &str, suite: &[Measured], has_iterations: bool) {
    let shown = show(text);
    assert_eq!(
        (shown["results"].as_array().unwrap().len(), &shown["failures"]),
        (suite.len(), &json!([])),
        "{text}"
    );
    for (got, want) in shown["results"].as_array().unwrap().iter().zip(suite) {
        let ((score, error, count), (mode, unit)) = (want.summary(), want.mode_and_unit());
        assert!(got["benchmark"].as_str().unwrap().ends_with(&want.name), "{text}");
        assert_eq!(
            ["a", "b"].map(|name| got["params"][name].as_str().unwrap_or_default().to_owned()),
            want.params,
            "{text}"
        );
        assert_eq!(json!([got["mode"], got["unit"], got["count"]]), json!([mode, unit, count]), "{text}");
        assert_near(&got["score"], score, 0.000501);
        assert_near(&got["error"], error, 0.000501);
        assert_eq!(got["forks"] != Value::Null, has_iterations, "{text}");
        for (fork, values) in want.forks.iter().enumerate().filter(|_| has_iterations) {
            values
                .iter()
                .enumerate()
                .for_each(|(index, &value)| assert_near(&got["forks"][fork][index], value, 0.000501));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_format_reads_back(
        suite in suite(),
        point in prop::sample::select(&[".", ","][..]),
        sign in prop::sample::select(&["±", "?", "▒"][..]),
        prefix in prop::sample::select(&["", "[info] ", "> ", "10:15:00  "][..]),
    ) {
        let style = Style(point, sign);
        let prefixed = |text: String| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
        assert_read(&prefixed(table(&suite, style)), &suite, false);
        assert_read(&prefixed(log(&suite, style)), &suite, true);
        assert_read(&csv(&suite, style, b','), &suite, false);
        assert_read(&csv(&suite, style, b';'), &suite, false);
        assert_read(&json(&suite), &suite, true);
    }
}
