//! Builds a commit, with or without edits to its files, unless the cache has that build.

use super::built::{Build, BuiltModule};
use super::cache::Cache;
use super::description::Compiled;
use super::detect::{self, Found, Tool, Wanted};
use super::failure::Unbuilt;
use super::recipe::{Recipe, from_the_top};
use super::sources::{self, Source};
use super::workshop::Workshop;
use super::{data, environment, generate, gradle, maven, sbt, shell};
use crate::digest::digest;
use crate::error::Result;
use crate::git::{Commit, Edits, Repository, check_out};
use crate::group::{OrderedSet, group_by};
use crate::jmh::catalogue;
use crate::jvm::{ClassPath, Jdk};
use crate::model::words::listed;
use crate::process::{Reporter, Stop};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// What is to be built.
pub(super) struct Order<'o> {
    /// What the user is told that it is.
    pub name: String,
    pub commit: &'o Commit,
    pub edits: &'o Edits,
    /// The build of the other side, where that has been made.
    pub other_side: Option<&'o Build>,
}

pub(crate) struct Builder<'a> {
    pub repository: Repository,
    pub(super) recipe: Recipe,
    stop: &'a Stop,
    pub(super) reporter: &'a dyn Reporter,
    cache: Cache,
    /// A digest of all that decides what a build gives, apart from its sources and its modules.
    settings_digest: String,
}

impl<'a> Builder<'a> {
    pub fn new(
        repository: Repository,
        recipe: Recipe,
        stop: &'a Stop,
        reporter: &'a dyn Reporter,
    ) -> Result<Self> {
        recipe.check(&repository.start)?;
        let own_command = recipe
            .command
            .as_ref()
            .map(|command| (command, &recipe.jar, &recipe.class_path, &repository.start));
        let settings = serde_json::json!([
            env!("CARGO_PKG_VERSION"),
            own_command,
            recipe.java,
            repository.name().to_string_lossy(),
            environment::current()
        ]);
        Ok(Self {
            settings_digest: digest([settings.to_string()]),
            repository,
            recipe,
            stop,
            reporter,
            cache: Cache::open()?,
        })
    }

    /// Builds a commit as it is.
    pub fn build_commit(&self, commit: &Commit) -> Result<Build, Unbuilt> {
        self.build(&Order { name: name_of(commit), commit, edits: &Edits::default(), other_side: None })
    }

    pub(super) fn build(&self, order: &Order<'_>) -> Result<Build, Unbuilt> {
        let key = digest([&self.settings_digest, &order.commit.hash, &order.edits.digest()]);
        let wanted = self.wanted(order.other_side);
        let has_what_is_wanted = |build: &Build| {
            let chosen = wanted.among(&build.found);
            self.recipe.command.is_some()
                || chosen.is_ok_and(|chosen| chosen.iter().map(|module| &module.directory).eq(&build.chosen))
        };
        // A version such as `1.+` may mean another today than when the cached side was built.
        let may_be_stale = |build: &Build| {
            order
                .other_side
                .is_some_and(|other| other.is_fresh && other.dependencies() != build.dependencies())
        };
        if let Some(build) = self.cache.get(&key, |build| has_what_is_wanted(build) && !may_be_stale(build)) {
            return Ok(build);
        }
        self.reporter.say(&format!("building {}", order.name));
        let start = Instant::now();
        let built = match (self.build_anew(order, &key, &wanted, None), &self.recipe.java) {
            (Err(Unbuilt::Failed(failure)), Some(java))
                if failure.cause.as_ref().is_some_and(|cause| cause.is_the_jdk()) =>
            {
                self.reporter.say("  the default JDK cannot build it, so that of --java is tried");
                self.build_anew(order, &key, &wanted, Some(Jdk::inspect(Some(java))?.home()))
            }
            (built, _) => built,
        };
        // Ctrl-C also ends a git that is running, which must not pass for a fault of the repository.
        if self.stop.is_interrupted() {
            return Err(Unbuilt::Stopped);
        }
        built.inspect(|_| self.reporter.say(&format!("  built in {} s", start.elapsed().as_secs())))
    }

    fn wanted(&self, other_side: Option<&Build>) -> Wanted {
        let start = &self.repository.start;
        let named: Vec<PathBuf> =
            self.recipe.modules.iter().filter_map(|path| from_the_top(start, path)).collect();
        let near = self
            .recipe
            .jar
            .as_ref()
            .and_then(|jar| from_the_top(start, jar))
            .unwrap_or_else(|| start.clone());
        // A module that one side has chosen need not exist in the other.
        match other_side {
            Some(other) if other.chosen.len() < other.found.len() => {
                Wanted { named: Vec::new(), near: other.chosen.clone() }
            }
            Some(_) if !named.is_empty() => Wanted { named: Vec::new(), near: named },
            _ => Wanted { named, near: vec![near] },
        }
    }

