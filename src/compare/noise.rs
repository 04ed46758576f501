//! The second step: how far a sample's mean can be trusted.
//!
//! There are two answers. One takes the fork as the unit of evidence, because each JVM settles at a
//! level of its own. The other takes every iteration as independent, as JMH's error bars do.

use super::sample::Sample;
use crate::model::{Note, NoteCode, Unit};
use crate::policy::TestKind;
use crate::stats::Mean;

/// Fewer iterations than this say nothing of their own scatter.
const FEWEST_ITERATIONS: u64 = 3;

/// By about this much does the memory of one JVM differ from that of the next.
const NOISE_OF_SIZES: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    pub by_forks: Mean,
    pub by_iterations: Mean,
    /// The relative difference between JVMs to assume where the sample has too few to show its own.
    pub typical: f64,
}

impl Noise {
    /// The noise of a sample, or a note that says why it cannot be known. `fork_noise` is the typical
    /// relative difference between two JVMs.
    pub fn of(sample: &Sample, fork_noise: f64) -> Result<Self, Note> {
        let has_iterations = !sample.iterations.is_empty();
        let count = if has_iterations {
            sample.iterations.iter().map(|fork| fork.len() as u64).sum()
        } else {
            sample.count.unwrap_or(u64::MAX)
        };
        if sample.approximate {
            let message =
                "the score is too small for the digits printed; rerun with a finer unit (-tu ns) or use JSON";
            return Err(Note::new(NoteCode::Approximate, message));
        } else if count < FEWEST_ITERATIONS {
            let message = "fewer than three iterations ran, so there is no error to test with";
            return Err(Note::new(NoteCode::TooFewIterations, message));
        }
        let (score, spread) = sample.score.zip(sample.spread).ok_or_else(|| why_no_spread(sample))?;
        let typical = typical_noise(&sample.unit, fork_noise);
        let forks = f64::from(sample.forks_used.max(1));
        let by_forks = if has_iterations {
            Mean::of_forks(score, &sample.iterations, typical)
        } else if sample.counts_calls {
            Mean::of_calls(spread, forks, typical)
        } else {
            Mean::of_iterations(spread, forks, typical)
        };
        Ok(Self {
            by_forks: by_forks.rounded_to(sample.resolution),
            by_iterations: Mean::independent(spread),
            typical,
        })
    }

    pub fn mean(&self, test: TestKind) -> Mean {
        match test {
            TestKind::Welch => self.by_forks,
            TestKind::Pooled => self.by_iterations,
        }
    }

    /// Says so where this noise rests on a guess at the number of forks.
    pub fn assumption(&self, sample: &Sample) -> Option<Note> {
        (sample.forks.is_none() && self.typical > 0.0).then(|| {
            let message =
                format!("the table does not say how many forks ran, so the test assumes {}; give the true number with --forks", sample.forks_used);
            Note::new(NoteCode::ForksAssumed, message)
        })
    }
}

/// Allocation is counted and not timed, so one JVM agrees with the next. Their sizes nearly do.
fn typical_noise(unit: &Unit, fork_noise: f64) -> f64 {
    if unit.is_bytes_per_op() {
        0.0
    } else if unit.is_bytes() {
        fork_noise.min(NOISE_OF_SIZES)
    } else {
        fork_noise
    }
}

fn why_no_spread(sample: &Sample) -> Note {
    if sample.count.is_none() && sample.error.is_some() {
        Note::new(NoteCode::NoCount, "the table has no Cnt; supply it with --count")
    } else {
        Note::new(
            NoteCode::NoError,
            "the input gives no error for the score, so it cannot be tested; use JMH's log or JSON",
        )
    }
}
