//! Measures for how long other programs kept a fork's benchmark from running.
//!
//! Taking turns cancels what slows the whole machine. It does not cancel what slows one core: each fork
//! tends to stay on a core of its own, and one of them can have more neighbours than the other for seconds
//! on end. Linux records for every thread how long it ran and how long it waited for a core, so that
//! waiting can be taken out of a turn. Sleeps, locks and pauses for garbage collection stay in it.
//!
//! Only the typical ratio is computed from the corrected turns. The scores, and the ratio of the means,
//! remain the plain time that passed. Where the records cannot be read, nothing is corrected.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// JMH names its worker threads after the benchmark, and a JVM keeps at least this many bytes of a name.
const BYTES_OF_NAME: usize = 7;

/// Nanoseconds that a thread spent on a core, and waiting for one.
#[derive(Clone, Copy, Debug, Default)]
struct Times {
    running: f64,
    waiting: f64,
}

/// The scheduler's records of the threads of one fork.
pub(super) struct Crowding {
    /// Has a directory for each thread.
    threads: PathBuf,
    start_of_worker_names: Vec<u8>,
    /// Each thread's totals at the end of the last turn.
    totals: HashMap<PathBuf, Times>,
}

impl Crowding {
    pub fn of_process(process: u32, benchmark: &str) -> Self {
        Self {
            threads: PathBuf::from(format!("/proc/{process}/task")),
            start_of_worker_names: benchmark.bytes().take(BYTES_OF_NAME).collect(),
            totals: HashMap::new(),
        }
    }

    /// The share of the turn that just ended, which JMH timed at `timed` nanoseconds, that it would have
    /// taken with the machine to itself.
    pub fn undisturbed_share(&mut self, timed: f64) -> f64 {
        let (mut workers, mut all_running) = (Vec::new(), 0.0);
        for thread in self.threads.read_dir().into_iter().flatten().flatten().map(|thread| thread.path()) {
            let Some(total) = read_times(&thread) else { continue };
            let is_worker = std::fs::read(thread.join("comm"))
                .is_ok_and(|name| name.starts_with(&self.start_of_worker_names));
            let before = self.totals.insert(thread, total).unwrap_or_default();
            let in_turn =
                Times { running: total.running - before.running, waiting: total.waiting - before.waiting };
            all_running += in_turn.running;
            workers.extend(is_worker.then_some(in_turn));
        }
        if workers.is_empty() || !timed.is_normal() {
            return 1.0;
        }
        let undisturbed = workers.iter().map(|&worker| undisturbed_time(timed, worker, all_running));
        undisturbed.sum::<f64>() / workers.len() as f64 / timed
    }
}

fn read_times(thread: &Path) -> Option<Times> {
    let text = std::fs::read_to_string(thread.join("schedstat")).ok()?;
    let mut numbers = text.split_whitespace().map(|number| number.parse().ok());
    Some(Times { running: numbers.next()??, waiting: numbers.next()?? })
}

/// `all_running` is the time that all the threads of the fork spent on cores.
fn undisturbed_time(timed: f64, worker: Times, all_running: f64) -> f64 {
    // The fork's own compiler, collector or thread pool may have had the core. That is part of its cost,
    // so all the time that they ran is presumed to be waiting of its own making.
    let waiting_for_others = (worker.waiting - (all_running - worker.running)).max(0.0);
    // Some of the waiting came before JMH started its clock, and nothing takes less than its time on a core.
    (timed - waiting_for_others).max(worker.running).min(timed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_waiting_for_other_programs_is_taken_out_of_a_turn() {
        let undisturbed = |running, waiting, of_other_threads: f64| {
            undisturbed_time(24.0, Times { running, waiting }, running + of_other_threads)
        };
        // A neighbour had the core for half of the turn, and for a while before it.
        assert_eq!(undisturbed(12.0, 15.0, 0.0), 12.0);
        // The benchmark slept for most of the turn.
        assert_eq!(undisturbed(1.0, 2.0, 0.0), 22.0);
        // Its own threads had the core for all of the waiting, or for a third of it.
        assert_eq!(undisturbed(12.0, 12.0, 30.0), 24.0);
        assert_eq!(undisturbed(12.0, 12.0, 4.0), 16.0);
    }

    #[test]
    fn each_turn_is_judged_by_what_was_added_since_the_last() {
        let threads = tempfile::tempdir().unwrap();
        let record = |thread: &str, name: &str, times: &str| {
            std::fs::create_dir_all(threads.path().join(thread)).unwrap();
            std::fs::write(threads.path().join(thread).join("comm"), name).unwrap();
            std::fs::write(threads.path().join(thread).join("schedstat"), times).unwrap();
        };
        let mut crowding =
            Crowding { threads: threads.path().to_owned(), ..Crowding::of_process(0, "kiln.Oven.fire") };
        assert_eq!(crowding.undisturbed_share(100.0), 1.0);
        record("1", "kiln.Oven.fire-\n", "500 0 3\n");
        record("2", "C2 CompilerThre\n", "900 900 7\n");
        assert_eq!(crowding.undisturbed_share(500.0), 1.0);
        record("1", "kiln.Oven.fire-\n", "525 75 9\n");
        assert_eq!(crowding.undisturbed_share(100.0), 0.25);
    }
}
