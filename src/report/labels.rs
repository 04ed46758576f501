//! What rows are called: what they all share stands once, and the rest tells them apart.

use super::grid::Column;
use crate::compare::{Comparison, SCORE, Subject};
use std::collections::BTreeSet;

/// With more parameters than this varying, they share one column.
const PARAM_COLUMNS: usize = 3;

/// A part of a row's identity, besides its name.
enum Facet<'r> {
    Param(&'r str),
    /// All parameters but these, which are constant.
    ParamsBut(Vec<&'r str>),
    Mode,
    Threads,
    Nmt,
    Setup,
    Metric,
}

/// An empty value must be seen to be one, and so must the spaces around a value.
pub(super) fn quote_for(value: &str) -> &'static str {
    if value.is_empty() || value.trim() != value { "\"" } else { "" }
}

fn visible(value: &str) -> String {
    [quote_for(value), value, quote_for(value)].concat()
}

impl Facet<'_> {
    fn head(&self) -> &str {
        match self {
            Self::Param(name) => name,
            Self::ParamsBut(_) => "parameters",
            Self::Mode => "mode",
            Self::Threads => "threads",
            Self::Nmt => "NMT",
            Self::Setup => "setup",
            Self::Metric => "metric",
        }
    }

    fn value(&self, subject: &Subject, metric: &str) -> String {
        match self {
            Self::Param(name) => subject.id.params.get(name).map_or_else(String::new, visible),
            Self::ParamsBut(constant) => {
                let own = subject.id.params.iter().filter(|(name, _)| !constant.contains(name));
                own.map(|(name, value)| format!("{name}={}", visible(value))).collect::<Vec<_>>().join(" ")
            }
            Self::Mode => subject.id.mode.name().to_owned(),
            Self::Threads => subject.id.threads.map_or_else(String::new, |threads| threads.to_string()),
            Self::Nmt => subject.nmt.map_or("", |mode| mode.name()).to_owned(),
            Self::Setup => subject.setup.clone().unwrap_or_default(),
            Self::Metric => metric.to_owned(),
        }
    }

    /// The value where no column's head explains it; `None` where it goes without saying.
    fn phrase(&self, subject: &Subject, metric: &str) -> Option<String> {
        let value = Some(self.value(subject, metric)).filter(|value| !value.is_empty())?;
        match self {
            Self::Metric if value == SCORE => None,
            Self::Threads if value == "1" => None,
            Self::Param(_) | Self::Threads | Self::Nmt => Some(format!("{}={value}", self.head())),
            _ => Some(value),
        }
    }
}

pub(super) struct Labels<'r> {
    /// What all rows have in common: a package or class, constant parameters, the mode.
    pub shared: Vec<String>,
    /// The length of the names' common start.
    prefix: usize,
    varying: Vec<Facet<'r>>,
}

impl<'r> Labels<'r> {
    pub fn new(rows: &'r [Comparison]) -> Self {
        let Some(first) = rows.first() else {
            return Self { shared: Vec::new(), prefix: 0, varying: Vec::new() };
        };
        let mut prefix = first.benchmark();
        while prefix.len() == first.benchmark().len()
            || !rows.iter().rev().all(|row| row.benchmark().starts_with(prefix))
        {
            let Some(dot) = prefix.strip_suffix('.').unwrap_or(prefix).rfind('.') else {
                prefix = "";
                break;
            };
            prefix = &prefix[..=dot];
        }
        let names: BTreeSet<&str> = rows.iter().flat_map(Comparison::params).map(|(name, _)| name).collect();
        let is_constant = |name: &&str| {
            rows.iter().all(|row| row.subject.id.params.get(name) == first.subject.id.params.get(name))
        };
        let (constant, own): (Vec<&str>, Vec<&str>) = names.into_iter().partition(is_constant);

        let mut facets: Vec<Facet<'r>> = constant.iter().copied().map(Facet::Param).collect();
        if own.len() > PARAM_COLUMNS {
            facets.push(Facet::ParamsBut(constant));
        } else {
            facets.extend(own.into_iter().map(Facet::Param));
        }
        facets.extend([Facet::Mode, Facet::Threads, Facet::Nmt, Facet::Setup, Facet::Metric]);
        let varies = |facet: &Facet<'_>| {
            let value = facet.value(&first.subject, &first.metric);
            rows.iter().any(|row| facet.value(&row.subject, &row.metric) != value)
        };
        let (varying, same): (Vec<_>, Vec<_>) = facets.into_iter().partition(varies);
        let owner = prefix.strip_suffix('.').map(str::to_owned);
        let shared = owner
            .into_iter()
            .chain(same.iter().filter_map(|facet| facet.phrase(&first.subject, &first.metric)));
        Self { shared: shared.collect(), prefix: prefix.len(), varying }
    }

    pub fn columns(&self) -> Vec<Column> {
        ["benchmark"].into_iter().chain(self.varying.iter().map(Facet::head)).map(Column::text).collect()
    }

    pub fn cells(&self, subject: &Subject, metric: &str) -> Vec<String> {
        let mut cells = Vec::with_capacity(self.varying.len() + 10);
        cells.push(self.short(subject).to_owned());
        cells.extend(self.varying.iter().map(|facet| facet.value(subject, metric)));
        cells
    }

    /// The same as one phrase.
    pub fn name(&self, subject: &Subject, metric: &str) -> String {
        let phrases = self.varying.iter().filter_map(|facet| facet.phrase(subject, metric));
        phrases.fold(self.short(subject).to_owned(), |name, phrase| name + " " + &phrase)
    }

    fn short<'s>(&self, subject: &'s Subject) -> &'s str {
        subject.id.benchmark.get(self.prefix..).unwrap_or(&subject.id.benchmark)
    }
}

/// Everything but the benchmark's name that tells a row from any other, whatever else the report holds.
pub(super) fn qualifiers(row: &Comparison) -> String {
    let facets =
        [Facet::ParamsBut(Vec::new()), Facet::Mode, Facet::Threads, Facet::Nmt, Facet::Setup, Facet::Metric];
    facets.iter().filter_map(|facet| facet.phrase(&row.subject, &row.metric)).collect::<Vec<_>>().join(" ")
}
