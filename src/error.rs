//! The one error type of the library and the command.
//!
//! An error starts as a kind and a message. Each caller that knows more adds it on the way up: the
//! reader of a format adds the line, and whoever opened the file adds its name.

use std::fmt;

/// The kind of an [`Error`], for callers that treat some differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be opened, read or written.
    Io,
    /// The input is not JMH output in a form that can be read.
    NotJmh,
    /// The input is empty, or is JMH output without any result.
    Empty,
    /// The input is JMH output, but damaged or ambiguous.
    Malformed,
    /// The options are invalid, or do not fit the inputs.
    Usage,
}

/// Why results could not be read or compared. Displays as `file:line: what`.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    message: String,
    /// The failure of the operating system behind an error of the kind `Io`.
    source: Option<std::io::Error>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, file: None, line: None, message: message.to_string(), source: None }
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn malformed(line: u64, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, message).at_line(line)
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// For `map_err`: an I/O error on `path`.
    pub(crate) fn io(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::from(cause).in_file(path.display())
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line of the input at fault, counted from 1, where one is.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        let error = Self::new(ErrorKind::Io, &cause);
        Self { source: Some(cause), ..error }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_ref()?)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, _) => {}
        }
        out.write_str(&self.message)
    }
}
