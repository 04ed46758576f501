//! The tables of comparisons and of steps, as the plain cells that text, Markdown and HTML all show.

use super::figures;
use super::grid::Column;
use super::labels::Labels;
use crate::compare::{Comparison, MOST_FORKS_ADVISED, Report, SCORE, Step, Verdict};
use crate::model::{Direction, NoteCode};
use crate::policy::{Correction, TestKind};
use crate::profile::Shift;
use std::cmp::Ordering;

/// A variant's name is cut to this in a column's head; the heading has it whole.
const LONGEST_HEAD: usize = 16;

pub(super) struct Sheet<'r> {
    pub report: &'r Report,
    pub labels: Labels<'r>,
    has_units: bool,
    /// Where higher is better, a score's change is not its overhead, and both are shown.
    has_change: bool,
}

impl<'r> Sheet<'r> {
    pub fn new(report: &'r Report) -> Self {
        let rows = &report.comparisons;
        let mut units = rows.iter().filter_map(|row| row.unit.as_ref());
        let has_units = units.next().is_some_and(|first| units.any(|unit| unit != first));
        let has_change = rows.iter().any(|row| row.change.is_some() && row.better != Some(Direction::Lower));
        Self { report, labels: Labels::new(rows), has_units, has_change }
    }

    pub fn has_variants(&self) -> bool {
        self.report.variants.len() > 2
    }

    /// What is compared with what: `summary, detail against off`.
    pub fn title(&self) -> String {
        let others = self.report.variants.iter().filter(|name| **name != self.report.baseline);
        let title = format!("{} against {}", crate::model::words::listed(others, 6), self.report.baseline);
        if self.report.settings.against { format!("{title}, now and earlier") } else { title }
    }

    /// What all rows share.
    pub fn shared(&self) -> Vec<String> {
        let unit =
            self.report.comparisons.iter().find_map(|row| row.unit.as_ref()).filter(|_| !self.has_units);
        self.labels.shared.iter().cloned().chain(unit.map(ToString::to_string)).collect()
    }

    /// What the estimate is of.
    pub fn quantity(&self) -> &'static str {
        if self.report.settings.against { "growth" } else { "overhead" }
    }

    /// `95%`
    pub fn level(&self) -> String {
        figures::setting(1.0 - self.report.settings.alpha)
    }

    /// All but the verdict, which each format marks in its own way.
    pub fn columns(&self) -> Vec<Column> {
        let (report, settings) = (self.report, &self.report.settings);
        let cut = |name: &str| match name.char_indices().nth(LONGEST_HEAD) {
            Some(_) => name.chars().take(LONGEST_HEAD - 3).chain("...".chars()).collect(),
            None => name.to_owned(),
        };
        let only =
            report.variants.iter().find(|name| **name != report.baseline).filter(|_| !self.has_variants());
        let sides = [cut(&report.baseline), only.map_or_else(|| "score".to_owned(), |name| cut(name))];
        let mut columns = self.labels.columns();
        columns.extend(self.has_variants().then(|| Column::text("variant")));
        columns.extend(
            sides.iter().filter(|_| settings.against).map(|side| Column::number(format!("earlier {side}"))),
        );
        columns.extend(sides.map(Column::number));
        columns.extend(self.has_units.then(|| Column::text("unit")));
        columns.extend(self.has_change.then(|| Column::number("change")));
        columns.extend(self.estimate_columns(self.quantity()));
        columns.push(Column::number(match settings.correction {
            _ if settings.sequential.is_some() => "adj. p",
            Correction::Holm => "Holm p",
            Correction::Bh => "BH p",
            Correction::None => "p",
        }));
        columns
    }

    fn estimate_columns(&self, head: &str) -> [Column; 2] {
        [Column::number(head), Column::number(format!("{} CI", self.level()))]
    }

    pub fn cells(&self, row: &Comparison) -> Vec<String> {
        let mut cells = self.labels.cells(&row.subject, &row.metric);
        cells.extend(self.has_variants().then(|| row.variant.to_string()));
        let earlier = row.earlier.iter().flat_map(|earlier| [&earlier.base, &earlier.candidate]);
        cells.extend(earlier.chain([&row.base, &row.candidate]).map(|side| figures::side(side.as_deref())));
        cells.extend(self.has_units.then(|| row.unit.as_ref().map_or_else(String::new, ToString::to_string)));
        cells.extend(self.has_change.then(|| row.change.map_or_else(String::new, figures::percent)));
        cells.extend(estimate(row));
        cells.push(
            row.test(self.report.settings.test).map_or_else(String::new, |test| figures::p(test.p_adjusted)),
        );
        cells
    }

    /// A row in one phrase.
    pub fn name(&self, row: &Comparison) -> String {
        let name = self.labels.name(&row.subject, &row.metric);
        if self.has_variants() { format!("{name} ({})", row.variant) } else { name }
    }

    /// What follows the verdict: the limit that was broken, or the forks that would settle it.
    pub fn remark(&self, row: &Comparison) -> String {
        let settings = &self.report.settings;
        let is_usual = !row.limit.is_budget && row.limit.rule.is_none();
        let next = match (row.verdict, row.forks_needed) {
            (Verdict::Regressed, _) => return format!(">{}", figures::limit(row.limit)),
            (Verdict::Missing, _) if !row.fails => "allowed".to_owned(),
            (Verdict::Failed | Verdict::Missing | Verdict::Added, _) => return String::new(),
            (Verdict::Ok, _) if row.is_within_a_byte() => return "<1 B/op apart".to_owned(),
            _ if row.undecided => "(undecided)".to_owned(),
            (Verdict::Suspect | Verdict::Inconclusive, _) if settings.sequential.is_some() => {
                "(stopped early)".to_owned()
            }
            (Verdict::Suspect | Verdict::Inconclusive, Some(forks)) => format!("~{forks} forks"),
            (Verdict::Suspect | Verdict::Inconclusive, None) => format!(">{MOST_FORKS_ADVISED} forks"),
            _ => String::new(),
        };
        let limit = (!is_usual && row.welch.is_some()).then(|| figures::limit(row.limit));
        let policy = (row.fails && row.verdict != Verdict::Missing).then(|| "fails by --fail-on".to_owned());
        [Some(next).filter(|next| !next.is_empty()), limit, policy]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The row as a sentence, for formats without columns.
    pub fn sentence(&self, row: &Comparison) -> String {
        let [base, candidate] = [&row.base, &row.candidate].map(|side| figures::side(side.as_deref()));
        let unit = row.unit.as_ref().map_or_else(String::new, |unit| format!(" {unit}"));
        let mut parts = vec![format!("{} {base}, {} {candidate}{unit}", self.report.baseline, row.variant)];
        let [estimate, bounds] = estimate(row);
        parts.extend(
            (!estimate.is_empty())
                .then(|| format!("{} {estimate} {bounds}", self.quantity()).trim_end().to_owned()),
        );
        parts.extend(
            row.test(self.report.settings.test)
                .map(|test| format!("adjusted p {}", figures::p(test.p_adjusted))),
        );
        format!("{}: {}", format!("{} {}", row.verdict.name(), self.remark(row)).trim_end(), parts.join("; "))
    }

    pub fn steps(&self) -> impl Iterator<Item = &'r Step> + use<'r> {
        self.report.steps.iter().filter(|step| &*step.metric == SCORE)
    }

    pub fn step_columns(&self) -> Vec<Column> {
        let mut columns = self.labels.columns();
        columns.push(Column::text("step"));
        columns.extend(self.estimate_columns("overhead").into_iter().chain([Column::number("p")]));
        columns
    }

    pub fn step_cells(&self, step: &Step) -> Vec<String> {
        let mut cells = self.labels.cells(&step.subject, &step.metric);
        cells.push(format!("{} over {}", step.variant, step.from));
        cells.extend([
            figures::percent(step.overhead.estimate),
            figures::bounds(step.overhead),
            figures::p(step.welch.p),
        ]);
        cells
    }

    pub fn overall_columns(&self) -> Vec<Column> {
        let [estimate, bounds] = self.estimate_columns(self.quantity());
        vec![Column::text("variant"), estimate, bounds, Column::text("verdict")]
    }

    /// The name of the test, for a heading.
    pub fn test_name(&self) -> &'static str {
        match (self.report.settings.test, &self.report.settings.sequential) {
            (TestKind::Pooled, _) => "Welch test on JMH's errors",
            (TestKind::Welch, Some(_)) => "sequential test on paired forks",
            (TestKind::Welch, None) => "Welch test on forks",
        }
    }
}

