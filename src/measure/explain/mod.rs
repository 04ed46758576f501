//! `--explain`: profiles the benchmarks that regressed, with the JDK's own Flight Recorder.
//!
//! Recording slows a JVM down, so it is done in further forks, after the verdicts are in. Nothing here
//! can change a verdict, and whatever goes wrong becomes a note on the row.
//!
//! `recorder` runs one such fork and reads its recording. This module decides how many forks a side
//! needs, and how long. The stacks are [kept](causes) in the run folder, where `gate` and `profile` find
//! them again without any JDK, and where a resumed run finds what it need not repeat.

mod recorder;

use super::experiment::Experiment;
use crate::compare::{Comparison, Verdict};
use crate::error::Result;
use crate::folder::causes::{self, ProfiledCase, StoredProfiles};
use crate::group::group_by;
use crate::model::words::counted;
use crate::model::{Entry, Note, NoteCode, Quantity, Results, Stage};
use crate::profile::{Explanation, Side};
use recorder::Recorder;
use std::path::PathBuf;
use std::time::Duration;

/// With two forks a side, a method that only one JVM compiled badly is not taken for a cause.
const FEWEST_FORKS: usize = 2;
const MOST_FORKS: usize = 4;

/// With this many samples a side, a method's share is known to within two percentage points.
const ENOUGH_TIME_SAMPLES: u64 = 2500;

/// Fewer are needed of allocation, whose total is counted exactly and does not vary between JVMs.
const ENOUGH_ALLOCATION_SAMPLES: u64 = 400;

/// A side that ends with less than this fraction of enough gets a note.
const TOO_FEW: f64 = 0.2;

const SHORTEST_RECORDING: Duration = Duration::from_secs(2);
const LONGEST_RECORDING: Duration = Duration::from_secs(15);

/// A recording is planned to be this much longer than the samples so far suggest.
const MARGIN: f64 = 1.25;

const MOST_ROWS: usize = 5;

/// Whether a row regressed in something that a profile can explain.
fn is_wanted(row: &Comparison) -> bool {
    row.verdict == Verdict::Regressed
        && row.earlier.is_none()
        && Explanation::quantity_of(&row.metric).is_some()
}

/// The `findings` whose rows are to be profiled. Each takes about half a minute, and the cases of one benchmark mostly
/// have one cause. So after a screen, or where many rows regressed, it takes only the worst case of each benchmark,
/// and only as many as a report spells out, unless the user `wants_all`.
pub(crate) fn wanted<T>(
    findings: impl IntoIterator<Item = T>,
    row_of: impl Fn(&T) -> &Comparison,
    wants_all: bool,
) -> Vec<T> {
    let mut wanted = Vec::from_iter(findings.into_iter().filter(|finding| is_wanted(row_of(finding))));
    let was_screened = wanted.iter().any(|finding| row_of(finding).stage == Some(Stage::Confirm));
    if wants_all || (wanted.len() <= MOST_ROWS && !was_screened) {
        return wanted;
    }
    wanted.sort_by(|a, b| Comparison::largest_overhead_first(row_of(a), row_of(b)));
    let benchmarks = group_by(wanted, |finding| {
        let row = row_of(finding);
        (row.benchmark().to_owned(), row.metric.clone())
    });
    benchmarks.into_values().filter_map(|cases| cases.into_iter().next()).take(MOST_ROWS).collect()
}

