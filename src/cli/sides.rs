//! Turns the jars, JDKs and flags of a command line into the sides that are measured.
//!
//! One thing names the variants: several jars, or else `--nmt` and `--variant`, or else several JDKs.
//! Flags and JDKs that carry a variant's label belong to that variant. JDKs with labels of their own are
//! conditions, and every variant is run on each of them.

use super::inputs::labelled;
use crate::error::{Error, Result};
use crate::folder::{is_label, is_label_char};
use crate::jvm::{Module, Side, split_flags};
use crate::model::{Nmt, Results, words};
use crate::pairing;
use std::path::{Path, PathBuf};

/// A side for each `[LABEL=]JAR`. In place of a jar there may be a whole class path.
pub(super) fn of_class_paths(arguments: &[PathBuf]) -> Vec<Side> {
    let mut all = Vec::new();
    for (label, path) in arguments.iter().map(|argument| labelled(argument)) {
        let is_one_path = path.exists() || path.as_os_str().is_empty();
        all.push((label, if is_one_path { vec![path] } else { std::env::split_paths(&path).collect() }));
    }
    let first_entries: Vec<_> =
        all.iter().map(|(label, entries)| (label.clone(), entries[0].clone())).collect();
    let labelled = with_labels(&first_entries).into_iter().zip(all);
    labelled
        .map(|((label, _), (_, class_path))| Side {
            label,
            modules: vec![Module::of_class_path(class_path)],
            ..Side::default()
        })
        .collect()
}

/// The flags that vary how code is run.
#[derive(Default)]
pub(super) struct Variations {
    /// Each `[LABEL=]PATH`.
    pub javas: Vec<PathBuf>,
    pub nmt: bool,
    /// Each `NAME=JVM ARGS`.
    pub flags: Vec<String>,
}

impl Variations {
    /// The variants under each condition in turn. `builds` are the sides that jars or commits gave.
    pub fn apply(&self, builds: Vec<Side>) -> Result<Vec<Side>> {
        let flags = self.flags_by_label()?;
        let given_javas: Vec<_> = self.javas.iter().map(|java| labelled(java)).collect();
        let javas = with_labels(&given_javas);
        let names = match (builds.len(), flags.len()) {
            (2.., _) => builds.iter().map(|side| side.label.as_str()).collect(),
            (_, 1..) => labels_of(&flags),
            _ => labels_of(&javas),
        };
        if names.len() < 2 {
            return Err(Error::usage(
                "`run` needs two variants: --git, --nmt, two jars, --variant twice (`--variant base=` has no flags), or --java twice",
            ));
        }
        check_labels(&names, "variants")?;
        check_belong(&labels_of(&flags), &names)?;
        let variants = names.iter().map(|&label| {
            let mut side = builds.iter().find(|side| side.label == label).unwrap_or(&builds[0]).clone();
            side.label = label.to_owned();
            side.java = with_label(&javas, label).map(|path| java_in(path)).or(side.java);
            let own_flags = flags.iter().filter(|(name, _)| name == label);
            side.jvm_flags.extend(own_flags.flat_map(|(_, flags)| flags.clone()));
            side
        });

        let java_labels = labels_of(&javas);
        if let [(None, path)] = &given_javas[..] {
            Ok(variants.map(|variant| Side { java: Some(java_in(path)), ..variant }).collect())
        } else if javas.len() > 1 && java_labels.iter().all(|label| !names.contains(label)) {
            check_labels(&java_labels, "JDKs")?;
            let on_each_jdk = javas.iter().flat_map(|(jdk, path)| {
                variants.clone().map(|variant| Side {
                    condition: Some(jdk.clone()),
                    java: Some(java_in(path)),
                    ..variant
                })
            });
            Ok(on_each_jdk.collect())
        } else {
            check_belong(&java_labels, &names)?;
            Ok(variants.collect())
        }
    }

    /// The `java` that runs every side, where the user chose one.
    pub fn only_java(&self) -> Option<PathBuf> {
        match &self.javas[..] {
            [only] => {
                Some(labelled(only)).filter(|(label, _)| label.is_none()).map(|(_, path)| java_in(&path))
            }
            _ => None,
        }
    }

    fn flags_by_label(&self) -> Result<Vec<(String, Vec<String>)>> {
        let mut all = Vec::new();
        for text in &self.flags {
            let Some((name, flags)) = text.split_once('=').filter(|_| !text.starts_with('-')) else {
                return Err(Error::usage(format!("--variant {text:?} is not NAME='JVM ARGS'")));
            };
            all.push((name.to_owned(), split_flags(flags)?));
        }
        if self.nmt {
            all.extend(
                Nmt::ALL.map(|mode| (mode.name().to_owned(), vec![[Nmt::FLAG, mode.name()].concat()])),
            );
        }
        Ok(all)
    }
}

fn labels_of<T>(items: &[(String, T)]) -> Vec<&str> {
    items.iter().map(|(label, _)| label.as_str()).collect()
}

fn with_label<'i, T>(items: &'i [(String, T)], label: &str) -> Option<&'i T> {
    items.iter().find(|(other, _)| other == label).map(|(_, item)| item)
}

