//! The text above a table or a run, which names it in a Before/After paste.

use super::line;
use crate::model::words;
use std::borrow::Cow;

/// Longer lines are sentences: only a word such as "before" is taken from them.
const LONGEST: usize = 48;

/// Watches the lines that are not JMH's results, and remembers the likeliest label.
#[derive(Default)]
pub(super) struct Labels {
    label: Option<String>,
    /// How plainly `label` names a side. A command line or a remark below it does not displace it.
    rank: u8,
    /// Within the advice that JMH prints above its table, which ends at a blank line.
    in_advice: bool,
}

impl Labels {
    pub fn see(&mut self, line: &str) {
        let text = line::without_prefix(line);
        self.in_advice = !text.is_empty()
            && (self.in_advice || text.starts_with("REMEMBER:") || text.starts_with("NOTE: Current JVM"));
        if self.in_advice || text.starts_with("Benchmark result is saved") {
            return;
        }
        // A line that is only `[before]` or `17` is a label, not a prefix.
        let bare = text.is_empty() && (words::side(line).is_some() || line.trim_end().ends_with(':'));
        let start = if bare { 0 } else { line.len() - text.len() };
        let end =
            ["```", "~~~", "{code", "{noformat"].iter().filter_map(|fence| line::find(line, fence)).min();
        let text = untagged(line.get(start..end.unwrap_or(line.len())).unwrap_or_default());
        let text = text.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '(' | ')'));
        let text = if line::has(text, "w/") {
            text.replace("w/o ", "without ").replace("w/ ", "with ").into()
        } else {
            Cow::Borrowed(text)
        };
        let Some((label, rank)) = ranked(&text) else { return };
        if rank >= self.rank && label.contains(char::is_alphanumeric) {
            self.label = Some(label.split_whitespace().collect::<Vec<_>>().join(" "));
            self.rank = rank;
        }
    }

    /// The label seen since the last call.
    pub fn take(&mut self) -> Option<String> {
        std::mem::take(self).label
    }
}

/// The part of `text` that may be a label, and how plainly it names a side.
fn ranked(text: &str) -> Option<(&str, u8)> {
    let leanings = || text.split(|c: char| !c.is_alphabetic()).map(|word| words::leaning([word]));
    let first_word = text.split(' ').next().and_then(words::leaning_word);
    let is_short = text.len() <= LONGEST;
    match words::side(text) {
        // "Before and after numbers below" introduces both.
        Some(_) if leanings().any(|own| own == 2) && leanings().any(|own| own == -2) => {
            is_short.then_some((text, 0))
        }
        Some(side) => Some((if is_short { text } else { side }, 2)),
        None if is_short => Some((text, u8::from(words::leaning_word(text).is_some()))),
        None => first_word.map(|word| (word, 1)),
    }
}

/// `Before` from `summary>Before</summary>`, which is what [`line::without_prefix`] leaves of HTML.
fn untagged(text: &str) -> &str {
    if !text.trim_end().ends_with('>') {
        return text;
    }
    let between = text.split('>').skip(1).filter_map(|part| part.split('<').next());
    between.map(str::trim).find(|part| !part.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(text: &str) -> Option<String> {
        let mut labels = Labels::default();
        text.lines().for_each(|line| labels.see(line));
        labels.take()
    }

    #[test]
    fn takes_the_words_and_leaves_the_markup() {
        for text in [
            "Before:",
            "> ### Before\n```text",
            "**Before**\n\n",
            "<details><summary>Before</summary>",
            "[Before]",
        ] {
            assert_eq!(label(text).as_deref(), Some("Before"), "{text}");
        }
    }

    #[test]
    fn a_side_outranks_the_lines_below_it() {
        assert_eq!(label("Intro\nAfter:\n$ java -jar x.jar").as_deref(), Some("After"));
        assert_eq!(
            label("Before and after:\nThis PR:\n$ java -jar x.jar\n{code}").as_deref(),
            Some("This PR")
        );
        assert_eq!(label("Intro\nJDK 21 (G1)").as_deref(), Some("JDK 21 (G1)"));
    }
}
