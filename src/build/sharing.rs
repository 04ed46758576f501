//! Decides which of a candidate's files the base needs, in order to run the candidate's benchmarks.
//!
//! Sources are copied and not classes, since compilers put a library's constants and inline functions into its
//! callers. What must never be copied is the code that is measured, or both sides would be equally slow. So a
//! file is copied only if a benchmark needs it, it lies among the benchmarks, and those measure something else.

use super::built::Build;
use super::sources::{Source, is_named_for_benchmarks, is_source};
use crate::folder::{BaseRuns, BenchmarkVersions};
use crate::model::words;
use foldhash::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A source file with benchmarks that the change has touched, directly or through what it uses.
struct Touched {
    path: PathBuf,
    /// The full names of its classes.
    classes: Vec<String>,
    /// The changed files that it needs.
    needs: BTreeSet<PathBuf>,
    /// Whether the change is to the benchmark, and not only to the code that it measures.
    is_edited: bool,
    is_copied: bool,
}

pub(super) struct Sharing {
    touched: Vec<Touched>,
    /// The source sets that have benchmarks.
    pub sets: BTreeSet<PathBuf>,
}

/// How a base differs from its candidate.
pub(super) struct Change<'c> {
    pub files: &'c BTreeSet<PathBuf>,
    /// Whether the base has a file.
    pub base_has: &'c dyn Fn(&Path) -> bool,
}

impl Sharing {
    pub fn new(candidate: &Build, change: &Change<'_>) -> Self {
        let chosen = candidate.found.iter().filter(|module| candidate.chosen.contains(&module.directory));
        let in_chosen: Vec<&PathBuf> = chosen.flat_map(|module| &module.benchmarks).collect();
        let benchmarks = if candidate.modules.len() == 1 && in_chosen.is_empty() {
            candidate.benchmarks.iter().collect()
        } else {
            in_chosen
        };
        let sets: BTreeSet<PathBuf> =
            benchmarks.iter().map(|file| Source::read(&candidate.root, file).source_set()).collect();
        let (inside, outside): (Vec<&PathBuf>, Vec<&PathBuf>) = candidate
            .files
            .iter()
            .filter(|file| is_source(file))
            .partition(|file| sets.iter().any(|set| file.starts_with(set)));
        let graph = Graph::new(inside.into_iter().map(|file| Source::read(&candidate.root, file)).collect());
        let library: HashSet<&str> = outside
            .iter()
            .filter(|file| !has_word(file, "test"))
            .filter_map(|file| file.file_stem()?.to_str())
            .collect();
        let resources: Vec<&PathBuf> = change
            .files
            .iter()
            .filter(|file| !is_source(file) && candidate.root.join(file).is_file())
            .collect();

        let mut touched = Vec::new();
        for root in graph.with_benchmarks() {
            let (source, used) = (&graph.sources[root], graph.used_by(root));
            let set = source.source_set();
            let changed: Vec<&Source> =
                used.iter().copied().filter(|source| change.files.contains(&source.path)).collect();
            let mentions = |name: Option<&std::ffi::OsStr>| {
                name.and_then(|name| name.to_str())
                    .is_some_and(|name| used.iter().any(|source| source.text.contains(name)))
            };
            let is_needed = |file: &&&PathBuf| match file.starts_with(&set) {
                true => !has_word(&set, "test") || mentions(file.file_stem()),
                false => mentions(file.file_name()) && !(change.base_has)(file),
            };
            let data: Vec<&PathBuf> = resources.iter().filter(is_needed).copied().collect();
            let is_set_apart = has_word(&set, "test") || is_named_for_benchmarks(&set.to_string_lossy());
            let has_other_changes = changed.iter().any(|source| !source.uses_jmh())
                || data.iter().any(|file| (change.base_has)(file));
            let measures_a_library =
                used.iter().flat_map(|source| source.words()).any(|word| library.contains(word));
            let holds_what_it_measures = !measures_a_library || (has_other_changes && !is_set_apart);
            let needs: BTreeSet<PathBuf> =
                changed.iter().map(|source| &source.path).chain(data).cloned().collect();
            touched.extend((!needs.is_empty()).then(|| Touched {
                path: source.path.clone(),
                classes: source.names().into_iter().map(|name| source.qualified(name)).collect(),
                is_edited: !holds_what_it_measures || changed.iter().any(|source| source.uses_jmh()),
                is_copied: !holds_what_it_measures,
                needs,
            }));
        }
        let mut sharing = Self { touched, sets };
        sharing.withhold(|_| false);
        sharing
    }

