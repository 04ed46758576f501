//! Numbers and scores as JMH prints them, in any locale and through any wrong encoding.
//!
//! No list of the manglings of `±` and `≈` can be complete. A *mark* is any word that stands where
//! one of them would, and the shape of the numbers around it tells which it was.

use crate::model::{Measurement, Unit};

/// A number with what its spelling reveals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    pub value: f64,
    /// The unit of the last digit.
    pub resolution: f64,
    /// The decimal separator, `.` or `,`.
    pub separator: Option<u8>,
    /// Whether the separator could as well group thousands, as in `1,234`.
    pub may_be_grouped: bool,
}

impl Number {
    /// Reads `12.5`, `12,5`, `1.2E-9`, `NaN`, and grouped digits such as `1,234.5` or `1 234,5`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(plain) = Self::parse_plain(text.as_bytes()) {
            return Some(plain);
        } else if is_not_finite(text) {
            return Some(Self { value: f64::NAN, resolution: 0.0, separator: None, may_be_grouped: false });
        }
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (digits, exponent) = match unsigned.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(index) => (&unsigned[..index], i32::from(unsigned[index + 1..].parse::<i16>().ok()?)),
            None => (unsigned, 0),
        };
        // The last separator is the decimal one, unless it occurs twice.
        let bytes = digits.as_bytes();
        let last = bytes.iter().rposition(|byte| matches!(byte, b'.' | b','));
        let point = last.filter(|&index| !bytes[..index].contains(&bytes[index]));
        let (whole, fraction) = point.map_or((digits, ""), |index| (&digits[..index], &digits[index + 1..]));
        let plain = all_digits(whole);
        if !(plain || is_grouped(whole)) || (point.is_some() && !all_digits(fraction)) {
            return None;
        }
        let separator = point.map(|index| bytes[index]);
        let value: f64 = if plain && separator != Some(b',') {
            unsigned.parse().ok()?
        } else {
            let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
            format!("{whole}.{fraction}e{exponent}").parse().ok()?
        };
        Some(Self {
            value: Measurement::usable(if unsigned.len() < text.len() { -value } else { value })?,
            resolution: Measurement::usable(10_f64.powi(exponent - fraction.len() as i32))?,
            separator,
            may_be_grouped: fraction.len() == 3
                && whole.len() <= 3
                && !whole.starts_with('0')
                && digits == unsigned,
        })
    }

    /// The usual `12.345`, in one pass. Both its digits and their scale are exact, so their quotient
    /// is correctly rounded.
    fn parse_plain(text: &[u8]) -> Option<Self> {
        let [whole @ .., separator @ (b'.' | b','), a, b, c] = text else { return None };
        if !(1..=12).contains(&whole.len()) {
            return None;
        }
        let digits = whole
            .iter()
            .chain([a, b, c])
            .try_fold(0_u64, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0')))?;
        let may_be_grouped = whole.len() <= 3 && whole[0] != b'0';
        Some(Self {
            value: digits as f64 / 1000.0,
            resolution: 0.001,
            separator: Some(*separator),
            may_be_grouped,
        })
    }

    /// The number that is meant where this one is in thousands or millions.
    pub fn times(self, multiplier: f64) -> Self {
        Self { value: self.value * multiplier, resolution: self.resolution * multiplier, ..self }
    }

    /// Reads a count. Old CSV files write `10.000000`, and a spreadsheet may write `14,670`.
    pub fn parse_count(text: &str) -> Option<u64> {
        let number = Self::parse(text)?;
        let value = if number.may_be_grouped { (number.value * 1000.0).round() } else { number.value };
        (value >= 0.0 && value.fract() == 0.0).then_some(value as u64)
    }
}

/// Whether `text` is one of Java's or JMH's spellings of NaN or infinity. All are read as NaN.
pub(super) fn is_not_finite(text: &str) -> bool {
    matches!(text.strip_prefix(['-', '+']).unwrap_or(text), "NaN" | "Infinity" | "INF" | "∞")
}

pub(super) fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped(whole: &str) -> bool {
    let mut groups = whole.split(['.', ',', ' ', '\'', '’']);
    groups.next().is_some_and(|first| first.len() <= 3 && all_digits(first))
        && groups.all(|group| group.len() == 3 && all_digits(group))
}

/// Whether `word` can be what is left of `±` or `≈`: `?`, `+/-`, `Â±`, `&plusmn;`, `=C2=B1`.
pub(super) fn is_mark(word: &str) -> bool {
    !word.is_empty()
        && !word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && Number::parse(word).is_none()
        && !is_arrow(word)
}

/// An arrow stands between two scores, and not before an error.
pub(super) fn is_arrow(text: &str) -> bool {
    text.contains(['>', '→', '⇒', '⟶', '➔', '➡', '<', '←', '⇐', '⟵', '⬅'])
        || text.contains("&gt;")
        || text.contains("&lt;")
}

/// The score in `≈ 10⁻⁷` or `≈ 0`, given the two words. `Some(None)` where the exponent was lost.
pub(super) fn approximate(mark: &str, word: &str) -> Option<Option<f64>> {
    if !is_mark(mark) || mark.contains(['±', '+', ']']) {
        return None;
    }
    if word == "0" {
        return Some(Some(0.0));
    }
    let exponent = word.strip_prefix("10").filter(|rest| is_mark(rest) && !rest.starts_with(['.', ',']))?;
    let digits: Option<String> =
        exponent.strip_prefix('⁻').and_then(|digits| digits.chars().map(superscript_digit).collect());
    Some(digits.and_then(|digits| format!("1e-{digits}").parse().ok()))
}

