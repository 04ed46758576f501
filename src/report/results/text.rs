//! What was read, as a table for a terminal.
//!
//! A large log has hundreds of thousands of cells. So they are written into one string for each share of
//! the entries, the shares are made side by side, and each table goes out as soon as it is drawn.

use super::{metrics, notes_of};
use crate::compare::SCORE;
use crate::group::group_by;
use crate::model::words::{counted, listed};
use crate::model::{Entry, Identity, Measurement, Note, Results};
use crate::pairing;
use crate::parallel;
use crate::report::Layout;
use crate::report::grid::{self, Column, Grid};
use crate::report::labels::quote_for;
use crate::report::{csv, figures};
use anstyle::Style;
use foldhash::HashSet;
use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

/// The text's columns, and whether each holds numbers.
const HEADS: [(&str, bool); 9] = [
    ("benchmark", false),
    ("parameters", false),
    ("mode", false),
    ("threads", true),
    ("forks", true),
    ("count", true),
    ("score", true),
    ("error", true),
    ("unit", false),
];

/// How many of those say which result a row is. They are joined where the table would be too wide.
const NAMING_COLUMNS: usize = 3;

pub(crate) fn text(inputs: &[Results], layout: Layout, out: &mut impl Write) -> io::Result<()> {
    for (index, input) in inputs.iter().enumerate() {
        let mut page = String::from(if index > 0 { "\n" } else { "" });
        grid::paragraph(
            &mut page,
            "",
            &format!("{}: {}", input.name, counted(input.scores().count(), "result")),
            Style::new(),
            layout.width,
        );
        let mut all = Vec::new();
        for section in input.entries.chunk_by(|a, b| a.section == b.section) {
            let shares = parallel::map(section.chunks(parallel::SHARE).collect(), Rows::of);
            if shares.iter().any(|share| !share.cells.is_empty()) {
                page.push('\n');
                if let Some(label) =
                    input.sections.get(section[0].section).and_then(|section| section.label.as_ref())
                {
                    grid::paragraph(&mut page, "", label, Style::new(), layout.width);
                }
                out.write_all(std::mem::take(&mut page).as_bytes())?;
                table(&shares, layout, out)?;
            }
            all.extend(shares);
        }
        remarks(&mut page, input, &all, layout);
        out.write_all(page.as_bytes())?;
    }
    Ok(())
}

/// The cells of some entries, in one text: a large log has hundreds of thousands.
#[derive(Default)]
struct Rows<'a> {
    text: String,
    /// Where each cell is, row by row.
    cells: Vec<Range<usize>>,
    notes: Vec<(&'a Identity, Note)>,
    contradictions: Vec<Note>,
}

impl<'a> Rows<'a> {
    fn of(entries: &'a [Entry]) -> Self {
        let mut rows = Self::default();
        rows.text.reserve(128 * entries.len());
        rows.cells.reserve(HEADS.len() * entries.len());
        for entry in entries {
            metrics(entry).for_each(|(metric, measurement)| rows.row(entry, metric, measurement));
            rows.notes.extend(notes_of(entry).map(|note| (&entry.id, note)));
        }
        Self { contradictions: pairing::contradictions(entries.iter()), ..rows }
    }

    fn cell<'p>(&mut self, parts: impl IntoIterator<Item = &'p str>) {
        let start = self.text.len();
        parts.into_iter().for_each(|part| self.text.push_str(part));
        self.cells.push(start..self.text.len());
    }

    fn row(&mut self, entry: &Entry, metric: &str, measurement: &Measurement) {
        let id = &entry.id;
        let label = if metric == SCORE { ["", ""] } else { [":", metric] };
        if metric == SCORE || entry.primary.is_none() {
            self.cell([&id.benchmark, label[0], label[1]]);
            self.cell(
                id.params
                    .iter()
                    .flat_map(|(name, value)| [" ", name, "=", quote_for(value), value, quote_for(value)])
                    .skip(1),
            );
            for text in [id.mode.name(), &csv::cell(id.threads), &csv::cell(measurement.fork_count)] {
                self.cell([text]);
            }
        } else {
            self.cell(["  ", label[0], label[1]]);
            (0..4).for_each(|_| self.cell([]));
        }
        let score = figures::score(measurement.score, measurement.resolution, measurement.approximate);
        let error = measurement
            .error
            .map_or_else(String::new, |error| figures::number(error, measurement.resolution));
        for text in [csv::cell(measurement.count), score, error, measurement.unit.to_string()] {
            self.cell([text.as_str()]);
        }
    }

    /// With `joins_names`, the benchmark, its parameters and its mode share the first column of `grid`.
    fn draw(&self, grid: &Grid, joins_names: bool) -> String {
        let mut lines = String::with_capacity(2 * self.text.len());
        for cells in self.iter() {
            if joins_names {
                grid.row(&mut lines, with_names_joined(cells), |_| Style::new());
            } else {
                grid.row(&mut lines, cells, |_| Style::new());
            }
        }
        lines
    }

    fn iter(&self) -> impl Iterator<Item: Iterator<Item = &str>> {
        self.cells.chunks(HEADS.len()).map(|row| row.iter().map(|cell| &self.text[cell.clone()]))
    }
}

fn with_names_joined<'c>(mut cells: impl Iterator<Item = &'c str>) -> impl Iterator<Item = Cow<'c, str>> {
    let parts: Vec<&str> = cells.by_ref().take(NAMING_COLUMNS).filter(|part| !part.is_empty()).collect();
    [Cow::Owned(parts.join(" "))].into_iter().chain(cells.map(Cow::Borrowed))
}

fn table(shares: &[Rows<'_>], layout: Layout, out: &mut impl Write) -> io::Result<()> {
    let columns = HEADS.map(|(head, is_number)| Column { head: head.to_owned(), is_number });
    let mut grid = Grid::new(columns.to_vec(), shares.iter().flat_map(Rows::iter));
    let joins_names = grid.width_under_names() > layout.width;
    if joins_names {
        let columns = [&columns[..1], &columns[NAMING_COLUMNS..]].concat();
        grid = Grid::new(columns, shares.iter().flat_map(Rows::iter).map(with_names_joined));
    }
    let (grid, mut head) = (grid.fit(layout.width), String::new());
    grid.head(&mut head, Style::new());
    out.write_all(head.as_bytes())?;
    let pages = parallel::map(shares.iter().collect(), |share| share.draw(&grid, joins_names));
    pages.iter().try_for_each(|page| out.write_all(page.as_bytes()))
}

fn remarks(page: &mut String, input: &Results, shares: &[Rows<'_>], layout: Layout) {
    let groups = group_by(shares.iter().flat_map(|share| &share.notes), |(_, note)| note);
    let mut seen = HashSet::default();
    let contradictions =
        shares.iter().flat_map(|share| &share.contradictions).filter(|note| seen.insert(*note));
    let notes = input
        .notes
        .iter()
        .chain(contradictions)
        .cloned()
        .chain(groups.iter().map(|(note, group)| note.about(listed(group.iter().map(|(id, _)| id), 2))));
    let failures = input
        .entries
        .iter()
        .filter_map(|entry| Some(("FAILED: ", format!("{}: {}", entry.id, entry.failure.as_ref()?))));
    for (index, (lead, text)) in
        notes.map(|note| ("note: ", note.message().to_owned())).chain(failures).enumerate()
    {
        page.extend((index == 0).then_some('\n'));
        grid::paragraph(page, lead, &text, Style::new(), layout.width);
    }
}
