//! How benchmarks, runs and changes are put into words.

use crate::compare::Verdict;
use crate::group::{OrderedSet, group_by};
use crate::history::{Change, Findings, Gravity, Row, Scope, SetupChange, Standing, Track};
use crate::model::{SCORE, words};
use crate::report::figures;
use crate::stats::series::Kept;

/// How many digits of a hash are shown, and how many a command gets so that it stays unambiguous.
const HASH_SHOWN: usize = 7;
const HASH_IN_COMMAND: usize = 12;

pub(super) struct Phrases<'f> {
    pub findings: &'f Findings,
    /// For each track: its class and method, or its full name where those would not tell it apart.
    benchmarks: Vec<&'f str>,
    /// For each track: that, and whatever else tells it from the others.
    names: Vec<String>,
}

impl<'f> Phrases<'f> {
    pub fn new(findings: &'f Findings) -> Self {
        let full_names: OrderedSet<&str> =
            findings.tracks.iter().map(|track| &*track.series.subject.id.benchmark).collect();
        let by_short_name = group_by(full_names, |name| class_and_method(name));
        let benchmarks: Vec<&str> = (findings.tracks.iter().map(|track| &*track.series.subject.id.benchmark))
            .map(|full| {
                Some(class_and_method(full)).filter(|short| by_short_name[short].len() == 1).unwrap_or(full)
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
        Self { findings, benchmarks, names }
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

    /// A run's date, or else its label.
    pub fn run(&self, run: usize) -> String {
        let run = &self.findings.runs[run];
        run.time.map_or_else(|| run.label.clone(), |time| time.date().to_string())
    }

    /// `12% slower`
    pub fn size(&self, change: &Change) -> String {
        let is_speed = self.track(change.scope).is_none_or(|track| &*track.series.subject.metric == SCORE);
        let word = match (is_speed, change.is_worse()) {
            (true, true) => "slower",
            (true, false) => "faster",
            (false, true) => "worse",
            (false, false) => "better",
        };
        format!("{} {word}", share(change.overhead.estimate.abs()))
    }

    /// `Oven.fire: 12% slower, 595.2 -> 666.6 us/op (likely 9% to 15%)`
    pub fn change(&self, change: &Change) -> String {
        let mut text = format!("{}: {}", self.name(change.scope), self.size(change));
        if let Some((track, [before, after])) = self.track(change.scope).zip(change.levels) {
            text += &format!(", {} -> {}", level(before), value(after, track));
        }
        if let Some((low, high)) = change.overhead.low.zip(change.overhead.high) {
            let (least, most) = if change.is_worse() { (low, high) } else { (-high, -low) };
            let [least, most] = [least.max(0.0), most].map(share);
            if least != most {
                text += &format!(" (likely between {least} and {most})");
            }
        }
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
                    share(row.smallest_visible.unwrap_or_default())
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

    /// The commits before and after `change`, where both are known and can stand in a command.
    pub fn commits(&self, change: &Change) -> Option<[&'f str; 2]> {
        let [good, bad] = change.range.map(|run| {
            let run = &self.findings.runs[run];
            let commit = run.commit.as_deref().filter(|_| !run.is_order_unknown)?;
            (!commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(commit)
        });
        Some([good?, bad?])
    }

    /// Between which runs and commits `change` came.
    pub fn range(&self, change: &Change) -> String {
        let [before, after] = change.range.map(|run| self.run(run));
        let runs = if before == after {
            format!("between two runs of {before}")
        } else {
            format!("between the runs of {before} and {after}")
        };
        match self.commits(change) {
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

    /// The command that finds the commit behind a slowdown, quoted for a shell.
    pub fn bisect(&self, change: &Change) -> Option<String> {
        let [good, bad] = self.commits(change).filter(|[good, bad]| good != bad && change.is_worse())?;
        let mut words = vec![
            "jmhstat".to_owned(),
            "bisect".to_owned(),
            format!("{good:.HASH_IN_COMMAND$}..{bad:.HASH_IN_COMMAND$}"),
        ];
        if let Scope::Track(index) = change.scope {
            words.extend(self.arguments_for(index));
        }
        Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// The arguments that measure just one track.
    fn arguments_for(&self, index: usize) -> Vec<String> {
        let subject = &self.findings.tracks[index].series.subject;
        let mut words = Vec::new();
        if &*subject.metric != SCORE {
            words.extend(["--metric".to_owned(), subject.metric.to_string()]);
        }
        words.extend(["--".to_owned(), regex::escape(self.benchmarks[index]) + "$"]);
        // JMH splits a value at its commas.
        for (name, value) in
            subject.id.params.iter().filter(|(_, value)| !value.is_empty() && !value.contains(','))
        {
            words.extend(["-p".to_owned(), format!("{name}={value}")]);
        }
        if subject.metric.starts_with("gc.") {
            words.extend(["-prof", "gc"].map(str::to_owned));
        }
        words
    }
}

/// `None` for a word that no shell can take. One with `=` needs no quotes, unless it is the command.
fn quoted(word: &str) -> Option<String> {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=.-_".contains(&byte));
    let has_no_apostrophe = !word.contains(['\'', '\0']);
    match word {
        _ if is_plain => Some(word.to_owned()),
        _ if has_no_apostrophe => Some(format!("'{word}'")),
        _ => shlex::try_quote(word).ok().map(String::from),
    }
}

fn class_and_method(name: &str) -> &str {
    name.rmatch_indices('.').nth(1).map_or(name, |(dot, _)| &name[dot + 1..])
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

/// `4.5%`, `12%`: a history does not support more digits.
pub(super) fn share(fraction: f64) -> String {
    let decimals = usize::from(fraction < 0.0995);
    if fraction < 1e4 {
        format!("{:.decimals$}%", 100.0 * fraction)
    } else {
        format!("{:.1e}%", 100.0 * fraction)
    }
}

/// A level to four digits.
fn level(value: f64) -> String {
    figures::number(value, 10_f64.powf(value.abs().log10().floor() - 3.0))
}

/// A level with its unit.
pub(super) fn value(number: f64, track: &Track) -> String {
    track.series.unit.iter().fold(level(number), |number, unit| format!("{number} {unit}"))
}

pub(super) fn setup_change(change: &SetupChange) -> String {
    let [before, after] =
        [&change.before, &change.after].map(|text| if text.is_empty() { "none" } else { text });
    format!("The {} changed at the same time, from {before} to {after}.", change.what)
}
