//! The first step: one variant's runs of one metric are pooled into a sample.
//!
//! A sample holds what was measured and nothing that is inferred from it. Where its forks were measured
//! by `run`, it knows the round of each. That alone makes two samples paired.

use crate::model::{Measurement, Mode, Note, Unit};
use crate::policy::{Options, TestKind};
use crate::stats::{Spread, average};

/// JMH's default number of iterations to a fork, by which a table's forks are guessed.
const USUAL_ITERATIONS: u64 = 5;

/// Keeps a guess from an absurd Cnt within the range of a count of forks.
const MOST_FORKS_GUESSED: u64 = 1 << 20;

/// When one fork of a run was measured.
#[derive(Debug)]
pub(crate) struct Round {
    pub number: usize,
    /// The score of each short turn that the fork took; empty where it ran in whole iterations.
    pub turns: Vec<f64>,
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub score: Option<f64>,
    /// The half-width of JMH's 99.9% interval.
    pub error: Option<f64>,
    pub count: Option<u64>,
    pub unit: Unit,
    /// Whether the score was too small for the digits printed.
    pub approximate: bool,
    /// The unit of the last printed digit.
    pub resolution: f64,
    /// How many forks ran, where that is known or was given.
    pub forks: Option<u32>,
    /// The same, but guessed from the count where it is not known.
    pub forks_used: u32,
    /// The iterations of each fork; empty unless every run gives them.
    pub iterations: Vec<Vec<f64>>,
    /// The scatter of all iterations together, from JMH's error or from the iterations themselves.
    pub spread: Option<Spread>,
    /// Whether `count` counts single calls, as in JMH's mode `sample`, and not iterations.
    pub counts_calls: bool,
    /// For a sample from a run, the round of each fork.
    pub rounds: Option<Vec<Round>>,
    /// The geometric mean of the forks' means, where a paired test makes it the basis of the overhead.
    pub geometric_mean: Option<f64>,
    /// An index into the report's environments.
    pub environment: Option<usize>,
    pub notes: Vec<Note>,
}

/// One run's measurement, and its round if it is from a `run`.
pub(crate) struct Run {
    pub measurement: Measurement,
    pub round: Option<usize>,
}

impl Sample {
    /// Pools `runs`, which are in one unit. There is at least one.
    pub fn pool(runs: Vec<Run>, mode: Mode, is_from_a_run: bool, options: &Options) -> Self {
        let numbers: Option<Vec<usize>> = runs.iter().map(|run| run.round).collect();
        let mut runs: Vec<Measurement> =
            runs.into_iter().map(|run| completed(run.measurement, options)).collect();
        let unit = runs[0].unit.clone();
        let counts_calls = mode == Mode::Sample && matches!(unit, Unit::TimePerOp(_));
        let spread = pooled_spread(&runs);
        let has_iterations = runs.iter().all(|run| !run.forks.is_empty());
        let rounds = numbers.filter(|_| is_from_a_run && runs.iter().all(|run| run.forks.len() == 1));
        let mut sample = Self {
            score: weighted_score(&runs),
            error: match &runs[..] {
                [run] => run.error,
                _ => spread.filter(|all| all.count > 2.0).map(Spread::error),
            },
            count: runs.iter().try_fold(0_u64, |sum, run| sum.checked_add(run.count?)),
            unit,
            approximate: runs.iter().any(|run| run.approximate),
            resolution: runs.iter().map(|run| run.resolution).fold(0.0, f64::max),
            forks: runs.iter().try_fold(0_u32, |sum, run| sum.checked_add(run.fork_count?)),
            forks_used: runs.iter().map(|run| forks_or_guess(run, counts_calls)).fold(0, u32::saturating_add),
            spread,
            counts_calls,
            rounds: rounds.map(|numbers| take_rounds(numbers, &mut runs)),
            iterations: runs.into_iter().filter(|_| has_iterations).flat_map(|run| run.forks).collect(),
            geometric_mean: None,
            environment: None,
            notes: Vec::new(),
        };
        if sample.rounds.is_some() && options.test == TestKind::Welch {
            let logarithms: Vec<f64> = sample.fork_means().map(f64::ln).collect();
            sample.geometric_mean = Some(average(&logarithms).exp()).filter(|&mean| mean > 0.0);
        }
        sample
    }

