//! Workflow commands, which GitHub Actions shows as annotations on the run and the pull request.
//!
//! The first holds the verdict and what to do next. After it come errors for what fails the gate, and
//! warnings for what only needs a look.

use super::escaped::within_a_line;
use super::prose::{self, Conclusion, Finding, Tone};
use super::table::ComparisonTable;
use crate::compare::Report;

/// GitHub shows ten annotations of each level from a step, and the verdict is one.
pub(super) const SHOWN: usize = 9;

pub(super) fn render(report: &Report) -> String {
    let table = ComparisonTable::new(report);
    let conclusion = Conclusion::of(&table);
    let level = match conclusion.headline.tone {
        _ if report.is_gate && !report.passed() => "error",
        Tone::Warning => "warning",
        _ => "notice",
    };
    let lines: Vec<String> =
        [conclusion.headline.line()].into_iter().chain(conclusion.next_lines()).collect();
    let mut out = command(level, "jmhstat", &lines);
    let topics = prose::topics(report);
    for (level, tone) in [("error", Tone::Bad), ("warning", Tone::Warning)] {
        for topic in topics.iter().filter(|topic| topic.tone() == tone).take(SHOWN) {
            let Finding { title, sentence, details, .. } = topic.finding(&table);
            out += &command(level, &title, &[vec![sentence], details].concat());
        }
    }
    out
}

pub(super) fn command(level: &str, title: &str, lines: &[String]) -> String {
    let message = lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("%0A");
    format!("::{level} title={}::{message}\n", escape(title).replace(':', "%3A").replace(',', "%2C"))
}

fn escape(text: &str) -> String {
    within_a_line(text).replace('%', "%25")
}
