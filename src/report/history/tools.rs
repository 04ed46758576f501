//! The formats that other tools show: JUnit XML, GitHub's annotations, and CSV.

use super::headline::headline;
use super::phrases::{Phrases, setup_change};
use crate::compare::{Outcome, Verdict};
use crate::history::{Change, Findings, Row};
use crate::report::csv::{self, Csv};
use crate::report::{github, junit};

/// What a tool shows of a row: the row itself, and then when its change came.
fn account(phrases: &Phrases<'_>, row: &Row) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", row.verdict.name(), phrases.row(row))];
    if row.verdict == Verdict::Regressed {
        lines.extend(row.change.iter().map(|change| phrases.range(change.range)));
        lines.extend(phrases.findings.gate.regressed.iter().flat_map(|event| &event.setup).map(setup_change));
    }
    lines
}

/// A test case for each of the gate's rows, and one for the gate itself if it stops for another reason.
pub(super) fn junit(phrases: &Phrases<'_>) -> String {
    let findings = phrases.findings;
    let mut cases: Vec<junit::Case> = findings.gate.rows.iter().map(|row| case(phrases, row)).collect();
    if findings.gate.outcome != Outcome::Passed && !findings.gate.rows.iter().any(|row| row.fails) {
        cases.push(junit::case_of_gate(findings.gate.outcome, headline(phrases)));
    }
    let notes = findings.notes.iter().map(|note| note.message().to_owned());
    junit::document("history", &cases, &Vec::from_iter([headline(phrases)].into_iter().chain(notes)))
}

fn case(phrases: &Phrases<'_>, row: &Row) -> junit::Case {
    let benchmark = phrases.track(row.scope).map(|track| &track.series.subject.id.benchmark);
    let class = benchmark.and_then(|name| name.rsplit_once('.')).map_or("jmhstat", |(class, _)| class);
    let element = junit::element_of(row.verdict, row.fails);
    junit::Case {
        class: class.to_owned(),
        name: phrases.name(row.scope),
        element,
        lines: account(phrases, row),
    }
}

pub(super) fn github(phrases: &Phrases<'_>) -> String {
    let findings = phrases.findings;
    let is_stopped = findings.is_gate && findings.gate.outcome != Outcome::Passed;
    let mut out =
        github::command(if is_stopped { "error" } else { "notice" }, "jmhstat", &[headline(phrases)]);
    for (level, is_error) in [("error", true), ("warning", false)] {
        let rows = findings
            .gate
            .rows
            .iter()
            .filter(|row| row.needs_attention() && (row.fails && findings.is_gate) == is_error);
        for row in rows.take(github::SHOWN) {
            out += &github::command(level, &phrases.name(row.scope), &account(phrases, row));
        }
    }
    out
}

const HEADS: &str = "kind suite variant metric unit run label commit before after overhead overhead_low overhead_high verdict fails";

/// A row for each step and drift of a benchmark, one for its standing, and one for its latest runs.
pub(super) fn csv(findings: &Findings) -> String {
    let mut table = Csv::new(findings.tracks.iter().map(|track| &track.series.subject.id), HEADS);
    let steps = findings.steps().into_iter().map(|step| ("step", step.scope, Some(step), None));
    let standing =
        findings.standing.iter().map(|each| ("standing", each.change.scope, Some(&each.change), None));
    let drifts = findings.drifts.iter().map(|drift| ("drift", drift.scope, Some(drift), None));
    let latest = findings.gate.rows.iter().map(|row| ("latest", row.scope, row.change.as_ref(), Some(row)));
    for (kind, scope, change, row) in steps.chain(drifts).chain(standing).chain(latest) {
        let Some(track) = scope.track().map(|index| &findings.tracks[index]) else { continue };
        let subject = &track.series.subject;
        let what = [
            kind.to_owned(),
            csv::cell(findings.suites[track.suite].as_ref()),
            csv::cell(subject.variant.as_ref()),
            subject.metric.to_string(),
            csv::cell(track.series.unit.as_ref()),
        ];
        let verdict = [csv::cell(row.map(|row| row.verdict.name())), csv::cell(row.map(|row| row.fails))];
        let change = change.map_or_else(Default::default, |change| cells(findings, change));
        table.row(&subject.id, what.into_iter().chain(change).chain(verdict));
    }
    table.finish()
}

fn cells(findings: &Findings, change: &Change) -> [String; 8] {
    let run = &findings.runs[change.run];
    [
        change.run.to_string(),
        run.label.clone(),
        csv::cell(run.commit.as_ref()),
        csv::number(change.levels.map(|levels| levels[0])),
        csv::number(change.levels.map(|levels| levels[1])),
        csv::number(Some(change.overhead.estimate)),
        csv::number(change.overhead.low),
        csv::number(change.overhead.high),
    ]
}
