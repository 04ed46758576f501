//! Finds the commits at which one benchmark got worse.
//!
//! The search takes the commit whose chances are the most even, and compares it with the good end
//! until it is clear whether it is nearer to the good level or to the bad one. Once no commit is left
//! in doubt, it compares the suspect with its parent. That comparison is evidence like any other, so
//! if it shows no slowdown, the [belief](super::belief) shifts and the search goes on.
//!
//! A slowdown may have come in several steps. That shows as a commit that lies between the two
//! levels, or as a culprit that accounts for only part of the whole. The commits on either side are
//! then searched in the same way.
//!
//! Rounds come from a [`RoundSource`], so the search is tested without git or a JVM. What it
//! does next depends only on the rounds so far, and it therefore resumes by reading them again.
//!
//! A commit needs no rounds if the benchmark runs nothing in which it differs from the nearest one that was tried.
//! Whenever a comparison gets more rounds than the two ends have had, the ends get another too. If they then
//! turn out not to differ, no commit is blamed.

use super::belief::{Belief, Evidence, Span};
use super::rounds::{self, Scale};
use super::trials::{Halt, RoundSource, Trials};
use crate::stats::{Estimate, average};

/// A commit counts as good, or as bad, once the chance of the opposite is this small. If the
/// suspect is then not confirmed, the search goes on to the second, stricter figure.
const DOUBTS: [f64; 2] = [5e-3, 5e-5];

/// A step ends at this doubt. Later steps remove the rest of it, mostly without further builds.
const DOUBT_IN_A_STEP: f64 = 0.05;

/// A commit whose chances lie between this and its complement splits the suspects well enough.
const MUCH_DOUBT: f64 = 0.25;

/// The significance level at which a suspect must be worse than its parent.
pub(super) const CONFIRMATION_ALPHA: f64 = 0.05;

/// The significance level for a further step in the slowdown. It is strict, as each costs a search.
const FURTHER_STEP_ALPHA: f64 = 0.01;

/// A commit lies between the levels if it is surely further than this share of the way from both.
const LEVEL_MARGIN: f64 = 0.15;

/// The evidence that nothing changed between two commits that build to the same jar. It is finite
/// because a change may have been made, reverted and made again.
const SAME_JAR_WEIGHT: f64 = -30.0;

/// What became of a commit that the search tried. Of several, the last in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Outcome {
    Good,
    Unclear,
    Bad,
    Unbuildable,
}

/// A step in the benchmark's level, which lies after `span.from` and no later than `span.to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub span: Span,
    /// Whether the two ends of the span were compared with each other, and differ.
    pub is_confirmed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The most rounds for one pair of commits.
    pub most_rounds: usize,
    /// The logarithm of the smallest slowdown that is worth a search of its own.
    pub smallest_step: f64,
}

/// How the search within one span ended.
enum Located {
    Step(Step),
    /// This commit has part of the slowdown, but not all of it.
    Between(usize),
    /// Further rounds showed that the two ends do not differ after all.
    Nothing,
}

pub(super) struct Search<'a, S> {
    pub trials: Trials<'a, S>,
    limits: Limits,
    /// Commits to try first, because other benchmarks got worse there.
    hints: Vec<usize>,
    pub steps: Vec<Step>,
}

impl<'a, S: RoundSource> Search<'a, S> {
    pub fn new(source: &'a mut S, limits: Limits, hints: Vec<usize>) -> Self {
        Self { trials: Trials::new(source, limits.most_rounds), limits, hints, steps: Vec::new() }
    }

    /// Finds the steps in `whole`, whose ends are known to differ. If it halts, the steps hold what
    /// is known so far.
    pub fn explain(&mut self, whole: Span, rounds_of_the_ends: Vec<f64>) -> Result<(), Halt> {
        self.trials.rounds.insert(whole, rounds_of_the_ends);
        self.find_steps(whole)
    }

    /// Finds the steps in `span`, if its ends turn out to differ.
    pub fn explain_if_worse(&mut self, span: Span) -> Result<(), Halt> {
        if span.from < span.to && self.is_worse(span)? { self.find_steps(span) } else { Ok(()) }
    }

