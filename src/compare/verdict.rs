//! The last step: from evidence to verdicts.
//!
//! This waits until all rows are drafted, because each p is adjusted for the others. Results that were
//! measured once are adjusted for the number of rows. Results from a run are adjusted for the number of
//! looks too, by their [stopping rule](super::stopping).

use super::draft::Draft;
use super::evidence::Evidence;
use super::row::Comparison;
use super::values::{Significance, Verdict};
use super::{backstop, screen, stopping};
use crate::model::{Note, NoteCode, StoppingRule};
use crate::parallel;
use crate::policy::{Correction, FailOn, Limit, Options};
use crate::stats::{self, ForkChoices, OpenQuestion};
use std::sync::LazyLock;

/// The numbers of forks that advice chooses among. Fewer than five is never advised.
const FORK_CHOICES: [usize; 12] = [5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, MOST_FORKS_ADVISED];
pub(crate) const MOST_FORKS_ADVISED: usize = 100;

/// Gives each row of one metric its verdict. `rule` is that of the run that measured them, if one did.
pub(super) fn decide(family: &mut [&mut Draft], rule: Option<&StoppingRule>, options: &Options) {
    let mut tested: Vec<&mut Evidence> =
        family.iter_mut().filter_map(|draft| draft.evidence.as_mut()).collect();
    let tests = if options.correction == Correction::None { 1 } else { tested.len() };
    adjust_for_rows(&mut tested, options.correction);
    let choices =
        LazyLock::new(|| ForkChoices::new(FORK_CHOICES, options.alpha, options.alpha / tests as f64));
    parallel::for_each(family, |draft| {
        decide_row(draft, rule, options);
        if let (Verdict::Suspect | Verdict::Inconclusive, Some(evidence), None) =
            (draft.row.verdict, &draft.evidence, rule)
        {
            draft.row.forks_needed = choices.forks_needed(open_question(&draft.row, evidence));
        }
    });
}

fn decide_row(
    Draft { row, evidence, may_be_missing, rule: rule_of_shard, .. }: &mut Draft,
    rule: Option<&StoppingRule>,
    options: &Options,
) {
    let rule = rule.map(|rule| rule_of_shard.as_deref().unwrap_or(rule));
    if let Some(evidence) = evidence {
        if let Some(rule) = rule {
            stopping::adjust_for_looks(evidence, row.forks(), rule, options.test);
        }
        (row.welch, row.pooled, row.basis) = (Some(evidence.welch), evidence.pooled, evidence.basis);
    }
    let is_measured = row.verdict == Verdict::Untested && row.better.is_some();
    let is_screened = is_measured && row.has_only_short_forks();
    let is_other_benchmark = row.ran_other_benchmarks();
    if is_screened {
        let tested = of_test(row, evidence.as_ref(), rule, options);
        screen::decide(row, tested, evidence.as_ref(), rule.map_or(0, |rule| rule.max_forks), options);
    } else {
        if is_measured {
            row.verdict = of_measured_row(row, evidence.as_ref(), rule, options);
        }
        let is_excused = *may_be_missing && row.verdict == Verdict::Missing;
        row.fails = row.better.is_some() && is_failing(row.verdict, options) && !is_excused;
        row.undecided = rule.is_some_and(|rule| stopping::needs_more_rounds(row, evidence.as_ref(), rule));
        // A row that fails by `--fail-on inconclusive` stays undecided, and so is never cleared.
        if rule.is_some() && row.verdict == Verdict::Inconclusive && !row.undecided && !is_other_benchmark {
            row.verdict = Verdict::Cleared;
        }
    }
    // Less work in the benchmark may hide a slowdown in the code, and no number of forks would tell.
    if is_other_benchmark && matches!(row.verdict, Verdict::Ok | Verdict::Improved) {
        row.verdict = Verdict::Inconclusive;
        row.fails = is_failing(row.verdict, options);
    }
}

/// Adjusts each of the two tests for the number of rows that it was applied to.
pub(super) fn adjust_for_rows(family: &mut [&mut Evidence], correction: Correction) {
    adjust(family.iter_mut().map(|evidence| &mut evidence.welch).collect(), correction);
    adjust(family.iter_mut().filter_map(|evidence| evidence.pooled.as_mut()).collect(), correction);
}

