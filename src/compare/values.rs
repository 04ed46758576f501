//! The small values that rows and reports are made of. They use nothing else of this module.

use crate::model::{Identity, Nmt};
use crate::pairing::Case;
use serde::Serialize;
use std::sync::Arc;

/// What the data say of one benchmark in one variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The benchmark threw, or its VM died or was cut off, on either side.
    Failed,
    /// Significantly worse, and by more than the limit.
    Regressed,
    /// Only the base has a result.
    Missing,
    /// Worse by more than the limit, and significant only by a weaker test: measure more forks.
    Suspect,
    /// Significantly better, and by more than the threshold.
    Improved,
    /// A side has no usable error, or the metric is only shown.
    Untested,
    /// Only the candidate has a result.
    Added,
    /// The data cannot rule out an overhead above the limit.
    Inconclusive,
    /// The whole interval is within the limit.
    Ok,
    /// A run stopped measuring because it looks fine, although its interval does not end below the limit.
    Cleared,
}

impl Verdict {
    /// The verdict's name, as in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// An estimate with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The best estimate. As an overhead it is a fraction, and positive is always worse.
    pub estimate: f64,
    /// The lower end; `None` where there was no test.
    pub low: Option<f64>,
    /// The upper end; `None` where there was no test.
    pub high: Option<f64>,
}

/// A test, with its p adjusted for the other rows.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Significance {
    pub t: f64,
    pub df: f64,
    pub p: f64,
    pub p_adjusted: f64,
}

/// Which ratio an overhead is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Basis {
    /// That of the two sides' means.
    Mean,
    /// That of a typical pair of short turns, which leaves out rare stalls along with the machine's noise.
    Typical,
}

/// The case that a row is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Subject {
    #[serde(flatten)]
    pub id: Identity,
    pub nmt: Option<Nmt>,
    pub setup: Option<String>,
    pub condition: Option<Arc<str>>,
}

impl Subject {
    pub(super) fn of(case: &Case<'_>) -> Self {
        Self {
            id: case.id.clone(),
            nmt: case.nmt,
            setup: case.setup.clone(),
            condition: case.condition.clone(),
        }
    }
}

/// Less than this many bytes an operation is the noise of JMH's own harness.
pub(super) const HARNESS_NOISE: f64 = 1.0;

/// How the bytes that an operation allocates differ between a base and its candidate.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct AllocationChange {
    pub base: f64,
    pub candidate: f64,
    /// `None` where one side allocates nothing, so that a percentage would say nothing.
    pub overhead: Option<Interval>,
}
