//! Drafts a row for each metric of each case in each candidate variant.
//!
//! A draft has its samples and its evidence, and any verdict that needs no test, such as `failed` or
//! `missing`. Cases are independent of each other up to this point, so processors share them.

use super::evidence::{self, Contrast, Evidence, Side};
use super::findings::Step;
use super::metric::{ABOUT_A_THOUSANDFOLD, Metric, Sampler, Slot};
use super::row::{Comparison, Earlier};
use super::terms::Policy;
use super::values::{Interval, Subject, Verdict};
use crate::error::Result;
use crate::model::{NMT_OWN, Note, NoteCode, SCORE, Stage, StoppingRule};
use crate::pairing::{Case, Pairing};
use crate::parallel;
use crate::policy::{By, Limit, Options, Terms};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A row whose verdict may still wait for the other rows' p values.
pub(super) struct Draft {
    pub row: Comparison,
    /// Indices into the pairing.
    pub case: usize,
    pub variant: usize,
    /// The base and the candidate, where the row has them and neither failed.
    pub sides: [Option<Side>; 2],
    pub evidence: Option<Evidence>,
    pub may_be_missing: bool,
    /// The rule of the shard that measured it.
    pub rule: Option<Arc<StoppingRule>>,
}

#[derive(Default)]
pub(super) struct Drafts {
    pub rows: Vec<Draft>,
    pub steps: Vec<Step>,
    /// The cases that have no score, and none of the metrics that were asked for.
    pub without_rows: Vec<usize>,
}

/// What drafting needs, and is the same for every case.
pub(super) struct Drafter<'d, 'a> {
    pub pairing: &'d Pairing<'a>,
    pub options: &'d Options,
    pub policy: &'d Policy<'d>,
    pub sampler: Sampler<'d>,
    pub variants: &'d [Arc<str>],
    pub metrics: &'d [Arc<str>],
    /// Whether a row is about the growth of its overhead since the inputs of `--against`.
    pub has_earlier: bool,
}

