//! The course of one bisection: the two ends, then a search for each benchmark that regressed.
//!
//! After a screen, a search uses short forks if the two ends show the slowdown in them, and confirms each culprit
//! against its parent with long ones. If that accounts for too little of the slowdown, it is repeated with long forks.

use super::belief::Span;
use super::findings::{Bisection, Conclusion, Culprit};
use super::search::{Limits, Outcome, Search, Step};
use super::target::Target;
use super::trials::{Halt, RoundSource};
use super::workbench::Workbench;
use crate::compare::{Comparison, Report, Verdict};
use crate::error::{Error, Result};
use crate::git::{Commit, Range, Repository};
use crate::group::OrderedMap;
use crate::model::words::command_line;
use crate::model::words::{counted, listed};
use crate::model::{Note, NoteCode};
use crate::stats::average;
use std::collections::BTreeMap;

/// How many benchmarks a note names.
const NAMED_IN_A_NOTE: usize = 5;

/// What short forks found stands if long ones confirm this share of the slowdown between the ends in it.
const SHARE_TO_EXPLAIN: f64 = 0.7;

/// Searches `range` for the commits at which benchmarks regressed.
pub(crate) fn bisect(range: &Range, workbench: &mut Workbench<'_>) -> Result<Bisection> {
    let mut notes = Vec::new();
    let line = line_to_search(range, workbench.repository(), &mut notes)?;
    let ends = [(range.base.as_str(), &line[0]), (range.new_or_head(), &line[line.len() - 1])];
    let [(_, good), (_, bad)] = ends;
    let ends_differ = workbench.build_ends(ends)?;

    let mut course =
        Course { workbench, culprits: Vec::new(), tested: OrderedMap::default(), is_stopped: false };
    let (mut conclusion, mut outcome_of_bad) = (Conclusion::NoRegression, Outcome::Good);
    course.tested.extend([good, bad].map(|end| (end.clone(), Outcome::Good)));
    if ends_differ {
        course
            .workbench
            .progress
            .say(&format!("comparing the two ends, {} apart", counted(line.len() - 1, "commit")));
        let report = course.workbench.compare_ends(ends)?;
        course.is_stopped = report.unfinished;
        course.search_regressions(&line, &report)?;
        if !course.culprits.is_empty() {
            (conclusion, outcome_of_bad) = (Conclusion::Found, Outcome::Bad);
        } else if !report.passed() {
            (conclusion, outcome_of_bad) = (Conclusion::NoVerdict, Outcome::Unclear);
        }
        notes.extend(notes_on_rows_not_searched(&report));
        notes.extend(report.notes().iter().cloned());
    }
    course.tested.insert(bad.clone(), outcome_of_bad);
    // The commits of a merged branch are not in the line, and come last.
    course
        .tested
        .sort_by_cached_key(|commit, _| line.iter().position(|other| other == commit).unwrap_or(line.len()));
    notes.append(&mut course.workbench.notes);
    Ok(Bisection {
        conclusion,
        culprits: course.culprits,
        tested: course.tested.into_iter().collect(),
        is_unfinished: course.is_stopped,
        good: good.clone(),
        bad: bad.clone(),
        folder_of_the_ends: course.workbench.ends.as_ref().map(|ends| ends.folder.path.clone()),
        notes,
    })
}

/// The commits from the good end to the bad one. As in `git log GOOD..BAD`, a good end that has
/// moved on since the bad one branched off stands for the commit at which they parted.
fn line_to_search(range: &Range, repository: &Repository, notes: &mut Vec<Note>) -> Result<Vec<Commit>> {
    let (good_name, bad_name) = (range.base.as_str(), range.new_or_head());
    let (named_good, bad) = (repository.commit(good_name)?, repository.commit(bad_name)?);
    let good = repository.merge_base(&named_good, &bad)?;
    if named_good == bad {
        return Err(Error::usage(format!(
            "{good_name} and {bad_name} are the same commit, so there is nothing to search; \
             for uncommitted changes, use `jmhstat run --git`"
        )));
    } else if good == bad {
        let reversed = command_line(["jmhstat", "bisect", &format!("{bad_name}..{good_name}")]);
        return Err(Error::usage(format!(
            "{bad_name} is older than {good_name}; put the good end first: {reversed}"
        )));
    } else if good != named_good {
        let message = format!(
            "{good_name} has moved on, so the good end is {}, where {bad_name} branched off it",
            good.short_hash()
        );
        notes.push(Note::new(NoteCode::Commits, message));
    }
    repository.line_between(&good, &bad)
}

