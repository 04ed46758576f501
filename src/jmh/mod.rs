//! Drives JMH: what a side can run, how one fork of it is started, and what comes back.
//!
//! An [`Installation`] is a side's class path on its JDK, with the [`catalogue`] of its benchmarks. The user's
//! [`Arguments`] and a benchmark's annotations make a [`Job`], and a [`Launch`] is one start of JMH for that job.
//! [`record`] writes JMH's JSON, and [`helpers`] compiles the Java code that jmhstat needs inside a fork.
//! Nothing here decides what is measured, or when.

mod arguments;
pub(crate) mod blackhole;
pub(crate) mod catalogue;
pub(crate) mod helpers;
mod installation;
mod job;
mod launch;
pub(crate) mod record;
pub(crate) mod timing;
pub(crate) mod unforked;

pub(crate) use arguments::Arguments;
pub(crate) use installation::Installation;
pub(crate) use job::{Job, profiler_name};
pub(crate) use launch::{Launch, Measured};
pub(crate) use unforked::Unforked;
