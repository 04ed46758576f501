//! One compact table for a comparison that was repeated under several conditions or numbers of threads.
//!
//! Each combination of the two is a column, and each variant of a benchmark is a line. A cell holds only
//! the overhead and a mark for its verdict, so that a reader can scan along a line. The table of
//! comparisons has the rest.

use super::figures;
use super::grid::{Column, Listing};
use super::labels::{Facet, Labels};
use super::page::{Crosstab, Tone};
use super::scale::Scale;
use super::table::{self, ComparisonTable, Field};
use crate::compare::{Across, Comparison, Growth, Subject, Verdict};
use crate::group::{OrderedSet, group_by};
use crate::model::words::counted;

/// A matrix with more columns than this is no longer compact, and is left out.
const MOST_COLUMNS: usize = 32;

/// What may follow the figure in a cell, and its meaning.
const MARKS: [(&str, &str); 4] =
    [("!", "regressed"), ("?", "suspect"), ("~", "too noisy to tell"), ("x", "fails the gate by --fail-on")];

/// Where a row stands across the page.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place<'r> {
    pub condition: Option<&'r str>,
    pub threads: Option<u64>,
}

impl Place<'_> {
    pub fn head(self) -> String {
        let threads = self.threads.map(|threads| counted(threads as usize, "thread"));
        self.condition.map(str::to_owned).into_iter().chain(threads).collect::<Vec<_>>().join(", ")
    }
}

/// One metric of one benchmark in one variant, with its row in each place.
pub(super) struct Line<'r> {
    /// Any of its rows, for its labels.
    pub first: &'r Comparison,
    pub rows: Vec<Option<&'r Comparison>>,
}

pub(super) struct Matrix<'t, 'r> {
    table: &'t ComparisonTable<'r>,
    /// What tells the lines apart.
    pub labels: Labels<'r>,
    pub places: Vec<Place<'r>>,
    pub lines: Vec<Line<'r>>,
}

impl<'t, 'r> Matrix<'t, 'r> {
    /// `None` where no benchmark was compared in more than one place.
    pub fn of(table: &'t ComparisonTable<'r>) -> Option<Self> {
        let rows = &table.report.comparisons;
        let threads = table.report.growth.iter().find_map(|growth| facet_of_threads(table, growth));
        if threads.is_none() && !table.labels.varies_in(&Facet::Condition) {
            return None;
        }
        let places = places_in_order(rows.iter().map(|row| place_of(&row.subject, threads.as_ref())))?;
        let hidden: Vec<Facet<'r>> =
            [Facet::Condition, Facet::Setup].into_iter().chain(threads.clone()).collect();
        let labels = table.labels.without(&hidden);

        let mut lines = Vec::new();
        let groups = group_by(rows, |row| (labels.cells(&row.subject, &row.metric), &row.variant));
        for group in groups.into_values().filter(|group| group.len() > 1) {
            let mut line = Line { first: group[0], rows: vec![None; places.len()] };
            for row in group {
                let column = places.get_index_of(&place_of(&row.subject, threads.as_ref()))?;
                // Two rows for one cell differ in their setup alone, which a matrix cannot show.
                if line.rows[column].replace(row).is_some() {
                    return None;
                }
            }
            lines.push(line);
        }
        (!lines.is_empty()).then(|| Self { table, labels, places: places.into_iter().collect(), lines })
    }

    pub fn crosstab(&self) -> Crosstab {
        let mut columns = self.labels.columns();
        columns.extend(self.table.has_variants().then(|| self.table.column(Field::Variant)));
        let labels = columns.len();
        columns.extend(self.places.iter().map(|place| Column::number(place.head())));
        let listing = Listing {
            title: format!("The {} at a glance", self.table.quantity()),
            columns,
            rows: self.lines.iter().map(|line| self.cells(line)).collect(),
        };
        let stacked_heads = self.places.iter().map(|place| {
            let lower = Place { condition: None, threads: Some(place.threads?) }.head();
            Some([place.condition?.to_owned(), lower])
        });
        let tones =
            |line: &Line<'_>| line.rows.iter().map(|row| row.map_or(Tone::Neutral, Tone::of_row)).collect();
        let tones = self.lines.iter().map(tones).collect();
        Crosstab { listing, labels, stacked_heads: stacked_heads.collect(), tones, legend: self.legend() }
    }

