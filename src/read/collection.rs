//! Reads the files of a directory or an archive as one input.
//!
//! Such a place holds more than results: notes, build logs, profiler output and earlier reports.
//! These are passed over. But a shard that cannot be read must not be mistaken for one of them, or
//! its benchmarks would never be judged. So a damaged file is an error, and a file that has no
//! results but [may have been meant to](may_have_been_results) gets a note that stops the gate.

use super::room::Room;
use super::{Content, Reader, Reading};
use crate::error::{Error, ErrorKind, Result};
use crate::model::side::is_one_of;
use crate::model::{Note, NoteCode, Results, words};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The file that makes a directory a run's folder, and the key that it is known by.
pub(crate) const RUN_MANIFEST: &str = "manifest.json";
pub(crate) const RUN_KEY: &str = "jmhstat_run";

/// How much of a manifest is searched for that key, which comes first unless the file was reformatted.
const MANIFEST_SEARCHED: u64 = 16 << 20;

/// How many files one directory or archive may have.
const MOST_FILES: usize = 200_000;

/// The extensions that JMH gives its result files.
const RESULT_FILES: [&str; 4] = ["json", "csv", "scsv", "text"];

/// Files that are not even opened: pictures, and what a build leaves.
const NEVER_RESULTS: [&str; 6] = ["svg", "png", "jpg", "pdf", "jar", "class"];

/// Files that should be text, and archives that cannot be unpacked here.
const SUSPECT_IF_BINARY: [&str; 9] = ["log", "txt", "out", "tar", "tgz", "xz", "bz2", "zst", "7z"];

/// Merges the JMH files in `folder` and below it, in the order of their names.
pub(super) fn read_directory(reader: &Reader, folder: &Path) -> Result<Reading> {
    let mut collection = Collection::new(&folder.display().to_string());
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let relative = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    for found in walk.filter_entry(|entry| !is_hidden(&relative(entry.path()))) {
        match found {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => {
                let name = relative(entry.path());
                if !entry.file_type().is_file() {
                    collection.passed_over.push(name);
                } else if collection.wants(&name)? {
                    let mut file = File::open(entry.path()).map_err(Error::io(entry.path()))?;
                    collection.refuse_run_folder(&name, &mut file)?;
                    collection.add(&name, reader.read_file(entry.path())?)?;
                }
            }
            // A link back to a directory above leads to nothing new.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                if !is_hidden(&relative(path)) {
                    let cause =
                        if path.is_symlink() { "is a link that leads nowhere" } else { "cannot be listed" };
                    collection.add_unread(format!("{}: {cause}", path.display()));
                }
            }
        }
    }
    Ok(collection.finish())
}

fn is_hidden(path: &str) -> bool {
    path.split(['/', '\\'])
        .any(|part| (part.starts_with('.') && !matches!(part, "." | "..")) || part == "__MACOSX")
}

