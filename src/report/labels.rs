//! What rows are called.
//!
//! A row's identity has many facets: its benchmark, parameters, mode, threads, condition and metric. What
//! all rows share is said once, above the table. Only the facets that vary get a column, or a place in
//! the row's name.

use super::grid::Column;
use crate::compare::{Comparison, SCORE, Subject};
use crate::model::Mode;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// With more parameters than this varying, they share one column.
const PARAM_COLUMNS: usize = 3;

/// The length to which the name of a side is shortened in a column's head.
const LONGEST_HEAD: usize = 16;

const ELLIPSIS: &str = "...";

/// A part of a row's identity, besides its benchmark.
#[derive(Clone, PartialEq)]
pub(super) enum Facet<'r> {
    Param(&'r str),
    /// All parameters but these.
    ParamsBut(HashSet<&'r str>),
    Mode,
    Threads,
    Nmt,
    Setup,
    Condition,
    Metric,
}

const FIXED_FACETS: [Facet<'static>; 6] =
    [Facet::Mode, Facet::Threads, Facet::Nmt, Facet::Condition, Facet::Setup, Facet::Metric];

/// An empty value must be seen to be one, and so must the spaces around a value.
pub(super) fn quote_for(value: &str) -> &'static str {
    if value.is_empty() || value.trim() != value { "\"" } else { "" }
}

fn visible(value: &str) -> String {
    [quote_for(value), value, quote_for(value)].concat()
}

fn assignment((name, value): (&str, &str)) -> String {
    format!("{name}={}", visible(value))
}

/// A condition is a short name for the start of a setup: `jdk25` for `jdk25, JDK 25.0.1`.
fn setup_besides_condition(subject: &Subject) -> &str {
    let parts = subject.condition.iter().flat_map(|condition| condition.split(", "));
    parts.fold(subject.setup.as_deref().unwrap_or_default(), |setup, part| {
        let rest = setup.strip_prefix(part).filter(|rest| rest.is_empty() || rest.starts_with([',', ' ']));
        rest.map_or(setup, |rest| rest.trim_start_matches([',', ' ']))
    })
}

/// Whether two rows differ in their setups alone. Otherwise their conditions say all that is needed.
fn are_setups_needed(rows: &[Comparison]) -> bool {
    let mut setups = HashMap::default();
    let mut subjects = rows.iter().map(|row| &*row.subject).filter(|subject| subject.setup.is_some());
    subjects.any(|Subject { id, nmt, setup, condition }| {
        *setups.entry((id, nmt, condition)).or_insert(setup) != setup
    })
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
            Self::Condition => "condition",
            Self::Metric => "metric",
        }
    }

    fn value(&self, subject: &Subject, metric: &str) -> String {
        match self {
            Self::Param(name) => subject.id.params.get(name).map_or_else(String::new, visible),
            Self::ParamsBut(others) => {
                let params = subject.id.params.iter().filter(|(name, _)| !others.contains(name));
                params.map(assignment).collect::<Vec<_>>().join(" ")
            }
            Self::Mode => subject.id.mode.name().to_owned(),
            Self::Threads => subject.id.threads.map_or_else(String::new, |threads| threads.to_string()),
            Self::Nmt => subject.nmt.map_or("", |mode| mode.name()).to_owned(),
            Self::Setup => setup_besides_condition(subject).to_owned(),
            Self::Condition => subject.condition.as_deref().unwrap_or_default().to_owned(),
            Self::Metric => metric.to_owned(),
        }
    }

    /// The value in a column. Among other metrics, a benchmark's own score goes by what it measures.
    fn cell(&self, subject: &Subject, metric: &str) -> String {
        match self {
            Self::Metric if metric == SCORE && subject.id.mode == Mode::Thrpt => "throughput".to_owned(),
            Self::Metric if metric == SCORE => "time".to_owned(),
            _ => self.value(subject, metric),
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

    fn varies_among(&self, rows: &[Comparison]) -> bool {
        // Most facets are empty, and glibc compares empty strings very slowly on processors with AVX-512.
        let values = rows.iter().map(|row| self.value(&row.subject, &row.metric));
        let mut values = values.map(|value| (!value.is_empty()).then_some(value));
        values.next().is_some_and(|first| values.any(|value| value != first))
    }
}

#[derive(Default)]
pub(super) struct Labels<'r> {
    /// What all rows have in common: a package or class, constant parameters, the mode.
    pub shared: Vec<String>,
    /// The length of the names' common start.
    prefix: usize,
    varying: Vec<Facet<'r>>,
}

