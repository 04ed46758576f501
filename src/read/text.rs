//! Reads text line by line, and hands each line to the reader that it belongs to.
//!
//! A file may hold several runs, tables with and without their logs, profiles, JSON and prose, in
//! any order. [`Text::line`] lists the readers in the order in which they are asked. Whenever one
//! run or table gives way to the next, what has been gathered is assembled into entries.

use super::captions::Captions;
use super::kotlinx::{self, Taken};
use super::log::{Blocks, Field, Log, Marker};
use super::profiler::{self, Profiles};
use super::room::{self, Room};
use super::stream::Stream;
use super::table::{self, Fault, Found, Table};
use super::unread::{self, Unread};
use super::{Content, Reading, assemble, json, line, reflow};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entry, Note, NoteCode, Results, Section, side};
use std::io::Read;
use std::mem::take;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Text {
    results: Results,
    log: Log,
    table: Table,
    kotlinx: kotlinx::Console,
    captions: Captions,
    /// `None` where profiles are passed over.
    profiles: Option<Profiles>,
    in_profile: bool,
    /// Whether the last marker was one of a block's results, below which JMH prints details.
    in_result: bool,
    /// The blocks that the table being read may repeat.
    blocks: Blocks,
    /// Whether `# Run complete` followed those blocks.
    is_run_complete: bool,
    /// Whether anything of JMH's was seen, even if no result was.
    has_seen_jmh: bool,
    /// Whether one of jmhstat's own reports has begun. Those lie among results, and only repeat them.
    has_seen_report: bool,
    /// The entries that came from tables with two results to a row.
    side_by_side: Vec<Range<usize>>,
    unread: Vec<Unread>,
    room: Room,
}

/// The blocks at the start of a stream, and how much of it they take.
pub(super) struct Ahead {
    blocks: Blocks,
    captions: Captions,
    pub bytes: u64,
    /// About how much memory the blocks take.
    pub kept: usize,
}

impl Text {
    pub fn new(with_profiles: bool) -> Self {
        Self { profiles: with_profiles.then(Profiles::default), ..Self::default() }
    }

    /// Reads a stream to its end.
    pub fn read(&mut self, stream: &mut Stream<impl Read>) -> Result<()> {
        while self.next_line(stream)?.is_some() {}
        Ok(())
    }

    /// Reads the JSON with which the stream goes on, up to the first text that is not JSON.
    pub fn read_json(&mut self, stream: &mut Stream<impl Read>) -> Result<()> {
        self.end_everything()?;
        self.results.sections.push(Section::new(self.captions.take(), None));
        json::read(stream, &mut self.results, &mut self.room)
    }

    /// Reads blocks up to the end of their run. `None` where they are mixed with anything that
    /// only a reader of the whole input can place.
    pub fn read_ahead(mut self, stream: &mut Stream<impl Read>) -> Option<Ahead> {
        let bytes = loop {
            match self.next_line(stream).ok()? {
                _ if self.table.is_open() => return None,
                Some(before) if self.is_run_complete => break before,
                Some(_) => {}
                None => break stream.passed(),
            }
        };
        self.end_blocks();
        let has_only_blocks = self.results.entries.is_empty() && self.unread.is_empty();
        has_only_blocks.then_some(Ahead {
            blocks: self.blocks,
            captions: self.captions,
            bytes,
            kept: self.room.taken(),
        })
    }

    /// Takes blocks that were read ahead, as if their lines came next.
    pub fn adopt(&mut self, mut ahead: Ahead) -> Result<()> {
        self.marker(Marker::Progress)?;
        if let Some(first) = ahead.blocks.first_mut() {
            first.captions.splice(..0, self.captions.take());
        }
        self.log.adopt(ahead.blocks);
        self.captions = ahead.captions;
        self.room.take(ahead.kept);
        self.room.check()
    }

