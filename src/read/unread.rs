//! Keeps track of the lines that look like results and that no reader took.
//!
//! Such a line may be the one benchmark that regressed, so it gets a note that keeps a gate from
//! passing. Two kinds of line must not: prose that happens to have a number and a unit, and a
//! summary that only repeats scores which were read elsewhere in the file.

use super::line::{has, unmarked};
use super::number::{Number, is_arrow, is_mark};
use super::shape::{is_dotted_name, is_ordinary_word, is_prose};
use crate::model::{Entry, Mode, Note, NoteCode, Unit, words};
use regex::Regex;
use std::sync::LazyLock;

/// A line that may have been a result.
#[derive(Debug)]
pub(super) struct Unread {
    pub line: u64,
    /// What is wrong with it, as a clause whose subject is the line.
    pub cause: String,
    /// The scores in it, if it may be a summary of others.
    pub scores: Vec<Number>,
}

impl Unread {
    /// Judges a line that no reader had a use for. Where a benchmark or a profiler may have printed
    /// whatever it likes, only a line that is shaped like one of JMH's rows counts.
    pub fn if_result(line: &str, number: u64, may_be_anything: bool) -> Option<Self> {
        let scores =
            if may_be_anything { is_like_a_row(line).then(Vec::new) } else { scores_if_result(line) }?;
        Some(Self {
            line: number,
            cause: "this looks like a result, but could not be read".to_owned(),
            scores,
        })
    }

    /// Judges whether a line belongs to one of JMH's formats in a form that cannot be read.
    pub fn if_other_format(line: &str, number: u64) -> Option<Self> {
        let cause = if has(line, "\\begin{tabular}") {
            "this is JMH's LaTeX format, which has no Mode or Cnt; rerun with -rf json"
        } else if has(line, "\"primaryMetric\"") {
            "this is JMH's JSON, but with other text on its lines; keep the JSON alone, from [ to ]"
        } else {
            return None;
        };
        Some(Self { line: number, cause: cause.to_owned(), scores: Vec::new() })
    }
}

/// Whether a line is the header of a table that jmhstat wrote.
pub(super) fn heads_a_report(line: &str) -> bool {
    line.starts_with("benchmark,mode,threads,metric,") || (has(line, "likely range") && has(line, "verdict"))
}

/// The one note on all the lines of `file` that were not read and repeat nothing.
pub(super) fn note(unread: &[Unread], entries: &[Entry], file: &str) -> Option<Note> {
    if unread.is_empty() {
        return None;
    }
    let known = KnownScores::new(entries.iter());
    let mut lost = unread.iter().filter(|line| {
        line.scores.is_empty() || !line.scores.iter().all(|score| known.has(score.value, score.resolution))
    });
    let first = lost.next()?;
    let more = match lost.count() {
        0 => String::new(),
        more => format!(" (and {} like it)", words::counted(more, "more line")),
    };
    Some(Note::new(NoteCode::Unread, format!("{file}:{}: {}{more}", first.line, first.cause)))
}

/// The scores that a file has given, to tell whether another of its lines only repeats one.
pub(super) struct KnownScores(Vec<f64>);

impl KnownScores {
    pub fn new<'a>(entries: impl Iterator<Item = &'a Entry>) -> Self {
        let measurements = entries
            .flat_map(|entry| entry.primary.iter().chain(entry.secondary.iter().map(|(_, metric)| metric)));
        let mut scores: Vec<f64> = measurements.filter_map(|measurement| measurement.score).collect();
        scores.sort_by(f64::total_cmp);
        Self(scores)
    }

    /// Whether one of them rounds to `score`, perhaps in the next larger or smaller unit.
    pub fn has(&self, score: f64, resolution: f64) -> bool {
        [1.0, 1e3, 1e-3].into_iter().any(|scale| {
            let (low, high) = ((score - 0.51 * resolution) * scale, (score + 0.51 * resolution) * scale);
            self.0.get(self.0.partition_point(|&known| known < low)).is_some_and(|&known| known <= high)
        })
    }
}

static MODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\b(?:avgt|thrpt|ss)\b|(?-i)\bsample\b").expect("a valid pattern"));

fn has_unit(line: &str) -> bool {
    has(line, "/op") || has(line, "/s") || has(line, "ops/") || has(line, "/ ")
}

