//! What inputs are called.

use crate::model::Results;
use foldhash::HashSet;
use std::path::Path;

/// A name for each input: its label, or the shortest part of its path that tells it apart.
pub(crate) fn labels(inputs: &[Results]) -> Vec<String> {
    let attempt = |part: &dyn Fn(&Path) -> Option<&Path>| {
        let name = |input: &Results| {
            let path = Path::new(&input.name);
            let part = if input.labelled { None } else { part(path) };
            part.map_or_else(|| input.name.clone(), |part| part.display().to_string())
        };
        let labels: Vec<String> = inputs.iter().map(name).collect();
        (labels.iter().collect::<HashSet<_>>().len() == labels.len()).then_some(labels)
    };
    let depth = inputs.iter().map(|input| Path::new(&input.name).components().count()).max().unwrap_or(0);
    attempt(&|path| without_extension(path))
        .or_else(|| {
            (0..depth).find_map(|up| attempt(&|path| path.ancestors().nth(up)?.file_name().map(Path::new)))
        })
        .or_else(|| attempt(&|_| None))
        .unwrap_or_else(|| numbered(inputs.iter().map(|input| input.name.clone())))
}

/// `jdk-17.0.2` has no extension.
fn without_extension(path: &Path) -> Option<&Path> {
    let is_word =
        path.extension().is_some_and(|own| own.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic));
    (if is_word { path.file_stem() } else { path.file_name() }).map(Path::new)
}

/// The names, with a number after each that came before.
pub(super) fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut times: foldhash::HashMap<String, usize> = foldhash::HashMap::default();
    let unique = |name: String| match times.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
        1 => name,
        times => format!("{name} ({times})"),
    };
    names.map(unique).collect()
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
