//! Puts the runs that are files in order, by their names, and says where the names do not tell.
//!
//! A wrong order is worse than none: it can put a slow run in the past, where it fails nothing. So runs whose
//! order is unknown share a rank, and a run that fits nowhere is set aside. The gate hears of both.

use super::files::{self, name_of};
use super::names::{self, RunName};
use super::{Content, RunSource, dates};
use crate::error::{Error, Result};
use crate::group::{OrderedSet, group_by};
use crate::history::{HistoryRun, Order};
use crate::model::{Note, NoteCode, words};
use std::path::PathBuf;

/// The runs in some files and directories.
pub(super) struct RunList<'a> {
    pub sources: Vec<RunSource<'a>>,
    /// Those whose names, unlike the others', give them no place.
    pub unplaced: Vec<RunSource<'a>>,
    pub order: Order,
    /// Why the latest run may be none of these.
    pub doubts: Vec<String>,
}

/// The paths that hold one run. A log and a result file of the same name are one run, saved twice.
struct Saved {
    paths: Vec<PathBuf>,
    /// The part of its path that tells it from the others.
    text: String,
    name: RunName,
    is_bystander: bool,
    /// Whether the tag in its name is that of a job.
    has_job: bool,
}

/// `directories` are those in which some of the `paths` were found. The others were named one by one.
pub(super) fn list<'a>(
    paths: &[PathBuf],
    directories: &[PathBuf],
    notes: &mut Vec<Note>,
) -> Result<RunList<'a>> {
    let (bystanders, mut runs): (Vec<Saved>, Vec<Saved>) =
        saved(paths)?.into_iter().partition(|saved| saved.is_bystander);
    let is_dated = runs.iter().any(|saved| saved.name.time.is_some());
    let has_jobs = mark_jobs(&mut runs);
    let usual_start = usual_start(&runs).map(str::to_owned);
    let is_placed = |saved: &Saved| {
        let is_numbered_alike = usual_start.is_some() && start_of(saved) == usual_start.as_deref();
        if is_dated {
            saved.name.time.is_some()
        } else {
            is_numbered_alike || (has_jobs && !saved.name.numbers.is_empty())
        }
    };

    let placed = runs.iter().filter(|saved| is_placed(saved)).count();
    let are_months_mixed =
        runs.windows(2).any(|pair| pair[0].name.calendar_word != pair[1].name.calendar_word);
    let are_half_dated = runs.iter().all(|saved| dates::has_part_of_a_date(&saved.text));
    let is_told = 2 * placed > runs.len() && (is_dated || !(are_months_mixed || are_half_dated));
    let mut listing =
        RunList { sources: Vec::new(), unplaced: Vec::new(), order: Order::AsGiven, doubts: Vec::new() };
    if is_told {
        listing.order = if is_dated { Order::DatesInNames } else { Order::Natural };
        // A file from elsewhere was given a place by the user. One from among the runs may be there by a wildcard.
        let homes: OrderedSet<PathBuf> = runs
            .iter()
            .filter(|saved| is_placed(saved))
            .filter_map(|saved| Some(saved.paths[0].parent()?.to_owned()))
            .collect();
        let is_from_elsewhere = |saved: &Saved| {
            let path = &saved.paths[0];
            !path.parent().is_some_and(|parent| homes.contains(parent))
                && !directories.iter().any(|home| path.starts_with(home))
        };
        let first = runs.iter().position(is_placed).unwrap_or(0);
        let (mut named, mut later) = (runs.split_off(first), Vec::new());
        later.extend(named.extract_if(.., |saved| !is_placed(saved)));
        named.sort_by(|a, b| a.name.place().cmp(&b.name.place()));
        listing.doubts.extend(passed_over_at_the_end(&bystanders, &named, is_placed));
        let strays = [&mut runs, &mut later]
            .into_iter()
            .flat_map(|side| Vec::from_iter(side.extract_if(.., |saved| !is_from_elsewhere(saved))));
        listing.unplaced = strays.map(|saved| saved.source(0)).collect();
        listing.add_in_order(runs);
        listing.add_by_names(named);
        listing.add_in_order(later);
    } else if directories.is_empty() {
        listing.add_in_order(runs);
    } else if runs.len() > 1
        && runs.iter().all(|saved| saved.name.commit.is_some() && start_of(saved).is_none())
    {
        return Err(no_order(&runs[0].text));
    } else {
        listing.order = Order::Natural;
        listing.sources = runs.into_iter().map(|saved| saved.source(0)).collect();
    }
    listing.shorten_labels();
    if !bystanders.is_empty() {
        let paths = bystanders.iter().flat_map(|saved| &saved.paths);
        let names = paths.map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        notes.push(Note::new(
            NoteCode::FilesSkipped,
            format!("passed over, as not JMH results: {}", words::listed(names, 5)),
        ));
    }
    Ok(listing)
}

fn saved(paths: &[PathBuf]) -> Result<Vec<Saved>> {
    let groups = group_by(paths.iter().cloned(), |path| files::without_extensions(path));
    let texts = files::distinctive_parts(&Vec::from_iter(groups.values().map(|paths| paths[0].clone())));
    let names = names::parse(&Vec::from_iter(texts.iter().map(String::as_str)))?;
    let has_dates = names.iter().any(|name| name.time.is_some());
    let all = groups.into_values().zip(texts).zip(names).map(|((paths, text), name)| {
        let is_like_a_run =
            if has_dates { name.time.is_some() } else { text.contains(|c: char| c.is_ascii_digit()) };
        let is_bystander = paths.iter().all(|path| files::is_bystander(path, is_like_a_run));
        Saved { paths, text, name, is_bystander, has_job: false }
    });
    Ok(all.collect())
}

