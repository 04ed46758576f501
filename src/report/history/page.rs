//! What a report for people says, in the order in which it says it: the conclusion, what needs attention
//! now, what happened earlier, and what this history cannot show.

use super::headline::{closing, headline, tone};
use super::phrases::{Phrases, setup_change};
use crate::compare::Verdict;
use crate::history::{Change, Event, Gravity, Order, RUNS_NEEDED, Row, Scope};
use crate::model::words::counted;
use crate::report::change;
use crate::report::page::{Advice, Block, Item, Page};

pub(super) fn page(phrases: &Phrases<'_>) -> Page {
    let findings = phrases.findings;
    let sections = [
        ("The latest runs", false, latest_trouble(phrases)),
        (
            "Slowdowns that are still in effect",
            false,
            standing(phrases).into_iter().chain(events(phrases, Gravity::SlowerStill)).collect(),
        ),
        ("Slow drift", false, findings.drifts.iter().map(|change| drift(phrases, change)).collect()),
        ("Possible changes", false, Vec::from_iter(possible_steps(phrases))),
        ("Small slowdowns", true, events(phrases, Gravity::WithinLimit)),
        (
            "No longer run",
            true,
            vanished(phrases).into_iter().chain(events(phrases, Gravity::NeverMended)).collect(),
        ),
        ("Slowdowns that are over", true, events(phrases, Gravity::Past)),
        ("Improvements", true, events(phrases, Gravity::Faster)),
        ("Also in the latest runs", true, latest_news(phrases)),
        ("Too noisy to watch", true, Vec::from_iter(noisy(phrases))),
    ];
    let mut page = Page::new("Benchmark history".to_owned(), tone(findings), headline(phrases));
    page.body.extend(sections.map(|(title, is_folded, blocks)| Block::Section {
        title: title.to_owned(),
        is_folded,
        blocks,
    }));
    page.body.push(Block::Paragraph(basis(phrases).join(" ")));
    page.body.push(Block::Notes(findings.notes.iter().map(|note| note.message().to_owned()).collect()));
    Page { closing: closing(findings), ..page }
}

/// A line for each benchmark, with a link to its chart.
fn list(lines: impl IntoIterator<Item = (Scope, String)>) -> Vec<Item> {
    let link = |scope: Scope| scope.track().map(|index| ("chart", format!("#trend-{index}")));
    lines.into_iter().map(|(scope, text)| Item { link: link(scope), ..text.into() }).collect()
}

fn next(text: &str) -> Block {
    Block::Next(Vec::from_iter((!text.is_empty()).then(|| Advice { text: text.to_owned(), command: None })))
}

/// A finding that lists some benchmarks, if there are any.
fn finding(sentence: &str, lines: impl IntoIterator<Item = (Scope, String)>, advice: &str) -> Option<Block> {
    let items = list(lines);
    (!items.is_empty()).then(|| Block::Finding(sentence.to_owned(), vec![Block::List(items), next(advice)]))
}

/// The same of the gate's rows which `wanted` chooses.
fn rows(phrases: &Phrases<'_>, wanted: impl Fn(&Row) -> bool, sentence: &str, advice: &str) -> Option<Block> {
    let chosen = phrases.findings.gate.rows.iter().filter(|row| wanted(row));
    finding(sentence, chosen.map(|row| (row.scope, phrases.row(row))), advice)
}

fn latest_trouble(phrases: &Phrases<'_>) -> Vec<Block> {
    let gate = &phrases.findings.gate;
    let incidents = gate.incidents.iter().map(|incident| {
        let advice = "Read the log of the job that measured it, and run it again.";
        Block::Finding(format!("Something went wrong: {incident}."), vec![next(advice)])
    });
    let doubts = gate.doubts.iter().map(|doubt| {
        let advice = "Begin each run's name with its date and time, as `jmhstat record` does, and move other files away.";
        Block::Finding(format!("The latest run is in doubt: {doubt}."), vec![next(advice)])
    });
    let crashed = rows(
        phrases,
        |row| row.verdict == Verdict::Failed,
        "Crashed in the latest run:",
        "Find the exception in that run's log, and mend the benchmark or the code that it calls.",
    );
    let regressed = gate.regressed.as_ref().map(|found| {
        let sentence = if gate.rows.iter().any(|row| row.is_intermittent) {
            "Worse in the latest runs, if not in each of them:"
        } else {
            "Worse in both of the last two runs:"
        };
        let urge =
            "Act on it now unless it is intended: in a few runs it is the new level, and no longer fails.";
        event(
            phrases,
            found,
            sentence.to_owned(),
            [Block::Paragraph(urge.to_owned()), bisect(phrases, found)],
        )
    });
    let doubtful = rows(
        phrases,
        |row| row.is_doubtful,
        "Far worse, but with too few runs or too few digits to be tested:",
        "Record another run, as JSON.",
    );
    let missing = rows(
        phrases,
        |row| row.verdict == Verdict::Missing,
        "Missing from the latest run:",
        "Look for a crash in that run's log, since JMH's JSON omits a benchmark that threw. \
         One that was removed on purpose no longer fails after the next run.",
    );
    let suspect = gate.suspect.as_ref().map(|found| {
        let advice = "One bad run is often chance, so record another. If it is as bad, the gate fails.";
        event(phrases, found, "Worse in the last run only:".to_owned(), [next(advice)])
    });
    let unjudged = rows(
        phrases,
        |row| row.fails && row.verdict == Verdict::Untested && !row.is_doubtful,
        "Not judged, which --fail-on makes a failure:",
        "",
    );
    let of_rows = [crashed, regressed, doubtful, missing, suspect, unjudged];
    incidents.chain(doubts).chain(of_rows.into_iter().flatten()).collect()
}

