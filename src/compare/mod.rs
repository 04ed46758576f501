//! Turns results into verdicts.
//!
//! [`Pairing`] has already sorted the results into cases and variants. From there a verdict is reached
//! in four steps, each of which can be called alone:
//!
//! 1. A variant's runs of one metric are pooled into a [`sample`].
//! 2. The sample's [`noise`] says how far its mean can be trusted.
//! 3. Two samples give [`evidence`]: how much worse the candidate is, with an interval and a p. Where both
//!    know the rounds of their forks, the evidence comes from their [`pairs`].
//! 4. Once every row has its evidence, each p is adjusted for the others, and the row gets its [`verdict`].
//!
//! [`metric`] applies the first two steps to a case, and [`draft`] applies the third to each row. The
//! [`overall`] mean and the [`growth`] across conditions are built from the same evidence. This file
//! runs the steps in order and puts the [`Report`] together, and [`outcome`] says whether it passes.

mod allocation;
mod backstop;
mod draft;
mod environments;
mod evidence;
mod findings;
mod growth;
mod metric;
mod noise;
mod odd_fork;
mod outcome;
mod overall;
mod pairs;
mod row;
mod sample;
mod screen;
mod stopping;
mod terms;
mod values;
mod verdict;

pub(crate) use crate::model::SCORE;
pub(crate) use findings::{Across, BlindSpot, Doubt, Growth, Overall, Step};
pub use findings::{Outcome, Report};
pub(crate) use metric::trend;
pub(crate) use pairs::Pairs;
pub use row::Comparison;
pub(crate) use sample::Sample;
pub(crate) use values::{AllocationChange, Basis, Significance, Subject};
pub use values::{Interval, Verdict};
pub(crate) use verdict::{MOST_FORKS_ADVISED, is_failing};

use crate::error::{Error, Result};
use crate::model::{Entry, Note, NoteCode, Results, Selection, Stage, StoppingRule, words};
use crate::pairing::{self, Case, Pairing};
use crate::policy::{FailOn, Options};
use crate::profile::Explanation;
use draft::{Draft, Drafter, Drafts};
use environments::Environments;
use findings::Settings;
use metric::Sampler;
use std::collections::BTreeSet;
use std::sync::Arc;
use terms::Policy;

/// The version of every JSON output. Fields may be added within a version.
pub(crate) const SCHEMA: u32 = 1;

/// A report with more rows than this would take minutes, and nobody could read it.
const MOST_MISSING_ROWS: usize = 1_000_000;

/// Where the base was only assumed, this many other variants are tried in its place. With more, it must be named.
const MOST_BASES_TRIED: usize = 16;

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
    check_growth_has_long_forks(inputs, earlier, options)?;
    let mut pairing = Pairing::new(inputs, earlier, options)?;
    let mut report = judge(&pairing, inputs, earlier, options)?;
    if report.outcome != Outcome::Failed {
        let rivals = std::mem::take(&mut pairing.other_possible_bases);
        let spoiler = rivals.into_iter().enumerate().find(|&(tried, rival)| {
            pairing.base = rival;
            // Options that refuse a variant as the base, as a budget for it does, have ruled it out.
            let is_worse =
                |other: Report| other.outcome == Outcome::Failed || other.doubts.contains(&Doubt::Rows);
            tried >= MOST_BASES_TRIED || judge(&pairing, inputs, earlier, options).is_ok_and(is_worse)
        });
        if let Some((_, rival)) = spoiler {
            report.add_doubt(Doubt::BaseAssumed(report.variants[rival].clone()));
        }
    }
    Ok(report)
}

