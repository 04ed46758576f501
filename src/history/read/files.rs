//! Finds the runs among files and directories.

use super::dates::has_date;
use super::{MOST_RUNS, names, results, too_many};
use crate::error::{Error, ErrorKind, Result};
use crate::file::has_extension;
use std::path::{Path, PathBuf};

/// What JMH's results and logs are usually called. No other ending is cut from a name, as in `v1.2`.
const EXTENSIONS: [&str; 11] =
    ["json", "csv", "scsv", "text", "txt", "log", "out", "gz", "zip", "tar", "tgz"];

/// Archives that cannot be unpacked here, and so may hide a run.
const OTHER_ARCHIVES: [&str; 8] = ["xz", "txz", "bz2", "zst", "lz4", "br", "7z", "rar"];

/// How many levels of folders may sort the runs, as `linux/jdk21/2026/01/26` does with five.
const MOST_LEVELS: usize = 6;

/// The files and directories in `directory` that are one run each, in natural order and without hidden ones.
/// A folder that only sorts the runs, by month or by JDK, stands for what is in it.
pub(super) fn entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    add_entries(directory, "", &mut found)?;
    Ok(found.into_iter().map(|(path, _)| path).collect())
}

/// Adds each path with its name below the history's directory, which for `directory` itself is `prefix`.
fn add_entries(directory: &Path, prefix: &str, found: &mut Vec<(PathBuf, String)>) -> Result<()> {
    let mut paths = Vec::new();
    for entry in directory.read_dir().map_err(Error::io(directory))? {
        let entry = entry.map_err(Error::io(directory))?;
        if found.len() + paths.len() >= MOST_RUNS {
            return Err(too_many(MOST_RUNS, "files").in_file(directory.display()));
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            paths.push((entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir())));
        }
    }
    paths.sort_by_cached_key(|(path, _)| (names::natural_key(&name_of(path)), path.clone()));
    for (path, is_directory) in paths {
        let (name, start) = (format!("{prefix}{}", name_of(&path)), found.len());
        let may_sort =
            is_directory && name.matches('/').count() < MOST_LEVELS && !results::is_run_folder(&path);
        if !(may_sort
            && add_entries(&path, &format!("{name}/"), found).is_ok()
            && sorts_runs(&name, &found[start..]))
        {
            found.truncate(start);
            found.push((path, name));
        }
    }
    Ok(())
}

/// Whether the directory called `name` holds runs, and not the parts of one.
fn sorts_runs(name: &str, inside: &[(PathBuf, String)]) -> bool {
    let inside: Vec<&str> = inside.iter().map(|(_, name)| name.as_str()).collect();
    if !has_date(name) {
        let is_month = has_date(&format!("{name}-01"));
        return !inside.is_empty() && (is_month || inside.iter().any(|name| has_date(name)));
    }
    // A day's folder may have a run for each commit, or for each time of day that follows its own date.
    let below = |part: &&&str| !has_date(&part[name.len()..]);
    let parts = names::parse(&Vec::from_iter(inside.iter().filter(below).copied())).unwrap_or_default();
    let [times, commits] = [
        parts.windows(2).any(|pair| pair[0].time != pair[1].time),
        parts
            .windows(2)
            .any(|pair| pair[0].commit.as_ref().zip(pair[1].commit.as_ref()).is_some_and(|(a, b)| a != b)),
    ];
    times || commits
}

pub(super) fn without_extensions(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while has_extension(&path, &EXTENSIONS) {
        path.set_extension("");
    }
    path
}

pub(super) fn name_of(path: &Path) -> String {
    without_extensions(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// As much of each path as differs from the others, without the extension.
pub(super) fn distinctive_parts(paths: &[PathBuf]) -> Vec<String> {
    let above = paths.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    let shared = above.into_iter().find(|ancestor| paths.iter().all(|path| path.starts_with(ancestor)));
    let parts = paths.iter().map(|path| {
        let part = shared.and_then(|shared| path.strip_prefix(shared).ok()).unwrap_or(path);
        let [part, whole] =
            [part, path].map(|path| without_extensions(path).to_string_lossy().replace('\\', "/"));
        // All of `2026/01/25` and `2026/01/26` but the day is shared.
        let date = whole.rmatch_indices('/').map(|(slash, _)| &whole[slash + 1..]).chain([&*whole]).nth(2);
        match date
            .filter(|date| date.len() == "2026/01/26".len() && part.len() < date.len() && has_date(date))
        {
            Some(date) => date.to_owned(),
            None => part,
        }
    });
    parts.collect()
}

/// Whether `path` merely lies among the runs, as a README or the trend page does.
///
/// Something that is named like the other runs does not, even if it holds no results: it is a night that
/// went wrong, and the gate must hear of it.
pub(super) fn is_bystander(path: &Path, is_named_like_a_run: bool) -> bool {
    let has_known_extension = has_extension(path, &EXTENSIONS);
    let is_foreign = |error: Error| match error.kind() {
        ErrorKind::NotJmh => true,
        ErrorKind::Empty => !has_known_extension,
        _ => false,
    };
    !(is_named_like_a_run && (has_known_extension || path.is_dir()))
        && results::open(path).is_err_and(is_foreign)
}

pub(super) fn is_packed(path: &Path) -> bool {
    has_extension(path, &OTHER_ARCHIVES)
}
