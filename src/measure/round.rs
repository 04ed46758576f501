//! Measures one round with real JMH, and saves it.
//!
//! A round is first tried with the shortest turns that its case is not known to rule out. If it meets an
//! obstacle it is thrown away and tried again with longer ones, down to one whole fork after another,
//! which works for every benchmark. What was learnt is kept in the manifest, so that it costs time only
//! once.

use super::directories::{Directories, Places};
use super::plan::{Plan, first_jobs};
use super::progress::Progress;
use super::schedule::RoundResults;
use super::turns::regroup::regroup;
use super::turns::{self, Listener, Obstacle, Started, choice};
use crate::error::{Error, Result};
use crate::folder::{Fallback, FolderWriter, Turn};
use crate::jmh::{Job, Launch, Measured, helpers};
use crate::jvm::jdk;
use crate::process::{Process, Stop};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::time::SystemTime;

/// What forks need is prepared when the first is due, so that a finished run is reported again without it.
pub(super) struct RoundRunner<'s> {
    /// By side and installation. They lie in the writer's scratch directory, so they are dropped before it.
    directories: BTreeMap<(usize, usize), Directories>,
    /// For each installation, the directory of our compiled profilers. Empty where there are none.
    classes: Vec<PathBuf>,
    lock_of_jmh: Option<File>,
    pub plan: Plan,
    pub writer: FolderWriter,
    pub stop: &'s Stop,
    pub progress: &'s dyn Progress,
}

/// How an attempt at a round by turns ended.
enum Attempt {
    Done(Vec<Measured>),
    Stopped,
    NeedsLongerTurns(choice::Longer),
    /// A fork failed, for this reason if its log gives one. It may have been the other fork's doing.
    Failed(Option<String>),
}

impl<'s> RoundRunner<'s> {
    pub fn new(plan: Plan, writer: FolderWriter, stop: &'s Stop, progress: &'s dyn Progress) -> Self {
        Self {
            directories: BTreeMap::new(),
            classes: Vec::new(),
            lock_of_jmh: None,
            plan,
            writer,
            stop,
            progress,
        }
    }

    /// Runs one fork of each of `sides`, and saves them. `is_whole` is false where they only complete
    /// a round that a kill cut in two. Returns `None` if it was stopped.
    pub fn measure_round(
        &mut self,
        case: usize,
        round: usize,
        sides: &[usize],
        is_whole: bool,
    ) -> Result<Option<RoundResults>> {
        self.prepare()?;
        let measured = loop {
            let turn = if is_whole && sides.len() > 1 { self.turn_of(case) } else { Turn::Fork };
            if turn == Turn::Fork {
                break self.one_after_another(case, round, sides)?;
            }
            match self.by_turns(case, round, sides, turn)? {
                Attempt::Done(measured) => break Some(measured),
                Attempt::Stopped => break None,
                Attempt::NeedsLongerTurns(longer) => self.fall_back([case], longer)?,
                Attempt::Failed(reason) => break self.try_again_alone(case, round, sides, reason)?,
            }
        };
        let Some(measured) = measured else { return Ok(None) };
        let (results, forks): (Vec<_>, Vec<_>) =
            measured.into_iter().map(|Measured { fork, entries }| ((fork.side, entries), fork)).unzip();
        self.writer.save_round(case, &forks)?;
        Ok(Some(results))
    }

    /// Runs a job by itself, and saves nothing. Returns `None` if it was stopped.
    pub fn run_alone(&mut self, case: usize, side: usize, job: &Job) -> Result<Option<Measured>> {
        self.prepare()?;
        self.run_to_its_end(&Launch { job, own_profilers: Vec::new(), ..self.launch(case, 0, side) })
    }

