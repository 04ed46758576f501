//! Merges one block of a log with its row of the closing table.

use crate::model::{Entry, Measurement, Mode, Origin, Unit};
use crate::read::log::{Block, Series, nmt};
use crate::read::metric;
use foldhash::{HashMap, HashSet};

/// The entry for a block, or `None` where the block tells nothing.
pub(super) fn merge(mut block: Block, row: Option<Entry>, section: usize) -> Option<Entry> {
    let planned = block.planned().filter(|_| block.failure.is_none());
    let mut result = take_result(&mut block, planned);
    let mut entry = Entry::new(block.id, Origin::Log, section);
    entry.environment = block.environment;
    entry.profiles = block.profiles;
    entry.failure = block.failure;
    entry.secondary = named_secondaries(&entry.id.benchmark, block.secondary);
    if let Some(result) = result.as_ref().filter(|_| !block.has_header) {
        entry.id.mode = Mode::of_unit(&result.unit);
    }
    if let Some(mut row) = row {
        result = row.primary.take().or(result);
        prefer_row(&mut entry, row);
    }
    let Some(mut result) = result else {
        if block.has_header {
            entry.failure.get_or_insert_with(|| "the log ends before its result".to_owned());
        }
        return (entry.failure.is_some() || !entry.profiles.is_empty()).then_some(entry);
    };
    result.fork_count = block.forks;
    check_count(&mut entry, &result, planned);
    attach_iterations(&mut entry, &mut result, block.series, planned);
    attach_secondary_iterations(&mut entry, block.secondary_series, block.forks);
    entry.secondary.extend(nmt::metric(block.nmt_bytes.into_values().collect()));
    metric::set_score(&mut entry, result);
    Some(entry)
}

/// The block's result, with the number of iterations behind it.
fn take_result(block: &mut Block, planned: Option<u64>) -> Option<Measurement> {
    let printed = block.result.take();
    let mut result = printed.or_else(|| block.series.summary().filter(|_| block.ends_without_result()))?;
    let count = planned.unwrap_or(block.series.len());
    result.count = result.count.or((count > 0).then_some(count));
    Some(result)
}

fn named_secondaries(benchmark: &str, labelled: Vec<(String, Measurement)>) -> Vec<(String, Measurement)> {
    labelled
        .into_iter()
        .filter_map(|(label, mut measurement)| {
            // JMH prints a meaningless 0.001 as the error of a sum.
            measurement.error = measurement.error.filter(|_| !measurement.unit.is_total());
            metric::secondary(benchmark, &label, measurement)
        })
        .collect()
}

/// Where the row and the block both tell something, the row cannot have been garbled.
fn prefer_row(entry: &mut Entry, row: Entry) {
    if row.id.params.loose() != entry.id.params.loose() {
        entry.id.params = row.id.params;
    }
    entry.id.mode = row.id.mode;
    let in_row: HashSet<&String> = row.secondary.iter().map(|(name, _)| name).collect();
    entry.secondary.retain(|(name, _)| !in_row.contains(name));
    entry.secondary.extend(row.secondary);
}

/// A web page or Markdown may swallow `<failure>`, but the table still counts what completed.
fn check_count(entry: &mut Entry, result: &Measurement, planned: Option<u64>) {
    // In sample mode, the count is of calls and not of iterations.
    if let (Some(done), Some(planned)) = (result.count, planned)
        && done < planned
        && entry.id.mode != Mode::Sample
    {
        entry.failure = Some(format!("only {done} of {planned} iterations completed, so it threw"));
    }
}

/// Gives the result its iterations or, where they contradict it, gives the entry a note.
fn attach_iterations(entry: &mut Entry, result: &mut Measurement, series: Series, planned: Option<u64>) {
    if series.len() == 0 || series.approximate || result.approximate {
        return;
    }
    let is_sampled = entry.id.mode == Mode::Sample;
    // A sampled score is checked only loosely, which would not reveal that iterations were lost.
    let lacks_some = is_sampled && planned.is_some_and(|planned| planned != series.len());
    if lacks_some || !series.attach(result, is_sampled) {
        entry.notes.push(metric::unusable_iterations());
    }
}

fn attach_secondary_iterations(entry: &mut Entry, labelled: Vec<(String, Series)>, forks: Option<u32>) {
    if entry.secondary.is_empty() {
        return;
    }
    let mut series_by_name: HashMap<String, Series> = labelled
        .into_iter()
        .map(|(label, series)| (metric::name(&entry.id.benchmark, &label), series))
        .collect();
    for (name, measurement) in &mut entry.secondary {
        let series = series_by_name.remove(name);
        measurement.fork_count = forks;
        // A metric that has no value in the iterations has one for each fork.
        measurement.count = measurement.count.or(series.as_ref().map(Series::len)).or(forks.map(u64::from));
        // An approximate value stands as 0, which is near enough for a count but not for a time.
        let usable =
            series.filter(|series| !(series.approximate && matches!(series.unit, Some(Unit::TimePerOp(_)))));
        if let Some(series) = usable {
            series.attach(measurement, false);
        }
    }
}
