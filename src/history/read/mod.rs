//! Reads a history from the command's inputs.
//!
//! First the runs are found among the [files] and put in [order], which takes only their [names] and the
//! dates in a [`data.js`](data_js). Then they are read a few at a time, and their [results] go into a [ledger].
//! Last, they are sorted into the [jobs] that measured them, and each job's become a [table] of series. A run
//! that cannot be read does not stop the others: it is noted, and stays in the list.

mod builder;
mod data_js;
mod dates;
mod files;
mod jobs;
mod ledger;
mod names;
mod order;
mod results;
mod table;

pub(super) use names::is_hash;
pub(super) use results::{open, with_variants_as_parameters};

use super::{History, HistoryRun, Order};
use crate::error::{Error, ErrorKind, Result};
use crate::group::OrderedSet;
use crate::model::{Note, Results, SCORE, words};
use crate::parallel;
use crate::read::Reader;
use builder::HistoryBuilder;
use data_js::DataFile;
use ledger::Observation;
use order::RunList;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many runs are held in memory at once.
const BATCH: usize = 8;

/// The most runs, benchmarks and values that a history may have. A benchmark counts as having a value in each
/// run of its job. Within these, it needs less than a gigabyte.
const MOST_RUNS: usize = 100_000;
const MOST_SERIES: usize = 40_000;
const MOST_VALUES: usize = 5_000_000;

/// The largest JSON that is held in memory whole: a `data.js`, or what `record` keeps word for word.
const LARGEST_JSON: u64 = 250 << 20;

/// How many bytes at the start of a file are enough to recognise it.
const OPENING: u64 = 4096;

const STDIN: &str = "stdin";

/// The inputs, sorted by kind.
#[derive(Default)]
struct Inputs {
    data_files: Vec<DataFile>,
    /// Files and directories that each hold one run.
    paths: Vec<PathBuf>,
    /// The directories in which some of those were found.
    directories: Vec<PathBuf>,
    /// A run that came through a pipe.
    piped: Option<Results>,
}

/// One run of one suite, before it is read.
struct RunSource<'a> {
    run: HistoryRun,
    /// The same for runs whose order is unknown.
    rank: usize,
    suite: Option<String>,
    /// The job that its name tells of, or nothing.
    job: String,
    content: Content<'a>,
}

