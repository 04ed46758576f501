//! How benchmarks, runs and changes are put into words.

use crate::compare::Verdict;
use crate::group::{OrderedSet, group_by};
use crate::history::{Change, Event, Findings, Gravity, Row, Scope, SetupChange, Standing, Track};
use crate::model::{Identity, Nmt, SCORE, words};
use crate::report::change::{self, Measure};
use crate::report::command::{self, Naming, Slower};
use crate::report::figures;
use crate::report::scale::Scale;
use crate::stats::series::Kept;

/// How many digits of a hash are shown, and how many a command gets so that it stays unambiguous.
const HASH_SHOWN: usize = 7;
const HASH_IN_COMMAND: usize = 12;

pub(super) struct Phrases<'f> {
    pub findings: &'f Findings,
    /// For each track: its class and method, or its full name where those would not tell it apart.
    /// Whatever else tells it from the others follows in brackets.
    names: Vec<String>,
}

impl<'f> Phrases<'f> {
    pub fn new(findings: &'f Findings) -> Self {
        let full_names: OrderedSet<&str> =
            findings.tracks.iter().map(|track| &*track.series.subject.id.benchmark).collect();
        let by_short_name = group_by(full_names, |name| Naming::ClassAndMethod.of(name));
        let benchmarks: Vec<&str> = (findings.tracks.iter().map(|track| &*track.series.subject.id.benchmark))
            .map(|full| {
                Some(Naming::ClassAndMethod.of(full))
                    .filter(|short| by_short_name[short].len() == 1)
                    .unwrap_or(full)
            })
            .collect();
        let mut names = vec![String::new(); benchmarks.len()];
        for namesakes in group_by(0..benchmarks.len(), |&index| benchmarks[index]).into_values() {
            let tracks: Vec<&Track> = namesakes.iter().map(|&index| &findings.tracks[index]).collect();
            for (&index, qualifiers) in namesakes.iter().zip(qualifiers(&tracks, findings)) {
                let benchmark = benchmarks[index];
                names[index] = if qualifiers.is_empty() {
                    benchmark.to_owned()
                } else {
                    format!("{benchmark} ({})", qualifiers.join(", "))
                };
            }
        }
        Self { findings, names }
    }

