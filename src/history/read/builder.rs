//! Adds the runs to a history one by one, and keeps account of those that went wrong.

use super::{Contents, Source, data_js};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedMap, OrderedSet};
use crate::history::table::Table;
use crate::history::{History, Order, Run};
use crate::model::{Note, NoteCode, words};
use jiff::SignedDuration;
use std::path::PathBuf;

/// Suites that measured one commit within this time did so in one run.
const ONE_RUN: SignedDuration = SignedDuration::from_hours(18);

/// How many unreadable runs get a note each.
const MOST_NOTES: usize = 5;

/// A history, while its runs are being added.
#[derive(Default)]
pub(super) struct Builder<'a> {
    runs: Vec<Run>,
    suites: OrderedMap<Option<String>, SuiteSoFar<'a>>,
    /// The labels of the runs without results, each with the reason.
    lost: Vec<(String, Error)>,
    /// The labels of the runs that may lack some results.
    flawed: Vec<String>,
    too_coarse: OrderedSet<String>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
struct SuiteSoFar<'a> {
    table: Table,
    rows: data_js::Rows<'a>,
    /// The first run that it can still take part in.
    next_run: usize,
}

impl<'a> Builder<'a> {
    pub fn add(&mut self, source: &Source<'a>, contents: Result<Contents<'a>>) {
        let suite = self.suites.entry(source.suite.clone()).or_default();
        let shared =
            (suite.next_run..self.runs.len()).rfind(|&run| is_same_run(&self.runs[run], &source.run));
        let run = shared.unwrap_or_else(|| {
            self.runs.push(source.run.clone());
            self.runs.len() - 1
        });
        suite.next_run = run + 1;
        let table = &mut suite.table;
        match contents {
            Ok(Contents::Results(observed)) => {
                table.begin(run, observed.flaw);
                for (subject, observation) in observed.subjects {
                    let row = table.row(subject);
                    table.observe(row, observation);
                }
                self.flawed.extend(observed.flaw.map(|_| source.run.label.clone()));
                self.too_coarse.extend(observed.too_coarse);
            }
            Ok(Contents::DataJs(benches)) => {
                table.begin(run, None);
                for (spelling, observation) in benches {
                    let row = spelling.row(table, &mut suite.rows);
                    table.observe(row, observation);
                }
            }
            Err(error) => {
                table.lose(run, error.to_string());
                self.lost.push((source.run.label.clone(), error));
            }
        }
    }

    pub fn finish(mut self, order: Order, arguments: &[PathBuf]) -> Result<History> {
        self.add_notes();
        let suites: Vec<_> =
            self.suites.into_iter().map(|(name, suite)| suite.table.finish(name, &mut self.notes)).collect();
        if suites.iter().all(|suite| suite.series.is_empty()) {
            return Err(self.lost.pop().map_or_else(|| nothing_in(arguments), |(_, error)| error));
        }
        Ok(History { runs: self.runs, order, suites, notes: self.notes })
    }

    fn add_notes(&mut self) {
        let (older, recent) = self.lost.split_at(self.lost.len().saturating_sub(MOST_NOTES));
        if !older.is_empty() {
            let message = format!(
                "these runs have no results: {}",
                words::listed(older.iter().map(|(label, _)| label), 5)
            );
            self.notes.push(Note::new(NoteCode::RunLost, message));
        }
        for (label, error) in recent {
            self.notes.push(Note::new(NoteCode::RunLost, format!("the run {label} has no results: {error}")));
        }
        if !self.flawed.is_empty() {
            let message = format!(
                "these runs were cut off, or could be read only in part: {}",
                words::listed(&self.flawed, 5)
            );
            self.notes.push(Note::new(NoteCode::Truncated, message));
        }
        if !self.too_coarse.is_empty() {
            let message = format!(
                "values printed with too few digits were left out; use JSON or a finer unit (-tu ns) for {}",
                words::listed(&self.too_coarse, 5)
            );
            self.notes.push(Note::new(NoteCode::Approximate, message));
        }
    }
}

/// The error for inputs in which no run was found.
fn nothing_in(arguments: &[PathBuf]) -> Error {
    let is_empty =
        arguments.iter().all(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0));
    let names = words::listed(arguments.iter().map(|path| path.display()), 3);
    Error::new(ErrorKind::Empty, if is_empty { "is empty" } else { "holds no JMH results" }).in_file(names)
}

fn is_same_run(one: &Run, other: &Run) -> bool {
    let times = one.time.zip(other.time);
    one.commit.is_some()
        && one.commit == other.commit
        && times.is_none_or(|(a, b)| a.duration_since(b).abs() < ONE_RUN)
}
