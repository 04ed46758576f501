//! What a measurement tells whoever watches it.

use super::schedule::{Outlook, TimeLeft};
use crate::compare::Report;
use crate::folder::Turn;
use crate::model::Identity;
use crate::process::Reporter;
use std::path::Path;

/// None of these is called while a fork is measuring.
pub(crate) trait Progress: Reporter {
    /// Cases are about to be measured into `folder`.
    fn started(&self, folder: &Path, outlook: &Outlook);

    /// A case has had its round of this `number`, and now looks like `interim`. `left` is `None` at the end.
    fn round_ended(&self, case: &Identity, number: usize, interim: &Report, left: Option<TimeLeft>);

    /// These cases take longer turns than were asked for. The `reason` is a clause that follows "because".
    fn fell_back(&self, cases: &[&Identity], turn: Turn, reason: &str);
}
