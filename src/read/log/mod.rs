//! Reads JMH's console log, and gathers each benchmark's lines into a [`Block`].
//!
//! The log is a sequence of [`Marker`]s, such as `# Fork: 1 of 5` and `Iteration 1:`, with anything
//! between them, since a benchmark's own output lands there too. Each marker sets what the lines
//! after it are [expected](Expect) to hold, and a line that does not fit is left to other readers.

mod block;
mod environment;
mod header;
mod marker;
pub(super) mod nmt;

pub(super) use block::{Block, Blocks, Series};
pub(super) use marker::{Field, Marker};

use super::captions::Captions;
use super::line::{find, has, without_prefix};
use super::number::{Number, Printed, last_word};
use crate::model::{Caption, CaptionKind, Identity, Mode, UNNAMED, Unit, tidy, words};
use environment::EnvironmentLines;
use header::Header;
use std::mem::take;

/// More secondary metrics than any profiler has: lines past them are a benchmark's own output.
const MAX_SERIES: usize = 256;

/// Parameters that are longer than this have lost their closing bracket.
const LONGEST_PARAMETERS: usize = 4 << 10;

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
    /// The rest of these parameters, one of whose values has a line break.
    Parameters(String),
}

#[derive(Default)]
pub(super) struct Log {
    /// The blocks read and not yet taken; the last is still open.
    pub blocks: Blocks,
    header: Header,
    environment_lines: EnvironmentLines,
    /// The text above the header being read.
    captions: Vec<Caption>,
    in_warmup_fork: bool,
    /// Whether this is a log at all, and not prose about one.
    saw_iteration: bool,
    expect: Expect,
}

impl Log {
    /// Takes a marker, and any captions that the next block is to have.
    pub fn marker(&mut self, marker: Marker<'_>, captions: Vec<Caption>) {
        self.end_iteration();
        if let Marker::Header(field, value) = marker {
            self.header_line(field, value);
            if field == Field::Benchmark {
                self.captions = captions;
            }
            return;
        } else if marker == Marker::Progress {
            return;
        }
        self.end_header();
        self.saw_iteration |= matches!(marker, Marker::Iteration(_));
        match marker {
            Marker::Iteration(rest) if !self.in_warmup_fork && self.running().is_some() => {
                self.iteration(rest)
            }
            Marker::Result { secondary, name, rest } => self.result(secondary, name, rest),
            Marker::Failure(what) => self.failure(what),
            _ => {}
        }
    }

    /// Takes a marker of an excerpt whose header was cut. If it begins a block, that gets the captions.
    pub fn marker_without_header(&mut self, marker: Marker<'_>, captions: &mut Captions) {
        let blocks_before = self.blocks.len();
        self.marker(marker, Vec::new());
        if let Some(block) = self.blocks.get_mut(blocks_before) {
            block.captions = captions.take();
        }
    }

    /// Whether the lines that come now are those of a block that has its header.
    pub fn is_in_block(&self) -> bool {
        self.header.benchmark.is_some() || self.blocks.last().is_some_and(|block| block.has_header)
    }

    pub fn is_in_header(&self) -> bool {
        !self.header.is_empty()
    }

    /// The JDK and the thread count in header lines that name no benchmark. People leave those above
    /// a table to say how it was measured.
    pub fn settings_without_benchmark(&mut self) -> Vec<Caption> {
        if self.header.is_empty() || self.header.benchmark.is_some() {
            return Vec::new();
        }
        let jdk =
            self.environment_lines.environment(&self.header).jdk.as_ref().map(|jdk| format!("JDK {jdk}"));
        let threads = self.header.threads.map(|threads| words::counted(threads as usize, "thread"));
        jdk.into_iter().chain(threads).map(|text| Caption { text, kind: CaptionKind::Remark }).collect()
    }

    fn header_line(&mut self, field: Field, value: &str) {
        if self.header.is_ended_by(field) {
            self.end_header();
        }
        self.environment_lines.set(field, value);
        self.header.set(field, value);
        if field == Field::Parameters && is_unclosed(value) {
            self.expect = Expect::Parameters(value.to_owned());
        }
    }

    /// A blank line ends the header, and with it any value that spans lines.
    pub fn end_parameters(&mut self) {
        if matches!(self.expect, Expect::Parameters(_)) {
            self.expect = Expect::Nothing;
        }
    }

    /// Takes what follows `Iteration 1:`.
    fn iteration(&mut self, rest: &str) {
        let score = Printed::at_end(rest).filter(|(before, ..)| before.trim_ascii().is_empty());
        match score.map(|(_, printed, unit)| (printed, Unit::parse(unit))) {
            Some((printed, unit)) if unit.is_primary() => {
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

    /// Takes a line that is no marker, and returns whether it belonged to the log.
    pub fn line(&mut self, line: &str) -> bool {
        if let Expect::Parameters(text) = &mut self.expect {
            text.extend([" ", line.trim()]);
            if !is_unclosed(text) || text.len() > LONGEST_PARAMETERS {
                self.header.set(Field::Parameters, text);
                self.expect = Expect::Nothing;
            }
            return true;
        }
        let Some(block) = self.blocks.last_mut() else { return false };
        match &mut self.expect {
            Expect::Nothing | Expect::Parameters(_) => return false,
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
                let (captions, iterations) = (take(&mut self.captions), header.iterations);
                self.blocks.push(Box::new(Block {
                    has_header: true,
                    environment,
                    captions,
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
        let id = Identity { benchmark: tidy(name), mode: Mode::Avgt, ..Identity::default() };
        self.blocks.push(Box::new(Block::new(id)));
    }

    fn iteration_line(&mut self, line: &str) -> bool {
        // Before 1.13, a sampled iteration reads `n = 7, mean = 145 ms/op, p{…} = …`.
        let old_sample = line.contains(", p{").then(|| line.split(", p{").next()).flatten();
        let Some((before, printed, unit)) = Printed::at_end(old_sample.unwrap_or(line)) else { return false };
        let (rest, word) = match find(before, "mempool.") {
            // The names of memory pools have spaces in them.
            Some(start) => (&before[..start], before[start..].trim_end()),
            None => last_word(before),
        };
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

/// Whether more brackets open in `text` than close.
fn is_unclosed(text: &str) -> bool {
    let count = |bracket| memchr::memchr_iter(bracket, text.as_bytes()).count();
    count(b'(') > count(b')')
}
