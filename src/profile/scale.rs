//! Finds how much the whole of a profile grew from the base to the candidate.
//!
//! The obvious answer is the ratio of the scores. But scores are noisy, and if that ratio is 10% too
//! high then every method seems to have grown by 10%. Most methods do not change, and each of those
//! gives the answer without any score: if its share halved, the whole has doubled.
//!
//! So each method votes for a ratio, and so do the scores. The ratio that the votes contradict least
//! wins. A vote that is far off counts only so much against a ratio, which keeps the methods that
//! really changed from dragging it. The methods that agree with the winner then set the scale. The
//! scores join them only where those are too few, as when one method holds nearly all the time.

use super::shares::{BASE, CANDIDATE, Method};

/// How much an unchanged method's cost usually differs between two JVMs, as a standard deviation. The
/// JIT compiler does not make the same choices twice.
pub(super) const JVM_VARIATION: f64 = 0.08;

/// A method with this share of the base has a whole vote, and a smaller one has part of a vote.
const SHARE_OF_FULL_VOTE: f64 = 0.05;

/// Only the largest methods vote, so that the cost does not grow with the square of their number.
const MOST_VOTERS: usize = 64;

/// A method does not vote if this much of its share may lie in rows that were not listed.
const MOST_SLACK: f64 = 0.1;

/// The scores outweigh one method, but not two.
const WEIGHT_OF_SCORES: f64 = 1.5;

/// A vote that is this many standard deviations from a ratio is as much against it as any can be.
const CONTRADICTS: f64 = 3.0;

/// A vote within this many standard deviations of a ratio agrees with it.
const AGREES: f64 = 2.0;

/// Scores are noisy but seldom out by more than this. The bound keeps the methods of background
/// threads, whose shares never move, from outvoting a score that has trebled.
const WIDEST_ERROR_OF_SCORES: f64 = 0.25;

/// Methods set the scale without the scores if, even without the surest of them, they do so this well.
const ENOUGH_PRECISION: f64 = 0.1;

/// The error of a scale for which there is no evidence at all.
const UNKNOWN_ERROR: f64 = 0.3;

/// An estimate of the candidate's whole cost over the base's, as a logarithm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ratio {
    pub log: f64,
    pub variance: f64,
}

struct Vote {
    ratio: Ratio,
    weight: f64,
}

impl Ratio {
    /// How many standard deviations `log` is from this estimate.
    fn distance(self, log: f64) -> f64 {
        (self.log - log).abs() / self.variance.sqrt()
    }

    /// The mean in which each estimate weighs as much as it is precise.
    fn mean(estimates: &[Self]) -> Option<Self> {
        let precision: f64 = estimates.iter().map(|estimate| 1.0 / estimate.variance).sum();
        let sum: f64 = estimates.iter().map(|estimate| estimate.log / estimate.variance).sum();
        (precision > 0.0).then(|| Self { log: sum / precision, variance: 1.0 / precision })
    }
}

/// `scores` is the ratio of the scores, where both sides have one.
pub(super) fn estimate(methods: &[Method<'_>], scores: Option<Ratio>) -> Ratio {
    let votes = votes(methods);
    let proposals = scores.iter().chain(votes.iter().map(|vote| &vote.ratio));
    let winner = proposals
        .map(|proposal| (proposal.log, objection(proposal.log, &votes, scores)))
        .min_by(|a, b| a.1.total_cmp(&b.1));
    let Some((winner, _)) = winner else { return Ratio { log: 0.0, variance: UNKNOWN_ERROR.powi(2) } };
    // The winner is only one vote, and may lie at the edge of those that agree with it.
    let first = consensus(winner, &votes, scores);
    let second = first.and_then(|first| consensus(first.log, &votes, scores));
    second.or(first).unwrap_or(Ratio { log: winner, variance: UNKNOWN_ERROR.powi(2) })
}

fn votes(methods: &[Method<'_>]) -> Vec<Vote> {
    let mut votes: Vec<Vote> = methods.iter().filter_map(vote).collect();
    votes.sort_by(|a, b| a.ratio.variance.total_cmp(&b.ratio.variance));
    votes.truncate(MOST_VOTERS);
    votes
}

/// The ratio at which a method's cost is the same on both sides.
fn vote(method: &Method<'_>) -> Option<Vote> {
    if method.shares.iter().any(|share| share.slack >= MOST_SLACK * share.listed) {
        return None;
    }
    let [base, candidate] = [BASE, CANDIDATE].map(|side| method.shares[side]);
    let sampling =
        base.sampling_variance / base.listed.powi(2) + candidate.sampling_variance / candidate.listed.powi(2);
    let between_forks =
        base.fork_variance / base.listed.powi(2) + candidate.fork_variance / candidate.listed.powi(2);
    let variance = between_forks.max(sampling + JVM_VARIATION.powi(2));
    Some(Vote {
        ratio: Ratio { log: (base.listed / candidate.listed).ln(), variance },
        weight: (base.listed / SHARE_OF_FULL_VOTE).min(1.0),
    })
}

/// How much the evidence is against the ratio whose logarithm is `log`.
fn objection(log: f64, votes: &[Vote], scores: Option<Ratio>) -> f64 {
    let of_methods: f64 =
        votes.iter().map(|vote| vote.weight * vote.ratio.distance(log).min(CONTRADICTS).powi(2)).sum();
    let of_scores = match scores {
        Some(scores) => {
            WEIGHT_OF_SCORES * scores.distance(log).min(CONTRADICTS).powi(2)
                + ((log - scores.log) / WIDEST_ERROR_OF_SCORES).powi(2)
        }
        // Between equals, the smaller change is the likelier.
        None => log.powi(2),
    };
    of_methods + of_scores
}

/// The mean of the votes that agree with `log`.
fn consensus(log: f64, votes: &[Vote], scores: Option<Ratio>) -> Option<Ratio> {
    let mut agreeing: Vec<Ratio> =
        votes.iter().map(|vote| vote.ratio).filter(|ratio| ratio.distance(log) <= AGREES).collect();
    // The surest vote comes first. It is that of the largest method, which may well be the cause.
    let of_the_others = Ratio::mean(agreeing.get(1..).unwrap_or_default());
    if of_the_others.is_none_or(|ratio| ratio.variance > ENOUGH_PRECISION.powi(2)) {
        agreeing.extend(scores.filter(|scores| scores.distance(log) <= CONTRADICTS));
    }
    Ratio::mean(&agreeing)
}
