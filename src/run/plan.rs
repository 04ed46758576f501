//! Turns a request into cases, and the JMH command line for each. Nothing is measured yet, so
//! whatever is wrong with the request costs no time.

use super::arguments::{Arguments, SLOTS};
use super::catalogue::{self, Declared};
use super::jvm;
use super::manifest::{Case, Failure, Manifest};
use super::variants::{self, Request, Variant};
use crate::compare::compare_against;
use crate::error::{Error, Result};
use crate::model::StoppingRule;
use crate::model::{Identity, Mode, Params, Results, Section, words};
use crate::policy::{By, Config, Options};
use foldhash::HashMap;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

/// One fork of one case in one variant.
pub(super) struct Job {
    pub args: Vec<String>,
    /// The JVM flags that its result must record, in order.
    pub flags: Vec<String>,
    /// Whether the last of them are the variant's, which nothing may follow.
    pub ends_with_variant: bool,
}

pub(super) struct Plan {
    pub manifest: Manifest,
    /// By case and variant.
    pub jobs: HashMap<(usize, usize), Job>,
    /// The [`stamp`] of each variant's jar.
    pub stamps: Vec<Option<(u64, SystemTime)>>,
}

impl Plan {
    pub fn new(request: &Request, config: Config, earlier: &[Results]) -> Result<Self> {
        let (arguments, options) = (Arguments::parse(&request.jmh_args)?, config.options());
        let mut variants = request.variants()?;
        let baseline = baseline(&variants, &options, earlier)?;
        let stamps = variants.iter().map(|variant| stamp(&variant.jar)).collect();
        let (mut cases, mut places, mut jobs, mut comparisons) =
            (Vec::<Case>::new(), HashMap::default(), HashMap::default(), 0);
        let mut unused: Vec<&String> = arguments.params.keys().collect();
        for (index, variant) in variants.iter_mut().enumerate() {
            let declared = catalogue::declared(&variant.jar)?;
            let listing = inspect(variant, &arguments)?;
            let listed = catalogue::listed(&listing);
            let mut selected = declared
                .iter()
                .filter(|own| listed.contains_key(&*own.name) && options.selects(&[&own.name]))
                .peekable();
            if selected.peek().is_none() {
                let names = words::listed(declared.iter().map(|own| &own.name), 5);
                return Err(Error::usage(format!("no benchmark matches; it has {names}"))
                    .in_file(variant.jar.display()));
            }
            for benchmark in selected {
                unused.retain(|name| benchmark.params.iter().all(|(own, _)| own != *name));
                let (choices, results) = choices(benchmark, &listed[&*benchmark.name], &arguments)?;
                let modes = if arguments.modes.is_empty() { &benchmark.modes } else { &arguments.modes };
                for (&mode, params) in
                    modes.iter().flat_map(|mode| choices.iter().map(move |params| (mode, params)))
                {
                    let id = Identity {
                        benchmark: crate::model::tidy(&benchmark.name),
                        params: params.iter().copied().collect(),
                        mode,
                        threads: None,
                    };
                    let place = *places.entry(id.clone()).or_insert(cases.len());
                    cases.resize(cases.len().max(place + 1), Case { id, variants: Vec::new() });
                    if jobs
                        .insert((place, index), job(benchmark, mode, params, variant, &arguments))
                        .is_none()
                    {
                        comparisons += if cases[place].variants.is_empty() { 0 } else { results };
                        cases[place].variants.push(index);
                    }
                }
            }
        }
        if let Some(name) = unused.first() {
            return Err(Error::usage(format!(
                "-p {name}: no selected benchmark has such a parameter, and JMH would ignore it"
            )));
        }
        let stopping = StoppingRule {
            max_forks: request.max_forks,
            comparisons: comparisons.max(1),
            version: Default::default(),
            earlier_limits: Vec::new(),
            watches_growth: false,
        };
        Ok(Self {
            manifest: Manifest::new(variants, baseline, request.jmh_args.clone(), stopping, config, cases),
            jobs,
            stamps,
        })
    }
}

/// The base variant. Comparing stand-ins for the results checks every option that names a variant.
fn baseline(variants: &[Variant], options: &Options, earlier: &[Results]) -> Result<String> {
    let own = variants::by(variants);
    if options.by.as_ref().is_some_and(|by| *by != own && *by != By::File) {
        return Err(Error::usage(
            "`run` compares its own variants, so `by` does not apply; use it with `gate` on the results",
        ));
    }
    let id =
        Identity { benchmark: "a.b".to_owned(), params: Params::default(), mode: Mode::Avgt, threads: None };
    let stand_in = |variant: &Variant| {
        let vm_options = Some(variant.jvm_args.join(" "));
        let entries = vec![Failure { id: id.clone(), variant: 0, vm_options, reason: String::new() }.entry()];
        Results { entries, sections: vec![Section::default()], ..Results::default() }.labelled(&variant.label)
    };
    let inputs: Vec<Results> = variants.iter().map(stand_in).collect();
    let options = Options {
        by: Some(own),
        include: Vec::new(),
        exclude: Vec::new(),
        metrics: Vec::new(),
        ..options.clone()
    };
    Ok(compare_against(&inputs, earlier, &options)?.baseline().to_owned())
}

/// What shows that a file was replaced, without reading it beside a measurement.
pub(super) fn stamp(jar: &Path) -> Option<(u64, SystemTime)> {
    jar.metadata().ok().and_then(|own| Some((own.len(), own.modified().ok()?)))
}

