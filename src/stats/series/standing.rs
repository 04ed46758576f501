//! Says where a series stands today, whatever steps, drifts and partial mends led there.
//!
//! Steps do not add up to that. Five small ones may each be harmless, and a large one may be half mended. So
//! today's level is set against the best one that the series has held for long.

use super::changes::{Course, Stretch};
use super::split::SMALLEST_SHIFT;
use super::step::Shift;

/// A level that was held for fewer runs may have been a benchmark that was broken, and did no work. The
/// first level always counts, since nothing tells how long it had been held when the history began.
const LONG: usize = 10;

/// The levels of a series up to today.
pub(crate) struct LevelsUntilToday {
    stretches: Vec<Stretch>,
    /// For each stretch, the lowest and the highest level at which it or a later one ends.
    later: Vec<[f64; 2]>,
}

impl LevelsUntilToday {
    /// `latest` is a shift that the last runs of `series` show. It is added unless the course has it.
    pub fn new(course: &Course, series: &[f64], latest: Option<Shift>) -> Self {
        let mut stretches = course.stretches.clone();
        if let Some((shift, last)) = latest.zip(stretches.last_mut())
            && (shift.after - last.to).abs() > SMALLEST_SHIFT.max(shift.margin)
        {
            if course.is_level() && shift.size().abs() > SMALLEST_SHIFT {
                // In a short series, the latest runs have drawn its one median towards them.
                (last.from, last.to) = (shift.before, shift.before);
            }
            let (start, end) = (*last.runs.start(), *last.runs.end());
            let is_old = |&run: &usize| (series[run] - last.to).abs() < (series[run] - shift.after).abs();
            let last_old = (start..end).rfind(is_old).unwrap_or(start);
            last.runs = start..=last_old;
            let first_new = (last_old + 1..end).find(|&run| !series[run].is_nan()).unwrap_or(end);
            stretches.push(Stretch::flat(first_new..=end, shift.after, shift.margin));
        }
        let mut later: Vec<[f64; 2]> = stretches.iter().map(|stretch| [stretch.to; 2]).collect();
        for index in (1..later.len()).rev() {
            later[index - 1] =
                [later[index - 1][0].min(later[index][0]), later[index - 1][1].max(later[index][1])];
        }
        Self { stretches, later }
    }

    /// The levels of a suite's `typical` series. Its last two runs count only as a mend, and only where they
    /// are better than any that were surely at its last level, since a fast machine would look the same.
    pub fn of_suite(course: &Course, typical: &[f64]) -> Self {
        let mend = course.stretches.last().and_then(|last| {
            let (earlier, latest) = typical[last.runs.clone()].split_last_chunk::<2>()?;
            let fastest = earlier[..earlier.len() / 2].iter().copied().reduce(f64::min)?;
            let after = latest[0].max(latest[1]);
            (after < fastest - SMALLEST_SHIFT).then_some(Shift {
                before: last.to,
                after,
                margin: last.margin,
            })
        });
        Self::new(course, typical, mend)
    }

    /// How today's level differs from the best, if it is clearly worse. With that come the last run at the
    /// best level and the first after it.
    pub fn standing(&self) -> Option<([usize; 2], Shift)> {
        let (today, earlier) = self.stretches.split_last()?;
        let is_long = |stretch: &&Stretch| stretch.runs.end() - stretch.runs.start() + 1 >= LONG;
        let held = self.stretches[..1].iter().chain(self.stretches.iter().filter(is_long));
        let best = held.min_by(|a, b| a.lowest().total_cmp(&b.lowest()))?;
        let shift = Shift { before: best.lowest(), after: today.to, margin: best.margin.hypot(today.margin) };
        if shift.size() < SMALLEST_SHIFT.max(shift.margin) {
            return None;
        }
        let near_best = shift.before + SMALLEST_SHIFT.min(shift.size() / 2.0);
        let index = self.stretches.iter().rposition(|stretch| stretch.lowest() <= near_best)?;
        let range = match earlier.get(index).filter(|stretch| stretch.to <= near_best) {
            Some(last_good) => [*last_good.runs.end(), *self.stretches[index + 1].runs.start()],
            None => [*self.stretches[index].runs.start(); 2],
        };
        Some((range, shift))
    }

    /// How much of `shift`, which was complete in `run`, the series has kept at all times since.
    pub fn kept(&self, run: usize, shift: Shift) -> Kept {
        let index = self.stretches.partition_point(|stretch| *stretch.runs.end() < run);
        let [lowest, highest] = self.later.get(index).copied().unwrap_or([shift.after; 2]);
        let kept = if shift.size() > 0.0 { lowest - shift.before } else { shift.before - highest };
        let negligible = SMALLEST_SHIFT.max(shift.margin).min(shift.size().abs() / 2.0);
        if kept < negligible {
            Kept::Nothing
        } else if kept < shift.size().abs() - negligible {
            Kept::Part
        } else {
            Kept::All
        }
    }
}

/// How much is left of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kept {
    All,
    Part,
    Nothing,
}