impl<'r> Labels<'r> {
    pub fn new(rows: &'r [Comparison]) -> Self {
        let Some(first) = rows.first() else { return Self::default() };
        let prefix = common_owner(rows);
        let mut shared: Vec<String> = prefix.strip_suffix('.').map(str::to_owned).into_iter().collect();

        let (constant, changing) = constant_and_changing_params(rows);
        shared.extend(first.params().filter(|(name, _)| constant.contains(name)).map(assignment));
        let mut varying = if changing.len() > PARAM_COLUMNS {
            vec![Facet::ParamsBut(constant)]
        } else {
            changing.into_iter().map(Facet::Param).collect()
        };
        for facet in
            FIXED_FACETS.into_iter().filter(|facet| *facet != Facet::Setup || are_setups_needed(rows))
        {
            if facet.varies_among(rows) {
                varying.push(facet);
            } else {
                shared.extend(facet.phrase(&first.subject, &first.metric));
            }
        }
        Self { shared, prefix: prefix.len(), varying }
    }

    /// The same labels, for a place that shows the `hidden` facets in another way.
    pub fn without(&self, hidden: &[Facet<'r>]) -> Self {
        let mut varying: Vec<Facet<'r>> =
            self.varying.iter().filter(|facet| !hidden.contains(facet)).cloned().collect();
        if let Some(Facet::ParamsBut(others)) = varying.first_mut() {
            others.extend(hidden.iter().filter_map(|facet| match facet {
                Facet::Param(name) => Some(*name),
                _ => None,
            }));
        }
        Self { shared: Vec::new(), prefix: self.prefix, varying }
    }

    pub fn varies_in(&self, facet: &Facet<'r>) -> bool {
        self.varying.contains(facet)
    }

    pub fn columns(&self) -> Vec<Column> {
        ["benchmark"].into_iter().chain(self.varying.iter().map(Facet::head)).map(Column::text).collect()
    }

    pub fn cells(&self, subject: &Subject, metric: &str) -> Vec<String> {
        let facets = self.varying.iter().map(|facet| facet.cell(subject, metric));
        [self.benchmark(subject).to_owned()].into_iter().chain(facets).collect()
    }

    /// The same as one phrase, such as `ingest (size=200)`, with the `variant` last where one is given.
    pub fn name(&self, subject: &Subject, metric: &str, variant: Option<&str>) -> String {
        let mut phrases = self.phrases(subject, metric);
        phrases.extend(variant.map(str::to_owned));
        let benchmark = self.benchmark(subject);
        if phrases.is_empty() {
            benchmark.to_owned()
        } else {
            format!("{benchmark} ({})", phrases.join(", "))
        }
    }

    /// What tells a row from the others of its benchmark.
    pub fn phrases(&self, subject: &Subject, metric: &str) -> Vec<String> {
        let phrases = self.varying.iter().filter_map(|facet| match facet {
            // Beside other numbers of threads, even one is worth saying.
            Facet::Threads => subject.id.threads.map(|threads| format!("threads={threads}")),
            _ => facet.phrase(subject, metric),
        });
        phrases.collect()
    }

    /// The benchmark's name, less the package or class that all rows share.
    pub fn benchmark<'s>(&self, subject: &'s Subject) -> &'s str {
        subject.id.benchmark.get(self.prefix..).unwrap_or(&subject.id.benchmark)
    }
}

