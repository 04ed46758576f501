//! Gathers sampled stacks into a [`Profile`].
//!
//! Profilers sample the whole JVM, but only part of that is the benchmark's cost. What JMH does
//! outside its timed loop, setup methods included, is left out here. So are the JVM's own threads,
//! because the time of a compiler or a collector cannot be laid at the door of any method.

use super::{Event, HotSpot, Profile, Quantity, Shares, Site, Stack, frame};
use crate::group::OrderedMap;
use foldhash::HashSet;
use std::sync::Arc;

/// About what a map spends on each stack and each name, and what becomes of them in a profile.
const OVERHEAD: usize = 128;

#[derive(Default)]
pub(crate) struct Stacks {
    /// The weight of each stack, in any unit.
    weights: OrderedMap<Vec<Arc<str>>, f64>,
    /// Every name once, since stacks mostly repeat each other's frames.
    names: HashSet<Arc<str>>,
    /// The weight of all the stacks that the profiler did not list, and the most that one can have.
    unlisted: f64,
    unlisted_limit: f64,
    /// About how much memory the stacks and their names take.
    pub bytes: usize,
    /// The first frame seen that is JMH's timed loop, whose name tells the benchmark and the mode.
    pub timed_loop: Option<Arc<str>>,
}

impl Stacks {
    /// Adds a stack, outermost frame first. Returns whether it counts as the benchmark's.
    pub fn add<'a>(&mut self, frames: impl Iterator<Item = &'a str>, weight: f64) -> bool {
        let mut frames: Vec<Arc<str>> = frames.map(|name| self.shared(&frame::plain(name))).collect();
        if let Some(place) = frames.iter().position(|name| frame::is_timed_loop(name)) {
            self.timed_loop.get_or_insert_with(|| frames[place].clone());
            // The loop itself stays only where it is all there is.
            frames.drain(..(place + 1).min(frames.len() - 1));
        } else if frames.is_empty() || frames.iter().any(|name| is_outside_benchmark(name)) {
            return false;
        }
        if weight > 0.0 {
            let size = OVERHEAD + frames.capacity() * size_of::<Arc<str>>();
            *self.weights.entry(frames).or_insert_with(|| {
                self.bytes += size;
                0.0
            }) += weight;
        }
        true
    }

    /// Adds a stack that ends in the type of an object. That frame is written as `new byte[]`, so
    /// that it is never taken for a method.
    pub fn add_allocation<'a>(&mut self, frames: impl Iterator<Item = &'a str>, weight: f64) -> bool {
        let mut frames: Vec<&str> = frames.collect();
        let Some(class) = frames.pop() else { return false };
        let innermost = format!("new {class}");
        self.add(frames.into_iter().chain([innermost.as_str()]), weight)
    }

    /// Adds a stack from async-profiler, which ends in a type where the event is `alloc`.
    pub fn add_of_async_profiler<'a>(
        &mut self,
        frames: impl Iterator<Item = &'a str>,
        event: &str,
        weight: f64,
    ) -> bool {
        match Quantity::of_event(event) {
            Quantity::Allocation => self.add_allocation(frames, weight),
            Quantity::Time | Quantity::Other => self.add(frames, weight),
        }
    }

    /// Adds the stacks that were too small to be listed. None of them weighs more than `limit`.
    pub fn add_unlisted(&mut self, weight: f64, limit: f64) {
        self.unlisted += weight;
        self.unlisted_limit = self.unlisted_limit.max(limit.min(weight));
    }

    /// The weight of all that counts as the benchmark's.
    pub fn total(&self) -> f64 {
        self.weights.values().sum::<f64>() + self.unlisted
    }

    /// `samples` is how many samples lie behind the weights, or 0 where that is unknown.
    pub fn into_profile(self, event: &str, quantity: Quantity, samples: f64) -> Profile {
        let total = self.total().max(f64::MIN_POSITIVE);
        let mut stacks: Vec<Stack> = (self.weights.into_iter())
            .map(|(frames, weight)| Stack { frames, share: (weight / total) as f32 })
            .collect();
        stacks.sort_by(|a, b| b.share.total_cmp(&a.share));
        Profile {
            quantity,
            events: vec![Event { name: event.into(), count: samples.round() as u64 }],
            methods: innermost_methods(&stacks),
            stacks,
            unlisted_limit: (self.unlisted_limit / total) as f32,
            ..Profile::default()
        }
    }

    fn shared(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.names.insert(name.clone());
            self.bytes += OVERHEAD + name.len();
            name
        })
    }
}

/// Whether a stack that has this frame, and not JMH's timed loop, is no work of the benchmark's.
fn is_outside_benchmark(name: &str) -> bool {
    let is_jvm_thread = name.ends_with("thread_native_entry") || name.ends_with("Thread::call_run");
    let is_profiler = name.starts_with("jdk.jfr.") || name.starts_with("org.openjdk.jmh.profile.");
    is_jvm_thread || is_profiler || name.starts_with("org.openjdk.jmh.runner.") || name.contains("_jmhTest.")
}

fn innermost_methods(stacks: &[Stack]) -> Vec<HotSpot> {
    let mut methods = OrderedMap::<&str, Shares>::default();
    for stack in stacks {
        if let Some(innermost) = stack.frames.last() {
            methods.entry(innermost).or_default().0[0] += stack.share;
        }
    }
    let spots = methods.into_iter().map(|(name, shares)| HotSpot {
        site: Arc::new(Site { symbol: name.into(), source: "".into() }),
        shares,
    });
    spots.collect()
}
