//! Builds the rows of one case: their sides and numbers, and every verdict that needs no test.

use super::checks::Environments;
use super::evidence::{self, Evidence};
use super::findings::{Comparison, Earlier, Interval, Step, Subject, Verdict};
use super::side::Side;
use crate::error::{Error, Result};
use crate::model::{Direction, Entry, Measurement, Note, NoteCode, Unit};
use crate::pairing::{Case, Cell};
use crate::policy::{By, Limit, Options, Terms};
use std::sync::Arc;

pub(crate) use crate::model::SCORE;

/// A row whose verdict may still wait for the other rows' p values.
pub(super) struct Draft {
    pub row: Comparison,
    pub evidence: Option<Evidence>,
    pub may_be_missing: bool,
}

/// One metric of one case, in all its variants.
pub(super) struct Metric<'c, 'a> {
    pub case: &'c Case<'a>,
    subject: Arc<Subject>,
    name: Arc<str>,
    unit: Option<Unit>,
    /// In step with the case's cells.
    sides: Vec<Option<Arc<Side>>>,
}

fn measurement<'a>(entry: &'a Entry, metric: &str) -> Option<&'a Measurement> {
    if metric == SCORE { entry.primary.as_ref() } else { entry.secondary(metric) }
}

impl<'c, 'a> Metric<'c, 'a> {
    /// Brings every variant to the unit of the base.
    pub fn new(
        case: &'c Case<'a>,
        subject: Arc<Subject>,
        name: Arc<str>,
        base: usize,
        options: &Options,
        environments: &Environments,
    ) -> Result<Self> {
        let runs = |cell: &'c Cell<'a>| cell.runs.iter().filter_map(|entry| measurement(entry, &name));
        let unit = case
            .cell(base)
            .into_iter()
            .chain(&case.cells)
            .flat_map(runs)
            .next()
            .map(|first| first.unit.clone());
        let mut sides = Vec::with_capacity(case.cells.len());
        for cell in &case.cells {
            let convert = |(run, unit): (&Measurement, &Unit)| {
                let clash = || {
                    Error::usage(format!(
                        "{} is in {unit} on one side and in {} on another, which cannot be converted",
                        case.id, run.unit
                    ))
                };
                run.converted(unit).ok_or_else(clash)
            };
            let runs: Vec<Measurement> =
                runs(cell).zip(unit.iter().cycle()).map(convert).collect::<Result<_>>()?;
            sides.push((!runs.is_empty()).then(|| {
                let mut side = Side::new(runs, case.id.mode, options);
                side.environment = environments.number(cell);
                if &*name == SCORE {
                    side.notes.extend(super::checks::of_cell(cell, &side, options));
                }
                Arc::new(side)
            }));
        }
        Ok(Self { case, subject, name, unit, sides })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether any variant has this metric, or failed before it could.
    pub fn exists(&self) -> bool {
        self.unit.is_some()
            || (&*self.name == SCORE && self.case.cells.iter().any(|cell| cell.failure().is_some()))
    }

    fn side(&self, variant: usize) -> Option<&Arc<Side>> {
        self.sides[self.case.cells.binary_search_by_key(&variant, |cell| cell.variant).ok()?].as_ref()
    }

    /// Which way is better. Totals grow with the length of the run, and percentiles have no error.
    fn better(&self) -> Option<Direction> {
        let Some(unit) = &self.unit else { return Some(self.case.id.mode.direction()) };
        let last = self.name.rsplit(':').next().unwrap_or_default();
        let is_percentile = last.starts_with("p0.") || last.starts_with("p1.");
        unit.direction().filter(|_| &*self.name == SCORE || !(unit.is_total() || is_percentile))
    }

    /// The row of one variant, if it or the base has anything. `variants` are the base and the
    /// candidate and, under `--against`, the earlier two.
    pub fn draft(
        &self,
        variants: &[usize],
        names: &[Arc<str>],
        by: &By,
        terms: Terms,
        options: &Options,
    ) -> Option<Draft> {
        let side = |place: usize| variants.get(place).and_then(|&variant| self.side(variant)).cloned();
        let mut row = Comparison {
            subject: self.subject.clone(),
            metric: self.name.clone(),
            variant: names[variants[1]].clone(),
            unit: self.unit.clone(),
            better: terms.direction.or(self.better()),
            base: side(0),
            candidate: side(1),
            earlier: (variants.len() > 2).then(|| Earlier { base: side(2), candidate: side(3) }),
            change: None,
            overhead: None,
            difference: None,
            welch: None,
            pooled: None,
            limit: terms.limit,
            verdict: Verdict::Untested,
            fails: false,
            undecided: false,
            forks_needed: None,
            causes: Vec::new(),
            notes: Vec::new(),
        };
        let sides: Vec<Option<Arc<Side>>> = (0..variants.len()).map(side).collect();
        for &variant in variants {
            if let Some(reason) = self.case.cell(variant).and_then(Cell::failure) {
                let when = if variant < names.len() { "" } else { "the earlier " };
                row.notes.push(Note::new(
                    NoteCode::Failed,
                    format!("in {when}{}: {reason}", names[variant % names.len()]),
                ));
                row.verdict = Verdict::Failed;
            }
        }
        let mut evidence = None;
        if row.verdict == Verdict::Failed {
            // The score's row reports a failure; a row for each metric would only repeat it.
            (&*self.name == SCORE).then_some(())?;
        } else if let Some(sides) = sides.iter().map(Option::as_deref).collect::<Option<Vec<&Side>>>() {
            evidence = self.measure(&mut row, &sides, options);
        } else {
            row.verdict = match sides.iter().map(Option::is_some).collect::<Vec<_>>()[..] {
                [false, false] | [false, false, false, false] => return None,
                [false, true] if *by != By::Nmt => Verdict::Added,
                [true, true, ..] => Verdict::Added,
                _ => Verdict::Missing,
            };
        }
        Some(Draft { row, evidence, may_be_missing: terms.may_be_missing })
    }

    /// Fills in the numbers of a row that has all its sides.
    fn measure(&self, row: &mut Comparison, sides: &[&Side], options: &Options) -> Option<Evidence> {
        let ratio = |pair: &[&Side]| {
            Some(pair[1].level()? / pair[0].level()?).filter(|ratio| ratio.is_finite() && *ratio > 0.0)
        };
        let ratio = if sides.len() == 2 {
            ratio(sides)
        } else {
            ratio(sides).zip(ratio(&sides[2..])).map(|(now, before)| now / before)
        };
        row.change = ratio.filter(|_| sides.len() == 2).map(|ratio| ratio - 1.0);
        let Some(better) = row.better else {
            row.notes.push(Note::new(NoteCode::OnlyShown, "totals, percentiles and metrics of unknown direction are only shown; a rule's `direction` gates them"));
            return None;
        };
        for note in sides.iter().flat_map(|side| &side.notes) {
            if !row.notes.contains(note) {
                row.notes.push(note.clone());
            }
        }
        if &*self.name == SCORE && better != self.case.id.mode.direction() {
            row.notes.push(Note::new(
                NoteCode::ModeContradictsUnit,
                "the mode contradicts the unit; which way is better was taken from the unit",
            ));
        }
        let is_printed =
            &*self.name == SCORE && sides.iter().any(|side| side.resolution > 0.0 && !side.approximate);
        if is_printed && ratio.is_some_and(|ratio| (2.0..4.0).contains(&ratio.log10().abs())) {
            let message = "the sides are about a thousandfold apart; check that no thousands separator was read as a decimal one";
            row.notes.push(Note::new(NoteCode::Thousandfold, message));
        }
        let evidence = match *sides {
            [base, candidate, old_base, old_candidate] => {
                Evidence::of_growth([base, candidate], [old_base, old_candidate], better, row.limit, options)
            }
            _ => Evidence::of(sides[0], sides[1], better, row.limit, options),
        };
        match evidence {
            Some(Evidence { estimate, is_ratio, welch, pooled }) => {
                let interval = Some(evidence::interval(estimate, is_ratio, options.alpha));
                *(if is_ratio { &mut row.overhead } else { &mut row.difference }) = interval;
                (row.welch, row.pooled) = (Some(welch), pooled);
            }
            None => {
                let bare = |ratio: f64| Interval {
                    estimate: evidence::overhead(better.sign() * ratio.ln()),
                    low: None,
                    high: None,
                };
                row.overhead = ratio.map(bare);
            }
        }
        evidence
    }

    /// The step from one candidate to the next. Their common base cancels, and so does its error.
    pub fn step(&self, [from, to]: [usize; 2], names: &[Arc<str>], options: &Options) -> Option<Step> {
        let is_sound =
            |variant: &usize| self.case.cell(*variant).is_some_and(|cell| cell.failure().is_none());
        let limit = Limit { fraction: 0.0, is_budget: false, rule: None };
        let evidence = Evidence::of(self.side(from)?, self.side(to)?, self.better()?, limit, options)?;
        (evidence.is_ratio && [from, to].iter().all(is_sound)).then(|| Step {
            subject: self.subject.clone(),
            metric: self.name.clone(),
            from: names[from].clone(),
            variant: names[to].clone(),
            overhead: evidence::interval(evidence.estimate, true, options.alpha),
            welch: evidence.welch,
        })
    }
}