    pub fn track(&self, scope: Scope) -> Option<&'f Track> {
        scope.track().map(|index| &self.findings.tracks[index])
    }

    pub fn name(&self, scope: Scope) -> String {
        match scope {
            Scope::Track(index) => self.names[index].clone(),
            Scope::Suite(index) => match &self.findings.suites[index] {
                Some(name) => format!("the suite {name} as a whole"),
                None => "the suite as a whole".to_owned(),
            },
        }
    }

    /// A run's date, with as much of its time as tells it from the runs beside it, or else its label.
    pub fn run(&self, run: usize) -> String {
        let runs = &self.findings.runs;
        let Some(time) = runs[run].time else { return runs[run].label.clone() };
        let beside = runs[run.saturating_sub(1)..].iter().take(3).filter_map(|other| other.time);
        let that_day: Vec<_> = beside.filter(|other| other.date() == time.date() && *other != time).collect();
        let shares_minute =
            that_day.iter().any(|other| other.hour() == time.hour() && other.minute() == time.minute());
        let layout = match that_day[..] {
            [] => "%F",
            _ if shares_minute => "%F %T",
            _ => "%F %R",
        };
        time.strftime(layout).to_string()
    }

    fn measure(&self, change: &Change) -> Measure {
        let track = self.track(change.scope);
        track.map_or(Measure::Time, |track| Measure::of(&track.series.subject.metric, Some(track.better)))
    }

    /// `12% slower`
    pub fn size(&self, change: &Change) -> String {
        self.measure(change).change(change.overhead.estimate)
    }

    /// `12% slower than before 2026-01-26`
    pub fn size_since(&self, change: &Change) -> String {
        self.measure(change)
            .change_from(change.overhead.estimate, &format!("before {}", self.run(change.run)))
    }

    /// `Oven.fire: 12% slower, 595.2 -> 666.6 us/op (likely between 9.0% and 15%)`
    pub fn change(&self, change: &Change) -> String {
        let mut text = format!("{}: {}", self.name(change.scope), self.size(change));
        if let Some((track, levels)) = self.track(change.scope).zip(change.levels) {
            let scale = Scale::fitting(track.series.unit.as_ref(), levels);
            let [before, after] = levels.map(|value| level(scale.apply(value)));
            text += format!(", {before} -> {after} {}", scale.unit()).trim_end();
        }
        text += &self.measure(change).likely(change.overhead);
        if change.gravity == Gravity::WithinLimit && !change.exceeds_limit() {
            text += &format!(", within the {}", figures::limit(change.limit));
        }
        text + match change.kept {
            Kept::All => "",
            Kept::Part => ", partly undone since",
            Kept::Nothing => ", no longer in effect",
        }
    }

    pub fn change_since(&self, change: &Change) -> String {
        format!("{}, since {}", self.change(change), self.run(change.run))
    }

    /// When a track last ran, and how it stood then.
    pub fn vanished(&self, track: usize, standing: Option<&Standing>) -> String {
        let (name, last) = (&self.names[track], self.run(self.findings.tracks[track].last_run()));
        let then = standing.map(|standing| format!(", when it was {}", self.size(&standing.change)));
        format!("{name}: last seen in the run of {last}{}", then.unwrap_or_default())
    }

    /// What the gate says of one row, and why.
    pub fn row(&self, row: &Row) -> String {
        let (name, track) = (self.name(row.scope), self.track(row.scope));
        match (row.verdict, &row.change) {
            (Verdict::Failed, _) => {
                let failure = track.and_then(|track| track.series.failure.as_deref());
                format!("{name}: {}", failure.unwrap_or("its score is zero"))
            }
            (Verdict::Missing, _) => row.scope.track().map_or(name, |track| self.vanished(track, None)),
            (Verdict::Added, _) => format!("{name}: new in the latest run"),
            (Verdict::Inconclusive, _) => {
                format!(
                    "{name}: a slowdown below {} would pass",
                    change::size(row.smallest_visible.unwrap_or_default())
                )
            }
            (Verdict::Ok, _) if !row.is_tolerated => format!("{name}: no clear change"),
            (Verdict::Untested, Some(_)) if !row.is_doubtful => {
                format!("{name}: printed with too few digits to judge")
            }
            (_, Some(change)) if row.is_intermittent => self.change(change) + ", in some runs only",
            (_, Some(change)) => self.change(change),
            (_, None) => format!("{name}: too few usable values to judge"),
        }
    }

    /// The commits of two runs, where both are known and can stand in a command.
    fn commits(&self, runs: [usize; 2]) -> Option<[&'f str; 2]> {
        let [good, bad] = runs.map(|run| {
            let run = &self.findings.runs[run];
            let commit = run.commit.as_deref().filter(|_| !run.is_order_unknown)?;
            (!commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(commit)
        });
        Some([good?, bad?])
    }

    /// Says that something came between the two runs of `range`, and in which commits.
    pub fn range(&self, range: [usize; 2]) -> String {
        let [before, after] = range.map(|run| self.run(run));
        let runs = if before == after {
            format!("between two runs of {before}")
        } else {
            format!("between the runs of {before} and {after}")
        };
        match self.commits(range) {
            Some([good, bad]) if good == bad => {
                format!(
                    "It came {runs}. Both measured the commit {good:.HASH_SHOWN$}, so look for the cause outside the code."
                )
            }
            Some([good, bad]) => {
                format!("It came {runs}, in the commits {good:.HASH_SHOWN$}..{bad:.HASH_SHOWN$}.")
            }
            None => format!("It came {runs}."),
        }
    }

    /// The command that finds the commit behind a slowdown.
    pub fn bisect(&self, change: &Change) -> Option<String> {
        self.command("bisect", change.range, std::slice::from_ref(change))
    }

    /// The same for all the gravest slowdowns of an event.
    pub fn bisect_event(&self, event: &Event) -> Option<String> {
        self.command("bisect", event.range(), event.all_gravest())
    }

    /// The command that measures the two ends of a slowdown together.
    pub fn run_ends(&self, change: &Change) -> Option<String> {
        self.command("run --git", change.range, std::slice::from_ref(change))
    }

    /// A command of jmhstat that measures what `changes` made slower, between the commits of two runs.
    fn command(&self, name: &str, range: [usize; 2], changes: &[Change]) -> Option<String> {
        let [good, bad] = self.commits(range).filter(|[good, bad]| good != bad && changes[0].is_worse())?;
        let tracks = &self.findings.tracks;
        let chosen = changes.iter().flat_map(|change| match change.scope {
            Scope::Track(index) => vec![&tracks[index]],
            Scope::Suite(suite) => tracks.iter().filter(|track| is_part_of(track, suite, range)).collect(),
        });
        let slower: Vec<Slower<'_>> = chosen.map(as_slower).collect();
        let measured: Vec<&Identity> = tracks.iter().map(|track| &track.series.subject.id).collect();
        let arguments = words::command_line(command::arguments(&slower, &measured, Naming::ClassAndMethod));
        Some(format!("jmhstat {name} {good:.HASH_IN_COMMAND$}..{bad:.HASH_IN_COMMAND$} {arguments}"))
    }
}

