//! From a history to its findings: chooses the series that the options ask for, and has them studied.
//!
//! The series of one suite and one metric are studied together, since they share their machines and
//! their chances of a false alarm. Such a set is a [`Group`].

use super::findings::{Change, Findings, Scale, Scope, Track};
use super::selection::{Selection, select};
use super::{History, Suite, events, gate};
use crate::error::Result;
use crate::group::group_by;
use crate::model::SCORE;
use crate::policy::{Limit, Options};
use crate::stats::series::{self, Course, Machines, Shift};

/// The tracks of one suite and metric.
pub(super) struct Group {
    pub suite: usize,
    pub tracks: Vec<usize>,
    /// In step with the tracks.
    costs: Vec<Vec<f64>>,
    /// Only scores are known to follow the machine, and to add up to a suite.
    pub is_score: bool,
}

impl Group {
    pub fn costs(&self) -> Vec<&[f64]> {
        self.costs.iter().map(Vec::as_slice).collect()
    }

    pub fn machines(&self) -> Machines {
        if self.is_score { Machines::Matter } else { Machines::DoNotMatter }
    }
}

pub(crate) fn analyse(history: History, options: &Options, is_gate: bool) -> Result<Findings> {
    let History { runs, order, mut suites, mut notes } = history;
    notes.extend(options.notes.iter().cloned());
    let Selection { mut tracks, suite_limits } = select(&mut suites, options, &mut notes)?;
    let groups = groups(&tracks);

    let mut changes = Changes::default();
    for group in &groups {
        let suite = &suites[group.suite];
        for (&index, course) in group.tracks.iter().zip(series::courses(&group.costs(), group.machines())) {
            tracks[index].line = line(&tracks[index], &course);
            let still_runs =
                tracks[index].series.last_seen >= gate::last_whole_column(suite, suite.runs.len());
            changes.add(Scale::of_track(index, &tracks[index]), &course, still_runs);
        }
        if group.is_score {
            changes.add(
                suite_scale(group.suite, suite, suite_limits[group.suite]),
                &series::suite_course(&group.costs()),
                true,
            );
        }
    }
    changes.drifts.sort_by(Change::by_gravity);
    changes.possible_steps.sort_by(Change::by_gravity);

    let gate = gate::judge(
        &gate::Context {
            runs: &runs,
            suites: &suites,
            tracks: &tracks,
            suite_limits: &suite_limits,
            options,
        },
        &groups,
        &mut notes,
    );
    let largest_group = groups.iter().map(|group| group.tracks.len()).max().unwrap_or(1);
    Ok(Findings {
        runs,
        order,
        suites: suites.into_iter().map(|suite| suite.name).collect(),
        events: events::group(changes.steps, &tracks),
        tracks,
        drifts: changes.drifts,
        possible_steps: changes.possible_steps,
        fewest_runs_for_a_step: series::fewest_runs_for_a_step(largest_group),
        gate,
        is_gate,
        notes,
    })
}

fn groups(tracks: &[Track]) -> Vec<Group> {
    let groups =
        group_by(0..tracks.len(), |&index| (tracks[index].suite, &*tracks[index].series.subject.metric));
    let groups = groups.into_iter().map(|((suite, metric), members)| Group {
        suite,
        costs: members.iter().map(|&index| tracks[index].costs()).collect(),
        tracks: members,
        is_score: metric == SCORE,
    });
    groups.collect()
}

pub(super) fn suite_scale<'a>(index: usize, suite: &'a Suite, limit: Limit) -> Scale<'a> {
    Scale { scope: Scope::Suite(index), runs: &suite.runs, limit, track: None }
}

fn line(track: &Track, course: &Course) -> Vec<[(usize, f64); 2]> {
    let pieces = course.stretches.iter().map(|stretch| {
        let ends = [(*stretch.runs.start(), stretch.from), (*stretch.runs.end(), stretch.to)];
        ends.map(|(column, cost)| (track.runs[column], track.value_of(cost)))
    });
    pieces.collect()
}

#[derive(Default)]
struct Changes {
    steps: Vec<Change>,
    drifts: Vec<Change>,
    possible_steps: Vec<Change>,
}

impl Changes {
    fn add(&mut self, scale: Scale<'_>, course: &Course, still_runs: bool) {
        for step in &course.steps {
            self.steps.push(Change {
                in_effect: still_runs && has_lasted(course, step.run, step.shift),
                ..scale.step(step)
            });
        }
        for (columns, shift) in
            course.drifts.iter().filter(|(_, shift)| shift.size().abs() > scale.limit.fraction.ln_1p())
        {
            let (start, end) = (*columns.start(), *columns.end());
            let in_effect = still_runs && has_lasted(course, end, *shift);
            self.drifts.push(Change { in_effect, ..scale.change(end, [start, end], *shift) });
        }
        self.possible_steps.extend(course.possible_step.iter().map(|step| scale.step(step)));
    }
}

/// Whether the series has kept more than half of `shift` ever since `column`.
fn has_lasted(course: &Course, column: usize, shift: Shift) -> bool {
    let mut later = course.stretches.iter().filter(|stretch| *stretch.runs.end() >= column);
    later.all(|stretch| (stretch.to - shift.before) / shift.size() > 0.5)
}
