//! The two sides that `run --git` compares.

use super::builder::Builder;
use super::folders::{DEFAULT_FOLDER, run_folder};
use super::range::Range;
use super::repository::Commit;
use super::working_tree::WorkingTree;
use crate::error::Result;
use crate::group::OrderedSet;
use crate::model::words::counted;
use crate::model::{Note, NoteCode};
use std::path::{Path, PathBuf};

const WORKING_TREE: &str = "working-tree";

/// A longer name, such as a full hash, makes a poor heading for a column.
const LONGEST_LABEL: usize = 32;

pub(crate) struct Sides {
    /// The base's jar and then the candidate's, each with its label.
    pub jars: Vec<(Option<String>, PathBuf)>,
    /// The files that differ between the sides, relative to the top of the repository.
    pub changed_files: Vec<PathBuf>,
    pub notes: Vec<Note>,
    /// The range in which `bisect` would find the commit, if there is more than one to blame.
    pub range_to_bisect: Option<String>,
}

impl Sides {
    /// Builds both ends of `range`. `outputs` are the files and folders that this command writes,
    /// which do not count as changes to the working tree.
    pub fn build(builder: &Builder<'_>, range: &Range, outputs: &[PathBuf]) -> Result<Self> {
        let repository = &builder.repository;
        let (named_base, new) = (repository.commit(&range.base)?, repository.commit(range.new_or_head())?);
        let base = if range.from_merge_base { repository.merge_base(&named_base, &new)? } else { named_base };

        let outputs: Vec<PathBuf> = outputs.iter().filter_map(|output| output.canonicalize().ok()).collect();
        let tree = WorkingTree { repository, outputs: &outputs };
        let uncommitted = if range.new.is_none() { tree.uncommitted_files()? } else { Vec::new() };

        // The candidate comes first: it is the likelier to be broken, and the user may soon edit it again.
        let new_name = describe(range.new_or_head(), &new);
        let new_jar = if uncommitted.is_empty() {
            builder.build_commit(&new)?.required(&new_name)?
        } else {
            builder.build_working_tree(&tree, &new)?.required("the working tree")?
        };
        let base_name = describe(&range.base, &base);
        let base_jar = builder.build_commit(&base)?.required(&base_name)?;

        let compared = match uncommitted.len() {
            0 => format!("{new_name} is compared with {base_name}"),
            count => {
                format!("{new_name} and {} are compared with {base_name}", counted(count, "uncommitted file"))
            }
        };
        let mut notes = Vec::from_iter(base_jar.note_if_same_classes(&new_jar)?);
        notes.push(Note::new(NoteCode::Commits, compared));

        let commits = repository.log(&["--max-count=2", &format!("{}..{}", base.hash, new.hash)])?;
        let suspects = commits.len() + usize::from(!uncommitted.is_empty());
        let changed: OrderedSet<PathBuf> =
            repository.changed_files(&base, &new)?.into_iter().chain(uncommitted).collect();
        let [base_label, new_label] =
            labels([(&range.base, &base), (range.new.as_deref().unwrap_or(WORKING_TREE), &new)]);
        Ok(Self {
            jars: vec![(Some(base_label), base_jar.path), (Some(new_label), new_jar.path)],
            changed_files: changed.into_iter().collect(),
            notes,
            range_to_bisect: (suspects > 1).then(|| format!("{}..{}", range.base, range.new_or_head())),
        })
    }

    /// The run folder to use where the user names none. `settings` is any text that differs between
    /// measurements that must not share a folder.
    pub fn default_folder(&self, settings: &str) -> Result<PathBuf> {
        run_folder(Path::new(DEFAULT_FOLDER), &self.jars, settings)
    }
}

/// The user's name for a commit, and its hash unless that is the name.
pub(crate) fn describe(name: &str, commit: &Commit) -> String {
    if commit.hash.starts_with(name) {
        commit.short_hash().to_owned()
    } else {
        format!("{name} ({})", commit.short_hash())
    }
}

/// A label for each side, from the user's name for it. Each must be fit to name a file in the run folder.
pub(crate) fn labels(sides: [(&str, &Commit); 2]) -> [String; 2] {
    let [base, new] = sides.map(|(name, commit)| {
        let is_fit = name.len() <= LONGEST_LABEL
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
            && !name.eq_ignore_ascii_case("manifest");
        if is_fit { name.replace('/', "-") } else { commit.short_hash().to_owned() }
    });
    if base.eq_ignore_ascii_case(&new) { ["base", "new"].map(str::to_owned) } else { [base, new] }
}
