//! Sorts a table's rows into the runs that they came from.
//!
//! One header can stand over several: groups with a label between them, the two sides of a diff,
//! or simply the same benchmark again.

use super::row::Row;
use crate::error::{Error, Result};
use crate::model::{Origin, Params, Section};
use crate::read::number::Number;
use foldhash::{HashMap, HashSet};

/// The rows of one run.
#[derive(Default)]
pub(in crate::read) struct Part {
    pub section: Section,
    /// Each with its line.
    pub rows: Vec<(Row, u64)>,
}

/// The groups of rows that labels divide a table into.
#[derive(Default)]
pub(super) struct Parts(Vec<Part>);

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A row with a label above it starts a new group.
    pub fn push(&mut self, row: Row, line: u64, label: Option<String>) {
        match self.0.last_mut().filter(|_| label.is_none()) {
            Some(group) => group.rows.push((row, line)),
            None => self.0.push(Part { section: Section { label, context: false }, rows: vec![(row, line)] }),
        }
    }

    /// Takes a line such as `(with the patch)` right under the last row as its group's label, if it has none.
    pub fn caption(&mut self, text: &str, line: u64) -> bool {
        let is_above = |group: &&mut Part| {
            group.section.label.is_none() && group.rows.last().is_some_and(|(_, last)| last + 1 == line)
        };
        let caption = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let found = self.0.last_mut().filter(is_above).zip(caption);
        found.map(|(group, caption)| group.section.label = Some(caption.to_owned())).is_some()
    }

    pub fn finish(self) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for group in self.0 {
            parts.extend(divide(group)?);
        }
        parts.iter().try_for_each(|part| check_separators(&part.rows))?;
        drop_absent_params(&mut parts);
        Ok(parts)
    }
}

/// Divides a group wherever a result comes again. The sides that rows name count only where they
/// tell such rows apart: elsewhere a `-` is a bullet or a colour, and `(new)` a remark.
fn divide(mut group: Part) -> Result<Vec<Part>> {
    let (mut first, mut has_repeats, mut is_diff) = (HashMap::default(), false, false);
    for (row, line) in &group.rows {
        let Some(earlier) = first.insert((&row.id, &row.metric), row) else { continue };
        has_repeats = true;
        is_diff |= row.side.is_some() && earlier.side.is_some() && row.side != earlier.side;
        if !is_diff && row.origin == Origin::Csv && row.other_cells != earlier.other_cells {
            let cause = "this row repeats an earlier one but for a column that is not JMH's; head a parameter's column `Param: NAME`";
            return Err(Error::malformed(*line, cause));
        }
    }
    let side = &group.rows[0].0.side;
    if group.section.label.is_none() && group.rows.iter().all(|(row, _)| row.side == *side) {
        group.section.label = side.clone();
    }
    if !has_repeats {
        return Ok(vec![group]);
    }
    let (mut parts, mut places, mut seen) = (Vec::<Part>::new(), HashMap::default(), HashMap::default());
    for (row, line) in group.rows {
        let side = row.side.clone().filter(|_| is_diff);
        let times = *seen
            .entry((side.clone(), row.id.clone(), row.metric.clone()))
            .and_modify(|times| *times += 1)
            .or_insert(0);
        let place = *places.entry((side.clone(), times)).or_insert_with(|| {
            let context = is_diff && side.is_none();
            let label = side.or_else(|| group.section.label.clone().filter(|_| times == 0));
            parts.push(Part { section: Section { label, context }, rows: Vec::new() });
            parts.len() - 1
        });
        parts[place].rows.push((row, line));
    }
    Ok(parts)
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
            numbers().find(|(number, _)| number.may_be_grouped && number.separator == Some(separator))
        else {
            continue;
        };
        let is_proven = any(&|number| number.separator == Some(separator) && !number.may_be_grouped);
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
