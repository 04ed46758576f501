//! Every profile in the inputs, and the differences between those that pair up.

use super::explanation::read_files;
use super::pair::{Pair, Side};
use super::{Difference, Summary};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{OrderedMap, group_by};
use crate::model::{Entry, Identity, Mode, Note, NoteCode, Params, Results, words};
use crate::pairing::Pairing;
use crate::policy::Options;
use foldhash::HashMap;
use std::sync::Arc;

/// What one profiler saw of one benchmark in one input.
pub(crate) struct Profiled<'a> {
    pub input: &'a str,
    pub id: &'a Identity,
    pub condition: Option<&'a str>,
    pub summary: Summary<'a>,
}

/// Where the time or the allocation of one case moved from the baseline to a variant.
pub(crate) struct Moved {
    pub id: Identity,
    pub condition: Option<Arc<str>>,
    pub baseline: String,
    pub variant: String,
    pub difference: Difference,
}

/// The overheads of the scores that a verdict found regressed, by case, condition and variant.
pub(crate) type Regressions<'r> = HashMap<(&'r Identity, Option<&'r str>, &'r str), f64>;

#[derive(Default)]
pub(crate) struct Survey<'a> {
    pub profiles: Vec<Profiled<'a>>,
    pub differences: Vec<Moved>,
    pub notes: Vec<Note>,
}

impl<'a> Survey<'a> {
    pub fn of(inputs: &'a [Results], options: &Options, regressions: &Regressions<'_>) -> Result<Self> {
        let mut survey = Self::default();
        for input in inputs {
            survey.add(input, options)?;
        }
        if survey.profiles.is_empty() {
            return Err(Error::usage("no profile is left; check --include and --exclude"));
        }
        let is_asked = inputs.len() > 1 || options.by.is_some() || options.baseline.is_some();
        if inputs.len() > 1 && inputs.iter().any(has_no_scores) {
            survey.compare_inputs(inputs, options)?;
        } else if is_asked || Pairing::is_evident(inputs) {
            match Pairing::new(inputs, &[], options) {
                Ok(pairing) => survey.compare_cases(&pairing, regressions),
                Err(error) if is_asked => return Err(error),
                Err(error) => {
                    let message = format!("sides were not compared: {error}");
                    survey.notes.push(Note::new(NoteCode::NoDifference, message));
                }
            }
        }
        Ok(survey)
    }

    fn add(&mut self, input: &'a Results, options: &Options) -> Result<()> {
        let selected: Vec<&Entry> =
            input.entries.iter().filter(|entry| options.selects(&[&entry.id.benchmark])).collect();
        let (profiles_before, notes_before) = (self.profiles.len(), self.notes.len());
        self.notes.extend(input.notes.iter().cloned());
        self.notes.extend(read_files(selected.iter().flat_map(|entry| &entry.profiles)));
        // In a run folder, each fork of a case is an entry of its own.
        let cases = group_by(selected.iter().copied().enumerate(), |&(index, entry)| match entry.round {
            Some(_) => (Some((&entry.id, &entry.condition)), 0),
            None => (None, index),
        });
        for entries in cases.values() {
            let (id, condition) = (&entries[0].1.id, entries[0].1.condition.as_deref());
            let summaries = Summary::all(entries.iter().flat_map(|(_, entry)| &entry.profiles));
            let sampled = summaries.into_iter().filter(Summary::has_samples);
            self.profiles.extend(sampled.map(|summary| Profiled {
                input: &input.name,
                id,
                condition,
                summary,
            }));
        }
        let failures = selected
            .iter()
            .filter_map(|entry| Some(Note::new(NoteCode::Failed, entry.failure.clone()?).about(&entry.id)));
        self.notes.extend(failures);
        let has_placeholders_or_profiles = input.entries.iter().any(|entry| !entry.profiles.is_empty());
        let obstacle = self.notes[notes_before..].iter().find(|note| note.kind() == NoteCode::NoProfile);
        let cause = match obstacle {
            Some(note) if self.profiles.len() == profiles_before => {
                format!("holds no profile: {}", note.message())
            }
            None if !has_placeholders_or_profiles => {
                "holds no profile; run JMH with -prof jfr, -prof async, \
                -prof stack or -prof perfasm and keep its console log, or use `jmhstat run --explain`"
                    .to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Empty, cause).in_file(&input.name))
    }

