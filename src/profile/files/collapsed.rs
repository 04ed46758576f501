//! Collapsed stacks, as async-profiler and the flame graph tools write them.
//!
//! Each line is one stack, outermost frame first, and how often it was sampled: `a.B.c;a.B.d 12`. The
//! file does not say what was sampled. JMH puts that into its name, and without it time is assumed.

use super::Sampled;
use crate::model::{Quantity, Stacks, frame};
use encoding_rs_io::DecodeReaderBytes;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// There is always exactly one profile. It is empty where nothing was sampled.
pub(super) fn read(path: &Path) -> Result<Sampled, String> {
    if !path.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let event = frame::event_of_file(&name).filter(|event| is_event(event));
    let event = event.unwrap_or(if name.contains("alloc") { "alloc" } else { "cpu" });

    let (mut stacks, mut has_calls) = (Stacks::default(), false);
    for (index, line) in BufReader::new(DecodeReaderBytes::new(file)).lines().enumerate() {
        let line = line.map_err(|error| format!("line {}: {error}", index + 1))?;
        if line.trim().is_empty() {
            continue;
        }
        let row =
            line.trim().rsplit_once(' ').and_then(|(stack, count)| Some((stack, count.parse::<u64>().ok()?)));
        let (stack, count) = row.ok_or_else(|| format!("line {} is not a stack and a count", index + 1))?;
        has_calls |= stack.contains(';');
        stacks.add_of_async_profiler(stack.split(';'), event, count as f64);
    }
    let (samples, timed_loop) = (stacks.total(), stacks.timed_loop.clone());
    if samples > 0.0 && !has_calls {
        return Err("no line holds a stack, whose frames are parted by semicolons".to_owned());
    }
    Ok(Sampled { profiles: vec![stacks.into_profile(event, Quantity::of_event(event), samples)], timed_loop })
}

/// Whether this names an event, and is not the user's own word, as in `collapsed-before.txt`.
fn is_event(word: &str) -> bool {
    let others = ["lock", "misses", "faults", "instructions", "branches", "switches", "loads", "stalled"];
    Quantity::of_event(word) != Quantity::Other || others.iter().any(|other| word.contains(other))
}
