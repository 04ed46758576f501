//! Asks Maven for the class paths of the modules that have benchmarks.
//!
//! Maven has no script that could be given from outside, so the checkout's copies of the poms are edited. Each
//! module gets executions that write its class path, releases are replaced by what the [`reactor`] builds, and
//! executions that would run JMH are taken out. Nothing is installed, and as a rule nothing is packaged.

mod checks;
mod pom;
mod reactor;

use super::description::{Compiled, replaced};
use super::detect::{Found, POM};
use super::failure::Unbuilt;
use super::sources::{Source, files_in, text_of};
use super::workshop::Workshop;
use crate::group::OrderedSet;
use crate::jvm::Module;
use checks::Check;
use pom::OUR_ID;
use quick_xml::escape::escape;
use reactor::Projects;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The pom that is written into a checkout to join projects that no pom of the user's joins.
const REACTOR: &str = "jmhstat-reactor.xml";

/// After so many checks have been turned off one by one, the next one fails the build.
const MOST_CHECKS: usize = 5;

/// How far a build goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Phase {
    ProcessClasses,
    ProcessTestClasses,
    Package,
}

/// For each pom, the places to change and their new text.
type Edits = BTreeMap<usize, BTreeMap<(usize, usize), String>>;

fn routine_arguments() -> Vec<String> {
    ["--batch-mode".to_owned()]
        .into_iter()
        .chain(checks::PROPERTIES.split_whitespace().map(|property| format!("-D{property}=true")))
        .collect()
}

pub(super) fn compile(
    workshop: &Workshop<'_>,
    files: &[PathBuf],
    wanted: &[&Found],
) -> Result<Vec<Compiled>, Unbuilt> {
    let directories: Vec<&Path> = wanted.iter().map(|module| module.directory.as_path()).collect();
    let projects = Projects::read(&workshop.root, files, &directories).map_err(Unbuilt::because)?;
    let modules: Vec<usize> = directories.iter().filter_map(|directory| projects.at(directory)).collect();
    let are_tests: Vec<bool> = wanted
        .iter()
        .zip(&modules)
        .map(|(found, &module)| are_among_tests(workshop, found, &projects, module))
        .collect();
    let needed = projects.needed_by(&modules);
    let phase = if needed
        .iter()
        .any(|project| !modules.contains(project) && projects.0[*project].needs_packaging())
    {
        Phase::Package
    } else if are_tests.contains(&true)
        || needed.iter().any(|&project| projects.needs_tests_of_others(project))
    {
        Phase::ProcessTestClasses
    } else {
        Phase::ProcessClasses
    };
    let remarks = edit_poms(&workshop.root, &projects, &modules, &needed, phase)?;
    let (directory, mut arguments) = reactor_arguments(&workshop.root, &projects, &modules, &needed)?;
    arguments.push(phase.to_string());
    let poms: Vec<PathBuf> =
        needed.iter().map(|&project| pom_file(&workshop.root, &projects, project)).collect();
    run_past_checks(workshop, &directory, &arguments, &poms)?;

    let written = files_in(&workshop.root);
    let mut all = Vec::new();
    for (&module, are_tests) in modules.iter().zip(are_tests) {
        let [main, test] =
            ["runtime", "test"].map(|scope| take_class_path(&workshop.root, &written, module, scope));
        let (classes, dependencies) = main.ok_or_else(|| Unbuilt::because("Maven wrote no class path"))?;
        let (own_entries, dependencies) = match test.filter(|_| are_tests) {
            Some((test_classes, dependencies)) => (vec![test_classes, classes], dependencies),
            None => (vec![classes], dependencies),
        };
        let directory = Some(workshop.root.join(&projects.0[module].directory));
        let module = Module {
            class_path: [own_entries.clone(), dependencies].concat(),
            directory,
            ..Module::default()
        };
        all.push(Compiled { module, own_entries, remarks: remarks.clone(), ..Compiled::default() });
    }
    Ok(all)
}

