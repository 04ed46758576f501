//! Estimates from measurements that were taken in pairs.
//!
//! Whatever the machine did to both members of a pair cancels in their ratio, so these work on the
//! logarithm of each pair's ratio and never on the two sides' own scatter.

use super::mean::variance;
use super::series::median;
use super::{Estimate, average};

/// The mean of `log_ratios`, one for each round. `noise`, the typical error of one round, counts as one
/// more observation, so that two rounds which happen to agree prove little. `None` unless there are
/// ratios and all are finite.
pub(crate) fn mean_of_rounds(log_ratios: &[f64], noise: f64) -> Option<Estimate> {
    if log_ratios.is_empty() || !log_ratios.iter().all(|ratio| ratio.is_finite()) {
        return None;
    }
    let rounds = log_ratios.len() as f64;
    let squares = (rounds - 1.0) * variance(log_ratios) + noise * noise;
    Some(Estimate { value: average(log_ratios), se: squares.sqrt() / rounds, df: rounds })
}

/// The median of ln(second/first) over turns that were taken side by side. A turn that the machine
/// disturbed moves it no more than any other turn does. `None` where there are no turns.
pub(crate) fn typical_log_ratio(first: &[f64], second: &[f64]) -> Option<f64> {
    let ratios = first.iter().zip(second).map(|(first, second)| second.ln() - first.ln());
    Some(median(ratios.filter(|ratio| ratio.is_finite()))).filter(|typical| !typical.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(got: f64, want: f64) -> bool {
        (got / want - 1.0).abs() < 1e-9
    }

    #[test]
    fn typical_noise_counts_as_one_more_round() {
        // The squares about the mean are 0.0032, and with 0.06² they make 0.0068.
        let estimate = mean_of_rounds(&[0.06, 0.10, 0.14], 0.06).unwrap();
        assert!(
            close(estimate.value, 0.1) && close(estimate.se, 0.0068_f64.sqrt() / 3.0) && estimate.df == 3.0
        );
        assert!(close(mean_of_rounds(&[0.1, 0.1], 0.06).unwrap().se, 0.03));
    }

    #[test]
    fn disturbed_turns_do_not_move_the_typical_ratio() {
        let ratio = typical_log_ratio(&[1.0, 90.0, 4.0, 3.0], &[2.0, 2.0, 32.0, 900.0]).unwrap();
        // The ratios are 2, 0.02, 8 and 300, whose middle two have the geometric mean 4.
        assert!(close(ratio.exp(), 4.0));
        assert_eq!(typical_log_ratio(&[], &[1.0]), None);
    }
}
