//! A copy of a commit's files, in which a build can do as it likes.
//!
//! `git worktree add` would register the copy in the user's repository, where it would stay after
//! a kill. So the files are written through an index of our own. Many builds ask git for a version
//! or a hash, and therefore the copy is a small repository too, which borrows the user's objects
//! and has the user's branches and tags.

use super::repository::{Commit, Repository, output, path_from, records};
use crate::error::{Error, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// How `git ls-tree` starts the line of a submodule.
const SUBMODULE: &[u8] = b"160000 commit ";

/// Makes `root` a repository whose `HEAD` is `commit`, with all its files.
pub(crate) fn check_out(repository: &Repository, commit: &Commit, root: &Path) -> Result<()> {
    // A partial clone fetches the commit's trees now, and the copy can borrow only what has been fetched.
    write_files(repository, &commit.hash, root)?;
    borrow_history(repository, commit, root)
}

fn borrow_history(repository: &Repository, commit: &Commit, root: &Path) -> Result<()> {
    let copy = Repository::with_root(root);
    let format = repository.text(&["rev-parse", "--show-object-format"])?;
    copy.text(&["init", "--quiet", "--template=", &format!("--object-format={format}")])?;

    let git_directory = root.join(".git");
    let objects = repository.root.join(repository.text(&["rev-parse", "--git-path", "objects"])?);
    fs::write(git_directory.join("objects/info/alternates"), format!("{}\n", objects.display()))?;
    let shallow = repository.root.join(repository.text(&["rev-parse", "--git-path", "shallow"])?);
    if shallow.exists() {
        fs::copy(shallow, git_directory.join("shallow"))?;
    }

    copy.text(&["update-ref", "--no-deref", "HEAD", &commit.hash])?;
    let create_refs = [
        "for-each-ref",
        "--format=create %(refname) %(objectname)",
        "refs/tags",
        "refs/heads",
        "refs/remotes",
    ];
    let commands = git_directory.join("refs-to-create");
    fs::write(&commands, output(&mut repository.git(&create_refs))?)?;
    output(copy.git(&["update-ref", "--stdin"]).stdin(File::open(commands)?))?;
    copy.text(&["read-tree", "HEAD"]).map(drop)
}

/// Writes the files of a commit and of its submodules. It is the user's repository that writes
/// them, so that its filters and line endings apply.
pub(super) fn write_files(repository: &Repository, hash: &str, target: &Path) -> Result<()> {
    fs::create_dir_all(target).map_err(Error::io(target))?;
    let index = tempfile::tempdir()?;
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
            write_files(&submodule, &hash, &target.join(&path)).map_err(|cause| {
                Error::usage(format!("the submodule may need a `git fetch`: {cause}")).in_file(path.display())
            })?;
        }
    }
    Ok(())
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
