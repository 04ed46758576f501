//! Turns a run's blocks and the rows of its table into entries: one for each benchmark.

use super::log::{Block, Blocks, Series};
use super::table::{Part, Row};
use crate::model::{
    Abbreviations, Entry, Identity, Measurement, Mode, Note, NoteCode, Origin, Results, Section, Unit,
};
use foldhash::{HashMap, HashSet};

/// The note on a result whose iterations were set aside.
pub(super) fn contradiction() -> Note {
    let message = "the iterations do not add up to the score (a benchmark's own output can garble them), so the score and error were used";
    Note::new(NoteCode::IterationsUnusable, message)
}

/// Gives an entry its score. Only an encoding can lose a score; `NaN` is a benchmark gone wrong.
pub(super) fn primary(entry: &mut Entry, measurement: Measurement) {
    if !measurement.approximate && measurement.score.is_none_or(|score| score < 0.0) {
        entry.failure.get_or_insert_with(|| "its score is NaN, infinite or negative".to_owned());
    }
    entry.primary = Some(measurement);
}

/// A secondary result under the name that JMH 1.37 gives it; `None` for text such as `asm`.
pub(super) fn secondary(
    benchmark: &str,
    label: &str,
    measurement: Measurement,
) -> Option<(String, Measurement)> {
    (measurement.score.is_some() || measurement.approximate)
        .then(|| (metric_name(benchmark, label), measurement))
}

/// `·gc.count` and `@gc.count` are `gc.count`; `method·p0.50` is `p0.50`; `member·p0.50` is
/// `member:p0.50`. Whatever a wrong encoding made of the dot is not ASCII, or is `?`.
fn metric_name(benchmark: &str, label: &str) -> String {
    let is_dot = |c: char| !c.is_ascii() || matches!(c, '?' | '@');
    let label = label.trim().trim_start_matches(is_dot);
    match label.rsplit_once(is_dot).filter(|(_, rest)| rest.starts_with("p0.") || rest.starts_with("p1.")) {
        Some((owner, percentile)) => match owner.trim_end_matches(is_dot).rsplit(':').next() {
            Some(member) if Some(member) != benchmark.rsplit('.').next() => format!("{member}:{percentile}"),
            _ => percentile.to_owned(),
        },
        None => label.to_owned(),
    }
}

/// Adds `blocks` and the table below them to `results`. `ended` says that JMH closed the run.
pub(super) fn run(results: &mut Results, blocks: Blocks, parts: Vec<Part>, ended: bool, has_table: bool) {
    let mut runs = split_at_repeats(blocks);
    let last = runs.pop().unwrap_or_default();
    for aborted in runs {
        add_blocks(results, aborted, &mut [], false);
    }
    let mut sections: Vec<Section> = parts.iter().map(|part| part.section.clone()).collect();
    let mut rows: Vec<(Entry, u64)> =
        parts.into_iter().enumerate().flat_map(|(index, part)| entries(part, index)).collect();
    rows.sort_by_key(|(_, line)| *line);
    let mut rows: Vec<Option<Entry>> = rows.into_iter().map(|(entry, _)| Some(entry)).collect();

    let mut places: Vec<usize> = Vec::new();
    if !last.is_empty()
        && add_blocks(results, last, &mut rows, ended || (has_table && sections.is_empty()))
        && !sections.is_empty()
    {
        sections.remove(0);
        places.push(results.sections.len() - 1);
    }
    places.extend(results.sections.len()..results.sections.len() + sections.len());
    results.sections.extend(sections);
    results
        .entries
        .extend(rows.into_iter().flatten().map(|entry| Entry { section: places[entry.section], ..entry }));
}

/// A benchmark that comes again begins a new run: the one before was cut off.
fn split_at_repeats(blocks: Blocks) -> Vec<Blocks> {
    let (mut seen, mut starts) = (HashMap::default(), Vec::new());
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.has_header) {
        let is_repeat = |earlier: usize| starts.last() <= Some(&earlier) && blocks[earlier].id == block.id;
        if seen.insert(block.fingerprint, index).is_some_and(is_repeat) {
            starts.push(index);
        }
    }
    let mut first = blocks;
    let mut runs: Vec<Blocks> = starts.into_iter().rev().map(|start| first.split_off(start)).collect();
    runs.push(first);
    runs.reverse();
    runs
}

