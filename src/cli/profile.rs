//! `profile`, which lists each benchmark's hot spots and, with two sides, where the time moved.

use super::flags::{InputPaths, Sides};
use super::inputs::Inputs;
use super::{Exit, output};
use crate::compare::{Report, Verdict, compare};
use crate::error::Result;
use crate::model::SCORE;
use crate::profile::{Regressions, Survey};
use crate::report::profiles;
use clap::{Args, ValueEnum};
use std::mem::ManuallyDrop;

const HELP: &str = "\
Examples:
  jmhstat profile run.log                  A log of -prof jfr, async, stack or perfasm
  jmhstat profile before.log after.log --include process
  jmhstat profile before.jfr after.jfr     Flight recordings or collapsed stacks, without scores
  jmhstat profile jmhstat-run              What --explain recorded";

#[derive(Args)]
#[command(after_help = HELP)]
pub(super) struct Profile {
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
}

#[derive(Clone, Copy, ValueEnum)]
enum ProfileFormat {
    Text,
    Json,
}

impl Profile {
    pub fn execute(self) -> Result<Exit> {
        // Freeing a large input piece by piece takes a noticeable time, and the process is about to end.
        let inputs = ManuallyDrop::new(Inputs::read(&self.inputs.paths, true)?);
        let options = inputs.options(&self.sides.config());
        // A run folder has verdicts, and knowing them gives the same causes here as in `gate`.
        let report = inputs.only_run().ok().flatten().and_then(|_| compare(&inputs.all, &options).ok());
        let regressions = report.as_ref().map(regressions).unwrap_or_default();
        let survey = ManuallyDrop::new(Survey::of(&inputs.all, &options, &regressions)?);
        match self.format {
            ProfileFormat::Text => {
                output::print(|out| profiles::text(&survey, self.top, output::layout(), out))
            }
            ProfileFormat::Json => output::print_json(|out| profiles::json(&survey, out)),
        }?;
        Ok(Exit::Success)
    }
}

fn regressions(report: &Report) -> Regressions<'_> {
    let rows = report
        .comparisons()
        .iter()
        .filter(|row| row.verdict() == Verdict::Regressed && row.metric() == SCORE);
    rows.filter_map(|row| Some(((&row.subject.id, row.condition(), row.variant()), row.overhead()?.estimate)))
        .collect()
}
