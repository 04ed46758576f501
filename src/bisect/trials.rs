//! Where a search gets its jars and rounds, and its record of what it has got so far.

use super::belief::Span;
use super::rounds::{self, FEWEST_ROUNDS};
use crate::error::Error;
use crate::group::{OrderedMap, OrderedSet};

/// Why a search ended early.
#[derive(Debug)]
pub(super) enum Halt {
    /// It was interrupted, or the time limit came.
    Stopped,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Whatever builds and measures a line of commits: git and JMH, or a recording.
pub(super) trait RoundSource {
    /// Builds a commit, and returns a name that is the same wherever the benchmark runs the same code.
    /// `None` means that it does not build.
    fn build(&mut self, commit: usize) -> Result<Option<String>, Halt>;

    /// The logarithm of how much worse `span.to` is than `span.from` in their round number `index`,
    /// counted from 0. `None` means that the benchmark does not run in both.
    fn round(&mut self, span: Span, index: usize) -> Result<Option<f64>, Halt>;

    /// Hears that the suspects are now the commits after `span.from`, up to `span.to`.
    fn progress(&mut self, _suspects: Span) {}
}

/// The builds and rounds of one benchmark's search.
pub(super) struct Trials<'a, S> {
    pub source: &'a mut S,
    /// The most rounds for one pair of commits.
    most_rounds: usize,
    /// The name of each built commit's jar, or `None` if it does not build.
    pub jars: OrderedMap<usize, Option<String>>,
    /// The commits in which the benchmark is absent or throws.
    pub unmeasurable: OrderedSet<usize>,
    pub rounds: OrderedMap<Span, Vec<f64>>,
}

impl<'a, S: RoundSource> Trials<'a, S> {
    pub fn new(source: &'a mut S, most_rounds: usize) -> Self {
        let (jars, unmeasurable, rounds) = Default::default();
        Self { source, most_rounds: most_rounds.max(FEWEST_ROUNDS), jars, unmeasurable, rounds }
    }

    pub fn interval(&self, span: Span, alpha: f64) -> Option<(f64, f64)> {
        Some(rounds::estimate(self.rounds_of(span))?.interval(alpha))
    }

    pub fn build(&mut self, commit: usize) -> Result<(), Halt> {
        if !self.jars.contains_key(&commit) {
            let jar = self.source.build(commit)?;
            self.jars.insert(commit, jar);
        }
        Ok(())
    }

    /// Takes one more round of `span`, or learns that one of its ends cannot be used.
    pub fn measure(&mut self, span: Span) -> Result<(), Halt> {
        self.build(span.from)?;
        self.build(span.to)?;
        if !self.can_measure(span) {
            return Ok(());
        }
        match self.source.round(span, self.rounds_of(span).len())? {
            Some(round) => self.rounds.entry(span).or_default().push(round),
            None => drop(self.unmeasurable.insert(if self.has_run(span.to) { span.from } else { span.to })),
        }
        Ok(())
    }

    fn has_run(&self, commit: usize) -> bool {
        self.rounds.keys().any(|span| span.from == commit || span.to == commit)
    }

    pub fn can_measure(&self, span: Span) -> bool {
        self.is_usable(span.from) && self.is_usable(span.to) && self.rounds_of(span).len() < self.most_rounds
    }

    fn is_usable(&self, commit: usize) -> bool {
        self.jars.get(&commit) != Some(&None) && !self.unmeasurable.contains(&commit)
    }

    /// The commits between the ends of `span` that are not known to be of no use.
    pub fn usable(&self, span: Span) -> Vec<usize> {
        (span.from + 1..span.to).filter(|&commit| self.is_usable(commit)).collect()
    }

    pub fn rounds_of(&self, span: Span) -> &[f64] {
        self.rounds.get(&span).map_or(&[], Vec::as_slice)
    }

    pub fn rounds_so_far(&self) -> usize {
        self.rounds.values().map(Vec::len).sum()
    }

    /// From each built commit to the next one in `whole` that has the same jar.
    pub fn spans_with_one_jar(&self, whole: Span) -> impl Iterator<Item = Span> {
        let built = self.jars.iter().filter(move |(commit, jar)| jar.is_some() && **commit >= whole.from);
        built.filter_map(move |(&from, jar)| {
            let same = self.jars.iter().filter(|(commit, other)| **commit > from && *other == jar);
            same.map(|(&to, _)| to).min().filter(|&to| to <= whole.to).map(|to| Span { from, to })
        })
    }
}
