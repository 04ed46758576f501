//! `manifest.json`: what a run's folder was measured from, and by which rule.

use super::schedule::Design;
use super::variants::{self, Variant, is_label};
use crate::error::{Error, Result};
use crate::model::Identity;
use crate::model::StoppingRule;
use crate::policy::{By, Config, Options};
use crate::read::RUN_KEY;
use serde::{Deserialize, Serialize};

/// The version of the folder's format.
const VERSION: u64 = 1;

/// What one start of JMH measures: a benchmark in one mode, with one value of each parameter that
/// can be chosen on a command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Case {
    #[serde(flatten)]
    pub id: Identity,
    /// The variants whose jars have it, by index.
    pub variants: Vec<usize>,
}

/// JMH's JSON does not record failures, so they are kept here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    #[serde(flatten)]
    pub id: Identity,
    pub variant: usize,
    pub vm_options: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    jmhstat_run: u64,
    pub variants: Vec<Variant>,
    pub baseline: String,
    pub jmh_args: Vec<String>,
    pub stopping: StoppingRule,
    pub options: Config,
    pub cases: Vec<Case>,
    pub failures: Vec<Failure>,
    pub finished: bool,
}

impl Manifest {
    pub fn new(
        variants: Vec<Variant>,
        baseline: String,
        jmh_args: Vec<String>,
        stopping: StoppingRule,
        options: Config,
        cases: Vec<Case>,
    ) -> Self {
        Self {
            jmhstat_run: VERSION,
            variants,
            baseline,
            jmh_args,
            stopping,
            options,
            cases,
            failures: Vec::new(),
            finished: false,
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let damaged = |cause: serde_json::Error| {
            Error::malformed(cause.line() as u64, format!("the manifest is damaged: {cause}"))
        };
        let version = serde_json::from_str::<serde_json::Value>(text).map_err(damaged)?[RUN_KEY].as_u64();
        if let Some(version) = version.filter(|&version| version > VERSION) {
            return Err(Error::usage(format!(
                "is of version {version}, and this jmhstat reads up to {VERSION}; upgrade it"
            )));
        }
        let manifest: Self = serde_json::from_str(text).map_err(damaged)?;
        let mut indices = manifest
            .cases
            .iter()
            .flat_map(|case| &case.variants)
            .chain(manifest.failures.iter().map(|failure| &failure.variant));
        let is_sound = indices.all(|&index| index < manifest.variants.len())
            && manifest.variants.iter().all(|variant| is_label(&variant.label))
            && manifest.stopping.max_forks >= StoppingRule::FEWEST_FORKS
            && manifest.stopping.comparisons > 0;
        if is_sound {
            Ok(manifest)
        } else {
            Err(Error::malformed(1, "the manifest is damaged: its variants or its stopping rule are invalid"))
        }
    }

    pub fn labels(&self) -> Vec<String> {
        self.variants.iter().map(|variant| variant.label.clone()).collect()
    }

    /// `options`, with the run's variants, baseline and stopping rule wherever it has none.
    pub fn complete(&self, options: Options) -> Options {
        let own = variants::by(&self.variants);
        match &options.by {
            // Forks are paired only across the run's own variants.
            Some(by) if *by != own && *by != By::File => options,
            _ => Options {
                by: Some(own),
                baseline: options.baseline.or(Some(self.baseline.clone())),

                ..options
            },
        }
    }

    pub fn design(&self) -> Design {
        Design {
            labels: self.labels(),
            options: Options { by: Some(By::File), ..self.complete(self.options.options()) },
            rule: self.stopping.clone(),
        }
    }

    /// What keeps forks measured under `other` from joining these, if anything does.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let differ = |field: fn(&Variant) -> &str| {
            !self.variants.iter().map(field).eq(other.variants.iter().map(field))
        };
        let both = || self.variants.iter().zip(&other.variants);
        let differences = [
            (
                "other variants",
                differ(|variant| &variant.label) || both().any(|(own, other)| own.jvm_args != other.jvm_args),
            ),
            ("another jar", differ(|variant| &variant.jar_sha256)),
            (
                "another Java",
                differ(|variant| &variant.java_version) || both().any(|(own, other)| own.java != other.java),
            ),
            ("other JMH arguments", self.jmh_args != other.jmh_args),
            ("another --max-forks", self.stopping.max_forks != other.stopping.max_forks),
            (
                "other options or benchmarks",
                self.design().options != other.design().options || self.cases != other.cases,
            ),
        ];
        differences.into_iter().find(|(_, differs)| *differs).map(|(what, _)| what)
    }
}