    /// Takes the next line that is of any use, and returns how many bytes came before it.
    fn next_line(&mut self, stream: &mut Stream<impl Read>) -> Result<Option<u64>> {
        if self.in_profile && self.profiles.is_none() {
            stream.skip_to(profiler::find_end)?;
        }
        loop {
            let before = stream.passed();
            let Some((bytes, number)) = stream.next_line()? else { return Ok(None) };
            let mut profile = self.profiles.as_mut().filter(|_| self.in_profile);
            if let Some(profiles) = &mut profile
                && profiles.plain_line(bytes)
            {
                stream.offer_lines(|line| profiles.plain_line(line));
                continue;
            }
            if let Some(marker) = Marker::routine(bytes) {
                return self.marker(marker).map(|()| Some(before));
            }
            if json::starts(bytes) && self.took_json(stream)? {
                return Ok(Some(before));
            }
            let line = line::visible(stream.last_line());
            let profile = self.profiles.as_mut().filter(|_| self.in_profile);
            if profile.is_some_and(|profiles| profiles.line(&line)) {
                continue;
            } else if reflow::is_needed(&line) {
                reflow::lines(&line).into_iter().try_for_each(|line| self.reflowed_line(line, number))?;
            } else {
                self.line(&line, number)?;
            }
            self.room.check()?;
            self.room.check_search(number, before)?;
            return Ok(Some(before));
        }
    }

    /// Reads JMH's JSON if it begins with the line that was just taken from the stream.
    /// If not, the stream is left after that line.
    fn took_json(&mut self, stream: &mut Stream<impl Read>) -> Result<bool> {
        stream.put_back_line();
        let is_json = json::starts_with_record(stream.look_ahead(json::LOOK_AHEAD)?);
        if is_json {
            self.read_json(stream)?;
        } else {
            stream.next_line()?;
        }
        Ok(is_json)
    }

    fn reflowed_line(&mut self, line: &str, number: u64) -> Result<()> {
        if self.in_profile && self.profiles.as_mut().is_some_and(|profiles| profiles.line(line)) {
            return Ok(());
        }
        self.line(line, number)
    }

    /// Offers a line to each reader in turn.
    fn line(&mut self, line: &str, number: u64) -> Result<()> {
        if line.is_empty() && !self.table.is_open() {
            self.log.end_parameters();
            self.captions.see(line, number);
        } else if self.kotlinx.is_running() && self.kotlinx_line(line)? {
            self.room.take(room::VALUE);
        } else if let Some(marker) = Marker::find(line) {
            let begins_result = matches!(marker, Marker::Header(Field::Benchmark, _) | Marker::Result { .. });
            self.room.take(if begins_result { room::RESULT / 2 + line.len() } else { room::VALUE });
            self.marker(marker)?;
        } else if self.in_result && Marker::is_statistics(line) {
        } else if self.in_result && !self.in_profile && profiler::opens_perfasm_report(line) {
            // This is where JMH prints the line, so it need not be tried as a part of a table.
            self.log.line(line);
            self.start_profile(line);
        } else if let Some(found) = self.table.find_header(line, number) {
            self.room.take(room::RESULT);
            self.start_table(found, line, number)?;
        } else if self.log.line(line) {
            self.room.take(room::VALUE);
        } else if self.table.line(line, number, &mut self.captions) {
            self.room.take(self.table.results_in_a_row() * (room::RESULT + line.len()));
            self.end_blocks();
        } else if !self.in_profile && profiler::starts(line) {
            self.start_profile(line);
        } else if self.log.is_in_block() || !self.kotlinx.other_line(line) {
            self.other_line(line, number);
        }
        Ok(())
    }

