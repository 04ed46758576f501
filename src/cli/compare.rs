//! `compare` and `gate`, which judge results that the user already has. They print the same report,
//! and only `gate` turns its outcome into an exit code.

use super::Exit;
use super::flags::{InputPaths, Judging};
use super::inputs::{self, Inputs};
use super::output::Output;
use super::settings::Settings;
use crate::compare::{Outcome, Report, compare_against};
use crate::error::Result;
use clap::Args;
use std::mem::ManuallyDrop;

pub(super) const HELP: &str = "\
Verdicts:
  regressed     significantly worse, and by more than the threshold or budget
  suspect       worse, but significant only by a weaker test: run more forks
  inconclusive  an overhead above the limit cannot be ruled out
  cleared       a run stopped measuring it, since it looks fine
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

#[derive(Args)]
pub(super) struct Compare {
    #[command(flatten)]
    inputs: InputPaths,
    #[command(flatten)]
    judging: Judging,
}

impl Compare {
    pub fn execute(self, is_gate: bool) -> Result<Exit> {
        let settings = Settings::read(self.judging)?;
        // Freeing a large input piece by piece takes a noticeable time, and the process is about to end.
        let inputs = ManuallyDrop::new(Inputs::read(&self.inputs.paths, true)?);
        let config = settings.config(inputs.only_run()?.map(|run| run.manifest.options.clone()));
        let earlier = inputs::earlier(&config)?;
        let output = Output::new(&config, &self.inputs.paths)?;
        let mut report =
            ManuallyDrop::new(compare_against(&inputs.all, &earlier.all, &inputs.options(&config))?);
        report.is_gate = is_gate;
        publish(&report, &output)
    }
}

/// Writes the report wherever it was asked for, and gives the exit code that its outcome calls for.
pub(super) fn publish(report: &Report, output: &Output) -> Result<Exit> {
    output.write(report)?;
    Ok(match report.outcome() {
        Outcome::Failed if report.is_gate => Exit::Failed,
        Outcome::Undecided if report.is_gate => Exit::NoVerdict,
        _ => Exit::Success,
    })
}
