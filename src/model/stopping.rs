//! The rule by which a run decides that it has measured a benchmark enough.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoppingRule {
    pub max_forks: usize,
}
