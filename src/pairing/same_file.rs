//! Notices results that are compared with themselves.
//!
//! A script that copies the wrong file makes a gate that always passes. Paths would not reveal a
//! copy, so it is the results that are compared: no two real runs agree in every digit.

use super::cases::{Case, Cell, is_copy};
use crate::group::group_by;
use crate::model::{Entry, Note, NoteCode, Results};
use crate::policy::By;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use std::hash::BuildHasher;

fn note(first: &str, second: &str) -> Note {
    Note::new(NoteCode::SameFile, format!("{first} and {second} are the same file, or copies of one run"))
}

/// A note for each variant whose results are all those of the base, and one if the inputs of
/// `--against` are the present ones.
pub(super) fn among_variants(cases: &[Case<'_>], by: &By, variants: &[String], base: usize) -> Vec<Note> {
    // `None` until a case has both cells, and then whether all such cases agree.
    let mut is_like_base: Vec<Option<bool>> = vec![None; variants.len()];
    let mut is_like_earlier = None;
    let mut scored_cases = vec![0; variants.len()];
    for case in cases {
        case.cells
            .iter()
            .filter(|cell| cell.failure().is_none())
            .for_each(|cell| scored_cases[cell.variant] += 1);
        if let Some(base_cell) = case.cell(base).filter(|_| matches!(by, By::File | By::Table)) {
            for cell in case.cells.iter().filter(|cell| cell.variant != base) {
                update(&mut is_like_base[cell.variant], base_cell, cell);
            }
        }
        for (earlier, present) in
            case.earlier.iter().filter_map(|cell| Some((cell, case.cell(cell.variant)?)))
        {
            update(&mut is_like_earlier, earlier, present);
        }
    }
    let copies = (0..variants.len()).filter(|&variant| {
        is_like_base[variant] == Some(true) && scored_cases[variant] == scored_cases[base]
    });
    let against = (is_like_earlier == Some(true)).then(|| note("the input", "that of --against"));
    copies.map(|variant| note(&variants[base], &variants[variant])).chain(against).collect()
}

fn update(are_all_alike: &mut Option<bool>, first: &Cell<'_>, second: &Cell<'_>) {
    let has_scores = [first, second].iter().all(|cell| cell.runs[0].primary.is_some());
    if has_scores && *are_all_alike != Some(false) {
        let mut runs = first.runs.iter().zip(&second.runs);
        *are_all_alike =
            Some(first.runs.len() == second.runs.len() && runs.all(|(left, right)| is_copy(left, right)));
    }
}

/// A note on the first file that two inputs share, where they have other files that differ.
pub(super) fn among_shards(inputs: &[Results]) -> Option<Note> {
    if inputs.len() < 2
        || !inputs.iter().any(Results::has_several_files)
        || inputs.iter().any(|input| input.stopping.is_some())
    {
        return None;
    }
    let mut first_seen: HashMap<u64, (usize, &str)> = HashMap::default();
    let (mut shared, mut files) = (Vec::new(), 0);
    for (number, input) in inputs.iter().enumerate() {
        let scored = input.entries.iter().filter(|entry| entry.primary.is_some());
        for (file, entries) in group_by(scored, |entry| input.sections[entry.section].file.as_deref()) {
            let file = file.unwrap_or(&input.name);
            let (first_input, first_file) =
                *first_seen.entry(fingerprint(&entries)).or_insert((number, file));
            files += 1;
            if first_input != number {
                shared.push((first_file, file));
            }
        }
    }
    // Where every file is shared, the note on the variants says so.
    shared.first().filter(|_| 2 * shared.len() < files).map(|(first, second)| note(first, second))
}

fn fingerprint(entries: &[&Entry]) -> u64 {
    let results = entries.iter().map(|entry| {
        let numbers = entry
            .primary
            .as_ref()
            .map(|primary| [primary.score, primary.error].map(|number| number.map(f64::to_bits)));
        (&entry.id, numbers)
    });
    FixedState::default().hash_one(results.collect::<Vec<_>>())
}
