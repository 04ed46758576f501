//! Finds the files that a log names.
//!
//! A log holds each path as it was when JMH ran, and CI artifacts seldom stay where they were made.
//! So the end of the path is first looked for beside the log.
//!
//! JMH gives a benchmark's file the same name in every fork and in every run, so a later one writes
//! over an earlier one. Within a log that only loses samples. Between two sides it would make them
//! look the same, so a file that both name is used for neither.

use super::{collapsed, jfr};
use crate::group::OrderedSet;
use crate::model::{Entry, FileContents, Note, NoteCode, ProfileFile, Results, words};
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A file's own name is the same for all benchmarks, so its folder must match as well.
const FEWEST_NAMES: usize = 2;

/// Finds the files that the entries of `results` name. `origin` is the log, or the folder that holds it.
pub(crate) fn follow(results: &mut Results, origin: &Path) {
    let folder = if origin.is_dir() { origin } else { origin.parent().unwrap_or(Path::new("")) };
    let (mut missing, mut overwritten) = (OrderedSet::default(), OrderedSet::default());
    for Entry { id, profiles, .. } in &mut results.entries {
        let mut seen = HashSet::default();
        profiles.retain_mut(|profile| {
            let Some(file) = &mut profile.file else { return true };
            let Some(path) = locate(&file.path, folder) else {
                missing.insert(file.path.display().to_string());
                return false;
            };
            file.path.clone_from(&path);
            file.reader = Some(read);
            let is_new = seen.insert(path);
            overwritten.extend((!is_new).then(|| id.to_string()));
            is_new
        });
    }
    if !missing.is_empty() {
        let message = format!("the log names profiles that are not beside it: {}", words::listed(missing, 2));
        results.notes.push(Note::new(NoteCode::NoProfile, message).about(&results.name));
    }
    if !overwritten.is_empty() {
        let message = format!(
            "only the last fork's profile is left of {}, because JMH writes every fork to the same file",
            words::listed(overwritten, 2)
        );
        results.notes.push(Note::new(NoteCode::ProfileOverwritten, message).about(&results.name));
    }
}

/// Drops the files that more than one run names, whether in one input or in several.
pub(super) fn disown_shared(inputs: &mut [Results]) {
    let mut mentions = HashMap::<PathBuf, usize>::default();
    let profiles = inputs.iter().flat_map(|input| &input.entries).flat_map(|entry| &entry.profiles);
    for file in profiles.filter_map(|profile| profile.file.as_ref()).filter(|file| file.reader.is_some()) {
        *mentions.entry(file.path.clone()).or_default() += 1;
    }
    for input in inputs {
        let mut example = None;
        for entry in &mut input.entries {
            let shared = entry.profiles.extract_if(.., |profile| {
                profile.file.as_ref().is_some_and(|file| mentions.get(&file.path) > Some(&1))
            });
            example = shared.last().and_then(|profile| profile.file).or(example);
        }
        if let Some(file) = example {
            let message = format!(
                "{} was not used, because two runs name it and the later has written over the earlier; give each \
                 run a folder of its own, as in -prof jfr:dir=before",
                file.path.display()
            );
            input.notes.push(Note::new(NoteCode::NoProfile, message).about(&input.name));
        }
    }
}

/// The longest end of `named` that exists in `folder`, or else `named` itself.
fn locate(named: &Path, folder: &Path) -> Option<PathBuf> {
    let text = named.to_string_lossy();
    // The log may have been written on another operating system.
    let names: Vec<&str> = text.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
    let ends = (0..=names.len().saturating_sub(FEWEST_NAMES))
        .map(|start| folder.join(PathBuf::from_iter(&names[start..])));
    ends.chain([named.to_owned()]).find(|path| path.is_file())?.canonicalize().ok()
}

fn read(file: &ProfileFile) -> FileContents {
    let sampled = if file.path.extension().is_some_and(|extension| extension == "jfr") {
        jfr::read(&file.path, None, jfr::Window::Whole)
    } else {
        collapsed::read(&file.path)
    };
    sampled
        .map(|sampled| sampled.profiles)
        .map_err(|why| format!("{} cannot be read: {why}", file.path.display()))
}
