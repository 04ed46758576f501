//! Bytes in, [`Results`] out.
//!
//! JSON has a reader of its own. Everything else is text, read line by line in one pass by
//! [`text`], which hands each line to the readers of logs, tables and perfasm reports: real input
//! mixes them freely. Both work through the bounded buffer of [`stream`].

mod assemble;
mod directory;
mod json;
mod label;
mod line;
mod log;
mod metric;
mod number;
mod profiler;
mod reflow;
mod split;
mod stream;
mod table;
mod text;

pub(crate) use directory::{RUN_KEY, RUN_MANIFEST};

use crate::error::{Error, ErrorKind, Result};
use crate::model::Results;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use stream::Stream;
use text::Text;

/// Reads JMH output of any format, which it tells from the content.
///
/// ```
/// let table = "Benchmark  Mode  Cnt   Score   Error  Units
///              Oven.fire  avgt   15  87,010 ± 1,630  ms/op";
/// let results = jmhstat::Reader::new().read("pasted", table.as_bytes())?;
/// assert_eq!(results.scores().collect::<Vec<_>>(), [("Oven.fire", Some(87.01))]);
/// # Ok::<(), jmhstat::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    skip_profiles: bool,
    /// Counts the bytes read, for a display on another thread.
    pub(crate) progress: Arc<AtomicU64>,
}

impl Reader {
    /// A reader that keeps everything, perfasm profiles included.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes over perfasm output, which is several times faster. Reports then name no causes.
    #[must_use]
    pub fn without_profiles(self) -> Self {
        Self { skip_profiles: true, ..self }
    }

    /// Reads a file, or the JMH files in a directory as one input.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Results> {
        let path = path.as_ref();
        if path.is_dir() {
            return directory::read(self, path);
        }
        let whole = || self.read_stream(File::open(path)?);
        let read = split::read(self, path, split::PART).map_or_else(whole, Ok);
        named(read, &path.display().to_string())
    }

    /// Reads a stream without holding it whole. `name` stands for it in errors and reports.
    pub fn read(&self, name: &str, source: impl Read) -> Result<Results> {
        named(self.read_stream(source), name)
    }

    fn decoded(&self, source: impl Read) -> impl Read {
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Counted(source, &self.progress))
    }

    fn read_stream(&self, source: impl Read) -> Result<Results> {
        let mut stream = Stream::new(self.decoded(source));
        let more = stream.fill()?;
        let start = stream.unread();
        if !more && start.trim_ascii().is_empty() {
            let cause = "is empty; JMH leaves its result file empty when a run is killed or aborted";
            Err(Error::new(ErrorKind::Empty, cause))
        } else if json::starts(start) {
            json::read(stream)
        } else if start.iter().take(4096).filter(|&&byte| byte < 7).count() > 32 {
            let cause = "not JMH output: it is binary data, or UTF-16 without a byte-order mark";
            Err(Error::new(ErrorKind::NotJmh, cause))
        } else {
            let mut text = Text::new(!self.skip_profiles);
            text.read(&mut stream)?;
            text.finish()
        }
    }
}

fn named(read: Result<Results>, name: &str) -> Result<Results> {
    let results = read.map_err(|error| error.in_file(name))?;
    let notes = results.notes.iter().map(|note| note.about(name)).collect();
    Ok(Results { name: name.to_owned(), notes, ..results })
}

struct Counted<'a, R>(R, &'a AtomicU64);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
