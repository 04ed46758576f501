//! Describes the course of each series over a whole history: its levels, its steps and its drifts.
//!
//! The machine's effect can only be estimated from residuals, and residuals need levels. So each series
//! is split as it was measured, and again with the machine's effect taken out. If that finds a change, the
//! effect is estimated once more from the better levels, and the series are split a last time.
//!
//! A split counts where −ln p exceeds ln(the number of values in the suite) + 3.5, which keeps false alarms rare
//! for the suite as a whole. A step is kept only if the measured values show more than half of it. A change of
//! the whole suite would pass for the machine, so the median of three or more series is split as well.

use super::gradual::{self, Ramp};
use super::machine::ChosenBy;
use super::order::{Points, mean, median, present};
use super::split::{self, SMALLEST_SHIFT};
use super::step::{Shift, Step, margin_for_levels};
use super::{FEWEST_SERIES_IN_A_SUITE, Machines, machine};
use crate::parallel;
use statrs::function::factorial::ln_binomial;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// A split must score this far above the log of the number of values, each of which is a chance for a
/// false alarm. That keeps the alarms for a whole suite as rare as those for one series.
const MARGIN: f64 = 3.5;
const MARGIN_FOR_THE_SUITE: f64 = 4.5;

/// A step that ranks cannot prove is still worth a word if it has this many runs on each side, and the
/// gap between the sides is this many times the range of either.
const FEWEST_RUNS_FOR_A_HINT: usize = 3;
const GAP_FOR_A_HINT: f64 = 1.5;

/// What happened to one series.
#[derive(Clone, Debug, Default)]
pub(crate) struct Course {
    /// The line that describes the series, in order.
    pub stretches: Vec<Stretch>,
    pub steps: Vec<Step>,
    pub drifts: Vec<(RangeInclusive<usize>, Shift)>,
    /// A step that is plain to the eye, in a series that is too short to prove it.
    pub possible_step: Option<Step>,
}

/// A straight piece of the line that describes a series. It is flat unless the series drifts.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub runs: RangeInclusive<usize>,
    pub from: f64,
    pub to: f64,
    /// The half-width of the 95% interval of either end.
    pub margin: f64,
}

impl Stretch {
    pub(super) fn flat(runs: RangeInclusive<usize>, level: f64, margin: f64) -> Self {
        Self { runs, from: level, to: level, margin }
    }

    pub(super) fn lowest(&self) -> f64 {
        self.from.min(self.to)
    }
}

impl Course {
    pub(super) fn is_level(&self) -> bool {
        self.steps.is_empty() && self.drifts.is_empty()
    }

    /// Each value of `series` less the line.
    fn residuals(&self, series: &[f64]) -> Vec<f64> {
        let mut residuals = series.to_vec();
        for Stretch { runs, from, to, .. } in &self.stretches {
            let rate = (to - from) / (runs.end() - runs.start()).max(1) as f64;
            for run in runs.clone() {
                residuals[run] = series[run] - from - rate * (run - runs.start()) as f64;
            }
        }
        residuals
    }
}

pub(super) fn threshold(series: &[&[f64]]) -> f64 {
    let values = series.iter().flat_map(|series| series.iter()).filter(|value| !value.is_nan()).count();
    (values as f64).ln() + MARGIN
}

/// The shortest history of so many series in which any step can be found. It must lie in the middle.
pub(crate) fn fewest_runs_for_a_step(series: usize) -> usize {
    let is_enough = |&runs: &u64| ln_binomial(runs, runs / 2) > (runs as f64 * series as f64).ln() + MARGIN;
    (2..).find(is_enough).unwrap_or_default() as usize
}

/// The course of each of the `series`, which have one length.
pub(crate) fn courses(series: &[&[f64]], machines: Machines) -> Vec<Course> {
    let threshold = threshold(series);
    let rough: Vec<Vec<f64>> = parallel::map(series.to_vec(), |series| residuals(series, threshold).0);
    let draft = adjusted_courses(series, &rough, machines, threshold);
    if machines == Machines::DoNotMatter || draft.iter().all(Course::is_level) {
        return draft;
    }
    // Whatever the first levels missed was left in the residuals, and has leaked into the machine's effect.
    let better: Vec<Vec<f64>> =
        series.iter().zip(&draft).map(|(series, course)| course.residuals(series)).collect();
    adjusted_courses(series, &better, machines, threshold)
}

/// The courses of the `series`, once the machine's effect has been learned from `residuals` and taken out.
fn adjusted_courses(
    series: &[&[f64]],
    residuals: &[Vec<f64>],
    machines: Machines,
    threshold: f64,
) -> Vec<Course> {
    let runs = series.first().map_or(0, |series| series.len());
    let effects = machine::effects(
        residuals,
        if machines == Machines::Matter { runs } else { 0 },
        ChosenBy::OtherSeries,
    );
    parallel::map((0..series.len()).collect(), |index| {
        let (measured, effects) = (series[index], &effects[index]);
        let is_calmer = roughness(&less(&residuals[index], effects)) < roughness(&residuals[index]);
        let adjusted = if is_calmer { less(measured, effects) } else { measured.to_vec() };
        let points = Points::of(&adjusted);
        let found = split::boundaries(&points.values, threshold);
        let boundaries = confirmed(found, &points.values, &present(measured));
        describe(&points, &boundaries, threshold)
    })
}

