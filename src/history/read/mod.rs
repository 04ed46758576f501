//! Reads a history from the command's inputs.
//!
//! First the runs are found and put in order, which takes only the [names] of [files] and the dates in
//! a [`data.js`](data_js). Then they are read a few at a time, and their [results] go into a table for
//! each suite. A run that cannot be read does not stop the others: it is noted, and stays in the list.

mod builder;
mod data_js;
mod files;
mod names;
mod results;

pub(super) use names::HASH_LENGTHS;
pub(super) use results::{open, with_variants_as_parameters};

use super::table::Observation;
use super::{History, Order, Run};
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Note, SCORE, words};
use crate::parallel;
use crate::read::Reader;
use builder::Builder;
use data_js::DataFile;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many runs are held in memory at once.
const BATCH: usize = 16;

const STDIN: &str = "stdin";

/// The inputs, sorted by kind.
#[derive(Default)]
struct Inputs {
    data_files: Vec<DataFile>,
    /// Files and directories that each hold one run.
    paths: Vec<PathBuf>,
    /// A run that came through a pipe.
    piped: Option<Vec<u8>>,
    has_directory: bool,
}

/// One run of one suite, before it is read.
struct Source<'a> {
    run: Run,
    suite: Option<String>,
    content: Content<'a>,
}

enum Content<'a> {
    Files(Vec<PathBuf>),
    Piped(&'a [u8]),
    DataJs(data_js::Entry<'a>),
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

    let mut builder = Builder::default();
    let (sources, order) = inputs.sources(suites, &mut builder.notes)?;
    for batch in sources.chunks(BATCH) {
        let contents = parallel::map(batch.iter().collect(), |source| source.content.read(&metrics));
        batch.iter().zip(contents).for_each(|(source, contents)| builder.add(source, contents));
    }
    builder.finish(order, arguments)
}

impl Inputs {
    fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            return self.add_stdin();
        }
        let metadata = path.metadata().map_err(Error::io(path))?;
        if metadata.is_dir() {
            return self.add_directory(path);
        }
        let (mut file, mut opening) = (File::open(path).map_err(Error::io(path))?, Vec::new());
        file.by_ref().take(data_js::OPENING).read_to_end(&mut opening).map_err(Error::io(path))?;
        if data_js::opens_with(&opening) {
            let whole = opening.as_slice().chain(file);
            self.data_files.push(DataFile::read(path.display().to_string(), whole, metadata.len() as usize)?);
        } else if metadata.is_file() {
            self.paths.push(path.to_owned());
        } else {
            file.read_to_end(&mut opening).map_err(Error::io(path))?;
            self.add_piped(opening)?;
        }
        Ok(())
    }

    fn add_directory(&mut self, path: &Path) -> Result<()> {
        if results::is_run_folder(path) {
            self.paths.push(path.to_owned());
            return Ok(());
        }
        self.has_directory = true;
        for entry in files::entries(path)? {
            if entry.ends_with(data_js::FILE_NAME) { self.add(&entry)? } else { self.paths.push(entry) }
        }
        Ok(())
    }

    fn add_stdin(&mut self) -> Result<()> {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map_err(Error::io(Path::new(STDIN)))?;
        if !data_js::opens_with(&bytes) {
            return self.add_piped(bytes);
        }
        self.data_files.push(DataFile::read(STDIN.to_owned(), bytes.as_slice(), bytes.len())?);
        Ok(())
    }

    fn add_piped(&mut self, bytes: Vec<u8>) -> Result<()> {
        match self.piped.replace(bytes) {
            Some(_) => {
                Err(Error::usage("only one run can come through a pipe, and it is taken for the latest"))
            }
            None => Ok(()),
        }
    }

    /// Every run, in order.
    fn sources(&self, wanted_suites: &[String], notes: &mut Vec<Note>) -> Result<(Vec<Source<'_>>, Order)> {
        let mut sources = self.recorded_sources(wanted_suites)?;
        let listed = if self.has_directory { Order::Natural } else { Order::AsGiven };
        let (saved, order_of_files) = files::runs(self.paths.clone(), listed, notes)?;
        let is_dated = sources.iter().all(|source| source.run.time.is_some());
        let order = match (saved.is_empty(), is_dated) {
            (true, true) => Order::RecordedDates,
            (_, false) => Order::AsGiven,
            (false, true) => order_of_files,
        };
        if is_dated {
            sources.sort_by_key(|source| source.run.time);
        }
        sources.extend(saved.into_iter().map(|saved| Source {
            run: saved.run,
            suite: None,
            content: Content::Files(saved.paths),
        }));
        if order == Order::DatesInNames {
            sources.sort_by_key(|source| source.run.time);
        }
        if let Some(bytes) = &self.piped {
            let run = Run { label: STDIN.to_owned(), time: None, commit: None, url: None };
            sources.push(Source { run, suite: None, content: Content::Piped(bytes) });
        }
        Ok((sources, order))
    }

    /// The runs in the `data.js` files. A lone suite gets no name, so that result files can continue it.
    fn recorded_sources(&self, wanted: &[String]) -> Result<Vec<Source<'_>>> {
        let mut suites = Vec::new();
        for file in &self.data_files {
            suites.extend(file.suites()?);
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
            runs.into_iter().map(move |(run, entry)| Source {
                run,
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
            Self::Piped(bytes) => Contents::Results(results::observe(
                vec![Reader::new().without_profiles().read(STDIN, *bytes)?],
                metrics,
            )?),
            Self::DataJs(entry) => Contents::DataJs(entry.observe()?),
        })
    }
}
