//! Reads what stands to the left of a row's mode: the benchmark's name and its parameters.
//!
//! A parameter's value may be empty or have spaces in it, so words alone do not tell the cells
//! apart. JMH ends each cell where its heading ends, and puts at least two spaces between cells.
//! Both are tried before the words are simply counted.

use crate::read::line::{self, Word};
use crate::read::table::header::Header;

/// The name and the parameters' values in `words`, which are those of `text` up to its mode.
pub(super) fn parse<'a>(
    text: &'a str,
    words: &[Word<'a>],
    mode_end: usize,
    header: Option<&Header>,
) -> Result<(&'a str, Vec<&'a str>), String> {
    let (name, values) = words.split_at(name_length(words).ok_or("it has no benchmark name")?);
    let name = span(text, name);
    let one_word_each = || values.iter().map(|word| word.text).collect();
    let Some(header) = header else { return Ok((name, one_word_each())) };
    let wanted = header.params().count();
    if wanted == 0 {
        return Ok((span(text, words), Vec::new()));
    } else if wanted == 1 {
        return Ok((name, vec![span(text, values)]));
    }
    // In a row that lost its spacing, words end under a heading only by chance.
    let is_spaced = words.last().is_some_and(|last| text[last.end()..mode_end].starts_with("  "));
    let aligned = by_alignment(text, values, mode_end, &header.alignment.param_ends);
    let cells = aligned
        .filter(|cells| is_spaced && cells.len() == wanted)
        .or_else(|| Some(by_gaps(text, values)).filter(|cells| cells.len() == wanted))
        .or_else(|| (values.len() == wanted).then(one_word_each));
    cells.map(|cells| (name, cells)).ok_or_else(|| {
        format!(
            "its columns are not aligned, so {:?} cannot be shared among {wanted} parameters",
            span(text, values)
        )
    })
}

/// How many words the name has. It is one, except that the memory pools of `-prof mempool` have
/// spaces in theirs, as in `Oven.fire:mempool.G1 Eden Space.used`.
fn name_length(words: &[Word<'_>]) -> Option<usize> {
    let is_pool = words.first()?.text.split_once(':').is_some_and(|(_, metric)| metric.contains("mempool."));
    Some(words.iter().position(|word| is_pool && word.text.ends_with(".used")).unwrap_or(0) + 1)
}

/// The text from the first of the words to the last.
fn span<'a>(text: &'a str, words: &[Word<'a>]) -> &'a str {
    words.first().zip(words.last()).map_or("", |(first, last)| &text[first.start..last.end()])
}

/// The cells, if each ends as far before the end of the mode as its heading does.
fn by_alignment<'a>(
    text: &'a str,
    mut words: &[Word<'a>],
    mode_end: usize,
    ends: &[usize],
) -> Option<Vec<&'a str>> {
    let is_ascii = text[..mode_end].is_ascii();
    let distance = |word: &Word<'a>| {
        if is_ascii { mode_end - word.end() } else { line::width(&text[word.end()..mode_end]) }
    };
    let mut cells = Vec::with_capacity(ends.len());
    for &end in ends {
        let (cell, rest) = words.split_at(words.iter().take_while(|word| distance(word) >= end).count());
        let is_apart = cell.last().zip(rest.first()).is_none_or(|(last, next)| next.start - last.end() > 1);
        if !is_apart || cell.last().is_some_and(|last| distance(last) != end) {
            return None;
        }
        cells.push(span(text, cell));
        words = rest;
    }
    words.is_empty().then_some(cells)
}

/// The runs of words that have only single spaces between them.
fn by_gaps<'a>(text: &'a str, words: &[Word<'a>]) -> Vec<&'a str> {
    words.chunk_by(|left, right| &text[left.end()..right.start] == " ").map(|cell| span(text, cell)).collect()
}
