//! Tests the real scheduler on recorded forks, without any JVM.
//!
//! The ignored test gives the figures in `docs/statistics.md`. It needs the calibration data: a CSV
//! file with a benchmark, a project, a fork number and that fork's iterations in each row.

mod screening;

use super::schedule::{Ending, ForkSource, Round, Scheduler, TimeLeft};
use crate::compare::{Basis, Outcome, Report, Verdict, compare};
use crate::error::Result;
use crate::folder::{Forks, Manifest};
use crate::model::{Entry, Identity, Measurement, Mode, Origin, Params, Results, Stage, Unit};
use crate::policy::{Config, Options};
use crate::stats::Spread;
use fastrand::Rng;
use serde_json::json;
use std::collections::BTreeMap;
use std::time::Duration;

/// For each benchmark, the forks that are drawn from.
pub(crate) type Suite = Vec<Vec<Vec<f64>>>;

const MAX_FORKS: usize = 30;

fn id(case: usize) -> Identity {
    Identity { benchmark: format!("a.B.m{case}"), params: Params::default(), mode: Mode::Avgt, threads: None }
}

/// The manifest of a run of two variants, `a` and `b`, with the default options.
fn manifest(cases: usize) -> Manifest {
    let variants = ["a", "b"].map(|label| json!({"label": label, "modules": [], "jvm_args": []}));
    let cases: Vec<_> = (0..cases)
        .map(
            |case| json!({"benchmark": id(case).benchmark, "params": {}, "mode": "avgt", "variants": [0, 1]}),
        )
        .collect();
    let manifest = json!({
        "jmhstat_run": crate::folder::VERSION, "variants": variants, "baseline": "a", "jmh_args": [], "options": {}, "failures": [], "finished": false,
        "stopping": {"max_forks": MAX_FORKS, "comparisons": cases.len()}, "cases": cases,
    });
    Manifest::parse(&manifest.to_string()).unwrap()
}

/// The score of one fork.
fn measurement(iterations: Vec<f64>, turns: Vec<f64>) -> Measurement {
    let spread = Spread::of(&iterations);
    Measurement {
        error: Some(spread.error()),
        count: Some(iterations.len() as u64),
        forks: vec![iterations],
        turns,
        ..Measurement::new(Some(spread.mean), Unit::parse("ns/op"))
    }
}

/// Gives forks that are drawn at random from a suite, with a slowdown planted in one case.
pub(crate) struct Recording<'a> {
    suite: &'a Suite,
    manifest: Manifest,
    rng: Rng,
    pub planted_case: usize,
    slowdown: f64,
    /// How much slower the machine gets with each fork.
    drift: f64,
    /// The variant that throws in the planted case.
    throws: Option<usize>,
    /// Where this is set, forks have turns, and the slowdown is in the score alone, as that of rare stalls is.
    has_stalls: bool,
    /// In seconds, of which a round takes one unless its case has `seconds_of_rounds`.
    time_limit: Option<u64>,
    seconds_of_rounds: Vec<u64>,
    seconds_for_causes: u64,
    forks_given: usize,
    rounds: Vec<Round>,
}

impl ForkSource for Recording<'_> {
    fn measure(&mut self, round: &Round) -> Result<Ending> {
        self.rounds.push(round.clone());
        Ok(Ending::Measured(
            round.sides.iter().map(|&variant| (variant, vec![self.fork(round.case, variant)])).collect(),
        ))
    }

    fn time_left(&self) -> Option<Duration> {
        let spent = self.rounds.iter().map(|round| self.time_of_round(round.case, round.stage));
        Some(Duration::from_secs(self.time_limit?) - spent.sum())
    }

    fn time_for_causes(&self) -> Duration {
        Duration::from_secs(self.seconds_for_causes)
    }

    fn time_of_round(&self, case: usize, _: Stage) -> Duration {
        Duration::from_secs(self.seconds_of_rounds.get(case).copied().unwrap_or(1))
    }

    fn knows_its_pace(&self) -> bool {
        true
    }

    fn comparisons(&self, cases: impl Iterator<Item = usize>) -> usize {
        cases.count()
    }

    fn save_terms(&mut self, forks: &Forks) -> Result<()> {
        self.manifest.stopping = forks.rule.clone();
        Ok(())
    }

    fn observe(&mut self, _: &Round, _: &Report, _: Option<TimeLeft>) {}
}

