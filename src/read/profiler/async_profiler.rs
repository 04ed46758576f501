//! The text of `-prof async`, and the lists of files that it and `-prof jfr` print for each fork.
//!
//! ```text
//! --- Execution profile ---
//! Total samples       : 82
//!
//! --- 110000000 ns (13.41%), 11 samples
//!   [ 0] shop.Bystanders.mix
//!   [ 1] shop.Bystanders.work
//!
//!           ns  percent  samples  top
//!   ----------  -------  -------  ---
//!    150000000   18.29%       15  shop.Bystanders.mix
//! Async profiler results:
//!   out/shop.Planted.newCall-AverageTime/summary-cpu.txt
//!   out/shop.Planted.newCall-AverageTime/collapsed-cpu.csv
//! ```
//!
//! Where a fork has the text, its files are not followed. Each fork and each later run writes over
//! those files, whereas the text is certain to belong to this fork.

use super::{first_word, percentage};
use crate::model::{Profile, Quantity, Stacks, frame};
use crate::read::line::{find, has};
use std::mem::take;

const TEXT_HEADING: &str = "--- Execution profile ---";
const FILE_HEADINGS: [&str; 2] = ["Async profiler results:", "JFR profiler results:"];

/// Shares are rounded, so those of a whole list may add up to a little less than 1.
const WHOLE_LIST: f64 = 0.99;

pub(super) fn starts(line: &str) -> bool {
    has(line, TEXT_HEADING) || FILE_HEADINGS.iter().any(|heading| line.ends_with(heading))
}

/// Reads the reports of one benchmark: one for each fork.
#[derive(Default)]
pub(super) struct AsyncProfiler {
    done: Vec<Profile>,
    fork: Fork,
    /// The length of the lines' prefix, learned from the last heading.
    margin: usize,
}

/// What has been read of one fork's report.
#[derive(Default)]
struct Fork {
    samples: f64,
    /// `ns`, `bytes`, or another word for an event that is counted.
    unit: String,
    /// The share and the frames, innermost first, of each stack.
    traces: Vec<(f64, Vec<String>)>,
    /// The list of methods, as stacks of one frame. It is used only where there are no traces.
    flat: Vec<(f64, Vec<String>)>,
    /// `None` above the list of files.
    files: Option<Vec<String>>,
}

impl AsyncProfiler {
    /// Takes a line, and returns whether it belonged to the report.
    pub fn line(&mut self, line: &str) -> bool {
        if let Some(margin) = find(line, TEXT_HEADING) {
            self.end_fork();
            self.margin = margin;
            return true;
        }
        if let Some(prefix) = FILE_HEADINGS.iter().find_map(|heading| line.strip_suffix(heading)) {
            if self.fork.files.is_some() {
                self.end_fork();
            }
            (self.margin, self.fork.files) = (prefix.len(), Some(Vec::new()));
            return true;
        }
        let text = line.get(self.margin..).unwrap_or_default().trim_ascii();
        match &mut self.fork.files {
            _ if text.is_empty() => true,
            Some(files) => {
                let is_file = [".jfr", ".csv", ".txt", ".html", ".svg"].iter().any(|end| text.ends_with(end));
                files.extend(is_file.then(|| text.to_owned()));
                is_file
            }
            None => self.fork.text_line(text),
        }
    }

    pub fn finish(mut self) -> Vec<Profile> {
        self.end_fork();
        self.done
    }

    fn end_fork(&mut self) {
        self.done.extend(take(&mut self.fork).into_profile());
    }
}

impl Fork {
    fn text_line(&mut self, text: &str) -> bool {
        if let Some((share, unit)) = trace_heading(text) {
            self.traces.push((share, Vec::new()));
            unit.clone_into(&mut self.unit);
        } else if let Some((name, (_, frames))) = numbered_frame(text).zip(self.traces.last_mut()) {
            frames.push(name.to_owned());
        } else if let Some((share, name)) = flat_row(text) {
            self.flat.push((share, vec![name.to_owned()]));
        } else if text.split_ascii_whitespace().skip(1).eq(["percent", "samples", "top"]) {
            first_word(text).0.clone_into(&mut self.unit);
        } else if let Some(total) = text.strip_prefix("Total samples") {
            self.samples = total.trim_start_matches([' ', ':']).parse::<u64>().unwrap_or(0) as f64;
        } else {
            // What is left is the rule under the list's heading, and counts such as `skipped : 2 (0.1%)`.
            return text.starts_with("-----") || (text.contains(": ") && text.ends_with("%)"));
        }
        true
    }

    /// The event that was sampled. Only the names of the files tell it exactly.
    fn event(&self) -> &str {
        let named = self.files.iter().flatten().find_map(|path| frame::event_of_file(path));
        named.unwrap_or(match self.unit.as_str() {
            "ns" => "cpu",
            "bytes" => "alloc",
            _ => "events",
        })
    }

    fn into_profile(self) -> Option<Profile> {
        let rows = if self.traces.is_empty() { &self.flat } else { &self.traces };
        let Some((smallest, _)) = rows.last() else {
            let with_ending = |end| self.files.iter().flatten().find(move |path| path.ends_with(end));
            return with_ending(".csv").or_else(|| with_ending(".jfr")).map(Profile::in_file);
        };
        let quantity = Quantity::of_event(self.event());
        let mut stacks = Stacks::default();
        for (share, frames) in rows {
            let names = frames.iter().rev().map(String::as_str);
            stacks.add_of_async_profiler(names, self.event(), *share);
        }
        let listed: f64 = rows.iter().map(|(share, _)| share).sum();
        if listed < WHOLE_LIST {
            stacks.add_unlisted(1.0 - listed, *smallest);
        }
        let samples = self.samples * stacks.total();
        Some(stacks.into_profile(self.event(), quantity, samples))
    }
}

/// The share and the unit in `--- 110000000 ns (13.41%), 11 samples`.
fn trace_heading(text: &str) -> Option<(f64, &str)> {
    let (_amount, rest) = first_word(text.strip_prefix("--- ")?);
    let (unit, rest) = first_word(rest);
    Some((percentage(first_word(rest).0.trim_matches(['(', ')', ',']))?, unit))
}

/// The name in `[ 0] shop.Bystanders.mix`.
fn numbered_frame(text: &str) -> Option<&str> {
    let (number, name) = text.strip_prefix('[')?.split_once("] ")?;
    number.trim_ascii().parse::<u32>().is_ok().then_some(name)
}

/// The share and the name in `150000000   18.29%       15  shop.Bystanders.mix`.
fn flat_row(text: &str) -> Option<(f64, &str)> {
    let (amount, rest) = first_word(text);
    let (percent, rest) = first_word(rest);
    let (_samples, name) = first_word(rest);
    amount.parse::<u64>().ok().and(percentage(percent)).map(|share| (share, name))
}
