//! Which rows only short forks have vouched for, in words.

use super::{agreeing, headline};
use crate::compare::Report;
use crate::model::words::counted;

/// How many rows were cleared by a screen, and what that could hide. The table marks each.
pub(in crate::report) fn screen_sentence(report: &Report) -> Option<String> {
    let screened = report.comparisons.iter().filter(|row| row.has_only_short_forks());
    let cleared = screened.filter(|row| row.overhead.or(row.difference).is_some() && !row.undecided).count();
    (cleared > 0).then(|| {
        format!(
            "{} {} cleared by short forks, which can miss a slowdown just over the limit, a rare stall, or a fault that \
             takes seconds to build up. Use --lengths own to look for those.",
            counted(cleared, headline::noun(report)),
            agreeing(cleared, "was", "were")
        )
    })
}
