//! Tests the real scheduler on recorded forks, without any JVM.
//!
//! The ignored test gives the figures in `docs/statistics.md`. It needs the calibration data: a CSV
//! file with a benchmark, a project, a fork number and that fork's iterations in each row.

use super::forks::Forks;
use super::manifest::Case;
use super::schedule::{self, Design, Lab, Turn};
use crate::compare::{Report, Verdict, compare};
use crate::error::Result;
use crate::model::StoppingRule;
use crate::model::{Entry, Identity, Measurement, Mode, Origin, Params, Unit};
use crate::policy::{By, Options};
use crate::stats::Spread;
use fastrand::Rng;
use std::collections::BTreeMap;

/// For each benchmark, the forks that are drawn from.
type Suite = Vec<Vec<Vec<f64>>>;

const MAX_FORKS: usize = 10;

struct Recording<'a> {
    suite: &'a Suite,
    rng: Rng,
    /// The case that is slower in the candidate, and by what factor.
    planted: (usize, f64),
    /// How much slower the machine gets with each fork.
    drift: f64,
    /// The variant that throws in the planted case.
    throws: Option<usize>,
    stop_after: usize,
    turns: Vec<Turn>,
}

fn id(case: usize) -> Identity {
    Identity { benchmark: format!("a.B.m{case}"), params: Params::default(), mode: Mode::Avgt, threads: None }
}

impl Lab for Recording<'_> {
    fn fork(&mut self, turn: Turn) -> Result<Option<Vec<Entry>>> {
        if self.turns.len() == self.stop_after {
            return Ok(None);
        }
        let is_planted = turn.case == self.planted.0;
        let slowdown = if is_planted && turn.variant == 1 { self.planted.1 } else { 1.0 };
        let factor = slowdown * (1.0 + self.drift * self.turns.len() as f64);
        let recorded = &self.suite[turn.case];
        let values: Vec<f64> =
            recorded[self.rng.usize(..recorded.len())].iter().map(|value| value * factor).collect();
        let (spread, mut entry) = (Spread::of(&values), Entry::new(id(turn.case), Origin::Json, 0));
        if is_planted && self.throws == Some(turn.variant) {
            entry.failure = Some("threw".to_owned());
        } else {
            let score = Measurement::new(Some(spread.mean), Unit::parse("ns/op"));
            entry.primary = Some(Measurement {
                error: Some(spread.error()),
                count: Some(values.len() as u64),
                forks: vec![values],
                ..score
            });
        }
        self.turns.push(turn);
        Ok(Some(vec![entry]))
    }
}

impl<'a> Recording<'a> {
    fn new(suite: &'a Suite, seed: u64, slowdown: f64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            suite,
            planted: (rng.usize(..suite.len()), slowdown),
            rng,
            drift: 0.0,
            throws: None,
            stop_after: usize::MAX,
            turns: Vec::new(),
        }
    }

    fn empty(&self) -> (Design, Forks) {
        let rule = StoppingRule {
            max_forks: MAX_FORKS,
            comparisons: self.suite.len(),
            version: Default::default(),
            earlier_limits: Vec::new(),
            watches_growth: false,
        };
        let options = Options { by: Some(By::File), ..Options::default() };
        let cases: Vec<Case> =
            (0..self.suite.len()).map(|case| Case { id: id(case), variants: vec![0, 1] }).collect();
        (Design { labels: vec!["a".to_owned(), "b".to_owned()], options, rule }, Forks::new(&cases))
    }

    fn interleaved(&mut self) -> Report {
        let ((design, mut forks), mut rng) = (self.empty(), self.rng.fork());
        assert!(schedule::run(&design, &mut forks, self, &mut rng).unwrap());
        compare(&forks.whole_rounds(&design), &design.options).unwrap()
    }

    /// As JMH itself would: five forks of each benchmark of one side, and then of the other.
    fn side_after_side(&mut self) -> Report {
        let (design, mut forks) = self.empty();
        for (variant, case) in
            (0..2).flat_map(|variant| (0..5 * self.suite.len()).map(move |fork| (variant, fork / 5)))
        {
            forks.add(
                case,
                variant,
                self.fork(Turn { case, variant, round: 1, left: [0; 2] }).unwrap().unwrap(),
            );
        }
        compare(
            &forks
                .whole_rounds(&design)
                .into_iter()
                .map(|input| crate::model::Results { stopping: None, ..input })
                .collect::<Vec<_>>(),
            &Options::default(),
        )
        .unwrap()
    }

    /// Sets a drift of 30% over a run of `rounds`.
    fn drifting(self, rounds: usize) -> Self {
        Self { drift: 0.3 / (2 * rounds * self.suite.len()) as f64, ..self }
    }

    fn forks_of(&self, case: usize) -> usize {
        self.turns.iter().filter(|turn| turn.case == case).count()
    }
}

