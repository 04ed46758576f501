//! Units, and the direction that each implies.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Which way is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Lower,
    Higher,
}

impl Direction {
    /// The factor that makes a change positive where it is for the worse.
    pub fn sign(self) -> f64 {
        match self {
            Self::Lower => 1.0,
            Self::Higher => -1.0,
        }
    }
}

/// JMH's time units, in nanoseconds.
const TIME: [(&str, f64); 7] =
    [("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("min", 6e10), ("hr", 3.6e12), ("day", 8.64e13)];

fn time_index(name: &str) -> Option<u8> {
    let name = match name {
        "µs" | "μs" => "us",
        // This is kotlinx-benchmark's spelling.
        "sec" => "s",
        _ => name,
    };
    TIME.iter().position(|(known, _)| known.eq_ignore_ascii_case(name)).map(|index| index as u8)
}

fn time_name(index: &u8) -> &'static str {
    TIME[usize::from(*index)].0
}

fn nanos(index: &u8) -> f64 {
    TIME[usize::from(*index)].1
}

/// The unit of a score.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    /// Time per operation, as an index into [`TIME`].
    TimePerOp(u8),
    OpsPerTime(u8),
    /// A time alone: a total, or a single shot before JMH 1.5.2.
    Time(u8),
    Other(Box<str>),
}

impl Unit {
    pub fn parse(text: &str) -> Self {
        let slash = text.bytes().position(|byte| byte == b'/');
        let known = match slash.map(|slash| (&text[..slash], &text[slash + 1..])) {
            Some((top, bottom)) if bottom.eq_ignore_ascii_case("op") => time_index(top).map(Self::TimePerOp),
            Some((top, bottom)) if top.eq_ignore_ascii_case("ops") => {
                time_index(bottom).map(Self::OpsPerTime)
            }
            Some(_) => None,
            None => time_index(text).map(Self::Time),
        };
        known.unwrap_or_else(|| Self::Other(text.into()))
    }

    /// Whether JMH gives a benchmark's own score in this unit.
    pub fn is_primary(&self) -> bool {
        !matches!(self, Self::Other(_))
    }

    /// Whether this is a time per operation or its inverse, which little but a benchmark is given in.
    pub fn is_per_operation(&self) -> bool {
        matches!(self, Self::TimePerOp(_) | Self::OpsPerTime(_))
    }

    /// Whether this is a size of memory, which is measured once for each fork.
    pub fn is_bytes(&self) -> bool {
        matches!(self, Self::Other(name) if &**name == "B")
    }

    pub fn is_bytes_per_op(&self) -> bool {
        matches!(self, Self::Other(name) if &**name == "B/op")
    }

    /// Whether a secondary metric in this unit is summed over the iterations.
    pub fn is_total(&self) -> bool {
        match self {
            Self::Time(_) => true,
            Self::Other(name) => matches!(&**name, "#" | "counts"),
            _ => false,
        }
    }

    /// A size, or a cost per operation or instruction, should be low, and work per cost high. Of anything
    /// else, such as an allocation rate, the unit does not tell.
    pub fn direction(&self) -> Option<Direction> {
        match self {
            Self::TimePerOp(_) | Self::Time(_) => Some(Direction::Lower),
            Self::OpsPerTime(_) => Some(Direction::Higher),
            Self::Other(_) if self.is_bytes() => Some(Direction::Lower),
            Self::Other(name) => match name.split_once('/')? {
                (_, "op" | "insn") => Some(Direction::Lower),
                ("ops" | "insns", _) => Some(Direction::Higher),
                _ => None,
            },
        }
    }

    /// What a value in this unit is multiplied by to be in `target`, if they measure the same.
    pub fn factor_to(&self, target: &Self) -> Option<f64> {
        match (self, target) {
            (Self::TimePerOp(from) | Self::Time(from), Self::TimePerOp(to) | Self::Time(to)) => {
                Some(nanos(from) / nanos(to))
            }
            (Self::OpsPerTime(from), Self::OpsPerTime(to)) => Some(nanos(to) / nanos(from)),
            _ => (self == target).then_some(1.0),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimePerOp(index) => write!(out, "{}/op", time_name(index)),
            Self::OpsPerTime(index) => write!(out, "ops/{}", time_name(index)),
            Self::Time(index) => out.write_str(time_name(index)),
            Self::Other(text) => out.write_str(text),
        }
    }
}

impl Serialize for Unit {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converts_time_in_both_directions_and_nothing_else() {
        let factor = |from, to| Unit::parse(from).factor_to(&Unit::parse(to));
        assert_eq!(factor("ms/op", "µs/op"), Some(1000.0));
        assert_eq!(factor("ops/ms", "ops/s"), Some(1000.0));
        assert_eq!(factor("us", "ns/op"), Some(1000.0));
        assert_eq!(factor("ops/s", "s/op"), None);
        assert_eq!(factor("B/op", "#/op"), None);
    }

    #[test]
    fn direction_follows_the_unit() {
        let directions = ["ns/op", "B/op", "clks/insn", "ops/s", "insns/clk", "MB/sec"]
            .map(|unit| Unit::parse(unit).direction());
        let (lower, higher) = (Some(Direction::Lower), Some(Direction::Higher));
        assert_eq!(directions, [lower, lower, lower, higher, higher, None]);
    }
}
