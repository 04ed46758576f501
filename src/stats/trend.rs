//! Whether iterations still move in one direction.

use super::{average, student};

/// Smaller changes from first to last iteration are not worth a word.
const NOTABLE: f64 = 0.05;
const LEVEL: f64 = 0.01;

/// No smaller t reaches that level at any df, which saves most rows the slow tail of the distribution.
const LEAST_T: f64 = 2.57;

/// The relative change from the first iteration to the last, where it is notable and significant.
///
/// Least squares of ln(value) on the iteration's number, with one slope for all forks and a level
/// for each. Forks with a value at or below zero are passed over.
pub(crate) fn drift(forks: &[Vec<f64>]) -> Option<f64> {
    // A fitted line rises by at most 1.5 times the range of its points, so steady forks need no fit.
    let is_steady =
        |fork: &Vec<f64>| fork.iter().all(|value| (value - fork[0]).abs() < NOTABLE / 4.0 * fork[0]);
    if forks.iter().all(|fork| fork.len() == forks[0].len() && is_steady(fork)) {
        return None;
    }
    let (mut xx, mut xy, mut yy, mut df, mut span) = (0.0, 0.0, 0.0, -1.0, 0.0_f64);
    let mut logs = Vec::new();
    for fork in forks.iter().filter(|fork| fork.len() > 2 && fork.iter().all(|&value| value > 0.0)) {
        logs.clear();
        logs.extend(fork.iter().map(|value| value.ln()));
        let (level, last) = (average(&logs), logs.len() as f64 - 1.0);
        for (index, log) in logs.iter().enumerate() {
            let (x, y) = (index as f64 - last / 2.0, log - level);
            (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
        }
        df += last;
        span = span.max(last);
    }
    let slope = xy / xx;
    let change = (slope * span).exp_m1();
    let se = ((yy - slope * xy).max(0.0) / df / xx).sqrt();
    let t = (slope / se).abs();
    (change.abs() > NOTABLE && t > LEAST_T && student::two_sided_p(t, df) < LEVEL).then_some(change)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_steady_fall_whatever_the_level_of_each_fork() {
        let change = drift(&[vec![80.0, 40.0, 20.0], vec![8.0, 4.0, 2.0]]).unwrap();
        assert!((change + 0.75).abs() < 1e-12);
    }

    #[test]
    fn noise_and_small_slopes_are_no_trend() {
        assert_eq!(drift(&[vec![100.0, 130.0, 90.0, 125.0, 110.0]]), None);
        assert_eq!(drift(&[vec![100.0, 100.1, 100.2, 100.3]]), None);
        assert_eq!(drift(&[]), None);
    }
}