/// Forks whose levels are spread evenly within ±`noise`.
fn synthetic(cases: usize, noise: f64) -> Suite {
    let fork = |fork: usize| {
        [99.5, 100.0, 100.5].map(|value| value * (1.0 + noise * (fork as f64 / 10.0 - 1.0))).to_vec()
    };
    vec![(0..=20).map(fork).collect(); cases]
}

#[test]
fn each_round_runs_a_cases_variants_back_to_back_in_either_order() {
    let suite = synthetic(8, 0.01);
    let mut lab = Recording::new(&suite, 1, 1.0);
    lab.interleaved();
    assert!(lab.turns.is_sorted_by_key(|turn| turn.round));
    assert!(
        lab.turns.chunks(2).all(|pair| pair[0].case == pair[1].case && pair[0].variant != pair[1].variant)
    );
    let base_first = lab.turns.chunks(2).filter(|pair| pair[0].variant == 0).count();
    assert!((5..20).contains(&base_first), "{base_first} of 24");
}

#[test]
fn forks_go_to_the_undecided_and_what_stays_so_is_said_to() {
    let suite = synthetic(3, 0.01);
    let mut lab = Recording::new(&suite, 2, 1.049);
    let report = lab.interleaved();
    for (case, row) in report.comparisons().iter().enumerate() {
        assert_eq!(lab.forks_of(case) > 6, case == lab.planted.0);
        assert!(!row.undecided || lab.forks_of(case) == 2 * MAX_FORKS);
    }
}

#[test]
fn a_row_is_not_cleared_into_a_verdict_that_fails() {
    let suite = synthetic(6, 0.3);
    let mut lab = Recording::new(&suite, 6, 1.0);
    let ((mut design, mut forks), mut rng) = (lab.empty(), Rng::with_seed(6));
    design.options.fail_on.push(crate::policy::FailOn::Inconclusive);
    schedule::run(&design, &mut forks, &mut lab, &mut rng).unwrap();
    let report = compare(&forks.whole_rounds(&design), &design.options).unwrap();
    let failing: Vec<usize> =
        report.comparisons().iter().filter(|row| row.fails()).map(|row| row.forks()).collect();
    assert!(!failing.is_empty() && failing.iter().all(|&forks| forks == MAX_FORKS), "{failing:?}");
}

#[test]
fn a_gross_regression_is_called_at_the_first_look() {
    let suite = synthetic(3, 0.01);
    let mut lab = Recording::new(&suite, 3, 3.0);
    assert_eq!(lab.interleaved().comparisons()[lab.planted.0].verdict(), Verdict::Regressed);
    assert_eq!(lab.turns.len(), 3 * 2 * 3);
}

#[test]
fn a_benchmark_that_throws_fails_and_is_not_run_again() {
    let suite = synthetic(3, 0.01);
    let mut lab = Recording { throws: Some(1), ..Recording::new(&suite, 4, 1.0) };
    let report = lab.interleaved();
    assert_eq!(
        (report.comparisons().iter().filter(|row| row.fails()).count(), lab.forks_of(lab.planted.0)),
        (1, 2)
    );
}

