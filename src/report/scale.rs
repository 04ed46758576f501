//! The unit in which scores are shown to people: `8244509 ns/op` is shown as `8.2445 ms/op`.
//!
//! Scores keep the unit that the benchmark's author chose for as long as they are easy to read in it.

use super::figures;
use crate::compare::{Comparison, Sample};
use crate::model::Unit;

/// A smaller score has too many zeros to count at a glance, and a larger one too many digits. A time is
/// changed sooner, since everybody knows its next unit.
const SMALLEST: f64 = 0.01;
const LARGEST: f64 = 1e5;
const LARGEST_TIME: f64 = 1e4;

const KIB: f64 = 1024.0;

const TIMES_PER_OPERATION: [&str; 4] = ["ns/op", "us/op", "ms/op", "s/op"];
const THROUGHPUTS: [&str; 4] = ["ops/ns", "ops/us", "ops/ms", "ops/s"];
const TIMES: [&str; 4] = ["ns", "us", "ms", "s"];
/// Each of these is [`KIB`] times the one before it.
const SIZES: [&str; 4] = ["B", "KiB", "MiB", "GiB"];
const ALLOCATIONS: [&str; 4] = ["B/op", "KiB/op", "MiB/op", "GiB/op"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scale<'u> {
    own: Option<&'u Unit>,
    /// The unit that is shown in place of the scores' own, and what they are multiplied by to be in it.
    other: Option<(&'static str, f64)>,
}

impl<'u> Scale<'u> {
    /// One scale for all the scores of a row.
    pub fn of(row: &'u Comparison) -> Self {
        let earlier = row.earlier.iter().flat_map(|earlier| [&earlier.base, &earlier.candidate]);
        let sides = [&row.base, &row.candidate].into_iter().chain(earlier).flatten();
        // A score that is known only by its order of magnitude stays as JMH printed it.
        let are_exact = sides.clone().all(|side| !side.approximate);
        Self::fitting(row.unit.as_ref(), sides.filter(|_| are_exact).filter_map(|side| side.level()))
    }

    /// The scale for `values` in the unit `own`. If they need another, it is that in which the smallest of
    /// them has the fewest digits before the point, but at least one.
    pub fn fitting(own: Option<&'u Unit>, values: impl IntoIterator<Item = f64>) -> Self {
        let sizes = values.into_iter().map(f64::abs).filter(|&size| size > 0.0);
        let (least, most) =
            sizes.fold((f64::INFINITY, 0.0), |(least, most), size| (size.min(least), size.max(most)));
        let is_time = matches!(own, Some(Unit::TimePerOp(_) | Unit::Time(_)));
        let is_readable = least >= SMALLEST && most < if is_time { LARGEST_TIME } else { LARGEST };
        let other = own.filter(|_| !is_readable).and_then(|own| {
            let mut choices = choices(own);
            choices.sort_by(|a, b| a.1.total_cmp(&b.1));
            let whole = choices.iter().find(|(_, factor)| least * factor >= 1.0);
            whole.or(choices.last().filter(|(_, factor)| *factor > 1.0)).copied()
        });
        Self { own, other: other.filter(|(_, factor)| *factor != 1.0) }
    }

    pub fn unit(self) -> String {
        match self.other {
            Some((name, _)) => name.to_owned(),
            None => self.own.map_or_else(String::new, Unit::to_string),
        }
    }

    /// Whether both show their scores in the same unit.
    pub fn has_unit_of(self, other: Self) -> bool {
        self == other || self.unit() == other.unit()
    }

    pub fn apply(self, value: f64) -> f64 {
        self.other.map_or(value, |(_, factor)| value * factor)
    }

    /// A value without its unit. `resolution` is that of its last printed digit, or zero.
    pub fn number(self, value: f64, resolution: f64) -> String {
        let (value, resolution) = (self.apply(value), self.apply(resolution));
        // In another unit, the digits that were printed may be far more than anybody reads.
        let is_too_fine = self.other.is_some() && resolution < value.abs() * 1e-5;
        figures::number(value, if is_too_fine { 0.0 } else { resolution })
    }

    /// A side's score without its unit, or a dash where there is no such side.
    pub fn score(self, side: Option<&Sample>) -> String {
        let Some(side) = side else { return "-".to_owned() };
        match side.level() {
            Some(level) if !side.approximate => self.number(level, side.resolution),
            level => figures::score(level, side.resolution, side.approximate),
        }
    }
}

/// The units that measure what `own` does, each with the factor that converts to it.
fn choices(own: &Unit) -> Vec<(&'static str, f64)> {
    let of_time = |names: [&'static str; 4]| {
        names.into_iter().filter_map(|name| Some((name, own.factor_to(&Unit::parse(name))?))).collect()
    };
    let of_bytes = |names: [&'static str; 4]| names.into_iter().zip((0..).map(|n| KIB.powi(-n))).collect();
    match own {
        Unit::TimePerOp(_) => of_time(TIMES_PER_OPERATION),
        Unit::OpsPerTime(_) => of_time(THROUGHPUTS),
        Unit::Time(_) => of_time(TIMES),
        _ if own.is_bytes() => of_bytes(SIZES),
        _ if own.is_bytes_per_op() => of_bytes(ALLOCATIONS),
        Unit::Other(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_change_their_unit_only_where_they_are_hard_to_read() {
        for (unit, values, resolution, shown) in [
            ("ns/op", [8_244_509.123, 14_474_953.456], 0.001, "8.2445 14.475 ms/op"),
            ("ns/op", [950_000.0, 1_050_000.0], 0.0, "950.00 1050.0 us/op"),
            ("ns/op", [595.123, 9_999.0], 0.001, "595.123 9999.000 ns/op"),
            ("ms/op", [0.005, 0.007], 0.001, "5 7 us/op"),
            ("s/op", [7e-10, 8e-10], 0.0, "0.70000 0.80000 ns/op"),
            ("ops/s", [3_296.0, 18_567.0], 0.0, "3296.0 18567 ops/s"),
            ("ops/s", [25_000_000.0, 0.0], 0.0, "25.000 0 ops/us"),
            ("ops/min", [0.002, 0.004], 0.001, "0.002 0.004 ops/min"),
            ("B/op", [3_145_728.0, 5_242_880.0], 0.0, "3.0000 5.0000 MiB/op"),
            ("B/op", [0.001, 16.0], 0.001, "0.001 16.000 B/op"),
            ("#/op", [1e6, 2e6], 0.0, "1000000 2000000 #/op"),
        ] {
            let unit = Unit::parse(unit);
            let scale = Scale::fitting(Some(&unit), values);
            let [first, second] = values.map(|value| scale.number(value, resolution));
            assert_eq!(format!("{first} {second} {}", scale.unit()), shown);
        }
    }
}
