//! A perfasm report as JMH printed it: one for each fork.

use serde::Serialize;
use std::sync::Arc;

/// The fraction of each event's samples, in the order of [`Profile::events`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shares(pub [f32; Shares::MAX_EVENTS]);

impl Shares {
    /// Further event columns are counted, but their shares are not kept.
    pub const MAX_EVENTS: usize = 6;

    pub fn first(&self) -> f32 {
        self.0[0]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Event {
    pub name: Box<str>,
    /// How many samples were taken.
    pub count: u64,
}

/// Where samples fell.
#[derive(Debug, PartialEq)]
pub(crate) struct Site {
    /// Without what differs between compilations; empty in the list of sources.
    pub symbol: Box<str>,
    /// The compiler tier or the library.
    pub source: Box<str>,
}

/// A row of one of the report's lists. Sites are shared: a large log repeats them endlessly.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HotSpot {
    pub site: Arc<Site>,
    pub shares: Shares,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Instruction {
    pub share: f32,
    /// The address and the disassembly.
    pub text: Box<str>,
}

/// A stretch of hot code.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub spot: HotSpot,
    /// The hottest first; none where JMH listed the region without its code.
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Profile {
    pub events: Vec<Event>,
    pub regions: Vec<Region>,
    pub methods: Vec<HotSpot>,
    /// Whether `methods` is the whole list, so that a method not in it had no samples.
    pub all_methods: bool,
    pub sources: Vec<HotSpot>,
}
