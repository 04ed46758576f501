//! Keeps results of different conditions from being pooled.
//!
//! A variant that has a benchmark more than once may have repeated its run, and the forks are then
//! pooled. But it may also have run under `1 thread:` and under `8 threads:`, or on two platforms,
//! and a pooled mean of those would hide a regression in either. This module looks at each such
//! *repeat*, and has three answers:
//!
//! - Captions or file names tell its runs apart, and the other variants have the same. The runs get
//!   those as their conditions.
//! - They tell its runs apart and the other variants do not, or the runs are many times apart. The
//!   comparison is refused.
//! - Nothing speaks against pooling, and the runs are left as they are.
//!
//! What JMH records itself, such as the JDK, is not guessed at here. `cases` divides by that.

mod clues;
mod qualifier;

pub(super) use qualifier::Qualifier;

use super::cases::is_copy;
use super::{Item, Source};
use crate::error::{Error, Result};
use crate::group::{OrderedSet, group_by};
use crate::model::{Measurement, Origin};
use crate::policy::By;
use clues::{AllInputs, Qualifiers, file_of};
use foldhash::{HashMap, HashSet};

/// Runs whose scores are this many times apart, beyond their errors, did not measure the same thing.
const MANY_TIMES: f64 = 3.0;

/// Gives items their conditions, or refuses runs that can neither be pooled nor matched.
pub(super) fn assign(items: &mut [Item<'_>], by: &By, inputs: AllInputs<'_>) -> Result<()> {
    if !any_variant_has_several_sources(items) {
        return Ok(());
    }
    let mut keys = OrderedSet::default();
    let benchmarks = items.iter().map(|item| keys.insert_full(item.key(by)).0).collect();
    let mut sorter = Sorter { items, benchmarks, inputs };
    sorter.by_captions()?;
    sorter.by_file_names()
}

fn any_variant_has_several_sources(items: &[Item<'_>]) -> bool {
    let mut first_source = HashMap::default();
    let mut unpaired = items.iter().filter(|item| item.entry.round.is_none());
    unpaired
        .any(|item| *first_source.entry((item.cell(), item.input)).or_insert(item.source()) != item.source())
}

/// The indices of items that would be pooled.
type Repeat = Vec<usize>;

struct Sorter<'s, 'a> {
    items: &'s mut [Item<'a>],
    /// A number for the benchmark of each item.
    benchmarks: Vec<usize>,
    inputs: AllInputs<'s>,
}

/// How well some qualifiers divide the repeats. The greater is the better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How many groups the repeats fall into.
    groups: usize,
    /// How many of those no other variant has.
    unmatched: std::cmp::Reverse<usize>,
}

impl Sorter<'_, '_> {
    fn by_captions(&mut self) -> Result<()> {
        let repeats = self.repeats();
        if repeats.is_empty() {
            return Ok(());
        }
        let choices = clues::from_captions(self.items, self.inputs);
        let fitting =
            choices.iter().rev().filter_map(|qualifiers| Some((self.fit(&repeats, qualifiers)?, qualifiers)));
        // Text above a log may be noise, so it counts only where every variant has the same.
        let are_tables = repeats.iter().flatten().all(|&index| self.items[index].entry.origin < Origin::Log);
        let usable = fitting.filter(|(fit, _)| are_tables || fit.unmatched.0 == 0);
        if let Some((_, qualifiers)) = usable.max_by(|left, right| left.0.cmp(&right.0)) {
            self.apply(&repeats, qualifiers);
            return Ok(());
        }
        match repeats.iter().find_map(|repeat| self.labelled_apart(repeat, &choices[0])) {
            Some(pair) => {
                Err(self.refusal(pair, "stands under different labels, which the other side does not have"))
            }
            None => Ok(()),
        }
    }

