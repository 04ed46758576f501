//! Whether an overhead grows from one JDK to the next, or with the number of threads, in words.

use super::agreeing;
use crate::compare::{Across, Growth, Verdict};
use crate::group::group_by;
use crate::model::words::counted;
use crate::report::change::Measure;
use crate::report::labels::Facet;
use crate::report::table::ComparisonTable;
use crate::report::{figures, matrix};

/// What an overhead does, from the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::report) enum Trend {
    Grows,
    MayGrow,
    /// By less than the threshold.
    GrowsALittle,
    Shrinks,
    Unclear,
    Flat,
}

impl Trend {
    pub fn of(growth: &Growth) -> Self {
        let is_above_zero = growth.growth.low > Some(0.0);
        match growth.verdict {
            Verdict::Regressed => Self::Grows,
            Verdict::Suspect => Self::MayGrow,
            Verdict::Improved => Self::Shrinks,
            Verdict::Ok if is_above_zero => Self::GrowsALittle,
            Verdict::Ok => Self::Flat,
            _ if is_above_zero => Self::MayGrow,
            _ => Self::Unclear,
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Grows => "grows",
            Self::MayGrow => "may grow",
            Self::GrowsALittle => "grows a little",
            Self::Shrinks => "shrinks",
            Self::Unclear => "does not clearly change",
            Self::Flat => "does not grow",
        }
    }
}

/// The name of the rows that a growth links, without the facet in which they differ.
pub(in crate::report) fn name_of_growth<'r>(table: &ComparisonTable<'r>, growth: &'r Growth) -> String {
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

pub(in crate::report) fn growth_sentence<'r>(table: &ComparisonTable<'r>, growth: &'r Growth) -> String {
    let verb = Trend::of(growth).verb();
    let (name, span) = (name_of_growth(table, growth), span_of_growth(growth));
    let change = Measure::Amount.change(growth.growth.estimate) + &Measure::Amount.likely(growth.growth);
    match overheads_of_growth(growth) {
        Some(overheads) => format!(
            "The overhead of {name} {verb} {span}: {overheads}. Relative to {}, it costs {change}.",
            table.report.baseline
        ),
        None => format!("The memory of {name} {verb} {span}: it takes {change}."),
    }
}

/// One sentence for the growth between JDKs and one for that with threads, where the report has them.
pub(in crate::report) fn growth_summary(table: &ComparisonTable<'_>) -> Vec<String> {
    let openings = [(Across::Jdk, "From one JDK to the next"), (Across::Threads, "With more threads")];
    openings
        .into_iter()
        .filter_map(|(across, opening)| summary(&table.report.growth, across, opening))
        .collect()
}

/// Each series counts as one case, with the gravest of its trends.
fn summary(all: &[Growth], across: Across, opening: &str) -> Option<String> {
    let series = group_by(all.iter().filter(|growth| growth.across == across), |growth| growth.series);
    let trends: Vec<Trend> =
        series.values().filter_map(|links| links.iter().map(|growth| Trend::of(growth)).min()).collect();
    if trends.is_empty() {
        return None;
    }
    let count = |wanted: Trend| trends.iter().filter(|&&trend| trend == wanted).count();
    let growing = if count(Trend::Grows) == 0 { "none".to_owned() } else { count(Trend::Grows).to_string() };
    let mut sentence =
        format!("{opening}, the overhead clearly grows in {growing} of {}", counted(trends.len(), "case"));
    for trend in [Trend::MayGrow, Trend::GrowsALittle, Trend::Shrinks] {
        sentence.extend((count(trend) > 0).then(|| format!(", and {} in {}", trend.verb(), count(trend))));
    }
    let unclear = count(Trend::Unclear);
    sentence.extend(
        (unclear > 0).then(|| format!("; {unclear} {} too noisy to tell", agreeing(unclear, "is", "are"))),
    );
    Some(sentence + ".")
}
