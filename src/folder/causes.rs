//! `causes/profiles.json` in a run folder: the stacks that `--explain` recorded.
//!
//! This is a stored format, so a field may be added with a default but never removed. It holds samples
//! and no causes, which follow from them whenever the folder is read.

use super::{RunFolder, read_at_most};
use crate::error::{Error, Result};
use crate::file::Staged;
use crate::model::{Identity, Note, NoteCode, Profile, Quantity, Results, Stacks};
use crate::profile::files;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DIRECTORY: &str = "causes";
const FILE: &str = "profiles.json";

/// In MiB. The stacks of one fork take some hundreds of KiB.
const LARGEST_FILE: u64 = 64;

/// Each takes some tens of bytes of memory, however short it is in the file.
const MOST_VALUES: usize = 4_000_000;

/// An operation that allocates less than this allocates nothing: the rest is JMH's own.
const LEAST_BYTES_PER_OP: f64 = 1.0;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredProfiles {
    /// The files that differ between the sides, where git has said which.
    pub changed_files: Option<Arc<[String]>>,
    pub records: Vec<ProfiledCase>,
}

/// All that was recorded of one case in one variant.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProfiledCase {
    pub variant: String,
    pub condition: Option<String>,
    #[serde(flatten)]
    pub id: Identity,
    pub forks: Vec<ProfiledFork>,
    /// Why there are fewer samples than were wanted.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ProfiledFork {
    /// How long it was measured.
    pub seconds: f64,
    bytes_per_op: Option<f64>,
    profiles: Vec<StoredProfile>,
}

#[derive(Serialize, Deserialize)]
struct StoredProfile {
    event: String,
    is_allocation: bool,
    samples: u64,
    /// The frames of each stack, outermost first and parted by semicolons, and its share.
    stacks: Vec<(String, f32)>,
}

/// Where the files of `--explain` lie in a run folder.
pub(crate) fn directory(folder: &Path) -> PathBuf {
    folder.join(DIRECTORY)
}

impl RunFolder {
    /// An input for each variant of a run, with the profiles that its logs name and those of `--explain`.
    pub(crate) fn inputs_with_profiles(&self) -> Result<Vec<Results>> {
        let mut inputs = self.inputs(true)?;
        inputs.iter_mut().for_each(|input| files::follow(input, &self.path));
        match StoredProfiles::read(&self.path) {
            Ok(store) => store.add_to(&mut inputs),
            Err(error) => {
                inputs[0].notes.push(Note::new(NoteCode::NoProfile, format!("no causes are named: {error}")))
            }
        }
        Ok(inputs)
    }
}

impl StoredProfiles {
    /// The store of a folder that has none is empty.
    pub fn read(folder: &Path) -> Result<Self> {
        let file = directory(folder).join(FILE);
        if !file.exists() {
            return Ok(Self::default());
        }
        let bytes = read_at_most(&file, LARGEST_FILE)?;
        if memchr::memchr2_iter(b',', b';', &bytes).count() > MOST_VALUES {
            let cause = format!("has more than the limit of {MOST_VALUES} values and frames");
            return Err(Error::malformed(1, cause).in_file(file.display()));
        }
        serde_json::from_slice(&bytes)
            .map_err(|cause| Error::malformed(cause.line() as u64, cause).in_file(file.display()))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let directory = directory(folder);
        std::fs::create_dir_all(&directory).map_err(Error::io(&directory))?;
        Staged::new(&directory.join(FILE), &serde_json::to_vec(self).map_err(Error::usage)?)?.commit()
    }

    /// The index of a side's record, which is added if it is new.
    pub fn place_of(&mut self, variant: &str, condition: Option<&str>, id: &Identity) -> usize {
        let known = self.records.iter().position(|record| record.key() == (variant, condition, id));
        known.unwrap_or_else(|| {
            let (variant, condition) = (variant.to_owned(), condition.map(str::to_owned));
            self.records.push(ProfiledCase {
                variant,
                condition,
                id: id.clone(),
                forks: Vec::new(),
                problem: None,
            });
            self.records.len() - 1
        })
    }

    /// Gives each side's profiles to the first of its entries.
    pub fn add_to(&self, inputs: &mut [Results]) {
        let mut places: HashMap<_, usize> = self.records.iter().map(ProfiledCase::key).zip(0..).collect();
        let mut found = Vec::new();
        for (input_index, input) in inputs.iter().enumerate() {
            for (entry_index, entry) in input.entries.iter().enumerate() {
                let place = places.remove(&(input.name.as_str(), entry.condition.as_deref(), &entry.id));
                found.extend(place.map(|place| (input_index, entry_index, &self.records[place])));
            }
        }
        for (input, entry, record) in found {
            let profiles = &mut inputs[input].entries[entry].profiles;
            for fork in &record.forks {
                profiles.extend(fork.profiles.iter().map(|stored| Profile {
                    bytes_per_op: fork.bytes_per_op,
                    changed_files: self.changed_files.clone(),
                    ..stored.to_profile()
                }));
            }
            profiles.extend(record.problem.clone().map(Profile::unavailable));
        }
    }
}

impl ProfiledCase {
    fn key(&self) -> (&str, Option<&str>, &Identity) {
        (&self.variant, self.condition.as_deref(), &self.id)
    }

    pub fn samples(&self, quantity: Quantity) -> u64 {
        let profiles = self.forks.iter().flat_map(|fork| &fork.profiles);
        profiles
            .filter(|profile| profile.quantity() == quantity)
            .map(|profile| profile.samples)
            .fold(0, u64::saturating_add)
    }

    /// Whether no recording, however long, would give samples.
    pub fn has_nothing_to_sample(&self, quantity: Quantity) -> bool {
        let bytes = self.forks.last().and_then(|fork| fork.bytes_per_op);
        quantity == Quantity::Allocation && bytes.is_some_and(|bytes| bytes < LEAST_BYTES_PER_OP)
    }
}

impl ProfiledFork {
    pub fn new(seconds: f64, bytes_per_op: Option<f64>, profiles: &[Profile]) -> Self {
        Self { seconds, bytes_per_op, profiles: profiles.iter().filter_map(StoredProfile::of).collect() }
    }
}

impl StoredProfile {
    fn of(profile: &Profile) -> Option<Self> {
        let event = profile.events.first()?;
        Some(Self {
            event: event.name.to_string(),
            is_allocation: profile.quantity == Quantity::Allocation,
            samples: event.count,
            stacks: profile.stacks.iter().map(|stack| (stack.frames.join(";"), stack.share)).collect(),
        })
    }

    fn quantity(&self) -> Quantity {
        if self.is_allocation { Quantity::Allocation } else { Quantity::Time }
    }

    fn to_profile(&self) -> Profile {
        let mut stacks = Stacks::default();
        for (frames, share) in &self.stacks {
            stacks.add(frames.split(';'), f64::from(*share));
        }
        stacks.into_profile(&self.event, self.quantity(), self.samples as f64)
    }
}
