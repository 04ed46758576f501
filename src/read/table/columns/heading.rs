//! Tells what each column of a side-by-side table holds from its heading.
//!
//! These tables are made by hand or by a script, so no list of headings is complete. One that is not
//! known stays [`Column::Unknown`] until the first row shows what is under it.

use super::unit::{TypedUnit, respelled, unit_in};
use crate::model::side::{self, Leaning, is_one_of};
use regex::regex;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Name,
    Param(String),
    Mode,
    Count,
    Unit,
    /// One side's score. The label is empty where the heading is only `Score`.
    Score {
        label: String,
        unit: TypedUnit,
    },
    Error,
    /// A ratio, a difference or a remark, which is passed over.
    Derived,
    Unknown(String),
}

const NAMES: [&str; 8] =
    ["benchmark", "benchmarks", "test", "name", "method", "case", "scenario", "operation"];
const SCORES: [&str; 9] =
    ["score", "mean", "time", "throughput", "avg", "average", "result", "latency", "duration"];
const ERRORS: [&str; 2] = ["error", "err"];
const DERIVED: &str = "gain uplift speedup speed ratio diff difference delta change improvement improve regression \
    overhead faster slower factor vs δ notes comment pct saved saving savings increase decrease reduction gap";

fn is_word_for_derived(word: &str) -> bool {
    DERIVED.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a heading is one that a column of benchmark names has.
pub(super) fn is_name(heading: &str) -> bool {
    is_one_of(heading, &NAMES)
}

impl Column {
    fn of(heading: &str) -> Self {
        let heading = &*respelled(heading);
        let (unit, rest) = TypedUnit::split_from(heading);
        let label = label_of(&rest);
        let words: Vec<&str> =
            heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let has = |list: &[&str]| words.iter().any(|word| is_one_of(word, list));
        // `With the change` and `Change applied` are sides, and `Change in ops/s` is not.
        let begins_as_derived =
            label.split(' ').next().is_some_and(is_word_for_derived) && !has(&["applied"]);
        let is_side = Leaning::of_label(&label).is_some() && !begins_as_derived;
        let is_only_a_side = is_side && side::names_only_a_side(&label);
        match heading.to_ascii_lowercase().as_str() {
            "mode" => Self::Mode,
            "cnt" | "samples" => Self::Count,
            "unit" | "units" => Self::Unit,
            _ if words.first().is_some_and(|first| is_name(first)) && !is_side && !has(&["score"]) => {
                Self::Name
            }
            _ if is_derived(heading, &label) => Self::Derived,
            _ if words.iter().any(|word| is_word_for_derived(word)) && !is_only_a_side => Self::Derived,
            _ if heading == "±" || (has(&ERRORS) && !heading.contains('±')) => Self::Error,
            _ if is_side || unit.name.is_some() || has(&["score"]) => Self::Score { label, unit },
            _ => match heading.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                Some(name) => Self::Param(name.to_owned()),
                None => Self::Unknown(heading.to_owned()),
            },
        }
    }

    /// The column that follows these. To the right of a score, `Test` is a side and no name.
    fn after(columns: &[Self], heading: &str) -> Self {
        match Self::of(heading) {
            Self::Name if columns.iter().any(Self::is_score) => Self::side(heading),
            column => column,
        }
    }

    /// The column under a heading that has turned out to be a side's.
    pub fn side(heading: &str) -> Self {
        let (unit, rest) = TypedUnit::split_from(&respelled(heading));
        let label = if unit == TypedUnit::default() { rest } else { label_of(&rest) };
        Self::Score { label, unit }
    }

    pub fn is_score(&self) -> bool {
        matches!(self, Self::Score { .. })
    }
}

/// Whether a heading is a percentage, or a formula such as `new/old`.
fn is_derived(heading: &str, label: &str) -> bool {
    let is_formula = [label.split_once('/'), label.split_once(" - ")]
        .into_iter()
        .flatten()
        .any(|(left, right)| side::first_word(left).is_some() && side::first_word(right).is_some());
    is_formula
        || (heading.contains('%') && !heading.contains("9%"))
        || heading.contains('Δ')
        || heading == "x"
}

