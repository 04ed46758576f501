//! Where a benchmark's time or allocation goes, and where it moved between two sides.
//!
//! A profile holds only shares of samples, and a share can fall while the time behind it holds. Two
//! profiles are therefore compared in cost per operation, in these steps:
//!
//! 1. `summary` puts together the forks that one profiler saw on one side, and `pair` matches the sides.
//! 2. `blame` gives each stack to the innermost method that is the user's own.
//! 3. `shares` lists each such method's share on both sides, and how certain that is.
//! 4. `scale` finds how much the whole grew, from the methods that did not change.
//! 5. `difference` turns shares into costs, and picks the few methods that are causes.
//!
//! `compare` asks for an [`Explanation`] of one row. The command `profile` asks for a `Survey` of all
//! that its inputs hold. `files` reads the profiles that lie in files of their own.

mod blame;
mod cause_json;
mod difference;
mod explanation;
#[cfg(feature = "cli")]
pub(crate) mod files;
mod flames;
mod level;
mod pair;
mod scale;
mod shares;
mod shift;
mod summary;
#[cfg(feature = "cli")]
mod survey;

pub(crate) use difference::Difference;
pub(crate) use explanation::Explanation;
pub(crate) use flames::{Flame, FlameGraph, FlameKind};
pub(crate) use shift::Shift;
#[cfg(feature = "cli")]
pub(crate) use {
    level::{allocated_bytes, time_per_op},
    pair::Side,
    summary::{Hot, Summary},
    survey::{Moved, Profiled, Regressions, Survey},
};
