//! What a measurement tells whoever watches it.

use super::schedule::{Outlook, TimeLeft};
use crate::compare::Report;
use crate::folder::Turn;
use crate::model::{Changes, Identity, Stage};
use crate::process::Reporter;
use std::path::Path;
use std::time::Duration;

/// None of these is called while a fork is measuring.
pub(crate) trait Progress: Reporter {
    /// So many cases are about to be probed for these `changes`.
    fn probing(&self, changes: &Changes, cases: usize);

    /// Of those, so many are `done` after this `time`.
    fn probed(&self, done: usize, cases: usize, time: Duration);

    /// Cases are about to be measured into `folder`.
    fn started(&self, folder: &Path, outlook: &Outlook);

    /// A case has had its round of this `number` in a `stage`, and now looks like `interim`. `left` is `None` at the end.
    fn round_ended(
        &self,
        case: &Identity,
        stage: Stage,
        number: usize,
        interim: &Report,
        left: Option<TimeLeft>,
    );

    /// These cases take longer turns than were asked for. The `reason` is a clause that follows "because".
    fn fell_back(&self, cases: &[&Identity], turn: Turn, reason: &str);
}
