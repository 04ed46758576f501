//! Rows whose cells are separated by a character: CSV, SCSV, spreadsheet pastes, Markdown.

use super::header::{Column, Header};
use super::row::{Fields, Parsed, is_dotted_name};
use super::separator::Separator;
use crate::model::{Mode, Unit, words};
use crate::read::line::without_prefix;
use crate::read::number::{self, Number, Printed};

pub(super) fn parse(line: &str, header: &Header, separator: &Separator) -> Parsed {
    let cells = separator.split(line);
    let cell = |wanted: Column| {
        let at = header.columns.iter().position(|column| *column == wanted)?;
        Some(cells.get(at).map_or("", String::as_str))
    };
    let text = |wanted: Column| cell(wanted).unwrap_or_default();
    let (name, mode, unit) =
        (without_prefix(text(Column::Benchmark)), Mode::parse(text(Column::Mode)), text(Column::Unit));
    let has_digits = text(Column::Score).contains(|c: char| c.is_ascii_digit());
    let is_cut = separator.is_csv() && line.starts_with('"') && line.matches('"').count() % 2 == 1;
    if !(mode.is_some()
        || (has_digits && Unit::parse(unit).is_primary())
        || (is_dotted_name(name) && (cells.len() > 2 || is_cut)))
    {
        return Parsed::Text;
    }
    let used = |blank: bool, index: usize| if blank { 0 } else { index + 1 };
    let filled =
        cells.iter().enumerate().map(|(index, cell)| used(cell.is_empty(), index)).max().unwrap_or(0);
    let named =
        header.columns.iter().rposition(|column| !matches!(column, Column::Other(_))).map_or(0, |at| at + 1);
    if separator.is_csv() && (filled > header.columns.len() || cells.len() < named) {
        return Parsed::Unreadable(format!(
            "it has {} cells where the header has {}",
            cells.len(),
            header.columns.len()
        ));
    }
    let fields = || {
        let count = |wanted: Column, what: &str| match cell(wanted) {
            None | Some("") => Ok(None),
            Some(text) => {
                Number::parse_count(text).map(Some).ok_or_else(|| format!("{text:?} is not {what}"))
            }
        };
        if mode.is_none() && header.has(&Column::Mode) {
            return Err(format!("{:?} is not a JMH mode", text(Column::Mode)));
        }
        let is_param = |(column, _): &(&Column, &str)| matches!(column, Column::Param(_));
        let padded = cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        let others =
            header.columns.iter().zip(&cells).filter(|(column, _)| matches!(column, Column::Other(_)));
        let others: Vec<&str> = others.map(|(_, cell)| cell.as_str()).collect();
        Ok(Fields {
            name,
            params: header.columns.iter().zip(padded).filter(is_param).map(|(_, value)| value).collect(),
            mode,
            threads: count(Column::Threads, "a number of threads")?,
            count: count(Column::Count, "a count")?,
            printed: score(text(Column::Score), text(Column::Error))?,
            unit,
            side: others.iter().find_map(|cell| words::leaning_word(cell)),
            other_cells: others.join("\0"),
        })
    };
    fields().map_or_else(Parsed::Unreadable, |fields| fields.into_row(Some(header)))
}

/// Reads the Score and Error cells. The sign may be in either, and the error in the first.
fn score(score: &str, error: &str) -> Result<Printed, String> {
    let number = |text: &str, what: &str| {
        Number::parse(text.trim()).ok_or_else(|| format!("the {what} {text:?} is not a number"))
    };
    if let Some(score) = score.split_once(' ').and_then(|(mark, word)| number::approximate(mark, word.trim()))
    {
        return Ok(Printed::Approximate(score));
    }
    if number::is_arrow(score) {
        return Err(format!("{score:?} holds two results; put them in two tables"));
    }
    let is_sign = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | ',' | ' ');
    let (score, error) = match (Number::parse(score), score.split_once(is_sign)) {
        (None, Some((front, rest))) if !front.is_empty() && error.is_empty() => (front, rest),
        (None, Some((front, rest))) if !front.is_empty() && !rest.contains(char::is_alphanumeric) => {
            (front, error)
        }
        _ => (score, error),
    };
    let error = error.trim_start_matches(|c| is_sign(c) || c == ' ');
    let error = if error.is_empty() { None } else { Some(number(error, "error")?) };
    Ok(Printed::Exact { score: number(score, "score")?, error })
}
