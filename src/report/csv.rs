//! The comparisons for a spreadsheet. Ratios are fractions, and each parameter has a column.

use super::escaped;
use crate::compare::{Comparison, Report};
use crate::model::{Identity, Note};
use std::collections::BTreeSet;

const INTO_MEMORY: &str = "rows of one length can always be written into memory";

/// A CSV file whose rows begin with a result's identity.
pub(super) struct Csv<'a> {
    writer: csv::Writer<Vec<u8>>,
    /// The names of the parameters, sorted.
    params: Vec<&'a str>,
}

impl<'a> Csv<'a> {
    /// `heads` names the columns between the identity and the parameters, with spaces between them.
    pub fn new(ids: impl Iterator<Item = &'a Identity>, heads: &str) -> Self {
        let params: BTreeSet<&str> = ids.flat_map(|id| id.params.iter()).map(|(name, _)| name).collect();
        let first = ["benchmark", "mode", "threads"].into_iter().chain(heads.split_whitespace());
        let mut heads: Vec<String> = first.map(str::to_owned).collect();
        heads.extend(params.iter().map(|name| format!("param:{name}")));
        let mut csv = Self { writer: csv::Writer::from_writer(Vec::new()), params: Vec::from_iter(params) };
        csv.write_cells(heads);
        csv.end_row();
        csv
    }

    pub fn row(&mut self, id: &Identity, cells: impl IntoIterator<Item = String>) {
        let identity = [id.benchmark.clone(), id.mode.name().to_owned(), cell(id.threads)];
        self.write_cells(identity.into_iter().chain(cells));
        // Both lists are sorted by name, so one pass matches them up.
        let mut values = id.params.iter().peekable();
        for column in &self.params {
            let value = values.next_if(|(name, _)| name == column).map(|(_, value)| as_text(value, false));
            self.writer.write_field(value.unwrap_or_default()).expect(INTO_MEMORY);
        }
        self.end_row();
    }

    fn write_cells(&mut self, cells: impl IntoIterator<Item = String>) {
        for (index, cell) in cells.into_iter().enumerate() {
            self.writer.write_field(as_text(&cell, index == 0)).expect(INTO_MEMORY);
        }
    }

    fn end_row(&mut self) {
        self.writer.write_record(None::<&str>).expect(INTO_MEMORY);
    }

    pub fn finish(self) -> String {
        String::from_utf8_lossy(&self.writer.into_inner().unwrap_or_default()).into_owned()
    }
}

pub(super) fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

/// In full precision, with an exponent where it would be long without.
pub(super) fn number(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:?}"))
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
fn as_text(cell: &str, starts_line: bool) -> String {
    let text = if starts_line { escaped::printable(cell) } else { escaped::within_a_line(cell) };
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.into_owned() }
}

const HEADS: &str = "metric baseline variant unit base_score base_error base_count base_forks \
    score error count forks change overhead overhead_low overhead_high difference welch_p welch_p_adjusted \
    pooled_p pooled_p_adjusted limit limit_kind verdict fails undecided forks_needed nmt setup notes condition basis";

pub(super) fn render(report: &Report) -> String {
    let ids = report.comparisons.iter().map(|row| &row.subject.id);
    let mut csv = Csv::new(ids, HEADS);
    for row in &report.comparisons {
        csv.row(&row.subject.id, cells(row, &report.baseline));
    }
    csv.finish()
}

fn cells(row: &Comparison, baseline: &str) -> Vec<String> {
    let mut cells =
        vec![row.metric.to_string(), baseline.to_owned(), row.variant.to_string(), cell(row.unit.as_ref())];
    for side in [row.base.as_deref(), row.candidate.as_deref()] {
        cells.extend([side.and_then(|side| side.score), side.and_then(|side| side.error)].map(number));
        cells.extend([cell(side.and_then(|side| side.count)), cell(side.and_then(|side| side.forks))]);
    }
    let overhead =
        row.overhead.map_or([None; 3], |overhead| [Some(overhead.estimate), overhead.low, overhead.high]);
    let tests = [row.welch, row.pooled]
        .into_iter()
        .flat_map(|test| [test.map(|test| test.p), test.map(|test| test.p_adjusted)]);
    let difference = row.difference.map(|difference| difference.estimate);
    cells.extend(
        [row.change]
            .into_iter()
            .chain(overhead)
            .chain([difference])
            .chain(tests)
            .chain([Some(row.limit.fraction)])
            .map(number),
    );
    cells.extend([
        row.limit.kind().to_owned(),
        row.verdict.name().to_owned(),
        row.fails.to_string(),
        row.undecided.to_string(),
        cell(row.forks_needed),
    ]);
    cells.extend([cell(row.subject.nmt.map(|mode| mode.name())), cell(row.subject.setup.as_ref())]);
    cells.push(row.notes.iter().map(Note::message).collect::<Vec<_>>().join("; "));
    cells.extend([cell(row.condition()), row.basis.to_string()]);
    cells
}
