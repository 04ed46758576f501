//! Tests the real search on recorded forks, without git or a JVM.
//!
//! The ignored test gives the figures in `docs/git.md`. It needs the calibration data: a CSV file
//! with a benchmark, a project, a fork number and that fork's iterations in each row.

use super::belief::Span;
use super::search::{Limits, Outcome, Search, Step};
use super::target::Target;
use super::trials::{Halt, RoundSource};
use crate::compare::Verdict;
use crate::group::{OrderedMap, group_by};
use crate::measure::{self, replay::Suite, replay::calibration_suites};
use crate::stats::average;
use fastrand::Rng;

const COMMITS: usize = 64;
const WHOLE: Span = Span { from: 0, to: COMMITS };

/// The defaults of `--max-forks` and `--threshold`.
fn limits() -> Limits {
    Limits { most_rounds: 30, smallest_step: 1.05f64.ln() }
}

/// A history in which every fork is drawn from the same recorded ones, and then slowed.
#[derive(Clone)]
struct Recording {
    /// The score of each recorded fork.
    forks: Vec<f64>,
    rng: Rng,
    /// The commits that slow the benchmark, each with its factor.
    planted: Vec<(usize, f64)>,
    unbuildable: Vec<usize>,
    without_the_benchmark: Vec<usize>,
    /// Whether commits that plant nothing leave the jar as it was.
    has_idle_commits: bool,
    /// The rounds that were measured, which a resumed search finds again.
    saved: OrderedMap<(Span, usize), f64>,
    stop_after: usize,
}

impl Recording {
    fn new(forks: Vec<f64>, seed: u64, planted: &[(usize, f64)]) -> Self {
        Self {
            forks,
            rng: Rng::with_seed(seed),
            planted: planted.to_vec(),
            unbuildable: Vec::new(),
            without_the_benchmark: Vec::new(),
            has_idle_commits: false,
            saved: OrderedMap::default(),
            stop_after: usize::MAX,
        }
    }

    fn level(&self, commit: usize) -> f64 {
        self.planted.iter().filter(|(first, _)| *first <= commit).map(|(_, factor)| factor).product()
    }

    fn fork(&mut self, commit: usize) -> f64 {
        self.forks[self.rng.usize(..self.forks.len())] * self.level(commit)
    }

    fn rounds_of_the_ends(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|index| self.round(WHOLE, index).unwrap().unwrap()).collect()
    }

    /// Searches from three rounds of the ends, for as long as it is allowed to.
    fn search(&mut self, hints: &[usize]) -> (Vec<Step>, Vec<(usize, Outcome)>) {
        let ends = self.rounds_of_the_ends(3);
        let mut search = Search::new(self, limits(), hints.to_vec());
        assert!(matches!(search.explain(WHOLE, ends), Ok(()) | Err(Halt::Stopped)));
        (search.steps.clone(), search.outcomes())
    }

    /// The first and the last suspect of each step.
    fn suspects(&mut self) -> Vec<(usize, usize)> {
        self.search(&[]).0.iter().map(|step| (step.span.from + 1, step.span.to)).collect()
    }
}

impl RoundSource for Recording {
    fn build(&mut self, commit: usize) -> Result<Option<String>, Halt> {
        let jar = if self.has_idle_commits { self.level(commit).to_string() } else { commit.to_string() };
        Ok((!self.unbuildable.contains(&commit)).then_some(jar))
    }

    fn round(&mut self, span: Span, index: usize) -> Result<Option<f64>, Halt> {
        assert!(!self.unbuildable.contains(&span.from) && !self.unbuildable.contains(&span.to));
        if self.without_the_benchmark.iter().any(|commit| [span.from, span.to].contains(commit)) {
            return Ok(None);
        }
        if !self.saved.contains_key(&(span, index)) {
            if self.saved.len() >= self.stop_after {
                return Err(Halt::Stopped);
            }
            let round = (self.fork(span.to) / self.fork(span.from)).ln();
            self.saved.insert((span, index), round);
        }
        Ok(Some(self.saved[&(span, index)]))
    }
}

