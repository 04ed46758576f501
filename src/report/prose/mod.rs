//! The sentences of a report, which every format for people shares.
//!
//! A report opens with its [`Conclusion`], written for a colleague who knows no statistics. The
//! [headline] gives the verdict, a few [findings](finding) say which benchmark changed and by how much, and
//! the [advice] says what to do next. The [context] comes later: what was compared, how to read the table,
//! and the notes. Everything here is plain text, which each format escapes in its own way.

mod advice;
mod cause;
mod context;
mod finding;
mod growth;
mod headline;
mod screen;
mod selection;

pub(super) use context::{about, legend, notes};
pub(super) use finding::{overall_sentence, row_details, row_sentence};
pub(super) use growth::{Trend, growth_sentence, name_of_growth, overheads_of_growth, span_of_growth};
pub(super) use headline::Headline;
pub(super) use screen::screen_sentence;
pub(super) use selection::selection_sentence;

pub(super) use super::page::Tone;

use super::page::Advice;
use super::table::{self, ComparisonTable};
use crate::compare::{Across, Comparison, Growth, Overall, Report, Verdict};
use crate::model::words::counted;

/// How many findings the conclusion spells out. The table has the others.
const MOST_FINDINGS: usize = 5;

impl Tone {
    pub fn of_row(row: &Comparison) -> Self {
        if row.fails {
            Self::Bad
        } else if table::needs_attention(row) {
            Self::Warning
        } else if row.verdict == Verdict::Improved {
            Self::Good
        } else {
            Self::Neutral
        }
    }
}

/// Something that a reader should hear of.
#[derive(Clone, Copy)]
pub(super) enum Topic<'r> {
    Row(&'r Comparison),
    Overall(&'r Overall),
    Growth(&'r Growth),
}

impl<'r> Topic<'r> {
    pub fn tone(self) -> Tone {
        match self {
            Self::Row(row) => Tone::of_row(row),
            Self::Overall(_) => Tone::Bad,
            Self::Growth(growth) if growth.fails => Tone::Bad,
            Self::Growth(_) => Tone::Warning,
        }
    }

    pub fn finding(self, table: &ComparisonTable<'r>) -> Finding<'r> {
        let (title, sentence, row) = match self {
            Self::Row(row) => (table.name(row), row_sentence(table, row), Some(row)),
            Self::Overall(overall) => {
                (format!("overall ({})", overall.variant), overall_sentence(table, overall), None)
            }
            Self::Growth(growth) => (name_of_growth(table, growth), growth_sentence(table, growth), None),
        };
        Finding { title, sentence, details: row.map_or_else(Vec::new, row_details), row }
    }
}

/// Every topic of a report, the gravest first.
pub(super) fn topics(report: &Report) -> Vec<Topic<'_>> {
    let mut rows: Vec<&Comparison> = report.comparisons.iter().filter(|row| table::is_news(row)).collect();
    rows.sort_by(|a, b| table::by_gravity(a, b));
    // A growth that fails would otherwise be lost behind the many overheads that it is the growth of.
    let failing_growth = report.growth.iter().filter(|growth| growth.fails);
    let other_growth = report.growth.iter().filter(|growth| {
        !growth.fails
            && growth.across == Across::Jdk
            && (growth.verdict <= Verdict::Suspect || growth.undecided)
    });
    let mut topics: Vec<Topic<'_>> = failing_growth.map(Topic::Growth).collect();
    topics.extend(headline::lone_overall_regressions(report).into_iter().map(Topic::Overall));
    topics.extend(rows.into_iter().map(Topic::Row));
    topics.extend(other_growth.map(Topic::Growth));
    topics.sort_by_key(|topic| topic.tone());
    topics
}

/// A topic in words.
pub(super) struct Finding<'r> {
    /// What it is about, for a format that wants a heading.
    pub title: String,
    pub sentence: String,
    /// Further sentences, such as the cause.
    pub details: Vec<String>,
    pub row: Option<&'r Comparison>,
}

pub(super) struct Conclusion<'r> {
    pub headline: Headline,
    pub findings: Vec<Finding<'r>>,
    /// On a pass, how large a regression may have gone unseen.
    pub blind_spot: Option<String>,
    /// What to do next, the most urgent first.
    pub advice: Vec<Advice>,
}

impl<'r> Conclusion<'r> {
    pub fn of(table: &ComparisonTable<'r>) -> Self {
        let (headline, topics) = (Headline::of(table.report), topics(table.report));
        let mut findings: Vec<Finding<'r>> =
            topics.iter().take(MOST_FINDINGS).map(|topic| topic.finding(table)).collect();
        let mut remarks = Vec::from_iter(untold_rows(topics.get(MOST_FINDINGS..).unwrap_or_default()));
        remarks.extend(growth::growth_summary(table));
        findings.extend(remarks.into_iter().map(|sentence| Finding {
            title: String::new(),
            sentence,
            details: Vec::new(),
            row: None,
        }));
        Self {
            advice: advice::of(table.report, headline.tone),
            blind_spot: context::blind_spot(table),
            headline,
            findings,
        }
    }

    /// Whether a finding has said all there is to say of this row.
    pub fn tells_of(&self, row: &Comparison) -> bool {
        self.findings.iter().any(|finding| finding.row.is_some_and(|told| std::ptr::eq(told, row)))
    }

    /// The advice as plain lines, for a format that has no layout.
    pub fn next_lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self
            .advice
            .iter()
            .flat_map(|advice| [advice.text.clone()].into_iter().chain(advice.command.clone()))
            .collect();
        if let Some(first) = lines.first_mut() {
            first.insert_str(0, "Next: ");
        }
        lines
    }
}

/// Counts the rows among the topics that got no finding. Growth has a summary of its own.
fn untold_rows(topics: &[Topic<'_>]) -> Option<String> {
    let rows = topics.iter().filter(|topic| matches!(topic, Topic::Row(_)));
    let (bad, good): (Vec<&Topic<'_>>, Vec<_>) = rows.partition(|topic| topic.tone() <= Tone::Warning);
    let to_look_at = format!("{} to look at", counted(bad.len(), "more row"));
    let rest = match (bad.len(), good.len()) {
        (0, 0) => return None,
        (_, 0) => to_look_at,
        (0, better) => format!("{} that got better", counted(better, "other row")),
        (_, better) => format!("{to_look_at}, and {better} that got better"),
    };
    Some(format!("The table below has {rest}."))
}

/// `singular` where `count` is one, and else `plural`.
fn agreeing<'w>(count: usize, singular: &'w str, plural: &'w str) -> &'w str {
    if count == 1 { singular } else { plural }
}

/// A note's message as a sentence.
fn as_sentence(message: &str) -> String {
    let mut letters = message.chars();
    let mut sentence: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    sentence.extend((!sentence.ends_with('.')).then_some('.'));
    sentence
}
