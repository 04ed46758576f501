//! JMH's JSON: an array of records, parsed one at a time so that memory holds only the results.

mod numeric;
mod record;

use super::stream::Stream;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entry, Results, Section};
use encoding_rs_io::DecodeReaderBytesBuilder;
use record::Record;
use std::io::Read;

/// The largest single record. Histograms of `sample` mode reach a few megabytes.
const MAX_RECORD: usize = 64 << 20;

/// The deepest nesting. JMH's own is six.
const MAX_DEPTH: usize = 128;

/// Whether a line is a code fence or a comment, as pasted JSON has around it.
fn is_wrapping(text: &[u8]) -> bool {
    text.starts_with(b"```") || text.starts_with(b"//")
}

/// Whether the input begins as JSON does, and not as `[info]` or `[10:15:00]`.
pub(super) fn starts(start: &[u8]) -> bool {
    let mut text = start.trim_ascii_start();
    while is_wrapping(text) {
        text = text[memchr::memchr(b'\n', text).unwrap_or(text.len())..].trim_ascii_start();
    }
    match text {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']', ..]),
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]),
        _ => false,
    }
}

/// Reads any number of arrays, as `cat` or `jq` leave them: each is a run.
pub(super) fn read(stream: Stream<impl Read>) -> Result<Results> {
    let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(stream.into_reader());
    let mut stream = Stream::new(text);
    let mut results = Results { sections: vec![Section::default()], ..Results::default() };
    let (mut in_array, mut records) = (false, 0);
    while let Some(byte) = next_token(&mut stream)? {
        match byte {
            b'{' => {
                let entry = record(&mut stream, &mut results)?;
                results.entries.push(entry);
                records += 1;
                continue;
            }
            b'[' if !in_array => (in_array, records) = (true, 0),
            b']' if in_array && records == 0 => {
                let cause = "holds no results: JMH writes `[]` when every benchmark fails; see the run's log";
                return Err(Error::new(ErrorKind::Empty, cause));
            }
            b']' if in_array => {
                in_array = false;
                results.sections.push(Section::default());
            }
            b',' => {}
            b'`' | b'/' if !in_array => {
                stream.next_line()?;
                continue;
            }
            _ => {
                return Err(
                    not_jmh(&results, "expected an array of benchmark results").at_line(stream.line())
                );
            }
        }
        stream.consume(1);
    }
    if in_array { Err(cut_short(stream.line())) } else { Ok(results) }
}

/// Passes over white space, and returns the byte after it.
fn next_token(stream: &mut Stream<impl Read>) -> Result<Option<u8>> {
    loop {
        stream.consume(stream.unread().len() - stream.unread().trim_ascii_start().len());
        if stream.unread().is_empty() && !stream.fill()? && stream.unread().is_empty() {
            return Ok(None);
        }
        if let Some(byte) = stream.unread().first().filter(|byte| !byte.is_ascii_whitespace()) {
            return Ok(Some(*byte));
        }
    }
}

fn record(stream: &mut Stream<impl Read>, so_far: &mut Results) -> Result<Entry> {
    let mut more = true;
    loop {
        let (bytes, line) = (stream.unread(), stream.line());
        // A number that the window cuts, as in `1.`, would be invalid and not merely unfinished.
        let is_numeric = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
        let bytes = &bytes[..bytes.len() - bytes.iter().rev().take(64).take_while(is_numeric).count()];
        let mut parser = serde_json::Deserializer::from_slice(bytes).into_iter::<Record>();
        let error = match parser.next().ok_or_else(|| cut_short(line))? {
            Ok(record) => {
                let length = parser.byte_offset();
                if is_too_deep(&bytes[..length]) {
                    return Err(Error::malformed(
                        line,
                        format!("the JSON is nested deeper than the limit of {MAX_DEPTH}"),
                    ));
                }
                if record.jmhstat_cut_off && !so_far.truncated {
                    super::assemble::mark_cut_off(so_far);
                }
                let entry = record
                    .into_entry(so_far.sections.len() - 1, so_far.entries.last())
                    .map_err(|cause| Error::malformed(line, cause))?;
                stream.consume(length);
                return Ok(entry);
            }
            Err(error) => error,
        };
        let line = line + error.line().saturating_sub(1) as u64;
        if !error.is_eof() {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
            let cause: String = cause.chars().take(200).collect();
            let is_jmh = memchr::memmem::find(bytes, b"\"primaryMetric\"").is_some();
            return Err(if is_jmh {
                Error::malformed(line, format!("invalid JMH JSON: {cause}"))
            } else {
                not_jmh(so_far, &cause).at_line(line)
            });
        } else if stream.unread().len() >= MAX_RECORD {
            return Err(Error::malformed(
                line,
                format!("a JSON record is larger than the limit of {} MiB", MAX_RECORD >> 20),
            ));
        } else if !more {
            return Err(cut_short(line));
        }
        more = stream.fill()?;
    }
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

fn cut_short(line: u64) -> Error {
    Error::malformed(line, "the JSON is cut short")
}

/// Foreign JSON, unless JMH's records came before it.
fn not_jmh(so_far: &Results, cause: &str) -> Error {
    let kind = if so_far.entries.is_empty() { ErrorKind::NotJmh } else { ErrorKind::Malformed };
    Error::new(kind, format!("not JMH's JSON: {cause}"))
}