    fn by_file_names(&mut self) -> Result<()> {
        let repeats = self.repeats();
        if repeats.is_empty() {
            return Ok(());
        }
        // `monday.json` and `friday.json` are repeats, unless their scores show otherwise.
        let qualifiers = clues::from_file_names(self.items, self.inputs);
        let names_settings =
            self.dividing(&repeats, &qualifiers).iter().any(|qualifier| qualifier.describes_setting());
        let any_far_apart = repeats.iter().any(|repeat| self.far_apart(repeat).is_some());
        if (names_settings || any_far_apart) && self.fit(&repeats, &qualifiers).is_some() {
            self.apply(&repeats, &qualifiers);
        }
        match self.repeats().iter().find_map(|repeat| self.far_apart(repeat)) {
            Some(pair) => Err(self.refusal(pair, "has scores that are many times apart")),
            None => Ok(()),
        }
    }

    /// The groups of items that nothing yet keeps apart, and that are not one run saved twice.
    fn repeats(&self) -> Vec<Repeat> {
        let unpaired = (0..self.items.len()).filter(|&index| self.items[index].entry.round.is_none());
        let groups = group_by(unpaired, |&index| {
            let item = &self.items[index];
            let environment = item.entry.environment.as_deref();
            let jvm =
                environment.map(|environment| (&environment.jdk, &environment.vm, &environment.vm_options));
            (self.benchmarks[index], item.cell(), item.input, &item.condition, item.entry.id.threads, jvm)
        });
        let is_repeat = |group: &Repeat| {
            let first = &self.items[group[0]];
            group[1..]
                .iter()
                .map(|&index| &self.items[index])
                .any(|item| item.source() != first.source() && !is_copy(first.entry, item.entry))
        };
        groups.into_values().filter(is_repeat).collect()
    }

