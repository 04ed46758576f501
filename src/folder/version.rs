//! Whether the two sides of a case ran the same benchmark, where the sides are commits.

use serde::{Deserialize, Serialize};

/// Which version of a benchmark the base runs. The candidate always runs its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BaseRuns {
    /// Its own, which the change did not touch.
    TheSame,
    /// The candidate's, which was copied into its checkout.
    ACopy,
    /// Its own, which is not the candidate's.
    Another,
}

/// What the base runs of each class or benchmark that the change touched, by its full name.
#[derive(Clone, Debug, Default)]
pub(crate) struct BenchmarkVersions(pub std::collections::BTreeMap<String, BaseRuns>);

impl BenchmarkVersions {
    /// What is said of the benchmark itself, or else of the innermost class around it.
    pub fn of(&self, benchmark: &str) -> BaseRuns {
        let mut names = std::iter::successors(Some(benchmark), |name| Some(name.rsplit_once('.')?.0));
        names.find_map(|name| self.0.get(name).copied()).unwrap_or(BaseRuns::TheSame)
    }
}