/// Joins each secondary row to its benchmark's. The entries' `section` is the part's number.
fn entries(part: Part, number: usize) -> Vec<(Entry, u64)> {
    let mut entries: Vec<(Entry, u64)> = Vec::new();
    let mut places: HashMap<Identity, usize> = HashMap::default();
    for (Row { id, metric, measurement, origin, .. }, line) in part.rows {
        let place = *places.entry(id).or_insert_with_key(|id| {
            entries.push((Entry::new(id.clone(), origin, number), line));
            entries.len() - 1
        });
        let entry = &mut entries[place].0;
        match metric {
            Some(label) => entry.secondary.extend(secondary(&entry.id.benchmark, &label, measurement)),
            None => primary(entry, measurement),
        }
    }
    entries
}

/// Adds one run's blocks, taking from `rows` those that repeat them. Returns whether the table's
/// first part belongs to this run.
fn add_blocks(results: &mut Results, blocks: Blocks, rows: &mut [Option<Entry>], ended: bool) -> bool {
    let claims = claims(&blocks, rows, ended);
    let closed = ended || claims.iter().any(Option::is_some);
    if !closed && blocks.iter().any(|block| block.has_header) {
        results.truncated = true;
        results.notes.push(Note::new(
            NoteCode::Truncated,
            "the log ends before its run does, so later benchmarks may be absent",
        ));
    }
    let section = results.sections.len();
    results
        .sections
        .push(Section { label: blocks.first().and_then(|block| block.label.clone()), context: false });
    results.entries.reserve(blocks.len());
    for (block, claim) in blocks.into_iter().zip(claims) {
        let is_elided = block.result.is_none() && block.failure.is_none() && block.series.len() == 0;
        match claim.map(|index| &mut rows[index]) {
            Some(Some(row)) if is_elided => {
                (row.environment, row.profiles) = (block.environment, block.profiles)
            }
            row => results.entries.extend(entry(*block, row.and_then(Option::take), section)),
        }
    }
    closed
}

/// For each block, the row that is its own: the one with its identity or, where parameters were
/// ambiguous or the header cut, its score. Unless JMH ended the run, the table may be another
/// run's, so the score must agree too.
fn claims(blocks: &Blocks, rows: &[Option<Entry>], ended: bool) -> Vec<Option<usize>> {
    let mut claims = vec![None; blocks.len()];
    if rows.is_empty() {
        return claims;
    }
    let score = |measurement: &Option<Measurement>| {
        measurement.as_ref().and_then(|known| known.score).map(f64::to_bits)
    };
    let (mut names, mut seen) = (Abbreviations::default(), HashSet::default());
    let mut by_identity: HashMap<(&str, Mode, String), Vec<usize>> = HashMap::default();
    let mut by_score: HashMap<(&str, u64), Vec<usize>> = HashMap::default();
    for (index, block) in blocks.iter().enumerate() {
        let name = block.id.benchmark.as_str();
        if seen.insert(name) {
            names.add(name);
        }
        by_identity.entry((name, block.id.mode, block.id.params.loose())).or_default().push(index);
        if let Some(score) = score(&block.result) {
            by_score.entry((name, score)).or_default().push(index);
        }
    }
    for (index, row) in rows
        .iter()
        .enumerate()
        .filter_map(|(index, row)| Some((index, row.as_ref().filter(|row| row.section == 0)?)))
    {
        let full_names =
            || [row.id.benchmark.as_str()].into_iter().chain(names.expand(&row.id.benchmark).iter().copied());
        let is_free = |at: &usize| claims[*at].is_none();
        let agrees =
            |at: &usize| blocks[*at].result.is_none() || score(&blocks[*at].result) == score(&row.primary);
        let same = || {
            full_names()
                .filter_map(|name| by_identity.get(&(name, row.id.mode, row.id.params.loose())))
                .flatten()
                .copied()
                .filter(is_free)
        };
        let scored = || {
            full_names()
                .filter_map(|name| by_score.get(&(name, score(&row.primary)?)))
                .flatten()
                .copied()
                .filter(is_free)
        };
        let fits = |at: &usize| !blocks[*at].has_header || blocks[*at].id.mode == row.id.mode;
        if let Some(at) =
            same().find(agrees).or_else(|| scored().find(fits)).or_else(|| same().find(|_| ended))
        {
            claims[at] = Some(index);
        }
    }
    claims
}

