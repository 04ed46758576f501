//! Fails when the log reader has lost a fast path.
//!
//! Each reader is timed against a plain count of the newlines in the same bytes, turn by turn in
//! one process, and the best turn of each counts. The ratio holds on a slow or busy machine.

#[expect(dead_code, reason = "only the log is needed here")]
mod generate;

use jmhstat::Reader;
use std::hint::black_box;
use std::io::Read;
use std::process::ExitCode;
use std::time::Instant;

const TURNS: usize = 9;

/// The least share of the scan's throughput that each reader must reach.
const FLOOR_WITHOUT_PROFILES: f64 = 0.12;
const FLOOR_WITH_PROFILES: f64 = 0.03;

fn count_lines(mut bytes: &[u8]) -> usize {
    let (mut window, mut lines) = (vec![0; 256 << 10], 0);
    while let Ok(length @ 1..) = bytes.read(&mut window) {
        lines += memchr::memchr_iter(b'\n', &window[..length]).count();
    }
    lines
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let log = generate::perfasm_log(128 << 20);
    let mut holds = true;
    for (name, reader, floor) in [
        ("without profiles", Reader::new().without_profiles(), FLOOR_WITHOUT_PROFILES),
        ("with profiles", Reader::new(), FLOOR_WITH_PROFILES),
    ] {
        let (mut scan, mut ours) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..TURNS {
            scan = scan.min(seconds(|| count_lines(log.as_bytes())));
            ours = ours
                .min(seconds(|| reader.read("generated", log.as_bytes()).expect("generated input is valid")));
        }
        println!(
            "{name}: {:.2} GB/s, {:.3} of a newline scan; the floor is {floor}",
            log.len() as f64 / ours / 1e9,
            scan / ours
        );
        holds &= scan / ours >= floor;
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
