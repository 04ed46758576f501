//! Tests screening and confirming on forks whose whole course was recorded, warm-up included.
//!
//! The scheduler and the rule for a steady fork are the real ones. A recording knows nothing of the compiler, which
//! counts as always quiet. The ignored test gives the figures in `docs/screening.md`.

use super::{MAX_FORKS, id, manifest, means_of_trials, measurement};
use crate::compare::{Outcome, Report, Verdict, compare};
use crate::error::Result;
use crate::folder::{Forks, Manifest};
use crate::measure::lengths::{LONGEST_MEASUREMENT, LONGEST_WARMUP, suits_a_screen};
use crate::measure::schedule::{Ending, ForkSource, Round, Scheduler, TimeLeft};
use crate::measure::steady::{self, TurnSpeed};
use crate::model::{Entry, Origin, Stage};
use crate::policy::Config;
use crate::stats::average;
use crate::stats::series::median;
use fastrand::Rng;
use std::collections::BTreeMap;
use std::time::Duration;

/// A series has the seconds of a call in each iteration of this length.
const ITERATION: f64 = 0.1;

/// The seconds of a turn, and the calls that a longer one is made to hold.
const TURN: f64 = 0.025;
const CALLS_OF_A_LONG_TURN: f64 = 20.0;

/// What it takes to start and to end a fork.
const SECONDS_TO_START: f64 = 0.8;

struct Benchmark {
    series: Vec<Vec<f64>>,
    /// The seconds of a call once it has warmed up.
    level: f64,
}

impl Benchmark {
    fn new(series: Vec<Vec<f64>>) -> Self {
        let level = median(series.iter().map(|fork| median(fork[fork.len() / 2..].iter().copied())));
        Self { series, level }
    }

    fn turn(&self) -> f64 {
        if self.level * CALLS_OF_A_LONG_TURN / 2.0 <= TURN { TURN } else { self.level * CALLS_OF_A_LONG_TURN }
    }

    fn can_be_screened(&self) -> bool {
        suits_a_screen(crate::folder::Turn::Time(Duration::from_secs_f64(self.turn())))
    }

    /// The turns of one fork. A slowdown is a fixed `extra` share of the final level, so a cold JVM dilutes it.
    fn turns(&self, fork: usize, extra: f64) -> impl Iterator<Item = TurnSpeed> {
        let (series, length) = (&self.series[fork], self.turn());
        (0..).map(move |turn| {
            let [start, end] = [turn, turn + 1].map(|turn| (f64::from(turn) * length / ITERATION) as usize);
            let time_of_a_call = average(&series[start..end.max(start + 1)]) + extra * self.level;
            let time = Duration::from_secs_f64(length);
            TurnSpeed { time, calls: length / time_of_a_call, time_of_a_call, compiling: Some(0.0) }
        })
    }
}

struct Screening<'a> {
    suite: &'a [Benchmark],
    manifest: Manifest,
    rng: Rng,
    /// The slowdown of each case in the candidate, as a share of its level.
    slowdowns: Vec<f64>,
    time_limit: Option<f64>,
    fails_fast: bool,
    seconds: f64,
    rounds: Vec<Round>,
}

impl ForkSource for Screening<'_> {
    fn measure(&mut self, round: &Round) -> Result<Ending> {
        let benchmark = &self.suite[round.case];
        if round.stage == Stage::Screen && !benchmark.can_be_screened() {
            return Ok(Ending::NeedsLongForks);
        }
        let mut forks = [0.0, self.slowdowns[round.case]]
            .map(|extra| benchmark.turns(self.rng.usize(..benchmark.series.len()), extra).skip(1));
        let mut phase = |longest: Duration, is_over: fn(Stage, &[TurnSpeed]) -> bool| {
            let mut taken = [Vec::new(), Vec::new()];
            while (taken[0].len() as f64) < longest.as_secs_f64() / benchmark.turn()
                && !taken.iter().all(|turns| is_over(round.stage, turns))
            {
                taken.iter_mut().zip(&mut forks).for_each(|(turns, fork)| turns.extend(fork.next()));
            }
            self.seconds += 2.0 * taken[0].len() as f64 * benchmark.turn();
            taken
        };
        phase(LONGEST_WARMUP, steady::is_warm);
        let results = phase(LONGEST_MEASUREMENT, steady::is_measured).map(|turns| {
            let times = Vec::from_iter(turns.iter().map(|turn| turn.time_of_a_call));
            let time_of_all = times.len() as f64 / times.iter().map(|time| time.recip()).sum::<f64>();
            let score = measurement(vec![time_of_all; 5], times);
            vec![Entry { primary: Some(score), ..Entry::new(id(round.case), Origin::Json, 0) }]
        });
        self.seconds += 2.0 * SECONDS_TO_START;
        self.rounds.push(round.clone());
        Ok(Ending::Measured(results.into_iter().enumerate().collect()))
    }

    fn time_left(&self) -> Option<Duration> {
        self.time_limit.map(|limit| Duration::from_secs_f64((limit - self.seconds).max(0.0)))
    }

    fn time_for_causes(&self) -> Duration {
        Duration::ZERO
    }

    fn time_of_round(&self, _: usize, stage: Stage) -> Duration {
        Duration::from_secs(if stage == Stage::Screen { 4 } else { 18 })
    }

    fn knows_its_pace(&self) -> bool {
        true
    }

    fn comparisons(&self, cases: impl Iterator<Item = usize>) -> usize {
        cases.count().max(1)
    }

    fn save_terms(&mut self, forks: &Forks) -> Result<()> {
        self.manifest.stopping = forks.rule.clone();
        Ok(())
    }

    fn observe(&mut self, _: &Round, _: &Report, _: Option<TimeLeft>) {}
}

