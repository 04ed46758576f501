//! What to do next.
//!
//! Each kind of trouble has a function that gives its advice, or none where the report has no such
//! trouble. The most urgent comes first: a crash before a regression, and that before a doubt.

use super::Tone;
use crate::compare::{Comparison, Doubt, Outcome, Report, Verdict};
use crate::group::OrderedSet;
use crate::model::words::{command_line, counted, listed};
use crate::model::{Identity, NoteCode, StoppingRule};
use crate::policy::By;
use crate::report::command::{self, Naming, Slower};
use crate::report::page::Advice;
use crate::report::table;

/// How many conditions are named.
const MOST_CONDITIONS: usize = 4;

impl Advice {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), command: None }
    }

    fn with_command(text: impl Into<String>, command: String) -> Self {
        Self { text: text.into(), command: Some(command) }
    }
}

/// `tone` is that of the headline.
pub(super) fn of(report: &Report, tone: Tone) -> Vec<Advice> {
    let steps = [
        on_base,
        on_input,
        on_crash,
        on_missing,
        on_regression,
        on_growth,
        on_untested,
        on_doubt,
        on_intended_cost,
        on_allocation,
    ];
    let mut advice: Vec<Advice> = steps.iter().filter_map(|step| step(report)).collect();
    if tone == Tone::Good {
        advice.insert(0, Advice::new("Nothing needs doing."));
    } else if advice.is_empty() && tone == Tone::Warning {
        advice.push(Advice::new("Read the cautions and notes before you rely on this result."));
    }
    advice
}

fn on_base(report: &Report) -> Option<Advice> {
    report.doubts.iter().find_map(|doubt| match doubt {
        Doubt::BaseAssumed(rival) => Some(Advice::new(format!(
            "Say which side is the base: --baseline {:?} or --baseline {rival:?}.",
            report.baseline
        ))),
        _ => None,
    })
}

fn on_input(report: &Report) -> Option<Advice> {
    let has_unread = report.notes.iter().any(|note| note.kind() == NoteCode::Unread);
    has_unread
        .then(|| Advice::new("Mend or remove the part of the input that was not compared, and try again."))
}

fn on_untested(report: &Report) -> Option<Advice> {
    let mut judged = report.comparisons.iter().filter(|row| row.better.is_some());
    let is_nothing_tested = report.doubts.contains(&Doubt::NothingTested);
    let lacks_errors = report.settings.sequential.is_none()
        && judged.any(|row| {
            row.verdict == Verdict::Untested && (is_nothing_tested || table::is_untested_and_worse(row))
        });
    lacks_errors.then(|| {
        Advice::new("Supply what the notes below say is lacking, or give JMH's log or JSON from five forks a side (-f 5).")
    })
}

fn on_crash(report: &Report) -> Option<Advice> {
    if report.comparisons.iter().any(|row| row.verdict == Verdict::Failed) {
        let place = if report.settings.sequential.is_some() {
            "The logs in the run folder have"
        } else {
            "JMH's log has"
        };
        return Some(Advice::new(format!("Fix the crash, and measure again. {place} the details.")));
    }
    (!report.incidents.is_empty())
        .then(|| Advice::new("Find out from JMH's log why the run went wrong, and measure again."))
}

fn on_missing(report: &Report) -> Option<Advice> {
    report.comparisons.iter().any(|row| row.fails && row.verdict == Verdict::Missing).then(|| {
        Advice::new(
            "Find out why a benchmark has no result. If it was removed on purpose, allow that with a \
             may-be-missing rule in jmhstat.toml, or with --fail-on failed.",
        )
    })
}

fn has_regression(report: &Report) -> bool {
    let of_rows = report.comparisons.iter().map(|row| row.verdict);
    of_rows
        .chain(report.overall.iter().map(|overall| overall.verdict))
        .any(|verdict| verdict == Verdict::Regressed)
}

fn on_regression(report: &Report) -> Option<Advice> {
    if !has_regression(report) {
        return None;
    }
    if let Some(command) = &report.next_command {
        return Some(Advice::with_command("Find the commit that did it:", command.clone()));
    }
    let mut regressed: Vec<&Comparison> =
        report.comparisons.iter().filter(|row| row.verdict == Verdict::Regressed).collect();
    regressed.sort_by(|a, b| table::by_gravity(a, b));
    if let Some(cause) = regressed.iter().find_map(|row| row.explanation.causes.first()) {
        return Some(Advice::new(format!("Start by looking at {}.", cause.name())));
    }
    let was_profiled = regressed.iter().any(|row| row.explanation.flame_graph.is_some());
    if report.settings.sequential.is_some() {
        return Some(Advice::new(if was_profiled || regressed.is_empty() {
            "Look for a change that affects all the code, such as a JVM flag or a dependency."
        } else {
            "Repeat the jmhstat run command with --explain, which names the methods responsible."
        }));
    }
    let sides = match report.settings.by {
        By::File | By::Table => "base=OLD.jar new=NEW.jar",
        By::Nmt => "BENCHMARKS.jar --nmt",
        By::Jdk => "BENCHMARKS.jar --java old=OLD_JDK --java new=NEW_JDK",
        _ => {
            return Some(Advice::new(
                "Run JMH with -prof jfr and compare again, to see which methods are responsible.",
            ));
        }
    };
    let conditions: OrderedSet<&str> = regressed.iter().filter_map(|row| row.condition()).collect();
    let place = match conditions.len() {
        0 => String::new(),
        _ => format!(", where they differed ({})", listed(conditions, MOST_CONDITIONS)),
    };
    let words =
        ["jmhstat", "run"].into_iter().chain(sides.split(' ')).chain(["--explain"]).map(str::to_owned);
    Some(Advice::with_command(
        format!(
            "To find the methods responsible, and to rule out that the machine itself got slower, measure both \
             versions together{place}:"
        ),
        command_line(words.chain(arguments_for(&regressed, report))),
    ))
}

