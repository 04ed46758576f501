//! Looks into each variant's jar and Java: what benchmarks there are, and the checksums that tell
//! whether a run folder was measured with the same ones.

use crate::error::Result;
use crate::folder::Variant;
use crate::run::arguments::Arguments;
use crate::run::catalogue::{self, Declared};
use crate::run::jar::{Jar, sha256};
use crate::run::jvm::{self, Jvm};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A jar on a JVM. Variants that differ only in their flags share one.
pub(in crate::run) struct Installation {
    pub jvm: Jvm,
    pub jar: Jar,
    checksums: (String, Option<String>),
    jvm_checksum: String,
    pub(super) declared: Vec<Declared>,
    /// What `-lp` prints for the user's patterns.
    pub(super) listing: String,
}

impl Installation {
    fn inspect(variant: &Variant, arguments: &Arguments) -> Result<Self> {
        let jar = Jar::open(&variant.jar)?;
        let declared = catalogue::declared(&jar)?;
        let jvm = Jvm::inspect(variant.java.as_deref())?;
        let listing = jvm::output(jvm.jmh(&[jar.path()], &[])?.arg("-lp").args(&arguments.selection))?;
        Ok(Self { checksums: jar.checksums()?, jvm_checksum: jvm.checksum(), jvm, jar, declared, listing })
    }
}

/// Inspects each distinct pair of a jar and a Java once, and records in the variants which they have.
pub(super) fn inspect_all(variants: &mut [Variant], arguments: &Arguments) -> Result<Vec<Rc<Installation>>> {
    let mut known = BTreeMap::new();
    let mut installations = Vec::new();
    for variant in variants {
        let key = (variant.jar.clone(), variant.java.clone());
        if !known.contains_key(&key) {
            known.insert(key.clone(), Rc::new(Installation::inspect(variant, arguments)?));
        }
        let installation: &Rc<Installation> = &known[&key];
        (variant.jar_sha256, variant.class_path_sha256) = installation.checksums.clone();
        variant.java_version.clone_from(&installation.jvm.version);
        variant.runtime_sha256 = Some(runtime_checksum(installation, &variant.jvm_args));
        installations.push(installation.clone());
    }
    Ok(installations)
}

/// A checksum of the JVM and of the agents that `flags` load. A JDK that is being worked on keeps its
/// version from one build to the next.
fn runtime_checksum(installation: &Installation, flags: &[String]) -> String {
    let agents =
        flags.iter().filter_map(|flag| flag.strip_prefix("-javaagent:").or(flag.strip_prefix("-agentpath:")));
    let contents = agents.filter_map(|agent| std::fs::read(agent.split('=').next()?).ok());
    sha256([installation.jvm_checksum.clone().into_bytes()].into_iter().chain(contents))
}
