//! The values that options can take. Each has one parser, which flags and `jmhstat.toml` share, so that
//! both accept the same spellings and give the same errors.

use regex::Regex;
use serde::Serialize;
use std::fmt;
use std::str::FromStr;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

/// The choice called `text`, or an error that lists the choices.
fn choose<T: Clone>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    found.map(|(_, value)| value.clone()).ok_or_else(|| format!("{text:?} is not one of {}", names()))
}

/// A number, and whether a percent sign follows it.
fn number(text: &str) -> Option<(f64, bool)> {
    let digits = text.trim().strip_suffix('%');
    let value: f64 = digits.unwrap_or(text).trim().replace(',', ".").parse().ok()?;
    (value.is_finite() && value >= 0.0).then_some((value, digits.is_some()))
}

/// `5%` or `5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Percent {
    pub fraction: f64,
    /// Written like `0.05`, which its author may have meant as a fraction.
    pub doubtful: bool,
}

impl FromStr for Percent {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let (value, has_sign) =
            number(text).ok_or_else(|| format!("{text:?} is not a percentage such as 5%"))?;
        Ok(Self { fraction: value / 100.0, doubtful: !has_sign && value > 0.0 && value < 1.0 })
    }
}

/// A significance level: `0.05` or `5%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Level(pub f64);

impl Level {
    pub fn is_valid(alpha: f64) -> bool {
        (1e-12..=0.5).contains(&alpha)
    }
}

impl FromStr for Level {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let alpha = number(text).map(|(value, has_sign)| if has_sign { value / 100.0 } else { value });
        let alpha = alpha.filter(|&alpha| Self::is_valid(alpha));
        alpha.map(Self).ok_or_else(|| {
            format!("{text:?} is not a significance level above 0 and at most 0.5, such as 0.05")
        })
    }
}

/// `50%` or `detail=50%`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Budget {
    pub variant: Option<String>,
    pub amount: Percent,
}

impl FromStr for Budget {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let (variant, amount) =
            text.rsplit_once('=').map_or((None, text), |(name, amount)| (Some(name), amount));
        if variant.is_some_and(|name| name.contains("%,")) {
            return Err("give one budget at a time, and repeat the option".to_owned());
        }
        Ok(Self { variant: variant.map(|name| name.trim().to_owned()), amount: amount.parse()? })
    }
}

/// A regular expression, searched for in a benchmark's name.
#[derive(Clone, Debug)]
pub(crate) struct Pattern(pub Regex);

impl FromStr for Pattern {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let cause =
            |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        Regex::new(text)
            .map(Self)
            .map_err(|error| format!("{text:?} is not a regular expression: {}", cause(error)))
    }
}

impl Pattern {
    /// Texts of which every match begins with one, or `None` where it could begin with anything.
    pub fn openings(&self) -> Option<Vec<Vec<u8>>> {
        let syntax = regex_syntax::parse(self.0.as_str()).ok()?;
        let mut extractor = regex_syntax::hir::literal::Extractor::new();
        let openings = extractor.limit_total(16).limit_literal_len(256).extract(&syntax);
        let texts = openings.literals()?.iter().map(|literal| literal.as_bytes().to_vec());
        texts.map(|text| (!text.is_empty()).then_some(text)).collect()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// What tells variants apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum By {
    File,
    Nmt,
    Class,
    Method,
    Table,
    Jdk,
    Threads,
    Param(String),
}

impl By {
    pub const FIXED: [(&str, Self); 7] = [
        ("file", Self::File),
        ("nmt", Self::Nmt),
        ("class", Self::Class),
        ("method", Self::Method),
        ("table", Self::Table),
        ("jdk", Self::Jdk),
        ("threads", Self::Threads),
    ];
}

impl FromStr for By {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("param:").filter(|name| !name.is_empty()) {
            Some(name) => Ok(Self::Param(name.to_owned())),
            None => choose(text, &Self::FIXED).map_err(|error| error + ", param:NAME"),
        }
    }
}

impl fmt::Display for By {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Param(name) => write!(out, "param:{name}"),
            _ => {
                Self::FIXED.iter().filter(|(_, by)| by == self).try_for_each(|(name, _)| out.write_str(name))
            }
        }
    }
}

/// Which test decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TestKind {
    Welch,
    Pooled,
}

impl FromStr for TestKind {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        choose(text, &[("welch", Self::Welch), ("pooled", Self::Pooled)])
    }
}

/// How p is adjusted for the number of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Correction {
    Holm,
    Bh,
    None,
}

impl FromStr for Correction {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        choose(text, &[("holm", Self::Holm), ("bh", Self::Bh), ("none", Self::None)])
    }
}

/// A verdict that can fail a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum FailOn {
    /// Always does. Naming it alone turns the others off.
    Regressed,
    Missing,
    Failed,
    Suspect,
    Inconclusive,
    Untested,
    /// An overhead that grew from one JDK to the next.
    Growth,
}

impl FromStr for FailOn {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let choices = Vec::from_iter(Self::iter().map(|choice| (choice.into(), choice)));
        if matches!(text.trim(), "" | "none") { Ok(Self::Regressed) } else { choose(text, &choices) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_never_a_fraction() {
        let read = |text: &str| text.parse().map(|Percent { fraction, doubtful }| (fraction, doubtful)).ok();
        assert_eq!(["5%", "5", " 5 %", "+5,0"].map(read), [Some((0.05, false)); 4]);
        assert_eq!(read("0.5"), Some((0.005, true)));
        assert_eq!(["-5", "five", "NaN", ""].map(read), [None; 4]);
    }

    #[test]
    fn a_confidence_level_is_refused_as_alpha() {
        assert_eq!("1%".parse(), Ok(Level(0.01)));
        assert!("0.95".parse::<Level>().is_err() && "5".parse::<Level>().is_err());
    }
}
