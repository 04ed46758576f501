//! Rules: exceptions to the options, for the rows that they match.

use super::config::Written;
use super::{Pattern, Percent};
use crate::model::{Direction, Params};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A `[[rule]]` of `jmhstat.toml`. A selector that is left out matches everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Rule {
    benchmark: Option<Written<Pattern>>,
    params: BTreeMap<String, Written<String>>,
    variant: Option<Written<String>>,
    metric: Option<String>,
    pub threshold: Option<Written<Percent>>,
    pub budget: Option<Written<Percent>>,
    ignore: Option<bool>,
    #[serde(alias = "may_be_missing")]
    may_be_missing: Option<bool>,
    direction: Option<Direction>,
}

/// The overhead that a row may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limit {
    pub fraction: f64,
    /// A budget is expected, so the test is against it. A threshold only mutes small changes.
    pub is_budget: bool,
    /// The rule that set it, counted from 1.
    pub rule: Option<usize>,
}

/// The terms on which one row is judged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub limit: Limit,
    pub ignore: bool,
    pub may_be_missing: bool,
    pub direction: Option<Direction>,
}

impl Rule {
    /// What is wrong with it, to follow "rule 2".
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let sets_limit = self.threshold.is_some() || self.budget.is_some();
        if self.threshold.is_some() && self.budget.is_some() {
            Err("sets both a threshold and a budget; a row has one limit")
        } else if self.direction.is_some() && self.metric.as_ref().is_none_or(|metric| metric == "score") {
            Err("sets a direction, which needs a secondary `metric`; that of a score follows from its unit")
        } else if !sets_limit && self.ignore.or(self.may_be_missing).is_none() && self.direction.is_none() {
            Err("does nothing: give it a threshold, budget, ignore, may-be-missing or direction")
        } else {
            Ok(())
        }
    }

    /// Whether it applies to a row, whose benchmark goes by any of `names`.
    pub fn matches(&self, names: &[&str], params: &Params, variant: &str, metric: &str) -> bool {
        self.variant.as_ref().is_none_or(|own| own.value.eq_ignore_ascii_case(variant))
            && self.metric.as_ref().is_none_or(|own| super::options::metric_name(own) == metric)
            && self.params.iter().all(|(name, own)| params.get(name) == Some(&own.value))
            && self.benchmark.as_ref().is_none_or(|own| names.iter().any(|name| own.value.0.is_match(name)))
    }

    /// Overrides what this rule, the `number`th, sets.
    pub fn apply(&self, number: usize, terms: &mut Terms) {
        if let Some(limit) = self.threshold.as_ref().or(self.budget.as_ref()) {
            terms.limit = Limit {
                fraction: limit.value.fraction,
                is_budget: self.budget.is_some(),
                rule: Some(number),
            };
        }
        terms.ignore = self.ignore.unwrap_or(terms.ignore);
        terms.may_be_missing = self.may_be_missing.unwrap_or(terms.may_be_missing);
        terms.direction = self.direction.or(terms.direction);
    }

    /// Its selectors, for a message.
    pub fn selectors(&self) -> String {
        let benchmark = self.benchmark.iter().map(|pattern| format!("benchmark {}", pattern.text));
        let params = self.params.iter().map(|(name, value)| format!("{name}={}", value.text));
        let variant = self.variant.iter().map(|variant| format!("variant {}", variant.text));
        let metric = self.metric.iter().map(|metric| format!("metric {metric}"));
        benchmark.chain(params).chain(variant).chain(metric).collect::<Vec<_>>().join(", ")
    }
}

impl Limit {
    pub fn kind(&self) -> &'static str {
        if self.is_budget { "budget" } else { "threshold" }
    }

    /// The log ratio that the test is against.
    pub fn null(&self) -> f64 {
        if self.is_budget { self.fraction.ln_1p() } else { 0.0 }
    }
}
