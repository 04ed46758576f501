//! Results in, verdicts out.
//!
//! Each case of the [`Pairing`] is reduced to [sides](side), which give each [row] its
//! [evidence]. [Verdicts](verdict) wait until all rows are there, since each p is adjusted
//! for the others.

mod checks;
mod drafts;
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
use crate::model::{Note, NoteCode, Results, words};
use crate::pairing::{self, Pairing};
use crate::policy::Options;
use crate::profile;
use checks::Environments;
use drafts::{Context, Drafts};
use findings::{BlindSpot, Settings};
use row::Draft;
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
    let context = Context {
        pairing: &pairing,
        options,
        against: !earlier.is_empty(),
        names: pairing.variants.iter().map(|name| name.as_str().into()).collect(),
        metrics: metrics(&pairing, options)?,
        policy: Policy::new(options, &pairing)?,
        environments: Environments::of(&pairing),
    };
    let drafts = context.drafts()?;
    Ok(context.finish(drafts, inputs.iter().chain(earlier)))
}

impl Context<'_, '_> {
    fn finish<'r>(self, mut drafts: Drafts, inputs: impl Iterator<Item = &'r Results> + Clone) -> Report {
        // The looks of a run were at its overheads, and not at their growth.
        let sequential = self.options.sequential.filter(|_| !self.against);
        let (options, pairing) = (&Options { sequential, ..self.options.clone() }, self.pairing);
        for metric in &self.metrics {
            let mut family: Vec<&mut Draft> =
                drafts.rows.iter_mut().filter(|draft| draft.row.metric == *metric).collect();
            verdict::decide(&mut family, options);
        }
        self.explain(&mut drafts);
        let overall = verdict::overall(&drafts.rows, &self.names, options);
        let comparisons: Vec<Comparison> = drafts.rows.into_iter().map(|draft| draft.row).collect();

        let cut_off = inputs
            .clone()
            .filter(|input| input.truncated)
            .map(|input| format!("the run in {} was cut off", input.name));
        let strays = pairing.stray_failures.iter().map(|entry| format!("{} failed", entry.id));
        let mut notes = options.notes.clone();
        notes.extend(inputs.clone().flat_map(|input| &input.notes).chain(&pairing.notes).cloned());
        notes.extend(pairing::contradictions(inputs.clone().flat_map(|input| &input.entries)));
        notes.extend(
            self.environments
                .differences(&comparisons, &self.names[pairing.base], &pairing.by)
                .into_iter()
                .chain(self.policy.notes()),
        );
        if self.against && !options.budgets.is_empty() {
            notes.push(Note::new(
                NoteCode::BudgetOnGrowth,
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
            steps: drafts.steps,
            overall,
            incidents: cut_off.chain(strays).collect(),
            unfinished: inputs.clone().any(|input| input.unfinished),
            environments: self.environments.all,
            notes,
            is_gate: true,
        };
        report.outcome = outcome(&report, options);
        report.passed = report.outcome == Outcome::Passed;
        report
    }

    /// Names the methods behind each regressed or suspect score, where both sides were profiled.
    fn explain(&self, drafts: &mut Drafts) {
        for (Draft { row, .. }, &(case, variant)) in drafts.rows.iter_mut().zip(&drafts.places) {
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
    let is_tested = |row: &Comparison| row.welch.is_some() && !verdict::is_early(row, options);
    if report.comparisons.iter().any(|row| row.fails)
        || report.overall.iter().any(|overall| overall.verdict == Verdict::Regressed)
        || (!report.incidents.is_empty() && verdict::is_failing(Verdict::Failed, options))
    {
        Outcome::Failed
    } else if report.unfinished
        || report.notes.iter().any(|note| note.kind() == NoteCode::Unread)
        || !report.comparisons.iter().any(is_tested)
    {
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
