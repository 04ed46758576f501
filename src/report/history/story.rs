//! What a report for people says, in the order in which it says it: the conclusion, what needs attention
//! now, what happened earlier, and what this history cannot show.

use super::headline::{Tone, closing, headline, tone};
use super::phrases::{Phrases, setup_change, share};
use crate::compare::Verdict;
use crate::history::{Change, Event, Gravity, Order, RUNS_NEEDED, Row, Scope};
use crate::model::words::counted;

pub(super) struct Story {
    pub headline: String,
    pub closing: String,
    pub tone: Tone,
    /// None is empty.
    pub sections: Vec<Section>,
    /// What was read, and how much it can show.
    pub basis: Vec<String>,
    pub notes: Vec<String>,
}

pub(super) struct Section {
    pub title: &'static str,
    pub needs_attention: bool,
    pub items: Vec<Item>,
}

/// One finding.
#[derive(Default)]
pub(super) struct Item {
    pub sentence: String,
    /// A line for each benchmark concerned.
    pub lines: Vec<(Scope, String)>,
    pub remarks: Vec<String>,
    /// The words of the command to run next, each quoted for a shell.
    pub command: Option<Vec<String>>,
    /// The page of the first commit that has the change.
    pub url: Option<String>,
}

impl Story {
    pub fn tell(phrases: &Phrases<'_>) -> Self {
        let findings = phrases.findings;
        let sections = [
            ("The latest runs", true, latest_trouble(phrases)),
            (
                "Slowdowns that are still in effect",
                true,
                standing(phrases).into_iter().chain(events(phrases, Gravity::SlowerStill)).collect(),
            ),
            ("Slow drift", true, findings.drifts.iter().map(|change| drift(phrases, change)).collect()),
            ("Possible changes", true, Vec::from_iter(possible_steps(phrases))),
            ("Small slowdowns", false, events(phrases, Gravity::WithinLimit)),
            (
                "No longer run",
                false,
                vanished(phrases).into_iter().chain(events(phrases, Gravity::NeverMended)).collect(),
            ),
            ("Slowdowns that are over", false, events(phrases, Gravity::Past)),
            ("Improvements", false, events(phrases, Gravity::Faster)),
            ("Also in the latest runs", false, latest_news(phrases)),
            ("Too noisy to watch", false, Vec::from_iter(noisy(phrases))),
        ];
        let sections = sections.into_iter().map(|(title, needs_attention, items)| Section {
            title,
            needs_attention,
            items,
        });
        Self {
            headline: headline(phrases),
            closing: closing(findings),
            tone: tone(findings),
            sections: sections.filter(|section| !section.items.is_empty()).collect(),
            basis: basis(phrases),
            notes: findings.notes.iter().map(|note| note.message().to_owned()).collect(),
        }
    }
}

/// An item that lists the gate's rows which `wanted` chooses, if there are any.
fn rows(phrases: &Phrases<'_>, wanted: impl Fn(&Row) -> bool, sentence: &str, advice: &str) -> Option<Item> {
    let chosen = phrases.findings.gate.rows.iter().filter(|row| wanted(row));
    let lines: Vec<(Scope, String)> = chosen.map(|row| (row.scope, phrases.row(row))).collect();
    let remarks = Vec::from_iter((!advice.is_empty()).then(|| advice.to_owned()));
    (!lines.is_empty()).then(|| Item { sentence: sentence.to_owned(), lines, remarks, ..Item::default() })
}