    fn prepare(&mut self) -> Result<()> {
        if !self.directories.is_empty() {
            return Ok(());
        }
        self.lock_of_jmh = self.plan.installations[0].lock_out_other_jmh()?;
        let cases = Vec::from_iter(self.writer.folder.manifest.selected_cases());
        let mut known = Vec::new();
        for &case in &cases {
            let mode = self.plan.manifest.cases[case].id.mode;
            let jobs = self.jobs_of(case);
            let arguments = &self.plan.installations[jobs[0].installation].arguments;
            known.extend(choice::known_beforehand(mode, &jobs, arguments).map(|longer| (case, longer)));
        }
        for (longer, cases) in crate::group::group_by(known, |(_, longer)| longer.clone()) {
            self.fall_back(cases.into_iter().map(|(case, _)| case), longer)?;
        }
        let wants_memory = !self.plan.manifest.memory_metrics.is_empty();
        let wants_turns = cases.iter().any(|&case| self.turn_of(case) != Turn::Fork);
        self.classes = match (wants_memory || wants_turns).then(|| self.compile_profilers()) {
            Some(Ok(classes)) => classes,
            Some(Err(reason)) if wants_memory => {
                return Err(Error::usage(format!("--memory cannot be measured, because {reason}")));
            }
            // Ctrl-C ends javac too, which is no reason to give up turns for good.
            Some(Err(reason)) if !self.stop.is_interrupted() => {
                self.fall_back(cases, (Turn::Fork, reason)).map(|()| Vec::new())?
            }
            _ => Vec::new(),
        };
        for (side, installation) in first_jobs(&self.plan.jobs).into_keys() {
            self.directories.insert((side, installation), self.create_directories(side, installation)?);
        }
        Ok(())
    }

    /// The directory of the compiled profilers for each installation.
    fn compile_profilers(&self) -> std::result::Result<Vec<PathBuf>, String> {
        let mut directories = Vec::new();
        for (index, installation) in self.plan.installations.iter().enumerate() {
            directories.push(self.writer.scratch().join(format!("classes-{index}")));
            helpers::compile(installation, &directories[index])?;
        }
        Ok(directories)
    }

    fn jobs_of(&self, case: usize) -> Vec<&Job> {
        self.plan.jobs[case].values().collect()
    }

    fn turn_of(&self, case: usize) -> Turn {
        let manifest = &self.writer.folder.manifest;
        let fallback = manifest.fallbacks.iter().rfind(|fallback| fallback.case == case);
        choice::fitted(fallback.map_or(manifest.turn, |fallback| fallback.turn), &self.jobs_of(case))
    }

    /// Records that these cases need longer turns, and says so where that is news.
    fn fall_back(
        &mut self,
        cases: impl IntoIterator<Item = usize>,
        (turn, reason): choice::Longer,
    ) -> Result<()> {
        let affected: Vec<usize> = cases.into_iter().filter(|&case| self.turn_of(case) < turn).collect();
        if affected.is_empty() {
            return Ok(());
        }
        let manifest = &self.writer.folder.manifest;
        if manifest.fallbacks.iter().all(|earlier| earlier.reason != reason) {
            let cases: Vec<_> = affected.iter().map(|&case| &manifest.cases[case].id).collect();
            self.progress.fell_back(&cases, turn, &reason);
        }
        self.writer.add_fallbacks(affected.into_iter().map(|case| Fallback {
            case,
            turn,
            reason: reason.clone(),
        }))
    }

    fn create_directories(&self, side: usize, installation: usize) -> Result<Directories> {
        let replica = self.writer.scratch().join(format!("directory-{side}-{installation}"));
        let kept = Some(self.writer.written_directory(side));
        Directories::create(Places::of(&self.plan.installations[installation], &self.writer, replica, kept))
    }

    fn directories_of(&self, case: usize, side: usize) -> &Directories {
        &self.directories[&(side, self.plan.jobs[case][&side].installation)]
    }

