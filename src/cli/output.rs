//! Where reports and errors go.
//!
//! A command hands its findings over as a [`Document`]. One format of it is printed, and each
//! `--report` file gets the format that its extension names. Like the choice of colour, the width of
//! text is set once for the whole process, and every command gets it from [`layout`].

use super::Exit;
use super::inputs::labelled;
use crate::error::{Error, Result};
use crate::file::Staged;
use crate::policy::{Config, Format};
use crate::report::{Document, EscapedJson, Layout, printable};
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use clap::builder::RangedI64ValueParser;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// No table can be read in fewer columns than this.
const NARROWEST: u16 = 30;

const BUFFER_BYTES: usize = 1 << 16;

/// The value of `--width`, if it was given.
static WIDTH: OnceLock<u16> = OnceLock::new();

pub(super) fn width_parser() -> RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(i64::from(NARROWEST)..)
}

pub(super) fn set_width(flag: Option<u16>) {
    if let Some(width) = flag {
        WIDTH.get_or_init(|| width);
    }
}

/// How text is set on stdout, without colour.
pub(super) fn layout() -> Layout {
    layout_of_width(WIDTH.get().copied().or_else(width_of_terminal).or_else(width_in_environment))
}

/// How text is set in a file, which outlives the terminal and so follows only `--width`.
fn layout_of_files() -> Layout {
    layout_of_width(WIDTH.get().copied())
}

fn layout_of_width(width: Option<u16>) -> Layout {
    width.map_or_else(Layout::default, |width| Layout { width: width.max(NARROWEST).into(), colour: false })
}

fn width_of_terminal() -> Option<u16> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0)
}

fn width_in_environment() -> Option<u16> {
    std::env::var("COLUMNS").ok()?.trim().parse().ok().filter(|&columns| columns > 0)
}

/// Writes to stdout. A reader that has seen enough is no error.
pub(super) fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

/// Writes JSON to stdout, spelled so that no CI runner finds a command in it.
pub(super) fn print_json(
    write: impl FnOnce(&mut BufWriter<EscapedJson<StdoutLock<'static>>>) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, EscapedJson::new(io::stdout().lock()));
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
    let message = error.to_string();
    // A message may go on in indented lines, such as the end of a log. Any other line break is the user's text.
    let lines: Vec<_> = message.split("\n  ").map(printable).collect();
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", lines.join("\n  "));
}

/// Prints the help or the error that clap has made, and exits. An error may quote the user's arguments.
pub(super) fn exit_with_usage(error: &clap::Error) -> ! {
    let message = error.to_string();
    if message.lines().all(|line| printable(line) == line) {
        error.exit();
    }
    for line in message.lines() {
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
    std::process::exit(Exit::NoVerdict as i32)
}

pub(super) struct Output {
    format: Format,
    files: Vec<(PathBuf, Format)>,
}

impl Output {
    /// Checks that each report can be written, before any time is spent on measuring. It creates nothing.
    pub fn new(config: &Config, inputs: &[PathBuf]) -> Result<Self> {
        let earlier = config.against.iter().flat_map(|list| &list.0).map(|path| Path::new(&path.value));
        let inputs: Vec<PathBuf> = inputs
            .iter()
            .map(PathBuf::as_path)
            .chain(earlier)
            .filter_map(|input| labelled(input).1.canonicalize().ok())
            .collect();
        let mut files = Vec::new();
        for report in config.report.iter().flat_map(|list| &list.0) {
            let path = PathBuf::from(&report.value);
            let format = format_of(&path)?;
            check_is_no_input(&path, &inputs)?;
            check_is_writable(&path)?;
            files.push((path, format));
        }
        Ok(Self { format: config.format.as_ref().map_or(Format::Text, |format| format.value), files })
    }

    /// Refuses any format but `formats`, for a command that does not have them all.
    pub fn only(self, formats: &[Format]) -> Result<Self> {
        let mut wanted = self.files.iter().map(|(_, format)| *format).chain([self.format]);
        match wanted.find(|format| !formats.contains(format)) {
            Some(format) => Err(Error::usage(format!("this command has no report in the format {format:?}"))),
            None => Ok(self),
        }
    }

    /// Prints the document and writes its files. No file is replaced until all are written.
    pub fn write(&self, document: &impl Document) -> Result<()> {
        let mut staged = Vec::new();
        for (path, format) in &self.files {
            create_parent(path)?;
            staged.push(Staged::new(path, document.render_as(*format, layout_of_files()).as_bytes())?);
        }
        staged.into_iter().try_for_each(Staged::commit)?;

        let colour = self.format == Format::Text && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let rendered = document.render_as(self.format, Layout { colour, ..layout() });
        match self.format {
            _ if colour => unless_closed(anstream::stdout().write_all(rendered.as_bytes())),
            Format::Json => print_json(|out| out.write_all(rendered.as_bytes())),
            _ => print(|out| out.write_all(rendered.as_bytes())),
        }?;
        // Whoever reads the text on a terminal has seen it all.
        let is_seen = self.format == Format::Text && io::stdout().is_terminal() && io::stderr().is_terminal();
        for line in document.asides(self.format).into_iter().filter(|_| !is_seen) {
            let _ = writeln!(io::stderr(), "{}", printable(&line));
        }
        Ok(())
    }
}

fn format_of(path: &Path) -> Result<Format> {
    path.extension().and_then(|extension| extension.to_str()?.parse().ok()).ok_or_else(|| {
        Error::usage("a report's name must end in .txt, .md, .json, .csv, .html or .xml")
            .in_file(path.display())
    })
}

/// `inputs` are canonical paths.
fn check_is_no_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    if path.canonicalize().is_ok_and(|file| inputs.iter().any(|input| is_read_with(&file, input))) {
        return Err(Error::usage("is an input, which the report would overwrite").in_file(path.display()));
    }
    Ok(())
}

/// Whether the existing `file` is `input`, or a result file or manifest in that directory.
fn is_read_with(file: &Path, input: &Path) -> bool {
    file == input || (file.starts_with(input) && holds_results(file))
}

fn holds_results(file: &Path) -> bool {
    file.ends_with(crate::read::RUN_MANIFEST)
        || crate::read::Reader::new().without_profiles().open(file).is_ok()
}

/// Where directories are missing, the outermost of them must be one that can be made.
fn check_is_writable(path: &Path) -> Result<()> {
    let missing = path.ancestors().skip(1).take_while(|folder| *folder != Path::new("") && !folder.exists());
    match missing.last() {
        None => Staged::new(path, b"").map(drop),
        Some(folder) => Staged::new(folder, b"")
            .map(drop)
            .map_err(|cause| Error::usage(format!("{}: {cause}", path.display()))),
    }
}

fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(Error::io(folder)))
}
