//! The thing that is measured.

use serde::{Deserialize, Deserializer, Serialize};
use std::collections::{BTreeMap, BTreeSet};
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
    /// The `java` that the user chose. Without one, each module has its build's or the default JDK's.
    pub java: Option<PathBuf>,
    /// A jar is one module, and a build gives one for each of its modules that has benchmarks. Folders of
    /// versions 1 and 2 have a single `jar` instead.
    #[serde(alias = "jar", deserialize_with = "jar_or_modules")]
    pub modules: Vec<Module>,
    /// The user's flags, which follow all others.
    #[serde(rename = "jvm_args")]
    pub jvm_flags: Vec<String>,
}

/// Benchmarks that share a class path and a working directory, with what their build says of running them.
///
/// For Gradle's `jmh { jvmArgs = ['-Xmx8g']; iterations = 3 }`, the flags are `-Xmx8g` and the settings `-i 3`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Module {
    /// Jars and directories.
    pub class_path: Vec<PathBuf>,
    /// `None` for jmhstat's own working directory.
    pub directory: Option<PathBuf>,
    /// A digest of the files that its benchmarks might read there, which are not on the class path.
    pub files_digest: Option<String>,
    /// The `java` of the build's toolchain.
    pub java: Option<PathBuf>,
    pub jvm_flags: Vec<String>,
    /// Arguments for JMH, which the user's override.
    pub settings: Vec<String>,
    /// Variables to add. They may hold passwords, so a run folder does not store them.
    #[serde(skip_serializing)]
    pub environment: BTreeMap<String, String>,
    /// Where this is given, only the benchmarks of these names are taken from it.
    pub only: Option<BTreeSet<String>>,
    /// The benchmarks that are taken from another module of the side instead.
    pub except: BTreeSet<String>,
}

/// The files that differ between the checkouts of two sides. Their class paths do not show all of those.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditedFiles {
    /// Those that a benchmark might read.
    pub data: Vec<PathBuf>,
    /// For each source, the classes that it may be compiled to, such as `shop/Ledger`.
    pub classes: Vec<Vec<String>>,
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

impl Module {
    pub fn of_class_path(class_path: Vec<PathBuf>) -> Self {
        Self { class_path, ..Self::default() }
    }
}

fn jar_or_modules<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Module>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Jar(PathBuf),
        Modules(Vec<Module>),
    }
    Ok(match Stored::deserialize(from)? {
        Stored::Jar(jar) => vec![Module::of_class_path(vec![jar])],
        Stored::Modules(modules) => modules,
    })
}
