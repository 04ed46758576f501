//! One metric of one case, with a [`Side`] for each variant that has it.
//!
//! This is where the first two steps are applied to the cells that pairing found. Every run is first
//! made comparable with the base: it gets the base's unit and, if it is a total, the base's length.

use super::environments::Environments;
use super::evidence::Side;
use super::noise::Noise;
use super::sample::{Run, Sample};
use crate::error::{Error, Result};
use crate::model::{Direction, Entry, Measurement, Note, NoteCode, Origin, SCORE, Unit};
use crate::pairing::{Case, Cell};
use crate::policy::{Options, gated_direction};
use crate::stats;
use std::sync::Arc;

/// A time that `-prof comp` reports. It is a maximum, although its unit is that of a total.
const COMPILER_TIME: &str = "compiler.time.total";

/// Scores that are this many powers of ten apart may be the same number with its separator misread.
pub(super) const ABOUT_A_THOUSANDFOLD: std::ops::Range<f64> = 2.0..4.0;

/// What one variant has for this metric.
#[derive(Clone, Default)]
pub(super) struct Slot<'a> {
    pub side: Option<Side>,
    pub failure: Option<&'a str>,
}

impl Slot<'_> {
    pub fn sample(&self) -> Option<Arc<Sample>> {
        self.side.as_ref().map(|side| side.sample.clone())
    }
}

/// The slots of the variants that have the case, in the order of the variants.
pub(super) struct Slots<'a>(Vec<(usize, Slot<'a>)>);

impl<'a> Slots<'a> {
    pub fn get(&self, variant: usize) -> Slot<'a> {
        let place = self.0.binary_search_by_key(&variant, |(variant, _)| *variant);
        place.map_or_else(|_| Slot::default(), |place| self.0[place].1.clone())
    }
}

pub(super) struct Metric<'a> {
    pub name: Arc<str>,
    /// `None` where no variant has this metric.
    pub unit: Option<Unit>,
    /// Which way is better; `None` for a metric that is only shown.
    pub better: Option<Direction>,
    pub present: Slots<'a>,
    /// Of the inputs of `--against`.
    pub earlier: Slots<'a>,
}

/// What it takes to turn cells into sides. It is the same for every case.
pub(super) struct Sampler<'s> {
    pub base: usize,
    pub options: &'s Options,
    pub environments: &'s Environments,
    /// Whether the present inputs are the variants of a run, and whether the earlier ones are.
    pub present_is_a_run: bool,
    pub earlier_is_a_run: bool,
}

impl Sampler<'_> {
    pub fn metric<'a>(&self, case: &Case<'a>, name: &Arc<str>) -> Result<Metric<'a>> {
        let mut entries =
            case.cell(self.base).into_iter().chain(case.all_cells()).flat_map(|cell| &cell.runs);
        let reference =
            entries.find_map(|&entry| Some(Reference { entry, measurement: measurement(entry, name)? }));
        let unit = reference.map(|reference| reference.measurement.unit.clone());
        Ok(Metric {
            name: name.clone(),
            better: unit.as_ref().map_or(Some(case.id.mode.direction()), |unit| gated_direction(name, unit)),
            unit,
            present: self.slots(&case.cells, name, reference, self.present_is_a_run)?,
            earlier: self.slots(&case.earlier, name, reference, self.earlier_is_a_run)?,
        })
    }

    fn slots<'a>(
        &self,
        cells: &[Cell<'a>],
        metric: &str,
        reference: Option<Reference<'_>>,
        is_a_run: bool,
    ) -> Result<Slots<'a>> {
        let mut slots = Vec::with_capacity(cells.len());
        for cell in cells {
            let side =
                reference.map_or(Ok(None), |reference| self.side(cell, metric, reference, is_a_run))?;
            slots.push((cell.variant, Slot { side, failure: cell.failure() }));
        }
        Ok(Slots(slots))
    }

    fn side(
        &self,
        cell: &Cell<'_>,
        metric: &str,
        reference: Reference<'_>,
        is_a_run: bool,
    ) -> Result<Option<Side>> {
        let (mut runs, mut is_scaled) = (Vec::with_capacity(cell.runs.len()), false);
        for entry in &cell.runs {
            let Some(measured) = measurement(entry, metric) else { continue };
            let mut measurement = reference.in_its_unit(measured)?;
            reference.check_decimal_marks(&measurement, entry)?;
            is_scaled |= reference.scale_total(&mut measurement, entry, metric);
            runs.push(Run { measurement, round: entry.round });
        }
        if runs.is_empty() {
            return Ok(None);
        }
        let mut sample = Sample::pool(runs, reference.entry.id.mode, is_a_run, self.options);
        sample.environment = self.environments.number(cell);
        let noise = Noise::of(&sample, self.options.fork_noise);
        let remark =
            noise.as_ref().map_or_else(|why_not| Some(why_not.clone()), |noise| noise.assumption(&sample));
        sample.notes.extend(remark);
        if is_scaled {
            let message = "this total grows with the length of a run, so it was scaled to the base's number of iterations";
            sample.notes.push(Note::new(NoteCode::TotalScaled, message));
        }
        // Which benchmark ran matters to every metric, and the other remarks on a run only to its score.
        let of_runs = cell.runs.iter().flat_map(|run| &run.notes);
        sample.notes.extend(
            of_runs.filter(|note| metric == SCORE || note.kind() == NoteCode::OtherBenchmark).cloned(),
        );
        if metric == SCORE {
            sample.notes.extend(remarks_on_runs(cell, &sample));
        }
        Ok(Some(Side { sample: Arc::new(sample), noise: noise.ok() }))
    }
}

