//! Whether an overhead grows from one JDK to the next, or with the number of threads, in words.

use super::agreeing;
use super::finding::likely;
use crate::compare::{Across, Growth, Verdict};
use crate::model::words::counted;
use crate::report::labels::Facet;
use crate::report::table::Table;
use crate::report::{figures, matrix};

/// The name of the rows that a growth links, without the facet in which they differ.
pub(in crate::report) fn name_of_growth<'r>(table: &Table<'r>, growth: &'r Growth) -> String {
    let differing = matrix::facet_of_threads(table, growth).unwrap_or(Facet::Condition);
    let variant = table.has_variants().then_some(&*growth.variant);
    table.labels.without(&[differing, Facet::Setup]).name(&growth.subject, &growth.metric, variant)
}

/// `from old to new`, or `from 1 to 4 threads`.
pub(in crate::report) fn span_of_growth(growth: &Growth) -> String {
    let unit = match growth.across {
        Across::Jdk => "",
        Across::Threads if growth.to == "1" => " thread",
        Across::Threads => " threads",
    };
    format!("from {} to {}{unit}", growth.from, growth.to)
}

/// `+50% -> +80%`. NMT's own memory is compared as it is, and so has none.
pub(in crate::report) fn overheads_of_growth(growth: &Growth) -> Option<String> {
    let [before, after] = growth.overheads.map(|overhead| Some(figures::round_percent(overhead?.estimate)));
    Some(format!("{} -> {}", before?, after?))
}

pub(in crate::report) fn growth_sentence<'r>(table: &Table<'r>, growth: &'r Growth) -> String {
    let verb = match growth.verdict {
        Verdict::Regressed => "grows",
        Verdict::Suspect => "may grow",
        Verdict::Improved => "shrinks",
        Verdict::Ok => "does not grow",
        _ => "does not clearly change",
    };
    let (name, span) = (name_of_growth(table, growth), span_of_growth(growth));
    let change =
        figures::worse_or_better(growth.growth.estimate, "more", "less") + &likely(Some(growth.growth));
    match overheads_of_growth(growth) {
        Some(overheads) => format!(
            "The overhead of {name} {verb} {span}: {overheads}. Relative to {}, it costs {change}.",
            table.report.baseline
        ),
        None => format!("The memory of {name} {verb} {span}: it takes {change}."),
    }
}

/// One sentence for the growth between JDKs and one for that with threads, where the report has them.
pub(in crate::report) fn growth_summary(table: &Table<'_>) -> Vec<String> {
    let openings = [(Across::Jdk, "From one JDK to the next"), (Across::Threads, "With more threads")];
    openings
        .into_iter()
        .filter_map(|(across, opening)| summary(&table.report.growth, across, opening))
        .collect()
}

fn summary(all: &[Growth], across: Across, opening: &str) -> Option<String> {
    let verdicts: Vec<Verdict> =
        all.iter().filter(|growth| growth.across == across).map(|growth| growth.verdict).collect();
    if verdicts.is_empty() {
        return None;
    }
    let [growing, suspect, shrinking, unclear] =
        [Verdict::Regressed, Verdict::Suspect, Verdict::Improved, Verdict::Inconclusive]
            .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
    let growing = if growing == 0 { "none".to_owned() } else { growing.to_string() };
    let mut sentence =
        format!("{opening}, the overhead clearly grows in {growing} of {}", counted(verdicts.len(), "case"));
    for (count, verb) in [(suspect, "may grow"), (shrinking, "shrinks")] {
        sentence.extend((count > 0).then(|| format!(", and {verb} in {count}")));
    }
    sentence.extend(
        (unclear > 0).then(|| format!("; {unclear} {} too noisy to tell", agreeing(unclear, "is", "are"))),
    );
    Some(sentence + ".")
}
