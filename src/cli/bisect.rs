//! `bisect`, which finds the commits that made benchmarks slower.

use super::Exit;
use super::flags::Judging;
use super::git::{Building, FOLDER_OF_RUNS};
use super::output::Output;
use super::progress::ProgressOnStderr;
use super::run::Measuring;
use super::settings::Settings;
use crate::bisect::{self, Conclusion, Setup, Workbench};
use crate::error::{Error, Result};
use crate::git::Range;
use crate::policy::Config;
use crate::process::Stop;
use crate::report::bisect::FORMATS;
use clap::Args;

const HELP: &str = "\
Examples:
  jmhstat bisect v2.3..main
  jmhstat bisect main..HEAD -- Parser -p size=1000
  jmhstat bisect v2.3..main --metric gc.alloc.rate.norm -- -prof gc

Ctrl-C reports the commits that are left, and the same command resumes.
The report can be text, markdown, html or json.

Exit codes: 0 no benchmark regressed, 1 one did, 2 there is no verdict.";

#[derive(Args)]
#[command(after_help = HELP)]
#[command(mut_arg("against", |flag| flag.hide(true)), mut_arg("baseline", |flag| flag.hide(true)))]
pub(super) struct Bisect {
    /// A commit at which the benchmarks were fast, and a later one at which they are slow [default for BAD: HEAD]
    #[arg(value_name = "GOOD..BAD")]
    range: Range,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    building: Building,
    #[command(flatten)]
    judging: Judging,
}

impl Bisect {
    pub fn execute(self) -> Result<Exit> {
        let Self { range, measuring, building, judging } = self;
        let config = config_of(judging)?;
        let output = Output::new(&config, &[])?.only(&FORMATS)?;
        let stop = Stop::on_signals(measuring.time_limit)?;
        let progress = ProgressOnStderr::default();
        let variations = measuring.variations();
        let builder = building.builder(&config, variations.only_java(), &stop, &progress)?;
        let setup = Setup {
            request: measuring.request(&config),
            vary: Box::new(move |builds| variations.apply(builds)),
            explains: measuring.explains(true),
            explains_all: measuring.explain,
            out: measuring.out.unwrap_or_else(|| FOLDER_OF_RUNS.into()),
            config,
        };
        let bisection = bisect::bisect(&range, &mut Workbench::new(builder, setup, &stop, &progress))?;
        output.write(&bisection)?;
        Ok(match bisection.conclusion {
            Conclusion::Found => Exit::Failed,
            Conclusion::NoRegression => Exit::Success,
            Conclusion::NoVerdict => Exit::NoVerdict,
        })
    }
}

/// The flags over `jmhstat.toml`, without the keys that are meant for the gate. Above all, a bisection
/// must not overwrite the gate's reports.
fn config_of(judging: Judging) -> Result<Config> {
    if !judging.against.is_empty() || judging.sides.baseline.is_some() {
        return Err(Error::usage(
            "`bisect` compares with the good end, so --against and --baseline do not apply",
        ));
    }
    let (has_format, has_reports) =
        (judging.reporting.format.is_some(), !judging.reporting.report.is_empty());
    let config = Settings::read(judging)?.config(None);
    Ok(Config {
        format: config.format.filter(|_| has_format),
        report: config.report.filter(|_| has_reports),
        against: None,
        baseline: None,
        ..config
    })
}
