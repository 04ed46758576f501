//! Rows laid out with spaces, aligned or not.
//!
//! The mode anchors a row. Right of it, the numbers are told apart by their pattern; left of it
//! are the name and the parameters, told apart by their columns or, failing that, their number.

use super::header::{Column, Header};
use super::row::{Fields, Parsed, is_dotted_name};
use crate::model::{
    Mode, Unit,
    words::{leaning_word, side},
};
use crate::read::line::{self, Word, unmarked};
use crate::read::number::{Number, Printed, all_digits, approximate, is_mark, is_not_finite};

/// More words than this are prose, or many rows run together.
const MAX_WORDS: usize = 512;

/// What stands right of the mode.
struct Tail<'a> {
    threads: Option<u64>,
    count: Option<u64>,
    printed: Printed,
    unit: &'a str,
    remarks: Vec<&'a str>,
}

pub(super) fn parse(line: &str, header: Option<&Header>) -> Parsed {
    let has_mode = header.is_none_or(|header| header.has(&Column::Mode));
    if has_mode && header.is_none() && !line.split_ascii_whitespace().any(|word| Mode::parse(word).is_some())
    {
        return Parsed::Text;
    }
    let (prefix, text) = split_prefix(line, header);
    let words = line::words(text);
    let is_anchor = |at: &usize| {
        Mode::parse(words[*at].text).is_some() && words.get(at + 1).is_some_and(|next| is_value(next.text))
    };
    // A parameter's value can read like a mode and a count, so the rightmost anchor is tried first.
    let anchors: Vec<usize> = match header.filter(|_| !has_mode) {
        Some(header) => vec![header.params().count()],
        None => (0..words.len().min(MAX_WORDS)).rev().filter(is_anchor).collect(),
    };
    let mut fault = None;
    for &at in anchors.iter().filter(|&&at| at + 1 < words.len()) {
        let left = &words[..at + usize::from(!has_mode)];
        let fields = tail(&words[at + 1..], header).and_then(|tail| {
            let (own_side, left) = match left {
                [first, rest @ ..]
                    if side(first.text) == Some(first.text.trim_end_matches(':'))
                        && rest.first().is_some_and(|name| is_dotted_name(name.text)) =>
                {
                    (side(first.text), rest)
                }
                _ => (None, left),
            };
            if has_result(left.iter().map(|word| word.text)) || has_result(tail.remarks.iter().copied()) {
                return Err("it holds two results; put them in two tables".to_owned());
            }
            let (name, params) = name_and_params(text, left, words[at].end(), header)?;
            let Tail { threads, count, printed, unit, remarks } = tail;
            let remark = if let [_] | [_, _] = remarks[..] {
                remarks.iter().find_map(|word| leaning_word(word))
            } else {
                None
            };
            let (mode, side) = (Mode::parse(words[at].text), diff_side(prefix).or(own_side).or(remark));
            Ok(Fields { name, params, mode, threads, count, printed, unit, side, other_cells: String::new() })
        });
        match fields {
            Ok(fields) if header.is_some() || is_dotted_name(fields.name) => return fields.into_row(header),
            Ok(_) => {}
            Err(cause) => fault = fault.or(Some(cause)),
        }
    }
    let is_named = words.first().is_some_and(|first| is_dotted_name(first.text));
    let is_last = |at: usize| words.len() <= at + 2;
    let has_unit = words.iter().any(|word| word.text.contains("/op") || word.text.starts_with("ops/"));
    let has_bare_mode = words
        .iter()
        .enumerate()
        .any(|(at, word)| Mode::parse(word.text).is_some() && (has_unit || is_last(at)));
    match fault {
        Some(cause)
            if is_named
                || (header.is_some() && has_mode && has_result(words.iter().map(|word| word.text))) =>
        {
            Parsed::Unreadable(cause)
        }
        _ if header.is_some()
            && is_named
            && (has_bare_mode || has_result(words.iter().map(|word| word.text))) =>
        {
            Parsed::Unreadable("expected a mode, a count, a score, an error and a unit".to_owned())
        }
        _ => Parsed::Text,
    }
}

