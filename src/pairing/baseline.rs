//! Which variant the others are compared with. Getting it wrong flips every verdict.

use super::variants::Split;
use crate::error::{Error, Result};
use crate::model::{Nmt, Note, NoteCode, Results, words};
use crate::policy::By;
use std::path::Path;

/// The variant called `name`: by its own name or, for a file, by its path.
pub(super) fn find(
    by: &By,
    inputs: &[Results],
    variants: &[String],
    name: &str,
    option: &str,
) -> Result<usize> {
    let only = |places: &mut dyn Iterator<Item = usize>| places.next().filter(|_| places.next().is_none());
    let is_path =
        |at: &usize| *by == By::File && Path::new(&inputs[*at].name).ends_with(name.trim_start_matches("./"));
    // A label in a paste may be a whole phrase.
    let has_word = |at: &usize| {
        *by == By::Table && words::split(&variants[*at]).iter().any(|word| word.eq_ignore_ascii_case(name))
    };
    let found = variants.iter().position(|own| own == name);
    found
        .or_else(|| only(&mut (0..variants.len()).filter(is_path)))
        .or_else(|| only(&mut (0..variants.len()).filter(|&at| variants[at].eq_ignore_ascii_case(name))))
        .or_else(|| only(&mut (0..variants.len()).filter(has_word)))
        .ok_or_else(|| {
            Error::usage(format!(
                "{option} {name:?} names no variant; there are {}",
                words::listed(variants.iter().map(|own| format!("{own:?}")), 12)
            ))
        })
}

pub(super) fn choose(
    by: &By,
    inputs: &[Results],
    split: &mut Split<'_>,
    wanted: Option<&str>,
) -> Result<usize> {
    if let Some(name) = wanted {
        return find(by, inputs, &split.variants, name, "--baseline");
    }
    match by {
        // With one file to a mode, a mode that is absent was not asked for. In one input it may have crashed.
        By::Nmt if split.variants[0] != Nmt::Off.name() && inputs.len() == 1 => {
            let message = format!(
                "no result ran with NMT off; to compare the other modes, pass --baseline {}",
                split.variants[0]
            );
            split.notes.push(Note::new(NoteCode::NoBaseline, message));
            split.variants.insert(0, Nmt::Off.name().to_owned());
            split.items.iter_mut().for_each(|item| item.variant += 1);
        }
        By::File => check_order(inputs.iter().map(|input| input.name.as_str()), &split.variants)?,
        By::Table => check_order(split.variants.iter().map(String::as_str), &split.variants)?,
        _ => {}
    }
    Ok(0)
}

/// Refuses to take the first as the base where the names say that a later one is.
fn check_order<'a>(names: impl Iterator<Item = &'a str>, variants: &[String]) -> Result<()> {
    // The end of a path says most; what all names share says nothing.
    let all: Vec<Vec<&str>> =
        names.map(|name| name.rsplit(['/', '\\']).flat_map(words::split).collect()).collect();
    let times = |words: &[&str], word: &str| words.iter().filter(|own| **own == word).count();
    let leaning = |own: &Vec<&str>| {
        words::leaning(
            own.iter().copied().filter(|word| all.iter().any(|other| times(other, word) < times(own, word))),
        )
    };
    let leanings: Vec<i32> = all.iter().map(leaning).collect();
    match (1..leanings.len()).min_by_key(|&at| leanings[at]).filter(|&at| leanings[0] - leanings[at] >= 2) {
        Some(at) => Err(Error::usage(format!(
            "{:?} comes first, which would make it the base, but the names suggest {:?}; say which with --baseline",
            variants[0], variants[at]
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(names: [&str; 2]) -> bool {
        check_order(names.into_iter(), &names.map(str::to_owned)).is_ok()
    }

    #[test]
    fn refuses_an_order_that_the_names_contradict() {
        for names in [
            ["after.json", "before.json"],
            ["new/r.json", "old/r.json"],
            ["pr-12.log", "main.log"],
            ["a.txt", "baseline.txt"],
            ["/new/after", "/new/x"],
        ] {
            assert!(!accepts(names), "{names:?}");
        }
        for names in [
            ["before.json", "after.json"],
            ["new-gc/a.json", "new-gc/b.json"],
            ["/old/new/old.csv", "/old/new/new.csv"],
            ["a.log", "main.log"],
        ] {
            assert!(accepts(names), "{names:?}");
        }
    }
}
