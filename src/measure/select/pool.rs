//! Runs probes side by side. They measure nothing, so they may use every core.

use super::probe::{Finding, Probe, RunningProbe};
use crate::error::Result;
use crate::folder::FolderWriter;
use crate::measure::directories::{Directories, Places};
use crate::process::Stop;
use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};

/// Each probe is a JVM with its benchmark's own heap.
const MOST_AT_ONCE: usize = 8;

/// Directories, with the index of the installation that they were made for.
type Workplace = (usize, Directories);

/// `T` is whatever tells the caller which probe it was.
pub(super) struct Pool<T> {
    /// By a number that no other probe has had. A JVM is dropped before its directories.
    running: BTreeMap<usize, (RunningProbe, Workplace, T)>,
    started: usize,
    /// Those that are still as they were made.
    idle: Vec<Workplace>,
    sender: Sender<(usize, Finding)>,
    findings: Receiver<(usize, Finding)>,
    capacity: usize,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        let capacity = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_AT_ONCE);
        let (sender, findings) = channel();
        Self { running: BTreeMap::new(), started: 0, idle: Vec::new(), sender, findings, capacity }
    }

    pub fn has_room(&self) -> bool {
        self.running.len() < self.capacity
    }

    pub fn start(&mut self, probe: &Probe<'_>, writer: &FolderWriter, task: T) -> Result<()> {
        let (number, installation) = (self.started, probe.job.installation);
        self.started += 1;
        let workplace = match self.idle.iter().position(|(other, _)| *other == installation) {
            Some(idle) => self.idle.swap_remove(idle),
            None => {
                let replica = writer.scratch().join(format!("probe-{number}"));
                (installation, Directories::create(Places::of(probe.installation, writer, replica, None))?)
            }
        };
        let sender = self.sender.clone();
        // Nobody is listening where the probe was given up.
        let running = probe.start(&workplace.1, move |finding| drop(sender.send((number, finding))))?;
        self.running.insert(number, (running, workplace, task));
        Ok(())
    }

    /// Waits for the next probe to end. Returns `None` if none is running, or if it is time to stop.
    pub fn next_finding(&mut self, stop: &Stop) -> Option<(T, Finding)> {
        while !self.running.is_empty() {
            let received = self.findings.recv_timeout(Stop::POLL).ok();
            // A signal to a whole CI job reaches the JVMs too, and must not pass for their failure.
            if stop.is_due() {
                return None;
            }
            let hung = self.running.iter().find(|(_, (probe, ..))| probe.seems_to_hang());
            let hung =
                hung.map(|(&number, _)| (number, Finding::Doubt("its probe took too long".to_owned())));
            let Some((number, finding)) = received.or(hung) else { continue };
            let Some((probe, workplace, task)) = self.running.remove(&number) else { continue };
            drop(probe);
            // A file that one probe left might spare the next from running the code that makes it.
            self.idle.extend(Some(workplace).filter(|(_, directories)| directories.are_untouched()));
            return Some((task, finding));
        }
        None
    }
}
