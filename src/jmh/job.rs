//! One fork of one case on one side, as arguments for JMH.

use super::arguments::{Arguments, SLOTS, in_ascii};
use super::catalogue::Declared;
use super::timing::{self, PhaseSettings, Timing};
use crate::model::{Identity, Mode};
use std::path::Path;
use std::time::Duration;

/// JMH splits a lone JVM flag at its spaces and drops its quotes. Beside this one, it leaves it alone.
pub(crate) const PADDING: &str = "-Djmhstat.padding";

pub(super) const TEMPORARY_DIRECTORY: &str = "-Djava.io.tmpdir=";

/// JMH's own, for an iteration.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Profilers that write files of fixed names, so that one fork's would overwrite the last one's.
const PROFILERS_WITH_FILES: [&str; 2] = ["jfr", "async"];

#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The index of what runs it among the plan's installations.
    pub installation: usize,
    /// What selects the case, and the user's options that are passed on as they are.
    pub(super) selection: Vec<String>,
    /// What makes JMH start just one fork, on the right JVM.
    forking: Vec<String>,
    /// What the annotations and the user's arguments come to. A single shot has no use for it.
    pub timing: Timing,
    /// The user's own options of timing, for a fork whose iterations stay whole.
    pub timing_arguments: Vec<String>,
    is_single_shot: bool,
    /// The JVM flags in each of JMH's three slots. The side's come last, and so they win.
    slots: [Vec<String>; 3],
    /// JMH's own properties among the flags that the user gave, since its host reads many of those.
    pub host_flags: Vec<String>,
    /// After this long, JMH interrupts an iteration.
    pub timeout: Duration,
    pub profilers: Vec<String>,
    /// How many results it gives. That is more than one where JMH runs all the values of a parameter.
    pub results: usize,
}

impl Job {
    /// `last_flags` follow all those of the annotations and of `arguments`.
    pub fn new(
        benchmark: &Declared,
        case: &Identity,
        results: usize,
        arguments: &Arguments,
        last_flags: &[String],
    ) -> Self {
        let mut selection = vec![format!("^{}$", in_ascii(&regex::escape(&benchmark.name)))];
        selection.extend(["-bm", case.mode.name()].map(str::to_owned));
        let chosen = case.params.iter().map(|(name, value)| format!("{name}={value}"));
        let left_to_jmh = arguments.params.iter().filter(|(name, _)| case.params.get(name).is_none());
        let params = chosen.chain(left_to_jmh.map(|(name, values)| format!("{name}={}", values.join(","))));
        selection.extend(params.flat_map(|param| ["-p".to_owned(), param]));
        selection.extend(case.threads.map(|threads| format!("-t={threads}")));
        // `--threads` outranks the threads that a build sets.
        let passed_on =
            arguments.passed_on.iter().filter(|(option, _)| option != "t" || case.threads.is_none());
        selection.extend(passed_on.map(|(option, value)| format!("-{option}={value}")));

        // An option replaces what `@Fork` has in its slot, so that is repeated.
        let mut slots: [Vec<String>; 3] =
            std::array::from_fn(|slot| [&benchmark.flags[slot][..], &arguments.flags[slot]].concat());
        slots[SLOTS.len() - 1].extend_from_slice(last_flags);
        let timing = Timing {
            warmup: arguments.warmup.over(benchmark.warmup),
            measurement: arguments.measurement.over(benchmark.measurement),
        };
        let timing_arguments = timing::arguments(arguments.warmup, arguments.measurement);
        // Without its iterations, a result would be of no use.
        let is_for_host = |flag: &&String| flag.starts_with("-Djmh.") && !flag.starts_with("-Djmh.json.");
        Self {
            installation: 0,
            host_flags: arguments
                .flags
                .iter()
                .flatten()
                .chain(last_flags)
                .filter(is_for_host)
                .cloned()
                .collect(),
            timeout: arguments.timeout.or(benchmark.timeout).unwrap_or(DEFAULT_TIMEOUT),
            selection,
            forking: ["-f", "1", "-wf", "0", "-foe", "false"].map(str::to_owned).to_vec(),
            timing,
            timing_arguments,
            is_single_shot: case.mode == Mode::Ss,
            slots,
            profilers: arguments.profilers.clone(),
            results,
        }
    }

    /// Adds JVM flags after all the others.
    pub fn add_flags(&mut self, flags: &[String]) {
        self.slots[SLOTS.len() - 1].extend_from_slice(flags);
    }

    /// Makes the fork run on this `java`, whichever one the benchmark's `@Fork` names.
    pub fn insist_on(&mut self, java: &Path) {
        self.forking.push(format!("-jvm={}", java.display()));
    }

