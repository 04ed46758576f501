//! A measurement is the value of one metric, with as much of its evidence as the input records.

use super::Unit;

/// The name of a benchmark's own score, as a metric.
pub(crate) const SCORE: &str = "score";

/// The name of the metric for the memory that Native Memory Tracking takes for itself.
pub(crate) const NMT_OWN: &str = "nmt.own";

/// The name of the metric for the most memory that a fork held at once.
pub(crate) const RSS_PEAK: &str = "rss.peak";

/// One metric of one benchmark, as an input gives it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measurement {
    /// `None` where the output's encoding lost even its order of magnitude.
    pub score: Option<f64>,
    /// The half-width of JMH's 99.9% interval.
    pub error: Option<f64>,
    pub count: Option<u64>,
    pub unit: Unit,
    /// The unit of the last printed digit; 0 for JSON.
    pub resolution: f64,
    /// Whether a comma in the score was read as its decimal mark.
    pub has_decimal_comma: bool,
    /// Too small for the digits printed: `≈ 10⁻⁷`.
    pub approximate: bool,
    /// The iterations of each fork; none where the input does not give them all.
    pub forks: Vec<Vec<f64>>,
    /// How many forks ran, where the input says so.
    pub fork_count: Option<u32>,
    /// For one fork that `run` measured in short turns: the score of each turn, in order.
    pub turns: Vec<f64>,
}

impl Measurement {
    /// JMH's default resolution, below half of which a score is approximate.
    pub const RESOLUTION: f64 = 0.001;

    /// JMH gives no error for fewer iterations than this.
    pub const FEWEST_FOR_ERROR: usize = 3;

    /// Beyond this, squares overflow; no benchmark comes near it.
    const LARGEST: f64 = 1e100;

    /// `value`, if it is a number to compute with.
    pub fn usable(value: f64) -> Option<f64> {
        (value.abs() < Self::LARGEST).then_some(value)
    }

    /// A score with nothing else known.
    pub fn new(score: Option<f64>, unit: Unit) -> Self {
        Self {
            score,
            error: None,
            count: None,
            unit,
            resolution: 0.0,
            has_decimal_comma: false,
            approximate: false,
            forks: Vec::new(),
            fork_count: None,
            turns: Vec::new(),
        }
    }

    /// Multiplies every iteration by `factor`.
    pub fn scale_forks(&mut self, factor: f64) {
        self.forks.iter_mut().flatten().chain(&mut self.turns).for_each(|value| *value *= factor);
    }

    /// The same in another unit, if that measures the same thing.
    pub fn converted(&self, unit: &Unit) -> Option<Self> {
        let factor = self.unit.factor_to(unit)?;
        let mut converted = Self {
            score: self.score.map(|score| score * factor),
            error: self.error.map(|error| error * factor),
            resolution: self.resolution * factor,
            unit: unit.clone(),
            ..self.clone()
        };
        converted.scale_forks(factor);
        Some(converted)
    }

    /// Whether this and `other` are one measurement, printed with more or fewer digits.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let near = |a: f64, b: f64| (a - b).abs() <= self.resolution.max(other.resolution) + a.abs() * 1e-12;
        let agree = |a: Option<f64>, b: Option<f64>| a.zip(b).is_none_or(|(a, b)| near(a, b));
        let mut iterations = self.forks.iter().flatten().zip(other.forks.iter().flatten());
        self.unit == other.unit
            && self.count.zip(other.count).is_none_or(|(a, b)| a == b)
            && near(self.score.unwrap_or(0.0), other.score.unwrap_or(0.0))
            && agree(self.error, other.error)
            && iterations.all(|(&a, &b)| near(a, b))
    }
}
