//! `run`, which measures the variants and then gates on them.

use super::flags::Judging;
use super::inputs::{self, Inputs, labelled};
use super::output::Output;
use super::settings::Settings;
use super::{Exit, compare};
use crate::compare::compare_against;
use crate::error::Result;
use crate::model::StoppingRule;
use crate::process::Stop;
use crate::run::{self, Request};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

const HELP: &str = "\
Examples:
  jmhstat run benchmarks.jar --nmt
  jmhstat run main=old.jar pr=new.jar --time-limit 30m -- Parser -p size=1000
  jmhstat run benchmarks.jar --variant g1= --variant z='-XX:+UseZGC'
  jmhstat run benchmarks.jar --java 17=jdk17/bin/java --java 25=jdk25/bin/java

Ctrl-C reports what there is. The same command resumes, and `jmhstat gate DIR`
repeats the verdicts.";

#[derive(Args)]
#[command(after_help = HELP)]
pub(super) struct Run {
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    judging: Judging,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        let Self { measuring, judging } = self;
        let config = Settings::read(judging)?.config(None);
        let (output, earlier) = (Output::new(&config, &[])?, inputs::earlier(&config)?);
        let stop = Stop::on_signals(measuring.time_limit)?;
        let folder = run::measure(&measuring.request(), config.clone(), &earlier.all, &measuring.out, &stop)?;
        let inputs = Inputs::of_run(folder, true)?;
        compare::publish(&compare_against(&inputs.all, &earlier.all, &inputs.options(&config))?, &output)
    }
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
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(StoppingRule::FEWEST_FORKS as i64..))]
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