/// The report on the variants of `pairing` against its base.
fn judge(
    pairing: &Pairing<'_>,
    inputs: &[Results],
    earlier: &[Results],
    options: &Options,
) -> Result<Report> {
    check_size(pairing)?;
    let variants: Vec<Arc<str>> = pairing.variants.iter().map(|name| name.as_str().into()).collect();
    let metrics = metrics(pairing, options)?;
    let policy = Policy::new(options, pairing)?;
    let environments = Environments::of(pairing);
    let [present_is_a_run, earlier_is_a_run] =
        [inputs, earlier].map(|inputs| stopping_rule(inputs, pairing).is_some());
    let has_earlier = !earlier.is_empty();

    let sampler = Sampler {
        base: pairing.base,
        options,
        environments: &environments,
        present_is_a_run,
        earlier_is_a_run,
    };
    let drafter = Drafter {
        pairing,
        options,
        policy: &policy,
        sampler,
        variants: &variants,
        metrics: &metrics,
        has_earlier,
    };
    let Drafts { mut rows, steps, without_rows } = drafter.draft_all()?;

    // The looks of a run were at its overheads, and not at their growth since other results.
    let rule = stopping_rule(inputs, pairing).filter(|_| !has_earlier);
    for metric in &metrics {
        let mut family: Vec<&mut Draft> =
            rows.iter_mut().filter(|draft| draft.row.metric == *metric).collect();
        verdict::decide(&mut family, rule, options);
    }
    allocation::point_out_changes(&mut rows, pairing, &drafter.sampler);
    let overall = overall::of_variants(&rows, &policy.limits, rule, options.alpha);
    let growth = if has_earlier { Vec::new() } else { growth::find(&rows, pairing, rule, options) };
    let comparisons: Vec<Comparison> = rows.into_iter().map(|draft| explained(draft, pairing)).collect();

    let all_inputs: Vec<&Results> = inputs.iter().chain(earlier).collect();
    let mut notes = options.notes.clone();
    notes.extend(all_inputs.iter().flat_map(|input| &input.notes).chain(&pairing.notes).cloned());
    notes.extend(pairing::contradictions(all_inputs.iter().flat_map(|input| &input.entries)));
    notes.extend(environments.differences(&comparisons, &variants[pairing.base], &pairing.by));
    notes.extend(on_cases_without_rows(&without_rows, pairing));
    let selection = Selection::joined(inputs.iter().filter_map(|input| input.selection.as_deref()));
    policy.count_as_used(selection.iter().flat_map(|selection| &selection.unaffected), &metrics);
    notes.extend(policy.notes());
    notes.extend(options_without_effect(options, has_earlier, &growth));
    let mut report = Report {
        baseline: variants[pairing.base].clone(),
        variants,
        outcome: Outcome::Undecided,
        doubts: Vec::new(),
        settings: Settings::new(pairing.by.clone(), options, has_earlier, rule.cloned()),
        blind_spot: BlindSpot::of(&comparisons),
        comparisons,
        steps,
        overall,
        growth,
        incidents: incidents(&all_inputs, pairing),
        unfinished: all_inputs.iter().any(|input| input.unfinished),
        unreached: all_inputs.iter().flat_map(|input| &input.unreached).cloned().collect(),
        selection,
        environments: environments.all,
        notes,
        is_gate: true,
        next_command: None,
    };
    report.conclude(options);
    Ok(report)
}

/// The rule of the run that all these inputs are from, if they are from one. Forks are paired only across
/// the run's own variants, so the rule does not apply where `--by` chose others.
fn stopping_rule<'r>(inputs: &'r [Results], pairing: &Pairing<'_>) -> Option<&'r StoppingRule> {
    let rule = inputs.first()?.stopping.as_ref()?;
    let mut measured = inputs.iter().filter(|input| !input.entries.is_empty());
    measured
        .all(|input| input.stopping.as_ref() == Some(rule) && pairing.variants.contains(&input.name))
        .then_some(rule)
}

/// Only long forks may fail the gate, and a screen does not confirm a row for the sake of its growth.
fn check_growth_has_long_forks(inputs: &[Results], earlier: &[Results], options: &Options) -> Result<()> {
    let asks_for_growth = !earlier.is_empty() || options.fail_on.contains(&FailOn::Growth);
    let mut entries = inputs.iter().chain(earlier).flat_map(|input| &input.entries);
    if asks_for_growth && entries.any(|entry| entry.stage == Some(Stage::Screen)) {
        return Err(Error::usage(
            "the short forks of a screened run cannot show whether an overhead grew; measure with --lengths own",
        ));
    }
    Ok(())
}

/// Refuses variants that have next to nothing in common, since each owes the base a row for every case.
fn check_size(pairing: &Pairing<'_>) -> Result<()> {
    let of_base = pairing.cases.iter().filter(|case| case.cell(pairing.base).is_some());
    let missing: usize = of_base.map(|case| pairing.variants.len() - case.cells.len()).sum();
    if missing <= MOST_MISSING_ROWS {
        return Ok(());
    }
    Err(Error::usage(format!(
        "--by {} gives {} variants that share few benchmarks: {missing} rows would be missing, and the limit is {MOST_MISSING_ROWS}",
        pairing.by,
        pairing.variants.len()
    )))
}