impl<'a> Recording<'a> {
    pub fn new(suite: &'a Suite, seed: u64, slowdown: f64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            suite,
            manifest: manifest(suite.len()),
            planted_case: rng.usize(..suite.len()),
            slowdown,
            rng,
            drift: 0.0,
            throws: None,
            has_stalls: false,
            time_limit: None,
            seconds_of_rounds: Vec::new(),
            seconds_for_causes: 0,
            forks_given: 0,
            rounds: Vec::new(),
        }
    }

    /// Runs the scheduler from the start, and reports on all that it measured.
    pub fn interleaved(&mut self) -> Report {
        let mut scheduler = self.scheduler();
        scheduler.run(self).unwrap();
        self.report(&scheduler)
    }

    fn fork(&mut self, case: usize, variant: usize) -> Entry {
        let (is_planted, mut entry) = (case == self.planted_case, Entry::new(id(case), Origin::Json, 0));
        if is_planted && self.throws == Some(variant) {
            return Entry { failure: Some("threw".to_owned()), ..entry };
        }
        let slowdown = if is_planted && variant == 1 { self.slowdown } else { 1.0 };
        let factor = slowdown * (1.0 + self.drift * self.forks_given as f64);
        let recorded = &self.suite[case][self.rng.usize(..self.suite[case].len())];
        let values: Vec<f64> = recorded.iter().map(|value| value * factor).collect();
        entry.primary =
            Some(measurement(values, if self.has_stalls { recorded.clone() } else { Vec::new() }));
        self.forks_given += 1;
        entry
    }

    fn scheduler(&mut self) -> Scheduler {
        Scheduler::new(&self.manifest, Forks::new(&self.manifest), self.rng.fork())
    }

    fn report(&self, scheduler: &Scheduler) -> Report {
        let options = self.manifest.complete(self.manifest.options.options());
        compare(&scheduler.forks.inputs(scheduler.forks.cases()), &options).unwrap()
    }

    /// As JMH itself would: five forks of each benchmark of one side, and then of the other.
    fn side_after_side(&mut self) -> Report {
        let mut forks = Forks::new(&self.manifest);
        for variant in 0..2 {
            for case in (0..self.suite.len()).flat_map(|case| [case; 5]) {
                forks.add(case, variant, [self.fork(case, variant)]);
            }
        }
        let unpaired: Vec<Results> = forks
            .inputs(forks.cases())
            .into_iter()
            .map(|input| Results { stopping: None, ..input })
            .collect();
        compare(&unpaired, &Options::default()).unwrap()
    }

    /// Sets a drift of 30% over a run of `rounds`.
    fn drifting(self, rounds: usize) -> Self {
        Self { drift: 0.3 / (2 * rounds * self.suite.len()) as f64, ..self }
    }

    fn rounds_of(&self, case: usize) -> usize {
        self.rounds.iter().filter(|round| round.case == case).count()
    }

    fn catches_the_slowdown(&mut self) -> bool {
        self.interleaved().comparisons()[self.planted_case].verdict() == Verdict::Regressed
    }
}

/// Forks whose levels are spread evenly within ±`noise`.
fn synthetic(cases: usize, noise: f64) -> Suite {
    let levels = (0..=20).map(|fork| 1.0 + noise * (f64::from(fork) / 10.0 - 1.0));
    vec![levels.map(|level| [99.5, 100.0, 100.5].map(|value| value * level).to_vec()).collect(); cases]
}

#[test]
fn quiet_unchanged_cases_are_cleared_after_two_rounds_in_either_order() {
    let suite = synthetic(12, 0.01);
    let mut recording = Recording::new(&suite, 1, 1.0);
    assert!(recording.interleaved().passed());
    let numbers: Vec<usize> = recording.rounds.iter().map(|round| round.number).collect();
    assert_eq!(numbers, [[1; 12], [2; 12]].concat());
    let base_first = recording.rounds.iter().filter(|round| round.sides == [0, 1]).count();
    assert!((5..20).contains(&base_first), "{base_first} of 24");
}

#[test]
fn a_row_that_stays_undecided_gets_every_round_and_is_said_to_be() {
    // A slowdown of 5.1% is past the threshold, but 0.06/k, the error after k rounds, hides it until k = 6.
    let suite = synthetic(3, 0.0);
    let mut recording = Recording::new(&suite, 2, 1.051);
    recording.manifest.stopping.max_forks = 4;
    let report = recording.interleaved();
    for (case, row) in report.comparisons().iter().enumerate() {
        let is_planted = case == recording.planted_case;
        assert_eq!((row.undecided, recording.rounds_of(case)), (is_planted, if is_planted { 4 } else { 2 }));
    }
}