impl<'a> Screening<'a> {
    fn new(suite: &'a [Benchmark], seed: u64, slowdowns: &[(usize, f64)]) -> Self {
        let mut manifest = manifest(suite.len());
        manifest.cases.iter_mut().for_each(|case| case.stage = Stage::Screen);
        let mut all = vec![0.0; suite.len()];
        slowdowns.iter().for_each(|&(case, slowdown)| all[case] = slowdown);
        let rng = Rng::with_seed(seed);
        Self {
            suite,
            manifest,
            rng,
            slowdowns: all,
            time_limit: None,
            fails_fast: false,
            seconds: 0.0,
            rounds: Vec::new(),
        }
    }

    fn run(&mut self) -> Report {
        let mut scheduler = Scheduler::new(&self.manifest, Forks::new(&self.manifest), self.rng.fork());
        scheduler.fails_fast = self.fails_fast;
        let is_finished = scheduler.run(self).unwrap() || scheduler.has_looked_at_all().unwrap();
        let mut inputs = scheduler.forks.inputs(scheduler.forks.cases());
        inputs[0].unfinished = !is_finished;
        compare(&inputs, &self.manifest.complete(self.manifest.options.options())).unwrap()
    }

    /// The case of each round of a stage, in order.
    fn cases_in(&self, stage: Stage) -> Vec<usize> {
        self.rounds.iter().filter(|round| round.stage == stage).map(|round| round.case).collect()
    }
}

/// Benchmarks whose forks all take so many seconds for a call, from start to end.
fn steady(cases: usize, level: f64) -> Vec<Benchmark> {
    (0..cases).map(|_| Benchmark::new(vec![vec![level; 400]])).collect()
}

fn verdicts(report: &Report) -> Vec<(Verdict, Stage)> {
    report.comparisons().iter().map(|row| (row.verdict(), row.stage.unwrap())).collect()
}

#[test]
fn all_are_screened_and_then_the_likeliest_is_confirmed_first() {
    let suite = steady(4, 1e-6);
    let mut screening = Screening::new(&suite, 1, &[(1, 0.2), (2, 0.6), (3, 0.02)]);
    let report = screening.run();
    let [cleared, regressed] = [(Verdict::Cleared, Stage::Screen), (Verdict::Regressed, Stage::Confirm)];
    assert_eq!(verdicts(&report), [cleared, regressed, regressed, cleared]);
    // With se = 0.06/2, +2% reaches 6.5% and is cleared, and +20% is six errors above zero.
    assert_eq!(screening.cases_in(Stage::Screen), [0, 1, 2, 3, 0, 1, 2, 3]);
    let mut confirmed = screening.cases_in(Stage::Confirm);
    confirmed.dedup();
    assert_eq!((confirmed, screening.manifest.stopping.comparisons), (vec![2, 1], 2));
}

#[test]
fn short_forks_never_fail_the_gate_and_a_doubt_that_is_left_stops_a_pass() {
    let suite = steady(2, 1e-6);
    for options in ["", "fail-on = 'suspect'"] {
        let mut screening = Screening { time_limit: Some(20.0), ..Screening::new(&suite, 1, &[(0, 9.0)]) };
        screening.manifest.options = Config::parse(options).unwrap();
        let report = screening.run();
        assert_eq!(
            (report.outcome(), verdicts(&report)[0]),
            (Outcome::Undecided, (Verdict::Suspect, Stage::Screen))
        );
    }
}

#[test]
fn what_is_slower_only_in_short_forks_is_cleared_by_long_ones() {
    // One fork in two is three times as slow for its first three seconds.
    let late = [vec![3e-6; 30], vec![1e-6; 370]].concat();
    let suite = [Benchmark::new(vec![vec![1e-6; 400], late])];
    let reports = Vec::from_iter((0..20).map(|seed| Screening::new(&suite, seed, &[]).run()));
    assert!(reports.iter().all(Report::passed));
    assert!(reports.iter().any(|report| verdicts(report) == [(Verdict::Cleared, Stage::Confirm)]));
}

