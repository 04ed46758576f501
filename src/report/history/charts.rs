//! What makes the HTML report a trend page: a chart for each benchmark.
//!
//! A long history has hundreds of thousands of points, and an element for each would stall the browser.
//! So the page carries the values as JSON, and its script draws a chart only when that comes into view.
//! The captions are plain HTML, which maud escapes.

use super::phrases::{Phrases, value};
use crate::compare::Verdict;
use crate::history::{Change, Findings, Gravity, Row, Scope, Track};
use crate::model::Direction;
use crate::report::escaped::spelled_out;
use crate::report::page::{Block, Page, html::SEARCH_SCRIPT};
use maud::{Markup, PreEscaped, html};
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// What the script reads.
#[derive(Serialize)]
struct Data<'f> {
    runs: Vec<RunLabel<'f>>,
    /// The runs of each suite that has a chart.
    suites: BTreeMap<usize, &'f [usize]>,
    charts: Vec<Chart<'f>>,
}

#[derive(Serialize)]
struct RunLabel<'f> {
    name: String,
    commit: Option<Cow<'f, str>>,
    url: Option<&'f str>,
}

#[derive(Serialize)]
struct Chart<'f> {
    unit: String,
    suite: usize,
    /// For each run of its suite.
    values: Vec<Option<f64>>,
    line: &'f [[(usize, f64); 2]],
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    run: usize,
    tone: &'static str,
    text: String,
}

/// What was found in one track.
#[derive(Clone, Default)]
struct Card<'f> {
    steps: Vec<&'f Change>,
    drifts: Vec<&'f Change>,
    latest: Option<&'f Row>,
    /// How it stands today or stood at its end, if that is above its limit.
    standing: Option<&'f Change>,
    has_vanished: bool,
}

pub(super) fn added_to(mut page: Page, phrases: &Phrases<'_>) -> Page {
    let cards = cards(phrases.findings);
    let mut order: Vec<usize> = (0..cards.len()).collect();
    order.sort_by_key(|&index| cards[index].rank());
    let charts = html! {
        section #trends {
            (controls())
            div.trends { @for &index in &order { (card(phrases, index, &cards[index])) } }
        }
        script #history-data type="application/json" { (PreEscaped(data(phrases, &cards))) }
    };
    page.opening.push(Block::Drawn(vec![html! { p { a href="#trends" { "Go to the charts." } } }.0]));
    page.body.insert(0, Block::Drawn(vec![filter().0]));
    page.body.push(Block::Drawn(vec![charts.0]));
    page.styles = vec![include_str!("charts.css")];
    page.scripts = vec![SEARCH_SCRIPT, include_str!("chart.js"), include_str!("trends.js")];
    page
}

/// It stands above the findings, since it applies to them as well as to the charts.
fn filter() -> Markup {
    html! {
        div.trend-controls.trend-search hidden {
            input #trend-filter type="search" autocomplete="off" placeholder="Name or size=1000"
                aria-label="Filter the findings and the charts";
            span.muted #trend-count role="status" {}
        }
    }
}

fn controls() -> Markup {
    html! {
        h2 { "Charts" }
        p.muted {
            "Each dot is a run, and the line is the level on a typical machine. A dashed line marks a change. "
            "Point at a chart to read a run. A click, a tap or an arrow key pins it, and a second click or Esc lets go."
        }
        noscript { p.warn { "The charts need JavaScript." } }
        div.trend-controls hidden {
            label { input #trend-changed type="checkbox" autocomplete="off"; "Only those with findings" }
            select #trend-span autocomplete="off" aria-label="The runs to show" {
                option value="0" { "All runs" }
                @for runs in [365, 90, 30] { option value=(runs) { "Last " (runs) " runs" } }
            }
        }
    }
}

fn cards(findings: &Findings) -> Vec<Card<'_>> {
    let mut cards = vec![Card::default(); findings.tracks.len()];
    for step in findings.steps() {
        step.scope.track().into_iter().for_each(|index| cards[index].steps.push(step));
    }
    for drift in &findings.drifts {
        drift.scope.track().into_iter().for_each(|index| cards[index].drifts.push(drift));
    }
    for row in &findings.gate.rows {
        row.scope.track().into_iter().for_each(|index| cards[index].latest = Some(row));
    }
    let vanished = findings.vanished.iter().filter_map(|(_, standing)| standing.as_ref());
    for change in findings.standing.iter().chain(vanished).map(|standing| &standing.change) {
        change.scope.track().into_iter().for_each(|index| cards[index].standing = Some(change));
    }
    findings.vanished.iter().for_each(|(index, _)| cards[*index].has_vanished = true);
    cards
}