/// Profiles both sides of each row, whatever its verdict, and gives the row its explanation. The rows
/// must come from `experiment`, with the variant `baseline` as their base. `changed_files` are those
/// that differ between the sides, where git knows them.
pub(crate) fn explain(
    experiment: &mut Experiment<'_>,
    baseline: &str,
    mut rows: Vec<&mut Comparison>,
    changed_files: Option<&[PathBuf]>,
) {
    rows.retain(|row| Explanation::quantity_of(&row.metric).is_some());
    if rows.is_empty() {
        return;
    }
    let obstacle = match record_rows(experiment, baseline, &rows, changed_files) {
        Ok(true) => None,
        Ok(false) => Some("profiling was stopped before it was done; the same command resumes it".to_owned()),
        Err(error) => Some(format!("profiling failed: {error}")),
    };
    // The folder has just given the verdicts, and if it can no longer be read they stand unexplained.
    let inputs = experiment.folder().inputs_with_profiles().unwrap_or_default();
    for row in rows {
        let overhead =
            row.overhead.filter(|_| row.verdict != Verdict::Suspect).map(|overhead| overhead.estimate);
        let [base, candidate] = [baseline, &row.variant].map(|label| side_of(row, label, &inputs));
        row.explanation = Explanation::of_sides(&base, &candidate, &row.metric, overhead);
        row.notes.retain(|note| note.kind() != NoteCode::NoProfile);
        row.notes.append(&mut row.explanation.notes);
        if row.explanation.flame_graph.is_none() {
            row.notes.extend(obstacle.clone().map(|message| Note::new(NoteCode::NoProfile, message)));
        }
    }
}

fn side_of<'a>(row: &Comparison, label: &str, inputs: &'a [Results]) -> Side<'a> {
    let entries = inputs.iter().filter(|input| input.name == label).flat_map(|input| &input.entries);
    let runs: Vec<&Entry> = entries
        .filter(|entry| entry.id == row.subject.id && entry.condition == row.subject.condition)
        .collect();
    Side { profiled: runs.iter().copied().filter(|entry| !entry.profiles.is_empty()).collect(), runs }
}

/// Returns false if Ctrl-C or the time limit ended it.
fn record_rows(
    experiment: &mut Experiment<'_>,
    baseline: &str,
    rows: &[&mut Comparison],
    changed_files: Option<&[PathBuf]>,
) -> Result<bool> {
    let folder = experiment.folder().path.clone();
    // What is damaged is simply recorded again.
    let mut store = StoredProfiles::read(&folder).unwrap_or_default();
    if let Some(paths) = changed_files {
        store.changed_files =
            Some(paths.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect());
    }
    store.write(&folder)?;
    for row in rows {
        let quantity = Explanation::quantity_of(&row.metric).unwrap_or_default();
        for label in [baseline, &row.variant] {
            let place = store.place_of(label, row.subject.condition.as_deref(), &row.subject.id);
            store.records[place].problem = None;
            while let Some(length) = next_recording(&store.records[place], quantity) {
                let record = &mut store.records[place];
                let name = format!("{}-{label}-{}.jfr", place + 1, record.forks.len() + 1);
                let recorder = Recorder { length, quantity, file: causes::directory(&folder).join(name) };
                match recorder.run(experiment, record) {
                    Ok(Some(fork)) => {
                        record.forks.push(fork);
                        experiment.say(&progress_line(record, quantity));
                    }
                    Ok(None) => return Ok(false),
                    Err(error) => record.problem = Some(format!("{label} could not be profiled: {error}")),
                }
                store.write(&folder)?;
            }
            note_too_few_samples(&mut store.records[place], quantity);
        }
    }
    store.write(&folder).map(|()| true)
}

fn progress_line(record: &ProfiledCase, quantity: Quantity) -> String {
    let (forks, samples) =
        (counted(record.forks.len(), "fork"), counted(record.samples(quantity) as usize, "sample"));
    format!("profiled {} in {}: {samples} in {forks}", record.id, record.variant)
}

fn enough_samples(quantity: Quantity) -> u64 {
    if quantity == Quantity::Allocation { ENOUGH_ALLOCATION_SAMPLES } else { ENOUGH_TIME_SAMPLES }
}

