//! Turns a request into cases, and a [`Job`] for each case in each variant.
//!
//! Each variant's [`installation`] is inspected first, and then its [`jobs`] are listed.
//! Nothing is measured yet, so whatever is wrong with the request costs no time.

mod choices;
mod installation;
mod jobs;

pub(super) use installation::Installation;

use super::arguments::Arguments;
use super::environment::JavaOptions;
use super::job::Job;
use super::profilers::RSS_PEAK;
use super::request::Request;
use crate::error::{Error, Result};
use crate::folder::{self, Case, Manifest, Variant};
use crate::group::{OrderedMap, group_by};
use crate::model::{Identity, NMT_OWN, Nmt, Results, StoppingRule};
use crate::pairing::base_of_planned;
use crate::policy::{By, Config, FailOn, Options};
use installation::inspect_all;
use jobs::Planner;
use std::collections::BTreeMap;
use std::rc::Rc;

/// These make a JVM print NMT's account of its memory as it exits.
const PRINT_NMT_STATISTICS: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintNMTStatistics"];

pub(super) struct Plan {
    /// Of a fresh run.
    pub manifest: Manifest,
    pub arguments: Arguments,
    /// For each variant.
    pub installations: Vec<Rc<Installation>>,
    /// For each case, the job of each variant that has it.
    pub jobs: Vec<BTreeMap<usize, Job>>,
}

impl Plan {
    /// `earlier` is what the results will be held against.
    pub fn new(request: &Request, config: Config, earlier: &[Results]) -> Result<Self> {
        let (arguments, options) = (Arguments::parse(&request.jmh_args)?, config.options());
        request.check(&arguments)?;
        let mut variants = request.variants()?;
        let baseline = baseline(&variants, &options, earlier)?;
        let java_options = JavaOptions::of_this_process();
        java_options.check(&variants)?;
        let installations = inspect_all(&mut variants, &arguments)?;

        let mut common_flags = java_options.overriding_flags()?;
        common_flags
            .extend(PRINT_NMT_STATISTICS.iter().filter(|_| request.memory).map(|&flag| flag.to_owned()));
        let planner = Planner::new(request, &arguments, &options, common_flags, &installations)?;
        let mut jobs = OrderedMap::<Identity, BTreeMap<usize, Job>>::default();
        for (index, (variant, installation)) in variants.iter().zip(&installations).enumerate() {
            for (id, job) in planner.jobs(variant, installation)? {
                jobs.entry(id).or_default().insert(index, job);
            }
        }
        planner.check_params_are_used(&installations)?;

        let cases = jobs
            .iter()
            .map(|(id, jobs)| Case { id: id.clone(), variants: jobs.keys().copied().collect() })
            .collect();
        let jobs: Vec<BTreeMap<usize, Job>> = jobs.into_values().collect();
        let stopping = StoppingRule {
            max_forks: request.max_forks.unwrap_or(Request::DEFAULT_MAX_FORKS),
            comparisons: jobs.iter().map(|jobs| comparisons(jobs, &variants)).sum::<usize>().max(1),
            runs: Vec::new(),
            earlier_limits: Vec::new(),
            watches_growth: options.fail_on.contains(&FailOn::Growth),
        };
        let manifest = Manifest {
            version: folder::VERSION,
            variants,
            baseline,
            jmh_args: request.jmh_args.clone(),
            java_options_sha256: java_options.checksum(),
            memory_metrics: if request.memory { memory_metrics(&jobs) } else { Vec::new() },
            turn: request.turn.unwrap_or(Request::DEFAULT_TURN),
            stopping,
            options: config,
            cases,
            fallbacks: Vec::new(),
            failures: Vec::new(),
            finished: false,
        };
        Ok(Self { manifest, arguments, installations, jobs })
    }
}

/// How many rows a case gives: under each condition, one for every variant but the first.
fn comparisons(jobs: &BTreeMap<usize, Job>, variants: &[Variant]) -> usize {
    let conditions = group_by(jobs, |(variant, _)| &variants[**variant].condition);
    conditions.values().flat_map(|jobs| &jobs[1..]).map(|(_, job)| job.results).sum()
}

fn memory_metrics(jobs: &[BTreeMap<usize, Job>]) -> Vec<String> {
    let has_nmt =
        jobs.iter().flat_map(BTreeMap::values).any(|job| Nmt::of_options(&job.flags().join(" ")) != Nmt::Off);
    [Some(RSS_PEAK), has_nmt.then_some(NMT_OWN)].into_iter().flatten().map(str::to_owned).collect()
}

/// The label of the base.
fn baseline(variants: &[Variant], options: &Options, earlier: &[Results]) -> Result<String> {
    let by = folder::told_apart_by(variants);
    if options.by.as_ref().is_some_and(|chosen| *chosen != by && *chosen != By::File) {
        return Err(Error::usage(
            "`run` compares its own variants, so `by` does not apply; use it with `gate` on the results",
        ));
    }
    let of_first_condition = variants.iter().filter(|variant| variant.condition == variants[0].condition);
    let labels: Vec<String> = of_first_condition.map(|variant| variant.label.clone()).collect();
    options.check()?;
    Ok(labels[base_of_planned(&labels, &by, earlier, options)?].clone())
}
