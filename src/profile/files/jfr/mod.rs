//! Flight recordings, read through the JDK's own `jfr print`.
//!
//! A recording gives up to two profiles. That of time has the samples of running threads, and also
//! the time for which the benchmark's threads were blocked or asleep, since a lock costs nothing else.
//! That of allocation has the sampled objects, each standing for the bytes allocated since the last.

mod events;

use super::Sampled;
use crate::jvm::jdk;
use crate::model::{Profile, Quantity, Stacks, frame};
use crate::process;
use events::{Event, Kind, Recording};
use foldhash::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

/// The names under which the two profiles are listed.
const TIME_EVENT: &str = "jfr time";
const ALLOCATION_EVENT: &str = "jfr allocation";

const MAGIC: &[u8; 4] = b"FLR\0";

/// Above the 250 MB at which the JDK itself caps a recording by default.
const LARGEST_FILE: u64 = 512 << 20;

/// `jfr print` shows only five frames unless told otherwise. Recordings have 64 by default.
const STACK_DEPTH: &str = "256";

/// The sampling periods of the JDK's own settings, and of ours, lie within these milliseconds.
const SHORTEST_PERIOD: f64 = 1.0;
const LONGEST_PERIOD: f64 = 20.0;

/// The part of a recording that counts.
#[derive(Clone, Copy)]
pub(crate) enum Window {
    Whole,
    /// The end of the time in which the benchmark ran, which leaves out its warm-up.
    LastSeconds(f64),
}

pub(super) fn is_recording(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start == MAGIC
}

/// `tool` is the `jfr` to run, if the user named a JDK. It must never follow from the `java` that a log
/// names, since anyone may have written the log.
pub(crate) fn read(path: &Path, tool: Option<&Path>, window: Window) -> Result<Sampled, String> {
    if !is_recording(path) {
        return Err("it is not a flight recording".to_owned());
    }
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(format!(
            "it is larger than the limit of {} MiB for a flight recording",
            LARGEST_FILE >> 20
        ));
    }
    Ok(profiles(&print(path, &tool.map_or_else(|| jdk::default_tool("jfr"), Path::to_owned))?, window))
}

/// Asks for text and not for JSON, which is twenty times as large: it describes the class loader and
/// the module of every frame.
fn print(path: &Path, tool: &Path) -> Result<Recording, String> {
    let mut command = Command::new(tool);
    command.args(["-J-Duser.language=en", "-J-Duser.country=US", "-J-Duser.timezone=UTC"]);
    command.args(["-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8", "-J-XX:TieredStopAtLevel=1"]);
    command.args(["print", "--stack-depth", STACK_DEPTH, "--events", &events::wanted()]);
    command.arg(std::path::absolute(path).map_err(|error| error.to_string())?);
    let remedy = "set JAVA_HOME to a JDK, 11 or later";
    let ending = process::read_output(command.stdin(Stdio::null()), remedy, |text| {
        Recording::parse(BufReader::new(text))
    })
    .map_err(|error| error.to_string())?;
    match ending.stdout {
        Ok(recording) if ending.status.success() => Ok(recording),
        _ => {
            let complaint =
                ending.stderr.lines().find(|line| !line.is_empty() && !line.starts_with("Picked up "));
            Err(complaint.map_or_else(|| format!("jfr print ended with {}", ending.status), str::to_owned))
        }
    }
}

fn profiles(recording: &Recording, window: Window) -> Sampled {
    let start = start_of(recording, window);
    let (time, timed_loop) = time_profile(recording, start);
    let profiles = time.into_iter().chain(allocation_profile(recording, start)).collect();
    Sampled { profiles, timed_loop }
}

/// The time from which events count.
fn start_of(recording: &Recording, window: Window) -> f64 {
    let Window::LastSeconds(seconds) = window else { return f64::NEG_INFINITY };
    // A stack that is too deep has lost JMH's frames. One that has them must be in the timed loop, and
    // not in a method that tears down.
    let last = recording.events.iter().rfind(|event| {
        let is_deep = !recording.frames(event).any(frame::is_generated_or_jmh);
        is_benchmark_at_work(recording, event)
            && (is_deep || recording.frames(event).any(frame::is_timed_loop))
    });
    last.map_or(f64::NEG_INFINITY, |event| event.time - 1000.0 * seconds)
}

