//! Reads the inputs that the command line names, side by side.

use crate::error::{Error, Result};
use crate::folder::{RunFolder, shards};
use crate::model::Results;
use crate::parallel;
use crate::policy::{Config, Options};
use crate::profile::files;
use crate::read::Reader;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A read that takes longer shows its progress.
const PATIENCE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct Inputs {
    pub all: Vec<Results>,
    /// The runs' folders among them, each of which gave an input for each variant.
    runs: Vec<RunFolder>,
    /// How many were named.
    named: usize,
}

/// The inputs of `--against`.
pub(super) fn earlier(config: &Config) -> Result<Inputs> {
    let paths: Vec<PathBuf> =
        config.against.iter().flat_map(|list| &list.0).map(|path| path.value.clone().into()).collect();
    let inputs = Inputs::read(&paths, false)?;
    inputs.only_run()?;
    Ok(inputs)
}

/// Splits `LABEL=PATH`, unless the whole is the name of a file.
pub(super) fn labelled(argument: &Path) -> (Option<String>, PathBuf) {
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((label, path)) if !label.is_empty() && !argument.exists() => {
            (Some(label.to_owned()), path.into())
        }
        _ => (None, argument.to_owned()),
    }
}

fn labelled_run(label: &str) -> Error {
    Error::usage(format!(
        "{label} is a run's folder, whose variants have labels of their own; give it without a label, and choose the base with --baseline"
    ))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn results_of(folder: &RunFolder, with_profiles: bool) -> Result<Vec<Results>> {
    if with_profiles { folder.inputs_with_profiles() } else { folder.inputs(false) }
}

impl Inputs {
    pub fn of_run(folder: RunFolder, with_profiles: bool) -> Result<Self> {
        Ok(Self { all: results_of(&folder, with_profiles)?, runs: vec![folder], named: 1 })
    }

    pub fn read(arguments: &[PathBuf], with_profiles: bool) -> Result<Self> {
        let (labels, paths): (Vec<Option<String>>, Vec<PathBuf>) =
            arguments.iter().map(|argument| labelled(argument)).unzip();
        if paths.iter().filter(|path| is_stdin(path)).count() > 1 {
            return Err(Error::usage("standard input can be read only once"));
        }
        if let Some((first, all)) = shards::merge(&paths, |folder| results_of(folder, with_profiles))? {
            if let Some(label) = labels.into_iter().flatten().next() {
                return Err(labelled_run(&label));
            }
            return Ok(Self { all, runs: vec![first], named: 1 });
        }
        let reader = if with_profiles { Reader::new() } else { Reader::new().without_profiles() };
        let read = |path: &PathBuf| match RunFolder::find(path)? {
            Some(folder) => Self::of_run(folder, with_profiles),
            None => {
                let results = if is_stdin(path) {
                    reader.read("stdin", std::io::stdin().lock())
                } else {
                    reader.open(path)
                };
                let results = if with_profiles { files::complete(results, path) } else { results };
                Ok(Self { all: vec![results?], runs: Vec::new(), named: 1 })
            }
        };
        let mut inputs = Self::default();
        for (label, one) in labels
            .into_iter()
            .zip(with_progress(&reader, &paths, || parallel::map(paths.iter().collect(), read)))
        {
            inputs.add(label, one?)?;
        }
        files::assign(&mut inputs.all)?;
        Ok(inputs)
    }

    fn add(&mut self, label: Option<String>, other: Self) -> Result<()> {
        self.named += 1;
        let Some(label) = label else {
            self.all.extend(other.all);
            self.runs.extend(other.runs);
            return Ok(());
        };
        if !other.runs.is_empty() {
            return Err(labelled_run(&label));
        }
        for results in other.all {
            match self.all.iter_mut().find(|known| known.labelled && known.name == label) {
                Some(known) => known.merge(results),
                None => self.all.push(results.labelled(&label)),
            }
        }
        Ok(())
    }

    /// The run's folder, if that is the input. It cannot be compared beside others.
    pub fn only_run(&self) -> Result<Option<&RunFolder>> {
        if self.named > 1 && !self.runs.is_empty() {
            return Err(Error::usage(
                "a run's folder holds all its variants, and must be the only input; compare two runs with --against",
            ));
        }
        Ok(self.runs.first())
    }

    pub fn options(&self, config: &Config) -> Options {
        self.runs
            .iter()
            .filter(|_| self.named == 1)
            .fold(config.options(), |options, run| run.manifest.complete(options))
    }
}

fn with_progress<T>(reader: &Reader, paths: &[PathBuf], work: impl FnOnce() -> T) -> T {
    // Someone who pastes into the terminal must not have a bar drawn over the text.
    if !std::io::stderr().is_terminal()
        || (paths.iter().any(|path| is_stdin(path)) && std::io::stdin().is_terminal())
    {
        return work();
    }
    let size: Option<u64> = paths
        .iter()
        .map(|path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()))
        .sum();
    let (done, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let template =
                if size.is_some() { "reading {bar:30} {bytes} of {total_bytes}" } else { "reading {bytes}" };
            let style = ProgressStyle::with_template(template).expect("a valid template");
            let bar =
                ProgressBar::new(size.unwrap_or(0)).with_style(style).with_finish(ProgressFinish::AndClear);
            while waiting.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(reader.progress.load(Ordering::Relaxed));
            }
        });
        let _done = done;
        work()
    })
}
