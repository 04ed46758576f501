//! Builds and measures real commits for the searches.
//!
//! The two ends are compared in one run folder, just as `run --git` compares them. Every other
//! comparison has a small run folder of its own, for one case in one pair of commits. Further rounds
//! of the two ends go into such a folder too, so that the verdicts from which a bisection started
//! are the same when it resumes.

use super::findings::Culprit;
use super::target::Target;
use super::trials::Halt;
use crate::build::{self, Builder, Built};
use crate::compare::{Comparison, Report, Verdict};
use crate::error::{ErrorKind, Result};
use crate::folder::{Destination, RunFolder};
use crate::git::{Commit, Repository};
use crate::group::OrderedMap;
use crate::jvm::{ClassPath, Side};
use crate::measure::explain::explain;
use crate::measure::{Experiment, Progress, Request};
use crate::model::{Identity, Note, NoteCode};
use crate::policy::Config;
use crate::process::Stop;
use std::path::PathBuf;

/// How a bisection measures.
pub(crate) struct Setup {
    /// What to measure, apart from the sides.
    pub request: Request,
    /// Gives the sides of two builds the JDKs that the user chose.
    pub vary: Box<dyn Fn(Vec<Side>) -> Result<Vec<Side>>>,
    pub config: Config,
    /// The folder that holds the run folders.
    pub out: PathBuf,
    /// Whether to profile each culprit, and name the methods responsible.
    pub explains: bool,
}

/// The comparison of the two ends.
pub(super) struct Ends {
    commits: [Commit; 2],
    request: Request,
    pub folder: RunFolder,
}

/// One case in two commits, the earlier one first.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pair {
    commits: [Commit; 2],
    case: Identity,
}

impl Pair {
    fn new(from: &Commit, to: &Commit, case: &Identity) -> Self {
        Self { commits: [from.clone(), to.clone()], case: case.clone() }
    }
}

pub(crate) struct Workbench<'s> {
    builder: Builder<'s>,
    setup: Setup,
    stop: &'s Stop,
    pub(super) progress: &'s dyn Progress,
    /// The class path of each commit that was built, or `None` if it does not build.
    builds: OrderedMap<Commit, Option<ClassPath>>,
    pub(super) ends: Option<Ends>,
    folders: OrderedMap<Pair, PathBuf>,
    /// The comparison that was measured last. Opening one takes a few seconds.
    open: Option<(Pair, Experiment<'s>)>,
    pub(super) notes: Vec<Note>,
}

impl<'s> Workbench<'s> {
    pub fn new(builder: Builder<'s>, setup: Setup, stop: &'s Stop, progress: &'s dyn Progress) -> Self {
        let (builds, folders) = Default::default();
        Self { builder, setup, stop, progress, builds, ends: None, folders, open: None, notes: Vec::new() }
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.builder.repository
    }

    /// The most rounds for one pair of commits, which is the limit that the ends had.
    pub(super) fn most_rounds(&self) -> usize {
        self.ends.as_ref().map_or(0, |ends| ends.folder.manifest.stopping.max_forks)
    }

    /// Builds one of the two ends, which the user calls `name`.
    pub(super) fn build_end(&mut self, name: &str, commit: &Commit) -> Result<ClassPath> {
        let built = self.builder.build_commit(commit)?.required(&commit.describe(name))?;
        self.builds.insert(commit.clone(), Some(built.clone()));
        Ok(built)
    }

    /// The class path of a commit, or `None` if it does not build.
    pub(super) fn build(&mut self, commit: &Commit) -> std::result::Result<Option<ClassPath>, Halt> {
        if let Some(known) = self.builds.get(commit) {
            return Ok(known.clone());
        }
        self.halt_if_due()?;
        let built = match self.builder.build_commit(commit)? {
            Built::Done(built) => Some(built),
            Built::Stopped => return Err(Halt::Stopped),
            Built::Failed(failure) => {
                self.step_over(commit, &failure.problem);
                None
            }
        };
        self.builds.insert(commit.clone(), built.clone());
        Ok(built)
    }

    /// Measures every benchmark in the two ends, each of which is given with the user's name for it.
    pub(super) fn compare_ends(&mut self, ends: [(&str, &Commit); 2]) -> Result<Report> {
        let commits = ends.map(|(_, commit)| commit.clone());
        let request = self.request_for(ends)?;
        let mut experiment = self.open_experiment(&request, self.setup.config.clone())?;
        experiment.run_to_verdicts()?;
        self.ends.insert(Ends { commits, request, folder: experiment.folder().clone() }).folder.report()
    }

    /// The logarithm of how much worse `to` is than `from` in their round number `index`, which is
    /// measured unless it has been. `None` means that the benchmark does not run in both.
    pub(super) fn round(
        &mut self,
        [from, to]: [&Commit; 2],
        target: &Target,
        index: usize,
    ) -> std::result::Result<Option<f64>, Halt> {
        self.halt_if_due()?;
        let earlier =
            self.row_of_the_ends([from, to], target)?.map_or_else(Vec::new, |row| target.rounds(&row));
        let Some(index) = index.checked_sub(earlier.len()) else { return Ok(Some(earlier[index])) };

        let row = match self.measure(Pair::new(from, to, &target.subject.id), target, index + 1) {
            // Ctrl-C also ends a JVM that is only being asked a question.
            Err(_) if self.stop.is_interrupted() => return Err(Halt::Stopped),
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::NotJmh => None,
            row => row?,
        };
        let rounds = row.as_ref().map_or_else(Vec::new, |row| target.rounds(row));
        if rounds.len() <= index {
            let has_failed = row.is_some_and(|row| row.verdict() == Verdict::Failed);
            let problem = if has_failed { "threw or died" } else { "gave no result" };
            self.step_over(to, &format!("{} {problem} in it or in {}", target.subject.id, from.short_hash()));
        }
        Ok(rounds.get(index).copied())
    }

