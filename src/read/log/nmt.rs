//! The statistics that `-XX:+PrintNMTStatistics` prints into the log when a fork exits.
//!
//! Of their many lines only one is read: the memory that Native Memory Tracking has committed for
//! itself, which includes the header that it adds to every allocation.

use crate::model::{Measurement, NMT_OWN, Unit};
use crate::read::line::find;
use crate::stats::average;

/// The bytes in `- Native Memory Tracking (reserved=64304, committed=64304)`. JDK 17 and later
/// print bytes at exit, and earlier ones `63KB`.
pub(super) fn committed_bytes(line: &str) -> Option<f64> {
    let category = &line[find(line, "Native Memory Tracking (reserved=")?..];
    let (_, rest) = category.split_once("committed=")?;
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let scale = match rest.split([')', ',']).next()? {
        "" | "B" => 1,
        "KB" => 1 << 10,
        "MB" => 1 << 20,
        "GB" => 1 << 30,
        _ => return None,
    };
    Some(digits.parse::<u64>().ok()? as f64 * f64::from(scale))
}

/// The secondary metric that has one of these values for each fork.
pub(in crate::read) fn metric(bytes: Vec<f64>) -> Option<(String, Measurement)> {
    if bytes.is_empty() {
        return None;
    }
    let measurement = Measurement {
        count: Some(bytes.len() as u64),
        fork_count: Some(bytes.len() as u32),
        forks: bytes.iter().map(|&value| vec![value]).collect(),
        ..Measurement::new(Some(average(&bytes)), Unit::parse("B"))
    };
    Some((NMT_OWN.to_owned(), measurement))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_committed_size_of_nmts_own_category() {
        let line = |sizes: &str| format!("[info] -    Native Memory Tracking ({sizes})");
        assert_eq!(committed_bytes(&line("reserved=900, committed=800")), Some(800.0));
        assert_eq!(committed_bytes(&line("reserved=9KB, committed=8KB")), Some(8192.0));
        assert_eq!(committed_bytes("-    Thread (reserved=900, committed=800)"), None);
        assert_eq!(committed_bytes("  (malloc=4400 tag=Native Memory Tracking #62) (peak=4672 #66)"), None);
    }
}
