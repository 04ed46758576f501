//! Lists the cases of each side, with the [`Job`] that measures each.
//!
//! A case is a selected benchmark in one mode, with one choice of parameters and one number of threads.

use super::choices::Choices;
use crate::error::{Error, Result};
use crate::folder::Case;
use crate::jmh::catalogue::{self, Declared};
use crate::jmh::{Arguments, Installation, Job};
use crate::jvm::{Jdk, Side};
use crate::measure::request::Request;
use crate::model::{Identity, tidy, words};
use crate::policy::Options;
use foldhash::HashSet;
use std::collections::BTreeMap;

/// What listing jobs needs, and is the same for every side.
pub(super) struct Planner<'p> {
    request: &'p Request,
    options: &'p Options,
    installations: &'p [Installation],
    /// The JVM flags that every side gets, just before its own.
    common_flags: Vec<String>,
    /// The benchmarks' parameters that are left unset in every side, so that all have the same cases.
    left_to_jmh: HashSet<(String, String)>,
}

impl<'p> Planner<'p> {
    pub fn new(
        request: &'p Request,
        options: &'p Options,
        common_flags: Vec<String>,
        installations: &'p [Installation],
    ) -> Result<Self> {
        let planner = Self { request, options, installations, common_flags, left_to_jmh: HashSet::default() };
        Ok(Self { left_to_jmh: planner.params_that_cannot_be_chosen()?, ..planner })
    }

    /// The benchmarks that the patterns and the options select, each with the values that JMH lists for
    /// its parameters.
    fn selected<'i>(
        &self,
        installation: &'i Installation,
    ) -> Vec<(&'i Declared, BTreeMap<&'i str, &'i str>)> {
        let listed = catalogue::listed(&installation.listing);
        let wanted = installation.benchmarks().filter(|benchmark| self.options.selects(&[&benchmark.name]));
        wanted
            .filter_map(|benchmark| Some((benchmark, listed.get(benchmark.name.as_str())?.clone())))
            .collect()
    }

    /// Each benchmark and parameter for which some jar has a value that `-p` cannot carry.
    fn params_that_cannot_be_chosen(&self) -> Result<HashSet<(String, String)>> {
        let mut all = HashSet::default();
        for installation in self.installations {
            for (benchmark, listed) in self.selected(installation) {
                let choices = Choices::of(benchmark, &listed, &installation.arguments, &HashSet::default())?;
                let is_unset = |name: &str| choices.combinations[0].iter().all(|(chosen, _)| *chosen != name);
                let unset = benchmark.params.iter().filter(|(name, _)| is_unset(name));
                all.extend(unset.map(|(name, _)| (benchmark.name.clone(), name.clone())));
            }
        }
        Ok(all)
    }

    /// The jobs of a side, whose installations have these indices.
    pub fn jobs(&self, side: &Side, indices: &[usize]) -> Result<Vec<(Identity, Job)>> {
        let last_flags = [&self.common_flags[..], &side.jvm_flags].concat();
        let mut jobs = Vec::new();
        for &index in indices {
            let installation = &self.installations[index];
            let arguments = &installation.arguments;
            for (benchmark, listed) in self.selected(installation) {
                let choices = Choices::of(benchmark, &listed, arguments, &self.left_to_jmh)?;
                for case in self.cases(benchmark, &choices, arguments) {
                    let mut job = Job::new(benchmark, &case, choices.results, arguments, &last_flags);
                    job.installation = index;
                    if installation.chosen_java.is_some() {
                        job.insist_on(&installation.jdk.java);
                    }
                    check_reaches_the_jvm(&job, &installation.jdk)?;
                    jobs.push((case, job));
                }
            }
        }
        if jobs.is_empty() && self.request.only.is_none() {
            let declared = indices.iter().flat_map(|&index| self.installations[index].benchmarks());
            let names = words::listed(declared.map(|benchmark| &benchmark.name), 5);
            return Err(Error::usage(format!("no benchmark matches in {}; it has {names}", side.label)));
        }
        Ok(jobs)
    }

    fn cases(&self, benchmark: &Declared, choices: &Choices<'_>, arguments: &Arguments) -> Vec<Identity> {
        let modes = if arguments.modes.is_empty() { &benchmark.modes } else { &arguments.modes };
        let mut thread_counts: Vec<Option<u32>> = self
            .request
            .threads
            .iter()
            .map(|threads| Some(threads.next_multiple_of(benchmark.group_size)))
            .collect();
        thread_counts.extend(thread_counts.is_empty().then_some(None));
        let mut cases = Vec::new();
        for &mode in modes {
            for params in &choices.combinations {
                let id = Identity {
                    benchmark: tidy(&benchmark.name),
                    params: params.iter().copied().collect(),
                    mode,
                    threads: None,
                };
                cases.extend(thread_counts.iter().map(|&threads| Identity { threads, ..id.clone() }));
            }
        }
        cases.retain(|case| {
            self.request.only.as_ref().is_none_or(|only| only.iter().any(|id| Case::covers(case, id)))
        });
        cases
    }

    pub fn check_params_are_used(&self, arguments: &Arguments) -> Result<()> {
        let selected = self.installations.iter().flat_map(|installation| self.selected(installation));
        let known: Vec<&String> =
            selected.flat_map(|(benchmark, _)| &benchmark.params).map(|(name, _)| name).collect();
        match arguments.params.keys().find(|name| !known.contains(name)) {
            Some(name) if self.request.only.is_none() => Err(Error::usage(format!(
                "-p {name}: no selected benchmark has such a parameter, and JMH would ignore it"
            ))),
            _ => Ok(()),
        }
    }
}

fn check_reaches_the_jvm(job: &Job, jdk: &Jdk) -> Result<()> {
    match job.arguments("".as_ref(), None).iter().find(|argument| !jdk.can_receive(argument)) {
        Some(argument) => Err(Error::usage(format!(
            "in this locale Java would garble the argument {argument:?}; set LC_ALL=C.UTF-8, or another locale with UTF-8"
        ))),
        None => Ok(()),
    }
}
