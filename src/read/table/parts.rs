//! Sorts a table's rows into the runs that they came from.
//!
//! One header can stand over several. Text between rows begins a new *group*. A group is then
//! divided into *parts* wherever a benchmark comes again in it, as it does in the two sides of a
//! diff, in the columns of a side-by-side table, or where someone simply pasted two runs.

use super::differences::drop_computed_columns;
use super::row::Row;
use crate::error::{Error, Result};
use crate::group::OrderedMap;
use crate::model::{Caption, CaptionKind, Origin, Params, RowSide, Section};
use crate::read::number::Number;
use crate::read::unread::Unread;
use foldhash::{HashMap, HashSet};
use std::mem::take;

/// The rows of one run.
pub(in crate::read) struct Part {
    pub section: Section,
    /// Each with its line.
    pub rows: Vec<(Row, u64)>,
}

/// Rows with no text between them.
struct Group {
    captions: Vec<Caption>,
    rows: Vec<(Row, u64)>,
}

#[derive(Default)]
pub(super) struct Parts(Vec<Group>);

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_side_by_side(&self) -> bool {
        !self.is_empty() && self.0.iter().all(Group::is_side_by_side)
    }

    /// A row with captions above it starts a new group.
    pub fn push(&mut self, row: Row, line: u64, captions: Vec<Caption>) {
        match self.0.last_mut().filter(|_| captions.is_empty()) {
            Some(group) => group.rows.push((row, line)),
            None => self.0.push(Group { captions, rows: vec![(row, line)] }),
        }
    }

    /// Takes a line such as `(with the patch)` right under the last row as the label of its group,
    /// if that has none. Returns whether it did.
    pub fn caption_below(&mut self, text: &str, line: u64) -> bool {
        if let Some(text) = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))
            && let Some(group) = self.0.last_mut()
            && !group
                .captions
                .iter()
                .any(|caption| matches!(caption.kind, CaptionKind::Label | CaptionKind::Target))
            && group.rows.last().is_some_and(|(_, last_line)| last_line + 1 == line)
        {
            group.captions.push(Caption { text: text.to_owned(), kind: CaptionKind::Label });
            return true;
        }
        false
    }

    /// The parts. A side-by-side table whose numbers are ambiguous goes to `unread`, since it may
    /// only sum up other tables.
    pub fn finish(self, unread: &mut Vec<Unread>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for mut group in self.0 {
            if group.is_side_by_side() {
                drop_computed_columns(&mut group.rows, unread);
            }
            if group.is_side_by_side()
                && let Some((line, cause)) = ambiguous_separator(&group.rows)
            {
                let scores = group.rows.iter().filter_map(|(row, _)| row.printed.numbers().next()).collect();
                unread.push(Unread { line, cause, scores });
            } else {
                parts.extend(group.divide()?);
            }
        }
        if let Some((line, cause)) = parts.iter().find_map(|part| ambiguous_separator(&part.rows)) {
            return Err(Error::malformed(line, cause));
        }
        keep_only_used_params(&mut parts);
        Ok(parts)
    }
}

/// Whether results come more than once in a group, and what tells them apart.
#[derive(PartialEq)]
enum Repeats {
    None,
    /// Only their order does.
    Unmarked,
    /// The sides that the rows name do.
    BySide,
}

impl Group {
    fn is_side_by_side(&self) -> bool {
        self.rows.iter().all(|(row, _)| row.is_beside_others)
    }

    /// The sides that rows name count only where they tell rows apart. Elsewhere a `-` is a bullet
    /// or a colour, and `(new)` a remark.
    fn repeats(&self) -> Result<Repeats> {
        let mut last_seen = HashMap::default();
        let mut repeats = Repeats::None;
        for (row, line) in &self.rows {
            let earlier = last_seen.insert((&row.id, &row.metric), row);
            let sides = earlier.and_then(|earlier| earlier.side.as_ref().zip(row.side.as_ref()));
            if row.is_beside_others || sides.is_some_and(|(earlier, side)| earlier != side) {
                return Ok(Repeats::BySide);
            }
            let Some(earlier) = earlier else { continue };
            if row.origin == Origin::Csv && row.other_cells != earlier.other_cells {
                let cause = "this row repeats an earlier one but for a column that is not JMH's; head a parameter's column `Param: NAME`";
                return Err(Error::malformed(*line, cause));
            }
            repeats = Repeats::Unmarked;
        }
        Ok(repeats)
    }

