use serde::Serialize;
use std::borrow::Cow;

/// A remark on the input or on a verdict. Every report format shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    code: &'static str,
    message: Cow<'static, str>,
}

impl Note {
    pub(crate) fn new(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }

    /// The same note, saying what it is about.
    pub(crate) fn about(&self, subject: impl std::fmt::Display) -> Self {
        Self::new(self.code, format!("{subject}: {}", self.message))
    }

    /// A stable name for this kind of note, such as `forks-assumed`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// The remark, for people. Its wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }
}
