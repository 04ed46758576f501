//! The sentences of a report: what was found, what could not be seen, and what to do next.

use super::figures;
use super::sheet::{self, Sheet};
use crate::compare::{Comparison, Outcome, Overall, Report, Verdict};
use crate::model::words::{counted, listed};
use foldhash::HashMap;
use std::collections::BTreeMap;

/// With fewer forks than this a pass says little.
const FEW_FORKS: usize = 3;

/// `FAILED: 3 of 12 regressed, 2 suspect.`
pub(super) fn verdict(report: &Report) -> String {
    let rows = &report.comparisons;
    let mut counts: BTreeMap<(bool, Verdict), usize> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.better.is_some() && row.verdict != Verdict::Ok) {
        *counts.entry((!row.fails, row.verdict)).or_default() += 1;
    }
    let judged = rows.iter().filter(|row| row.better.is_some()).count();
    let mut parts: Vec<String> =
        counts.iter().map(|((_, verdict), count)| format!("{count} {}", verdict.name())).collect();
    match counts.first_key_value() {
        Some(((false, verdict), count)) => parts[0] = format!("{count} of {judged} {}", verdict.name()),
        _ if judged == 0 => parts.insert(0, "no row is left to judge".to_owned()),
        _ => parts.insert(0, format!("0 of {judged} regressed")),
    }
    let mut clauses = vec![parts.join(", ")];
    if !rows.iter().any(|row| row.verdict == Verdict::Regressed) {
        let regressed = report.overall.iter().filter(|overall| overall.verdict == Verdict::Regressed);
        let clause = |own: &Overall| {
            format!("{} regressed overall by {}", own.variant, figures::percent(own.overhead.estimate))
        };
        clauses.splice(..0, regressed.map(clause));
    }
    clauses.extend((!report.incidents.is_empty()).then(|| listed(&report.incidents, 3)));
    clauses.extend(caveat(report));
    let doubts = report.notes.iter().filter(|note| note.kind().qualifies_verdict());
    clauses.extend(doubts.take(3).map(|note| note.message().to_owned()));
    let word = match report.outcome {
        _ if !report.is_gate => "Found",
        Outcome::Passed if counts.contains_key(&(true, Verdict::Suspect)) => "PASSED with suspects",
        Outcome::Passed => "PASSED",
        Outcome::Failed => "FAILED",
        Outcome::Undecided => "NO VERDICT",
    };
    format!("{word}: {}.", clauses.join("; "))
}

/// What makes the outcome worth less than it seems.
fn caveat(report: &Report) -> Option<String> {
    let tested = || report.comparisons.iter().filter(|row| row.welch.is_some());
    let thin: Vec<usize> = tested().map(Comparison::forks).filter(|&forks| forks < FEW_FORKS).collect();
    match report.outcome {
        _ if report.unfinished => Some("the run is unfinished".to_owned()),
        Outcome::Undecided if tested().next().is_some() && report.settings.sequential.is_none() => None,
        Outcome::Undecided => Some("nothing could be tested".to_owned()),
        Outcome::Passed => {
            let fewest = *thin.iter().min()?;
            let scope = if thin.len() == tested().count() {
                String::new()
            } else {
                format!(" in {}", counted(thin.len(), "row"))
            };
            Some(format!(
                "only {} a side{scope}, too few to see much below {}",
                counted(fewest, "fork"),
                if fewest < 2 { "+50%" } else { "+20%" }
            ))
        }
        Outcome::Failed => None,
    }
}

/// `detail +28.0% [+18, +39]`, and the verdict with its limit.
pub(super) fn overall(overall: &Overall) -> [String; 4] {
    let fails = overall.verdict == Verdict::Regressed;
    let limit = if fails { format!(" >{}", figures::limit(overall.limit)) } else { String::new() };
    let verdict = sheet::verdict(overall.verdict, fails) + &limit;
    [
        overall.variant.to_string(),
        figures::percent(overall.overhead.estimate),
        figures::bounds(overall.overhead),
        verdict,
    ]
}

/// The overall means that say more than a single row does.
pub(super) fn overalls(report: &Report) -> impl Iterator<Item = &Overall> {
    let is_news = |own: &Overall| {
        own.verdict == Verdict::Regressed
            && report.comparisons.iter().all(|row| row.verdict != Verdict::Regressed)
    };
    report.overall.iter().filter(move |own| own.rows > 1 || report.variants.len() > 2 || is_news(own))
}

