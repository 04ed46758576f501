//! Finds changes in many series that were measured together, one run after another.
//!
//! A series is a slice with one value for each run. Values are logarithms, signed so that higher is
//! worse, and NaN stands for a run without a value. The noise in such series has far outliers and
//! several modes, because a CI service hands out several kinds of machine. So the work is done with
//! ranks and medians, and the series are studied together: what a machine did to one of them can be
//! learned from the others.
//!
//! [`changes`] looks back over the whole history. It [splits](split) each series into levels, takes
//! out the effect of the [machine], splits again, and tells steps from [gradual] change. A step needs
//! several runs after it to be found, so [`latest`] judges the last one or two runs on their own, against
//! noise that is cleared of past [jumps], and [`gross`] catches what is too plain to need a test.
//! [`standing`] sums it all up.

mod changes;
mod gradual;
mod gross;
mod jumps;
mod latest;
mod machine;
mod order;
mod split;
mod standing;
mod step;

pub(crate) use changes::{Course, courses, fewest_runs_for_a_step, suite_course};
pub(crate) use gross::{GROSS, GrossKind, GrossSlowdown, gross_slowdown};
pub(crate) use latest::{FEWEST_EARLIER_RUNS, HeldOut, LatestReading, Signal};
pub(crate) use order::{ascending_positions, mean, median};
pub(crate) use standing::{Kept, LevelsUntilToday};
pub(crate) use step::{Shift, Step};

/// With fewer series than this, their median says nothing that they do not say themselves.
const FEWEST_SERIES_IN_A_SUITE: usize = 3;

/// Whether the series are of a kind that a slower or faster machine affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machines {
    Matter,
    DoNotMatter,
}

#[cfg(test)]
mod synthetic {
    /// A series whose value in each run is `level(run)`, plus uniform noise of up to `noise`.
    pub fn series(seed: u64, runs: usize, noise: f64, level: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..runs).map(|run| level(run) + noise * (2.0 * random.f64() - 1.0)).collect()
    }

    pub fn step_at(start: usize, size: f64) -> impl Fn(usize) -> f64 {
        move |run| if run >= start { size } else { 0.0 }
    }

    pub fn slices(series: &[Vec<f64>]) -> Vec<&[f64]> {
        series.iter().map(Vec::as_slice).collect()
    }
}
