//! The forks that a run has so far, by case and side.
//!
//! A fork's round is not stored: it is the fork's place among those of its result. This is where each
//! entry is given its round and its condition, which is all that `compare` needs to pair it.

use super::manifest::{Case, Manifest};
use super::version::BaseRuns;
use crate::model::{Entry, Identity, Note, NoteCode, Results, Section, Stage, StoppingRule};
use foldhash::HashMap;
use std::sync::Arc;

const MENDED: &str =
    "it crashes only on the base, so the change mended it, and there is nothing to compare it with";
const OTHER_BENCHMARK: &str =
    "the benchmark itself was changed, and each side ran its own version, so they may do different work";

/// One side's forks of one case, oldest first. One start of JMH gives several results where it runs
/// all the values of a parameter.
#[derive(Clone, Default)]
struct Series {
    entries: Vec<Entry>,
    /// How many forks of each result completed.
    completed: HashMap<Identity, usize>,
}

impl Series {
    fn add(&mut self, mut entry: Entry) {
        let earlier = self.completed.get(&entry.id).copied().unwrap_or(0);
        entry.round = Some(earlier + 1);
        if entry.failure.is_none() {
            self.completed.insert(entry.id.clone(), earlier + 1);
        }
        // The manifest vouches that all these forks ran alike. What they record can still differ, since
        // a failure knows only the options that it was asked to run with.
        if let Some(first) = self.entries.first() {
            entry.environment.clone_from(&first.environment);
        }
        self.entries.push(entry);
    }

    fn rounds(&self) -> usize {
        self.completed.values().copied().max().unwrap_or(0)
    }

    /// Whether all that it measures has failed, so that more forks would tell nothing.
    fn is_lost(&self) -> bool {
        let failed: Vec<&Identity> =
            self.entries.iter().filter(|entry| entry.failure.is_some()).map(|entry| &entry.id).collect();
        !failed.is_empty()
            && self.completed.keys().all(|id| failed.iter().any(|failure| Case::covers(failure, id)))
    }
}

/// The sides that have a case, each with its series.
type Sides = Vec<(usize, Series)>;

/// Those that have not failed, each with its number of forks.
fn alive(sides: &Sides) -> impl Iterator<Item = (usize, usize)> {
    sides.iter().filter(|(_, series)| !series.is_lost()).map(|(side, series)| (*side, series.rounds()))
}

fn whole_rounds(sides: &Sides) -> Option<usize> {
    alive(sides).map(|(_, forks)| forks).min()
}

/// Where a side's entries go among the inputs of `compare`.
struct Destination {
    input: usize,
    condition: Option<Arc<str>>,
}

pub(crate) struct Forks {
    /// For each case, the forks of the stage that it has come to.
    cases: Vec<Sides>,
    /// The same of its screen, once it is being confirmed.
    screens: Vec<Sides>,
    /// For each case.
    stages: Vec<Stage>,
    /// For each case.
    base_runs: Vec<Option<BaseRuns>>,
    /// By case and side, the change that a probe ran into.
    reached: HashMap<(usize, usize), Arc<str>>,
    labels: Vec<String>,
    /// The index of the base among the labels.
    base: usize,
    /// For each side.
    destinations: Vec<Destination>,
    pub rule: StoppingRule,
}

impl Forks {
    pub fn new(manifest: &Manifest) -> Self {
        let labels = manifest.labels();
        let destinations = manifest.sides.iter().map(|side| Destination {
            input: labels.get_index_of(side.label.as_str()).unwrap_or_default(),
            condition: side.condition.as_deref().map(Arc::from),
        });
        let cases = manifest.cases.iter().map(|case| {
            let measured = case.sides.iter().filter(|_| case.not_measured.is_none());
            measured.map(|&side| (side, Series::default())).collect()
        });
        let reached = manifest.cases.iter().enumerate().flat_map(|(index, case)| {
            case.reached.iter().map(move |(side, name)| ((index, *side), name.as_str().into()))
        });
        Self {
            reached: reached.collect(),
            cases: cases.clone().collect(),
            screens: cases.collect(),
            stages: manifest.cases.iter().map(|case| case.stage).collect(),
            base_runs: manifest.cases.iter().map(|case| case.base_runs).collect(),
            base: labels.get_index_of(manifest.baseline.as_str()).unwrap_or_default(),
            destinations: destinations.collect(),
            labels: labels.into_iter().map(str::to_owned).collect(),
            rule: manifest.stopping.clone(),
        }
    }

    pub fn cases(&self) -> std::ops::Range<usize> {
        0..self.cases.len()
    }

    pub fn stage(&self, case: usize) -> Stage {
        self.stages[case]
    }

    /// Adds forks or failures to the stage that the case has come to.
    pub fn add(&mut self, case: usize, side: usize, entries: impl IntoIterator<Item = Entry>) {
        self.add_to_stage(self.stages[case], case, side, entries);
    }

    pub(super) fn add_to_stage(
        &mut self,
        stage: Stage,
        case: usize,
        side: usize,
        entries: impl IntoIterator<Item = Entry>,
    ) {
        let sides = if stage == self.stages[case] { &mut self.cases[case] } else { &mut self.screens[case] };
        if let Some((_, series)) = sides.iter_mut().find(|(other, _)| *other == side) {
            let condition = &self.destinations[side].condition;
            for entry in entries {
                series.add(Entry { section: 0, condition: condition.clone(), ..entry });
            }
        }
    }

