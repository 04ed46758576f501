//! Tells the user on stderr how a run is going.
//!
//! There is one line after each round, with what the case looks like so far, so that a regression can be
//! seen forming. Nothing is written while a fork runs, so as not to disturb it.

use crate::compare::{Comparison, Pairs, Report, SCORE, Verdict};
use crate::folder::Turn;
use crate::measure::{Outlook, Progress, TimeLeft};
use crate::model::{Changes, Identity, Stage, StoppingRule, words};
use crate::process::Reporter;
use crate::report::figures::{bounds, percent, rough, setting};
use crate::report::printable;
use crate::stats::Spread;
use std::cell::RefCell;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

/// About how many standard errors a regression needs in order to be called at the last look.
const STANDARD_ERRORS_TO_CALL: f64 = 4.0;

/// A run is too noisy for its limit if it would usually miss an overhead of this many times the limit.
const LIMITS_TO_NOTICE: f64 = 3.0;

/// How many rows' noise is waited for before the machine is blamed.
const ROWS_TO_JUDGE_NOISE: usize = 3;

/// Writes a line to stderr, which may be closed.
fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// From now on, what jmhstat logs goes to stderr too.
pub(super) fn be_verbose() {
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
            metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
        }

        fn log(&self, record: &log::Record<'_>) {
            if self.enabled(record.metadata()) {
                say(&record.args().to_string());
            }
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

#[derive(Default)]
pub(super) struct ProgressOnStderr(RefCell<NoiseWatch>);

impl Reporter for ProgressOnStderr {
    fn say(&self, line: &str) {
        say(line);
    }
}

impl Progress for ProgressOnStderr {
    fn probing(&self, changes: &Changes, cases: usize) {
        say(&format!("Probing {} for the {changes} that changed.", words::counted(cases, "benchmark")));
    }

    fn probed(&self, done: usize, cases: usize, time: Duration) {
        let left = time.checked_div(done as u32).map(|each| each.saturating_mul((cases - done) as u32));
        let left = left.map(|left| format!(" (about {} left)", rough(left))).unwrap_or_default();
        say(&format!("probed {done} of {cases}{left}"));
    }

    fn started(&self, folder: &Path, outlook: &Outlook) {
        let Outlook { cases, time: [likely, longest], time_to_confirm, limit } = *outlook;
        let longest_in_time = limit.map_or(longest, |(limit, _)| longest.min(limit));
        let expectation = match (limit, [likely, longest_in_time].map(rough)) {
            (Some((limit, fitting)), [needed, _]) if likely > limit => {
                let consequence = match fitting < cases {
                    true => format!(
                        "Only about {fitting} of them can be judged in that time, and the gate cannot pass without the others"
                    ),
                    false => "Only large changes will be found".to_owned(),
                };
                format!(
                    "That needs about {needed}, and the time limit leaves {}. {consequence}. Choose fewer benchmarks or shorter \
                     iterations after `--`, or raise --time-limit.",
                    rough(limit)
                )
            }
            (_, [likely, _]) if time_to_confirm.is_some() => format!(
                "Expect it to take about {likely} to screen them, and about {} more for each that looks slower.",
                rough(time_to_confirm.unwrap_or_default())
            ),
            (_, [likely, longest]) if likely == longest => format!("Expect it to take about {likely}."),
            (_, [likely, longest]) => {
                format!("Expect it to take about {likely} on a quiet machine, and at most {longest}.")
            }
        };
        say(&format!(
            "Measuring {} into {}. {expectation}",
            words::counted(cases, "benchmark"),
            folder.display()
        ));
    }

    fn round_ended(
        &self,
        case: &Identity,
        stage: Stage,
        number: usize,
        interim: &Report,
        left: Option<TimeLeft>,
    ) {
        let outlook = match left.map(|left| left.map(rough)) {
            None => String::new(),
            // The longest that a screened run can take is that of confirming every case, which says nothing.
            Some([least, most]) if least == most || !stage.is_own() => format!(" (about {least} left)"),
            Some([least, most]) => format!(" ({least} to {most} left)"),
        };
        let threads = case.threads.map(|threads| format!(" threads={threads}")).unwrap_or_default();
        let rows = interim.comparisons.iter().filter(|row| &*row.metric == SCORE || row.fails).map(describe);
        let activity = match stage {
            Stage::Own => "",
            Stage::Screen => "screening, ",
            Stage::Confirm => "confirming, ",
        };
        say(&format!("{activity}round {number} of {case}{threads}: {}{outlook}", words::listed(rows, 4)));
        if number == StoppingRule::FEWEST_FORKS && stage != Stage::Screen {
            self.0.borrow_mut().watch(interim);
        }
    }

    fn fell_back(&self, cases: &[&Identity], turn: Turn, reason: &str) {
        let how = match turn {
            Turn::Time(_) => format!("takes longer turns of {turn}"),
            Turn::Iteration => "alternates whole iterations".to_owned(),
            Turn::Fork => "runs one whole fork after another".to_owned(),
        };
        say(&format!("note: {} {how}, because {reason}", words::listed(cases, 2)));
    }
}

#[derive(Default)]
struct NoiseWatch {
    /// For each row that has had a few rounds, the smallest overhead that it could show, and its limit.
    reach_of_rows: Vec<(f64, f64)>,
    has_warned: bool,
}

impl NoiseWatch {
    /// Warns once if the rounds scatter so much that an overhead well above the limit would go unnoticed.
    fn watch(&mut self, interim: &Report) {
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
        _ if row.needs_confirming => "is to be confirmed",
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
