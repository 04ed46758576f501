//! Whether an overhead grows from one JDK to the next, or with the number of threads.
//!
//! Rows that differ in nothing but their JDK, or nothing but their threads, form a series, and each is
//! compared with the one before it. The last is also compared with the first, since a steady rise may be
//! too small at each step. Only overheads are compared, and never scores, so it does not matter that one
//! JDK is faster than another. Growth has a correction of its own, and changes no row.

use super::draft::Draft;
use super::environments::environment_of;
use super::evidence::{Contrast, Evidence};
use super::findings::{Across, Growth};
use super::values::{Subject, Verdict};
use super::{stopping, verdict};
use crate::group::group_by;
use crate::model::{Direction, Identity, NMT_OWN, StoppingRule, words};
use crate::pairing::{Case, Pairing};
use crate::policy::{FailOn, Limit, Options};
use foldhash::HashSet;

/// Words of a condition's label that say that it is a JDK.
const JDK_WORDS: [&str; 5] = ["jdk", "java", "jvm", "openjdk", "graalvm"];

/// Two neighbours in a series, or its two ends.
struct Link<'d> {
    series: usize,
    across: Across,
    drafts: [&'d Draft; 2],
    /// What each is called: a JDK's label, or a number of threads.
    names: [String; 2],
    evidence: Evidence,
}

pub(super) fn find(
    drafts: &[Draft],
    pairing: &Pairing<'_>,
    rule: Option<&StoppingRule>,
    options: &Options,
) -> Vec<Growth> {
    let mut growth = Vec::new();
    for (across, series) in
        [(Across::Jdk, series_of_jdks(drafts, pairing)), (Across::Threads, series_of_threads(drafts))]
    {
        let mut links: Vec<Link<'_>> = Vec::new();
        for (number, members) in series.iter().enumerate() {
            links.extend(pairs(members).filter_map(|pair| link(number, across, pair, options)));
        }
        let mut evidence: Vec<&mut Evidence> = links.iter_mut().map(|link| &mut link.evidence).collect();
        verdict::adjust_for_rows(&mut evidence, options.correction);
        let rule = rule.filter(|rule| rule.watches_growth && across == Across::Jdk);
        growth.extend(links.into_iter().map(|link| judge(link, rule, options)));
    }
    growth
}

/// A row, and the name of its place in a series.
type Member<'d> = (&'d Draft, String);

/// Each member with the next, and then the ends of those that could be tested, unless they are neighbours.
fn pairs<'m, 'd>(members: &'m [Member<'d>]) -> impl Iterator<Item = [&'m Member<'d>; 2]> {
    let is_tested = |(draft, _): &Member<'_>| draft.evidence.is_some() || &*draft.row.metric == NMT_OWN;
    let ends = members.iter().position(is_tested).zip(members.iter().rposition(is_tested));
    let ends =
        ends.filter(|(first, last)| first + 1 < *last).map(|(first, last)| [&members[first], &members[last]]);
    members.windows(2).map(|pair| [&pair[0], &pair[1]]).chain(ends)
}

fn series_of_jdks<'d>(drafts: &'d [Draft], pairing: &Pairing<'_>) -> Vec<Vec<Member<'d>>> {
    let members =
        drafts.iter().filter_map(|draft| Some((draft, draft.row.subject.condition.as_deref()?.to_owned())));
    let groups = group_by(members, |(draft, _)| {
        (&draft.row.subject.id, draft.row.subject.nmt, &draft.row.metric, draft.variant)
    });
    groups.into_values().filter(|series| are_jdks(series, pairing)).collect()
}

/// Whether the conditions of a series are different JDKs, by what they record or else by their labels.
fn are_jdks(series: &[Member<'_>], pairing: &Pairing<'_>) -> bool {
    let recorded: Option<HashSet<_>> =
        series.iter().map(|(draft, _)| jdk_of(&pairing.cases[draft.case])).collect();
    let is_labelled = |label: &str| {
        words::split(label).iter().any(|word| JDK_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
    };
    // A run has no other conditions than JDKs, even where it was given the same one twice.
    let is_from_a_run = series
        .iter()
        .all(|(draft, _)| draft.row.candidate.as_ref().is_some_and(|sample| sample.rounds.is_some()));
    is_from_a_run
        || recorded.map_or_else(|| series.iter().all(|(_, label)| is_labelled(label)), |jdks| jdks.len() > 1)
}

/// The version, build and path of the JDK that a case ran on.
fn jdk_of<'a>(case: &Case<'a>) -> Option<(&'a str, Option<&'a str>, Option<&'a str>)> {
    let environment = case.cells.iter().find_map(environment_of)?;
    Some((environment.jdk.as_deref()?, environment.vm.as_deref(), environment.java.as_deref()))
}

/// Where a row's number of threads is recorded.
#[derive(Clone, Copy)]
enum ThreadCount {
    Jmh,
    /// A parameter such as `THREADS`, for a benchmark that starts its own.
    Parameter,
    /// A label such as `8 threads`, above a pasted table.
    Condition,
}

fn series_of_threads(drafts: &[Draft]) -> Vec<Vec<Member<'_>>> {
    let mut all = Vec::new();
    for place in [ThreadCount::Jmh, ThreadCount::Parameter, ThreadCount::Condition] {
        let counted: Vec<(&Draft, u64)> =
            drafts.iter().filter_map(|draft| Some((draft, place.count(&draft.row.subject)?))).collect();
        if counted.iter().all(|(_, threads)| *threads == counted[0].1) {
            continue;
        }
        let groups = group_by(counted, |(draft, _)| {
            (place.erased(&draft.row.subject), &draft.row.metric, draft.variant)
        });
        for mut series in groups.into_values() {
            series.sort_by_key(|(_, threads)| *threads);
            series.dedup_by_key(|(_, threads)| *threads);
            all.push(series.into_iter().map(|(draft, threads)| (draft, threads.to_string())).collect());
        }
    }
    all
}

