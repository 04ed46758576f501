//! Builds with the user's own command, and finds the jar or the class path that it left.
//!
//! A command with `mvn install` gets a Maven repository of its own, or one side could find the other's classes.
//! Maven 3.9 and later still read the dependencies from `~/.m2`.

use super::description::Compiled;
use super::failure::Unbuilt;
use super::recipe::Recipe;
use super::sources::text_of;
use super::workshop::Workshop;
use crate::jmh::catalogue;
use crate::jvm::{ClassPath, Module, OVERRIDING_VARIABLE};
use crate::model::words::listed;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a jar needs to run benchmarks by itself. A build often leaves another beside it that has
/// the benchmarks but not JMH.
const REQUIRED_ENTRIES: [&str; 2] = [catalogue::LIST, "org/openjdk/jmh/Main.class"];

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// `cmd` does not know the backslashes with which an ordinary argument is quoted. With `/S` it takes off the outer
/// quotes, and leaves the rest as it was typed.
#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

/// Runs `line` in the checkout's counterpart of the directory `start`.
pub(super) fn compile(
    workshop: &Workshop<'_>,
    line: &str,
    recipe: &Recipe,
    start: &Path,
) -> Result<Compiled, Unbuilt> {
    let directory: PathBuf = workshop.root.iter().chain(start).collect();
    if !directory.is_dir() {
        return Err(Unbuilt::because(format!("it has no directory {}", start.display())));
    }
    let mut command = shell(line);
    command.current_dir(&directory);
    if installs(line) {
        command.env(OVERRIDING_VARIABLE, options_for_private_repository(&workshop.beside.join("maven")));
    }
    workshop.run(line, &mut command)?;
    let class_path = match &recipe.class_path {
        Some(file) => read_class_path(file, &directory),
        None => find_jar(recipe.jar.as_deref().unwrap_or("**/*.jar"), &directory).map(|jar| vec![jar]),
    };
    let class_path = class_path.map_err(|problem| Unbuilt::because(format!("`{line}` {problem}")))?;
    // Bazel's outputs lie outside the checkout, behind links in it.
    let own_entries = class_path
        .iter()
        .filter(|entry| recipe.class_path.is_some() && entry.starts_with(&workshop.root))
        .cloned()
        .collect();
    Ok(Compiled {
        module: Module { class_path, directory: Some(directory), ..Module::default() },
        own_entries,
        ..Compiled::default()
    })
}

/// The entries in a file, which stand on lines of their own or between the platform's separators.
fn read_class_path(file: &str, directory: &Path) -> Result<Vec<PathBuf>, String> {
    let text = text_of(&directory.join(file));
    let entries =
        text.trim_start_matches('\u{feff}').lines().flat_map(|line| std::env::split_paths(line.trim()));
    let mut all = Vec::new();
    for entry in entries.filter(|entry| !entry.as_os_str().is_empty()).map(|entry| directory.join(entry)) {
        // As for `java`, `lib/*` stands for the jars in that directory.
        match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => all.extend(matches("*.jar", folder)?),
            None => all.push(entry),
        }
    }
    if all.iter().any(|entry| entry.exists()) {
        Ok(all)
    } else {
        Err(format!("wrote no class path into {file}"))
    }
}

/// The files below `directory` that fit a glob.
pub(super) fn matches(pattern: &str, directory: &Path) -> Result<Vec<PathBuf>, String> {
    let full_pattern = format!("{}/{pattern}", glob::Pattern::escape(&directory.to_string_lossy()));
    Ok(glob::glob(&full_pattern).map_err(|cause| cause.to_string())?.flatten().collect())
}

/// The one benchmarks jar that the build made, or what is wrong with what it made.
fn find_jar(pattern: &str, directory: &Path) -> Result<PathBuf, String> {
    let (mut jars, others): (Vec<_>, Vec<_>) = matches(pattern, directory)?
        .into_iter()
        .partition(|file| ClassPath::jar_has(file, &REQUIRED_ENTRIES));
    // Builds often leave one jar under two names.
    jars.dedup_by_key(|jar| ClassPath::open(vec![jar.clone()]).ok().map(|jar| jar.digest));
    let names = |files: &[PathBuf]| {
        listed(files.iter().map(|file| file.strip_prefix(directory).unwrap_or(file).display()), 5)
    };
    match (&jars[..], &others[..]) {
        ([jar], _) => Ok(jar.clone()),
        ([], []) => Err(format!("made no file that matches {pattern}")),
        ([], _) => Err(format!(
            "made no jar with both benchmarks and JMH in it, only {}; use --class-path for those",
            names(&others)
        )),
        _ => Err(format!("made several benchmarks jars, so choose one with --jar: {}", names(&jars))),
    }
}

/// Whether a shell command runs Maven's `install`.
fn installs(command: &str) -> bool {
    let words: Vec<&str> = command.split(|c: char| !c.is_alphanumeric()).collect();
    words.iter().any(|word| ["mvn", "mvnw"].contains(word)) && words.contains(&"install")
}

/// The JVM options under which Maven installs into `private`, and not where other builds would find it. From
/// version 3.9 on it still reads the user's repository. `MAVEN_OPTS` could not carry a path with a space.
fn options_for_private_repository(private: &Path) -> String {
    let usual = std::env::home_dir().unwrap_or_default().join(".m2/repository");
    let given = std::env::var(OVERRIDING_VARIABLE).unwrap_or_default();
    format!(
        r#"-Dmaven.repo.local.tail="{}" {given} -Dmaven.repo.local="{}""#,
        usual.display(),
        private.display()
    )
}
