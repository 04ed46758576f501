//! Turns a request into cases, and a [`Job`] for each case in each variant.
//!
//! Nothing is measured yet, so whatever is wrong with the request costs no time.

use super::arguments::Arguments;
use super::catalogue::{self, Declared};
use super::environment::JavaOptions;
use super::jar::{Jar, sha256};
use super::job::Job;
use super::jvm::{self, Jvm};
use super::profilers::RSS_PEAK;
use super::request::Request;
use crate::compare::compare_against;
use crate::error::{Error, Result};
use crate::folder::{self, Case, Failure, Manifest, Variant};
use crate::group::{OrderedMap, group_by};
use crate::model::{
    Identity, Mode, NMT_OWN, Nmt, Params, Results, RuleVersion, Section, StoppingRule, tidy, words,
};
use crate::policy::{By, Config, FailOn, Options};
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::rc::Rc;

/// These make a JVM print NMT's account of its memory as it exits.
const PRINT_NMT_STATISTICS: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintNMTStatistics"];

/// A jar on a JVM. Variants that differ only in their flags share one.
pub(super) struct Installation {
    pub jvm: Jvm,
    pub jar: Jar,
    checksums: (String, Option<String>),
    jvm_checksum: String,
    declared: Vec<Declared>,
    /// What `-lp` prints for the user's patterns.
    listing: String,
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
        let mut planner = Planner {
            request,
            arguments: &arguments,
            options: &options,
            common_flags,
            left_to_jmh: HashSet::default(),
        };
        planner.left_to_jmh = planner.params_that_cannot_be_chosen(&installations)?;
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
            version: RuleVersion::Second,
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

/// Inspects each distinct pair of a jar and a Java once, and records in the variants which they have.
fn inspect_all(variants: &mut [Variant], arguments: &Arguments) -> Result<Vec<Rc<Installation>>> {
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

/// The base variant. Comparing stand-ins for the results checks every option that names a variant.
fn baseline(variants: &[Variant], options: &Options, earlier: &[Results]) -> Result<String> {
    let by = folder::told_apart_by(variants);
    if options.by.as_ref().is_some_and(|chosen| *chosen != by && *chosen != By::File) {
        return Err(Error::usage(
            "`run` compares its own variants, so `by` does not apply; use it with `gate` on the results",
        ));
    }
    let of_first_condition = variants.iter().filter(|variant| variant.condition == variants[0].condition);
    let inputs: Vec<Results> = of_first_condition.map(stand_in).collect();
    let options = Options {
        by: Some(by),
        include: Vec::new(),
        exclude: Vec::new(),
        metrics: Vec::new(),
        ..options.clone()
    };
    Ok(compare_against(&inputs, earlier, &options)?.baseline().to_owned())
}

fn stand_in(variant: &Variant) -> Results {
    let id =
        Identity { benchmark: "a.b".to_owned(), params: Params::default(), mode: Mode::Avgt, threads: None };
    let failure =
        Failure { id, variant: 0, vm_options: Some(variant.jvm_args.join(" ")), reason: String::new() };
    Results { entries: vec![failure.entry()], sections: vec![Section::default()], ..Results::default() }
        .labelled(&variant.label)
}

/// Lists the jobs of one variant.
struct Planner<'p> {
    request: &'p Request,
    arguments: &'p Arguments,
    options: &'p Options,
    /// The JVM flags that every variant gets, just before its own.
    common_flags: Vec<String>,
    /// The benchmarks' parameters that are left unset in every variant, so that all have the same cases.
    left_to_jmh: HashSet<(String, String)>,
}

impl Planner<'_> {
    /// The benchmarks that the patterns and the options select, each with the values that JMH lists for
    /// its parameters.
    fn selected<'i>(
        &self,
        installation: &'i Installation,
    ) -> Vec<(&'i Declared, BTreeMap<&'i str, &'i str>)> {
        let listed = catalogue::listed(&installation.listing);
        let wanted =
            installation.declared.iter().filter(|benchmark| self.options.selects(&[&benchmark.name]));
        wanted
            .filter_map(|benchmark| Some((benchmark, listed.get(benchmark.name.as_str())?.clone())))
            .collect()
    }

    /// Each benchmark and parameter for which some jar has a value that `-p` cannot carry.
    fn params_that_cannot_be_chosen(
        &self,
        installations: &[Rc<Installation>],
    ) -> Result<HashSet<(String, String)>> {
        let mut all = HashSet::default();
        for (benchmark, listed) in installations.iter().flat_map(|installation| self.selected(installation)) {
            let choices = Choices::of(benchmark, &listed, self.arguments, &HashSet::default())?;
            let unset = benchmark
                .params
                .iter()
                .filter(|(name, _)| choices.combinations[0].iter().all(|(chosen, _)| chosen != name));
            all.extend(unset.map(|(name, _)| (benchmark.name.clone(), name.clone())));
        }
        Ok(all)
    }

    fn jobs(&self, variant: &Variant, installation: &Installation) -> Result<Vec<(Identity, Job)>> {
        let selected = self.selected(installation);
        if selected.is_empty() && self.request.only.is_none() {
            let names = words::listed(installation.declared.iter().map(|benchmark| &benchmark.name), 5);
            return Err(
                Error::usage(format!("no benchmark matches; it has {names}")).in_file(variant.jar.display())
            );
        }
        let last_flags = [&self.common_flags[..], &variant.jvm_args].concat();
        let mut jobs = Vec::new();
        for (benchmark, listed) in selected {
            let choices = Choices::of(benchmark, &listed, self.arguments, &self.left_to_jmh)?;
            for case in self.cases(benchmark, &choices) {
                let mut job = Job::new(benchmark, &case, choices.results, self.arguments, &last_flags);
                variant.java.iter().for_each(|java| job.insist_on(java));
                check_reaches_the_jvm(&job, &installation.jvm)?;
                jobs.push((case, job));
            }
        }
        Ok(jobs)
    }

    fn cases(&self, benchmark: &Declared, choices: &Choices<'_>) -> Vec<Identity> {
        let modes = if self.arguments.modes.is_empty() { &benchmark.modes } else { &self.arguments.modes };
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

    fn check_params_are_used(&self, installations: &[Rc<Installation>]) -> Result<()> {
        let selected = installations.iter().flat_map(|installation| self.selected(installation));
        let known: Vec<&String> =
            selected.flat_map(|(benchmark, _)| &benchmark.params).map(|(name, _)| name).collect();
        match self.arguments.params.keys().find(|name| !known.contains(name)) {
            Some(name) if self.request.only.is_none() => Err(Error::usage(format!(
                "-p {name}: no selected benchmark has such a parameter, and JMH would ignore it"
            ))),
            _ => Ok(()),
        }
    }
}

