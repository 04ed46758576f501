//! How numbers are written for people.
//!
//! A table gets signed figures, such as `+24.8%`, with enough digits to check one against another. A
//! sentence gets rounder ones with a word for their direction, such as `25% slower`.

use crate::compare::{Comparison, Interval, Sample};
use crate::model::Unit;
use crate::policy::Limit;

/// From here on an overhead is written as a factor.
const HUGE: f64 = 10.0;

/// A smaller fraction than this rounds to one digit as a percentage, and so gets a decimal.
const TWO_DIGITS: f64 = 0.0995;

const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

/// A length of time, as roughly as an estimate knows it.
#[cfg(feature = "cli")]
pub(crate) fn rough(time: std::time::Duration) -> String {
    match time.as_secs() {
        seconds @ ..100 => format!("{seconds} s"),
        seconds @ ..6000 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}

/// `value` as it was printed where its `resolution` is known, and else to five digits: enough to
/// check a percentage by hand.
pub(super) fn number(value: f64, resolution: f64) -> String {
    let size = value.abs();
    let decimals = if resolution > 0.0 { -resolution.log10().round() } else { 4.0 - size.log10().floor() };
    match size {
        0.0 => "0".to_owned(),
        1e5..1e13 => format!("{value:.0}"),
        1e-4..1e5 => format!("{value:.*}", decimals.clamp(0.0, 9.0) as usize),
        _ => format!("{value:.4e}"),
    }
}

/// A score, which may be known only by its order of magnitude.
pub(super) fn score(score: Option<f64>, resolution: f64, approximate: bool) -> String {
    match score {
        Some(score) if approximate && score > 0.0 => format!("~{score:.0e}"),
        _ if approximate => "~0".to_owned(),
        Some(score) => number(score, resolution),
        None => "NaN".to_owned(),
    }
}

/// The unit in which a row's scores are shown. It is the row's own, but for an amount of memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scale<'r> {
    unit: Option<&'r Unit>,
    divisor: f64,
}

impl<'r> Scale<'r> {
    pub fn of(row: &'r Comparison) -> Self {
        let unit = row.unit.as_ref();
        let is_memory = matches!(unit, Some(Unit::Other(name)) if &**name == "B");
        let levels = row.base.iter().chain(&row.candidate).filter_map(|side| side.level());
        let divisor = match levels.fold(0.0, f64::max) {
            _ if !is_memory => 1.0,
            MIB.. => MIB,
            _ => KIB,
        };
        Self { unit, divisor }
    }

    pub fn unit(self) -> String {
        match self.divisor {
            MIB => "MiB".to_owned(),
            KIB => "KiB".to_owned(),
            _ => self.unit.map_or_else(String::new, Unit::to_string),
        }
    }

    pub fn apply(self, value: f64) -> f64 {
        value / self.divisor
    }

    /// A side's score without its unit, or a dash where there is no such side.
    pub fn score(self, side: Option<&Sample>) -> String {
        let Some(side) = side else { return "-".to_owned() };
        let resolution = if self.divisor == 1.0 { side.resolution } else { 0.0 };
        score(side.level().map(|level| self.apply(level)), resolution, side.approximate)
    }
}

fn factor(overhead: f64) -> String {
    if overhead < 1e6 { format!("x{:.1}", overhead + 1.0) } else { format!("x{overhead:.1e}") }
}

/// `+24.8%`
pub(crate) fn percent(fraction: f64) -> String {
    if fraction < HUGE {
        format!("{:+.1}%", 100.0 * fraction).replace("-0.0%", "+0.0%")
    } else {
        factor(fraction)
    }
}

/// An option's value, with the digits that it was given with: `5%`, `2.5%`.
pub(crate) fn setting(fraction: f64) -> String {
    format!("{}%", (fraction * 1e12).round() / 1e10)
}

/// `+25%`, or `+6.1%` where it would have only one digit.
pub(super) fn round_percent(fraction: f64) -> String {
    if fraction.abs() < TWO_DIGITS || fraction >= HUGE {
        percent(fraction)
    } else {
        format!("{:+.0}%", 100.0 * fraction)
    }
}

