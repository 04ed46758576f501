//! Finds the terms on which each row is judged: its limit, and whether a rule excuses it.
//!
//! Each variant has a limit from `--threshold` or `--budget`. The rules of `jmhstat.toml` then make
//! exceptions. Which rules were used is remembered, since one that matches nothing is probably a typo.

use crate::error::{Error, Result};
use crate::model::{Note, NoteCode, SCORE, words};
use crate::pairing::{Case, Pairing};
use crate::policy::{Limit, Options, Rules, Terms};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub(super) struct Policy<'a> {
    rules: &'a Rules,
    variants: &'a [String],
    base: usize,
    /// The limit of each variant, where no rule sets one.
    pub limits: Vec<Limit>,
    // Cases are drafted on several threads.
    rules_used: Vec<AtomicBool>,
    rows_ignored: AtomicUsize,
}

impl<'a> Policy<'a> {
    pub fn new(options: &'a Options, pairing: &'a Pairing<'_>) -> Result<Self> {
        Ok(Self {
            rules: &options.rules,
            variants: &pairing.variants,
            base: pairing.base,
            limits: limits_of_variants(options, pairing)?,
            rules_used: options.rules.all().iter().map(|_| AtomicBool::new(false)).collect(),
            rows_ignored: AtomicUsize::new(0),
        })
    }

    /// The terms of a row, or `None` if a rule ignores it. A score's row also stands for a failure,
    /// so it stays where the benchmark failed and another of its `metrics` is gated.
    pub fn terms(
        &self,
        case: &Case<'_>,
        variant: usize,
        metric: &str,
        metrics: &[Arc<str>],
    ) -> Option<Terms> {
        let terms = self.by_rules(case, variant, metric);
        let is_kept = !terms.ignore
            || (metric == SCORE
                && self.has_failed(case, variant)
                && metrics.iter().any(|other| !self.by_rules(case, variant, other).ignore));
        if !is_kept {
            self.rows_ignored.fetch_add(1, Relaxed);
        }
        is_kept.then_some(terms)
    }

    fn has_failed(&self, case: &Case<'_>, variant: usize) -> bool {
        case.all_cells().any(|cell| [self.base, variant].contains(&cell.variant) && cell.failure().is_some())
    }

    /// Later rules override earlier ones.
    fn by_rules(&self, case: &Case<'_>, variant: usize, metric: &str) -> Terms {
        let mut terms =
            Terms { limit: self.limits[variant], ignore: false, may_be_missing: false, direction: None };
        // A rule may use the name that the variants share, or the full name of this variant's benchmark.
        let shared_name = case.id.benchmark.as_str();
        let full_name = case.cell(variant).map_or(shared_name, |cell| &cell.runs[0].id.benchmark);
        for index in
            self.rules.matching(&[shared_name, full_name], &case.id.params, &self.variants[variant], metric)
        {
            self.rules.all()[index].apply(index + 1, &mut terms);
            self.rules_used[index].store(true, Relaxed);
        }
        terms
    }

    /// Says which rules matched nothing, and how many rows were ignored.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for (index, rule) in self.rules.all().iter().enumerate() {
            if !self.rules_used[index].load(Relaxed) {
                let message = format!("rule {} ({}) matches nothing", index + 1, rule.selectors());
                notes.push(Note::new(NoteCode::RuleUnused, message));
            }
        }
        let ignored = self.rows_ignored.load(Relaxed);
        if ignored > 0 {
            notes.push(Note::new(
                NoteCode::Ignored,
                format!("{} ignored by rule", words::counted(ignored, "row")),
            ));
        }
        notes
    }
}

/// A variant's own budget outranks a budget for all, which outranks the threshold.
fn limits_of_variants(options: &Options, pairing: &Pairing<'_>) -> Result<Vec<Limit>> {
    let for_all = options.budgets.iter().rfind(|(variant, _)| variant.is_none());
    let usual = for_all.map_or(Limit::threshold(options.threshold), |(_, fraction)| Limit::budget(*fraction));
    let mut limits = vec![usual; pairing.variants.len()];
    for (name, fraction) in &options.budgets {
        let Some(name) = name else { continue };
        let variant = pairing.variant(name, "--budget")?;
        if variant == pairing.base {
            return Err(Error::usage(format!("--budget {name:?} names the baseline, which has no overhead")));
        }
        limits[variant] = Limit::budget(*fraction);
    }
    Ok(limits)
}