/// The score and the secondary metrics that were asked for, each of which some result must have.
fn metrics(pairing: &Pairing<'_>, options: &Options) -> Result<Vec<Arc<str>>> {
    let entries = || pairing.cases.iter().flat_map(Case::all_cells).flat_map(|cell| &cell.runs).copied();
    let mut metrics: Vec<Arc<str>> = vec![SCORE.into()];
    for name in &options.metrics {
        if metrics.iter().any(|known| **known == **name) {
            continue;
        }
        // Where every benchmark failed, the failures are the news and not the absent metric.
        if !entries().any(|entry| entry.secondary(name).is_some())
            && entries().any(|entry| entry.primary.is_some())
        {
            return Err(unknown_metric(name, entries()));
        }
        metrics.push(name.as_str().into());
    }
    Ok(metrics)
}

fn unknown_metric<'a>(name: &str, entries: impl Iterator<Item = &'a Entry>) -> Error {
    let known: BTreeSet<&String> = entries.flat_map(|entry| &entry.secondary).map(|(name, _)| name).collect();
    let hint = if known.is_empty() {
        "run JMH with a profiler, such as -prof gc".to_owned()
    } else {
        format!("there are {}", words::listed(known, 20))
    };
    Error::usage(format!("--metric {name:?} is in no result; {hint}"))
}

/// The finished row. One that got worse is explained by its profiles, where both sides have any.
fn explained(Draft { mut row, case, variant, .. }: Draft, pairing: &Pairing<'_>) -> Comparison {
    let case = &pairing.cases[case];
    row.reached = case.cell(variant).and_then(|cell| cell.runs[0].reached.clone());
    if matches!(row.verdict, Verdict::Regressed | Verdict::Suspect)
        && row.earlier.is_none()
        && let Some((base, candidate)) = case.cell(pairing.base).zip(case.cell(variant))
    {
        let certain =
            row.overhead.filter(|_| row.verdict == Verdict::Regressed).map(|overhead| overhead.estimate);
        row.explanation = Explanation::of_row(base, candidate, &row.metric, certain);
        row.notes.append(&mut row.explanation.notes);
    }
    row
}

/// A row such as `Queue.pair:offer` is a secondary metric, and is lost where `Queue.pair` has no score.
fn on_cases_without_rows(cases: &[usize], pairing: &Pairing<'_>) -> Option<Note> {
    let names = cases.iter().filter_map(|&case| {
        let entry = pairing.cases[case].all_cells().next()?.runs[0];
        Some(format!("{}:{}", entry.id.benchmark, entry.secondary.first()?.0))
    });
    let message = format!(
        "secondary metrics of benchmarks that have no score were not compared: {}; name them with --metric, or remove them",
        words::listed(names, 3)
    );
    (!cases.is_empty()).then(|| Note::new(NoteCode::Unread, message))
}

/// Notes on options that do less here than the user may think.
fn options_without_effect(options: &Options, has_earlier: bool, growth: &[Growth]) -> Vec<Note> {
    let mut notes = Vec::new();
    if has_earlier && !options.budgets.is_empty() {
        let message = "under --against, a budget limits the growth of an overhead, not the overhead";
        notes.push(Note::new(NoteCode::BudgetOnGrowth, message));
    }
    if !has_earlier
        && options.fail_on.contains(&FailOn::Growth)
        && growth.iter().all(|link| link.across != Across::Jdk)
    {
        let message = "--fail-on growth had nothing to test, since no overhead was measured on two JDKs";
        notes.push(Note::new(NoteCode::NoGrowth, message));
    }
    notes
}

/// What went wrong outside any row.
fn incidents(inputs: &[&Results], pairing: &Pairing<'_>) -> Vec<String> {
    let cut_off = inputs
        .iter()
        .filter(|input| input.truncated)
        .map(|input| format!("the run in {} was cut off", input.name));
    cut_off.chain(pairing.stray_failures.iter().map(|entry| format!("{} failed", entry.id))).collect()
}
