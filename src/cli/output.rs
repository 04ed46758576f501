//! Where reports and errors go.
//!
//! A command hands its findings over as a [`Document`]. One format of it is printed, and each
//! `--report` file gets the format that its extension names.

use super::inputs::labelled;
use crate::error::{Error, Result};
use crate::file::Staged;
use crate::policy::{Config, Format};
use crate::report::{Document, Layout, printable};
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

/// Writes to stdout. A reader that has seen enough is no error.
pub(super) fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::from(cause).in_file("stdout")),
        _ => Ok(()),
    }
}

/// With stderr gone there is nowhere left to complain, so its errors are dropped.
pub(super) fn complain(error: &Error) {
    let style = AnsiColor::Red.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", printable(&error.to_string()));
}

pub(super) struct Output {
    format: Format,
    files: Vec<(PathBuf, Format)>,
}

impl Output {
    /// Checks that each report can be written, before any time is spent on measuring.
    pub fn new(config: &Config, inputs: &[PathBuf]) -> Result<Self> {
        let earlier = config.against.iter().flat_map(|list| &list.0).map(|path| Path::new(&path.value));
        let inputs: Vec<PathBuf> = inputs
            .iter()
            .map(PathBuf::as_path)
            .chain(earlier)
            .filter_map(|input| labelled(input).1.canonicalize().ok())
            .collect();
        let file = |path: PathBuf| {
            let refuse = |cause: &str| Error::usage(cause).in_file(path.display());
            let format = path.extension().and_then(|extension| extension.to_str()?.parse().ok());
            let format = format
                .ok_or_else(|| refuse("a report's name must end in .txt, .md, .json, .csv, .html or .xml"))?;
            if path.canonicalize().is_ok_and(|own| inputs.iter().any(|input| is_read_with(&own, input))) {
                return Err(refuse("is an input, which the report would overwrite"));
            }
            Staged::new(&path, b"")?;
            Ok((path, format))
        };
        let files = config
            .report
            .iter()
            .flat_map(|list| &list.0)
            .map(|path| file(path.value.clone().into()))
            .collect::<Result<_>>()?;
        Ok(Self { format: config.format.as_ref().map_or(Format::Text, |format| format.value), files })
    }

    /// Refuses any format but `formats`, for a command that does not have them all.
    #[allow(dead_code)]
    pub fn only(self, formats: &[Format]) -> Result<Self> {
        let mut wanted = self.files.iter().map(|(_, format)| *format).chain([self.format]);
        match wanted.find(|format| !formats.contains(format)) {
            Some(format) => Err(Error::usage(format!("this command has no report in the format {format:?}"))),
            None => Ok(self),
        }
    }

    /// Prints the document and writes its files. No file is replaced until all are written.
    pub fn write(&self, document: &impl Document) -> Result<()> {
        let plain = Layout::default();
        let staged: Vec<Staged> = self
            .files
            .iter()
            .map(|(path, format)| Staged::new(path, document.render_as(*format, plain).as_bytes()))
            .collect::<Result<_>>()?;
        staged.into_iter().try_for_each(Staged::commit)?;
        if self.format == Format::Text && AutoStream::choice(&io::stdout()) != ColorChoice::Never {
            let text = document.render_as(Format::Text, Layout { colour: true, ..plain });
            return unless_closed(anstream::stdout().write_all(text.as_bytes()));
        }
        print(|out| out.write_all(document.render_as(self.format, plain).as_bytes()))?;
        for line in document.asides(self.format) {
            let _ = writeln!(io::stderr(), "{}", printable(&line));
        }
        Ok(())
    }
}

/// Whether the existing `file` is `input`, or a result file or manifest in that directory.
fn is_read_with(file: &Path, input: &Path) -> bool {
    let is_result = || {
        file.ends_with(crate::read::RUN_MANIFEST)
            || crate::Reader::new().without_profiles().open(file).is_ok()
    };
    file == input || (file.parent() == Some(input) && is_result())
}
