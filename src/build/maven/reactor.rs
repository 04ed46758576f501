//! Works out which of a checkout's Maven projects the benchmarks need, and how to get them into one build.
//!
//! A module that is built alone takes its siblings from `~/.m2`, where it finds whatever was last installed.
//! Both sides would then measure that same code, and a regression would pass. So everything that it needs
//! from this repository, however indirectly, is built in one reactor with it. Benchmarks are often kept out
//! of the usual build, in a profile or in no list of modules at all, and often name a released version.

use super::pom::{Dependency, Pom};
use crate::build::detect::POM;
use crate::group::OrderedSet;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Properties may refer to each other this deeply.
const DEEPEST_PROPERTY: usize = 16;

/// All the poms of a checkout. They are known by their indices.
pub(super) struct Projects(pub Vec<Pom>);

/// A dependency whose version has to become that of the checkout's own project.
pub(super) struct Pin<'p> {
    pub pom: usize,
    pub dependency: &'p Dependency,
    pub version: String,
    /// The coordinates that it named, where those were another version's.
    pub release: Option<String>,
}

impl Projects {
    /// Examples and fixtures have poms too, which may not be valid. Only the `wanted` ones must be.
    pub fn read(root: &Path, files: &[PathBuf], wanted: &[&Path]) -> Result<Self, String> {
        let is_among_sources = |directory: &Path| {
            directory
                .ancestors()
                .skip(1)
                .any(|above| above.ends_with("src") && root.join(above).with_file_name(POM).is_file())
        };
        let mut poms = Vec::new();
        for directory in files.iter().filter(|file| file.ends_with(POM)).filter_map(|file| file.parent()) {
            match Pom::read(root, directory) {
                Err(problem) if wanted.contains(&directory) => return Err(problem),
                Ok(pom) if wanted.contains(&directory) || !is_among_sources(directory) => poms.push(pom),
                _ => {}
            }
        }
        poms.sort_by_key(|pom| pom.directory.components().count());
        Ok(Self(poms))
    }

    pub fn at(&self, directory: &Path) -> Option<usize> {
        self.0.iter().position(|pom| pom.directory == directory)
    }

    /// A project, and then those of its parents that lie in this checkout.
    pub fn lineage(&self, project: usize) -> Vec<usize> {
        let parent = |&project: &usize| {
            let (directory, artifact) = self.0[project].parent.as_ref()?;
            let is_named =
                |pom: &usize| artifact.as_ref().is_none_or(|artifact| self.0[*pom].artifact == *artifact);
            let nearby = directory.as_ref().and_then(|directory| self.at(directory));
            nearby
                .into_iter()
                .chain((0..self.0.len()).filter(|_| artifact.is_some()))
                .find(|pom| *pom != project && is_named(pom))
        };
        // The bound ends the climb where poms are each other's parents.
        std::iter::successors(Some(project), parent).take(self.0.len()).collect()
    }

    /// `text` with the values that its `${properties}` have in a project, as far as this checkout knows them.
    fn resolved(&self, project: usize, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..DEEPEST_PROPERTY {
            let Some((name, _)) = text.split_once("${").and_then(|(_, rest)| rest.split_once('}')) else {
                break;
            };
            let Some(value) =
                self.lineage(project).into_iter().find_map(|pom| self.0[pom].properties.get(name))
            else {
                break;
            };
            text = text.replacen(&format!("${{{name}}}"), value, 1);
        }
        text
    }

    /// The project of this checkout that builds what `project` depends on.
    fn builder_of(&self, project: usize, dependency: &Dependency) -> Option<usize> {
        let artifact = self.resolved(project, &dependency.artifact);
        let group = self.resolved(project, dependency.group.as_deref().unwrap_or("${project.groupId}"));
        let builders = (0..self.0.len()).filter(|&pom| {
            pom != project
                && self.resolved(pom, &self.0[pom].artifact) == artifact
                && self.resolved(pom, "${project.groupId}") == group
        });
        builders.min_by_key(|&builder| self.top(builder).0 != self.top(project).0)
    }