    fn compare_cases(&mut self, pairing: &Pairing<'_>, regressions: &Regressions<'_>) {
        let mut unpaired = Vec::new();
        for case in &pairing.cases {
            let count_before = self.differences.len();
            if let Some(base) = case.cell(pairing.base).map(Side::from) {
                for cell in case.cells.iter().filter(|cell| cell.variant != pairing.base) {
                    let names =
                        [pairing.base, cell.variant].map(|variant| pairing.variants[variant].as_str());
                    let overhead = regressions.get(&(&case.id, case.condition.as_deref(), names[1])).copied();
                    self.compare(&case.id, &case.condition, names, [&base, &cell.into()], overhead);
                }
            }
            unpaired.extend((self.differences.len() == count_before).then_some(&case.id));
        }
        self.note_unpaired(unpaired);
    }

    /// Compares inputs of which some are only profiles. Without a score they make no cases, so each
    /// input is one side, and the first is the base unless another is named.
    fn compare_inputs(&mut self, inputs: &[Results], options: &Options) -> Result<()> {
        let base = match &options.baseline {
            None => &inputs[0],
            Some(name) => inputs.iter().find(|input| input.name == *name).ok_or_else(|| {
                let names = words::listed(inputs.iter().map(|input| &input.name), 5);
                Error::usage(format!("--baseline {name} is none of the inputs, which are {names}"))
            })?,
        };
        let mut unpaired = Vec::new();
        let base_sides = sides_by_benchmark(base);
        for input in inputs.iter().filter(|&input| !std::ptr::eq(input, base)) {
            for (benchmark, side) in sides_by_benchmark(input) {
                let (id, count_before) = (&side.profiled[0].id, self.differences.len());
                if let Some(base_side) = base_sides.get(&benchmark) {
                    self.compare(id, &None, [&base.name, &input.name], [base_side, &side], None);
                }
                unpaired.extend((self.differences.len() == count_before).then_some(id));
            }
        }
        self.note_unpaired(unpaired);
        Ok(())
    }

    fn compare(
        &mut self,
        id: &Identity,
        condition: &Option<Arc<str>>,
        [baseline, variant]: [&str; 2],
        [base, candidate]: [&Side<'_>; 2],
        overhead: Option<f64>,
    ) {
        for pair in
            Pair::all(base, candidate).iter().filter(|pair| pair.summaries.iter().any(Summary::has_samples))
        {
            let difference = Difference::of(pair, overhead);
            self.differences.push(Moved {
                id: id.clone(),
                condition: condition.clone(),
                baseline: baseline.into(),
                variant: variant.into(),
                difference,
            });
        }
    }

    fn note_unpaired(&mut self, unpaired: Vec<&Identity>) {
        if !unpaired.is_empty() {
            let message =
                "not compared, because the two sides do not both have a profile of time or of allocation";
            self.notes.push(Note::new(NoteCode::NoDifference, message).about(words::listed(unpaired, 3)));
        }
    }
}

fn has_no_scores(input: &Results) -> bool {
    input.entries.iter().all(|entry| entry.primary.is_none() && entry.failure.is_none())
}

fn sides_by_benchmark(input: &Results) -> OrderedMap<(&str, &Params, Mode), Side<'_>> {
    let profiled = input.entries.iter().filter(|entry| !entry.profiles.is_empty());
    let groups = group_by(profiled, |entry| (entry.id.benchmark.as_str(), &entry.id.params, entry.id.mode));
    groups
        .into_iter()
        .map(|(key, entries)| (key, Side { runs: entries.clone(), profiled: entries }))
        .collect()
}