/// Splits off the line's prefix, with as many words as stood before the header.
fn split_prefix<'a>(line: &'a str, header: Option<&Header>) -> (&'a str, &'a str) {
    let mut text = line::without_prefix(line);
    let learned = header.map_or(&[][..], |header| &header.alignment.prefix);
    let words = if learned.is_empty() { Vec::new() } else { line::words(text) };
    if let Some(name) = words.get(learned.len()).filter(|_| !learned.is_empty())
        && (words[0].text == learned[0] || (!is_dotted_name(words[0].text) && is_dotted_name(name.text)))
    {
        text = line::without_prefix(&text[name.start..]);
    }
    line.split_at(line.len() - text.len())
}

/// The side that a diff's `-` or `+` stands for.
fn diff_side(prefix: &str) -> Option<&'static str> {
    let last = prefix.split_ascii_whitespace().next_back()?;
    match last.trim_start_matches('>') {
        "-" => Some("before"),
        "+" => Some("after"),
        _ => None,
    }
}

fn is_value(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_alphabetic()) || is_not_finite(word)
}

/// Whether the words hold `number mark number unit`.
fn has_result<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let words: Vec<&str> = words.collect();
    let is_number = |word: &str| Number::parse(word).is_some();
    words.windows(4).any(|four| {
        is_number(four[0])
            && is_mark(four[1])
            && is_number(four[2])
            && four[3].contains('/')
            && Unit::parse(four[3]).is_primary()
    })
}

fn tail<'a>(words: &[Word<'a>], header: Option<&Header>) -> Result<Tail<'a>, String> {
    let is_unit = |word: &str| {
        let word = unmarked(word);
        !is_value(word)
            || matches!(word, "#" | "%" | "---")
            || word.starts_with("#/")
            || Unit::parse(word).is_primary()
    };
    let end = words.iter().position(|word| is_unit(word.text)).ok_or("it has no unit")?;
    let mut values: Vec<&str> = words[..end]
        .iter()
        .flat_map(|word| split_sign(unmarked(word.text)))
        .filter(|part| !part.is_empty())
        .collect();
    let mut tail = Tail {
        threads: None,
        count: None,
        printed: Printed::Approximate(None),
        unit: words[end].text,
        remarks: words[end + 1..].iter().map(|word| word.text).collect(),
    };
    let unreadable = || {
        format!(
            "{:?} is not a count, a score and an error",
            words[..end].iter().map(|word| word.text).collect::<Vec<_>>().join(" ")
        )
    };

    // Only Cnt is ever blank, and a score always has decimals. With no header, a leading whole
    // number is a count unless a mark follows it.
    let is_count = matches!(values[..], [first, second, ..] if all_digits(first) && (!is_mark(second) || values.len() == 3 && approximate(second, values[2]).is_some()));
    let counts = header.map_or(if is_count { &[Column::Count][..] } else { &[] }, Header::counts);
    for column in counts {
        if let Some(count) = values
            .first()
            .filter(|word| all_digits(word) || (values.len() > 3 && Number::parse_count(word).is_some()))
        {
            match column {
                Column::Count => tail.count = Number::parse_count(count),
                Column::Threads => tail.threads = Number::parse_count(count),
                _ => {}
            }
            values.remove(0);
        }
    }
    let has_error = header.is_some_and(|header| header.has(&Column::Error));
    let number = |word: &str| Number::parse(word).ok_or_else(unreadable);
    tail.printed = match values[..] {
        [mark, word] if is_mark(mark) => {
            Printed::Approximate(approximate(mark, word).ok_or_else(unreadable)?)
        }
        [score] => Printed::Exact { score: number(score)?, error: None },
        [score, error] if has_error && (counts.is_empty() || tail.count.is_some()) => {
            Printed::Exact { score: number(score)?, error: Some(number(error)?) }
        }
        [score, mark, error] if is_mark(mark) => {
            Printed::Exact { score: number(score)?, error: Some(number(error)?) }
        }
        _ => return Err(unreadable()),
    };
    Ok(tail)
}

