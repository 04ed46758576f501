//! The flags that say which commits to build and how, which `run` and `bisect` share.

use crate::build::{Builder, BuiltRange, Recipe};
use crate::error::{Error, Result};
use crate::git::{Range, Repository};
use crate::policy::{Config, Written};
use crate::process::{Reporter, Stop};
use clap::Args;
use std::path::{Path, PathBuf};

/// The folder that holds the run folders of commits, unless the user chooses another.
pub(super) const FOLDER_OF_RUNS: &str = "jmhstat-git";

const HEADING: &str = "Building from git";

#[derive(Args, Default, PartialEq)]
pub(super) struct Building {
    /// Measure only this module's benchmarks; repeatable [default: every module, or the one that you are in]
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    module: Vec<String>,
    /// Let each side run its own version of the benchmarks [default: both run the later one]
    #[arg(long, help_heading = HEADING)]
    own_benchmarks: bool,
    /// The shell command that builds the benchmarks of one commit [default: found for Maven, Gradle and sbt]
    #[arg(long, value_name = "COMMAND", help_heading = HEADING)]
    build: Option<String>,
    /// Where that command leaves the jar, such as 'bench/target/*.jar' [default: the one benchmarks jar it makes]
    #[arg(long, value_name = "GLOB", help_heading = HEADING)]
    jar: Option<String>,
    /// The file into which that command writes the class path, where it makes no such jar
    #[arg(long, value_name = "FILE", help_heading = HEADING, conflicts_with = "jar")]
    class_path: Option<String>,
}

impl Building {
    /// A builder for the repository around the working directory. The flags override `config`. `java` is
    /// the one that will run every side, if the user chose one.
    pub fn builder<'a>(
        &self,
        config: &Config,
        java: Option<PathBuf>,
        stop: &'a Stop,
        reporter: &'a dyn Reporter,
    ) -> Result<Builder<'a>> {
        let modules_of_config =
            config.module.iter().flat_map(|list| &list.0).map(|module| module.value.clone());
        let recipe = Recipe {
            command: flag_or_key(&self.build, &config.build),
            jar: flag_or_key(&self.jar, &config.jar).filter(|_| self.class_path.is_none()),
            class_path: flag_or_key(&self.class_path, &config.class_path).filter(|_| self.jar.is_none()),
            modules: if self.module.is_empty() { modules_of_config.collect() } else { self.module.clone() },
            own_benchmarks: self.own_benchmarks
                || config.own_benchmarks.as_ref().is_some_and(|key| key.value),
            java,
        };
        Builder::new(Repository::around(Path::new("."))?, recipe, stop, reporter)
    }
}

fn flag_or_key(flag: &Option<String>, key: &Option<Written<String>>) -> Option<String> {
    flag.clone().or_else(|| Some(key.as_ref()?.value.clone()))
}

/// The flags with which `run` builds its two sides.
#[derive(Args)]
pub(super) struct FromGit {
    /// Build and compare two commits; BASE alone compares the working tree with where it branched off BASE
    #[arg(long, value_name = "BASE[..NEW]", help_heading = HEADING)]
    git: Option<Range>,
    #[command(flatten)]
    building: Building,
}

impl FromGit {
    /// Builds both sides, or returns `None` without `--git`. `out` is the run folder, if the user named one.
    pub fn build_sides<'a>(
        &self,
        config: &Config,
        out: Option<&Path>,
        java: Option<PathBuf>,
        stop: &'a Stop,
        reporter: &'a dyn Reporter,
    ) -> Result<Option<BuiltRange<'a>>> {
        let Some(range) = &self.git else {
            if self.building != Building::default() {
                return Err(Error::usage(
                    "--build, --jar, --class-path, --module and --own-benchmarks say how to build a commit, so each needs --git",
                ));
            }
            return Ok(None);
        };
        let reports =
            config.report.iter().flat_map(|list| &list.0).map(|report| PathBuf::from(&report.value));
        let outputs: Vec<PathBuf> = reports.chain(out.map(Path::to_owned)).collect();
        BuiltRange::build(self.building.builder(config, java, stop, reporter)?, range, &outputs).map(Some)
    }
}
