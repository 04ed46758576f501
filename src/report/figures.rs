//! How numbers are written for people.
//!
//! A table gets signed figures, such as `+24.8%`, with enough digits to check one against another. A
//! sentence gets rounder ones, which a [change](super::change) puts into words such as `25% slower`.

use crate::compare::Interval;
use crate::policy::Limit;

/// From this ratio of two costs on, a table gives a factor in place of a percentage.
const HUGE: f64 = 11.0;

/// A smaller fraction than this rounds to one digit as a percentage, and so gets a decimal.
const TWO_DIGITS: f64 = 0.0995;

/// A length of time, as roughly as an estimate knows it.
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

/// `5.6`, `12`
pub(super) fn factor(ratio: f64) -> String {
    match ratio {
        ..9.95 => format!("{ratio:.1}"),
        ..1e6 => format!("{ratio:.0}"),
        _ => format!("{ratio:.1e}"),
    }
}

/// `x12` or `x1/12`, where a percentage would be too long, or too near to -100% to tell anything.
fn as_huge(fraction: f64) -> Option<String> {
    let ratio = 1.0 + fraction;
    if ratio >= HUGE {
        Some(format!("x{}", factor(ratio)))
    } else {
        (ratio > 0.0 && ratio <= 1.0 / HUGE).then(|| format!("x1/{}", factor(ratio.recip())))
    }
}

/// `+24.8%`
pub(crate) fn percent(fraction: f64) -> String {
    as_huge(fraction).unwrap_or_else(|| format!("{:+.1}%", 100.0 * fraction).replace("-0.0%", "+0.0%"))
}

/// An option's value, with the digits that it was given with: `5%`, `2.5%`.
pub(crate) fn setting(fraction: f64) -> String {
    format!("{}%", (fraction * 1e12).round() / 1e10)
}

/// `+25%`, or `+6.1%` where it would have only one digit.
pub(super) fn round_percent(fraction: f64) -> String {
    if fraction.abs() < TWO_DIGITS {
        return percent(fraction);
    }
    as_huge(fraction).unwrap_or_else(|| format!("{:+.0}%", 100.0 * fraction))
}

/// `25%` or `4.5%`, of a fraction that is not negative.
pub(super) fn share(fraction: f64) -> String {
    match fraction {
        ..TWO_DIGITS => format!("{:.1}%", 100.0 * fraction),
        ..1e4 => format!("{:.0}%", 100.0 * fraction),
        _ => format!("{:.1e}%", 100.0 * fraction),
    }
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
            [0.248, -0.0001, 9.99, 11.0, 1e300, -0.9, -0.9999].map(percent),
            ["+24.8%", "+0.0%", "+999.0%", "x12", "x1.0e300", "-90.0%", "x1/10000"]
        );
        assert_eq!([0.05, 0.07, 0.0005].map(setting), ["5%", "7%", "0.05%"]);
    }
}
