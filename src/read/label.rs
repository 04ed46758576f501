//! The text above a table or a run, which names it in a Before/After paste.

use super::line;
use crate::model::words;

/// Longer lines are sentences: only a word such as "before" is taken from them.
const LONGEST: usize = 48;

/// Watches the lines that are not JMH's results, and remembers the likeliest label.
#[derive(Default)]
pub(super) struct Labels {
    label: Option<String>,
    /// Whether `label` names a side, and so outranks a command line or a remark below it.
    names_a_side: bool,
    /// Within the advice that JMH prints above its table, which ends at a blank line.
    in_advice: bool,
}

impl Labels {
    pub fn see(&mut self, line: &str) {
        let text = line::without_prefix(line);
        self.in_advice = !text.is_empty()
            && (self.in_advice || text.starts_with("REMEMBER:") || text.starts_with("NOTE: Current JVM"));
        if self.in_advice || line.contains("```") || text.starts_with("Benchmark result is saved") {
            return;
        }
        // A line that is only `[before]` or `17` is a label, not a prefix.
        let bare = text.is_empty() && (words::side(line).is_some() || line.trim_end().ends_with(':'));
        let text = untagged(if bare { line } else { text });
        let text = text.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '(' | ')'));
        let side = words::side(text);
        let label = if text.len() <= LONGEST { Some(text) } else { side };
        if let Some(label) = label.filter(|label| label.contains(char::is_alphanumeric))
            && (side.is_some() || !self.names_a_side)
        {
            self.label = Some(label.split_whitespace().collect::<Vec<_>>().join(" "));
            self.names_a_side = side.is_some();
        }
    }

    /// The label seen since the last call.
    pub fn take(&mut self) -> Option<String> {
        std::mem::take(self).label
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
        assert_eq!(label("Intro\nJDK 21 (G1)").as_deref(), Some("JDK 21 (G1)"));
    }
}
