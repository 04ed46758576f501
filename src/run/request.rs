//! What the user asked `run` to measure, and the variants that follow from it.
//!
//! One thing names the variants: several jars, or else `--nmt` and `--variant`, or else several JDKs.
//! Flags and JDKs that carry a variant's label belong to that variant. JDKs with labels of their own are
//! conditions, and every variant is run on each of them.

use super::arguments::{Arguments, split_flags};
use super::environment::JavaOptions;
use crate::error::{Error, Result};
use crate::folder::{Turn, Variant, is_label, is_label_char};
use crate::model::{Identity, Nmt, Results, words};
use crate::pairing;
use crate::policy::Config;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A path, and the label that the user gave it.
type Labelled = (Option<String>, PathBuf);

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub jars: Vec<Labelled>,
    pub javas: Vec<Labelled>,
    pub nmt: bool,
    /// Each `NAME=JVM ARGS`.
    pub flags: Vec<String>,
    /// Each benchmark is run with each of these numbers of threads. Empty for its own number.
    pub threads: Vec<u32>,
    pub memory: bool,
    /// Where these two are not given, a folder that is resumed keeps its own.
    pub max_forks: Option<usize>,
    pub turn: Option<Turn>,
    pub jmh_args: Vec<String>,
    /// Measures only the cases that give these results. It is then no error if a jar has none of them.
    pub only: Option<Vec<Identity>>,
    /// The files that reports will be written to, which must not be among the folder's own.
    pub reports: Vec<PathBuf>,
}

impl Request {
    pub(super) const DEFAULT_MAX_FORKS: usize = 30;

    /// Short beside the seconds in which a shared machine changes speed, and long beside a switch of forks.
    pub(super) const DEFAULT_TURN: Turn = Turn::Time(Duration::from_millis(25));

    /// A text that differs between two requests for the same jars where they cannot share a run folder.
    pub fn settings(&self, config: &Config) -> String {
        let Self { javas, nmt, flags, threads, memory, turn, jmh_args, .. } = self;
        let environment = JavaOptions::of_this_process().checksum();
        let options = serde_json::to_string(config).unwrap_or_default();
        format!("{:?}", (javas, nmt, flags, threads, memory, turn, jmh_args, environment, options))
    }

    /// Refuses what cannot be done together, or on this system.
    pub(super) fn check(&self, arguments: &Arguments) -> Result<()> {
        if !self.threads.is_empty() && arguments.value_of("t").or(arguments.value_of("tg")).is_some() {
            return Err(Error::usage(
                "--threads sets the number of threads, so JMH's -t and -tg cannot be used with it",
            ));
        } else if self.memory && !cfg!(target_os = "linux") {
            return Err(Error::usage(
                "--memory reads a fork's peak resident size from /proc, so it needs Linux",
            ));
        }
        Ok(())
    }

    /// The variants under each condition in turn, not yet with their checksums and versions.
    pub(super) fn variants(&self) -> Result<Vec<Variant>> {
        let (flags, jars, javas) =
            (self.flags_by_label()?, with_labels(&self.jars), with_labels(&self.javas));
        let names = match (jars.len(), flags.len()) {
            (2.., _) => labels_of(&jars),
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
        let variants = names.iter().map(|&label| Variant {
            label: label.to_owned(),
            jar: labelled(&jars, label).unwrap_or(&jars[0].1).clone(),
            java: labelled(&javas, label).map(|path| java_in(path)),
            jvm_args: flags
                .iter()
                .filter(|(name, _)| name == label)
                .flat_map(|(_, flags)| flags.clone())
                .collect(),
            ..Variant::default()
        });

        let java_labels = labels_of(&javas);
        if let [(None, path)] = &self.javas[..] {
            Ok(variants.map(|variant| Variant { java: Some(java_in(path)), ..variant }).collect())
        } else if javas.len() > 1 && java_labels.iter().all(|label| !names.contains(label)) {
            check_labels(&java_labels, "JDKs")?;
            let on_each_jdk = javas.iter().flat_map(|(jdk, path)| {
                variants.clone().map(|variant| Variant {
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

fn labelled<'p>(paths: &'p [(String, PathBuf)], label: &str) -> Option<&'p PathBuf> {
    paths.iter().find(|(other, _)| other == label).map(|(_, path)| path)
}

/// `--java` takes a JDK's home as well as its `java`.
fn java_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("bin").join("java") } else { path.to_owned() }
}

/// Gives each path the user's label for it, or else the shortest part of it that tells it apart.
fn with_labels(paths: &[Labelled]) -> Vec<(String, PathBuf)> {
    let names = pairing::labels(&paths.iter().map(as_input).collect::<Vec<_>>());
    let named = paths.iter().zip(names);
    named
        .map(|((label, path), name)| (label.clone().unwrap_or_else(|| fit_for_a_file(&name)), path.clone()))
        .collect()
}

/// An empty input, which is named by the same rule as the inputs of `gate`.
fn as_input((label, path): &Labelled) -> Results {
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

    fn variants(jars: &[&str], javas: &[&str], flags: &[&str]) -> Result<Vec<Variant>> {
        let paths = |all: &[&str]| {
            all.iter()
                .map(|one| {
                    one.split_once('=')
                        .map_or((None, one.into()), |(label, path)| (Some(label.into()), path.into()))
                })
                .collect()
        };
        Request {
            jars: paths(jars),
            javas: paths(javas),
            flags: flags.iter().map(|&one| one.to_owned()).collect(),
            ..Request::default()
        }
        .variants()
    }

    #[test]
    fn jars_and_jdks_are_named_by_what_tells_them_apart() {
        let labels = |all: Vec<Variant>| all.into_iter().map(|variant| variant.label).collect::<Vec<_>>();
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
        assert_eq!(all[1].jvm_args, ["-XX:+UseZGC", "-Dname=a b"]);
        assert!(
            all[0].jvm_args.is_empty() && all.iter().all(|variant| variant.java == Some("my/java".into()))
        );
    }

    #[test]
    fn jdks_with_labels_of_their_own_multiply_the_variants() {
        let all = variants(&["a=a.jar", "b=b.jar"], &["old=17/java", "new=25/java"], &[]).unwrap();
        assert_eq!(
            all.iter().map(Variant::file_stem).collect::<Vec<_>>(),
            ["a@old", "b@old", "a@new", "b@new"]
        );
        assert_eq!((&all[2].jar, &all[2].java), (&"a.jar".into(), &Some("25/java".into())));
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
