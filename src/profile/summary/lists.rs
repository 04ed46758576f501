//! The lists that the command `profile` shows of a summary, each with the hottest first.

use super::{MethodKey, Summary};
use crate::group::OrderedMap;
use crate::model::{HotSpot, Instruction, Profile, Shares};
use crate::profile::blame::UserCode;

/// perfasm lists 20 methods, so this is room for the lists of a fork or two.
const USUAL_LENGTH: usize = 32;

/// A method, a region or a source, with its share of all the forks' samples.
#[derive(Clone, Debug)]
pub(crate) struct Hot<'a> {
    pub symbol: &'a str,
    /// That of its hottest compilation.
    pub source: &'a str,
    pub shares: Shares,
    /// For a region: its hottest instructions, with shares of their own fork.
    code: &'a [Instruction],
    fork_weight: f32,
}

impl<'a> Hot<'a> {
    /// The share of all the forks' samples, and the text, of a region's hottest instructions.
    pub fn instructions(&self) -> impl Iterator<Item = (f32, &'a str)> + use<'a> {
        let weight = self.fork_weight;
        self.code.iter().map(move |instruction| (instruction.share * weight, &*instruction.text))
    }
}

impl<'a> Summary<'a> {
    /// A benchmark that allocates nothing has a profile of allocation with nothing in it.
    pub fn has_samples(&self) -> bool {
        self.forks.iter().any(|fork| !fork.methods.is_empty() || !fork.regions.is_empty())
    }

    pub fn methods(&self) -> Vec<Hot<'a>> {
        self.summed(|fork| &fork.methods)
    }

    pub fn sources(&self) -> Vec<Hot<'a>> {
        self.summed(|fork| &fork.sources)
    }

    /// Regions are not summed: each fork compiles code of its own.
    pub fn regions(&self) -> Vec<Hot<'a>> {
        let regions = self.forks.iter().flat_map(|&fork| {
            fork.regions.iter().map(move |region| Hot {
                code: &region.instructions,
                fork_weight: self.weight(fork, 0),
                ..self.weighted(fork, &region.spot)
            })
        });
        hottest_first(regions.collect())
    }

    /// The user's methods, each with the share of the library code that it calls. The list is empty
    /// where the profiler recorded no callers.
    pub fn user_methods(&self, benchmark: &str) -> Vec<(String, f32)> {
        if self.forks.iter().flat_map(|fork| &fork.stacks).all(|stack| stack.frames.len() == 1) {
            return Vec::new();
        }
        let user_code = UserCode::new(benchmark, self, None);
        let mut methods = OrderedMap::<_, f32>::default();
        for fork in &self.forks {
            for stack in &fork.stacks {
                *methods.entry(user_code.blame(stack).method).or_default() +=
                    stack.share * self.weight(fork, 0);
            }
        }
        let mut methods: Vec<_> =
            methods.into_iter().map(|(name, share)| (name.into_owned(), share)).collect();
        methods.sort_by(|a, b| b.1.total_cmp(&a.1));
        methods
    }

    fn weighted(&self, fork: &Profile, spot: &'a HotSpot) -> Hot<'a> {
        let mut shares = spot.shares;
        if self.forks.len() > 1 {
            shares.0.iter_mut().enumerate().for_each(|(event, share)| *share *= self.weight(fork, event));
        }
        Hot { symbol: &spot.site.symbol, source: &spot.site.source, shares, code: &[], fork_weight: 0.0 }
    }

    fn summed(&self, list: fn(&Profile) -> &[HotSpot]) -> Vec<Hot<'a>> {
        let mut sums = OrderedMap::<_, Hot<'a>>::with_capacity_and_hasher(USUAL_LENGTH, Default::default());
        for &fork in &self.forks {
            for hot in list(fork).iter().map(|spot| self.weighted(fork, spot)) {
                sums.entry(MethodKey::new(hot.symbol, hot.source))
                    .and_modify(|sum| {
                        sum.shares.0.iter_mut().zip(hot.shares.0).for_each(|(sum, share)| *sum += share)
                    })
                    .or_insert(hot);
            }
        }
        hottest_first(sums.into_values().collect())
    }
}

fn hottest_first(mut list: Vec<Hot<'_>>) -> Vec<Hot<'_>> {
    list.sort_by(|a, b| b.shares.first().total_cmp(&a.shares.first()));
    list
}