    fn find_steps(&mut self, whole: Span) -> Result<(), Halt> {
        let earlier_steps = self.steps.len();
        let result = self.locate(whole).and_then(|located| self.look_on_both_sides(whole, located));
        if self.steps.len() == earlier_steps && !self.has_vanished(whole) {
            let span = self.belief(whole).bracket(&self.trials.usable(whole), DOUBTS[0]);
            self.steps.push(Step { span, is_confirmed: span == whole });
        }
        self.steps.sort_by_key(|step| step.span.from);
        result
    }

    fn look_on_both_sides(&mut self, whole: Span, located: Located) -> Result<(), Halt> {
        let explained = match located {
            Located::Nothing => return Ok(()),
            Located::Between(commit) => Span { from: commit, to: commit },
            Located::Step(step) => {
                self.steps.push(step);
                if !self.leaves_much_unexplained(whole, step.span) {
                    return Ok(());
                }
                step.span
            }
        };
        self.explain_if_worse(Span { from: whole.from, to: explained.from })?;
        self.explain_if_worse(Span { from: explained.to, to: whole.to })
    }

    fn locate(&mut self, whole: Span) -> Result<Located, Halt> {
        self.trials.build(whole.from)?;
        self.trials.build(whole.to)?;
        // In hopeless noise, the search gives up once each halving could have had all its rounds.
        let halvings = (whole.to - whole.from).ilog2() as usize + 1;
        let budget = self.trials.rounds_so_far() + halvings * self.limits.most_rounds;
        for doubt in DOUBTS {
            loop {
                if self.has_vanished(whole) {
                    return Ok(Located::Nothing);
                }
                let belief = self.belief(whole);
                let bracket = belief.bracket(&self.trials.usable(whole), doubt);
                if let Some(commit) = self.next_commit(whole, bracket, &belief)
                    && self.trials.rounds_so_far() < budget
                {
                    self.trials.source.progress(belief.bracket(&self.trials.usable(whole), DOUBT_IN_A_STEP));
                    self.take_step(whole, commit)?;
                    if self.lies_between_the_levels(whole, commit) {
                        return Ok(Located::Between(commit));
                    }
                } else if bracket == whole || self.is_confirmed(bracket) {
                    return Ok(Located::Step(Step { span: bracket, is_confirmed: true }));
                } else if self.trials.can_measure(bracket) {
                    self.trials.source.progress(bracket);
                    self.trials.measure(bracket)?;
                    self.keep_up_with(whole, bracket)?;
                } else {
                    break;
                }
            }
        }
        Ok(Located::Step(Step { span: whole, is_confirmed: true }))
    }

    /// The commit inside `bracket` that is most worth comparing with the good end, if any still is.
    fn next_commit(&self, whole: Span, bracket: Span, belief: &Belief) -> Option<usize> {
        let mut open = self.trials.usable(bracket);
        open.retain(|&commit| self.trials.can_measure(Span { from: whole.from, to: commit }));
        let hint =
            self.hints.iter().find(|hint| open.contains(hint) && !self.trials.jars.contains_key(*hint));
        // A build takes longer than a round, so a commit that is built and still in much doubt will do.
        let built = open.iter().find(|&&commit| {
            self.trials.jars.contains_key(&commit) && !belief.is_settled(commit, MUCH_DOUBT)
        });
        hint.or(built).copied().or_else(|| belief.most_telling(&open))
    }

    /// Compares `commit` with the good end until it is settled, or nothing more can be learnt.
    fn take_step(&mut self, whole: Span, commit: usize) -> Result<(), Halt> {
        let span = Span { from: whole.from, to: commit };
        let is_new = !self.trials.jars.contains_key(&commit);
        self.trials.build(commit)?;
        // The jar alone may settle it.
        if is_new && self.belief(whole).is_settled(commit, DOUBTS[1]) {
            return Ok(());
        }
        while self.trials.can_measure(span) {
            self.trials.measure(span)?;
            if self.belief(whole).is_settled(commit, DOUBT_IN_A_STEP)
                || self.lies_between_the_levels(whole, commit)
            {
                break;
            }
            self.keep_up_with(whole, span)?;
        }
        Ok(())
    }

    /// Every comparison is judged against that of the ends, which must be known at least as well.
    fn keep_up_with(&mut self, whole: Span, span: Span) -> Result<(), Halt> {
        if self.trials.rounds_of(span).len() > self.trials.rounds_of(whole).len() {
            self.trials.measure(whole)?;
        }
        Ok(())
    }