/// A heading without the words that say it holds a score.
fn label_of(heading: &str) -> String {
    let words = heading.split([' ', '(', ')', '[', ']', ',', ':', '±', '_']).filter_map(|word| match word {
        "w/o" => Some("without"),
        "w/" => Some("with"),
        _ if word.is_empty() || is_one_of(word, &SCORES) || is_one_of(word, &ERRORS) => None,
        _ => Some(word),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The columns under headings that a separator sets apart.
pub(super) fn of_cells(cells: &[String]) -> Vec<Column> {
    let mut columns = Vec::with_capacity(cells.len());
    for cell in cells {
        columns.push(Column::after(&columns, cell));
    }
    columns
}

/// The columns under headings that only spaces set apart, although a heading may have several words.
pub(super) fn of_spaced(text: &str) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for heading in respelled(text).split("  ").flat_map(split_headings) {
        let column = Column::after(&columns, &heading);
        // `Score Error` is an error after a score, and otherwise both.
        if column == Column::Error
            && !matches!(columns.last(), Some(Column::Score { .. } | Column::Unknown(_)))
        {
            columns.push(Column::Score { label: label_of(&heading), unit: TypedUnit::default() });
        }
        if heading != "±" || column != Column::Error {
            columns.push(column);
        }
    }
    columns
}

/// Splits words that have single spaces between them into headings. `This PR` is one heading, but
/// `Mode Cnt` is two.
fn split_headings(run: &str) -> Vec<String> {
    let pattern = regex!(r"\([^()]*\)|\[[^\[\]]*\]|\S+");
    let words: Vec<&str> =
        pattern.find_iter(run).map(|word| word.as_str()).filter(|word| *word != "±").collect();
    let is_fixed = |word: &&str| {
        matches!(
            Column::of(word),
            Column::Name | Column::Mode | Column::Count | Column::Unit | Column::Param(_)
        )
    };
    let roles = words.iter().filter_map(|word| side::role(word));
    let has_both_sides =
        roles.clone().zip(roles.skip(1)).any(|(left, right)| left != right) && !run.contains("without");
    let has_error_inside = words.iter().rev().skip(1).any(|word| is_one_of(word, &ERRORS));
    if !words.iter().any(is_fixed) && !has_both_sides && !has_error_inside {
        return Some(words.join(" ")).filter(|heading| !heading.is_empty()).into_iter().collect();
    }
    let mut headings: Vec<String> = Vec::new();
    for word in words {
        let is_unit = word.starts_with(['(', '[']) && unit_in(word).is_some();
        let qualifies = is_unit || word.eq_ignore_ascii_case("score");
        match headings.last_mut() {
            Some(last) if is_one_of(last, &["this", "with", "without"]) => last.extend([" ", word]),
            Some(last) if qualifies && (side::first_word(last).is_some() || is_unit) => {
                last.extend([" ", word])
            }
            _ => headings.push(word.to_owned()),
        }
    }
    headings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(header: &str) -> String {
        let letter = |column: &Column| match column {
            Column::Name => "N".to_owned(),
            Column::Param(_) | Column::Unknown(_) => "P".to_owned(),
            Column::Score { label, .. } => format!("[{label}]"),
            other => format!("{other:?}")[..1].to_owned(),
        };
        of_spaced(header).iter().map(letter).collect()
    }

    #[test]
    fn headings_of_several_words_are_told_from_several_headings() {
        for (header, want) in [
            ("Benchmark (n) Mode Cnt Before Error After Error Units Gain", "NPMC[Before]E[After]EUD"),
            ("Benchmark Unit Before Score Error After Score Error Uplift", "NU[Before]E[After]ED"),
            ("Benchmark  Unit  Before  Score Error  After  Score Error", "NU[Before]E[After]E"),
            ("Benchmark  Mode  Score Error  Score Error  Units", "NM[]E[]EU"),
            ("Benchmark  size  master (ns/op)  This PR (ns/op)  new/old", "NP[master][This PR]D"),
            ("Name (size) Cnt Base Error Test Error Unit Change", "NPC[Base]E[Test]EUD"),
            ("Benchmark Old (K ops/s) New (M ops/s)", "N[Old][New]"),
            ("Method  Old ops/s  New ops/s  Change in ops/s", "N[Old][New]D"),
            ("Test  without the change  with the change  Change", "N[without the change][with the change]D"),
        ] {
            assert_eq!(shape(header), want, "{header}");
        }
    }
}
