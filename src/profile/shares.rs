//! Each method's share of the samples on both sides, and how certain that share is.
//!
//! The two sides are first matched row by row, where a row is a stack or, for perfasm, a method.
//! Profilers cut their lists short, so a row that one side lacks is not zero there: it may be as large
//! as the last row listed. That allowance is its slack. Rows are then summed into the methods that
//! are blamed for them.

use super::blame::{Blamed, UserCode};
use super::summary::{MethodKey, Summary};
use crate::group::OrderedMap;
use crate::model::Profile;
use foldhash::HashMap;
use std::borrow::Cow;
use std::sync::Arc;

/// Indices into the arrays that hold a value for each side.
pub(super) const BASE: usize = 0;
pub(super) const CANDIDATE: usize = 1;

/// A method's share of one side's samples.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    pub listed: f64,
    /// What it may have beyond that, in rows that the profiler did not list.
    pub slack: f64,
    /// The variance of `listed` that follows from counting a finite number of samples.
    pub sampling_variance: f64,
    /// The variance of `listed` as its spread between forks shows it; 0 with one fork.
    pub fork_variance: f64,
}

pub(super) struct Method<'a> {
    pub symbol: Cow<'a, str>,
    pub source: &'a str,
    pub shares: [Share; 2],
    /// The part of its listed shares that lies in each library method that it calls.
    pub callees: OrderedMap<&'a str, [f64; 2]>,
}

#[derive(PartialEq, Eq, Hash)]
enum RowKey<'a> {
    Stack(&'a [Arc<str>]),
    Method(MethodKey<'a>),
}

struct Row<'a> {
    /// An index into [`Table::methods`].
    method: usize,
    callee: Option<&'a str>,
    /// The slack that it is spared on each side, because those forks do list it.
    spared_slack: [f64; 2],
}

#[derive(Default)]
struct Table<'a> {
    methods: OrderedMap<MethodKey<'a>, Method<'a>>,
    rows: OrderedMap<RowKey<'a>, Row<'a>>,
}

/// The methods of both sides, those of the candidate first. `samples` is how many each side took.
pub(super) fn methods<'a>(
    sides: [&Summary<'a>; 2],
    samples: [f64; 2],
    user_code: &UserCode<'_>,
) -> Vec<Method<'a>> {
    let mut table = Table::default();
    for side in [CANDIDATE, BASE] {
        for fork in &sides[side].forks {
            table.add_fork(side, fork, f64::from(sides[side].weight(fork, 0)), user_code);
        }
    }
    for side in [BASE, CANDIDATE] {
        table.add_slack(side, sides[side]);
        for method in table.methods.values_mut() {
            method.shares[side].set_variances(samples[side], sides[side].forks.len());
        }
    }
    table.methods.into_values().collect()
}

impl<'a> Table<'a> {
    fn add_fork(&mut self, side: usize, fork: &'a Profile, weight: f64, user_code: &UserCode<'_>) {
        // A method has several rows in perfasm's list if it was compiled several times.
        let mut row_shares = OrderedMap::<usize, f64>::default();
        for stack in &fork.stacks {
            let row = self.row(RowKey::Stack(&stack.frames), "", || user_code.blame(stack));
            *row_shares.entry(row).or_default() += f64::from(stack.share);
        }
        for spot in fork.methods.iter().filter(|_| fork.stacks.is_empty()) {
            let (symbol, source) = (&*spot.site.symbol, &*spot.site.source);
            let key = RowKey::Method(MethodKey::new(symbol, source));
            let row = self.row(key, source, || Blamed { method: symbol.into(), callee: None });
            *row_shares.entry(row).or_default() += f64::from(spot.shares.first());
        }

        let mut method_shares = HashMap::<usize, f64>::default();
        for (row, share) in row_shares {
            let row = &mut self.rows[row];
            row.spared_slack[side] += weight * f64::from(fork.unlisted_limit);
            *method_shares.entry(row.method).or_default() += share;
            if let Some(callee) = row.callee {
                self.methods[row.method].callees.entry(callee).or_default()[side] += weight * share;
            }
        }
        for (method, share) in method_shares {
            let sum = &mut self.methods[method].shares[side];
            sum.listed += weight * share;
            // For now this is the mean of the squares.
            sum.fork_variance += weight * share * share;
        }
    }

    /// The index of a row, which is added, and its method with it, if it is new.
    fn row(&mut self, key: RowKey<'a>, source: &'a str, blame: impl FnOnce() -> Blamed<'a>) -> usize {
        self.rows.get_index_of(&key).unwrap_or_else(|| {
            let Blamed { method: symbol, callee } = blame();
            let entry = self.methods.entry(MethodKey::of_name(symbol.clone(), source));
            let method = entry.index();
            entry.or_insert(Method {
                symbol,
                source,
                shares: Default::default(),
                callees: OrderedMap::default(),
            });
            self.rows.insert_full(key, Row { method, callee, spared_slack: [0.0; 2] }).0
        })
    }

    fn add_slack(&mut self, side: usize, summary: &Summary<'_>) {
        let limits = summary
            .forks
            .iter()
            .map(|fork| f64::from(summary.weight(fork, 0)) * f64::from(fork.unlisted_limit));
        let slack_of_absent_row: f64 = limits.sum();
        let listed: f64 = self.methods.values().map(|method| method.shares[side].listed).sum();
        for row in self.rows.values() {
            let slack = &mut self.methods[row.method].shares[side].slack;
            *slack = (*slack + slack_of_absent_row - row.spared_slack[side]).min(1.0 - listed).max(0.0);
        }
    }
}

impl Share {
    fn set_variances(&mut self, samples: f64, forks: usize) {
        // Each sample hits the method or does not, which makes a binomial count. One more hit and one
        // more miss keep a share of 0 or 1 from seeming certain when there are few samples.
        let hits = (self.listed + self.slack).min(1.0) * samples;
        let share = (hits + 1.0) / (samples + 2.0);
        self.sampling_variance = share * (1.0 - share) / samples;
        // A fork that cut the method from its list would count as a share of 0.
        let is_seen_in_every_fork = self.slack == 0.0;
        let spread = (self.fork_variance - self.listed.powi(2)).max(0.0);
        self.fork_variance =
            if forks > 1 && is_seen_in_every_fork { spread / (forks - 1) as f64 } else { 0.0 };
    }
}