    /// Whether the difference between the ends has turned out to be a false alarm.
    fn has_vanished(&self, whole: Span) -> bool {
        let is_small = average(self.trials.rounds_of(whole)) < self.limits.smallest_step;
        self.trials.interval(whole, CONFIRMATION_ALPHA).is_some_and(|(low, high)| {
            is_small && low <= 0.0 && (high < self.limits.smallest_step || !self.trials.can_measure(whole))
        })
    }

    fn belief(&self, whole: Span) -> Belief {
        let scale = Scale::new(self.slowdown(whole), self.trials.rounds.values().map(Vec::as_slice));
        let inside =
            self.trials.rounds.iter().filter(|(span, _)| whole.from <= span.from && span.to <= whole.to);
        let mut evidence: Vec<Evidence> =
            inside.map(|(&span, rounds)| Evidence { span, weight: scale.weight(rounds) }).collect();
        evidence.extend(
            self.trials.spans_with_one_jar(whole).map(|span| Evidence { span, weight: SAME_JAR_WEIGHT }),
        );
        Belief::new(whole, &evidence)
    }

    /// How much worse the later end of `span` is.
    fn slowdown(&self, span: Span) -> f64 {
        average(self.trials.rounds_of(span)).max(self.limits.smallest_step).max(f64::EPSILON)
    }

    fn is_confirmed(&self, span: Span) -> bool {
        self.trials.interval(span, CONFIRMATION_ALPHA).is_some_and(|(low, _)| low > 0.0)
    }

    fn lies_between_the_levels(&self, whole: Span, commit: usize) -> bool {
        let part = self.trials.interval(Span { from: whole.from, to: commit }, FURTHER_STEP_ALPHA);
        let slowdown = self.slowdown(whole);
        let margin = LEVEL_MARGIN * slowdown;
        slowdown > 2.0 * self.limits.smallest_step
            && part.is_some_and(|(low, high)| low > margin && high < slowdown - margin)
    }

    /// Whether the ends of `whole` differ by clearly more than those of `step` do.
    fn leaves_much_unexplained(&self, whole: Span, step: Span) -> bool {
        let (all, part) =
            (rounds::estimate(self.trials.rounds_of(whole)), rounds::estimate(self.trials.rounds_of(step)));
        all.zip(part).is_some_and(|(all, part)| {
            let rest = Estimate::contrast([1.0, -1.0], [all.as_mean(), part.as_mean()]);
            rest.value > self.limits.smallest_step && rest.interval(CONFIRMATION_ALPHA).0 > 0.0
        })
    }

    /// Measures until it is clear whether the later end of `span` is worse by a step worth a search.
    fn is_worse(&mut self, span: Span) -> Result<bool, Halt> {
        self.trials.build(span.from)?;
        self.trials.build(span.to)?;
        while self.trials.can_measure(span) && self.trials.jars[&span.from] != self.trials.jars[&span.to] {
            self.trials.measure(span)?;
            let Some((low, _)) = self.trials.interval(span, FURTHER_STEP_ALPHA) else { continue };
            if low > 0.0 && average(self.trials.rounds_of(span)) > self.limits.smallest_step {
                return Ok(true);
            }
            if self
                .trials
                .interval(span, CONFIRMATION_ALPHA)
                .is_some_and(|(_, high)| high < self.limits.smallest_step)
            {
                break;
            }
        }
        Ok(false)
    }

    /// What became of each commit that was tried, in the order in which they were tried.
    pub fn outcomes(&self) -> Vec<(usize, Outcome)> {
        self.trials.jars.iter().map(|(&commit, jar)| (commit, self.outcome(commit, jar.is_some()))).collect()
    }

    fn outcome(&self, commit: usize, builds: bool) -> Outcome {
        match self.steps.first().map(|step| step.span) {
            _ if !builds => Outcome::Unbuildable,
            _ if self.trials.unmeasurable.contains(&commit) => Outcome::Unclear,
            Some(span) if commit >= span.to => Outcome::Bad,
            Some(span) if commit > span.from => Outcome::Unclear,
            _ => Outcome::Good,
        }
    }
}
