//! The trees of a differential flame graph: the candidate's calls, with the base's costs beside them.
//!
//! A box is as wide as the candidate's cost of a call, callees included, and lies under its caller.
//! Calls that only the base made have no width, and so are not drawn. perfasm knows no callers, so
//! its methods all lie directly under the root.
//!
//! A tree must stay small, yet never lose a method that the report blames. So calls that are too narrow or
//! too deep are summed in one box, and any blamed method among them is drawn directly under that. Each blamed
//! method is also the root of a tree of its callers, which has room for them however little each costs.

use super::blame::enclosing_method;
use super::pair::Pair;
use super::scale::JVM_VARIATION;
use super::shares::{BASE, CANDIDATE};
use super::summary::MethodKey;
use super::{Difference, Shift};
use crate::group::group_by;
use crate::model::words::counted;
use crate::model::{Quantity, Unit};

/// A box with a smaller part of the root's width could not be seen.
const NARROWEST: f64 = 0.004;

/// This many boxes are drawn directly under the root, however narrow they are.
const KEPT_UNDER_ROOT: usize = 100;

/// How many levels of calls are drawn, and how many of a blamed method's callers.
const DEEPEST_CALL: usize = 48;
const DEEPEST_CALLER: usize = 12;

/// A change of fewer standard deviations is drawn as none.
const Z_VISIBLE: f64 = 3.0;

const ROOT: &str = "all";

#[derive(Clone, Debug)]
pub(crate) struct FlameGraph {
    pub quantity: Quantity,
    pub unit: Unit,
    /// How many samples the base and the candidate have, where the profiler counts them.
    pub samples: Option<[u64; 2]>,
    /// The whole benchmark, with callees under their callers.
    pub calls: Flame,
    /// Each blamed method that has callers, with those under it.
    pub callers: Vec<Flame>,
}

/// One box, and those under it.
#[derive(Clone, Debug)]
pub(crate) struct Flame {
    pub name: String,
    pub kind: FlameKind,
    /// Its share of the candidate's samples.
    pub share: f64,
    /// The cost per operation.
    pub base: f64,
    pub candidate: f64,
    /// From -1 for a call that has all but gone to 1 for a new one. It is 0 within the noise.
    pub change: f64,
    /// The widest comes first.
    pub under: Vec<Flame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlameKind {
    Plain,
    /// A method that is among the row's causes.
    Blamed,
    /// It stands for calls that are not drawn one by one.
    Summed,
}

/// What is left to draw of one sampled stack.
struct Path<'a> {
    /// The next frame to draw comes last.
    frames: Vec<&'a str>,
    /// Where its code lies, which only perfasm tells.
    source: &'a str,
    side: usize,
    share: f64,
}

/// What the boxes of one tree have in common.
#[derive(Clone, Copy)]
struct Tree<'a> {
    causes: &'a [Shift],
    /// What a frame is matched by, for each of the causes.
    keys: &'a [MethodKey<'a>],
    /// The cost of a whole operation on each side, and the samples behind it.
    totals: [f64; 2],
    samples: [f64; 2],
    /// The largest share that a stack can have in the base without being listed.
    unlisted_limit: f64,
    /// The least share and the greatest depth that a call is drawn with.
    narrowest: f64,
    deepest: usize,
}

impl FlameGraph {
    pub(super) fn of(pair: &Pair<'_, '_>, difference: &Difference) -> Self {
        let causes = difference.causes();
        let keys: Vec<_> = causes.iter().map(|cause| MethodKey::new(&cause.symbol, &cause.source)).collect();
        let limits = pair.summaries[BASE].forks.iter().map(|fork| f64::from(fork.unlisted_limit));
        let tree = Tree {
            causes: &causes,
            keys: &keys,
            totals: [difference.base, difference.scaled_candidate],
            samples: pair.samples(),
            unlisted_limit: limits.fold(0.0, f64::max),
            narrowest: NARROWEST,
            deepest: DEEPEST_CALL,
        };
        let paths = paths(pair);
        let callers = (0..causes.len()).map(|cause| tree.callers(cause, &paths));
        let callers = callers.filter(|method| !method.under.is_empty()).collect();
        let calls = tree.flame(ROOT.to_owned(), FlameKind::Plain, [1.0; 2], tree.under(paths, 0));

        let [base, candidate] = pair.summaries.each_ref().map(|summary| summary.samples());
        let samples = base.zip(candidate).map(<[u64; 2]>::from);
        Self { quantity: difference.quantity, unit: difference.unit.clone(), samples, calls, callers }
    }
}

/// The stacks of both sides, each to be drawn from its outermost frame on.
fn paths<'a>(pair: &Pair<'_, 'a>) -> Vec<Path<'a>> {
    let mut paths = Vec::new();
    for (side, summary) in pair.summaries.iter().enumerate() {
        for &fork in &summary.forks {
            let weight = summary.weight(fork, 0);
            for stack in &fork.stacks {
                let frames = stack.frames.iter().rev().map(|name| &**name).collect();
                paths.push(Path { frames, source: "", side, share: f64::from(weight * stack.share) });
            }
            for spot in fork.methods.iter().filter(|_| fork.stacks.is_empty()) {
                let share = f64::from(weight * spot.shares.first());
                paths.push(Path { frames: vec![&spot.site.symbol], source: &spot.site.source, side, share });
            }
        }
    }
    paths
}

