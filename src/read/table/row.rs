//! A row of any table, once its cells are told apart.

use super::header::{Column, Header};
use crate::model::{Identity, Measurement, Mode, Origin, tidy};
use crate::read::line::unmarked;
use crate::read::number::Printed;

#[derive(Debug)]
pub(in crate::read) struct Row {
    pub id: Identity,
    /// The label after the colon, in a secondary result's row.
    pub metric: Option<String>,
    pub measurement: Measurement,
    pub origin: Origin,
    pub(super) printed: Printed,
    /// The side that the row itself names, by a diff's sign or in words.
    pub(super) side: Option<String>,
    /// What stands in columns that are not JMH's.
    pub(super) other_cells: String,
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
    pub printed: Printed,
    pub unit: &'a str,
    pub side: Option<&'a str>,
    pub other_cells: String,
}

impl Fields<'_> {
    pub fn into_row(self, header: Option<&Header>) -> Parsed {
        let name = unmarked(self.name);
        let split = name.split_once(':').filter(|(_, metric)| !metric.is_empty() && !metric.starts_with(' '));
        let (benchmark, metric) = split.map_or((name, None), |(benchmark, metric)| (benchmark, Some(metric)));
        let unit = unmarked(self.unit);
        let mut measurement = self.printed.measurement(unit, self.count);
        if benchmark.is_empty() {
            return Parsed::Unreadable("it has no benchmark name".to_owned());
        } else if metric.is_none() && !measurement.unit.is_primary() {
            return Parsed::Unreadable(format!("{unit:?} is not one of JMH's units"));
        }
        // JMH leaves Cnt blank for a single value.
        if header.is_some_and(|header| header.has(&Column::Count)) && measurement.error.is_none() {
            measurement.count.get_or_insert(1);
        }
        let params = match header {
            Some(header) => header.params().zip(self.params).collect(),
            None => self
                .params
                .iter()
                .enumerate()
                .map(|(index, value)| (format!("param{}", index + 1), value))
                .collect(),
        };
        let id = Identity {
            benchmark: tidy(benchmark),
            params,
            mode: self.mode.unwrap_or_else(|| Mode::of_unit(&measurement.unit)),
            threads: self.threads.and_then(|threads| threads.try_into().ok()),
        };
        let origin = if id.threads.is_some() { Origin::Csv } else { Origin::Table };
        let (metric, side) = (metric.map(str::to_owned), self.side.map(str::to_lowercase));
        Parsed::Row(Box::new(Row {
            id,
            metric,
            measurement,
            origin,
            printed: self.printed,
            side,
            other_cells: self.other_cells,
        }))
    }
}

/// Whether `word` is shaped like `Class.method`.
pub(super) fn is_dotted_name(word: &str) -> bool {
    let name = unmarked(word).split(':').next().unwrap_or(word);
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
    };
    name.contains('.') && name.split('.').all(is_identifier)
}
