//! Says what is running and how long the rest may take: on one line in a terminal, and a line a
//! fork in a log. Nothing is redrawn while a fork runs, so as not to disturb it.

use super::schedule::Turn;
use crate::model::Identity;
use crate::report::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::time::{Duration, Instant};

pub(super) struct Progress {
    line: ProgressBar,
    since: Instant,
    forks: u32,
}

/// Writes to stderr, which may be closed.
pub(super) fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

fn rough(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..100 => format!("{seconds} s"),
        seconds @ ..6000 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("a valid template");
        Self {
            line: ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear),
            since: Instant::now(),
            forks: 0,
        }
    }

    pub fn start(&mut self, turn: Turn, id: &Identity, variant: &str, time_left: Duration) {
        let each = self.since.elapsed().checked_div(self.forks);
        let left = match each
            .map(|each| turn.left.map(|forks| rough(each.saturating_mul(forks as u32).min(time_left))))
        {
            Some([least, most]) if least == most => format!("about {most} left"),
            Some([least, most]) => format!("{least} to {most} left"),
            None => format!("{} to {} forks to run", turn.left[0], turn.left[1]),
        };
        let text = format!("round {}, {left}: {variant} {id}", turn.round);
        if self.line.is_hidden() {
            say(&text);
        } else {
            self.line.set_message(printable(&text).into_owned());
        }
        self.forks += 1;
    }
}
