//! What was read, for `show`.

use super::csv::{self, Csv};
use super::grid::{self, Column, Grid};
use super::{figures, labels};
use crate::compare::{self, SCHEMA, SCORE};
use crate::model::words::{counted, listed};
use crate::model::{Entry, Environment, Identity, Measurement, Nmt, Note, Results, Unit};
use crate::pairing;
use anstyle::Style;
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
                .map(|(metric, own)| Secondary { metric, value: value(own) })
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
        for (metric, own) in
            failed_early.into_iter().chain(metrics(entry).map(|(metric, own)| (metric, Some(own))))
        {
            let cells = own.map_or_else(Default::default, |own| {
                [
                    csv::number(own.score),
                    csv::number(own.error),
                    csv::cell(own.count),
                    csv::cell(own.fork_count),
                    own.unit.to_string(),
                    own.approximate.to_string(),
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

pub(crate) fn text(inputs: &[Results], out: &mut impl Write) -> io::Result<()> {
    for (index, input) in inputs.iter().enumerate() {
        let mut page = String::from(if index > 0 { "\n" } else { "" });
        grid::paragraph(
            &mut page,
            "",
            &format!("{}: {}", input.name, counted(input.scores().count(), "result")),
            Style::new(),
        );
        for section in input.entries.chunk_by(|a, b| a.section == b.section) {
            page.push('\n');
            if let Some(label) =
                input.sections.get(section[0].section).and_then(|section| section.label.as_ref())
            {
                grid::paragraph(&mut page, "", label, Style::new());
            }
            table(&mut page, section);
        }
        remarks(&mut page, input);
        out.write_all(page.as_bytes())?;
    }
    Ok(())
}

fn table(page: &mut String, entries: &[Entry]) {
    let row = |entry: &Entry, metric: &str, own: &Measurement| {
        let id = &entry.id;
        let mut cells = Vec::with_capacity(9);
        if metric == SCORE || entry.primary.is_none() {
            let params: Vec<String> =
                id.params.iter().map(|(name, value)| [name, "=", labels::visible(value)].concat()).collect();
            let name =
                if metric == SCORE { id.benchmark.clone() } else { format!("{}:{metric}", id.benchmark) };
            cells.extend([
                name,
                params.join(" "),
                id.mode.name().to_owned(),
                csv::cell(id.threads),
                csv::cell(own.fork_count),
            ]);
        } else {
            cells.push(format!("  :{metric}"));
            cells.resize(5, String::new());
        }
        let error = own.error.map_or_else(String::new, |error| figures::number(error, own.resolution));
        cells.extend([
            csv::cell(own.count),
            figures::score(own.score, own.resolution, own.approximate),
            error,
            own.unit.to_string(),
        ]);
        cells
    };
    let rows: Vec<Vec<String>> = entries
        .iter()
        .flat_map(|entry| metrics(entry).map(move |(metric, own)| row(entry, metric, own)))
        .collect();
    let mut columns = ["benchmark", "parameters", "mode"].map(Column::text).to_vec();
    columns.extend(
        ["threads", "forks", "count", "score", "error"]
            .map(Column::number)
            .into_iter()
            .chain([Column::text("unit")]),
    );
    let grid = Grid::new(columns, &rows);
    if !rows.is_empty() {
        grid.head(page, Style::new());
    }
    rows.iter().for_each(|cells| grid.row(page, cells, |_| Style::new()));
}

fn remarks(page: &mut String, input: &Results) {
    let mut groups: Vec<(Note, Vec<&Identity>)> = Vec::new();
    for (entry, note) in input.entries.iter().flat_map(|entry| notes_of(entry).map(move |note| (entry, note)))
    {
        match groups.iter_mut().find(|(known, _)| *known == note) {
            Some((_, ids)) => ids.push(&entry.id),
            None => groups.push((note, vec![&entry.id])),
        }
    }
    let notes = input_notes(input).chain(groups.iter().map(|(note, ids)| note.about(listed(ids, 2))));
    let failures = input
        .entries
        .iter()
        .filter_map(|entry| Some(("FAILED: ", format!("{}: {}", entry.id, entry.failure.as_ref()?))));
    for (index, (lead, text)) in
        notes.map(|note| ("note: ", note.message().to_owned())).chain(failures).enumerate()
    {
        page.extend((index == 0 && !page.ends_with("\n\n")).then_some('\n'));
        grid::paragraph(page, lead, &text, Style::new());
    }
}
