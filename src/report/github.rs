//! Workflow commands, which GitHub Actions shows as annotations on the run and the pull request.

use super::grid::printable;
use super::sheet::{self, Sheet};
use super::summary;
use crate::compare::{Report, Verdict};

/// GitHub shows ten annotations of each level from a step, and the verdict is one.
pub(super) const SHOWN: usize = 9;

pub(super) fn render(report: &Report) -> String {
    let sheet = Sheet::new(report);
    let mut out = command(
        if report.passed() || !report.is_gate { "notice" } else { "error" },
        "jmhstat",
        &[summary::verdict(report)],
    );
    for (level, fails) in [("error", true), ("warning", false)] {
        let rows = report
            .comparisons
            .iter()
            .filter(|row| row.fails == fails && sheet::matters(row) && row.verdict != Verdict::Improved);
        for row in rows.take(SHOWN) {
            let lines: Vec<String> = [sheet.sentence(row)].into_iter().chain(sheet::details(row)).collect();
            out += &command(level, &sheet.name(row), &lines);
        }
    }
    out
}

pub(super) fn command(level: &str, title: &str, lines: &[String]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let message = lines.iter().map(|line| data(line)).collect::<Vec<_>>().join("%0A");
    format!("::{level} title={}::{message}\n", data(title).replace(':', "%3A").replace(',', "%2C"))
}
