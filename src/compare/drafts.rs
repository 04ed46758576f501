//! Drafts the rows of all cases. Cases are independent, so processors share them.

use super::checks::Environments;
use super::findings::{Step, Subject};
use super::row::{Draft, Metric};
use super::terms::Policy;
use crate::error::Result;
use crate::pairing::{Case, Pairing};
use crate::parallel;
use crate::policy::Options;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What is the same for every case.
pub(super) struct Context<'p, 'a> {
    pub pairing: &'p Pairing<'a>,
    pub options: &'p Options,
    pub against: bool,
    /// Of the variants.
    pub names: Vec<Arc<str>>,
    pub metrics: Vec<Arc<str>>,
    pub policy: Policy<'p>,
    pub environments: Environments,
}

#[derive(Default)]
pub(super) struct Drafts {
    pub rows: Vec<Draft>,
    /// The case and the variant of each row.
    pub places: Vec<(usize, usize)>,
    pub steps: Vec<Step>,
}

impl<'a> Context<'_, 'a> {
    pub fn drafts(&self) -> Result<Drafts> {
        let cases: Vec<(usize, &Case<'a>)> = self.pairing.cases.iter().enumerate().collect();
        let of_share = |share: &[(usize, &Case<'a>)]| {
            let mut drafts = Drafts { rows: Vec::with_capacity(share.len()), ..Drafts::default() };
            share
                .iter()
                .try_for_each(|&(index, case)| self.add_case(&mut drafts, index, case))
                .map(|()| drafts)
        };
        let mut all = Drafts { rows: Vec::with_capacity(cases.len()), ..Drafts::default() };
        for share in parallel::map(cases.chunks(parallel::SHARE).collect(), of_share) {
            let Drafts { rows, places, steps } = share?;
            all.rows.extend(rows);
            all.places.extend(places);
            all.steps.extend(steps);
        }
        Ok(all)
    }

    fn add_case(&self, drafts: &mut Drafts, index: usize, case: &Case<'a>) -> Result<()> {
        let (base, count) = (self.pairing.base, self.names.len());
        let subject = Arc::new(Subject { id: case.id.clone(), nmt: case.nmt, setup: case.setup.clone() });
        let candidates: BTreeSet<usize> = match case.cell(base) {
            Some(_) => (0..count).collect(),
            None => case.cells.iter().map(|cell| cell.variant % count).collect(),
        };
        for name in &self.metrics {
            let metric =
                Metric::new(case, subject.clone(), name.clone(), base, self.options, &self.environments)?;
            let mut previous = None;
            for &variant in candidates.iter().filter(|&&variant| variant != base && metric.exists()) {
                let Some(draft) = self.draft(&metric, variant) else { continue };
                drafts.rows.push(draft);
                drafts.places.push((index, variant));
                if let Some(from) = previous.replace(variant).filter(|_| !self.against) {
                    drafts.steps.extend(metric.step([from, variant], &self.names, self.options));
                }
            }
        }
        Ok(())
    }

    fn draft(&self, metric: &Metric<'_, 'a>, variant: usize) -> Option<Draft> {
        let (base, count) = (self.pairing.base, self.names.len());
        let terms = self.policy.terms(metric.case, variant, metric.name(), &self.metrics)?;
        let variants = &[base, variant, count + base, count + variant][..if self.against { 4 } else { 2 }];
        metric.draft(variants, &self.names, &self.pairing.by, terms, self.options)
    }
}
