//! Numbers in, numbers out. Nothing here knows of files, benchmarks or reports.
//!
//! A side of a comparison is first reduced to a [`Mean`]. Every question about two or more sides is
//! then a linear contrast of their (log) means, which gives an [`Estimate`] to test or to bound.

mod contrast;
mod correction;
mod mean;
mod paired;
mod power;
pub(crate) mod series;
mod spending;
mod student;
mod trend;

pub(crate) use contrast::Estimate;
pub(crate) use correction::{benjamini_hochberg, holm};
pub(crate) use mean::{Mean, Spread, average};
pub(crate) use paired::{mean_of_rounds, typical_log_ratio};
pub(crate) use power::{ForkChoices, OpenQuestion};
pub(crate) use spending::quadratic_share;
pub(crate) use trend::drift;
