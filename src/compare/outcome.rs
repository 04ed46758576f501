//! Turns all the verdicts into that of the gate.
//!
//! There is one rule. Anything that fails the gate fails it. Otherwise the gate passes only where nothing
//! is in [`Doubt`], that is, where a pass would not rest on a guess.

use super::backstop;
use super::findings::{Doubt, Outcome, Report};
use super::row::Comparison;
use super::values::Verdict;
use super::verdict;
use crate::model::{Direction, NoteCode, StoppingRule};
use crate::policy::Options;

/// A row that looks this much worse does not pass merely because noise cannot be ruled out.
const GROSS_OVERHEAD: f64 = 0.5;

/// A time that was printed as zero may have been rounded. It is no longer believed where the base is this
/// many times the most that it can stand for.
const IMPLAUSIBLE_GAIN: f64 = 100.0;

impl Report {
    /// Sets the outcome from what the report holds.
    pub(super) fn conclude(&mut self, options: &Options) {
        for row in &mut self.comparisons {
            // Where long forks would fail the gate by --fail-on, short ones leave it without a verdict.
            let is_unconfirmed = row.needs_confirming
                || (row.has_only_short_forks() && row.undecided && verdict::is_failing(row.verdict, options));
            row.stops_pass = !row.fails
                && row.better.is_some()
                && (is_unconfirmed || looks_too_bad(row) || fell_to_no_time(row));
        }
        let has_failure = self.comparisons.iter().any(|row| row.fails)
            || self.overall.iter().any(|overall| overall.verdict == Verdict::Regressed)
            || self.growth.iter().any(|growth| growth.fails)
            || (!self.incidents.is_empty() && verdict::is_failing(Verdict::Failed, options));
        if has_failure {
            self.outcome = Outcome::Failed;
            return;
        }
        self.outcome = Outcome::Passed;
        for doubt in doubts(self) {
            self.add_doubt(doubt);
        }
    }

    pub(crate) fn is_nothing_tested(&self) -> bool {
        let first_look = if self.settings.sequential.is_some() { StoppingRule::FIRST_LOOK } else { 0 };
        !self.comparisons.iter().any(|row| row.welch.is_some() && row.forks() >= first_look)
    }

    /// Whether a run found that no case which both sides have runs any of the change.
    pub(crate) fn is_nothing_affected(&self) -> bool {
        !self.unaffected().is_empty() && self.had_nothing_to_compare()
    }

    /// Whether this is a shard to which no case fell that both sides have.
    pub(crate) fn is_idle_shard(&self) -> bool {
        self.notes.iter().any(|note| note.kind() == NoteCode::Shard) && self.had_nothing_to_compare()
    }

    fn had_nothing_to_compare(&self) -> bool {
        let is_one_sided = |row: &Comparison| matches!(row.verdict, Verdict::Added | Verdict::Missing);
        !self.unfinished && self.comparisons.iter().all(is_one_sided)
    }

    /// Takes back a pass. A failure stands, whatever is in doubt.
    pub(super) fn add_doubt(&mut self, doubt: Doubt) {
        if self.outcome != Outcome::Failed {
            self.outcome = Outcome::Undecided;
            self.doubts.push(doubt);
        }
    }
}

fn doubts(report: &Report) -> Vec<Doubt> {
    let rows = &report.comparisons;
    let checks = [
        (Doubt::Rows, rows.iter().any(|row| row.stops_pass)),
        (Doubt::Unfinished, report.unfinished),
        (Doubt::Unseen, rows.iter().any(|row| row.undecided && row.forks() < StoppingRule::FIRST_LOOK)),
        (Doubt::Unread, report.notes.iter().any(|note| note.kind() == NoteCode::Unread)),
        (
            Doubt::NothingTested,
            report.is_nothing_tested() && !report.is_nothing_affected() && !report.is_idle_shard(),
        ),
    ];
    checks.into_iter().filter_map(|(doubt, applies)| applies.then_some(doubt)).collect()
}

/// Whether a row that was not called a regression looks too much like one to pass.
fn looks_too_bad(row: &Comparison) -> bool {
    let gross = GROSS_OVERHEAD.max(row.limit.fraction);
    match (row.verdict, row.overhead, row.difference) {
        // Rounding must not take an overhead of exactly a half below the line.
        (Verdict::Untested, Some(overhead), _) => {
            overhead.estimate + 1e-9 >= GROSS_OVERHEAD && overhead.estimate > row.limit.fraction
        }
        (Verdict::Untested, None, _) => backstop::are_scores_apart(row, 1.0 + gross),
        // A run would have measured this row until it was settled, had it not met a limit.
        (Verdict::Suspect | Verdict::Inconclusive, Some(overhead), _) if row.undecided => {
            overhead.low > Some(row.limit.fraction)
        }
        (Verdict::Suspect | Verdict::Inconclusive, Some(overhead), _) => overhead.low > Some(gross),
        // From zero, any rise is more than every percentage.
        (Verdict::Suspect | Verdict::Inconclusive, None, Some(difference)) => difference.low > Some(0.0),
        _ => false,
    }
}

fn fell_to_no_time(row: &Comparison) -> bool {
    let (Some(base), Some(candidate)) = (&row.base, &row.candidate) else { return false };
    let highest = candidate.score_range().map_or(0.0, |[_, highest]| highest);
    row.better == Some(Direction::Lower)
        && candidate.unit.is_per_operation()
        && candidate.score == Some(0.0)
        && base.score > Some(IMPLAUSIBLE_GAIN * highest)
}
