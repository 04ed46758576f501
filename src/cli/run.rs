//! `run`, which measures the variants and then gates on them.

use super::flags::Judging;
use super::git::{FOLDER_OF_RUNS, FromGit};
use super::inputs::{self, Inputs};
use super::output::Output;
use super::progress::ProgressOnStderr;
use super::settings::Settings;
use super::sides::{self, Variations};
use super::{Exit, compare};
use crate::build::BuiltRange;
use crate::compare::compare_against;
use crate::error::{Error, Result};
use crate::folder::{Destination, Shard, Turn};
use crate::jvm::Side;
use crate::measure::{Experiment, Lengths, Request, copies_that_crash, explain};
use crate::model::words::command_line;
use crate::model::{Note, NoteCode, StoppingRule};
use crate::policy::Config;
use crate::process::Stop;
use crate::report::dry_run::DryRun;
use clap::{Args, value_parser};
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_FOLDER: &str = "jmhstat-run";

/// The flags of `run`, each with a value, that a bisection should not repeat.
const NOT_FOR_BISECT: [&str; 9] = [
    "--git",
    "--shard",
    "--variant",
    "--baseline",
    "--out",
    "--report",
    "--format",
    "--time-limit",
    "--against",
];

const HELP: &str = "\
Examples:
  jmhstat run --git main
  jmhstat run --git main --shard 2/8 --out shard-2
  jmhstat run main=old.jar pr=new.jar --time-limit 30m -- Parser -p size=1000
  jmhstat run benchmarks.jar --variant g1= --variant z='-XX:+UseZGC'
  jmhstat run benchmarks.jar --java 17=jdk17/bin/java --java 25=jdk25/bin/java
  jmhstat run benchmarks.jar --nmt --memory --threads 1,2 --java old=jdk17 --java new=jdk25

Ctrl-C reports what there is. The same command resumes, and with a higher
--max-forks it adds forks. `jmhstat gate DIR` repeats the verdicts.";

#[derive(Args)]
#[command(after_help = HELP)]
pub(super) struct RunCommand {
    /// A JMH benchmarks jar, or a class path; of several, the first is the base
    #[arg(value_name = "[LABEL=]JAR", required_unless_present = "git", conflicts_with = "git")]
    jars: Vec<PathBuf>,
    /// Compare Native Memory Tracking's modes: off, summary and detail
    #[arg(long, conflicts_with = "variant")]
    nmt: bool,
    /// A variant with these JVM flags added; repeatable
    #[arg(long, value_name = "NAME='JVM ARGS'", allow_hyphen_values = true)]
    variant: Vec<String>,
    /// Build and select, and then only say what would be measured, why, and for how long
    #[arg(long)]
    dry_run: bool,
    /// Stop as soon as one benchmark fails the gate
    #[arg(long)]
    fail_fast: bool,
    /// Measure only the I-th of N shares of the benchmarks; `jmhstat gate` judges the N folders together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    from_git: FromGit,
    #[command(flatten)]
    judging: Judging,
}