/// The run that all others are made comparable with: the base's first, if the base has the metric.
#[derive(Clone, Copy)]
struct Reference<'a> {
    entry: &'a Entry,
    measurement: &'a Measurement,
}

impl Reference<'_> {
    fn in_its_unit(&self, other: &Measurement) -> Result<Measurement> {
        let unit = &self.measurement.unit;
        other.converted(unit).ok_or_else(|| {
            let id = &self.entry.id;
            Error::usage(format!(
                "{id} is in {unit} on one side and in {} on another, which cannot be converted",
                other.unit
            ))
        })
    }

    /// A table whose every number is like `1,800` does not show whether that is 1.8. Beside a `900.000`, it may not be.
    fn check_decimal_marks(&self, other: &Measurement, entry: &Entry) -> Result<()> {
        let Some((own_score, other_score)) = self.measurement.score.zip(other.score) else { return Ok(()) };
        let smaller = if own_score < other_score { self.entry } else { entry };
        let is_ambiguous = smaller.origin <= Origin::Csv
            && self.measurement.has_decimal_comma != other.has_decimal_comma
            && ABOUT_A_THOUSANDFOLD.contains(&(own_score / other_score).log10().abs());
        if !is_ambiguous {
            return Ok(());
        }
        Err(Error::usage(format!(
            "only one side of {} has a comma in its score, and the sides are about a thousandfold apart, so a separator \
             of thousands may have been read as a decimal one; write both sides with a decimal point and no grouping",
            self.entry.id
        )))
    }

    /// Scales a total, such as `gc.count`, as if its run had had as many iterations as the reference.
    /// Returns whether that changed anything.
    fn scale_total(&self, total: &mut Measurement, entry: &Entry, metric: &str) -> bool {
        if metric == SCORE || metric == COMPILER_TIME || !total.unit.is_total() {
            return false;
        }
        let lengths = iterations(self.entry, self.measurement).zip(iterations(entry, total));
        let Some((wanted, actual)) = lengths.filter(|(wanted, actual)| wanted != actual) else {
            return false;
        };
        total.score = total.score.map(|score| score * wanted as f64 / actual as f64);
        true
    }
}

/// How many iterations a total is the sum of. Its own list leaves out those in which it was absent.
fn iterations(entry: &Entry, total: &Measurement) -> Option<u64> {
    let of_score: usize = entry.primary.iter().flat_map(|primary| &primary.forks).map(Vec::len).sum();
    [Some(of_score as u64), total.count].into_iter().flatten().find(|&count| count > 0)
}

fn measurement<'a>(entry: &'a Entry, metric: &str) -> Option<&'a Measurement> {
    if metric == SCORE { entry.primary.as_ref() } else { entry.secondary(metric) }
}

/// The note on iterations that still move in one direction, if they do.
pub(crate) fn trend(forks: &[Vec<f64>]) -> Option<Note> {
    let message = "its iterations are still trending, so it may need more warm-up (-wi)";
    stats::drift(forks).map(|_| Note::new(NoteCode::Trending, message))
}

/// What may make one variant's runs of a benchmark less reliable than they look.
fn remarks_on_runs(cell: &Cell<'_>, sample: &Sample) -> Vec<Note> {
    let mut notes = Vec::from_iter(trend(&sample.iterations));
    if cell.runs.len() > 1 && cell.runs.iter().all(|run| run.round.is_none()) {
        notes.push(Note::new(
            NoteCode::RunsPooled,
            "a side has several runs of this benchmark, which were pooled",
        ));
    }
    if cell.runs.iter().any(|run| run.environment.as_ref().is_some_and(|environment| environment.unforked)) {
        let message = "it ran without forking (-f 0): its VM options were not applied, and other benchmarks shared its JVM";
        notes.push(Note::new(NoteCode::Unforked, message));
    }
    notes
}
