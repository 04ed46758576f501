//! What a reader needs in order to trust a report: what was compared, how to read the table, what could
//! have been missed, and the notes.

use super::finding::is_reason;
use super::headline;
use crate::compare::{Basis, Comparison, Outcome, Report, Sample, Verdict};
use crate::group::{OrderedSet, group_by};
use crate::model::NoteCode;
use crate::model::words::{counted, listed};
use crate::report::table::{ComparisonTable, TYPICAL_MARK};
use crate::report::{change, figures};

/// How many JDKs are named, and how many of the things that all rows share.
const MOST_JDKS: usize = 4;
const MOST_SHARED: usize = 12;

/// A slowdown below this is not worth a figure.
const NEGLIGIBLE: f64 = 0.001;

/// What was compared with what, on which JDK, and with how many forks.
pub(in crate::report) fn about(table: &ComparisonTable<'_>) -> Vec<String> {
    let report = table.report;
    let mut compared = format!("This compares {}", table.title());
    let jdks: OrderedSet<&str> =
        report.environments.iter().filter_map(|environment| environment.jdk.as_deref()).collect();
    if !jdks.is_empty() {
        compared += &format!(", on JDK {}", listed(jdks, MOST_JDKS));
    }
    compared.extend(forks(report).map(|forks| format!(", with {forks}")));
    let mut sentences = vec![compared + "."];
    let commits = report.notes.iter().filter(|note| note.kind() == NoteCode::Commits);
    sentences.extend(commits.map(|note| format!("Commits: {}.", note.message())));
    let shared: Vec<&String> = table.labels.shared.iter().chain(&table.common_unit).collect();
    if !shared.is_empty() {
        sentences.push(format!("All rows: {}.", listed(shared, MOST_SHARED)));
    }
    sentences
}

fn samples(report: &Report) -> impl Iterator<Item = &Sample> {
    let compared = report.comparisons.iter().filter(|row| row.verdict != Verdict::Failed);
    compared.flat_map(|row| row.base.iter().chain(&row.candidate)).map(|sample| &**sample)
}

/// `5 forks a side`, or `2 to 12 forks a side`.
fn forks(report: &Report) -> Option<String> {
    let fewest = samples(report).map(|sample| sample.forks_used).min()?;
    let most = samples(report).map(|sample| sample.forks_used).max()?;
    let from = if fewest == most { String::new() } else { format!("{fewest} to ") };
    let assumed = if samples(report).any(|sample| sample.forks.is_none()) { " (assumed)" } else { "" };
    Some(format!("{from}{} a side{assumed}", counted(most as usize, "fork")))
}

/// How to read the table.
pub(in crate::report) fn legend(table: &ComparisonTable<'_>) -> Vec<String> {
    let (report, settings) = (table.report, &table.report.settings);
    let estimate = match settings.against {
        true => "The growth compares the cost relative to the base now with the same earlier",
        false => "The overhead is the extra cost of an operation",
    };
    let level = figures::setting(1.0 - settings.alpha);
    let mut sentences =
        vec![format!("{estimate}, so plus is worse. The likely range is its {level} interval.")];
    if report.comparisons.iter().any(|row| !row.limit.is_budget && row.limit.rule.is_none()) {
        sentences.push(format!(
            "Up to the threshold of {}, any change passes.",
            figures::setting(settings.threshold)
        ));
    }
    sentences.extend(on_basis(table));
    if samples(report).any(|sample| sample.geometric_mean.is_some()) {
        sentences.push("Each side's figure is the geometric mean of its forks.".to_owned());
    }
    for (verdict, meaning) in [
        (
            Verdict::Regressed,
            "A regressed row is worse than its limit, and noise does not explain the change.",
        ),
        (Verdict::Suspect, "A suspect row looks worse than its limit, but that could still be noise."),
        (Verdict::Inconclusive, "An inconclusive row is too noisy to rule out a regression."),
        (Verdict::Cleared, "A cleared row looked fine, so it was measured no further."),
    ] {
        if report.comparisons.iter().any(|row| row.verdict == verdict) {
            sentences.push(meaning.to_owned());
        }
    }
    sentences.push("The CSV and JSON reports have each row's p-value.".to_owned());
    sentences
}

fn on_basis(table: &ComparisonTable<'_>) -> Option<String> {
    let has_typical = table.report.comparisons.iter().any(|row| row.basis == Basis::Typical);
    let which = match table.has_both_bases {
        true => format!("An overhead marked {TYPICAL_MARK}"),
        false => "Each overhead".to_owned(),
    };
    has_typical.then(|| {
        format!(
            "{which} is the typical one (the median) of many short turns that the sides took one after the other, \
             so it need not equal the ratio of the two sides' figures."
        )
    })
}

/// How large a regression a pass may hide.
pub(super) fn blind_spot(table: &ComparisonTable<'_>) -> Option<String> {
    let report = table.report;
    let spot = report.blind_spot.filter(|_| report.outcome == Outcome::Passed)?;
    let change = if report.settings.against { "growth" } else { "slowdown" };
    if spot.largest < NEGLIGIBLE {
        return Some(format!(
            "The results are clear enough to rule out any {change} in the rows that were tested."
        ));
    }
    let [typical, largest] = [spot.typical, spot.largest].map(change::size);
    let worst = table.name(&report.comparisons[spot.row]);
    // Under a budget the overhead is there for all to see, and only its size is in doubt.
    let claim = match report.comparisons[spot.row].limit.is_budget {
        true => format!("Given the noise, the true {change} could be as much as"),
        false => format!("The noise could hide a {change} of up to"),
    };
    Some(if spot.typical < NEGLIGIBLE || typical == largest {
        format!("{claim} {largest} in {worst}.")
    } else {
        format!("{claim} {typical} in a typical {}, and {largest} in {worst}.", headline::noun(report))
    })
}

/// The report's notes, and then each of the rows' once, with the rows that it is about.
pub(in crate::report) fn notes(table: &ComparisonTable<'_>) -> Vec<String> {
    let report = table.report;
    let cautions = headline::Headline::of(report).cautions;
    let of_report = report.notes.iter().filter(|note| note.kind() != NoteCode::Commits);
    let mut notes: Vec<String> = of_report
        .map(|note| note.message().to_owned())
        .filter(|message| !cautions.contains(message))
        .collect();
    let of_rows = report.comparisons.iter().flat_map(|row| {
        row.notes.iter().filter(|note| !is_reason(note.kind())).map(move |note| (note.message(), row))
    });
    for (message, group) in group_by(of_rows, |(message, _)| *message) {
        let rows: Vec<&Comparison> = group.into_iter().map(|(_, row)| row).collect();
        notes.push(note_on_rows(table, message, &rows));
    }
    notes
}

fn note_on_rows(table: &ComparisonTable<'_>, message: &str, rows: &[&Comparison]) -> String {
    match rows {
        _ if rows.len() == table.report.comparisons.len() => message.to_owned(),
        [only] => format!("{}: {message}", table.name(only)),
        [first, second] => format!("{} and {}: {message}", table.name(first), table.name(second)),
        _ => format!("{} and {} more: {message}", table.name(rows[0]), rows.len() - 1),
    }
}
