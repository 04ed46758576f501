//! A row of any table, once its cells are told apart.

use crate::model::{Identity, Measurement, Mode, Origin, tidy};
use crate::read::line::unmarked;
use crate::read::number::{Number, Printed};

/// A regular expression for a score as people type it, with or without its error.
pub(super) const SCORE_PATTERN: &str =
    r"[0-9](?:[0-9.,]*[0-9])?(?:\s*(?:±|Â±|\+/?-|\?)\s*[0-9](?:[0-9.,]*[0-9])?)?";

#[derive(Debug)]
pub(in crate::read) struct Row {
    pub id: Identity,
    /// The label after the colon, in a secondary result's row.
    pub metric: Option<String>,
    pub measurement: Measurement,
    pub origin: Origin,
    pub(super) printed: Printed,
    /// The side that the row itself names: by a diff's sign, in words, or by its column.
    pub(super) side: Option<String>,
    /// Whether its line held the result of another side too.
    pub(super) is_beside_others: bool,
    /// Whether some parameters' cells were empty. They are left out of `id` for now, because a CSV
    /// file can have thousands in each row.
    pub(super) has_empty_params: bool,
    /// What stands in columns that are not JMH's.
    pub(super) other_cells: String,
}

impl Row {
    /// The row as one of several sides on one line.
    pub(super) fn beside_others(self, side: &str) -> Self {
        Self { side: Some(side.to_owned()), is_beside_others: true, ..self }
    }
}

/// A row that could not be read.
pub(in crate::read) struct Fault {
    pub line: u64,
    pub cause: String,
}

/// What a line turns out to be.
pub(super) enum Parsed {
    Row(Box<Row>),
    /// It looks like a result; this is why it cannot be read.
    Unreadable(String),
    Text,
}

/// The cells of a row.
pub(super) struct Fields<'a> {
    pub name: &'a str,
    pub params: Vec<&'a str>,
    pub mode: Option<Mode>,
    pub threads: Option<u64>,
    pub count: Option<u64>,
    /// Whether the table has a column for the count, which JMH leaves blank for a single value.
    pub has_count_column: bool,
    pub printed: Printed,
    pub unit: &'a str,
    pub side: Option<&'a str>,
    pub other_cells: String,
}

impl Fields<'_> {
    /// Makes the row, in which the parameters get these names.
    pub fn into_row(self, param_names: impl Iterator<Item = impl AsRef<str>>) -> Parsed {
        let (benchmark, metric) = split_metric(unmarked(self.name));
        let unit = unmarked(self.unit);
        let mut measurement = self.printed.measurement(unit, self.count);
        if benchmark.is_empty() {
            return Parsed::Unreadable("it has no benchmark name".to_owned());
        } else if (metric.is_none() && !measurement.unit.is_primary()) || Number::parse(unit).is_some() {
            return Parsed::Unreadable(format!("{unit:?} is not one of JMH's units"));
        }
        if self.has_count_column && measurement.error.is_none() {
            measurement.count.get_or_insert(1);
        }
        let id = Identity {
            benchmark: tidy(benchmark),
            params: param_names.zip(&self.params).filter(|(_, value)| !value.is_empty()).collect(),
            mode: self.mode.unwrap_or_else(|| Mode::of_unit(&measurement.unit)),
            threads: self.threads.and_then(|threads| threads.try_into().ok()),
        };
        Parsed::Row(Box::new(Row {
            origin: if id.threads.is_some() { Origin::Csv } else { Origin::Table },
            id,
            metric: metric.map(str::to_owned),
            measurement,
            printed: self.printed,
            side: self.side.map(str::to_lowercase),
            is_beside_others: false,
            has_empty_params: self.params.contains(&""),
            other_cells: self.other_cells,
        }))
    }
}

/// Splits `Oven.fire:gc.count` into a benchmark and a secondary metric. The colons of `Rope::knot` and of
/// `fire: hot` are part of the name.
fn split_metric(name: &str) -> (&str, Option<&str>) {
    let begins_metric = |&colon: &usize| {
        !name[..colon].ends_with(':') && name[colon + 1..].starts_with(|next| !matches!(next, ':' | ' '))
    };
    match memchr::memchr_iter(b':', name.as_bytes()).find(begins_metric) {
        Some(colon) => (&name[..colon], Some(&name[colon + 1..])),
        None => (name, None),
    }
}
