//! The verdict in one sentence, such as `FAILED: 1 of 6 benchmarks got slower.`
//!
//! It counts the rows of each kind, with those that fail the gate first. Anything that makes the verdict
//! worth less than it seems stands right beside it, as a caution.

use super::{Tone, agreeing, selection};
use crate::compare::{Comparison, Doubt, Outcome, Overall, Report, SCORE, Verdict};
use crate::model::words::{counted, listed};
use crate::report::change::Measure;
use crate::report::grid::width;
use crate::report::{figures, table};
use std::collections::BTreeMap;

/// With each of these numbers of forks a side, the smallest slowdown that is usually caught.
const SEEN_WITH_FEW_FORKS: [(usize, &str); 2] = [(1, "50%"), (2, "20%")];

/// How many incidents, and how many notes, stand beside the verdict. The notes below have them all.
const MOST_LISTED: usize = 3;

pub(in crate::report) struct Headline {
    pub tone: Tone,
    /// Such as `FAILED:`.
    opening: &'static str,
    /// The most important first. There is at least one.
    clauses: Vec<String>,
    pub cautions: Vec<String>,
}

/// What a row does to the gate, from the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Fails,
    StopsPass,
    None,
}

/// The rows that were judged, by their effect and by their verdict.
type Groups<'r> = BTreeMap<(Effect, Verdict), Vec<&'r Comparison>>;

impl Headline {
    pub fn of(report: &Report) -> Self {
        let judged: Vec<&Comparison> = report.comparisons.iter().filter(|row| row.better.is_some()).collect();
        let mut groups = Groups::new();
        for &row in judged.iter().filter(|row| row.verdict < Verdict::Ok) {
            let effect = match row {
                _ if row.fails => Effect::Fails,
                _ if row.stops_pass => Effect::StopsPass,
                _ => Effect::None,
            };
            groups.entry((effect, row.verdict)).or_default().push(row);
        }
        let has_bad_news =
            groups.keys().any(|&(effect, verdict)| effect != Effect::None || verdict <= Verdict::Suspect);
        let mut clauses = failures_outside_rows(report);
        if clauses.is_empty() && !has_bad_news {
            clauses
                .push(selection::nothing_affected(report).unwrap_or_else(|| nothing_found(report, &judged)));
        }
        for (index, rows) in groups.values().enumerate() {
            let says_total = index == 0 && has_bad_news;
            let total = if says_total {
                format!(" of {}", counted(judged.len(), noun(report)))
            } else {
                String::new()
            };
            clauses.push(format!("{}{total} {}", rows.len(), predicate(report, rows)));
        }
        let allocating = judged.iter().filter(|row| !row.fails && table::allocates_more(row)).count();
        if allocating > 0 {
            clauses.push(format!("{allocating} {} more", agreeing(allocating, "allocates", "allocate")));
        }

        let cautions = cautions(report, &judged);
        let is_clean = cautions.is_empty() && leaves_no_doubt(report, &judged);
        let (tone, opening) = match report.outcome {
            _ if !report.is_gate => (Tone::Neutral, "Found:"),
            Outcome::Passed if is_clean => (Tone::Good, "PASSED:"),
            Outcome::Passed if has_bad_news => (Tone::Warning, "PASSED, but"),
            Outcome::Passed => (Tone::Warning, "PASSED:"),
            Outcome::Failed => (Tone::Bad, "FAILED:"),
            Outcome::Undecided => (Tone::Warning, "NO VERDICT:"),
        };
        Self { tone, opening, clauses, cautions }
    }

    /// The verdict without its cautions.
    pub fn sentence(&self) -> String {
        self.with_clauses(self.clauses.len())
    }

    /// The verdict with its cautions, in one line.
    pub fn line(&self) -> String {
        self.cautions.iter().fold(self.sentence(), |line, caution| format!("{line} Caution: {caution}."))
    }

    /// As much of the verdict as fits in one line of `most` columns.
    pub fn within(&self, most: usize) -> String {
        let pointer = if self.cautions.is_empty() { "" } else { " See the caution above." };
        let shorter = (1..=self.clauses.len()).rev().map(|count| self.with_clauses(count) + pointer);
        let fitting = [self.line()].into_iter().chain(shorter).find(|line| width(line) <= most);
        fitting.unwrap_or_else(|| {
            format!("{}, as the top says.", self.opening.split([':', ',']).next().unwrap_or_default())
        })
    }

    fn with_clauses(&self, count: usize) -> String {
        format!("{} {}.", self.opening, self.clauses[..count].join("; "))
    }
}

/// Whether a pass earns its green mark: no row needs attention, and most rows were clear enough to judge.
fn leaves_no_doubt(report: &Report, judged: &[&Comparison]) -> bool {
    let unclear =
        judged.iter().filter(|row| matches!(row.verdict, Verdict::Inconclusive | Verdict::Untested));
    judged.iter().all(|row| !table::needs_attention(row) || is_excused(row))
        && 2 * unclear.count() <= judged.len()
        && report.growth.iter().all(|growth| !growth.undecided)
        && report.incidents.is_empty()
}

/// Whether the user has allowed this benchmark to be missing.
fn is_excused(row: &Comparison) -> bool {
    row.verdict == Verdict::Missing && !row.fails
}

/// A row is a benchmark, unless a benchmark has several.
pub(super) fn noun(report: &Report) -> &'static str {
    let has_several = report.variants.len() > 2
        || report.comparisons.iter().any(|row| &*row.metric != SCORE || row.condition().is_some());
    if has_several { "comparison" } else { "benchmark" }
}

