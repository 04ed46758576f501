//! Reduces one run's results to an observation for each subject.

use super::ledger::{Observation, ObservationKind};
use crate::error::{Error, ErrorKind, Result};
use crate::folder::RunFolder;
use crate::group::{OrderedSet, group_by};
use crate::history::{Flaw, Subject};
use crate::model::{Direction, Entry, Environment, Measurement, NoteCode, Origin, Results, SCORE, Stage};
use crate::read::Reader;
use crate::stats::series::mean;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// JMH's JSON has no place for the variant of a run folder, so `record` saves it as this parameter.
pub(in crate::history) const VARIANT_PARAMETER: &str = "jmhstatVariant";

/// A value whose last printed digit is more than this share of it cannot show a change of a few percent,
/// and a change in that digit would look like a large one. So its rounding is kept with it.
const COARSEST_RESOLUTION: f64 = 0.04;

/// What one run holds.
#[derive(Default)]
pub(super) struct Observed {
    pub subjects: Vec<(Subject, Observation)>,
    pub flaw: Option<Flaw>,
}

/// The results in a file or directory. A run folder gives them for each of its variants.
pub(in crate::history) fn open(path: &Path) -> Result<Vec<Results>> {
    match RunFolder::find(path)? {
        Some(folder) if folder.manifest.cases.iter().any(|case| case.stage == Stage::Screen) => {
            let cause = "has the scores of short forks, which cannot be held against another run's; measure with --lengths own";
            Err(Error::usage(cause).in_file(path.display()))
        }
        Some(folder) => folder.check_is_whole().and_then(|()| folder.inputs(false)),
        None => Ok(vec![Reader::new().without_profiles().open(path)?]),
    }
}

pub(super) fn is_run_folder(path: &Path) -> bool {
    !matches!(RunFolder::find(path), Ok(None))
}

/// Reads the files of one run. It fails only if none of them can be read.
pub(super) fn read(paths: &[PathBuf], metrics: &[Arc<str>]) -> Result<Observed> {
    let (mut inputs, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        match open(path) {
            Ok(variants) => inputs.extend(with_variants_as_parameters(variants)),
            Err(error) => errors.push(error),
        }
    }
    if inputs.is_empty() {
        return Err(errors.remove(0));
    }
    let observed = observe(&inputs, metrics)?;
    let is_damaged = errors.iter().any(|error| error.kind() != ErrorKind::NotJmh);
    Ok(Observed { flaw: observed.flaw.or(is_damaged.then_some(Flaw::Incomplete)), ..observed })
}

/// Marks each entry of a run folder with its condition and, where there are several, with its variant.
pub(in crate::history) fn with_variants_as_parameters(mut variants: Vec<Results>) -> Vec<Results> {
    let has_several = variants.len() > 1;
    for Results { name, entries, .. } in &mut variants {
        for entry in entries.iter_mut().filter(|entry| has_several || entry.condition.is_some()) {
            let labels = has_several.then_some(name.as_str()).into_iter().chain(entry.condition.as_deref());
            let label = Vec::from_iter(labels).join(", ");
            entry.id.params = entry.id.params.iter().chain([(VARIANT_PARAMETER, label.as_str())]).collect();
        }
    }
    variants
}

pub(super) fn observe(inputs: &[Results], metrics: &[Arc<str>]) -> Result<Observed> {
    let mut observed = Observed { flaw: inputs.iter().find_map(flaw), ..Observed::default() };
    let entries = inputs.iter().flat_map(|input| &input.entries);
    for entries in group_by(entries, |entry| &entry.id).into_values() {
        for (setup, entries) in by_setup(entries) {
            observed.add(&entries, setup.as_deref(), metrics);
        }
    }
    if observed.subjects.is_empty() {
        let name = inputs.first().map_or("", |input| &input.name);
        return Err(Error::new(ErrorKind::Empty, "holds no scores").in_file(name));
    }
    Ok(observed)
}

fn flaw(input: &Results) -> Option<Flaw> {
    let is_incomplete = input.unfinished || input.notes.iter().any(|note| note.kind() == NoteCode::Unread);
    if input.truncated { Some(Flaw::CutOff) } else { is_incomplete.then_some(Flaw::Incomplete) }
}

impl Observed {
    /// Adds the `entries` of one benchmark. They are repeats or copies of each other, and so are averaged.
    fn add(&mut self, entries: &[&Entry], setup: Option<&str>, metrics: &[Arc<str>]) {
        let mut id = entries[0].id.clone();
        let labels: Vec<&str> = id.params.get(VARIANT_PARAMETER).into_iter().chain(setup).collect();
        let variant = (!labels.is_empty()).then(|| labels.join(", "));
        id.params.retain(|name, _| name != VARIANT_PARAMETER);
        // A log says more of a failure than JSON does.
        let failed = entries.iter().filter(|entry| entry.failure.is_some()).min_by_key(|entry| entry.origin);
        let failure = failed.and_then(|entry| entry.failure.clone());

        for metric in metrics {
            let is_score = &**metric == SCORE;
            let measurements: Vec<&Measurement> = entries
                .iter()
                .filter_map(|entry| if is_score { entry.primary.as_ref() } else { entry.secondary(metric) })
                .collect();
            if measurements.is_empty() && !(is_score && failure.is_some()) {
                continue;
            }
            let value = mean_value(&measurements);
            let rounding = measurements.iter().map(|each| rounding(each)).fold(f64::INFINITY, f64::min);
            let kind = ObservationKind {
                unit: measurements.first().map(|first| first.unit.clone()),
                stated_direction: None,
                environment: entries.iter().find_map(|entry| entry.environment.clone()),
                is_vague: entries.iter().all(|entry| entry.origin < Origin::Log),
            };
            let rounding = if rounding.is_finite() { rounding } else { 0.0 };
            let observation = Observation { value, rounding, failure: failure.clone(), kind };
            self.subjects.push((
                Subject { id: id.clone(), variant: variant.clone(), metric: metric.clone() },
                observation,
            ));
        }
    }
}

