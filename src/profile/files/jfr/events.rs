//! The text that `jfr print` writes.
//!
//! ```text
//! jdk.JavaMonitorEnter {
//!   startTime = 08:31:33.156
//!   duration = 2.30 ms
//!   eventThread = "shop.Planted.lock-jmh-worker-2" (javaThreadId = 18)
//!   stackTrace = [
//!     shop.Orders.audit() line: 76
//!     ...
//!   ]
//! }
//! ```

use crate::group::OrderedSet;
use std::io::{self, BufRead};

const DAY_IN_MILLISECONDS: f64 = 86_400_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A sample of a thread that is running Java code.
    Running,
    /// A sample of a thread in native code, which may be working or waiting.
    Native,
    Waiting,
    AllocationSample,
    /// An object that needed a new allocation buffer, or was too large for one.
    AllocationBuffer,
}

/// The events that are read, and the field that holds the amount of each.
const EVENTS: [(&str, Kind, &str); 9] = [
    ("jdk.ExecutionSample", Kind::Running, ""),
    ("jdk.NativeMethodSample", Kind::Native, ""),
    ("jdk.JavaMonitorEnter", Kind::Waiting, "duration"),
    ("jdk.JavaMonitorWait", Kind::Waiting, "duration"),
    ("jdk.ThreadPark", Kind::Waiting, "duration"),
    ("jdk.ThreadSleep", Kind::Waiting, "duration"),
    ("jdk.ObjectAllocationSample", Kind::AllocationSample, "weight"),
    ("jdk.ObjectAllocationInNewTLAB", Kind::AllocationBuffer, "tlabSize"),
    ("jdk.ObjectAllocationOutsideTLAB", Kind::AllocationBuffer, "allocationSize"),
];

/// The units of amounts, in milliseconds or in bytes.
const UNITS: [(&str, f64); 11] = [
    ("ns", 1e-6),
    ("us", 1e-3),
    ("ms", 1.0),
    ("s", 1e3),
    ("m", 6e4),
    ("h", 3.6e6),
    ("byte", 1.0),
    ("bytes", 1.0),
    ("kB", 1024.0),
    ("MB", 1_048_576.0),
    ("GB", 1_073_741_824.0),
];

/// The value of `--events`.
pub(super) fn wanted() -> String {
    EVENTS.map(|(name, ..)| name).join(",")
}

/// An index into the names of a [`Recording`].
type Name = usize;

pub(super) struct Event {
    pub kind: Kind,
    /// In milliseconds since the midnight before the recording began.
    pub time: f64,
    /// The milliseconds of a wait, or the bytes of an allocation.
    pub amount: f64,
    pub thread: Name,
    /// The type of the object that was allocated.
    pub class: Name,
    /// The innermost comes first.
    frames: Vec<Name>,
}

#[derive(Default)]
pub(super) struct Recording {
    pub events: Vec<Event>,
    /// Those of methods, threads and classes, each once.
    names: OrderedSet<String>,
}

impl Recording {
    pub fn parse(text: impl BufRead) -> io::Result<Self> {
        let mut recording = Self::default();
        let nothing = recording.intern("");
        // The event being read, and the name of the field that holds its amount.
        let mut open: Option<(Event, &str)> = None;
        for line in text.split(b'\n') {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_end();
            if let Some(name) = line.strip_suffix(" {").filter(|name| !name.starts_with(' ')) {
                open = EVENTS.iter().find(|(known, ..)| *known == name).map(|&(_, kind, field)| {
                    (
                        Event {
                            kind,
                            time: 0.0,
                            amount: 0.0,
                            thread: nothing,
                            class: nothing,
                            frames: Vec::new(),
                        },
                        field,
                    )
                });
            } else if line == "}" {
                recording.events.extend(open.take().map(|(event, _)| event));
            } else if let Some((event, amount_field)) = &mut open {
                recording.take_line(line.trim_start(), event, amount_field);
            }
        }
        recording.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(recording)
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[name]
    }

    /// The stack of an event, outermost frame first.
    pub fn frames<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a str> {
        event.frames.iter().rev().map(|&name| self.name(name))
    }

    fn take_line(&mut self, line: &str, event: &mut Event, amount_field: &str) {
        match line.split_once(" = ") {
            Some(("startTime", time)) => event.time = self.after_first(time_of_day(time).unwrap_or(0.0)),
            Some(("sampledThread" | "eventThread", thread)) => event.thread = self.intern(thread),
            Some(("objectClass", class)) => {
                event.class = self.intern(class.split(' ').next().unwrap_or(class))
            }
            Some((field, text)) if field == amount_field => event.amount = amount(text),
            Some(_) => {}
            None => event.frames.extend(line.split_once('(').map(|(method, _)| self.intern(method))),
        }
    }

    /// Only the time of day is printed, so a recording that passes midnight seems to go back in time.
    fn after_first(&self, time: f64) -> f64 {
        let is_next_day =
            self.events.first().is_some_and(|first| first.time - time > DAY_IN_MILLISECONDS / 2.0);
        if is_next_day { time + DAY_IN_MILLISECONDS } else { time }
    }

    fn intern(&mut self, name: &str) -> Name {
        self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.to_owned()).0)
    }
}

/// `08:31:33.156`, in milliseconds. Later JDKs add the date in brackets.
fn time_of_day(text: &str) -> Option<f64> {
    let mut parts = text.split(' ').next()?.split(':');
    let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Some((seconds * 1000.0).round())
}

/// `2.30 ms`, `1 m 2 s` or `5.2 kB`.
fn amount(text: &str) -> f64 {
    let words: Vec<&str> = text.split(' ').collect();
    let parts = words.chunks_exact(2).filter_map(|part| {
        let (_, size) = UNITS.iter().find(|(unit, _)| *unit == part[1])?;
        Some(part[0].parse::<f64>().ok()? * size)
    });
    parts.sum()
}
