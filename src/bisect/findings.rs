//! What a bisection found: the data that each format of its report renders.

use super::search::Outcome;
use crate::compare::Comparison;
use crate::git::Commit;
use crate::model::Note;

/// How a bisection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Conclusion {
    /// There is at least one culprit.
    Found,
    /// No benchmark is worse at the bad end.
    NoRegression,
    /// No benchmark is known to be worse, but the comparison of the ends did not pass either.
    NoVerdict,
}

/// The commit, or the few commits, at which one metric of one case got worse.
#[derive(Debug)]
pub(crate) struct Culprit {
    /// The suspects, the oldest first. There is one where the search ended on a single commit.
    pub commits: Vec<Commit>,
    /// The last good commit before them.
    pub parent: Commit,
    /// The merge through which they came, if they were made on a branch.
    pub merge: Option<Commit>,
    /// The row that compares the last suspect with the parent. If the search was stopped before
    /// that, it is the row of the two ends. Its overhead is by the search's own test.
    pub row: Comparison,
    /// Whether the last suspect was found to be worse than the parent.
    pub is_confirmed: bool,
}

impl Culprit {
    /// The first commit that is known to be bad.
    pub fn last_suspect(&self) -> &Commit {
        self.commits.last().unwrap_or(&self.parent)
    }
}

#[derive(Debug)]
pub(crate) struct Bisection {
    pub conclusion: Conclusion,
    pub good: Commit,
    pub bad: Commit,
    pub culprits: Vec<Culprit>,
    /// Each commit that was tried, in the order of history. Those of merged branches come last.
    pub tested: Vec<(Commit, Outcome)>,
    /// Whether it was interrupted, or met the time limit.
    pub is_unfinished: bool,
    /// The run folder in which the two ends were compared, unless there was no need to.
    pub folder_of_the_ends: Option<std::path::PathBuf>,
    pub notes: Vec<Note>,
}
