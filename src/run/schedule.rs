//! Which fork to run next.
//!
//! A round runs one fork of every variant of a case back to back, in shuffled order, so that drift
//! falls on all alike. Every open case gets a round before any gets its next, which spreads each
//! case's forks over the whole run.

use super::forks::Forks;
use crate::compare::compare;
use crate::error::Result;
use crate::model::Entry;
use crate::model::StoppingRule;
use crate::policy::Options;
use fastrand::Rng;

pub(super) struct Design {
    pub labels: Vec<String>,
    pub options: Options,
    pub rule: StoppingRule,
}

/// One fork to be run, and where the run stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub case: usize,
    pub variant: usize,
    pub round: usize,
    /// How many forks are still to run, this one included: at least, and at most.
    pub left: [usize; 2],
}

/// Whatever runs forks: JMH, or a recording.
pub(super) trait Lab {
    /// The results and failures of one fork; `None` to stop the run.
    fn fork(&mut self, turn: Turn) -> Result<Option<Vec<Entry>>>;
}

/// Measures until every case is settled or at the limit. Returns whether it got that far.
pub(super) fn run(design: &Design, forks: &mut Forks, lab: &mut impl Lab, rng: &mut Rng) -> Result<bool> {
    let mut open = open_cases(design, forks, forks.cases())?;
    for round in 1..=design.rule.max_forks {
        let short_of = |target: usize| {
            open.iter()
                .flat_map(|&case| forks.alive(case))
                .map(|(_, done)| target.saturating_sub(done))
                .sum::<usize>()
        };
        let mut left = [round.max(StoppingRule::FEWEST_FORKS), design.rule.max_forks].map(short_of);
        for &case in &open {
            let mut due: Vec<usize> =
                forks.alive(case).filter(|(_, done)| *done < round).map(|(variant, _)| variant).collect();
            rng.shuffle(&mut due);
            for variant in due {
                let Some(entries) = lab.fork(Turn { case, variant, round, left })? else { return Ok(false) };
                forks.add(case, variant, entries);
                left = left.map(|forks| forks.saturating_sub(1));
            }
        }
        if round == 1 {
            // What is wrong with the options, such as a metric that nothing has, shows now and not after the last round.
            compare(&forks.whole_rounds(&design), &design.options)?;
        }
        open = open_cases(design, forks, open)?;
    }
    Ok(true)
}

/// Whether each case is settled, or has had the rounds that a first test needs.
pub(super) fn has_looked_at_all(design: &Design, forks: &Forks) -> Result<bool> {
    Ok(open_cases(design, forks, forks.cases())?
        .into_iter()
        .all(|case| forks.rounds(case) >= Some(StoppingRule::FEWEST_FORKS)))
}

fn open_cases(design: &Design, forks: &Forks, among: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
    among
        .into_iter()
        .filter_map(|case| is_open(design, forks, case).map(|open| open.then_some(case)).transpose())
        .collect()
}

/// A row's verdict depends on its own forks alone, so a case is judged by itself exactly as the
/// final report will judge it.
fn is_open(design: &Design, forks: &Forks, case: usize) -> Result<bool> {
    let Some(rounds) = forks.rounds(case) else { return Ok(false) };
    if rounds == 0 {
        return Ok(true);
    }
    let inputs = forks.inputs(case..case + 1, design);
    let mut options = design.options.clone();
    options.metrics.retain(|metric| {
        inputs.iter().flat_map(|input| &input.entries).any(|entry| entry.secondary(metric).is_some())
    });
    Ok(compare(&inputs, &options)?.comparisons().iter().any(|row| row.undecided))
}