/// The report's notes, and then each of the rows' once, with the rows that it is about.
pub(super) fn notes(sheet: &Sheet<'_>) -> Vec<String> {
    let rows = &sheet.report.comparisons;
    let (mut groups, mut places) = (Vec::<(&str, Vec<&Comparison>)>::new(), HashMap::default());
    for row in rows {
        for note in row.notes.iter().filter(|note| !sheet::is_reason(note.kind())) {
            let place = *places.entry(note.message()).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), || (note.message(), Vec::new()));
            groups[place].1.push(row);
        }
    }
    let about = |(message, own): (&str, Vec<&Comparison>)| match own.len() {
        all if all == rows.len() => message.to_owned(),
        count @ 3.. => format!("{} and {} more: {message}", sheet.name(own[0]), count - 1),
        _ => format!("{}: {message}", listed(own.iter().map(|row| sheet.name(row)), 2)),
    };
    sheet
        .report
        .notes
        .iter()
        .map(|note| note.message().to_owned())
        .chain(groups.into_iter().map(about))
        .collect()
}

/// What could not be seen, and what to do next.
pub(super) fn closing(sheet: &Sheet<'_>) -> Vec<String> {
    [blind_spot(sheet), advice(sheet.report), next_step(sheet.report)].into_iter().flatten().collect()
}

fn blind_spot(sheet: &Sheet<'_>) -> Option<String> {
    let report = sheet.report;
    let spot = report.blind_spot.filter(|_| report.outcome == Outcome::Passed)?;
    let [typical, largest] = [spot.typical, spot.largest].map(|end| figures::percent(end.max(0.0)));
    let start = format!(
        "It could have missed {} of up to {typical}",
        if report.settings.against { "a growth" } else { "an overhead" }
    );
    Some(if spot.largest < 0.0 {
        "In the rows that were tested, it could hardly have missed a regression: every interval ends below zero.".to_owned()
    } else if typical == largest {
        format!("{start}.")
    } else {
        format!(
            "{start} in a typical row, and of {largest} in {}.",
            sheet.name(&report.comparisons[spot.row])
        )
    })
}

/// The forks that would settle the suspect rows or, failing those, half of the inconclusive ones.
fn advice(report: &Report) -> Option<String> {
    let rows = &report.comparisons;
    if let Some(rule) = &report.settings.sequential {
        let undecided = rows.iter().filter(|row| row.undecided).count();
        return match undecided {
            _ if report.unfinished => Some("The same jmhstat run command measures on from here.".to_owned()),
            0 => None,
            _ => Some(format!(
                "Still undecided at the limit of {} forks or of time: {}. A run with a higher --max-forks and a new --out may settle that.",
                rule.max_forks,
                counted(undecided, "row")
            )),
        };
    }
    let verdict = [Verdict::Suspect, Verdict::Inconclusive]
        .into_iter()
        .find(|&open| rows.iter().any(|row| row.verdict == open))?;
    let open: Vec<&Comparison> = rows.iter().filter(|row| row.verdict == verdict).collect();
    let mut needs: Vec<usize> = open.iter().filter_map(|row| row.forks_needed).collect();
    needs.sort_unstable();
    let rows = counted(open.len(), &format!("{} row", verdict.name()));
    let rows = rows.strip_prefix("1 ").unwrap_or(&rows);
    let wanted = if verdict == Verdict::Suspect { open.len() } else { open.len().div_ceil(2) };
    let Some(&forks) = needs.get(wanted - 1).or(needs.last()) else {
        return Some(format!(
            "More forks would hardly settle the {rows}: the noise is too large for an overhead so near the limit."
        ));
    };
    let settled = needs.iter().filter(|&&need| need <= forks).count();
    let part = if settled == open.len() { String::new() } else { format!("{settled} of ") };
    Some(format!("{forks} forks a side (JMH's -f {forks}) would probably settle {part}the {rows}."))
}

fn next_step(report: &Report) -> Option<String> {
    let verdicts = || report.comparisons.iter().filter(|row| row.fails).map(|row| row.verdict);
    let regressed = verdicts()
        .chain(report.overall.iter().map(|own| own.verdict))
        .any(|verdict| verdict == Verdict::Regressed);
    let sentence = if regressed && report.settings.sequential.is_none() {
        "If the cost is expected, accept it with --budget. If the machine may have drifted, confirm with jmhstat run."
    } else if regressed {
        "If the cost is expected, accept it with --budget; jmhstat gate on the run's folder does so without measuring again."
    } else if verdicts().any(|verdict| verdict == Verdict::Missing) {
        "If a benchmark was removed on purpose, allow that with a may-be-missing rule or with --fail-on failed."
    } else {
        return None;
    };
    report.is_gate.then(|| sentence.to_owned())
}
