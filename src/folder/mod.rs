//! The folder that a run leaves: how it is laid out, read and written.
//!
//! It holds a [manifest], and for each side JMH's JSON with one record for each fork, and JMH's log.
//! It holds no verdict. Those follow from the [forks] and the stopping rule whenever they are wanted,
//! so a run can be resumed, and judged again anywhere. Nothing here starts a JVM.

#[cfg(feature = "cli")]
pub(crate) mod causes;
mod fingerprint;
mod forks;
mod manifest;
mod notes;
#[cfg(feature = "cli")]
mod search;
mod shard;
#[cfg(feature = "cli")]
pub(crate) mod shards;
mod turn;
mod version;
#[cfg(feature = "cli")]
mod writer;

pub(crate) use forks::Forks;
pub(crate) use manifest::{Manifest, Omission};
#[cfg(feature = "cli")]
pub(crate) use {
    fingerprint::{Aspect, Fingerprint},
    manifest::{Case, Failure, Fallback, VERSION, is_label, is_label_char, told_apart_by},
    shard::{Shard, Sharing},
    turn::Turn,
    version::{BaseRuns, BenchmarkVersions},
    writer::{Destination, FinishedFork, FolderWriter},
};

use crate::compare::{Report, compare};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedMap, group_by};
use crate::model::{Entry, Results, Stage};
use crate::policy::Options;
use crate::read::{RUN_KEY, RUN_MANIFEST, Reader};
use forks::CaseIndex;
use std::io::Read;
use std::path::{Path, PathBuf};

const LOGS: &str = "logs";

/// Where the short forks of a screen are kept, apart from those that can fail the gate.
const SCREEN: &str = "screen";

/// The largest manifest, in MiB. That is room for some 50,000 cases.
const LARGEST_MANIFEST: u64 = 16;

/// The folder that `jmhstat run` measured into.
///
/// ```
/// let run = jmhstat::RunFolder::open("tests/fixtures/run-1")?;
/// assert!(!run.report()?.passed());
///
/// // The same forks, judged by other options.
/// let lenient = jmhstat::compare(&run.results()?, &run.options().budget("b", 20.0))?;
/// assert!(!lenient.comparisons()[0].fails());
/// # Ok::<(), jmhstat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RunFolder {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
}

