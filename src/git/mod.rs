//! Turns commits of the user's repository into benchmarks jars.
//!
//! The user's [`Repository`] is only ever read. To build a commit or the working tree, its files
//! are put into a temporary [checkout], which is not one of the repository's worktrees, so there is
//! nothing to undo however jmhstat ends. The [`Builder`] works out how the [project] is built, runs
//! that build, and keeps the [jar] in a [cache].
//!
//! `run --git` needs the two [`Sides`] of a [`Range`]. `bisect` uses the builder directly.

mod builder;
mod cache;
mod checkout;
mod digest;
mod folders;
mod jar;
mod maven;
mod project;
mod range;
mod repository;
mod sides;
mod working_tree;

pub(crate) use builder::{Builder, Built, Recipe};
pub(crate) use folders::{DEFAULT_FOLDER, run_folder};
pub(crate) use jar::Jar;
pub(crate) use range::Range;
pub(crate) use repository::{Commit, Repository, command_line};
pub(crate) use sides::{Sides, describe, labels};
