//! Measures one round with real JMH, and saves it.
//!
//! A round is first tried with the shortest turns that its case is not known to rule out. If it meets an
//! obstacle it is thrown away and tried again with longer ones, down to one whole fork after another,
//! which works for every benchmark. What was learnt is kept in the manifest, so that it costs time only
//! once.

use super::directories::{Directories, Places};
use super::lengths::{self, suits_a_screen};
use super::plan::{Plan, first_jobs};
use super::progress::Progress;
use super::schedule::{Ending, Round};
use super::turns::regroup::regroup;
use super::turns::{self, Listener, Obstacle, Started, choice};
use crate::error::{Error, Result};
use crate::folder::{Fallback, FolderWriter, Turn};
use crate::jmh::{Job, Launch, Measured, helpers};
use crate::jvm::jdk;
use crate::model::Stage;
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

/// The job of each side of one case, with the lengths of a stage.
type Jobs = BTreeMap<usize, Job>;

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

    /// Runs one fork of each of the round's sides, and saves them.
    pub fn measure_round(&mut self, round: &Round) -> Result<Ending> {
        self.prepare()?;
        let Round { case, stage, .. } = *round;
        let jobs = self.jobs_of(case, stage);
        let measured = loop {
            let turn = self.turn_of(case);
            if stage == Stage::Screen && !suits_a_screen(turn) {
                return Ok(Ending::NeedsLongForks);
            }
            // A lone fork of a screen has nobody to take turns with, but only turns end it early.
            let is_alone = !round.is_whole || round.sides.len() == 1;
            if turn == Turn::Fork || (is_alone && stage != Stage::Screen) {
                break self.one_after_another(round, &jobs)?;
            }
            match self.by_turns(round, &jobs, turn)? {
                Attempt::Done(measured) => break Some(measured),
                Attempt::Stopped => break None,
                // So short a fork may have been merely disturbed. The first confirming round tries turns again.
                Attempt::NeedsLongerTurns((turn, _)) if stage == Stage::Screen && !suits_a_screen(turn) => {
                    return Ok(Ending::NeedsLongForks);
                }
                Attempt::NeedsLongerTurns(longer) => self.fall_back([case], longer)?,
                Attempt::Failed(_) if stage == Stage::Screen => return Ok(Ending::NeedsLongForks),
                Attempt::Failed(reason) => break self.try_again_alone(round, &jobs, reason)?,
            }
        };
        let Some(measured) = measured else { return Ok(Ending::Stopped) };
        let (results, forks): (Vec<_>, Vec<_>) =
            measured.into_iter().map(|Measured { fork, entries }| ((fork.side, entries), fork)).unzip();
        self.writer.save_round(case, stage, &forks)?;
        Ok(Ending::Measured(results))
    }

    /// Runs a job by itself, and saves nothing. Returns `None` if it was stopped.
    pub fn run_alone(&mut self, case: usize, side: usize, job: &Job) -> Result<Option<Measured>> {
        self.prepare()?;
        self.run_to_its_end(&Launch { own_profilers: Vec::new(), ..self.launch(case, 0, side, job) })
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
            let jobs = Vec::from_iter(self.plan.jobs[case].values());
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

    fn jobs_of(&self, case: usize, stage: Stage) -> Jobs {
        self.plan.jobs[case].iter().map(|(&side, job)| (side, lengths::limited(job, stage))).collect()
    }

    fn turn_of(&self, case: usize) -> Turn {
        let manifest = &self.writer.folder.manifest;
        let fallback = manifest.fallbacks.iter().rfind(|fallback| fallback.case == case);
        let jobs = self.jobs_of(case, manifest.cases[case].stage);
        choice::fitted(
            fallback.map_or(manifest.turn, |fallback| fallback.turn),
            &Vec::from_iter(jobs.values()),
        )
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

    fn launch<'l>(&'l self, case: usize, round: usize, side: usize, job: &'l Job) -> Launch<'l> {
        let manifest = &self.plan.manifest;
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

    fn one_after_another(&self, round: &Round, jobs: &Jobs) -> Result<Option<Vec<Measured>>> {
        let launches =
            round.sides.iter().map(|&side| self.launch(round.case, round.number, side, &jobs[&side]));
        launches.map(|launch| self.run_to_its_end(&launch)).collect()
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
        round: &Round,
        jobs: &Jobs,
        failure: Option<String>,
    ) -> Result<Option<Vec<Measured>>> {
        let measured = self.one_after_another(round, jobs)?;
        if measured.as_ref().is_some_and(|all| all.iter().all(|measured| measured.fork.failures.is_empty())) {
            let detail = failure.map(|failure| format!(" ({failure})")).unwrap_or_default();
            self.fall_back(
                [round.case],
                (Turn::Fork, format!("a fork failed beside another{detail}, but not alone")),
            )?;
        }
        Ok(measured)
    }

    fn by_turns(&mut self, round: &Round, jobs_of_sides: &Jobs, turn: Turn) -> Result<Attempt> {
        if self.stop.is_due() {
            return Ok(Attempt::Stopped);
        }
        let (case, jobs) = (round.case, Vec::from_iter(jobs_of_sides.values()));
        let requirements = choice::Requirements::new(&jobs, turn, round.stage, round.number);
        let (mut launches, mut started) = (Vec::new(), Vec::new());
        for &side in &round.sides {
            let mut launch = self.launch(case, round.number, side, &jobs_of_sides[&side]);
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
        let (mut all, mut warmup) = (Vec::new(), None);
        for (launch, ended) in launches.iter().zip(ended) {
            let mut timing = launch.job.timing;
            if let Some(turn) = requirements.short_turn.filter(|_| !round.stage.is_own()) {
                launch.correct_log(ended.turns.len())?;
                timing = lengths::of_turns(turn, [ended.warmup_turns, ended.turns.len()]);
                warmup = warmup.max(Some(timing.warmup.total()));
            }
            let measured = ended
                .status
                .success()
                .then(|| {
                    launch.collect(ended.status, |record| {
                        if is_short { regroup(record, &ended.turns, timing) } else { Some(()) }
                    })
                })
                .transpose()?;
            match measured.filter(|measured| measured.entries.iter().all(|entry| entry.failure.is_none())) {
                Some(measured) => all.push(measured),
                None => return Ok(Attempt::Failed(launch.logged_failure())),
            }
        }
        if round.stage == Stage::Confirm {
            let longest = &mut self.writer.folder.manifest.cases[case].seconds_to_warm_up;
            *longest = warmup.map(|time| time.as_secs_f64().round() as u32).max(*longest);
        }
        Ok(Attempt::Done(all))
    }
}
