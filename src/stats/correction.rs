//! Allowing for many tests: of many rows at once, or of one row again and again.

fn ascending(p: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    order
}

/// Holm's (1979) step-down adjustment: bounds the chance of any false alarm.
pub(crate) fn holm(p: &mut [f64]) {
    let mut floor = 0.0_f64;
    for (rank, index) in ascending(p).into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64).min(1.0);
        p[index] = floor;
    }
}

/// Benjamini and Hochberg's (1995) adjustment: bounds the expected share of alarms that are false.
pub(crate) fn benjamini_hochberg(p: &mut [f64]) {
    let mut ceiling = 1.0_f64;
    for (rank, index) in ascending(p).into_iter().enumerate().rev() {
        ceiling = ceiling.min(p[index] * p.len() as f64 / (rank + 1) as f64);
        p[index] = ceiling;
    }
}

/// The share of α that the look after `round` may spend, where looks run from round `first` to
/// `last`. The shares add up to 1, so by the union bound looking often adds no false alarms.
pub(crate) fn sequential_share(round: usize, first: usize, last: usize) -> f64 {
    let spent = |round: usize| if round < first { 0.0 } else { (round as f64 / last as f64).powi(3) };
    spent(round) - spent(round.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adjusted(adjust: fn(&mut [f64])) -> [f64; 5] {
        let mut p = [0.01, 0.04, 0.03, 0.005, 0.9];
        adjust(&mut p);
        p.map(|p| (p * 1e9).round() / 1e9)
    }

    #[test]
    fn holm_by_hand() {
        assert_eq!(adjusted(holm), [0.04, 0.09, 0.09, 0.025, 0.9]);
    }

    /// `scipy.stats.false_discovery_control`
    #[test]
    fn benjamini_hochberg_matches_scipy() {
        assert_eq!(adjusted(benjamini_hochberg), [0.025, 0.05, 0.05, 0.025, 0.9]);
    }

    #[test]
    fn looks_spend_alpha_exactly_once() {
        let shares: Vec<f64> = (1..=10).map(|round| sequential_share(round, 3, 10)).collect();
        assert_eq!(shares[..2], [0.0, 0.0]);
        assert!((shares[2] - 0.027).abs() < 1e-12);
        assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