fn latest_news(phrases: &Phrases<'_>) -> Vec<Block> {
    let findings = [
        rows(phrases, |row| row.is_tolerated, "Worse in the last two runs, but too little to fail:", ""),
        rows(phrases, |row| row.verdict == Verdict::Improved, "Better in the last two runs:", ""),
        rows(phrases, |row| row.verdict == Verdict::Added, "New:", ""),
    ];
    findings.into_iter().flatten().collect()
}

fn noisy(phrases: &Phrases<'_>) -> Option<Block> {
    rows(
        phrases,
        |row| row.verdict == Verdict::Inconclusive,
        "These vary so much from run to run that the gate would miss a large slowdown:",
        "Use more forks (-f), or a quieter machine.",
    )
}

fn standing(phrases: &Phrases<'_>) -> Option<Block> {
    let changes = phrases.findings.earlier_slowdowns();
    let lines = changes.map(|change| (change.scope, phrases.change_since(change)));
    finding("Today, against the best level that each has held for long:", lines, "")
}

fn vanished(phrases: &Phrases<'_>) -> Option<Block> {
    let vanished = phrases.findings.vanished.iter();
    let lines =
        vanished.map(|(track, standing)| (Scope::Track(*track), phrases.vanished(*track, standing.as_ref())));
    finding("These have vanished:", lines, "")
}

fn events(phrases: &Phrases<'_>, gravity: Gravity) -> Vec<Block> {
    let chosen = phrases.findings.events.iter().filter(|event| event.gravest().gravity == gravity);
    let findings = chosen.filter(|event| !is_told_by_the_gate(phrases, event)).map(|found| {
        let sentence = format!("{}: {}.", phrases.run(found.run), who_moved(found));
        event(phrases, found, sentence, (gravity != Gravity::Past).then(|| bisect(phrases, found)))
    });
    findings.collect()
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

fn event(
    phrases: &Phrases<'_>,
    event: &Event,
    sentence: String,
    ending: impl IntoIterator<Item = Block>,
) -> Block {
    let mut lines = Vec::from_iter(event.changes.iter().map(|change| (change.scope, phrases.change(change))));
    lines.sort_by_key(|(scope, _)| scope.track().is_some());
    let url = phrases.findings.runs[event.range()[1]].url.clone();
    let mut blocks = vec![Block::List(list(lines)), Block::Linked(phrases.range(event.range()), url)];
    blocks.extend(event.setup.iter().map(setup_change).map(Block::Paragraph).chain(ending));
    Block::Finding(sentence, blocks)
}

fn bisect(phrases: &Phrases<'_>, event: &Event) -> Block {
    let command = phrases.bisect_event(event);
    Block::Next(Vec::from_iter(command.map(|command| Advice { text: String::new(), command: Some(command) })))
}

fn drift(phrases: &Phrases<'_>, change: &Change) -> Block {
    let [start, end] = change.range.map(|run| phrases.run(run));
    let command = phrases.run_ends(change);
    let text = match command {
        Some(_) => "Measure the two ends together, which names the methods:",
        None => {
            "Measure the code of those two runs together with `jmhstat run --explain`, which names the methods."
        }
    };
    let advice =
        (change.is_worse() && change.is_in_effect()).then(|| Advice { text: text.to_owned(), command });
    let blocks = vec![
        Block::List(list([(change.scope, phrases.change(change))])),
        Block::Next(Vec::from_iter(advice)),
    ];
    Block::Finding(format!("From about {start} to {end}, with no single step to blame:"), blocks)
}

fn possible_steps(phrases: &Phrases<'_>) -> Option<Block> {
    finding(
        "These look like changes, but too few runs surround them to rule out chance:",
        phrases.findings.possible_steps.iter().map(|step| (step.scope, phrases.change_since(step))),
        "Record more runs, which will settle it.",
    )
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
            change::size(typical)
        ));
    }
    let untested = findings.gate.rows.iter().filter(|row| row.verdict == Verdict::Untested);
    let untested =
        untested.filter(|row| phrases.track(row.scope).is_some_and(|track| track.is_gated)).count();
    if untested > 0 && findings.gate.doubts.is_empty() && findings.gate.runs_measured >= RUNS_NEEDED {
        basis.push(format!(
            "It cannot yet judge {}, since each needs {RUNS_NEEDED} recent values with enough digits.",
            counted(untested, "benchmark")
        ));
    }
    basis
}