/// `25%`, whatever the sign.
pub(super) fn size(fraction: f64) -> String {
    round_percent(fraction.abs()).replacen('+', "", 1)
}

/// `36% slower` or `8.0% faster`, given those two words. A huge overhead is `12.0 times slower`.
pub(super) fn worse_or_better(overhead: f64, worse: &str, better: &str) -> String {
    let word = if overhead < 0.0 { better } else { worse };
    match size(overhead).strip_prefix('x') {
        Some(factor) => format!("{factor} times {word}"),
        None => format!("{} {word}", size(overhead)),
    }
}

/// `likely between 29% and 43%`, to follow [`worse_or_better`]. Ends on both sides of zero keep their signs.
pub(super) fn likely(interval: Interval) -> Option<String> {
    let (low, high) = interval.low.zip(interval.high)?;
    let [first, second] = match (low < 0.0, high < 0.0) {
        (false, _) => [low, high].map(size),
        (true, true) => [high, low].map(size),
        (true, false) => [low, high].map(round_percent),
    };
    Some(format!("likely between {first} and {second}"))
}

/// `+6.1% to +47%`, or nothing where there was no test.
pub(crate) fn bounds(interval: Interval) -> String {
    let ends = interval.low.zip(interval.high);
    ends.map_or_else(String::new, |(low, high)| format!("{} to {}", round_percent(low), round_percent(high)))
}

/// A change in a unit, to three digits.
pub(super) fn signed(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    if decimals > 6.0 {
        format!("{value:+.1e}")
    } else {
        format!("{:+.*}", decimals.max(0.0) as usize, value + 0.0)
    }
}

/// Rounded down, so that a p below α never looks as if it were not.
pub(super) fn p(p: f64) -> String {
    match p {
        ..0.001 => "<0.001".to_owned(),
        ..0.1 => format!("{:.3}", (p * 1e3).floor() / 1e3),
        _ => format!("{p:.2}"),
    }
}

/// `5% threshold`, `50% budget (rule 2)`
pub(super) fn limit(limit: Limit) -> String {
    let rule = limit.rule.map_or_else(String::new, |rule| format!(" (rule {rule})"));
    format!("{} {}{rule}", setting(limit.fraction), limit.kind())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_keep_their_printed_digits_or_get_five() {
        assert_eq!(
            [number(87.01, 0.001), number(87.01, 0.0), number(0.00123456, 0.0)],
            ["87.010", "87.010", "0.0012346"]
        );
        assert_eq!(
            [number(1234567.891, 0.001), number(3.2e-9, 0.0), number(-0.0, 0.0)],
            ["1234568", "3.2000e-9", "0"]
        );
    }

    #[test]
    fn overheads_read_as_percentages_until_they_are_factors() {
        assert_eq!(
            [0.248, -0.0001, 9.99, 11.0, 1e300].map(percent),
            ["+24.8%", "+0.0%", "+999.0%", "x12.0", "x1.0e300"]
        );
        assert_eq!([0.05, 0.07, 0.0005].map(setting), ["5%", "7%", "0.05%"]);
    }

    #[test]
    fn sentences_get_a_size_and_a_direction() {
        assert_eq!(
            [0.362, -0.08, 11.0].map(|overhead| worse_or_better(overhead, "slower", "faster")),
            ["36% slower", "8.0% faster", "12.0 times slower"]
        );
        let ranges = [(0.29, 0.43), (-0.3, -0.2), (-0.029, 0.19)]
            .map(|(low, high)| likely(Interval { estimate: 0.0, low: Some(low), high: Some(high) }).unwrap());
        assert_eq!(
            ranges,
            ["likely between 29% and 43%", "likely between 20% and 30%", "likely between -2.9% and +19%"]
        );
    }

    #[test]
    fn a_significant_p_is_never_shown_as_alpha() {
        assert_eq!([0.04999, 0.0004, 0.5].map(p), ["0.049", "<0.001", "0.50"]);
    }
}
