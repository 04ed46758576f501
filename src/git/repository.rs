//! Questions to the user's repository, answered by the user's own `git`.
//!
//! Nothing here writes to the repository. That rules out `git diff` on the working tree, which
//! refreshes the index as a side effect.

use crate::error::{Error, ErrorKind, Result};
use crate::model::words::command_line;
use crate::process;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Git sets these for its hooks. They would point every git that we start, in whatever directory,
/// at the user's repository and index.
pub(crate) const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// Settings under which reading a repository could write to it, or start a process that stays.
const SETTINGS: [&str; 3] = ["core.fsmonitor=false", "core.splitIndex=false", "core.hooksPath=/dev/null"];

/// How many digits of a hash are shown to people.
const SHORT_HASH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    pub author: String,
    /// The author's date, such as 2026-01-26.
    pub date: String,
    pub subject: String,
}

impl Commit {
    /// The format of `git log` that [`Self::parse`] reads.
    const FORMAT: &str = "--format=%H%n%P%n%an%n%as%n%s";

    fn parse(record: &str) -> Option<Self> {
        let mut fields = record.split('\n').map(str::to_owned);
        Some(Self {
            hash: fields.next()?,
            parents: fields.next()?.split_whitespace().map(str::to_owned).collect(),
            author: fields.next()?,
            date: fields.next()?,
            subject: fields.next()?,
        })
    }

    /// The user's `name` for it, and its hash unless that is the name.
    pub fn describe(&self, name: &str) -> String {
        if self.hash.starts_with(name) {
            self.short_hash().to_owned()
        } else {
            format!("{name} ({})", self.short_hash())
        }
    }

    pub fn short_hash(&self) -> &str {
        self.hash.get(..SHORT_HASH).unwrap_or(&self.hash)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    /// The top of the working tree.
    pub(super) root: PathBuf,
    /// The directory in which jmhstat was started, relative to the root.
    pub start: PathBuf,
}

impl Repository {
    /// The repository that `directory` belongs to.
    pub fn around(directory: &Path) -> Result<Self> {
        let here = Self::with_root(directory);
        let root = here.text(&["rev-parse", "--show-toplevel"]).map_err(|cause| {
            Error::usage(format!("commits can be built only inside a git repository: {cause}"))
        })?;
        Ok(Self { root: root.into(), start: here.text(&["rev-parse", "--show-prefix"])?.into() })
    }

    /// The name of its directory, after which Gradle and sbt name a project that has no other.
    pub fn name(&self) -> &std::ffi::OsStr {
        self.root.file_name().unwrap_or("project".as_ref())
    }

    pub(super) fn with_root(root: &Path) -> Self {
        Self { root: root.to_owned(), start: PathBuf::new() }
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).stdin(Stdio::null()).arg("--no-optional-locks");
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        for variable in LOCATION_VARIABLES {
            git.env_remove(variable);
        }
        git
    }

    /// What a git command prints, without the final line break.
    pub(super) fn text(&self, arguments: &[&str]) -> Result<String> {
        let printed = output(&mut self.git(arguments))?;
        Ok(String::from_utf8_lossy(&printed).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// The paths that a git command prints under `-z`.
    pub(super) fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(records(&output(&mut self.git(arguments))?).map(path_from).collect())
    }

    /// The commits that `git log` lists for `arguments`.
    pub fn log(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        let options = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", Commit::FORMAT];
        let text = self.text(&[&options, arguments, &["--"]].concat())?;
        Ok(text.split('\0').filter_map(Commit::parse).collect())
    }

    /// The commit that the user calls `name`. A branch that was never checked out, as is usual in
    /// CI, is found under the remote's name.
    pub fn commit(&self, name: &str) -> Result<Commit> {
        for spelling in [name.to_owned(), format!("{}/{name}", self.remote())] {
            let revision = format!("{spelling}^{{commit}}");
            if let Ok(hash) = self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision])
                && let Some(commit) = self.log(&["--max-count=1", &hash])?.pop()
            {
                return Ok(commit);
            }
        }
        Err(self.missing_history(&format!("the repository has no branch, tag or commit named {name:?}")))
    }

    /// The latest commit that both commits descend from.
    pub fn merge_base(&self, first: &Commit, second: &Commit) -> Result<Commit> {
        match self.text(&["merge-base", &first.hash, &second.hash]) {
            Ok(hash) => self.commit(&hash),
            Err(_) => Err(self.missing_history(&format!(
                "the commits {} and {} have no common ancestor",
                first.short_hash(),
                second.short_hash()
            ))),
        }
    }

    /// The files that differ between two commits, relative to the root.
    pub fn changed_files(&self, from: &Commit, to: &Commit) -> Result<Vec<PathBuf>> {
        self.paths(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", &from.hash, &to.hash])
    }

    /// The files of a commit, relative to the root.
    pub fn files(&self, commit: &Commit) -> Result<BTreeSet<PathBuf>> {
        Ok(BTreeSet::from_iter(self.paths(&["ls-tree", "-r", "-z", "--name-only", &commit.hash])?))
    }

    /// The text that a file has in a commit.
    pub fn text_of(&self, commit: &Commit, file: &Path) -> Result<String> {
        self.text(&[
            "cat-file",
            "blob",
            &format!("{}:{}", commit.hash, file.to_string_lossy().replace('\\', "/")),
        ])
    }

    /// The remote that history would be fetched from.
    fn remote(&self) -> String {
        let remotes = self.text(&["remote"]).unwrap_or_default();
        let usual = remotes.lines().find(|remote| *remote == "origin");
        usual.or(remotes.lines().next()).unwrap_or("origin").to_owned()
    }

    /// An error for `problem`, with the cure if the cause may be a shallow clone.
    fn missing_history(&self, problem: &str) -> Error {
        if !self.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true") {
            return Error::usage(problem);
        }
        // A shallow clone usually follows one branch, so the others have to be asked for too.
        let remote = self.remote();
        let branches = format!("+refs/heads/*:refs/remotes/{remote}/*");
        let cure = command_line(["git", "fetch", "--unshallow", "--tags", &remote, &branches]);
        Error::usage(format!(
            "{problem}. This is a shallow clone, which lacks most of the history. Fetch the rest with:\n  {cure}"
        ))
    }
}

/// Runs a git command, and returns what it printed.
pub(super) fn output(git: &mut Command) -> Result<Vec<u8>> {
    let done = process::output(git, "install git")?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    Err(Error::new(ErrorKind::Io, format!("git failed ({}): {}", done.status, done.stderr.trim())))
}

/// The records of git's output under `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

#[cfg(unix)]
pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