    fn marker(&mut self, marker: Marker<'_>) -> Result<()> {
        self.end_profile();
        if self.table.is_open() || self.is_run_complete {
            self.end_run()?;
        }
        self.in_result = matches!(marker, Marker::Result { .. });
        match marker {
            Marker::RunComplete => {
                self.end_blocks();
                self.is_run_complete = true;
            }
            // A paste may keep a few header lines above a table. The captions are then the table's.
            Marker::Header(Field::Benchmark, _) => self.log.marker(marker, self.captions.take()),
            Marker::Header(..) | Marker::Progress => self.log.marker(marker, Vec::new()),
            // What is printed within a block is the benchmark's own output.
            _ if self.log.is_in_block() => {
                self.captions.clear();
                self.log.marker(marker, Vec::new());
            }
            _ => self.log.marker_without_header(marker, &mut self.captions),
        }
        Ok(())
    }

    /// Returns whether the line was one of kotlinx-benchmark's.
    fn kotlinx_line(&mut self, line: &str) -> Result<bool> {
        match self.kotlinx.line(line) {
            Taken::No => return Ok(false),
            Taken::Yes => {}
            Taken::Last(entry) => self.add_kotlinx(*entry)?,
        }
        Ok(true)
    }

    fn add_kotlinx(&mut self, entry: Entry) -> Result<()> {
        self.end_blocks();
        self.end_run()?;
        self.room.take_entry(&entry);
        self.kotlinx.add(&mut self.results, entry, self.captions.take());
        self.in_result = true;
        Ok(())
    }

    fn start_table(&mut self, found: Found, line: &str, number: u64) -> Result<()> {
        self.end_profile();
        if self.table.is_open() {
            self.end_run()?;
        }
        for caption in self.log.settings_without_benchmark() {
            self.captions.push(caption, 0);
        }
        self.end_blocks();
        self.table.start(found, line, number, &mut self.captions);
        Ok(())
    }

    /// Takes a line that no reader wanted. It may be a caption, or a result that could not be read.
    fn other_line(&mut self, line: &str, number: u64) {
        self.log.other_line(line);
        let is_detail =
            self.in_result && (line.contains(" = ") || line.contains("9%)") || line.contains("/op:"));
        let is_statistic = is_detail && line.contains(" = ");
        self.has_seen_report |= unread::heads_a_report(line);
        let may_be_anything =
            self.log.is_in_block() || self.in_profile || is_statistic || self.has_seen_report;
        let unread = Unread::if_other_format(line, number)
            .or_else(|| Unread::if_result(line, number, may_be_anything));
        if let Some(unread) = unread {
            self.room.take(room::RESULT);
            self.unread.push(unread);
        }
        let is_header_comment =
            self.log.is_in_header() && line::has(line, "# ") && !side::names_only_a_side(line);
        if !(is_detail || is_header_comment || (self.in_profile && profiler::is_remark(line))) {
            self.captions.see(line, number);
        }
    }

    fn start_profile(&mut self, line: &str) {
        self.in_profile = true;
        self.room.take(room::VALUE);
        if let Some(profiles) = &mut self.profiles {
            profiles.line(line);
        }
    }

    fn end_profile(&mut self) {
        if take(&mut self.in_profile)
            && let Some(profiles) = self.profiles.as_mut().map(Profiles::take)
            && let Some(block) = self.log.profiled_block()
        {
            block.profiles.extend(profiles);
        }
    }

    /// Sets the log's blocks aside, to wait for the table that may repeat them.
    fn end_blocks(&mut self) {
        self.end_profile();
        (self.has_seen_jmh, self.in_result) = (true, false);
        let blocks = self.log.take_blocks();
        if self.blocks.is_empty() {
            self.blocks = blocks;
        } else {
            self.blocks.extend(blocks);
        }
    }

