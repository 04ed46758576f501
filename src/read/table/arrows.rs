//! Rows that hold two scores around an arrow, as in `100 -> 200` and `200 <- 100`.
//!
//! The arrow points away from the base. Such a line is rewritten as two lines, each with one of the
//! scores, and those are read like any other row.

use super::header::Header;
use super::row::{Parsed, Row, SCORE_PATTERN};
use super::spaced;
use crate::model::Mode;
use crate::read::line;
use crate::read::number::is_arrow;
use crate::read::shape::is_dotted_name;
use regex::{Captures, Regex};
use std::sync::LazyLock;

static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let unit = r"[a-zA-Zµμ]+/op|ops/[a-zµμ]+";
    let forwards = r"--?>|=>|→|⇒|⟶|➔|➡\u{fe0f}?|--?&gt;";
    let backwards = r"<--?|←|⇐|⟵|⬅\u{fe0f}?|&lt;--?";
    Regex::new(&format!(
        r"(?<start>[\s|,;])(?<left>{SCORE_PATTERN})(?:\s*(?<left_unit>{unit}))?\s*(?:{forwards}|(?<backwards>{backwards}))\s*(?<right>{SCORE_PATTERN})(?:\s*(?<right_unit>{unit}))?"
    ))
    .expect("a valid pattern")
});

/// The base's row and the candidate's, if `line` holds both. `parse_row` reads a line with one score.
pub(super) fn parse(line: &str, has_header: bool, parse_row: impl Fn(&str) -> Parsed) -> Option<[Row; 2]> {
    // The last of these bytes begins the arrows of Unicode.
    memchr::memchr3(b'>', b'<', 0xe2, line.as_bytes()).or_else(|| line::find(line, "t;"))?;
    // A parameter's value may hold an arrow too, so only what follows the mode is looked at.
    let mode =
        line::words(line).into_iter().rfind(|word| Mode::parse_short(word.text.trim_matches('|')).is_some());
    let (front, scores) = line.split_at(mode.map_or(0, |mode| mode.end()));
    let first = PAIR.captures(scores).filter(|pair| !is_remark(pair))?;
    if has_further_arrow(&scores[first.get(0)?.end()..]) {
        return None;
    }
    let halves = [("before", true), ("after", false)].map(|(side, is_base)| {
        let half =
            front.to_owned() + &PAIR.replace_all(scores, |pair: &Captures<'_>| one_side(pair, is_base));
        match parse_row(&half) {
            Parsed::Row(row) => Some(row.beside_others(side)),
            _ if !has_header && mode.is_none() => without_mode(&half).map(|row| row.beside_others(side)),
            _ => None,
        }
    });
    let [base, candidate] = halves;
    base.zip(candidate).map(Into::into)
}

/// Whether the number after the arrow is no score, as in `100 ns/op <- 12x slower`.
fn is_remark(pair: &Captures<'_>) -> bool {
    let has_error = pair["right"].contains(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ','));
    pair.name("left_unit").is_some() && pair.name("right_unit").is_none() && !has_error
}

/// Whether the line goes on to a third score, as in `100 -> 200 -> 300`.
fn has_further_arrow(rest: &str) -> bool {
    let mut words = rest.split_ascii_whitespace();
    words.next().is_some_and(is_arrow)
        && words.next().is_some_and(|word| word.ends_with(|c: char| c.is_ascii_digit()))
}

fn one_side(pair: &Captures<'_>, is_base: bool) -> String {
    let is_left = is_base == pair.name("backwards").is_none();
    let [score, unit, other_unit] =
        if is_left { ["left", "left_unit", "right_unit"] } else { ["right", "right_unit", "left_unit"] };
    let unit = pair.name(unit).or_else(|| pair.name(other_unit)).map(|unit| format!(" {}", unit.as_str()));
    format!("{}{}{}", &pair["start"], &pair[score], unit.unwrap_or_default())
}

/// Reads `Oven.fire: 100 ns/op`, which is a row only because it came with an arrow.
fn without_mode(line: &str) -> Option<Box<Row>> {
    match spaced::parse(&line.replacen(": ", " ", 1), Some(&Header::minimal())) {
        Parsed::Row(row) if is_dotted_name(&row.id.benchmark) => Some(row),
        _ => None,
    }
}
