//! Finds the runs among files and directories, and puts them in order.

use super::{names, results};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedSet, group_by};
use crate::history::{Order, Run};
use crate::model::{Note, NoteCode, words};
use std::path::{Path, PathBuf};

/// What JMH's results and logs are usually called. No other ending is cut from a name, as in `v1.2`.
const EXTENSIONS: [&str; 9] = ["json", "csv", "scsv", "text", "txt", "log", "out", "gz", "zip"];

/// The paths that hold one run. A log and a result file of the same name are one run, saved twice.
pub(super) struct SavedRun {
    pub run: Run,
    pub paths: Vec<PathBuf>,
}

/// What is in `directory`, in natural order and without hidden files.
pub(super) fn entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in directory.read_dir().map_err(Error::io(directory))? {
        let entry = entry.map_err(Error::io(directory))?;
        if !entry.file_name().to_string_lossy().starts_with('.') {
            paths.push(entry.path());
        }
    }
    paths.sort_by_cached_key(|path| (names::natural_key(&name_of(path)), path.clone()));
    Ok(paths)
}

/// The runs that `paths` hold, in order. `listed` says how the paths themselves are ordered.
pub(super) fn runs(
    paths: Vec<PathBuf>,
    listed: Order,
    notes: &mut Vec<Note>,
) -> Result<(Vec<SavedRun>, Order)> {
    let groups = group_by(without_bystanders(paths, notes), |path| without_extensions(path));
    let labels = labels(&Vec::from_iter(groups.keys()));
    let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
    let facts = labels.iter().zip(names::times(&labels)?).zip(names::commits(&labels));
    let mut runs: Vec<SavedRun> = facts
        .zip(groups.into_values())
        .map(|(((label, time), commit), paths)| SavedRun {
            run: Run { label: (*label).to_owned(), time, commit, url: None },
            paths,
        })
        .collect();

    let undated: Vec<&str> =
        runs.iter().filter(|saved| saved.run.time.is_none()).map(|saved| &*saved.run.label).collect();
    if undated.is_empty() {
        runs.sort_by_cached_key(|saved| (saved.run.time, names::natural_key(&saved.run.label)));
        return Ok((runs, Order::DatesInNames));
    }
    if names::are_only_commits(&labels) {
        return if listed == Order::AsGiven { Ok((runs, listed)) } else { Err(no_order(labels[0])) };
    }
    if undated.len() < runs.len() && listed == Order::Natural {
        let message = format!(
            "the runs are not ordered by date, because some names have none: {}",
            words::listed(undated, 5)
        );
        notes.push(Note::new(NoteCode::OrderAssumed, message));
    }
    if listed == Order::AsGiven && names::are_numbered_alike(&labels) {
        runs.sort_by_cached_key(|saved| names::natural_key(&saved.run.label));
        return Ok((runs, Order::Natural));
    }
    Ok((runs, listed))
}

fn no_order(example: &str) -> Error {
    Error::usage(format!(
        "the runs are named only by their commits, as {example} is, which does not tell their order; \
         put a date or a number first in each name, or give the files in order"
    ))
}

fn has_known_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn without_extensions(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while has_known_extension(&path) {
        path.set_extension("");
    }
    path
}

fn name_of(path: &Path) -> String {
    without_extensions(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The files' names or, where those repeat as in `*/jmh-result.json`, as much of their paths as differs.
fn labels(paths: &[&PathBuf]) -> Vec<String> {
    let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
    if OrderedSet::from_iter(&names).len() == names.len() {
        return names;
    }
    let shared = paths[0].ancestors().find(|ancestor| paths.iter().all(|path| path.starts_with(ancestor)));
    let shared = shared.unwrap_or(Path::new(""));
    paths.iter().map(|path| path.strip_prefix(shared).unwrap_or(path).display().to_string()).collect()
}

/// Leaves out what merely lies among the runs, such as a README or the trend page.
///
/// Something that is named like the other runs stays, even if it holds no results: it is a night that
/// went wrong, and the gate must hear of it.
fn without_bystanders(paths: Vec<PathBuf>, notes: &mut Vec<Note>) -> Vec<PathBuf> {
    let has_dates = paths.iter().any(|path| names::has_date(&name_of(path)));
    let (bystanders, runs): (Vec<PathBuf>, Vec<PathBuf>) =
        paths.into_iter().partition(|path| !is_named_like_a_run(path, has_dates) && is_foreign(path));
    if !bystanders.is_empty() {
        let names = bystanders.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let message = format!("passed over, as not JMH results: {}", words::listed(names, 5));
        notes.push(Note::new(NoteCode::FilesSkipped, message));
    }
    runs
}

fn is_named_like_a_run(path: &Path, others_have_dates: bool) -> bool {
    let name = name_of(path);
    let is_numbered =
        if others_have_dates { names::has_date(&name) } else { name.contains(|c: char| c.is_ascii_digit()) };
    is_numbered && (has_known_extension(path) || path.is_dir())
}

fn is_foreign(path: &Path) -> bool {
    results::open(path).is_err_and(|error| match error.kind() {
        ErrorKind::NotJmh => true,
        ErrorKind::Empty => !has_known_extension(path),
        _ => false,
    })
}
