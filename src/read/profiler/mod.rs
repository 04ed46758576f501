//! The reports that profilers print into a log.
//!
//! The reader of text asks [`starts`] about each line that it has no other use for. From there on it
//! offers every line to [`Profiles`] first, until something else of JMH's begins.

mod perfasm;

pub(super) use perfasm::{Perfasm as Profiles, find_end, is_remark, starts};
