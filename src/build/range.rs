//! The two sides that `run --git` compares.

use super::builder::Builder;
use super::detect::is_build_output;
use crate::error::Result;
use crate::git::{Commit, Range, WorkingTree};
use crate::group::OrderedSet;
use crate::jvm::{ClassPath, Module, Side};
use crate::model::words::{counted, listed};
use crate::model::{Note, NoteCode};
use std::path::PathBuf;

const WORKING_TREE: &str = "working-tree";

/// A longer name, such as a full hash, makes a poor heading for a column.
const LONGEST_LABEL: usize = 32;

pub(crate) struct BuiltRange {
    /// The base, and then the candidate.
    pub sides: Vec<Side>,
    /// The files that differ between the sides, relative to the top of the repository.
    pub changed_files: Vec<PathBuf>,
    pub notes: Vec<Note>,
    /// The range in which `bisect` would find the commit, if there is more than one to blame.
    pub range_to_bisect: Option<String>,
}

impl BuiltRange {
    /// Builds both ends of `range`. `outputs` are the files and folders that this command writes,
    /// which do not count as changes to the working tree.
    pub fn build(builder: &Builder<'_>, range: &Range, outputs: &[PathBuf]) -> Result<Self> {
        let repository = &builder.repository;
        let (named_base, new) = (repository.commit(&range.base)?, repository.commit(range.new_or_head())?);
        let base = if range.from_merge_base { repository.merge_base(&named_base, &new)? } else { named_base };

        let outputs: Vec<PathBuf> = outputs.iter().filter_map(|output| output.canonicalize().ok()).collect();
        let tree = WorkingTree { repository, outputs: &outputs, is_build_output };
        let uncommitted = if range.new.is_none() { tree.uncommitted_files()? } else { Vec::new() };

        // The candidate comes first: it is the likelier to be broken, and the user may soon edit it again.
        let new_name = new.describe(range.new_or_head());
        let new_classes = if uncommitted.is_empty() {
            builder.build_commit(&new)?.required(&new_name)?
        } else {
            builder.build_working_tree(&tree, &new)?.required("the working tree")?
        };
        let base_name = base.describe(&range.base);
        let base_classes = builder.build_commit(&base)?.required(&base_name)?;

        let compared = match uncommitted.len() {
            0 => format!("{new_name} is compared with {base_name}"),
            count => {
                format!("{new_name} and {} are compared with {base_name}", counted(count, "uncommitted file"))
            }
        };
        let mut notes = Vec::from_iter(note_if_same_classes(&base_classes, &new_classes)?);
        notes.push(Note::new(NoteCode::Commits, compared));

        let commits = repository.log(&["--max-count=2", &format!("{}..{}", base.hash, new.hash)])?;
        let suspects = commits.len() + usize::from(!uncommitted.is_empty());
        let changed: OrderedSet<PathBuf> =
            repository.changed_files(&base, &new)?.into_iter().chain(uncommitted).collect();
        let ends = [(range.base.as_str(), &base), (range.new.as_deref().unwrap_or(WORKING_TREE), &new)];
        Ok(Self {
            sides: sides(ends, [&base_classes, &new_classes]),
            changed_files: changed.into_iter().collect(),
            notes,
            range_to_bisect: (suspects > 1).then(|| format!("{}..{}", range.base, range.new_or_head())),
        })
    }
}

/// A note if two builds have the same classes, since the user probably expected otherwise.
pub(crate) fn note_if_same_classes(first: &ClassPath, second: &ClassPath) -> Result<Option<Note>> {
    let differing = first.differences(second)?;
    let message = if differing.is_empty() {
        "both sides build to the same classes, so any difference between them is noise".to_owned()
    } else if differing.iter().any(|name| name.ends_with(".class") || name.ends_with(".jar")) {
        return Ok(None);
    } else {
        format!("both sides build to the same classes, and differ only in {}", listed(differing, 3))
    };
    Ok(Some(Note::new(NoteCode::SameClasses, message)))
}

/// The sides for two commits, each of which is given with the user's name for it, and for their builds.
pub(crate) fn sides(ends: [(&str, &Commit); 2], built: [&ClassPath; 2]) -> Vec<Side> {
    let labelled = labels(ends).into_iter().zip(built);
    labelled
        .map(|(label, built)| Side {
            label,
            modules: vec![Module::of_class_path(built.entries.clone())],
            ..Side::default()
        })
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
