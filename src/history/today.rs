//! Collects the changes of each series, and weighs each by where its series stands today.

use super::findings::{Change, Gravity, Scale, Standing, Track};
use crate::stats::series::{Course, Kept, LevelsUntilToday, Shift};

#[derive(Default)]
pub(super) struct Changes {
    pub steps: Vec<Change>,
    pub drifts: Vec<Change>,
    pub possible_steps: Vec<Change>,
    pub standing: Vec<Standing>,
    pub vanished: Vec<(usize, Option<Standing>)>,
}

impl Changes {
    pub fn add(&mut self, scale: Scale<'_>, course: &Course, levels: &LevelsUntilToday, still_runs: bool) {
        let today = levels.standing().map(|(range, shift)| scale.change(range[1], range, shift));
        let weighed = |change: Change, column: usize, shift: Shift| {
            let is_part_of_today = today.as_ref().is_some_and(|today| change.run >= today.run);
            let kept = if is_part_of_today || !change.is_worse() {
                levels.kept(column, shift)
            } else {
                Kept::Nothing
            };
            let gravity = match &today {
                _ if !change.is_worse() => Gravity::Faster,
                Some(_) if kept != Kept::Nothing && !still_runs => Gravity::NeverMended,
                Some(today) if kept != Kept::Nothing => today.gravity,
                _ => Gravity::Past,
            };
            Change { kept, gravity, ..change }
        };
        let is_no_rounding = |change: &Change| change.beyond_rounding != 0.0;

        let steps = course.steps.iter().map(|step| weighed(scale.step(step), step.run, step.shift));
        let steps: Vec<Change> = steps.filter(is_no_rounding).collect();
        for (columns, shift) in
            course.drifts.iter().filter(|(_, shift)| shift.size().abs() > scale.limit.fraction.ln_1p())
        {
            let (start, end) = (*columns.start(), *columns.end());
            self.drifts.extend(
                Some(weighed(scale.change(end, [start, end], *shift), end, *shift)).filter(is_no_rounding),
            );
        }
        self.possible_steps
            .extend(course.possible_step.iter().map(|step| scale.step(step)).filter(is_no_rounding));

        let standing = today.filter(Change::exceeds_limit).map(|change| {
            let steps = steps.iter().filter(|step| step.is_worse() && step.kept != Kept::Nothing);
            Standing { change, steps: steps.cloned().collect() }
        });
        self.steps.extend(steps);
        if still_runs {
            self.standing.extend(standing);
        } else {
            self.vanished.extend(scale.scope.track().map(|index| (index, standing)));
        }
    }

    pub fn sort(&mut self, tracks: &[Track]) {
        self.drifts.sort_by(Change::by_gravity);
        self.possible_steps.sort_by(Change::by_gravity);
        self.standing.sort_by(|a, b| a.change.by_gravity(&b.change));
        self.vanished.sort_by_key(|(index, standing)| {
            (std::cmp::Reverse(tracks[*index].last_run()), standing.is_none())
        });
    }
}