/// The course of the suite as a whole. Removing the machine hides a change that moves every series
/// alike, so that is looked for here. With the course comes the series that it describes.
pub(crate) fn suite_course(series: &[&[f64]]) -> (Course, Vec<f64>) {
    if series.len() < FEWEST_SERIES_IN_A_SUITE {
        return Default::default();
    }
    let centres: Vec<f64> = series.iter().map(|series| median(series.iter().copied())).collect();
    let typical: Vec<f64> = parallel::map((0..series[0].len()).collect(), |run| {
        median(series.iter().zip(&centres).map(|(series, centre)| series[run] - centre))
    });
    let points = Points::of(&typical);
    let threshold = (points.values.len() as f64).ln() + MARGIN_FOR_THE_SUITE;
    let mut boundaries = split::boundaries(&points.values, threshold);
    // The typical value also moves when series come or go, so the series themselves must agree.
    let starts: Vec<usize> = boundaries.iter().map(|&boundary| points.runs[boundary]).collect();
    let levels = split::levels(&starts, typical.len());
    let mut is_real = levels.windows(2).map(|pair| {
        let shifts =
            series.iter().map(|series| median(&series[pair[1].clone()]) - median(&series[pair[0].clone()]));
        median(shifts).abs() >= SMALLEST_SHIFT
    });
    boundaries.retain(|_| is_real.next() == Some(true));
    (describe(&points, &confirmed(boundaries, &points.values, &points.values), threshold), typical)
}

/// Each value less the median of its level, and the median of the last level.
pub(super) fn residuals(series: &[f64], threshold: f64) -> (Vec<f64>, f64) {
    let points = Points::of(series);
    let (mut residuals, mut centre) = (series.to_vec(), f64::NAN);
    for level in split::levels(&split::boundaries(&points.values, threshold), points.values.len()) {
        centre = median(&points.values[level.clone()]);
        points.runs[level].iter().for_each(|&run| residuals[run] -= centre);
    }
    (residuals, centre)
}

pub(super) fn less(series: &[f64], effects: &[f64]) -> Vec<f64> {
    series.iter().zip(effects).map(|(value, effect)| value - effect).collect()
}

/// The mean absolute difference from one value to the next.
fn roughness(series: &[f64]) -> f64 {
    mean(present(series.iter().copied()).windows(2).map(|pair| (pair[1] - pair[0]).abs()))
}

/// Keeps the boundaries whose shift is large enough, and of which the measured values show more than
/// half. The others may be artefacts of the adjustment.
fn confirmed(boundaries: Vec<usize>, adjusted: &[f64], measured: &[f64]) -> Vec<usize> {
    let mut kept = BTreeSet::from_iter(boundaries.iter().copied());
    // The size of the shift at a boundary, if it is in doubt. Positive floats sort as their bits do.
    let doubt = |kept: &BTreeSet<usize>, boundary: usize| {
        let start = kept.range(..boundary).next_back().copied().unwrap_or(0);
        let end = kept.range(boundary + 1..).next().copied().unwrap_or(adjusted.len());
        let [shift, shown] = [adjusted, measured]
            .map(|values| median(&values[boundary..end]) - median(&values[start..boundary]));
        (shift.abs() < SMALLEST_SHIFT || shown / shift <= 0.5).then_some((shift.abs().to_bits(), boundary))
    };
    let mut doubtful: BTreeSet<_> =
        boundaries.iter().filter_map(|&boundary| doubt(&kept, boundary)).collect();
    // Dropping one boundary changes the levels beside it, so the smallest goes first.
    while let Some(smallest @ (_, boundary)) = doubtful.pop_first() {
        if doubt(&kept, boundary) == Some(smallest) && kept.remove(&boundary) {
            let beside = kept.range(..boundary).next_back().into_iter().chain(kept.range(boundary..).next());
            doubtful.extend(beside.filter_map(|&other| doubt(&kept, other)));
        }
    }
    kept.into_iter().collect()
}

