//! Runs the build of a commit or of the working tree, and finds the jar that it made.

use super::cache::Cache;
use super::detect::detect;
use super::maven;
use super::tool::{Build, relative};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::git::{Checkout, Commit, LOCATION_VARIABLES, Repository, WorkingTree};
use crate::jmh::catalogue;
use crate::jvm::{ClassPath, jdk};
use crate::model::words::listed;
use crate::process::{Process, Reporter, Stop, command_line};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// How many lines of a failed build's log are shown.
const LOG_LINES: usize = 30;

/// What a jar needs to run benchmarks by itself. A build often leaves another beside it that has
/// the benchmarks but not JMH.
const REQUIRED_ENTRIES: [&str; 2] = [catalogue::LIST, "org/openjdk/jmh/Main.class"];

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// What the user said about the build. Whatever is missing is worked out for each commit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    /// A shell command, which runs in the checkout's counterpart of the working directory.
    pub command: Option<String>,
    /// A glob for the jar, relative to that same directory.
    pub jar: Option<String>,
}

/// How a build ended.
pub(crate) enum Built {
    Done(ClassPath),
    /// These sources give no jar. Those of another commit may.
    Failed(BuildFailure),
    /// It was interrupted, or the time limit came.
    Stopped,
}

pub(crate) struct BuildFailure {
    /// What went wrong, in one line.
    pub problem: String,
    /// The last lines that the build printed.
    log: Vec<String>,
}

impl Built {
    fn failed(problem: String) -> Self {
        Self::Failed(BuildFailure { problem, log: Vec::new() })
    }

    /// The class path, where nothing can be done without it. `name` says what was built.
    pub fn required(self, name: &str) -> Result<ClassPath> {
        match self {
            Self::Done(class_path) => Ok(class_path),
            Self::Failed(BuildFailure { problem, log }) => {
                let ending = if log.is_empty() {
                    String::new()
                } else {
                    format!(". Its log ends:\n  {}", log.join("\n  "))
                };
                Err(Error::usage(format!("{name} could not be built: {problem}{ending}")))
            }
            Self::Stopped => {
                Err(Error::usage(format!("stopped while building {name}; nothing was measured")))
            }
        }
    }
}

pub(crate) struct Builder<'a> {
    pub repository: Repository,
    recipe: Recipe,
    stop: &'a Stop,
    reporter: &'a dyn Reporter,
    cache: Cache,
    /// A digest of all that decides what a build gives, apart from its sources.
    settings_digest: String,
}

impl<'a> Builder<'a> {
    pub fn new(
        repository: Repository,
        recipe: Recipe,
        stop: &'a Stop,
        reporter: &'a dyn Reporter,
    ) -> Result<Self> {
        if let Some(pattern) = &recipe.jar {
            check_jar_pattern(pattern, &repository)?;
        }
        let settings_digest = digest([
            env!("CARGO_PKG_VERSION"),
            recipe.command.as_deref().unwrap_or_default(),
            recipe.jar.as_deref().unwrap_or_default(),
            &repository.start.to_string_lossy(),
            &jdk_version(),
        ]);
        Ok(Self { repository, recipe, stop, reporter, cache: Cache::open()?, settings_digest })
    }

    pub fn build_commit(&self, commit: &Commit) -> Result<Built> {
        let key = digest([&self.settings_digest, &commit.hash]);
        if let Some(jar) = self.cache.get(&key) {
            return Ok(Built::Done(ClassPath::open(vec![jar])?));
        }
        self.reporter.say(&format!("building {} {}", commit.short_hash(), commit.subject));
        let checkout = Checkout::of_commit(&self.repository, commit);
        self.unless_stopped(checkout.and_then(|checkout| self.build(&checkout, &key)))
    }

    pub(super) fn build_working_tree(&self, tree: &WorkingTree<'_>, head: &Commit) -> Result<Built> {
        self.unless_stopped(Checkout::empty(&self.repository, head).and_then(|checkout| {
            let key = digest([&self.settings_digest, &head.hash, &tree.copy_to(&checkout.root())?]);
            if let Some(jar) = self.cache.get(&key) {
                return Ok(Built::Done(ClassPath::open(vec![jar])?));
            }
            self.reporter.say("building the working tree");
            self.build(&checkout, &key)
        }))
    }

    /// Ctrl-C also ends a git that is running, which must not pass for a fault of the repository.
    fn unless_stopped(&self, built: Result<Built>) -> Result<Built> {
        if self.stop.is_interrupted() { Ok(Built::Stopped) } else { built }
    }

