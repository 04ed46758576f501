//! Finds the commits that made benchmarks slower.
//!
//! A [bisection](course) first compares the two ends of a range as `run --git` would. Each row that
//! regressed becomes a [target], and gets a [search] of its own, since benchmarks may have different
//! culprits. The search is plain logic over numbered commits: it keeps a [belief] about where the
//! slowdown begins, and weighs the [rounds] of its [trials].
//!
//! The [workbench] connects that logic to git and JMH. It keeps the rounds of each pair of commits in
//! an ordinary run folder, and the searches share those folders and the built jars. Nothing else is
//! stored: a bisection that is repeated takes the same path, and finds its rounds already there.

mod belief;
mod course;
mod findings;
#[cfg(test)]
mod replay;
mod rounds;
mod search;
mod target;
mod trials;
mod workbench;

pub(crate) use course::bisect;
pub(crate) use findings::{Bisection, Conclusion, Culprit};
pub(crate) use search::Outcome;
pub(crate) use workbench::{Setup, Workbench};
