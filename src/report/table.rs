//! The table of comparisons, as the plain cells that text, Markdown and HTML all show.
//!
//! A row's cells are its [labels](super::labels), followed by one for each [`Field`]. The table knows
//! which fields have anything to say in this report. A format may leave out more of them, or reorder them.

use super::figures;
use super::grid::Column;
use super::labels::{self, Labels};
use super::scale::Scale;
use crate::compare::{Basis, Comparison, Interval, MOST_FORKS_ADVISED, Report, Sample, Verdict};
use crate::model::{Direction, NoteCode, words};
use std::cmp::Ordering;

/// How many variants the title names.
const VARIANTS_IN_TITLE: usize = 6;

/// Follows an overhead of the basis [`Basis::Typical`], in a report that has both kinds.
pub(super) const TYPICAL_MARK: &str = "*";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Variant,
    /// The scores in the inputs of `--against`.
    EarlierBase,
    EarlierCandidate,
    Base,
    Candidate,
    Unit,
    /// The change in the score. Where higher is better, it is not the overhead.
    Change,
    Overhead,
    /// The interval of the overhead.
    Range,
    Verdict,
    /// What follows the verdict: the limit that was broken, or the forks that would settle it.
    Remark,
}

pub(super) struct ComparisonTable<'r> {
    pub report: &'r Report,
    pub labels: Labels<'r>,
    /// The unit of every row, if they all have the same.
    pub common_unit: Option<String>,
    /// Whether some overheads are ratios of means and others typical ones.
    pub has_both_bases: bool,
}

impl<'r> ComparisonTable<'r> {
    pub fn new(report: &'r Report) -> Self {
        let rows = &report.comparisons;
        let mut scales = rows.iter().filter(|row| row.unit.is_some()).map(Scale::of);
        let common_scale = scales.next().filter(|&first| scales.all(|scale| scale.has_unit_of(first)));
        let has_both_bases = [Basis::Mean, Basis::Typical]
            .iter()
            .all(|basis| rows.iter().any(|row| row.overhead.is_some() && row.basis == *basis));
        Self { report, labels: Labels::new(rows), common_unit: common_scale.map(Scale::unit), has_both_bases }
    }

    /// Whether several variants are compared with the baseline.
    pub fn has_variants(&self) -> bool {
        self.report.variants.len() > 2
    }

    /// The variants other than the baseline, as a list.
    pub fn candidates(&self) -> String {
        let others = self.report.variants.iter().filter(|name| **name != self.report.baseline);
        words::listed(others, VARIANTS_IN_TITLE)
    }

    /// What is compared with what: `summary, detail against off`.
    pub fn title(&self) -> String {
        let when = if self.report.settings.against { ", now and earlier" } else { "" };
        format!("{} against {}{when}", self.candidates(), self.report.baseline)
    }