    fn build_anew(
        &self,
        order: &Order<'_>,
        key: &str,
        wanted: &Wanted,
        java_home: Option<PathBuf>,
    ) -> Result<Build, Unbuilt> {
        let slot = self.cache.slot(key)?;
        let workshop = Workshop {
            root: slot.path().join("source").join(self.repository.name()),
            beside: slot.path().to_owned(),
            java_home,
            stop: self.stop,
            reporter: self.reporter,
        };
        let root = &workshop.root;
        check_out(&self.repository, order.commit, root)?;
        order.edits.apply(root)?;
        let files = sources::files_in(root);
        let benchmarks = detect::benchmarks_among(root, &files);
        let data = data::files_among(root, &files, &benchmarks);
        let data_digest = data::digest_of(root, &data)?;
        let found = detect::modules(root, &benchmarks);
        let chosen = wanted.among(&found).map_err(Unbuilt::because)?;

        let mut compiled = match &self.recipe.command {
            Some(line) => vec![shell::compile(&workshop, line, &self.recipe, &self.repository.start)?],
            None => compile(&workshop, &files, &chosen)?,
        };
        for (number, module) in compiled.iter_mut().enumerate() {
            generate::complete(&workshop, module, number)?;
        }
        let mut remarks: OrderedSet<String> =
            compiled.iter().flat_map(|module| module.remarks.clone()).collect();
        if self.recipe.command.is_none() {
            remarks.extend(share_out_benchmarks(root, &mut compiled, &chosen)?);
        }
        let mut modules = Vec::new();
        for Compiled { mut module, .. } in compiled {
            let flags = module.jvm_flags.join("\n").replace(&*root.to_string_lossy(), "");
            let how_it_runs = serde_json::json!([flags, module.environment, module.java]).to_string();
            module.files_digest = Some(digest([&data_digest, &how_it_runs]));
            modules.push(BuiltModule::new(module)?);
        }
        let chosen = chosen.into_iter().map(|module| module.directory.clone()).collect();
        let remarks = Vec::from_iter(remarks);
        Ok(slot.keep(Build {
            root: root.clone(),
            files: files.into(),
            data,
            benchmarks,
            found,
            chosen,
            modules,
            remarks,
            is_fresh: true,
            _lock: None,
        })?)
    }
}

pub(super) fn name_of(commit: &Commit) -> String {
    format!("{} {}", commit.short_hash(), commit.subject)
}

fn compile(workshop: &Workshop<'_>, files: &[PathBuf], chosen: &[&Found]) -> Result<Vec<Compiled>, Unbuilt> {
    if chosen.is_empty() {
        let problem = "no Maven, Gradle or sbt module with JMH benchmarks was found; say how to build them with --build";
        return Err(Unbuilt::NoBenchmarks(problem.to_owned()));
    }
    let mut all = Vec::new();
    for (tool, modules) in group_by(chosen.iter().copied(), |module| &module.tool) {
        all.extend(match tool {
            Tool::Maven => maven::compile(workshop, files, &modules)?,
            Tool::Gradle(top) => gradle::compile(workshop, top, &modules)?,
            Tool::Sbt(top) => sbt::compile(workshop, top, &modules)?,
        });
    }
    Ok(all)
}

/// Leaves each benchmark to one module, since a module also finds those of another that it depends on, and drops
/// the modules that have none. Returns a remark on the source files whose benchmarks no module has.
fn share_out_benchmarks(
    root: &Path,
    compiled: &mut Vec<Compiled>,
    chosen: &[&Found],
) -> Result<Option<String>, Unbuilt> {
    // For each benchmark, the class file that it is in.
    let mut taken: BTreeMap<String, Option<Vec<u8>>> = BTreeMap::new();
    let mut class_paths = Vec::new();
    compiled.sort_by_key(|compiled| compiled.module.class_path.len());
    for mut candidate in std::mem::take(compiled) {
        let class_path = ClassPath::open(candidate.module.class_path.clone())?;
        if class_path.resources(catalogue::LIST).is_empty() {
            continue;
        }
        let own_lists = ClassPath::open(candidate.own_entries.clone())?;
        let is_own_known = !own_lists.resources(catalogue::LIST).is_empty();
        let names = |class_path| {
            catalogue::declared(class_path)
                .map(|all| all.into_iter().map(|benchmark| benchmark.name).collect::<OrderedSet<_>>())
        };
        let (all, own) = (names(&class_path)?, names(if is_own_known { &own_lists } else { &class_path })?);
        for name in all {
            let class = own.contains(&name).then(|| {
                class_path
                    .reader()
                    .read(&format!("{}.class", name.rsplit_once('.').unwrap_or_default().0.replace('.', "/")))
            });
            match (taken.get(&name), class) {
                (None, Some(class)) => drop(taken.insert(name, class)),
                (Some(first), Some(class)) if *first != class => {
                    return Err(Unbuilt::because(format!(
                        "two modules have a benchmark called {name}; choose one with --module"
                    )));
                }
                _ => drop(candidate.module.except.insert(name)),
            }
        }
        compiled.push(candidate);
        class_paths.push(class_path);
    }
    let sources = chosen.iter().flat_map(|module| &module.benchmarks).map(|file| Source::read(root, file));
    let is_compiled = |source: &Source| {
        let mut files = source.classes().into_iter().map(|class| class + ".class");
        files.any(|file| class_paths.iter().any(|class_path| class_path.has(&file)))
    };
    let left_out = listed(
        sources.filter(|source| !is_compiled(source)).map(|source| source.path.display().to_string()),
        3,
    );
    let remark = format!("the build does not compile the benchmarks in {left_out}");
    if compiled.is_empty() {
        return Err(Unbuilt::NoBenchmarks(format!("{remark}; say how to build them with --build")));
    }
    Ok((!left_out.is_empty()).then_some(remark))
}