fn has_score_with_unit(line: &str) -> bool {
    static SCORE_AND_UNIT: LazyLock<Regex> = LazyLock::new(|| {
        let time = "[nuµμm]?s|sec|min|hr|day";
        Regex::new(&format!(r#"[\p{{N}}?][\s,;|"*`]*[kKMG]? ?(?:(?:{time}) ?/ ?op|ops ?/ ?(?:{time}))"#))
            .expect("a valid pattern")
    });
    has_unit(line) && SCORE_AND_UNIT.is_match(line)
}

/// Whether a line has a mode, then a number, and a score with its unit. `sample` is also an English word,
/// so it needs a count before the score.
fn is_like_a_row(line: &str) -> bool {
    static MODE_AND_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:^|[\s,;|"])(?:avgt|thrpt|ss|sample[\s,;|"]+[0-9]+)[\s,;|"]+[0-9≈]"#)
            .expect("a valid pattern")
    });
    has_score_with_unit(line) && MODE_AND_NUMBER.is_match(line)
}

/// The scores in a line that is shaped like a result. There are none in a row with a mode, because
/// that is JMH's own and no summary.
fn scores_if_result(line: &str) -> Option<Vec<Number>> {
    if !(has_unit(line) || has(line, "±") || has(line, "avgt") || has(line, "thrpt")) {
        return None;
    }
    let is_sentence = is_prose(line);
    if !is_sentence && has_score_with_unit(line) && MODE.is_match(line) {
        return Some(Vec::new());
    } else if is_sentence && !is_like_a_row(line) {
        return None;
    }
    let line = line.replace('±', " ± ");
    let words: Vec<&str> = line
        .split([' ', '\t', '|', '"', ';'])
        .map(|word| unmarked(word).trim_matches([',', ':', '(', ')']))
        .filter(|word| !word.is_empty() && !word.ends_with("9%"))
        .collect();
    let has_unit = words.iter().any(|word| Unit::parse(word).is_per_operation());
    let is_named = words.iter().any(|word| is_dotted_name(word));
    let has_mode = words.windows(2).any(|pair| Mode::parse_short(pair[0]).is_some() && is_number(pair[1]));
    let has_error =
        words.windows(3).any(|three| is_number(three[0]) && is_mark(three[1]) && is_number(three[2]));
    let scores = scores(&words);
    if is_sentence {
        return Some(scores);
    } else if has_mode && (has_unit || has_error) {
        return Some(Vec::new());
    }
    let has_sides = words.windows(2).any(|pair| is_arrow(pair[0]) && is_number(pair[1])) && scores.len() > 1;
    let is_terse = !words.iter().any(|word| is_ordinary_word(word));
    let is_result = (has_error && (has_unit || is_named))
        || (has_unit && (has_sides || (is_named && is_terse) || words[0] == "Success"));
    (is_result && !scores.is_empty()).then_some(scores)
}

fn is_number(word: &str) -> bool {
    Number::parse(word).is_some()
}

/// The numbers that stand before a sign, an arrow or a unit, but not the errors after a sign.
fn scores(words: &[&str]) -> Vec<Number> {
    let is_score = |index: usize| {
        let is_error = index >= 2 && is_mark(words[index - 1]) && is_number(words[index - 2]);
        let next = words[index + 1];
        !is_error && (is_mark(next) || is_arrow(next) || Unit::parse(next).is_per_operation())
    };
    (0..words.len().saturating_sub(1))
        .filter(|&index| is_score(index))
        .filter_map(|index| Number::parse(words[index]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_look_like_results_and_prose_does_not() {
        for line in [
            "my test  avgt  5  1.0 ± oops  ns/op",
            "fire: 100.2 ± 1.5 ns/op",
            "| Oven.fire | 100.2 ± 1.5 |",
            "Oven.fire  100.2  ns/op",
            "fire 100 ns/op -> 200 ns/op",
            "Oven.fire,ss,1,25,100.2,1.5,ns/op",
            "fire 100.2ns/op (avgt)",
            "the time to fire an oven  avgt  5  100.2 ± 1.5  ns/op",
        ] {
            assert!(scores_if_result(line).is_some(), "{line}");
        }
        for line in [
            "Target throughput 1200.5 ops/s",
            "This takes Oven.fire from 100.2 ± 1.5 ns/op to 50.1 ± 0.5 ns/op.",
            "Lower is better (ns/op)",
            "Room temperature 21 ± 2",
            "Results (avgt, ns/op, JDK 21)",
            "It took one sample 12.5 ns/op to get there",
        ] {
            assert!(scores_if_result(line).is_none(), "{line}");
        }
    }
}