/// Parts `1.5±0.2`, `1.5±` or `±0.2` at the sign.
fn split_sign(word: &str) -> [&str; 3] {
    let is_numeric = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
    let start = word.find(|c| !is_numeric(c)).unwrap_or(word.len());
    let end = word.trim_end_matches(is_numeric).len().max(start);
    let (score, sign, error) = (&word[..start], &word[start..end], &word[end..]);
    let is_glued = is_mark(sign) && sign != "-" && !sign.contains(|c: char| c.is_ascii_alphanumeric());
    // `10⁻⁷` and its manglings are one word.
    if is_glued && (score != "10" || !error.is_empty()) { [score, sign, error] } else { [word, "", ""] }
}

/// Splits off the name. It is one word, except that the memory pools of `-prof mempool` have spaces
/// in theirs, as in `Oven.fire:mempool.G1 Eden Space.used`.
fn split_name<'a, 'w>(text: &'a str, words: &'w [Word<'a>]) -> Option<(Word<'a>, &'w [Word<'a>])> {
    let first = words.first()?;
    let is_pool = first.text.split_once(':').is_some_and(|(_, metric)| metric.contains("mempool."));
    let last = words.iter().position(|word| is_pool && word.text.ends_with(".used")).unwrap_or(0);
    Some((Word { text: &text[first.start..words[last].end()], start: first.start }, &words[last + 1..]))
}

fn name_and_params<'a>(
    text: &'a str,
    left: &[Word<'a>],
    mode_end: usize,
    header: Option<&Header>,
) -> Result<(&'a str, Vec<&'a str>), String> {
    let (name, values) = split_name(text, left).ok_or("it has no benchmark name")?;
    let span = |words: &[Word<'a>]| {
        words.first().zip(words.last()).map_or("", |(first, last)| &text[first.start..last.end()])
    };
    let each = || values.iter().map(|word| word.text).collect();
    let Some(header) = header else { return Ok((name.text, each())) };
    let wanted = header.params().count();
    if wanted == 0 {
        return Ok((span(left), Vec::new()));
    } else if wanted == 1 {
        return Ok((name.text, vec![span(values)]));
    }
    // JMH puts at least two spaces between cells, and ends each where its heading ends.
    let cells: Vec<&[Word<'a>]> = values.chunk_by(|a, b| &text[a.end()..b.start] == " ").collect();
    let distance = |word: &Word<'a>| line::width(&text[word.end()..mode_end]);
    let (mut aligned, mut rest) = (Vec::new(), values);
    for &end in &header.alignment.param_ends {
        let (cell, after) = rest.split_at(rest.iter().take_while(|word| distance(word) >= end).count());
        let is_apart = cell.last().zip(after.first()).is_none_or(|(last, next)| next.start - last.end() > 1);
        if is_apart && cell.last().is_none_or(|last| distance(last) == end) {
            aligned.push(span(cell));
        }
        rest = after;
    }
    // In a row that lost its spacing, words end under a heading only by chance.
    let is_spaced = text[left.last().unwrap_or(&name).end()..mode_end].starts_with("  ");
    if aligned.len() == wanted && rest.is_empty() && is_spaced {
        Ok((name.text, aligned))
    } else if cells.len() == wanted {
        Ok((name.text, cells.into_iter().map(span).collect()))
    } else if values.len() == wanted {
        Ok((name.text, each()))
    } else {
        Err(format!(
            "its columns are not aligned, so {:?} cannot be shared among {wanted} parameters",
            span(values)
        ))
    }
}