#[test]
fn a_run_stopped_in_mid_round_misses_nothing_and_resumes_without_repeats() {
    let suite = synthetic(3, 0.01);
    let mut lab = Recording { stop_after: 3, ..Recording::new(&suite, 5, 1.0) };
    let ((design, mut forks), mut rng) = (lab.empty(), Rng::with_seed(5));
    assert!(!schedule::run(&design, &mut forks, &mut lab, &mut rng).unwrap());
    let so_far = compare(&forks.whole_rounds(&design), &design.options).unwrap();
    assert!(so_far.comparisons().len() == 1 && !so_far.comparisons()[0].fails() && !so_far.passed());

    lab.stop_after = usize::MAX;
    assert!(schedule::run(&design, &mut forks, &mut lab, &mut rng).unwrap());
    assert_eq!((lab.turns.len(), forks.count()), (18, 18));
}

#[test]
fn interleaving_is_not_fooled_by_the_drift_that_fools_side_after_side() {
    let suite = synthetic(6, 0.05);
    let alarms = |order: fn(&mut Recording<'_>) -> Report, rounds| {
        (0..100)
            .filter(|&seed| !order(&mut Recording::new(&suite, seed, 1.0).drifting(rounds)).passed())
            .count()
    };
    assert!(alarms(|lab| lab.interleaved(), 4) < 3);
    assert!(alarms(|lab| lab.side_after_side(), 5) > 90);
}

#[test]
#[ignore = "needs the calibration data, named by FORKS_CSV"]
fn calibration() {
    let mut projects: BTreeMap<String, BTreeMap<String, Vec<Vec<f64>>>> = BTreeMap::new();
    for row in
        csv::Reader::from_path(std::env::var("FORKS_CSV").unwrap()).unwrap().records().map(|row| row.unwrap())
    {
        let fork = row.iter().skip(3).take(5).map(|value| value.parse().unwrap()).collect();
        projects.entry(row[1].to_owned()).or_default().entry(row[0].to_owned()).or_default().push(fork);
    }
    let suites: Vec<Suite> = projects.into_values().map(|suite| suite.into_values().collect()).collect();
    let mean = |name: &str, trial: &dyn Fn(&Suite, u64) -> f64| {
        let all: Vec<f64> = suites
            .iter()
            .cycle()
            .zip(0..200 * suites.len() as u64)
            .map(|(suite, seed)| trial(suite, seed))
            .collect();
        let mean = crate::stats::average(&all);
        println!("{name}: {mean:.4} over {} suites", all.len());
        mean
    };
    let fails = |report: Report| f64::from(!report.passed());
    let catches = |mut lab: Recording<'_>| {
        f64::from(lab.interleaved().comparisons()[lab.planted.0].verdict() == Verdict::Regressed)
    };
    let alarms = mean("false alarms", &|suite, seed| fails(Recording::new(suite, seed, 1.0).interleaved()));
    let forks = mean("forks a side", &|suite, seed| {
        let mut lab = Recording::new(suite, seed, 1.0);
        lab.interleaved();
        lab.turns.len() as f64 / 2.0 / suite.len() as f64
    });
    let small = mean("+10% caught", &|suite, seed| catches(Recording::new(suite, seed, 1.1)));
    let large = mean("+25% caught", &|suite, seed| catches(Recording::new(suite, seed, 1.25)));
    let drifting = mean("false alarms under drift", &|suite, seed| {
        fails(Recording::new(suite, seed, 1.0).drifting(4).interleaved())
    });
    mean("+10% caught under drift", &|suite, seed| catches(Recording::new(suite, seed, 1.1).drifting(4)));
    mean("false alarms under drift, side after side", &|suite, seed| {
        fails(Recording::new(suite, seed, 1.0).drifting(5).side_after_side())
    });
    assert!(alarms <= 0.015 && forks <= 4.2 && small >= 0.64 && large >= 0.87 && drifting < 0.03);
}