/// The overhead and its interval or, where a mean is zero, the difference and its.
pub(super) fn estimate(row: &Comparison) -> [String; 2] {
    match (row.overhead, row.difference, &row.unit) {
        (Some(overhead), ..) => [figures::percent(overhead.estimate), figures::bounds(overhead)],
        (_, Some(difference), Some(unit)) => {
            let [low, high] =
                [difference.low, difference.high].map(|end| end.map_or_else(String::new, figures::signed));
            [format!("{} {unit}", figures::signed(difference.estimate)), format!("[{low}, {high}]")]
        }
        _ => Default::default(),
    }
}

/// The verdict, in capitals where it fails the gate.
pub(super) fn verdict(verdict: Verdict, fails: bool) -> String {
    if fails { verdict.name().to_uppercase() } else { verdict.name().to_owned() }
}

/// Whether a reader should look at this row.
pub(super) fn matters(row: &Comparison) -> bool {
    row.fails || row.undecided || row.verdict <= Verdict::Improved
}

/// Failing rows first, then by verdict, then the largest change.
pub(super) fn by_gravity(a: &Comparison, b: &Comparison) -> Ordering {
    let size =
        |row: &Comparison| row.overhead.map_or(f64::INFINITY, |overhead| overhead.estimate.ln_1p().abs());
    (b.fails, a.verdict).cmp(&(a.fails, b.verdict)).then_with(|| size(b).total_cmp(&size(a)))
}

/// Whether a note explains its row's verdict, and so stands under the row.
pub(super) fn is_reason(code: NoteCode) -> bool {
    matches!(
        code,
        NoteCode::Failed | NoteCode::BackstopForks | NoteCode::BackstopRatio | NoteCode::BackstopZero
    )
}

/// The lines under a row: why it fails, and where its time went.
pub(super) fn details(row: &Comparison) -> impl Iterator<Item = String> {
    let reasons =
        row.notes.iter().filter(|note| is_reason(note.kind())).map(|note| note.message().to_owned());
    reasons.chain(
        row.explanation
            .causes
            .iter()
            .map(|cause| format!("{} {} in {}", growth(cause), cause.unit, cause.name())),
    )
}

/// `+1940 (+/-60)`, or `at least +12.3`.
pub(super) fn growth(shift: &Shift) -> String {
    let error = shift.error.map_or_else(String::new, |error| {
        format!(" (+/-{})", figures::signed(error).trim_start_matches('+'))
    });
    format!("{}{}{error}", if shift.at_least { "at least " } else { "" }, figures::signed(shift.growth))
}
