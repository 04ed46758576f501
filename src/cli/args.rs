//! The command line, and its help.

use super::inputs::labelled;
use crate::policy::{
    Budget, By, Correction, FailOn, Format, Level, Pattern, Percent, Sequential, TestKind, Written,
};
use crate::run::Request;
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  jmhstat compare before.json after.json   What changed, and is it real?
  jmhstat gate before.json after.json      The same, and exit 1 on a regression
  jmhstat gate nmt.log --budget detail=50% One log with several NMT modes
  jmhstat run benchmarks.jar --nmt         Measure NMT's overhead, interleaved
  jmhstat profile before.log after.log     Where did the time go?

Exit codes: 0 success, 1 the gate failed, 2 bad usage or input.";

const JUDGING: &str = "\
Verdicts:
  regressed     significantly worse, and by more than the threshold or budget
  suspect       worse, but significant only by a weaker test: run more forks
  inconclusive  an overhead above the limit cannot be ruled out
  ok, improved  the whole interval is within the limit; significantly better
  untested      a side has no usable error
  failed        the benchmark threw, died or was cut off
  missing, added  only one side has it

Examples:
  jmhstat gate main.json pr.json --report report.html --report junit.xml
  jmhstat gate main.json pr.json --metric gc.alloc.rate.norm
  jmhstat gate base=a1.json base=a2.json new=b1.json new=b2.json
  jmhstat compare results.log --by param:impl --baseline jdk
  jmhstat compare - < before-and-after.txt";

const RUNNING: &str = "\
Examples:
  jmhstat run benchmarks.jar --nmt
  jmhstat run main=old.jar pr=new.jar --time-limit 30m -- Parser -p size=1000
  jmhstat run benchmarks.jar --variant g1= --variant z='-XX:+UseZGC'
  jmhstat run benchmarks.jar --java 17=jdk17/bin/java --java 25=jdk25/bin/java

Ctrl-C reports what there is. The same command resumes, and `jmhstat gate DIR`
repeats the verdicts.";

/// Tells whether a difference between JMH results is real.
///
/// Reads JMH's logs, tables, JSON and CSV, tests each difference with the noise between JVMs
/// allowed for, and gives the overhead with its interval.
#[derive(Parser)]
#[command(name = "jmhstat", version, after_help = EXAMPLES, max_term_width = 110)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: Colour,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Colour {
    Auto,
    Always,
    Never,
}

