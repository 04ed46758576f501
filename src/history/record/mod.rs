//! Adds a run to a history, which is just a directory of result files.
//!
//! The file's name holds the time and the commit, and its content is [JMH's own JSON](crate::jmh::record). It is
//! written under a hidden name and then given its real one in a step that fails if that name is taken. So
//! a reader never sees half a run, and two jobs that record at once cannot overwrite each other.

use super::read;
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedSet, group_by};
use crate::model::{Entry, Note, NoteCode, Origin, Results, words};
use crate::read::Reader;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use serde_json::value::RawValue;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// How much of a commit's hash goes into the name. That is enough for the largest repositories.
const HASH_IN_NAME: usize = 12;

/// When a run was measured, in UTC.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment(DateTime);

impl Moment {
    pub fn now() -> Self {
        Self(TimeZone::UTC.to_datetime(Timestamp::now()))
    }

    /// A form that is valid in a file's name everywhere, and sorts in order of time.
    fn for_name(self) -> String {
        let format = match self.0.time() {
            time if time == Time::midnight() => "%Y-%m-%d",
            time if time.millisecond() == 0 => "%Y-%m-%dT%H%M%SZ",
            _ => "%Y-%m-%dT%H%M%S%.3fZ",
        };
        self.0.strftime(format).to_string()
    }
}

impl FromStr for Moment {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let instant = text.trim().parse().map(|instant: Timestamp| TimeZone::UTC.to_datetime(instant));
        let time = instant.or_else(|_| text.trim().parse()).or_else(|_| text.trim().parse().map(Date::into));
        time.map(Self)
            .map_err(|_| format!("{text:?} is not a date such as 2026-01-26 or 2026-01-26T03:15:00Z"))
    }
}

/// One run's results, ready to be saved.
#[derive(Default)]
pub(crate) struct Recording {
    /// Each entry, with its text if JMH itself wrote it as JSON.
    entries: Vec<(Entry, Option<String>)>,
    is_cut_off: bool,
}

impl Recording {
    /// Adds a file, a directory or a run folder. Of a run folder it takes `variant`, or else all of them.
    pub fn add_path(&mut self, path: &Path, variant: Option<&str>) -> Result<()> {
        let mut variants = read::open(path)?;
        if let Some(wanted) = variant {
            let names = words::listed(variants.iter().map(|results| &results.name), 8);
            let cause = if variants.len() > 1 {
                format!("there are {names}")
            } else {
                "it is no run folder".to_owned()
            };
            variants.retain(|results| results.name.eq_ignore_ascii_case(wanted));
            if variants.is_empty() {
                return Err(
                    Error::usage(format!("has no variant {wanted:?}; {cause}")).in_file(path.display())
                );
            }
        }
        let is_json =
            variants.iter().flat_map(|results| &results.entries).all(|entry| entry.origin == Origin::Json);
        let mut bytes = Vec::new();
        if is_json && path.is_file() {
            bytes =
                read::whole_json(&path.display().to_string(), File::open(path).map_err(Error::io(path))?)?;
        }
        read::with_variants_as_parameters(variants)
            .into_iter()
            .try_for_each(|results| self.add(results, &bytes))
    }

    /// Adds what comes through a pipe. Only JSON is held whole, since a log may be of any length.
    pub fn add_stream(&mut self, name: &str, source: &mut dyn Read) -> Result<()> {
        let opening = read::opening(name, source)?;
        let source = opening.as_slice().chain(source);
        let reader = Reader::new().without_profiles();
        if !opening.iter().filter(|byte| !byte.is_ascii_whitespace()).take(2).eq(b"[{") {
            return self.add(reader.read(name, source)?, &[]);
        }
        let bytes = read::whole_json(name, source)?;
        self.add(reader.read(name, bytes.as_slice())?, &bytes)
    }

    /// Adds `results`. If `bytes` are the JSON that they were read from, its records are kept word for word.
    fn add(&mut self, results: Results, bytes: &[u8]) -> Result<()> {
        if let Some(unread) = results.notes.iter().find(|note| note.kind() == NoteCode::Unread) {
            return Err(Error::new(
                ErrorKind::Malformed,
                format!("not recorded, since results would be lost: {}", unread.message()),
            ));
        }
        self.is_cut_off |= results.truncated || results.unfinished;
        let records: Vec<&RawValue> = serde_json::from_slice(bytes).unwrap_or_default();
        let is_whole = records.len() == results.entries.len();
        for (index, entry) in results.entries.into_iter().enumerate() {
            if entry.primary.is_some() || entry.failure.is_some() {
                self.entries.push((entry, is_whole.then(|| records[index].get().to_owned())));
            }
        }
        Ok(())
    }

    /// What whoever records should know of these results.
    pub fn notes(&self) -> Vec<Note> {
        let failed: Vec<&Entry> =
            self.without_copies().map(|(entry, _)| entry).filter(|entry| entry.failure.is_some()).collect();
        let failures = (!failed.is_empty()).then(|| {
            Note::new(
                NoteCode::Failed,
                format!("recorded as failed: {}", words::listed(failed.iter().map(|entry| &entry.id), 5)),
            )
        });
        let cut_off =
            self.is_cut_off.then(|| Note::new(NoteCode::Truncated, "recorded as cut off before its end"));
        failures.into_iter().chain(cut_off).collect()
    }