impl<'a> Drafter<'_, 'a> {
    pub fn draft_all(&self) -> Result<Drafts> {
        let indices: Vec<usize> = (0..self.pairing.cases.len()).collect();
        let mut all = Drafts { rows: Vec::with_capacity(indices.len()), ..Drafts::default() };
        for share in parallel::map(indices.chunks(parallel::SHARE).collect(), |share| self.draft_cases(share))
        {
            let Drafts { rows, steps, without_rows } = share?;
            all.rows.extend(rows);
            all.steps.extend(steps);
            all.without_rows.extend(without_rows);
        }
        Ok(all)
    }

    fn draft_cases(&self, indices: &[usize]) -> Result<Drafts> {
        let mut drafts = Drafts { rows: Vec::with_capacity(indices.len()), ..Drafts::default() };
        for &index in indices {
            let case = &self.pairing.cases[index];
            let subject = Arc::new(Subject::of(case));
            let mut has_metric = false;
            for name in self.metrics {
                let metric = self.sampler.metric(case, name)?;
                let has_failed = &**name == SCORE && case.all_cells().any(|cell| cell.failure().is_some());
                if metric.unit.is_some() || has_failed {
                    self.draft_metric(&mut drafts, index, &subject, &metric);
                    has_metric = true;
                }
            }
            let is_wanted = |variant: usize| self.policy.terms(case, variant, SCORE, self.metrics).is_some();
            if !has_metric && self.candidates(case).into_iter().any(is_wanted) {
                drafts.without_rows.push(index);
            }
        }
        Ok(drafts)
    }

    fn draft_metric(&self, drafts: &mut Drafts, index: usize, subject: &Arc<Subject>, metric: &Metric<'a>) {
        let case = &self.pairing.cases[index];
        let mut previous = None;
        for variant in self.candidates(case) {
            let Some(terms) = self.policy.terms(case, variant, &metric.name, self.metrics) else { continue };
            let Some(draft) = self.draft_row(index, variant, subject, metric, terms) else { continue };
            drafts.rows.push(draft);
            if let Some(from) = previous.replace(variant).filter(|_| !self.has_earlier) {
                drafts.steps.extend(self.step(subject, metric, from, variant));
            }
        }
    }

    /// Where the base has a case, every other variant owes it a result.
    fn candidates(&self, case: &Case<'a>) -> BTreeSet<usize> {
        let mut variants: BTreeSet<usize> = match case.cell(self.pairing.base) {
            Some(_) => (0..self.variants.len()).collect(),
            None => case.all_cells().map(|cell| cell.variant).collect(),
        };
        variants.remove(&self.pairing.base);
        variants
    }

    /// `None` where there is nothing to say of this metric in this variant.
    fn draft_row(
        &self,
        case: usize,
        variant: usize,
        subject: &Arc<Subject>,
        metric: &Metric<'a>,
        terms: Terms,
    ) -> Option<Draft> {
        let pair = [self.pairing.base, variant];
        let present = pair.map(|variant| metric.present.get(variant));
        let earlier = self.has_earlier.then(|| pair.map(|variant| metric.earlier.get(variant)));
        let [base, candidate] = present.each_ref().map(Slot::sample);
        let entries = || self.pairing.cases[case].cells.iter().flat_map(|cell| &cell.runs);
        let row = Comparison {
            // Where runs were merged, one short fork is enough to keep the row from failing.
            stage: entries().filter_map(|entry| entry.stage).max_by_key(|&stage| stage == Stage::Screen),
            unit: metric.unit.clone(),
            better: terms.direction.or(metric.better),
            base,
            candidate,
            earlier: earlier
                .as_ref()
                .map(|[base, candidate]| Earlier { base: base.sample(), candidate: candidate.sample() }),
            ..Comparison::blank(
                subject.clone(),
                metric.name.clone(),
                self.variants[variant].clone(),
                terms.limit,
            )
        };
        let mut draft = Draft {
            row,
            case,
            variant,
            sides: [None, None],
            evidence: None,
            may_be_missing: terms.may_be_missing,
            rule: entries().next().and_then(|entry| entry.rule.clone()),
        };

        draft.row.notes.extend(self.failures(pair, &present, ""));
        draft.row.notes.extend(earlier.iter().flat_map(|slots| self.failures(pair, slots, "the earlier ")));
        if !draft.row.notes.is_empty() {
            draft.row.verdict = Verdict::Failed;
            // The score's row reports a failure. A row for each metric would only repeat it.
            return (&*metric.name == SCORE).then_some(draft);
        }
        draft.sides = present.map(|slot| slot.side);
        let earlier = earlier.map(|slots| slots.map(|slot| slot.side));
        match (&draft.sides, &earlier) {
            ([None, None], None | Some([None, None])) => return None,
            ([Some(base), Some(candidate)], None) => {
                draft.evidence = self.weigh(&mut draft.row, [base, candidate], None);
            }
            ([Some(base), Some(candidate)], Some([Some(earlier_base), Some(earlier_candidate)])) => {
                draft.evidence =
                    self.weigh(&mut draft.row, [base, candidate], Some([earlier_base, earlier_candidate]));
            }
            // With NMT off there is no such memory, so the row only shows the candidate's.
            ([None, Some(_)], _) if &*metric.name == NMT_OWN => {}
            ([Some(_), Some(_)], Some(_)) => draft.row.verdict = Verdict::Added,
            ([None, Some(_)], None) if self.pairing.by != By::Nmt => draft.row.verdict = Verdict::Added,
            _ => draft.row.verdict = Verdict::Missing,
        }
        let of_candidate = draft.row.candidate.iter().flat_map(|sample| &sample.notes);
        draft.row.notes.extend(of_candidate.rev().find(|note| note.kind() == NoteCode::Mended).cloned());
        Some(draft)
    }

    fn failures(&self, variants: [usize; 2], slots: &[Slot<'a>; 2], when: &str) -> Vec<Note> {
        let reasons =
            variants.into_iter().zip(slots).filter_map(|(variant, slot)| Some((variant, slot.failure?)));
        let messages =
            reasons.map(|(variant, reason)| format!("in {when}{}: {reason}", self.variants[variant]));
        messages.map(|message| Note::new(NoteCode::Failed, message)).collect()
    }

    /// Fills in the numbers of a row that has all its sides. Each pair is a base and its candidate.
    fn weigh(
        &self,
        row: &mut Comparison,
        present: [&Side; 2],
        earlier: Option<[&Side; 2]>,
    ) -> Option<Evidence> {
        let ratio = match earlier {
            None => ratio_of_levels(present),
            Some(earlier) => {
                ratio_of_levels(present).zip(ratio_of_levels(earlier)).map(|(now, then)| now / then)
            }
        };
        row.change = ratio.filter(|_| earlier.is_none()).map(|ratio| ratio - 1.0);
        let Some(better) = row.better else {
            let message = "this metric is shown but not judged; a rule in jmhstat.toml with a `direction` would gate it";
            row.notes.push(Note::new(NoteCode::OnlyShown, message));
            return None;
        };
        let sides: Vec<&Side> = present.into_iter().chain(earlier.into_iter().flatten()).collect();
        add_remarks(row, &sides, ratio);
        let evidence = match earlier {
            None => Evidence::between(present[0], present[1], better, row.limit, self.options),
            Some(earlier) => Contrast::of_growth(earlier, present, self.options.test)
                .map(|growth| Evidence::of_contrast(growth, better, row.limit, self.options)),
        };
        match evidence.map(|evidence| (evidence.interval(self.options.alpha), evidence.contrast.is_ratio)) {
            Some((interval, true)) => row.overhead = Some(interval),
            Some((interval, false)) => row.difference = Some(interval),
            None => {
                let estimate = ratio.map(|ratio| evidence::overhead(better.sign() * ratio.ln()));
                row.overhead = estimate.map(|estimate| Interval { estimate, low: None, high: None });
            }
        }
        evidence
    }

    /// The step from one candidate to the next. Their common base cancels, and so does its error.
    fn step(&self, subject: &Arc<Subject>, metric: &Metric<'a>, from: usize, to: usize) -> Option<Step> {
        let [first, second] = [from, to].map(|variant| {
            let slot = metric.present.get(variant);
            slot.side.filter(|_| slot.failure.is_none())
        });
        let evidence =
            Evidence::between(&first?, &second?, metric.better?, Limit::threshold(0.0), self.options)?;
        evidence.contrast.is_ratio.then(|| Step {
            subject: subject.clone(),
            metric: metric.name.clone(),
            from: self.variants[from].clone(),
            variant: self.variants[to].clone(),
            overhead: evidence.interval(self.options.alpha),
            welch: evidence.welch,
        })
    }
}

fn ratio_of_levels([base, candidate]: [&Side; 2]) -> Option<f64> {
    Some(candidate.sample.level()? / base.sample.level()?).filter(|ratio| ratio.is_finite() && *ratio > 0.0)
}

/// Gives a row the notes of its samples, and those on what looks wrong between them.
fn add_remarks(row: &mut Comparison, sides: &[&Side], ratio: Option<f64>) {
    for note in sides.iter().flat_map(|side| &side.sample.notes) {
        if !row.notes.contains(note) {
            row.notes.push(note.clone());
        }
    }
    if &*row.metric != SCORE {
        return;
    }
    if row.better != Some(row.subject.id.mode.direction()) {
        let message = "the mode contradicts the unit; which way is better was taken from the unit";
        row.notes.push(Note::new(NoteCode::ModeContradictsUnit, message));
    }
    let is_from_text = sides.iter().any(|side| side.sample.resolution > 0.0 && !side.sample.approximate);
    if is_from_text && ratio.is_some_and(|ratio| ABOUT_A_THOUSANDFOLD.contains(&ratio.log10().abs())) {
        let message = "the sides are about a thousandfold apart; check that no thousands separator was read as a decimal one";
        row.notes.push(Note::new(NoteCode::Thousandfold, message));
    }
}
