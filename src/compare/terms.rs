//! Finds each row's limit among the options and the rules.

use super::SCORE;
use crate::error::{Error, Result};
use crate::model::{Note, NoteCode, words};
use crate::pairing::{Case, Pairing};
use crate::policy::{Limit, Options, Terms};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub(super) struct Policy<'a> {
    options: &'a Options,
    variants: &'a [String],
    base: usize,
    /// The limit of each variant, where no rule sets one.
    limits: Vec<Limit>,
    rules_used: Vec<AtomicBool>,
    ignored: AtomicUsize,
}

impl<'a> Policy<'a> {
    pub fn new(options: &'a Options, pairing: &'a Pairing<'_>) -> Result<Self> {
        let budget = |fraction: f64| Limit { fraction, is_budget: true, rule: None };
        let for_all =
            options.budgets.iter().rfind(|(variant, _)| variant.is_none()).map(|(_, all)| budget(*all));
        let threshold = Limit { fraction: options.threshold, is_budget: false, rule: None };
        let mut limits = vec![for_all.unwrap_or(threshold); pairing.variants.len()];
        for (name, fraction) in
            options.budgets.iter().filter_map(|(name, fraction)| Some((name.as_ref()?, *fraction)))
        {
            match pairing.variant(name, "--budget")? {
                base if base == pairing.base => {
                    return Err(Error::usage(format!(
                        "--budget {name:?} names the baseline, which has no overhead"
                    )));
                }
                variant => limits[variant] = budget(fraction),
            }
        }
        Ok(Self {
            options,
            variants: &pairing.variants,
            base: pairing.base,
            limits,
            rules_used: options.rules.iter().map(|_| AtomicBool::new(false)).collect(),
            ignored: AtomicUsize::new(0),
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
        let has_failed = || {
            case.cells.iter().any(|cell| {
                [self.base, variant].contains(&(cell.variant % self.variants.len()))
                    && cell.failure().is_some()
            })
        };
        let is_kept = !terms.ignore
            || (metric == SCORE
                && has_failed()
                && metrics.iter().any(|other| !self.by_rules(case, variant, other).ignore));
        if !is_kept {
            self.ignored.fetch_add(1, Relaxed);
        }
        is_kept.then_some(terms)
    }

    /// Later rules override earlier ones.
    fn by_rules(&self, case: &Case<'_>, variant: usize, metric: &str) -> Terms {
        let mut terms =
            Terms { limit: self.limits[variant], ignore: false, may_be_missing: false, direction: None };
        let own_name = case.cell(variant).map_or("", |cell| &cell.runs[0].id.benchmark);
        let names =
            [case.id.benchmark.as_str(), if own_name.is_empty() { &case.id.benchmark } else { own_name }];
        for (index, rule) in self.options.rules.iter().enumerate() {
            if rule.matches(&names, &case.id.params, &self.variants[variant], metric) {
                rule.apply(index + 1, &mut terms);
                self.rules_used[index].store(true, Relaxed);
            }
        }
        terms
    }

    /// Says which rules matched nothing, and how many rows were ignored.
    pub fn notes(&self) -> Vec<Note> {
        let unused =
            self.options.rules.iter().enumerate().filter(|(index, _)| !self.rules_used[*index].load(Relaxed));
        let unused = unused.map(|(index, rule)| {
            Note::new(
                NoteCode::RuleUnused,
                format!("rule {} ({}) matches nothing", index + 1, rule.selectors()),
            )
        });
        let ignored = Some(self.ignored.load(Relaxed)).filter(|&rows| rows > 0).map(|rows| {
            Note::new(NoteCode::Ignored, format!("{} ignored by rule", words::counted(rows, "row")))
        });
        unused.chain(ignored).collect()
    }
}