fn arguments_for(regressed: &[&Comparison], report: &Report) -> Vec<String> {
    let slower =
        regressed.iter().map(|row| Slower { id: &row.subject.id, metric: &row.metric, nmt: row.subject.nmt });
    let measured: Vec<&Identity> = report.comparisons.iter().map(|row| &row.subject.id).collect();
    let naming = if report.settings.by == By::Nmt { Naming::Method } else { Naming::ClassAndMethod };
    command::arguments(&slower.collect::<Vec<_>>(), &measured, naming)
}

fn on_intended_cost(report: &Report) -> Option<Advice> {
    let again = match report.settings.sequential {
        Some(_) => " jmhstat gate on the run folder then judges it without measuring again.",
        None => "",
    };
    (report.is_gate && has_regression(report)).then(|| {
        Advice::new(format!(
            "If the cost is intended, allow it with --budget PERCENT, or for one benchmark with a rule in jmhstat.toml.{again}"
        ))
    })
}

fn on_growth(report: &Report) -> Option<Advice> {
    let growth = report.growth.iter().find(|growth| growth.fails)?;
    Some(Advice::new(format!(
        "Look at what changed between {} and {}. If the growth is intended, raise --threshold, or leave growth \
         out of --fail-on.",
        growth.from, growth.to
    )))
}

fn on_allocation(report: &Report) -> Option<Advice> {
    report.comparisons.iter().any(|row| !row.fails && table::allocates_more(row)).then(|| {
        Advice::new("Check that the extra allocation is intended. It fails the gate only with --metric gc.alloc.rate.norm.")
    })
}

fn on_doubt(report: &Report) -> Option<Advice> {
    match &report.settings.sequential {
        Some(rule) => on_undecided_run(report, rule),
        None => on_too_few_forks(report),
    }
}

fn on_undecided_run(report: &Report, rule: &StoppingRule) -> Option<Advice> {
    let undecided: Vec<&Comparison> = report.comparisons.iter().filter(|row| row.undecided).collect();
    let has_open_growth = report.growth.iter().any(|growth| growth.undecided);
    if undecided.is_empty() && !has_open_growth && !report.unfinished {
        return None;
    }
    let most_forks = report.comparisons.iter().map(Comparison::forks).max().unwrap_or(0);
    let was_cut_short = report.unfinished
        || most_forks < rule.max_forks
        || undecided.iter().any(|row| row.forks() < rule.max_forks);
    if was_cut_short {
        return Some(Advice::new(
            "Repeat the same jmhstat run command. It keeps the forks that it has, and measures on.",
        ));
    }
    let open = if undecided.is_empty() { "the growth".to_owned() } else { counted(undecided.len(), "row") };
    Some(Advice::new(format!(
        "{} forks a side did not settle {open}. Repeat the jmhstat run command with --max-forks {}, which adds to the forks that it has.",
        rule.max_forks,
        2 * rule.max_forks
    )))
}

/// The forks that would settle the suspect rows or, failing those, half of the inconclusive ones.
fn on_too_few_forks(report: &Report) -> Option<Advice> {
    let rows = &report.comparisons;
    let verdict = [Verdict::Suspect, Verdict::Inconclusive]
        .into_iter()
        .find(|&open| rows.iter().any(|row| row.verdict == open))?;
    let open: Vec<&Comparison> = rows.iter().filter(|row| row.verdict == verdict).collect();
    // Noise in other rows is no news beside a failure.
    if verdict == Verdict::Inconclusive
        && report.outcome == Outcome::Failed
        && !open.iter().any(|row| row.fails)
    {
        return None;
    }
    let mut needs: Vec<usize> = open.iter().filter_map(|row| row.forks_needed).collect();
    needs.sort_unstable();
    let name = format!("{} row", verdict.name());
    let name = if open.len() == 1 { name } else { counted(open.len(), &name) };
    let (opening, wanted) = match verdict {
        Verdict::Suspect => ("Measure again before you accept this change", open.len()),
        _ => ("For a sharper answer, measure again", open.len().div_ceil(2)),
    };
    let Some(&forks) = needs.get(wanted - 1).or(needs.last()) else {
        return Some(Advice::new(format!(
            "{opening}, with jmhstat run or on a quieter machine. More forks alone would hardly settle the {name}."
        )));
    };
    let settled = needs.iter().filter(|&&need| need <= forks).count();
    let part = if settled == open.len() { String::new() } else { format!("{settled} of ") };
    Some(Advice::new(format!(
        "{opening}: {forks} forks a side (JMH's -f {forks}) would probably settle {part}the {name}."
    )))
}
