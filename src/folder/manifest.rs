//! `manifest.json`: what a run folder was measured from, and by which rule.
//!
//! This is a stored format. Version 2 only adds fields, and each has a default that means what version 1
//! meant, so one set of types reads both.

use super::turn::Turn;
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Entry, Environment, Identity, Nmt, Origin, StoppingRule};
use crate::policy::{By, Config, Options};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// The newest version of the folder's format.
pub(crate) const VERSION: u64 = 2;

/// A variant as it is run: under one condition, with its jar, its Java and its flags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variant {
    pub label: String,
    /// The label of its JDK, where every variant is run on several.
    #[serde(default)]
    pub condition: Option<String>,
    pub jar: PathBuf,
    pub jar_sha256: String,
    /// Of whatever the jar's `Class-Path` names, if it names anything.
    #[serde(default)]
    pub class_path_sha256: Option<String>,
    /// `None` for the `java` on the path.
    pub java: Option<PathBuf>,
    /// What `java -version` says.
    pub java_version: String,
    /// Of the JVM itself, and of any agents that the variant's flags load.
    #[serde(default)]
    pub runtime_sha256: Option<String>,
    pub jvm_args: Vec<String>,
}

impl Variant {
    /// What its files in the folder are called, before their extensions.
    pub fn file_stem(&self) -> String {
        match &self.condition {
            Some(condition) => format!("{}@{condition}", self.label),
            None => self.label.clone(),
        }
    }
}

/// What tells these variants apart.
pub(crate) fn told_apart_by(variants: &[Variant]) -> By {
    let are_nmt_modes =
        variants.iter().all(|variant| variant.jvm_args == [[Nmt::FLAG, &variant.label].concat()]);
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
    /// The variants whose jars have it, by index.
    pub variants: Vec<usize>,
}

impl Case {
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
    pub variant: usize,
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
    pub variants: Vec<Variant>,
    pub baseline: String,
    pub jmh_args: Vec<String>,
    /// A checksum of the environment variables that give every JVM options, if any was set. Their values
    /// can hold passwords.
    #[serde(default)]
    pub java_options_sha256: Option<String>,
    /// The metrics that `--memory` added.
    #[serde(default)]
    pub memory_metrics: Vec<String>,
    #[serde(default = "Turn::of_version_1")]
    pub turn: Turn,
    pub stopping: StoppingRule,
    pub options: Config,
    pub cases: Vec<Case>,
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
        let of_cases = self.cases.iter().flat_map(|case| &case.variants);
        let mut variant_indices = of_cases.chain(self.failures.iter().map(|failure| &failure.variant));
        let mut labels =
            self.variants.iter().flat_map(|variant| variant.condition.iter().chain([&variant.label]));
        let limits = self.stopping.limits();
        variant_indices.all(|&index| index < self.variants.len())
            && self.fallbacks.iter().all(|fallback| fallback.case < self.cases.len())
            && labels.all(|label| is_label(label))
            && limits[0] >= StoppingRule::FEWEST_FORKS
            && limits.is_sorted_by(|earlier, later| earlier < later)
            && self.stopping.comparisons > 0
    }

    /// The variants' labels, each once.
    pub fn labels(&self) -> OrderedSet<&str> {
        self.variants.iter().map(|variant| variant.label.as_str()).collect()
    }

    /// `options`, with the run's variants, baseline and metrics of memory wherever it has none.
    pub fn complete(&self, mut options: Options) -> Options {
        options.metrics.extend(self.memory_metrics.iter().cloned());
        let by = told_apart_by(&self.variants);
        if options.by.as_ref().is_some_and(|chosen| *chosen != by && *chosen != By::File) {
            return options;
        }
        Options { by: Some(by), baseline: options.baseline.or(Some(self.baseline.clone())), ..options }
    }
}

fn damaged(cause: serde_json::Error) -> Error {
    Error::malformed(cause.line() as u64, format!("the manifest is damaged: {cause}"))
}