    fn qualifier<'q>(&self, index: usize, qualifiers: &'q Qualifiers) -> &'q Qualifier {
        &qualifiers[&self.items[index].source()]
    }

    fn distinct<'q>(&self, repeat: &Repeat, qualifiers: &'q Qualifiers) -> HashSet<&'q Qualifier> {
        repeat.iter().map(|&index| self.qualifier(index, qualifiers)).collect()
    }

    /// The qualifiers that tell the runs of some repeat apart.
    fn dividing<'q>(&self, repeats: &[Repeat], qualifiers: &'q Qualifiers) -> HashSet<&'q Qualifier> {
        repeats
            .iter()
            .map(|repeat| self.distinct(repeat, qualifiers))
            .filter(|distinct| distinct.len() > 1)
            .flatten()
            .collect()
    }

    /// `None` if the qualifiers divide nothing, or leave some variant with nothing to be compared with.
    fn fit(&self, repeats: &[Repeat], qualifiers: &Qualifiers) -> Option<Fit> {
        let sizes: Vec<usize> =
            repeats.iter().map(|repeat| self.distinct(repeat, qualifiers).len()).collect();
        let divided: HashSet<usize> = repeats
            .iter()
            .zip(&sizes)
            .filter(|(_, size)| **size > 1)
            .map(|(repeat, _)| self.benchmarks[repeat[0]])
            .collect();
        let affected = (0..self.items.len()).filter(|&index| divided.contains(&self.benchmarks[index]));
        let mut unmatched = 0;
        for members in group_by(affected, |&index| self.benchmarks[index]).values() {
            let held: HashSet<_> = members
                .iter()
                .map(|&index| (self.items[index].cell(), self.qualifier(index, qualifiers)))
                .collect();
            let holders = group_by(&held, |(_, qualifier)| *qualifier);
            let cells: HashSet<_> = held.iter().map(|(cell, _)| cell).collect();
            let matched: HashSet<_> = holders
                .values()
                .filter(|holders| holders.len() > 1)
                .flatten()
                .map(|(cell, _)| cell)
                .collect();
            if cells.len() > 1 && matched.len() < cells.len() {
                return None;
            }
            unmatched += holders.values().filter(|holders| cells.len() > 1 && holders.len() == 1).count();
        }
        (!divided.is_empty())
            .then(|| Fit { groups: sizes.iter().sum(), unmatched: std::cmp::Reverse(unmatched) })
    }

    /// Gives a condition to every item whose qualifier divides some repeat.
    fn apply(&mut self, repeats: &[Repeat], qualifiers: &Qualifiers) {
        let dividing = self.dividing(repeats, qualifiers);
        let chosen: Vec<usize> = (0..self.items.len())
            .filter(|&index| dividing.contains(self.qualifier(index, qualifiers)))
            .collect();
        let sources: OrderedSet<Source> = chosen.iter().map(|&index| self.items[index].source()).collect();
        let names =
            Qualifier::names(&sources.iter().map(|source| qualifiers[source].clone()).collect::<Vec<_>>());
        let name_of: HashMap<Source, _> = sources.into_iter().zip(names).collect();
        for index in chosen {
            let item = &mut self.items[index];
            item.condition = match (item.condition.take(), &name_of[&item.source()]) {
                (Some(earlier), Some(name)) => Some(format!("{name}, {earlier}").into()),
                (earlier, name) => earlier.or_else(|| name.clone()),
            };
        }
    }

    /// Two runs of a repeat that are under different labels. Those of logs and of separate files may
    /// be only titles, and count if they speak of a setting.
    fn labelled_apart(&self, repeat: &Repeat, qualifiers: &Qualifiers) -> Option<[usize; 2]> {
        let labelled: Repeat =
            repeat.iter().copied().filter(|&index| !self.qualifier(index, qualifiers).is_empty()).collect();
        labelled.windows(2).map(|pair| [pair[0], pair[1]]).find(|pair| {
            let [left, right] = pair.map(|index| self.qualifier(index, qualifiers));
            let [left_file, right_file] = pair.map(|index| file_of(self.inputs, self.items[index].source()));
            let are_tables_of_one_file =
                left_file == right_file && self.items[pair[0]].entry.origin < Origin::Log;
            left != right && (are_tables_of_one_file || left.differs_in_setting(right))
        })
    }

    /// The lowest and the highest run of a repeat, if they are many times apart.
    fn far_apart(&self, repeat: &Repeat) -> Option<[usize; 2]> {
        let measured =
            || repeat.iter().filter_map(|&index| Some((index, self.items[index].entry.primary.as_ref()?)));
        let unit = &measured().next()?.1.unit;
        let levels = || {
            measured()
                .filter_map(|(index, primary)| Some((index, level(primary, primary.unit.factor_to(unit)?)?)))
        };
        let (low, (low_score, low_error)) = levels().min_by(|left, right| left.1.0.total_cmp(&right.1.0))?;
        let (high, (high_score, high_error)) =
            levels().max_by(|left, right| left.1.0.total_cmp(&right.1.0))?;
        (high_score >= MANY_TIMES * low_score && high_score - low_score > low_error + high_error)
            .then_some([low, high])
    }

    fn refusal(&self, pair: [usize; 2], cause: &str) -> Error {
        let [first, second] = pair.map(|index| {
            let (item, source) = (&self.items[index], self.items[index].source());
            let section = &self.inputs[usize::from(source.is_earlier)][source.input].sections[source.section];
            let score = item
                .entry
                .primary
                .as_ref()
                .and_then(|primary| Some(format!("{:.3} {} ", primary.score?, primary.unit)));
            let label = section.label.as_ref().map(|label| format!(" under {label:?}"));
            format!(
                "{}in {}{}",
                score.unwrap_or_default(),
                file_of(self.inputs, source),
                label.unwrap_or_default()
            )
        });
        Error::usage(format!(
            "on one side, {} {cause}: {first}, and {second}. They cannot be pooled as repeats of one run. Compare each on its own, or name the condition alike on both sides",
            self.items[pair[0]].entry.id
        ))
    }
}

/// The score and its error, multiplied by `factor`, where the score is exact enough to divide by.
fn level(measurement: &Measurement, factor: f64) -> Option<(f64, f64)> {
    let score = measurement.score.filter(|&score| score > 0.0 && !measurement.approximate)?;
    Some((score * factor, (measurement.error.unwrap_or(0.0) + measurement.resolution) * factor))
}