    fn build(&self, checkout: &Checkout, key: &str) -> Result<Built> {
        let start: PathBuf = checkout.root().iter().chain(&self.repository.start).collect();
        let build = match self.choose_build(&checkout.root(), &start) {
            Ok(build) => build,
            Err(problem) => return Ok(Built::failed(problem)),
        };
        let log = checkout.scratch("build.log");
        let process =
            Process::start(&mut self.command(&build, checkout, &log)?, "install it, or use --build")?;
        let Some(status) = process.wait(self.stop)? else { return Ok(Built::Stopped) };

        let jar =
            if status.success() { self.find_jar(&build, &start) } else { Err(format!("failed ({status})")) };
        match jar {
            Ok(jar) => {
                let kept = self.cache.put(key, &jar, &ClassPath::open(vec![jar.clone()])?.digest)?;
                Ok(Built::Done(ClassPath::open(vec![kept])?))
            }
            Err(problem) => {
                let command = self.recipe.command.clone().unwrap_or_else(|| command_line(&build.words));
                // The checkout is about to go, and the user knows its files by their paths in the repository.
                let root = checkout.root().display().to_string();
                Ok(Built::Failed(BuildFailure {
                    problem: format!("`{command}` {problem}").replace(&root, "."),
                    log: end_of_log(&log).iter().map(|line| line.replace(&root, ".")).collect(),
                }))
            }
        }
    }

    fn choose_build(&self, root: &Path, start: &Path) -> std::result::Result<Build, String> {
        let Some(command) = &self.recipe.command else {
            return detect(root, &self.recipe.jar.as_ref().map_or(start.to_owned(), |jar| start.join(jar)));
        };
        if !start.is_dir() {
            return Err(format!("it has no directory {}", self.repository.start.display()));
        }
        let words = [SHELL[0], SHELL[1], command].map(str::to_owned).to_vec();
        Ok(Build { directory: start.to_owned(), words, output: start.to_owned() })
    }

    fn command(&self, build: &Build, checkout: &Checkout, log: &Path) -> Result<Command> {
        let log = File::create(log).map_err(Error::io(log))?;
        let mut command = Command::new(&build.words[0]);
        command.args(&build.words[1..]).current_dir(&build.directory).env("PWD", &build.directory);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        if self.recipe.command.as_deref().is_some_and(maven::installs) {
            command.env("MAVEN_OPTS", maven::options_for_private_repository(&checkout.scratch("maven")));
        }
        Ok(command)
    }

    /// The one benchmarks jar that the build made, or what is wrong with what it made.
    fn find_jar(&self, build: &Build, start: &Path) -> std::result::Result<PathBuf, String> {
        let (directory, pattern) = match &self.recipe.jar {
            Some(pattern) => (start, pattern.as_str()),
            None => (build.output.as_path(), "**/*.jar"),
        };
        let full_pattern = format!("{}/{pattern}", glob::Pattern::escape(&directory.to_string_lossy()));
        let matches = glob::glob(&full_pattern).map_err(|cause| cause.to_string())?.flatten();
        let (mut jars, others): (Vec<_>, Vec<_>) =
            matches.partition(|file| ClassPath::jar_has(file, &REQUIRED_ENTRIES));
        // Builds often leave one jar under two names.
        jars.dedup_by_key(|jar| ClassPath::open(vec![jar.clone()]).ok().map(|jar| jar.digest));
        match (&jars[..], &others[..]) {
            ([jar], _) => Ok(jar.clone()),
            ([], []) => Err(format!("made no file that matches {pattern}")),
            ([], _) => {
                Err(format!("made no jar with both benchmarks and JMH in it, only {}", names(&others, start)))
            }
            _ => Err(format!(
                "made several benchmarks jars, so choose one with --jar: {}",
                names(&jars, start)
            )),
        }
    }
}

/// A jar outside the checkout would be the same file for every commit.
fn check_jar_pattern(pattern: &str, repository: &Repository) -> Result<()> {
    glob::Pattern::new(pattern).map_err(|cause| Error::usage(format!("--jar {pattern:?}: {cause}")))?;
    let steps_up = Path::new(pattern).iter().filter(|part| *part == "..").count();
    if Path::new(pattern).has_root() || steps_up > repository.start.iter().count() {
        return Err(Error::usage(format!(
            "--jar {pattern:?} must be a relative path inside the repository, since each side is built in a copy of it"
        )));
    }
    Ok(())
}

fn names(files: &[PathBuf], directory: &Path) -> String {
    listed(files.iter().map(|file| relative(file, directory).display()), 5)
}

/// Which JDK a build would use. A jar from an earlier JDK must not be compared with a new one.
fn jdk_version() -> String {
    // Unlike -version, this starts no JVM, and so does not echo JAVA_TOOL_OPTIONS.
    jdk::output(Command::new(jdk::default_tool("java")).arg("-fullversion")).unwrap_or_default()
}

fn end_of_log(log: &Path) -> Vec<String> {
    let bytes = anstream::adapter::strip_bytes(&fs::read(log).unwrap_or_default()).into_vec();
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].iter().map(|line| line.replace('\t', "    ")).collect()
}