    /// What the estimate is of.
    pub fn quantity(&self) -> &'static str {
        if self.report.settings.against { "growth" } else { "overhead" }
    }

    /// A row in one phrase.
    pub fn name(&self, row: &Comparison) -> String {
        self.labels.name(&row.subject, &row.metric, self.has_variants().then_some(&row.variant))
    }

    /// The rows that need attention with the gravest first, and the others in the order of the input.
    pub fn rows_by_attention(&self) -> (Vec<&'r Comparison>, Vec<&'r Comparison>) {
        let (mut flagged, rest): (Vec<_>, Vec<_>) =
            self.report.comparisons.iter().partition(|row| is_news(row));
        flagged.sort_by(|a, b| by_gravity(a, b));
        (flagged, rest)
    }

    /// The fields that have something to say in this report.
    pub fn fields(&self) -> Vec<Field> {
        let (rows, settings) = (&self.report.comparisons, &self.report.settings);
        let has_change = rows.iter().any(|row| row.change.is_some() && row.better != Some(Direction::Lower));
        let wanted = [
            (Field::Variant, self.has_variants()),
            (Field::EarlierBase, settings.against),
            (Field::EarlierCandidate, settings.against),
            (Field::Base, true),
            (Field::Candidate, true),
            (Field::Unit, self.common_unit.is_none()),
            (Field::Change, has_change),
            (Field::Overhead, true),
            (Field::Range, true),
            (Field::Verdict, true),
            (Field::Remark, true),
        ];
        wanted.into_iter().filter_map(|(field, is_wanted)| is_wanted.then_some(field)).collect()
    }

    /// The columns of the labels, and then those of `fields`.
    pub fn columns(&self, fields: &[Field]) -> Vec<Column> {
        self.labels.columns().into_iter().chain(fields.iter().map(|&field| self.column(field))).collect()
    }

    pub fn cells(&self, fields: &[Field], row: &Comparison) -> Vec<String> {
        let mut cells = self.labels.cells(&row.subject, &row.metric);
        cells.extend(fields.iter().map(|&field| self.cell(field, row)));
        cells
    }

    pub fn column(&self, field: Field) -> Column {
        let candidate = if self.has_variants() { "candidate".to_owned() } else { self.candidates() };
        let [base, candidate] = labels::heads_of_sides([&self.report.baseline, &candidate]);
        match field {
            Field::Variant => Column::text("variant"),
            Field::EarlierBase => Column::number(format!("earlier {base}")),
            Field::EarlierCandidate => Column::number(format!("earlier {candidate}")),
            Field::Base => Column::number(base),
            Field::Candidate => Column::number(candidate),
            Field::Unit => Column::text("unit"),
            Field::Change => Column::number("change"),
            Field::Overhead => Column::number(self.quantity()),
            Field::Range => Column::number("likely range"),
            Field::Verdict => Column::text("verdict"),
            Field::Remark => Column::text(""),
        }
    }

    pub fn cell(&self, field: Field, row: &Comparison) -> String {
        match field {
            Field::Variant => row.variant.to_string(),
            Field::EarlierBase | Field::EarlierCandidate | Field::Base | Field::Candidate => {
                Scale::of(row).score(sample_in(field, row))
            }
            Field::Unit => Scale::of(row).unit(),
            Field::Verdict => verdict_of(row),
            Field::Remark => self.remark(row),
            // A fraction of a byte is the harness's own noise, and so is any ratio to it.
            Field::Overhead if row.is_within_a_byte() => "none".to_owned(),
            _ if row.is_within_a_byte() => String::new(),
            Field::Change => row.change.map_or_else(String::new, figures::percent),
            Field::Overhead if self.has_both_bases && row.basis == Basis::Typical => {
                estimate(row) + TYPICAL_MARK
            }
            Field::Overhead => estimate(row),
            Field::Range => range(row),
        }
    }

    fn remark(&self, row: &Comparison) -> String {
        match row.verdict {
            Verdict::Regressed if row.ran_other_benchmarks() => {
                return format!(">{}, other benchmark", figures::limit(row.limit));
            }
            Verdict::Regressed if has_forks_apart(row) => return "every fork far worse".to_owned(),
            Verdict::Regressed => return format!(">{}", figures::limit(row.limit)),
            Verdict::Missing if !row.fails => return "allowed".to_owned(),
            Verdict::Failed | Verdict::Missing | Verdict::Added => return String::new(),
            Verdict::Ok if row.is_within_a_byte() => return "<1 B/op apart".to_owned(),
            _ => {}
        }
        let has_limit_of_its_own = (row.limit.is_budget || row.limit.rule.is_some()) && row.welch.is_some();
        let mut parts: Vec<String> = self.outlook_with_more_forks(row).into_iter().collect();
        parts.extend(has_limit_of_its_own.then(|| figures::limit(row.limit)));
        parts.extend(row.stops_pass.then(|| "stops a pass".to_owned()));
        parts.extend(row.fails.then(|| "fails by --fail-on".to_owned()));
        parts.join(", ")
    }

    /// What more measuring would do for a row that is not settled.
    fn outlook_with_more_forks(&self, row: &Comparison) -> Option<String> {
        match (row.verdict, row.forks_needed) {
            _ if row.needs_confirming => Some("needs long forks".to_owned()),
            _ if row.undecided => Some("needs more forks".to_owned()),
            _ if row.ran_other_benchmarks() => Some("other benchmark".to_owned()),
            _ if row.has_only_short_forks() => Some("short forks".to_owned()),
            (_, Some(forks)) => Some(format!("try {forks} forks")),
            (Verdict::Suspect | Verdict::Inconclusive, None) => {
                Some(format!("needs >{MOST_FORKS_ADVISED} forks"))
            }
            _ => None,
        }
    }
}

