//! Runs one fork under the Flight Recorder, and reads what it recorded.
//!
//! The recording starts with the JVM, and its warm-up is cut off afterwards. Starting it later, as
//! `-prof jfr` does, makes the JVM throw away compiled code just as the measurement begins.

use crate::error::{Error, Result};
use crate::folder::causes::{ProfiledCase, ProfiledFork};
use crate::measure::experiment::{Experiment, ExtraFork};
use crate::model::{Entry, Mode, Quantity, Unit};
use crate::profile::files::jfr::{self, Window};
use crate::profile::{allocated_bytes, time_per_op};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Without these, a sample in inlined code is given to the method that it was inlined into.
const PRECISE_SAMPLES: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"];

/// Allocation is sampled when a thread's buffer is full, and by default that holds megabytes. Small
/// buffers cost time, so they are used only where allocation is what regressed.
const SMALL_BUFFERS: [&str; 2] = ["-XX:-ResizeTLAB", "-XX:TLABSize=64k"];

/// The events that are recorded, each with a setting of its own. Shorter waits than these are so
/// frequent that recording them would change the contention.
const EVENTS_OF_TIME: [(&str, &str, &str); 6] = [
    ("ExecutionSample", "period", "1 ms"),
    ("NativeMethodSample", "period", "1 ms"),
    ("JavaMonitorEnter", "threshold", "100 us"),
    ("JavaMonitorWait", "threshold", "100 us"),
    ("ThreadPark", "threshold", "100 us"),
    ("ThreadSleep", "threshold", "100 us"),
];
const SAMPLED_ALLOCATION: [(&str, &str, &str); 1] = [("ObjectAllocationSample", "throttle", "1000/s")];

/// Older JDKs have no samples of allocation, only an event for every buffer.
const FIRST_JDK_THAT_SAMPLES_ALLOCATION: u32 = 16;
const ALLOCATION_BY_BUFFER: [(&str, &str, &str); 2] =
    [("ObjectAllocationInNewTLAB", "enabled", "true"), ("ObjectAllocationOutsideTLAB", "enabled", "true")];

pub(super) struct Recorder {
    /// The length of the measurement.
    pub length: Duration,
    /// What regressed. Both time and allocation are always recorded.
    pub quantity: Quantity,
    /// Where the recording is kept, for users who want to open it in another tool.
    pub file: PathBuf,
}

impl Recorder {
    /// Records one more fork of a side. `None` if Ctrl-C or the time limit ended it.
    pub fn run(&self, experiment: &mut Experiment<'_>, side: &ProfiledCase) -> Result<Option<ProfiledFork>> {
        let place = (experiment.folder().manifest.sides.iter())
            .position(|other| other.label == side.variant && other.condition == side.condition)
            .ok_or_else(|| Error::usage("it is not among the run's variants"))?;
        let jdk = experiment.jdk(&side.id, place)?;
        let samples_allocation =
            jdk.feature_release().is_none_or(|release| release >= FIRST_JDK_THAT_SAMPLES_ALLOCATION);
        let tool = (jdk.tool("jfr"))
            .ok_or_else(|| Error::usage("its Java has no jfr command; use a full JDK, 11 or later"))?;

        let file = std::path::absolute(&self.file)?;
        let settings = file.with_file_name("settings.jfc");
        std::fs::write(&settings, settings_text(samples_allocation)).map_err(Error::io(&settings))?;
        // A recording that a killed run left here must not be taken for this fork's.
        std::fs::write(&file, "").map_err(Error::io(&file))?;
        let mut jvm_flags = Vec::from(PRECISE_SAMPLES.map(String::from));
        if self.quantity == Quantity::Allocation && samples_allocation {
            jvm_flags.extend(SMALL_BUFFERS.map(String::from));
        }
        jvm_flags.push(format!(
            "-XX:StartFlightRecording=settings={},filename={}",
            as_value(&settings),
            as_value(&file)
        ));

        let extra = ExtraFork { jvm_flags, profilers: vec!["gc".to_owned()], measurement: self.length };
        let Some(entries) = experiment.extra_fork(&side.id, place, &extra)? else { return Ok(None) };
        let entry = only_result(&entries)?;
        let sampled = jfr::read(&file, Some(&tool), self.window(entry))
            .map_err(|why| Error::usage(why).in_file(self.file.display()))?;
        Ok(Some(ProfiledFork::new(self.length.as_secs_f64(), allocated_bytes(entry), &sampled.profiles)))
    }

    /// Single shots have no warm-up that could be told from the measurement by the clock.
    fn window(&self, entry: &Entry) -> Window {
        if entry.id.mode == Mode::Ss {
            return Window::Whole;
        }
        // An iteration ends only with an operation, so a slow one makes it longer than was asked.
        let length = self.length.as_secs_f64();
        let whole_operations =
            time_per_op(entry, &Unit::parse("s/op")).map(|time| (length / time).ceil() * time);
        Window::LastSeconds(whole_operations.unwrap_or(length))
    }
}

/// A fork gives several results where JMH runs all the values of a parameter. Each of those JVMs writes
/// over the recording of the one before.
fn only_result(entries: &[Entry]) -> Result<&Entry> {
    if let Some(failure) = entries.iter().find_map(|entry| entry.failure.as_ref()) {
        return Err(Error::usage(format!("under the Flight Recorder it failed ({failure})")));
    }
    match entries {
        [entry] => Ok(entry),
        _ => Err(Error::usage("one of its parameters has a value that JMH's -p cannot choose")),
    }
}

/// A path as a value among the recorder's options, which commas part from each other.
fn as_value(path: &Path) -> String {
    let text = path.display().to_string();
    if text.contains(',') { format!("\"{text}\"") } else { text }
}

/// The JDK's own settings sample too seldom, and also record the environment with any secrets in it.
fn settings_text(samples_allocation: bool) -> String {
    let of_allocation: &[_] = if samples_allocation { &SAMPLED_ALLOCATION } else { &ALLOCATION_BY_BUFFER };
    let mut text = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration version=\"2.0\" label=\"jmhstat\">\n",
    );
    for (event, setting, value) in EVENTS_OF_TIME.iter().chain(of_allocation) {
        text += &format!("  <event name=\"jdk.{event}\">\n");
        for (name, value) in [("enabled", "true"), ("stackTrace", "true"), (setting, value)] {
            text += &format!("    <setting name=\"{name}\">{value}</setting>\n");
        }
        text += "  </event>\n";
    }
    text + "</configuration>\n"
}