fn no_order(example: &str) -> Error {
    Error::usage(format!(
        "the runs are named only by their commits, as {example} is, which does not tell their order; \
         put a date or a number first in each name, or give the files in order"
    ))
}

fn start_of(saved: &Saved) -> Option<&str> {
    names::before_number(&saved.text, saved.name.commit.as_deref())
}

/// What most names have before their first number, such as `build-`.
fn usual_start(runs: &[Saved]) -> Option<&str> {
    let groups = group_by(runs.iter().filter_map(start_of), |start| *start);
    groups.into_iter().max_by_key(|(_, runs)| runs.len()).map(|(start, _)| start)
}

/// Marks the runs whose tags name a job, such as `jdk17`, and says whether there are any. Such tags recur,
/// and some mostly do so beside another, on the same day or with the same number.
fn mark_jobs(runs: &mut [Saved]) -> bool {
    let night = |name: &RunName| {
        (name.time.map(|time| time.date()), name.time.is_none().then(|| name.numbers.clone()))
    };
    let pairs: OrderedSet<_> =
        runs.iter().map(|saved| (saved.name.tag.clone(), night(&saved.name))).collect();
    let mut by_tag = group_by(&pairs, |(tag, _)| tag);
    by_tag.retain(|_, nights| nights.len() > 1);
    let by_night = group_by(by_tag.values().flatten(), |(_, night)| night);
    let has_jobs = by_tag.values().any(|nights| {
        2 * nights.iter().filter(|(_, night)| by_night[night].len() > 1).count() >= nights.len()
    });
    runs.iter_mut().for_each(|saved| saved.has_job = has_jobs && by_tag.contains_key(&saved.name.tag));
    has_jobs
}

/// A doubt for each bystander that is named like a run, and would be the latest.
fn passed_over_at_the_end(
    bystanders: &[Saved],
    runs: &[Saved],
    is_placed: impl Fn(&Saved) -> bool,
) -> Vec<String> {
    let Some(last) = runs.last() else { return Vec::new() };
    let stems: OrderedSet<&str> = runs.iter().map(|saved| saved.text.as_str()).collect();
    let night = |name: &RunName| {
        (name.time.map(|time| time.date()), name.numbers.first().copied().filter(|_| name.time.is_none()))
    };
    let latest = bystanders.iter().filter(|saved| {
        // What lies beside a run, such as its profile, has that run's name and another ending.
        let stem = files::without_extensions(&PathBuf::from(&saved.text).with_extension(""));
        let is_beside_a_run = stems.contains(&*stem.to_string_lossy());
        let order = night(&saved.name).cmp(&night(&last.name));
        is_placed(saved)
            && !is_beside_a_run
            && (order.is_gt() || (order.is_eq() && files::is_packed(&saved.paths[0])))
    });
    latest
        .map(|saved| {
            format!(
                "{} is named like the latest run, but holds nothing that can be read",
                name_of(&saved.paths[0])
            )
        })
        .collect()
}

impl Saved {
    fn source<'a>(self, rank: usize) -> RunSource<'a> {
        let RunName { time, commit, tag, .. } = self.name;
        let run = HistoryRun { label: self.text, time, commit, ..HistoryRun::default() };
        RunSource {
            run,
            rank,
            suite: None,
            job: if self.has_job { tag } else { String::new() },
            content: Content::Files(self.paths),
        }
    }
}

impl RunList<'_> {
    fn add_in_order(&mut self, runs: Vec<Saved>) {
        let start = self.sources.len();
        self.sources.extend(runs.into_iter().zip(start..).map(|(saved, rank)| saved.source(rank)));
    }

    /// Adds `runs`, which are sorted. Of one job's runs with one time, only a number can tell the order, and
    /// only if the names are otherwise alike.
    fn add_by_names(&mut self, runs: Vec<Saved>) {
        let start = self.sources.len();
        let mut ranks = Vec::from_iter(start..start + runs.len());
        let moment = |saved: &'_ Saved| {
            (saved.name.time, saved.name.time.is_none().then(|| saved.name.numbers.clone()))
        };
        for group in group_by(0..runs.len(), |&index| {
            (moment(&runs[index]), runs[index].has_job.then_some(&runs[index].name.tag))
        })
        .values()
        {
            let is_counted = group.windows(2).all(|pair| {
                let [a, b] = [&runs[pair[0]].name, &runs[pair[1]].name];
                a.tag == b.tag && a.numbers != b.numbers
            });
            if !is_counted {
                group.iter().for_each(|&index| ranks[index] = start + group[0]);
            }
        }
        self.sources.extend(runs.into_iter().zip(ranks).map(|(saved, rank)| saved.source(rank)));
    }

    /// Leaves the folders out of the labels, where the files' own names say as much.
    fn shorten_labels(&mut self) {
        let short =
            |source: &RunSource<'_>| source.run.label.rsplit('/').next().unwrap_or_default().to_owned();
        let says_as_much =
            |source: &RunSource<'_>| source.run.time.is_none() || dates::has_date(&short(source));
        let labels: OrderedSet<String> = self.sources.iter().map(short).collect();
        if labels.len() == self.sources.len() && self.sources.iter().all(says_as_much) {
            self.sources.iter_mut().zip(labels).for_each(|(source, label)| source.run.label = label);
        }
    }
}
