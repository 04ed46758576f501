//! What a report should say of how a run was measured.

use super::manifest::{Case, Manifest, Omission, VERSION};
use super::turn::Turn;
use crate::group::{OrderedMap, group_by};
use crate::model::{Note, NoteCode, words};

/// How many benchmarks that were not measured a note names. The JSON has every case.
const MOST_OMISSIONS_NAMED: usize = 50;

/// How many cases any other note names.
const MOST_NAMED: usize = 3;

pub(super) fn on(manifest: &Manifest) -> Vec<Note> {
    let mut notes = on_fallbacks(manifest);
    notes.extend(on_doubts(manifest));
    notes.extend(on_unreached(manifest));
    let interrupted: Vec<&Case> = manifest.cases.iter().filter(|case| case.was_interrupted).collect();
    if !interrupted.is_empty() {
        let message = "JMH interrupted an iteration at its time-out, which may have cut the work short; \
                       a longer @Timeout or -to avoids that";
        notes.push(Note::new(NoteCode::Interrupted, message).about(names(&interrupted)));
    }
    notes.extend(manifest.one_of_several().map(|shard| {
        let message =
            format!("this is only {shard}, and `jmhstat gate` on all the shards gives the suite's verdict");
        Note::new(NoteCode::Shard, message)
    }));
    if manifest.has_common_blackhole {
        let message = "JMH would have used compiler blackholes on only some sides, so none had them; \
                       -Djmh.blackhole.mode in a variant's flags overrides that";
        notes.push(Note::new(NoteCode::CommonBlackhole, message));
    }
    if manifest.version < VERSION {
        let message = "an earlier jmhstat measured this run. It is judged by today's rule, so a verdict may \
                       differ from the one that the run gave, and `jmhstat run` cannot add forks to it";
        notes.push(Note::new(NoteCode::OlderRun, message));
    }
    notes
}

fn names(cases: &[&Case]) -> String {
    words::listed(cases.iter().map(|case| &case.id), MOST_NAMED)
}

/// Says once for each reason which cases could not take the turns that were asked for.
fn on_fallbacks(manifest: &Manifest) -> Vec<Note> {
    let latest: OrderedMap<usize, _> =
        manifest.fallbacks.iter().map(|fallback| (fallback.case, fallback)).collect();
    let not_short = latest.into_values().filter(|fallback| !matches!(fallback.turn, Turn::Time(_)));
    let groups = group_by(not_short, |fallback| (fallback.turn, &fallback.reason));
    let selected = manifest.selected_cases().count();
    let notes = groups.into_iter().map(|((turn, reason), fallbacks)| {
        let how = if turn == Turn::Fork {
            "ran one whole fork after another"
        } else {
            "alternated whole iterations"
        };
        let note =
            Note::new(NoteCode::LongTurns, format!("the sides {how}, and not short turns, because {reason}"));
        let cases: Vec<&Case> = fallbacks.iter().map(|fallback| &manifest.cases[fallback.case]).collect();
        if cases.len() == selected { note } else { note.about(names(&cases)) }
    });
    notes.collect()
}

/// Says once for each reason which cases were measured only because they may be affected.
fn on_doubts(manifest: &Manifest) -> impl Iterator<Item = Note> {
    let in_doubt = manifest.cases.iter().filter(|case| case.reached.is_empty() && case.sides.len() > 1);
    group_by(in_doubt, |case| case.doubt.as_ref()).into_iter().filter_map(|(reason, cases)| {
        let reason = reason?;
        Some(
            if cases.len() == manifest.selected_cases().count()
                && !manifest.cases.iter().any(Case::is_unaffected)
            {
                Note::new(
                    NoteCode::AffectedInDoubt,
                    format!("no benchmark could be left out, because {reason}"),
                )
            } else {
                Note::new(NoteCode::AffectedInDoubt, format!("it could not be left out, because {reason}"))
                    .about(names(&cases))
            },
        )
    })
}

fn on_unreached(manifest: &Manifest) -> Option<Note> {
    let unreached = manifest.cases.iter().filter(|case| case.not_measured == Some(Omission::NotReached));
    let benchmarks =
        group_by(unreached, |case| &case.id.benchmark).into_iter().map(
            |(benchmark, cases)| match cases[..] {
                [only] => only.id.to_string(),
                _ => format!("{benchmark} ({} cases)", cases.len()),
            },
        );
    let names = Some(words::listed(benchmarks, MOST_OMISSIONS_NAMED)).filter(|names| !names.is_empty())?;
    Some(Note::new(
        NoteCode::NotMeasured,
        format!("not measured, because the run was stopped first: {names}"),
    ))
}
