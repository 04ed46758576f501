//! Turns a commit, or the working tree, into modules that can be measured.
//!
//! The [`Builder`] has git write the files into a checkout in the [`cache`]. It finds the benchmarks among the
//! [`sources`], and by [`detect`] the tool that builds them. It then asks [`maven`], [`gradle`] or [`sbt`] for
//! the class path of each module, unless the user gave a [`shell`] command. Where the build did not run JMH's
//! generator, [`generate`] does. The checkout stays, since each side works in its own.
//!
//! A base is built as a [`Counterpart`] of its candidate, so that both run the same benchmarks. [`sharing`]
//! says which files that takes. `run --git` needs the two ends of a range, which are a [`BuiltRange`].

mod builder;
mod built;
mod cache;
mod counterpart;
mod data;
mod description;
mod detect;
mod environment;
mod failure;
mod generate;
mod gradle;
mod maven;
mod range;
mod recipe;
mod sbt;
mod sharing;
mod shell;
mod sources;
mod workshop;

pub(crate) use builder::Builder;
pub(crate) use built::Build;
pub(crate) use counterpart::Counterpart;
pub(crate) use failure::Unbuilt;
pub(crate) use range::{BuiltRange, sides};
pub(crate) use recipe::Recipe;
