//! `show`, which prints what was read from the inputs and judges nothing.

use super::flags::InputPaths;
use super::inputs::Inputs;
use super::{Exit, output};
use crate::error::Result;
use crate::report::results;
use clap::{Args, ValueEnum};
use std::mem::ManuallyDrop;

#[derive(Args)]
#[command(after_help = "Example:\n  jmhstat show results.log --format csv > results.csv")]
pub(super) struct Show {
    #[command(flatten)]
    inputs: InputPaths,
    /// What to print
    #[arg(long, default_value = "text", help_heading = "Output")]
    format: ShowFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ShowFormat {
    Text,
    Json,
    Csv,
}

impl Show {
    pub fn execute(self) -> Result<Exit> {
        // Freeing a large input piece by piece takes a noticeable time, and the process is about to end.
        let inputs = ManuallyDrop::new(Inputs::read(&self.inputs.paths, false)?);
        match self.format {
            ShowFormat::Text => output::print(|out| results::text(&inputs.all, output::layout(), out)),
            ShowFormat::Json => output::print_json(|out| results::json(&inputs.all, out)),
            ShowFormat::Csv => output::print(|out| results::csv(&inputs.all, out)),
        }?;
        Ok(Exit::Success)
    }
}
