//! The rules of `jmhstat.toml`, which make exceptions to the options for the rows that they match.
//!
//! A row starts with the [`Terms`] of its variant. Each matching rule then overrides the terms that it
//! sets, in the order of the file.

use super::config::Written;
use super::{Pattern, Percent, RowKey};
use crate::model::Direction;
use aho_corasick::AhoCorasick;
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

    /// Whether its selectors other than `benchmark` match a row.
    fn matches(&self, row: RowKey<'_>) -> bool {
        let is_variant = |wanted: &str| row.variants.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        self.variant.as_ref().is_none_or(|wanted| is_variant(&wanted.value))
            && self.metric.as_ref().is_none_or(|wanted| super::options::metric_name(wanted) == row.metric)
            && self.params.iter().all(|(name, wanted)| row.params.get(name) == Some(&wanted.value))
    }

    /// Overrides what this rule, the `number`th, sets.
    pub(super) fn apply(&self, number: usize, terms: &mut Terms) {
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
    pub(super) fn selectors(&self) -> String {
        let benchmark = self.benchmark.iter().map(|pattern| format!("benchmark {}", pattern.text));
        let params = self.params.iter().map(|(name, value)| format!("{name}={}", value.text));
        let variant = self.variant.iter().map(|variant| format!("variant {}", variant.text));
        let metric = self.metric.iter().map(|metric| format!("metric {metric}"));
        benchmark.chain(params).chain(variant).chain(metric).collect::<Vec<_>>().join(", ")
    }
}

/// All the rules, in the order of the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    all: Vec<Rule>,
    /// Trying every rule's pattern on every benchmark would take quadratic time. Most patterns begin
    /// with plain text, so one search for all those texts finds the few rules that are worth trying.
    openings: Option<AhoCorasick>,
    /// The rule that each of `openings` belongs to.
    rule_of_opening: Vec<usize>,
    /// The rules that no opening stands for.
    always_tried: Vec<usize>,
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.all == other.all
    }
}

impl Rules {
    /// More than anyone writes. It bounds the time taken by rules that must be tried on every row.
    pub const MOST: usize = 10_000;

    pub fn new(all: Vec<Rule>) -> Self {
        let (mut texts, mut rule_of_opening, mut always_tried) = (Vec::new(), Vec::new(), Vec::new());
        for (index, rule) in all.iter().enumerate() {
            match rule.benchmark.as_ref().and_then(|pattern| pattern.value.openings()) {
                Some(openings) => {
                    rule_of_opening.extend(std::iter::repeat_n(index, openings.len()));
                    texts.extend(openings);
                }
                None => always_tried.push(index),
            }
        }
        let openings = (!texts.is_empty()).then(|| AhoCorasick::new(texts).ok()).flatten();
        if openings.is_none() {
            always_tried = (0..all.len()).collect();
        }
        Self { all, openings, rule_of_opening, always_tried }
    }

    pub fn all(&self) -> &[Rule] {
        &self.all
    }

    /// The indices of the rules that apply to a row, in order.
    pub(super) fn matching(&self, row: RowKey<'_>) -> Vec<usize> {
        let names = row.benchmarks;
        let mut indices = self.always_tried.clone();
        if let Some(openings) = &self.openings {
            let found = names.iter().flat_map(|name| openings.find_overlapping_iter(name));
            indices.extend(found.map(|opening| self.rule_of_opening[opening.pattern()]));
            indices.sort_unstable();
            indices.dedup();
        }
        indices.retain(|&index| {
            let rule = &self.all[index];
            rule.matches(row)
                && rule
                    .benchmark
                    .as_ref()
                    .is_none_or(|pattern| names.iter().any(|name| pattern.value.0.is_match(name)))
        });
        indices
    }
}

impl Limit {
    pub fn threshold(fraction: f64) -> Self {
        Self { fraction, is_budget: false, rule: None }
    }

    pub fn budget(fraction: f64) -> Self {
        Self { fraction, is_budget: true, rule: None }
    }

    /// Whether this limit lets through an overhead that `other` would not.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        (self.fraction, self.is_budget) > (other.fraction, other.is_budget)
    }

    pub fn kind(&self) -> &'static str {
        if self.is_budget { "budget" } else { "threshold" }
    }

    /// The log ratio that the test is against.
    pub fn null(&self) -> f64 {
        if self.is_budget { self.fraction.ln_1p() } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Params;

    #[test]
    fn the_index_finds_exactly_the_rules_whose_patterns_match() {
        let patterns =
            [r"Oven\.fire$", "^kiln", "(?i)OVEN", ".*fire", "cool|fire", "fire2", "", r"Oven.f\w+e", "^Oven"];
        let rule = |pattern: &str| Rule { benchmark: Some(pattern.parse().unwrap()), ..Rule::default() };
        let rules = Rules::new(patterns.map(rule).to_vec());
        assert_eq!(
            rules.matching(RowKey {
                benchmarks: &["kiln.Oven.fire"],
                params: &Params::default(),
                variants: &["b"],
                metric: "score"
            }),
            [0, 1, 2, 3, 4, 6, 7]
        );
    }
}
