//! Fails when ten times the input costs far more than ten times the time.
//!
//! Each kind of input is generated at two sizes, and is read, compared and rendered. The best of
//! several turns counts, and the two sizes take turns, so the ratio holds on a busy machine.

use jmhstat::{Format, Options, Reader, Results};
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

const TURNS: usize = 5;

/// The most that a byte of the large input may cost, as a multiple of a byte of the small one.
/// Caches alone can double it, and quadratic work makes it ten.
const MOST_SLOWDOWN: f64 = 3.0;

const HEADER: &str = "Benchmark  Mode  Cnt  Score  Error  Units\n";

/// One way in which an input can grow.
struct Growth {
    name: &'static str,
    small_size: usize,
    /// Makes the text of each input.
    generate: fn(usize) -> Vec<String>,
    options: &'static str,
}

const GROWTHS: [Growth; 6] = [
    Growth { name: "tables in one file", small_size: 1000, generate: tables, options: "" },
    Growth { name: "conditions in one file", small_size: 500, generate: conditions, options: "" },
    Growth { name: "parameters on a benchmark", small_size: 100, generate: parameters, options: "" },
    Growth { name: "variant files", small_size: 1000, generate: variant_files, options: "" },
    Growth { name: "parameter names in a CSV", small_size: 300, generate: csv_parameters, options: "" },
    Growth {
        name: "values for --by",
        small_size: 1000,
        generate: distinct_values,
        options: "by = 'param:n'",
    },
];

fn row(name: &str, number: usize) -> String {
    format!("{name}  avgt  25  100.{:03} ± 1.000  ns/op\n", number % 997)
}

fn tables(count: usize) -> Vec<String> {
    vec![(0..count).map(|number| format!("Build {number}:\n{HEADER}{}", row("Oven.fire", number))).collect()]
}

fn conditions(count: usize) -> Vec<String> {
    let [before, after] = [1, 2].map(|number| row("Oven.fire", number));
    vec![
        (0..count)
            .map(|number| format!("## Host {number}\nBefore:\n{HEADER}{before}After:\n{HEADER}{after}"))
            .collect(),
    ]
}

fn parameters(count: usize) -> Vec<String> {
    let names: String = (0..count).map(|number| format!("  (p{number})")).collect();
    let values = "  1".repeat(count);
    let side = |side: usize| {
        let rows: String = (0..10).map(|method| row(&format!("Oven.fire{method}{values}"), side)).collect();
        format!("Benchmark{names}  Mode  Cnt  Score  Error  Units\n{rows}")
    };
    vec![side(1), side(2)]
}

fn variant_files(count: usize) -> Vec<String> {
    (0..count).map(|number| HEADER.to_owned() + &row("Oven.fire", number)).collect()
}

/// Each benchmark has a parameter of its own, so the file itself grows a hundredfold.
fn csv_parameters(count: usize) -> Vec<String> {
    let names: String = (0..count).map(|number| format!(",Param: p{number}")).collect();
    let side = |side: usize| {
        let rows = (0..count).map(|number| {
            let (before, after) = (",".repeat(number), ",".repeat(count - number - 1));
            format!("Oven.fire{number},avgt,1,25,10{side}.0,1.0,ns/op{before},1{after}\n")
        });
        format!("Benchmark,Mode,Threads,Samples,Score,Error,Unit{names}\n{}", rows.collect::<String>())
    };
    vec![side(1), side(2)]
}

fn distinct_values(count: usize) -> Vec<String> {
    let rows: String = (0..count).map(|number| row(&format!("Oven.fire  {number}"), number)).collect();
    vec![format!("Benchmark  (n)  Mode  Cnt  Score  Error  Units\n{rows}")]
}

fn seconds(texts: &[String], options: &Options) -> f64 {
    let start = Instant::now();
    let reader = Reader::new();
    let numbered = texts.iter().enumerate();
    let inputs: Result<Vec<Results>, _> =
        numbered.map(|(number, text)| reader.read(&format!("input-{number}"), text.as_bytes())).collect();
    let report = jmhstat::compare(&inputs.expect("generated input is valid"), options);
    black_box(report.expect("the sides match").render(Format::Text));
    start.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let mut holds = true;
    for growth in GROWTHS {
        let options = Options::from_toml(growth.options).expect("valid options");
        let inputs = [growth.small_size, 10 * growth.small_size].map(growth.generate);
        let mut best = [f64::INFINITY; 2];
        for _ in 0..TURNS {
            for (best, texts) in best.iter_mut().zip(&inputs) {
                *best = best.min(seconds(texts, &options));
            }
        }
        let [small_bytes, large_bytes] =
            inputs.map(|texts| texts.iter().map(String::len).sum::<usize>() as f64);
        let (times, bytes) = (best[1] / best[0], large_bytes / small_bytes);
        println!(
            "{}: {:.3} s, then {:.3} s: {times:.1} times the time for {bytes:.1} times the bytes",
            growth.name, best[0], best[1]
        );
        holds &= times / bytes <= MOST_SLOWDOWN;
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
