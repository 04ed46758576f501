//! One run of a case with tripwires in it, and what its output shows.
//!
//! The JVM lists each class that it loads, with where it found it. That shows the classes of which any use counts,
//! and whether the tripwires were really in place.

use super::calls::GENERATED_CLASS;
use super::watch::{JAR, TRIPWIRE, Watch, dotted};
use crate::error::Result;
use crate::jmh::timing::{self, PhaseSettings};
use crate::jmh::{Installation, Job, Unforked, unforked};
use crate::jvm::jdk;
use crate::measure::directories::Directories;
use crate::process::Process;
use regex::Regex;
use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// How long the two kinds of probe call their benchmark.
const SHORT: Duration = Duration::from_millis(20);
const LONG: Duration = Duration::from_secs(5);

/// A long probe has this many iterations, for the sake of fixtures that run between them.
const ITERATIONS: u32 = 5;

/// A probe that takes this much longer than it should is taken to hang.
const PATIENCE: Duration = Duration::from_secs(30);

/// A line of the JVM's could go unseen within a longer one.
const LONGEST_LINE: u64 = 1 << 20;

/// These shorten a JVM's start. A short probe ends before the optimising compiler could help it.
const FOR_SHORT_PROBES: [&str; 3] = ["-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-Xshare:auto"];

/// A JVM loads this when it starts another program, which has no tripwires.
const STARTS_PROGRAMS: [&str; 2] = ["java/lang/ProcessImpl", "java/lang/UNIXProcess"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    Short,
    Long,
}

#[derive(Debug, PartialEq)]
pub(super) enum Finding {
    /// It ran into this changed method or class.
    Reached(String),
    /// It may be affected, for a reason that follows "because".
    Doubt(String),
    /// It ran to its end, and loaded these classes.
    Survived(BTreeSet<String>),
}

pub(super) struct Probe<'p> {
    pub job: &'p Job,
    pub installation: &'p Installation,
    pub watch: &'p Arc<Watch>,
    /// The watch's copies.
    pub jar: &'p Path,
    pub length: Length,
}

/// Dropping this ends the probe.
pub(super) struct RunningProbe {
    _jvm: Process,
    deadline: Instant,
}

impl RunningProbe {
    pub fn seems_to_hang(&self) -> bool {
        Instant::now() > self.deadline
    }
}

impl Probe<'_> {
    /// `tell` is called on another thread, as soon as the output shows anything.
    pub fn start(
        &self,
        directories: &Directories,
        tell: impl FnOnce(Finding) + Send + 'static,
    ) -> Result<RunningProbe> {
        let run = Unforked {
            job: self.job,
            installation: self.installation,
            first_jar: Some(self.jar),
            default_flags: if self.length == Length::Short { &FOR_SHORT_PROBES } else { &[] },
            last_flags: &["-verbose:class"],
            timing: self.timing(),
        };
        let mut command = run.command(&directories.working, &directories.temporary)?;
        let (output, into_output) = io::pipe()?;
        let jvm = Process::start(command.stdout(into_output.try_clone()?).stderr(into_output), jdk::REMEDY)?;
        let watch = self.watch.clone();
        std::thread::Builder::new().spawn(move || tell(finding_in(BufReader::new(output), &watch)))?;
        Ok(RunningProbe { _jvm: jvm, deadline: Instant::now() + LONG + PATIENCE })
    }

    fn timing(&self) -> Vec<String> {
        let (iterations, time) = match (self.length, self.job.expected_time()) {
            (Length::Short, _) => (1, SHORT),
            // Single shots are counted and not timed, so it makes as many as a fork would.
            (Length::Long, Duration::ZERO) => return self.job.timing_arguments.clone(),
            // What does not happen in twice a fork's length plays no part in its score.
            (Length::Long, own) => (ITERATIONS, LONG.min(own.saturating_mul(2)) / ITERATIONS),
        };
        let no_warmup = PhaseSettings { iterations: Some(0), time: None };
        timing::arguments(no_warmup, PhaseSettings { iterations: Some(iterations), time: Some(time) })
    }
}

fn finding_in(mut output: impl BufRead, watch: &Watch) -> Finding {
    // Up to Java 8, a line is `[Loaded a.B from file:/c.jar]`. The benchmark may have printed something before it.
    static LOAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\[class,load *\]|\[Loaded) ([!-~]+) (?:source:|from) ").expect("a valid pattern")
    });
    let doubt = |reason: &str| Finding::Doubt(reason.to_owned());
    let (mut loaded, mut bytes) = (BTreeSet::<String>::new(), Vec::new());
    loop {
        bytes.clear();
        if output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).is_err()
            || !bytes.ends_with(b"\n")
        {
            return doubt("its probe failed");
        }
        let line = String::from_utf8_lossy(&bytes);
        if let Some((_, number)) = line.split_once(TRIPWIRE) {
            let method = number.trim().parse().ok().and_then(|number: usize| watch.tripwires.get(number));
            return method.cloned().map_or_else(|| doubt("its probe failed"), Finding::Reached);
        } else if let Some(load) = LOAD.captures(&line) {
            let class = load[1].replace('.', "/");
            if watch.whole_classes.contains(&class)
                || (watch.copies.contains_key(&class) && !line.contains(JAR))
            {
                return Finding::Reached(dotted(&class));
            } else if STARTS_PROGRAMS.contains(&class.as_str()) {
                return doubt("it starts another program");
            }
            loaded.insert(class);
        } else if line.contains(unforked::COMPLETE) {
            let has_seen_loads = loaded.iter().any(|class| class.ends_with(GENERATED_CLASS));
            return if has_seen_loads {
                Finding::Survived(loaded)
            } else {
                doubt("its JVM did not list its classes")
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_run_whose_classes_were_listed_survives() {
        let watch = Watch {
            whole_classes: ["a/Page".into()].into(),
            tripwires: vec!["a.B.c".into()],
            ..Watch::default()
        };
        let finding = |output: &[&str]| finding_in((output.join("\n") + "\n").as_bytes(), &watch);
        let (test, end) =
            ("[0.3s][info][class,load] a.B_c_jmhTest source: file:/b.jar", "# Run complete. Total");
        assert_eq!(finding(&[test, end]), Finding::Survived(["a/B_c_jmhTest".into()].into()));
        assert_eq!(
            finding(&[test, "Iteration 1: jmhstat-tripwire 0\r", end]),
            Finding::Reached("a.B.c".into())
        );
        assert_eq!(
            finding(&[test, "..[Loaded a.Page from file:/b.jar]", end]),
            Finding::Reached("a.Page".into())
        );
        assert_eq!(finding(&[test]), Finding::Doubt("its probe failed".into()));
        assert_eq!(finding(&[end]), Finding::Doubt("its JVM did not list its classes".into()));
    }
}
