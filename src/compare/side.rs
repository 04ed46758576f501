//! One side of a comparison: a metric's runs in one variant, pooled and reduced to a mean.

use crate::model::{Measurement, Mode, Note, NoteCode, Unit};
use crate::policy::{Options, TestKind};
use crate::stats::{Mean, Spread, average};
use serde::Serialize;

/// Fewer iterations than this say nothing of their own scatter.
const FEWEST_ITERATIONS: u64 = 3;

/// JMH's default number of iterations to a fork, by which a table's forks are guessed.
const USUAL_ITERATIONS: u64 = 5;

#[derive(Debug, Serialize)]
pub(crate) struct Side {
    pub score: Option<f64>,
    pub error: Option<f64>,
    pub count: Option<u64>,
    /// How many forks ran, where that is known or was given.
    pub forks: Option<u32>,
    pub approximate: bool,
    /// Of the forks' means, where a paired test makes it the basis of the overhead.
    pub geometric_mean: Option<f64>,
    /// An index into the report's environments.
    pub environment: Option<usize>,
    /// Known, given or assumed.
    #[serde(skip)]
    pub forks_used: u32,
    #[serde(skip)]
    pub iterations: Vec<Vec<f64>>,
    #[serde(skip)]
    pub resolution: f64,
    /// The typical noise between JVMs, for this unit.
    #[serde(skip)]
    pub noise: f64,
    #[serde(skip)]
    pub welch: Option<Mean>,
    #[serde(skip)]
    pub pooled: Option<Mean>,
    #[serde(skip)]
    pub notes: Vec<Note>,
}

impl Side {
    /// Pools `runs`, which are in one unit. There is at least one.
    pub fn new(mut runs: Vec<Measurement>, mode: Mode, options: &Options) -> Self {
        runs.iter_mut().for_each(|run| complete(run, options));
        let unit = runs[0].unit.clone();
        let counts_calls = mode == Mode::Sample && matches!(unit, Unit::TimePerOp(_));
        let guess = |run: &Measurement| {
            if counts_calls {
                1
            } else {
                (run.count.unwrap_or(1) / USUAL_ITERATIONS).clamp(1, 1 << 20) as u32
            }
        };
        let weight = |run: &Measurement| run.count.unwrap_or(1).max(1) as f64;
        let total: f64 = runs.iter().map(weight).sum();
        let spread = runs
            .iter()
            .map(spread)
            .collect::<Option<Vec<_>>>()
            .map(|all| if let [one] = all[..] { one } else { Spread::pool(&all) });
        let mut side = Self {
            score: runs.iter().map(|run| Some(run.score? * (weight(run) / total))).sum(),
            error: if let [run] = &runs[..] {
                run.error
            } else {
                spread.filter(|all| all.count > 2.0).map(Spread::error)
            },
            count: runs.iter().try_fold(0_u64, |sum, run| sum.checked_add(run.count?)),
            forks: runs.iter().try_fold(0_u32, |sum, run| sum.checked_add(run.fork_count?)),
            approximate: runs.iter().any(|run| run.approximate),
            geometric_mean: None,
            environment: None,
            forks_used: runs
                .iter()
                .fold(0, |sum: u32, run| sum.saturating_add(run.fork_count.unwrap_or_else(|| guess(run)))),
            iterations: Vec::new(),
            resolution: runs.iter().map(|run| run.resolution).fold(0.0, f64::max),
            noise: if unit.is_bytes_per_op() { 0.0 } else { options.fork_noise },
            welch: None,
            pooled: None,
            notes: Vec::new(),
        };
        if runs.iter().all(|run| !run.forks.is_empty()) {
            side.iterations = runs.into_iter().flat_map(|run| run.forks).collect();
        }
        if options.sequential.is_some() && options.test == TestKind::Welch && !side.iterations.is_empty() {
            let logs: Vec<f64> = side.fork_means().map(f64::ln).collect();
            side.geometric_mean = Some(average(&logs).exp()).filter(|&mean| mean > 0.0);
        }
        side.estimate(spread, counts_calls);
        side
    }

    /// The mean that the overhead is computed from.
    pub fn level(&self) -> Option<f64> {
        self.geometric_mean.or(self.score)
    }

    pub fn fork_means(&self) -> impl Iterator<Item = f64> {
        self.iterations.iter().map(|fork| average(fork))
    }

    pub fn mean(&self, test: TestKind) -> Option<Mean> {
        if test == TestKind::Pooled { self.pooled } else { self.welch }
    }

    /// Sets the two means, or a note that says why there are none.
    fn estimate(&mut self, spread: Option<Spread>, counts_calls: bool) {
        let iterations: u64 = self.iterations.iter().map(|fork| fork.len() as u64).sum();
        let too_few =
            if iterations > 0 { iterations } else { self.count.unwrap_or(u64::MAX) } < FEWEST_ITERATIONS;
        let (Some(score), Some(spread), false) = (self.score, spread, self.approximate || too_few) else {
            self.notes.push(match (self.approximate, too_few, self.count) {
                (true, ..) => Note::new(NoteCode::Approximate, "the score is too small for the digits printed; rerun with a finer unit (-tu ns) or use JSON"),
                (_, true, _) => Note::new(NoteCode::TooFewIterations, "fewer than three iterations ran, so there is no error to test with"),
                (.., None) if self.error.is_some() => Note::new(NoteCode::NoCount, "the table has no Cnt; supply it with --count"),
                _ => Note::new(NoteCode::NoError, "the input gives no Error to test with"),
            });
            return;
        };
        let forks = f64::from(self.forks_used.max(1));
        let mean = if iterations > 0 {
            Mean::of_forks(score, &self.iterations, self.noise)
        } else if counts_calls {
            Mean::of_calls(spread, forks, self.noise)
        } else {
            Mean::of_iterations(spread, forks, self.noise)
        };
        (self.welch, self.pooled) = (Some(mean.rounded_to(self.resolution)), Some(Mean::independent(spread)));
        if self.forks.is_none() && self.noise > 0.0 {
            let message =
                format!("the table does not say how many forks ran; {} assumed (--forks)", self.forks_used);
            self.notes.push(Note::new(NoteCode::ForksAssumed, message));
        }
    }
}

/// Fills in what the options supply, and what follows from the measurement itself.
fn complete(run: &mut Measurement, options: &Options) {
    run.count = run.count.or(options.count);
    // An allocation too small to print is none, and a step from there to 16 B/op is plain to see.
    if run.approximate && run.unit.is_bytes_per_op() {
        (run.score, run.error, run.approximate) = (Some(0.0), Some(0.0), false);
    }
    match (run.score, run.count) {
        (Some(score), Some(1)) if run.forks.is_empty() => run.forks = vec![vec![score]],
        // A total's iterations are its parts; scaled up, each is an estimate of it.
        (Some(score), _) if run.unit.is_total() && !run.forks.is_empty() => {
            let mean = average(&run.forks.concat());
            run.scale_forks(if mean == 0.0 { 1.0 } else { score / mean });
        }
        _ => {}
    }
    let seen = Some(run.forks.len() as u32).filter(|&forks| forks > 0);
    run.fork_count = seen.or(run.fork_count).or(options.forks);
}

/// What JMH's error bar says or, where it printed none, the iterations.
fn spread(run: &Measurement) -> Option<Spread> {
    match (run.error, run.count) {
        (Some(error), Some(count)) if count > 1 => Some(Spread::from_error(run.score?, error, count)),
        _ if run.forks.is_empty() => None,
        _ => Some(Spread { mean: run.score?, ..Spread::of(&run.forks.concat()) }),
    }
}
