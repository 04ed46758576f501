//! Turns bytes into [`Results`].
//!
//! The format is told from the content, in three steps:
//!
//! 1. A directory or an archive is opened by [`collection`] and [`archive`], and each
//!    file in it starts again at this step.
//! 2. What begins as JSON goes to [`json`].
//! 3. Everything else is text. Real input mixes logs, tables, profiles, JSON and prose freely, so
//!    [`text`] reads it in one pass and offers each line to the reader of each format in turn.
//!
//! No line that looks like a result is dropped in silence. If no reader takes it, [`unread`] turns
//! it into a note that keeps a gate from passing.
//!
//! # Adding an input format
//!
//! A reader's job is to push an [`Entry`](crate::model::Entry) for each result, and a
//! [`Section`](crate::model::Section) for each run or table, onto a `Results`. It gives an entry its
//! score through [`metric`], and an [`Origin`](crate::model::Origin), which decides whose copy is used where
//! one run was saved in several formats. If the format's files have an extension of their own, add that to
//! `RESULT_FILES` in [`collection`], so that an empty shard is an error and is not passed over.
//!
//! - A format that fills a whole file gets a branch in `Reader::read_unpacked`, as JSON has.
//! - A format that appears among other text gets a branch in `Text::line`. [`kotlinx`] is a small
//!   example of one.
//! - Another layout of a table belongs in [`table`].
//!
//! Then add a row to `docs/formats.md`, and a sample to `tests/suite/layouts.rs`.

mod archive;
mod assemble;
mod captions;
mod collection;
mod json;
mod kotlinx;
mod line;
mod log;
mod metric;
mod number;
mod profiler;
mod reflow;
mod room;
mod shape;
mod split;
mod stream;
mod table;
mod text;
mod unread;

pub(crate) use collection::{RUN_KEY, RUN_MANIFEST};

use crate::error::{Error, ErrorKind, Result};
use crate::model::{NoteCode, Results};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use stream::{Stream, Watched};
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

/// What came of reading a file that is not damaged.
#[derive(Debug)]
enum Reading {
    Results(Results),
    /// It has no results. That is the error if it was asked for by name, but in a directory it may
    /// be harmless, depending on what it holds.
    Nothing(Content, Error),
}

/// What a file without results holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Blank,
    Binary,
    OtherJson,
    OtherText,
    /// Text with a line that looks like a result, or that was too long to search to its end.
    LookAlike,
}

impl Reading {
    fn into_results(self) -> Result<Results> {
        match self {
            Self::Results(results) => Ok(results),
            Self::Nothing(_, error) => Err(error),
        }
    }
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

    /// Reads a file, which may be packed with gzip, zip or tar, or all the JMH files in a directory
    /// and below it as one input.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Results> {
        let path = path.as_ref();
        if path.is_dir() { collection::read_directory(self, path)? } else { self.read_file(path)? }
            .into_results()
    }

    /// Reads a stream without holding it whole. `name` stands for it in errors and reports.
    pub fn read(&self, name: &str, source: impl Read) -> Result<Results> {
        archive::read(self, name, &mut self.counted(source))?.into_results()
    }

    fn read_file(&self, path: &Path) -> Result<Reading> {
        let name = path.display().to_string();
        path.metadata().and_then(|file| room::check_size(file.len())).map_err(Error::io(path))?;
        match split::read(self, path, split::PART) {
            Some(results) => Ok(Reading::Results(named(results, &name))),
            None => archive::read(self, &name, &mut self.counted(File::open(path).map_err(Error::io(path))?)),
        }
    }

    fn counted(&self, source: impl Read) -> impl Read {
        Watched::new(source, |bytes| {
            self.progress.fetch_add(bytes, Ordering::Relaxed);
            Ok(())
        })
    }

    /// Reads what is no archive, and says in its notes and errors which file it is.
    fn read_named(&self, name: &str, source: &mut dyn Read) -> Result<Reading> {
        match self.read_unpacked(name, source).map_err(|error| error.in_file(name))? {
            Reading::Results(results) => Ok(Reading::Results(named(results, name))),
            Reading::Nothing(content, error) => Ok(Reading::Nothing(content, error.in_file(name))),
        }
    }

    fn read_unpacked(&self, name: &str, source: &mut dyn Read) -> Result<Reading> {
        let mut stream = Stream::new(decoded(source));
        let has_more = stream.fill()?;
        let start = stream.unread();
        if !has_more && start.trim_ascii().is_empty() {
            let cause = "is empty; JMH leaves its result file empty when a run is killed or aborted";
            return Ok(Reading::Nothing(Content::Blank, Error::new(ErrorKind::Empty, cause)));
        }
        let mut text = Text::new(!self.skip_profiles);
        let (read, content) = if json::starts(start) {
            // The JSON parser refuses bytes that are not UTF-8, so they are replaced first.
            let decoder = DecodeReaderBytesBuilder::new()
                .encoding(Some(encoding_rs::UTF_8))
                .build_with_buffer(stream.into_reader(), vec![0; stream::WINDOW])?;
            let mut stream = Stream::new(decoder);
            (text.read_json(&mut stream).and_then(|()| text.read(&mut stream)), Content::OtherJson)
        } else if is_binary(start) {
            let cause = "not JMH output: it is binary data, or UTF-16 without a byte-order mark";
            return Ok(Reading::Nothing(Content::Binary, Error::new(ErrorKind::NotJmh, cause)));
        } else {
            (text.read(&mut stream), Content::LookAlike)
        };
        match read {
            Ok(()) => text.finish(name),
            Err(error) if error.kind() == ErrorKind::NotJmh => Ok(Reading::Nothing(content, error)),
            Err(error) => Err(error),
        }
    }
}

/// Turns UTF-16 into UTF-8 where a byte-order mark announces it.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Whether there are more of the lowest control characters than any damaged text has.
fn is_binary(start: &[u8]) -> bool {
    start.iter().take(4096).filter(|&&byte| byte < 7).count() > 32
}

/// Gives the results of one file its name.
fn named(mut results: Results, name: &str) -> Results {
    let file: Arc<str> = name.into();
    results.sections.iter_mut().for_each(|section| section.file = Some(file.clone()));
    // A note on something unread has its file already, with the line.
    for note in results.notes.iter_mut().filter(|note| note.kind() != NoteCode::Unread) {
        *note = note.about(name);
    }
    Results { name: name.to_owned(), ..results }
}
