//! Everything that is not JSON: hands each line to the reader that it belongs to.

use super::label::Labels;
use super::log::{Blocks, Log, Marker};
use super::profiler::{self, Profiles};
use super::stream::Stream;
use super::table::{Fault, Table};
use super::{assemble, line, reflow};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Note, NoteCode, Results, words};
use std::io::Read;
use std::mem::take;

#[derive(Default)]
pub(super) struct Text {
    results: Results,
    log: Log,
    table: Table,
    labels: Labels,
    /// `None` where profiles are passed over.
    profiles: Option<Profiles>,
    in_profile: bool,
    /// Whether the last marker was one of a block's results, below which JMH prints details.
    in_result: bool,
    /// The blocks that the table being read may repeat.
    blocks: Blocks,
    /// Whether `# Run complete` followed those blocks.
    run_ended: bool,
    /// Whether anything of JMH's was seen, even if no result was.
    seen_jmh: bool,
    /// What the input seems to be, in case it turns out to have no results.
    other_format: Option<&'static str>,
}

/// The blocks at the start of a stream, and how much of it they take.
pub(super) struct Ahead {
    blocks: Blocks,
    labels: Labels,
    pub bytes: u64,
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

    /// Reads blocks up to the end of their run. `None` where they are mixed with anything that
    /// only a reader of the whole input can place.
    pub fn read_ahead(mut self, stream: &mut Stream<impl Read>) -> Option<Ahead> {
        let bytes = loop {
            match self.next_line(stream).ok()? {
                _ if self.table.is_open() => return None,
                Some(before) if self.run_ended => break before,
                Some(_) => {}
                None => break stream.passed(),
            }
        };
        self.end_profile();
        self.end_blocks();
        Some(Ahead { blocks: self.blocks, labels: self.labels, bytes })
    }

    /// Takes blocks that were read ahead, as if their lines came next.
    pub fn adopt(&mut self, ahead: Ahead) -> Result<()> {
        self.marker(Marker::Progress)?;
        self.log.adopt(ahead.blocks);
        self.labels = ahead.labels;
        Ok(())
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
            if profile.as_mut().is_some_and(|profiles| profiles.plain_line(bytes)) {
                continue;
            }
            if let Some(marker) = Marker::routine(bytes) {
                return self.marker(marker).map(|()| Some(before));
            }
            let line = line::visible(bytes);
            if profile.is_some_and(|profiles| profiles.line(&line)) {
                continue;
            } else if reflow::is_needed(&line) {
                reflow::lines(&line).into_iter().try_for_each(|line| self.reflowed_line(line, number))?;
            } else {
                self.line(&line, number)?;
            }
            return Ok(Some(before));
        }
    }

    fn reflowed_line(&mut self, line: &str, number: u64) -> Result<()> {
        if self.in_profile && self.profiles.as_mut().is_some_and(|profiles| profiles.line(line)) {
            return Ok(());
        }
        self.line(line, number)
    }

    fn line(&mut self, line: &str, number: u64) -> Result<()> {
        if line.is_empty() && !self.table.is_open() {
            self.labels.see(line);
        } else if let Some(marker) = Marker::find(line) {
            self.marker(marker)?;
        } else if self.in_result && Marker::is_statistics(line) {
        } else if let Some(found) = self.table.find_header(line, number) {
            self.end_profile();
            if self.table.is_open() {
                self.end_run()?;
            }
            self.end_blocks();
            self.table.start(found, &mut self.labels);
        } else if self.log.line(line) {
        } else if self.table.line(line, number, &mut self.labels) {
            self.end_profile();
            self.end_blocks();
        } else if !self.in_profile && profiler::starts(line) {
            self.in_profile = true;
            if let Some(profiles) = &mut self.profiles {
                profiles.line(line);
            }
        } else {
            self.other_line(line);
        }
        Ok(())
    }

    fn marker(&mut self, marker: Marker<'_>) -> Result<()> {
        self.end_profile();
        if self.table.is_open() || self.run_ended {
            self.end_run()?;
        }
        self.in_result = matches!(marker, Marker::Result { .. });
        if marker == Marker::RunComplete {
            self.end_blocks();
            self.run_ended = true;
        } else {
            self.log.marker(marker, self.labels.take());
        }
        Ok(())
    }

    fn other_line(&mut self, line: &str) {
        self.log.other_line(line);
        let is_detail =
            self.in_result && (line.contains(" = ") || line.contains("9%)") || line.contains("/op:"));
        if !(is_detail || (self.in_profile && profiler::is_remark(line))) {
            self.labels.see(line);
        }
        if self.results.entries.is_empty() && self.log.blocks.is_empty() {
            if line.contains("\\begin{tabular}") {
                self.other_format =
                    Some("this is JMH's LaTeX format, which has no Mode or Cnt; rerun with -rf json");
            } else if line.contains("enchmark") && line.contains('|') && words::side(line).is_some() {
                self.other_format = Some(
                    "a table with a column for each side is not read; paste JMH's own two tables, one below the other",
                );
            } else if line.contains("\"primaryMetric\"") {
                self.other_format =
                    Some("it holds JMH's JSON amid other text; keep the JSON alone, from [ to ]");
            }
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

    fn end_blocks(&mut self) {
        (self.seen_jmh, self.in_result) = (true, false);
        let blocks = self.log.take_blocks();
        if self.blocks.is_empty() {
            self.blocks = blocks;
        } else {
            self.blocks.extend(blocks);
        }
    }

    fn end_run(&mut self) -> Result<()> {
        let has_table = self.table.is_open();
        self.results.notes.extend(self.table.lacks().map(|what| Note::new(NoteCode::HeaderMissing, what)));
        let (parts, faults) = self.table.finish()?;
        // A log's table repeats what the blocks above it said, so a bad row there loses nothing.
        let rows = parts.iter().flat_map(|part| &part.rows).filter(|(row, _)| row.metric.is_none()).count();
        let is_repeated = self.blocks.iter().filter(|block| block.result.is_some()).count() > rows;
        for (index, Fault { line, cause: fault, is_foreign }) in faults.iter().enumerate() {
            let message = format!("cannot read this row: {fault}");
            if !is_repeated {
                let is_foreign = *is_foreign && self.results.entries.is_empty();
                let kind = if is_foreign { ErrorKind::NotJmh } else { ErrorKind::Malformed };
                return Err(Error::new(kind, message).at_line(*line));
            } else if index == 0 {
                let message = format!(
                    "{} of the closing table's rows, the first on line {line}, cannot be read ({fault}); the blocks above it were used",
                    faults.len()
                );
                self.results.notes.push(Note::new(NoteCode::RowUnreadable, message));
            }
        }
        let (blocks, is_complete) = (take(&mut self.blocks), take(&mut self.run_ended));
        assemble::add_run(&mut self.results, assemble::Run { blocks, parts, is_complete, has_table });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Results> {
        let seen_jmh = self.seen_jmh;
        self.end_profile();
        self.end_blocks();
        self.end_run()?;
        self.results.notes.dedup();
        match self.other_format {
            _ if !self.results.entries.is_empty() => Ok(self.results),
            Some(cause) => Err(Error::new(ErrorKind::NotJmh, cause)),
            None if seen_jmh => Err(Error::new(
                ErrorKind::Empty,
                "holds no results: its table has no rows, as when every benchmark fails",
            )),
            None => Err(Error::new(
                ErrorKind::NotJmh,
                "not JMH output: found no log, result table, JSON or CSV in it",
            )),
        }
    }
}
