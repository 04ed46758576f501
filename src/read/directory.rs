//! A directory as one input.

use super::Reader;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Note, NoteCode, Results, words};
use std::path::{Path, PathBuf};

/// The file that makes a directory a run's folder, and the key that it is known by.
pub(crate) const RUN_MANIFEST: &str = "manifest.json";
pub(crate) const RUN_KEY: &str = "jmhstat_run";

/// Merges the JMH files directly in `folder`, in the order of their names.
pub(super) fn read(reader: &Reader, folder: &Path) -> Result<Results> {
    if std::fs::read_to_string(folder.join(RUN_MANIFEST)).is_ok_and(|text| text.contains(RUN_KEY)) {
        return Err(Error::usage("is a run's folder, whose files are different variants; open each")
            .in_file(folder.display()));
    }
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    let mut paths: Vec<PathBuf> = std::io::Result::map_err(list(), Error::io(folder))?;
    paths.sort();

    let mut results = Results { name: folder.display().to_string(), ..Results::default() };
    let mut passed_over = Vec::new();
    for path in &paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        match path.is_file().then(|| reader.open(path)) {
            Some(Ok(file)) => results.merge(file),
            Some(Err(error)) if !is_bystander(path, &error) => return Err(error),
            _ => passed_over.push(name),
        }
    }
    if results.entries.is_empty() {
        let cause = "holds no JMH result files (directories inside it are not searched)";
        return Err(Error::new(ErrorKind::Empty, cause).in_file(folder.display()));
    }
    if !passed_over.is_empty() {
        let message = format!("passed over, as not JMH result files: {}", words::listed(passed_over, 5));
        results.notes.push(Note::new(NoteCode::FilesSkipped, message).about(folder.display()));
    }
    Ok(results)
}

/// Whether a file that could not be read just happens to lie here. An empty file has no content to
/// tell by; one named as JMH names its result files is a shard that died, and must not be overlooked.
fn is_bystander(path: &Path, error: &Error) -> bool {
    let extension = path.extension().unwrap_or_default();
    let named_as_results =
        ["json", "csv", "scsv", "text"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    let no_content = path.metadata().is_ok_and(|metadata| metadata.len() == 0);
    error.kind() == ErrorKind::NotJmh || (no_content && !named_as_results)
}
