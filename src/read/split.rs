//! Reads a long log on several processors.
//!
//! The file is cut where benchmarks begin, and each part's blocks are read ahead. One reader then
//! goes through the parts in order: it adopts those blocks, and reads whatever else a part holds
//! itself. The result is that of reading from start to end.

use super::Reader;
use super::stream::Stream;
use super::text::Text;
use crate::model::{NoteCode, Results};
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

/// Reads the file in parts of about `part` bytes. `None` where it is short or is no log, and where
/// something is wrong with it: lines are not counted here, so a plain read must say where.
pub(super) fn read(reader: &Reader, path: &Path, part: u64) -> Option<Results> {
    let size = path.metadata().ok().filter(|own| own.is_file())?.len();
    if size < 2 * part {
        return None;
    }
    let cut = |from: u64| {
        let mut bytes = Vec::with_capacity(REACH as usize);
        section(path, &(from..from + REACH.min(part))).ok()?.read_to_end(&mut bytes).ok()?;
        Some(from + memchr::memmem::find(&bytes, BLOCK_START)? as u64 + 1)
    };
    let mut cuts: Vec<u64> =
        parallel::map((0..size).step_by(part as usize).collect(), cut).into_iter().flatten().collect();
    let first = *cuts.first()?;
    cuts.push(size);

    let stream =
        |range: &Range<u64>| Some(Stream::new(reader.decoded(section(path, range).ok()?)).uncounted());
    let new_text = || Text::new(!reader.skip_profiles);
    let parts = parallel::map(cuts.windows(2).map(|two| two[0]..two[1]).collect(), |range| {
        (stream(&range).and_then(|mut own| new_text().read_ahead(&mut own)), range)
    });
    let mut text = new_text();
    for (ahead, mut range) in [(None, 0..first)].into_iter().chain(parts) {
        if let Some(ahead) = ahead {
            range.start += ahead.bytes;
            text.adopt(ahead).ok()?;
        }
        if !range.is_empty() {
            text.read(&mut stream(&range)?).ok()?;
        }
    }
    text.finish()
        .ok()
        .filter(|results| results.notes.iter().all(|note| note.kind() != NoteCode::RowUnreadable))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a `Debug` text, since results have no equality of their own.
    fn both_ways(bytes: &[u8], reader: &Reader, part: u64) -> [String; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        [read(reader, file.path(), part), reader.read_stream(bytes).ok()].map(|read| format!("{read:?}"))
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
                assert!(parts == whole && whole.starts_with("Some"), "in parts of {part}");
            }
        }
    }

    #[test]
    fn what_needs_a_line_number_is_left_to_a_plain_read() {
        let log = String::from_utf8(run("perfasm-before")).unwrap().replace("5   924.550", "5   9.2.4.5");
        let [parts, whole] = both_ways(log.as_bytes(), &Reader::new().without_profiles(), 9000);
        assert!(parts == "None" && whole.contains("RowUnreadable"), "{parts}");
    }
}