    /// What a project depends on within this checkout: each time the pom that says so, what it says, and the builder.
    fn links(&self, project: usize) -> Vec<(usize, &Dependency, usize)> {
        let mut links = Vec::new();
        for pom in self.lineage(project) {
            let may_be_active = |id: &String| {
                self.0[pom]
                    .profiles
                    .iter()
                    .any(|profile| profile.id == *id && (profile.has_activation || profile.is_for_benchmarks))
            };
            let used = self.0[pom].dependencies.iter().filter(|dependency| {
                (!dependency.is_managed || dependency.is_import)
                    && dependency.profile.as_ref().is_none_or(may_be_active)
            });
            links.extend(
                used.filter_map(|dependency| Some((pom, dependency, self.builder_of(project, dependency)?))),
            );
        }
        links
    }

    /// These projects and all that they need.
    pub fn needed_by(&self, projects: &[usize]) -> OrderedSet<usize> {
        let mut needed = OrderedSet::from_iter(projects.iter().copied());
        let mut next = 0;
        while let Some(&project) = needed.get_index(next) {
            needed.extend(self.links(project).into_iter().flat_map(|(_, _, builder)| self.lineage(builder)));
            next += 1;
        }
        needed
    }

    pub fn needs_tests_of_others(&self, project: usize) -> bool {
        self.links(project).iter().any(|(_, dependency, _)| dependency.is_on_tests)
    }

    /// The dependencies of a project that would otherwise come from a repository.
    pub fn pins(&self, project: usize) -> Vec<Pin<'_>> {
        let mut pins = Vec::new();
        for (pom, dependency, builder) in self.links(project) {
            let version = self.resolved(builder, "${project.version}");
            let mut managed = self.lineage(project).into_iter().flat_map(|pom| &self.0[pom].dependencies);
            let named = dependency.version.as_ref().or_else(|| {
                managed
                    .find(|other| other.is_managed && other.artifact == dependency.artifact)?
                    .version
                    .as_ref()
            });
            let named = named.map(|named| self.resolved(project, named));
            // A release may be named precisely in order to break a circle.
            if named.as_ref() != Some(&version) && !self.needed_by(&[builder]).contains(&project) {
                let release = named.map(|named| format!("{}:{named}", self.0[builder].artifact));
                pins.push(Pin { pom, dependency, version, release });
            }
        }
        pins
    }

    /// The outermost project that has this one among its modules, and the profiles needed on the way.
    pub fn top(&self, project: usize) -> (usize, Vec<&str>) {
        let (mut top, mut profiles) = (project, Vec::new());
        // The bound ends the climb where poms list each other.
        for _ in &self.0 {
            let listings = self
                .0
                .iter()
                .enumerate()
                .flat_map(|(lister, pom)| pom.listings.iter().map(move |listing| (lister, listing)));
            let mentions = listings.filter(|(_, listing)| listing.module == self.0[top].directory);
            let Some((lister, listing)) = mentions.min_by_key(|(_, listing)| listing.profile.is_some())
            else {
                break;
            };
            profiles.extend(listing.profile.as_deref());
            top = lister;
        }
        (top, profiles)
    }

    /// The profiles to activate, so that the `needed` projects are in the build and the `benchmarks` are compiled.
    pub fn profiles(&self, benchmarks: &[usize], needed: &OrderedSet<usize>) -> BTreeSet<&str> {
        let mut active: BTreeSet<&str> = needed.iter().flat_map(|&project| self.top(project).1).collect();
        let of_benchmarks = benchmarks
            .iter()
            .flat_map(|&project| self.lineage(project))
            .flat_map(|pom| &self.0[pom].profiles);
        active.extend(
            of_benchmarks.filter(|profile| profile.is_for_benchmarks).map(|profile| profile.id.as_str()),
        );
        // Naming any profile of a pom turns off those that are active by default in it.
        loop {
            let affected = self
                .0
                .iter()
                .filter(|pom| pom.profiles.iter().any(|profile| active.contains(profile.id.as_str())));
            let defaults =
                affected.flat_map(|pom| &pom.profiles).filter(|profile| profile.is_active_by_default);
            let more: Vec<&str> =
                defaults.map(|profile| profile.id.as_str()).filter(|id| !active.contains(id)).collect();
            if more.is_empty() {
                return active;
            }
            active.extend(more);
        }
    }
}
