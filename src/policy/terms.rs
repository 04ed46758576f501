//! Finds the terms on which a row is judged, for a comparison and for a history alike.
//!
//! Each variant has a limit from `--threshold` or `--budget`. The rules of `jmhstat.toml` then make
//! exceptions. Which rules were used is remembered, since one that matches nothing is probably a typo.

use super::{Limit, Options, Terms};
use crate::error::Result;
use crate::model::{Direction, NMT_OWN, Note, NoteCode, Params, SCORE, Unit, words};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// What budgets and rules choose a row by.
#[derive(Clone, Copy)]
pub(crate) struct RowKey<'a> {
    /// Each name that its benchmark goes by.
    pub benchmarks: &'a [&'a str],
    pub params: &'a Params,
    /// Each name that its variant goes by.
    pub variants: &'a [&'a str],
    pub metric: &'a str,
}

/// The budgets and the rules, with an account of what they were used for.
pub(crate) struct Rulebook<'a> {
    options: &'a Options,
    /// The budgets that name a variant, each under that variant's own name.
    budgets: Vec<(&'a str, f64)>,
    // Rows are judged on several threads.
    rules_used: Vec<AtomicBool>,
    rows_ignored: AtomicUsize,
}

impl<'a> Rulebook<'a> {
    /// `find_variant` gives the variant that a name in `--budget` stands for, and refuses any other name.
    pub fn new(options: &'a Options, find_variant: impl Fn(&str) -> Result<&'a str>) -> Result<Self> {
        let mut budgets = Vec::new();
        for (name, fraction) in &options.budgets {
            if let Some(name) = name {
                budgets.push((find_variant(name)?, *fraction));
            }
        }
        let rules_used = options.rules.all().iter().map(|_| AtomicBool::new(false)).collect();
        Ok(Self { options, budgets, rules_used, rows_ignored: AtomicUsize::new(0) })
    }

    /// The limit, where no rule sets one, of a variant that goes by `names`. Its own budget outranks a
    /// budget for all, which outranks the threshold.
    pub fn limit(&self, names: &[&str]) -> Limit {
        let own = self.budgets.iter().rfind(|(variant, _)| names.contains(variant)).map(|budget| budget.1);
        let for_all = self.options.budgets.iter().rfind(|(name, _)| name.is_none()).map(|budget| budget.1);
        own.or(for_all).map_or(Limit::threshold(self.options.threshold), Limit::budget)
    }

    /// Later rules override earlier ones.
    pub fn terms(&self, row: RowKey<'_>) -> Terms {
        let mut terms =
            Terms { limit: self.limit(row.variants), ignore: false, may_be_missing: false, direction: None };
        let rules = &self.options.rules;
        for index in rules.matching(row) {
            rules.all()[index].apply(index + 1, &mut terms);
            self.rules_used[index].store(true, Relaxed);
        }
        terms
    }

    /// Counts a row that was left out because a rule ignores it.
    pub fn count_ignored(&self) {
        self.rows_ignored.fetch_add(1, Relaxed);
    }

    /// Says which rules matched nothing, and how many rows were ignored.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for (index, rule) in self.options.rules.all().iter().enumerate() {
            if !self.rules_used[index].load(Relaxed) {
                let message = format!("rule {} ({}) matches nothing", index + 1, rule.selectors());
                notes.push(Note::new(NoteCode::RuleUnused, message));
            }
        }
        let ignored = self.rows_ignored.load(Relaxed);
        if ignored > 0 {
            let message = format!("{} ignored by rule", words::counted(ignored, "row"));
            notes.push(Note::new(NoteCode::Ignored, message));
        }
        notes
    }
}

/// Which way is better, for a metric that is gated without a rule. Totals grow with the length of the
/// run, and percentiles have no error, so neither is.
pub(crate) fn gated_direction(metric: &str, unit: &Unit) -> Option<Direction> {
    let last_part = metric.rsplit(':').next().unwrap_or_default();
    let is_percentile = last_part.starts_with("p0.") || last_part.starts_with("p1.");
    match metric {
        SCORE => unit.direction(),
        // With NMT off there is no such memory, and so nothing to gate it against.
        NMT_OWN => None,
        _ => unit.direction().filter(|_| !unit.is_total() && !is_percentile),
    }
}
