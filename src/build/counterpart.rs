//! Builds an earlier commit so that it runs the same benchmarks as a candidate, as far as it can.

use super::builder::{Builder, Order, name_of};
use super::built::Build;
use super::failure::Unbuilt;
use super::sharing::{Change, Sharing};
use super::sources::{Source, is_source};
use crate::error::Result;
use crate::folder::{BaseRuns, BenchmarkVersions};
use crate::git::{Commit, Edits};
use crate::jvm::Module;
use crate::model::words::listed;
use crate::model::{Note, NoteCode};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// After so many builds with copied benchmarks have failed, the base runs its own.
const MOST_ATTEMPTS: usize = 2;

#[derive(Clone)]
pub(crate) struct Counterpart {
    pub build: Build,
    /// The commit as it is, with the benchmarks that are taken from there and not from `build`.
    own: Option<(Build, BTreeSet<String>)>,
    pub versions: BenchmarkVersions,
    /// The benchmarks that the candidate no longer has, and that `build` therefore lacks.
    pub(super) removed: BTreeSet<String>,
    pub notes: Vec<Note>,
}

impl Counterpart {
    /// `changed` are the files in which `commit` differs from the candidate.
    pub fn build(
        builder: &Builder<'_>,
        commit: &Commit,
        candidate: &Build,
        changed: &[PathBuf],
    ) -> Result<Self, Unbuilt> {
        candidate.check_is_measured(changed)?;
        let files_of_base = builder.repository.files(commit)?;
        let files: BTreeSet<PathBuf> = changed.iter().cloned().collect();
        let mut sharing = Sharing::new(
            candidate,
            &Change { files: &files, base_has: &|file| files_of_base.contains(file) },
        );
        let mut notes = Vec::new();
        for attempt in 0.. {
            if builder.recipe.own_benchmarks || attempt == MOST_ATTEMPTS {
                sharing.withhold(|_| true);
            }
            let copied = sharing.files_to_copy();
            let is_deleted = |file: &&PathBuf| {
                is_source(file)
                    && !candidate.root.join(file).exists()
                    && sharing.sets.iter().any(|set| file.starts_with(set))
            };
            let mut deleted = Vec::new();
            for file in files.iter().filter(is_deleted).filter(|_| !copied.is_empty()) {
                deleted.extend(
                    Some(file)
                        .filter(|_| source_in(builder, commit, file).is_ok_and(|source| source.uses_jmh())),
                );
            }
            let new_modules =
                files.iter().filter(|file| is_build_file_of_a_new_module(file, &copied, &files_of_base));
            let edited: Vec<&PathBuf> = copied.iter().copied().chain(deleted).chain(new_modules).collect();
            let edits = Edits::from_directory(&candidate.root, edited.iter().copied())?;
            let with_what = if copied.is_empty() { "" } else { ", with the later benchmarks" };
            let order = Order {
                name: name_of(commit) + with_what,
                commit,
                edits: &edits,
                other_side: Some(candidate),
            };
            match builder.build(&order) {
                Ok(build) => {
                    let names =
                        listed(copied.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy())), 5);
                    notes.extend((!copied.is_empty()).then(|| {
                        Note::new(
                            NoteCode::Build,
                            format!("both sides run the candidate's version of {names}"),
                        )
                    }));
                    let removed = removed_benchmarks(builder, commit, candidate, &edited, &files_of_base)?;
                    return Ok(Self { build, own: None, versions: sharing.versions(), removed, notes });
                }
                Err(Unbuilt::Failed(failure)) if !copied.is_empty() => {
                    builder.reporter.say("  not all of them compile there, so it keeps its own");
                    let is_blamed = |file: &Path| {
                        file.file_name().is_some_and(|name| {
                            failure.errors.iter().any(|line| line.contains(&*name.to_string_lossy()))
                        })
                    };
                    if !sharing.withhold(is_blamed) {
                        sharing.withhold(|_| true);
                    }
                }
                Err(unbuilt) => return Err(unbuilt),
            }
        }
        unreachable!("the attempt that copies nothing ends the loop")
    }

    /// Takes these benchmarks from the commit as it is. One that it does not have is then new.
    pub(super) fn take_own(
        &mut self,
        builder: &Builder<'_>,
        commit: &Commit,
        candidate: &Build,
        benchmarks: BTreeSet<String>,
    ) -> Result<(), Unbuilt> {
        let order =
            Order { name: name_of(commit), commit, edits: &Edits::default(), other_side: Some(candidate) };
        let own = match builder.build(&order) {
            Err(Unbuilt::NoBenchmarks(_)) => Build { modules: Vec::new(), ..self.build.clone() },
            own => own?,
        };
        self.versions.0.extend(benchmarks.iter().map(|name| (name.clone(), BaseRuns::Another)));
        self.own = Some((own, benchmarks));
        Ok(())
    }

    /// Its modules, each with the settings of the candidate's, so that the two have the same cases and lengths.
    pub fn modules(&self, candidate: &Build) -> Vec<Module> {
        let later = candidate.modules();
        let with_later_settings = |build: &Build| -> Vec<Module> {
            let counterpart = |module: &Module| {
                later
                    .iter()
                    .find(|other| later.len() == 1 || candidate.place_of(other) == build.place_of(module))
            };
            let modules = build.modules().into_iter();
            modules
                .map(|module| Module {
                    settings: counterpart(&module).unwrap_or(&module).settings.clone(),
                    ..module
                })
                .collect()
        };
        let mut modules = with_later_settings(&self.build);
        if let Some((own, benchmarks)) = &self.own {
            modules.iter_mut().for_each(|module| module.except.extend(benchmarks.iter().cloned()));
            modules.extend(
                with_later_settings(own)
                    .into_iter()
                    .map(|module| Module { only: Some(benchmarks.clone()), ..module }),
            );
        }
        modules
    }
}

fn source_in(builder: &Builder<'_>, commit: &Commit, file: &Path) -> Result<Source> {
    Ok(Source { path: file.to_owned(), text: builder.repository.text_of(commit, file)? })
}

/// Whether a file lies at the top of a directory that the base lacks altogether, and that copied benchmarks lie in.
fn is_build_file_of_a_new_module(
    file: &Path,
    copied: &BTreeSet<&PathBuf>,
    files_of_base: &BTreeSet<PathBuf>,
) -> bool {
    let Some(directory) = file.parent().filter(|_| !is_source(file)) else { return false };
    let first_within = files_of_base.range(directory.to_owned()..).next();
    copied.iter().any(|copy| copy.starts_with(directory))
        && !first_within.is_some_and(|other| other.starts_with(directory))
}

/// The benchmarks that the `edited` files have only in the base. Where as many have come as have gone, they were renamed.
fn removed_benchmarks(
    builder: &Builder<'_>,
    commit: &Commit,
    candidate: &Build,
    edited: &[&PathBuf],
    files_of_base: &BTreeSet<PathBuf>,
) -> Result<BTreeSet<String>> {
    let names = |source: Source| -> Vec<String> {
        source
            .benchmarks()
            .into_iter()
            .map(|method| source.qualified(&format!("{}.{method}", source.stem())))
            .collect()
    };
    let (mut before, mut after) = (BTreeSet::new(), BTreeSet::new());
    for file in edited.iter().filter(|file| is_source(file)) {
        if files_of_base.contains(*file) {
            before.extend(names(source_in(builder, commit, file)?));
        }
        after.extend(names(Source::read(&candidate.root, file)));
    }
    Ok(if after.len() < before.len() { &before - &after } else { BTreeSet::new() })
}
