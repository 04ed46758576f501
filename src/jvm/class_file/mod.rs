//! Reads class files far enough to compare them and to follow their calls, and puts tripwires into them.
//!
//! They come from the user, and from compilers later than ours. So whatever is damaged or unknown gives `None`,
//! and the caller must then assume the worst. This folder uses only the standard library, since the fuzz target
//! `class` compiles it by itself.

mod code;
mod cursor;
mod digests;
mod file;
mod outline;
mod pool;
mod tripwire;
mod uses;

pub(crate) use outline::{Method, Outline, heading};
pub(crate) use tripwire::with_tripwires;
pub(crate) use uses::Use;

#[cfg(test)]
mod tests;