    /// The mean that the overhead is computed from.
    pub fn level(&self) -> Option<f64> {
        self.geometric_mean.or(self.score)
    }

    pub fn fork_means(&self) -> impl Iterator<Item = f64> {
        self.iterations.iter().map(|fork| average(fork))
    }

    /// The lowest and the highest value that the score may stand for.
    pub fn score_range(&self) -> Option<[f64; 2]> {
        match self.score {
            _ if !self.approximate => self.score.map(|score| [score; 2]),
            // JMH rounds the exponent, so `≈ 10⁻⁴` is anything within half a power of ten.
            Some(score) if score > 0.0 => Some([score / 10_f64.sqrt(), score * 10_f64.sqrt()]),
            _ => Some([0.0, self.resolution / 2.0]),
        }
    }
}

fn take_rounds(numbers: Vec<usize>, runs: &mut [Measurement]) -> Vec<Round> {
    numbers
        .into_iter()
        .zip(runs)
        .map(|(number, run)| Round { number, turns: std::mem::take(&mut run.turns) })
        .collect()
}

/// Fills in what the options supply, and what follows from the measurement itself.
fn completed(mut run: Measurement, options: &Options) -> Measurement {
    run.count = run.count.or(options.count);
    // An allocation too small to print is none, and a step from there to 16 B/op is plain to see.
    if run.approximate && run.unit.is_bytes_per_op() {
        (run.score, run.error, run.approximate) = (Some(0.0), Some(0.0), false);
    }
    match (run.score, run.count) {
        (Some(score), Some(1)) if run.forks.is_empty() => run.forks = vec![vec![score]],
        // A total's iterations are its parts. Scaled up, each is an estimate of it.
        (Some(score), _) if run.unit.is_total() && !run.forks.is_empty() => {
            let mean = average(&run.forks.concat());
            run.scale_forks(if mean == 0.0 { 1.0 } else { score / mean });
        }
        _ => {}
    }
    let forks_seen = Some(run.forks.len() as u32).filter(|&forks| forks > 0);
    run.fork_count = forks_seen.or(run.fork_count).or(options.forks);
    run
}

fn forks_or_guess(run: &Measurement, counts_calls: bool) -> u32 {
    let guess = if counts_calls { 1 } else { run.count.unwrap_or(1) / USUAL_ITERATIONS };
    run.fork_count.unwrap_or(guess.clamp(1, MOST_FORKS_GUESSED) as u32)
}

/// The mean of the runs' scores, weighted by their counts as JMH itself would.
fn weighted_score(runs: &[Measurement]) -> Option<f64> {
    let weight = |run: &Measurement| run.count.unwrap_or(1).max(1) as f64;
    let total: f64 = runs.iter().map(weight).sum();
    runs.iter().map(|run| Some(run.score? * (weight(run) / total))).sum()
}

fn pooled_spread(runs: &[Measurement]) -> Option<Spread> {
    match runs {
        [run] => spread(run),
        _ => Some(Spread::pool(&runs.iter().map(spread).collect::<Option<Vec<_>>>()?)),
    }
}

/// What JMH's error bar says or, where it printed none, the iterations.
fn spread(run: &Measurement) -> Option<Spread> {
    match (run.error, run.count) {
        (Some(error), Some(count)) if count > 1 => Some(Spread::from_error(run.score?, error, count)),
        _ if run.forks.is_empty() => None,
        _ => Some(Spread { mean: run.score?, ..Spread::of(&run.forks.concat()) }),
    }
}
