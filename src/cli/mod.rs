//! The `jmhstat` command: it turns flags into calls of the library, and outcomes into exit codes.
//!
//! Each subcommand has a file of its own, with its flags, its help and an `execute` method. They
//! share the [flags] that select and judge, the reading of [inputs], and the [output] of reports.
//! clap's types go no further than this module.

mod bisect;
mod compare;
mod flags;
mod git;
mod history;
mod inputs;
mod manual;
mod output;
mod profile;
mod progress;
mod record;
mod run;
mod settings;
mod show;
mod sides;

use crate::error::Result;
use clap::{Parser, Subcommand, ValueEnum};
use std::process::ExitCode;

/// How a command ends. Scripts depend on these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Success = 0,
    /// The gate failed, or a regression was found.
    Failed = 1,
    /// The usage or the input was bad, or nothing could be decided.
    NoVerdict = 2,
}

const ABOUT: &str = "\
Tells whether a change made your JMH benchmarks slower. In a Maven, Gradle or sbt project:

  jmhstat run --git main     Did my change slow anything down, and in which method?
  jmhstat bisect main..HEAD  Which commit did it?";

const EXAMPLES: &str = "\
Examples:
  jmhstat run old.jar new.jar           Is the second jar slower than the first?
  jmhstat gate before.json after.json   Is the difference between these results real?
  jmhstat history results/              What changed in these nightly results, and when?
  jmhstat profile before.log after.log  Where did the time go?
  jmhstat run benchmarks.jar --nmt      What does Native Memory Tracking cost?

Exit codes: 0 success, 1 the gate failed, 2 no verdict, or bad usage or input.";

#[derive(Parser)]
#[command(name = "jmhstat", version, about = ABOUT, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: Colour,
    /// The most columns that a line of text may take [default: the terminal's width, else COLUMNS, else 120]
    #[arg(long, global = true, value_name = "N", value_parser = output::width_parser(), help_heading = "Output")]
    width: Option<u16>,
    /// Log each program that is started, with its directory and how long it ran
    #[arg(long, global = true, help_heading = "Output")]
    verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Colour {
    Auto,
    Always,
    Never,
}

impl Colour {
    fn write_global(self) {
        use anstream::ColorChoice::{Always, Auto, Never};
        let choice = match self {
            Self::Auto => Auto,
            Self::Always => Always,
            Self::Never => Never,
        };
        choice.write_global();
    }
}

#[derive(Subcommand)]
enum Command {
    /// Measure a change against its base (--git main), or any variants, and exit 1 if something got slower
    Run(run::RunCommand),
    /// Find the commits that made benchmarks slower
    Bisect(bisect::Bisect),

    /// Report which differences are significant; exits 0 whatever it finds
    #[command(after_help = compare::HELP.replace("jmhstat gate", "jmhstat compare"))]
    Compare(compare::Compare),
    /// The same report with a verdict for CI: exits 1 if it fails, 2 if it has no verdict
    #[command(after_help = compare::HELP)]
    Gate(compare::Compare),

    /// Say what changed and when in nightly results; with --gate, exit 1 if the latest runs regressed
    History(history::History),
    /// Add a run's results to a history's directory
    Record(record::Record),

    /// Show what was read from the inputs
    Show(show::Show),
    /// Show where the time goes and, with two sides, where it moved
    Profile(profile::Profile),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

impl Command {
    fn execute(self) -> Result<Exit> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Bisect(command) => command.execute(),

            Self::Compare(command) => command.execute(false),
            Self::Gate(command) => command.execute(true),

            Self::History(command) => command.execute(),
            Self::Record(command) => command.execute(),

            Self::Show(command) => command.execute(),
            Self::Profile(command) => command.execute(),
            Self::Completions(command) => command.execute(),
            Self::Man(command) => command.execute(),
        }
    }
}

/// Runs the command line that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| output::exit_with_usage(&error));
    cli.color.write_global();
    output::set_width(cli.width);
    if cli.verbose {
        progress::be_verbose();
    }
    let exit = cli.command.execute().unwrap_or_else(|error| {
        output::complain(&error);
        Exit::NoVerdict
    });
    ExitCode::from(exit as u8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