    /// Measures a pair until it has `rounds` rounds, and returns the target's row if it has one.
    fn measure(
        &mut self,
        pair: Pair,
        target: &Target,
        rounds: usize,
    ) -> std::result::Result<Option<Comparison>, Halt> {
        let [from, to] = pair.commits.each_ref().map(|commit| commit.short_hash().to_owned());
        let progress = self.progress;
        let experiment = self.experiment(pair)?;
        let Some(case) = experiment.case_of(&target.subject.id) else { return Ok(None) };
        while experiment.rounds(case).is_some_and(|done| done < rounds) {
            progress.say(&format!("  round {rounds} of {to} against {from}"));
            if !experiment.add_round(case)? {
                return Err(Halt::Stopped);
            }
        }
        Ok(target.row_in(experiment.judge(case)?))
    }

    /// The target's row in a comparison that has been made. Nothing is measured for it.
    pub(super) fn saved_row(&self, [from, to]: [&Commit; 2], target: &Target) -> Result<Option<Comparison>> {
        if let Some(row) = self.row_of_the_ends([from, to], target)? {
            return Ok(Some(row));
        }
        match self.folders.get(&Pair::new(from, to, &target.subject.id)) {
            Some(folder) => Ok(target.row_in(RunFolder::open(folder)?.report()?)),
            None => Ok(None),
        }
    }

    fn row_of_the_ends(&self, commits: [&Commit; 2], target: &Target) -> Result<Option<Comparison>> {
        match &self.ends {
            Some(ends) if ends.commits.each_ref() == commits => Ok(target.row_in(ends.folder.report()?)),
            _ => Ok(None),
        }
    }

    /// Profiles each confirmed culprit against its parent, if the user wants that.
    pub(super) fn explain(&mut self, culprits: &mut [Culprit]) -> Result<()> {
        self.open = None;
        for culprit in culprits.iter_mut().filter(|culprit| culprit.is_confirmed) {
            if self.setup.explains && !self.stop.is_due() {
                self.explain_one(culprit)?;
            }
        }
        Ok(())
    }

    fn explain_one(&mut self, culprit: &mut Culprit) -> Result<()> {
        let pair = Pair::new(&culprit.parent, culprit.last_suspect(), &culprit.row.subject.id);
        let changed_files = self.repository().changed_files(&culprit.parent, culprit.last_suspect())?;
        // The profiles go into the folder that the row came from.
        let mut experiment = match self.ends.as_ref().filter(|ends| ends.commits == pair.commits) {
            Some(ends) => self.reopen(ends)?,
            None => self.open_pair(&pair)?,
        };
        let baseline = experiment.folder().manifest.baseline.clone();
        explain(&mut experiment, &baseline, vec![&mut culprit.row], Some(&changed_files));
        let trouble = culprit.row.notes.iter().filter(|note| note.kind() == NoteCode::NoProfile);
        self.notes.extend(trouble.map(|note| note.about(&pair.case)));
        Ok(())
    }

    /// Opening a folder marks it as unfinished. With nothing left to measure, running it only undoes that.
    fn reopen(&self, ends: &Ends) -> Result<Experiment<'s>> {
        let mut experiment = self.open_experiment(&ends.request, self.setup.config.clone())?;
        experiment.run_to_verdicts()?;
        Ok(experiment)
    }

    fn experiment(&mut self, pair: Pair) -> Result<&mut Experiment<'s>> {
        let still_open = self.open.take().filter(|(open, _)| *open == pair);
        let experiment = match still_open {
            Some((_, experiment)) => experiment,
            None => self.open_pair(&pair)?,
        };
        self.folders.insert(pair.clone(), experiment.folder().path.clone());
        Ok(&mut self.open.insert((pair, experiment)).1)
    }

    fn open_pair(&self, pair: &Pair) -> Result<Experiment<'s>> {
        let request = Request {
            only: Some(vec![pair.case.clone()]),
            max_forks: None,
            ..self.request_for(pair.commits.each_ref().map(|commit| (commit.short_hash(), commit)))?
        };
        // A budget may name one of the two ends, and the search has no use for it.
        self.open_experiment(&request, Config { budget: None, ..self.setup.config.clone() })
    }

    fn open_experiment(&self, request: &Request, config: Config) -> Result<Experiment<'s>> {
        let destination = Destination::Within(self.setup.out.clone());
        Experiment::open(request, config, &[], &destination, self.stop, self.progress)
    }

    /// The request for two commits that have been built, each with the user's name for it.
    fn request_for(&self, ends: [(&str, &Commit); 2]) -> Result<Request> {
        let built =
            ends.map(|(_, commit)| self.builds[commit].as_ref().expect("only built commits are measured"));
        Ok(Request { sides: (self.setup.vary)(build::sides(ends, built))?, ..self.setup.request.clone() })
    }

    fn step_over(&mut self, commit: &Commit, problem: &str) {
        let message = format!("{} was stepped over: {problem}", commit.short_hash());
        self.progress.say(&message);
        self.notes.push(Note::new(NoteCode::SteppedOver, message));
    }

    fn halt_if_due(&self) -> std::result::Result<(), Halt> {
        if self.stop.is_due() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
