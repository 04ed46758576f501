//! The layout of a differential flame graph: the candidate's call tree, with the base's costs beside it.
//!
//! A box is as wide as the candidate's cost of a call, callees included, and lies under its caller.
//! Calls that only the base made have no width, and so are not drawn. perfasm knows no callers, so
//! its methods all lie directly under the root.

use super::Difference;
use super::pair::Pair;
use super::scale::JVM_VARIATION;
use super::shares::{BASE, CANDIDATE};
use super::summary::MethodKey;
use crate::group::OrderedMap;
use crate::model::{Quantity, Unit};

/// A narrower box could not be seen, let alone pointed at.
const NARROWEST: f64 = 0.004;

/// Deeper calls are counted in their callers.
const DEEPEST: usize = 48;

/// A change of fewer standard deviations is drawn as none.
const Z_VISIBLE: f64 = 3.0;

const ROOT: &str = "all";

#[derive(Clone, Debug)]
pub(crate) struct FlameGraph {
    pub quantity: Quantity,
    pub unit: Unit,
    /// How many samples the base and the candidate have, where the profiler counts them.
    pub samples: Option<[u64; 2]>,
    /// The root comes first, and every caller before its callees.
    pub flames: Vec<Flame>,
}

/// One box.
#[derive(Clone, Debug)]
pub(crate) struct Flame {
    pub name: String,
    pub depth: usize,
    /// Its left edge and its width, as fractions of the root's width.
    pub start: f64,
    pub width: f64,
    /// The cost per operation.
    pub base: f64,
    pub candidate: f64,
    /// From -1 for a call that has all but gone to 1 for a new one. It is 0 within the noise.
    pub change: f64,
}

#[derive(Default)]
struct Node<'a> {
    name: &'a str,
    shares: [f64; 2],
    /// Indices into the list of nodes.
    callees: OrderedMap<MethodKey<'a>, usize>,
}

impl FlameGraph {
    pub(super) fn of(pair: &Pair<'_, '_>, difference: &Difference) -> Self {
        let nodes = call_tree(pair);
        let (totals, samples) = ([difference.base, difference.scaled_candidate], pair.samples());
        // A small call that the base's profiler cut from its list must not be drawn as new.
        let limits = pair.summaries[BASE].forks.iter().map(|fork| f64::from(fork.unlisted_limit));
        let unlisted_limit = limits.fold(0.0, f64::max);
        let mut flames = Vec::new();
        let mut waiting = vec![(&nodes[0], 0, 0.0)];
        while let Some((node, depth, start)) = waiting.pop() {
            let [base, candidate] = [BASE, CANDIDATE].map(|side| node.shares[side] * totals[side]);
            let is_unlisted_in_base =
                node.shares[BASE] == 0.0 && node.shares[CANDIDATE] <= 2.0 * unlisted_limit;
            let change = if is_unlisted_in_base { 0.0 } else { visible_change(node.shares, totals, samples) };
            let width = node.shares[CANDIDATE];
            flames.push(Flame { name: node.name.to_owned(), depth, start, width, base, candidate, change });

            let mut callees: Vec<&Node<'_>> = node.callees.values().map(|&index| &nodes[index]).collect();
            callees.retain(|callee| callee.shares[CANDIDATE] >= NARROWEST);
            callees.sort_by(|a, b| b.shares[CANDIDATE].total_cmp(&a.shares[CANDIDATE]));
            let mut edge = start;
            for callee in callees {
                waiting.push((callee, depth + 1, edge));
                edge += callee.shares[CANDIDATE];
            }
        }
        let [base, candidate] = pair.summaries.each_ref().map(|summary| summary.samples());
        let samples = base.zip(candidate).map(<[u64; 2]>::from);
        Self { quantity: difference.quantity, unit: difference.unit.clone(), samples, flames }
    }
}

/// The calls of both sides in one tree, whose root is the first node.
fn call_tree<'a>(pair: &Pair<'_, 'a>) -> Vec<Node<'a>> {
    let mut nodes = vec![Node { name: ROOT, shares: [1.0; 2], ..Node::default() }];
    for (side, summary) in pair.summaries.iter().enumerate() {
        for &fork in &summary.forks {
            let weight = summary.weight(fork, 0);
            for stack in &fork.stacks {
                let frames = stack.frames.iter().take(DEEPEST).map(|name| (&**name, ""));
                add_path(&mut nodes, frames, side, f64::from(weight * stack.share));
            }
            for spot in fork.methods.iter().filter(|_| fork.stacks.is_empty()) {
                let frame = (&*spot.site.symbol, &*spot.site.source);
                add_path(&mut nodes, [frame], side, f64::from(weight * spot.shares.first()));
            }
        }
    }
    nodes
}

fn add_path<'a>(
    nodes: &mut Vec<Node<'a>>,
    frames: impl IntoIterator<Item = (&'a str, &'a str)>,
    side: usize,
    share: f64,
) {
    let mut place = 0;
    for (name, source) in frames {
        let unused = nodes.len();
        place = *nodes[place].callees.entry(MethodKey::new(name, source)).or_insert(unused);
        if place == unused {
            nodes.push(Node { name, ..Node::default() });
        }
        nodes[place].shares[side] += share;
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
