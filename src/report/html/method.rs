//! How the numbers were judged, for a reviewer who wants to check the page.

use crate::compare::Report;
use crate::policy::{Correction, TestKind};
use crate::report::figures::setting;
use maud::{Markup, html};

pub(super) fn section(report: &Report) -> Markup {
    let settings = &report.settings;
    html! {
        section {
            h2 { "Method" }
            dl {
                dt { "regressed" }
                dd { "Clearly worse: by more than the threshold of " (setting(settings.threshold)) ", or clearly above its budget. Or else so far worse that noise is no explanation, which the row then says." }
                dt { "suspect" }
                dd { "It looks worse than its limit, but that could still be noise. More forks would tell." }
                dt { "inconclusive" }
                dd { "The likely range reaches above the limit, so a regression cannot be ruled out." }
                @if settings.sequential.is_some() {
                    dt { "cleared" }
                    dd { "It looked fine, so it was measured no further, although its likely range reaches above the limit." }
                }
                dt { "ok" }
                dd { "The whole likely range is within the limit." }
                dt { "improved" }
                dd { "Clearly better, by more than the threshold." }
            }
            p {
                "“Clearly” means that p is below " (settings.alpha) ". "
                @if settings.against { "The growth is the cost ratio now over the same ratio earlier, so the machine's speed cancels. " }
                @if settings.test == TestKind::Pooled {
                    "Welch's test on JMH's scores and errors decides. It takes every iteration as independent, and so raises more false alarms than a test on forks. "
                } @else {
                    "The fork is the unit of evidence, since each JVM settles at a level of its own. With few forks, a typical noise of "
                    (setting(settings.fork_noise)) " between JVMs is filled in. "
                }
                @match (&settings.sequential, settings.correction) {
                    (Some(rule), _) => { "The variants ran interleaved, for at most " (rule.max_forks) " rounds. Forks are paired by round, and p allows for every row and every look at the results." }
                    (_, Correction::Holm) => "The p of Welch's test is adjusted for the number of rows by Holm's method.",
                    (_, Correction::Bh) => "The p of Welch's test is adjusted for the number of rows by Benjamini and Hochberg's method.",
                    (_, Correction::None) => "The p of Welch's test is not adjusted for the number of rows.",
                }
            }
            p.muted { "Made by jmhstat " (env!("CARGO_PKG_VERSION")) "." }
        }
    }
}
