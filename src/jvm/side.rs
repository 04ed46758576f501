//! The thing that is measured.

use serde::{Deserialize, Deserializer, Serialize};
use std::path::PathBuf;

/// One variant under one condition, with all that it takes to start its JVM.
///
/// `jmhstat run old.jar new.jar --java 17=jdk17 --java 25=jdk25` has four: `old@17`, `new@17`, `old@25` and
/// `new@25`. A run folder stores its sides, so this is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Side {
    /// The name of its variant.
    pub label: String,
    /// The label of its JDK, where every variant is run on several.
    pub condition: Option<String>,
    /// `None` for the default JDK's.
    pub java: Option<PathBuf>,
    /// Jars and directories. Folders of versions 1 and 2 have a single `jar` instead.
    #[serde(alias = "jar", deserialize_with = "one_or_many")]
    pub class_path: Vec<PathBuf>,
    #[serde(rename = "jvm_args")]
    pub jvm_flags: Vec<String>,
    /// Its working directory. `None` for jmhstat's own.
    pub directory: Option<PathBuf>,
}

impl Side {
    /// Its label, and its condition if it has one. Its files in a run folder are named so.
    pub fn name(&self) -> String {
        match &self.condition {
            Some(condition) => format!("{}@{condition}", self.label),
            None => self.label.clone(),
        }
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Paths {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    Ok(match Paths::deserialize(from)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    })
}
