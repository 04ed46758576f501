//! Chooses the series that the options ask for, and gives each its direction and its limit.

use super::findings::Track;
use super::{Series, Suite};
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Direction, Note, NoteCode, SCORE, words};
use crate::policy::{Limit, Options, Terms};

/// The last budget for `variant`, else the last for all variants, else the threshold.
pub(super) fn limit_without_rules(options: &Options, variant: Option<&str>) -> Limit {
    let budgets = options.budgets.iter();
    let named = budgets
        .clone()
        .rfind(|(name, _)| name.as_deref().zip(variant).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)));
    let budget = named.or_else(|| budgets.clone().rfind(|(name, _)| name.is_none()));
    budget.map_or(Limit::threshold(options.threshold), |(_, fraction)| Limit::budget(*fraction))
}

/// Applies the options and the rules, and keeps account of what they left out.
pub(super) struct Selection<'a> {
    options: &'a Options,
    rules_used: Vec<bool>,
    ignored: usize,
    /// The metrics and units of which it is not known whether more is better.
    undirected: OrderedSet<String>,
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            rules_used: vec![false; options.rules.all().len()],
            ignored: 0,
            undirected: OrderedSet::default(),
        }
    }

    /// Takes the series out of the `suites`.
    pub fn tracks(mut self, suites: &mut [Suite], notes: &mut Vec<Note>) -> Result<Vec<Track>> {
        let found: OrderedSet<&str> =
            suites.iter().flat_map(|suite| &suite.series).map(|series| &*series.subject.metric).collect();
        if let Some(metric) = self.options.metrics.iter().find(|metric| !found.contains(metric.as_str())) {
            return Err(Error::usage(format!(
                "--metric {metric:?} is in no run; run JMH with a profiler, such as -prof gc. A data.js holds only scores"
            )));
        }
        let mut tracks = Vec::new();
        for (index, suite) in suites.iter_mut().enumerate() {
            let all = std::mem::take(&mut suite.series);
            tracks.extend(all.into_iter().filter_map(|series| self.track(series, index, suite)));
        }
        notes.extend(self.notes());
        if tracks.is_empty() {
            let cause = self
                .undirected_message()
                .unwrap_or_else(|| "--include, --exclude and the rules leave no benchmark".to_owned());
            return Err(Error::usage(cause));
        }
        Ok(tracks)
    }

    fn track(&mut self, series: Series, suite_index: usize, suite: &Suite) -> Option<Track> {
        if !self.options.selects(&[&series.subject.id.benchmark]) {
            return None;
        }
        let terms = self.terms(&series);
        if terms.ignore {
            self.ignored += 1;
            return None;
        }
        let Some(better) = terms.direction.or_else(|| direction(&series)) else {
            let unit = series.unit.as_ref().map_or_else(String::new, |unit| format!(" in {unit}"));
            self.undirected.insert(format!("{}{unit}", series.subject.metric));
            return None;
        };
        let Terms { limit, may_be_missing, .. } = terms;
        Some(Track {
            suite: suite_index,
            runs: suite.runs.clone(),
            series,
            better,
            limit,
            may_be_missing,
            line: Vec::new(),
        })
    }

    /// Later rules override earlier ones.
    fn terms(&mut self, series: &Series) -> Terms {
        let (id, variant) = (&series.subject.id, series.subject.variant.as_deref());
        let limit = limit_without_rules(self.options, variant);
        let mut terms = Terms { limit, ignore: false, may_be_missing: false, direction: None };
        let rules = &self.options.rules;
        for index in
            rules.matching(&[&id.benchmark], &id.params, variant.unwrap_or_default(), &series.subject.metric)
        {
            rules.all()[index].apply(index + 1, &mut terms);
            self.rules_used[index] = true;
        }
        terms
    }

    fn notes(&self) -> Vec<Note> {
        let unused =
            self.options.rules.all().iter().enumerate().filter(|(index, _)| !self.rules_used[*index]);
        let mut notes: Vec<Note> = unused
            .map(|(index, rule)| {
                Note::new(
                    NoteCode::RuleUnused,
                    format!("rule {} ({}) matches nothing", index + 1, rule.selectors()),
                )
            })
            .collect();
        if self.ignored > 0 {
            notes.push(Note::new(
                NoteCode::Ignored,
                format!("{} ignored by rule", words::counted(self.ignored, "row")),
            ));
        }
        notes.extend(self.undirected_message().map(|message| Note::new(NoteCode::LeftOut, message)));
        notes
    }

    fn undirected_message(&self) -> Option<String> {
        (!self.undirected.is_empty()).then(|| {
            format!(
                "left out, since it is not known whether more is better: {}. A rule can give a secondary metric a direction",
                words::listed(&self.undirected, 5)
            )
        })
    }
}

/// Which way is better. A total grows with the length of the run, and so has no direction of its own.
fn direction(series: &Series) -> Option<Direction> {
    let Some(unit) = &series.unit else { return Some(series.subject.id.mode.direction()) };
    let is_total = &*series.subject.metric != SCORE && unit.is_total();
    unit.direction().filter(|_| !is_total).or(series.stated_direction)
}
