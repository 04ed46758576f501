//! What every target does with its bytes.
//!
//! `log`, `table`, `json` and `perfasm` also compare and render what they read. The corpus of `class` is
//! `tests/fixtures/classes`. This folder is hidden because `cargo install --git` refuses a repository in which
//! it sees two packages with binaries.
//!
//! ```sh
//! cargo install --locked cargo-fuzz
//! mkdir -p .fuzz/corpus/log
//! cargo +nightly fuzz run --fuzz-dir .fuzz -s none log .fuzz/corpus/log data/runs -- -max_total_time=600 -timeout=5 -max_len=6000
//! ```

use jmhstat::{Format, Options, Reader};

/// Reads `start` and `bytes`, and reports on whatever was read: alone, and against `base`.
pub fn exercise(start: &str, bytes: &[u8], base: &str) {
    let input = [start.as_bytes(), bytes].concat();
    let _ = Reader::new().without_profiles().read("fuzzed", &input[..]);
    let Ok(results) = Reader::new().read("fuzzed", &input[..]) else { return };
    let base = Reader::new().read("base", base.as_bytes()).expect("the base is valid");
    let formats = [Format::Text, Format::Markdown, Format::Json, Format::Csv, Format::Html, Format::Junit];
    for inputs in [&[results.clone()][..], &[results.clone(), results.clone()], &[base, results]] {
        if let Ok(report) = jmhstat::compare(inputs, &Options::default()) {
            assert!(!report.render(formats[bytes.len() % formats.len()]).is_empty());
        }
    }
}
