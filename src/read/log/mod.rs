//! JMH's console log: gathers each benchmark's lines into a [`Block`].

mod block;
mod environment;
mod header;
mod marker;
pub(super) mod nmt;

pub(super) use block::{Block, Blocks, Series};
pub(super) use marker::Marker;

use super::line::{find, has, without_prefix};
use super::number::{Number, Printed, last_word};
use crate::model::{Identity, Mode, Params, Unit, tidy};
use environment::EnvironmentLines;
use header::Header;
use std::mem::take;

/// More secondary metrics than any profiler has: lines past them are a benchmark's own output.
const MAX_SERIES: usize = 256;

/// The name of a benchmark whose own was cut from a paste.
const UNNAMED: &str = "(unnamed)";

/// What the lines after a marker are expected to hold.
#[derive(Default)]
enum Expect {
    #[default]
    Nothing,
    /// An iteration's score, which the benchmark's own output may have pushed to a later line:
    /// the last candidate is the one that JMH printed.
    Score(Option<(Printed, Unit)>),
    /// The secondary metrics of an iteration.
    Secondaries,
    /// The value of a result, within this many lines.
    Value { secondary: Option<String>, count: Option<u64>, lines: u8 },
    /// The exception under `<failure>`.
    Reason,
}

#[derive(Default)]
pub(super) struct Log {
    /// The blocks read and not yet taken; the last is still open.
    pub blocks: Blocks,
    header: Header,
    environment_lines: EnvironmentLines,
    label: Option<String>,
    in_warmup_fork: bool,
    /// Whether this is a log at all, and not prose about one.
    saw_iteration: bool,
    expect: Expect,
}

impl Log {
    /// Takes a marker. `label` is the text that was seen since the last one.
    pub fn marker(&mut self, marker: Marker<'_>, label: Option<String>) {
        self.end_iteration();
        if let Marker::Header(field, value) = marker {
            if self.header.is_ended_by(field) {
                self.end_header();
            }
            self.label = self.label.take().or(label);
            self.environment_lines.set(field, value);
            return self.header.set(field, value);
        } else if marker == Marker::Progress {
            self.label = self.label.take().or(label);
            return;
        }
        self.end_header();
        self.label = None;
        self.saw_iteration |= matches!(marker, Marker::Iteration(_));
        match marker {
            Marker::Iteration(rest) if !self.in_warmup_fork && self.running().is_some() => {
                match Printed::at_end(rest)
                    .map(|(before, printed, unit)| (before, printed, Unit::parse(unit)))
                {
                    Some((before, printed, unit)) if before.trim_ascii().is_empty() && unit.is_primary() => {
                        self.expect = Expect::Score(Some((printed, unit)));
                        self.end_iteration();
                        self.expect = Expect::Secondaries;
                    }
                    _ => {
                        self.expect = Expect::Score(None);
                        self.line(rest);
                    }
                }
            }
            Marker::Result { secondary, name, rest } => self.result(secondary, name, rest),
            Marker::Failure(what) => self.failure(what),
            _ => {}
        }
    }

    /// Takes a line that is no marker, and returns whether it belonged to the log.
    pub fn line(&mut self, line: &str) -> bool {
        let Some(block) = self.blocks.last_mut() else { return false };
        match &mut self.expect {
            Expect::Nothing => return false,
            Expect::Score(_) | Expect::Secondaries => return self.iteration_line(line),
            Expect::Reason if without_prefix(line).is_empty() => return true,
            Expect::Reason => block.failure = Some(format!("threw {}", without_prefix(line).trim_end())),
            // A profiler's report stands where a value would, and its lines may end like one.
            Expect::Value { .. }
                if super::profiler::starts(line) || has(line, "----") || has(line, "....") =>
            {
                self.expect = Expect::Nothing;
                return false;
            }
            Expect::Value { secondary, count, lines } => {
                if let Some((_, printed, unit)) = Printed::at_end(line) {
                    let measurement = printed.measurement(unit, *count);
                    match secondary.take() {
                        Some(label) => block.secondary.push((label, measurement)),
                        None => block.result = Some(measurement),
                    }
                } else if *lines > 0 {
                    *lines -= 1;
                    *count = count.or_else(|| Number::parse_count(line[find(line, "N = ")? + 4..].trim()));
                    return false;
                }
            }
        }
        self.expect = Expect::Nothing;
        true
    }

    /// Takes a line that nothing else had a use for, in case it is of NMT's statistics.
    pub fn other_line(&mut self, line: &str) {
        if !self.in_warmup_fork
            && let Some(block) = self.running()
            && let Some(bytes) = nmt::committed_bytes(line)
        {
            // A benchmark may print the statistics too. Those at the fork's exit come last.
            block.nmt_bytes.insert(block.forks_started, bytes);
        }
    }

    /// Ends the open block, and hands over all of them.
    pub fn take_blocks(&mut self) -> Blocks {
        self.end_iteration();
        self.end_header();
        take(&mut self.blocks)
    }

    /// Adds blocks that were read elsewhere.
    pub fn adopt(&mut self, mut blocks: Blocks) {
        self.end_header();
        if let Some(first) = blocks.first_mut() {
            first.label = self.label.take();
        }
        self.blocks.append(&mut blocks);
    }

    /// The block that a profile printed now belongs to.
    pub fn profiled_block(&mut self) -> Option<&mut Block> {
        self.end_header();
        if self.blocks.is_empty() {
            self.start_without_header(UNNAMED);
        }
        self.blocks.last_mut().map(AsMut::as_mut)
    }

