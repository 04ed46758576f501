//! Tells what each column of a side-by-side table holds from its heading.
//!
//! These tables are made by hand or by a script, so no list of headings is complete. One that is not
//! known stays [`Column::Unknown`] until the first row shows what is under it.

use crate::model::Unit;
use crate::model::side::{self, Leaning, is_one_of};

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
        unit: Option<String>,
    },
    Error,
    /// A ratio, a difference or a remark, which is passed over.
    Derived,
    Unknown(String),
}

const NAMES: [&str; 8] =
    ["benchmark", "benchmarks", "test", "name", "method", "case", "scenario", "operation"];
const SCORES: [&str; 6] = ["score", "mean", "time", "throughput", "avg", "result"];
const ERRORS: [&str; 2] = ["error", "err"];
const DERIVED: [&str; 21] = [
    "gain",
    "uplift",
    "speedup",
    "speed",
    "ratio",
    "diff",
    "difference",
    "delta",
    "change",
    "improvement",
    "improve",
    "regression",
    "overhead",
    "faster",
    "slower",
    "factor",
    "vs",
    "δ",
    "notes",
    "comment",
    "pct",
];

/// Whether a heading is one that a column of benchmark names has.
pub(super) fn is_name(heading: &str) -> bool {
    is_one_of(heading, &NAMES)
}

/// The first unit in a text such as `Before (ns/op)`.
pub(super) fn unit_in(text: &str) -> Option<&str> {
    text.split([' ', '(', ')', '[', ']', ',', ':']).find(|word| {
        // On its own, `min` heads a minimum.
        Unit::parse(word).is_primary()
            && (word.contains('/') || (word.len() <= 3 && *word != "min" && *word != text))
    })
}

impl Column {
    fn of(heading: &str) -> Self {
        let unit = unit_in(heading);
        let label = label_of(&unit.map_or_else(|| heading.to_owned(), |unit| heading.replacen(unit, "", 1)));
        let words: Vec<&str> =
            heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let has = |list: &[&str]| words.iter().any(|word| is_one_of(word, list));
        // `With the change` is a side, and `Change` is not.
        let is_side = Leaning::of_label(&label).is_some() && !is_one_of(&label, &DERIVED);
        match heading.to_ascii_lowercase().as_str() {
            "mode" => Self::Mode,
            "cnt" | "samples" => Self::Count,
            "unit" | "units" => Self::Unit,
            _ if words.first().is_some_and(|first| is_name(first)) && !is_side && !has(&["score"]) => {
                Self::Name
            }
            _ if is_derived(heading, &label) || (has(&DERIVED) && !side::names_only_a_side(&label)) => {
                Self::Derived
            }
            _ if has(&DERIVED) && !is_side => Self::Derived,
            _ if heading == "±" || (has(&ERRORS) && !heading.contains('±')) => Self::Error,
            _ if is_side || unit.is_some() || has(&["score"]) => {
                Self::Score { label, unit: unit.map(str::to_owned) }
            }
            _ => match heading.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                Some(name) => Self::Param(name.to_owned()),
                None => Self::Unknown(heading.to_owned()),
            },
        }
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
    cells.iter().map(|cell| Column::of(cell)).collect()
}

/// The columns under headings that only spaces set apart, although a heading may have several words.
pub(super) fn of_spaced(text: &str) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for heading in text.split("  ").flat_map(split_headings) {
        let column = Column::of(&heading);
        // `Score Error` is an error after a score, and otherwise both.
        if column == Column::Error
            && !matches!(columns.last(), Some(Column::Score { .. } | Column::Unknown(_)))
        {
            columns.push(Column::Score { label: label_of(&heading), unit: None });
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
    let words: Vec<&str> = run.split_ascii_whitespace().filter(|word| *word != "±").collect();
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
        let qualifies =
            (word.starts_with('(') && unit_in(word).is_some()) || word.eq_ignore_ascii_case("score");
        match headings.last_mut() {
            Some(last) if is_one_of(last, &["this", "with", "without"]) => last.extend([" ", word]),
            Some(last) if qualifies && (side::first_word(last).is_some() || word.starts_with('(')) => {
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
            ("Test  without the change  with the change  Change", "N[without the change][with the change]D"),
        ] {
            assert_eq!(shape(header), want, "{header}");
        }
    }
}