#[test]
fn a_row_is_not_cleared_into_a_verdict_that_fails() {
    let suite = synthetic(6, 0.3);
    let mut recording = Recording::new(&suite, 6, 1.0);
    recording.manifest.options = Config::parse("fail-on = 'inconclusive'").unwrap();
    let report = recording.interleaved();
    let failing: Vec<usize> =
        report.comparisons().iter().filter(|row| row.fails()).map(|row| row.forks()).collect();
    assert!(!failing.is_empty() && failing.iter().all(|&forks| forks == MAX_FORKS), "{failing:?}");
}

#[test]
fn a_noisy_row_is_not_cleared_while_a_large_regression_could_hide_in_it() {
    let suite = synthetic(6, 0.6);
    for seed in 0..10 {
        let report = Recording::new(&suite, seed, 1.0).interleaved();
        let cleared = report.comparisons().iter().filter(|row| !row.undecided && !row.fails);
        let highest = cleared.map(|row| row.overhead().unwrap().high.unwrap()).fold(0.0, f64::max);
        assert!(
            highest <= 0.5 && report.overall("b").unwrap().1 != Verdict::Improved,
            "seed {seed}: {highest}"
        );
    }
}

#[test]
fn gross_changes_are_called_within_a_few_rounds() {
    let suite = synthetic(3, 0.01);
    for (slowdown, verdict) in [(3.0, Verdict::Regressed), (0.7, Verdict::Improved)] {
        let mut recording = Recording::new(&suite, 3, slowdown);
        assert_eq!(recording.interleaved().comparisons()[recording.planted_case].verdict(), verdict);
        assert_eq!(recording.rounds_of(recording.planted_case), 3);
    }
}

/// A scheduler whose only case already has these forks of the base and of the candidate.
fn scheduler_after(recording: &mut Recording<'_>, rounds: &[[f64; 2]]) -> Scheduler {
    let mut scheduler = recording.scheduler();
    for (variant, &level) in rounds.iter().flat_map(|levels| levels.iter().enumerate()) {
        let fork = vec![vec![vec![level; 3]]];
        scheduler.forks.add(0, variant, [Recording::new(&fork, 0, 1.0).fork(0, variant)]);
    }
    scheduler
}

#[test]
fn three_forks_that_lie_apart_fail_the_gate_but_get_a_fourth_where_there_is_time() {
    // The ratios scatter too much for the test, and 170 is more than 1.575 times 100.
    let apart = [[100.0, 170.0], [60.0, 400.0], [100.0, 180.0]];
    let suite = synthetic(1, 0.0);
    for (slowdown, time_limit, passes) in [(1.0, Some(0), false), (1.0, None, true), (1.8, None, false)] {
        let mut recording = Recording { time_limit, ..Recording::new(&suite, 9, slowdown) };
        recording.manifest.stopping.max_forks = 4;
        let mut scheduler = scheduler_after(&mut recording, &apart);
        scheduler.run(&mut recording).unwrap();
        assert_eq!(recording.rounds.len(), time_limit.unwrap_or(1) as usize);
        assert_eq!(recording.report(&scheduler).passed(), passes, "{slowdown} {time_limit:?}");
    }
}

#[test]
fn stalls_that_no_typical_turn_shows_are_caught_by_the_means() {
    let suite = synthetic(3, 0.02);
    let mut recording = Recording { has_stalls: true, ..Recording::new(&suite, 7, 1.25) };
    let report = recording.interleaved();
    let row = &report.comparisons()[recording.planted_case];
    assert_eq!((row.verdict(), row.basis), (Verdict::Regressed, Basis::Mean));
}

#[test]
fn a_benchmark_that_throws_fails_and_is_not_run_again() {
    let suite = synthetic(3, 0.01);
    let mut recording = Recording { throws: Some(1), ..Recording::new(&suite, 4, 1.0) };
    assert_eq!(recording.interleaved().comparisons().iter().filter(|row| row.fails()).count(), 1);
    assert_eq!(recording.rounds_of(recording.planted_case), 1);
}

#[test]
fn a_round_that_was_cut_in_two_is_completed_without_repeats() {
    let suite = synthetic(2, 0.01);
    let mut recording = Recording::new(&suite, 5, 1.0);
    let mut scheduler = recording.scheduler();
    scheduler.forks.add(1, 0, [recording.fork(1, 0)]);
    assert!(scheduler.run(&mut recording).unwrap());
    let completion = &recording.rounds[1];
    assert_eq!((completion.case, &completion.sides[..], completion.is_whole), (1, &[1][..], false));
    assert_eq!(recording.forks_given, 8);
}

