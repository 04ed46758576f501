//! One row in words: which benchmark, how much slower, and from what to what.

use super::{as_sentence, cause, selection};
use crate::compare::{AllocationChange, Basis, Comparison, Overall, Sample, Verdict};
use crate::model::words::counted;
use crate::model::{NoteCode, Unit};
use crate::report::change::Measure;
use crate::report::figures;
use crate::report::scale::Scale;
use crate::report::table::{self, ComparisonTable};
use std::sync::Arc;

/// `ingest (size=200) is 36% slower: 595.12 -> 810.40 us/op (likely between 29% and 43%).`
pub(in crate::report) fn row_sentence(table: &ComparisonTable<'_>, row: &Comparison) -> String {
    let (name, baseline, variant) = (table.name(row), &table.report.baseline, &row.variant);
    match row.verdict {
        Verdict::Failed => format!("{name} crashed, so it could not be compared."),
        Verdict::Missing => {
            let side = match (&row.base, &row.candidate) {
                (_, None) => variant,
                (None, _) => baseline,
                _ => "the earlier input",
            };
            format!("{name} is missing: {side} has no result for it.")
        }
        Verdict::Added if row.base.is_some() => {
            format!("{name} is new: the earlier input has no result for it.")
        }
        Verdict::Added => format!("{name} is new: {baseline} has no result for it."),
        _ if is_about_allocation(row) => {
            format!("{name} {}.", row.allocation.map(allocation_in_words).unwrap_or_default())
        }
        _ if row.base.is_none() => {
            let scale = Scale::of(row);
            format!("{name} is {} {}.", scale.score(row.candidate.as_deref()), scale.unit())
        }
        _ => {
            let interval = row.overhead.filter(|_| !row.is_within_a_byte());
            let scores =
                if scores_tell_otherwise(row) { String::new() } else { format!(": {}", scores(row)) };
            let likely = interval.map(|interval| measure(row).likely(interval)).unwrap_or_default();
            format!("{name} {}{scores}{likely}.{}", claim(table, row), on_limit(row))
        }
    }
}

/// Whether the only news of this row is what it allocates.
fn is_about_allocation(row: &Comparison) -> bool {
    let has_other_news = row.fails || row.undecided || row.stops_pass || table::is_untested_and_worse(row);
    row.allocation.is_some() && row.verdict > Verdict::Improved && !has_other_news
}

/// `allocates 32% more: 1000 -> 1320 B/op`
fn allocation_in_words(AllocationChange { base, candidate, overhead }: AllocationChange) -> String {
    let change = match overhead {
        Some(overhead) => Measure::Amount.change(overhead.estimate),
        None => Measure::Amount.word(candidate <= base).to_owned(),
    };
    let unit = Unit::parse("B/op");
    let scale = Scale::fitting(Some(&unit), [base, candidate]);
    let [base, candidate] = [base, candidate].map(|bytes| scale.number(bytes.round(), 1.0));
    format!("allocates {change}: {base} -> {candidate} {}", scale.unit())
}

/// What can be said of a row that has both its sides.
fn claim(table: &ComparisonTable<'_>, row: &Comparison) -> String {
    let change = change(table, row);
    let (is, may) = if row.earlier.is_some() { ("has", "may have") } else { ("is", "may be") };
    match row.verdict {
        _ if table::is_only_shown(row) => "is only shown".to_owned(),
        _ if row.is_within_a_byte() => "is unchanged to within 1 B/op".to_owned(),
        Verdict::Regressed if measure(row) == Measure::Throughput && row.candidate_score() == Some(0.0) => {
            "completes no operations at all".to_owned()
        }
        Verdict::Regressed | Verdict::Improved if row.basis == Basis::Typical => {
            format!("{is} typically {change}")
        }
        Verdict::Regressed | Verdict::Improved => format!("{is} {change}"),
        Verdict::Suspect => format!("{may} {change}"),
        _ if row.stops_pass && row.candidate_score() == Some(0.0) && row.overhead.is_none() => {
            "takes no time, which no working benchmark does".to_owned()
        }
        _ if table::is_untested_and_worse(row) => format!("{may} {change}, but could not be tested"),
        _ if row.stops_pass => format!("{may} {change}"),
        _ if row.ran_other_benchmarks() => "cannot be vouched for".to_owned(),
        _ if row.undecided => "is not settled yet".to_owned(),
        Verdict::Ok => format!("is within the {}", figures::limit(row.limit)),
        Verdict::Untested => "could not be tested".to_owned(),
        Verdict::Cleared => "is probably fine".to_owned(),
        _ => "is too noisy to tell".to_owned(),
    }
}

/// What a row's overhead is a change of.
fn measure(row: &Comparison) -> Measure {
    if row.earlier.is_some() { Measure::Amount } else { Measure::of_row(row) }
}

