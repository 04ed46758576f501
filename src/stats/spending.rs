//! Allows for testing one row again and again, as more data arrive.
//!
//! Each look may spend a share of the significance level. The shares add up to at most 1, so by the
//! union bound looking often adds no false alarms (Lan and DeMets 1983). Later looks get more, since
//! they have the data to see small changes.

/// What the looks up to the first limit spend between them. The rest is kept for extensions.
const SPENT_BY_FIRST_LIMIT: f64 = 0.9;

/// Where time allows every case only a few rounds, those spend this much. A case that gets more has the
/// rest of [`SPENT_BY_FIRST_LIMIT`], spread evenly.
const SPENT_IN_TIME: f64 = 0.6;

/// The share of the look after `round`, where looks begin with the second. `limits` has the last round
/// of the run as it was first planned, and then of each extension. An extension spreads half of what is
/// left evenly over its own rounds. `in_time` is the number of rounds that a time limit allowed.
pub(crate) fn quadratic_share(round: usize, in_time: Option<usize>, limits: &[usize]) -> f64 {
    let share_until = |last: usize| {
        let spent = |round: usize| if round < 2 { 0.0 } else { (round as f64 / last as f64).powi(2) };
        spent(round) - spent(round.saturating_sub(1))
    };
    match limits.iter().position(|&limit| round <= limit) {
        Some(0) => match in_time.filter(|&in_time| in_time < limits[0]) {
            None => SPENT_BY_FIRST_LIMIT * share_until(limits[0]),
            Some(in_time) if round <= in_time => SPENT_IN_TIME * share_until(in_time),
            Some(in_time) => (SPENT_BY_FIRST_LIMIT - SPENT_IN_TIME) / (limits[0] - in_time) as f64,
        },
        Some(extension) => {
            let rounds = limits[extension] - limits[extension - 1];
            (1.0 - SPENT_BY_FIRST_LIMIT) * 0.5_f64.powi(extension as i32) / rounds as f64
        }
        None => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(got: f64, want: f64) {
        assert!((got - want).abs() < 1e-12, "{got} is not {want}");
    }

    #[test]
    fn an_extension_changes_no_earlier_look_and_spends_half_of_the_rest() {
        let spent = |rounds: std::ops::RangeInclusive<usize>| -> f64 {
            rounds.map(|round| quadratic_share(round, None, &[30, 40, 45])).sum()
        };
        assert_near(spent(1..=1), 0.0);
        assert_near(spent(2..=2), 0.9 * 4.0 / 900.0);
        assert_near(spent(1..=30), 0.9);
        assert_near(spent(31..=31), 0.005);
        assert_near(spent(31..=40), 0.05);
        assert_near(spent(41..=99), 0.025);
    }

    #[test]
    fn the_rounds_that_time_allows_spend_most_and_no_more_is_spent_in_all() {
        let spent =
            |last: usize| -> f64 { (1..=last).map(|round| quadratic_share(round, Some(4), &[30, 40])).sum() };
        assert_near(spent(2), 0.6 / 4.0);
        assert_near(spent(4), 0.6);
        assert_near(spent(30), 0.9);
        assert_near(spent(40), 0.95);
    }
}
