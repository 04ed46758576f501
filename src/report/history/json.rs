//! A history's findings as JSON. Scripts depend on these names, so fields may be added but not renamed.

use super::phrases::Phrases;
use crate::compare::{Interval, Outcome, SCHEMA, Verdict};
use crate::history::{self, Order, RUNS_NEEDED, Scope, SetupChange};
use crate::model::{Identity, Note, Unit};
use crate::report::json;
use serde::Serialize;

#[derive(Serialize)]
struct HistoryJson<'f> {
    schema: u32,
    order: Order,
    runs: Vec<RunJson<'f>>,
    standing: Vec<StandingJson<'f>>,
    suite_standing: Vec<StandingJson<'f>>,
    vanished: Vec<Vanished<'f>>,
    changes: Vec<ChangeJson<'f>>,
    suite_changes: Vec<ChangeJson<'f>>,
    events: Vec<EventJson<'f>>,
    drifts: Vec<ChangeJson<'f>>,
    suite_drifts: Vec<ChangeJson<'f>>,
    possible_changes: Vec<ChangeJson<'f>>,
    latest: Vec<Latest<'f>>,
    suite_latest: Vec<Latest<'f>>,
    latest_event: Option<EventJson<'f>>,
    incidents: &'f [String],
    doubts: &'f [String],
    runs_needed: usize,
    passed: bool,
    outcome: Outcome,
    notes: &'f [Note],
}

#[derive(Serialize)]
struct RunJson<'f> {
    label: &'f str,
    date: Option<String>,
    commit: Option<&'f str>,
    url: Option<&'f str>,
}

/// What a change or a verdict is about: a benchmark of a suite, or the suite as a whole.
#[derive(Serialize)]
struct About<'f> {
    #[serde(flatten)]
    benchmark: Option<Benchmark<'f>>,
    suite: Option<&'f str>,
}

#[derive(Serialize)]
struct Benchmark<'f> {
    #[serde(flatten)]
    id: &'f Identity,
    variant: Option<&'f str>,
    metric: &'f str,
    unit: Option<&'f Unit>,
    limit: f64,
}

#[derive(Serialize)]
struct ChangeJson<'f> {
    #[serde(flatten)]
    about: About<'f>,
    run: usize,
    range: [usize; 2],
    before: Option<f64>,
    after: Option<f64>,
    overhead: Interval,
    in_effect: bool,
}

#[derive(Serialize)]
struct StandingJson<'f> {
    #[serde(flatten)]
    about: About<'f>,
    since: usize,
    before: Option<f64>,
    after: Option<f64>,
    overhead: Interval,
    bisect: Vec<String>,
}

#[derive(Serialize)]
struct Vanished<'f> {
    #[serde(flatten)]
    about: About<'f>,
    last_run: usize,
    overhead: Option<Interval>,
}

#[derive(Serialize)]
struct EventJson<'f> {
    run: usize,
    range: [usize; 2],
    changes: Vec<ChangeJson<'f>>,
    setup_changes: &'f [SetupChange],
    bisect: Option<String>,
}

#[derive(Serialize)]
struct Latest<'f> {
    #[serde(flatten)]
    about: About<'f>,
    verdict: Verdict,
    fails: bool,
    undecided: bool,
    overhead: Option<Interval>,
    smallest_visible: Option<f64>,
    failure: Option<&'f str>,
}