/// `36% slower`, or only `slower` where there is no percentage.
fn change(table: &ComparisonTable<'_>, row: &Comparison) -> String {
    let measure = measure(row);
    let (change, than) = match row.overhead {
        Some(overhead) => (measure.change(overhead.estimate), measure.than(overhead.estimate)),
        None => (measure.word(row.verdict == Verdict::Improved).to_owned(), "than"),
    };
    if row.earlier.is_some() {
        format!("{change} overhead {than} earlier")
    } else if table.has_variants() {
        format!("{change} {than} {}", table.report.baseline)
    } else {
        change
    }
}

/// A typical overhead leaves out the stalls and the noise that the two scores have in them. They illustrate it
/// only if they differ by as much as its interval allows.
fn scores_tell_otherwise(row: &Comparison) -> bool {
    let (Some(base), Some(candidate), Some(better)) = (row.base_score(), row.candidate_score(), row.better)
    else {
        return false;
    };
    let of_scores = (candidate / base).powf(better.sign()) - 1.0;
    let ends = row.overhead.and_then(|overhead| overhead.low.zip(overhead.high));
    row.basis == Basis::Typical && ends.is_some_and(|(low, high)| !(low..=high).contains(&of_scores))
}

fn scores(row: &Comparison) -> String {
    let scale = Scale::of(row);
    let now = from_to(scale, [&row.base, &row.candidate]);
    match &row.earlier {
        None => format!("{now} {}", scale.unit()),
        Some(earlier) => {
            format!(
                "{now} {} now, and {} earlier",
                scale.unit(),
                from_to(scale, [&earlier.base, &earlier.candidate])
            )
        }
    }
}

fn from_to(scale: Scale<'_>, sides: [&Option<Arc<Sample>>; 2]) -> String {
    sides.map(|side| scale.score(side.as_deref())).join(" -> ")
}

/// Why the row fails or nearly does, where the usual threshold is not the reason.
fn on_limit(row: &Comparison) -> String {
    let has_limit_of_its_own = row.limit.is_budget || row.limit.rule.is_some();
    if row.fails && row.verdict != Verdict::Regressed {
        " That fails the gate, by --fail-on.".to_owned()
    } else if has_limit_of_its_own && row.verdict <= Verdict::Suspect {
        format!(" Its limit is the {}.", figures::limit(row.limit))
    } else {
        String::new()
    }
}

/// Whether a note explains its row's verdict, and so stands with the row and not among the notes.
pub(super) fn is_reason(code: NoteCode) -> bool {
    matches!(
        code,
        NoteCode::Failed
            | NoteCode::OtherBenchmark
            | NoteCode::BackstopForks
            | NoteCode::BackstopRatio
            | NoteCode::BackstopZero
    )
}

/// The sentences that go with a row: why it fails, where its time went, and what it allocates.
pub(in crate::report) fn row_details(row: &Comparison) -> Vec<String> {
    let reasons = row.notes.iter().filter(|note| is_reason(note.kind()));
    let mut details: Vec<String> = reasons.map(|note| as_sentence(note.message())).collect();
    details.extend(odd_fork_sentence(row));
    details.extend(selection::reached_sentence(row));
    details.extend(cause::sentences(row));
    if let Some(allocation) = row.allocation.filter(|_| !is_about_allocation(row)) {
        let also = if row.verdict <= Verdict::Suspect && table::allocates_more(row) { "also " } else { "" };
        details.push(format!("It {also}{}.", allocation_in_words(allocation)));
    }
    details
}

/// Says so where one fork makes much of a figure that a finding gives.
fn odd_fork_sentence(row: &Comparison) -> Option<String> {
    let is_told = row.fails || row.stops_pass || row.verdict <= Verdict::Improved;
    let odd = is_told.then(|| row.odd_fork())??;
    let side = if odd.is_of_base { "the base" } else { &row.variant };
    let scale = Scale::of(row);
    let [score, low, high] = [odd.score, odd.others[0], odd.others[1]].map(|fork| scale.number(fork, 0.0));
    let others = if low == high { low } else { format!("{low} to {high}") };
    Some(format!(
        "One odd fork of {side} inflates this figure: it scored {score} {}, and the others {others}. Without it, the \
         figure would be {}.",
        scale.unit(),
        Measure::of_row(row).change(odd.overhead_without)
    ))
}

pub(in crate::report) fn overall_sentence(table: &ComparisonTable<'_>, overall: &Overall) -> String {
    let estimate = overall.overhead.estimate;
    let measure = if table.report.settings.against { Measure::Amount } else { Measure::Time };
    let claim = match measure {
        Measure::Amount => {
            format!("has {} overhead {} earlier", measure.change(estimate), measure.than(estimate))
        }
        _ => format!("is {}", measure.change_from(estimate, &table.report.baseline)),
    };
    let verdict = match overall.verdict {
        Verdict::Regressed => format!(" That is over the {}.", figures::limit(overall.limit)),
        _ => String::new(),
    };
    format!(
        "On average over {}, {} {claim}{}.{verdict}",
        counted(
            overall.rows,
            if table.report.unaffected().is_empty() { "benchmark" } else { "measured benchmark" }
        ),
        overall.variant,
        measure.likely(overall.overhead)
    )
}
