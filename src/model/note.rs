//! Notes are remarks that travel with a result: what was assumed, what was left out, and why a
//! verdict is what it is.
//!
//! A note has a code for programs and a message for people. The codes are part of the JSON that
//! users script against, so one is never renamed. A message may be reworded at any time, so no
//! code may look inside it.

use serde::Serialize;
use std::borrow::Cow;

/// The kinds of note. JSON spells them in kebab case, as in `forks-assumed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum NoteCode {
    // About reading an input.
    FilesSkipped,
    HeaderMissing,
    IterationsUnusable,
    RowUnreadable,
    Truncated,
    /// Something may have been a result and was not read. A gate cannot pass with such a note.
    Unread,

    // About what is compared with what.
    BaseAssumed,
    LeftOut,
    NmtContradicted,
    NoBaseline,
    SameFile,

    // About the options and the rules.
    BudgetOnGrowth,
    Ignored,
    NoGrowth,
    PercentAssumed,
    RuleUnused,

    // About one sample.
    Approximate,
    ForksAssumed,
    NoCount,
    NoError,
    RunsPooled,
    TooFewIterations,
    Trending,
    Unforked,

    // About a comparison and its verdict.
    BackstopForks,
    BackstopRatio,
    BackstopZero,
    EnvironmentDiffers,
    Failed,
    ModeContradictsUnit,
    OnlyShown,
    SuspectAlone,
    SuspectEarly,
    SuspectPooled,
    SuspectScreened,
    Thousandfold,
    TotalScaled,

    // About building commits, and searching among them.
    Build,
    Commits,
    NotSearched,
    SameClasses,
    SteppedOver,

    // About measuring.
    /// A case was measured because it may be affected, and not because it was seen to be.
    AffectedInDoubt,
    CommonBlackhole,
    Interrupted,
    LongTurns,
    Mended,
    NotMeasured,
    OlderRun,
    /// The sides ran different versions of a benchmark, so its row is never called fine.
    OtherBenchmark,
    /// The results are those of one shard among several.
    Shard,

    // About a history.
    OrderAssumed,
    RunLost,
    TooFewRuns,

    // About profiles.
    NoDifference,
    /// A profile could not be made, found or read.
    NoProfile,
    ProfileOverwritten,
}

impl NoteCode {
    /// Whether a note of this kind puts the whole verdict in doubt, and so stands right beside it.
    pub fn qualifies_verdict(self) -> bool {
        matches!(
            self,
            Self::BaseAssumed
                | Self::NoGrowth
                | Self::SameClasses
                | Self::SameFile
                | Self::Shard
                | Self::Unread
        )
    }
}

/// A remark on the input or on a verdict. Every report format shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    code: NoteCode,
    message: Cow<'static, str>,
}

impl Note {
    pub(crate) fn new(code: NoteCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }

    /// The same note, saying what it is about.
    pub(crate) fn about(&self, subject: impl std::fmt::Display) -> Self {
        Self::new(self.code, format!("{subject}: {}", self.message))
    }

    pub(crate) fn kind(&self) -> NoteCode {
        self.code
    }

    /// A stable name for this kind of note, such as `forks-assumed`.
    pub fn code(&self) -> &str {
        self.code.into()
    }

    /// The remark, for people. Its wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }
}