fn describe(points: &Points, boundaries: &[usize], threshold: f64) -> Course {
    let Points { runs, values } = points;
    if values.is_empty() {
        return Course::default();
    }
    let mut ramps = gradual::ramps(values, boundaries, threshold);
    ramps.retain(|ramp| ramp.shift().size().abs() >= SMALLEST_SHIFT);
    let levels = split::levels(boundaries, values.len());
    let mut course = Course::default();
    for pair in levels.windows(2) {
        let span = pair[0].start..pair[1].end;
        if !ramps.iter().any(|ramp| ramp.span.start <= span.start && span.end <= ramp.span.end) {
            course.steps.push(Step::measure(&values[span.clone()], &runs[span], pair[0].len()));
        }
    }
    let mut residuals = values.clone();
    for level in &levels {
        let centre = median(&values[level.clone()]);
        residuals[level.clone()].iter_mut().for_each(|value| *value -= centre);
    }
    let margin = margin_for_levels(&mut residuals);
    for level in levels.into_iter().filter(|level| !ramps.iter().any(|ramp| ramp.span.contains(&level.start)))
    {
        let centre = median(&values[level.clone()]);
        let margin = margin / (level.len() as f64).sqrt();
        course.stretches.push(Stretch::flat(runs[level.start]..=runs[level.end - 1], centre, margin));
    }
    for ramp in &ramps {
        course.stretches.extend(stretches_of(ramp, runs));
        course.drifts.push((runs[ramp.slope.start]..=runs[ramp.slope.end - 1], ramp.shift()));
    }
    course.stretches.sort_by_key(|stretch| (*stretch.runs.start(), *stretch.runs.end()));
    if boundaries.is_empty() && ramps.is_empty() {
        course.possible_step = possible_step(points, threshold);
    }
    course
}

fn stretches_of(ramp: &Ramp, runs: &[usize]) -> impl Iterator<Item = Stretch> {
    let Shift { before, after, margin } = ramp.shift();
    let margin = margin / std::f64::consts::SQRT_2;
    let (foot, top) = (runs[ramp.slope.start], runs[ramp.slope.end - 1]);
    let stretches = [
        Stretch::flat(runs[ramp.span.start]..=foot, before, margin),
        Stretch { runs: foot..=top, from: before, to: after, margin },
        Stretch::flat(top..=runs[ramp.span.end - 1], after, margin),
    ];
    stretches.into_iter().filter(|stretch| stretch.runs.start() < stretch.runs.end())
}

/// A split that leaves a wide gap between its sides, where no ranks at all could have scored enough.
fn possible_step(points: &Points, threshold: f64) -> Option<Step> {
    let count = points.values.len();
    let mut places = FEWEST_RUNS_FOR_A_HINT..=count.checked_sub(FEWEST_RUNS_FOR_A_HINT)?;
    let boundary = places.find(|&place| {
        ln_binomial(count as u64, place as u64) <= threshold && has_wide_gap(points.values.split_at(place))
    })?;
    Some(Step::measure(&points.values, &points.runs, boundary))
}

fn has_wide_gap((earlier, later): (&[f64], &[f64])) -> bool {
    let [(earlier_low, earlier_high), (later_low, later_high)] = [earlier, later].map(|side| {
        side.iter()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
    });
    let gap = (later_low - earlier_high).max(earlier_low - later_high);
    gap >= SMALLEST_SHIFT && gap > GAP_FOR_A_HINT * (earlier_high - earlier_low).max(later_high - later_low)
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::{series, slices, step_at};
    use super::*;

    fn runs_of_steps(course: &Course) -> Vec<usize> {
        course.steps.iter().map(|step| step.run).collect()
    }

    #[test]
    fn finds_a_step_that_is_smaller_than_the_difference_between_machines() {
        let machines = series(99, 60, 1.0, |_| 0.0);
        let suite: Vec<Vec<f64>> = (0..12)
            .map(|index| {
                let (cost, step) =
                    (0.6 - 0.04 * index as f64, step_at(50, if index == 0 { 0.1 } else { 0.0 }));
                series(index, 60, 0.01, |run| step(run) + if machines[run] > 0.2 { cost } else { 0.0 })
            })
            .collect();
        let found = courses(&slices(&suite), Machines::Matter);
        assert_eq!(runs_of_steps(&found[0]), [50]);
        assert!(found[1..].iter().all(|course| course.steps.is_empty()));
        assert!(courses(&slices(&suite), Machines::DoNotMatter)[0].steps.is_empty());
    }

    #[test]
    fn a_step_in_every_series_is_a_step_of_the_suite() {
        let suite: Vec<Vec<f64>> = (0..8).map(|index| series(index, 50, 0.03, step_at(20, -0.2))).collect();
        let (course, _) = suite_course(&slices(&suite));
        assert_eq!(runs_of_steps(&course), [20]);
        assert!((course.steps[0].shift.size() + 0.2).abs() < 0.02);
    }

    #[test]
    fn ten_runs_prove_nothing_but_can_hint() {
        let suite = [series(1, 10, 0.02, step_at(6, 0.4)), series(2, 10, 0.02, step_at(6, 0.0))];
        let found = courses(&slices(&suite), Machines::Matter);
        assert!(found.iter().all(|course| course.steps.is_empty()));
        assert_eq!(found[0].possible_step.as_ref().map(|step| step.run), Some(6));
        assert!(found[1].possible_step.is_none());
    }

    /// C(15, 7) = 6435 is above 15 · 10 · e^3.5 = 4967, and C(14, 7) = 3432 is below 4636.
    #[test]
    fn ten_series_need_fifteen_runs() {
        assert_eq!(fewest_runs_for_a_step(10), 15);
    }
}