/// Whether a track counts towards `suite` as a whole, on both sides of `range`.
fn is_part_of(track: &Track, suite: usize, [before, after]: [usize; 2]) -> bool {
    let has_both_ends = track.runs[track.series.first_seen] <= before && after <= track.last_run();
    track.suite == suite && &*track.series.subject.metric == SCORE && has_both_ends
}

fn as_slower(track: &Track) -> Slower<'_> {
    let subject = &track.series.subject;
    let nmt = track.series.nmt_by_flag().filter(|&mode| mode != Nmt::Off);
    Slower { id: &subject.id, metric: &subject.metric, nmt }
}

/// For tracks of one benchmark: the parameters of each, and whatever else differs among them.
fn qualifiers(tracks: &[&Track], findings: &Findings) -> Vec<Vec<String>> {
    let first = tracks[0];
    let modes_differ =
        tracks.iter().any(|track| track.series.subject.id.mode != first.series.subject.id.mode);
    let threads_differ =
        tracks.iter().any(|track| track.series.subject.id.threads != first.series.subject.id.threads);
    let suites_differ = tracks.iter().any(|track| track.suite != first.suite);
    let all = tracks.iter().map(|track| {
        let subject = &track.series.subject;
        let others = [
            modes_differ.then(|| subject.id.mode.name().to_owned()),
            subject
                .id
                .threads
                .filter(|_| threads_differ)
                .map(|threads| words::counted(threads as usize, "thread")),
            subject.variant.clone(),
            findings.suites[track.suite].clone().filter(|_| suites_differ),
            (&*subject.metric != SCORE).then(|| subject.metric.to_string()),
        ];
        let params = subject.id.params.iter().map(|(name, value)| format!("{name}={value}"));
        params.chain(others.into_iter().flatten()).collect()
    });
    all.collect()
}

/// A level to four digits.
fn level(value: f64) -> String {
    figures::number(value, 10_f64.powf(value.abs().log10().floor() - 3.0))
}

/// A level in the track's own unit, as its chart has it.
pub(super) fn value(number: f64, track: &Track) -> String {
    track.series.unit.iter().fold(level(number), |number, unit| format!("{number} {unit}"))
}

pub(super) fn setup_change(change: &SetupChange) -> String {
    let [before, after] =
        [&change.before, &change.after].map(|text| if text.is_empty() { "none" } else { text });
    format!("The {} changed at the same time, from {before} to {after}.", change.what)
}
