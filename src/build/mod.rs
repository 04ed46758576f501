//! Turns a commit, or the working tree, into a class path that can be measured.
//!
//! The [`Builder`] has git write the files into a checkout, works out by [`detect`] whether [`maven`] or
//! [`gradle`] builds them unless the user gave a command, runs that build, and keeps its jar in a [`cache`].
//!
//! `run --git` needs both ends of a range, which is a [`BuiltRange`]. `bisect` uses the builder directly.

mod builder;
mod cache;
mod detect;
mod gradle;
mod maven;
mod range;
mod tool;

pub(crate) use builder::{Builder, Built, Recipe};
pub(crate) use range::{BuiltRange, note_if_same_classes, sides};
