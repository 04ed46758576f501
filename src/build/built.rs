//! What came of building one checkout.

use super::detect::Found;
use super::environment::stamp;
use super::sources::{Source, is_source};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::jvm::{ClassPath, EditedFiles, Module};
use crate::model::words::listed;
use crate::model::{Note, NoteCode};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The cache stores this beside the checkout. Paths of sources are relative to the checkout.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Build {
    pub(super) root: PathBuf,
    /// The files that the checkout had before it was built.
    pub(super) files: Rc<[PathBuf]>,
    /// Those of them that a benchmark might read.
    pub(super) data: Vec<PathBuf>,
    /// The source files that have benchmarks, and the modules that they lie in, whether built or not.
    pub(super) benchmarks: Vec<PathBuf>,
    pub(super) found: Vec<Found>,
    /// The directories of those that were built.
    pub(super) chosen: Vec<PathBuf>,
    pub(super) modules: Vec<BuiltModule>,
    pub(super) remarks: Vec<String>,
    /// Whether this command made it, and did not find it in the cache.
    #[serde(skip)]
    pub(super) is_fresh: bool,
    /// While this is open, no other jmhstat clears the checkout away.
    #[serde(skip)]
    pub(super) _lock: Option<Rc<File>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BuiltModule {
    pub module: Module,
    /// A module does not store its own.
    environment: BTreeMap<String, String>,
    /// Of everything outside the sources that it was made from.
    digest: String,
}

impl BuiltModule {
    pub fn new(module: Module) -> Result<Self> {
        Ok(Self { digest: inputs_digest(&module)?, environment: module.environment.clone(), module })
    }

    pub fn is_as_it_was(&self) -> bool {
        inputs_digest(&self.module).is_ok_and(|digest| digest == self.digest)
    }
}

/// A digest of the class path, of the toolchain, and of the snapshots from Maven's repository that a jar has in it.
fn inputs_digest(module: &Module) -> Result<String> {
    let mut stamps = Vec::from_iter(module.java.as_deref().and_then(stamp));
    let repository = std::env::home_dir().unwrap_or_default().join(".m2/repository");
    for jar in module.class_path.iter().filter(|entry| entry.is_file()) {
        for (_, bytes) in ClassPath::files_in(jar, |name| {
            name.starts_with("META-INF/maven/") && name.ends_with("/pom.properties")
        })? {
            let text = String::from_utf8_lossy(&bytes);
            let value =
                |key: &str| text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().trim();
            let (group, artifact, version) =
                (value("groupId=").replace('.', "/"), value("artifactId="), value("version="));
            let installed =
                repository.join(group).join(artifact).join(version).join(format!("{artifact}-{version}.jar"));
            stamps.extend(stamp(&installed).filter(|_| version.ends_with("-SNAPSHOT")));
        }
    }
    Ok(digest([ClassPath::open(module.class_path.clone())?.digest].into_iter().chain(stamps)))
}

impl Build {
    pub fn modules(&self) -> Vec<Module> {
        self.modules
            .iter()
            .map(|built| Module { environment: built.environment.clone(), ..built.module.clone() })
            .collect()
    }

    /// The same for builds that would measure the same.
    pub fn digest(&self) -> String {
        digest(self.modules.iter().flat_map(|built| {
            [built.digest.as_str(), built.module.files_digest.as_deref().unwrap_or_default()]
        }))
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.remarks.iter().map(|remark| Note::new(NoteCode::Build, remark.clone()))
    }

    /// Where a module works, relative to the checkout.
    pub(super) fn place_of<'m>(&self, module: &'m Module) -> Option<&'m Path> {
        module.directory.as_ref()?.strip_prefix(&self.root).ok()
    }

    fn entries(&self) -> impl Iterator<Item = &PathBuf> {
        self.modules.iter().flat_map(|built| &built.module.class_path)
    }

    /// What lies beside the sources, such as a private repository, is the build's own too.
    fn is_own(&self, entry: &Path) -> bool {
        self.root.ancestors().nth(2).is_some_and(|directory| entry.starts_with(directory))
    }

    /// The names of the jars that come from outside the checkout.
    pub(super) fn dependencies(&self) -> BTreeSet<String> {
        let outside = self.entries().filter(|entry| !self.is_own(entry));
        outside.filter_map(|entry| Some(entry.file_name()?.to_string_lossy().into_owned())).collect()
    }

    /// Notes on how the two builds differ, where that is not what the user would expect.
    pub fn differences_from(&self, base: &Self) -> Result<Vec<Note>> {
        let [before, after] = [base, self].map(Self::dependencies);
        let mut notes = Vec::new();
        if before != after {
            let [gone, new] = [&before - &after, &after - &before]
                .map(|names| if names.is_empty() { "none".to_owned() } else { listed(names, 10) });
            notes.push(Note::new(
                NoteCode::Build,
                format!(
                    "the dependencies differ: only the base has {gone}, and only the candidate has {new}"
                ),
            ));
        }
        let [first, second] = [base, self].map(|build| ClassPath::open(build.entries().cloned().collect()));
        let (first, second) = (first?, second?);
        let differing = first.differences(&second);
        let message = if differing.iter().any(|name| name.ends_with(".class") || name.ends_with(".jar")) {
            return Ok(notes);
        } else if !differing.is_empty() {
            format!("both sides build to the same classes, and differ only in {}", listed(differing, 3))
        } else if base.digest() == self.digest() {
            "both sides build to the same classes, so any difference between them is noise".to_owned()
        } else {
            "both sides build to the same classes, and differ only in other files or in their settings"
                .to_owned()
        };
        notes.push(Note::new(NoteCode::SameClasses, message));
        Ok(notes)
    }

    /// The sources among `files` that are in the checkout and hold classes.
    fn sources_among(&self, files: &[PathBuf]) -> impl Iterator<Item = Source> {
        let present = files.iter().filter(|file| is_source(file) && self.root.join(file).is_file());
        present.map(|file| Source::read(&self.root, file)).filter(|source| !source.stem().ends_with("-info"))
    }

    /// What these `changed` files are to its benchmarks.
    pub fn edited(&self, changed: &[PathBuf]) -> EditedFiles {
        let data: BTreeSet<&PathBuf> = self.data.iter().collect();
        EditedFiles {
            data: changed.iter().filter(|file| data.contains(file)).cloned().collect(),
            classes: self.sources_among(changed).map(|source| source.classes()).collect(),
        }
    }

    /// Refuses a build in which the class of a `changed` source file comes from a dependency. A change to it would pass unseen.
    pub(super) fn check_is_measured(&self, changed: &[PathBuf]) -> Result<()> {
        let mut classes: BTreeMap<String, PathBuf> = BTreeMap::new();
        for source in self.sources_among(changed) {
            classes.extend(source.classes().into_iter().map(|class| (class + ".class", source.path.clone())));
        }
        for built in &self.modules {
            // A jar of the build's own may have a dependency's class packed into it.
            let mut in_use: BTreeMap<String, Vec<u8>> = BTreeMap::new();
            for entry in &built.module.class_path {
                for (name, bytes) in ClassPath::files_in(entry, |name| classes.contains_key(name))? {
                    let is_in_use = in_use
                        .get(&name)
                        .is_none_or(|first| *first == bytes && self.is_packed(&built.module, &name));
                    if is_in_use && !self.is_own(entry) {
                        return Err(Error::usage(format!(
                            "{} was changed, but the benchmarks take its class from {}, so there is no verdict; \
                             make them depend on the version that this repository builds",
                            classes[&name].display(),
                            entry.display()
                        )));
                    }
                    in_use.entry(name).or_insert(bytes);
                }
            }
        }
        Ok(())
    }

    /// Whether no directory of the module has this class, so that its build has not been seen to compile it.
    fn is_packed(&self, module: &Module, class: &str) -> bool {
        !module.class_path.iter().any(|entry| entry.join(class).is_file())
    }
}
