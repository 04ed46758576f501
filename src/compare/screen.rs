//! Judges a row that has only the short forks of a screen.
//!
//! Many short forks tell more than a few long ones in the same time, but each may be some way from its final
//! speed. So they clear a row or raise a doubt, and only fresh long forks can call a regression. The screen
//! spends none of α. `docs/screening.md` says how well it does.
//!
//! With m, se and θ as in [`stopping`](super::stopping), the screen decides from its second round on. A row:
//!
//! - is cleared where no estimate is above 0.7θ, and the typical one has m + 1.5·se ≤ ln(1 + 2θ);
//! - goes on to be confirmed where an estimate is above 0.7θ with m > 2.5·se, or where it has no ratio to
//!   judge by and is not `ok`;
//! - after 10 rounds goes on where such an estimate has m > 1.3·se, and is otherwise `inconclusive`.
//!
//! Confirming forks are judged by the stopping rule with H = 8, and M counts only the rows that were not cleared.

use super::evidence::{Contrast, Evidence};
use super::row::Comparison;
use super::values::Verdict;
use super::verdict::is_failing;
use crate::model::{Note, NoteCode, Stage, StoppingRule};
use crate::policy::{Limit, Options};

/// An estimate above this share of the limit is in doubt, since a JVM that is still cold dilutes a slowdown.
const DOUBTFUL_ABOVE: f64 = 0.7;

/// A row is cleared once it is so many standard errors below this many times the limit.
const ERRORS_TO_CLEAR: f64 = 1.5;
const CLEARED_BELOW: f64 = 2.0;

/// A doubtful estimate is confirmed once it is this many standard errors above zero. Fewer do after the screen's last
/// round, but a row that is merely noisy would take many long forks and still not be called.
const ERRORS_TO_GO_ON: f64 = 2.5;
const ERRORS_TO_GO_ON_AT_THE_END: f64 = 1.3;

/// What the screen makes of a row, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Fine,
    /// The screen has had all its rounds, and the row is neither cleared nor sent on.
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
        Some(evidence) if !row.is_within_a_byte() => of_contrast(evidence.contrast, row.limit, is_over),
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

/// Either estimate can raise a doubt. Only the typical one must be precise for a row to be cleared, since a single
/// collection or compilation scatters the mean of so short a fork.
fn of_contrast(contrast: Contrast, limit: Limit, is_over: bool) -> Finding {
    let [doubtful_above, cleared_below] =
        [DOUBTFUL_ABOVE, CLEARED_BELOW].map(|times| (times * limit.fraction).ln_1p());
    let doubtful = Vec::from_iter(contrast.estimates().filter(|estimate| estimate.value > doubtful_above));
    let errors_to_go_on = if is_over { ERRORS_TO_GO_ON_AT_THE_END } else { ERRORS_TO_GO_ON };
    let typical = contrast.typical.unwrap_or(contrast.of_means);
    if doubtful.iter().any(|estimate| estimate.value > errors_to_go_on * estimate.se) {
        Finding::GoesOn
    } else if doubtful.is_empty() && typical.value + ERRORS_TO_CLEAR * typical.se <= cleared_below {
        Finding::Fine
    } else if is_over {
        Finding::Unclear
    } else {
        Finding::Open
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Estimate;

    /// Each estimate is a log ratio and its standard error. The limit is 5%.
    fn findings(of_means: (f64, f64), typical: (f64, f64)) -> [Finding; 2] {
        let [of_means, typical] = [of_means, typical].map(|(value, se)| Estimate { value, se, df: 4.0 });
        let contrast = Contrast { of_means, typical: Some(typical), is_ratio: true };
        [false, true].map(|is_over| {
            of_contrast(contrast, Limit { fraction: 0.05, is_budget: false, rule: None }, is_over)
        })
    }

    #[test]
    fn either_estimate_raises_a_doubt_and_the_typical_one_clears() {
        use Finding::*;
        // ln(1.035) is 0.0344, and ln(1.1) is 0.0953.
        assert_eq!(findings((0.03, 0.5), (0.03, 0.04)), [Fine, Fine]);
        assert_eq!(findings((0.03, 0.01), (0.03, 0.05)), [Open, Unclear]);
        assert_eq!(findings((0.2, 0.07), (0.0, 0.01)), [GoesOn, GoesOn]);
        assert_eq!(findings((0.0, 0.01), (0.2, 0.1)), [Open, GoesOn]);
        assert_eq!(findings((0.2, 0.16), (0.0, 0.01)), [Open, Unclear]);
    }
}
