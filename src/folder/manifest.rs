//! `manifest.json`: what a run folder was measured from, and by which rule.
//!
//! This is a stored format. Each field that a version added has a default that means what the earlier
//! versions meant, so one set of types reads them all.

use super::fingerprint::Fingerprint;
use super::shard::{Shard, Sharing};
use super::turn::Turn;
use super::version::BaseRuns;
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::jvm::Side;
use crate::model::{Changes, Entry, Environment, Identity, Nmt, Origin, Selection, Stage, StoppingRule};
use crate::policy::{By, Config, Options};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The newest version of the folder's format.
pub(crate) const VERSION: u64 = 3;

/// More sides than this could not be alive together.
const MOST_SIDES: usize = 256;

/// What tells these sides apart.
pub(crate) fn told_apart_by(sides: &[Side]) -> By {
    let are_nmt_modes = sides.iter().all(|side| side.jvm_flags == [[Nmt::FLAG, &side.label].concat()]);
    if are_nmt_modes { By::Nmt } else { By::File }
}

pub(crate) fn is_label_char(c: char) -> bool {
    c.is_alphanumeric() || "._+- ".contains(c)
}

/// Whether `LABEL.json` is a file of its own in the run folder, on any system.
pub(crate) fn is_label(label: &str) -> bool {
    label.starts_with(char::is_alphanumeric)
        && label.chars().all(is_label_char)
        && !label.eq_ignore_ascii_case("manifest")
}

/// What one start of JMH measures: a benchmark in one mode, with one value of each parameter that can
/// be chosen on a command line. Its threads are given only where `--threads` chose them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    #[serde(flatten)]
    pub id: Identity,
    /// The sides that have it, by their indices in rising order.
    #[serde(rename = "variants")]
    pub sides: Vec<usize>,
    /// Why it has no forks, if it has none for a reason. It then gets no round and gives no row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_measured: Option<Omission>,
    /// `None` unless the sides are commits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_runs: Option<BaseRuns>,
    /// Whether JMH interrupted an iteration of it at its time-out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_interrupted: bool,
    /// Each side on which a probe of it ran into a change, with the name of that method or class.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<(usize, String)>,
    /// Why it may be affected although no probe showed that, as a clause that follows "because".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// The stage that it has come to. One that is being confirmed keeps the forks of its screen.
    #[serde(default, skip_serializing_if = "Stage::is_own")]
    pub stage: Stage,
    /// The most seconds that a confirming fork took to become steady, where one was watched for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds_to_warm_up: Option<u32>,
}

/// Why a case of the plan was not measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Omission {
    /// The run was stopped before it came to the case. The gate cannot pass, and resuming measures it.
    NotReached,
    /// It runs none of the code in which the sides differ.
    Unaffected,
    /// Another shard measures it.
    OtherShard,
}

impl Case {
    pub fn is_unaffected(&self) -> bool {
        self.not_measured == Some(Omission::Unaffected)
    }

    /// Whether the run is to measure it, be that done or not.
    pub fn is_selected(&self) -> bool {
        matches!(self.not_measured, None | Some(Omission::NotReached))
    }

    pub fn needs_probing(&self) -> bool {
        self.is_selected() && self.reached.is_empty() && self.doubt.is_none()
    }

    /// Whether `result` is one of the results that the identity `case` stands for.
    pub fn covers(case: &Identity, result: &Identity) -> bool {
        case.mode == result.mode
            && case.benchmark == result.benchmark
            && case.threads.zip(result.threads).is_none_or(|(chosen, ran)| chosen == ran)
            && case.params.iter().all(|(name, value)| result.params.get(name) == Some(value))
    }
}

/// JMH's JSON does not record failures, so they are kept here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    #[serde(flatten)]
    pub id: Identity,
    #[serde(rename = "variant")]
    pub side: usize,
    pub vm_options: Option<String>,
    pub reason: String,
}

impl Failure {
    pub fn entry(&self) -> Entry {
        let environment = Environment { vm_options: self.vm_options.clone(), ..Environment::default() };
        Entry {
            failure: Some(self.reason.clone()),
            environment: Some(Arc::new(environment)),
            ..Entry::new(self.id.clone(), Origin::Log, 0)
        }
    }
}

