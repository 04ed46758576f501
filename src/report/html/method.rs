//! What a reviewer needs to trust the page: where the numbers were measured, and how they were judged.

use crate::compare::Report;
use crate::model::Environment;
use crate::model::words::listed;
use crate::policy::{Correction, TestKind};
use crate::report::figures::setting;
use crate::report::sheet::Sheet;
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};

/// How many different values of a field are listed for a variant.
const VALUES: usize = 4;

pub(super) fn environments(report: &Report) -> Markup {
    let mut used: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for row in &report.comparisons {
        for (variant, side) in [(&report.baseline, &row.base), (&row.variant, &row.candidate)] {
            used.entry(variant).or_default().extend(side.as_ref().and_then(|side| side.environment));
        }
    }
    let values = |variant: &str, field: usize| {
        let all = used
            .get(variant)
            .into_iter()
            .flatten()
            .filter_map(|&index| report.environments[index].fields()[field].1);
        listed(
            all.map(|value| if value.is_empty() { "none".to_owned() } else { value.replace(" -", "\n-") })
                .collect::<BTreeSet<_>>(),
            VALUES,
        )
    };
    let names = Environment::default().fields().map(|(name, _)| name);
    html! {
        section {
            h2 { "Environment" }
            @if report.environments.is_empty() {
                p.muted { "The input does not record it: JMH's tables and CSV leave it out." }
            } @else {
                div.scroll { table.environment {
                    thead { tr { td {} @for variant in &report.variants { th scope="col" { (variant) } } } }
                    tbody { @for (field, name) in names.iter().enumerate() {
                        @let cells: Vec<String> = report.variants.iter().map(|variant| values(variant, field)).collect();
                        @if cells.iter().any(|cell| *cell != cells[0]) {
                            tr { th scope="row" { (name) } @for cell in &cells { td { (cell) } } }
                        } @else if !cells[0].is_empty() {
                            tr { th scope="row" { (name) } td colspan=(cells.len()) { (cells[0]) } }
                        }
                    } }
                } }
            }
        }
    }
}

pub(super) fn method(sheet: &Sheet<'_>) -> Markup {
    let settings = &sheet.report.settings;
    html! {
        section {
            h2 { "Method" }
            p {
                "The overhead is the extra cost of an operation, so positive is worse in every mode. "
                @if settings.against { "Its growth is the overhead now over the same overhead earlier, so the machine's speed cancels. " }
                "Uncertainty is carried through the logarithm of the ratio. "
                @if settings.test == TestKind::Pooled {
                    "Welch's test on JMH's scores and errors decides. It takes every iteration as independent, and so raises more false alarms than a test on forks. "
                } @else {
                    "The fork is the unit of evidence, since each JVM settles at a level of its own; with fewer than five forks, a typical noise of "
                    (setting(settings.fork_noise)) " between JVMs is filled in. "
                }
                @match (&settings.sequential, settings.correction) {
                    (Some(rule), _) => { "The variants ran interleaved, for at most " (rule.max_forks) " rounds; forks are paired by round, and p allows for every row and every look." }
                    (_, Correction::Holm) => "The p of Welch's test is adjusted for the number of rows by Holm's method.",
                    (_, Correction::Bh) => "The p of Welch's test is adjusted for the number of rows by Benjamini and Hochberg's method.",
                    (_, Correction::None) => "The p of Welch's test is not adjusted for the number of rows.",
                }
            }
            dl {
                dt { "regressed" } dd { "p is below " (settings.alpha) ", and the overhead above the threshold of " (setting(settings.threshold)) " or significantly above its budget." }
                dt { "suspect" } dd { "Above the limit, but significant only before the adjustment, or only by JMH's own errors." }
                dt { "inconclusive" } dd { "The interval reaches above the limit. “~8 forks” is how many a side would probably settle it." }
                dt { "ok" } dd { "The whole interval is within the limit." }
            }
            p.muted { "Made by jmhstat " (env!("CARGO_PKG_VERSION")) "." }
        }
    }
}