fn time_profile(recording: &Recording, start: f64) -> (Option<Profile>, Option<Arc<str>>) {
    let period = sampling_period(recording);
    let mut stacks = Stacks::default();
    for event in recording.events.iter().filter(|event| event.time >= start) {
        let samples = match event.kind {
            Kind::Running => 1.0,
            Kind::Native if is_benchmark_at_work(recording, event) => 1.0,
            // A wait counts for as many samples as a running thread would have got in that time.
            Kind::Waiting if is_benchmark_at_work(recording, event) => event.amount / period,
            _ => continue,
        };
        stacks.add(recording.frames(event), samples);
    }
    let (samples, timed_loop) = (stacks.total(), stacks.timed_loop.clone());
    ((samples >= 1.0).then(|| stacks.into_profile(TIME_EVENT, Quantity::Time, samples)), timed_loop)
}

/// Most threads that wait, or sit in native code, are merely idle.
fn is_benchmark_at_work(recording: &Recording, event: &Event) -> bool {
    recording.name(event.thread).contains("-jmh-worker-") && !recording.frames(event).all(frame::is_platform)
}

/// The milliseconds between two samples of a running thread. Gaps are longer wherever the thread was
/// not running, so a low quantile of them is taken.
fn sampling_period(recording: &Recording) -> f64 {
    let mut last_times = HashMap::default();
    let samples = recording.events.iter().filter(|event| event.kind == Kind::Running);
    let mut gaps: Vec<f64> =
        samples.filter_map(|event| Some(event.time - last_times.insert(event.thread, event.time)?)).collect();
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 10).map_or(LONGEST_PERIOD, |gap| gap.clamp(SHORTEST_PERIOD, LONGEST_PERIOD))
}

/// `None` where allocation was not recorded. JDK 16 replaced the events for each buffer with samples.
fn allocation_profile(recording: &Recording, start: f64) -> Option<Profile> {
    let kind = [Kind::AllocationSample, Kind::AllocationBuffer]
        .into_iter()
        .find(|&kind| recording.events.iter().any(|event| event.kind == kind))?;
    let mut threads_seen = HashSet::default();
    let mut events: Vec<&Event> = recording.events.iter().filter(|event| event.kind == kind).collect();
    // A thread's first sample stands for all that it allocated before the recording began.
    events.retain(|event| {
        !(threads_seen.insert(event.thread) && kind == Kind::AllocationSample) && event.time >= start
    });
    let heaviest = if kind == Kind::AllocationSample { usual_weight_limit(&events) } else { f64::INFINITY };

    let (mut stacks, mut squares) = (Stacks::default(), 0.0);
    for event in events {
        let weight = event.amount.min(heaviest);
        if stacks.add_allocation(recording.frames(event).chain([recording.name(event.class)]), weight) {
            squares += weight.powi(2);
        }
    }
    // Samples of unequal weight tell as much as this many of equal weight (Kish's effective sample size).
    let samples = if squares > 0.0 { stacks.total().powi(2) / squares } else { 0.0 };
    Some(stacks.into_profile(ALLOCATION_EVENT, Quantity::Allocation, samples))
}

