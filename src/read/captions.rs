//! Collects the text above a table or a run, which is how a paste names its sides and conditions.
//!
//! Every line that is not JMH's comes here. Markup is taken off, lines that cannot be about the
//! results (commands, code, JMH's own advice) are dropped, and the rest become [`Caption`]s.

use super::line;
use crate::model::{Caption, CaptionKind, side};
use regex::Regex;
use std::sync::LazyLock;

/// Longer lines are prose.
const LONGEST_LABEL: usize = 48;

/// Longer lines are not even prose about the results, but a paragraph or a program's output.
const LONGEST_SENTENCE: usize = 400;

/// A benchmark can print any number of lines, so only this many of the latest are kept.
const MOST_CAPTIONS: usize = 8;

const FENCES: [&str; 4] = ["```", "~~~", "{code", "{noformat"];

/// How the lines begin that the JVM, JMH and build tools print around a run.
const TOOL_OUTPUT: [&str; 13] = [
    "Benchmark result is saved",
    "Picked up ",
    "WARNING",
    "Task :",
    "BUILD ",
    "java ",
    "mvn ",
    "mvnw ",
    "gradle ",
    "gradlew ",
    "sbt ",
    "make ",
    "git ",
];

#[derive(Default)]
pub(super) struct Captions {
    /// Those seen since the last run or table began, each with its line.
    seen: Vec<(Caption, u64)>,
    /// Within the advice that JMH prints above its table, which ends at a blank line.
    in_advice: bool,
    /// Within a block of code, where `#` begins a comment and not a heading.
    in_fence: bool,
}

impl Captions {
    pub fn see(&mut self, line: &str, number: u64) {
        let text = line::without_prefix(line);
        self.in_advice = !text.is_empty()
            && (self.in_advice || text.starts_with("REMEMBER:") || text.starts_with("NOTE: Current JVM"));
        if self.in_advice || line.is_empty() || line.len() > LONGEST_SENTENCE || is_tool_output(line, text) {
            return;
        }
        let fence = FENCES.iter().filter_map(|fence| line::find(line, fence)).min();
        let caption = caption(&line[..fence.unwrap_or(line.len())], self.in_fence);
        self.in_fence ^= fence.is_some();
        if let Some(caption) = caption {
            self.push(caption, number);
        }
    }

    pub fn push(&mut self, caption: Caption, line: u64) {
        if self.seen.len() == MOST_CAPTIONS {
            // A label outlasts the output of a build that is pasted below it.
            let is_minor = |(caption, _): &(Caption, u64)| match caption.kind {
                CaptionKind::Remark => !side::names_only_a_side(&caption.text),
                kind => kind == CaptionKind::Sentence,
            };
            let minor = self.seen.iter().position(is_minor);
            self.seen.remove(minor.unwrap_or(0));
        }
        self.seen.push((caption, line));
    }

    /// Drops the captions from `line` on, which have turned out to be part of a table.
    pub fn forget_from(&mut self, line: u64) {
        self.seen.retain(|(_, number)| *number < line);
    }

    pub fn clear(&mut self) {
        self.seen.clear();
        self.in_advice = false;
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// The texts, from the nearest upwards.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.seen.iter().rev().map(|(caption, _)| caption.text.as_str())
    }

    /// Hands over the captions seen since the last call.
    pub fn take(&mut self) -> Vec<Caption> {
        self.in_advice = false;
        self.seen.drain(..).map(|(caption, _)| caption).collect()
    }
}

/// Whether a line is a command, a row of some other table, or what a tool printed.
fn is_tool_output(line: &str, without_prefix: &str) -> bool {
    let prefix = &line[..line.len() - without_prefix.len()];
    prefix.trim_end().ends_with('$')
        || line::has(line, " -jar ")
        || prefix.contains("[0x")
        || (TOOL_OUTPUT.iter().any(|start| without_prefix.starts_with(start)) && !line.ends_with(':'))
}

fn caption(line: &str, in_fence: bool) -> Option<Caption> {
    let bare = line::without_prefix(line);
    // A line that is only `[before]`, `2.7:` or `## 17` is a label and not a prefix, and the 8 in
    // `8 threads` is no timestamp.
    let is_all_prefix = bare.is_empty() && (line.contains(['#', '*']) || line.trim_end().ends_with(':'));
    let start = if is_all_prefix || (bare.is_empty() && side::first_word(line).is_some()) {
        0
    } else {
        leading_number(&line[..line.len() - bare.len()]).unwrap_or(line.len() - bare.len())
    };
    let text = plain_text(&line[start..]);
    if !text.contains(char::is_alphanumeric) {
        return None;
    }
    let heading = heading_level(line).filter(|_| !in_fence);
    let ending = line.trim_end().trim_end_matches(['*', '_', '`']);
    let is_sentence =
        text.len() > LONGEST_LABEL || (ending.ends_with(['.', '!', '?']) && text.split(' ').count() > 3);
    let kind = match heading {
        Some(level) => CaptionKind::Heading(level),
        None if introduces_both_sides(&text) => return None,
        None if is_sentence && ending.ends_with(':') => CaptionKind::LeadIn,
        None if is_sentence => CaptionKind::Sentence,
        None if ending.ends_with([':', '>']) || line.trim_end().ends_with("**") => CaptionKind::Label,
        None => CaptionKind::Remark,
    };
    Some(match kotlinx_target(&text) {
        Some("main") => return None,
        Some(target) => Caption { text: target.to_owned(), kind: CaptionKind::Target },
        None => Caption { text, kind },
    })
}

