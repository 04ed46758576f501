//! Judges the latest runs, for a nightly job.
//!
//! One bad run is only suspect, because outliers are common; two in a row are regressed. A benchmark that
//! has just crashed or vanished needs no statistics, and fails at once as it does in a comparison.
//!
//! The gate never passes on a guess. It gives no verdict where the latest run may be another than it seems, or
//! where a benchmark looks far worse and cannot be tested.

use super::analysis::{Group, suite_scale};
use super::findings::{Change, Event, Gate, Row, Scale, Scope, Track};
use super::{Flaw, HistoryRun, Suite, events};
use crate::compare::{Outcome, Verdict, is_failing};
use crate::group::OrderedSet;
use crate::model::{Direction, Note, NoteCode, SCORE, words};
use crate::policy::{Limit, Options};
use crate::stats::series::{
    FEWEST_EARLIER_RUNS, GROSS, GrossKind, GrossSlowdown, HeldOut, LatestReading, Shift, Signal,
    gross_slowdown, median,
};

/// How many runs it takes before anything can regress.
pub(crate) const RUNS_NEEDED: usize = FEWEST_EARLIER_RUNS + 2;

/// A benchmark in which a slowdown of this size would go unnoticed is too noisy to watch.
const TOO_NOISY: f64 = 0.25;

/// A suite is retired once it has sat out this many times its longest pause, and this many runs at least.
const PAUSES_UNTIL_RETIRED: usize = 3;

pub(super) struct Context<'a> {
    pub runs: &'a [HistoryRun],
    pub suites: &'a [Suite],
    pub tracks: &'a [Track],
    pub suite_limits: &'a [Limit],
    pub options: &'a Options,
}

/// What the last run says alone, and what the last two say together.
#[derive(Clone, Copy)]
struct Readings {
    last: Option<LatestReading>,
    last_two: Option<LatestReading>,
}

pub(super) fn judge(
    context: &Context<'_>,
    groups: &[Group],
    mut doubts: Vec<String>,
    notes: &mut Vec<Note>,
) -> Gate {
    let (active, retired): (Vec<usize>, Vec<usize>) =
        (0..context.suites.len()).partition(|&suite| !context.is_retired(&context.suites[suite]));
    let groups = groups.iter().filter(|group| active.contains(&group.suite));
    let mut rows = context.without_repeated_losses(groups.flat_map(|group| context.rows(group)).collect());
    doubts.extend(active.iter().filter_map(|&suite| context.doubt_of_order(suite, &mut rows)));
    rows.sort_by(by_gravity);

    let suites: Vec<&Suite> = active.iter().map(|&suite| &context.suites[suite]).collect();
    let incidents: Vec<String> = suites.iter().filter_map(|suite| context.incident(suite)).collect();
    let late = suites.iter().filter(|suite| {
        suite.is_inferred && context.runs_sat_out(suite) == 1 && context.longest_pause(suite) == 1
    });
    let late = Vec::from_iter(late.filter_map(|suite| suite.name.as_ref()));
    if !late.is_empty() {
        let message = format!(
            "these jobs have no part in the latest run yet, and are judged up to the one before: {}",
            words::listed(late, 5)
        );
        notes.push(Note::new(NoteCode::LeftOut, message));
    }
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
            || !(incidents.is_empty() && doubts.is_empty())
            || rows.iter().any(|row| row.is_doubtful)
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
    Gate { outcome, rows, regressed, suspect, incidents, doubts, runs_measured, typical_visible }
}

/// The last of the first `columns` that is known to hold every benchmark of its time.
pub(super) fn last_whole_column(suite: &Suite, columns: usize) -> usize {
    suite.flaws[..columns].iter().rposition(Option::is_none).unwrap_or(0)
}

fn by_gravity(a: &Row, b: &Row) -> std::cmp::Ordering {
    let [overhead_a, overhead_b] =
        [a, b].map(|row| row.change.as_ref().map_or(0.0, |change| change.overhead.estimate));
    (!a.fails, !a.is_doubtful, a.verdict)
        .cmp(&(!b.fails, !b.is_doubtful, b.verdict))
        .then(overhead_b.total_cmp(&overhead_a))
}

