//! The console output of kotlinx-benchmark.
//!
//! ```text
//! … demo.Path.normalize | size=10
//! Warm-up #0: 636.228 ops/sec
//! Iteration #0: 1,795.28 ops/sec
//!   Success:   ~ 1,798.41 ops/sec ±0.28%
//!
//! js summary:
//! ```
//!
//! A table like JMH's follows the last line. On targets other than the JVM, both the percentage and
//! that table's error are 1.96 standard errors, and not the 99.9% interval that JMH's is. The error
//! is therefore computed from the iterations, and the table's rows give way to these entries. A table that
//! was pasted alone has its errors converted.

use super::line::{find, has, without_prefix};
use super::metric;
use super::number::{Number, Printed};
use super::shape::is_dotted_name;
use crate::model::{
    Caption, CaptionKind, Entry, Identity, Measurement, Mode, Origin, Results, Section, Unit, tidy,
};
use crate::stats::Spread;
use foldhash::HashSet;
use regex::regex;

/// The `…` before a benchmark's name, as it arrives through UTF-8, code pages 437 and 1252, and ASCII.
const ELLIPSES: [&str; 6] = ["…", "ΓÇª", "â€¦", "\u{fffd}", "...", "?"];

/// How far the score may be from the mean of the printed iterations, as a fraction of it.
const TOLERANCE: f64 = 0.001;

/// How many standard errors an error is on targets other than the JVM.
const ERRORS_OF_OTHER_TARGETS: f64 = 1.96;

#[derive(Default)]
pub(super) struct Console {
    running: Option<Running>,
    /// The section that the latest entries went to.
    section: Option<usize>,
    /// The method and parameters of each entry since the last summary.
    unsummarised: HashSet<(String, String)>,
    /// Whether the next table is the summary of those entries.
    expects_summary: bool,
}

/// A benchmark whose last line is yet to come.
struct Running {
    id: Identity,
    /// Whether an iteration has shown that the line with its name was more than prose.
    is_confirmed: bool,
    forks: Vec<Vec<f64>>,
    last_iteration: u64,
}

/// What became of a line.
pub(super) enum Taken {
    No,
    Yes,
    /// It ended a benchmark.
    Last(Box<Entry>),
}

impl Console {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Takes a line that no other reader wanted, and returns whether it names a benchmark or is the
    /// output of one.
    pub fn other_line(&mut self, line: &str) -> bool {
        self.expects_summary |= !self.unsummarised.is_empty() && line.trim_end().ends_with(" summary:");
        if !self.running.as_ref().is_some_and(|running| running.is_confirmed) {
            self.running = identity(line).map(|id| Running {
                id,
                is_confirmed: false,
                forks: Vec::new(),
                last_iteration: u64::MAX,
            });
        }
        self.is_running()
    }

    /// Takes a line while a benchmark is running.
    pub fn line(&mut self, line: &str) -> Taken {
        let Some(running) = &mut self.running else { return Taken::No };
        let text = without_prefix(line);
        if let Some((number, value)) = text.strip_prefix("Iteration ").and_then(|rest| rest.split_once(':')) {
            running.add_iteration(number, value);
        } else if text.starts_with("Warm-up ") {
            running.is_confirmed = true;
        } else if let Some(result) = text.strip_prefix("Success:") {
            let entry = self.running.take().and_then(|running| running.succeeded(result));
            return entry.map_or(Taken::No, |entry| Taken::Last(Box::new(entry)));
        } else if let Some(cause) = ["EXCEPTION:", "Failure:"].iter().find_map(|word| text.strip_prefix(word))
        {
            let entry = self.running.take().map(|running| running.failed(format!("threw {}", cause.trim())));
            return entry.map_or(Taken::No, |entry| Taken::Last(Box::new(entry)));
        } else if identity(line).is_some() {
            let cut_off = self.end();
            self.other_line(line);
            return cut_off.map_or(Taken::Yes, |entry| Taken::Last(Box::new(entry)));
        } else {
            // It is the benchmark's own output, or else the line above it named no benchmark after all.
            self.running.take_if(|running| !running.is_confirmed);
            return Taken::No;
        }
        Taken::Yes
    }

    /// Ends the benchmark that is running, if any, as one that was cut off.
    pub fn end(&mut self) -> Option<Entry> {
        let running = self.running.take().filter(|running| running.is_confirmed)?;
        Some(running.failed("the log ends before its result".to_owned()))
    }

    /// Adds an entry. Text above it, or a benchmark that comes again, begins a new run.
    pub fn add(&mut self, results: &mut Results, entry: Entry, captions: Vec<Caption>) {
        let is_new = self.unsummarised.insert(summary_key(&entry));
        if !is_new
            || !captions.is_empty()
            || self.section.is_none_or(|last| last + 1 != results.sections.len())
        {
            self.section = Some(results.sections.len());
            results.sections.push(Section::new(captions, None));
        }
        if !is_new {
            self.unsummarised = HashSet::from_iter([summary_key(&entry)]);
        }
        results.entries.push(Entry { section: results.sections.len() - 1, ..entry });
    }

