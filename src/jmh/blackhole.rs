//! Makes all sides consume their results in the same way.
//!
//! JMH lets the compiler do that where both the JDK and JMH are new enough, and otherwise calls a method, which
//! takes some nanoseconds. On a tiny benchmark, that is most of the difference between two JDKs.

use super::{Installation, Job};
use crate::error::Result;
use crate::jvm::jdk;
use crate::process;

/// The mode that every JDK supports. A JMH that is too old to know this flag has no other mode.
pub(crate) const COMMON_MODE: &str = "-Djmh.blackhole.mode=FULL_DONTINLINE";

/// The class in which JMH chooses the mode.
const CHOOSER: &str = "org/openjdk/jmh/runner/CompilerHints.class";

/// Whether JMH would choose different modes for these sides, each of which is given with any job of its own.
/// It is false if the user has chosen a mode for any of them.
pub(crate) fn modes_differ(sides: &[(&Installation, &Job)]) -> Result<bool> {
    let is_chosen = |(installation, job): &(&Installation, &Job)| {
        ["jmh.blackhole.mode", "jmh.blackhole.autoDetect"].iter().any(|property| {
            !installation.jdk.property(property).is_empty()
                || job.host_flags.iter().any(|flag| flag.contains(property))
        })
    };
    let Some(((first, first_job), others)) = sides.split_first().filter(|_| !sides.iter().any(is_chosen))
    else {
        return Ok(false);
    };
    for (other, job) in others {
        let is_alike = first.jdk_digest == other.jdk_digest
            && (first.class_path.digest == other.class_path.digest
                || !first.class_path.differences(&other.class_path).contains(CHOOSER));
        if !is_alike && uses_the_compiler(first, first_job)? != uses_the_compiler(other, job)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// JMH names the mode before it starts a fork, and a flag that no JVM accepts keeps that from running.
fn uses_the_compiler(installation: &Installation, job: &Job) -> Result<bool> {
    let mut command = installation.host(None, &["-Djmh.ignoreLock=true".to_owned()])?;
    command.args(job.arguments(&std::env::temp_dir(), None)).arg("-jvmArgsAppend=--start-no-fork");
    let printed = process::output(&mut command, jdk::REMEDY)?.stdout;
    Ok(String::from_utf8_lossy(&printed).contains("# Blackhole mode: compiler"))
}
