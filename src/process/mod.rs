//! Starts other programs, and makes sure that they end when jmhstat does.
//!
//! A JVM or a build that outlives jmhstat would disturb the next measurement. So each long-running
//! program is a [`ProcessTree`], which ends with everything that it started. Whoever waits for one
//! does so through a [`Stop`], which ends the wait at Ctrl-C or at a time limit.

mod stop;
mod tree;

pub(crate) use stop::Stop;
pub(crate) use tree::ProcessTree;
