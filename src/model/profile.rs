//! What a profiler saw in one fork of one benchmark.
//!
//! Every profiler's output becomes a [`Profile`], in shares of its samples. perfasm knows only the
//! method that was running, and fills the lists of methods, regions and sources. The other profilers
//! also know the callers, and fill [`Profile::stacks`] through [`stacks::Stacks`].
//!
//! Some profilers leave only the name of a file in the log. Their profile is a placeholder with a
//! [`ProfileFile`], which is read when it is first needed: reading a flight recording starts a JVM,
//! and a gate needs only the recordings of the few benchmarks that regressed.

pub(crate) mod frame;
pub(crate) mod stacks;

use serde::Serialize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// What the samples of a profile are samples of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Quantity {
    #[default]
    Time,
    Allocation,
    /// Anything else, such as cache misses. A share of these is no share of a score.
    Other,
}

impl Quantity {
    /// The quantity behind an event of perf or async-profiler.
    pub fn of_event(name: &str) -> Self {
        let name = name.to_lowercase();
        let is_time = matches!(name.as_str(), "cpu" | "wall")
            || ["cycles", "clock", "sampled", "time"].iter().any(|word| name.contains(word));
        match name.as_str() {
            "alloc" => Self::Allocation,
            // `stalled-cycles-frontend` counts only some of the cycles.
            _ if is_time && !name.contains("stall") => Self::Time,
            _ => Self::Other,
        }
    }
}

/// The fraction of each event's samples, in the order of [`Profile::events`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shares(pub [f32; Shares::MAX_EVENTS]);

impl Shares {
    /// Further event columns are counted, but their shares are not kept.
    pub const MAX_EVENTS: usize = 6;

    pub fn first(&self) -> f32 {
        self.0[0]
    }
}

/// What a profiler sampled, such as `cycles`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Event {
    pub name: Box<str>,
    /// How many samples were taken, or 0 where the profiler does not say.
    pub count: u64,
}

/// Where samples fell.
#[derive(Debug, PartialEq)]
pub(crate) struct Site {
    /// Without what differs between compilations; empty in the list of sources.
    pub symbol: Box<str>,
    /// The compiler tier or the library.
    pub source: Box<str>,
}

/// A row of one of the report's lists. Sites are shared: a large log repeats them endlessly.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HotSpot {
    pub site: Arc<Site>,
    pub shares: Shares,
}

/// A line of a region's code.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Instruction {
    pub share: f32,
    /// The address and the disassembly.
    pub text: Box<str>,
}

/// A stretch of hot code.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub spot: HotSpot,
    /// The hottest first; none where JMH listed the region without its code.
    pub instructions: Vec<Instruction>,
}

/// A chain of calls, and the share of the samples that were taken at its end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stack {
    /// The outermost caller comes first. There is at least one frame.
    pub frames: Vec<Arc<str>>,
    pub share: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// That of the first event.
    pub quantity: Quantity,
    pub events: Vec<Event>,
    pub regions: Vec<Region>,
    /// The methods that were running, whoever called them.
    pub methods: Vec<HotSpot>,
    pub sources: Vec<HotSpot>,
    pub stacks: Vec<Stack>,
    /// The largest share that a stack, or else a method, can have although it is not listed. It is 0
    /// where the list is whole.
    pub unlisted_limit: f32,
    /// For a profile of allocation: how much an operation allocated in the profiled fork.
    pub bytes_per_op: Option<f64>,
    /// The paths, as git gives them, of the source files that differ between the two sides.
    pub changed_files: Option<Arc<[String]>>,
    /// Where the samples are, if this is only a placeholder.
    pub file: Option<Box<ProfileFile>>,
}

/// The profiles in a file, or the reason why it cannot be read.
pub(crate) type FileContents = Result<Vec<Profile>, String>;

/// A file that a log names as a profiler's output.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProfileFile {
    pub path: PathBuf,
    /// The library opens no file but those it is given, so only the command sets a reader.
    pub reader: Option<fn(&ProfileFile) -> FileContents>,
    contents: OnceLock<FileContents>,
}

impl Profile {
    /// A placeholder for the profiles in the file at `path`.
    pub fn in_file(path: impl Into<PathBuf>) -> Self {
        let file = ProfileFile { path: path.into(), ..ProfileFile::default() };
        Self { file: Some(Box::new(file)), ..Self::default() }
    }

    /// Stands for a profile that could not be made. The reason is shown wherever it would have been used.
    pub fn unavailable(reason: String) -> Self {
        let file = ProfileFile { contents: OnceLock::from(Err(reason)), ..ProfileFile::default() };
        Self { file: Some(Box::new(file)), ..Self::default() }
    }

    /// This profile, or those that it is a placeholder for.
    pub fn contents(&self) -> Result<&[Self], &str> {
        let Some(file) = &self.file else { return Ok(std::slice::from_ref(self)) };
        file.contents
            .get_or_init(|| file.reader.map_or(Ok(Vec::new()), |read| read(file)))
            .as_deref()
            .map_err(String::as_str)
    }
}
