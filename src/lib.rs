//! Tells whether a difference between JMH results is real.
//!
//! A [`Reader`] reads JMH's output in any format, [`compare()`] tests each variant against the
//! baseline, and the [`Report`] holds the verdicts and renders them.
//!
//! ```
//! use jmhstat::{Format, Options, Reader, Verdict};
//!
//! let reader = Reader::new();
//! let before = reader.read("before", "Oven.fire  avgt  25  40.405 ± 0.815  ms/op".as_bytes())?;
//! let after = reader.read("after", "Oven.fire  avgt  25  50.436 ± 0.976  ms/op".as_bytes())?;
//! let report = jmhstat::compare(&[before, after], &Options::default().threshold(0.10))?;
//!
//! assert_eq!(report.comparisons()[0].verdict(), Verdict::Regressed);
//! assert!(!report.passed());
//! assert!(report.render(Format::Markdown).contains("+24.8%"));
//! # Ok::<(), jmhstat::Error>(())
//! ```
//!
//! The library neither prints nor panics on input. To build it without the command's dependencies,
//! turn off the default feature `cli`.

#![deny(missing_docs)]
#![forbid(unsafe_code)]
// Only what needs the command's dependencies is left out of the library. The full build finds what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod bisect;
#[cfg(feature = "cli")]
mod build;
#[cfg(feature = "cli")]
mod cli;
mod compare;
#[cfg(feature = "cli")]
mod digest;
mod error;
#[cfg(feature = "cli")]
mod file;
mod folder;
#[cfg(feature = "cli")]
mod git;
mod group;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "cli")]
mod jmh;
mod jvm;
#[cfg(feature = "cli")]
mod measure;
mod model;
mod pairing;
mod parallel;
mod policy;
#[cfg(feature = "cli")]
mod process;
mod profile;
mod read;
mod report;
mod stats;

pub use compare::{Comparison, Interval, Outcome, Report, Verdict, compare, compare_against};
pub use error::{Error, ErrorKind};
pub use folder::RunFolder;
pub use model::{Note, Results};
pub use policy::{Format, Options};
pub use read::Reader;

/// The `jmhstat` command, for its `main`. It is no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as __command;
