//! Chooses the series that the options ask for, and gives each its direction and its limit.

use super::findings::Track;
use super::{Series, Suite};
use crate::error::{Error, Result};
use crate::group::OrderedSet;
use crate::model::{Nmt, Note, NoteCode, words};
use crate::policy::{Limit, Options, RowKey, Rulebook, gated_direction};

/// The series that are studied.
pub(super) struct Selection {
    pub tracks: Vec<Track>,
    /// The limit of each suite as a whole.
    pub suite_limits: Vec<Limit>,
}

/// Takes the series out of the `suites`, and notes what the options and the rules left out.
pub(super) fn select(suites: &mut [Suite], options: &Options, notes: &mut Vec<Note>) -> Result<Selection> {
    check_metrics(suites, options)?;
    let mut variants: OrderedSet<String> = OrderedSet::default();
    for suite in suites.iter() {
        variants
            .extend(suite.series.iter().flat_map(|series| variant_names(series, suite)).map(String::from));
    }
    let rulebook = Rulebook::new(options, |name| find_variant(name, &variants))?;

    let mut tracks = Vec::new();
    let mut undirected = OrderedSet::default();
    for (index, suite) in suites.iter_mut().enumerate() {
        for series in std::mem::take(&mut suite.series) {
            let (id, metric) = (&series.subject.id, &*series.subject.metric);
            if !options.selects(&[&id.benchmark]) {
                continue;
            }
            let variants = &variant_names(&series, suite);
            let terms =
                rulebook.terms(RowKey { benchmarks: &[&id.benchmark], params: &id.params, variants, metric });
            if terms.ignore {
                rulebook.count_ignored();
                continue;
            }
            let (gated, shown) = match &series.unit {
                Some(unit) => (gated_direction(metric, unit).or(series.stated_direction), unit.direction()),
                None => (Some(id.mode.direction()), None),
            };
            let gated = terms.direction.or(gated);
            let Some(better) = gated.or(shown) else {
                let unit = series.unit.as_ref().map_or_else(String::new, |unit| format!(" in {unit}"));
                undirected.insert(format!("{metric}{unit}"));
                continue;
            };
            tracks.push(Track {
                suite: index,
                runs: suite.runs.clone(),
                series,
                better,
                is_gated: gated.is_some(),
                limit: terms.limit,
                may_be_missing: terms.may_be_missing,
                line: Vec::new(),
            });
        }
    }

    let left_out = (!undirected.is_empty()).then(|| {
        format!(
            "left out, since it is not known whether more is better: {}. A rule can give a secondary metric a direction",
            words::listed(&undirected, 5)
        )
    });
    if tracks.is_empty() {
        let cause = left_out.as_deref().unwrap_or("--include, --exclude and the rules leave no benchmark");
        return Err(Error::usage(cause));
    }
    notes.extend(rulebook.notes());
    notes.extend(left_out.map(|message| Note::new(NoteCode::LeftOut, message)));
    notes.extend(only_shown(&tracks));
    let suite_limits = suites.iter().map(|suite| rulebook.limit(suite.name.as_deref().as_slice())).collect();
    Ok(Selection { tracks, suite_limits })
}

fn check_metrics(suites: &[Suite], options: &Options) -> Result<()> {
    let found: OrderedSet<&str> =
        suites.iter().flat_map(|suite| &suite.series).map(|series| &*series.subject.metric).collect();
    match options.metrics.iter().find(|metric| !found.contains(metric.as_str())) {
        Some(metric) => Err(Error::usage(format!(
            "--metric {metric:?} is in no run; run JMH with a profiler, such as -prof gc. A data.js holds only scores"
        ))),
        None => Ok(()),
    }
}

/// The names by which a budget or a rule can choose a series: its variant as a whole, each label of that,
/// its NMT mode and its suite.
fn variant_names<'a>(series: &'a Series, suite: &'a Suite) -> Vec<&'a str> {
    let variant = series.subject.variant.as_deref();
    let labels = variant.into_iter().flat_map(|variant| variant.split(", "));
    let nmt =
        series.nmt_by_flag().or_else(|| Nmt::of_class(&series.subject.id.benchmark).map(|(_, mode)| mode));
    variant.into_iter().chain(labels).chain(nmt.map(Nmt::name)).chain(suite.name.as_deref()).collect()
}

fn find_variant<'a>(name: &str, variants: &'a OrderedSet<String>) -> Result<&'a str> {
    let found = variants.get(name).or_else(|| variants.iter().find(|known| known.eq_ignore_ascii_case(name)));
    found.map(String::as_str).ok_or_else(|| {
        let known = if variants.is_empty() {
            "this history has none".to_owned()
        } else {
            format!("there are {}", words::listed(variants.iter().map(|known| format!("{known:?}")), 12))
        };
        Error::usage(format!("--budget {name:?} names no variant; {known}"))
    })
}

fn only_shown(tracks: &[Track]) -> Option<Note> {
    let metrics: OrderedSet<&str> =
        tracks.iter().filter(|track| !track.is_gated).map(|track| &*track.series.subject.metric).collect();
    let message =
        format!("only shown, and not gated unless a rule gives a direction: {}", words::listed(&metrics, 5));
    (!metrics.is_empty()).then(|| Note::new(NoteCode::OnlyShown, message))
}