/// Records which jar and which Java a variant has, and returns JMH's list of what is selected.
fn inspect(variant: &mut Variant, arguments: &Arguments) -> Result<String> {
    let jar = std::fs::read(&variant.jar).map_err(Error::io(&variant.jar))?;
    variant.jar_sha256 = Sha256::digest(jar).iter().map(|byte| format!("{byte:02x}")).collect();
    variant.java_version = jvm::version(variant)?;
    jvm::output(jvm::jmh(variant).arg("-lp").args(&arguments.selection))
}

type Choice<'a> = Vec<(&'a str, &'a str)>;

/// The combinations of parameters to run one by one, and how many results each gives.
///
/// JMH splits `-p` at commas, and garbles some characters on the way to its JSON. A parameter with
/// such a value is left unset, so that each start of JMH runs all its values.
fn choices<'a>(
    benchmark: &'a Declared,
    listed: &BTreeMap<&str, &'a str>,
    arguments: &'a Arguments,
) -> Result<(Vec<Choice<'a>>, usize)> {
    let (mut all, mut results) = (vec![Choice::new()], 1);
    for (name, count) in &benchmark.params {
        let given =
            arguments.params.get(name).map(|values| values.iter().map(String::as_str).collect::<Vec<_>>());
        if given.is_none() && *count == 0 {
            return Err(Error::usage(format!(
                "{} has no default for its parameter; pass `-- -p {name}=VALUE`",
                benchmark.name
            )));
        }
        let is_plain = |value: &&str| {
            value.trim() == *value
                && value.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b",&\\\"".contains(&byte))
        };
        let own = listed
            .get(&**name)
            .map(|text| text.split(", ").collect::<Vec<_>>())
            .filter(|own| own.len() == *count);
        match given.as_ref().or(own.as_ref()).filter(|values| values.iter().all(is_plain)) {
            Some(values) => {
                all = all
                    .iter()
                    .flat_map(|choice| {
                        values.iter().map(move |&value| [&choice[..], &[(name, value)]].concat())
                    })
                    .collect()
            }
            None => results *= given.map_or(*count, |values| values.len()),
        }
    }
    Ok((all, results))
}

fn job(
    benchmark: &Declared,
    mode: Mode,
    params: &Choice<'_>,
    variant: &Variant,
    arguments: &Arguments,
) -> Job {
    let mut args = vec![format!("^\\Q{}\\E$", benchmark.name)];
    args.extend(["-f", "1", "-wf", "0", "-foe", "false", "-bm", mode.name()].map(str::to_owned));
    let unset = arguments.params.iter().filter(|(name, _)| params.iter().all(|(own, _)| own != name));
    let values = params
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .chain(unset.map(|(name, all)| format!("{name}={}", all.join(","))));
    args.extend(values.flat_map(|value| ["-p".to_owned(), value]));
    args.extend(arguments.passed_on.iter().cloned());
    args.extend(variant.java.iter().flat_map(|java| ["-jvm".to_owned(), java.display().to_string()]));

    // An option replaces what `@Fork` has in its slot, so that is repeated. The variant's flags come last, and win.
    let mut flags = Vec::new();
    for (slot, option) in SLOTS.iter().enumerate() {
        let added =
            [&arguments.flags[slot][..], if slot + 1 == SLOTS.len() { &variant.jvm_args } else { &[] }]
                .concat();
        let all = [&benchmark.flags[slot][..], &added].concat();
        // JMH splits a lone argument at its spaces, unless it is quoted.
        let quote = if matches!(&all[..], [lone] if lone.contains(' ')) { "\"" } else { "" };
        args.extend(
            all.iter().filter(|_| !added.is_empty()).map(|flag| format!("-{option}={quote}{flag}{quote}")),
        );
        flags.extend(all);
    }
    Job { args, flags, ends_with_variant: !variant.jvm_args.is_empty() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oven() -> Declared {
        let flags = [vec!["-Xss1m".to_owned()], vec![], vec!["-Xmx64m".to_owned()]];
        Declared {
            name: "kiln.Oven.fire".to_owned(),
            modes: vec![Mode::Avgt],
            flags,
            params: vec![("n".to_owned(), 2), ("text".to_owned(), 2)],
        }
    }

    #[test]
    fn annotated_flags_are_repeated_before_the_variants() {
        let variant = Variant { jvm_args: vec!["-Dside=b".to_owned()], ..Variant::default() };
        let job = job(&oven(), Mode::Avgt, &vec![("n", "1")], &variant, &Arguments::default());
        assert!(job.args.ends_with(
            &["-p", "n=1", "-jvmArgsAppend=-Xmx64m", "-jvmArgsAppend=-Dside=b"].map(String::from)
        ));
        assert_eq!(job.flags, ["-Xss1m", "-Xmx64m", "-Dside=b"]);
    }

    #[test]
    fn a_parameter_with_a_comma_in_a_value_is_left_to_jmh() {
        let (oven, arguments) = (oven(), Arguments::default());
        for text in ["a, b, c", "a,b, c"] {
            let found = choices(&oven, &[("n", "1, 2"), ("text", text)].into(), &arguments).unwrap();
            assert_eq!(found, (vec![vec![("n", "1")], vec![("n", "2")]], 2));
        }
    }
}