/// Forks whose scores are spread evenly within ±`noise`.
fn even_noise(noise: f64) -> Vec<f64> {
    (-10..=10).map(|tenths| 1.0 + noise * f64::from(tenths) / 10.0).collect()
}

#[test]
fn a_clear_step_is_found_at_any_commit_with_few_builds() {
    for culprit in 1..=COMMITS {
        let mut recording = Recording::new(even_noise(0.02), culprit as u64, &[(culprit, 1.3)]);
        let (steps, outcomes) = recording.search(&[]);
        assert_eq!(steps, [Step { span: Span { from: culprit - 1, to: culprit }, is_confirmed: true }]);
        assert!(outcomes.len() <= 2 + 9, "{outcomes:?}");
        for (commit, outcome) in outcomes {
            assert_eq!(outcome, if commit < culprit { Outcome::Good } else { Outcome::Bad });
        }
    }
}

#[test]
fn a_step_that_noise_decided_wrongly_is_taken_back() {
    let mut recording = Recording::new(even_noise(0.02), 1, &[(50, 1.3)]);
    recording.saved.extend((0..3).map(|index| ((Span { from: 0, to: 32 }, index), 1.3f64.ln())));
    assert_eq!(recording.suspects(), [(50, 50)]);
}

#[test]
fn commits_that_cannot_be_measured_widen_the_answer_only_beside_the_culprit() {
    let plain = Recording::new(even_noise(0.02), 2, &[(40, 1.3)]);
    assert_eq!(Recording { unbuildable: vec![32, 33, 48, 41], ..plain.clone() }.suspects(), [(40, 40)]);
    assert_eq!(Recording { unbuildable: vec![38, 39], ..plain.clone() }.suspects(), [(38, 40)]);
    assert_eq!(Recording { without_the_benchmark: vec![32, 40], ..plain.clone() }.suspects(), [(40, 41)]);
    assert_eq!(Recording { unbuildable: (1..COMMITS).collect(), ..plain }.suspects(), [(1, COMMITS)]);
}

#[test]
fn each_of_two_steps_is_found_whatever_their_sizes() {
    for (seed, (first, second)) in [(1.3, 1.3), (1.15, 1.6), (2.0, 1.2), (1.3, 1.4)].into_iter().enumerate() {
        let mut recording = Recording::new(even_noise(0.01), seed as u64, &[(13, first), (45, second)]);
        assert_eq!(recording.suspects(), [(13, 13), (45, 45)], "{first} and {second}");
    }
}

#[test]
fn commits_with_the_jar_of_an_end_are_not_measured() {
    let mut recording =
        Recording { has_idle_commits: true, ..Recording::new(even_noise(0.02), 3, &[(21, 1.3)]) };
    assert_eq!(recording.suspects(), [(21, 21)]);
    assert!(recording.saved.keys().all(|(span, _)| [WHOLE, Span { from: 20, to: 21 }].contains(span)));
}

#[test]
fn the_culprit_of_another_benchmark_is_tried_first_but_not_believed() {
    let recording = Recording::new(even_noise(0.02), 4, &[(21, 1.3)]);
    assert_eq!(recording.clone().search(&[20, 21]).1.len(), 4);
    assert_eq!(recording.clone().search(&[40, 41]).0[0].span, Span { from: 20, to: 21 });
}

#[test]
fn a_stopped_search_gives_a_true_range_and_resumes_without_repeating_a_round() {
    let mut unbroken = Recording::new(even_noise(0.05), 5, &[(21, 1.3)]);
    let mut stopped = Recording { stop_after: 12, ..unbroken.clone() };
    let (first, last) = stopped.suspects()[0];
    assert!(first <= 21 && 21 <= last && first < last, "{first} to {last}");

    stopped.stop_after = usize::MAX;
    assert_eq!(stopped.suspects(), unbroken.suspects());
    assert_eq!(stopped.saved, unbroken.saved);
}