impl Colour {
    pub fn write_global(self) {
        use anstream::ColorChoice::{Always, Auto, Never};
        [Auto, Always, Never][self as usize].write_global();
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Report which differences are significant; exits 0 whatever it finds
    #[command(after_help = JUDGING.replace("jmhstat gate", "jmhstat compare"))]
    Compare {
        #[command(flatten)]
        inputs: InputPaths,
        #[command(flatten)]
        judging: Judging,
    },
    /// The same report with a verdict for CI: exits 1 if it fails, 2 if it could test nothing
    #[command(after_help = JUDGING)]
    Gate {
        #[command(flatten)]
        inputs: InputPaths,
        #[command(flatten)]
        judging: Judging,
    },
    /// Show what was read from the inputs
    #[command(after_help = "Example:\n  jmhstat show results.log --format csv > results.csv")]
    Show {
        #[command(flatten)]
        inputs: InputPaths,
        /// What to print
        #[arg(long, default_value = "text", help_heading = "Output")]
        format: ShowFormat,
    },
    /// Show perfasm's hot spots and, with two sides, where the time moved
    #[command(
        after_help = "Examples:\n  jmhstat profile perfasm.log\n  jmhstat profile before.log after.log --include process"
    )]
    Profile {
        #[command(flatten)]
        inputs: InputPaths,
        #[command(flatten)]
        sides: Sides,
        /// How many methods the text lists
        #[arg(long, value_name = "N", default_value_t = 8, help_heading = "Output")]
        top: usize,
        /// What to print
        #[arg(long, default_value = "text", help_heading = "Output")]
        format: ProfileFormat,
    },
    /// Measure the variants interleaved, until each verdict is settled, and gate on them
    #[command(after_help = RUNNING)]
    Run {
        #[command(flatten)]
        measuring: Measuring,
        #[command(flatten)]
        judging: Judging,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man {
        /// Write a page for each command into this directory instead
        directory: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ShowFormat {
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ProfileFormat {
    Text,
    Json,
}

#[derive(Args)]
pub(super) struct InputPaths {
    /// A file, a directory, `-` for stdin, or LABEL=PATH; a repeated label merges its paths
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "What is compared")]
pub(super) struct Sides {
    /// What tells variants apart: file, nmt, class, method, table, jdk, threads or param:NAME [default: from the inputs]
    #[arg(long, value_name = "WHAT")]
    pub by: Option<Written<By>>,
    /// The variant that the others are compared with [default: off for NMT, else the first]
    #[arg(long, value_name = "NAME")]
    pub baseline: Option<Written<String>>,
    /// Only benchmarks whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    pub include: Vec<Written<Pattern>>,
    /// No benchmarks whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    pub exclude: Vec<Written<Pattern>>,
}

#[derive(Args)]
pub(super) struct Judging {
    #[command(flatten)]
    pub sides: Sides,
    /// A secondary metric to compare beside the score, such as gc.alloc.rate.norm; repeatable
    #[arg(long, value_name = "NAME")]
    pub metric: Vec<Written<String>>,
    /// Ask whether each overhead grew since this earlier input with the same variants; repeatable
    #[arg(long, value_name = "OLD")]
    pub against: Vec<Written<String>>,

    /// The overhead up to which even a significant change passes [default: 5%]
    #[arg(long, value_name = "PERCENT", help_heading = "What fails")]
    pub threshold: Option<Written<Percent>>,
    /// An expected overhead: fail only where significantly above it; repeatable
    #[arg(long, value_name = "[VARIANT=]PERCENT", help_heading = "What fails")]
    pub budget: Vec<Written<Budget>>,
    /// What fails besides regressed: missing, failed, suspect, inconclusive, untested, or none [default: missing,failed]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "What fails")]
    pub fail_on: Vec<Written<FailOn>>,
    /// Options and rules from this file; flags override it [default: jmhstat.toml, if there is one]
    #[arg(long, value_name = "FILE", help_heading = "What fails")]
    pub config: Option<PathBuf>,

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

    /// What to print: text, markdown, json, csv, html, junit or github [default: text]
    #[arg(long, help_heading = "Output")]
    pub format: Option<Written<Format>>,
    /// Also write a report: .txt, .md, .json, .csv, .html, or .xml for JUnit; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Vec<Written<String>>,
}

#[derive(Args)]
pub(super) struct Measuring {
    /// A JMH benchmarks jar; of several, the first is the base
    #[arg(value_name = "[LABEL=]JAR", required = true)]
    jars: Vec<PathBuf>,
    /// Compare Native Memory Tracking's modes: off, summary and detail
    #[arg(long, conflicts_with = "variant")]
    nmt: bool,
    /// A variant with these JVM flags added; repeatable
    #[arg(long, value_name = "NAME='JVM ARGS'", allow_hyphen_values = true)]
    variant: Vec<String>,
    /// The java, or the JDK, to use; repeat it to compare JDKs [default: the java on the path]
    #[arg(long, value_name = "[LABEL=]PATH")]
    java: Vec<PathBuf>,
    /// The most forks a side for one benchmark
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(Sequential::FIRST_LOOK as i64..))]
    max_forks: u16,
    /// Stop after this long, such as 30m, and report what there is
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,
    /// The folder that keeps the forks
    #[arg(long, value_name = "DIR", default_value = "jmhstat-run")]
    pub out: PathBuf,
    /// Arguments for JMH: patterns, -p, -wi, -i, -prof gc and the like
    #[arg(value_name = "JMH ARGS", last = true)]
    jmh_args: Vec<String>,
}

impl Measuring {
    pub fn request(&self) -> Request {
        let [jars, javas] =
            [&self.jars, &self.java].map(|paths| paths.iter().map(|path| labelled(path)).collect());
        Request {
            jars,
            javas,
            nmt: self.nmt,
            flags: self.variant.clone(),
            max_forks: self.max_forks.into(),
            jmh_args: self.jmh_args.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
