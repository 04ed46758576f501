//! The conclusion that opens a report, and the verdict that closes it.

use super::phrases::Phrases;
use crate::compare::{Outcome, Verdict};
use crate::history::{Change, Findings, Gravity, RUNS_NEEDED, Row, Scope};
use crate::model::words::counted;
use crate::report::page::Tone;

pub(super) fn tone(findings: &Findings) -> Tone {
    let needs_a_look = findings.gate.rows.iter().any(Row::needs_attention);
    match findings.gate.outcome {
        Outcome::Failed if findings.is_gate => Tone::Bad,
        Outcome::Undecided if findings.is_gate => Tone::Warning,
        _ if needs_a_look || !findings.standing.is_empty() || !findings.gate.doubts.is_empty() => {
            Tone::Warning
        }
        Outcome::Passed if never_mended(findings).is_none() => Tone::Good,
        _ => Tone::Neutral,
    }
}

pub(super) fn headline(phrases: &Phrases<'_>) -> String {
    let findings = phrases.findings;
    let latest = latest_trouble(phrases).join("; ");
    let lasting = lasting_trouble(phrases);
    if !findings.is_gate {
        return match (latest.is_empty(), lasting) {
            (true, None) => all_is_well(findings),
            (true, Some(lasting)) => lasting,
            (false, lasting) => joined(format!("Look at the latest run: {latest}."), lasting),
        };
    }
    match findings.gate.outcome {
        Outcome::Failed => format!("FAILED: {latest}."),
        Outcome::Undecided if findings.gate.incidents.is_empty() && !has_doubts(findings) => {
            format!("UNDECIDED: {}.", too_few_runs(findings))
        }
        Outcome::Undecided => format!("UNDECIDED: {latest}."),
        Outcome::Passed if latest.is_empty() => {
            joined("PASSED: nothing got clearly slower in the last two runs.".to_owned(), lasting)
        }
        Outcome::Passed => joined(format!("PASSED, but {latest}."), lasting),
    }
}

fn has_doubts(findings: &Findings) -> bool {
    !findings.gate.doubts.is_empty() || findings.gate.rows.iter().any(|row| row.is_doubtful)
}

fn joined(first: String, second: Option<String>) -> String {
    second.into_iter().fold(first, |first, second| format!("{first} {second}"))
}

fn too_few_runs(findings: &Findings) -> String {
    match findings.gate.runs_measured {
        runs @ ..RUNS_NEEDED => {
            format!("the gate needs {RUNS_NEEDED} runs and has {runs}, so record {} more", RUNS_NEEDED - runs)
        }
        _ => format!(
            "the gate needs {RUNS_NEEDED} recent values of a benchmark with enough digits, and no benchmark has as many"
        ),
    }
}

fn all_is_well(findings: &Findings) -> String {
    let runs = counted(findings.runs.len(), "run");
    if findings.gate.runs_measured < findings.fewest_runs_for_a_step {
        format!(
            "With {runs}, the history is too short to show a change; that takes at least {}.",
            findings.fewest_runs_for_a_step
        )
    } else if findings.events.is_empty() && findings.drifts.is_empty() {
        format!("No lasting change was found in {runs}.")
    } else {
        format!("No slowdown above the threshold is still in effect after {runs}.")
    }
}

/// What is wrong with the latest runs, the gravest first.
fn latest_trouble(phrases: &Phrases<'_>) -> Vec<String> {
    let gate = &phrases.findings.gate;
    let mut clauses = [gate.incidents.as_slice(), &gate.doubts].concat();
    for rows in
        gate.rows.chunk_by(|a, b| (a.verdict, a.fails, a.is_doubtful) == (b.verdict, b.fails, b.is_doubtful))
    {
        // An incident already accounts for the benchmarks that it lost.
        if rows[0].needs_attention() && (rows[0].verdict != Verdict::Missing || gate.incidents.is_empty()) {
            clauses.push(clause(phrases, rows));
        }
    }
    clauses
}

