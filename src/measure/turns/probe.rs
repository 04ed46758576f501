//! Reads what Linux records of a fork: how long its threads ran and waited for a core, and what it wrote.
//!
//! The thread on which JMH runs its own loop is left out. It only talks to JMH's host and to jmhstat.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// How the names of the threads begin that compile in HotSpot, GraalVM and OpenJ9. Linux keeps 15 letters of a name.
const COMPILERS: [&str; 4] = ["C1 Compiler", "C2 Compiler", "JVMCI", "JIT Compilation"];

/// Nanoseconds that the threads of a fork spent in one turn, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct CoreTimes {
    pub running: f64,
    /// Ready to run, while something else had the core.
    pub queued: f64,
    /// The part of those two that is its compilers'.
    pub compiling: f64,
}

pub(super) struct Probe {
    /// Such as `/proc/123`.
    process: PathBuf,
    /// Such as `/proc/123/task/124`.
    thread_of_jmh: PathBuf,
    /// Each thread's totals at the end of the last turn.
    totals: HashMap<PathBuf, CoreTimes>,
    written_at_start: u64,
}

impl Probe {
    /// `None` where the system keeps no such records, or does not show them to us.
    pub fn attach(thread_of_jmh: PathBuf) -> Option<Self> {
        let process = thread_of_jmh.parent()?.parent()?.to_owned();
        core_times(&thread_of_jmh).filter(|times| times.running > 0.0)?;
        let mut probe = Self { process, thread_of_jmh, totals: HashMap::new(), written_at_start: 0 };
        probe.written_at_start = probe.bytes_written()?;
        probe.since_last_turn();
        Some(probe)
    }

    pub fn since_last_turn(&mut self) -> CoreTimes {
        let mut sum = CoreTimes::default();
        let threads = self.process.join("task").read_dir().into_iter().flatten().flatten();
        for thread in threads.map(|thread| thread.path()).filter(|thread| *thread != self.thread_of_jmh) {
            let Some(total) = core_times(&thread) else { continue };
            let before = self.totals.insert(thread.clone(), total).unwrap_or_default();
            let (running, queued) = (total.running - before.running, total.queued - before.queued);
            sum.running += running;
            sum.queued += queued;
            if running + queued > 0.0 && is_compiler(&thread) {
                sum.compiling += running + queued;
            }
        }
        sum
    }

    /// All that the benchmark and the programs that it ran have written so far: to files, pipes or sockets.
    pub fn bytes_written(&self) -> Option<u64> {
        let [all, by_jmh] = [&self.process, &self.thread_of_jmh].map(|owner| {
            let counters = fs::read_to_string(owner.join("io")).ok()?;
            counters.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<u64>().ok())
        });
        Some(all?.saturating_sub(by_jmh?).saturating_sub(self.written_at_start))
    }

    /// The files that the benchmark can write through memory, which no counter shows.
    pub fn mapped_for_writing(&self) -> Vec<PathBuf> {
        let maps = fs::read(self.process.join("maps")).unwrap_or_default();
        let maps = String::from_utf8_lossy(&maps);
        let shared = maps.lines().filter(|line| line.split(' ').nth(1) == Some("rw-s"));
        let files = shared.filter_map(|line| Some(&line[line.find('/')?..]));
        // The JVM maps its own counters so, and some collectors map the heap from a file without a name.
        let of_benchmark =
            files.filter(|file| !file.contains("/hsperfdata_") && !file.ends_with("(deleted)"));
        of_benchmark.map(PathBuf::from).collect()
    }
}

fn core_times(thread: &Path) -> Option<CoreTimes> {
    let text = fs::read_to_string(thread.join("schedstat")).ok()?;
    let mut numbers = text.split_whitespace().map(|number| number.parse().ok());
    Some(CoreTimes { running: numbers.next()??, queued: numbers.next()??, compiling: 0.0 })
}

fn is_compiler(thread: &Path) -> bool {
    let name = fs::read_to_string(thread.join("comm")).unwrap_or_default();
    COMPILERS.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_other_threads_add_is_counted() {
        let process = tempfile::tempdir().unwrap();
        let record = |file: &str, text: &str| {
            let path = process.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let attach = || Probe::attach(process.path().join("task/1"));
        record("task/1/schedstat", "500 0 3\n");
        record("task/2/schedstat", "900 900 7\n");
        assert!(attach().is_none());
        record("io", "rchar: 1\nwchar: 70\n");
        record("task/1/io", "rchar: 1\nwchar: 60\n");
        let mut probe = attach().unwrap();

        record("task/1/schedstat", "600 50 4\n");
        record("task/2/schedstat", "925 975 9\n");
        record("task/3/schedstat", "5 1 1\n");
        record("task/3/comm", "C2 CompilerThre\n");
        record("io", "wchar: 175\n");
        record("task/1/io", "wchar: 160\n");
        assert_eq!(probe.since_last_turn(), CoreTimes { running: 30.0, queued: 76.0, compiling: 6.0 });
        assert_eq!(probe.bytes_written(), Some(5));

        let maps = [
            "7f00-7f10 rw-s 00000000 fe:00 11   /tmp/hsperfdata_me/123",
            "7f10-7f20 rw-s 00000000 00:01 12   /memfd:java_heap (deleted)",
            "7f20-7f30 r--s 00000000 fe:00 13   /opt/jdk/lib/modules",
            "7f30-7f40 rw-s 00000000 fe:00 14   /var/my data.bin",
        ];
        record("maps", &maps.join("\n"));
        assert_eq!(probe.mapped_for_writing(), [Path::new("/var/my data.bin")]);
    }
}
