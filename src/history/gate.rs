//! Judges the latest runs, for a nightly job.
//!
//! One bad run is only suspect, because outliers are common; two in a row are regressed. A benchmark that
//! has just crashed or vanished needs no statistics, and fails at once as it does in a comparison.

use super::analysis::{Group, suite_scale};
use super::findings::{Change, Event, Gate, Row, Scale, Scope, Track};
use super::{Flaw, Run, Suite, events};
use crate::compare::{Outcome, Verdict, is_failing};
use crate::group::OrderedSet;
use crate::model::{Direction, Note, NoteCode, SCORE, words};
use crate::policy::{Limit, Options};
use crate::stats::series::{FEWEST_EARLIER_RUNS, HeldOut, Reading, Signal, median};

/// How many runs it takes before anything can regress.
pub(crate) const RUNS_NEEDED: usize = FEWEST_EARLIER_RUNS + 2;

/// A benchmark in which a slowdown of this size would go unnoticed is too noisy to watch.
const TOO_NOISY: f64 = 0.25;

/// A suite is retired once it has sat out this many times its longest pause, and this many runs at least.
const PAUSES_UNTIL_RETIRED: usize = 3;

pub(super) struct Context<'a> {
    pub runs: &'a [Run],
    pub suites: &'a [Suite],
    pub tracks: &'a [Track],
    pub suite_limits: &'a [Limit],
    pub options: &'a Options,
}

/// What the last run says alone, and what the last two say together.
#[derive(Clone, Copy)]
struct Readings {
    last: Option<Reading>,
    last_two: Option<Reading>,
}

pub(super) fn judge(context: &Context<'_>, groups: &[Group], notes: &mut Vec<Note>) -> Gate {
    let (active, retired): (Vec<usize>, Vec<usize>) =
        (0..context.suites.len()).partition(|&suite| !context.is_retired(&context.suites[suite]));
    let groups = groups.iter().filter(|group| active.contains(&group.suite));
    let mut rows = context.without_repeated_losses(groups.flat_map(|group| context.rows(group)).collect());
    rows.sort_by(by_gravity);

    let suites: Vec<&Suite> = active.iter().map(|&suite| &context.suites[suite]).collect();
    let incidents: Vec<String> = suites.iter().filter_map(|suite| context.incident(suite)).collect();
    let is_broken = suites
        .iter()
        .any(|suite| suite.lost_ending.is_some() || suite.flaws.last() == Some(&Some(Flaw::CutOff)));
    let visible =
        rows.iter().filter(|row| row.scope.track().is_some()).filter_map(|row| row.smallest_visible);
    let typical_visible = Some(median(visible)).filter(|typical| !typical.is_nan());
    let outcome =
        if rows.iter().any(|row| row.fails) || (is_broken && is_failing(Verdict::Failed, context.options)) {
            Outcome::Failed
        } else if typical_visible.is_none()
            || suites.iter().any(|suite| suite.flaws.last() == Some(&Some(Flaw::Incomplete)))
        {
            Outcome::Undecided
        } else {
            Outcome::Passed
        };

    let runs_measured = suites.iter().map(|suite| suite.runs.len()).max().unwrap_or(0);
    if runs_measured < RUNS_NEEDED {
        let message = format!("the gate needs {RUNS_NEEDED} runs with results, and has {runs_measured}");
        notes.push(Note::new(NoteCode::TooFewRuns, message));
    }
    if !retired.is_empty() {
        let names = retired.iter().filter_map(|&suite| context.suites[suite].name.as_ref());
        let message =
            format!("the gate leaves out the suites that no longer run: {}", words::listed(names, 5));
        notes.push(Note::new(NoteCode::LeftOut, message));
    }
    let [regressed, suspect] =
        [Verdict::Regressed, Verdict::Suspect].map(|verdict| context.event(&rows, verdict));
    Gate { outcome, rows, regressed, suspect, incidents, runs_measured, typical_visible }
}

/// The last of the first `columns` that is known to hold every benchmark of its time.
pub(super) fn last_whole_column(suite: &Suite, columns: usize) -> usize {
    suite.flaws[..columns].iter().rposition(Option::is_none).unwrap_or(0)
}

fn by_gravity(a: &Row, b: &Row) -> std::cmp::Ordering {
    let [overhead_a, overhead_b] =
        [a, b].map(|row| row.change.as_ref().map_or(0.0, |change| change.overhead.estimate));
    (!a.fails, a.verdict).cmp(&(!b.fails, b.verdict)).then(overhead_b.total_cmp(&overhead_a))
}

