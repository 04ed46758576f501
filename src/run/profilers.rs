//! Compiles jmhstat's own JMH profilers, whose source is in `java/`.
//!
//! They are compiled for each run by the variant's own JDK against the variant's own jar. So they fit
//! whichever JMH and Java the user has, and jmhstat needs no Java to be built.

use super::jvm::{self, Jvm};
use std::path::{Path, PathBuf};
use std::process::Command;

pub(super) const TURN_TAKER: &str = "jmhstat.TurnTaker";
pub(super) const PEAK_MEMORY: &str = "jmhstat.PeakMemory";

/// The metric that [`PEAK_MEMORY`] reports.
pub(super) const RSS_PEAK: &str = "rss.peak";

const SOURCES: [(&str, &str); 2] = [
    ("TurnTaker.java", include_str!("java/TurnTaker.java")),
    ("PeakMemory.java", include_str!("java/PeakMemory.java")),
];

/// Compiles the profilers into `directory`. The error is a clause that follows "because".
pub(super) fn compile(jvm: &Jvm, jar: &Path, directory: &Path) -> Result<(), String> {
    let sources = write_sources(directory)
        .map_err(|cause| format!("{} cannot be written: {cause}", directory.display()))?;
    let javac = jvm.tool("javac").ok_or("this Java has no javac (install a full JDK)")?;
    let mut command = Command::new(javac);
    command
        .args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp"])
        .arg(jar)
        .arg("-d")
        .arg(directory)
        .args(sources);
    match jvm::output(&mut command) {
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
