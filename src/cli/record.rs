//! `record`, which adds a run to a history. It prints the new file's path, for a script to commit.

use super::{Exit, output};
use crate::error::Result;
use crate::git::Repository;
use crate::history::{Moment, Recording};
use crate::report::printable;
use clap::Args;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const HELP: &str = "\
Examples:
  jmhstat record jmh-result.json --to results/
  jmhstat record jmh-result.json jmh.log --to results/
  jmhstat record old.json --to results/ --date 2026-01-26 --commit v2.3";

/// Where GitHub Actions, GitLab and Jenkins name the commit, for a job that has no checkout.
const COMMIT_VARIABLES: [&str; 3] = ["GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"];

#[derive(Args)]
#[command(after_help = HELP)]
pub(super) struct Record {
    /// One run's results in any format: files, a directory, a run folder, or `-` for stdin
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,
    /// The history's directory, which is created if need be
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// The commit that was measured [default: HEAD of the repository in the working directory]
    #[arg(long, value_name = "COMMIT")]
    commit: Option<String>,
    /// When it was measured, such as 2026-01-26 or 2026-01-26T03:15:00Z [default: now]
    #[arg(long, value_name = "WHEN")]
    date: Option<Moment>,
    /// Of a run folder, record only this variant [default: all]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

impl Record {
    pub fn execute(self) -> Result<Exit> {
        let mut recording = Recording::default();
        for path in &self.results {
            if path == Path::new("-") {
                recording.add_stream("stdin", &mut io::stdin())?;
            } else {
                recording.add_path(path, self.variant.as_deref())?;
            }
        }
        let commit = commit(self.commit);
        let path = recording.save(&self.to, self.date.unwrap_or_else(Moment::now), commit.as_deref())?;

        let no_commit = "no commit is known, so the history cannot say which commits to search; use --commit";
        let notes = recording.notes();
        for note in notes.iter().map(|note| note.message()).chain(commit.is_none().then_some(no_commit)) {
            let _ = writeln!(io::stderr(), "note: {}", printable(note));
        }
        output::print(|out| writeln!(out, "{}", path.display()))?;
        Ok(Exit::Success)
    }
}

/// The hash of the commit that the user `named`, or else of the one that is checked out. A name that the
/// repository does not know is passed on, since it may be a hash from elsewhere.
fn commit(named: Option<String>) -> Option<String> {
    let found = Repository::around(Path::new("."))
        .and_then(|repository| repository.commit(named.as_deref().unwrap_or("HEAD")));
    let mut from_ci = COMMIT_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
    found.ok().map(|commit| commit.hash).or(named).or_else(|| from_ci.find(|hash| !hash.is_empty()))
}