/// Runs Maven. Whenever a check fails it, that check is turned off in these `poms`, and Maven is run again.
fn run_past_checks(
    workshop: &Workshop<'_>,
    directory: &Path,
    arguments: &[String],
    poms: &[PathBuf],
) -> Result<(), Unbuilt> {
    let mut turned_off = Vec::new();
    loop {
        let ran = workshop.run_tool(
            "mvn",
            workshop.launcher(directory, "mvn", "cmd"),
            &routine_arguments(),
            arguments,
        );
        let Err(Unbuilt::Failed(failure)) = &ran else { return ran };
        let is_new = |check: &Check| !turned_off.contains(check) && turned_off.len() < MOST_CHECKS;
        let Some(check) = Check::blamed_by(&failure.errors).filter(is_new) else { return ran };
        workshop
            .reporter
            .say(&format!("  the check of {} fails, so it is built without that", check.plugin.artifact));
        for file in poms {
            if let Some(text) = pom::without_execution(&text_of(file), &check.plugin, &check.execution) {
                replace(file, &text)?;
            }
        }
        turned_off.push(check);
    }
}

fn pom_file(root: &Path, projects: &Projects, project: usize) -> PathBuf {
    root.join(&projects.0[project].directory).join(POM)
}

/// The file may be a link to one outside the checkout.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    std::fs::remove_file(file).and_then(|()| std::fs::write(file, text))
}

/// Whether a module's benchmarks may be compiled with its tests. Beside some in `src/main`, those in a directory
/// that no pom names are not compiled at all.
fn are_among_tests(workshop: &Workshop<'_>, found: &Found, projects: &Projects, module: usize) -> bool {
    let sets: OrderedSet<PathBuf> =
        found.benchmarks.iter().map(|file| Source::read(&workshop.root, file).source_set()).collect();
    let names = sets
        .iter()
        .filter_map(|set| set.strip_prefix(&found.directory).ok())
        .map(|set| set.to_string_lossy().replace('\\', "/"));
    let (main, others): (Vec<String>, Vec<String>) = names.partition(|name| name == "src/main");
    let is_named =
        |name: &str| projects.lineage(module).iter().any(|&pom| projects.0[pom].text.contains(name));
    main.is_empty() || others.iter().any(|name| name == "src/test" || is_named(name))
}

/// Rewrites the checkout's poms, and returns the remarks on that.
fn edit_poms(
    root: &Path,
    projects: &Projects,
    modules: &[usize],
    needed: &OrderedSet<usize>,
    phase: Phase,
) -> std::io::Result<Vec<String>> {
    let mut edits = Edits::new();
    let mut edit = |pom: usize, place: &Range<usize>, text: String| {
        edits.entry(pom).or_default().insert((place.start, place.end), text)
    };
    let mut remarks = OrderedSet::default();
    for &project in needed {
        for pin in projects.pins(project) {
            edit(
                pin.pom,
                &pin.dependency.place_of_version,
                format!("<version>{}</version>", escape(&pin.version)),
            );
            remarks.extend(pin.release.as_deref().map(replaced));
        }
        for pom in projects.lineage(project) {
            projects.0[pom]
                .unwanted_executions
                .iter()
                .for_each(|execution| drop(edit(pom, execution, String::new())));
        }
    }
    for &module in modules {
        let place = &projects.0[module].place_for_executions;
        let executions =
            [("runtime", "outputDirectory"), ("test", "testOutputDirectory")].map(|(scope, directory)| {
                execution(
                    phase,
                    scope,
                    &format!("${{project.build.{directory}}}/{}", file_name(module, scope)),
                )
            });
        edit(module, &place.range, place.around(&executions.concat()));
    }
    for (pom, changes) in edits {
        let mut text = projects.0[pom].text.clone();
        changes.into_iter().rev().for_each(|((start, end), new)| text.replace_range(start..end, &new));
        replace(&pom_file(root, projects, pom), &text)?;
    }
    Ok(Vec::from_iter(remarks))
}

/// An execution of the dependency plugin that writes a class path, whatever the project has set for that plugin.
fn execution(phase: Phase, scope: &str, file: &str) -> String {
    format!(
        "<execution><id>{OUR_ID}-{scope}</id><phase>{phase}</phase><inherited>false</inherited><goals><goal>build-classpath</goal></goals>\
         <configuration combine.self=\"override\"><skip>false</skip><includeScope>{scope}</includeScope>\
         <outputFile>{file}</outputFile></configuration></execution>"
    )
}

fn file_name(module: usize, scope: &str) -> String {
    format!("{OUR_ID}-{module}-{scope}.txt")
}

