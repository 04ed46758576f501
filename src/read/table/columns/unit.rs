//! Reads units as people type them: `ns / op`, `ops per second`, `K ops/s` or `ops/s, in millions`.
//!
//! A multiplier matters as much as the unit does. Without it, `800` under `K ops/s` would be five hundred
//! times as fast as `1.6` under `M ops/s`.

use crate::model::Unit;
use crate::model::side::is_one_of;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

/// What one heading or cell says of the unit. It may say only part, and leave the rest to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TypedUnit {
    pub name: Option<String>,
    /// What each number stands for, such as 1000 for `K`.
    pub multiplier: Option<f64>,
    /// A word that stands where a multiplier would and is not known, as in `(lakh ops/s)`.
    pub unknown_word: Option<String>,
}

impl TypedUnit {
    /// The unit in a heading such as `Before (K ops/s)`, and the heading without it.
    pub fn split_from(heading: &str) -> (Self, String) {
        let (multiplier, rest) = split_multiplier(heading);
        let name = unit_in(&rest).map(str::to_owned);
        let rest = name.as_ref().map_or_else(|| rest.clone(), |name| rest.replacen(name, "", 1));
        let unknown_word = if multiplier.is_none() { word_before_unit(heading) } else { None };
        (Self { name, multiplier, unknown_word }, rest)
    }

    /// The unit in a cell that holds nothing else. It need not be one that JMH gives a score in.
    pub fn of_cell(cell: &str) -> Self {
        let (multiplier, rest) = split_multiplier(cell);
        Self {
            name: Some(rest.trim().to_owned()).filter(|name| !name.is_empty()),
            multiplier,
            unknown_word: None,
        }
    }

    /// The one unit that the texts mention. Texts that mention two do not say which a score has.
    pub fn only_one_in<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut found: Vec<Self> = Vec::new();
        for text in texts {
            let (unit, rest) = Self::split_from(&respelled(text));
            let second = unit_in(&rest).filter(|second| Unit::parse(second).is_per_operation());
            if second.is_some_and(|second| unit.name.as_deref() != Some(second)) {
                return Self::default();
            }
            found.extend(unit.name.is_some().then_some(unit));
        }
        // Beside `ns/op`, the `s` of `5 s each` is no rival.
        if found.iter().any(Self::is_per_operation) {
            found.retain(Self::is_per_operation);
        }
        found.dedup();
        found.pop().filter(|_| found.is_empty()).unwrap_or_default()
    }

    /// Fills in from `other`, which stands further from the number, unless the unit is known already.
    pub fn or(self, other: &Self) -> Self {
        match self.name {
            Some(_) => self,
            None => Self { multiplier: self.multiplier.or(other.multiplier), ..other.clone() },
        }
    }

    pub fn is_per_operation(&self) -> bool {
        self.name.as_ref().is_some_and(|name| Unit::parse(name).is_per_operation())
    }
}

/// The first unit in a text such as `Before (ns/op)`.
pub(super) fn unit_in(text: &str) -> Option<&str> {
    let mut words = text.split([' ', '(', ')', '[', ']', ',', ':']).map(|word| word.trim_end_matches('.'));
    // On its own, `min` heads a minimum.
    let is_time = |word: &&str| word.len() <= 3 && *word != "min" && *word != text;
    let per_operation = words.clone().find(|word| Unit::parse(word).is_per_operation());
    per_operation.or_else(|| words.find(|word| Unit::parse(word).is_primary() && is_time(word)))
}

/// The text with each unit as one word, in JMH's spelling, and with a space after its multiplier.
pub(super) fn respelled(text: &str) -> Cow<'_, str> {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"[nuµμm]?s|[nuµμm]?secs?|(?:nano|micro|milli)?seconds?|min|minutes?";
        let (per, operations) = (r"(?: ?/ ?| per )", r"op|ops|operations?|calls?");
        Regex::new(&format!(
            r"(?:\b|(?<multiplier>[kKMG]))(?i:{operations}){per}(?<below>(?i:{time}))\b|\b(?<above>(?i:{time})){per}(?i:{operations})\b"
        ))
        .expect("a valid pattern")
    });
    UNIT.replace_all(text, |unit: &Captures<'_>| match (unit.name("multiplier"), unit.name("below")) {
        (Some(multiplier), Some(time)) => format!("{} ops/{}", multiplier.as_str(), time_name(time.as_str())),
        (None, Some(time)) => format!("ops/{}", time_name(time.as_str())),
        (_, None) => format!("{}/op", time_name(&unit["above"])),
    })
}

