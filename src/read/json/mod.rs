//! JMH's JSON, which is an array of records.
//!
//! The records are parsed one at a time, so that memory holds only the results and not the file.
//! This module therefore steps over the brackets and commas between them itself. It accepts several
//! arrays in a row, as `cat` leaves them, and records without an array, as `jq` does.

mod numeric;
mod record;

use super::assemble::mark_cut_off;
use super::room::Room;
use super::stream::Stream;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Results, Section};
use memchr::memmem;
use record::Record;
use std::io::Read;

/// The largest single record. Histograms of `sample` mode reach a few megabytes.
const MAX_RECORD: usize = 64 << 20;

/// The deepest nesting. JMH's own is six.
const MAX_DEPTH: usize = 128;

/// How much [`starts_with_record`] needs to see. A record's JVM arguments come before its metric.
pub(super) const LOOK_AHEAD: usize = 32 << 10;

/// The key by which JMH's records are told from other JSON.
const METRIC_KEY: &[u8] = b"\"primaryMetric\"";

/// Whether the text begins as any JSON does, and not as `[info]` or `[10:15:00]`.
pub(super) fn starts(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']', ..]),
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]),
        _ => false,
    }
}

/// Whether the text begins with a record of JMH's, or an array of them. Other JSON in a log is the
/// output of a benchmark or a build.
pub(super) fn starts_with_record(text: &[u8]) -> bool {
    let text = text[..text.len().min(LOOK_AHEAD)].trim_ascii_start();
    let record = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start();
    let first_key = record.strip_prefix(b"{").unwrap_or_default().trim_ascii_start();
    // `primaryMetric` follows in the same record, and so before any closing brace but that of `params`.
    let end = memchr::memchr_iter(b'}', record).nth(2).unwrap_or(record.len());
    (first_key.starts_with(b"\"jmhVersion\"") || first_key.starts_with(b"\"benchmark\""))
        && memmem::find(&record[..end], METRIC_KEY).is_some()
}

/// Reads records into the last section of `results`, and stops at the first text that is not JSON.
/// Each further array is a run, with a section of its own.
pub(super) fn read(stream: &mut Stream<impl Read>, results: &mut Results, room: &mut Room) -> Result<()> {
    let mut in_array = false;
    let mut records_in_array = 0;
    while let Some(byte) = next_token(stream)? {
        match byte {
            b'{' => {
                add_record(stream, results, room)?;
                records_in_array += 1;
                continue;
            }
            b'[' if !in_array && starts(stream.look_ahead(LOOK_AHEAD)?) => {
                if records_in_array > 0 {
                    results.sections.push(Section::default());
                }
                (in_array, records_in_array) = (true, 0);
            }
            b']' if in_array && records_in_array == 0 => {
                let cause = "holds no results: JMH writes `[]` when every benchmark fails; see the run's log";
                return Err(Error::new(ErrorKind::Empty, cause));
            }
            b']' if in_array => in_array = false,
            b',' => {}
            _ if in_array => {
                return Err(not_jmh(results, "expected an array of benchmark results").at_line(stream.line()));
            }
            _ => return Ok(()),
        }
        stream.consume(1);
    }
    if in_array { Err(cut_short(stream.line())) } else { Ok(()) }
}

/// Passes over white space, and returns the byte after it.
fn next_token(stream: &mut Stream<impl Read>) -> Result<Option<u8>> {
    loop {
        stream.consume(stream.unread().len() - stream.unread().trim_ascii_start().len());
        match stream.look_ahead(1)?.first() {
            Some(byte) if byte.is_ascii_whitespace() => {}
            byte => return Ok(byte.copied()),
        }
    }
}

fn add_record(stream: &mut Stream<impl Read>, results: &mut Results, room: &mut Room) -> Result<()> {
    let line = stream.line();
    let record = next_record(stream, results)?;
    if record.jmhstat_cut_off && !results.truncated {
        mark_cut_off(results);
    }
    let entry = record.into_entry(results.sections.len() - 1, results.entries.last());
    let entry = entry.map_err(|cause| Error::malformed(line, cause))?;
    room.take_entry(&entry);
    results.entries.push(entry);
    room.check()
}

/// Parses the record at the start of the stream, and reads more of the stream until it is whole.
fn next_record(stream: &mut Stream<impl Read>, so_far: &Results) -> Result<Record> {
    let mut has_more = true;
    loop {
        let (bytes, line) = (without_last_number(stream.unread()), stream.line());
        let mut parser = serde_json::Deserializer::from_slice(bytes).into_iter::<Record>();
        let error = match parser.next().ok_or_else(|| cut_short(line))? {
            Ok(_) if is_too_deep(&bytes[..parser.byte_offset()]) => {
                let cause = format!("the JSON is nested deeper than the limit of {MAX_DEPTH}");
                return Err(Error::malformed(line, cause));
            }
            Ok(record) => {
                stream.consume(parser.byte_offset());
                return Ok(record);
            }
            Err(error) => error,
        };
        let line = line + error.line().saturating_sub(1) as u64;
        if !error.is_eof() {
            return Err(invalid(&error, bytes, so_far).at_line(line));
        } else if stream.unread().len() >= MAX_RECORD {
            let cause = format!("a JSON record is larger than the limit of {} MiB", MAX_RECORD >> 20);
            return Err(Error::malformed(line, cause));
        } else if !has_more {
            return Err(cut_short(line));
        }
        has_more = stream.fill()?;
    }
}

/// A number that the end of the window cuts, as in `1.`, would be invalid and not merely unfinished.
fn without_last_number(bytes: &[u8]) -> &[u8] {
    let digits =
        bytes.iter().rev().take(64).take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
    &bytes[..bytes.len() - digits.count()]
}

/// serde skips unknown fields at any depth, so the limit is checked here.
fn is_too_deep(record: &[u8]) -> bool {
    if memchr::memchr2_iter(b'[', b'{', record).nth(MAX_DEPTH).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    record.iter().any(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

fn invalid(error: &serde_json::Error, bytes: &[u8], so_far: &Results) -> Error {
    // serde counts lines from the start of the record, and may quote a value of any length.
    let message = error.to_string();
    let cause: String =
        message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).chars().take(200).collect();
    match memmem::find(bytes, METRIC_KEY) {
        Some(_) => Error::new(ErrorKind::Malformed, format!("invalid JMH JSON: {cause}")),
        None => not_jmh(so_far, &cause),
    }
}

fn cut_short(line: u64) -> Error {
    Error::malformed(line, "the JSON is cut short")
}

/// The error for JSON that is some other tool's. After JMH's records, it means a damaged file.
fn not_jmh(so_far: &Results, cause: &str) -> Error {
    let kind = if so_far.entries.is_empty() { ErrorKind::NotJmh } else { ErrorKind::Malformed };
    Error::new(kind, format!("not JMH's JSON: {cause}"))
}