impl RunCommand {
    pub fn execute(self) -> Result<Exit> {
        let Self { jars, nmt, variant, dry_run, fail_fast, shard, measuring, from_git, judging } = self;
        let config = Settings::read(judging)?.config(None);
        let (output, earlier) = (Output::new(&config, &[])?, inputs::earlier(&config)?);
        let stop = Stop::on_signals(measuring.time_limit)?;
        let progress = ProgressOnStderr::default();
        let variations = Variations { nmt, flags: variant, ..measuring.variations() };
        let mut built = from_git.build_sides(
            &config,
            measuring.out.as_deref(),
            variations.only_java(),
            &stop,
            &progress,
        )?;

        let request_for = |built: Option<&BuiltRange<'_>>| -> Result<Request> {
            Ok(Request {
                sides: variations
                    .apply(built.map_or_else(|| sides::of_class_paths(&jars), BuiltRange::sides))?,
                versions: built.map(BuiltRange::versions),
                edited: built.map(BuiltRange::edited).unwrap_or_default(),
                sources: built.map(|built| built.sources.clone()),
                shard,
                fails_fast: fail_fast,
                explains: measuring.explains(built.is_some()),
                ..measuring.request(&config)
            })
        };
        if let Some(built) = &mut built {
            built.settle_benchmarks(copies_that_crash(
                &request_for(Some(built))?,
                &config,
                &stop,
                &progress,
            )?)?;
        }
        let request = request_for(built.as_ref())?;
        let temporary =
            dry_run.then(|| tempfile::Builder::new().prefix("jmhstat-dry-run-").tempdir()).transpose()?;
        let out = temporary.as_ref().map(|folder| folder.path().to_owned()).or(measuring.out);
        let destination = match (out, &built) {
            (Some(out), _) => Destination::Folder(out),
            (None, Some(_)) => Destination::Within(FOLDER_OF_RUNS.into()),
            (None, None) => Destination::Folder(DEFAULT_FOLDER.into()),
        };
        let mut experiment =
            Experiment::open(&request, config.clone(), &earlier.all, &destination, &stop, &progress)?;
        if dry_run {
            return say_what_would_be_measured(&mut experiment, &config, &stop);
        }
        experiment.run_to_verdicts()?;

        let inputs = Inputs::of_run(experiment.folder().clone(), true)?;
        let mut report = compare_against(&inputs.all, &earlier.all, &inputs.options(&config))?;
        if request.explains {
            let regressed = explain::wanted(&mut report.comparisons, |row| row, measuring.explain);
            let changed_files = built.as_ref().map(|built| &built.changed_files[..]);
            explain::explain(&mut experiment, &report.baseline, regressed, changed_files);
        }
        if let Some(built) = built {
            let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
            let range = built.range_to_bisect.filter(|_| differ_only_in_code(&request.sides));
            report.next_command =
                range.map(|range| bisect_command(&range, arguments, &request.sides[0].jvm_flags));
            // Where nothing was measured, the verdict itself says that the classes are the same.
            let is_news =
                |note: &Note| note.kind() != NoteCode::SameClasses || !report.comparisons.is_empty();
            report.notes.extend(Vec::from_iter(built.notes.into_iter().filter(is_news)));
        }
        compare::publish(&report, &output)
    }
}

fn say_what_would_be_measured(experiment: &mut Experiment<'_>, config: &Config, stop: &Stop) -> Result<Exit> {
    experiment.select()?;
    if stop.is_due() {
        return Err(Error::usage("the dry run was stopped before it had probed every benchmark"));
    }
    let plan = DryRun { manifest: &experiment.folder().manifest, outlook: experiment.outlook()? };
    // The files of `--report` are for verdicts.
    Output::new(&Config { report: None, ..config.clone() }, &[])?.write(&plan)?;
    Ok(Exit::Success)
}

/// The flags that say how to measure, which `run` and `bisect` share.
#[derive(Args)]
pub(super) struct Measuring {
    /// The java, or the JDK, to use. Repeat it to compare JDKs, or to run the variants on each [default: that of JAVA_HOME, else of the PATH]
    #[arg(long, value_name = "[LABEL=]PATH")]
    java: Vec<PathBuf>,
    /// Repeat the comparison with each of these numbers of threads [default: each benchmark's own]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=100_000))]
    threads: Vec<u32>,
    /// Also compare each fork's peak resident size, and show the memory that NMT itself uses
    #[arg(long)]
    memory: bool,
    /// Measure every benchmark, and not only those that run the changed code
    #[arg(long)]
    all: bool,
    /// Whether to screen with short forks first
    #[arg(long, default_value = "auto")]
    lengths: Lengths,
    /// How long one variant runs before the next takes over: a time, `iteration` or `fork` [default: 25ms on Linux, else fork]
    #[arg(long, value_name = "TIME|iteration|fork")]
    turn: Option<Turn>,
    /// The most forks a side for one benchmark; raise it to add forks to a finished run [default: 30]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(StoppingRule::FEWEST_FORKS as i64..))]
    max_forks: Option<u16>,
    /// Profile every benchmark that regressed, and name the methods responsible [default: the worst five with --git,
    /// and those of each culprit in bisect]
    #[arg(long, overrides_with = "no_explain")]
    pub explain: bool,
    /// Do not profile the benchmarks that regressed
    #[arg(long)]
    no_explain: bool,
    /// Stop after this long, such as 30m, and report what there is
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,
    /// The folder that keeps the forks [default: jmhstat-run, or with git a folder in jmhstat-git]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Arguments for JMH: patterns, -p, -wi, -i, -prof gc and the like
    #[arg(value_name = "JMH ARGS", last = true)]
    pub jmh_args: Vec<String>,
}