/// Says what happened to `rows`, which have one verdict.
fn clause(phrases: &Phrases<'_>, rows: &[Row]) -> String {
    let whole_suite = rows.iter().find(|row| matches!(row.scope, Scope::Suite(_)));
    let (row, others) = whole_suite.map_or((&rows[0], rows.len() - 1), |row| (row, 0));
    let name = phrases.name(row.scope);
    let size = row.change.as_ref().map_or_else(String::new, |change| phrases.size(change));
    let what = match row.verdict {
        _ if row.is_doubtful => format!("looks {size}, but cannot be tested"),
        Verdict::Regressed if row.is_intermittent => format!("is {size} in some runs, again and again"),
        Verdict::Regressed => format!("was {size} in the last two runs"),
        Verdict::Suspect => format!("was {size} in the last run only"),
        Verdict::Failed => "crashed".to_owned(),
        Verdict::Missing => "is missing".to_owned(),
        Verdict::Inconclusive => "is too noisy to judge".to_owned(),
        _ => "has too few runs to judge".to_owned(),
    };
    if others == 0 {
        format!("{name} {what}")
    } else {
        format!("{name} {what} (and {})", counted(others, "other benchmark"))
    }
}

/// The earlier slowdowns that are counted. That of the suite as a whole counts only where no benchmark has one.
fn lasting_slowdowns(findings: &Findings) -> impl Iterator<Item = &Change> {
    let has_tracks = findings.standing.iter().any(|standing| standing.change.scope.track().is_some());
    findings.earlier_slowdowns().filter(move |change| change.scope.track().is_some() == has_tracks)
}

/// How the benchmark stood that was the last to vanish while it was slow.
fn never_mended(findings: &Findings) -> Option<(usize, &Change)> {
    findings.vanished.iter().find_map(|(track, standing)| Some((*track, &standing.as_ref()?.change)))
}

fn lasting_trouble(phrases: &Phrases<'_>) -> Option<String> {
    let findings = phrases.findings;
    let told = |change: &Change| (phrases.name(change.scope), phrases.size(change), phrases.run(change.run));
    if let Some(worst) = lasting_slowdowns(findings).next() {
        let opening = match lasting_slowdowns(findings).count() {
            1 => "An earlier slowdown is still in effect".to_owned(),
            count => format!("Earlier slowdowns are still in effect in {count} benchmarks. The largest"),
        };
        return Some(format!("{opening}: {} is {}.", phrases.name(worst.scope), phrases.size_since(worst)));
    }
    if let Some((track, change)) = never_mended(findings) {
        let ((name, size, _), last) = (told(change), phrases.run(findings.tracks[track].last_run()));
        return Some(format!("{name} was still {size} when it last ran, on {last}."));
    }
    let possible = findings
        .possible_steps
        .first()
        .filter(|step| step.gravity == Gravity::SlowerStill && findings.gate.regressed.is_none())?;
    let (name, size, since) = told(possible);
    Some(format!(
        "It looks as if {name} has been {size} since {since}, but there are too few runs to be sure."
    ))
}

/// The verdict in one short line, for those who read a log from its end.
pub(super) fn closing(findings: &Findings) -> String {
    let rows = &findings.gate.rows;
    let counts = rows
        .chunk_by(|a, b| (a.verdict, a.is_doubtful) == (b.verdict, b.is_doubtful))
        .filter(|rows| rows[0].needs_attention());
    let mut parts: Vec<String> = counts.map(|rows| count_of(rows, rows[0].verdict)).collect();
    if !findings.gate.incidents.is_empty() {
        parts.insert(0, "the latest run is incomplete".to_owned());
    }
    if !findings.gate.doubts.is_empty() {
        parts.insert(0, "the latest run is in doubt".to_owned());
    }
    let lasting = lasting_slowdowns(findings).count();
    if lasting > 0 && findings.gate.outcome != Outcome::Failed {
        parts.push(format!("an earlier slowdown is still in effect in {}", counted(lasting, "benchmark")));
    }
    if findings.gate.typical_visible.is_none() && parts.is_empty() {
        parts.push("too few runs to judge".to_owned());
    }
    let word = match findings.gate.outcome {
        _ if !findings.is_gate => "In short",
        Outcome::Passed => "PASSED",
        Outcome::Failed => "FAILED",
        Outcome::Undecided => "UNDECIDED",
    };
    format!(
        "{word}: {}.",
        if parts.is_empty() { "no slowdown needs attention".to_owned() } else { parts.join(", ") }
    )
}

fn count_of(rows: &[Row], verdict: Verdict) -> String {
    let what = match verdict {
        Verdict::Regressed => "got worse in the latest runs",
        Verdict::Suspect => "had one bad run",
        Verdict::Failed => "crashed",
        Verdict::Missing => "went missing",
        _ => "could not be judged",
    };
    if rows.iter().any(|row| row.scope.track().is_none()) {
        return format!("the whole suite {what}");
    }
    format!("{} {what}", counted(rows.len(), "benchmark"))
}