fn shares_of(paths: &[Path<'_>]) -> [f64; 2] {
    [BASE, CANDIDATE].map(|side| paths.iter().filter(|path| path.side == side).map(|path| path.share).sum())
}

impl Tree<'_> {
    /// Which of the causes a frame belongs to.
    fn cause_of(&self, name: &str, source: &str) -> Option<usize> {
        let key = MethodKey::of_name(enclosing_method(name), source);
        self.keys.iter().position(|cause| *cause == key)
    }

    /// The tree of a cause's callers. Of a method that calls itself, the outermost call counts.
    fn callers(&self, cause: usize, paths: &[Path<'_>]) -> Flame {
        let outwards = paths.iter().filter_map(|path| {
            let place =
                path.frames.iter().rposition(|name| self.cause_of(name, path.source) == Some(cause))?;
            Some(Path { frames: path.frames[place + 1..].iter().rev().copied().collect(), ..*path })
        });
        let outwards: Vec<Path<'_>> = outwards.collect();
        let shares = shares_of(&outwards);
        let tree = Tree { narrowest: NARROWEST * shares[CANDIDATE], deepest: DEEPEST_CALLER, ..*self };
        tree.flame(self.causes[cause].name(), FlameKind::Blamed, shares, tree.under(outwards, 0))
    }

    /// The boxes under one that `paths` pass through, and which has `depth` others above it.
    fn under(&self, mut paths: Vec<Path<'_>>, depth: usize) -> Vec<Flame> {
        paths.retain(|path| !path.frames.is_empty());
        let calls = group_by(paths, |path| MethodKey::new(path.frames[path.frames.len() - 1], path.source));
        let mut calls: Vec<_> = calls.into_values().map(|paths| (shares_of(&paths), paths)).collect();
        calls.sort_by(|(a, _), (b, _)| b[CANDIDATE].total_cmp(&a[CANDIDATE]));

        let mut flames = Vec::new();
        let mut left_out = Vec::new();
        for (rank, (shares, mut paths)) in calls.into_iter().enumerate() {
            let name = paths[0].frames[paths[0].frames.len() - 1];
            let is_blamed = self.cause_of(name, paths[0].source).is_some();
            let is_wide = shares[CANDIDATE] >= self.narrowest || (depth == 0 && rank < KEPT_UNDER_ROOT);
            if shares[CANDIDATE] > 0.0 && (is_wide || is_blamed) && depth < self.deepest {
                paths.iter_mut().for_each(|path| path.frames.truncate(path.frames.len() - 1));
                let kind = if is_blamed { FlameKind::Blamed } else { FlameKind::Plain };
                flames.push(self.flame(name.to_owned(), kind, shares, self.under(paths, depth + 1)));
            } else {
                left_out.push(paths);
            }
        }
        flames.extend(self.summed(left_out, depth));
        flames
    }

    /// One box for several calls, unless even that is too narrow and has no blamed method under it.
    fn summed(&self, calls: Vec<Vec<Path<'_>>>, depth: usize) -> Option<Flame> {
        let count = calls.iter().filter(|paths| shares_of(paths)[CANDIDATE] > 0.0).count();
        let name =
            if depth < self.deepest { counted(count, "narrow call") } else { "further calls".to_owned() };
        let paths: Vec<Path<'_>> = calls.into_iter().flatten().collect();
        let shares = shares_of(&paths);
        // Each stack counts for the innermost of its blamed methods, as it does in the report.
        let by_cause =
            group_by(paths, |path| path.frames.iter().find_map(|name| self.cause_of(name, path.source)));
        let methods = by_cause.into_iter().filter_map(|(cause, paths)| {
            Some(self.flame(self.causes[cause?].name(), FlameKind::Blamed, shares_of(&paths), Vec::new()))
        });
        let under: Vec<Flame> = methods.filter(|method| method.share > 0.0).collect();
        let is_drawn = count > 0 && (shares[CANDIDATE] >= self.narrowest || !under.is_empty());
        is_drawn.then(|| self.flame(name, FlameKind::Summed, shares, under))
    }

    fn flame(&self, name: String, kind: FlameKind, shares: [f64; 2], under: Vec<Flame>) -> Flame {
        let [base, candidate] = [BASE, CANDIDATE].map(|side| shares[side] * self.totals[side]);
        // A small call that the base's profiler cut from its list must not be drawn as new.
        let is_unlisted_in_base = shares[BASE] == 0.0 && shares[CANDIDATE] <= 2.0 * self.unlisted_limit;
        let change =
            if is_unlisted_in_base { 0.0 } else { visible_change(shares, self.totals, self.samples) };
        Flame { name, kind, share: shares[CANDIDATE], base, candidate, change, under }
    }
}

/// The change as a fraction of the larger side, or 0 where sampling and the JVM could have caused it.
fn visible_change(shares: [f64; 2], totals: [f64; 2], samples: [f64; 2]) -> f64 {
    let [base, candidate] = [BASE, CANDIDATE].map(|side| shares[side] * totals[side]);
    let of_sampling = [BASE, CANDIDATE]
        .map(|side| shares[side] * (1.0 - shares[side]).max(0.0) / samples[side] * totals[side].powi(2));
    let variance = of_sampling[BASE] + of_sampling[CANDIDATE] + (JVM_VARIATION * base).powi(2);
    let is_visible = (candidate - base).abs() > Z_VISIBLE * variance.sqrt();
    if is_visible { (candidate - base) / candidate.max(base) } else { 0.0 }
}
