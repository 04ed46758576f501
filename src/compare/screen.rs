//! Judges a row that has only the short forks of a screen.
//!
//! Many short forks tell more than a few long ones in the same time, but each may be some way from its final
//! speed. So they clear a row or raise a doubt, and only fresh long forks can call a regression. The screen
//! spends none of α. `docs/screening.md` has the rule, and how well it does.

use super::evidence::Evidence;
use super::row::Comparison;
use super::values::Verdict;
use super::verdict::is_failing;
use crate::model::{Note, NoteCode, Stage, StoppingRule};
use crate::policy::{Limit, Options};
use crate::stats::Estimate;

/// An estimate above this share of the limit is in doubt, since a JVM that is still cold dilutes a slowdown.
const DOUBTFUL_ABOVE: f64 = 0.7;

/// A row is cleared once it is so many standard errors below this many times the limit.
const ERRORS_TO_CLEAR: f64 = 1.5;
const CLEARED_BELOW: f64 = 1.4;

/// A doubtful estimate is confirmed once it is this many standard errors above zero.
const ERRORS_TO_GO_ON: f64 = 3.0;

/// What the screen makes of a row. Of two estimates, the later in this order holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Fine,
    /// The screen has had all its rounds, and the row is neither cleared nor in doubt.
    Unclear,
    Open,
    GoesOn,
}

/// Gives a verdict to a row that has both its samples. `tested` is the one that long forks would have got.
pub(super) fn decide(
    row: &mut Comparison,
    tested: Verdict,
    evidence: Option<&Evidence>,
    max_forks: usize,
    options: &Options,
) {
    let is_over = row.forks() >= Stage::Screen.most_rounds(max_forks);
    let is_surely_fine = matches!(tested, Verdict::Ok | Verdict::Improved);
    let mut finding = match evidence.filter(|evidence| evidence.contrast.is_ratio) {
        _ if row.forks() < StoppingRule::FIRST_LOOK => Finding::Open,
        Some(evidence) if !row.is_within_a_byte() => {
            let estimates = evidence.contrast.estimates();
            estimates.map(|estimate| of_estimate(estimate, row.limit, is_over)).fold(Finding::Fine, Ord::max)
        }
        _ if is_surely_fine => Finding::Fine,
        _ => Finding::GoesOn,
    };
    // A row is never cleared into a verdict that fails the gate.
    if finding < Finding::Open && !is_surely_fine && is_failing(Verdict::Inconclusive, options) {
        finding = if is_over { Finding::GoesOn } else { Finding::Open };
    }
    row.undecided = finding >= Finding::Open;
    row.needs_confirming = finding == Finding::GoesOn;
    row.verdict = match finding {
        Finding::Fine if is_surely_fine => tested,
        Finding::Fine if !row.ran_other_benchmarks() => Verdict::Cleared,
        Finding::GoesOn => Verdict::Suspect,
        Finding::Open if tested <= Verdict::Suspect => Verdict::Suspect,
        _ => Verdict::Inconclusive,
    };
    // Within half a second a trend is the machine's, and the advice to warm up for longer would not apply.
    row.notes.retain(|note| note.kind() != NoteCode::Trending);
    if row.verdict == Verdict::Suspect {
        let message = "it looks worse in short forks, and long ones have yet to confirm that";
        row.notes.push(Note::new(NoteCode::SuspectScreened, message));
    }
}

fn of_estimate(log_ratio: Estimate, limit: Limit, is_over: bool) -> Finding {
    let [doubtful_above, cleared_below] =
        [DOUBTFUL_ABOVE, CLEARED_BELOW].map(|times| (times * limit.fraction).ln_1p());
    if log_ratio.value > doubtful_above {
        let is_clear = log_ratio.value > ERRORS_TO_GO_ON * log_ratio.se;
        if is_clear || is_over { Finding::GoesOn } else { Finding::Open }
    } else if log_ratio.value + ERRORS_TO_CLEAR * log_ratio.se <= cleared_below {
        Finding::Fine
    } else if is_over {
        Finding::Unclear
    } else {
        Finding::Open
    }
}