#[test]
fn under_a_time_limit_the_likeliest_regression_gets_the_rounds() {
    let suite = synthetic(8, 0.25);
    let (mut of_planted, mut of_others) = (0, 0);
    for seed in 0..20 {
        let mut recording = Recording { time_limit: Some(40), ..Recording::new(&suite, seed, 1.3) };
        recording.interleaved();
        assert!((0..8).all(|case| recording.rounds_of(case) >= 2));
        of_planted += recording.rounds_of(recording.planted_case);
        of_others += recording.rounds.len() - recording.rounds_of(recording.planted_case);
    }
    // Shared evenly, each case would have had five rounds.
    assert!(of_planted > 20 * 9 && of_others < 20 * 31, "{of_planted} and {of_others}");
}

#[test]
fn a_row_that_is_open_above_its_limit_when_the_clock_ends_does_not_pass() {
    // The ratios 1.5, 2 and 2.4 give +93%, with t = 5.7 and an interval from +34%. Among 60 rows that is no call.
    let suite = synthetic(60, 0.0);
    let mut recording = Recording { time_limit: Some(59 * 2), ..Recording::new(&suite, 1, 1.0) };
    let mut scheduler = scheduler_after(&mut recording, &[[100.0, 150.0], [100.0, 200.0], [100.0, 240.0]]);
    assert!(!scheduler.run(&mut recording).unwrap());
    let report = recording.report(&scheduler);
    assert_eq!((report.outcome(), report.comparisons()[0].verdict()), (Outcome::Undecided, Verdict::Suspect));
}

#[test]
fn a_run_that_has_time_for_few_rounds_spends_its_alpha_on_those() {
    // After three rounds, +20% has t = 9.1 and a one-sided p of 0.0014. Of eight rows each may spend
    // 0.05/8 times 0.6 * 5/9 = 0.0021 on that look, but only 0.00003 where thirty rounds are planned.
    let suite = synthetic(8, 0.0);
    for (time_limit, in_time, is_called) in [(24, Some(3), true), (240, None, false)] {
        let mut recording = Recording { time_limit: Some(time_limit), ..Recording::new(&suite, 1, 1.2) };
        assert!(recording.catches_the_slowdown());
        assert_eq!(recording.manifest.stopping.rounds_in_time, in_time);
        assert_eq!(recording.rounds_of(recording.planted_case) == 3, is_called);
    }
}

#[test]
fn time_is_counted_in_seconds_and_goes_to_the_cases_that_can_be_judged_in_it() {
    let suite = synthetic(4, 0.0);
    let mut recording = Recording {
        time_limit: Some(40),
        seconds_of_rounds: vec![10, 30, 1, 2],
        ..Recording::new(&suite, 1, 1.0)
    };
    recording.interleaved();
    assert_eq!([0, 1, 2, 3].map(|case| recording.rounds_of(case)), [2, 0, 2, 2]);
}

#[test]
fn time_for_causes_is_kept_back_from_further_rounds_and_not_from_the_first() {
    let suite = synthetic(1, 0.0);
    for (seconds_for_causes, rounds) in [(0, 5), (1, 4), (5, 3)] {
        let mut recording =
            Recording { time_limit: Some(5), seconds_for_causes, ..Recording::new(&suite, 1, 1.051) };
        recording.manifest.stopping.comparisons = 100;
        recording.interleaved();
        assert_eq!(recording.rounds.len(), rounds);
    }
}

#[test]
fn three_noisy_forks_that_happen_to_be_faster_clear_nothing() {
    // The mean ratio is 0.99, but with a standard error of 0.08 a slowdown of 10% is far from ruled out.
    let suite = synthetic(1, 0.0);
    let mut recording = Recording::new(&suite, 1, 1.1);
    let scheduler = scheduler_after(&mut recording, &[[100.0, 83.0], [100.0, 117.0], [100.0, 100.0]]);
    assert!(recording.report(&scheduler).comparisons()[0].undecided);
}

