//! Finds the pairs of class paths that a plan compares, and what differs in each.

use super::changes;
use super::library::Library;
use super::watch::{Watch, dotted};
use crate::folder::Manifest;
use crate::group::OrderedMap;
use crate::jmh::Installation;
use crate::jvm::EditedFiles;
use crate::measure::plan::Plan;
use crate::model::words::listed;
use crate::model::{Changes, Names};
use std::collections::BTreeSet;
use std::sync::Arc;

/// How many changed files a reason names, and how many changed methods and classes a run folder keeps.
const MOST_FILES_NAMED: usize = 3;
const MOST_CHANGES_KEPT: usize = 100;

/// Each side that is not the base, with the base under the same condition, by their indices and the base first.
/// `None` unless every such pair differs in its classes alone.
pub(super) fn of_sides(manifest: &Manifest) -> Option<Vec<[usize; 2]>> {
    let sides = &manifest.sides;
    let candidates = sides.iter().enumerate().filter(|(_, side)| side.label != manifest.baseline);
    let pairs = candidates.map(|(index, side)| {
        let base = sides
            .iter()
            .position(|base| base.label == manifest.baseline && base.condition == side.condition)?;
        let runs_alike = sides[base].jvm_flags == side.jvm_flags && sides[base].java == side.java;
        // Whoever compares one jar with itself wants to see the noise.
        (runs_alike && sides[base].modules != side.modules).then_some([base, index])
    });
    pairs.collect()
}

/// How the installation of a candidate differs from that of its base. Each array has the base first.
pub(super) struct Difference<'p> {
    pub libraries: [Library<'p>; 2],
    pub watches: [Arc<Watch>; 2],
}

impl<'p> Difference<'p> {
    /// An error is the reason why every case may be affected.
    fn between([base, candidate]: [&'p Installation; 2], edited: &EditedFiles) -> Result<Self, String> {
        if base.jdk_digest != candidate.jdk_digest {
            return Err("the sides run on different JDKs".to_owned());
        }
        let mut libraries = [base, candidate].map(|installation| Library::new(&installation.class_path));
        let watches = changes::watches(&mut libraries, &edited.classes)?.map(Arc::new);
        if base.module.files_digest == candidate.module.files_digest {
            Ok(Self { libraries, watches })
        } else if edited.data.is_empty() {
            Err("the sides differ in the settings of their builds, or in a file that a benchmark might read"
                .to_owned())
        } else {
            let files = listed(edited.data.iter().map(|file| file.display()), MOST_FILES_NAMED);
            Err(format!("a benchmark might read {files}, which changed"))
        }
    }
}

/// The difference within each pair of installations that has been asked about, by their indices.
#[derive(Default)]
pub(super) struct Differences<'p>(pub OrderedMap<[usize; 2], Result<Difference<'p>, String>>);

impl<'p> Differences<'p> {
    /// The installations on which two sides run a case, or the reason why it must be measured whatever a probe shows.
    pub fn add(
        &mut self,
        plan: &'p Plan,
        case: usize,
        sides: [usize; 2],
        edited: &EditedFiles,
    ) -> Result<[usize; 2], String> {
        let [Some(base), Some(candidate)] = sides.map(|side| plan.jobs[case].get(&side)) else {
            return Err("not every side has it".to_owned());
        };
        let pair = [base.installation, candidate.installation];
        let installations = pair.map(|index| &plan.installations[index]);
        self.0
            .entry(pair)
            .or_insert_with(|| Difference::between(installations, edited))
            .as_ref()
            .map_err(String::clone)?;
        if base.flags() == candidate.flags() {
            Ok(pair)
        } else {
            Err("its JVM flags differ between the sides".to_owned())
        }
    }

    pub fn changes(&self) -> Changes {
        let watches = || self.0.values().flatten().flat_map(|difference| &difference.watches);
        let names = |all: BTreeSet<String>| Names {
            count: all.len(),
            first: all.into_iter().take(MOST_CHANGES_KEPT).collect(),
        };
        Changes {
            methods: names(watches().flat_map(|watch| watch.tripwires.iter().cloned()).collect()),
            classes: names(
                watches().flat_map(|watch| &watch.whole_classes).map(|class| dotted(class)).collect(),
            ),
        }
    }
}
