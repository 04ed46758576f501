//! A result is identified by its benchmark, parameters, mode and thread count.
//!
//! Formats spell these differently. [`Params::loose`] gives the spelling of parameters that all
//! formats agree on, and [`Abbreviations`] undoes the shortening of names in tables.

use super::{Direction, Unit};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::fmt;
use unicode_normalization::UnicodeNormalization;

/// The name of a benchmark whose own was cut from a paste.
pub(crate) const UNNAMED: &str = "(unnamed)";

/// A name as it is kept: trimmed, and with its accents composed so that equal names have equal bytes.
pub(crate) fn tidy(text: &str) -> String {
    composed(text.trim())
}

fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// JMH's benchmark modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    Thrpt,
    #[default]
    Avgt,
    Sample,
    Ss,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Thrpt, Self::Avgt, Self::Sample, Self::Ss];

    /// The name in tables, and that of the Java constant.
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Thrpt => ["thrpt", "Throughput"],
            Self::Avgt => ["avgt", "AverageTime"],
            Self::Sample => ["sample", "SampleTime"],
            Self::Ss => ["ss", "SingleShotTime"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.names().iter().any(|name| name.eq_ignore_ascii_case(text)))
    }

    /// Reads only the names that tables have. `Throughput` is also an ordinary word.
    pub fn parse_short(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == text)
    }

    /// The likeliest mode of a result whose mode was cut from a paste.
    pub fn of_unit(unit: &Unit) -> Self {
        if unit.direction() == Some(Direction::Higher) { Self::Thrpt } else { Self::Avgt }
    }

    pub fn direction(self) -> Direction {
        if self == Self::Thrpt { Direction::Higher } else { Direction::Lower }
    }
}

/// A benchmark's parameters, sorted by name. Spaces around a value are part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Params(Vec<(String, String)>);

impl Params {
    /// Whether a value may stand for "no such parameter": tables print `N/A`, CSV nothing.
    pub fn is_blank(value: &str) -> bool {
        value.is_empty() || value == "N/A"
    }

    /// Whether JMH's `-p` can carry a value. It splits at commas, and garbles some characters on the way in or
    /// on the way to its JSON.
    pub fn can_be_chosen(value: &str) -> bool {
        value.trim() == value
            && value.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b",&\\\"".contains(&byte))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let index = self.0.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
        Some(&self.0[index].1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        self.0.retain(|(name, value)| keep(name, value));
    }

    /// What is left of these parameters in every format: no blank values, no runs of spaces,
    /// and not the `.0` that a data frame gives whole numbers.
    pub fn loose(&self) -> String {
        let mut key = String::new();
        for (name, value) in self.iter().filter(|(_, value)| !Self::is_blank(value)) {
            key.push_str(name);
            let value =
                value.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(value);
            value.split_whitespace().for_each(|word| key.extend([" ", word]));
            key.push('\0');
        }
        key
    }
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Params {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let owned = pairs.into_iter().map(|(name, value)| (tidy(name.as_ref()), composed(value.as_ref())));
        let mut pairs: Vec<_> = owned.collect();
        pairs.sort();
        pairs.dedup_by(|a, b| a.0 == b.0);
        Self(pairs)
    }
}

impl Serialize for Params {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Params {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(HashMap::<String, String>::deserialize(from)?.into_iter().collect())
    }
}

/// The benchmark, parameters, mode and thread count of a result. Run folders and every JSON report have these
/// fields by these names.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub benchmark: String,
    pub params: Params,
    pub mode: Mode,
    /// Tables do not print it.
    pub threads: Option<u32>,
}

impl Identity {
    /// The last part of the benchmark's name.
    pub fn method(&self) -> &str {
        self.benchmark.rsplit('.').next().unwrap_or_default()
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.benchmark)?;
        self.params.iter().try_for_each(|(name, value)| write!(out, " {name}={value}"))
    }
}

/// Looks up names by any form in which a table may show them.
#[derive(Default)]
pub(crate) struct Abbreviations<'a> {
    /// For each short form, the names that JMH would shorten to it, and those that only a person would.
    forms: HashMap<String, [Vec<&'a str>; 2]>,
}

impl<'a> Abbreviations<'a> {
    /// Deeper names are not shortened: each segment adds two forms of the whole name.
    const MAX_SEGMENTS: usize = 32;

    /// Adds a name, once. JMH drops leading packages, or cuts them to their initials; people drop
    /// class names too.
    pub fn add(&mut self, name: &'a str) {
        let (mut initials, mut rest, mut in_package) = (String::new(), name, true);
        for _ in 0..Self::MAX_SEGMENTS {
            let Some((segment, tail)) = rest.split_once('.') else { break };
            in_package &= !segment.starts_with(char::is_uppercase) && tail.contains('.');
            self.forms.entry(tail.to_owned()).or_default()[usize::from(!in_package)].push(name);
            initials.extend(segment.chars().take(1).chain(['.']));
            if in_package && segment.chars().nth(1).is_some() {
                self.forms.entry(format!("{initials}{tail}")).or_default()[0].push(name);
            }
            rest = tail;
        }
    }

    /// The longer names that `short` may stand for.
    pub fn expand(&self, short: &str) -> &[&'a str] {
        match self.forms.get(short) {
            Some([by_jmh, _]) if !by_jmh.is_empty() => by_jmh,
            Some([_, by_hand]) => by_hand,
            None => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_dropped_packages_and_initials() {
        let mut names = Abbreviations::default();
        names.add("com.glaze.Ash.sift");
        for short in ["Ash.sift", "c.g.Ash.sift", "c.glaze.Ash.sift", "glaze.Ash.sift", "sift"] {
            assert_eq!(names.expand(short), ["com.glaze.Ash.sift"], "{short}");
        }
        for other in ["sh.sift", "c.x.Ash.sift", "c.g.A.sift"] {
            assert!(names.expand(other).is_empty(), "{other}");
        }
    }

    #[test]
    fn a_top_level_class_is_preferred_to_a_nested_one() {
        let mut names = Abbreviations::default();
        names.add("kiln.Outer.Ash.sift");
        names.add("kiln.Ash.sift");
        assert_eq!(names.expand("Ash.sift"), ["kiln.Ash.sift"]);
    }
}
