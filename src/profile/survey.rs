//! Every profile in the inputs, and the differences between those that pair up.

use super::{Difference, Summary};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entry, Identity, Note, NoteCode, Results, words};
use crate::pairing::Pairing;
use crate::policy::Options;
use serde::Serialize;

pub(crate) struct Profiled<'a> {
    pub input: &'a str,
    pub id: &'a Identity,
    pub summary: Summary<'a>,
}

#[derive(Serialize)]
pub(crate) struct Moved {
    #[serde(flatten)]
    pub id: Identity,
    pub baseline: String,
    pub variant: String,
    #[serde(flatten)]
    pub difference: Difference,
}

pub(crate) struct Survey<'a> {
    pub profiles: Vec<Profiled<'a>>,
    pub differences: Vec<Moved>,
    pub notes: Vec<Note>,
}

impl<'a> Survey<'a> {
    pub fn of(inputs: &'a [Results], options: &Options) -> Result<Self> {
        let mut survey = Self { profiles: Vec::new(), differences: Vec::new(), notes: Vec::new() };
        for input in inputs {
            if input.entries.iter().all(|entry| entry.profiles.is_empty()) {
                let cause = "holds no perfasm profile; run JMH with -prof perfasm and keep its console log";
                return Err(Error::new(ErrorKind::Empty, cause).in_file(&input.name));
            }
            let selected = || input.entries.iter().filter(|entry| options.selects(&[&entry.id.benchmark]));
            let profiled = |entry: &'a Entry| {
                Some(Profiled { input: &input.name, id: &entry.id, summary: Summary::of(&entry.profiles)? })
            };
            survey.profiles.extend(selected().filter_map(profiled));
            survey.notes.extend(input.notes.iter().cloned());
            let failures = selected().filter_map(|entry| {
                Some(Note::new(NoteCode::Failed, entry.failure.clone()?).about(&entry.id))
            });
            survey.notes.extend(failures);
        }
        if survey.profiles.is_empty() {
            return Err(Error::usage("no profile is left; check --include and --exclude"));
        }
        let is_asked = inputs.len() > 1 || options.by.is_some() || options.baseline.is_some();
        if is_asked || Pairing::is_evident(inputs) {
            match Pairing::new(inputs, &[], options) {
                Ok(pairing) => survey.pair(&pairing),
                Err(error) if is_asked => return Err(error),
                Err(error) => survey
                    .notes
                    .push(Note::new(NoteCode::NoDifference, format!("sides were not compared: {error}"))),
            }
        }
        Ok(survey)
    }

    fn pair(&mut self, pairing: &Pairing<'_>) {
        let mut unpaired = Vec::new();
        for case in &pairing.cases {
            let before = self.differences.len();
            for cell in case.cells.iter().filter(|cell| cell.variant != pairing.base) {
                let Some(difference) =
                    case.cell(pairing.base).and_then(|base| Difference::between(base, cell))
                else {
                    continue;
                };
                let [baseline, variant] =
                    [pairing.base, cell.variant].map(|variant| pairing.variants[variant].clone());
                self.differences.push(Moved { id: case.id.clone(), baseline, variant, difference });
            }
            unpaired.extend((self.differences.len() == before).then_some(&case.id));
        }
        if !unpaired.is_empty() {
            let message = "not compared, for want of a score and a profile of time on both sides";
            self.notes.push(Note::new(NoteCode::NoDifference, message).about(words::listed(unpaired, 3)));
        }
    }
}