/// Says what else is wrong between the two ends, so that no search hides it.
fn notes_on_rows_not_searched(report: &Report) -> Vec<Note> {
    let reasons = [
        (Verdict::Failed, "threw or died at one of the two ends"),
        (Verdict::Missing, "no longer there at the bad end"),
        (Verdict::Suspect, "may be worse, but more forks are needed to be sure (raise --max-forks)"),
        (Verdict::Untested, "could not be tested"),
    ];
    let mut notes = Vec::new();
    for (verdict, reason) in reasons {
        let rows = report.comparisons().iter().filter(|row| row.verdict() == verdict && is_gated(row));
        let names = listed(rows.map(|row| &row.subject.id), NAMED_IN_A_NOTE);
        if !names.is_empty() {
            notes.push(Note::new(NoteCode::NotSearched, format!("not searched: {names}: {reason}")));
        }
    }
    notes
}

/// Some metrics are only shown, and are untested by design.
fn is_gated(row: &Comparison) -> bool {
    row.better.is_some() || row.verdict() != Verdict::Untested
}

/// What the searches have found so far.
struct Course<'a, 'w> {
    workbench: &'a mut Workbench<'w>,
    culprits: Vec<Culprit>,
    tested: OrderedMap<Commit, Outcome>,
    is_stopped: bool,
}

impl Course<'_, '_> {
    /// The worst slowdown comes first: its search is the quickest, and its commit leads the report.
    fn search_regressions(&mut self, line: &[Commit], ends: &Report) -> Result<()> {
        let mut regressed =
            Vec::from_iter(ends.comparisons().iter().filter(|row| row.verdict() == Verdict::Regressed));
        regressed.sort_by(|a, b| Comparison::largest_overhead_first(a, b));
        for row in regressed {
            let target = Target::of(row);
            let steps = match self.search_with_short_forks(line, &target, average(&target.rounds(row)))? {
                Some(steps) => steps,
                None => self.search(line, &target, Some(target.rounds(row)))?,
            };
            if steps.is_empty() {
                let message = format!(
                    "{} seemed slower at the bad end, but further rounds did not bear that out",
                    row.subject.id
                );
                self.workbench.notes.push(Note::new(NoteCode::NotSearched, message));
            }
            let culprits = self.culprits_of(line, &target, &steps)?;
            self.culprits.extend(culprits);
        }
        if !self.is_stopped {
            self.workbench.explain(&mut self.culprits)?;
        }
        Ok(())
    }

    /// Searches `line` with short forks, and confirms each step with long ones. `None` unless that accounts for
    /// the `slowdown` of the ends, which may show only in long forks.
    fn search_with_short_forks(
        &mut self,
        line: &[Commit],
        target: &Target,
        slowdown: f64,
    ) -> Result<Option<Vec<Step>>> {
        let Some(short) = target.in_short_forks().filter(|_| line.len() > 2) else { return Ok(None) };
        let tested_before = self.tested.clone();
        let suspected = self.search(line, &short, None)?;
        let (mut steps, mut explained) = (Vec::new(), 0.0);
        for Step { span: Span { from, to }, .. } in suspected.iter().copied() {
            for step in self.search(&line[from..=to], target, None)? {
                let span = Span { from: from + step.span.from, to: from + step.span.to };
                let row = self.workbench.saved_row([&line[span.from], &line[span.to]], target)?;
                explained += row.map_or(0.0, |row| average(&target.rounds(&row)));
                steps.push(Step { span, ..step });
            }
        }
        if self.is_stopped && !suspected.is_empty() {
            let is_confirmed = |step: &Step| steps.contains(step);
            return Ok(Some(
                suspected
                    .iter()
                    .map(|step| Step { is_confirmed: step.is_confirmed && is_confirmed(step), ..*step })
                    .collect(),
            ));
        } else if explained >= SHARE_TO_EXPLAIN * slowdown {
            return Ok(Some(steps));
        }
        self.tested = tested_before;
        Ok(None)
    }

    /// Searches `line`. Its ends are known to differ if their rounds are given, and are compared first if not.
    fn search(
        &mut self,
        line: &[Commit],
        target: &Target,
        rounds_of_the_ends: Option<Vec<f64>>,
    ) -> Result<Vec<Step>> {
        let whole = Span { from: 0, to: line.len() - 1 };
        let limits =
            Limits { most_rounds: self.workbench.most_rounds(), smallest_step: target.smallest_step };
        let hints = self.hints(line);
        let mut source = Line {
            workbench: self.workbench,
            commits: line,
            target,
            names: BTreeMap::new(),
            announced: None,
        };
        let mut search = Search::new(&mut source, limits, hints);
        let ending = match rounds_of_the_ends {
            Some(rounds) => search.explain(whole, rounds),
            None => search.explain_if_worse(whole),
        };
        match ending {
            Ok(()) => {}
            Err(Halt::Stopped) => self.is_stopped = true,
            Err(Halt::Failed(error)) => return Err(error),
        }
        let mut outcomes = search.outcomes();
        outcomes.sort();
        for (place, outcome) in outcomes {
            let worst = self.tested.entry(line[place].clone()).or_insert(outcome);
            *worst = outcome.max(*worst);
        }
        Ok(search.steps)
    }

