//! The report of `-prof stack`, which covers all forks at once.
//!
//! ```text
//! ....[Thread state: RUNNABLE]........................................
//!   7.0%  10.6% shop.Bystanders.mix
//!               shop.Bystanders.work
//!
//!  17.5%  26.6% <other>
//! ```
//!
//! The first figure is the share of all samples, and a stack's callers follow it. The profiler
//! samples every thread of the JVM, most of which are idle. A stack is therefore left out where it
//! is empty, or where its thread waits and none of its frames is the user's.

use super::{first_word, percentage};
use crate::model::{Profile, Quantity, Stacks, frame};
use crate::read::line::{find, has};

/// The name under which its profiles are listed.
const EVENT: &str = "stack";

pub(super) fn starts(line: &str) -> bool {
    line.ends_with("Stack profiler:") || has(line, "....[Thread state")
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ThreadState {
    /// Above the first list of stacks.
    #[default]
    Unknown,
    /// Running, or blocked by a lock that another thread holds.
    Busy,
    Waiting,
}

#[derive(Default)]
pub(super) struct StackProfiler {
    stacks: Stacks,
    state: ThreadState,
    /// The length of the lines' prefix, learned from the last heading.
    margin: usize,
    /// The share and the frames, innermost first, of the stack being read.
    open: Option<(f64, Vec<String>)>,
    /// The share of the last stack that was listed.
    last_share: f64,
}

impl StackProfiler {
    /// Takes a line, and returns whether it belonged to the report.
    pub fn line(&mut self, line: &str) -> bool {
        if let Some(margin) = find(line, "....[Thread state") {
            self.end_stack();
            self.margin = margin;
            self.state = match line {
                _ if has(line, "distributions") => ThreadState::Unknown,
                _ if has(line, "WAITING") => ThreadState::Waiting,
                _ => ThreadState::Busy,
            };
            return true;
        }
        let (word, rest) = first_word(line.get(self.margin..).unwrap_or_default());
        if let Some(share) = percentage(word) {
            self.end_stack();
            self.row(share, first_word(rest).1);
        } else if let Some((_, frames)) = self.open.as_mut().filter(|_| rest.is_empty() && word.contains('.'))
        {
            frames.push(word.to_owned());
        } else {
            self.end_stack();
            return word.is_empty() || starts(line);
        }
        true
    }

    pub fn finish(mut self) -> Option<Profile> {
        self.end_stack();
        Some(self.stacks.into_profile(EVENT, Quantity::Time, 0.0))
            .filter(|profile| !profile.stacks.is_empty())
    }

    fn row(&mut self, share: f64, innermost: &str) {
        if self.state == ThreadState::Busy && innermost.contains("other") && !innermost.contains('.') {
            self.stacks.add_unlisted(share, self.last_share);
        } else if self.state != ThreadState::Unknown && innermost.contains('.') {
            self.open = Some((share, vec![innermost.to_owned()]));
        }
        self.last_share = share;
    }

    fn end_stack(&mut self) {
        let Some((share, frames)) = self.open.take() else { return };
        let is_idle =
            self.state == ThreadState::Waiting && frames.iter().all(|name| frame::is_platform(name));
        if !is_idle {
            self.stacks.add(frames.iter().rev().map(String::as_str), share);
        }
    }
}