/// How long the next fork of a side should record, or `None` if the side needs no more.
fn next_recording(record: &ProfiledCase, quantity: Quantity) -> Option<Duration> {
    let (forks, samples) = (record.forks.len(), record.samples(quantity));
    let missing = if record.has_nothing_to_sample(quantity) {
        0
    } else {
        enough_samples(quantity).saturating_sub(samples)
    };
    if record.problem.is_some() || forks >= MOST_FORKS || (forks >= FEWEST_FORKS && missing == 0) {
        return None;
    }
    let seconds_so_far: f64 = record.forks.iter().map(|fork| fork.seconds).sum();
    let needed = MARGIN * missing as f64 * seconds_so_far / samples.max(1) as f64;
    Some(Duration::from_secs_f64(
        needed.clamp(SHORTEST_RECORDING.as_secs_f64(), LONGEST_RECORDING.as_secs_f64()).ceil(),
    ))
}

fn note_too_few_samples(record: &mut ProfiledCase, quantity: Quantity) {
    let samples = record.samples(quantity);
    let has_too_few = (samples as f64) < TOO_FEW * enough_samples(quantity) as f64;
    if record.problem.is_none() && has_too_few && !record.has_nothing_to_sample(quantity) {
        record.problem = Some(format!(
            "{} gave only {} in {}, so a cause may have been missed",
            record.variant,
            counted(samples as usize, "sample"),
            counted(record.forks.len(), "profiled fork"),
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stacks;
    use crate::policy::Options;
    use crate::read::Reader;

    /// The length of the next recording, after forks of two seconds with these numbers of samples.
    fn seconds_after(samples: &[u32]) -> Option<u64> {
        let mut store = StoredProfiles::default();
        let id = serde_json::from_str(r#"{"benchmark": "a.B.c", "params": {}, "mode": "avgt"}"#).unwrap();
        let place = store.place_of("new", None, &id);
        for &count in samples {
            let profile = Stacks::default().into_profile("jfr time", Quantity::Time, count.into());
            store.records[place].forks.push(causes::ProfiledFork::new(2.0, None, &[profile]));
        }
        next_recording(&store.records[place], Quantity::Time).map(|length| length.as_secs())
    }

    #[test]
    fn a_side_is_recorded_twice_and_then_until_it_has_enough_samples() {
        assert_eq!(
            [seconds_after(&[]), seconds_after(&[9000]), seconds_after(&[1300, 1200])],
            [Some(2), Some(2), None]
        );
        // 2,000 more at 250 a second, and a quarter on top.
        assert_eq!(seconds_after(&[500]), Some(10));
        assert_eq!([seconds_after(&[0, 0, 0]), seconds_after(&[0; 4])], [Some(15), None]);
    }

    /// The names of the rows to profile, where `A.a` and `A.b` have so many sizes, and a larger one suffers more.
    fn profiled(sizes: u32, stage: Stage, wants_all: bool) -> Vec<String> {
        let inputs = [0, 100].map(|extra| {
            let mut table = "Benchmark (size) Mode Cnt Score Error Units\n".to_owned();
            for (name, size) in ["a", "b"].iter().flat_map(|name| (1..=sizes).map(move |size| (name, size))) {
                table += &format!("A.{name} {size} avgt 25 {}.000 ± 0.100 ns/op\n", 100 + extra * size);
            }
            Reader::new().read(&extra.to_string(), table.as_bytes()).unwrap()
        });
        let mut rows = crate::compare::compare(&inputs, &Options::default()).unwrap().comparisons;
        rows.iter_mut().for_each(|row| row.stage = Some(stage));
        wanted(&rows, |row| row, wants_all).iter().map(|row| row.subject.id.to_string()).collect()
    }

    #[test]
    fn of_many_rows_and_after_a_screen_only_the_worst_case_of_each_benchmark_is_profiled() {
        assert_eq!(profiled(2, Stage::Own, false).len(), 4);
        assert_eq!(profiled(3, Stage::Own, false), ["A.a size=3", "A.b size=3"]);
        assert_eq!(profiled(2, Stage::Confirm, false), ["A.a size=2", "A.b size=2"]);
        assert_eq!(profiled(3, Stage::Confirm, true).len(), 6);
    }
}
