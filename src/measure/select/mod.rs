//! Leaves out the cases that run none of the code in which the sides differ.
//!
//! 1. Each candidate is [paired](pairs) with its base, and their class paths are compared for [changes].
//! 2. Those become a [watch]: a tripwire in each changed method, and the classes of which any use counts.
//! 3. A short [probe] runs each case on the candidate. If code was removed, another runs it on the base.
//! 4. A case whose [calls] could still lead to a change gets a long probe, which also takes the rare paths.
//!
//! A regression that is left out would pass silently. So a case is unaffected only if all its probes survive, and
//! whatever goes wrong on the way has it measured.
//!
//! Line numbers, the order of constants and the numbers of lambdas are no change. Where a tripwire would not
//! do, more is measured:
//!
//! - Each case that loads a class which is new, or whose fields, supertypes, annotations or overriding methods
//!   changed. The same holds for a changed class that is unreadable, signed, sealed, in several versions, or
//!   loaded from another place, and for an edited source that has no class on the class path.
//! - A case whose probe fails, hangs, starts another program or may read class files as data, and one that only
//!   one side has or whose flags differ between the sides.
//! - Every case, where a resource, a native library, the JDK, the flags or the environment differ, or where a
//!   changed class has a name beyond ASCII.

mod calls;
mod changes;
mod library;
mod pairs;
mod pool;
mod probe;
mod watch;

use super::plan::Plan;
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::folder::{FolderWriter, Omission};
use crate::jvm::EditedFiles;
use crate::process::Stop;
use calls::Reach;
use pairs::{Difference, Differences};
use pool::Pool;
use probe::{Finding, Length, Probe};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The places of the two in each pair.
const BASE: usize = 0;
const CANDIDATE: usize = 1;

/// How often what the probes have shown is saved, and the user is told.
const INTERVAL: Duration = Duration::from_secs(10);

/// One probe.
#[derive(Clone, Copy)]
struct Task {
    case: usize,
    sides: [usize; 2],
    installations: [usize; 2],
    /// Which of the two it runs on.
    end: usize,
    length: Length,
}

/// What is known of a case that is being probed.
#[derive(Default)]
struct Inquiry {
    /// How many of its probes are waiting or running.
    open: usize,
    /// What it ran into, by the candidate's side.
    reached: BTreeMap<usize, String>,
    doubt: Option<String>,
}

/// Marks the unaffected cases in the manifest, and says of each other one why it is measured. What an earlier call
/// found stays, so one that was stopped is taken up again. Nothing is done where the sides differ in more than classes.
pub(super) fn select(
    plan: &Plan,
    writer: &mut FolderWriter,
    edited: &EditedFiles,
    stop: &Stop,
    progress: &dyn Progress,
) -> Result<()> {
    let Some(pairs_of_sides) = pairs::of_sides(&plan.manifest) else { return Ok(()) };
    let mut selector = Selector {
        plan,
        writer,
        differences: Differences::default(),
        queue: VecDeque::new(),
        inquiries: BTreeMap::new(),
    };
    for case in 0..plan.jobs.len() {
        selector.begin(case, &pairs_of_sides, edited);
    }
    let changes = selector.differences.changes();
    if !selector.inquiries.is_empty() {
        progress.probing(&changes, selector.inquiries.len());
        selector.probe_all(stop, progress)?;
    }
    let is_complete = selector.inquiries.is_empty();
    let manifest = &mut writer.folder.manifest;
    if is_complete {
        manifest.changes = Some(changes);
        manifest.stopping.comparisons = plan.comparisons(manifest.selected_cases());
    }
    writer.save_manifest()
}

struct Selector<'s> {
    plan: &'s Plan,
    writer: &'s mut FolderWriter,
    differences: Differences<'s>,
    queue: VecDeque<Task>,
    /// By case.
    inquiries: BTreeMap<usize, Inquiry>,
}

