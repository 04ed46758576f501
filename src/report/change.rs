//! An overhead as a sentence gives it: `36% slower`, or `5.6 times as fast`.
//!
//! A percentage is easy to picture only while it is small. Few readers see that `82% faster` and `463% faster`
//! can be the same change, so from a doubling or a halving on, it is given as a factor.

use super::figures::{self, share};
use crate::compare::{Comparison, Interval, SCORE};
use crate::model::Direction;

/// From this factor on, a change is large.
const LARGE: f64 = 2.0;

/// What has changed, which chooses the words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Time,
    Throughput,
    /// Such as an allocation or an overhead.
    Amount,
    /// A secondary metric, of which only the better direction is known.
    Metric,
}

impl Measure {
    pub fn of(metric: &str, better: Option<Direction>) -> Self {
        match better {
            _ if metric != SCORE => Self::Metric,
            Some(Direction::Higher) => Self::Throughput,
            _ => Self::Time,
        }
    }

    pub fn of_row(row: &Comparison) -> Self {
        Self::of(&row.metric, row.better)
    }

    /// `slower`, or `faster`.
    pub fn word(self, is_better: bool) -> &'static str {
        let [worse, better] = match self {
            Self::Time | Self::Throughput => ["slower", "faster"],
            Self::Amount => ["more", "less"],
            Self::Metric => ["worse", "better"],
        };
        if is_better { better } else { worse }
    }

    /// `36% slower`, or `5.6 times as fast`.
    pub fn change(self, overhead: f64) -> String {
        match self.equal_word(overhead) {
            Some(word) => format!("{} times as {word}", factor(overhead)),
            None if is_large(overhead) => format!("{} times {}", factor(overhead), self.word(overhead < 0.0)),
            None => format!("{} {}", self.percentage(overhead), self.word(overhead < 0.0)),
        }
    }

    /// The word that leads from [`change`](Self::change) to what it is a change from.
    pub fn than(self, overhead: f64) -> &'static str {
        if self.equal_word(overhead).is_some() { "as" } else { "than" }
    }

    /// `36% slower than main`, or `5.6 times as fast as main`.
    pub fn change_from(self, overhead: f64, other: &str) -> String {
        format!("{} {} {other}", self.change(overhead), self.than(overhead))
    }

    /// ` (likely between 29% and 43%)`, to follow [`change`](Self::change). It is empty where there was no
    /// test, or where both ends read the same.
    pub fn likely(self, Interval { estimate, low, high }: Interval) -> String {
        let Some((low, high)) = low.zip(high) else { return String::new() };
        let (least, most) = if high < 0.0 { (high, low) } else { (low, high) };
        let ([first, second], times) = if low < 0.0 && high >= 0.0 {
            ([least, most].map(|end| self.change(end)), "")
        } else if is_large(estimate) {
            ([least, most].map(factor), " times")
        } else {
            ([least, most].map(|end| self.percentage(end)), "")
        };
        if first == second { String::new() } else { format!(" (likely between {first} and {second}{times})") }
    }

    /// The word of `times as slow`, where a change is put in that way.
    fn equal_word(self, overhead: f64) -> Option<&'static str> {
        match (self, overhead < 0.0) {
            _ if !is_large(overhead) => None,
            (Self::Time | Self::Throughput, false) => Some("slow"),
            (Self::Time | Self::Throughput, true) => Some("fast"),
            (Self::Amount, false) => Some("much"),
            (Self::Amount, true) | (Self::Metric, _) => None,
        }
    }

    /// A gain is the change of the scores that stand beside it. A loss is the overhead, which limits are set on.
    fn percentage(self, overhead: f64) -> String {
        let is_rise_in_throughput = self == Self::Throughput && overhead < 0.0;
        share(if is_rise_in_throughput { 1.0 / (1.0 + overhead) - 1.0 } else { overhead.abs() })
    }
}

/// `25%`, or `a factor of 2.7`: the size of a slowdown that has no word after it.
pub(super) fn size(overhead: f64) -> String {
    if is_large(overhead) { format!("a factor of {}", factor(overhead)) } else { share(overhead.abs()) }
}

/// The larger of the two costs over the smaller.
fn ratio(overhead: f64) -> f64 {
    (1.0 + overhead).max((1.0 + overhead).recip()).min(f64::MAX)
}

/// What would be written as `100%` is a doubling too.
fn is_large(overhead: f64) -> bool {
    ratio(overhead) >= LARGE - 0.005
}

fn factor(overhead: f64) -> String {
    figures::factor(ratio(overhead))
}

#[cfg(test)]
mod tests {
    use super::Measure::{Amount, Metric, Throughput, Time};
    use super::*;

    #[test]
    fn a_small_change_is_a_percentage_and_a_large_one_a_factor() {
        for (measure, overhead, words) in [
            (Time, 0.362, "36% slower than a"),
            (Time, -0.08, "8.0% faster than a"),
            (Time, 0.9999, "2.0 times as slow as a"),
            (Time, 11.0, "12 times as slow as a"),
            (Time, -0.999, "1000 times as fast as a"),
            (Throughput, 3296.0 / 18567.0 - 1.0, "5.6 times as fast as a"),
            (Throughput, 100.0 / 150.0 - 1.0, "50% faster than a"),
            (Amount, 2.0, "3.0 times as much as a"),
            (Amount, -0.75, "4.0 times less than a"),
            (Metric, 1.5, "2.5 times worse than a"),
        ] {
            assert_eq!(measure.change_from(overhead, "a"), words);
        }
        assert_eq!([0.25, 1.7].map(size), ["25%", "a factor of 2.7"]);
    }

    #[test]
    fn a_range_is_in_the_terms_of_its_estimate() {
        for ([low, estimate, high], range) in [
            ([0.29, 0.36, 0.43], " (likely between 29% and 43%)"),
            ([-0.3, -0.25, -0.2], " (likely between 20% and 30%)"),
            ([0.8, 1.2, 1.6], " (likely between 1.8 and 2.6 times)"),
            ([-0.8, -0.75, -0.6], " (likely between 2.5 and 5.0 times)"),
            ([-0.029, 0.07, 0.19], " (likely between 2.9% faster and 19% slower)"),
            ([0.199, 0.2, 0.201], ""),
        ] {
            assert_eq!(Time.likely(Interval { estimate, low: Some(low), high: Some(high) }), range);
        }
    }
}
