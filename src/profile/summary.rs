//! One benchmark's profile: its forks combined, and each method's compilations summed.

use crate::model::{Event, HotSpot, Instruction, Profile, Shares};
use foldhash::HashMap;
use memchr::memmem::Finder;
use std::borrow::Cow;
use std::sync::LazyLock;

/// A method, a region or a source, with its share of all the forks' samples.
#[derive(Clone, Debug)]
pub(crate) struct Hot<'a> {
    pub symbol: &'a str,
    /// Of its hottest compilation.
    pub source: &'a str,
    pub shares: Shares,
    /// For a region: its hottest instructions, and what their shares are multiplied by.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows regions"))]
    pub instructions: (&'a [Instruction], f32),
}

pub(crate) struct Summary<'a> {
    forks: Vec<&'a Profile>,
    /// With the samples of all forks.
    pub events: Vec<Event>,
}

/// What a method is matched by, across compilations, forks and sides.
pub(super) fn key<'a>(symbol: &'a str, source: &'a str) -> (Cow<'a, str>, &'a str) {
    static STUB: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("_jmhTest::"));
    static LAMBDA: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("$$Lambda"));
    // JMH's generated loop is named after the benchmark's class, which may differ between sides.
    let stub = STUB.find(symbol.as_bytes());
    let symbol = stub.map_or(symbol, |at| &symbol[at + STUB.needle().len()..]);
    // Lambdas are numbered anew in each JVM.
    let lambda =
        LAMBDA.find(symbol.as_bytes()).and_then(|at| Some((&symbol[..at], symbol.rsplit_once("::")?.1)));
    let name = lambda
        .map_or(Cow::Borrowed(symbol), |(owner, method)| Cow::Owned(format!("{owner}$$Lambda::{method}")));
    (name, if is_unnamed(symbol) { source } else { "" })
}

/// Whether only its source tells one such symbol from another.
pub(crate) fn is_unnamed(symbol: &str) -> bool {
    matches!(symbol, "" | "<unknown>" | "[unknown]")
}

impl<'a> Summary<'a> {
    /// `None` where there is no profile. Forks that sampled other events than the first are left out.
    pub fn of(profiles: impl IntoIterator<Item = &'a Profile>) -> Option<Self> {
        let mut forks: Vec<&Profile> = profiles.into_iter().collect();
        let mut events = forks.first()?.events.clone();
        forks.retain(|fork| {
            fork.events.iter().map(|event| &event.name).eq(events.iter().map(|event| &event.name))
        });
        for (index, event) in events.iter_mut().enumerate() {
            event.count = forks.iter().fold(0, |sum: u64, fork| sum.saturating_add(fork.events[index].count));
        }
        Some(Self { forks, events })
    }

    #[cfg(feature = "cli")]
    pub fn forks(&self) -> usize {
        self.forks.len()
    }

    /// The fraction of an event's samples that were taken in `fork`.
    fn weight(&self, fork: &Profile, event: usize) -> f32 {
        match self.events.get(event).filter(|all| all.count > 0) {
            Some(all) => fork.events[event].count as f32 / all.count as f32,
            None => 1.0 / self.forks.len() as f32,
        }
    }

    fn hot(&self, fork: &Profile, spot: &'a HotSpot) -> Hot<'a> {
        let mut shares = spot.shares;
        if self.forks.len() > 1 {
            shares.0.iter_mut().enumerate().for_each(|(event, share)| *share *= self.weight(fork, event));
        }
        Hot { symbol: &spot.site.symbol, source: &spot.site.source, shares, instructions: (&[], 0.0) }
    }

    fn summed(&self, list: fn(&Profile) -> &[HotSpot]) -> Vec<Hot<'a>> {
        let (mut all, mut places) = (Vec::<Hot<'a>>::with_capacity(32), HashMap::default());
        places.reserve(32);
        for hot in self.forks.iter().flat_map(|&fork| list(fork).iter().map(move |spot| self.hot(fork, spot)))
        {
            let place = *places.entry(key(hot.symbol, hot.source)).or_insert(all.len());
            match all.get_mut(place) {
                Some(sum) => sum.shares.0.iter_mut().zip(hot.shares.0).for_each(|(sum, share)| *sum += share),
                None => all.push(hot),
            }
        }
        hottest_first(all)
    }

    pub fn methods(&self) -> Vec<Hot<'a>> {
        self.summed(|fork| &fork.methods)
    }

    #[cfg(feature = "cli")]
    pub fn sources(&self) -> Vec<Hot<'a>> {
        self.summed(|fork| &fork.sources)
    }

    /// Regions are not summed: each fork compiles code of its own.
    #[cfg(feature = "cli")]
    pub fn regions(&self) -> Vec<Hot<'a>> {
        let of_fork = |&fork: &&'a Profile| {
            fork.regions.iter().map(move |region| Hot {
                instructions: (&region.instructions, self.weight(fork, 0)),
                ..self.hot(fork, &region.spot)
            })
        };
        hottest_first(self.forks.iter().flat_map(of_fork).collect())
    }

    /// How large a share a method can have in the forks whose lists leave it out: in each, as much
    /// as the last method listed.
    pub(super) fn unlisted_share(&self, method: &(Cow<'_, str>, &str)) -> f32 {
        let lacks = |fork: &&&Profile| {
            !fork.all_methods
                && !fork.methods.iter().any(|spot| key(&spot.site.symbol, &spot.site.source) == *method)
        };
        let last = |fork: &&Profile| {
            fork.methods.last().map_or(1.0, |spot| spot.shares.first()) * self.weight(fork, 0)
        };
        self.forks.iter().filter(lacks).map(last).sum()
    }
}

fn hottest_first(mut all: Vec<Hot<'_>>) -> Vec<Hot<'_>> {
    all.sort_by(|a, b| b.shares.first().total_cmp(&a.shares.first()));
    all
}
