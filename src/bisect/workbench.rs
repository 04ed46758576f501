//! Builds and measures real commits for the searches.
//!
//! The two ends are compared in one run folder, just as `run --git` compares them. Every other
//! comparison has a small run folder of its own, for one case in one pair of commits. Further rounds
//! of the two ends go into such a folder too, so that the verdicts from which a bisection started
//! are the same when it resumes.

use super::findings::Culprit;
use super::target::Target;
use super::trials::Halt;
use crate::build::{self, Build, Builder, Counterpart, Unbuilt};
use crate::compare::{Comparison, Report, Verdict};
use crate::error::{ErrorKind, Result};
use crate::folder::{BaseRuns, BenchmarkVersions, Destination, RunFolder};
use crate::git::{Commit, Repository};
use crate::group::{OrderedMap, group_by};
use crate::jvm::Side;
use crate::measure::explain::{explain, wanted};
use crate::measure::{Experiment, Lengths, Progress, Request};
use crate::model::{Identity, Note, NoteCode};
use crate::policy::Config;
use crate::process::Stop;
use std::path::PathBuf;

/// The folder, beside the run folders, that keeps what probes have shown of pairs of commits.
const PROBES: &str = "probes";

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
    /// Whether to profile every row of a culprit, and not only the worst ones.
    pub explains_all: bool,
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
    lengths: Lengths,
}

impl Pair {
    fn new(from: &Commit, to: &Commit, target: &Target) -> Self {
        Self { commits: [from.clone(), to.clone()], case: target.subject.id.clone(), lengths: target.lengths }
    }
}

pub(crate) struct Workbench<'s> {
    builder: Builder<'s>,
    setup: Setup,
    stop: &'s Stop,
    pub(super) progress: &'s dyn Progress,
    /// The bad end, whose benchmarks every commit runs if it can.
    bad_end: Option<(Commit, Build)>,
    /// Each other commit that was built, or `None` if it does not build.
    builds: OrderedMap<Commit, Option<Counterpart>>,
    pub(super) ends: Option<Ends>,
    folders: OrderedMap<Pair, PathBuf>,
    /// The comparison that was measured last. Opening one takes a few seconds.
    open: Option<(Pair, Experiment<'s>)>,
    pub(super) notes: Vec<Note>,
}