    /// The side that every row names.
    fn common_side(&self) -> Option<RowSide> {
        let side = self.rows.first()?.0.side.as_ref()?;
        self.rows
            .iter()
            .all(|(row, _)| row.side.as_ref() == Some(side))
            .then(|| RowSide::Common(side.clone()))
    }

    /// Divides the group so that no part has a result twice. The first part gets the captions.
    fn divide(mut self) -> Result<Vec<Part>> {
        let (repeats, common_side) = (self.repeats()?, self.common_side());
        if repeats == Repeats::None {
            return Ok(vec![Part { section: Section::new(self.captions, common_side), rows: self.rows }]);
        }
        let mut times_seen = HashMap::default();
        let mut parts: OrderedMap<(Option<String>, usize), Vec<_>> = OrderedMap::default();
        for (row, line) in self.rows {
            let side = row.side.clone().filter(|_| repeats == Repeats::BySide);
            let times = times_seen.entry((side.clone(), row.id.clone(), row.metric.clone())).or_insert(0);
            *times += 1;
            parts.entry((side, *times)).or_default().push((row, line));
        }
        let parts = parts.into_iter().map(|((side, times), rows)| {
            let side = match repeats {
                Repeats::BySide => Some(side.map_or(RowSide::Neither, RowSide::Distinct)),
                _ => common_side.clone().filter(|_| times == 1),
            };
            Part { section: Section::new(take(&mut self.captions), side), rows }
        });
        Ok(parts.collect())
    }
}

/// A table has a column for every parameter of any benchmark. One that is blank in all rows of a
/// benchmark is not that benchmark's, and one that is empty in only some is its empty value.
fn keep_only_used_params(parts: &mut [Part]) {
    let mut used: HashMap<String, HashSet<String>> = HashMap::default();
    for (row, _) in parts.iter().flat_map(|part| &part.rows).filter(|(row, _)| row.metric.is_none()) {
        for (name, _) in row.id.params.iter().filter(|(_, value)| !Params::is_blank(value)) {
            if !used.get(&row.id.benchmark).is_some_and(|names| names.contains(name)) {
                used.entry(row.id.benchmark.clone()).or_default().insert(name.to_owned());
            }
        }
    }
    for (row, _) in parts.iter_mut().flat_map(|part| &mut part.rows) {
        let used = used.get(&row.id.benchmark);
        let params = &mut row.id.params;
        params
            .retain(|name, value| !Params::is_blank(value) || used.is_some_and(|names| names.contains(name)));
        if let Some(used) = used.filter(|_| row.has_empty_params) {
            let empty = used.iter().filter(|name| params.get(name).is_none()).map(|name| (name.as_str(), ""));
            *params = params.iter().chain(empty).collect();
        }
    }
}

/// JMH never groups digits, but spreadsheets and people do. This finds a number such as `1,234`
/// where the others suggest that it is a thousand times what it would be read as, and gives its
/// line and an explanation.
fn ambiguous_separator(rows: &[(Row, u64)]) -> Option<(u64, String)> {
    let numbers =
        || rows.iter().flat_map(|(row, line)| row.printed.numbers().map(move |number| (number, *line)));
    [(b',', b'.'), (b'.', b',')].into_iter().find_map(|(separator, other)| {
        let (number, line) =
            numbers().find(|(number, _)| number.may_be_grouped && number.separator == Some(separator))?;
        let has_other = numbers().any(|(number, _)| number.separator == Some(other));
        let has_whole = numbers().any(|(number, _)| number.separator.is_none() && number.value > 0.0);
        let is_proven_decimal =
            || numbers().any(|(number, _)| number.separator == Some(separator) && !number.may_be_grouped);
        let is_ambiguous = has_other || (separator == b',' && has_whole && !is_proven_decimal());
        is_ambiguous.then(|| (line, explain_separator(number, separator)))
    })
}

fn explain_separator(number: Number, separator: u8) -> String {
    let text = format!("{:.3}", number.value).replace('.', &char::from(separator).to_string());
    format!(
        "{text} may be {} or {:.0}, to judge by the table's other numbers; write them all with one decimal separator and no thousands separator",
        number.value,
        number.value * 1000.0
    )
}
