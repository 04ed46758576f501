//! Collapsed stacks, as async-profiler and the flame graph tools write them.
//!
//! Each line is one stack, outermost frame first, and how often it was sampled: `a.B.c;a.B.d 12`. The
//! file does not say what was sampled. JMH puts that into its name, and without it time is assumed.

use super::Sampled;
use crate::model::{Quantity, Stacks, frame};
use encoding_rs_io::DecodeReaderBytes;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// The largest file, the longest line, and the most memory that the distinct stacks may take.
const LARGEST_FILE: u64 = 512 << 20;
const LONGEST_LINE: u64 = 1 << 20;
const MOST_KEPT: usize = 256 << 20;

/// Whether the first line of a file is a stack and a count.
pub(super) fn starts_with_stack(path: &Path) -> bool {
    let first = lines(path).ok().and_then(|mut lines| lines.next()?.ok());
    first.is_some_and(|(_, line)| stack_and_count(&line).is_some_and(|(stack, _)| stack.contains(';')))
}

/// There is always exactly one profile. It is empty where nothing was sampled.
pub(super) fn read(path: &Path) -> Result<Sampled, String> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(format!(
            "it is larger than the limit of {} MiB for collapsed stacks",
            LARGEST_FILE >> 20
        ));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let event = frame::event_of_file(&name).filter(|event| is_event(event));
    let event = event.unwrap_or(if name.contains("alloc") { "alloc" } else { "cpu" });

    let (mut stacks, mut has_calls) = (Stacks::default(), false);
    for line in lines(path)? {
        let (number, line) = line?;
        let (stack, count) =
            stack_and_count(&line).ok_or_else(|| format!("line {number} is not a stack and a count"))?;
        has_calls |= stack.contains(';');
        stacks.add_of_async_profiler(stack.split(';'), event, count as f64);
        if stacks.bytes > MOST_KEPT {
            return Err(format!("its distinct stacks take more than the limit of {} MiB", MOST_KEPT >> 20));
        }
    }
    let (samples, timed_loop) = (stacks.total(), stacks.timed_loop.clone());
    if samples > 0.0 && !has_calls {
        return Err("no line holds a stack, whose frames are parted by semicolons".to_owned());
    }
    Ok(Sampled { profiles: vec![stacks.into_profile(event, Quantity::of_event(event), samples)], timed_loop })
}

/// The lines that are not blank, with their numbers.
fn lines(path: &Path) -> Result<impl Iterator<Item = Result<(usize, String), String>>, String> {
    if !path.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut text = BufReader::new(DecodeReaderBytes::new(file.take(LARGEST_FILE)));
    let lines = (1..).map_while(move |number| {
        let mut line = String::new();
        match text.by_ref().take(LONGEST_LINE).read_line(&mut line) {
            Ok(0) => None,
            Ok(length) if length as u64 == LONGEST_LINE => {
                Some(Err(format!("line {number} is longer than the limit of {} MiB", LONGEST_LINE >> 20)))
            }
            Ok(_) => Some(Ok((number, line))),
            Err(error) => Some(Err(format!("line {number}: {error}"))),
        }
    });
    Ok(lines.filter(|line| !line.as_ref().is_ok_and(|(_, text)| text.trim().is_empty())))
}

fn stack_and_count(line: &str) -> Option<(&str, u64)> {
    let (stack, count) = line.trim().rsplit_once(' ')?;
    Some((stack, count.parse().ok()?))
}

/// Whether this names an event, and is not the user's own word, as in `collapsed-before.txt`.
fn is_event(word: &str) -> bool {
    let others = ["lock", "misses", "faults", "instructions", "branches", "switches", "loads", "stalled"];
    Quantity::of_event(word) != Quantity::Other || others.iter().any(|other| word.contains(other))
}