    fn launch(&self, case: usize, round: usize, side: usize) -> Launch<'_> {
        let manifest = &self.plan.manifest;
        let job = &self.plan.jobs[case][&side];
        let [scratch, profile_directory] =
            [self.writer.scratch(), self.writer.profile_directory(side, case, round)]
                .map(|path| std::path::absolute(&path).unwrap_or(path));
        Launch {
            case: &manifest.cases[case].id,
            side,
            job,
            installation: &self.plan.installations[job.installation],
            working_directory: &self.directories_of(case, side).working,
            temporary_directory: &self.directories_of(case, side).temporary,
            scratch: scratch.join(format!("fork-{side}")),
            profile_directory,
            own_profilers: Vec::from_iter(
                (!manifest.memory_metrics.is_empty()).then_some(helpers::PEAK_MEMORY),
            ),
            own_classes: self.classes.get(job.installation).map(PathBuf::as_path),
        }
    }

    fn one_after_another(&self, case: usize, round: usize, sides: &[usize]) -> Result<Option<Vec<Measured>>> {
        sides.iter().map(|&side| self.run_to_its_end(&self.launch(case, round, side))).collect()
    }

    fn run_to_its_end(&self, launch: &Launch<'_>) -> Result<Option<Measured>> {
        if self.stop.is_due() {
            return Ok(None);
        }
        let status = Process::start(&mut launch.command(Turn::Fork, 0)?, jdk::REMEDY)?.wait(self.stop)?;
        status.map(|status| launch.collect(status, |_| Some(()))).transpose()
    }

    /// A fork that fails beside another may want the same port, file or memory. Only one that also fails
    /// alone counts as failed.
    fn try_again_alone(
        &mut self,
        case: usize,
        round: usize,
        sides: &[usize],
        failure: Option<String>,
    ) -> Result<Option<Vec<Measured>>> {
        let measured = self.one_after_another(case, round, sides)?;
        if measured.as_ref().is_some_and(|all| all.iter().all(|measured| measured.fork.failures.is_empty())) {
            let detail = failure.map(|failure| format!(" ({failure})")).unwrap_or_default();
            self.fall_back(
                [case],
                (Turn::Fork, format!("a fork failed beside another{detail}, but not alone")),
            )?;
        }
        Ok(measured)
    }

    fn by_turns(&self, case: usize, round: usize, sides: &[usize], turn: Turn) -> Result<Attempt> {
        if self.stop.is_due() {
            return Ok(Attempt::Stopped);
        }
        let jobs = self.jobs_of(case);
        let requirements = choice::Requirements::new(&jobs, turn, round);
        let (mut launches, mut started) = (Vec::new(), Vec::new());
        for &side in sides {
            let mut launch = self.launch(case, round, side);
            launch.own_profilers.insert(0, helpers::TURN_TAKER);
            let mut command = launch.command(turn, requirements.lead_in)?;
            let listener = Listener::open(&mut command)?;
            let since = SystemTime::now();
            let jmh = Process::start(&mut command, jdk::REMEDY)?;
            started.push(Started { jmh, listener, directories: self.directories_of(case, side), since });
            launches.push(launch);
        }
        let is_short = requirements.short_turn.is_some();
        let ended = match turns::take_turns(started, &requirements, self.stop) {
            Ok(ended) => ended,
            Err(Obstacle::Stopped) => return Ok(Attempt::Stopped),
            Err(Obstacle::EndedEarly(fork)) => return Ok(Attempt::Failed(launches[fork].logged_failure())),
            Err(Obstacle::Needs(longer, reason)) => {
                return Ok(Attempt::NeedsLongerTurns((choice::fitted(longer, &jobs), reason.to_owned())));
            }
            Err(Obstacle::Failed(error)) => return Err(error),
        };
        let mut all = Vec::new();
        for (launch, ended) in launches.iter().zip(ended) {
            let measured = ended
                .status
                .success()
                .then(|| {
                    launch.collect(ended.status, |record| {
                        if is_short { regroup(record, &ended.turns, launch.job.timing) } else { Some(()) }
                    })
                })
                .transpose()?;
            match measured.filter(|measured| measured.entries.iter().all(|entry| entry.failure.is_none())) {
                Some(measured) => all.push(measured),
                None => return Ok(Attempt::Failed(launch.logged_failure())),
            }
        }
        Ok(Attempt::Done(all))
    }
}
