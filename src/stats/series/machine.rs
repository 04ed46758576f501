//! Estimates what the machine did to each series in each run.
//!
//! Nothing records which kind of machine a run had, but its residuals give it away: a kind slows some
//! benchmarks much and others little, and does so again each time. Runs with like residuals probably
//! had like machines, so a run's nearest neighbours show what to expect of it. What is then still
//! common to all its series, such as a busy host, is added to that.

use super::order::{mean, median, quantile};
use crate::parallel;

const FEWEST_SERIES: usize = 5;
const NEIGHBOURS: usize = 7;

/// How many runs around a run may be its neighbours. That is enough to meet each kind of machine often, and
/// keeps the work in proportion to the length of the history.
const CANDIDATES: usize = 256;

/// How many runs are considered again when a series is left out of the choice.
const SHORTLIST: usize = 100;

/// Among more series than this, no one of them can sway the choice of neighbours.
const MOST_SERIES_THAT_SWAY: usize = 128;

/// A residual counts for at most this many of its series' typical ones, so that an outlier cannot
/// choose the neighbours.
const CLIP: f64 = 3.0;

/// Whose residuals choose the neighbours from which a series learns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChosenBy {
    AllSeries,
    /// A series with a step that has not been found would choose the runs on its own side of that step,
    /// and so explain it away. The other series cannot be misled like that.
    OtherSeries,
}

/// The machine's effect on each of the `residuals`, which are series of one length. Only the first
/// `known_runs` serve as neighbours. The effect is zero where there is too little to learn from.
pub(super) fn effects(residuals: &[Vec<f64>], known_runs: usize, chosen_by: ChosenBy) -> Vec<Vec<f64>> {
    let runs = residuals.first().map_or(0, Vec::len);
    if residuals.len() < FEWEST_SERIES || known_runs <= NEIGHBOURS {
        return vec![vec![0.0; runs]; residuals.len()];
    }
    let signatures = signatures(residuals, runs, known_runs);
    let shortlists = parallel::map((0..runs).collect(), |run| shortlist(&signatures, run, known_runs));
    let is_chosen_by_others = chosen_by == ChosenBy::OtherSeries && residuals.len() <= MOST_SERIES_THAT_SWAY;
    let mut effects: Vec<Vec<f64>> = parallel::map((0..residuals.len()).collect(), |index| {
        let left_out = is_chosen_by_others.then_some(index);
        let neighbours = (0..runs).map(|run| nearest(&signatures, run, &shortlists[run], left_out));
        neighbours.map(|neighbours| expected(&residuals[index], &neighbours)).collect()
    });
    let common = parallel::map((0..runs).collect(), |run| common_effect(residuals, &effects, run));
    for series in &mut effects {
        series.iter_mut().zip(&common).for_each(|(effect, common)| *effect += common);
    }
    effects
}

/// Each run's scaled residuals, a byte for each. Many pairs of runs are compared, and processors sum the
/// differences of bytes many at a time.
fn signatures(residuals: &[Vec<f64>], runs: usize, known_runs: usize) -> Vec<Vec<u8>> {
    let middle = f64::from(u8::MAX / 2);
    let mut signatures = vec![Vec::with_capacity(residuals.len()); runs];
    for series in residuals {
        let typical = mean(series[..known_runs].iter().map(|residual| residual.abs()));
        for (signature, residual) in signatures.iter_mut().zip(series) {
            let scaled = residual / typical;
            let clipped = if scaled.is_nan() { 0.0 } else { scaled.clamp(-CLIP, CLIP) };
            signature.push((middle + clipped * middle / CLIP + 0.5) as u8);
        }
    }
    signatures
}

fn distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| (i32::from(a) - i32::from(b)).unsigned_abs()).sum()
}

/// The runs that are most like `run`, each after its distance, from the nearest.
fn shortlist(signatures: &[Vec<u8>], run: usize, known_runs: usize) -> Vec<(u32, usize)> {
    let end = (run + CANDIDATES / 2).max(CANDIDATES).min(known_runs);
    let others = (end.saturating_sub(CANDIDATES)..end).filter(|&other| other != run);
    let mut distances: Vec<(u32, usize)> =
        others.map(|other| (distance(&signatures[run], &signatures[other]), other)).collect();
    distances.sort_unstable();
    distances[..SHORTLIST.min(distances.len())].to_vec()
}

/// The neighbours of `run`, as they are without the series that is `left_out`.
fn nearest(
    signatures: &[Vec<u8>],
    run: usize,
    shortlist: &[(u32, usize)],
    left_out: Option<usize>,
) -> [usize; NEIGHBOURS] {
    let Some(index) = left_out else { return std::array::from_fn(|place| shortlist[place].1) };
    let mut distances = shortlist.to_vec();
    for (distance, other) in &mut distances {
        *distance -= u32::from(signatures[run][index].abs_diff(signatures[*other][index]));
    }
    distances.select_nth_unstable(NEIGHBOURS - 1);
    std::array::from_fn(|place| distances[place].1)
}

/// The median of a series' residuals in the neighbouring runs.
fn expected(series: &[f64], neighbours: &[usize; NEIGHBOURS]) -> f64 {
    let (mut residuals, mut count) = ([0.0; NEIGHBOURS], 0);
    for residual in neighbours.iter().map(|&run| series[run]).filter(|residual| !residual.is_nan()) {
        residuals[count] = residual;
        count += 1;
    }
    if count == 0 { 0.0 } else { quantile(&mut residuals[..count], 0.5) }
}

/// What the neighbours leave unexplained in most series of a run. In a run of a few series, that would
/// be the very change that is looked for.
fn common_effect(residuals: &[Vec<f64>], expected: &[Vec<f64>], run: usize) -> f64 {
    if residuals.iter().filter(|series| !series[run].is_nan()).take(FEWEST_SERIES).count() < FEWEST_SERIES {
        return 0.0;
    }
    median(residuals.iter().zip(expected).map(|(series, expected)| series[run] - expected[run]))
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::series;
    use super::*;

    #[test]
    fn learns_what_a_slow_machine_costs_each_series() {
        let costs = [0.5, -0.1, 0.0, 0.3, 0.2, 0.8];
        let cost = |index: usize, run: usize| if run.is_multiple_of(3) { costs[index] } else { 0.0 };
        let residuals: Vec<Vec<f64>> =
            (0..costs.len()).map(|index| series(index as u64, 30, 0.005, |run| cost(index, run))).collect();
        for (index, effects) in effects(&residuals, 30, ChosenBy::OtherSeries).iter().enumerate() {
            for (run, effect) in effects.iter().enumerate() {
                assert!((effect - cost(index, run)).abs() < 0.015, "series {index}, run {run}: {effect}");
            }
        }
    }

    #[test]
    fn four_series_are_too_few_to_learn_from() {
        assert_eq!(effects(&vec![vec![0.5; 20]; 4], 20, ChosenBy::AllSeries), vec![vec![0.0; 20]; 4]);
    }
}
