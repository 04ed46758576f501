//! The variants that `run`'s options ask for: NMT modes, JVM flags, jars or JDKs.

use super::arguments::words;
use crate::error::{Error, Result};
use crate::model::{Nmt, Results};
use crate::pairing;
use crate::policy::By;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A path, and the label that the user gave it.
type Labelled = (Option<String>, PathBuf);

#[derive(Debug, Default)]
pub(crate) struct Request {
    pub jars: Vec<Labelled>,
    pub javas: Vec<Labelled>,
    pub nmt: bool,
    /// Each `NAME=JVM ARGS`.
    pub flags: Vec<String>,
    pub max_forks: usize,
    pub jmh_args: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Variant {
    pub label: String,
    pub jar: PathBuf,
    pub jar_sha256: String,
    /// `None` for the `java` on the path.
    pub java: Option<PathBuf>,
    /// What `java -version` says.
    pub java_version: String,
    pub jvm_args: Vec<String>,
}

/// What tells a run's variants apart.
pub(super) fn by(variants: &[Variant]) -> By {
    let is_mode = |variant: &Variant| variant.jvm_args == [[Nmt::FLAG, &variant.label].concat()];
    if variants.iter().all(is_mode) { By::Nmt } else { By::File }
}

fn is_label_char(c: char) -> bool {
    c.is_alphanumeric() || "._+- ".contains(c)
}

/// Whether `LABEL.json` is a file of its own in the run's folder, on any system.
pub(super) fn is_label(label: &str) -> bool {
    label.starts_with(char::is_alphanumeric)
        && label.chars().all(is_label_char)
        && !label.eq_ignore_ascii_case("manifest")
}

/// Each path's own label, or the shortest part of it that tells it apart.
fn labels(paths: &[Labelled]) -> Vec<String> {
    let input = |(label, path): &Labelled| {
        // A JDK is named after its home, however it was given.
        let home =
            path.ancestors().nth(2).filter(|home| path.ends_with("bin/java") && home.file_name().is_some());
        let path = home.unwrap_or(path);
        let unlabelled = Results { name: path.display().to_string(), ..Results::default() };
        label.iter().fold(unlabelled, Results::labelled)
    };
    let names = pairing::labels(&paths.iter().map(input).collect::<Vec<_>>());
    let safe = |name: String| {
        name.split(|c| !is_label_char(c) || c == ' ')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    };
    paths
        .iter()
        .zip(names)
        .map(|((own, _), name)| {
            own.clone().unwrap_or_else(|| safe(name).trim_start_matches(['.', '-', '_', '+']).to_owned())
        })
        .collect()
}

impl Request {
    /// The variants, not yet with their checksums and versions.
    pub(super) fn variants(&self) -> Result<Vec<Variant>> {
        let split = |text: &String| {
            let (name, flags) = text
                .split_once('=')
                .filter(|_| !text.starts_with('-'))
                .ok_or_else(|| Error::usage(format!("--variant {text:?} is not NAME='JVM ARGS'")))?;
            Ok((name.to_owned(), words(flags)?))
        };
        let mut flags: Vec<(String, Vec<String>)> = self.flags.iter().map(split).collect::<Result<_>>()?;
        flags.extend(
            Nmt::ALL
                .iter()
                .filter(|_| self.nmt)
                .map(|mode| (mode.name().to_owned(), vec![[Nmt::FLAG, mode.name()].concat()])),
        );
        let [jars, javas] = [&self.jars, &self.javas].map(|paths| {
            labels(paths).into_iter().zip(paths.iter().map(|(_, path)| path.clone())).collect::<Vec<_>>()
        });
        let names: Vec<&String> = match (jars.len(), flags.len()) {
            (2.., _) => jars.iter().map(|(label, _)| label).collect(),
            (_, 1..) => flags.iter().map(|(label, _)| label).collect(),
            _ => javas.iter().map(|(label, _)| label).collect(),
        };
        check(&names)?;
        let is_one_java = matches!(self.javas[..], [(None, _)]);
        let qualifiers = flags
            .iter()
            .map(|(label, _)| label)
            .chain(javas.iter().map(|(label, _)| label).filter(|_| !is_one_java));
        if let Some(stray) = qualifiers.into_iter().find(|label| !names.contains(label)) {
            let names = crate::model::words::listed(&names, 8);
            return Err(Error::usage(format!(
                "the variants are {names}, so {stray:?} is none of them; vary one thing, or use the same labels throughout"
            )));
        }
        let variant = |&label: &&String| Variant {
            label: label.clone(),
            jar: jars.iter().find(|(own, _)| own == label).unwrap_or(&jars[0]).1.clone(),
            java: javas
                .iter()
                .find(|(own, _)| is_one_java || own == label)
                .map(|(_, path)| if path.is_dir() { path.join("bin").join("java") } else { path.clone() }),
            jvm_args: flags
                .iter()
                .filter(|(own, _)| own == label)
                .flat_map(|(_, flags)| flags.clone())
                .collect(),
            ..Variant::default()
        };
        Ok(names.iter().map(variant).collect())
    }
}

fn check(labels: &[&String]) -> Result<()> {
    if labels.len() < 2 {
        return Err(Error::usage(
            "`run` needs two variants: --nmt, two jars, --variant twice (`--variant base=` has no flags), or --java twice",
        ));
    }
    for (index, label) in labels.iter().enumerate() {
        if !is_label(label) {
            return Err(Error::usage(format!(
                "the label {label:?} cannot name a file in the run's folder; use letters, digits and . _ + -"
            )));
        } else if labels[..index].iter().any(|other| other.to_lowercase() == label.to_lowercase()) {
            return Err(Error::usage(format!("two variants are labelled {label:?}")));
        }
    }
    Ok(())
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
    fn refuses_labels_that_collide_escape_the_folder_or_name_nothing() {
        for flags in [["a=", "A="], ["a=", "../b="], ["a=", "manifest="], ["a=", "-Dx=1"]] {
            assert!(variants(&["b.jar"], &[], &flags).is_err(), "{flags:?}");
        }
        assert!(variants(&["a=a.jar", "b=b.jar"], &["c=java"], &[]).is_err());
    }
}
