//! Tells the user on stderr how a run is going.
//!
//! There is one line after each round, with what the case looks like so far, so that a regression can be
//! seen forming. Nothing is written while a fork runs, so as not to disturb it.

use super::schedule::{Round, RoundsLeft};
use crate::compare::{Comparison, Pairs, Report, SCORE, Verdict};
use crate::folder::Turn;
use crate::model::{Identity, StoppingRule, words};
use crate::report::figures::{bounds, percent, setting};
use crate::report::printable;
use crate::stats::Spread;
use std::io::Write;
use std::time::{Duration, Instant};

/// About how many standard errors a regression needs in order to be called at the last look.
const STANDARD_ERRORS_TO_CALL: f64 = 4.0;

/// A run is too noisy for its limit if it would usually miss an overhead of this many times the limit.
const LIMITS_TO_NOTICE: f64 = 3.0;

/// How many rows' noise is waited for before the machine is blamed.
const ROWS_TO_JUDGE_NOISE: usize = 3;

/// Writes a line to stderr, which may be closed.
pub(crate) fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub(super) fn say_fallback<'i>(cases: impl Iterator<Item = &'i Identity>, turn: Turn, reason: &str) {
    let how = match turn {
        Turn::Time(_) => format!("takes longer turns of {turn}"),
        Turn::Iteration => "alternates whole iterations".to_owned(),
        Turn::Fork => "runs one whole fork after another".to_owned(),
    };
    say(&format!("note: {} {how}, because {reason}", words::listed(cases, 2)));
}

/// Says how long a run will take if its cases are settled soon, and if none is.
pub(super) fn say_expectation(
    cases: usize,
    folder: &std::path::Path,
    [likely, longest]: [Duration; 2],
    time_limit: Option<Duration>,
) {
    let [likely, longest] = [likely, longest].map(|time| rough(time.min(time_limit.unwrap_or(time))));
    let range = if likely == longest {
        format!("about {likely}")
    } else {
        format!("about {likely} on a quiet machine, and at most {longest}")
    };
    say(&format!(
        "Measuring {} into {}. Expect it to take {range}.",
        words::counted(cases, "benchmark"),
        folder.display()
    ));
}

fn rough(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..100 => format!("{seconds} s"),
        seconds @ ..6000 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}

pub(super) struct Progress {
    since: Instant,
    rounds: u32,
    /// For each row that has had a few rounds, the smallest overhead that it could show, and its limit.
    reach_of_rows: Vec<(f64, f64)>,
    has_warned: bool,
}

impl Progress {
    pub fn new() -> Self {
        Self { since: Instant::now(), rounds: 0, reach_of_rows: Vec::new(), has_warned: false }
    }

    /// How long a round has taken on average, once there has been one.
    pub fn time_of_a_round(&self) -> Option<Duration> {
        self.since.elapsed().checked_div(self.rounds)
    }

    pub fn after_round(
        &mut self,
        case: &Identity,
        round: &Round,
        interim: &Report,
        left: RoundsLeft,
        time_left: Option<Duration>,
    ) {
        self.rounds += 1;
        let each = self.time_of_a_round().unwrap_or_default();
        let [least, most] = left
            .map(|rounds| rough(each.saturating_mul(rounds as u32).min(time_left.unwrap_or(Duration::MAX))));
        let outlook = match left {
            [0, _] => String::new(),
            _ if least == most => format!(" (about {most} left)"),
            _ => format!(" ({least} to {most} left)"),
        };
        let threads = case.threads.map(|threads| format!(" threads={threads}")).unwrap_or_default();
        let rows = interim.comparisons.iter().filter(|row| &*row.metric == SCORE || row.fails).map(describe);
        say(&format!("round {} of {case}{threads}: {}{outlook}", round.number, words::listed(rows, 4)));
        if round.number == StoppingRule::FEWEST_FORKS {
            self.watch_noise(interim);
        }
    }

    /// Warns once if the rounds scatter so much that an overhead well above the limit would go unnoticed.
    fn watch_noise(&mut self, interim: &Report) {
        let Some(rule) = &interim.settings.sequential else { return };
        let scores = interim.comparisons.iter().filter(|row| &*row.metric == SCORE && row.undecided);
        self.reach_of_rows.extend(
            scores.filter_map(|row| Some((smallest_noticed(row, rule.max_forks)?, row.limit.fraction))),
        );
        if self.has_warned || self.reach_of_rows.len() < ROWS_TO_JUDGE_NOISE.min(rule.comparisons) {
            return;
        }
        self.reach_of_rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (smallest, limit) = self.reach_of_rows[self.reach_of_rows.len() / 2];
        if smallest > LIMITS_TO_NOTICE * limit {
            self.has_warned = true;
            say(&format!(
                "warning: this machine is too noisy for a limit of {}. Even with {} forks, a slowdown below about {} will usually \
                 go unnoticed. A longer warm-up, a quieter machine or a higher --max-forks would help.",
                setting(limit),
                rule.max_forks,
                percent(smallest)
            ));
        }
    }
}

/// About the smallest overhead that this row could call after `max_forks` rounds like those so far.
fn smallest_noticed(row: &Comparison, max_forks: usize) -> Option<f64> {
    let pairs = Pairs::of(row.base.as_ref()?, row.candidate.as_ref()?)?;
    let ratios = pairs.typical_log_ratios().unwrap_or_else(|| pairs.log_ratios_of_means());
    let standard_error = (Spread::of(&ratios).variance / max_forks as f64).sqrt();
    Some((STANDARD_ERRORS_TO_CALL * standard_error).exp_m1()).filter(|smallest| smallest.is_finite())
}

/// `new +11.2% [+2.0, +21] looks worse`
fn describe(row: &Comparison) -> String {
    let state = match row.verdict {
        Verdict::Regressed | Verdict::Suspect if row.undecided => "looks worse",
        _ if row.undecided => "so far",
        verdict => verdict.name(),
    };
    let metric = (&*row.metric != SCORE).then(|| row.metric.to_string());
    let estimate = row.overhead.map(|overhead| percent(overhead.estimate));
    let interval = row
        .overhead
        .filter(|_| row.forks() > 1)
        .map(bounds)
        .filter(|bounds| !bounds.is_empty())
        .map(|bounds| format!("(likely {bounds})"));
    let name = [Some(row.variant.to_string()), row.condition().map(|condition| format!("on {condition}"))];
    name.into_iter()
        .chain([metric, estimate, interval, Some(state.to_owned())])
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}