fn latest_trouble(phrases: &Phrases<'_>) -> Vec<Item> {
    let gate = &phrases.findings.gate;
    let incidents = gate.incidents.iter().map(|incident| Item {
        sentence: format!("Something went wrong: {incident}."),
        remarks: vec!["Next: read the log of the job that measured it, and run it again.".to_owned()],
        ..Item::default()
    });
    let doubts = gate.doubts.iter().map(|doubt| Item {
        sentence: format!("The latest run is in doubt: {doubt}."),
        remarks: vec!["Next: give each run a name that begins with its date and time, as `jmhstat record` does, and move other files away.".to_owned()],
        ..Item::default()
    });
    let doubtful = rows(
        phrases,
        |row| row.is_doubtful,
        "Far worse, but with too few runs or too few digits to be tested:",
        "Next: record another run, as JSON.",
    );
    let crashed = rows(
        phrases,
        |row| row.verdict == Verdict::Failed,
        "Crashed in the latest run:",
        "Next: find the exception in that run's log, and mend the benchmark or the code that it calls.",
    );
    let regressed = gate.regressed.as_ref().map(|found| {
        let mut item = event(
            phrases,
            found,
            if gate.rows.iter().any(|row| row.is_intermittent) {
                "Worse in the latest runs, if not in each of them:"
            } else {
                "Worse in both of the last two runs:"
            }
            .to_owned(),
        );
        item.remarks.push(
            "Act on it now unless it is intended: in a few runs it is the new level, and no longer fails."
                .to_owned(),
        );
        item
    });
    let missing = rows(
        phrases,
        |row| row.verdict == Verdict::Missing,
        "Missing from the latest run:",
        "Next: look for a crash in that run's log, since JMH's JSON omits a benchmark that threw. \
         One that was removed on purpose no longer fails after the next run.",
    );
    let suspect = gate.suspect.as_ref().map(|found| {
        let mut item = event(phrases, found, "Worse in the last run only:".to_owned());
        item.remarks.push(
            "One bad run is often chance. Next: record another run; if it is as bad, the gate fails."
                .to_owned(),
        );
        Item { command: None, ..item }
    });
    let unjudged = rows(
        phrases,
        |row| row.fails && row.verdict == Verdict::Untested && !row.is_doubtful,
        "Not judged, which --fail-on makes a failure:",
        "",
    );
    incidents
        .chain(doubts)
        .chain([crashed, regressed, doubtful, missing, suspect, unjudged].into_iter().flatten())
        .collect()
}

fn latest_news(phrases: &Phrases<'_>) -> Vec<Item> {
    let items = [
        rows(phrases, |row| row.is_tolerated, "Worse in the last two runs, but too little to fail:", ""),
        rows(phrases, |row| row.verdict == Verdict::Improved, "Better in the last two runs:", ""),
        rows(phrases, |row| row.verdict == Verdict::Added, "New:", ""),
    ];
    items.into_iter().flatten().collect()
}

fn noisy(phrases: &Phrases<'_>) -> Option<Item> {
    rows(
        phrases,
        |row| row.verdict == Verdict::Inconclusive,
        "These vary so much from run to run that the gate would miss a large slowdown:",
        "More forks (-f) or a quieter machine would help.",
    )
}

fn standing(phrases: &Phrases<'_>) -> Option<Item> {
    let changes = phrases.findings.standing.iter().map(|standing| &standing.change);
    let lines = Vec::from_iter(changes.map(|change| (change.scope, phrases.change_since(change))));
    let sentence = "Today, against the best level that each has held for long:".to_owned();
    (!lines.is_empty()).then(|| Item { sentence, lines, ..Item::default() })
}

fn vanished(phrases: &Phrases<'_>) -> Option<Item> {
    let vanished = phrases.findings.vanished.iter();
    let lines = Vec::from_iter(
        vanished.map(|(track, standing)| (Scope::Track(*track), phrases.vanished(*track, standing.as_ref()))),
    );
    (!lines.is_empty()).then(|| Item {
        sentence: "These have vanished:".to_owned(),
        lines,
        ..Item::default()
    })
}

fn events(phrases: &Phrases<'_>, gravity: Gravity) -> Vec<Item> {
    let chosen = phrases.findings.events.iter().filter(|event| event.gravest().gravity == gravity);
    let items = chosen.filter(|event| !is_told_by_the_gate(phrases, event)).map(|found| {
        let item = event(phrases, found, format!("{}: {}.", phrases.run(found.run), who_moved(found)));
        Item { command: item.command.filter(|_| gravity != Gravity::Past), ..item }
    });
    items.collect()
}

/// Whether each step of `event` is the very one for which the gate fails.
fn is_told_by_the_gate(phrases: &Phrases<'_>, event: &Event) -> bool {
    let latest = phrases.findings.gate.regressed.as_ref().map_or(&[][..], |latest| &latest.changes);
    event
        .changes
        .iter()
        .all(|step| latest.iter().any(|change| change.scope == step.scope && change.range[0] < step.run))
}