/// `--java` takes a JDK's home as well as its `java`.
fn java_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("bin").join("java") } else { path.to_owned() }
}

/// Gives each path the user's label for it, or else the shortest part of it that tells it apart.
fn with_labels(paths: &[(Option<String>, PathBuf)]) -> Vec<(String, PathBuf)> {
    let names = pairing::labels(&paths.iter().map(as_input).collect::<Vec<_>>());
    let named = paths.iter().zip(names);
    named
        .map(|((label, path), name)| (label.clone().unwrap_or_else(|| fit_for_a_file(&name)), path.clone()))
        .collect()
}

/// An empty input, which is named by the same rule as the inputs of `gate`.
fn as_input((label, path): &(Option<String>, PathBuf)) -> Results {
    // A JDK is named after its home, however it was given.
    let home =
        path.ancestors().nth(2).filter(|home| path.ends_with("bin/java") && home.file_name().is_some());
    let unlabelled = Results { name: home.unwrap_or(path).display().to_string(), ..Results::default() };
    label.iter().fold(unlabelled, Results::labelled)
}

fn fit_for_a_file(name: &str) -> String {
    let parts: Vec<&str> =
        name.split(|c| !is_label_char(c) || c == ' ').filter(|part| !part.is_empty()).collect();
    parts.join("-").trim_start_matches(['.', '-', '_', '+']).to_owned()
}

fn check_labels(labels: &[&str], things: &str) -> Result<()> {
    for (index, label) in labels.iter().enumerate() {
        if !is_label(label) {
            return Err(Error::usage(format!(
                "the label {label:?} cannot name a file in the run's folder; use letters, digits and . _ + -"
            )));
        } else if labels[..index].iter().any(|other| other.to_lowercase() == label.to_lowercase()) {
            return Err(Error::usage(format!("two {things} are labelled {label:?}")));
        }
    }
    Ok(())
}

fn check_belong(labels: &[&str], variants: &[&str]) -> Result<()> {
    match labels.iter().find(|label| !variants.contains(label)) {
        Some(stray) => Err(Error::usage(format!(
            "the variants are {}, so {stray:?} is none of them; vary one thing, or use the same labels throughout",
            words::listed(variants, 8)
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variants(jars: &[&str], javas: &[&str], flags: &[&str]) -> Result<Vec<Side>> {
        let paths = |all: &[&str]| all.iter().map(PathBuf::from).collect::<Vec<_>>();
        let flags = flags.iter().map(|&one| one.to_owned()).collect();
        Variations { javas: paths(javas), nmt: false, flags }.apply(of_class_paths(&paths(jars)))
    }

    #[test]
    fn jars_and_jdks_are_named_by_what_tells_them_apart() {
        let labels = |all: Vec<Side>| all.into_iter().map(|variant| variant.label).collect::<Vec<_>>();
        assert_eq!(
            labels(variants(&["main/target/b.jar", "pr/target/b.jar"], &[], &[]).unwrap()),
            ["main", "pr"]
        );
        assert_eq!(
            labels(variants(&["b.jar"], &["jdk17", "jdk25/bin/java"], &[]).unwrap()),
            ["jdk17", "jdk25"]
        );
        assert_eq!(labels(variants(&["../b.jar", "../b.jar"], &[], &[]).unwrap()), ["b.jar", "b.jar-2"]);
    }

    #[test]
    fn flags_are_split_at_spaces_outside_quotes() {
        let all = variants(&["b.jar"], &["my/java"], &["base=", "z=-XX:+UseZGC '-Dname=a b'"]).unwrap();
        assert_eq!(all[1].jvm_flags, ["-XX:+UseZGC", "-Dname=a b"]);
        assert!(
            all[0].jvm_flags.is_empty() && all.iter().all(|variant| variant.java == Some("my/java".into()))
        );
    }

    #[test]
    fn jdks_with_labels_of_their_own_multiply_the_variants() {
        let all = variants(&["a=a.jar", "b=b.jar"], &["old=17/java", "new=25/java"], &[]).unwrap();
        assert_eq!(all.iter().map(Side::name).collect::<Vec<_>>(), ["a@old", "b@old", "a@new", "b@new"]);
        assert_eq!(
            (&all[2].modules[0].class_path, &all[2].java),
            (&vec!["a.jar".into()], &Some("25/java".into()))
        );
        assert_eq!(variants(&["a=a.jar", "b=b.jar"], &["a=17/java", "b=25/java"], &[]).unwrap().len(), 2);
        assert!(variants(&["a=a.jar", "b=b.jar"], &["a=17/java", "new=25/java"], &[]).is_err());
    }

    #[test]
    fn refuses_labels_that_collide_escape_the_folder_or_name_nothing() {
        for flags in [["a=", "A="], ["a=", "../b="], ["a=", "manifest="], ["a=", "-Dx=1"]] {
            assert!(variants(&["b.jar"], &[], &flags).is_err(), "{flags:?}");
        }
        assert!(variants(&["a=a.jar", "b=b.jar"], &["c=java"], &[]).is_err());
    }
}