fn adjust(tests: Vec<&mut Significance>, correction: Correction) {
    let mut p_values: Vec<f64> = tests.iter().map(|test| test.p_adjusted).collect();
    match correction {
        Correction::Holm => stats::holm(&mut p_values),
        Correction::Bh => stats::benjamini_hochberg(&mut p_values),
        Correction::None => {}
    }
    tests.into_iter().zip(p_values).for_each(|(test, p)| test.p_adjusted = p);
}

/// The verdict of a row that has both its samples. It gets a note where the verdict needs explaining.
fn of_measured_row(
    row: &mut Comparison,
    evidence: Option<&Evidence>,
    rule: Option<&StoppingRule>,
    options: &Options,
) -> Verdict {
    let verdict = of_test(row, evidence, rule, options);
    if verdict != Verdict::Regressed
        && !row.is_within_a_byte()
        && let Some(reason) = backstop::gross_regression(row)
    {
        row.notes.push(reason);
        return Verdict::Regressed;
    }
    if verdict == Verdict::Suspect {
        row.notes.push(why_only_suspect(row, rule, options));
    }
    verdict
}

/// The verdict of such a row by its test alone.
fn of_test(
    row: &Comparison,
    evidence: Option<&Evidence>,
    rule: Option<&StoppingRule>,
    options: &Options,
) -> Verdict {
    if row.is_within_a_byte() {
        return Verdict::Ok;
    }
    evidence.map_or(Verdict::Untested, |evidence| of_evidence(evidence, row.limit, rule, options))
}

/// The verdict that evidence gives by itself, once its p has been adjusted.
pub(super) fn of_evidence(
    evidence: &Evidence,
    limit: Limit,
    rule: Option<&StoppingRule>,
    options: &Options,
) -> Verdict {
    let (test, interval, alpha) =
        (evidence.test(options.test), evidence.interval(options.alpha), options.alpha);
    // With no percentage, any worsening is past the limit.
    let allowed = if evidence.contrast.is_ratio { limit.fraction } else { 0.0 };
    let is_worse = interval.estimate > allowed;
    let is_significant = test.p_adjusted < alpha;
    let is_surely_better = rule
        .map(|rule| stopping::is_surely_better(evidence, allowed, rule, alpha))
        .unwrap_or(is_significant && evidence.estimate.value < -allowed.ln_1p());
    if is_worse && is_significant {
        Verdict::Regressed
    } else if is_surely_better && !limit.is_budget {
        Verdict::Improved
    } else if is_worse && (test.p < alpha || evidence.pooled.is_some_and(|pooled| pooled.p_adjusted < alpha))
    {
        Verdict::Suspect
    } else if interval.high.is_some_and(|high| high <= allowed) {
        Verdict::Ok
    } else {
        Verdict::Inconclusive
    }
}

fn why_only_suspect(row: &Comparison, rule: Option<&StoppingRule>, options: &Options) -> Note {
    if rule.is_some() && row.forks() < StoppingRule::FIRST_LOOK {
        Note::new(NoteCode::SuspectEarly, "it looks worse, but too few rounds have run to be sure")
    } else if row.test(options.test).is_some_and(|test| test.p < options.alpha) {
        let message = match rule {
            Some(_) => "it looks worse, but more forks are needed to be sure",
            None => "it looks worse, but among this many comparisons one can look that bad by chance",
        };
        Note::new(NoteCode::SuspectAlone, message)
    } else {
        let message =
            "it looks worse by JMH's error bars, but those leave out how much one JVM differs from the next";
        Note::new(NoteCode::SuspectPooled, message)
    }
}

/// Whether the options make this verdict fail the gate.
pub(crate) fn is_failing(verdict: Verdict, options: &Options) -> bool {
    let choice = match verdict {
        Verdict::Regressed => return true,
        Verdict::Failed => FailOn::Failed,
        Verdict::Missing => FailOn::Missing,
        Verdict::Suspect => FailOn::Suspect,
        Verdict::Inconclusive => FailOn::Inconclusive,
        Verdict::Untested => FailOn::Untested,
        Verdict::Improved | Verdict::Added | Verdict::Ok | Verdict::Cleared => return false,
    };
    options.fail_on.contains(&choice)
}

fn open_question(row: &Comparison, evidence: &Evidence) -> OpenQuestion {
    let [null, limit] =
        if evidence.contrast.is_ratio { [row.limit.null(), row.limit.fraction.ln_1p()] } else { [0.0; 2] };
    OpenQuestion { estimate: evidence.estimate, forks: row.forks().max(1), null, limit }
}
