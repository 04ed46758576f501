//! The readers, in bytes a second, and the comparison, in benchmarks a second.
//!
//! With `JMHSTAT_INPUTS=DIR` it instead saves inputs of the same kinds, for timing whole processes.

mod generate;

use criterion::{Criterion, Throughput};
use jmhstat::{Format, Options, Reader, Results};
use std::path::Path;

const LOG_SIZE: usize = 128 << 20;
const BENCHMARKS: usize = 20_000;

fn read(reader: &Reader, text: &str) -> Results {
    reader.read("generated", text.as_bytes()).expect("generated input is valid")
}

fn readers(criterion: &mut Criterion) {
    let (log, suite) = (generate::perfasm_log(LOG_SIZE), generate::suite(BENCHMARKS, 1));
    let (json, table) = (generate::json(&suite), generate::table(&suite));
    let mut group = criterion.benchmark_group("read");
    for (name, reader, text) in [
        ("log", Reader::new().without_profiles(), &log),
        ("log with profiles", Reader::new(), &log),
        ("json", Reader::new(), &json),
        ("table", Reader::new(), &table),
    ] {
        group
            .throughput(Throughput::Bytes(text.len() as u64))
            .bench_function(name, |bench| bench.iter(|| read(&reader, text)));
    }
    group.finish();
}

/// At two sizes, so that anything worse than linear shows as a lower rate.
fn comparison(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compare");
    for count in [BENCHMARKS / 10, BENCHMARKS] {
        let [base, candidate] = [1, 2].map(|seed| generate::suite(count, seed));
        for (name, text) in
            [("json", generate::json(&candidate)), ("short names", generate::table(&candidate))]
        {
            let inputs = [generate::json(&base), text].map(|text| read(&Reader::new(), &text));
            let report = || {
                jmhstat::compare(&inputs, &Options::default()).expect("the sides match").render(Format::Text)
            };
            group
                .throughput(Throughput::Elements(count as u64))
                .bench_function(format!("{name}/{count}"), |bench| bench.iter(report));
        }
    }
    group.finish();
}

fn save_inputs(folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("perfasm.log"), generate::perfasm_log(1 << 30))?;
    for (side, seed) in [("base", 1), ("new", 2)] {
        for (size, count) in [("", BENCHMARKS), ("-large", 10 * BENCHMARKS)] {
            let suite = generate::suite(count, seed);
            for (extension, text) in
                [("json", generate::json as fn(&_) -> _), ("txt", generate::table), ("go", generate::go)]
            {
                std::fs::write(folder.join(format!("{side}{size}.{extension}")), text(&suite))?;
            }
        }
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    if let Some(folder) = std::env::var_os("JMHSTAT_INPUTS") {
        return save_inputs(Path::new(&folder));
    }
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    readers(&mut criterion);
    comparison(&mut criterion);
    criterion.final_summary();
    Ok(())
}
