//! A block is one benchmark's stretch of a log, from its header to its results.
//!
//! Its iterations are collected in a [`Series`], which is believed only if it adds up to the score
//! that JMH printed below it.

use crate::model::{Caption, Environment, Identity, Measurement, Mode, Profile, Unit};
use crate::read::number::Printed;
use crate::stats::Spread;
use foldhash::fast::FixedState;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

/// The values that the `Iteration` lines give for one metric.
#[derive(Debug, Default)]
pub(in crate::read) struct Series {
    forks: Vec<Vec<f64>>,
    /// Of all the values; `None` while there are none.
    spread: Option<Spread>,
    /// Whether some fork has no value.
    has_gaps: bool,
    pub unit: Option<Unit>,
    /// The unit of the last digit in the value that has the fewest.
    resolution: f64,
    /// Whether some value was printed as `≈`, and stands as 0 here.
    pub approximate: bool,
}

impl Series {
    /// Adds a value to fork number `fork`, counted from 1.
    pub fn push(&mut self, fork: usize, printed: Printed, unit: Unit) {
        self.has_gaps |= fork > self.forks.len() + 1;
        if fork.max(1) > self.forks.len() {
            let usual = self.forks.last().map_or(5, Vec::len);
            self.forks.resize_with(fork.max(1) - 1, Vec::new);
            self.forks.push(Vec::with_capacity(usual));
        }
        self.unit.get_or_insert(unit);
        let (value, resolution) = match printed {
            Printed::Exact { score, .. } => (score.value, score.resolution),
            Printed::Approximate(_) => (0.0, Measurement::RESOLUTION),
        };
        self.approximate |= matches!(printed, Printed::Approximate(_));
        self.resolution = self.resolution.max(resolution);
        let one = Spread { mean: value, variance: 0.0, count: 1.0 };
        self.spread = Some(self.spread.map_or(one, |earlier| Spread::pool(&[earlier, one])));
        if let Some(last) = self.forks.last_mut() {
            last.push(value);
        }
    }

    pub fn len(&self) -> u64 {
        self.spread.map_or(0, |spread| spread.count as u64)
    }

    /// The result that JMH would have printed, which it does not for one or two single shots.
    pub fn summary(&self) -> Option<Measurement> {
        let score = Measurement::usable(self.spread?.mean);
        let measurement = Measurement::new(score, self.unit.clone()?);
        Some(Measurement {
            count: Some(self.len()),
            resolution: self.resolution,
            approximate: self.approximate,
            ..measurement
        })
    }

    /// Gives the iterations to `measurement` if they are the ones behind its score and error, and
    /// returns whether they were. Anything that a benchmark prints can land in an iteration's line
    /// and change its digits.
    pub fn attach(mut self, measurement: &mut Measurement, is_sampled: bool) -> bool {
        let (Some(spread), Some(score)) = (self.spread, measurement.score) else { return false };
        let rounding = self.resolution + measurement.resolution;
        let agrees = if is_sampled {
            self.could_give_sampled_score(spread, score, rounding)
        } else {
            measurement.count == Some(self.len())
                && (spread.mean - score).abs() <= rounding + score.abs() * 1e-12
                && measurement.error.is_none_or(|error| gives_error(spread, error, rounding))
        };
        if agrees {
            if self.has_gaps {
                self.forks.retain(|fork| !fork.is_empty());
            }
            measurement.forks = self.forks;
            measurement.resolution = measurement.resolution.max(self.resolution);
        }
        agrees
    }

    /// A sampled score weights the iterations by their calls. Those are about equal where JMH takes
    /// a fixed number of samples, and in inverse proportion to the time where it samples every call,
    /// so the score lies between the harmonic and the arithmetic mean.
    fn could_give_sampled_score(&self, spread: Spread, score: f64, rounding: f64) -> bool {
        let harmonic = spread.count / self.forks.iter().flatten().map(|value| value.recip()).sum::<f64>();
        (0.9 * harmonic - rounding..=1.1 * spread.mean + rounding).contains(&score)
    }
}

/// Whether iterations with this spread give the printed error, but for the rounding of both.
fn gives_error(spread: Spread, error: f64, rounding: f64) -> bool {
    if spread.count < Measurement::FEWEST_FOR_ERROR as f64 {
        return true;
    }
    let from_rounding = Spread { variance: rounding * rounding, ..spread }.error();
    (spread.error() - error).abs() <= from_rounding + rounding + 0.01 * error
}

/// Blocks are large, and a long log moves them from list to list.
pub(in crate::read) type Blocks = Vec<Box<Block>>;

/// What a log says of one benchmark before its closing table.
#[derive(Debug, Default)]
pub(in crate::read) struct Block {
    pub id: Identity,
    /// A hash of `id`, taken while that was in the processor's cache.
    pub fingerprint: u64,
    /// Whether the header was there. If not, only the name is known, from a `Result` line.
    pub has_header: bool,
    pub environment: Option<Arc<Environment>>,
    /// The text above it, which is of use if it is the first of its run.
    pub captions: Vec<Caption>,
    /// How many forks, and iterations of each, were asked for.
    pub forks: Option<u32>,
    pub iterations: Option<u64>,
    pub forks_started: usize,
    pub series: Series,
    pub secondary_series: Vec<(String, Series)>,
    pub result: Option<Measurement>,
    pub secondary: Vec<(String, Measurement)>,
    /// The bytes that NMT reported for itself, by the number of the fork.
    pub nmt_bytes: BTreeMap<usize, f64>,
    pub failure: Option<String>,
    pub profiles: Vec<Profile>,
}

impl Block {
    pub fn new(id: Identity) -> Self {
        Self { fingerprint: FixedState::default().hash_one(&id), id, ..Self::default() }
    }

    /// How many iterations a benchmark that did not fail has.
    pub fn planned(&self) -> Option<u64> {
        u64::from(self.forks?).checked_mul(self.iterations?)
    }

    /// Whether it ran only to warm the JVM up, as each benchmark does once under `-wm BULK`.
    pub fn is_warm_up_only(&self) -> bool {
        self.environment.as_ref().is_some_and(|environment| environment.measures_nothing())
    }

    /// Whether all iterations are there of a benchmark for which JMH prints no `Result`.
    pub fn ends_without_result(&self) -> bool {
        self.id.mode == Mode::Ss && self.series.len() <= 2 && self.planned() == Some(self.series.len())
    }
}