impl Context<'_> {
    /// Suites may run at different rates, so each is judged on its own latest runs for as long as it lives.
    fn is_retired(&self, suite: &Suite) -> bool {
        let last = suite.lost_ending.as_ref().map(|(run, _)| run).or(suite.runs.last());
        let longest_pause = suite.runs.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(1);
        last.is_some_and(|last| self.runs.len() - 1 - last > PAUSES_UNTIL_RETIRED * longest_pause)
    }

    fn incident(&self, suite: &Suite) -> Option<String> {
        let of_suite = suite.name.as_ref().map_or_else(String::new, |name| format!(" of {name}"));
        let (run, what) = match (&suite.lost_ending, suite.flaws.last()) {
            (Some((run, _)), _) => (*run, "has no results"),
            (None, Some(Some(Flaw::CutOff))) => (*suite.runs.last()?, "was cut off"),
            (None, Some(Some(Flaw::Incomplete))) => {
                (*suite.runs.last()?, "is unfinished, or could be read only in part")
            }
            _ => return None,
        };
        Some(format!("the latest run{of_suite}, {}, {what}", self.runs[run].label))
    }

    fn rows(&self, group: &Group) -> Vec<Row> {
        let (suite, costs) = (&self.suites[group.suite], group.costs());
        let [last, last_two] = [1, 2].map(|held| HeldOut::new(&costs, held, group.machines()));
        let mut rows = Vec::new();
        for (place, &index) in group.tracks.iter().enumerate() {
            let readings = Readings { last: last.readings[place], last_two: last_two.readings[place] };
            rows.extend(self.row_of_track(index, costs[place], readings));
        }
        // As in a comparison, a benchmark whose limit a rule sets does not count towards the whole.
        let [last, last_two] = [last, last_two]
            .map(|held_out| held_out.suite(|place| self.tracks[group.tracks[place]].limit.rule.is_none()));
        if group.is_score && suite.lost_ending.is_none() && last_two.is_some() {
            let row = self.tested_row(
                suite_scale(group.suite, suite, self.suite_limits[group.suite]),
                None,
                Readings { last, last_two },
            );
            rows.push(row);
        }
        rows
    }

    /// `None` for a track that vanished before the latest run.
    fn row_of_track(&self, index: usize, costs: &[f64], readings: Readings) -> Option<Row> {
        let track = &self.tracks[index];
        let (suite, series) = (&self.suites[track.suite], &track.series);
        // A run without results has no column, and would come after the last.
        let latest = if suite.lost_ending.is_some() { suite.runs.len() } else { suite.runs.len() - 1 };
        let verdict = if series.last_seen < last_whole_column(suite, latest) {
            return None;
        } else if series.last_seen < latest {
            Verdict::Missing
        } else if series.failure.is_some()
            || (track.better == Direction::Higher && series.values[latest] == 0.0)
        {
            Verdict::Failed
        } else if series.first_seen == latest && latest > 0 {
            Verdict::Added
        } else if costs[latest].is_nan() || !track.is_gated {
            Verdict::Untested
        } else {
            return Some(self.tested_row(Scale::of_track(index, track), Some(costs), readings));
        };
        let row = self.row(Scope::Track(index), verdict);
        let is_excused = !track.is_gated || (verdict == Verdict::Missing && track.may_be_missing);
        Some(Row { fails: row.fails && !is_excused, ..row })
    }

    fn tested_row(&self, scale: Scale<'_>, costs: Option<&[f64]>, readings: Readings) -> Row {
        let [last, last_two] = [(readings.last, 1), (readings.last_two, 2)].map(|(reading, held)| {
            let reading = reading.filter(|reading| !reading.shift.after.is_nan())?;
            Some((reading.signal, latest_change(scale, costs, reading, held)))
        });
        let smallest_visible =
            readings.last_two.map(|reading| reading.smallest_visible.exp_m1().max(scale.limit.fraction));
        let is_too_noisy = scale.track.is_some()
            && smallest_visible.is_some_and(|size| size > TOO_NOISY.max(scale.limit.fraction));
        let is_worse = matches!(last_two, Some((Signal::Worse, _)));
        let (verdict, change) = match (last, last_two) {
            (_, Some((Signal::Worse, change))) if change.exceeds_limit() => {
                (Verdict::Regressed, Some(change))
            }
            (Some((Signal::Worse, change)), _) if change.exceeds_limit() => (Verdict::Suspect, Some(change)),
            (_, Some((Signal::Better, change)))
                if change.overhead.estimate.ln_1p() < -scale.limit.fraction.ln_1p() =>
            {
                (Verdict::Improved, Some(change))
            }
            (_, Some((_, change))) => {
                (if is_too_noisy { Verdict::Inconclusive } else { Verdict::Ok }, Some(change))
            }
            (_, None) => (Verdict::Untested, None),
        };
        let is_tolerated = is_worse && verdict == Verdict::Ok;
        Row { change, is_tolerated, smallest_visible, ..self.row(scale.scope, verdict) }
    }

    fn row(&self, scope: Scope, verdict: Verdict) -> Row {
        let fails = is_failing(verdict, self.options);
        Row { scope, verdict, fails, change: None, is_tolerated: false, smallest_visible: None }
    }

    /// A benchmark that crashed or vanished is named once, and not again for each of its metrics.
    fn without_repeated_losses(&self, mut rows: Vec<Row>) -> Vec<Row> {
        let mut lost = OrderedSet::default();
        rows.sort_by_key(|row| matches!(row.scope, Scope::Track(index) if &*self.tracks[index].series.subject.metric != SCORE));
        rows.retain(|row| match (row.scope, row.verdict) {
            (Scope::Track(index), Verdict::Failed | Verdict::Missing) => {
                let track = &self.tracks[index];
                lost.insert((track.suite, &track.series.subject.id, &track.series.subject.variant))
            }
            _ => true,
        });
        rows
    }

    fn event(&self, rows: &[Row], verdict: Verdict) -> Option<Event> {
        let changes: Vec<Change> =
            rows.iter().filter(|row| row.verdict == verdict).filter_map(|row| row.change.clone()).collect();
        Some(events::event(changes.first()?.run, changes, self.tracks))
    }
}

/// The change that the last `held` runs show. It may have begun before them, so a track's `costs` are
/// followed back to the last run that was nearer to the old level than to the new.
fn latest_change(scale: Scale<'_>, costs: Option<&[f64]>, reading: Reading, held: usize) -> Change {
    let first_held = scale.runs.len() - held;
    let halfway = (reading.shift.before + reading.shift.after) / 2.0;
    let last_good = costs
        .filter(|_| reading.signal == Signal::Worse)
        .and_then(|costs| costs[..first_held].iter().rposition(|&cost| cost < halfway))
        .unwrap_or(first_held - 1);
    scale.change(last_good + 1, [last_good, first_held], reading.shift)
}
