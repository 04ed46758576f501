//! Means, medians, quantiles and ranks. All but the ranks pass over missing values.

use std::borrow::Borrow;

/// The values that are not missing.
pub(super) fn present(values: impl IntoIterator<Item: Borrow<f64>>) -> Vec<f64> {
    values.into_iter().map(|value| *value.borrow()).filter(|value| !value.is_nan()).collect()
}

/// A series without its gaps.
pub(super) struct Points {
    pub runs: Vec<usize>,
    pub values: Vec<f64>,
}

impl Points {
    pub fn of(series: &[f64]) -> Self {
        let (runs, values) = series.iter().copied().enumerate().filter(|(_, value)| !value.is_nan()).unzip();
        Self { runs, values }
    }
}

/// The median, or NaN if there are no values.
pub(crate) fn median(values: impl IntoIterator<Item: Borrow<f64>>) -> f64 {
    quantile(&mut present(values), 0.5)
}

/// A quantile of `values`, none of which is missing. It interpolates as NumPy does, and reorders them.
pub(super) fn quantile(values: &mut [f64], share: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = share * (values.len() - 1) as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    if position.fract() == 0.0 {
        return below;
    }
    let next = above.iter().copied().fold(f64::INFINITY, f64::min);
    below + position.fract() * (next - below)
}

/// The mean, or NaN if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The positions of `values`, from that of the lowest to that of the highest.
pub(crate) fn ascending_positions(values: &[f64]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..values.len()).collect();
    positions.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    positions
}

/// The ranks of a stretch of `values` that begins at `start`, given its positions in `ascending` order.
/// Equal values share a rank, and the mean rank is zero.
pub(super) fn centred_ranks(values: &[f64], start: usize, ascending: &[usize]) -> Vec<f64> {
    let mut ranks = vec![0.0; ascending.len()];
    let mut lower = 0;
    for ties in ascending.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = lower as f64 + (ties.len() as f64 - ascending.len() as f64) / 2.0;
        for &position in ties {
            ranks[position - start] = rank;
        }
        lower += ties.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `numpy.nanmedian` and `numpy.quantile`
    #[test]
    fn quantiles_match_numpy() {
        assert_eq!(median([4.0, f64::NAN, 1.0, 10.0, 2.0]), 3.0);
        assert_eq!(quantile(&mut [7.0, 1.0, 3.0, 15.0, 2.0, 4.0], 0.75), 6.25);
        assert!(median([f64::NAN]).is_nan());
    }

    /// `scipy.stats.rankdata`, less 2.5
    #[test]
    fn ties_share_a_rank() {
        let values = [5.0, 1.0, 5.0, 9.0];
        assert_eq!(centred_ranks(&values, 0, &ascending_positions(&values)), [0.0, -1.5, 0.0, 1.5]);
    }
}
