//! The page of a bisection, which opens with the commit to blame.

use crate::bisect::{Bisection, Conclusion, Culprit, Outcome};
use crate::git::Commit;
use crate::group::{OrderedMap, OrderedSet, group_by};
use crate::model::SCORE;
use crate::model::words::{command_line, counted};
use crate::report::change::Measure;
use crate::report::grid::{Column, Listing};
use crate::report::labels::qualifiers;
use crate::report::page::{Advice, Block, Item, Page, Tone};
use crate::report::prose;
use crate::report::scale::Scale;

/// A longer range is given by its ends alone.
const MOST_SUSPECTS_LISTED: usize = 10;

pub(super) fn page(bisection: &Bisection) -> Page {
    let mut page = Page::new(headline(bisection), Tone::Neutral, headline(bisection));
    page.body.extend(by_suspects(bisection).values().map(|culprits| blame(culprits)));
    let listing = Listing {
        title: "Commits that were tried".to_owned(),
        columns: ["commit", "outcome", "subject"].map(Column::text).into(),
        rows: bisection.tested.iter().map(|(commit, outcome)| tested(commit, *outcome)).collect(),
    };
    page.body.extend([
        Block::Next(vec![next_step(bisection)]),
        Block::Table { listing, is_folded: true },
        Block::Notes(bisection.notes.iter().map(|note| note.message().to_owned()).collect()),
    ]);
    page
}

fn by_suspects(bisection: &Bisection) -> OrderedMap<&[Commit], Vec<&Culprit>> {
    group_by(&bisection.culprits, |culprit| culprit.commits.as_slice())
}

pub(super) fn headline(bisection: &Bisection) -> String {
    let (good, bad) = (bisection.good.short_hash(), bisection.bad.short_hash());
    match bisection.conclusion {
        Conclusion::Found if bisection.is_unfinished => {
            format!("UNFINISHED: {good}..{bad} made {}, and the search was stopped.", harm(bisection))
        }
        Conclusion::Found => format!("FOUND: {} made {}.", blamed(bisection), harm(bisection)),
        Conclusion::NoRegression => {
            format!("NO REGRESSION: no benchmark is clearly slower at {bad} than at {good}.")
        }
        Conclusion::NoVerdict if bisection.is_unfinished => {
            format!("NO VERDICT: stopped before {bad} had been compared with {good}.")
        }
        Conclusion::NoVerdict => {
            format!(
                "NO VERDICT: {bad} does not pass against {good}, but no single benchmark is clearly slower."
            )
        }
    }
}

/// `commit 1a2b3c4d`, `one of 3 commits`, or `2 commits`.
fn blamed(bisection: &Bisection) -> String {
    let groups: Vec<&[Commit]> = by_suspects(bisection).into_keys().collect();
    match groups[..] {
        [[commit]] => format!("commit {}", commit.short_hash()),
        [range] => format!("one of {} commits", range.len()),
        _ if groups.iter().all(|group| group.len() == 1) => counted(groups.len(), "commit"),
        _ => format!("changes at {} places in the history", groups.len()),
    }
}

/// `2 benchmarks slower`
fn harm(bisection: &Bisection) -> String {
    let cases: OrderedSet<_> = bisection.culprits.iter().map(|culprit| &culprit.row.subject).collect();
    let is_time = bisection.culprits.iter().all(|culprit| culprit.row.metric() == SCORE);
    format!("{} {}", counted(cases.len(), "benchmark"), if is_time { "slower" } else { "worse" })
}

/// One commit or range, and all that it did. `culprits` all have the same suspects, and there is at least one.
fn blame(culprits: &[&Culprit]) -> Block {
    let first = culprits[0];
    let (mut title, suspects) = match &first.commits[..] {
        [commit] => (described(commit), Vec::new()),
        range => {
            let title = format!("One of the {} commits in {}", range.len(), range_of(first));
            (title, range.iter().filter(|_| range.len() <= MOST_SUSPECTS_LISTED).map(described).collect())
        }
    };
    if let Some(merge) = &first.merge {
        title += &format!(", merged in {}", merge.short_hash());
    }
    let effects = culprits.iter().map(|culprit| effect(culprit));
    let lists =
        [suspects, effects.collect()].map(|texts| Block::List(texts.into_iter().map(Item::from).collect()));
    Block::Finding(title, lists.into())
}

fn described(commit: &Commit) -> String {
    format!("{} {} ({}, {})", commit.short_hash(), commit.subject, commit.author, commit.date)
}

fn range_of(culprit: &Culprit) -> String {
    format!("{}..{}", culprit.parent.short_hash(), culprit.last_suspect().short_hash())
}

/// `shop.Suite.ingest (size=200 avgt) is 36% slower: 595.12 -> 810.40 us/op (likely between 29% and 43%).`
/// The sentences about its causes follow.
fn effect(culprit: &Culprit) -> String {
    let (row, scale) = (&culprit.row, Scale::of(&culprit.row));
    let measure = Measure::of_row(row);
    let change =
        row.overhead.map_or(measure.word(false).to_owned(), |overhead| measure.change(overhead.estimate));
    let place = if culprit.is_confirmed { "" } else { " at the bad end" };
    let [before, after] = [&row.base, &row.candidate].map(|side| scale.score(side.as_deref()));
    let likely = row.overhead.map(|overhead| measure.likely(overhead)).unwrap_or_default();
    let name = format!("{} ({})", row.benchmark(), qualifiers(&row.subject, row.metric()));
    let finding = format!("{name} is {change}{place}: {before} -> {after} {}{likely}.", scale.unit());
    [vec![finding], prose::row_details(row)].concat().join(" ")
}

fn tested(commit: &Commit, outcome: Outcome) -> Vec<String> {
    let outcome = if outcome == Outcome::Unbuildable { "does not build" } else { outcome.into() };
    [commit.short_hash(), outcome, &commit.subject].map(str::to_owned).into()
}

fn next_step(bisection: &Bisection) -> Advice {
    let folder = bisection.folder_of_the_ends.as_ref().map(|folder| folder.to_string_lossy());
    let show_the_ends = folder.map(|folder| command_line(["jmhstat", "gate", &folder]));
    let (advice, command) = match bisection.culprits.first() {
        _ if bisection.is_unfinished => ("Run the same command again, and it will go on from here.", None),
        None if bisection.conclusion == Conclusion::NoVerdict => {
            ("The comparison of the two ends says what is wrong.", show_the_ends)
        }
        None if show_the_ends.is_none() => ("There is no commit to look for.", None),
        None => {
            ("There is no commit to look for. The comparison of the two ends has the figures.", show_the_ends)
        }
        Some(Culprit { commits, .. }) if commits.len() == 1 => {
            ("Look at what the commit changed.", Some(format!("git show {}", commits[0].short_hash())))
        }
        Some(culprit) if has_unbuildable_suspect(bisection, culprit) => (
            "The search could not tell these commits apart, because some do not build. Look at what they changed.",
            Some(format!("git log --patch {}", range_of(culprit))),
        ),
        Some(culprit) => (
            "The measurements could not tell these commits apart. Look at what they changed, or try a higher --max-forks.",
            Some(format!("git log --patch {}", range_of(culprit))),
        ),
    };
    Advice { text: advice.to_owned(), command }
}

fn has_unbuildable_suspect(bisection: &Bisection, culprit: &Culprit) -> bool {
    let mut unbuildable = bisection.tested.iter().filter(|(_, outcome)| *outcome == Outcome::Unbuildable);
    unbuildable.any(|(commit, _)| culprit.commits.contains(commit))
}
