//! What every target does with its bytes. `docs/architecture.md` says how to run them.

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
