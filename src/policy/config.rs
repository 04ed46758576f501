//! Options as a user writes them, which are the keys of `jmhstat.toml` and the flags of the same names.
//!
//! Every key is optional here, so that one [`Config`] can be laid over another. Each value keeps the text
//! that it was parsed from, because a run's manifest stores its options as the user wrote them.

use super::{
    Budget, By, Correction, FailOn, Format, Level, Options, Pattern, Percent, Rule, Rules, TestKind,
};
use crate::error::{Error, Result};
use crate::model::{Note, NoteCode};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::fmt::Display;
use std::num::{NonZeroU32, NonZeroU64};
use std::str::FromStr;

/// The newest version of the file's format.
const VERSION: u32 = 1;

/// A value with the text that it was parsed from, which is how it is stored again.
#[derive(Clone, Debug)]
pub(crate) struct Written<T> {
    pub value: T,
    pub text: String,
}

impl<T: PartialEq> PartialEq for Written<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: FromStr> FromStr for Written<T> {
    type Err = T::Err;
    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self { value: text.parse()?, text: text.to_owned() })
    }
}

impl<T> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.text)
    }
}

/// The text of a string or a number, so that `5` and `"5%"` reach the same parser.
fn text_of(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("expected a single value".to_owned()),
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        text_of(&Value::deserialize(from)?).map_err(D::Error::custom)?.parse().map_err(D::Error::custom)
    }
}

/// A repeatable option: one value, an array, or a table that stands for `KEY=VALUE` items.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(bound = "")]
pub(crate) struct List<T>(pub Vec<Written<T>>);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let texts: Result<Vec<String>, String> = match Value::deserialize(from)? {
            Value::Array(items) => items.iter().map(text_of).collect(),
            Value::Object(table) => {
                table.iter().map(|(key, value)| Ok(format!("{key}={}", text_of(value)?))).collect()
            }
            single => text_of(&single).map(|text| vec![text]),
        };
        let items =
            texts.map_err(D::Error::custom)?.into_iter().map(|text| text.parse().map_err(D::Error::custom));
        items.collect::<Result<_, _>>().map(Self)
    }
}

/// The verdicts of `fail-on`, which may also stand in one string as they do after the flag.
fn verdicts<'de, D: Deserializer<'de>>(from: D) -> Result<Option<List<FailOn>>, D::Error> {
    let Some(List::<String>(items)) = Option::deserialize(from)? else { return Ok(None) };
    let names = items.iter().flat_map(|item| item.text.split(','));
    names
        .map(|name| name.parse().map_err(D::Error::custom))
        .collect::<Result<_, _>>()
        .map(|all| Some(List(all)))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Config {
    pub version: Option<u32>,
    pub by: Option<Written<By>>,
    pub baseline: Option<Written<String>>,
    pub alpha: Option<Written<Level>>,
    pub threshold: Option<Written<Percent>>,
    pub budget: Option<List<Budget>>,
    pub correction: Option<Written<Correction>>,
    pub test: Option<Written<TestKind>>,
    #[serde(alias = "fork_noise")]
    pub fork_noise: Option<Written<Percent>>,
    pub forks: Option<Written<NonZeroU32>>,
    pub count: Option<Written<NonZeroU64>>,
    pub metric: Option<List<String>>,
    pub include: Option<List<Pattern>>,
    pub exclude: Option<List<Pattern>>,
    #[serde(alias = "fail_on", deserialize_with = "verdicts")]
    pub fail_on: Option<List<FailOn>>,
    pub rule: Option<Vec<Rule>>,
    // What only the command acts on. A run's manifest does not keep these.
    #[serde(skip_serializing)]
    pub against: Option<List<String>>,
    #[serde(skip_serializing)]
    pub format: Option<Written<Format>>,
    #[serde(skip_serializing)]
    pub report: Option<List<String>>,
    #[serde(skip_serializing)]
    pub build: Option<Written<String>>,
    #[serde(skip_serializing)]
    pub jar: Option<Written<String>>,
    #[serde(skip_serializing)]
    pub class_path: Option<Written<String>>,
    #[serde(skip_serializing)]
    pub module: Option<List<String>>,
    #[serde(skip_serializing)]
    pub own_benchmarks: Option<Written<bool>>,
}

/// The line that a byte of `text` is on.
fn line_at(text: &str, offset: usize) -> u64 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64 + 1
}

