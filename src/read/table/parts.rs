//! Sorts a table's rows into the runs that they came from.
//!
//! One header can stand over several: groups with a label between them, the two sides of a diff,
//! or simply the same benchmark again.

use super::row::Row;
use crate::error::{Error, Result};
use crate::model::{Identity, Params, Section};
use crate::read::number::Number;
use foldhash::{HashMap, HashSet};

/// The rows of one run.
#[derive(Default)]
pub(in crate::read) struct Part {
    pub section: Section,
    /// Each with its line.
    pub rows: Vec<(Row, u64)>,
}

#[derive(Default)]
pub(super) struct Parts {
    parts: Vec<Part>,
    /// The label of the group being read.
    label: Option<String>,
    /// The group's parts, by the side that their rows name and by how often the rows came before.
    places: HashMap<(Option<String>, usize), usize>,
    seen: HashMap<(Option<String>, Identity, Option<String>), usize>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Starts a new group of rows.
    pub fn label(&mut self, label: String) {
        *self = Self { parts: std::mem::take(&mut self.parts), label: Some(label), ..Self::default() };
    }

    pub fn push(&mut self, row: Row, line: u64) {
        let side = row.side.as_ref().map(|side| side.to_lowercase());
        let times = self.seen.entry((side.clone(), row.id.clone(), row.metric.clone())).or_default();
        let label = side.clone().or_else(|| self.label.clone().filter(|_| *times == 0));
        let place = *self.places.entry((side, *times)).or_insert_with(|| {
            self.parts.push(Part { section: Section { label, context: false }, rows: Vec::new() });
            self.parts.len() - 1
        });
        *times += 1;
        self.parts[place].rows.push((row, line));
    }

    pub fn finish(self) -> Result<Vec<Part>> {
        let mut parts = self.parts;
        let is_signed = |part: &Part| part.rows.iter().any(|(row, _)| row.side.is_some());
        let is_diff = parts.iter().filter(|part| is_signed(part)).count() > 1;
        for part in &mut parts {
            part.section.context = is_diff && !is_signed(part);
            check_separators(&part.rows)?;
        }
        drop_absent_params(&mut parts);
        Ok(parts)
    }
}

/// A table has a column for every parameter of any benchmark. One that is blank in all rows of a
/// benchmark is not that benchmark's.
fn drop_absent_params(parts: &mut [Part]) {
    let mut own: HashMap<String, HashSet<String>> = HashMap::default();
    for (row, _) in parts.iter().flat_map(|part| &part.rows).filter(|(row, _)| row.metric.is_none()) {
        for (name, _) in row.id.params.iter().filter(|(_, value)| !Params::is_blank(value)) {
            if !own.get(&row.id.benchmark).is_some_and(|names| names.contains(name)) {
                own.entry(row.id.benchmark.clone()).or_default().insert(name.to_owned());
            }
        }
    }
    for (row, _) in parts.iter_mut().flat_map(|part| &mut part.rows) {
        let own = own.get(&row.id.benchmark);
        row.id
            .params
            .retain(|name, value| !Params::is_blank(value) || own.is_some_and(|names| names.contains(name)));
    }
}

/// JMH never groups digits, but spreadsheets and people do. `1,234` is refused where the run's other
/// numbers suggest that it is a thousand times what it would be read as.
fn check_separators(rows: &[(Row, u64)]) -> Result<()> {
    let numbers =
        || rows.iter().flat_map(|(row, line)| row.printed.numbers().map(move |number| (number, *line)));
    let any = |test: &dyn Fn(Number) -> bool| numbers().any(|(number, _)| test(number));
    for (separator, other) in [(b',', b'.'), (b'.', b',')] {
        let Some((number, line)) =
            numbers().find(|(number, _)| number.doubtful && number.separator == Some(separator))
        else {
            continue;
        };
        let is_proven = any(&|number| number.separator == Some(separator) && !number.doubtful);
        let has_whole = separator == b',' && any(&|number| number.separator.is_none() && number.value > 0.0);
        if any(&|number| number.separator == Some(other)) || (has_whole && !is_proven) {
            let text = format!("{:.3}", number.value).replace('.', &char::from(separator).to_string());
            let cause = format!(
                "{text} may be {} or {:.0}, to judge by the table's other numbers; write them all with one decimal separator and no thousands separator",
                number.value,
                number.value * 1000.0
            );
            return Err(Error::malformed(line, cause));
        }
    }
    Ok(())
}