#[test]
fn where_noise_drowns_the_step_the_answer_is_a_range_and_not_a_guess() {
    let answers = (0..40).flat_map(|seed| Recording::new(even_noise(0.5), seed, &[(21, 1.06)]).suspects());
    let guesses = answers.filter(|&(first, last)| first == last && first != 21).count();
    assert!(guesses <= 1, "{guesses} of 40");
}

#[test]
fn a_false_alarm_at_the_ends_is_taken_back() {
    let mut recording = Recording::new(even_noise(0.03), 6, &[]);
    recording
        .saved
        .extend([0.07, 0.08, 0.09].into_iter().enumerate().map(|(index, round)| ((WHOLE, index), round)));
    assert_eq!(recording.suspects(), []);
}

/// How a replayed bisection ended, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Ending {
    WrongCommit,
    WrongRange,
    RightRange,
    RightCommit,
    NothingFound,
}

/// Replays a whole bisection: the real scheduler compares the ends for all of a project's benchmarks, of
/// which one is slowed, and each that it calls regressed is searched for. Returns the worst answer
/// that was given, and the builds and the rounds that the searches took.
fn replay(suite: &Suite, seed: u64, factor: f64) -> (Ending, usize, usize) {
    let mut rng = Rng::with_seed(seed);
    let culprit = rng.usize(1..=COMMITS);
    let mut ends = measure::replay::Recording::new(suite, rng.u64(..), factor);
    let (mut ending, mut builds, mut rounds) = (Ending::NothingFound, 0, 0);
    for (case, row) in ends.interleaved().comparisons().iter().enumerate() {
        if row.verdict() != Verdict::Regressed {
            continue;
        }
        let planted = Vec::from_iter((case == ends.planted_case).then_some((culprit, factor)));
        let scores = suite[case].iter().map(|fork| average(fork)).collect();
        let mut recording = Recording::new(scores, rng.u64(..), &planted);
        let mut search = Search::new(&mut recording, limits(), Vec::new());
        search.explain(WHOLE, Target::of(row).rounds(row)).unwrap();
        for Step { span, .. } in &search.steps {
            let is_right = !planted.is_empty() && span.from < culprit && culprit <= span.to;
            ending = ending.min(match (is_right, span.to - span.from) {
                (true, 1) => Ending::RightCommit,
                (true, _) => Ending::RightRange,
                (false, 1) => Ending::WrongCommit,
                (false, _) => Ending::WrongRange,
            });
        }
        builds += search.outcomes().len();
        rounds += search.trials.rounds_so_far();
    }
    (ending, builds, rounds)
}

/// Prints how 50 bisections of each project ended, and returns the shares of right and of wrong commits.
fn shares_of_right_and_wrong(suites: &[Suite], factor: f64) -> [f64; 2] {
    let trials = suites.iter().cycle().zip(0..50 * suites.len() as u64);
    let results: Vec<_> = trials.map(|(suite, seed)| replay(suite, seed, factor)).collect();
    let endings = group_by(&results, |(ending, ..)| *ending);
    println!("a step of {factor}, in {} bisections:", results.len());
    for (ending, group) in &endings {
        let builds = average(&Vec::from_iter(group.iter().map(|(_, builds, _)| *builds as f64)));
        let rounds = average(&Vec::from_iter(group.iter().map(|(.., rounds)| *rounds as f64)));
        println!("  {ending:?}: {}, with {builds:.1} builds and {rounds:.1} rounds", group.len());
    }
    [Ending::RightCommit, Ending::WrongCommit]
        .map(|ending| endings.get(&ending).map_or(0, Vec::len) as f64 / results.len() as f64)
}

#[test]
#[ignore = "needs the calibration data, named by FORKS_CSV"]
fn calibration_of_a_large_step() {
    let [right, wrong] = shares_of_right_and_wrong(&calibration_suites(), 1.25);
    assert!(right >= 0.9 && wrong <= 0.02);
}

#[test]
#[ignore = "needs the calibration data, named by FORKS_CSV"]
fn calibration_of_a_small_step() {
    let [_, wrong] = shares_of_right_and_wrong(&calibration_suites(), 1.1);
    assert!(wrong <= 0.02);
}
