//! Applies a run's [`StoppingRule`] to one row: may it be called yet, and does it need more rounds?
//!
//! The answers depend on the row's own rounds alone. So the scheduler, which asks after every round,
//! and the final report, which asks once, always agree.
//!
//! Each round gives the logarithm of a ratio. After k rounds, m is their mean and s² their variance, and
//! se = √((k − 1)s² + τ²) / k with k degrees of freedom. That counts the usual noise τ as one more round, so
//! two rounds that happen to agree prove little. With M measured rows, at most K rounds and the limit θ, a row is:
//!
//! - called a regression where its overhead is above θ and the one-sided p is below (α/M)(g(k) − g(k − 1)),
//!   with g(k) = 0.9(k/K)² and g(1) = 0;
//! - cleared where its overhead is at most θ, m + 2·se ≤ ln(1 + 2θ), and its interval ends below 10θ;
//! - called a gain where its interval at the level α/10M lies wholly beyond the threshold.
//!
//! Where a round gives two ratios, each gets half of a look's share, and the report shows the graver.
//! `--time-limit` may allow every case only H rounds, which is settled from the clock before the first look.
//! Then g(k) = 0.6(k/H)², and the rounds from H to K share another 30% of α evenly. Each time that
//! `--max-forks` is raised, the new rounds share half of what is left of α.
//!
//! The overall overhead is tested once, outside these shares, on the ratios of the means. Stopping a row
//! when it looks good flatters that mean, so it is only `improved` where some row is too.

use super::evidence::Evidence;
use super::row::Comparison;
use super::values::Verdict;
use crate::model::{NoteCode, StoppingRule};
use crate::policy::{Limit, TestKind};
use crate::stats::{self, Estimate};

/// A row that is within its limit is cleared once it is unlikely to be above this many times the limit.
const CLEARED_BELOW: f64 = 2.0;

/// No row is cleared while its 95% interval reaches above this many times the limit.
const HIGHEST_INTERVAL: f64 = 10.0;

/// A row that only the backstop on forks calls is measured on to this many rounds. Three forks of a
/// benchmark that settles at two levels lie apart by chance about as often as the test itself errs.
const ROUNDS_TO_CONFIRM_A_BACKSTOP: usize = 4;

/// A row that looks better gets up to this many rounds in which to prove it.
const ROUNDS_TO_PROVE_A_GAIN: usize = 6;

/// The share of a row's significance level that each look may spend on calling a gain.
const SHARE_FOR_A_GAIN: f64 = 0.1;

/// Scales the deciding p so that it is below α exactly where the rule calls a regression. Only a change
/// for the worse is an alarm, so the α that the looks share is spent on one tail.
pub(super) fn adjust_for_looks(evidence: &mut Evidence, rounds: usize, rule: &StoppingRule, kind: TestKind) {
    let rounds = rounds.min(rule.max_forks);
    let share = stats::quadratic_share(rounds, rule.rounds_in_time, &rule.limits());
    let tests = rule.comparisons * evidence.contrast.estimates().count();
    let test = evidence.pooled.as_mut().filter(|_| kind == TestKind::Pooled).unwrap_or(&mut evidence.welch);
    test.p_adjusted =
        if share > 0.0 { (test.p / 2.0 * tests as f64 / share).clamp(test.p, 1.0) } else { 1.0 };
}

/// Whether a row has improved by more than `allowed`. The early looks have too little of α to call a gain,
/// and a gain is no alarm. So every interval, widened for the rows and the looks, must lie beyond the
/// threshold instead.
pub(super) fn is_surely_better(evidence: &Evidence, allowed: f64, rule: &StoppingRule, alpha: f64) -> bool {
    let level = SHARE_FOR_A_GAIN * alpha / rule.comparisons as f64;
    evidence.contrast.estimates().all(|estimate| estimate.interval(level).1 < -allowed.ln_1p())
}

/// Whether the run would go on measuring for the sake of this row.
pub(super) fn needs_more_rounds(row: &Comparison, evidence: Option<&Evidence>, rule: &StoppingRule) -> bool {
    let rounds = row.forks();
    match (row.verdict, evidence) {
        (Verdict::Failed | Verdict::Missing | Verdict::Added, ..) => false,
        // A row that only shows one side has no rounds to wait for.
        _ if row.base.is_none() => false,
        _ if rounds < StoppingRule::FIRST_LOOK => true,
        // With one iteration a fork, only the third round brings enough of them for a test.
        (Verdict::Untested, ..) => row.better.is_some() && rounds < StoppingRule::FEWEST_FORKS,
        // A row is never cleared into a verdict that fails the gate.
        (Verdict::Suspect | Verdict::Inconclusive, ..) if row.fails => true,
        (Verdict::Regressed, _) => {
            rounds < ROUNDS_TO_CONFIRM_A_BACKSTOP.min(rule.max_forks)
                && row.notes.iter().any(|note| note.kind() == NoteCode::BackstopForks)
        }
        (verdict, Some(evidence)) => !row.is_within_a_byte() && is_open(verdict, evidence, row.limit, rounds),
        _ => false,
    }
}

/// Whether this evidence has neither been called nor cleared.
pub(super) fn is_open(verdict: Verdict, evidence: &Evidence, limit: Limit, rounds: usize) -> bool {
    let estimates = || evidence.contrast.estimates();
    let may_be_a_gain =
        !limit.is_budget && estimates().all(|estimate| reach(estimate) < -limit.fraction.ln_1p());
    match verdict {
        Verdict::Regressed | Verdict::Improved => false,
        _ if may_be_a_gain && rounds < ROUNDS_TO_PROVE_A_GAIN => true,
        Verdict::Ok => false,
        _ => !evidence.contrast.is_ratio || !estimates().all(|estimate| is_cleared(estimate, limit)),
    }
}

fn is_cleared(log_ratio: Estimate, limit: Limit) -> bool {
    let [allowed, cleared_below, highest] =
        [1.0, CLEARED_BELOW, HIGHEST_INTERVAL].map(|times| (times * limit.fraction).ln_1p());
    let is_within_limit = log_ratio.value <= allowed && reach(log_ratio) <= cleared_below;
    is_within_limit && log_ratio.interval(0.05).1 <= highest
}

/// The most that the true value is likely to be.
fn reach(estimate: Estimate) -> f64 {
    estimate.value + 2.0 * estimate.se
}
