//! Collects one suite's results, run by run, into a series for each subject.
//!
//! A long history is far too large to hold as it was read, so each run is reduced to its values as soon
//! as it arrives. Tables shorten names and omit the thread count, and which benchmark such a row belongs
//! to can only be told once every run is in. [`Table::finish`] joins those series to the others.

use super::{Flaw, Series, Subject, Suite};
use crate::group::{OrderedMap, OrderedSet, group_by};
use crate::model::{Abbreviations, Direction, Environment, Note, NoteCode, Unit, words};
use std::sync::Arc;

/// A table and a log of one run agree at least this closely, whatever the table's rounding.
const SAME_VALUE: f64 = 0.02;

/// What one run says of one subject.
#[derive(Default)]
pub(super) struct Observation {
    pub value: Option<f64>,
    pub unit: Option<Unit>,
    pub stated_direction: Option<Direction>,
    pub failure: Option<String>,
    pub environment: Option<Arc<Environment>>,
    /// Whether it is from a table or CSV, which do not record all of a benchmark's identity.
    pub is_vague: bool,
}

#[derive(Default)]
pub(super) struct Table {
    runs: Vec<usize>,
    flaws: Vec<Option<Flaw>>,
    lost_ending: Option<(usize, String)>,
    rows: OrderedMap<Subject, Row>,
    /// The subjects whose earlier values were dropped, since their unit changed beyond conversion.
    restarted: OrderedSet<String>,
}

struct Row {
    series: Series,
    is_vague: bool,
}

impl Table {
    /// Opens the column of `run`, which [`observe`](Self::observe) then fills.
    pub fn begin(&mut self, run: usize, flaw: Option<Flaw>) {
        self.runs.push(run);
        self.flaws.push(flaw);
        self.lost_ending = None;
    }

    /// Records that `run` has no results at all.
    pub fn lose(&mut self, run: usize, reason: String) {
        self.lost_ending = Some((run, reason));
    }

    /// The number of the row of `subject`, which is added if it is new.
    pub fn row(&mut self, subject: Subject) -> usize {
        let (column, entry) = (self.runs.len() - 1, self.rows.entry(subject));
        let index = entry.index();
        entry.or_insert_with_key(|subject| Row {
            series: empty_series(subject.clone(), column),
            is_vague: true,
        });
        index
    }

    /// Whether the open column of `row` has been filled.
    pub fn is_observed(&self, row: usize) -> bool {
        self.rows[row].series.values.len() == self.runs.len()
    }

    pub fn observe(&mut self, row: usize, observation: Observation) {
        let column = self.runs.len() - 1;
        let Row { series, is_vague } = &mut self.rows[row];
        *is_vague &= observation.is_vague;
        if let Some(unit) = observation.unit.filter(|unit| series.unit.as_ref() != Some(unit))
            && !convert(series, unit)
        {
            self.restarted.insert(series.subject.id.to_string());
        }
        series.values.resize(column, f64::NAN);
        series.values.push(observation.value.filter(|_| observation.failure.is_none()).unwrap_or(f64::NAN));
        if let Some(environment) = observation.environment
            && series.environments.last().is_none_or(|(_, last)| *last != environment)
        {
            series.environments.push((column, environment));
        }
        series.stated_direction = observation.stated_direction;
        series.last_seen = column;
        series.failure = observation.failure;
    }

    pub fn finish(self, name: Option<String>, notes: &mut Vec<Note>) -> Suite {
        if !self.restarted.is_empty() {
            let message = format!(
                "the unit changed to one that cannot be converted, so earlier values are left out: {}",
                words::listed(&self.restarted, 5)
            );
            notes.push(Note::new(NoteCode::LeftOut, message));
        }
        let mut rows: Vec<Row> = self.rows.into_values().collect();
        rows.iter_mut().for_each(|row| row.series.values.resize(self.runs.len(), f64::NAN));
        let series = with_vague_rows_joined(rows);
        Suite { name, runs: self.runs.into(), flaws: self.flaws, lost_ending: self.lost_ending, series }
    }
}

fn empty_series(subject: Subject, column: usize) -> Series {
    Series {
        subject,
        unit: None,
        stated_direction: None,
        values: Vec::new(),
        environments: Vec::new(),
        first_seen: column,
        last_seen: column,
        failure: None,
    }
}

/// Brings the series to `unit`, and says whether its values could come along.
fn convert(series: &mut Series, unit: Unit) -> bool {
    let factor = series.unit.as_ref().map_or(Some(1.0), |earlier| earlier.factor_to(&unit));
    series.values.iter_mut().for_each(|value| *value *= factor.unwrap_or(f64::NAN));
    series.unit = Some(unit);
    factor.is_some()
}

/// Joins each series that only tables have to the one other series that it can stand for.
fn with_vague_rows_joined(rows: Vec<Row>) -> Vec<Series> {
    let names: Vec<String> = rows.iter().map(|row| row.series.subject.id.benchmark.clone()).collect();
    let mut vague: Vec<usize> = (0..rows.len()).filter(|&index| rows[index].is_vague).collect();
    // Longest first, so that a half-shortened name has been joined before a shorter one looks for it.
    vague.sort_by_key(|&index| std::cmp::Reverse(names[index].len()));
    let rows_by_name = group_by(0..rows.len(), |&index| names[index].as_str());
    let mut abbreviations = Abbreviations::default();
    rows_by_name.keys().for_each(|name| abbreviations.add(name));

    let mut all: Vec<Option<Series>> = rows.into_iter().map(|row| Some(row.series)).collect();
    for index in vague {
        let Some(short) = all[index].take() else { continue };
        let name = names[index].as_str();
        let namesakes = abbreviations.expand(name).iter().chain([&name]).flat_map(|name| &rows_by_name[name]);
        let fitting: Vec<usize> = namesakes
            .copied()
            .filter(|&other| all[other].as_ref().is_some_and(|full| stands_for(&short, full)))
            .collect();
        match fitting[..] {
            [only] => all[only] = all[only].take().map(|full| joined(full, short)),
            _ => all[index] = Some(short),
        }
    }
    all.into_iter().flatten().collect()
}

fn stands_for(short: &Series, full: &Series) -> bool {
    let (vague, known) = (&short.subject, &full.subject);
    let is_alike = (vague.id.mode, &vague.variant, &vague.metric)
        == (known.id.mode, &known.variant, &known.metric)
        && vague.id.threads.is_none_or(|threads| known.id.threads == Some(threads))
        && vague.id.params.loose() == known.id.params.loose();
    let factor =
        short.unit.as_ref().zip(full.unit.as_ref()).map_or(Some(1.0), |(from, to)| from.factor_to(to));
    // Two results of one run are two benchmarks, unless they are one result saved twice.
    is_alike
        && factor.is_some_and(|factor| {
            !short.values.iter().zip(&full.values).any(|(a, b)| (a * factor - b).abs() > SAME_VALUE * b.abs())
        })
}

fn joined(mut full: Series, mut short: Series) -> Series {
    match full.unit.clone() {
        Some(unit) => drop(convert(&mut short, unit)),
        None => full.unit = short.unit,
    }
    for (value, other) in full.values.iter_mut().zip(short.values).filter(|(value, _)| value.is_nan()) {
        *value = other;
    }
    if short.last_seen > full.last_seen {
        (full.last_seen, full.failure) = (short.last_seen, short.failure);
    }
    full.first_seen = full.first_seen.min(short.first_seen);
    full
}