/// The mean of the usable scores, in the unit of the first. Those with few digits count only if all have few.
fn mean_value(measurements: &[&Measurement]) -> Option<f64> {
    let unit = &measurements.first()?.unit;
    let has_exact = measurements.iter().any(|each| rounding(each) == 0.0);
    let chosen = measurements.iter().filter(|each| !has_exact || rounding(each) == 0.0);
    Measurement::usable(mean(
        chosen.filter_map(|each| Some(usable_score(each)? * each.unit.factor_to(unit)?)),
    ))
}

fn usable_score(measurement: &Measurement) -> Option<f64> {
    if measurement.unit.is_bytes_per_op() && measurement.approximate {
        // An allocation too small to print is none.
        return Some(0.0);
    }
    // A time that was rounded to zero may be any short one. A rate of zero has collapsed in any case.
    let is_rounded_away = |&score: &f64| {
        score == 0.0
            && measurement.resolution > 0.0
            && matches!(measurement.unit.direction(), Some(Direction::Lower))
    };
    measurement.score.filter(|score| measurement.unit.is_bytes_per_op() || !is_rounded_away(score))
}

/// How far the logarithm of the true score may be from that of the printed one, or zero if that is too little
/// to matter.
fn rounding(measurement: &Measurement) -> f64 {
    let last_digit = measurement.resolution / measurement.score.unwrap_or(0.0).abs();
    if measurement.unit.is_bytes_per_op()
        || measurement.resolution == 0.0
        || last_digit <= COARSEST_RESOLUTION
    {
        0.0
    } else if measurement.approximate {
        // JMH rounds the exponent, so `≈ 10⁻⁴` is anything within half a power of ten.
        std::f64::consts::LN_10 / 2.0
    } else {
        -(-last_digit.min(1.0) / 2.0).ln_1p()
    }
}

/// Parts the entries of one benchmark that ran on different JDKs or with different VM options, since those
/// are never averaged. Each part is named by what sets it apart.
fn by_setup(entries: Vec<&Entry>) -> Vec<(Option<String>, Vec<&Entry>)> {
    if entries.len() == 1 {
        return vec![(None, entries)];
    }
    let setups = Setups::of(entries.iter().filter_map(|entry| entry.environment.as_deref()));
    group_by(entries, |entry| setups.name(entry.environment.as_deref()?)).into_iter().collect()
}

/// What differs among some environments.
pub(super) struct Setups<'a> {
    jdks: usize,
    releases: usize,
    vms: usize,
    shared_options: OrderedSet<&'a str>,
}

impl<'a> Setups<'a> {
    pub fn of(all: impl Iterator<Item = &'a Environment> + Clone) -> Self {
        let jdks: OrderedSet<&str> = all.clone().filter_map(|each| each.jdk.as_deref()).collect();
        let options = all
            .clone()
            .filter_map(|each| Some(OrderedSet::from_iter(each.vm_options.as_ref()?.split_whitespace())));
        Self {
            releases: OrderedSet::from_iter(jdks.iter().map(|jdk| feature_release(jdk))).len(),
            jdks: jdks.len(),
            vms: OrderedSet::from_iter(all.filter_map(|each| each.vm.as_deref())).len(),
            shared_options: options.reduce(|shared, options| &shared & &options).unwrap_or_default(),
        }
    }

    /// What sets one of them apart, such as `JDK 17 -Xint`.
    pub fn name(&self, environment: &Environment) -> Option<String> {
        // The feature release alone keeps a series whole when its JDK is updated.
        let jdk = environment.jdk.as_deref().filter(|_| self.jdks > 1);
        let jdk = jdk.map(|jdk| {
            format!("JDK {}", if self.releases == self.jdks { feature_release(jdk) } else { jdk })
        });
        let vm = environment.vm.as_deref().filter(|_| self.vms > self.jdks.max(1));
        let options = environment.vm_options.iter().flat_map(|options| options.split_whitespace());
        let options = options.filter(|option| !self.shared_options.contains(option));
        let parts: Vec<&str> = jdk.as_deref().into_iter().chain(vm).chain(options).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }
}

/// `17` of `17.0.9`, and `8` of `1.8.0_392`.
pub(super) fn feature_release(jdk: &str) -> &str {
    jdk.strip_prefix("1.").unwrap_or(jdk).split('.').next().unwrap_or(jdk)
}
