//! `completions` and `man`, which clap generates from the definitions of the other commands.

use super::{ABOUT, Cli, Exit, output};
use crate::error::{Error, Result};
use clap::{Args, CommandFactory};
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "jmhstat", &mut script);
        output::print(|out| out.write_all(&script))?;
        Ok(Exit::Success)
    }
}

#[derive(Args)]
pub(super) struct Man {
    /// Write a page for each command into this directory instead
    directory: Option<PathBuf>,
}

impl Man {
    pub fn execute(self) -> Result<Exit> {
        // A page's NAME has room for one line.
        let summary = ABOUT.split('.').next().unwrap_or_default();
        let command = Cli::command().about(summary).long_about(ABOUT);
        match self.directory {
            Some(directory) => std::fs::create_dir_all(&directory)
                .and_then(|()| clap_mangen::generate_to(command, &directory))
                .map_err(Error::io(&directory))?,
            None => output::print(|out| clap_mangen::Man::new(command).render(out))?,
        }
        Ok(Exit::Success)
    }
}
