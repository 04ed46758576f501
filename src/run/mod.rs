//! Drives JMH so that a drifting machine favours no variant.
//!
//! A [`Plan`] says what to measure. The [schedule] asks a [`Lab`](schedule::Lab) for one
//! fork at a time; the real one starts a [JVM](jvm) and saves the result in the [`Folder`]. What
//! comes next depends only on the forks so far, so a killed run resumes, and `gate` on the folder
//! reaches the same verdicts.

mod arguments;
mod catalogue;
mod folder;
mod forks;
mod jvm;
mod lab;
mod manifest;
mod plan;
mod progress;
#[cfg(test)]
mod replay;
mod schedule;
mod variants;

pub(crate) use folder::Folder;
pub(crate) use variants::Request;

use crate::error::Result;
use crate::model::{Results, words::counted};
use crate::policy::Config;
use crate::process::Stop;
use lab::Jmh;
use plan::Plan;
use progress::Progress;
use std::path::Path;

/// Measures what `request` asks for into the folder `out`, or goes on with what is there.
/// `earlier` is what the results will be held against.
pub(crate) fn measure(
    request: &Request,
    config: Config,
    earlier: &[Results],
    out: &Path,
    stop: &Stop,
) -> Result<Folder> {
    let plan = Plan::new(request, config, earlier)?;
    let (mut folder, _lock) = Folder::claim(out, plan.manifest.clone())?;
    let mut forks = folder.forks(false)?;
    let design = folder.manifest.design();
    if forks.count() > 0 {
        progress::say(&format!(
            "{}: going on from the {} saved there",
            out.display(),
            counted(forks.count(), "fork")
        ));
    }
    let mut rng = fastrand::Rng::new();
    let is_complete = schedule::run(
        &design,
        &mut forks,
        &mut Jmh::new(&plan, &mut folder, stop, Progress::new()),
        &mut rng,
    )?;
    if !is_complete {
        progress::say(if stop.is_interrupted() { "interrupted" } else { "stopped at the time limit" });
    }
    // A time limit is a limit like that on forks, once every benchmark has been looked at.
    folder.set_finished(
        is_complete || (!stop.is_interrupted() && schedule::has_looked_at_all(&design, &forks)?),
    )?;
    Ok(folder)
}
