//! A temporary copy of a commit's files, in which a build can do as it likes.
//!
//! `git worktree add` would register the copy in the user's repository, where it would stay after
//! a kill. So the files are written through an index of our own. Many builds ask git for a version
//! or a hash, and therefore the copy is a small repository too, which borrows the user's objects
//! and has the user's tags.

use super::repository::{Commit, Repository, output, path_from, records};
use crate::error::{Error, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// How `git ls-tree` starts the line of a submodule.
const SUBMODULE: &[u8] = b"160000 commit ";

/// Dropping this removes the copy.
pub(crate) struct Checkout {
    directory: TempDir,
}

impl Checkout {
    /// A repository whose `HEAD` is `commit`, as yet without any files.
    pub fn empty(repository: &Repository, commit: &Commit) -> Result<Self> {
        let directory = tempfile::Builder::new().prefix("jmhstat-build-").tempdir();
        let checkout = Self { directory: directory.map_err(Error::io(&std::env::temp_dir()))? };
        fs::create_dir(checkout.root()).map_err(Error::io(&checkout.root()))?;
        checkout.borrow_history(repository, commit)?;
        Ok(checkout)
    }

    pub fn of_commit(repository: &Repository, commit: &Commit) -> Result<Self> {
        let checkout = Self::empty(repository, commit)?;
        checkout.write_files(repository, &commit.hash, &checkout.root())?;
        Ok(checkout)
    }

    /// The directory that stands for the top of the working tree.
    pub fn root(&self) -> PathBuf {
        self.directory.path().join("source")
    }

    /// A path outside the sources, which is removed with them.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn borrow_history(&self, repository: &Repository, commit: &Commit) -> Result<()> {
        let copy = Repository::with_root(&self.root());
        let format = repository.text(&["rev-parse", "--show-object-format"])?;
        copy.text(&["init", "--quiet", "--template=", &format!("--object-format={format}")])?;

        let git_directory = self.root().join(".git");
        let objects = repository.root.join(repository.text(&["rev-parse", "--git-path", "objects"])?);
        fs::write(git_directory.join("objects/info/alternates"), format!("{}\n", objects.display()))?;
        let shallow = repository.root.join(repository.text(&["rev-parse", "--git-path", "shallow"])?);
        if shallow.exists() {
            fs::copy(shallow, git_directory.join("shallow"))?;
        }

        let create_tags = ["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"];
        fs::write(self.scratch("tags"), output(&mut repository.git(&create_tags))?)?;
        output(copy.git(&["update-ref", "--stdin"]).stdin(File::open(self.scratch("tags"))?))?;
        copy.text(&["update-ref", "--no-deref", "HEAD", &commit.hash])?;
        copy.text(&["read-tree", "HEAD"]).map(drop)
    }

    /// Writes the files of a commit and of its submodules. It is the user's repository that writes
    /// them, so that its filters and line endings apply.
    fn write_files(&self, repository: &Repository, hash: &str, target: &Path) -> Result<()> {
        let index = tempfile::tempdir_in(self.directory.path())?;
        let mut git = repository.git(&[
            "read-tree",
            "--reset",
            "-u",
            "--no-sparse-checkout",
            "--no-recurse-submodules",
            hash,
        ]);
        git.env("GIT_DIR", repository.text(&["rev-parse", "--absolute-git-dir"])?).current_dir(target);
        output(git.env("GIT_WORK_TREE", target).env("GIT_INDEX_FILE", index.path().join("index")))?;

        for (path, hash) in submodules(repository, hash)? {
            let submodule = Repository::with_root(&repository.root.join(&path));
            // A submodule that the user has not checked out stays empty here too.
            if submodule.root.join(".git").exists() {
                self.write_files(&submodule, &hash, &target.join(&path)).map_err(|cause| {
                    Error::usage(format!("the submodule may need a `git fetch`: {cause}"))
                        .in_file(path.display())
                })?;
            }
        }
        Ok(())
    }
}

/// The path and the commit of each submodule in the commit `hash`.
fn submodules(repository: &Repository, hash: &str) -> Result<Vec<(PathBuf, String)>> {
    let listing = output(&mut repository.git(&["ls-tree", "-r", "-z", hash]))?;
    Ok(records(&listing).filter_map(parse_submodule).collect())
}

fn parse_submodule(record: &[u8]) -> Option<(PathBuf, String)> {
    let mut fields = record.strip_prefix(SUBMODULE)?.splitn(2, |&byte| byte == b'\t');
    let hash = String::from_utf8_lossy(fields.next()?).into_owned();
    Some((path_from(fields.next()?), hash))
}
