//! How numbers are written for people.

use crate::compare::{Interval, Sample};
use crate::policy::Limit;

/// From here on an overhead is written as a factor.
const HUGE: f64 = 10.0;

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

pub(super) fn side(side: Option<&Sample>) -> String {
    side.map_or_else(|| "-".to_owned(), |side| score(side.level(), side.resolution, side.approximate))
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

/// `[+6.1, +47]`, in percent.
pub(crate) fn bounds(interval: Interval) -> String {
    let end = |fraction: f64| match fraction {
        HUGE.. => factor(fraction),
        _ => format!("{:+.*}", usize::from(fraction.abs() < 0.0995), 100.0 * fraction),
    };
    interval
        .low
        .zip(interval.high)
        .map_or_else(String::new, |(low, high)| format!("[{}, {}]", end(low), end(high)))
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
    fn a_significant_p_is_never_shown_as_alpha() {
        assert_eq!([0.04999, 0.0004, 0.5].map(p), ["0.049", "<0.001", "0.50"]);
    }
}