impl Card<'_> {
    /// Those that need attention come first, then those that changed, and last those that no longer run.
    fn rank(&self) -> (bool, bool, Option<Gravity>, bool) {
        let gravity = self.steps.iter().chain(&self.drifts).map(|change| change.gravity).min();
        (!self.latest.is_some_and(Row::needs_attention), gravity.is_none(), gravity, self.has_vanished)
    }

    /// The change that the latest runs show, if it is one for the worse.
    fn recent_change(&self) -> Option<&Change> {
        self.latest
            .filter(|row| matches!(row.verdict, Verdict::Regressed | Verdict::Suspect))?
            .change
            .as_ref()
    }

    /// Whether that change is already listed as a step, and must not be shown twice.
    fn is_recent_change_a_step(&self) -> bool {
        self.recent_change().zip(self.steps.last()).is_some_and(|(recent, step)| step.run > recent.range[0])
    }
}

fn card(phrases: &Phrases<'_>, index: usize, card: &Card<'_>) -> Markup {
    let (track, name) = (&phrases.findings.tracks[index], phrases.name(Scope::Track(index)));
    // The name has what the id lacks, such as a suite or a metric, after its benchmark.
    let details = name.split_once(" (").map_or("", |(_, details)| details.trim_end_matches(')'));
    let better = if track.better == Direction::Lower { "lower is better" } else { "higher is better" };
    html! {
        figure.trend id={ "trend-" (index) } data-chart=(index) data-search={ (track.series.subject.id) " " (details) } {
            figcaption {
                strong title=(track.series.subject.id) { (name) }
                div.muted {
                    @if let Some((_, last)) = track.points().next_back() { "Last " (value(last, track)) ", " }
                    (better)
                    @for (tone, text) in badges(phrases, card) { " · " span.(tone) { (text) } }
                }
            }
            div.plot {}
            div.ends.muted { span {} span {} }
            p.readout {}
        }
    }
}

fn tone(change: &Change) -> &'static str {
    match change.gravity {
        Gravity::SlowerStill => "bad",
        Gravity::WithinLimit | Gravity::NeverMended | Gravity::Past => "warn",
        Gravity::Faster => "good",
    }
}

/// A few words each on the latest runs, and on where it stands.
fn badges(phrases: &Phrases<'_>, card: &Card<'_>) -> Vec<(&'static str, String)> {
    let size = card
        .latest
        .and_then(|row| row.change.as_ref())
        .map_or_else(String::new, |change| phrases.size(change));
    let latest = match card.latest.map(|row| row.verdict) {
        _ if card.latest.is_some_and(|row| row.is_doubtful) => Some(("warn", format!("looks {size}"))),
        _ if card.latest.is_some_and(|row| row.is_intermittent) => {
            Some(("bad", format!("{size} in some runs")))
        }
        Some(Verdict::Regressed) => Some(("bad", format!("{size} in the last two runs"))),
        Some(Verdict::Suspect) => Some(("warn", format!("{size} in the last run"))),
        Some(Verdict::Failed) => Some(("bad", "crashed".to_owned())),
        Some(Verdict::Missing) => Some(("bad", "missing".to_owned())),
        Some(Verdict::Inconclusive) => Some(("warn", "too noisy to watch".to_owned())),
        _ => card.has_vanished.then(|| ("muted", "no longer runs".to_owned())),
    };
    let is_recent =
        |standing: &Change| card.recent_change().is_some_and(|recent| standing.run > recent.range[0]);
    let standing = card.standing.filter(|standing| !is_recent(standing)).map(|standing| {
        let (tone, when) = if card.has_vanished { ("warn", "at its end ") } else { ("bad", "") };
        (tone, format!("{when}{}", phrases.size_since(standing)))
    });
    [latest, standing].into_iter().flatten().collect()
}

/// JSON that can stand in a `script` element, which any `<` in it might end.
fn data(phrases: &Phrases<'_>, cards: &[Card<'_>]) -> String {
    let findings = phrases.findings;
    let runs = findings.runs.iter().enumerate().map(|(index, run)| RunLabel {
        name: spelled_out(&phrases.run(index)).into_owned(),
        commit: run.commit.as_deref().map(spelled_out),
        url: run.url.as_deref().filter(|url| spelled_out(url) == *url),
    });
    let charts = findings.tracks.iter().zip(cards).map(|(track, card)| chart(phrases, track, card));
    let suites = findings.tracks.iter().map(|track| (track.suite, &*track.runs)).collect();
    let data = Data { runs: runs.collect(), suites, charts: charts.collect() };
    serde_json::to_string(&data)
        .expect("the data have only text keys")
        .replace('<', "\\u003c")
        .replace('#', "\\u0023")
}

fn chart<'f>(phrases: &Phrases<'_>, track: &'f Track, card: &Card<'_>) -> Chart<'f> {
    let recent = card.recent_change().filter(|_| !card.is_recent_change_a_step());
    let changes = card.steps.iter().copied().chain(recent);
    Chart {
        unit: track
            .series
            .unit
            .as_ref()
            .map_or_else(String::new, |unit| spelled_out(&unit.to_string()).into_owned()),
        suite: track.suite,
        values: track.series.values.iter().map(|&value| (!value.is_nan()).then(|| rounded(value))).collect(),
        line: &track.line,
        marks: changes
            .map(|change| Mark { run: change.run, tone: tone(change), text: phrases.size(change) })
            .collect(),
    }
}

/// Five digits are more than a chart can show, and keep the page a third of the size.
fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
