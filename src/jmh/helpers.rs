//! Compiles jmhstat's own JMH profilers, whose source is in `java/`.
//!
//! They are compiled for each run by the side's own JDK against its own class path. So they fit
//! whichever JMH and Java the user has, and jmhstat needs no Java to be built.

use super::Installation;
use crate::jvm::jdk;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) const TURN_TAKER: &str = "jmhstat.TurnTaker";
pub(crate) const PEAK_MEMORY: &str = "jmhstat.PeakMemory";

const SOURCES: [(&str, &str); 3] = [
    ("Activity.java", include_str!("java/Activity.java")),
    ("TurnTaker.java", include_str!("java/TurnTaker.java")),
    ("PeakMemory.java", include_str!("java/PeakMemory.java")),
];

/// Compiles the profilers into `directory`. The error is a clause that follows "because".
pub(crate) fn compile(installation: &Installation, directory: &Path) -> Result<(), String> {
    let sources = write_sources(directory)
        .map_err(|cause| format!("{} cannot be written: {cause}", directory.display()))?;
    let javac = installation.jdk.tool("javac").ok_or("this Java has no javac (install a full JDK)")?;
    let mut command = Command::new(javac);
    command
        .args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp"])
        .arg(installation.class_path.argument(None, None).map_err(|error| error.to_string())?)
        .arg("-d")
        .arg(directory)
        .args(sources);
    match jdk::output(&mut command) {
        Ok(_) => Ok(()),
        Err(error) => Err(format!(
            "jmhstat's profiler does not compile against this jar's JMH, which may be too old ({error})"
        )),
    }
}

fn write_sources(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    std::fs::create_dir_all(directory)?;
    SOURCES
        .iter()
        .map(|(name, source)| std::fs::write(directory.join(name), source).map(|()| directory.join(name)))
        .collect()
}