    /// Lets the base keep its own version of the files that `is_kept` names, and of every benchmark that needs one.
    /// Returns whether that changed anything.
    pub fn withhold(&mut self, is_kept: impl Fn(&Path) -> bool) -> bool {
        let mut has_changed = false;
        loop {
            let withheld: HashSet<PathBuf> = self
                .touched
                .iter()
                .filter(|file| !file.is_copied)
                .flat_map(|file| file.needs.clone())
                .collect();
            let needs_one = |file: &&mut Touched| {
                file.is_copied
                    && (is_kept(&file.path)
                        || file.needs.iter().any(|needed| withheld.contains(needed) || is_kept(needed)))
            };
            if self.touched.iter_mut().filter(needs_one).map(|file| file.is_copied = false).count() == 0 {
                return has_changed;
            }
            has_changed = true;
        }
    }

    pub fn files_to_copy(&self) -> BTreeSet<&PathBuf> {
        self.touched.iter().filter(|file| file.is_copied).flat_map(|file| &file.needs).collect()
    }

    pub fn versions(&self) -> BenchmarkVersions {
        let edited = self.touched.iter().filter(|file| file.is_edited);
        let classes = edited.flat_map(|file| {
            file.classes.iter().map(|class| {
                (class.clone(), if file.is_copied { BaseRuns::ACopy } else { BaseRuns::Another })
            })
        });
        BenchmarkVersions(classes.collect::<BTreeMap<_, _>>())
    }
}

/// Whether a path has a word such as `test`, alone or within a name such as `jvmTest`.
fn has_word(path: &Path, wanted: &str) -> bool {
    words::split(&path.to_string_lossy())
        .iter()
        .any(|word| word.trim_end_matches('s').eq_ignore_ascii_case(wanted))
}

/// Source files, and which of them mention which.
struct Graph {
    sources: Vec<Source>,
    uses: Vec<BTreeSet<usize>>,
}

impl Graph {
    fn new(sources: Vec<Source>) -> Self {
        let mut declarers: HashMap<&str, Vec<usize>> = HashMap::default();
        for (index, source) in sources.iter().enumerate() {
            source.names().into_iter().for_each(|name| declarers.entry(name).or_default().push(index));
        }
        let uses = sources
            .iter()
            .map(|source| source.words().filter_map(|word| declarers.get(word)).flatten().copied().collect())
            .collect();
        Self { sources, uses }
    }

    /// The files that have benchmarks, and those that extend one of them.
    fn with_benchmarks(&self) -> BTreeSet<usize> {
        let mut found: BTreeSet<usize> =
            (0..self.sources.len()).filter(|&index| !self.sources[index].benchmarks().is_empty()).collect();
        loop {
            let extends = |&child: &usize| {
                let mut parents = self.uses[child]
                    .iter()
                    .filter(|parent| found.contains(parent))
                    .map(|&parent| self.sources[parent].stem());
                parents.any(|parent| {
                    ["extends ", ": "]
                        .iter()
                        .any(|keyword| self.sources[child].text.contains(&format!("{keyword}{parent}")))
                })
            };
            let more: Vec<usize> =
                (0..self.sources.len()).filter(|index| !found.contains(index)).filter(extends).collect();
            if more.is_empty() {
                return found;
            }
            found.extend(more);
        }
    }

    /// A file, and all that it uses however indirectly.
    fn used_by(&self, file: usize) -> Vec<&Source> {
        let mut used = crate::group::OrderedSet::from_iter([file]);
        let mut next = 0;
        while let Some(&user) = used.get_index(next) {
            used.extend(&self.uses[user]);
            next += 1;
        }
        used.into_iter().map(|index| &self.sources[index]).collect()
    }
}