    /// The places in `line` of the culprits found so far, and of their parents. One commit often
    /// slows many benchmarks.
    fn hints(&self, line: &[Commit]) -> Vec<usize> {
        let known = self.culprits.iter().filter(|culprit| culprit.is_confirmed);
        let commits = known.flat_map(|culprit| {
            [Some(&culprit.parent), Some(culprit.last_suspect()), culprit.merge.as_ref()]
        });
        commits.filter_map(|hint| line.iter().position(|commit| Some(commit) == hint)).collect()
    }

    fn culprits_of(&mut self, line: &[Commit], target: &Target, steps: &[Step]) -> Result<Vec<Culprit>> {
        let mut culprits = Vec::new();
        for step in steps {
            let (parent, commits) = (&line[step.span.from], &line[step.span.from + 1..=step.span.to]);
            let in_branches = match commits {
                [commit] if step.is_confirmed => self.search_merged_branches(commit, parent, target)?,
                _ => Vec::new(),
            };
            if !in_branches.is_empty() {
                culprits.extend(in_branches);
                continue;
            }
            let compared = if step.is_confirmed {
                [parent, &line[step.span.to]]
            } else {
                [&line[0], &line[line.len() - 1]]
            };
            culprits.extend(self.workbench.saved_row(compared, target)?.map(|row| Culprit {
                commits: commits.to_vec(),
                parent: parent.clone(),
                merge: None,
                row: Comparison { overhead: target.overhead(&row), verdict: Verdict::Regressed, ..row },
                is_confirmed: step.is_confirmed,
            }));
        }
        Ok(culprits)
    }

    /// If `commit` is a merge, searches the branches that it brought in. Where none of them has the
    /// slowdown by itself, the merge is to blame.
    fn search_merged_branches(
        &mut self,
        commit: &Commit,
        parent: &Commit,
        target: &Target,
    ) -> Result<Vec<Culprit>> {
        let mut culprits = Vec::new();
        for tip in commit.parents.iter().filter(|hash| **hash != parent.hash) {
            let repository = self.workbench.repository();
            let tip = repository.commit(tip)?;
            // A branch with a history of its own has no good end to start from.
            let Ok(start) = repository.merge_base(parent, &tip) else { continue };
            let branch = repository.line_between(&start, &tip)?;
            let steps = self.search(&branch, target, None)?;
            culprits.extend(self.culprits_of(&branch, target, &steps)?);
        }
        for culprit in &mut culprits {
            culprit.merge = Some(commit.clone());
        }
        Ok(culprits)
    }
}

/// A line of real commits, as the search for one target sees it.
struct Line<'a, 'w> {
    workbench: &'a mut Workbench<'w>,
    commits: &'a [Commit],
    target: &'a Target,
    /// The name of each built commit's jar.
    names: BTreeMap<usize, String>,
    /// The suspects that the user was last told of.
    announced: Option<Span>,
}

impl Line<'_, '_> {
    /// The name of the nearest built commit on either side, if the target runs nothing in which the two differ.
    fn name_of_an_equal(&mut self, commit: usize) -> std::result::Result<Option<String>, Halt> {
        let neighbours =
            self.names.range(..commit).next_back().into_iter().chain(self.names.range(commit..).next());
        for (&other, name) in neighbours {
            let pair = [commit.min(other), commit.max(other)].map(|place| &self.commits[place]);
            if self.workbench.is_unaffected(pair, self.target)? {
                let [from, to] = pair.map(Commit::short_hash);
                self.workbench.progress.say(&format!("  it runs nothing that changed from {from} to {to}"));
                return Ok(Some(name.clone()));
            }
        }
        Ok(None)
    }
}

impl RoundSource for Line<'_, '_> {
    fn build(&mut self, commit: usize) -> std::result::Result<Option<String>, Halt> {
        let Some(mut name) = self.workbench.build(&self.commits[commit])? else { return Ok(None) };
        let is_between_the_ends = (1..self.commits.len() - 1).contains(&commit);
        if is_between_the_ends && self.names.values().all(|known| *known != name) {
            name = self.name_of_an_equal(commit)?.unwrap_or(name);
        }
        self.names.insert(commit, name.clone());
        Ok(Some(name))
    }

    fn round(&mut self, span: Span, index: usize) -> std::result::Result<Option<f64>, Halt> {
        self.workbench.round([&self.commits[span.from], &self.commits[span.to]], self.target, index)
    }

    fn progress(&mut self, suspects: Span) {
        if self.announced.replace(suspects) == Some(suspects) {
            return;
        }
        let (first, last) =
            (self.commits[suspects.from + 1].short_hash(), self.commits[suspects.to].short_hash());
        let state = match suspects.to - suspects.from {
            1 => format!("checking that {last} is the one"),
            count => format!("{count} commits left, from {first} to {last}"),
        };
        self.workbench.progress.say(&format!("{}: {state}", self.target.subject.id));
    }
}
