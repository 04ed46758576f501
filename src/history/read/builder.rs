//! Adds the runs to a history one by one, and keeps account of those that went wrong.

use super::jobs::{CiJob, jobs};
use super::ledger::{Ledger, Observation};
use super::{Contents, MOST_SERIES, MOST_VALUES, RunSource, data_js, table, too_many};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedMap, OrderedSet};
use crate::history::{Flaw, History, HistoryRun, Order, Suite};
use crate::model::{Note, NoteCode, words};
use std::path::PathBuf;

/// How many unreadable runs get a note each.
const MOST_NOTES: usize = 5;

/// How far back a job looks for the run that others have begun in its night.
const MOST_RUNS_IN_A_NIGHT: usize = 64;

/// A history, while its runs are being added.
#[derive(Default)]
pub(super) struct HistoryBuilder<'a> {
    suites: OrderedMap<Option<&'a str>, (Ledger<'a>, data_js::Subjects<'a>)>,
    /// Every run but the copies, in order.
    sources: Vec<&'a RunSource<'a>>,
    values: usize,
    /// The labels of the runs without results, each with the reason.
    lost: Vec<(&'a str, Error)>,
    copies: Vec<&'a str>,
    unplaced: Vec<&'a str>,
    doubts: Vec<String>,
    notes: Vec<Note>,
}

/// A job, with the suite in which it was found.
struct JobOfSuite<'b, 'a> {
    suite: Option<&'a str>,
    ledger: &'b Ledger<'a>,
    job: CiJob,
}

impl<'a> HistoryBuilder<'a> {
    pub fn new(notes: Vec<Note>, doubts: Vec<String>) -> Self {
        Self { notes, doubts, ..Self::default() }
    }

    pub fn add(&mut self, source: &'a RunSource<'a>, contents: Result<Contents<'a>>) -> Result<()> {
        let (ledger, spellings) = self.suites.entry(source.suite.as_deref()).or_default();
        match contents.map(|contents| numbered(contents, ledger, spellings)) {
            Ok((observations, _))
                if ledger.original_of(&observations).is_some_and(|first| is_copy(source, first)) =>
            {
                self.copies.push(&source.run.label);
                return Ok(());
            }
            Ok((observations, flaw)) => {
                self.values += observations.len();
                ledger.add(source, self.sources.len(), flaw, observations);
            }
            Err(error) => {
                ledger.lost.push((self.sources.len(), source));
                self.lost.push((&source.run.label, error));
            }
        }
        self.sources.push(source);
        if ledger.subjects.len() > MOST_SERIES {
            return Err(too_many(MOST_SERIES, "benchmarks"));
        }
        if self.values > MOST_VALUES { Err(too_many(MOST_VALUES, "values")) } else { Ok(()) }
    }

    /// Takes a run that has no place. It is harmless only as a copy of one that has, as `latest.json` often is.
    pub fn add_unplaced(&mut self, source: &'a RunSource<'a>, contents: Result<Contents<'a>>) {
        let (ledger, spellings) = self.suites.entry(None).or_default();
        let observations = contents.map(|contents| numbered(contents, ledger, spellings).0);
        let is_copy = observations.is_ok_and(|observations| ledger.original_of(&observations).is_some());
        if is_copy { &mut self.copies } else { &mut self.unplaced }.push(&source.run.label);
    }

    pub fn finish(mut self, order: Order, arguments: &[PathBuf]) -> Result<History> {
        if self.values == 0 {
            return Err(self.lost.pop().map_or_else(|| nothing_in(arguments), |(_, error)| error));
        }
        self.add_notes();
        let mut found = Vec::new();
        for (&suite, (ledger, _)) in &self.suites {
            let mut jobs = jobs(ledger);
            if jobs.is_empty() && !ledger.lost.is_empty() {
                jobs.push(CiJob { name: None, columns: Vec::new() });
            }
            found.extend(jobs.into_iter().map(|job| JobOfSuite { suite, ledger, job }));
        }
        check_size(&found)?;
        let (mut runs, run_at) = self.timeline(&found);
        let suites = found.iter().map(|found| found.suite(&run_at, &mut runs, &mut self.notes)).collect();
        let tied = Vec::from_iter(runs.iter().filter(|run| run.is_order_unknown).map(|run| &run.label));
        if !tied.is_empty() {
            let message =
                format!("the names of these runs do not tell their order: {}", words::listed(tied, 5));
            self.notes.push(Note::new(NoteCode::OrderAssumed, message));
        }
        Ok(History { runs, order, suites, doubts: self.doubts, notes: self.notes })
    }

    /// The runs, and the one that each source is part of. Jobs that ran in one night share a run.
    fn timeline(&self, jobs: &[JobOfSuite<'_, 'a>]) -> (Vec<HistoryRun>, Vec<usize>) {
        let mut job_at = vec![None; self.sources.len()];
        for (index, found) in jobs.iter().enumerate() {
            found
                .job
                .columns
                .iter()
                .for_each(|&column| job_at[found.ledger.columns[column].position] = Some(index));
        }
        // For each job, the first run that it can still take part in.
        let mut next_runs = vec![0; jobs.len()];
        let mut runs: Vec<HistoryRun> = Vec::new();
        let run_at = self.sources.iter().zip(job_at).map(|(source, job)| {
            let open =
                job.map_or(if jobs.len() > 1 { 0 } else { runs.len() }, |job| next_runs[job])..runs.len();
            let shared =
                open.rev().take(MOST_RUNS_IN_A_NIGHT).find(|&run| runs[run].is_same_night(&source.run));
            let run = shared.unwrap_or(runs.len());
            runs.extend(shared.is_none().then(|| source.run.clone()));
            job.into_iter().for_each(|job| next_runs[job] = run + 1);
            run
        });
        let run_at = run_at.collect();
        (runs, run_at)
    }