#[test]
fn a_row_that_is_stopped_short_of_ok_reads_cleared() {
    // Two equal rounds have a standard error of 0.03, and so an interval that ends at +14%.
    let suite = synthetic(1, 0.0);
    let mut recording = Recording::new(&suite, 1, 1.0);
    let mut scheduler = recording.scheduler();
    scheduler.run(&mut recording).unwrap();
    assert_eq!(recording.report(&scheduler).comparisons()[0].verdict(), Verdict::Cleared);
    recording.manifest.options = Config::parse("fail-on = 'inconclusive'").unwrap();
    let strict = recording.report(&scheduler);
    assert_eq!(
        (strict.outcome(), strict.comparisons()[0].verdict()),
        (Outcome::Failed, Verdict::Inconclusive)
    );
}

#[test]
fn interleaving_is_not_fooled_by_the_drift_that_fools_side_after_side() {
    let suite = synthetic(6, 0.05);
    let alarms = |order: fn(&mut Recording<'_>) -> Report, rounds| {
        (0..100)
            .filter(|&seed| !order(&mut Recording::new(&suite, seed, 1.0).drifting(rounds)).passed())
            .count()
    };
    assert!(alarms(|recording| recording.interleaved(), 4) < 3);
    assert!(alarms(|recording| recording.side_after_side(), 5) > 90);
}

/// The suites of the calibration data, one for each project, with the first five iterations of each fork.
pub(crate) fn calibration_suites() -> Vec<Suite> {
    let mut projects: BTreeMap<String, BTreeMap<String, Vec<Vec<f64>>>> = BTreeMap::new();
    for row in csv::Reader::from_path(std::env::var("FORKS_CSV").unwrap()).unwrap().records() {
        let row = row.unwrap();
        let fork = row.iter().skip(3).take(5).map(|value| value.parse().unwrap()).collect();
        projects.entry(row[1].to_owned()).or_default().entry(row[0].to_owned()).or_default().push(fork);
    }
    projects.into_values().map(|suite| suite.into_values().collect()).collect()
}

/// Prints and returns the mean of each figure over 200 trials on each suite.
fn means_of_trials<S: Sync, const FIGURES: usize>(
    suites: &[S],
    names: [&str; FIGURES],
    trial: impl Fn(&S, u64) -> [f64; FIGURES] + Sync,
) -> [f64; FIGURES] {
    let trials = suites.iter().cycle().zip(0..200 * suites.len() as u64).collect();
    let all = crate::parallel::map(trials, |(suite, seed)| trial(suite, seed));
    std::array::from_fn(|figure| {
        let mean = all.iter().map(|figures| figures[figure]).sum::<f64>() / all.len() as f64;
        println!("{}: {mean:.4} over {} suites", names[figure], all.len());
        mean
    })
}

#[test]
#[ignore = "needs the calibration data, named by FORKS_CSV"]
fn calibration() {
    let suites = &calibration_suites();
    let names = ["false alarms", "no verdict", "forks a side"];
    let [alarms, undecided, forks] = means_of_trials(suites, names, |suite, seed| {
        let mut recording = Recording::new(suite, seed, 1.0);
        let outcome = recording.interleaved().outcome();
        let [fails, is_undecided] =
            [Outcome::Failed, Outcome::Undecided].map(|bad| f64::from(outcome == bad));
        [fails, is_undecided, recording.rounds.len() as f64 / suite.len() as f64]
    });
    let [small, large] = means_of_trials(suites, ["+10% caught", "+25% caught"], |suite, seed| {
        [1.1, 1.25].map(|slowdown| f64::from(Recording::new(suite, seed, slowdown).catches_the_slowdown()))
    });
    let names = ["false alarms under drift", "the same, side after side"];
    let [drifting, _] = means_of_trials(suites, names, |suite, seed| {
        let interleaved = Recording::new(suite, seed, 1.0).drifting(4).interleaved();
        let side_after_side = Recording::new(suite, seed, 1.0).drifting(5).side_after_side();
        [interleaved, side_after_side].map(|report| f64::from(report.outcome() == Outcome::Failed))
    });
    let names = ["false alarms with time for four rounds of each case", "+25% caught in that time"];
    let [hurried, _] = means_of_trials(suites, names, |suite, seed| {
        let [mut same, mut slower] = [1.0, 1.25].map(|slowdown| Recording {
            time_limit: Some(4 * suite.len() as u64),
            ..Recording::new(suite, seed, slowdown)
        });
        [same.interleaved().outcome() == Outcome::Failed, slower.catches_the_slowdown()].map(f64::from)
    });
    assert!(hurried <= 0.02 && undecided <= 0.01);
    assert!(alarms <= 0.006 && forks <= 4.1 && small >= 0.8 && large >= 0.95 && drifting < 0.03);
}