/// Whether a text such as `Results for V3 and for master` is about all that follows, so that its word
/// for a side is not that of the next table.
fn introduces_both_sides(text: &str) -> bool {
    let joins_two = [" and ", " vs ", " vs. ", " versus "].iter().any(|word| text.contains(word));
    let is_temporal =
        text.split(' ').next().is_some_and(|first| side::is_one_of(first, &["before", "after"]));
    joins_two && !is_temporal && !text.contains([',', '(']) && side::role(text).is_some()
}

/// Where the number at the end of a line's prefix begins, unless it is a time or a date.
fn leading_number(prefix: &str) -> Option<usize> {
    let numeric = prefix.trim_end_matches([' ', ',', '(', '-']);
    let start = numeric.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
    let is_apart = !numeric[..start].ends_with([':', '-', '/']);
    (start < numeric.len() && is_apart && !numeric.ends_with('.')).then_some(start)
}

fn heading_level(line: &str) -> Option<u8> {
    let text = line.trim_start_matches(['>', ' ']);
    match text.as_bytes() {
        [b'#', ..] => Some(text.bytes().take(6).take_while(|&byte| byte == b'#').count() as u8),
        [b'h', level @ b'1'..=b'6', b'.', ..] => Some(level - b'0'),
        _ if line.trim_start().starts_with("<h") => {
            line.trim_start().chars().nth(2)?.to_digit(7).map(|level| level as u8)
        }
        _ => None,
    }
}

/// The words of a line, without tags, emphasis or the punctuation at its ends.
fn plain_text(text: &str) -> String {
    // The first tag may have lost its bracket with the line's prefix.
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^h[1-6]\. |^[a-z][a-z0-9]*(?: open)?>|</?[a-z][^<>]*>|[*`]").expect("a valid pattern")
    });
    let text = MARKUP.replace_all(text, "");
    let text = text.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '(' | ')' | '\''));
    let words = text.split_whitespace().map(|word| match word {
        "w/o" | "W/O" => "without",
        "w/" | "W/" => "with",
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The target in kotlinx-benchmark's `Running 'main' benchmarks for 'js'` and `js summary`. Its
/// `main` is a configuration or a source set, and no branch.
fn kotlinx_target(text: &str) -> Option<&str> {
    match text.strip_prefix("Running '") {
        Some(rest) => rest.split_once("' benchmarks for '")?.1.strip_suffix('\''),
        None => text
            .strip_suffix(" summary")
            .filter(|target| target.starts_with(char::is_lowercase) && !target.contains(' ')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captions(text: &str) -> Vec<(String, CaptionKind)> {
        let mut captions = Captions::default();
        text.lines().for_each(|line| captions.see(line, 1));
        captions.take().into_iter().map(|caption| (caption.text, caption.kind)).collect()
    }

    #[test]
    fn takes_the_words_and_leaves_the_markup() {
        for (text, kind) in [
            ("Before:\n$ java -jar x.jar", CaptionKind::Label),
            ("> ### Before\n```text", CaptionKind::Heading(3)),
            ("h2. Before\n{code}", CaptionKind::Heading(2)),
            ("**Before**\n\n", CaptionKind::Label),
            ("<details><summary>Before</summary>", CaptionKind::Label),
            ("[Before]", CaptionKind::Remark),
            ("```\n# Before", CaptionKind::Remark),
        ] {
            assert_eq!(captions(text), [("Before".to_owned(), kind)], "{text}");
        }
    }

    #[test]
    fn a_leading_number_is_kept_and_a_timestamp_is_not() {
        let texts = captions("8 threads:\n10:15:00 8 threads:\n10:15:00 threads:\n## 2.7");
        assert!(texts.iter().map(|(text, _)| text).eq(["8 threads", "8 threads", "threads", "2.7"]));
    }

    #[test]
    fn a_label_outlasts_any_number_of_lines_below_it() {
        assert_eq!(captions(&format!("After\n{}", "compiling\n".repeat(50)))[0].0, "After");
    }
}
