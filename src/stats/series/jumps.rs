//! Tells what happened to a series from what is its noise.
//!
//! Ranks need about eight runs to prove a level. A slowdown that was mended after three nights, or one wild
//! night, therefore stays in the residuals, where it would pass for noise and hide the next slowdown. Such
//! events give themselves away by jumps from one run to the next that are few, and far larger than all the
//! others. A benchmark that has two speeds jumps often, and keeps them both as its noise.
//!
//! The search is that of Rosner's test for several outliers (1983), applied to successive differences.

use super::order::{Points, median};
use super::split::levels;

/// The kinds of jump. Each is so many times the root mean square of the differences that are no jumps, and
/// there may be one for so many values. The further out they are, the less rare they need be.
const JUMPS: [(f64, usize); 2] = [(5.0, 6), (16.0, 3)];
const SMALLEST_JUMP: f64 = 0.06;

/// However short the series, it may have had one event.
const JUMPS_OF_AN_EVENT: usize = 2;

/// Fewer values than this between two jumps are wild nights, and no level.
const SHORTEST_LEVEL: usize = 3;

/// A slowdown has become the level once it has lasted for this many values.
const VALUES_UNTIL_ACCEPTED: usize = 6;

/// The part of some residuals that is no noise.
pub(super) struct Events {
    /// For each run: how far its level was from zero, or NaN for a wild night.
    pub offsets: Vec<f64>,
    /// The offset of the level that the next run should keep. An improvement counts at once.
    pub present: f64,
}

pub(super) fn events(residuals: &[f64]) -> Events {
    let Points { runs, values } = Points::of(residuals);
    let mut offsets = vec![0.0; residuals.len()];
    let Some(smallest) = smallest_jump(&values) else { return Events { offsets, present: 0.0 } };
    let jumps = (1..values.len()).filter(|&index| (values[index] - values[index - 1]).abs() >= smallest);
    let mut present: Option<f64> = None;
    for level in levels(&Vec::from_iter(jumps), values.len()) {
        let centre = median(&values[level.clone()]);
        let offset = match level.len() {
            _ if centre.abs() < smallest / 4.0 => 0.0,
            ..SHORTEST_LEVEL => f64::NAN,
            _ => centre,
        };
        if !offset.is_nan() && level.end + VALUES_UNTIL_ACCEPTED > values.len() {
            present = Some(present.map_or(offset, |other| other.min(offset)));
        }
        runs[level].iter().for_each(|&run| offsets[run] = offset);
    }
    Events { offsets, present: present.unwrap_or(0.0) }
}

/// The size from which a difference between neighbours is a jump, if any is.
fn smallest_jump(values: &[f64]) -> Option<f64> {
    let mut sizes: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let mut squares = 0.0;
    for (smaller, &size) in sizes.iter().enumerate() {
        let (jumps, usual) = (sizes.len() - smaller, (squares / smaller as f64).sqrt());
        let is_jump = |&(times, rarity): &(f64, usize)| {
            size > times * usual && jumps <= JUMPS_OF_AN_EVENT.max(values.len() / rarity)
        };
        if jumps <= smaller && size > SMALLEST_JUMP && JUMPS.iter().any(is_jump) {
            return Some(size);
        }
        squares += size * size;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::series;
    use super::*;

    #[test]
    fn a_short_level_and_a_wild_night_are_events() {
        let level = |run| match run {
            10..13 => 0.7,
            20 => 2.0,
            _ => 0.0,
        };
        let Events { offsets, present } = events(&series(1, 30, 0.01, level));
        assert!(offsets[20].is_nan() && present == 0.0);
        assert!((0..30).filter(|&run| run != 20).all(|run| (offsets[run] - level(run)).abs() < 0.01));
    }

    #[test]
    fn a_second_speed_that_comes_often_is_noise() {
        let found = events(&series(1, 60, 0.01, |run| if run % 4 == 2 { 0.7 } else { 0.0 }));
        assert_eq!(found.offsets, [0.0; 60]);
    }

    #[test]
    fn an_improvement_is_the_level_sooner_than_a_slowdown() {
        let present = |size: f64, lasted: usize| {
            events(&series(1, 30, 0.0, |run| if run + lasted >= 30 { size } else { 0.0 })).present
        };
        assert_eq!([present(-0.5, 2), present(-0.5, 3)], [0.0, -0.5]);
        assert_eq!([present(0.5, 5), present(0.5, 6)], [0.0, 0.5]);
    }
}
