//! What a run left out because it runs none of the change, in words.

use super::agreeing;
use crate::compare::{Comparison, Report, Verdict};
use crate::model::Selection;
use crate::model::words::counted;

/// How many changed methods and classes are named.
const MOST_NAMED: usize = 10;

/// The headline's clause where nothing needed comparing.
pub(super) fn nothing_affected(report: &Report) -> Option<String> {
    let Selection { changes, selected, .. } =
        report.selection.as_ref().filter(|_| report.is_nothing_affected())?;
    let which = if *selected == 0 { "" } else { " that could be compared" };
    Some(match changes.count() {
        0 => "no class changed".to_owned(),
        _ => format!("no benchmark{which} runs the {changes} that changed"),
    })
}

/// How many cases were measured and how many were left out, if any was.
pub(in crate::report) fn selection_sentence(report: &Report) -> Option<String> {
    let Selection { changes, selected, unaffected } = report.selection.as_ref()?;
    let (left_out, all) = (unaffected.len(), counted(selected + unaffected.len(), "benchmark"));
    let measured = format!("{selected} of {all} {} measured", agreeing(*selected, "was", "were"));
    let why = match changes.count() {
        0 => "the sides have the same code".to_owned(),
        _ => format!("{} none of the changed code", agreeing(left_out, "it runs", "they run")),
    };
    let uncovered = match report.is_nothing_affected() && changes.count() > 0 {
        true => format!(" So this says nothing of the speed of {}.", changes.names(MOST_NAMED)),
        false => String::new(),
    };
    let were = agreeing(left_out, "was", "were");
    (left_out > 0).then(|| format!("{measured}, and {left_out} {were} left out because {why}.{uncovered}"))
}

/// Names the change that a row which got worse ran into.
pub(super) fn reached_sentence(row: &Comparison) -> Option<String> {
    let name =
        row.reached.as_ref().filter(|_| matches!(row.verdict, Verdict::Regressed | Verdict::Suspect))?;
    Some(format!("It runs {name}, which changed."))
}
