//! Turns a request into cases, and a [`Job`] for each case in each side.
//!
//! Each side's [`Installation`] is inspected first, and then its [`jobs`] are listed.
//! Nothing is measured yet, so whatever is wrong with the request costs no time.

mod choices;
mod jobs;

use super::lengths::Lengths;
use super::request::Request;
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::folder::{self, Aspect, Case, Fingerprint, Manifest, Omission, Shard, Sharing};
use crate::group::{OrderedMap, group_by};
use crate::jmh::{Arguments, Installation, Job, blackhole};
use crate::jvm::{JavaOptions, Side};
use crate::model::{Identity, NMT_OWN, Nmt, RSS_PEAK, Results, Stage, StoppingRule};
use crate::pairing::base_of_planned;
use crate::policy::{By, Config, FailOn, Options};
use jobs::Planner;
use serde_json::json;
use std::collections::BTreeMap;

/// These make a JVM print NMT's account of its memory as it exits.
const PRINT_NMT_STATISTICS: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintNMTStatistics"];

pub(super) struct Plan {
    /// Of a fresh run.
    pub manifest: Manifest,
    pub installations: Vec<Installation>,
    /// `Auto` only where that is left until the cases have been selected.
    pub lengths: Lengths,
    /// For each case, the job of each side that has it.
    pub jobs: Vec<BTreeMap<usize, Job>>,
}

impl Plan {
    /// `earlier` is what the results will be held against.
    pub fn new(request: &Request, config: Config, earlier: &[Results]) -> Result<Self> {
        let (arguments, options) = (Arguments::parse(&request.jmh_args)?, config.options());
        request.check(&arguments)?;
        let watches_growth = options.fail_on.contains(&FailOn::Growth);
        let lengths = request.lengths(&arguments, watches_growth || !earlier.is_empty())?;
        let sides = request.sides.clone();
        let baseline = baseline(&sides, &options, earlier)?;
        let java_options = JavaOptions::of_this_process();
        java_options.check(&sides)?;
        let (installations, installations_of_sides) = Installation::of_sides(&sides, &arguments)?;

        let mut common_flags = java_options.overriding_flags()?;
        common_flags
            .extend(PRINT_NMT_STATISTICS.iter().filter(|_| request.memory).map(|&flag| flag.to_owned()));
        let planner = Planner::new(request, &options, common_flags, &installations)?;
        let mut jobs = OrderedMap::<Identity, BTreeMap<usize, Job>>::default();
        for (index, (side, its_installations)) in sides.iter().zip(&installations_of_sides).enumerate() {
            for (id, job) in planner.jobs(side, its_installations)? {
                jobs.entry(id).or_default().insert(index, job);
            }
        }
        planner.check_params_are_used(&arguments)?;

        let cases = jobs
            .iter()
            .map(|(id, jobs)| Case {
                id: id.clone(),
                sides: jobs.keys().copied().collect(),
                not_measured: None,
                base_runs: request.versions.as_ref().map(|versions| versions.of(&id.benchmark)),
                was_interrupted: false,
                reached: Vec::new(),
                doubt: None,
                stage: Stage::Own,
                seconds_to_warm_up: None,
            })
            .collect();
        let mut jobs: Vec<BTreeMap<usize, Job>> = jobs.into_values().collect();
        let samples = first_jobs(&jobs).into_values().map(|job| (&installations[job.installation], job));
        let has_common_blackhole = blackhole::modes_differ(&Vec::from_iter(samples))?;
        for job in jobs.iter_mut().flat_map(BTreeMap::values_mut).filter(|_| has_common_blackhole) {
            job.host_flags.push(blackhole::COMMON_MODE.to_owned());
        }
        let stopping = StoppingRule {
            max_forks: request.max_forks.unwrap_or(Request::DEFAULT_MAX_FORKS),
            comparisons: 1,
            runs: Vec::new(),
            earlier_limits: Vec::new(),
            rounds_in_time: None,
            watches_growth,
        };
        let mut manifest = Manifest {
            version: folder::VERSION,
            sides,
            baseline,
            jmh_args: request.jmh_args.clone(),
            fingerprint: Fingerprint::default(),
            memory_metrics: if request.memory { memory_metrics(&jobs) } else { Vec::new() },
            turn: request.turn.unwrap_or(Request::DEFAULT_TURN),
            has_common_blackhole,
            stopping,
            options: config,
            shard: None,
            cases,
            changes: None,
            fallbacks: Vec::new(),
            failures: Vec::new(),
            finished: false,
        };
        manifest.fingerprint = fingerprint(&manifest, &installations, &java_options, request);
        request.shard.into_iter().for_each(|shard| share(&mut manifest, shard, &installations, request));
        let mut plan = Self { manifest, installations, lengths, jobs };
        let mut manifest = plan.manifest.clone();
        plan.set_stages(&mut manifest, lengths);
        manifest.stopping.comparisons = plan.comparisons(manifest.selected_cases());
        plan.manifest = manifest;
        Ok(plan)
    }

    /// Puts each selected case into the stage that it begins in.
    pub fn set_stages(&self, manifest: &mut Manifest, lengths: Lengths) {
        for (index, case) in manifest.cases.iter_mut().enumerate() {
            case.stage = if case.is_selected() { self.first_stage(index, lengths) } else { Stage::Own };
        }
    }

    pub fn first_stage(&self, case: usize, lengths: Lengths) -> Stage {
        let jobs = Vec::from_iter(self.jobs[case].values());
        let arguments = &self.installations[jobs[0].installation].arguments;
        lengths.first_stage(self.manifest.cases[case].id.mode, &jobs, arguments, self.manifest.turn)
    }