fn superscript_digit(c: char) -> Option<char> {
    "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..='9').find(|(superscript, _)| *superscript == c).map(|(_, digit)| digit)
}

/// A score as printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Printed {
    Exact { score: Number, error: Option<Number> },
    Approximate(Option<f64>),
}

impl Printed {
    /// The score and unit at the end of a log line, and whatever stands before them. Reading from
    /// the right needs no knowledge of line prefixes, or of what a benchmark printed first.
    pub fn at_end(line: &str) -> Option<(&str, Self, &str)> {
        let (mut rest, mut unit) = last_word(line);
        if unit.starts_with('[') {
            (rest, unit) = last_word(rest);
        }
        if !unit.starts_with(|c: char| c.is_alphabetic() || matches!(c, '#' | '%')) {
            return None;
        }
        let (mut rest, mut word) = last_word(rest);
        let mut error = None;
        let (before, level) = last_word(rest);
        if level.ends_with("9%)") {
            error = Number::parse(word);
            // Where the sign was dropped or stands apart, the score is one word further.
            (rest, word) = last_word(before);
            if level.starts_with('(') && is_mark(word) {
                (rest, word) = last_word(rest);
            }
        }
        let (before, mark) = last_word(rest);
        match approximate(mark, word) {
            Some(score) => Some((before, Self::Approximate(score), unit)),
            None => Some((rest, Self::Exact { score: Number::parse(word)?, error }, unit)),
        }
    }

    /// The numbers that were read.
    pub fn numbers(self) -> impl Iterator<Item = Number> {
        match self {
            Self::Exact { score, error } => [Some(score), error],
            Self::Approximate(_) => [None, None],
        }
        .into_iter()
        .flatten()
    }

    pub fn times(self, multiplier: f64) -> Self {
        match self {
            Self::Exact { score, error } => Self::Exact {
                score: score.times(multiplier),
                error: error.map(|error| error.times(multiplier)),
            },
            Self::Approximate(score) => Self::Approximate(score.map(|score| score * multiplier)),
        }
    }

    pub fn measurement(self, unit: &str, count: Option<u64>) -> Measurement {
        let blank = Measurement { count, ..Measurement::new(None, Unit::parse(unit)) };
        match self {
            Self::Approximate(score) => {
                // JMH prints `≈ 0` for nothing but an exact zero.
                let is_no_time = score == Some(0.0) && matches!(blank.unit, Unit::TimePerOp(_));
                let resolution = if is_no_time { 0.0 } else { Measurement::RESOLUTION };
                Measurement { score, approximate: true, resolution, ..blank }
            }
            Self::Exact { score, error } => {
                let error = error.filter(|error| error.value >= 0.0);
                Measurement {
                    score: Measurement::usable(score.value),
                    error: error.map(|error| error.value),
                    // JMH prints both alike; a spreadsheet drops trailing zeros from either.
                    resolution: error
                        .map_or(score.resolution, |error| error.resolution.min(score.resolution)),
                    has_decimal_comma: score.separator == Some(b','),
                    // CSV has no `≈`: it prints a tiny time as 0.000000.
                    approximate: score.value == 0.0 && matches!(blank.unit, Unit::TimePerOp(_)),
                    ..blank
                }
            }
        }
    }
}

/// Splits off the last word.
pub(super) fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_end();
    text.split_at(text.bytes().rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |index| index + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling_of_a_number() {
        for (text, value, resolution) in [
            ("1234.500", 1234.5, 0.001),
            ("1234,50", 1234.5, 0.01),
            ("1,234.5", 1234.5, 0.1),
            ("1.234,5", 1234.5, 0.1),
            ("1 234,5", 1234.5, 0.1),
            ("1,234,500", 1234500.0, 1.0),
            ("1.2345E+3", 1234.5, 0.1),
            ("-0,5", -0.5, 0.1),
        ] {
            let number = Number::parse(text).unwrap();
            assert_eq!((number.value, number.resolution), (value, resolution), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_number() {
        for text in ["", "1.2.3", "12.", "1,23.4", "10??", "1e999", "0x10", "inf", "1 2"] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_mangled_power_of_ten_is_not_ten() {
        let score = |line| Printed::at_end(line).unwrap().1;
        assert_eq!(score("≈ 10⁻⁷ s/op"), Printed::Approximate(Some(1e-7)));
        assert_eq!(score("mean = ? 10?? ?(99.9%) 0.001 s/op"), Printed::Approximate(None));
        assert_eq!(score("gc.count: ? 0 counts"), Printed::Approximate(Some(0.0)));
    }

    #[test]
    fn reads_a_result_line_from_the_right() {
        for sign in ["±", "?", "", "+/- ", "Â±"] {
            let line = format!("[info] 793,747 {sign}(99.9%) 28,265 ops/ms [Average]");
            let (before, printed, unit) = Printed::at_end(&line).unwrap();
            let read = printed.measurement(unit, None);
            assert_eq!((before, read.score, read.error), ("[info] ", Some(793.747), Some(28.265)), "{line}");
        }
    }
}