/// The directory of a module's classes, and its dependencies. The file that lists those is written into that
/// directory, which tells where the project has put it, and is removed again.
fn take_class_path(
    root: &Path,
    files: &[PathBuf],
    module: usize,
    scope: &str,
) -> Option<(PathBuf, Vec<PathBuf>)> {
    let file = root.join(files.iter().find(|file| file.ends_with(file_name(module, scope)))?);
    let dependencies = entries_in(&file);
    std::fs::remove_file(&file).ok()?;
    Some((file.parent()?.to_owned(), dependencies))
}

/// Maven also lists dependencies that are only poms.
fn entries_in(file: &Path) -> Vec<PathBuf> {
    let is_code =
        |entry: &PathBuf| entry.is_dir() || entry.extension().is_some_and(|extension| extension == "jar");
    std::env::split_paths(text_of(file).trim()).filter(is_code).collect()
}

/// The directory in which to start Maven, and the arguments that make it build just what is needed.
fn reactor_arguments(
    root: &Path,
    projects: &Projects,
    modules: &[usize],
    needed: &OrderedSet<usize>,
) -> std::io::Result<(PathBuf, Vec<String>)> {
    let tops: OrderedSet<&Path> =
        needed.iter().map(|&project| projects.0[projects.top(project).0].directory.as_path()).collect();
    let directory = common_ancestor(tops.iter().copied());
    let mut arguments = Vec::new();
    if tops.len() > 1 {
        let listed: String = tops
            .iter()
            .map(|top| format!("<module>{}</module>", escape(selector(top, &directory))))
            .collect();
        std::fs::write(
            root.join(&directory).join(REACTOR),
            pom_of_our_own("reactor", &format!("<modules>{listed}</modules>")),
        )?;
        arguments.extend(["--file", REACTOR].map(str::to_owned));
    }
    let profiles = Vec::from_iter(projects.profiles(modules, needed));
    if !profiles.is_empty() {
        arguments.extend(["--activate-profiles".to_owned(), profiles.join(",")]);
    }
    let selectors: Vec<String> =
        modules.iter().map(|&module| selector(&projects.0[module].directory, &directory)).collect();
    arguments.extend(["--projects".to_owned(), selectors.join(","), "--also-make".to_owned()]);
    Ok((directory, arguments))
}

fn common_ancestor<'p>(mut paths: impl Iterator<Item = &'p Path>) -> PathBuf {
    let first = paths.next().unwrap_or(Path::new(""));
    paths
        .fold(first, |common, path| {
            common.ancestors().find(|above| path.starts_with(above)).unwrap_or(common)
        })
        .to_owned()
}

/// How Maven, started in `directory`, is told of the project at `path`.
fn selector(path: &Path, directory: &Path) -> String {
    let common = common_ancestor([path, directory].into_iter()).components().count();
    let up = directory.iter().skip(common).map(|_| "..".into());
    let parts: Vec<_> = up.chain(path.iter().skip(common).map(|part| part.to_string_lossy())).collect();
    if parts.is_empty() { POM.to_owned() } else { parts.join("/") }
}

fn pom_of_our_own(artifact: &str, content: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>{OUR_ID}</groupId><artifactId>{artifact}</artifactId>\
         <version>1</version><packaging>pom</packaging>{content}</project>\n"
    )
}

/// The class path of JMH's generator in this version. Maven runs in the module's `directory`, to have its settings.
pub(super) fn fetch_generator(
    workshop: &Workshop<'_>,
    directory: &Path,
    version: &str,
) -> Result<Vec<PathBuf>, Unbuilt> {
    let [pom, list] = ["jmhstat-generator.xml", "jmhstat-generator.txt"];
    let content = format!(
        "<dependencies><dependency><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-bytecode</artifactId>\
         <version>{}</version></dependency></dependencies>",
        escape(version)
    );
    let here = workshop.root.join(directory);
    std::fs::write(here.join(pom), pom_of_our_own("generator", &content))?;
    let arguments = ["--file", pom, "dependency:build-classpath", &format!("-Dmdep.outputFile={list}")]
        .map(str::to_owned);
    workshop.run_tool("mvn", workshop.launcher(directory, "mvn", "cmd"), &routine_arguments(), &arguments)?;
    Ok(entries_in(&here.join(list)))
}

#[cfg(test)]
mod tests;