/// The overall means that regressed although no row did.
pub(super) fn lone_overall_regressions(report: &Report) -> Vec<&Overall> {
    if report.comparisons.iter().any(|row| row.verdict == Verdict::Regressed) {
        return Vec::new();
    }
    report.overall.iter().filter(|overall| overall.verdict == Verdict::Regressed).collect()
}

fn failures_outside_rows(report: &Report) -> Vec<String> {
    let mut clauses = Vec::new();
    let growing = report.growth.iter().filter(|growth| growth.fails).count();
    if growing > 0 {
        clauses.push(format!("{} grew from one JDK to the next", counted(growing, "overhead")));
    }
    for overall in lone_overall_regressions(report).into_iter().take(MOST_LISTED) {
        let change = Measure::Time.change(overall.overhead.estimate);
        clauses.push(format!("{} is {change} on average", overall.variant));
    }
    clauses.extend((!report.incidents.is_empty()).then(|| listed(&report.incidents, MOST_LISTED)));
    clauses.extend(report.unfinished.then(|| "the run is unfinished".to_owned()));
    clauses.extend(report.doubts.iter().filter(|_| report.is_gate).filter_map(|doubt| match doubt {
        Doubt::BaseAssumed(rival) => Some(format!(
            "nothing says which side is the base, and with {rival:?} as the base it would not pass; name it with --baseline"
        )),
        Doubt::Unread => Some("a part of the input was not compared".to_owned()),
        Doubt::Unseen if !report.unfinished => {
            Some("the run ended before it had looked at everything".to_owned())
        }
        _ => None,
    }));
    clauses
}

fn nothing_found(report: &Report, judged: &[&Comparison]) -> String {
    if report.is_idle_shard() {
        return "this shard has nothing to compare".to_owned();
    }
    let Some(first) = judged.first() else { return "no row is left to judge".to_owned() };
    if report.is_nothing_tested() {
        return "nothing could be tested".to_owned();
    }
    let rows = counted(judged.len(), noun(report));
    if judged.iter().any(|row| row.limit.is_budget || row.limit.fraction != first.limit.fraction) {
        return format!("nothing is clearly over its limit in {rows}");
    }
    let change = match are_about_speed(judged) {
        _ if report.settings.against => "growth",
        true => "slowdown",
        false => "regression",
    };
    format!("no clear {change} above {} in {rows}", figures::setting(first.limit.fraction))
}

fn are_about_speed(rows: &[&Comparison]) -> bool {
    rows.iter().all(|row| &*row.metric == SCORE)
}

/// What these rows, which have one verdict, have done.
fn predicate(report: &Report, rows: &[&Comparison]) -> String {
    let is = agreeing(rows.len(), "is", "are");
    let [worse, better] = if are_about_speed(rows) { ["slower", "faster"] } else { ["worse", "better"] };
    let have_budgets = rows.iter().all(|row| row.limit.is_budget);
    match (rows[0].verdict, report.settings.against) {
        (Verdict::Untested, _) if rows[0].stops_pass && rows[0].candidate_score() == Some(0.0) => {
            "took no time".to_owned()
        }
        (Verdict::Untested, _) if rows[0].stops_pass => {
            format!("may be far {worse}, but could not be tested")
        }
        _ if rows[0].stops_pass => format!("{is} probably {worse}, but more forks are needed to be sure"),
        (Verdict::Failed, _) => "crashed".to_owned(),
        (Verdict::Regressed, _) if have_budgets => format!("{is} over budget"),
        (Verdict::Suspect, _) if have_budgets => "may be over budget".to_owned(),
        (Verdict::Regressed, true) => "gained overhead".to_owned(),
        (Verdict::Suspect, true) => "may have gained overhead".to_owned(),
        (Verdict::Improved, true) => "lost overhead".to_owned(),
        (Verdict::Regressed, false) => format!("got {worse}"),
        (Verdict::Suspect, false) => format!("may be {worse}"),
        (Verdict::Improved, false) => format!("got {better}"),
        (Verdict::Missing, _) => format!("{is} missing"),
        (Verdict::Added, _) => format!("{is} new"),
        (Verdict::Untested, _) => "could not be tested".to_owned(),
        (Verdict::Inconclusive, _) if rows.iter().any(|row| row.ran_other_benchmarks()) => {
            "cannot be vouched for".to_owned()
        }
        (Verdict::Inconclusive, _) => format!("{is} too noisy to tell"),
        (Verdict::Ok | Verdict::Cleared, _) => format!("{is} fine"),
    }
}

fn cautions(report: &Report, judged: &[&Comparison]) -> Vec<String> {
    let doubts = report.notes.iter().filter(|note| note.kind().qualifies_verdict());
    let mut cautions: Vec<String> = doubts.take(MOST_LISTED).map(|note| note.message().to_owned()).collect();
    // A run measures until it has enough forks, however few that takes.
    if report.outcome == Outcome::Passed && report.settings.sequential.is_none() {
        cautions.extend(too_few_forks(judged));
    }
    cautions
}

fn too_few_forks(judged: &[&Comparison]) -> Option<String> {
    let compared: Vec<usize> = judged.iter().map(|row| row.forks()).filter(|&forks| forks > 0).collect();
    let fewest = *compared.iter().min()?;
    let (_, seen) = SEEN_WITH_FEW_FORKS.into_iter().find(|(forks, _)| *forks == fewest)?;
    let count = compared.iter().filter(|&&forks| forks == fewest).count();
    let scope =
        if count == compared.len() { String::new() } else { format!(" in {}", counted(count, "row")) };
    Some(format!(
        "with only {} a side{scope}, a slowdown smaller than about {seen} will usually go unnoticed",
        counted(fewest, "fork")
    ))
}