fn check_reaches_the_jvm(job: &Job, jvm: &Jvm) -> Result<()> {
    match job.arguments("".as_ref()).iter().find(|argument| !jvm.can_receive(argument)) {
        Some(argument) => Err(Error::usage(format!(
            "in this locale Java would garble the argument {argument:?}; set LC_ALL=C.UTF-8, or another locale with UTF-8"
        ))),
        None => Ok(()),
    }
}

/// The combinations of parameters to run one by one, and how many results each gives.
#[derive(Debug, PartialEq)]
struct Choices<'a> {
    combinations: Vec<Vec<(&'a str, &'a str)>>,
    results: usize,
}

impl<'a> Choices<'a> {
    /// A parameter with a value that `-p` cannot carry is left unset, so that each start of JMH runs all
    /// its values.
    fn of(
        benchmark: &'a Declared,
        listed: &BTreeMap<&str, &'a str>,
        arguments: &'a Arguments,
        left_to_jmh: &HashSet<(String, String)>,
    ) -> Result<Self> {
        let mut choices = Self { combinations: vec![Vec::new()], results: 1 };
        for (name, count) in &benchmark.params {
            let given = arguments
                .params
                .get(name)
                .map(|values| values.iter().map(String::as_str).collect::<Vec<_>>());
            if given.is_none() && *count == 0 {
                let benchmark = &benchmark.name;
                return Err(Error::usage(format!(
                    "{benchmark} has no default for its parameter; pass `-- -p {name}=VALUE`"
                )));
            }
            // JMH lists the values without escaping them, so only their number shows that they were split rightly.
            let defaults = listed
                .get(name.as_str())
                .map(|text| text.split(", ").collect::<Vec<_>>())
                .filter(|values| values.len() == *count);
            let is_left = left_to_jmh.contains(&(benchmark.name.clone(), name.clone()));
            match given
                .as_ref()
                .or(defaults.as_ref())
                .filter(|values| !is_left && values.iter().all(|value| can_be_chosen(value)))
            {
                Some(values) => choices.multiply(name, values),
                None => choices.results *= given.map_or(*count, |values| values.len()),
            }
        }
        Ok(choices)
    }

    fn multiply(&mut self, name: &'a str, values: &[&'a str]) {
        let earlier = std::mem::take(&mut self.combinations);
        for combination in earlier {
            self.combinations
                .extend(values.iter().map(|&value| [&combination[..], &[(name, value)]].concat()));
        }
    }
}

/// JMH splits `-p` at commas, and garbles some characters on the way in or on the way to its JSON.
fn can_be_chosen(value: &str) -> bool {
    value.trim() == value
        && value.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b",&\\\"".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_with_a_comma_in_a_value_is_left_to_jmh() {
        let oven =
            Declared { params: vec![("n".to_owned(), 2), ("text".to_owned(), 2)], ..Declared::default() };
        let arguments = Arguments::default();
        for text in ["a, b, c", "a,b, c"] {
            let found =
                Choices::of(&oven, &[("n", "1, 2"), ("text", text)].into(), &arguments, &HashSet::default())
                    .unwrap();
            assert_eq!(found, Choices { combinations: vec![vec![("n", "1")], vec![("n", "2")]], results: 2 });
        }
    }

    #[test]
    fn a_parameter_that_another_jar_cannot_choose_is_left_to_jmh_too() {
        let oven =
            Declared { name: "a.B.c".to_owned(), params: vec![("n".to_owned(), 2)], ..Declared::default() };
        let (arguments, left) =
            (Arguments::default(), HashSet::from_iter([("a.B.c".to_owned(), "n".to_owned())]));
        let found = Choices::of(&oven, &[("n", "1, 2")].into(), &arguments, &left).unwrap();
        assert_eq!(found, Choices { combinations: vec![Vec::new()], results: 2 });
    }
}
