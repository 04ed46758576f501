//! What a command asks to have measured.

use super::lengths::Lengths;
use crate::error::{Error, Result};
use crate::folder::{BenchmarkVersions, Shard, Turn, told_apart_by};
use crate::jmh::Arguments;
use crate::jvm::{EditedFiles, Side};
use crate::model::Identity;
use crate::policy::By;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// The variants under each condition in turn.
    pub sides: Vec<Side>,
    /// Where the sides are two commits, which benchmarks the base runs.
    pub versions: Option<BenchmarkVersions>,
    /// Where the sides are two commits, the files in which they differ.
    pub edited: EditedFiles,
    /// Where the sides are two commits, what names them and any uncommitted files on every machine.
    pub sources: Option<String>,
    pub shard: Option<Shard>,
    pub lengths: Lengths,
    /// Whether the first row that fails ends the run.
    pub fails_fast: bool,
    /// Whether even the cases that run none of the change are measured.
    pub measures_all: bool,
    /// Each benchmark is run with each of these numbers of threads. Empty for its own number.
    pub threads: Vec<u32>,
    pub memory: bool,
    /// Whether the regressions will be profiled afterwards.
    pub explains: bool,
    /// Where these two are not given, a folder that is resumed keeps its own.
    pub max_forks: Option<usize>,
    pub turn: Option<Turn>,
    pub jmh_args: Vec<String>,
    /// Measures only the cases that give these results. It is then no error if a side has none of them.
    pub only: Option<Vec<Identity>>,
    /// The files that reports will be written to, which must not be among the folder's own.
    pub reports: Vec<PathBuf>,
}

impl Request {
    pub(super) const DEFAULT_MAX_FORKS: usize = 30;

    /// Short beside the seconds in which a shared machine changes speed, and long beside a switch of forks.
    /// Only Linux shows enough of what a fork does to tell whether turns are sound for it.
    pub(super) const DEFAULT_TURN: Turn =
        if cfg!(target_os = "linux") { Turn::Time(Duration::from_millis(25)) } else { Turn::Fork };

    /// The lengths that are asked for. Whoever gives lengths of their own wants those, and so does whoever is after
    /// the figures themselves: those of NMT, of memory, or of an overhead's `growth`.
    pub(super) fn lengths(&self, arguments: &Arguments, growth: bool) -> Result<Lengths> {
        let wants_figures = growth || self.memory || told_apart_by(&self.sides) == By::Nmt;
        match self.lengths {
            Lengths::Auto if wants_figures || arguments.have_lengths() => Ok(Lengths::Own),
            Lengths::Screen if growth => Err(Error::usage(
                "short forks cannot show whether an overhead grew, so --lengths screen cannot be used with --against or --fail-on growth",
            )),
            lengths => Ok(lengths),
        }
    }

    /// Refuses what cannot be done together, or on this system.
    pub(super) fn check(&self, arguments: &Arguments) -> Result<()> {
        if !self.threads.is_empty() && arguments.value_of("t").or(arguments.value_of("tg")).is_some() {
            return Err(Error::usage(
                "--threads sets the number of threads, so JMH's -t and -tg cannot be used with it",
            ));
        } else if self.memory && !cfg!(target_os = "linux") {
            return Err(Error::usage(
                "--memory reads a fork's peak resident size from /proc, so it needs Linux",
            ));
        }
        Ok(())
    }
}
