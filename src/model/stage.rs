//! How long the forks are that a run gives a case.

use serde::{Deserialize, Serialize};

/// A case of a large suite is screened first, and is confirmed only if it looks slower. A fork belongs to
/// one stage, and those of two stages are never judged together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// Forks of the benchmark's own lengths.
    #[default]
    Own,
    /// Forks of about a second. They may clear a row or raise a doubt, and never call a regression.
    Screen,
    /// Forks of the benchmark's own lengths, but of at most half a minute.
    Confirm,
}

impl Stage {
    /// The most rounds of a screen, unless the limit on forks is lower.
    const MOST_ROUNDS_OF_A_SCREEN: usize = 10;

    pub fn is_own(&self) -> bool {
        *self == Self::Own
    }

    pub fn most_rounds(self, max_forks: usize) -> usize {
        if self == Self::Screen { max_forks.min(Self::MOST_ROUNDS_OF_A_SCREEN) } else { max_forks }
    }
}