impl ThreadCount {
    fn count(self, subject: &Subject) -> Option<u64> {
        match self {
            Self::Jmh => subject.id.threads.map(u64::from),
            Self::Parameter => thread_parameter(&subject.id).map(|(_, threads)| threads),
            Self::Condition => {
                let words = words::split(subject.condition.as_deref()?);
                let numbers: Vec<u64> = words.iter().filter_map(|word| word.parse().ok()).collect();
                (numbers.len() == 1 && words.iter().any(|word| is_thread_word(word))).then(|| numbers[0])
            }
        }
    }

    /// The subject without its number of threads, which is what the members of a series share.
    fn erased(self, subject: &Subject) -> Subject {
        let mut erased = subject.clone();
        match self {
            Self::Jmh => erased.id.threads = None,
            Self::Parameter => {
                let parameter = thread_parameter(&subject.id).map(|(name, _)| name);
                erased.id.params.retain(|name, _| Some(name) != parameter);
            }
            Self::Condition => (erased.condition, erased.setup) = (None, None),
        }
        erased
    }
}

fn is_thread_word(word: &str) -> bool {
    word.eq_ignore_ascii_case("threads") || word.eq_ignore_ascii_case("thread")
}

/// The parameter that is named like `THREADS`, `numThreads` or `threadCount`, with its value.
fn thread_parameter(id: &Identity) -> Option<(&str, u64)> {
    id.params.iter().find_map(|(name, value)| {
        let threads = value.parse().ok().filter(|_| name.contains(['h', 'H']))?;
        let words = words::split(name);
        let counts = |word: &&str| ["n", "num", "number", "of", "count"].iter().any(|known| word.eq_ignore_ascii_case(known));
        let is_named = words.last().is_some_and(|last| last.eq_ignore_ascii_case("threads"))
            || matches!(words.into_iter().filter(|word| !counts(word)).collect::<Vec<_>>()[..], [word] if is_thread_word(word));
        is_named.then_some((name, threads))
    })
}

/// `None` where either row could not be tested.
fn link<'d>(
    series: usize,
    across: Across,
    [(from, from_name), (to, to_name)]: [&Member<'d>; 2],
    options: &Options,
) -> Option<Link<'d>> {
    let contrast = match (&from.sides, &to.sides) {
        // NMT's own memory is all overhead, so it is compared as it is.
        ([_, Some(before)], [_, Some(after)]) if &*to.row.metric == NMT_OWN => {
            Contrast::between(before, after, options.test).filter(|_| across == Across::Jdk)?
        }
        // A fraction of a byte is the harness's own noise, and so is any ratio to it.
        _ if from.row.is_within_a_byte() && to.row.is_within_a_byte() => return None,
        _ => Contrast::of_overheads(&from.evidence?, &to.evidence?)?,
    };
    let limit = Limit::threshold(options.threshold);
    let evidence = Evidence::of_contrast(contrast, Direction::Lower, limit, options);
    contrast.is_ratio.then(|| Link {
        series,
        across,
        drafts: [from, to],
        names: [from_name.clone(), to_name.clone()],
        evidence,
    })
}

/// `rule` is given where a run went on measuring for the sake of this growth.
fn judge(link: Link<'_>, rule: Option<&StoppingRule>, options: &Options) -> Growth {
    let Link { series, across, drafts: [before, after], names: [from, to], mut evidence } = link;
    let limit = Limit::threshold(options.threshold);
    let rounds = after.row.candidate.as_ref().map_or(0, |sample| sample.iterations.len());
    if let Some(rule) = rule {
        stopping::adjust_for_looks(&mut evidence, rounds, rule, options.test);
    }
    let verdict = verdict::of_evidence(&evidence, limit, rule, options);
    Growth {
        series,
        subject: after.row.subject.clone(),
        metric: after.row.metric.clone(),
        variant: after.row.variant.clone(),
        across,
        from,
        to,
        overheads: [before, after].map(|draft| draft.row.overhead),
        growth: evidence.interval(options.alpha),
        welch: evidence.welch,
        verdict,
        fails: across == Across::Jdk
            && verdict == Verdict::Regressed
            && options.fail_on.contains(&FailOn::Growth),
        undecided: rule.is_some()
            && (rounds < StoppingRule::FIRST_LOOK || stopping::is_open(verdict, &evidence, limit, rounds)),
    }
}
