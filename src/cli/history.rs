//! `history`, which says what changed and when in many runs, and can gate on the latest of them.

use super::Exit;
use super::flags::{Judging, Limits, Reporting, Selection, Sides};
use super::output::Output;
use super::settings::Settings;
use crate::compare::Outcome;
use crate::error::Result;
use crate::history;
use crate::policy::Written;
use clap::Args;
use std::path::PathBuf;

const HELP: &str = "\
With --gate, one bad run is only suspect and two in a row fail, as does a benchmark that has
just crashed or vanished. It exits 2 where it cannot know, as it does until it has 12 runs.

Examples:
  jmhstat history results/
  jmhstat history results/ --gate --report trend.html
  jmhstat history dev/bench/data.js --include Parser";

#[derive(Args)]
#[command(after_help = HELP)]
pub(super) struct History {
    /// A directory in which each file or subdirectory is one run, one run's file, or github-action-benchmark's data.js
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Exit 1 where the latest runs regressed
    #[arg(long, help_heading = "What fails")]
    gate: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten, next_help_heading = "What is watched")]
    selection: Selection,
    /// A secondary metric to watch beside the score, such as gc.alloc.rate.norm; repeatable
    #[arg(long, value_name = "NAME")]
    metric: Vec<Written<String>>,
    /// Only this suite of a data.js; repeatable
    #[arg(long, value_name = "NAME")]
    suite: Vec<String>,
    #[command(flatten)]
    reporting: Reporting,
}

impl History {
    pub fn execute(self) -> Result<Exit> {
        let sides = Sides { selection: self.selection, ..Sides::default() };
        let flags = Judging {
            sides,
            metric: self.metric,
            limits: self.limits,
            reporting: self.reporting,
            ..Judging::default()
        };
        let config = Settings::read(flags)?.config(None);
        let output = Output::new(&config, &self.inputs)?;
        let options = config.options();
        let history = history::read(&self.inputs, &options.metrics, &self.suite)?;
        let findings = history::analyse(history, &options, self.gate)?;
        output.write(&findings)?;
        Ok(match findings.gate.outcome {
            Outcome::Failed if self.gate => Exit::Failed,
            Outcome::Undecided if self.gate => Exit::NoVerdict,
            _ => Exit::Success,
        })
    }
}