/// The sample whose score a field shows.
pub(super) fn sample_in(field: Field, row: &Comparison) -> Option<&Sample> {
    match field {
        Field::EarlierBase => row.earlier.as_ref()?.base.as_deref(),
        Field::EarlierCandidate => row.earlier.as_ref()?.candidate.as_deref(),
        Field::Base => row.base.as_deref(),
        Field::Candidate => row.candidate.as_deref(),
        _ => None,
    }
}

/// Whether a row regressed by how far its sides' forks lie apart, which its range may not show.
fn has_forks_apart(row: &Comparison) -> bool {
    row.notes.iter().any(|note| note.kind() == NoteCode::BackstopForks)
}

/// The overhead or, where a mean is zero, the difference. Plus is worse in this column, so a difference in
/// what should be high gets a word in place of its sign.
fn estimate(row: &Comparison) -> String {
    let Some(Interval { estimate, .. }) = row.difference.filter(|_| row.overhead.is_none()) else {
        return row.overhead.map_or_else(String::new, |overhead| figures::percent(overhead.estimate));
    };
    let scale = Scale::of(row);
    let amount = format!("{} {}", figures::signed(scale.apply(estimate)), scale.unit());
    match row.better {
        Some(Direction::Higher) if estimate > 0.0 => amount.replacen('+', "fell by ", 1),
        Some(Direction::Higher) => amount.replacen('-', "rose by ", 1),
        _ => amount,
    }
}

fn range(row: &Comparison) -> String {
    match (row.overhead, row.difference) {
        (Some(overhead), _) => figures::bounds(overhead),
        (_, Some(Interval { low: Some(low), high: Some(high), .. }))
            if row.better == Some(Direction::Lower) =>
        {
            [low, high].map(|end| figures::signed(Scale::of(row).apply(end))).join(" to ")
        }
        _ => String::new(),
    }
}

/// A verdict, in capitals where it fails the gate.
pub(super) fn verdict(verdict: Verdict, fails: bool) -> String {
    if fails { verdict.name().to_uppercase() } else { verdict.name().to_owned() }
}

pub(super) fn verdict_of(row: &Comparison) -> String {
    if is_only_shown(row) { "only shown".to_owned() } else { verdict(row.verdict, row.fails) }
}

/// Whether the row's metric has no better or worse direction, and so was never meant to be tested.
pub(super) fn is_only_shown(row: &Comparison) -> bool {
    row.better.is_none() && row.verdict == Verdict::Untested
}

/// Whether a row could not be tested, and its scores are further apart than its limit allows.
pub(super) fn is_untested_and_worse(row: &Comparison) -> bool {
    let is_worse = row.overhead.is_some_and(|overhead| overhead.estimate > row.limit.fraction);
    row.verdict == Verdict::Untested && (is_worse || row.stops_pass)
}

/// Whether the row allocates clearly more, where allocation has no row of its own.
pub(super) fn allocates_more(row: &Comparison) -> bool {
    row.allocation.is_some_and(|change| change.candidate > change.base)
}

/// Whether something is wrong with this row, or may be.
pub(super) fn needs_attention(row: &Comparison) -> bool {
    row.fails
        || row.stops_pass
        || row.undecided
        || row.verdict <= Verdict::Suspect
        || row.ran_other_benchmarks()
        || is_untested_and_worse(row)
        || allocates_more(row)
}

/// Whether a reader should hear of this row, be the news bad or good.
pub(super) fn is_news(row: &Comparison) -> bool {
    needs_attention(row) || row.verdict == Verdict::Improved || row.allocation.is_some()
}

/// Failing rows first and good news last. Within those by verdict, and then the largest change.
pub(super) fn by_gravity(a: &Comparison, b: &Comparison) -> Ordering {
    let [rank_a, rank_b] =
        [a, b].map(|row| (!row.fails, !row.stops_pass, !needs_attention(row), row.verdict));
    rank_a.cmp(&rank_b).then_with(|| size_of_change(b).total_cmp(&size_of_change(a)))
}

fn size_of_change(row: &Comparison) -> f64 {
    row.overhead.map_or(f64::INFINITY, |overhead| overhead.estimate.ln_1p().abs())
}