    /// Saves the run in `directory`, which is created if need be, and gives the new file's path.
    pub fn save(&self, directory: &Path, moment: Moment, commit: Option<&str>) -> Result<PathBuf> {
        if self.entries.is_empty() {
            return Err(Error::new(ErrorKind::Empty, "there are no scores to record"));
        }
        let commit = match commit {
            Some(hash) if read::is_hash(hash) => {
                format!("-{:.HASH_IN_NAME$}", hash.to_ascii_lowercase())
            }
            Some(other) => {
                return Err(Error::usage(format!(
                    "{other:?} is neither a commit here nor a hash of at least 7 digits"
                )));
            }
            None => String::new(),
        };
        write_new(directory, &moment.for_name(), &commit, self.json().as_bytes())
            .map_err(Error::io(directory))
    }

    fn json(&self) -> String {
        let records = self.without_copies().enumerate().map(|(index, (entry, text))| {
            match (text, self.is_cut_off && index == 0) {
                (Some(text), false) => text.clone(),
                (_, is_cut_off) => crate::jmh::record::of_entry(entry, is_cut_off),
            }
        });
        format!("[\n    {}\n]\n", records.collect::<Vec<_>>().join(",\n    "))
    }

    /// A run's log and its JSON may both be given, since only the log tells of a crash. Of a result that
    /// both have, the one that says more is kept.
    fn without_copies(&self) -> impl Iterator<Item = &(Entry, Option<String>)> {
        let key = |entry: &Entry| (entry.id.method().to_owned(), entry.id.mode);
        let score = |entry: &Entry| entry.score().unwrap_or(0.0);
        let resolution = |entry: &Entry| entry.primary.as_ref().map_or(0.0, |primary| primary.resolution);
        // A copy has another origin, and a score that differs only by its rounding.
        let mut groups =
            group_by(self.entries.iter().map(|(entry, _)| entry), |entry| (key(entry), entry.origin));
        groups.values_mut().for_each(|group| group.sort_by(|a, b| score(a).total_cmp(&score(b))));
        let origins: OrderedSet<Origin> = groups.keys().map(|(_, origin)| *origin).collect();
        let coarsest: Vec<f64> = groups
            .values()
            .map(|group| group.iter().map(|entry| resolution(entry)).fold(0.0, f64::max))
            .collect();
        self.entries.iter().filter(move |(entry, _)| {
            let others = origins.iter().filter(|&&origin| origin != entry.origin);
            !others.filter_map(|&origin| groups.get_full(&(key(entry), origin))).any(|(index, _, group)| {
                let reach = coarsest[index].max(resolution(entry)) + 1e-9 * score(entry).abs();
                let start = group.partition_point(|other| score(other) < score(entry) - reach);
                let mut near = group[start..].iter().take_while(|other| score(other) <= score(entry) + reach);
                near.any(|other| supersedes(other, entry))
            })
        })
    }
}

/// Whether `entry` makes a result of the same method and mode, from another format, needless.
fn supersedes(entry: &Entry, copy: &Entry) -> bool {
    // JSON says most of a result, but only a log says why a benchmark failed.
    let [rank, rank_of_copy] =
        [entry, copy].map(|each| (each.failure.as_ref().map(|_| each.origin == Origin::Log), each.origin));
    rank > rank_of_copy
        && entry.primary.as_ref().zip(copy.primary.as_ref()).is_some_and(|(a, b)| a.is_copy_of(b))
        // JMH's JSON garbles some parameters, and equal iterations are proof enough.
        && (entry.id.params.loose() == copy.id.params.loose() || [entry, copy].into_iter().all(has_iterations))
}

fn has_iterations(entry: &Entry) -> bool {
    entry.primary.as_ref().is_some_and(|primary| primary.forks.iter().flatten().count() > 1)
}

/// Writes `MOMENT-COMMIT.json`. Further runs of the same moment get `+2`, `+3` and so on after the commit,
/// whichever that is, so that their order is known.
fn write_new(directory: &Path, moment: &str, commit: &str, content: &[u8]) -> io::Result<PathBuf> {
    std::fs::create_dir_all(directory)?;
    // If we are killed, this is left behind. git adds nothing that is in a directory called `.git`.
    let scratch = tempfile::Builder::new().prefix(".jmhstat").tempdir_in(directory)?;
    let unseen = scratch.path().join(".git");
    std::fs::create_dir(&unseen)?;
    let mut file = tempfile::Builder::new().make_in(&unseen, |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;

    let mut number = 1;
    for entry in directory.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let rest = name.strip_prefix(moment).and_then(|rest| rest.strip_suffix(".json"));
        if let Some(rest) = rest.filter(|rest| !rest.starts_with('T')) {
            let taken = rest.rsplit_once('+').and_then(|(_, digits)| digits.parse::<u32>().ok());
            number = number.max(u64::from(taken.unwrap_or(1)) + 1);
        }
    }
    loop {
        let suffix = if number == 1 { String::new() } else { format!("+{number}") };
        let path = directory.join(format!("{moment}{commit}{suffix}.json"));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(failure) => return Err(failure.error),
        }
        number += 1;
    }
}