    /// Turns the blocks that were set aside, and the table, into entries.
    fn end_run(&mut self) -> Result<()> {
        let has_table = self.table.is_open();
        self.results.notes.extend(self.table.lacks().map(|what| Note::new(NoteCode::HeaderMissing, what)));
        let table = self.table.finish()?;
        self.unread.extend(table.unread);
        if let Some(fault) = table.faults.first() {
            let rows = table.parts.iter().flat_map(|part| &part.rows).filter(|(row, _)| row.metric.is_none());
            self.excuse(fault, table.faults.len(), rows.count())?;
        }
        let first_entry = self.results.entries.len();
        let is_side_by_side = self.blocks.is_empty() && table.is_side_by_side;
        let (blocks, is_complete) = (take(&mut self.blocks), take(&mut self.is_run_complete));
        assemble::add_run(
            &mut self.results,
            assemble::Run { blocks, parts: table.parts, is_complete, has_table },
        );
        self.kotlinx.drop_summary(&mut self.results.entries, first_entry);
        kotlinx::convert_errors(&mut self.results, first_entry);
        if is_side_by_side {
            self.side_by_side.push(first_entry..self.results.entries.len());
        }
        Ok(())
    }

    /// A row that cannot be read is an error, except in a log's closing table, which only repeats
    /// what the blocks above it said.
    fn excuse(&mut self, first: &Fault, faults: usize, rows_read: usize) -> Result<()> {
        let Fault { line, cause } = first;
        if self.blocks.iter().filter(|block| block.result.is_some()).count() <= rows_read {
            return Err(Error::malformed(*line, format!("cannot read this row: {cause}")));
        }
        let message = format!(
            "{faults} of the closing table's rows, the first on line {line}, cannot be read ({cause}); the blocks above it were used"
        );
        self.results.notes.push(Note::new(NoteCode::RowUnreadable, message));
        Ok(())
    }

    fn end_everything(&mut self) -> Result<()> {
        if let Some(cut_off) = self.kotlinx.end() {
            self.add_kotlinx(cut_off)?;
        }
        self.end_blocks();
        self.end_run()
    }

    /// Ends the input. `name` is for the note on lines that were not read.
    pub fn finish(mut self, name: &str) -> Result<Reading> {
        let has_seen_jmh = self.has_seen_jmh;
        self.end_everything()?;
        self.results.notes.dedup();
        self.unread.sort_by_key(|unread| unread.line);
        if !self.results.entries.is_empty() {
            table::drop_summaries(&mut self.results.entries, &self.side_by_side);
            self.results.notes.extend(unread::note(&self.unread, &self.results.entries, name));
            return Ok(Reading::Results(self.results));
        }
        match self.unread.first().filter(|_| !self.has_seen_report) {
            Some(first) => Ok(Reading::Nothing(
                Content::LookAlike,
                Error::new(ErrorKind::NotJmh, &first.cause).at_line(first.line),
            )),
            None if has_seen_jmh => Err(Error::new(
                ErrorKind::Empty,
                "holds no results: its table has no rows, as when every benchmark fails",
            )),
            None => {
                let cause = "not JMH output: found no log, result table, JSON or CSV in it";
                Ok(Reading::Nothing(Content::OtherText, Error::new(ErrorKind::NotJmh, cause)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_of_every_format_count_towards_the_limit_on_memory() {
        let record =
            r#"{"benchmark": "A.b", "mode": "avgt", "primaryMetric": {"score": 1, "scoreUnit": "s/op"}}"#;
        for (start, repeated) in [
            ("", "A.b avgt 5 1.000 ± 0.100 ns/op"),
            ("", "a b: 1.0 ± 0.1 ns/op"),
            ("", "# Benchmark: a.B.c"),
            ("# Benchmark mode: Average time, time/op\n# Benchmark: a.B.c\n", "Iteration 1: 1.000 ns/op"),
            ("| Benchmark | Before (ns/op) | After (ns/op) |\n", "| b | 1.0 | 2.0 |"),
            ("", record),
        ] {
            let read = |times: usize| {
                let mut text = Text::new(true);
                text.room.take(room::MOST_KEPT - 16 * room::RESULT);
                let input = start.to_owned() + &format!("{repeated}\n").repeat(times);
                text.read(&mut Stream::new(input.as_bytes())).map_err(|error| error.to_string())
            };
            assert_eq!(read(3), Ok(()), "{repeated}");
            assert!(read(2000).is_err_and(|error| error.contains("limit of 256 MiB")), "{repeated}");
        }
    }
}
