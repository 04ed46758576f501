//! Turns one job's runs into a series for each subject.
//!
//! Tables shorten names and omit the thread count, and which benchmark such a row belongs to can only be
//! told once every run is in. Those series are then joined to the others.

use super::ledger::{Ledger, RunColumn};
use crate::group::{OrderedMap, OrderedSet, group_by};
use crate::history::{Series, Subject};
use crate::model::{Abbreviations, Note, NoteCode, Unit, words};

/// A table and a log of one run agree at least this closely, whatever the table's rounding.
const SAME_VALUE: f64 = 0.02;

struct GrowingSeries {
    series: Series,
    is_vague: bool,
    /// The number of the kind of its latest observation.
    kind: Option<u32>,
}

pub(super) fn series(ledger: &Ledger<'_>, columns: &[&RunColumn<'_>], notes: &mut Vec<Note>) -> Vec<Series> {
    let mut rows: OrderedMap<u32, GrowingSeries> = OrderedMap::default();
    let mut restarted = OrderedSet::default();
    for (column, RunColumn { cells, failures, .. }) in columns.iter().enumerate() {
        for cell in cells {
            let row = rows.entry(cell.subject).or_insert_with(|| {
                let series =
                    empty_series(ledger.subjects[cell.subject as usize].clone(), column, columns.len());
                GrowingSeries { series, is_vague: true, kind: None }
            });
            let series = &mut row.series;
            if row.kind.replace(cell.kind) != Some(cell.kind) {
                let kind = &ledger.kinds[cell.kind as usize];
                row.is_vague &= kind.is_vague;
                series.stated_direction = kind.stated_direction;
                series.environments.extend(kind.environment.clone().map(|environment| (column, environment)));
                if let Some(unit) = kind.unit.as_ref().filter(|&unit| series.unit.as_ref() != Some(unit))
                    && !convert(series, unit.clone())
                {
                    restarted.insert(series.subject.id.to_string());
                }
            }
            series.values[column] = cell.value;
            series.roundings.extend((cell.rounding > 0.0).then_some((column, cell.rounding)));
            series.last_seen = column;
            series.failure = failures.get(&cell.subject).cloned();
        }
    }
    if !restarted.is_empty() {
        let message = format!(
            "the unit changed to one that cannot be converted, so earlier values are left out: {}",
            words::listed(&restarted, 5)
        );
        notes.push(Note::new(NoteCode::LeftOut, message));
    }
    with_vague_rows_joined(rows.into_values().collect())
}

fn empty_series(subject: Subject, column: usize, columns: usize) -> Series {
    let values = vec![f64::NAN; columns];
    Series { subject, values, first_seen: column, last_seen: column, ..Series::default() }
}

/// Brings the series to `unit`, and says whether its values could come along.
fn convert(series: &mut Series, unit: Unit) -> bool {
    let factor = series.unit.as_ref().map_or(Some(1.0), |earlier| earlier.factor_to(&unit));
    series.values.iter_mut().for_each(|value| *value *= factor.unwrap_or(f64::NAN));
    series.unit = Some(unit);
    factor.is_some()
}

/// Joins each series that only tables have to the one other series that it can stand for.
fn with_vague_rows_joined(rows: Vec<GrowingSeries>) -> Vec<Series> {
    let names: Vec<String> = rows.iter().map(|row| row.series.subject.id.benchmark.clone()).collect();
    let mut vague: Vec<usize> = (0..rows.len()).filter(|&index| rows[index].is_vague).collect();
    // Longest first, so that a half-shortened name has been joined before a shorter one looks for it.
    vague.sort_by_key(|&index| std::cmp::Reverse(names[index].len()));
    let params: Vec<String> = rows.iter().map(|row| row.series.subject.id.params.loose()).collect();
    let rows_by_name = group_by(0..rows.len(), |&index| (names[index].as_str(), params[index].as_str()));
    let mut abbreviations = Abbreviations::default();
    OrderedSet::from_iter(&names).into_iter().for_each(|name| abbreviations.add(name));

    let mut all: Vec<Option<Series>> = rows.into_iter().map(|row| Some(row.series)).collect();
    for index in vague {
        let Some(short) = all[index].take() else { continue };
        let name = names[index].as_str();
        let namesakes = abbreviations.expand(name).iter().chain([&name]);
        let namesakes =
            namesakes.filter_map(|name| rows_by_name.get(&(*name, params[index].as_str()))).flatten();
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
        && vague.id.threads.is_none_or(|threads| known.id.threads == Some(threads));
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
    short.roundings.retain(|(column, _)| full.values[*column].is_nan());
    full.roundings.append(&mut short.roundings);
    full.roundings.sort_by_key(|(column, _)| *column);
    for (value, other) in full.values.iter_mut().zip(short.values).filter(|(value, _)| value.is_nan()) {
        *value = other;
    }
    if short.last_seen > full.last_seen {
        (full.last_seen, full.failure) = (short.last_seen, short.failure);
    }
    full.first_seen = full.first_seen.min(short.first_seen);
    full
}
