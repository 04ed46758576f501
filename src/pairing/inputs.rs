//! Gives inputs and their files the short names by which reports know them.

use crate::model::Results;
use foldhash::{HashMap, HashSet};
use std::path::Path;

/// A name for each input: its label, or the shortest part of its path that tells it apart.
pub(crate) fn labels(inputs: &[Results]) -> Vec<String> {
    let depth = inputs.iter().map(|input| Path::new(&input.name).components().count()).max().unwrap_or(0);
    if_distinct(inputs, |path| Some(without_extensions(component(path, 0)?)))
        .or_else(|| (0..depth).find_map(|levels_up| if_distinct(inputs, |path| component(path, levels_up))))
        .or_else(|| if_distinct(inputs, |path| Some(path)))
        .unwrap_or_else(|| numbered(inputs.iter().map(|input| input.name.clone())))
}

/// The names that `part` of each path gives, if no two are the same.
fn if_distinct(inputs: &[Results], part: impl Fn(&str) -> Option<&str>) -> Option<Vec<String>> {
    let names: Vec<&str> = inputs
        .iter()
        .map(|input| part(&input.name).filter(|_| !input.labelled).unwrap_or(&input.name))
        .collect();
    (HashSet::from_iter(&names).len() == names.len()).then(|| names.into_iter().map(str::to_owned).collect())
}

/// The name of the file, or of a directory above it.
fn component(path: &str, levels_up: usize) -> Option<&str> {
    Path::new(path).ancestors().nth(levels_up)?.file_name()?.to_str()
}

/// The path without its extension, and without a `.gz` after that. `jdk-17.0.2` has none.
pub(super) fn without_extensions(path: &str) -> &str {
    let path = path.strip_suffix(".gz").unwrap_or(path);
    match path.rsplit_once('.') {
        Some((stem, extension))
            if !stem.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphabetic()) =>
        {
            stem
        }
        _ => path,
    }
}

/// What a file of a directory or an archive is called within it.
pub(super) fn name_within<'a>(input: &str, file: &'a str) -> &'a str {
    without_extensions(Path::new(file).strip_prefix(input).ok().and_then(Path::to_str).unwrap_or(file))
}

/// The names, with a number after each that came before.
pub(super) fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut times_seen: HashMap<String, usize> = HashMap::default();
    let unique =
        names.map(|name| match times_seen.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
            1 => name,
            times => format!("{name} ({times})"),
        });
    unique.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(paths: [&str; 2]) -> Vec<String> {
        labels(&paths.map(|path| Results { name: path.to_owned(), ..Results::default() }))
    }

    #[test]
    fn takes_the_shortest_part_that_differs() {
        assert_eq!(named(["out/a.json", "out/b.json"]), ["a", "b"]);
        assert_eq!(named(["out/main", "out/pr"]), ["main", "pr"]);
        assert_eq!(named(["run.json", "run.log"]), ["run.json", "run.log"]);
        assert_eq!(named(["x/main/target/r.json", "x/pr/target/r.json"]), ["main", "pr"]);
        assert_eq!(named(["out/jdk-17.0.2", "out/jdk-21.0.1"]), ["jdk-17.0.2", "jdk-21.0.1"]);
        assert_eq!(named(["r.json", "r.json"]), ["r.json", "r.json (2)"]);
    }
}
