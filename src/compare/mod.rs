//! Results in, verdicts out.
//!
//! Each case of the [`Pairing`] is reduced to [sides](side), which give each [row](row) its
//! [evidence](evidence). [Verdicts](verdict) wait until all rows are there, since each p is adjusted
//! for the others.

mod checks;
mod evidence;
mod findings;
mod row;
mod side;
mod terms;
mod verdict;

#[cfg(feature = "cli")]
pub(crate) use checks::trend;
pub use findings::{Comparison, Interval, Outcome, Report, Verdict};
pub(crate) use findings::{Overall, Step, Subject};
pub(crate) use row::SCORE;
pub(crate) use side::Side;
pub(crate) use verdict::MOST_FORKS_ADVISED;

use crate::error::{Error, Result};
use crate::model::{Note, Results, words};
use crate::pairing::{self, Pairing};
use crate::policy::{Options, Sequential};
use crate::profile;
use checks::Checks;
use findings::{BlindSpot, Settings};
use row::{Draft, Metric};
use std::collections::BTreeSet;
use std::sync::Arc;
use terms::Policy;

/// The version of every JSON output. Fields may be added within a version.
pub(crate) const SCHEMA: u32 = 1;

/// Compares the variants in `inputs` with their baseline.
///
/// The variants are the inputs themselves, the first being the base; or their NMT modes; or the
/// tables of a Before/After paste. It is an error if there are not two.
pub fn compare(inputs: &[Results], options: &Options) -> Result<Report> {
    compare_against(inputs, &[], options)
}

/// Asks whether each overhead in `inputs` grew since `earlier`, which has the same variants.
/// A faster or slower machine cancels out.
pub fn compare_against(inputs: &[Results], earlier: &[Results], options: &Options) -> Result<Report> {
    options.check()?;
    let pairing = Pairing::new(inputs, earlier, options)?;
    let mut builder = Builder::new(&pairing, !earlier.is_empty(), options)?;
    builder.draft()?;
    Ok(builder.finish(inputs.iter().chain(earlier)))
}

struct Builder<'p, 'a> {
    pairing: &'p Pairing<'a>,
    options: &'p Options,
    against: bool,
    names: Vec<Arc<str>>,
    metrics: Vec<Arc<str>>,
    policy: Policy<'p>,
    checks: Checks,
    drafts: Vec<Draft>,
    /// The case and the variant of each draft.
    places: Vec<(usize, usize)>,
    steps: Vec<Step>,
}

impl<'p, 'a> Builder<'p, 'a> {
    fn new(pairing: &'p Pairing<'a>, against: bool, options: &'p Options) -> Result<Self> {
        Ok(Self {
            pairing,
            options,
            against,
            names: pairing.variants.iter().map(|name| name.as_str().into()).collect(),
            metrics: metrics(pairing, options)?,
            policy: Policy::new(options, pairing)?,
            checks: Checks::default(),
            drafts: Vec::with_capacity(pairing.cases.len()),
            places: Vec::new(),
            steps: Vec::new(),
        })
    }

    fn draft(&mut self) -> Result<()> {
        let (base, count) = (self.pairing.base, self.names.len());
        for (index, case) in self.pairing.cases.iter().enumerate() {
            let subject = Arc::new(Subject { id: case.id.clone(), nmt: case.nmt, setup: case.setup.clone() });
            let mut candidates: Vec<usize> = match case.cell(base) {
                Some(_) => (0..count).collect(),
                None => case
                    .cells
                    .iter()
                    .map(|cell| cell.variant % count)
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect(),
            };
            candidates.retain(|&variant| variant != base);
            for name in self.metrics.clone() {
                let metric = Metric::new(case, subject.clone(), name, base, self.options, &mut self.checks)?;
                if metric.exists() {
                    self.draft_metric(&metric, index, &candidates);
                }
            }
        }
        Ok(())
    }

    fn draft_metric(&mut self, metric: &Metric<'_, 'a>, case: usize, candidates: &[usize]) {
        let (base, count, by) = (self.pairing.base, self.names.len(), &self.pairing.by);
        let mut previous = None;
        for &variant in candidates {
            let Some(terms) = self.policy.terms(metric.case, variant, metric.name(), &self.metrics) else {
                continue;
            };
            let variants =
                &[base, variant, count + base, count + variant][..if self.against { 4 } else { 2 }];
            let Some(draft) = metric.draft(variants, &self.names, by, terms, self.options) else { continue };
            if let Some((left, right)) = draft.row.base.as_ref().zip(draft.row.candidate.as_ref()) {
                self.checks.compare([left, right], [&self.names[base], &self.names[variant]], by);
            }
            self.drafts.push(draft);
            self.places.push((case, variant));
            if let Some(from) = previous.replace(variant).filter(|_| !self.against) {
                self.steps.extend(metric.step([from, variant], &self.names, self.options));
            }
        }
    }