impl<'s> Selector<'s> {
    fn difference(&mut self, installations: [usize; 2]) -> &mut Difference<'s> {
        self.differences.0[&installations].as_mut().expect("only what can be watched is probed")
    }

    fn begin(&mut self, case: usize, pairs_of_sides: &[[usize; 2]], edited: &EditedFiles) {
        let (mut inquiry, mut tasks) = (Inquiry::default(), Vec::new());
        for &sides in pairs_of_sides {
            match self.differences.add(self.plan, case, sides, edited) {
                Ok(installations)
                    if self.difference(installations).watches.iter().all(|watch| watch.is_empty()) => {}
                Ok(installations) => {
                    tasks.push(Task { case, sides, installations, end: CANDIDATE, length: Length::Short })
                }
                Err(reason) => inquiry.doubt = Some(reason),
            }
        }
        if !self.writer.folder.manifest.cases[case].needs_probing() {
            return;
        }
        tasks.retain(|_| inquiry.doubt.is_none());
        self.queue.extend(&tasks);
        self.inquiries.insert(case, Inquiry { open: tasks.len(), ..inquiry });
        self.conclude_if_done(case);
    }

    fn conclude_if_done(&mut self, case: usize) {
        if self.inquiries[&case].open == 0
            && let Some(Inquiry { reached, doubt, .. }) = self.inquiries.remove(&case)
        {
            let case = &mut self.writer.folder.manifest.cases[case];
            case.not_measured = (reached.is_empty() && doubt.is_none()).then_some(Omission::Unaffected);
            (case.reached, case.doubt) = (Vec::from_iter(reached), doubt);
        }
    }

    fn probe_all(&mut self, stop: &Stop, progress: &dyn Progress) -> Result<()> {
        let _lock = self.plan.installations[0].lock_out_other_jmh()?;
        let (jars, mut pool) = (self.write_jars()?, Pool::new());
        let (total, start, mut last_told) = (self.inquiries.len(), Instant::now(), Instant::now());
        loop {
            while pool.has_room()
                && let Some(task) = self.queue.pop_front()
            {
                let watch = &self.difference(task.installations).watches[task.end].clone();
                let job = &self.plan.jobs[task.case][&task.sides[task.end]];
                let (installation, jar) =
                    (&self.plan.installations[job.installation], &jars[&task.installations][task.end]);
                pool.start(&Probe { job, installation, watch, jar, length: task.length }, self.writer, task)?;
            }
            let Some((task, finding)) = pool.next_finding(stop) else { break };
            self.take_in(task, finding);
            if last_told.elapsed() > INTERVAL {
                self.writer.save_manifest()?;
                progress.probed(total - self.inquiries.len(), total, start.elapsed());
                last_told = Instant::now();
            }
        }
        self.plan.installations.iter().try_for_each(|installation| installation.class_path.check_unchanged())
    }

    /// The jars with the tripwires of each pair of installations.
    fn write_jars(&self) -> Result<BTreeMap<[usize; 2], [PathBuf; 2]>> {
        let directory = self.writer.scratch();
        std::fs::create_dir_all(&directory).map_err(Error::io(&directory))?;
        let mut jars = BTreeMap::new();
        for (index, (&pair, difference)) in self.differences.0.iter().enumerate() {
            let paths = [BASE, CANDIDATE].map(|end| directory.join(format!("{index}-{end}-{}", watch::JAR)));
            for (watch, path) in difference.iter().flat_map(|difference| &difference.watches).zip(&paths) {
                watch.write_jar(path)?;
            }
            jars.insert(pair, paths);
        }
        Ok(jars)
    }

    fn take_in(&mut self, task: Task, finding: Finding) {
        let next = match finding {
            Finding::Survived(loaded) => self.next_task(task, &loaded),
            other => Err(other),
        };
        let inquiry = self.inquiries.entry(task.case).or_default();
        match next {
            Ok(Some(next)) => return self.queue.push_front(next),
            Err(Finding::Reached(name)) => drop(inquiry.reached.insert(task.sides[CANDIDATE], name)),
            Err(Finding::Doubt(reason)) => inquiry.doubt = Some(reason),
            Ok(None) | Err(Finding::Survived(_)) => {}
        }
        inquiry.open -= 1;
        self.conclude_if_done(task.case);
    }

    /// The probe that follows one that survived and `loaded` these classes, or else a reason to measure the case.
    fn next_task(
        &mut self,
        task: Task,
        loaded: &BTreeSet<String>,
    ) -> std::result::Result<Option<Task>, Finding> {
        let Difference { libraries, watches } = self.difference(task.installations);
        if task.length == Length::Short {
            match calls::reach(&mut libraries[task.end], &watches[task.end], loaded) {
                Reach::Nothing => {}
                Reach::AChange => return Ok(Some(Task { length: Length::Long, ..task })),
                Reach::ClassFiles(class) => {
                    return Err(Finding::Doubt(format!(
                        "{} may read class files as data",
                        watch::dotted(&class)
                    )));
                }
            }
        }
        // Up to the first changed method, both sides run the same code and load the same classes.
        let removed = &watches[BASE];
        let may_use_what_was_removed =
            !removed.whole_classes.is_empty() || removed.copies.keys().any(|class| loaded.contains(class));
        let on_the_base = Task { end: BASE, length: Length::Short, ..task };
        Ok((task.end == CANDIDATE && may_use_what_was_removed).then_some(on_the_base))
    }
}
