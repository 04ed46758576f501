//! Measures sides with JMH, so that a machine whose speed changes favours none of them.
//!
//! The work is done by an [`Experiment`], and a command may open as many of those as it needs.
//!
//! 1. The user's [`Request`] becomes a [plan]: the cases, and a job for each on each side.
//! 2. Where the sides differ only in their classes, [`select`] leaves out the cases that run none of the change.
//! 3. The [scheduler](schedule) says which case gets the next round, and when all are settled. In a large
//!    suite, a case is first screened with forks of short [`lengths`].
//! 4. [`round`] measures that round, letting the sides' forks take [turns], and saves it in the run folder.
//! 5. Once the verdicts are in, [`explain`] profiles the rows that regressed.
//!
//! What comes next depends only on the forks so far. So a killed run [resumes](resume), and `gate` on the
//! folder reaches the same verdicts.

mod directories;
mod estimate;
mod experiment;
pub(crate) mod explain;
mod lengths;
mod live;
mod order;
mod plan;
mod progress;
#[cfg(test)]
pub(crate) mod replay;
mod request;
mod resume;
mod round;
mod schedule;
mod select;
mod steady;
mod trial;
mod turns;

pub(crate) use experiment::Experiment;
pub(crate) use lengths::Lengths;
pub(crate) use progress::Progress;
pub(crate) use request::Request;
pub(crate) use schedule::{Outlook, TimeLeft};
pub(crate) use trial::copies_that_crash;
