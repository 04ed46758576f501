//! What the user asks for: which sides to compare, how to test, and what fails.
//!
//! Flags and `jmhstat.toml` both become a [`Config`], in which anything may be unset. Configs are
//! laid over one another, and the result becomes the validated [`Options`].

mod config;
mod format;
mod options;
mod rule;
mod terms;
mod values;

pub(crate) use config::{Config, List, Written};
pub use format::Format;
pub use options::Options;
pub(crate) use rule::{Limit, Rule, Rules, Terms};
pub(crate) use terms::{RowKey, Rulebook, gated_direction};
pub(crate) use values::{Budget, By, Correction, FailOn, Level, Pattern, Percent, TestKind};