fn time_name(typed: &str) -> &'static str {
    match typed.to_lowercase().as_str() {
        time if time.starts_with("min") => "min",
        time if time.starts_with('n') => "ns",
        time if time.starts_with("micro") || time.starts_with(['u', 'µ', 'μ']) => "us",
        time if time.starts_with('m') => "ms",
        _ => "s",
    }
}

/// What a letter, a word or a power of ten multiplies by.
pub(super) fn multiplier(word: &str) -> Option<f64> {
    match word.to_lowercase().trim_end_matches('s') {
        "k" | "thousand" | "1000" | "1,000" | "10^3" | "10³" | "1e3" => Some(1e3),
        "m" | "million" | "mio" | "1000000" | "1,000,000" | "10^6" | "10⁶" | "1e6" => Some(1e6),
        "g" | "b" | "billion" | "10^9" | "10⁹" | "1e9" => Some(1e9),
        _ => None,
    }
}

/// The word between an opening bracket and a unit, unless it only says that this is a score.
fn word_before_unit(heading: &str) -> Option<String> {
    let (word, rest) = heading.rsplit_once(['(', '['])?.1.split_once(' ')?;
    let is_harmless = word.ends_with([',', ':']) || is_one_of(word, &["in", "avg", "mean", "score", "time"]);
    (!is_harmless && unit_in(rest).is_some_and(|unit| rest.starts_with(unit))).then(|| word.to_owned())
}

/// The multiplier in a text, and the text without it. A letter or a number is one only beside the unit
/// or in brackets, since `Apple M` and `N = 1000` are labels.
fn split_multiplier(text: &str) -> (Option<f64>, String) {
    static MULTIPLIER: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"1,?000(?:,?000)?|10\^[369]|10[³⁶⁹]|1[eE][369]";
        let unit = r"ops/[a-z]+|[a-z]+/op";
        Regex::new(&format!(
            r"(?:^|[ (\[])([kKMG]|{number}) (?:{unit})|[(\[]([mB]) ops/|(?:{unit}),? (?:in )?([kKMG])\b|[(\[]([kKMG])[)\]]|(?:\bx|×|\*) ?({number})|(?i)\b(thousands?|millions?|billions?|mio)\b"
        ))
        .expect("a valid pattern")
    });
    match MULTIPLIER.captures(text).and_then(|groups| groups.iter().skip(1).flatten().next()) {
        Some(found) => {
            let before = text[..found.start()].trim_end().trim_end_matches(['×', '*']);
            let before = before.strip_suffix(" x").or(before.strip_suffix(" in")).unwrap_or(before);
            (multiplier(found.as_str()), format!("{before}{}", text[found.end()..].trim_start_matches(" of")))
        }
        None => (None, text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_unit_and_the_multiplier_of_a_heading() {
        for (heading, name, multiplier) in [
            ("Before [ns / op]", "ns/op", None),
            ("Before (microseconds per operation)", "us/op", None),
            ("Before (ops per second)", "ops/s", None),
            ("Before (K ops/s)", "ops/s", Some(1e3)),
            ("Before Mops/sec", "ops/s", Some(1e6)),
            ("Before (million ops/s)", "ops/s", Some(1e6)),
            ("Before (ops/ms, in thousands)", "ops/ms", Some(1e3)),
            ("Before (ops/s × 10^6)", "ops/s", Some(1e6)),
            ("Before ops/s (K)", "ops/s", Some(1e3)),
            ("Apple M (ops/s)", "ops/s", None),
            ("N = 1000 (ms)", "ms", None),
        ] {
            let (unit, _) = TypedUnit::split_from(&respelled(heading));
            assert_eq!(
                unit,
                TypedUnit { name: Some(name.to_owned()), multiplier, unknown_word: None },
                "{heading}"
            );
        }
    }
}
