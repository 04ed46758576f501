//! From evidence to verdicts, once every row's p is known.

use super::evidence::{self, Evidence};
use super::findings::{Comparison, Overall, Significance, Verdict};
use super::row::{Draft, SCORE};
use super::side::Side;
use crate::model::{Direction, Note, NoteCode};
use crate::policy::{Correction, FailOn, Limit, Options, Sequential, TestKind};
use crate::stats::{self, Estimate, Plans, Prospect};
use std::cell::LazyCell;
use std::sync::Arc;

/// The numbers of forks that advice chooses among. Fewer than five is never advised.
const FORK_CHOICES: [usize; 12] = [5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, MOST_FORKS_ADVISED];
pub(crate) const MOST_FORKS_ADVISED: usize = 100;

/// Adjusts the p values of one metric's rows, and gives each its verdict.
pub(super) fn decide(drafts: &mut [&mut Draft], options: &Options) {
    adjust(drafts, |row| row.welch.as_mut(), options.correction);
    adjust(drafts, |row| row.pooled.as_mut(), options.correction);
    let tested = drafts.iter().filter(|draft| draft.evidence.is_some()).count();
    let level = options.alpha / if options.correction == Correction::None { 1 } else { tested } as f64;
    let plans = LazyCell::new(|| Plans::new(FORK_CHOICES, options.alpha, level));
    for Draft { row, evidence, may_be_missing } in drafts.iter_mut().map(|draft| &mut **draft) {
        if let Some(rule) = options.sequential {
            adjust_for_looks(row, rule, options.test);
        }
        if row.verdict == Verdict::Untested && row.better.is_some() {
            row.verdict = verdict(row, *evidence, options);
        }
        row.fails = row.better.is_some()
            && is_failing(row.verdict, options)
            && !(*may_be_missing && row.verdict == Verdict::Missing);
        row.undecided = options.sequential.is_some() && is_undecided(row);
        if let (Verdict::Suspect | Verdict::Inconclusive, Some(evidence), None) =
            (row.verdict, evidence, options.sequential)
        {
            row.forks_needed = plans.forks_needed(prospect(row, evidence));
        }
    }
}

fn adjust(
    drafts: &mut [&mut Draft],
    test: impl Fn(&mut Comparison) -> Option<&mut Significance>,
    correction: Correction,
) {
    let mut tests: Vec<&mut Significance> =
        drafts.iter_mut().filter_map(|draft| test(&mut draft.row)).collect();
    let mut p: Vec<f64> = tests.iter().map(|test| test.p).collect();
    match correction {
        Correction::Holm => stats::holm(&mut p),
        Correction::Bh => stats::benjamini_hochberg(&mut p),
        Correction::None => {}
    }
    tests.iter_mut().zip(p).for_each(|(test, p)| test.p_adjusted = p);
}

/// Scales the deciding p so that it is below α where the sequential test calls. Only a change for
/// the worse is an alarm, so the α that the looks share is spent on one tail.
fn adjust_for_looks(row: &mut Comparison, rule: Sequential, kind: TestKind) {
    let share =
        stats::sequential_share(row.forks().min(rule.max_forks), Sequential::FIRST_LOOK, rule.max_forks);
    if let Some(test) = if kind == TestKind::Pooled { &mut row.pooled } else { &mut row.welch } {
        test.p_adjusted = if share > 0.0 {
            (test.p / 2.0 * rule.comparisons as f64 / share).clamp(test.p, 1.0)
        } else {
            1.0
        };
    }
}

/// Whether a run has yet to take its first look at this row.
pub(super) fn is_early(row: &Comparison, options: &Options) -> bool {
    options.sequential.is_some() && row.forks() < Sequential::FIRST_LOOK
}

/// A row is settled once it is called, or cleared: `ok`, or at half its limit at most and not failing.
fn is_undecided(row: &Comparison) -> bool {
    match row.verdict {
        Verdict::Failed | Verdict::Missing | Verdict::Added => false,
        _ if row.forks() < Sequential::FIRST_LOOK => true,
        Verdict::Suspect | Verdict::Inconclusive => {
            row.fails || row.overhead.is_none_or(|overhead| overhead.estimate > row.limit.fraction / 2.0)
        }
        _ => false,
    }
}

fn verdict(row: &mut Comparison, evidence: Option<Evidence>, options: &Options) -> Verdict {
    let (Some(base), Some(candidate), Some(better)) = (&row.base, &row.candidate, row.better) else {
        return Verdict::Untested;
    };
    if row.is_within_a_byte() {
        return Verdict::Ok;
    }
    // Each backstop needs an overhead of 50% at least.
    let may_be_gross = row.earlier.is_none() && row.overhead.is_none_or(|overhead| overhead.estimate > 0.5);
    let backstop =
        may_be_gross.then(|| backstop(base, candidate, better, row.limit, evidence.is_some())).flatten();
    let tested = evidence.map_or(Verdict::Untested, |evidence| by_test(row, evidence, options));
    match backstop {
        Some(note) if tested != Verdict::Regressed => {
            row.notes.push(note);
            return Verdict::Regressed;
        }
        _ if tested == Verdict::Suspect => row.notes.push(why_suspect(row, options)),
        _ => {}
    }
    tested
}