impl Context<'_> {
    /// Suites may run at different rates, so each is judged on its own latest runs for as long as it lives.
    pub fn is_retired(&self, suite: &Suite) -> bool {
        // A run without results may be that of another job, and so keeps no inferred one alive.
        let last = suite.lost_ending.filter(|_| !suite.is_inferred).or(suite.runs.last().copied());
        last.is_some_and(|last| self.runs.len() - 1 - last > PAUSES_UNTIL_RETIRED * self.longest_pause(suite))
    }

    /// Whether a job is more than late. Its benchmarks are then missing, as they would be from one suite.
    fn has_stopped(&self, suite: &Suite) -> bool {
        suite.is_inferred && suite.runs.len() > 1 && self.runs_sat_out(suite) == self.longest_pause(suite) + 1
    }

    fn runs_sat_out(&self, suite: &Suite) -> usize {
        suite.runs.last().map_or(0, |last| self.runs.len() - 1 - last)
    }

    fn longest_pause(&self, suite: &Suite) -> usize {
        suite.runs.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(1)
    }

    fn incident(&self, suite: &Suite) -> Option<String> {
        let of_suite = suite.name.as_ref().map_or_else(String::new, |name| format!(" of {name}"));
        let (run, what) = match (&suite.lost_ending, suite.flaws.last()) {
            (Some(run), _) => (*run, "has no results"),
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
        if group.is_score && suite.lost_ending.is_none() && !self.has_stopped(suite) && last_two.is_some() {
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
        let latest = if suite.lost_ending.is_some() || self.has_stopped(suite) {
            suite.runs.len()
        } else {
            suite.runs.len() - 1
        };
        // A time of zero is no more a measurement than a rate of zero, but other metrics may well be zero.
        let cannot_be_zero = track.better == Direction::Higher
            || (&*series.subject.metric == SCORE
                && series
                    .unit
                    .as_ref()
                    .is_some_and(|unit| !unit.is_bytes_per_op() && unit.direction().is_some()));
        let verdict = if series.last_seen < last_whole_column(suite, latest) {
            return None;
        } else if series.last_seen < latest {
            Verdict::Missing
        } else if series.failure.is_some() || (cannot_be_zero && series.values[latest] == 0.0) {
            Verdict::Failed
        } else if series.first_seen == latest && latest > 0 {
            Verdict::Added
        } else if costs[latest].is_nan() || !track.is_gated {
            Verdict::Untested
        } else {
            let scale = Scale::of_track(index, track);
            let row = self.tested_row(scale, Some(costs), readings);
            let gross = gross_slowdown(costs).filter(|_| row.verdict != Verdict::Regressed);
            return Some(self.with_gross_slowdown(row, scale, gross));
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
        let rounding = scale.track.map_or(0.0, |track| 2.0 * track.series.rounding(scale.runs.len() - 1));
        let smallest_visible = readings
            .last_two
            .map(|reading| reading.smallest_visible.max(scale.limit.fraction.ln_1p() + rounding).exp_m1());
        let has_too_few_digits = rounding.exp_m1() > TOO_NOISY;
        let is_too_noisy = scale.track.is_some()
            && smallest_visible.is_some_and(|size| size > TOO_NOISY.max(scale.limit.fraction));
        let is_worse = matches!(last_two, Some((Signal::Worse, _)));
        let (verdict, change) = match (last, last_two) {
            (_, Some((Signal::Worse, change))) if change.exceeds_limit() => {
                (Verdict::Regressed, Some(change))
            }
            (Some((Signal::Worse, change)), _) if change.exceeds_limit() => (Verdict::Suspect, Some(change)),
            (_, Some((Signal::Better, change)))
                if change.beyond_rounding.ln_1p() < -scale.limit.fraction.ln_1p() =>
            {
                (Verdict::Improved, Some(change))
            }
            (_, Some((_, change))) if has_too_few_digits => (Verdict::Untested, Some(change)),
            (_, Some((_, change))) => {
                (if is_too_noisy { Verdict::Inconclusive } else { Verdict::Ok }, Some(change))
            }
            (_, None) => (Verdict::Untested, None),
        };
        let is_tolerated = is_worse && verdict == Verdict::Ok;
        let is_far_worse =
            |change: &Change| change.overhead.estimate > GROSS.exp_m1().max(change.limit.fraction);
        let is_doubtful =
            is_worse && verdict == Verdict::Untested && change.as_ref().is_some_and(is_far_worse);
        let moved =
            readings.last_two.and_then(|LatestReading { signal, shift, is_level_new, .. }| match signal {
                Signal::Level => is_level_new.then_some(Shift { after: shift.before, ..shift }),
                Signal::Worse | Signal::Better => Some(shift),
            });
        let smallest_visible = smallest_visible.filter(|_| !has_too_few_digits);
        Row { change, moved, is_doubtful, is_tolerated, smallest_visible, ..self.row(scale.scope, verdict) }
    }

    /// Overrules the test of a row that has a gross slowdown above its limit.
    fn with_gross_slowdown(&self, row: Row, scale: Scale<'_>, gross: Option<GrossSlowdown>) -> Row {
        let Some(GrossSlowdown { pattern, range, shift }) = gross else { return row };
        let change = scale.change(range[1], range, shift);
        if !change.exceeds_limit() {
            return row;
        }
        let verdict = if pattern == GrossKind::Unproved { Verdict::Untested } else { Verdict::Regressed };
        Row {
            change: Some(change),
            moved: (pattern == GrossKind::Lasting).then_some(shift),
            is_intermittent: pattern == GrossKind::Intermittent,
            is_doubtful: pattern == GrossKind::Unproved,
            smallest_visible: row.smallest_visible,
            ..self.row(scale.scope, verdict)
        }
    }

    /// Where the order of a suite's latest runs is unknown, takes the verdict from each row that depends on it.
    fn doubt_of_order(&self, index: usize, rows: &mut [Row]) -> Option<String> {
        let suite = &self.suites[index];
        let tie = suite.ties.last().filter(|tie| tie.end + 1 >= suite.runs.len())?;
        let mut is_in_doubt = false;
        // A suite's row follows those of its tracks.
        rows.sort_by_key(|row| row.scope.track().is_none());
        for row in rows {
            let depends = match row.scope {
                Scope::Track(track) if self.tracks[track].suite == index && self.tracks[track].is_gated => {
                    let costs = &self.tracks[track].costs()[tie.clone()];
                    let [lowest, highest] =
                        [f64::min, f64::max].map(|extreme| costs.iter().copied().fold(f64::NAN, extreme));
                    let visible = row
                        .smallest_visible
                        .unwrap_or(TOO_NOISY)
                        .min(TOO_NOISY)
                        .max(self.tracks[track].limit.fraction);
                    let has_gaps = !lowest.is_nan() && costs.iter().any(|cost| cost.is_nan());
                    highest - lowest > visible.ln_1p() || has_gaps
                }
                scope => scope == Scope::Suite(index) && is_in_doubt,
            };
            // Where the last run is known and is good, nothing that came before it can fail.
            if depends
                && (tie.end == suite.runs.len()
                    || matches!(row.verdict, Verdict::Regressed | Verdict::Suspect))
            {
                *row =
                    Row { smallest_visible: row.smallest_visible, ..self.row(row.scope, Verdict::Untested) };
                is_in_doubt = true;
            }
        }
        let labels = suite.runs[tie.clone()].iter().map(|&run| &self.runs[run].label);
        is_in_doubt.then(|| {
            format!(
                "the verdict depends on the order of {}, which their names do not tell",
                words::listed(labels, 4)
            )
        })
    }

    fn row(&self, scope: Scope, verdict: Verdict) -> Row {
        let fails = is_failing(verdict, self.options);
        Row {
            scope,
            verdict,
            fails,
            change: None,
            moved: None,
            is_intermittent: false,
            is_doubtful: false,
            is_tolerated: false,
            smallest_visible: None,
        }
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
fn latest_change(scale: Scale<'_>, costs: Option<&[f64]>, reading: LatestReading, held: usize) -> Change {
    let first_held = scale.runs.len() - held;
    let halfway = (reading.shift.before + reading.shift.after) / 2.0;
    let last_good = costs
        .filter(|_| reading.signal == Signal::Worse)
        .and_then(|costs| costs[..first_held].iter().rposition(|&cost| cost < halfway))
        .unwrap_or(first_held - 1);
    scale.change(last_good + 1, [last_good, first_held], reading.shift)
}
