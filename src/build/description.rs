//! What a build tool says of the modules that it has compiled.
//!
//! Our scripts for Gradle and sbt write it as lines of a key, a tab and a value. `directory` begins a module.

use super::detect::Found;
use super::failure::Unbuilt;
use super::sources::text_of;
use super::workshop::Workshop;
use crate::jmh::Arguments;
use crate::jvm::Module;
use std::path::PathBuf;
use std::process::Command;

/// Of the profilers that a build names, only these are used. The others slow the benchmark, or need tools.
const HARMLESS_PROFILERS: [&str; 1] = ["gc"];

#[derive(Default)]
pub(super) struct Compiled {
    pub module: Module,
    /// The entries of its class path that its own benchmarks were compiled into.
    pub own_entries: Vec<PathBuf>,
    /// The class path of JMH's generator, where the tool has fetched it.
    pub generator: Vec<PathBuf>,
    /// What the user should know of how it was built.
    pub remarks: Vec<String>,
}

/// The remark on a released version that the checkout's build has taken the place of.
pub(super) fn replaced(release: &str) -> String {
    format!("the benchmarks name the release {release}, and the checkout's own build was used in its place")
}

/// Runs a tool with one of our scripts, which compiles the modules that hold the `wanted` benchmarks.
pub(super) fn ask(
    workshop: &Workshop<'_>,
    wanted: &[&Found],
    mut command: Command,
    run: impl FnOnce(Command) -> Result<(), Unbuilt>,
) -> Result<Vec<Compiled>, Unbuilt> {
    let [sources, answer] = ["sources.txt", "modules.txt"].map(|name| workshop.beside.join(name));
    let files = wanted.iter().flat_map(|module| &module.benchmarks);
    std::fs::write(
        &sources,
        files.map(|file| format!("{}\n", workshop.root.join(file).display())).collect::<String>(),
    )?;
    std::fs::write(&answer, "")?;
    command.env("JMHSTAT_SOURCES", sources).env("JMHSTAT_MODULES", &answer);
    run(command)?;
    Ok(parse(&text_of(&answer)))
}

fn parse(text: &str) -> Vec<Compiled> {
    let mut all: Vec<Compiled> = Vec::new();
    for (key, value) in text.lines().filter_map(|line| line.split_once('\t')) {
        all.extend((key == "directory").then(Compiled::default));
        let Some(Compiled { module, own_entries, generator, remarks }) = all.last_mut() else { continue };
        match key {
            "directory" => module.directory = Some(value.into()),
            "java" => module.java = Some(value.into()),
            "entry" => module.class_path.push(value.into()),
            "own" => own_entries.push(value.into()),
            "generator" => generator.push(value.into()),
            "flag" => module.jvm_flags.push(value.to_owned()),
            "argument" => module.settings.push(value.to_owned()),
            "variable" => module
                .environment
                .extend(value.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))),
            "replaced" => remarks.push(replaced(value)),
            _ => {}
        }
    }
    all.iter_mut().for_each(keep_usable_settings);
    all
}

/// Leaves out the settings that `run` has its own way with, such as the number of forks, and says which it took.
fn keep_usable_settings(Compiled { module, remarks, .. }: &mut Compiled) {
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    let mut words = std::mem::take(&mut module.settings).into_iter().peekable();
    while let Some(word) = words.next() {
        let value = words.next_if(|_| word.starts_with('-') && !word.contains('='));
        let is_harmful =
            word == "-prof" && value.as_ref().is_none_or(|name| !HARMLESS_PROFILERS.contains(&name.as_str()));
        let setting = Vec::from_iter([word].into_iter().chain(value));
        match Arguments::parse(&setting) {
            Ok(_) if is_harmful => left_out.extend(setting),
            Ok(parsed) if parsed.flags.iter().any(|slot| !slot.is_empty()) => {
                module.jvm_flags.extend(parsed.flags.concat())
            }
            Ok(_) => kept.extend(setting),
            Err(_) => left_out.extend(setting),
        }
    }
    let taken = [&module.jvm_flags[..], &kept].concat().join(" ");
    remarks.extend(
        (!taken.is_empty())
            .then(|| format!("the build's settings apply unless the command line overrides them: {taken}")),
    );
    remarks.extend(
        (!left_out.is_empty())
            .then(|| format!("these settings of the build do not apply here: {}", left_out.join(" "))),
    );
    module.settings = kept;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_that_would_break_the_schedule_are_left_out_and_named() {
        let arguments =
            ["Oven", "-f", "3", "-wi", "2", "-prof", "async", "-prof", "gc", "-jvmArgs", "-Xmx1g -Da=b"];
        let text = arguments
            .iter()
            .fold("directory\t/a b\n".to_owned(), |text, word| format!("{text}argument\t{word}\n"));
        let [Compiled { module, remarks, .. }] = &parse(&text)[..] else { panic!("there is one module") };
        assert_eq!(module.settings, ["Oven", "-wi", "2", "-prof", "gc"]);
        assert_eq!(module.jvm_flags, ["-Xmx1g", "-Da=b"]);
        assert!(remarks[1].ends_with(": -f 3 -prof async"), "{remarks:?}");
    }
}
