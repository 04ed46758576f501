//! Reads a long log on several processors.
//!
//! The file is cut where benchmarks begin, and each part's blocks are read ahead. One reader then
//! goes through the parts in order: it adopts those blocks, and reads whatever else a part holds
//! itself. The result is that of reading from start to end.

use super::Reader;
use super::stream::Stream;
use super::text::Text;
use crate::error::Result;
use crate::model::Results;
use crate::parallel;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

/// Large enough that starting on a part costs nothing, and small enough to share the work evenly.
pub(super) const PART: u64 = 8 << 20;

/// How far a cut is looked for.
const REACH: u64 = 128 << 10;

/// Since JMH 1.19 this line comes once for each benchmark, and before all its others.
const BLOCK_START: &[u8] = b"\n# JMH version: ";

fn section(path: &Path, range: &Range<u64>) -> io::Result<impl Read + use<>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(range.start))?;
    Ok(file.take(range.end - range.start))
}

/// Reads the file in parts of about `part` bytes. `None` where it is short, or is no log.
pub(super) fn read(reader: &Reader, path: &Path, part: u64) -> Result<Option<Results>> {
    let size = Some(path.metadata()?).filter(|own| own.is_file()).map_or(0, |own| own.len());
    if size < 2 * part {
        return Ok(None);
    }
    let cut = |from: u64| {
        let mut bytes = Vec::with_capacity(REACH as usize);
        section(path, &(from..from + REACH.min(part))).ok()?.read_to_end(&mut bytes).ok()?;
        Some(from + memchr::memmem::find(&bytes, BLOCK_START)? as u64 + 1)
    };
    let mut cuts: Vec<u64> =
        parallel::map((0..size).step_by(part as usize).collect(), cut).into_iter().flatten().collect();
    let Some(&first) = cuts.first() else { return Ok(None) };
    cuts.push(size);

    let stream = |range: &Range<u64>, lines: u64| -> io::Result<_> {
        Ok(Stream::new(reader.decoded(section(path, range)?)).after_lines(lines))
    };
    let new_text = || Text::new(!reader.skip_profiles);
    let parts = parallel::map(cuts.windows(2).map(|two| two[0]..two[1]).collect(), |range| {
        // An error is met again by the reader that knows its line.
        let ahead = stream(&range, 0).ok().and_then(|mut own| new_text().read_ahead(&mut own));
        (range, ahead)
    });
    let mut text = new_text();
    let mut lines = text.read(&mut stream(&(0..first), 0)?)?;
    for (mut range, ahead) in parts {
        if let Some(ahead) = ahead {
            (range.start, lines) = (range.start + ahead.bytes, lines + ahead.lines);
            text.adopt(ahead)?;
        }
        if !range.is_empty() {
            lines = text.read(&mut stream(&range, lines)?)?;
        }
    }
    text.finish().map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a `Debug` text, since results have no equality of their own.
    fn both_ways(bytes: &[u8], reader: &Reader, part: u64) -> [String; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        [read(reader, file.path(), part).map(Option::unwrap), reader.read_stream(bytes)]
            .map(|read| format!("{read:?}"))
    }

    fn run(name: &str) -> Vec<u8> {
        std::fs::read(format!("{}/data/runs/{name}.log", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    #[test]
    fn parts_give_what_the_whole_does() {
        let table =
            b"\nBenchmark Mode Cnt Score Error Units\nA.b avgt 5 1.000 ? 0.100 ns/op\nAfter:\n".to_vec();
        let logs = [run("killed"), table, run("mixed"), run("perfasm-before"), run("warmup-forks")];
        let all = logs.join(&b"\nBefore:\n"[..]);
        for part in [1500, 4000, 9000, 40_000] {
            for reader in [Reader::new(), Reader::new().without_profiles()] {
                let [parts, whole] = both_ways(&all, &reader, part);
                assert!(parts == whole && whole.starts_with("Ok"), "in parts of {part}");
            }
        }
    }

    #[test]
    fn an_error_after_many_parts_has_its_line() {
        let log =
            [run("perfasm-before"), b"Benchmark Mode Cnt Score Units\nA.b avgt 5 1.2.3 ns/op\n".to_vec()];
        let line = log[0].iter().filter(|&&byte| byte == b'\n').count() + 2;
        let [parts, _] = both_ways(&log.concat(), &Reader::new().without_profiles(), 9000);
        assert!(parts.contains(&format!("line: Some({line})")), "{parts}");
    }
}