    /// Ends the screen of a case. Of its forks, only the failures still count.
    pub fn begin_confirming(&mut self, case: usize) {
        std::mem::swap(&mut self.cases[case], &mut self.screens[case]);
        self.stages[case] = Stage::Confirm;
        for (side, series) in self.screens[case].clone() {
            self.add(case, side, series.entries.into_iter().filter(|entry| entry.failure.is_some()));
        }
    }

    /// The sides of a case that have not failed, each with its number of forks in the present stage.
    pub fn alive(&self, case: usize) -> impl Iterator<Item = (usize, usize)> {
        alive(&self.cases[case])
    }

    /// How many rounds all of them have; `None` where all have failed, or the case is not measured.
    pub fn rounds(&self, case: usize) -> Option<usize> {
        whole_rounds(&self.cases[case])
    }

    /// Whether a case is to be measured, and has no whole round in any stage.
    pub fn is_unreached(&self, case: usize) -> bool {
        whole_rounds(self.judged(case).1) == Some(0)
    }

    /// The forks that a case is judged by. Until it has a confirming round, those are its screen's.
    fn judged(&self, case: usize) -> (Stage, &Sides) {
        let has_failed = self.cases[case].iter().any(|(_, series)| series.is_lost());
        if self.rounds(case) == Some(0) && whole_rounds(&self.screens[case]) > Some(0) && !has_failed {
            (Stage::Screen, &self.screens[case])
        } else {
            (self.stages[case], &self.cases[case])
        }
    }

    /// An input for each label, with the forks of these cases. Those of an interrupted round have no
    /// partners yet, and are left out.
    pub fn inputs(&self, cases: std::ops::Range<usize>) -> Vec<Results> {
        let empty = Results {
            sections: vec![Section::default()],
            stopping: Some(self.rule.clone()),
            ..Results::default()
        };
        let mut inputs: Vec<Results> =
            self.labels.iter().map(|label| empty.clone().labelled(label)).collect();
        for case in cases {
            let (stage, sides) = self.judged(case);
            let whole_rounds = whole_rounds(sides).unwrap_or(usize::MAX);
            let mended = self.mended(case);
            for (side, series) in sides {
                let input = self.destinations[*side].input;
                let kept = series
                    .entries
                    .iter()
                    .filter(|entry| entry.failure.is_some() || entry.round <= Some(whole_rounds));
                for entry in kept {
                    let note = match (
                        mended.iter().find(|failed| Case::covers(failed, &entry.id)),
                        self.base_runs[case],
                    ) {
                        (Some(_), _) if input == self.base => continue,
                        (Some(_), _) => Some(Note::new(NoteCode::Mended, MENDED)),
                        (None, Some(BaseRuns::Another)) => {
                            Some(Note::new(NoteCode::OtherBenchmark, OTHER_BENCHMARK))
                        }
                        _ => None,
                    };
                    let notes = entry.notes.iter().cloned().chain(note).collect();
                    let reached = self.reached.get(&(case, *side)).cloned();
                    inputs[input].entries.push(Entry { notes, reached, stage: Some(stage), ..entry.clone() });
                }
            }
        }
        inputs
    }

    /// The results of a case whose own version crashes on the base, and nowhere else.
    fn mended(&self, case: usize) -> Vec<&Identity> {
        if !matches!(self.base_runs[case], Some(BaseRuns::TheSame | BaseRuns::Another)) {
            return Vec::new();
        }
        let entries = |of_base: bool| {
            let sides = self.cases[case]
                .iter()
                .filter(move |(side, _)| (self.destinations[*side].input == self.base) == of_base);
            sides.flat_map(|(_, series)| &series.entries)
        };
        let works_now = |failed: &&Identity| {
            let mut now = entries(false).filter(|entry| Case::covers(failed, &entry.id)).peekable();
            now.peek().is_some() && now.all(|entry| entry.failure.is_none())
        };
        entries(true)
            .filter(|entry| entry.failure.is_some())
            .map(|entry| &entry.id)
            .filter(works_now)
            .collect()
    }
}

/// Finds the case that a saved result belongs to, without trying every case.
pub(super) struct CaseIndex<'m> {
    manifest: &'m Manifest,
    by_identity: HashMap<&'m Identity, usize>,
    /// For each benchmark, the lists of parameters that its cases choose values for.
    chosen: HashMap<&'m str, Vec<Vec<&'m str>>>,
}

impl<'m> CaseIndex<'m> {
    pub fn new(manifest: &'m Manifest) -> Self {
        let mut chosen: HashMap<&str, Vec<Vec<&str>>> = HashMap::default();
        for case in &manifest.cases {
            let names: Vec<&str> = case.id.params.iter().map(|(name, _)| name).collect();
            let known = chosen.entry(&case.id.benchmark).or_default();
            if !known.contains(&names) {
                known.push(names);
            }
        }
        Self { manifest, by_identity: manifest.cases.iter().map(|case| &case.id).zip(0..).collect(), chosen }
    }

    /// The case among `side`'s that `id` belongs to.
    pub fn find(&self, side: usize, id: &Identity) -> Option<usize> {
        for names in self.chosen.get(id.benchmark.as_str())? {
            let mut wanted = id.clone();
            wanted.params.retain(|name, _| names.contains(&name));
            for threads in [id.threads, None] {
                wanted.threads = threads;
                match self.by_identity.get(&wanted) {
                    Some(&case) if self.manifest.cases[case].sides.contains(&side) => {
                        return Some(case);
                    }
                    _ => {}
                }
            }
        }
        None
    }
}
