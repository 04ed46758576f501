//! A bisection as JSON. Scripts depend on these fields, so they may be added to but never renamed.
//! `docs/json.md` describes them.

use crate::bisect::{self, Bisection, Conclusion};
use crate::compare::{Interval, SCHEMA};
use crate::model::{Identity, Note, Unit};
use crate::profile::Shift;
use crate::report::json;
use serde::Serialize;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    outcome: Conclusion,
    unfinished: bool,
    good: &'a str,
    bad: &'a str,
    culprits: Vec<Culprit<'a>>,
    tested: Vec<Tested<'a>>,
    notes: &'a [Note],
}

#[derive(Serialize)]
struct Culprit<'a> {
    #[serde(flatten)]
    id: &'a Identity,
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
    json::render(&Report {
        schema: SCHEMA,
        outcome: bisection.conclusion,
        unfinished: bisection.is_unfinished,
        good: &bisection.good.hash,
        bad: &bisection.bad.hash,
        culprits: bisection.culprits.iter().map(Culprit::from).collect(),
        tested: tested
            .map(|(commit, outcome)| Tested { commit: &commit.hash, outcome: outcome.into() })
            .collect(),
        notes: &bisection.notes,
    })
}

impl<'a> From<&'a bisect::Culprit> for Culprit<'a> {
    fn from(culprit: &'a bisect::Culprit) -> Self {
        let row = &culprit.row;
        Self {
            id: &row.subject.id,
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