/// `3 benchmarks got worse, and 1 got better`
fn who_moved(event: &Event) -> String {
    let (tracks, suites): (Vec<&Change>, Vec<&Change>) =
        event.changes.iter().partition(|change| change.scope.track().is_some());
    let worse = tracks.iter().filter(|change| change.is_worse()).count();
    match (suites.first(), worse, tracks.len() - worse) {
        (Some(suite), ..) => {
            format!("the whole suite got {}", if suite.is_worse() { "slower" } else { "faster" })
        }
        (None, worse, 0) => format!("{} got worse", counted(worse, "benchmark")),
        (None, 0, better) => format!("{} got better", counted(better, "benchmark")),
        (None, worse, better) => {
            format!("{} got worse, and {better} got better", counted(worse, "benchmark"))
        }
    }
}

fn event(phrases: &Phrases<'_>, event: &Event, sentence: String) -> Item {
    let mut lines: Vec<(Scope, String)> =
        event.changes.iter().map(|change| (change.scope, phrases.change(change))).collect();
    lines.sort_by_key(|(scope, _)| scope.track().is_some());
    let mut remarks = vec![phrases.range(event.gravest())];
    remarks.extend(event.setup.iter().map(setup_change));
    let url = phrases.findings.runs[event.gravest().range[1]].url.clone();
    Item { sentence, lines, remarks, command: phrases.bisect(event.gravest()), url }
}

fn drift(phrases: &Phrases<'_>, change: &Change) -> Item {
    let [start, end] = change.range.map(|run| phrases.run(run));
    let sentence = format!("From about {start} to {end}, with no single step to blame:");
    let remarks = vec![
        "Next: measure the two ends together with `jmhstat run --git OLD..NEW`, which names the methods."
            .to_owned(),
    ];
    Item { sentence, lines: vec![(change.scope, phrases.change(change))], remarks, ..Item::default() }
}

fn possible_steps(phrases: &Phrases<'_>) -> Option<Item> {
    let steps = phrases.findings.possible_steps.iter();
    let lines: Vec<(Scope, String)> = steps.map(|step| (step.scope, phrases.change_since(step))).collect();
    let sentence = "These look like changes, but too few runs surround them to rule out chance:".to_owned();
    let remarks = vec!["Next: record more runs, which will settle it.".to_owned()];
    (!lines.is_empty()).then(|| Item { sentence, lines, remarks, ..Item::default() })
}

fn basis(phrases: &Phrases<'_>) -> Vec<String> {
    let findings = phrases.findings;
    let order = match findings.order {
        Order::DatesInNames => "ordered by the dates in their names",
        Order::RecordedDates => "ordered by their recorded dates",
        Order::Natural => "in the natural order of their names (9 before 10)",
        Order::AsGiven => "in the order given",
    };
    let (runs, first, last) = (findings.runs.len(), phrases.run(0), phrases.run(findings.runs.len() - 1));
    let benchmarks = counted(findings.benchmark_count(), "benchmark");
    let span = if first == last { format!("of {first}") } else { format!("from {first} to {last}") };
    let mut basis = vec![format!("This covers {benchmarks} in {} {span}, {order}.", counted(runs, "run"))];
    if findings.gate.runs_measured < findings.fewest_runs_for_a_step {
        basis.push(format!(
            "With fewer than {} runs no change can be told from chance, however large. Crashes and missing benchmarks are seen at once.",
            findings.fewest_runs_for_a_step
        ));
    } else {
        basis.push(
            "A change of at least 3% is listed, usually once it has lasted five to ten runs.".to_owned(),
        );
    }
    if let Some(typical) = findings.gate.typical_visible {
        basis.push(format!(
            "In a typical benchmark, the gate notices a slowdown above {} after two runs.",
            share(typical)
        ));
    }
    let untested = findings.gate.rows.iter().filter(|row| row.verdict == Verdict::Untested).count();
    if untested > 0 && findings.gate.doubts.is_empty() && findings.gate.runs_measured >= RUNS_NEEDED {
        basis.push(format!(
            "It cannot yet judge {}, since each needs {RUNS_NEEDED} recent values with enough digits.",
            counted(untested, "benchmark")
        ));
    }
    basis
}