fn by_test(row: &Comparison, evidence: Evidence, options: &Options) -> Verdict {
    let (Some(test), Some(interval)) = (row.test(options.test), row.overhead.or(row.difference)) else {
        return Verdict::Untested;
    };
    // With no percentage, any worsening is past the limit.
    let limit = if evidence.is_ratio { row.limit.fraction } else { 0.0 };
    let (is_worse, is_significant) = (interval.estimate > limit, test.p_adjusted < options.alpha);
    if is_significant && is_worse {
        Verdict::Regressed
    } else if is_significant && !row.limit.is_budget && evidence.estimate.value < -limit.ln_1p() {
        Verdict::Improved
    } else if is_worse
        && (test.p < options.alpha || row.pooled.is_some_and(|pooled| pooled.p_adjusted < options.alpha))
    {
        Verdict::Suspect
    } else if interval.high.is_some_and(|high| high <= limit) {
        Verdict::Ok
    } else {
        Verdict::Inconclusive
    }
}

fn why_suspect(row: &Comparison, options: &Options) -> Note {
    if is_early(row, options) {
        Note::new(NoteCode::SuspectEarly, "no regression is called before the third round")
    } else if row.test(options.test).is_some_and(|test| test.p < options.alpha) {
        Note::new(
            NoteCode::SuspectAlone,
            "significant alone, but not once the number of tests is allowed for",
        )
    } else {
        Note::new(
            NoteCode::SuspectPooled,
            "significant by JMH's error bars, which leave out how much one JVM differs from the next",
        )
    }
}

/// Catches gross slowdowns that a t statistic misses: one wild fork can hide a threefold one.
fn backstop(base: &Side, candidate: &Side, better: Direction, limit: Limit, is_tested: bool) -> Option<Note> {
    let cost = |value: f64| value.max(0.0).powf(better.sign());
    let allowed = 1.0 + limit.fraction;
    let best = candidate.fork_means().map(cost).fold(f64::INFINITY, f64::min);
    let worst = base.fork_means().map(cost).fold(0.0, f64::max);
    if base.iterations.len().min(candidate.iterations.len()) >= 3 && best > 1.5 * allowed * worst {
        let message = format!(
            "its best fork costs more than {:.2} times the base's worst, whatever the test says",
            1.5 * allowed
        );
        return Some(Note::new(NoteCode::BackstopForks, message));
    }
    let is_gross = !is_tested
        && !base.approximate
        && !candidate.approximate
        && cost(candidate.score?) > 2.0 * allowed * cost(base.score?);
    is_gross.then(|| {
        Note::new(
            NoteCode::BackstopRatio,
            format!("it could not be tested, but costs more than {:.2} times the base", 2.0 * allowed),
        )
    })
}

pub(super) fn is_failing(verdict: Verdict, options: &Options) -> bool {
    let condition = match verdict {
        Verdict::Regressed => return true,
        Verdict::Failed => FailOn::Failed,
        Verdict::Missing => FailOn::Missing,
        Verdict::Suspect => FailOn::Suspect,
        Verdict::Inconclusive => FailOn::Inconclusive,
        Verdict::Untested => FailOn::Untested,
        Verdict::Improved | Verdict::Added | Verdict::Ok => return false,
    };
    options.fail_on.contains(&condition)
}

fn prospect(row: &Comparison, evidence: &Evidence) -> Prospect {
    let [null, limit] =
        if evidence.is_ratio { [row.limit.null(), row.limit.fraction.ln_1p()] } else { [0.0; 2] };
    Prospect { estimate: evidence.estimate, forks: row.forks().max(1), null, limit }
}

/// The geometric mean of each variant's tested scores. A whole suite can slow down by less than any
/// one row can show.
pub(super) fn overall(drafts: &[Draft], variants: &[Arc<str>], options: &Options) -> Vec<Overall> {
    let mut estimates: foldhash::HashMap<&str, (Limit, Vec<Estimate>)> = foldhash::HashMap::default();
    for Draft { row, evidence, .. } in
        drafts.iter().filter(|draft| &*draft.row.metric == SCORE && draft.row.limit.rule.is_none())
    {
        if let Some(evidence) = evidence.filter(|evidence| evidence.is_ratio && !is_early(row, options)) {
            estimates.entry(&row.variant).or_insert((row.limit, Vec::new())).1.push(evidence.estimate);
        }
    }
    let of_variant = |variant: &Arc<str>| {
        let (limit, estimates) = estimates.get(&**variant)?;
        let (mean, bound) = (Estimate::average(estimates)?, limit.fraction.ln_1p());
        let verdict = match mean.interval(options.alpha) {
            (low, _) if low > bound => Verdict::Regressed,
            (_, high) if high < -bound && !limit.is_budget => Verdict::Improved,
            (_, high) if high <= bound => Verdict::Ok,
            _ => Verdict::Inconclusive,
        };
        let overhead = evidence::interval(mean, true, options.alpha);
        Some(Overall { variant: variant.clone(), rows: estimates.len(), overhead, limit: *limit, verdict })
    };
    variants.iter().filter_map(of_variant).collect()
}