impl Measuring {
    /// Whether regressions are to be profiled, in a command that does so `by_default` or does not.
    pub fn explains(&self, by_default: bool) -> bool {
        self.explain || (by_default && !self.no_explain)
    }

    pub fn variations(&self) -> Variations {
        Variations { javas: self.java.clone(), ..Variations::default() }
    }

    /// A request that has no sides yet.
    pub fn request(&self, config: &Config) -> Request {
        Request {
            threads: self.threads.clone(),
            memory: self.memory,
            measures_all: self.all,
            lengths: self.lengths,
            max_forks: self.max_forks.map(usize::from),
            turn: self.turn,
            jmh_args: self.jmh_args.clone(),
            reports: config
                .report
                .iter()
                .flat_map(|list| &list.0)
                .map(|report| report.value.clone().into())
                .collect(),
            ..Request::default()
        }
    }
}

/// `bisect` runs every commit alike, so it cannot repeat a comparison in which the sides have their own flags or JDKs.
fn differ_only_in_code(sides: &[Side]) -> bool {
    let is_like_the_first = |side: &Side| {
        side.jvm_flags == sides[0].jvm_flags && (side.condition.is_some() || side.java == sides[0].java)
    };
    sides.iter().all(is_like_the_first)
}

/// The command that would find the commit behind a regression in `range`. It repeats the user's
/// `arguments` to `run`, so that it looks for the same regression. `flags` are those that `--variant` gave both sides.
fn bisect_command(range: &str, arguments: impl IntoIterator<Item = String>, flags: &[String]) -> String {
    let mut words = ["jmhstat", "bisect", range].map(str::to_owned).to_vec();
    let mut arguments = arguments.into_iter().skip_while(|argument| argument != "run").skip(1);
    while let Some(argument) = arguments.next() {
        match argument.split_once('=') {
            Some((flag, _)) if NOT_FOR_BISECT.contains(&flag) => {}
            None if NOT_FOR_BISECT.contains(&argument.as_str()) => drop(arguments.next()),
            None if argument == "--fail-fast" => {}
            None if argument == "--" => words.extend([argument].into_iter().chain(arguments.by_ref())),
            _ => words.push(argument),
        }
    }
    if !flags.is_empty() && !words.iter().any(|word| word == "--") {
        words.push("--".to_owned());
    }
    words.extend(flags.iter().map(|flag| format!("-jvmArgsAppend={}", quoted_flag(flag))));
    command_line(&words)
}

/// A JVM flag as `-jvmArgsAppend` takes it, which is split at its spaces.
fn quoted_flag(flag: &str) -> String {
    flag.chars().flat_map(|c| matches!(c, ' ' | '"' | '\'').then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_next_command_keeps_what_is_measured_and_drops_where_it_is_written() {
        let line = "jmhstat run --git main --metric gc.count --out=o --fail-fast --shard 1/2 --report r.md -- 'a b' -prof gc";
        let next = super::bisect_command("main..HEAD", shlex::split(line).unwrap(), &[]);
        assert_eq!(next, "jmhstat bisect main..HEAD --metric gc.count -- 'a b' -prof gc");

        let line = "jmhstat run --git main --variant main=-Xmx1g --variant=working-tree=-Xmx1g";
        let next = super::bisect_command("main..HEAD", shlex::split(line).unwrap(), &["-Xmx1g".to_owned()]);
        assert_eq!(
            shlex::split(&next).unwrap(),
            ["jmhstat", "bisect", "main..HEAD", "--", "-jvmArgsAppend=-Xmx1g"]
        );
    }
}