/// The line on which the rule with this index begins.
fn line_of_rule(text: &str, index: usize) -> u64 {
    let mut heads = text.lines().zip(1..).filter(|(line, _)| line.trim_start().starts_with("[[rule]]"));
    heads.nth(index).map_or(1, |(_, number)| number)
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| {
            Error::usage(error.message().trim())
                .at_line(line_at(text, error.span().map_or(0, |span| span.start)))
        })?;
        if let Some(version) = config.version.filter(|&version| version > VERSION) {
            return Err(Error::usage(format!(
                "is of version {version}, and this jmhstat reads up to {VERSION}; upgrade it"
            )));
        }
        let rules = config.rule.as_deref().unwrap_or_default();
        if rules.len() > Rules::MOST {
            return Err(Error::usage(format!("has {} rules, and the limit is {}", rules.len(), Rules::MOST)));
        }
        for (index, rule) in rules.iter().enumerate() {
            rule.check().map_err(|cause| {
                Error::usage(format!("rule {} {cause}", index + 1)).at_line(line_of_rule(text, index))
            })?;
        }
        Ok(config)
    }

    /// This config, with whatever it leaves unset taken from `under`. Budgets merge by variant.
    pub fn over(self, under: Self) -> Self {
        // A budget for all would leave a threshold laid over it without effect.
        let is_kept = |budget: &Written<Budget>| budget.value.variant.is_some() || self.threshold.is_none();
        let below = under.budget.map(|List(all)| List(all.into_iter().filter(is_kept).collect()));
        let budget = match (self.budget, below) {
            (Some(List(top)), Some(List(below)))
                if top.iter().all(|budget| budget.value.variant.is_some()) =>
            {
                Some(List([below, top].concat()))
            }
            (top, below) => top.or(below),
        };
        Self {
            version: self.version.or(under.version),
            by: self.by.or(under.by),
            baseline: self.baseline.or(under.baseline),
            alpha: self.alpha.or(under.alpha),
            threshold: self.threshold.or(under.threshold),
            budget,
            correction: self.correction.or(under.correction),
            test: self.test.or(under.test),
            fork_noise: self.fork_noise.or(under.fork_noise),
            forks: self.forks.or(under.forks),
            count: self.count.or(under.count),
            metric: self.metric.or(under.metric),
            include: self.include.or(under.include),
            exclude: self.exclude.or(under.exclude),
            fail_on: self.fail_on.or(under.fail_on),
            rule: self.rule.or(under.rule),
            against: self.against.or(under.against),
            format: self.format.or(under.format),
            report: self.report.or(under.report),
            build: self.build.or(under.build),
            jar: self.jar.or(under.jar),
            class_path: self.class_path.or(under.class_path),
            module: self.module.or(under.module),
            own_benchmarks: self.own_benchmarks.or(under.own_benchmarks),
        }
    }

    /// Fills in the defaults.
    pub fn options(&self) -> Options {
        fn value<T: Clone>(option: &Option<Written<T>>) -> Option<T> {
            option.as_ref().map(|written| written.value.clone())
        }
        fn values<T: Clone>(option: &Option<List<T>>) -> Option<Vec<T>> {
            option.as_ref().map(|list| list.0.iter().map(|written| written.value.clone()).collect())
        }
        let defaults = Options::default();
        let budgets = values(&self.budget).unwrap_or_default();
        Options {
            by: value(&self.by),
            baseline: value(&self.baseline),
            alpha: value(&self.alpha).map_or(defaults.alpha, |level| level.0),
            threshold: value(&self.threshold).map_or(defaults.threshold, |percent| percent.fraction),
            budgets: budgets.iter().map(|budget| (budget.variant.clone(), budget.amount.fraction)).collect(),
            correction: value(&self.correction).unwrap_or(defaults.correction),
            test: value(&self.test).unwrap_or(defaults.test),
            fork_noise: value(&self.fork_noise).map_or(defaults.fork_noise, |percent| percent.fraction),
            forks: value(&self.forks).map(u32::from),
            count: value(&self.count).map(u64::from),
            metrics: values(&self.metric)
                .iter()
                .flatten()
                .map(|name| super::options::metric_name(name))
                .collect(),
            include: values(&self.include).unwrap_or_default(),
            exclude: values(&self.exclude).unwrap_or_default(),
            fail_on: match values(&self.fail_on) {
                // Asking for growth alone must not let a crashed benchmark pass.
                Some(chosen) if chosen == [FailOn::Growth] => [defaults.fail_on, chosen].concat(),
                chosen => chosen.unwrap_or(defaults.fail_on),
            },
            rules: Rules::new(self.rule.clone().unwrap_or_default()),
            notes: self.doubts(&budgets),
        }
    }

    /// Says how each percentage written like `0.05` was understood.
    fn doubts(&self, budgets: &[Budget]) -> Vec<Note> {
        let rules = self
            .rule
            .iter()
            .flatten()
            .flat_map(|rule| [("threshold", &rule.threshold), ("budget", &rule.budget)]);
        let named =
            [("threshold", &self.threshold), ("fork-noise", &self.fork_noise)].into_iter().chain(rules);
        let given = named.filter_map(|(name, written)| Some((name, written.as_ref()?.value)));
        let all = given.chain(budgets.iter().map(|budget| ("budget", budget.amount)));
        let note = |(name, percent): (&str, Percent)| {
            let [read, meant] = [1e2, 1e4].map(|scale| (percent.fraction * scale * 1e9).round() / 1e9);
            Note::new(
                NoteCode::PercentAssumed,
                format!("{name} {read} was understood as {read}%; for {meant}%, write {meant}%"),
            )
        };
        all.filter(|(_, percent)| percent.doubtful).map(note).collect()
    }
}
