//! The rule by which a run decides that it has measured a benchmark enough.
//!
//! Looking at a result after every round, and stopping when it is significant, would raise far more
//! false alarms than one test at the end. So the rule gives each look a share of the significance
//! level. The results of a run carry their rule with them, since only that rule can judge them.

use serde::{Deserialize, Serialize};

/// A stored run keeps the verdicts of the version that it was measured under, so none is ever changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RuleVersion {
    /// The rule of run folders of version 1, which do not name it.
    #[default]
    #[serde(rename = "1")]
    First,
    #[serde(rename = "2")]
    Second,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoppingRule {
    /// The most forks a side.
    pub max_forks: usize,
    /// How many rows share the significance level.
    pub comparisons: usize,
    #[serde(default)]
    pub version: RuleVersion,
    /// What `max_forks` was before each time that the user raised it, the oldest first.
    #[serde(default)]
    pub earlier_limits: Vec<usize>,
    /// Whether the run also went on until the growth between JDKs was settled.
    #[serde(default)]
    pub watches_growth: bool,
}

impl StoppingRule {
    /// The lowest limit that leaves room for a verdict under every version.
    pub const FEWEST_FORKS: usize = 3;

    /// The first round after which there is a test.
    pub fn first_look(&self) -> usize {
        match self.version {
            RuleVersion::First => 3,
            RuleVersion::Second => 2,
        }
    }

    /// Every limit that the run has had, in order.
    pub fn limits(&self) -> Vec<usize> {
        [&self.earlier_limits[..], &[self.max_forks]].concat()
    }
}
