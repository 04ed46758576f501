//! Allows for testing many rows at once. Among twenty unchanged rows, one is likely to look
//! significant by chance, so each p is raised according to how many there are.

use super::series::ascending_positions;

/// Holm's (1979) step-down adjustment: bounds the chance of any false alarm.
pub(crate) fn holm(p: &mut [f64]) {
    let mut floor = 0.0_f64;
    for (rank, index) in ascending_positions(p).into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64).min(1.0);
        p[index] = floor;
    }
}

/// Benjamini and Hochberg's (1995) adjustment: bounds the expected share of alarms that are false.
pub(crate) fn benjamini_hochberg(p: &mut [f64]) {
    let mut ceiling = 1.0_f64;
    for (rank, index) in ascending_positions(p).into_iter().enumerate().rev() {
        ceiling = ceiling.min(p[index] * p.len() as f64 / (rank + 1) as f64);
        p[index] = ceiling;
    }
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
}