/// The recorder samples in bursts, and the first sample after a pause stands for all the bytes since the
/// last: often a thousand times the usual. Those bytes have nothing to do with that sample's stack, and a
/// few such samples would drown the rest. So none weighs more than the 90th percentile.
fn usual_weight_limit(samples: &[&Event]) -> f64 {
    let mut weights: Vec<f64> = samples.iter().map(|sample| sample.amount).collect();
    weights.sort_by(f64::total_cmp);
    weights.get(weights.len() * 9 / 10).copied().unwrap_or(f64::INFINITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKER: &str = "a.B.c-jmh-worker-1";

    /// An event as `jfr print` writes it. `methods` are called from JMH's timed loop, the innermost first.
    fn event(kind: &str, milliseconds: u32, thread: &str, fields: &str, methods: &[&str]) -> String {
        let frames: String = methods.iter().map(|method| format!("    {method}(int) line: 7\n")).collect();
        format!(
            "jdk.{kind} {{\n  startTime = 08:31:33.{milliseconds:03} (2026-12-26)\n  {fields}\n  \
             eventThread = \"{thread}\" (javaThreadId = 17)\n  stackTrace = [\n{frames}    \
             a.jmh_generated.B_c_jmhTest.c_avgt_jmhStub(InfraControl) line: 190\n    ...\n  ]\n}}\n\n"
        )
    }

    fn shares(events: &[String], window: Window) -> Vec<Vec<(String, f32)>> {
        let recording = Recording::parse(events.concat().as_bytes()).unwrap();
        let listed = profiles(&recording, window).profiles.into_iter().map(|profile| {
            profile.stacks.iter().map(|stack| (stack.frames.join(" > "), stack.share)).collect()
        });
        listed.collect()
    }

    #[test]
    fn a_wait_of_the_benchmark_counts_for_the_samples_that_it_displaced() {
        let running = [0, 10].map(|time| event("ExecutionSample", time, WORKER, "", &["a.B.work", "a.B.c"]));
        let blocked = event("JavaMonitorEnter", 20, WORKER, "duration = 60.0 ms", &["a.B.lock", "a.B.c"]);
        let idle = event("ThreadPark", 30, "pool-1", "duration = 1 m 2 s", &["a.Pool.take"]);
        assert_eq!(
            shares(&[&running[..], &[blocked, idle]].concat(), Window::Whole),
            [[("a.B.c > a.B.lock".to_owned(), 0.75), ("a.B.c > a.B.work".to_owned(), 0.25)]]
        );
    }

    #[test]
    fn allocation_is_weighed_in_bytes_without_the_first_sample_of_a_thread() {
        let events = [("9.5 GB", "a.B.early"), ("1.5 MB", "a.B.large"), ("512.0 kB", "a.B.small")].map(
            |(weight, method)| {
                let fields = format!("objectClass = byte[] (classLoader = bootstrap)\n  weight = {weight}");
                event("ObjectAllocationSample", 0, WORKER, &fields, &[method])
            },
        );
        assert_eq!(
            shares(&events, Window::Whole),
            [[("a.B.large > new byte[]".to_owned(), 0.75), ("a.B.small > new byte[]".to_owned(), 0.25)]]
        );
    }

    #[test]
    fn the_sample_after_a_pause_does_not_drown_the_others() {
        let events: Vec<String> = (0..=20)
            .map(|time| {
                let (weight, method) =
                    if time == 7 { ("90.0 MB", "a.B.rare") } else { ("64.0 kB", "a.B.usual") };
                event(
                    "ObjectAllocationSample",
                    time,
                    WORKER,
                    &format!("objectClass = int[]\n  weight = {weight}"),
                    &[method],
                )
            })
            .collect();
        assert_eq!(shares(&events, Window::Whole)[0][1], ("a.B.rare > new int[]".to_owned(), 0.05));
    }

    #[test]
    fn a_recording_past_the_limit_is_refused_without_being_printed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, MAGIC).unwrap();
        file.as_file().set_len(LARGEST_FILE + 1).unwrap();
        let refusal = read(file.path(), Some(Path::new("no-such-tool")), Window::Whole).err();
        assert_eq!(refusal.unwrap(), "it is larger than the limit of 512 MiB for a flight recording");
    }

    #[test]
    fn the_warm_up_can_be_left_out() {
        let events = [(0, "a.B.cold"), (500, "a.B.cold"), (700, "a.B.warm"), (900, "a.B.warm")]
            .map(|(time, method)| event("ExecutionSample", time, WORKER, "", &[method]));
        assert_eq!(shares(&events, Window::LastSeconds(0.3)), [[("a.B.warm".to_owned(), 1.0)]]);
    }
}
