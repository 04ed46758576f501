//! The rule by which a run decides that it has measured a benchmark enough.
//!
//! Looking at a result after every round, and stopping when it is significant, would raise far more
//! false alarms than one test at the end. So the rule gives each look a share of the significance
//! level. The results of a run carry the limits that it had, since those decide the shares.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoppingRule {
    /// The most forks a side.
    pub max_forks: usize,
    /// How many rows share the significance level.
    pub comparisons: usize,
    /// What `max_forks` was before each time that the user raised it, the oldest first.
    #[serde(default)]
    pub earlier_limits: Vec<usize>,
    /// The rounds that spend most of α, where a time limit or a screen made those fewer than the first limit on forks.
    #[serde(default)]
    pub rounds_in_time: Option<usize>,
    /// Whether the run also went on until the growth between JDKs was settled.
    #[serde(default)]
    pub watches_growth: bool,
    /// The folders of the runs that the results are from. Forks are paired only between inputs with equal
    /// rules, and so never between two runs.
    #[serde(skip)]
    pub runs: Vec<PathBuf>,
}

impl StoppingRule {
    /// The lowest limit that leaves room for a verdict.
    pub const FEWEST_FORKS: usize = 3;

    /// The first round after which there is a test.
    pub const FIRST_LOOK: usize = 2;

    /// The rule for the results of two runs together. Where they `repeat` a benchmark, its rounds add up.
    pub fn joined(self, other: Self, repeat: bool) -> Self {
        let comparisons = self.comparisons.saturating_add(other.comparisons);
        let runs = [&self.runs[..], &other.runs].concat();
        let both_limits = self.max_forks.saturating_add(other.max_forks);
        let longer = std::cmp::max_by_key(self, other, |rule| rule.max_forks);
        Self { max_forks: if repeat { both_limits } else { longer.max_forks }, comparisons, runs, ..longer }
    }

    /// Every limit that the run has had, in order.
    pub fn limits(&self) -> Vec<usize> {
        [&self.earlier_limits[..], &[self.max_forks]].concat()
    }
}
