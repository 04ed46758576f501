//! Lays the flags over `jmhstat.toml`, and over the options that a run was measured with.

use super::flags::{Judging, Sides};
use super::inputs::labelled;
use crate::error::{Error, Result};
use crate::policy::{Config, List, Written};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const DEFAULT_FILE: &str = "jmhstat.toml";

/// No file of options comes near this.
const LARGEST_FILE: u64 = 16 << 20;

pub(super) struct Settings {
    /// The flags, and a file that `--config` names.
    explicit: Config,
    /// A file that merely lies in the working directory.
    found: Config,
}

fn list<T>(items: Vec<Written<T>>) -> Option<List<T>> {
    (!items.is_empty()).then_some(List(items))
}

impl Sides {
    pub fn config(self) -> Config {
        Config {
            by: self.by,
            baseline: self.baseline,
            include: list(self.selection.include),
            exclude: list(self.selection.exclude),
            ..Config::default()
        }
    }
}

impl Settings {
    pub fn read(flags: Judging) -> Result<Self> {
        let Judging { alpha, correction, test, fork_noise, forks, count, limits, reporting, .. } = flags;
        let given = Config {
            alpha,
            threshold: limits.threshold,
            correction,
            test,
            fork_noise,
            forks,
            count,
            format: reporting.format,
            budget: list(limits.budget),
            metric: list(flags.metric),
            fail_on: list(limits.fail_on),
            against: list(flags.against),
            report: list(reporting.report),
            ..flags.sides.config()
        };
        let default = Path::new(DEFAULT_FILE);
        Ok(match limits.config {
            Some(path) => Self { explicit: given.over(file(&path)?), found: Config::default() },
            None => Self {
                explicit: given,
                // A link that leads nowhere is an error, since the rules that it stands for would be lost.
                found: if default.symlink_metadata().is_ok() { file(default)? } else { Config::default() },
            },
        })
    }

    /// A run's own options replace those of a file that was only found, so that its verdicts repeat anywhere.
    pub fn config(self, of_run: Option<Config>) -> Config {
        let Config { against, format, report, .. } = self.found.clone();
        self.explicit.over(of_run.map_or(self.found, |stored| Config { against, format, report, ..stored }))
    }
}

/// Paths in the file are relative to it.
fn file(path: &Path) -> Result<Config> {
    let decoded = |file: File| {
        DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(file.take(LARGEST_FILE))
    };
    let text = File::open(path).map(decoded).and_then(std::io::read_to_string).map_err(Error::io(path))?;
    let mut config = Config::parse(&text).map_err(|error| error.in_file(path.display()))?;
    for report in config.report.iter_mut().flat_map(|list| &mut list.0) {
        report.value = beside(path, Path::new(&report.value));
    }
    for input in config.against.iter_mut().flat_map(|list| &mut list.0) {
        let (label, relative) = labelled(Path::new(&input.value));
        input.value = label.map_or_else(String::new, |label| label + "=") + &beside(path, &relative);
    }
    Ok(config)
}

/// The path that `relative` stands for in the file `config`.
fn beside(config: &Path, relative: &Path) -> String {
    config.with_file_name(relative).display().to_string()
}