    /// Drops the entries from `first_row` on that only summarise those of the console.
    pub fn drop_summary(&mut self, entries: &mut Vec<Entry>, first_row: usize) {
        if entries.len() > first_row && std::mem::take(&mut self.expects_summary) {
            let summarised = std::mem::take(&mut self.unsummarised);
            let rows = entries.split_off(first_row);
            entries.extend(rows.into_iter().filter(|row| !summarised.contains(&summary_key(row))));
        }
    }
}

/// Converts the errors of the entries from `first_row` on, where they are a summary of a target other than the JVM.
pub(super) fn convert_errors(results: &mut Results, first_row: usize) {
    let other_target = regex!(r"^(js|wasm|native|linux|macos|mingw)($|[A-Z])");
    for row in results.entries[first_row..].iter_mut().filter(|row| row.origin == Origin::Table) {
        let caption = results.sections[row.section].captions.last();
        if caption.is_some_and(|caption| {
            caption.kind == CaptionKind::Target && other_target.is_match(&caption.text)
        }) && let Some(Measurement { error: Some(error), count: Some(count @ 2..), .. }) = &mut row.primary
        {
            let count = *count as f64;
            let variance = (*error / ERRORS_OF_OTHER_TARGETS).powi(2) * count;
            *error = Spread { mean: 0.0, variance, count }.error();
        }
    }
}

/// What a row of the summary, whose names are shortened, has in common with its entry.
fn summary_key(entry: &Entry) -> (String, String) {
    let name = &entry.id.benchmark;
    let class = name.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
    (name[class..].to_owned(), entry.id.params.loose())
}

/// Reads `… demo.Path.normalize | size=10, text=a`.
fn identity(line: &str) -> Option<Identity> {
    let rest = ELLIPSES.iter().find_map(|mark| line[find(line, mark)? + mark.len()..].strip_prefix(' '))?;
    let (name, params) = rest.split_once(" | ").unwrap_or((rest, ""));
    (is_dotted_name(name.trim()) && !has(name, ":")).then(|| Identity {
        benchmark: tidy(name),
        params: params.trim_end().split(", ").filter_map(|pair| pair.split_once('=')).collect(),
        mode: Mode::Avgt,
        threads: None,
    })
}

/// The score and unit in `1,795.28 ops/sec`. A comma always groups thousands, except on the JVM,
/// which prints as JMH does and has no `#` or `~`.
fn score(text: &str, has_groups: bool) -> Option<Measurement> {
    if !has_groups {
        let (_, printed, unit) = Printed::at_end(text)?;
        return Some(printed.measurement(unit, None));
    }
    let mut words = text.split_ascii_whitespace();
    let digits = words.next()?;
    let ungrouped = || Number::parse(&digits.replace(',', ""));
    let score = Number::parse(digits).filter(|number| !number.may_be_grouped).or_else(ungrouped)?;
    Some(Printed::Exact { score, error: None }.measurement(words.next()?, None))
}

impl Running {
    fn add_iteration(&mut self, label: &str, value: &str) {
        self.is_confirmed = true;
        let number = label.trim_start_matches(['#', ' ']).parse().unwrap_or(0);
        if number <= self.last_iteration {
            self.forks.push(Vec::new());
        }
        self.last_iteration = number;
        if let Some((fork, measurement)) = self.forks.last_mut().zip(score(value, has(label, "#"))) {
            self.id.mode = Mode::of_unit(&measurement.unit);
            fork.extend(measurement.score);
        }
    }

    fn failed(self, cause: String) -> Entry {
        Entry { failure: Some(cause), ..Entry::new(self.id, Origin::Log, 0) }
    }

    fn succeeded(mut self, text: &str) -> Option<Entry> {
        let approximately = text.trim_start().strip_prefix('~');
        let mut result = score(approximately.unwrap_or(text), approximately.is_some())
            .filter(|result| Unit::is_primary(&result.unit))?;
        let mut entry = Entry::new(Identity { mode: Mode::of_unit(&result.unit), ..self.id }, Origin::Log, 0);
        self.forks.retain(|fork| !fork.is_empty());
        let spread = Spread::of(&self.forks.concat());
        let slack = result.resolution + TOLERANCE * spread.mean;
        if result.score.is_some_and(|score| (score - spread.mean).abs() <= slack) && spread.count > 0.0 {
            result.error = (spread.count >= Measurement::FEWEST_FOR_ERROR as f64).then(|| spread.error());
            result.count = Some(spread.count as u64);
            result.fork_count = Some(self.forks.len() as u32);
            result.forks = self.forks;
        } else if spread.count > 0.0 {
            entry.notes.push(metric::unusable_iterations());
        }
        metric::set_score(&mut entry, result);
        Some(entry)
    }
}
