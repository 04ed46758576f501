//! Reads a cell that holds one side's result as people type it: `120.4`, `120.4 ± 1.1 ns/op`,
//! `120 ns/op (± 1%)`, `1.2M ± 10K` or `120.4 (+5%)`.

use super::unit::{TypedUnit, multiplier};
use crate::read::line::unmarked;
use crate::read::number::{Number, Printed, approximate};
use regex::Regex;
use std::sync::LazyLock;

/// `±`, and what people and wrong encodings make of it.
const SIGN: &str = r"±|Â±|┬▒|▒|\+/?-|&plusmn;|\?+|\x{fffd}+";

static CELL: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9](?:[0-9.,']*[0-9])?(?:[eE][-+]?[0-9]+)?";
    let unit = r"[A-Za-zµμ]+(?:/[A-Za-zµμ]+)?";
    Regex::new(&format!(
        r"^~?\s*(?<score>{number})\s*(?:(?<times>[kKMG])\b\s*)?(?<unit>{unit})?(?:\s*\(?(?:{SIGN})\s*(?<error>{number})(?:(?<percent>\s*%)|\s*(?<error_times>[kKMG])\b)?\)?\s*(?<last_unit>{unit})?)?(?:\s*\([^()]*\))?(?:\s+(?:[^\w%]|\x{{fe0f}})*)?$"
    ))
    .expect("a valid pattern")
});

pub(super) struct ScoreCell {
    pub printed: Printed,
    pub unit: TypedUnit,
}

impl ScoreCell {
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.replace(['*', '`'], "");
        if let Some(tiny) = Self::parse_approximate(&cell) {
            return Some(tiny);
        }
        let parts = CELL.captures(cell.trim())?;
        let score = Number::parse(&parts["score"])?;
        let [times, error_times] =
            ["times", "error_times"].map(|name| multiplier(parts.name(name)?.as_str()));
        let error = match (parts.name("error").map(|error| Number::parse(error.as_str())), times, error_times)
        {
            (None, ..) => None,
            (Some(error), ..) if parts.name("percent").is_some() => {
                Some(Number { value: error?.value * score.value / 100.0, ..score })
            }
            // In `800 ± 5 K ops/s` the multiplier is that of both numbers.
            (Some(error), None, _) => Some(error?),
            (Some(error), Some(times), Some(error_times)) => Some(error?.times(error_times / times)),
            // In `1.2M ± 0.1` nothing says whether the two numbers are on one scale.
            (Some(_), Some(_), None) => return None,
        };
        let name = match (parts.name("unit"), parts.name("last_unit")) {
            (Some(first), Some(last)) if first.as_str() != last.as_str() => return None,
            (first, last) => first.or(last).map(|name| name.as_str().to_owned()),
        };
        let unit = TypedUnit { name, multiplier: times.or(error_times), unknown_word: None };
        Some(Self { printed: Printed::Exact { score, error }, unit })
    }

    fn parse_approximate(cell: &str) -> Option<Self> {
        let mut words = cell.split_ascii_whitespace();
        let printed = Printed::Approximate(approximate(words.next()?, words.next()?)?);
        Some(Self { printed, unit: TypedUnit::of_cell(words.next().unwrap_or_default()) })
    }

    pub fn has_error(&self) -> bool {
        matches!(self.printed, Printed::Exact { error: Some(_), .. })
    }

    pub fn has_decimals(&self) -> bool {
        self.printed.numbers().any(|number| number.separator.is_some())
    }
}

/// Reads a cell that holds only an error, with or without its sign. `Some(None)` where it is blank.
pub(super) fn error_cell(cell: &str) -> Option<Option<Number>> {
    match cell.find(|c: char| c.is_ascii_digit()) {
        Some(start) => Number::parse(unmarked(cell[start..].trim())).map(Some),
        None => Some(None),
    }
}

/// Whether a word is the sign before an error, or begins with it.
pub(super) fn starts_with_sign(word: &str) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"^\(?(?:{SIGN})")).expect("a valid pattern"));
    START.is_match(word)
}

pub(super) fn has_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Whether a cell holds a number with a sign, as a difference does and no score.
pub(super) fn is_signed(cell: &str) -> bool {
    cell.strip_prefix(['+', '-', '−']).is_some_and(|rest| ScoreCell::parse(rest).is_some())
}
