//! Where the time goes, and where it moved.
//!
//! perfasm gives shares of samples. A share can fall while the time behind it holds, so sides are
//! compared in time per operation: each share times the benchmark's score.

mod difference;
mod explanation;
mod summary;
#[cfg(feature = "cli")]
mod survey;

pub(crate) use difference::{Difference, Shift};
pub(crate) use explanation::Explanation;
#[cfg(feature = "cli")]
pub(crate) use {
    summary::{Hot, Summary},
    survey::{Moved, Profiled, Survey},
};
