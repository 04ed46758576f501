//! The two sides that `run --git` compares.

use super::builder::{Builder, Order, name_of};
use super::built::Build;
use super::counterpart::Counterpart;
use super::detect::is_build_output;
use crate::error::{Error, Result};
use crate::folder::{BenchmarkVersions, RunFolder};
use crate::git::{Commit, Edits, Range, WorkingTree};
use crate::group::OrderedSet;
use crate::jvm::{EditedFiles, Module, Side};
use crate::model::words::command_line;
use crate::model::words::{counted, listed};
use crate::model::{Note, NoteCode};
use std::collections::BTreeSet;
use std::path::PathBuf;

const WORKING_TREE: &str = "working-tree";

/// A longer name, such as a full hash, makes a poor heading for a column.
const LONGEST_LABEL: usize = 32;

pub(crate) struct BuiltRange<'b> {
    builder: Builder<'b>,
    /// The base's name and commit, and then the candidate's.
    ends: [(String, Commit); 2],
    base: Counterpart,
    candidate: Build,
    /// The same on every machine that compares the same commits with the same uncommitted files.
    pub sources: String,
    /// The files that differ between the sides, relative to the top of the repository.
    pub changed_files: Vec<PathBuf>,
    pub notes: Vec<Note>,
    /// The range in which `bisect` would find the commit, if there is more than one to blame.
    pub range_to_bisect: Option<String>,
}

impl<'b> BuiltRange<'b> {
    /// Builds both ends of `range`. `outputs` are the files and folders that this command writes,
    /// which do not count as changes to the working tree.
    pub fn build(builder: Builder<'b>, range: &Range, outputs: &[PathBuf]) -> Result<Self> {
        let repository = &builder.repository;
        let (named_base, new) = (repository.commit(&range.base)?, repository.commit(range.new_or_head())?);
        let old = if range.from_merge_base {
            repository.merge_base(&named_base, &new)?
        } else {
            named_base.clone()
        };

        let outputs: Vec<PathBuf> = outputs.iter().filter_map(|output| output.canonicalize().ok()).collect();
        let tree = WorkingTree {
            repository,
            outputs: &outputs,
            is_output: |root, file| is_build_output(root, file) || RunFolder::is_around(root, file),
        };
        let edits = if range.new.is_none() { tree.edits()? } else { Edits::default() };
        let uncommitted: Vec<PathBuf> = edits.files().cloned().collect();
        if old == new && uncommitted.is_empty() {
            return Err(nothing_to_compare(range, named_base != new));
        }
        let changed: OrderedSet<PathBuf> =
            repository.changed_files(&old, &new)?.into_iter().chain(uncommitted.clone()).collect();
        let changed_files = Vec::from_iter(changed);

        // The candidate comes first: it is the likelier to be broken, and its benchmarks are those that both run.
        let (old_name, new_name) = (old.describe(&range.base), new.describe(range.new_or_head()));
        let (building, built, compared) = match uncommitted.len() {
            0 => (name_of(&new), new_name.as_str(), format!("{new_name} is")),
            count => (
                "the working tree".to_owned(),
                "the working tree",
                format!("{new_name} and {} are", counted(count, "uncommitted file")),
            ),
        };
        let order = Order { name: building, commit: &new, edits: &edits, other_side: None };
        let candidate = builder.build(&order).map_err(|unbuilt| unbuilt.into_error(built))?;
        let base = Counterpart::build(&builder, &old, &candidate, &changed_files)
            .map_err(|unbuilt| unbuilt.into_error(&old_name))?;

        let mut notes = candidate.differences_from(&base.build)?;
        notes.push(Note::new(NoteCode::Commits, format!("{compared} compared with {old_name}")));
        notes.extend(candidate.notes().chain(base.notes.clone()));
        let commits = repository.log(&["--max-count=2", &format!("{}..{}", old.hash, new.hash)])?;
        let suspects = commits.len() + usize::from(!uncommitted.is_empty());
        Ok(Self {
            sources: format!("{} {} {}", old.hash, new.hash, edits.digest()),
            ends: [(range.base.clone(), old), (range.new.clone().unwrap_or(WORKING_TREE.to_owned()), new)],
            range_to_bisect: (suspects > 1).then(|| format!("{}..{}", range.base, range.new_or_head())),
            builder,
            base,
            candidate,
            changed_files,
            notes,
        })
    }

    /// The base, and then the candidate.
    pub fn sides(&self) -> Vec<Side> {
        let ends = self.ends.each_ref().map(|(name, commit)| (name.as_str(), commit));
        sides(ends, [self.base.modules(&self.candidate), self.candidate.modules()])
    }

    pub fn edited(&self) -> EditedFiles {
        self.candidate.edited(&self.changed_files)
    }

    pub fn versions(&self) -> BenchmarkVersions {
        self.base.versions.clone()
    }

    /// Lets the base run its own version of the copied benchmarks that `crash` there, and of those that the
    /// candidate has removed, so that they are reported as missing.
    pub fn settle_benchmarks(&mut self, crash: BTreeSet<String>) -> Result<()> {
        if !crash.is_empty() {
            let message = format!(
                "the base runs its own version, if it has one, since the candidate's crashes there: {}",
                listed(&crash, 5)
            );
            self.notes.push(Note::new(NoteCode::Build, message));
        }
        let (name, commit) = &self.ends[0];
        match &crash | &self.base.removed {
            none if none.is_empty() => Ok(()),
            own => self
                .base
                .take_own(&self.builder, commit, &self.candidate, own)
                .map_err(|unbuilt| unbuilt.into_error(&commit.describe(name))),
        }
    }
}

/// The error for a range whose two ends are one commit. `is_behind` where the named base is a later one.
fn nothing_to_compare(range: &Range, is_behind: bool) -> Error {
    let (base, new) = (&range.base, range.new_or_head());
    let run = |range: String| command_line(["jmhstat", "run", "--git", &range]);
    Error::usage(if is_behind {
        format!(
            "{new} has nothing that {base} lacks, so it would be compared with itself. To measure what {base} has gained, use `{}`",
            run(format!("{new}..{base}"))
        )
    } else {
        format!(
            "{base} is the commit that would be compared with it, and nothing is changed. Edit a file or check out your branch. \
             To measure what that commit did, use `{}`",
            run(format!("{base}~1..{base}"))
        )
    })
}

/// The sides for two commits, each of which is given with the user's name for it, and for their modules.
pub(crate) fn sides(ends: [(&str, &Commit); 2], modules: [Vec<Module>; 2]) -> Vec<Side> {
    labels(ends)
        .into_iter()
        .zip(modules)
        .map(|(label, modules)| Side { label, modules, ..Side::default() })
        .collect()
}

/// A label for each side, from the user's name for it. Each must be fit to name a file in the run folder.
fn labels(sides: [(&str, &Commit); 2]) -> [String; 2] {
    let [base, new] = sides.map(|(name, commit)| {
        let is_fit = name.len() <= LONGEST_LABEL
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
            && !name.eq_ignore_ascii_case("manifest");
        if is_fit { name.replace('/', "-") } else { commit.short_hash().to_owned() }
    });
    if base.eq_ignore_ascii_case(&new) { ["base", "new"].map(str::to_owned) } else { [base, new] }
}
