//! Catches gross slowdowns that the test of the [latest](super::latest) runs cannot see.
//!
//! That test needs ten earlier values, and two bad runs in a row. Each rule here does without one of those,
//! and asks instead for values that are far worse than the series has ever calmly been.

use super::changes::{less, residuals, threshold};
use super::jumps;
use super::latest::{FEWEST_EARLIER_RUNS, MOST_EARLIER_RUNS};
use super::order::{Points, mean, median};
use super::step::Shift;
use statrs::function::factorial::ln_binomial;

/// ln 1.5: a slowdown of 50%.
pub(crate) const GROSS: f64 = 0.405_465_108_108_164_4;

/// With fewer earlier values than this, their worst says little, and a slowdown must be twofold.
const FEWEST_FOR_A_RANGE: usize = 3;

/// A slowdown that comes and goes must have come back this often in the last so many runs, each time from
/// near the old level. A level that merely lies at the edge of what is gross does not come and go.
const FEWEST_RETURNS: usize = 3;
const RUNS_FOR_THE_RETURNS: usize = 12;

/// The chance that outliers would crowd into its runs must be below this, if those are no more than
/// [`FEW_RUNS`]. More runs offer more places for it to begin, and the bound falls with their square.
const CHANCE: f64 = 0.002;
const FEW_RUNS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GrossKind {
    /// Both of the last two values have it.
    Lasting,
    /// It comes and goes.
    Intermittent,
    /// The last value has it, but the series is too young to tell whether that means anything.
    Unproved,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GrossSlowdown {
    pub pattern: GrossKind,
    /// The last run before it, and the first that has it.
    pub range: [usize; 2],
    /// From the earlier level to that of the bad runs.
    pub shift: Shift,
}

/// The gross slowdown that the latest values of `series` show, if they show one.
pub(crate) fn gross_slowdown(series: &[f64]) -> Option<GrossSlowdown> {
    let Points { runs, values } = Points::of(series);
    let start = values.len().saturating_sub(MOST_EARLIER_RUNS + 2);
    let (runs, values) = (&runs[start..], &values[start..]);
    let &[.., previous, last] = values else { return None };
    if previous.max(last) < values.iter().copied().fold(f64::INFINITY, f64::min) + GROSS {
        return None;
    }
    let found = |pattern, first: usize, past: &Past, after| GrossSlowdown {
        pattern,
        range: [runs[first - 1], runs[first]],
        shift: Shift { before: past.level, after, margin: past.worst - past.level },
    };

    let earlier = (values.len() - 2).max(1);
    let past = Past::of(&values[..earlier]);
    let bound = past.worst + if earlier < FEWEST_FOR_A_RANGE { std::f64::consts::LN_2 } else { GROSS };
    let first_bad = values.iter().rposition(|&value| value < past.level + GROSS).map_or(1, |good| good + 1);
    // An older series has been tested, and only a value that it has never had overrules that.
    let is_new =
        earlier < FEWEST_EARLIER_RUNS || values[..earlier].iter().all(|&value| value < previous.min(last));
    if previous.min(last) > bound && is_new {
        return Some(found(GrossKind::Lasting, first_bad, &past, mean([previous, last])));
    }
    if let Some((first, past, level)) = intermittent(values) {
        return Some(found(GrossKind::Intermittent, first, &past, level));
    }
    (earlier < FEWEST_EARLIER_RUNS && first_bad < values.len())
        .then(|| found(GrossKind::Unproved, first_bad, &past, median(&values[first_bad..])))
}

/// Where a slowdown that comes and goes began, what came before it, and the level of its bad runs. One of
/// the last two must be bad.
fn intermittent(values: &[f64]) -> Option<(usize, Past, f64)> {
    let &[.., previous, last] = values else { return None };
    for first in
        (FEWEST_FOR_A_RANGE..values.len() - 2).filter(|&first| values[first] > values[first - 1] + GROSS)
    {
        let past = Past::of(&values[..first]);
        let is_bad = |value: &f64| *value > past.worst + GROSS;
        let [before, since] = [&values[..first], &values[first..]].map(|values| {
            let spells = values.chunk_by(|a, b| is_bad(a) == is_bad(b)).filter(|spell| is_bad(&spell[0]));
            Vec::from_iter(spells)
        });
        let bad = since.concat();
        // A single earlier slowdown that was brief counts as one outlier.
        let outliers = bad.len()
            + match before[..] {
                [only] if 4 * only.len() < first => 1,
                _ => before.concat().len(),
            };
        let (recent, ln_choices) =
            (values.len() - first, |among: usize| ln_binomial(among as u64, bad.len() as u64));
        let ln_chance = ln_choices(outliers) + ln_choices(recent) - ln_choices(values.len());
        let bound = CHANCE * (FEW_RUNS / recent as f64).min(1.0).powi(2);
        let lately = values[first - 1..].windows(2).rev().take(RUNS_FOR_THE_RETURNS);
        let returns = lately.filter(|pair| pair[0] < past.worst + GROSS / 2.0 && is_bad(&pair[1]));
        if is_bad(&previous.max(last)) && returns.count() >= FEWEST_RETURNS && ln_chance < bound.ln() {
            return Some((first, past, median(bad)));
        }
    }
    None
}

/// What the earlier values lead one to expect.
struct Past {
    level: f64,
    /// That level, with the worst of the noise.
    worst: f64,
}

impl Past {
    fn of(values: &[f64]) -> Self {
        let (residuals, level) = residuals(values, threshold(&[values]));
        let events = jumps::events(&residuals);
        let level = level + events.present;
        Self { level, worst: level + less(&residuals, &events.offsets).into_iter().fold(0.0, f64::max) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(parts: &[&[f64]]) -> Option<GrossKind> {
        let costs: Vec<f64> = parts.concat().into_iter().map(f64::ln).collect();
        gross_slowdown(&costs).map(|found| found.pattern)
    }

    #[test]
    fn a_young_series_needs_a_wider_gap() {
        assert_eq!(pattern(&[&[1.0; 4], &[1.6; 2]]), Some(GrossKind::Lasting));
        assert_eq!(pattern(&[&[1.0; 2], &[1.6; 2]]), Some(GrossKind::Unproved));
        assert_eq!(pattern(&[&[1.0], &[2.1; 2]]), Some(GrossKind::Lasting));
        assert_eq!(pattern(&[&[1.0, 9.0]]), Some(GrossKind::Unproved));
        assert_eq!(pattern(&[&[1.0; 4], &[1.4; 2]]), None);
        assert_eq!(pattern(&[&[1.0; 4], &[9.0, 1.0]]), None);
    }

    #[test]
    fn only_a_slowdown_that_keeps_coming_back_is_intermittent() {
        let calm = [1.0; 30];
        assert_eq!(pattern(&[&calm, &[1.0, 3.0].repeat(3)]), Some(GrossKind::Intermittent));
        assert_eq!(pattern(&[&calm, &[3.0, 1.0].repeat(15)]), Some(GrossKind::Intermittent));
        assert_eq!(pattern(&[&calm, &[3.0; 5], &[1.0]]), None);
        assert_eq!(pattern(&[&calm, &[3.0, 1.0].repeat(4), &[1.0]]), None);
        assert_eq!(pattern(&[&[1.0, 3.0].repeat(30)]), None);
        assert_eq!(pattern(&[&calm, &[2.0; 10], &[1.49, 1.51].repeat(10)]), None);
        assert_eq!(pattern(&[&calm, &[3.0, 1.0].repeat(4), &[3.0; 20]]), None);
    }
}