/// The package or class that every row's benchmark is in, with its final dot.
fn common_owner(rows: &[Comparison]) -> &str {
    let first = rows[0].benchmark();
    let common_length = rows
        .iter()
        .map(|row| first.bytes().zip(row.benchmark().bytes()).take_while(|(a, b)| a == b).count())
        .fold(first.len().saturating_sub(1), usize::min);
    memchr::memrchr(b'.', &first.as_bytes()[..common_length]).map_or("", |dot| &first[..=dot])
}

/// The names of the parameters that have one value in all rows, and those of the others.
fn constant_and_changing_params(rows: &[Comparison]) -> (HashSet<&str>, Vec<&str>) {
    // For each name: its first value, and how many rows have that value.
    let mut tallies: BTreeMap<&str, (&str, usize)> = BTreeMap::new();
    for (name, value) in rows.iter().flat_map(Comparison::params) {
        let (first_value, count) = tallies.entry(name).or_insert((value, 0));
        *count += usize::from(*first_value == value);
    }
    let (mut constant, mut changing) = (HashSet::default(), Vec::new());
    for (name, (_, count)) in tallies {
        if count == rows.len() {
            constant.insert(name);
        } else {
            changing.push(name);
        }
    }
    (constant, changing)
}

/// Everything but the benchmark's name that tells a row from any other, whatever else the report holds.
pub(super) fn qualifiers(subject: &Subject, metric: &str) -> String {
    let facets = [Facet::ParamsBut(HashSet::default())].into_iter().chain(FIXED_FACETS);
    facets.filter_map(|facet| facet.phrase(subject, metric)).collect::<Vec<_>>().join(" ")
}

/// Short heads for two sides, which keep the part in which their names differ.
pub(super) fn heads_of_sides(names: [&str; 2]) -> [String; 2] {
    let [first, second] = names.map(|name| name.chars().collect::<Vec<char>>());
    let common = first.iter().zip(&second).take_while(|(a, b)| a == b).count();
    let kept = LONGEST_HEAD - 2 * ELLIPSIS.len();
    // The heads start at the word in which the names part, if that leaves room to show the difference.
    let word_start =
        first[..common].iter().rposition(|letter| !letter.is_alphanumeric()).map_or(0, |gap| gap + 1);
    let start = if common < LONGEST_HEAD - ELLIPSIS.len() { 0 } else { word_start.max(common + 1 - kept) };
    [first, second].map(|name| shortened(&name, start))
}

fn shortened(name: &[char], start: usize) -> String {
    if name.len() <= LONGEST_HEAD {
        return name.iter().collect();
    }
    let lead = if start > 0 { ELLIPSIS } else { "" };
    let room = LONGEST_HEAD - lead.len();
    match &name[start..] {
        rest if rest.len() <= room => format!("{lead}{}", String::from_iter(rest)),
        rest => format!("{lead}{}{ELLIPSIS}", String::from_iter(&rest[..room - ELLIPSIS.len()])),
    }
}

#[cfg(test)]
mod tests {
    use super::heads_of_sides;

    #[test]
    fn shortened_heads_keep_what_tells_the_sides_apart() {
        for (names, heads) in [
            (["main", "a-very-long-branch-name"], ["main", "a-very-long-b..."]),
            (["nightly-results-2026-01-26", "nightly-results-2026-01-27"], ["...26", "...27"]),
            (
                ["jackson-databind-old-linux-x86-64", "jackson-databind-new-linux-x86-64"],
                ["...old-linux-...", "...new-linux-..."],
            ),
            (
                ["abcdefghijklmnopqrstuvwxyz1", "abcdefghijklmnopqrstuvwxyz2"],
                ["...rstuvwxyz1", "...rstuvwxyz2"],
            ),
        ] {
            assert_eq!(heads_of_sides(names), heads);
        }
    }
}
