//! The groups of flags that several commands share.
//!
//! Each flag is parsed by the same code as its key in `jmhstat.toml`, and stays unset unless the user
//! gave it. The defaults are filled in later, once [settings](super::settings) has laid the flags over
//! the file.

use crate::policy::{Budget, By, Correction, FailOn, Format, Level, Pattern, Percent, TestKind, Written};
use clap::Args;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct InputPaths {
    /// A file, a directory, `-` for stdin, or LABEL=PATH; a repeated label merges its paths
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "What is compared")]
pub(super) struct Sides {
    /// What tells variants apart: file, nmt, class, method, table, jdk, threads or param:NAME [default: from the inputs]
    #[arg(long, value_name = "WHAT")]
    pub by: Option<Written<By>>,
    /// The variant that the others are compared with [default: off for NMT, else the first]
    #[arg(long, value_name = "NAME")]
    pub baseline: Option<Written<String>>,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args, Default)]
pub(super) struct Judging {
    #[command(flatten)]
    pub sides: Sides,
    /// A secondary metric to compare beside the score, such as gc.alloc.rate.norm; repeatable
    #[arg(long, value_name = "NAME")]
    pub metric: Vec<Written<String>>,
    /// Ask whether each overhead grew since this earlier input with the same variants; repeatable
    #[arg(long, value_name = "OLD")]
    pub against: Vec<Written<String>>,

    #[command(flatten)]
    pub limits: Limits,

    /// The significance level [default: 0.05]
    #[arg(long, help_heading = "Statistics")]
    pub alpha: Option<Written<Level>>,
    /// How to allow for the number of rows: holm, bh or none [default: holm]
    #[arg(long, value_name = "METHOD", help_heading = "Statistics")]
    pub correction: Option<Written<Correction>>,
    /// The test that decides: welch, on forks, or pooled, on JMH's errors, which raises more false alarms [default: welch]
    #[arg(long, help_heading = "Statistics")]
    pub test: Option<Written<TestKind>>,
    /// The noise between JVMs to assume with fewer than five forks [default: 6%]
    #[arg(long, value_name = "PERCENT", help_heading = "Statistics")]
    pub fork_noise: Option<Written<Percent>>,
    /// How many forks are behind a table [default: Cnt / 5]
    #[arg(long, value_name = "N", help_heading = "Statistics")]
    pub forks: Option<Written<NonZeroU32>>,
    /// The Cnt that a pasted table lacks
    #[arg(long, value_name = "N", help_heading = "Statistics")]
    pub count: Option<Written<NonZeroU64>>,

    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args, Default)]
pub(super) struct Selection {
    /// Only benchmarks whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    pub include: Vec<Written<Pattern>>,
    /// No benchmarks whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    pub exclude: Vec<Written<Pattern>>,
}

#[derive(Args, Default)]
pub(super) struct Limits {
    /// The overhead up to which even a significant change passes [default: 5%]
    #[arg(long, value_name = "PERCENT", help_heading = "What fails")]
    pub threshold: Option<Written<Percent>>,
    /// An expected overhead: fail only where significantly above it; repeatable
    #[arg(long, value_name = "[VARIANT=]PERCENT", help_heading = "What fails")]
    pub budget: Vec<Written<Budget>>,
    /// What fails besides regressed: missing, failed, suspect, inconclusive, untested, growth, or none [default: missing,failed]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "What fails")]
    pub fail_on: Vec<Written<FailOn>>,
    /// Options and rules from this file; flags override it [default: jmhstat.toml, if there is one]
    #[arg(long, value_name = "FILE", help_heading = "What fails")]
    pub config: Option<PathBuf>,
}

#[derive(Args, Default)]
pub(super) struct Reporting {
    /// What to print: text, markdown, json, csv, html, junit or github [default: text]
    #[arg(long, help_heading = "Output")]
    pub format: Option<Written<Format>>,
    /// Also write a report: .txt, .md, .json, .csv, .html, or .xml for JUnit; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Vec<Written<String>>,
}