impl RunFolder {
    /// Opens the run in the directory `path`. It is an error if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let cause = format!("is not the folder of a run: it has no {RUN_MANIFEST} of jmhstat's");
        Self::find(path)?.ok_or_else(|| Error::new(ErrorKind::NotJmh, cause).in_file(path.display()))
    }

    /// The options that the run was measured with.
    pub fn options(&self) -> Options {
        self.manifest.complete(self.manifest.options.options())
    }

    /// The results of each variant. They remember their rounds, so [`compare`] pairs their forks.
    /// It is an error if the run is one of several shards, since it then lacks a part of the suite.
    pub fn results(&self) -> Result<Vec<Results>> {
        self.check_is_whole()?;
        self.inputs(true)
    }

    pub(crate) fn check_is_whole(&self) -> Result<()> {
        let Some(shard) = self.manifest.one_of_several() else { return Ok(()) };
        Err(Error::usage(format!("is only {shard}; give all the shards to `jmhstat gate`"))
            .in_file(self.path.display()))
    }

    /// The verdicts on the run, by its own options.
    pub fn report(&self) -> Result<Report> {
        compare(&self.results()?, &self.options())
    }

    /// The run in the directory `path`, if it holds one.
    pub(crate) fn find(path: &Path) -> Result<Option<Self>> {
        let file = path.join(RUN_MANIFEST);
        if !file.is_file() {
            return Ok(None);
        }
        let text = String::from_utf8_lossy(&read_at_most(&file, LARGEST_MANIFEST)?).into_owned();
        // An empty one is taken for a run's, or its variants would be read as one input.
        if !text.contains(RUN_KEY) && !text.is_empty() {
            return Ok(None);
        }
        let manifest = Manifest::parse(&text).map_err(|error| error.in_file(file.display()))?;
        Ok(Some(Self { path: path.to_owned(), manifest }))
    }

    /// An input for each variant. Only the logs have profiles, and reading those takes longer.
    pub(crate) fn inputs(&self, with_profiles: bool) -> Result<Vec<Results>> {
        let forks = self.forks(with_profiles)?;
        let mut inputs = forks.inputs(forks.cases());
        let selection = self.manifest.selection();
        let needs_no_forks = selection.as_ref().is_some_and(|selection| selection.selected == 0);
        if !needs_no_forks && inputs.iter().all(|input| input.entries.is_empty()) {
            let cause = "holds no whole round, so there is nothing to report; the same `jmhstat run` command resumes it";
            return Err(Error::new(ErrorKind::Empty, cause).in_file(self.path.display()));
        }
        let run = self.path.canonicalize().map_err(Error::io(&self.path))?;
        let unreached =
            self.manifest.cases.iter().filter(|case| case.not_measured == Some(Omission::NotReached));
        inputs[0].unreached = unreached.map(|case| case.id.clone()).collect();
        let has_unreached = !inputs[0].unreached.is_empty();
        for input in &mut inputs {
            input.unfinished = !self.manifest.finished || has_unreached;
            input.stopping.iter_mut().for_each(|rule| rule.runs.push(run.clone()));
        }
        (inputs[0].notes, inputs[0].selection) = (notes::on(&self.manifest), selection.map(Box::new));
        Ok(inputs)
    }

    pub(crate) fn forks(&self, with_profiles: bool) -> Result<Forks> {
        let (mut forks, index) = (Forks::new(&self.manifest), CaseIndex::new(&self.manifest));
        for side in 0..self.manifest.sides.len() {
            let failures = self.manifest.failures.iter().filter(|failure| failure.side == side);
            // A failure counts in whichever stage its case has come to.
            let sources = [
                (Stage::Screen, entries_if_any(&self.results_file(side, Stage::Screen))?),
                (Stage::Own, self.long_forks(side, with_profiles)?),
                (Stage::Own, failures.map(manifest::Failure::entry).collect()),
            ];
            for (stage, entries) in sources {
                for entry in entries {
                    let case = index.find(side, &entry.id).ok_or_else(|| {
                        let cause = format!("{} is not among the run's benchmarks", entry.id);
                        Error::new(ErrorKind::Malformed, cause)
                            .in_file(self.results_file(side, stage).display())
                    })?;
                    match stage {
                        Stage::Screen => forks.add_to_stage(stage, case, side, [entry]),
                        _ => forks.add(case, side, [entry]),
                    }
                }
            }
        }
        // Of a finished run, what is absent was lost, and must not shrink the gate.
        if self.manifest.finished && forks.cases().any(|case| forks.rounds(case) == Some(0)) {
            let cause = "lacks results that its manifest lists";
            return Err(Error::new(ErrorKind::Malformed, cause).in_file(self.path.display()));
        }
        Ok(forks)
    }

    /// One side's forks but those of a screen, in the order in which they ran.
    fn long_forks(&self, side: usize, with_profiles: bool) -> Result<Vec<Entry>> {
        let mut entries = entries_if_any(&self.results_file(side, Stage::Own))?;
        if with_profiles && self.manifest.jmh_args.iter().any(|argument| argument.contains("-prof")) {
            let logged = entries_if_any(&self.log_file(side, Stage::Own))?;
            let mut logged: OrderedMap<_, _> = group_by(logged, |entry| entry.id.clone())
                .into_iter()
                .map(|(id, forks)| (id, forks.into_iter()))
                .collect();
            for entry in &mut entries {
                entry.profiles.extend(
                    logged
                        .get_mut(&entry.id)
                        .and_then(Iterator::next)
                        .into_iter()
                        .flat_map(|fork| fork.profiles),
                );
            }
        }
        Ok(entries)
    }

    fn results_file(&self, side: usize, stage: Stage) -> PathBuf {
        let directory = if stage == Stage::Screen { self.path.join(SCREEN) } else { self.path.clone() };
        directory.join(format!("{}.json", self.manifest.sides[side].name()))
    }

    fn log_file(&self, side: usize, stage: Stage) -> PathBuf {
        let directory = self.path.join(if stage == Stage::Screen { SCREEN } else { LOGS });
        directory.join(format!("{}.log", self.manifest.sides[side].name()))
    }
}

/// The whole of one of the folder's files, unless it has more than `limit` MiB.
fn read_at_most(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let opened = std::fs::File::open(file).map_err(Error::io(file))?;
    let size = opened.metadata().map_err(Error::io(file))?.len();
    let mut bytes = Vec::new();
    if size <= limit << 20 {
        // A device has no size, and may have no end.
        opened.take((limit << 20) + 1).read_to_end(&mut bytes).map_err(Error::io(file))?;
    }
    if size.max(bytes.len() as u64) > limit << 20 {
        let cause = format!("is larger than the limit of {limit} MiB");
        return Err(Error::new(ErrorKind::Malformed, cause).in_file(file.display()));
    }
    Ok(bytes)
}

/// A side has no files until its first fork has ended.
fn entries_if_any(file: &Path) -> Result<Vec<Entry>> {
    if file.exists() { Ok(Reader::new().open(file)?.entries) } else { Ok(Vec::new()) }
}
