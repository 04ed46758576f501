//! What was read, for `show`: as JSON and CSV, and as text.

mod text;

pub(crate) use text::text;

use super::csv::{self, Csv};

use crate::compare::{self, SCHEMA, SCORE};
use crate::model::{Entry, Environment, Identity, Measurement, Nmt, Note, Results, Unit};
use crate::pairing;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Listing<'a> {
    schema: u32,
    results: Vec<Listed<'a>>,
    /// Benchmarks of which a paste kept only rows of secondary metrics.
    secondary_only: Vec<Listed<'a>>,
    failures: Vec<Failure<'a>>,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    #[serde(flatten)]
    primary: Option<Value<'a>>,
    secondary: Vec<Secondary<'a>>,
    input: &'a str,
    nmt: Option<Nmt>,
    environment: Option<&'a Environment>,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Value<'a> {
    score: Option<f64>,
    error: Option<f64>,
    count: Option<u64>,
    unit: &'a Unit,
    approximate: bool,
    forks: Option<&'a [Vec<f64>]>,
}

#[derive(Serialize)]
struct Secondary<'a> {
    metric: &'a str,
    #[serde(flatten)]
    value: Value<'a>,
}

#[derive(Serialize)]
struct Failure<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    reason: &'a str,
    input: &'a str,
}

fn value(measurement: &Measurement) -> Value<'_> {
    let &Measurement { score, error, count, approximate, .. } = measurement;
    let forks = Some(&measurement.forks[..]).filter(|forks| !forks.is_empty());
    Value { score, error, count, unit: &measurement.unit, approximate, forks }
}

fn notes_of(entry: &Entry) -> impl Iterator<Item = Note> {
    entry
        .notes
        .iter()
        .cloned()
        .chain(entry.primary.as_ref().and_then(|primary| compare::trend(&primary.forks)))
}

fn input_notes(input: &Results) -> impl Iterator<Item = Note> {
    input.notes.iter().cloned().chain(pairing::contradictions(input.entries.iter()))
}

/// Each metric of an entry, its score first.
fn metrics(entry: &Entry) -> impl Iterator<Item = (&str, &Measurement)> {
    let secondary = entry.secondary.iter().map(|(name, measurement)| (name.as_str(), measurement));
    entry.primary.iter().map(|primary| (SCORE, primary)).chain(secondary)
}

fn entries(inputs: &[Results]) -> impl Iterator<Item = (&str, &Entry)> {
    inputs.iter().flat_map(|input| input.entries.iter().map(|entry| (input.name.as_str(), entry)))
}

pub(crate) fn json(inputs: &[Results], out: &mut impl Write) -> io::Result<()> {
    let listed =
        entries(inputs).filter(|(_, entry)| metrics(entry).next().is_some()).map(|(input, entry)| Listed {
            id: &entry.id,
            primary: entry.primary.as_ref().map(value),
            secondary: entry
                .secondary
                .iter()
                .map(|(metric, measurement)| Secondary { metric, value: value(measurement) })
                .collect(),
            input,
            nmt: entry.nmt(),
            environment: entry.environment.as_deref(),
            notes: notes_of(entry).collect(),
        });
    let (results, secondary_only) = listed.partition(|listed| listed.primary.is_some());
    let failures = entries(inputs)
        .filter_map(|(input, entry)| Some(Failure { id: &entry.id, reason: entry.failure.as_ref()?, input }));
    let notes = inputs.iter().flat_map(input_notes).collect();
    serde_json::to_writer_pretty(
        &mut *out,
        &Listing { schema: SCHEMA, results, secondary_only, failures: failures.collect(), notes },
    )?;
    writeln!(out)
}

pub(crate) fn csv(inputs: &[Results], out: &mut impl Write) -> io::Result<()> {
    let mut table = Csv::new(
        entries(inputs).map(|(_, entry)| &entry.id),
        "metric score error count forks unit approximate failure input",
    );
    for (input, entry) in entries(inputs) {
        let failed_early = (entry.primary.is_none() && entry.failure.is_some()).then_some((SCORE, None));
        for (metric, measurement) in failed_early
            .into_iter()
            .chain(metrics(entry).map(|(metric, measurement)| (metric, Some(measurement))))
        {
            let cells = measurement.map_or_else(Default::default, |measurement| {
                [
                    csv::number(measurement.score),
                    csv::number(measurement.error),
                    csv::cell(measurement.count),
                    csv::cell(measurement.fork_count),
                    measurement.unit.to_string(),
                    measurement.approximate.to_string(),
                ]
            });
            table.row(
                &entry.id,
                [metric.to_owned()]
                    .into_iter()
                    .chain(cells)
                    .chain([csv::cell(entry.failure.as_ref()), input.to_owned()]),
            );
        }
    }
    out.write_all(table.finish().as_bytes())
}
