//! The forks of two samples that were measured in the same rounds, and the ratios between them.
//!
//! A round gives one ratio of the two forks' means. Where the forks took short turns it gives a second,
//! that of a typical pair of turns. The typical ratio shrugs off a noisy machine, and only the ratio of
//! the means sees a rare long stall, so both are tested.

use super::sample::{Round, Sample};
use crate::stats::{self, Estimate, average};

/// One fork of a sample.
#[derive(Clone, Copy)]
struct Fork<'s> {
    iterations: &'s Vec<f64>,
    round: &'s Round,
}

/// For each round that both samples have, the fork of the first and the fork of the second.
pub(crate) struct Pairs<'s> {
    forks: Vec<[Fork<'s>; 2]>,
}

/// The forks of a sample from a run, in the order of their rounds.
fn forks_of(sample: &Sample) -> Option<Vec<Fork<'_>>> {
    let forks = sample.iterations.iter().zip(sample.rounds.as_ref()?);
    Some(forks.map(|(iterations, round)| Fork { iterations, round }).collect())
}

impl<'s> Pairs<'s> {
    /// `None` unless both samples were measured in rounds.
    pub fn of(first: &'s Sample, second: &'s Sample) -> Option<Self> {
        let partners = forks_of(second)?;
        let forks = forks_of(first)?.into_iter().filter_map(|fork| {
            let place = partners.binary_search_by_key(&fork.round.number, |partner| partner.round.number);
            Some([fork, partners[place.ok()?]])
        });
        Some(Self { forks: forks.collect() })
    }

    /// ln(second/first) of the forks' means, for each round.
    pub fn log_ratios_of_means(&self) -> Vec<f64> {
        self.forks.iter().map(log_ratio_of_means).collect()
    }

    /// ln(second/first) of a typical pair of turns, for each round. `None` where no round had short
    /// turns. A single round that had none gives the ratio of its means.
    pub fn typical_log_ratios(&self) -> Option<Vec<f64>> {
        let typical: Vec<Option<f64>> = self
            .forks
            .iter()
            .map(|[first, second]| stats::typical_log_ratio(&first.round.turns, &second.round.turns))
            .collect();
        let filled = typical
            .iter()
            .zip(&self.forks)
            .map(|(ratio, pair)| ratio.unwrap_or_else(|| log_ratio_of_means(pair)));
        typical.iter().any(Option::is_some).then(|| filled.collect())
    }

    /// ln(second/first) of the means, over all rounds. `None` where a fork's mean is not positive.
    pub fn estimate_of_means(&self, noise: f64) -> Option<Estimate> {
        stats::mean_of_rounds(&self.log_ratios_of_means(), noise)
    }

    /// ln(second/first) of a typical pair of turns, over all rounds.
    pub fn typical_estimate(&self, noise: f64) -> Option<Estimate> {
        stats::mean_of_rounds(&self.typical_log_ratios()?, noise)
    }
}

fn log_ratio_of_means([first, second]: &[Fork<'_>; 2]) -> f64 {
    average(second.iterations).ln() - average(first.iterations).ln()
}
