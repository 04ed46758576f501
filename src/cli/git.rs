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

#[derive(Args)]
pub(super) struct Building {
    /// The shell command that builds the benchmarks jar of one commit [default: found for Maven and Gradle]
    #[arg(long, value_name = "COMMAND", help_heading = HEADING)]
    build: Option<String>,
    /// Where the build leaves the jar, such as 'bench/target/*.jar' [default: the one benchmarks jar it makes]
    #[arg(long, value_name = "GLOB", help_heading = HEADING)]
    jar: Option<String>,
}

impl Building {
    /// A builder for the repository around the working directory. The flags override `config`.
    pub fn builder<'a>(
        &self,
        config: &Config,
        stop: &'a Stop,
        reporter: &'a dyn Reporter,
    ) -> Result<Builder<'a>> {
        let recipe = Recipe {
            command: flag_or_key(&self.build, &config.build),
            jar: flag_or_key(&self.jar, &config.jar),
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
    pub fn build_sides(
        &self,
        config: &Config,
        out: Option<&Path>,
        stop: &Stop,
        reporter: &dyn Reporter,
    ) -> Result<Option<BuiltRange>> {
        let Some(range) = &self.git else {
            if self.building.build.is_some() || self.building.jar.is_some() {
                return Err(Error::usage("--build and --jar say how to build a commit, so each needs --git"));
            }
            return Ok(None);
        };
        let reports =
            config.report.iter().flat_map(|list| &list.0).map(|report| PathBuf::from(&report.value));
        let outputs: Vec<PathBuf> = reports.chain(out.map(Path::to_owned)).collect();
        BuiltRange::build(&self.building.builder(config, stop, reporter)?, range, &outputs).map(Some)
    }
}