/// A case that cannot take the turns that the run asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fallback {
    /// An index into the cases.
    pub case: usize,
    pub turn: Turn,
    /// A clause that follows "because".
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    #[serde(rename = "jmhstat_run")]
    pub version: u64,
    #[serde(rename = "variants")]
    pub sides: Vec<Side>,
    pub baseline: String,
    pub jmh_args: Vec<String>,
    /// Empty before version 3.
    #[serde(default)]
    pub fingerprint: Fingerprint,
    /// The metrics that `--memory` added.
    #[serde(default)]
    pub memory_metrics: Vec<String>,
    #[serde(default = "Turn::of_version_1")]
    pub turn: Turn,
    /// Whether all sides were given one blackhole mode, because JMH would have chosen different ones.
    #[serde(default)]
    pub has_common_blackhole: bool,
    pub stopping: StoppingRule,
    pub options: Config,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Sharing>,
    /// All of the suite's, even in a shard.
    pub cases: Vec<Case>,
    /// `None` unless every case has been found to be affected or not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// Of several for one case, the last holds.
    #[serde(default)]
    pub fallbacks: Vec<Fallback>,
    pub failures: Vec<Failure>,
    pub finished: bool,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            jmhstat_run: u64,
        }
        // A later version may not fit these types at all, so its number is read first.
        let version = serde_json::from_str::<Versioned>(text).map_err(damaged)?.jmhstat_run;
        if version > VERSION {
            return Err(Error::usage(format!(
                "is of version {version}, and this jmhstat reads up to {VERSION}; upgrade it"
            )));
        }
        let manifest: Self = serde_json::from_str(text).map_err(damaged)?;
        if !manifest.is_sound() {
            return Err(Error::malformed(
                1,
                "the manifest is damaged: its variants or its stopping rule are invalid",
            ));
        }
        Ok(manifest)
    }

    /// Whether every index points somewhere, and no label could lead out of the folder.
    fn is_sound(&self) -> bool {
        let of_cases = self.cases.iter().flat_map(|case| &case.sides);
        let mut side_indices = of_cases.chain(self.failures.iter().map(|failure| &failure.side));
        let mut labels = self.sides.iter().flat_map(|side| side.condition.iter().chain([&side.label]));
        let limits = self.stopping.limits();
        side_indices.all(|&index| index < self.sides.len())
            && self.sides.len() <= MOST_SIDES
            && self.cases.iter().all(|case| case.sides.is_sorted_by(|earlier, later| earlier < later))
            && self.fallbacks.iter().all(|fallback| fallback.case < self.cases.len())
            && labels.all(|label| is_label(label))
            && limits[0] >= StoppingRule::FEWEST_FORKS
            && limits.is_sorted_by(|earlier, later| earlier < later)
            && self.stopping.comparisons > 0
            && self.shard.as_ref().is_none_or(|sharing| sharing.shard.is_valid())
    }

    /// The indices of the cases that are neither unaffected nor another shard's.
    pub fn selected_cases(&self) -> impl Iterator<Item = usize> {
        (0..self.cases.len()).filter(|&case| self.cases[case].is_selected())
    }

    /// Its place, if other shards have a part of the suite.
    pub fn one_of_several(&self) -> Option<Shard> {
        self.shard.as_ref().map(|sharing| sharing.shard).filter(|shard| shard.count > 1)
    }

    pub fn selection(&self) -> Option<Selection> {
        let unaffected = self.cases.iter().filter(|case| case.is_unaffected()).map(|case| case.id.clone());
        let selected = self.selected_cases().count();
        // A shard to which no case fell has had no reason to compare the sides' classes.
        let is_idle_shard = self.shard.is_some() && selected == 0;
        let changes = self.changes.clone().or_else(|| is_idle_shard.then(Changes::default))?;
        Some(Selection { changes, selected, unaffected: unaffected.collect() })
    }

    /// The variants' labels, each once.
    pub fn labels(&self) -> OrderedSet<&str> {
        self.sides.iter().map(|side| side.label.as_str()).collect()
    }

    /// `options`, with the run's variants, baseline and metrics of memory wherever it has none.
    pub fn complete(&self, mut options: Options) -> Options {
        options.metrics.extend(self.memory_metrics.iter().cloned());
        let by = told_apart_by(&self.sides);
        if options.by.as_ref().is_some_and(|chosen| *chosen != by && *chosen != By::File) {
            return options;
        }
        Options { by: Some(by), baseline: options.baseline.or(Some(self.baseline.clone())), ..options }
    }
}

fn damaged(cause: serde_json::Error) -> Error {
    Error::malformed(cause.line() as u64, format!("the manifest is damaged: {cause}"))
}
