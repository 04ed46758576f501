//! The `jmhstat` command: flags in, exit codes out. clap's types stop here.

mod args;
mod inputs;
mod output;
mod settings;

use crate::compare::{Outcome, compare_against};
use crate::error::Result;
use crate::policy::Config;
use crate::profile::Survey;
use crate::report::{profiles, results};
use crate::run;
use args::{Cli, Command, Judging, ProfileFormat, ShowFormat};
use clap::{CommandFactory, Parser};
use inputs::Inputs;
use output::Output;
use settings::Settings;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::process::ExitCode;

const GATE_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Runs the command line that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.color.write_global();
    ExitCode::from(execute(cli.command).unwrap_or_else(|error| {
        output::complain(&error);
        BAD_INPUT
    }))
}

// Freeing a large input piece by piece takes a noticeable time, and the process is about to end:
// hence `ManuallyDrop`.
fn execute(command: Command) -> Result<u8> {
    match command {
        Command::Compare { inputs, judging } => judge(&inputs.paths, judging, false),
        Command::Gate { inputs, judging } => judge(&inputs.paths, judging, true),
        Command::Show { inputs, format } => {
            let inputs = ManuallyDrop::new(Inputs::read(&inputs.paths, false)?);
            output::print(|out| match format {
                ShowFormat::Text => results::text(&inputs.all, out),
                ShowFormat::Json => results::json(&inputs.all, out),
                ShowFormat::Csv => results::csv(&inputs.all, out),
            })?;
            Ok(0)
        }
        Command::Profile { inputs, sides, top, format } => {
            let inputs = ManuallyDrop::new(Inputs::read(&inputs.paths, true)?);
            let survey = ManuallyDrop::new(Survey::of(&inputs.all, &inputs.options(&sides.config()))?);
            output::print(|out| match format {
                ProfileFormat::Text => profiles::text(&survey, top, out),
                ProfileFormat::Json => profiles::json(&survey, out),
            })?;
            Ok(0)
        }
        Command::Run { measuring, judging } => {
            let config = Settings::read(judging)?.config(None);
            let (output, earlier) = (Output::new(&config, &[])?, inputs::earlier(&config)?);
            let folder = run::measure(
                &measuring.request(),
                config.clone(),
                &earlier.all,
                &measuring.out,
                measuring.time_limit,
            )?;
            report(&Inputs::of_run(folder, true)?, &earlier, &config, &output, true)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jmhstat", &mut script);
            output::print(|out| out.write_all(&script)).map(|()| 0)
        }
        Command::Man { directory: Some(directory) } => {
            std::fs::create_dir_all(&directory)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory))
                .map_err(crate::Error::io(&directory))?;
            Ok(0)
        }
        Command::Man { directory: None } => {
            output::print(|out| clap_mangen::Man::new(Cli::command()).render(out)).map(|()| 0)
        }
    }
}

fn judge(paths: &[std::path::PathBuf], judging: Judging, is_gate: bool) -> Result<u8> {
    let settings = Settings::read(judging)?;
    let inputs = ManuallyDrop::new(Inputs::read(paths, true)?);
    let config = settings.config(inputs.only_run()?.map(run::Folder::config));
    report(&inputs, &inputs::earlier(&config)?, &config, &Output::new(&config, paths)?, is_gate)
}

fn report(inputs: &Inputs, earlier: &Inputs, config: &Config, output: &Output, is_gate: bool) -> Result<u8> {
    let mut report = ManuallyDrop::new(compare_against(&inputs.all, &earlier.all, &inputs.options(config))?);
    report.is_gate = is_gate;
    output.write(&report)?;
    Ok(match report.outcome() {
        Outcome::Failed if is_gate => GATE_FAILED,
        Outcome::Undecided if is_gate => BAD_INPUT,
        _ => 0,
    })
}