enum Content<'a> {
    Files(Vec<PathBuf>),
    Piped(&'a Results),
    DataJs(data_js::RecordedEntry<'a>),
}

enum Contents<'a> {
    Results(results::Observed),
    DataJs(Vec<(data_js::Spelling<'a>, Observation)>),
}

/// Reads the score of every benchmark, and those of its secondary `metrics`. If any `suites` are named,
/// the others are left out.
pub(crate) fn read(arguments: &[PathBuf], metrics: &[String], suites: &[String]) -> Result<History> {
    let metrics: OrderedSet<&str> = [SCORE].into_iter().chain(metrics.iter().map(String::as_str)).collect();
    let metrics: Vec<Arc<str>> = metrics.into_iter().map(Arc::from).collect();
    let mut inputs = Inputs::default();
    arguments.iter().try_for_each(|argument| inputs.add(argument))?;

    let mut notes = Vec::new();
    let listing = inputs.listing(suites, &mut notes)?;
    let mut builder = HistoryBuilder::new(notes, listing.doubts);
    for batch in listing.sources.chunks(BATCH) {
        let contents = parallel::map(batch.iter().collect(), |source| source.content.read(&metrics));
        batch.iter().zip(contents).try_for_each(|(source, contents)| builder.add(source, contents))?;
    }
    for source in &listing.unplaced {
        builder.add_unplaced(source, source.content.read(&metrics));
    }
    builder.finish(listing.order, arguments)
}

fn too_many(limit: usize, what: &str) -> Error {
    let cause = format!("the history has more {what} than the limit of {limit}; give a part of it");
    Error::new(ErrorKind::Malformed, cause)
}

/// The first bytes of `source`, by which its kind is told.
pub(super) fn opening(name: &str, source: &mut dyn Read) -> Result<Vec<u8>> {
    let mut opening = Vec::new();
    source.take(OPENING).read_to_end(&mut opening).map_err(Error::io(name.as_ref()))?;
    Ok(opening)
}

/// All of `source`, which is JSON.
pub(super) fn whole_json(name: &str, source: impl Read) -> Result<Vec<u8>> {
    // Reserving touches no memory, and spares the copies of a growing buffer.
    let mut bytes = Vec::with_capacity(LARGEST_JSON as usize + 1);
    source.take(LARGEST_JSON + 1).read_to_end(&mut bytes).map_err(Error::io(name.as_ref()))?;
    if bytes.len() as u64 > LARGEST_JSON {
        let cause = format!("is larger than the limit of {} MiB", LARGEST_JSON >> 20);
        return Err(Error::new(ErrorKind::Malformed, cause).in_file(name));
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}

impl Inputs {
    fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            return self.add_stream(STDIN, &mut std::io::stdin(), None);
        }
        let metadata = path.metadata().map_err(Error::io(path))?;
        if metadata.is_dir() {
            return self.add_directory(path);
        }
        let mut file = File::open(path).map_err(Error::io(path))?;
        self.add_stream(&path.display().to_string(), &mut file, metadata.is_file().then_some(path))
    }

    fn add_directory(&mut self, path: &Path) -> Result<()> {
        if results::is_run_folder(path) {
            self.paths.push(path.to_owned());
            return Ok(());
        }
        self.directories.push(path.to_owned());
        for entry in files::entries(path)? {
            if entry.ends_with(data_js::FILE_NAME) { self.add(&entry)? } else { self.paths.push(entry) }
        }
        Ok(())
    }

    /// `path` is where it can be read again, unless it is a pipe.
    fn add_stream(&mut self, name: &str, source: &mut dyn Read, path: Option<&Path>) -> Result<()> {
        let opening = opening(name, source)?;
        let source = opening.as_slice().chain(source);
        if data_js::opens_with(&opening) {
            self.data_files.push(DataFile::read(name, source)?);
        } else if let Some(path) = path {
            self.paths.push(path.to_owned());
        } else if self.piped.replace(Reader::new().without_profiles().read(name, source)?).is_some() {
            return Err(Error::usage("only one run can come through a pipe, and it is taken for the latest"));
        }
        Ok(())
    }

    /// Every run, in order.
    fn listing(&self, wanted_suites: &[String], notes: &mut Vec<Note>) -> Result<RunList<'_>> {
        let mut recorded = self.recorded_sources(wanted_suites)?;
        let mut listing = order::list(&self.paths, &self.directories, notes)?;
        if recorded.iter().any(|source| source.run.time.is_none()) {
            listing.order = Order::AsGiven;
        } else {
            recorded.sort_by_key(|source| source.run.time);
            if listing.sources.is_empty() {
                listing.order = Order::RecordedDates;
            }
        }
        let files = listing.sources.len();
        recorded.iter_mut().zip(files..).for_each(|(source, rank)| source.rank = rank);
        listing.sources.splice(..0, recorded);
        if listing.order == Order::DatesInNames
            && listing.sources.iter().all(|source| source.run.time.is_some())
        {
            listing.sources.sort_by_key(|source| source.run.time);
        }
        if let Some(piped) = &self.piped {
            let run = HistoryRun { label: STDIN.to_owned(), ..HistoryRun::default() };
            let content = Content::Piped(piped);
            listing.sources.push(RunSource {
                run,
                rank: usize::MAX,
                suite: None,
                job: String::new(),
                content,
            });
        }
        Ok(listing)
    }

    /// The runs in the `data.js` files. A lone suite gets no name, so that result files can continue it.
    fn recorded_sources(&self, wanted: &[String]) -> Result<Vec<RunSource<'_>>> {
        let mut suites = Vec::new();
        for file in &self.data_files {
            suites.extend(file.suites()?);
        }
        if suites.iter().map(|(_, runs)| runs.len()).sum::<usize>() > MOST_RUNS {
            return Err(too_many(MOST_RUNS, "runs").in_file(&self.data_files[0].name));
        }
        let names: OrderedSet<String> = suites.iter().map(|(name, _)| name.clone()).collect();
        if let Some(unknown) = wanted.iter().find(|name| !names.contains(*name)) {
            let known = if names.is_empty() {
                "only a data.js has suites".to_owned()
            } else {
                format!("there are {}", words::listed(&names, 20))
            };
            return Err(Error::usage(format!("--suite {unknown:?} is in no input; {known}")));
        }
        suites.retain(|(name, _)| wanted.is_empty() || wanted.contains(name));
        let has_several = suites.iter().any(|(name, _)| *name != suites[0].0);
        let sources = suites.into_iter().flat_map(|(name, runs)| {
            let suite = has_several.then_some(name);
            runs.into_iter().map(move |(run, entry)| RunSource {
                run,
                rank: 0,
                job: String::new(),
                suite: suite.clone(),
                content: Content::DataJs(entry),
            })
        });
        Ok(sources.collect())
    }
}

impl<'a> Content<'a> {
    fn read(&self, metrics: &[Arc<str>]) -> Result<Contents<'a>> {
        Ok(match self {
            Self::Files(paths) => Contents::Results(results::read(paths, metrics)?),
            Self::Piped(piped) => Contents::Results(results::observe(std::slice::from_ref(piped), metrics)?),
            Self::DataJs(entry) => Contents::DataJs(entry.observe()?),
        })
    }
}