/// The extension, which in `a.json.gz` is `json`.
fn extension(path: &str) -> &str {
    path.strip_suffix(".gz").unwrap_or(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The results of several files, as they are read one by one.
#[derive(Default)]
pub(super) struct Collection {
    /// Until the end, it has only the name and the notes on what was not read.
    results: Results,
    /// The results of each file, by the parts of its path. An archive may list them in any order.
    files: BTreeMap<PathBuf, Results>,
    files_seen: usize,
    passed_over: Vec<String>,
    room: Room,
}

impl Collection {
    pub fn new(name: &str) -> Self {
        Self { results: Results { name: name.to_owned(), ..Results::default() }, ..Self::default() }
    }

    /// Whether the file at this path within the collection is worth opening.
    pub fn wants(&mut self, path: &str) -> Result<bool> {
        self.files_seen += 1;
        if self.files_seen > MOST_FILES {
            let cause = format!("has more files than the limit of {MOST_FILES}");
            return Err(Error::new(ErrorKind::Malformed, cause).in_file(&self.results.name));
        } else if is_hidden(path) {
            return Ok(false);
        }
        let is_never_results = is_one_of(extension(path), &NEVER_RESULTS);
        if is_never_results {
            self.passed_over.push(path.to_owned());
        }
        Ok(!is_never_results && !is_profiler_output(path))
    }

    /// Fails if this is the manifest of a run's folder, whose variants must not be merged. A file
    /// of that name is read from `content`, and is in any case no result.
    pub fn refuse_run_folder(&self, path: &str, content: &mut dyn Read) -> Result<()> {
        let path = Path::new(path);
        let mut start = Vec::new();
        if path.ends_with(RUN_MANIFEST)
            && content.take(MANIFEST_SEARCHED).read_to_end(&mut start).is_ok()
            && memchr::memmem::find(&start, RUN_KEY.as_bytes()).is_some()
        {
            let folder = Path::new(&self.results.name).join(path.parent().unwrap_or(path));
            return Err(Error::usage("is a run's folder, whose files are different variants; give it as the only input, or open it with RunFolder")
                .in_file(folder.components().as_path().display()));
        }
        Ok(())
    }

    pub fn add(&mut self, path: &str, reading: Reading) -> Result<()> {
        match reading {
            Reading::Results(results) => {
                results.entries.iter().for_each(|entry| self.room.take_entry(entry));
                self.room.check().map_err(|error| error.in_file(&self.results.name))?;
                if self.files.insert(path.into(), results).is_some() {
                    let cause = format!("has two files called {path}, so one would hide the other");
                    return Err(Error::new(ErrorKind::Malformed, cause).in_file(&self.results.name));
                }
            }
            // JMH creates its result file at the start, so an empty one is a shard that died.
            Reading::Nothing(Content::Blank, error) if is_result_file(path) => return Err(error),
            Reading::Nothing(content, error) if may_have_been_results(path, content) => {
                self.add_unread(error.to_string());
            }
            Reading::Nothing(..) => self.passed_over.push(path.to_owned()),
        }
        Ok(())
    }

    /// Takes a link in an archive, which cannot be followed.
    pub fn add_link(&mut self, path: &str) {
        if is_result_file(path) && !is_hidden(path) {
            self.add_unread(format!("{}/{path}: is a link; pack the file itself", self.results.name));
        }
    }

    fn add_unread(&mut self, message: String) {
        self.results.notes.push(Note::new(NoteCode::Unread, message));
    }

    pub fn finish(mut self) -> Reading {
        self.files.into_values().for_each(|results| self.results.merge(results));
        let name = &self.results.name;
        if self.results.entries.is_empty() {
            let unread =
                self.results.notes.first().map(|note| format!(" that can be read ({})", note.message()));
            let content = if unread.is_some() { Content::LookAlike } else { Content::OtherText };
            let cause = format!("holds no JMH result files{}", unread.unwrap_or_default());
            return Reading::Nothing(content, Error::new(ErrorKind::Empty, cause).in_file(name));
        }
        if !self.passed_over.is_empty() {
            self.passed_over.sort();
            let message =
                format!("passed over, as not JMH result files: {}", words::listed(self.passed_over, 5));
            self.results.notes.push(Note::new(NoteCode::FilesSkipped, message).about(name));
        }
        Reading::Results(self.results)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_result_file(path: &str) -> bool {
    is_one_of(extension(path), &RESULT_FILES) && file_name(path) != RUN_MANIFEST
}

/// Whether a file is one that JMH's profilers leave beside a log. Those are followed from the log.
fn is_profiler_output(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    let is_of_event = ["cpu", "wall", "alloc", "lock", "itimer", "ctimer"]
        .iter()
        .any(|event| name == format!("summary-{event}.txt"));
    is_one_of(extension, &["jfr", "collapsed", "folded", "hprof", "perfbin"])
        || (name.starts_with("collapsed-") && extension == "csv")
        || (["flame-", "tree-"].iter().any(|start| name.starts_with(start)) && extension == "html")
        || is_of_event
}

/// Whether a file in which no results were found should have had some.
fn may_have_been_results(path: &str, content: Content) -> bool {
    match content {
        Content::LookAlike => true,
        Content::Binary => is_result_file(path) || is_one_of(extension(path), &SUSPECT_IF_BINARY),
        // A failed download leaves an error page under the name of the results.
        Content::OtherText => extension(path).eq_ignore_ascii_case("json"),
        Content::Blank | Content::OtherJson => false,
    }
}
