//! Runs each benchmark that was copied into the base for a moment, to see whether it works there.
//!
//! One that compiles may still need what the change brought, such as a file or a new value of an option. Its
//! crash says nothing of the change's speed, and the base has to run its own version instead.

use super::experiment::{Experiment, ExtraFork};
use super::lengths::Lengths;
use super::progress::Progress;
use super::request::Request;
use crate::error::Result;
use crate::folder::{BaseRuns, Destination, Turn};
use crate::model::Identity;
use crate::model::words::counted;
use crate::policy::Config;
use crate::process::Stop;
use std::collections::BTreeSet;
use std::time::Duration;

const LENGTH: Duration = Duration::from_millis(100);

/// The names of the copied benchmarks that crash on the first side of `request`.
pub(crate) fn copies_that_crash(
    request: &Request,
    config: &Config,
    stop: &Stop,
    progress: &dyn Progress,
) -> Result<BTreeSet<String>> {
    let mut crashing = BTreeSet::new();
    if !request.versions.iter().flat_map(|versions| versions.0.values()).any(|runs| *runs == BaseRuns::ACopy)
    {
        return Ok(crashing);
    }
    let jmh_args = [&request.jmh_args[..], &["-wi=0".to_owned()]].concat();
    let brief = Request {
        jmh_args,
        lengths: Lengths::Own,
        shard: None,
        turn: Some(Turn::Fork),
        memory: false,
        reports: Vec::new(),
        ..request.clone()
    };
    let folder = tempfile::Builder::new().prefix("jmhstat-trial-").tempdir()?;
    let mut experiment = Experiment::open(
        &brief,
        config.clone(),
        &[],
        &Destination::Folder(folder.path().to_owned()),
        stop,
        progress,
    )?;
    let copied = experiment
        .folder()
        .manifest
        .cases
        .iter()
        .filter(|case| case.base_runs == Some(BaseRuns::ACopy) && case.sides.contains(&0));
    let cases: Vec<Identity> = copied.map(|case| case.id.clone()).collect();
    if !cases.is_empty() {
        progress.say(&format!("trying {} on the base", counted(cases.len(), "changed benchmark")));
    }
    let fork = ExtraFork { jvm_flags: Vec::new(), profilers: Vec::new(), measurement: LENGTH };
    for case in cases {
        if crashing.contains(&case.benchmark) {
            continue;
        }
        let Some(entries) = experiment.extra_fork(&case, 0, &fork)? else { break };
        crashing.extend(entries.iter().any(|entry| entry.failure.is_some()).then_some(case.benchmark));
    }
    Ok(crashing)
}