    fn add_notes(&mut self) {
        let (older, recent) = self.lost.split_at(self.lost.len().saturating_sub(MOST_NOTES));
        let columns = self.suites.values().flat_map(|(ledger, _)| &ledger.columns);
        let flawed =
            columns.filter(|column| column.flaw.is_some()).map(|column| column.source.run.label.as_str());
        for (code, what, labels) in [
            (NoteCode::RunLost, "have no results", older.iter().map(|(label, _)| *label).collect()),
            (NoteCode::Truncated, "were cut off, or could be read only in part", flawed.collect()),
            (NoteCode::SameFile, "are copies of others, and count once", self.copies.clone()),
            (
                NoteCode::OrderAssumed,
                "are left out, since their names give them no place",
                self.unplaced.clone(),
            ),
        ] {
            if !labels.is_empty() {
                self.notes.push(Note::new(code, format!("these runs {what}: {}", words::listed(labels, 5))));
            }
        }
        for (label, error) in recent {
            self.notes.push(Note::new(NoteCode::RunLost, format!("the run {label} has no results: {error}")));
        }
        if !self.unplaced.is_empty() {
            let labels = words::listed(&self.unplaced, 3);
            self.doubts.push(format!("{labels} may be the latest run, but is not named like the others"));
        }
    }
}

impl JobOfSuite<'_, '_> {
    fn suite(&self, run_at: &[usize], runs: &mut [HistoryRun], notes: &mut Vec<Note>) -> Suite {
        let columns = Vec::from_iter(self.job.columns.iter().map(|&column| &self.ledger.columns[column]));
        let mut ties = Vec::new();
        let mut start = 0;
        for tied in columns.chunk_by(|a, b| a.source.rank == b.source.rank) {
            if tied.len() > 1 {
                ties.push(start..start + tied.len());
                tied.iter().for_each(|column| runs[run_at[column.position]].is_order_unknown = true);
            }
            start += tied.len();
        }
        // A run without results does not say whose it is, unless its name does.
        let last = columns.last().map(|column| (run_at[column.position], column.source));
        let is_own =
            |lost: &RunSource<'_>| lost.job.is_empty() || last.is_none_or(|(_, last)| last.job == lost.job);
        let lost =
            self.ledger.lost.iter().rfind(|(_, lost)| is_own(lost)).map(|(position, _)| run_at[*position]);
        let names = Vec::from_iter(self.suite.into_iter().chain(self.job.name.as_deref()));
        Suite {
            name: (!names.is_empty()).then(|| names.join(", ")),
            is_inferred: self.job.name.is_some(),
            runs: columns.iter().map(|column| run_at[column.position]).collect(),
            flaws: columns.iter().map(|column| column.flaw).collect(),
            ties,
            lost_ending: lost.filter(|&lost| last.is_none_or(|(last, _)| lost > last)),
            series: table::series(self.ledger, &columns, notes),
        }
    }
}

fn numbered<'a>(
    contents: Contents<'a>,
    ledger: &mut Ledger<'a>,
    spellings: &mut data_js::Subjects<'a>,
) -> (Vec<(u32, Observation)>, Option<Flaw>) {
    match contents {
        Contents::Results(observed) => {
            let subjects = observed.subjects.into_iter();
            (
                subjects.map(|(subject, observation)| (ledger.subject(subject), observation)).collect(),
                observed.flaw,
            )
        }
        Contents::DataJs(benches) => (spellings.number(benches, ledger), None),
    }
}

/// Whether a run with the same values as `first` is that run again. On another night, a benchmark that is
/// steady or printed with few digits may well repeat itself.
fn is_copy(source: &RunSource<'_>, first: &RunSource<'_>) -> bool {
    let is_same_moment = source.run.commit.is_some() || source.run.time == first.run.time;
    source.job == first.job && is_same_moment && source.run.is_same_night(&first.run)
}

/// Each benchmark takes room in each run of its job, whether it has a value there or not.
fn check_size(jobs: &[JobOfSuite<'_, '_>]) -> Result<()> {
    let (mut series, mut values) = (0, 0);
    for JobOfSuite { ledger, job, .. } in jobs {
        let cells = job.columns.iter().flat_map(|&column| &ledger.columns[column].cells);
        let subjects = OrderedSet::from_iter(cells.map(|cell| cell.subject)).len();
        series += subjects;
        values += subjects * job.columns.len();
        if values > MOST_VALUES {
            let cause = format!(
                "{subjects} benchmarks in {} runs are more than the limit of {MOST_VALUES} values; give fewer runs. \
                 A name or a parameter that changes with each run makes a new benchmark each time",
                job.columns.len()
            );
            return Err(Error::new(ErrorKind::Malformed, cause));
        }
    }
    if series > MOST_SERIES { Err(too_many(MOST_SERIES, "benchmarks")) } else { Ok(()) }
}

/// The error for inputs in which no run was found.
fn nothing_in(arguments: &[PathBuf]) -> Error {
    let is_empty =
        arguments.iter().all(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0));
    let names = words::listed(arguments.iter().map(|path| path.display()), 3);
    Error::new(ErrorKind::Empty, if is_empty { "is empty" } else { "holds no JMH results" }).in_file(names)
}