impl<'s> Workbench<'s> {
    pub fn new(builder: Builder<'s>, setup: Setup, stop: &'s Stop, progress: &'s dyn Progress) -> Self {
        let (builds, folders) = Default::default();
        Self {
            builder,
            setup,
            stop,
            progress,
            bad_end: None,
            builds,
            ends: None,
            folders,
            open: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.builder.repository
    }

    /// The most rounds for one pair of commits, which is the limit that the ends had.
    pub(super) fn most_rounds(&self) -> usize {
        self.ends.as_ref().map_or(0, |ends| ends.folder.manifest.stopping.max_forks)
    }

    /// Builds the two ends, each of which is given with the user's name for it. Returns whether they differ.
    pub(super) fn build_ends(
        &mut self,
        [(good_name, good), (bad_name, bad)]: [(&str, &Commit); 2],
    ) -> Result<bool> {
        let later =
            self.builder.build_commit(bad).map_err(|unbuilt| unbuilt.into_error(&bad.describe(bad_name)))?;
        self.bad_end = Some((bad.clone(), later.clone()));
        let earlier = self
            .build_like_the_bad_end(good)
            .map_err(|unbuilt| unbuilt.into_error(&good.describe(good_name)))?;
        self.notes.extend(later.differences_from(&earlier.build)?);
        self.notes.extend(later.notes().chain(earlier.notes.clone()));
        let differ = earlier.build.digest() != later.digest();
        self.builds.insert(good.clone(), Some(earlier));
        Ok(differ)
    }

    fn bad_end(&self) -> &(Commit, Build) {
        self.bad_end.as_ref().expect("the ends are built first")
    }

    fn build_like_the_bad_end(&self, commit: &Commit) -> std::result::Result<Counterpart, Unbuilt> {
        let (bad, later) = self.bad_end();
        Counterpart::build(&self.builder, commit, later, &self.repository().changed_files(commit, bad)?)
    }

    /// A digest of what a commit builds to, or `None` if it does not build.
    pub(super) fn build(&mut self, commit: &Commit) -> std::result::Result<Option<String>, Halt> {
        if *commit == self.bad_end().0 {
            return Ok(Some(self.bad_end().1.digest()));
        } else if !self.builds.contains_key(commit) {
            self.halt_if_due()?;
            let built = match self.build_like_the_bad_end(commit) {
                Ok(built) => Ok(built),
                Err(Unbuilt::Stopped) => return Err(Halt::Stopped),
                Err(Unbuilt::Error(error)) => return Err(error.into()),
                Err(Unbuilt::Failed(failure)) => Err(failure.problem),
                Err(Unbuilt::NoBenchmarks(problem)) => Err(problem),
            };
            let built = built.inspect_err(|problem| self.step_over(commit, problem)).ok();
            self.builds.insert(commit.clone(), built);
        }
        Ok(self.builds[commit].as_ref().map(|built| built.build.digest()))
    }

    /// Measures every benchmark in the two ends, each of which is given with the user's name for it.
    pub(super) fn compare_ends(&mut self, ends: [(&str, &Commit); 2]) -> Result<Report> {
        let commits = ends.map(|(_, commit)| commit.clone());
        let request = self.request_for(ends)?;
        let mut experiment = self.open_ends(&request)?;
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

        let row = match self.measure(Pair::new(from, to, target), target, index + 1) {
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
            let kind = if target.lengths == Lengths::Screen { "short round" } else { "round" };
            progress.say(&format!("  {kind} {rounds} of {to} against {from}"));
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
        match self.folders.get(&Pair::new(from, to, target)) {
            Some(folder) => Ok(target.row_in(RunFolder::open(folder)?.report()?)),
            None => Ok(None),
        }
    }

    fn row_of_the_ends(&self, commits: [&Commit; 2], target: &Target) -> Result<Option<Comparison>> {
        match &self.ends {
            Some(ends) if ends.commits.each_ref() == commits && target.lengths != Lengths::Screen => {
                Ok(target.row_in(ends.folder.report()?))
            }
            _ => Ok(None),
        }
    }

    /// Profiles each confirmed culprit against its parent, if the user wants that.
    pub(super) fn explain(&mut self, culprits: &mut [Culprit]) -> Result<()> {
        self.open = None;
        let confirmed = culprits.iter_mut().filter(|culprit| culprit.is_confirmed);
        for of_one_commit in group_by(confirmed, |culprit| culprit.last_suspect().clone()).into_values() {
            for culprit in wanted(of_one_commit, |culprit| &culprit.row, self.setup.explains_all) {
                if self.setup.explains && !self.stop.is_due() {
                    self.explain_one(culprit)?;
                }
            }
        }
        Ok(())
    }

    fn explain_one(&mut self, culprit: &mut Culprit) -> Result<()> {
        let pair = Pair::new(&culprit.parent, culprit.last_suspect(), &Target::of(&culprit.row));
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
        let mut experiment = self.open_ends(&ends.request)?;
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

    /// Whether the target runs none of the code in which two built commits differ.
    pub(super) fn is_unaffected(
        &mut self,
        [from, to]: [&Commit; 2],
        target: &Target,
    ) -> std::result::Result<bool, Halt> {
        if self.setup.request.measures_all {
            return Ok(false);
        }
        // The probes need JMH's lock.
        self.open = None;
        let pair = Pair { lengths: Lengths::Own, ..Pair::new(from, to, target) };
        let probed = self.open_pair_within(&pair, self.setup.out.join(PROBES)).and_then(|mut experiment| {
            experiment.select()?;
            Ok(experiment
                .folder()
                .manifest
                .selection()
                .is_some_and(|all| all.selected == 0 && !all.unaffected.is_empty()))
        });
        self.halt_if_due()?;
        // Measuring will show what is wrong with a commit that cannot be probed.
        Ok(probed.unwrap_or(false))
    }

    fn open_pair(&self, pair: &Pair) -> Result<Experiment<'s>> {
        self.open_pair_within(pair, self.setup.out.clone())
    }

    fn open_pair_within(&self, pair: &Pair, parent: PathBuf) -> Result<Experiment<'s>> {
        let request = Request {
            only: Some(vec![pair.case.clone()]),
            max_forks: None,
            lengths: pair.lengths,
            ..self.request_for(pair.commits.each_ref().map(|commit| (commit.short_hash(), commit)))?
        };
        // A budget may name one of the two ends, and the search has no use for it.
        let config = Config { budget: None, ..self.setup.config.clone() };
        Experiment::open(&request, config, &[], &Destination::Within(parent), self.stop, self.progress)
    }

    fn open_ends(&self, request: &Request) -> Result<Experiment<'s>> {
        let destination = Destination::Within(self.setup.out.clone());
        Experiment::open(request, self.setup.config.clone(), &[], &destination, self.stop, self.progress)
    }

    /// The request for two commits that have been built, each with the user's name for it.
    fn request_for(&self, ends: [(&str, &Commit); 2]) -> Result<Request> {
        let (_, later) = self.bad_end();
        let built = ends.map(|(_, commit)| self.builds.get(commit).and_then(Option::as_ref));
        let modules = built.map(|built| built.map_or_else(|| later.modules(), |built| built.modules(later)));
        // Where either keeps a version of its own, the two may not run the same.
        let mut versions = BenchmarkVersions::default();
        for (name, runs) in built.iter().flatten().flat_map(|built| &built.versions.0) {
            if versions.0.get(name) != Some(&BaseRuns::Another) {
                versions.0.insert(name.clone(), *runs);
            }
        }
        let sides = (self.setup.vary)(build::sides(ends, modules))?;
        let changed = self.repository().changed_files(ends[0].1, ends[1].1)?;
        let edited = built[1].map_or(later, |built| &built.build).edited(&changed);
        Ok(Request { sides, versions: Some(versions), edited, ..self.setup.request.clone() })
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
