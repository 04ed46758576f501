//! Reads a long log on several processors.
//!
//! The file is cut where benchmarks begin, and each part's blocks are read ahead. One reader then
//! goes through the parts in order: it adopts those blocks, and reads whatever else a part holds
//! itself. The result is that of reading from start to end.

use super::stream::Stream;
use super::text::Text;
use super::{Reader, decoded, room};
use crate::model::{NoteCode, Results};
use crate::parallel;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Large enough that starting on a part costs nothing, and small enough to share the work evenly.
pub(super) const PART: u64 = 8 << 20;

/// How far a cut is looked for.
const REACH: u64 = 128 << 10;

/// Since JMH 1.19 this line comes once for each benchmark, and before all its others.
const BLOCK_START: &[u8] = b"\n# JMH version: ";

fn open_range(path: &Path, range: &Range<u64>) -> io::Result<impl Read + use<>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(range.start))?;
    Ok(file.take(range.end - range.start))
}

fn stream_range(reader: &Reader, path: &Path, range: &Range<u64>) -> Option<Stream<impl Read>> {
    Some(Stream::new(decoded(reader.counted(open_range(path, range).ok()?))).uncounted())
}

/// The position of the first block that begins within `range`.
fn first_block_in(path: &Path, range: &Range<u64>) -> Option<u64> {
    let mut bytes = Vec::with_capacity(REACH as usize);
    open_range(path, range).ok()?.read_to_end(&mut bytes).ok()?;
    let line_break = memchr::memmem::find(&bytes, BLOCK_START)?;
    Some(range.start + line_break as u64 + 1)
}

/// Divides the file, from its first block to its end, into parts of about `part` bytes.
fn parts(path: &Path, size: u64, part: u64) -> Vec<Range<u64>> {
    let searched = (0..size).step_by(part as usize).map(|start| start..start + REACH.min(part));
    let starts = parallel::map(searched.collect(), |range| first_block_in(path, &range));
    let cuts: Vec<u64> = starts.into_iter().flatten().chain([size]).collect();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Reads the file in parts of about `part` bytes.
///
/// This gives `None` where the file is short or is no log. It also does where something is wrong
/// with the file, because lines are not counted here and only a plain read can say where.
pub(super) fn read(reader: &Reader, path: &Path, part: u64) -> Option<Results> {
    let size = path.metadata().ok().filter(Metadata::is_file)?.len();
    if size < 2 * part {
        return None;
    }
    let ranges = parts(path, size, part);
    let preamble = 0..ranges.first()?.start;
    let kept = AtomicUsize::new(0);
    let read_ahead = parallel::map(ranges, |range| {
        // All parts are held at once, so together they keep to the limit of one input.
        let stream = stream_range(reader, path, &range).filter(|_| kept.load(Relaxed) <= room::MOST_KEPT);
        let ahead = stream.and_then(|mut stream| Text::new(!reader.skip_profiles).read_ahead(&mut stream));
        kept.fetch_add(ahead.as_ref().map_or(0, |ahead| ahead.kept), Relaxed);
        (ahead, range)
    });
    let mut text = Text::new(!reader.skip_profiles);
    for (ahead, mut range) in [(None, preamble)].into_iter().chain(read_ahead) {
        if let Some(ahead) = ahead {
            range.start += ahead.bytes;
            text.adopt(ahead).ok()?;
        }
        if !range.is_empty() {
            text.read(&mut stream_range(reader, path, &range)?).ok()?;
        }
    }
    let results = text.finish("").ok()?.into_results().ok()?;
    let names_a_line =
        results.notes.iter().any(|note| matches!(note.kind(), NoteCode::RowUnreadable | NoteCode::Unread));
    (!names_a_line).then_some(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a `Debug` text, since results have no equality of their own.
    fn both_ways(bytes: &[u8], reader: &Reader, part: u64) -> [String; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let whole = reader.read_unpacked("", &mut &*bytes).and_then(|reading| reading.into_results());
        [read(reader, file.path(), part), whole.ok()].map(|read| format!("{read:?}"))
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