#[test]
fn a_strict_gate_is_as_strict_with_a_screen() {
    let suite = steady(1, 1e-6);
    let mut screening = Screening::new(&suite, 1, &[]);
    screening.manifest.options = Config::parse("fail-on = 'inconclusive'").unwrap();
    // The interval ends at t * 0.06/k, which is first below 5% at k = 4.
    assert_eq!((verdicts(&screening.run()), screening.rounds.len()), (vec![(Verdict::Ok, Stage::Screen)], 4));
}

#[test]
fn a_long_operation_is_not_screened() {
    let suite = steady(1, 0.05);
    let mut screening = Screening::new(&suite, 1, &[]);
    assert_eq!(verdicts(&screening.run()), [(Verdict::Cleared, Stage::Confirm)]);
}

#[test]
fn failing_fast_waits_neither_for_the_screen_nor_for_other_regressions() {
    let suite = steady(9, 1e-6);
    let mut screening = Screening { fails_fast: true, ..Screening::new(&suite, 1, &[(2, 0.5), (5, 0.5)]) };
    assert_eq!(screening.run().outcome(), Outcome::Failed);
    assert_eq!(screening.cases_in(Stage::Screen), [0, 1, 2, 2]);
    assert!(screening.cases_in(Stage::Confirm).iter().all(|&case| case == 2));
}

#[test]
fn sixty_cases_get_a_verdict_in_a_quarter_of_an_hour() {
    let suite = steady(60, 1e-6);
    let all_slower = Vec::from_iter((0..60).map(|case| (case, 0.15)));
    for (slowdowns, outcome) in
        [(&[][..], Outcome::Passed), (&[(59, 0.15)], Outcome::Failed), (&all_slower, Outcome::Failed)]
    {
        let mut screening = Screening { time_limit: Some(900.0), ..Screening::new(&suite, 1, slowdowns) };
        let report = screening.run();
        assert_eq!((report.outcome(), report.comparisons().len()), (outcome, 60));
        assert!(screening.seconds <= 900.0 && screening.rounds.iter().all(|round| round.number <= MAX_FORKS));
    }
}

#[test]
fn every_benchmark_is_measured_before_any_has_its_second_case() {
    let suite = steady(5, 1e-6);
    let mut screening = Screening::new(&suite, 1, &[]);
    for (case, name) in screening.manifest.cases.iter_mut().zip(["a", "a", "a", "b", "b"]) {
        case.id.benchmark = name.to_owned();
    }
    screening.run();
    assert_eq!(screening.cases_in(Stage::Screen)[..5], [0, 3, 1, 4, 2]);
}

/// The projects in a directory of files like `PROJECT#BENCHMARK.json`, each with a list of forks.
fn recorded_suites() -> Vec<Vec<Benchmark>> {
    let files = std::fs::read_dir(std::env::var("TIME_SERIES").unwrap()).unwrap();
    let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
    paths.sort();
    let mut projects: BTreeMap<String, Vec<Benchmark>> = BTreeMap::new();
    for path in paths {
        let project = path.file_name().unwrap().to_string_lossy().split('#').next().unwrap().to_owned();
        let benchmark = Benchmark::new(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap());
        projects.entry(project).or_default().extend(benchmark.can_be_screened().then_some(benchmark));
    }
    projects.into_values().filter(|suite| !suite.is_empty()).collect()
}

#[test]
#[ignore = "needs the recorded series, named by TIME_SERIES"]
fn calibration() {
    let (tuning, testing): (Vec<_>, Vec<_>) =
        recorded_suites().into_iter().enumerate().partition(|(place, _)| place % 2 == 0);
    let half = if std::env::var_os("TUNING").is_some() { tuning } else { testing };
    let suites = Vec::from_iter(half.into_iter().map(|(_, suite)| suite));
    println!("{} benchmarks of {} projects", suites.iter().map(Vec::len).sum::<usize>(), suites.len());
    let names = ["false alarms", "no verdict", "seconds for a case", "share that is confirmed"];
    let [alarms, undecided, seconds, _] = means_of_trials(&suites, names, |suite, seed| {
        let mut screening = Screening::new(suite, seed, &[]);
        let report = screening.run();
        let confirmed = report.comparisons().iter().filter(|row| !row.has_only_short_forks()).count();
        [
            f64::from(report.outcome() == Outcome::Failed),
            f64::from(report.outcome() == Outcome::Undecided),
            screening.seconds / suite.len() as f64,
            confirmed as f64 / suite.len() as f64,
        ]
    });
    let names = ["+10% caught", "+25% caught", "+100% caught"];
    let [small, large, _] = means_of_trials(&suites, names, |suite, seed| {
        let case = Rng::with_seed(!seed).usize(..suite.len());
        [0.1, 0.25, 1.0].map(|slowdown| {
            f64::from(Screening::new(suite, seed, &[(case, slowdown)]).run().comparisons()[case].fails())
        })
    });
    assert!(alarms + undecided <= 0.005 && seconds <= 30.0 && small >= 0.7 && large >= 0.93);
}
