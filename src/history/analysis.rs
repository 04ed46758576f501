//! From a history to its findings: chooses the series that the options ask for, and has them studied.
//!
//! The series of one suite and one metric are studied together, since they share their machines and
//! their chances of a false alarm. Such a set is a [`Group`].

use super::findings::{Findings, Row, Scale, Scope, Track};
use super::selection::{Selection, select};
use super::today::Changes;
use super::{History, Suite, events, gate};
use crate::error::Result;
use crate::group::{OrderedMap, group_by};
use crate::model::SCORE;
use crate::policy::{Limit, Options};
use crate::stats::series::{self, Course, LevelsUntilToday, Machines};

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
    let History { runs, order, mut suites, doubts, mut notes } = history;
    notes.extend(options.notes.iter().cloned());
    let Selection { mut tracks, suite_limits } = select(&mut suites, options, &mut notes)?;
    let groups = groups(&tracks);
    let context =
        gate::Context { runs: &runs, suites: &suites, tracks: &tracks, suite_limits: &suite_limits, options };
    let gate = gate::judge(&context, &groups, doubts, &mut notes);

    let rows: OrderedMap<Scope, &Row> = gate.rows.iter().map(|row| (row.scope, row)).collect();
    let mut changes = Changes::default();
    let mut lines = Vec::new();
    for group in &groups {
        let (suite, costs) = (&suites[group.suite], group.costs());
        let is_active = !context.is_retired(suite);
        let last_whole = gate::last_whole_column(suite, suite.runs.len());
        for ((&index, costs), course) in
            group.tracks.iter().zip(&costs).zip(series::courses(&costs, group.machines()))
        {
            let track = &tracks[index];
            let moved = rows.get(&Scope::Track(index)).and_then(|row| row.moved);
            let still_runs = is_active && track.series.last_seen >= last_whole;
            changes.add(
                Scale::of_track(index, track),
                &course,
                &LevelsUntilToday::new(&course, costs, moved),
                still_runs,
            );
            lines.push((index, line(track, &course)));
        }
        if group.is_score {
            let (course, typical) = series::suite_course(&costs);
            let scale = suite_scale(group.suite, suite, suite_limits[group.suite]);
            changes.add(scale, &course, &LevelsUntilToday::of_suite(&course, &typical), is_active);
        }
    }
    lines.into_iter().for_each(|(index, line)| tracks[index].line = line);
    changes.sort(&tracks);

    let largest_group = groups.iter().map(|group| group.tracks.len()).max().unwrap_or(1);
    Ok(Findings {
        runs,
        order,
        suites: suites.into_iter().map(|suite| suite.name).collect(),
        events: events::group(changes.steps, &tracks),
        tracks,
        standing: changes.standing,
        vanished: changes.vanished,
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