fn entry(mut block: Block, row: Option<Entry>, section: usize) -> Option<Entry> {
    let planned = block.planned().filter(|_| block.failure.is_none());
    let count = planned.or(Some(block.series.len())).filter(|&count| count > 0);
    let mut result =
        block.result.take().or_else(|| block.series.summary().filter(|_| block.ends_without_result()));
    let mut entry = Entry::new(block.id, Origin::Log, section);
    (entry.environment, entry.profiles, entry.failure) = (block.environment, block.profiles, block.failure);
    let named =
        |(label, measurement): (String, Measurement)| secondary(&entry.id.benchmark, &label, measurement);
    entry.secondary = block.secondary.into_iter().filter_map(named).collect();
    for (_, measurement) in entry.secondary.iter_mut().filter(|(_, measurement)| measurement.unit.is_total())
    {
        // JMH prints a meaningless 0.001 as the error of a sum.
        measurement.error = None;
    }
    if let Some(result) = &mut result {
        result.count = result.count.or(count);
        if !block.has_header {
            entry.id.mode = Mode::of_unit(&result.unit);
        }
    }
    if let Some(row) = row {
        if row.id.params.loose() != entry.id.params.loose() {
            entry.id.params = row.id.params;
        }
        entry.id.mode = row.id.mode;
        result = row.primary.or(result);
        let from_row: HashSet<&String> = row.secondary.iter().map(|(name, _)| name).collect();
        entry.secondary.retain(|(name, _)| !from_row.contains(name));
        entry.secondary.extend(row.secondary);
    }
    let Some(mut result) = result else {
        if block.has_header {
            entry.failure.get_or_insert_with(|| "the log ends before its result".to_owned());
        }
        return (entry.failure.is_some() || !entry.profiles.is_empty()).then_some(entry);
    };
    result.fork_count = block.forks;
    let sampled = entry.id.mode == Mode::Sample;
    // A web page or Markdown may swallow `<failure>`, but the table still counts what completed.
    if let Some((done, planned)) =
        result.count.zip(planned).filter(|(done, planned)| done < planned && !sampled)
    {
        entry.failure = Some(format!("only {done} of {planned} iterations completed, so it threw"));
    }
    let is_whole = planned.is_none_or(|planned| planned == block.series.len());
    let is_judged = block.series.len() > 0 && !block.series.approximate && !result.approximate;
    if is_judged && !((is_whole || !sampled) && block.series.attach(&mut result, sampled)) {
        entry.notes.push(contradiction());
    }
    if !entry.secondary.is_empty() {
        attach_secondaries(&mut entry, block.secondary_series, block.forks);
    }
    primary(&mut entry, result);
    Some(entry)
}

fn attach_secondaries(entry: &mut Entry, all: Vec<(String, Series)>, forks: Option<u32>) {
    let name = |(label, series): (String, Series)| (metric_name(&entry.id.benchmark, &label), series);
    let mut all: HashMap<String, Series> = all.into_iter().map(name).collect();
    for (name, measurement) in &mut entry.secondary {
        measurement.fork_count = forks;
        // What has no value in the iterations has one for each fork.
        let series = all.remove(name);
        measurement.count = measurement.count.or(series.as_ref().map(Series::len)).or(forks.map(u64::from));
        let is_time = |series: &Series| matches!(series.unit, Some(Unit::TimePerOp(_)));
        if let Some(series) = series.filter(|series| !(series.approximate && is_time(series))) {
            series.attach(measurement, false);
        }
    }
}