    fn finish<'r>(mut self, inputs: impl Iterator<Item = &'r Results> + Clone) -> Report {
        // The looks of a run were at its overheads, and not at their growth.
        let sequential = self.options.sequential.filter(|_| !self.against);
        let (options, pairing) = (&Options { sequential, ..self.options.clone() }, self.pairing);
        for metric in &self.metrics {
            let mut family: Vec<&mut Draft> =
                self.drafts.iter_mut().filter(|draft| draft.row.metric == *metric).collect();
            verdict::decide(&mut family, options);
        }
        self.explain();
        let overall = verdict::overall(&self.drafts, &self.names, options);
        let comparisons: Vec<Comparison> = self.drafts.into_iter().map(|draft| draft.row).collect();

        let cut_off = inputs
            .clone()
            .filter(|input| input.truncated)
            .map(|input| format!("the run in {} was cut off", input.name));
        let strays = pairing.stray_failures.iter().map(|entry| format!("{} failed", entry.id));
        let mut notes = options.notes.clone();
        notes.extend(inputs.clone().flat_map(|input| &input.notes).chain(&pairing.notes).cloned());
        notes.extend(pairing::contradictions(inputs.clone().flat_map(|input| &input.entries)));
        notes.extend(self.checks.notes.into_iter().chain(self.policy.notes()));
        if self.against && !options.budgets.is_empty() {
            notes.push(Note::new(
                "budget-on-growth",
                "under --against, a budget limits the growth of an overhead, not the overhead",
            ));
        }
        let mut report = Report {
            schema: SCHEMA,
            baseline: self.names[pairing.base].clone(),
            variants: self.names,
            passed: false,
            outcome: Outcome::Undecided,
            settings: settings(pairing, self.against, options),
            blind_spot: blind_spot(&comparisons),
            comparisons,
            steps: self.steps,
            overall,
            incidents: cut_off.chain(strays).collect(),
            unfinished: inputs.clone().any(|input| input.unfinished),
            environments: self.checks.environments,
            notes,
            is_gate: true,
        };
        report.outcome = outcome(&report, options);
        report.passed = report.outcome == Outcome::Passed;
        report
    }

    /// Names the methods behind each regressed or suspect score, where both sides were profiled.
    fn explain(&mut self) {
        for (Draft { row, .. }, &(case, variant)) in self.drafts.iter_mut().zip(&self.places) {
            let case = &self.pairing.cases[case];
            if matches!(row.verdict, Verdict::Regressed | Verdict::Suspect)
                && &*row.metric == SCORE
                && !self.against
            {
                let difference = case
                    .cell(self.pairing.base)
                    .zip(case.cell(variant))
                    .and_then(|(base, candidate)| profile::Difference::between(base, candidate));
                row.causes = difference.map_or_else(Vec::new, profile::Difference::causes);
            }
        }
    }
}

/// The score and the secondary metrics that were asked for, each of which some result must have.
fn metrics(pairing: &Pairing<'_>, options: &Options) -> Result<Vec<Arc<str>>> {
    let entries = || pairing.cases.iter().flat_map(|case| &case.cells).flat_map(|cell| &cell.runs);
    let mut metrics: Vec<Arc<str>> = vec![SCORE.into()];
    for name in options.metrics.iter().map(String::as_str) {
        if metrics.iter().any(|known| &**known == name) {
            continue;
        } else if !entries().any(|entry| entry.secondary(name).is_some())
            && entries().any(|entry| entry.primary.is_some())
        {
            let known: BTreeSet<&String> =
                entries().flat_map(|entry| &entry.secondary).map(|(name, _)| name).collect();
            let hint = if known.is_empty() {
                "run JMH with a profiler, such as -prof gc".to_owned()
            } else {
                format!("there are {}", words::listed(known, 20))
            };
            return Err(Error::usage(format!("--metric {name:?} is in no result; {hint}")));
        }
        metrics.push(name.into());
    }
    Ok(metrics)
}

fn settings(pairing: &Pairing<'_>, against: bool, options: &Options) -> Settings {
    let Options { alpha, threshold, test, correction, fork_noise, sequential, .. } = *options;
    Settings {
        by: pairing.by.clone(),
        alpha,
        threshold,
        test,
        correction,
        fork_noise,
        fail_on: options.fail_on.clone(),
        against,
        sequential,
    }
}

fn outcome(report: &Report, options: &Options) -> Outcome {
    let is_tested = |row: &Comparison| {
        row.welch.is_some() && (options.sequential.is_none() || row.forks() >= Sequential::FIRST_LOOK)
    };
    if report.comparisons.iter().any(|row| row.fails)
        || report.overall.iter().any(|overall| overall.verdict == Verdict::Regressed)
        || (!report.incidents.is_empty() && verdict::is_failing(Verdict::Failed, options))
    {
        Outcome::Failed
    } else if report.unfinished || !report.comparisons.iter().any(is_tested) {
        Outcome::Undecided
    } else {
        Outcome::Passed
    }
}

fn blind_spot(rows: &[Comparison]) -> Option<BlindSpot> {
    let passing = rows.iter().enumerate().filter(|(_, row)| !row.fails && &*row.metric == SCORE);
    let mut ends: Vec<(f64, usize)> =
        passing.filter_map(|(index, row)| Some((row.overhead?.high?, index))).collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(largest, row) = ends.last()?;
    Some(BlindSpot { typical: ends[ends.len() / 2].0, largest, row })
}
