//! What one profiler saw of one benchmark, over all its forks.
//!
//! Each fork weighs as much as its samples. A method that was compiled several times, or in several
//! forks, is summed into one.

#[cfg(feature = "cli")]
mod lists;

#[cfg(feature = "cli")]
pub(crate) use lists::Hot;

use crate::model::{Event, Profile, Quantity};
use memchr::memmem::Finder;
use std::borrow::Cow;
use std::sync::LazyLock;

pub(crate) struct Summary<'a> {
    /// Never empty.
    pub forks: Vec<&'a Profile>,
    /// With the samples of all forks.
    pub events: Vec<Event>,
}

/// What a method is matched by, across compilations, forks and sides.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MethodKey<'a> {
    name: Cow<'a, str>,
    /// Empty unless the method has no name.
    source: &'a str,
}

impl<'a> MethodKey<'a> {
    pub fn new(symbol: &'a str, source: &'a str) -> Self {
        let symbol = without_generated_class(symbol);
        Self { name: without_lambda_number(symbol), source: if is_unnamed(symbol) { source } else { "" } }
    }

    /// As [`Self::new`], for a name that may have been made by the caller.
    pub fn of_name(symbol: Cow<'a, str>, source: &'a str) -> Self {
        match symbol {
            Cow::Borrowed(symbol) => Self::new(symbol, source),
            name => Self { name, source: "" },
        }
    }
}

/// JMH's generated loop is named after the benchmark's class, which may differ between sides.
fn without_generated_class(symbol: &str) -> &str {
    static CLASS_END: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("_jmhTest::"));
    CLASS_END.find(symbol.as_bytes()).map_or(symbol, |start| &symbol[start + CLASS_END.needle().len()..])
}

/// Lambdas are numbered anew in each JVM.
fn without_lambda_number(symbol: &str) -> Cow<'_, str> {
    static LAMBDA: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("$$Lambda"));
    let parts =
        LAMBDA.find(symbol.as_bytes()).and_then(|end| Some((&symbol[..end], symbol.rsplit_once("::")?.1)));
    parts.map_or(Cow::Borrowed(symbol), |(owner, method)| Cow::Owned(format!("{owner}$$Lambda::{method}")))
}

/// Whether only its source tells one such symbol from another.
pub(super) fn is_unnamed(symbol: &str) -> bool {
    matches!(symbol, "" | "<unknown>" | "[unknown]")
}

impl<'a> Summary<'a> {
    /// One summary for each profiler or set of events. This reads the files behind any placeholders.
    pub fn all(profiles: impl IntoIterator<Item = &'a Profile>) -> Vec<Self> {
        let mut summaries: Vec<Self> = Vec::new();
        for fork in profiles.into_iter().flat_map(|profile| profile.contents().unwrap_or_default()) {
            match summaries.iter_mut().find(|summary| summary.has_events(&fork.events)) {
                Some(summary) => summary.add(fork),
                None => summaries.push(Self { forks: vec![fork], events: fork.events.clone() }),
            }
        }
        summaries
    }

    fn add(&mut self, fork: &'a Profile) {
        self.forks.push(fork);
        for (sum, event) in self.events.iter_mut().zip(&fork.events) {
            sum.count = sum.count.saturating_add(event.count);
        }
    }

    pub fn has_events(&self, events: &[Event]) -> bool {
        self.events.iter().map(|event| &event.name).eq(events.iter().map(|event| &event.name))
    }

    pub fn quantity(&self) -> Quantity {
        self.forks[0].quantity
    }

    /// Whether the profiler recorded callers, and not only the method that was running.
    pub fn has_stacks(&self) -> bool {
        self.forks.iter().any(|fork| !fork.stacks.is_empty())
    }

    /// The samples of the first event, where the profiler says how many it took.
    pub fn samples(&self) -> Option<u64> {
        self.events.first().map(|event| event.count).filter(|&count| count > 0)
    }

    /// The fraction of an event's samples that were taken in `fork`.
    pub(super) fn weight(&self, fork: &Profile, event: usize) -> f32 {
        match self.events.get(event).filter(|all| all.count > 0) {
            Some(all) => fork.events[event].count as f32 / all.count as f32,
            None => 1.0 / self.forks.len() as f32,
        }
    }
}
