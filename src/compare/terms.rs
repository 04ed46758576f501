//! Puts the rows of a comparison to the [`Rulebook`], which gives each its limit and may excuse it.

use crate::error::{Error, Result};
use crate::model::{Identity, Note, SCORE};
use crate::pairing::{Case, Pairing};
use crate::policy::{Limit, Options, RowKey, Rulebook, Terms};
use std::sync::Arc;

pub(super) struct Policy<'a> {
    rulebook: Rulebook<'a>,
    variants: &'a [String],
    base: usize,
    /// The limit of each variant, where no rule sets one.
    pub limits: Vec<Limit>,
}

impl<'a> Policy<'a> {
    pub fn new(options: &'a Options, pairing: &'a Pairing<'_>) -> Result<Self> {
        let rulebook = Rulebook::new(options, |name| {
            let variant = pairing.variant(name, "--budget")?;
            if variant == pairing.base {
                let message = format!("--budget {name:?} names the baseline, which has no overhead");
                return Err(Error::usage(message));
            }
            Ok(pairing.variants[variant].as_str())
        })?;
        let limits = pairing.variants.iter().map(|variant| rulebook.limit(&[variant])).collect();
        Ok(Self { rulebook, variants: &pairing.variants, base: pairing.base, limits })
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
            self.rulebook.count_ignored();
        }
        is_kept.then_some(terms)
    }

    fn has_failed(&self, case: &Case<'_>, variant: usize) -> bool {
        case.all_cells().any(|cell| [self.base, variant].contains(&cell.variant) && cell.failure().is_some())
    }

    fn by_rules(&self, case: &Case<'_>, variant: usize, metric: &str) -> Terms {
        // A rule may use the name that the variants share, or the full name of this variant's benchmark.
        let shared_name = case.id.benchmark.as_str();
        let full_name = case.cell(variant).map_or(shared_name, |cell| &cell.runs[0].id.benchmark);
        self.rulebook.terms(RowKey {
            benchmarks: &[shared_name, full_name],
            params: &case.id.params,
            variants: &[&self.variants[variant]],
            metric,
        })
    }

    /// A rule for a case that a run left out is no typo.
    pub fn count_as_used<'c>(&self, left_out: impl Iterator<Item = &'c Identity>, metrics: &[Arc<str>]) {
        let variants: Vec<&str> = self.variants.iter().map(String::as_str).collect();
        for (id, metric) in left_out.flat_map(|id| metrics.iter().map(move |metric| (id, metric))) {
            self.rulebook.terms(RowKey {
                benchmarks: &[&id.benchmark],
                params: &id.params,
                variants: &variants,
                metric,
            });
        }
    }

    pub fn notes(&self) -> Vec<Note> {
        self.rulebook.notes()
    }
}