pub(super) fn render(phrases: &Phrases<'_>) -> String {
    let findings = phrases.findings;
    let (changes, suite_changes) = changes(phrases, findings.steps());
    let (drifts, suite_drifts) = self::changes(phrases, &findings.drifts);
    let rows = findings.gate.rows.iter().map(|row| latest(phrases, row));
    let (latest, suite_latest) = rows.partition(|row| row.about.benchmark.is_some());
    let standing = findings.standing.iter().map(|each| standing(phrases, each));
    let (standing, suite_standing) = standing.partition(|each| each.about.benchmark.is_some());
    let vanished = findings.vanished.iter().map(|(track, standing)| Vanished {
        about: about(phrases, Scope::Track(*track)),
        last_run: findings.tracks[*track].last_run(),
        overhead: standing.as_ref().map(|standing| standing.change.overhead),
    });
    json::render(&HistoryJson {
        schema: SCHEMA,
        order: findings.order,
        runs: findings.runs.iter().map(run).collect(),
        standing,
        suite_standing,
        vanished: vanished.collect(),
        changes,
        suite_changes,
        events: findings.events.iter().map(|found| event(phrases, found)).collect(),
        drifts,
        suite_drifts,
        possible_changes: findings.possible_steps.iter().map(|step| change(phrases, step)).collect(),
        latest,
        suite_latest,
        latest_event: findings.gate.regressed.as_ref().map(|found| event(phrases, found)),
        incidents: &findings.gate.incidents,
        doubts: &findings.gate.doubts,
        runs_needed: RUNS_NEEDED.saturating_sub(findings.gate.runs_measured),
        passed: findings.gate.outcome == Outcome::Passed,
        outcome: findings.gate.outcome,
        notes: &findings.notes,
    })
}

fn run(run: &history::HistoryRun) -> RunJson<'_> {
    RunJson {
        label: &run.label,
        date: run.time.map(|time| time.date().to_string()),
        commit: run.commit.as_deref(),
        url: run.url.as_deref(),
    }
}

fn about<'f>(phrases: &Phrases<'f>, scope: Scope) -> About<'f> {
    let suite = match scope {
        Scope::Track(index) => phrases.findings.tracks[index].suite,
        Scope::Suite(index) => index,
    };
    let benchmark = phrases.track(scope).map(|track| {
        let subject = &track.series.subject;
        Benchmark {
            id: &subject.id,
            variant: subject.variant.as_deref(),
            metric: &subject.metric,
            unit: track.series.unit.as_ref(),
            limit: track.limit.fraction,
        }
    });
    About { benchmark, suite: phrases.findings.suites[suite].as_deref() }
}

/// The changes of benchmarks, and those of whole suites.
fn changes<'f>(
    phrases: &Phrases<'f>,
    all: impl IntoIterator<Item = &'f history::Change>,
) -> (Vec<ChangeJson<'f>>, Vec<ChangeJson<'f>>) {
    all.into_iter().map(|each| change(phrases, each)).partition(|change| change.about.benchmark.is_some())
}

fn change<'f>(phrases: &Phrases<'f>, change: &history::Change) -> ChangeJson<'f> {
    ChangeJson {
        about: about(phrases, change.scope),
        run: change.run,
        range: change.range,
        before: change.levels.map(|levels| levels[0]),
        after: change.levels.map(|levels| levels[1]),
        overhead: change.overhead,
        in_effect: change.is_in_effect(),
    }
}

fn standing<'f>(phrases: &Phrases<'f>, standing: &history::Standing) -> StandingJson<'f> {
    let ChangeJson { about, run: since, before, after, overhead, .. } = change(phrases, &standing.change);
    // A step that only the gate has seen so far is not among the steps.
    let steps = Some(standing.steps.as_slice()).filter(|steps| !steps.is_empty());
    let commands = steps
        .unwrap_or(std::slice::from_ref(&standing.change))
        .iter()
        .filter_map(|step| phrases.bisect(step));
    StandingJson { about, since, before, after, overhead, bisect: commands.collect() }
}

fn event<'f>(phrases: &Phrases<'f>, event: &'f history::Event) -> EventJson<'f> {
    EventJson {
        run: event.run,
        range: event.gravest().range,
        changes: event.changes.iter().map(|each| change(phrases, each)).collect(),
        setup_changes: &event.setup,
        bisect: phrases.bisect_event(event),
    }
}

fn latest<'f>(phrases: &Phrases<'f>, row: &history::Row) -> Latest<'f> {
    let track = phrases.track(row.scope).filter(|_| row.verdict == Verdict::Failed);
    Latest {
        about: about(phrases, row.scope),
        verdict: row.verdict,
        fails: row.fails,
        undecided: row.is_doubtful,
        overhead: row.change.as_ref().map(|change| change.overhead),
        smallest_visible: row.smallest_visible,
        failure: track.and_then(|track| track.series.failure.as_deref()),
    }
}