    /// How many rows share α where the cases of these indices are tested. Under each condition, a case gives one
    /// for every side but the first. Each of N shards counts its own N times, and so spends α/N.
    pub fn comparisons(&self, cases: impl Iterator<Item = usize>) -> usize {
        let Manifest { sides, shard, .. } = &self.manifest;
        let of_case = |case: usize| -> usize {
            let conditions = group_by(&self.jobs[case], |(side, _)| &sides[**side].condition);
            conditions.values().flat_map(|jobs| &jobs[1..]).map(|(_, job)| job.results).sum()
        };
        cases.map(of_case).sum::<usize>().max(1) * shard.as_ref().map_or(1, |sharing| sharing.shard.count)
    }
}

/// Leaves the cases to other shards that are not this one's. Two runners can build different bytes from one commit,
/// and list its benchmarks in another order, so only the names decide.
fn share(manifest: &mut Manifest, shard: Shard, installations: &[Installation], request: &Request) {
    let mut sorted: Vec<&mut Case> = manifest.cases.iter_mut().collect();
    sorted.sort_by(|a, b| a.id.cmp(&b.id));
    for (place, case) in sorted.iter_mut().enumerate() {
        case.not_measured = (!shard.owns(place)).then_some(Omission::OtherShard);
    }
    let classes = Vec::from_iter(installations.iter().map(|installation| &installation.class_path.digest));
    let suite = Fingerprint::of([
        (Aspect::Commits, json!(request.sources)),
        (
            Aspect::Sides,
            json!(Vec::from_iter(manifest.sides.iter().map(|side| (side.name(), &side.jvm_flags)))),
        ),
        (Aspect::Classes, json!(request.sources.is_none().then_some(classes))),
        (Aspect::JmhArguments, json!(manifest.jmh_args)),
        (Aspect::Options, json!((&manifest.options, &manifest.memory_metrics, request.measures_all))),
        (Aspect::Cases, json!(Vec::from_iter(sorted.iter().map(|case| &case.id)))),
    ]);
    manifest.shard = Some(Sharing { shard, suite });
}

/// Where the classes and the sides' directories lie is no part of it, so a checkout may move.
fn fingerprint(
    manifest: &Manifest,
    installations: &[Installation],
    java_options: &JavaOptions,
    request: &Request,
) -> Fingerprint {
    let sides = manifest.sides.iter().map(|side| (side.name(), &side.jvm_flags));
    let classes = installations.iter().map(|installation| &installation.class_path.digest);
    let jdks = installations
        .iter()
        .map(|installation| (installation.chosen_java.is_some(), &installation.jdk_digest));
    let agents = manifest.sides.iter().map(agents_digest);
    let builds =
        installations.iter().map(|Installation { module, .. }| (&module.files_digest, &module.settings));
    Fingerprint::of([
        (Aspect::Sides, json!(Vec::from_iter(sides))),
        (Aspect::Classes, json!(Vec::from_iter(classes))),
        (Aspect::Builds, json!(Vec::from_iter(builds))),
        (Aspect::Jdks, json!((Vec::from_iter(jdks), Vec::from_iter(agents)))),
        (Aspect::Environment, json!(java_options)),
        (Aspect::JmhArguments, json!(manifest.jmh_args)),
        (
            Aspect::Options,
            json!({
                "config": manifest.options,
                "memory": manifest.memory_metrics,
                "all": request.measures_all.then_some(true),
                "lengths": (request.lengths != Lengths::Auto).then_some(request.lengths),
                // A shard's folder names its commits, so it must not be taken up again for others.
                "shard": request.shard.map(|shard| (shard, &request.sources)),
            }),
        ),
        (Aspect::Cases, json!(Vec::from_iter(manifest.cases.iter().map(|case| (&case.id, case.base_runs))))),
    ])
}

/// A digest of the agents that a side's flags load.
fn agents_digest(side: &Side) -> String {
    let flags = side.jvm_flags.iter();
    let agents =
        flags.filter_map(|flag| flag.strip_prefix("-javaagent:").or(flag.strip_prefix("-agentpath:")));
    digest(agents.filter_map(|agent| std::fs::read(agent.split('=').next()?).ok()))
}

/// The first job that each side has on each of its installations, by the indices of the two.
pub(super) fn first_jobs(jobs: &[BTreeMap<usize, Job>]) -> BTreeMap<(usize, usize), &Job> {
    jobs.iter().rev().flatten().map(|(&side, job)| ((side, job.installation), job)).collect()
}

fn memory_metrics(jobs: &[BTreeMap<usize, Job>]) -> Vec<String> {
    let has_nmt =
        jobs.iter().flat_map(BTreeMap::values).any(|job| Nmt::of_options(&job.flags().join(" ")) != Nmt::Off);
    [Some(RSS_PEAK), has_nmt.then_some(NMT_OWN)].into_iter().flatten().map(str::to_owned).collect()
}

/// The label of the base.
fn baseline(sides: &[Side], options: &Options, earlier: &[Results]) -> Result<String> {
    let by = folder::told_apart_by(sides);
    if options.by.as_ref().is_some_and(|chosen| *chosen != by && *chosen != By::File) {
        return Err(Error::usage(
            "`run` compares its own variants, so `by` does not apply; use it with `gate` on the results",
        ));
    }
    let of_first_condition = sides.iter().filter(|side| side.condition == sides[0].condition);
    let labels: Vec<String> = of_first_condition.map(|side| side.label.clone()).collect();
    options.check()?;
    Ok(labels[base_of_planned(&labels, &by, earlier, options)?].clone())
}