    fn cells(&self, line: &Line<'_>) -> Vec<String> {
        let mut cells = self.labels.cells(&line.first.subject, &line.first.metric);
        cells.extend(self.table.has_variants().then(|| line.first.variant.to_string()));
        cells.extend(line.rows.iter().map(|row| row.map_or_else(String::new, |row| self.cell(row))));
        cells
    }

    fn cell(&self, row: &Comparison) -> String {
        let figure = match row.overhead {
            _ if table::is_only_shown(row) => {
                let scale = Scale::of(row);
                format!("{} {}", scale.score(row.candidate.as_deref()), scale.unit())
            }
            Some(overhead) if !row.is_within_a_byte() => figures::round_percent(overhead.estimate),
            None if row.difference.is_none() => return table::verdict_of(row),
            _ => self.table.cell(Field::Overhead, row),
        };
        mark(row).map_or_else(|| figure.clone(), |(mark, _)| format!("{mark} {figure}"))
    }

    /// Explains the marks that occur, if any do.
    fn legend(&self) -> Option<String> {
        let rows = self.lines.iter().flat_map(|line| line.rows.iter().flatten());
        let used: OrderedSet<_> = rows.filter_map(|row| mark(row)).collect();
        let meanings: Vec<String> = MARKS
            .iter()
            .filter(|mark| used.contains(*mark))
            .map(|(mark, meaning)| format!("{mark} {meaning}"))
            .collect();
        (!meanings.is_empty()).then(|| format!("Marks: {}.", meanings.join(", ")))
    }
}

fn mark(row: &Comparison) -> Option<(&'static str, &'static str)> {
    let [regressed, suspect, noisy, failing] = MARKS;
    match row.verdict {
        Verdict::Failed | Verdict::Missing | Verdict::Added => None,
        Verdict::Regressed => Some(regressed),
        _ if row.fails => Some(failing),
        Verdict::Suspect => Some(suspect),
        _ if row.stops_pass => Some(suspect),
        Verdict::Inconclusive => Some(noisy),
        _ => None,
    }
}

/// The facet that holds the number of threads of a growth with threads.
pub(super) fn facet_of_threads<'r>(table: &ComparisonTable<'r>, growth: &'r Growth) -> Option<Facet<'r>> {
    if growth.across != Across::Threads {
        return None;
    }
    let id = &growth.subject.id;
    if table.labels.varies_in(&Facet::Threads)
        && id.threads.is_some_and(|count| count.to_string() == growth.to)
    {
        return Some(Facet::Threads);
    }
    let parameter =
        id.params.iter().find(|(name, value)| *value == growth.to && name.to_lowercase().contains("thread"));
    Some(parameter.map_or(Facet::Condition, |(name, _)| Facet::Param(name)))
}

fn place_of<'r>(subject: &'r Subject, threads: Option<&Facet<'_>>) -> Place<'r> {
    let condition = subject.condition.as_deref();
    let threads = match threads {
        Some(Facet::Threads) => subject.id.threads.map(u64::from),
        Some(Facet::Param(name)) => subject.id.params.get(name).and_then(|value| value.parse().ok()),
        _ => None,
    };
    Place { condition, threads }
}

/// Conditions keep the order of the input, and within each the threads rise. `None` if there are too many.
fn places_in_order<'r>(places: impl Iterator<Item = Place<'r>>) -> Option<OrderedSet<Place<'r>>> {
    let mut places: OrderedSet<Place<'r>> = places.collect();
    let conditions: OrderedSet<Option<&str>> = places.iter().map(|place| place.condition).collect();
    places.sort_by_cached_key(|place| (conditions.get_index_of(&place.condition), place.threads));
    (places.len() <= MOST_COLUMNS).then_some(places)
}
