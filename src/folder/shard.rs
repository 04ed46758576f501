//! One of several runs that share a suite between them, each on a machine of its own.
//!
//! The sorted names of all the cases are dealt out in turn before any is probed, so no build or probe decides
//! which shard owns a case, and a shard may find nothing to measure. Each of N shards spends α/N.

use super::fingerprint::Fingerprint;
use serde::{Deserialize, Serialize};
use std::fmt;

/// More than any CI system runs side by side.
const MOST_SHARDS: usize = 1000;

/// `2/8` is the second of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What a shard's folder says of its place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sharing {
    #[serde(flatten)]
    pub shard: Shard,
    /// What all the shards must have in common. Their builds and JDKs are no part of it, since two runners may differ.
    pub suite: Fingerprint,
}

impl Shard {
    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MOST_SHARDS
    }

    /// Whether the case at this place in the sorted list of all cases is this shard's. Neighbours go to different
    /// shards, since a change tends to reach all the parameters of a benchmark.
    pub fn owns(self, place: usize) -> bool {
        place % self.count == self.index - 1
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "shard {}/{}", self.index, self.count)
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard
            .filter(|shard| shard.is_valid())
            .ok_or_else(|| format!("write I/N, such as 2/8, with I from 1 to N and N at most {MOST_SHARDS}"))
    }
}