    /// The open block, unless it has its result.
    fn running(&mut self) -> Option<&mut Block> {
        self.blocks.last_mut().map(AsMut::as_mut).filter(|block| block.has_header && block.result.is_none())
    }

    fn end_header(&mut self) {
        if self.header.is_empty() {
            return;
        }
        let mut header = take(&mut self.header);
        let after_warmup = self.in_warmup_fork;
        self.in_warmup_fork = header.fork.is_some_and(|fork| fork.warmup);
        if let (Some(benchmark), Some(mode)) =
            (header.benchmark.take(), header.mode.or(header.fork.map(|_| Mode::Avgt)))
        {
            let id = Identity { benchmark, params: take(&mut header.params), mode, threads: header.threads };
            let is_later_fork = header.fork.is_some_and(|fork| fork.number > 1 || after_warmup);
            if !(is_later_fork && self.running().is_some_and(|block| block.id == id)) {
                let environment = Some(self.environment_lines.environment(&header));
                let (label, iterations) = (self.label.take(), header.iterations);
                self.blocks.push(Box::new(Block {
                    has_header: true,
                    environment,
                    label,
                    iterations,
                    ..Block::new(id)
                }));
            }
        }
        if let Some((fork, block)) = header.fork.filter(|fork| !fork.warmup).zip(self.running()) {
            block.forks = Some(fork.of);
            block.forks_started += 1;
        }
    }

    fn start_without_header(&mut self, name: &str) {
        let id =
            Identity { benchmark: tidy(name), params: Params::default(), mode: Mode::Avgt, threads: None };
        self.blocks.push(Box::new(Block::new(id)));
    }

    fn iteration_line(&mut self, line: &str) -> bool {
        // Before 1.13, a sampled iteration reads `n = 7, mean = 145 ms/op, p{…} = …`.
        let old_sample = line.contains(", p{").then(|| line.split(", p{").next()).flatten();
        let Some((before, printed, unit)) = Printed::at_end(old_sample.unwrap_or(line)) else { return false };
        let (rest, word) = last_word(before);
        // Secondaries are indented, or in a log that lost its spacing stand alone.
        let label = word.strip_suffix(':').filter(|_| rest.is_empty() || rest.ends_with("  "));
        match (label, &mut self.expect) {
            (Some(label), Expect::Secondaries) => self.secondary_value(label, printed, unit),
            (Some(label), Expect::Score(Some(_))) if rest.ends_with("    ") => {
                self.end_iteration();
                self.expect = Expect::Secondaries;
                self.secondary_value(label, printed, unit);
            }
            (_, Expect::Score(candidate)) if Unit::parse(unit).is_primary() => {
                *candidate = Some((printed, Unit::parse(unit)));
            }
            _ => return false,
        }
        // A table's row also ends with a score, and must still be seen as one.
        label.is_some()
    }

    fn secondary_value(&mut self, label: &str, printed: Printed, unit: &str) {
        let Some(block) = self.running() else { return };
        let all = &mut block.secondary_series;
        if all.len() < MAX_SERIES && !all.iter().any(|(known, _)| known == label) {
            all.push((label.to_owned(), Series::default()));
        }
        if let Some((_, series)) = all.iter_mut().find(|(known, _)| known == label) {
            series.push(block.forks_started, printed, Unit::parse(unit));
        }
    }

    fn end_iteration(&mut self) {
        if let Expect::Score(Some((printed, unit))) = take(&mut self.expect)
            && let Some(block) = self.running()
        {
            block.series.push(block.forks_started, printed, unit);
        }
    }

    fn result(&mut self, secondary: bool, name: Option<&str>, rest: &str) {
        let has_result = self.blocks.last().is_some_and(|block| block.result.is_some());
        // In 0.x, a group's members follow its result as `Result "member": value`.
        let secondary = secondary || (has_result && name.is_some() && !rest.trim_ascii().is_empty());
        // From 1.17.4 on the name is the full one, which shows where a header was cut from a paste.
        let owner = name.map(|name| name.split(':').next().unwrap_or(name));
        let owner = owner.filter(|owner| owner.contains('.') && (!secondary || name != Some(owner)));
        let is_open = |block: &Block| {
            owner.is_none_or(|owner| block.id.benchmark == owner || block.id.benchmark == tidy(owner))
        };
        if !self.blocks.last().map(AsRef::as_ref).is_some_and(is_open) || (has_result && !secondary) {
            match owner {
                Some(owner) => self.start_without_header(owner),
                None => return,
            }
        }
        let label = name.unwrap_or_default();
        let label = owner.and_then(|owner| label.get(owner.len() + 1..)).unwrap_or(label);
        self.expect = Expect::Value { secondary: secondary.then(|| label.to_owned()), count: None, lines: 3 };
        self.line(rest);
    }

    fn failure(&mut self, what: &str) {
        // Where the headers were lost, a failure is nobody's, and must still be known.
        if self.saw_iteration && self.blocks.last().is_none_or(|block| !block.has_header) {
            self.start_without_header(UNNAMED);
        }
        let Some(block) = self.blocks.last_mut().filter(|block| block.result.is_none()) else { return };
        if what != "failure" {
            block.failure = Some(what.trim_start_matches("failure: ").to_owned());
        } else if block.failure.is_none() {
            block.failure = Some("threw an exception".to_owned());
            self.expect = Expect::Reason;
        }
    }
}
