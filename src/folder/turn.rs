//! How long one variant's fork runs before the next one's takes over.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// The shorter the turn, the more alike the machine is for both sides. They are ordered from the
/// shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Turn {
    /// The forks are alive together, and their iterations are cut into turns of this length.
    Time(Duration),
    /// The forks are alive together, and alternate whole iterations.
    Iteration,
    /// One fork ends before the next begins.
    Fork,
}

impl Turn {
    /// JMH cannot time less than this, and above it a turn gains nothing on whole iterations.
    const LENGTHS: std::ops::RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_secs(3600);

    pub(super) fn of_version_1() -> Self {
        Self::Fork
    }
}

impl FromStr for Turn {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "fork" => Ok(Self::Fork),
            "iteration" => Ok(Self::Iteration),
            time => match humantime::parse_duration(time) {
                Ok(length) if Self::LENGTHS.contains(&length) => Ok(Self::Time(length)),
                _ => Err(format!(
                    "{text:?} is not `iteration`, `fork`, or a time from 1ms to 1h, such as 50ms"
                )),
            },
        }
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(length) => humantime::format_duration(*length).fmt(out),
            Self::Iteration => out.write_str("iteration"),
            Self::Fork => out.write_str("fork"),
        }
    }
}

impl TryFrom<String> for Turn {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Turn> for String {
    fn from(turn: Turn) -> Self {
        turn.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_is_a_time_with_its_unit_or_one_of_two_words() {
        assert_eq!("50 ms".parse(), Ok(Turn::Time(Duration::from_millis(50))));
        assert_eq!("Fork".parse(), Ok(Turn::Fork));
        assert!(["50", "0ms", "round", "-5ms"].iter().all(|text| text.parse::<Turn>().is_err()));
    }
}
