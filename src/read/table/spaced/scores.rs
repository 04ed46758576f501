//! Reads what stands to the right of a row's mode: the count, the score, the error and the unit.
//!
//! Any of the cells but the score may be blank, so they are told apart by their pattern. A count is
//! a whole number, a score has decimals, and an error follows a sign.

use crate::model::Unit;
use crate::read::line::{Word, unmarked};
use crate::read::number::{Number, Printed, all_digits, approximate, is_mark, is_not_finite};
use crate::read::table::header::{Column, Header};

pub(super) struct Scores<'w, 'a> {
    pub threads: Option<u64>,
    pub count: Option<u64>,
    pub printed: Printed,
    pub unit: &'a str,
    /// The words after the unit.
    pub remarks: &'w [Word<'a>],
}

impl<'w, 'a> Scores<'w, 'a> {
    pub fn parse(words: &'w [Word<'a>], header: Option<&Header>) -> Result<Self, String> {
        let unit = words.iter().position(|word| is_unit(unmarked(word.text))).ok_or("it has no unit")?;
        let split: Vec<&str> = words[..unit]
            .iter()
            .flat_map(|word| split_sign(unmarked(word.text)))
            .filter(|part| !part.is_empty())
            .collect();
        let mut values = &split[..];
        let (mut threads, mut count) = (None, None);
        let count_columns = header.map_or_else(|| implied_counts(values), Header::counts);
        for column in count_columns {
            let Some(number) = leading_count(values) else { continue };
            match column {
                Column::Count => count = Some(number),
                Column::Threads => threads = Some(number),
                _ => {}
            }
            values = &values[1..];
        }
        // Old versions print no sign, and two numbers are then a score and its error.
        let may_lack_sign = header.is_some_and(|header| header.has(&Column::Error))
            && (count_columns.is_empty() || count.is_some());
        let printed = printed(values, may_lack_sign).ok_or_else(|| {
            let text: Vec<&str> = words[..unit].iter().map(|word| word.text).collect();
            format!("{:?} is not a count, a score and an error", text.join(" "))
        })?;
        Ok(Self { threads, count, printed, unit: words[unit].text, remarks: &words[unit + 1..] })
    }
}

/// Whether a word can be a number or a sign.
pub(super) fn is_value(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_alphabetic()) || is_not_finite(word)
}

fn is_unit(word: &str) -> bool {
    !is_value(word)
        || matches!(word, "#" | "%" | "---")
        || word.starts_with("#/")
        || Unit::parse(word).is_primary()
}

/// With no header, a leading whole number is a count unless its error follows it.
fn implied_counts(values: &[&str]) -> &'static [Column] {
    match values {
        [first, mark, power] if all_digits(first) && approximate(mark, power).is_some() => &[Column::Count],
        [first, second, ..] if all_digits(first) && !is_mark(second) => &[Column::Count],
        _ => &[],
    }
}

/// A count such as `14,670` is told from a score only by the score, sign and error after it.
fn leading_count(values: &[&str]) -> Option<u64> {
    let first = values.first().filter(|first| all_digits(first) || values.len() > 3)?;
    Number::parse_count(first)
}

fn printed(values: &[&str], may_lack_sign: bool) -> Option<Printed> {
    let (score, error) = match *values {
        [mark, power] if is_mark(mark) => return approximate(mark, power).map(Printed::Approximate),
        [score] => (score, None),
        [score, error] if may_lack_sign => (score, Some(Number::parse(error)?)),
        [score, mark, error] if is_mark(mark) => (score, Some(Number::parse(error)?)),
        _ => return None,
    };
    Some(Printed::Exact { score: Number::parse(score)?, error })
}

/// Parts `1.5±0.2`, `1.5±` or `±0.2` at the sign.
fn split_sign(word: &str) -> [&str; 3] {
    let start = word.find(|c| !is_numeric(c)).unwrap_or(word.len());
    let end = word.trim_end_matches(is_numeric).len().max(start);
    let (score, sign, error) = (&word[..start], &word[start..end], &word[end..]);
    let is_glued = is_mark(sign) && sign != "-" && !sign.contains(|c: char| c.is_ascii_alphanumeric());
    // `10⁻⁷` and its manglings are one word.
    if is_glued && (score != "10" || !error.is_empty()) { [score, sign, error] } else { [word, "", ""] }
}

fn is_numeric(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | ',')
}