    /// How long the fork will warm up and measure. Nothing tells that of single shots.
    pub fn expected_time(&self) -> Duration {
        if self.is_single_shot { Duration::ZERO } else { self.timing.total() }
    }

    /// Gives the fork these lengths, whatever its annotations and the user's arguments say.
    pub fn set_timing(&mut self, timing: Timing) {
        self.timing = timing;
        self.timing_arguments = timing::arguments(timing.warmup.into(), timing.measurement.into());
    }

    /// Makes the measurement one iteration of this length. Single shots stay as they are.
    pub fn measure_once_for(&mut self, time: Duration) {
        if !self.is_single_shot {
            let once = PhaseSettings { iterations: Some(1), time: Some(time) };
            self.timing_arguments = timing::arguments(self.timing.warmup.into(), once);
        }
    }

    /// The JVM flags that its result must record, in order.
    pub fn flags(&self) -> Vec<String> {
        self.slots.concat()
    }

    /// Its arguments, but for the timing. Profilers that write files put them under `profile_directory`.
    /// The fork gets the `temporary` directory, unless its own flags name another.
    pub fn arguments(&self, profile_directory: &Path, temporary: Option<&Path>) -> Vec<String> {
        let mut slots = self.slots.clone();
        slots[0]
            .splice(..0, temporary.map(|directory| format!("{TEMPORARY_DIRECTORY}{}", directory.display())));
        let mut arguments = [&self.selection[..], &self.forking].concat();
        for (option, flags) in SLOTS.iter().zip(&slots) {
            let padding = match &flags[..] {
                // Without any flag in this slot, the fork would inherit the flags of JMH's host.
                [] if *option == "jvmArgs" => Some(" "),
                [lone] if lone.contains([' ', '"']) => Some(PADDING),
                _ => None,
            };
            arguments.extend(
                padding
                    .into_iter()
                    .chain(flags.iter().map(String::as_str))
                    .map(|flag| format!("-{option}={flag}")),
            );
        }
        let profilers = self.profilers.iter().map(|profiler| with_own_directory(profiler, profile_directory));
        arguments.extend(profilers.flat_map(|profiler| ["-prof".to_owned(), profiler]));
        arguments
    }
}

/// The name of a profiler, without its options.
pub(crate) fn profiler_name(profiler: &str) -> &str {
    profiler.split(':').next().unwrap_or(profiler)
}

/// A profiler's argument, with its files sent to `directory` in place of any that the user named.
fn with_own_directory(profiler: &str, directory: &Path) -> String {
    let (name, options) = profiler.split_once(':').unwrap_or((profiler, ""));
    if !PROFILERS_WITH_FILES.contains(&name) {
        return profiler.to_owned();
    }
    let kept: String = options.split_inclusive(';').filter(|option| !option.starts_with("dir=")).collect();
    format!("{name}:dir={};{kept}", directory.display()).trim_end_matches(';').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(annotated: &[&str], last: &[&str], profilers: &[&str]) -> Vec<String> {
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
        let benchmark = Declared {
            name: "kiln.Oven.größe".into(),
            flags: [vec![], vec![], owned(annotated)],
            ..Declared::default()
        };
        let case = Identity {
            benchmark: benchmark.name.clone(),
            params: [("n", "1")].into_iter().collect(),
            mode: Mode::Avgt,
            threads: None,
        };
        let given = Arguments { profilers: owned(profilers), ..Arguments::default() };
        Job::new(&benchmark, &case, 1, &given, &owned(last)).arguments(Path::new("out"), None)
    }

    #[test]
    fn annotated_flags_are_repeated_before_the_variants() {
        let all = arguments(&["-Xmx64m"], &["-Dside=b"], &[]);
        assert_eq!(all[0], r"^kiln\.Oven\.gr\x{f6}\x{df}e$");
        assert_eq!(all[1..5], ["-bm", "avgt", "-p", "n=1"]);
        assert_eq!(all[11..], ["-jvmArgs= ", "-jvmArgsAppend=-Xmx64m", "-jvmArgsAppend=-Dside=b"]);
    }

    #[test]
    fn a_lone_flag_that_jmh_would_split_gets_company() {
        let all = arguments(&[], &[r#"-Dq="a b""#], &[]);
        assert_eq!(all[12..], ["-jvmArgsAppend=-Djmhstat.padding", r#"-jvmArgsAppend=-Dq="a b""#]);
    }

    #[test]
    fn each_fork_gets_a_directory_for_its_recordings() {
        let all = arguments(&[], &[], &["jfr:dir=mine;stackDepth=9", "async", "gc"]);
        assert_eq!(all[12..], ["-prof", "jfr:dir=out;stackDepth=9", "-prof", "async:dir=out", "-prof", "gc"]);
    }
}
