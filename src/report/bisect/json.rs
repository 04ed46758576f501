//! A bisection as JSON. Scripts depend on these fields, so they may be added to but never renamed.
//! `docs/git.md` describes them.

use crate::bisect::{self, Bisection, Conclusion};
use crate::compare::Interval;
use crate::model::{Mode, Note, Params, Unit};
use crate::profile::Shift;
use serde::Serialize;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    outcome: &'static str,
    unfinished: bool,
    good: &'a str,
    bad: &'a str,
    culprits: Vec<Culprit<'a>>,
    tested: Vec<Tested<'a>>,
    notes: &'a [Note],
}

#[derive(Serialize)]
struct Culprit<'a> {
    benchmark: &'a str,
    params: &'a Params,
    mode: Mode,
    threads: Option<u32>,
    metric: &'a str,
    commits: Vec<&'a str>,
    parent: &'a str,
    merge: Option<&'a str>,
    confirmed: bool,
    unit: Option<&'a Unit>,
    before: Option<f64>,
    after: Option<f64>,
    overhead: Option<Interval>,
    causes: &'a [Shift],
}

#[derive(Serialize)]
struct Tested<'a> {
    commit: &'a str,
    outcome: &'static str,
}

pub(super) fn render(bisection: &Bisection) -> String {
    let tested = bisection.tested.iter();
    let report = Report {
        schema: SCHEMA,
        outcome: match bisection.conclusion {
            Conclusion::Found => "found",
            Conclusion::NoRegression => "no-regression",
            Conclusion::NoVerdict => "no-verdict",
        },
        unfinished: bisection.is_unfinished,
        good: &bisection.good.hash,
        bad: &bisection.bad.hash,
        culprits: bisection.culprits.iter().map(Culprit::from).collect(),
        tested: tested
            .map(|(commit, outcome)| Tested { commit: &commit.hash, outcome: outcome.into() })
            .collect(),
        notes: &bisection.notes,
    };
    serde_json::to_string_pretty(&report).expect("a report has only text keys") + "\n"
}

impl<'a> From<&'a bisect::Culprit> for Culprit<'a> {
    fn from(culprit: &'a bisect::Culprit) -> Self {
        let (row, id) = (&culprit.row, &culprit.row.subject.id);
        Self {
            benchmark: &id.benchmark,
            params: &id.params,
            mode: id.mode,
            threads: id.threads,
            metric: row.metric(),
            commits: culprit.commits.iter().map(|commit| commit.hash.as_str()).collect(),
            parent: &culprit.parent.hash,
            merge: culprit.merge.as_ref().map(|merge| merge.hash.as_str()),
            confirmed: culprit.is_confirmed,
            unit: row.unit.as_ref(),
            before: row.base.as_ref().and_then(|sample| sample.level()),
            after: row.candidate.as_ref().and_then(|sample| sample.level()),
            overhead: row.overhead,
            causes: &row.explanation.causes,
        }
    }
}
