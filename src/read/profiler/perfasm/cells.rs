//! The cells with which a row begins: one for each event, in percent or in counts.
//!
//! A cell is blank where it would be zero, so its event can be told only from where it stands.
//! Percentages have a fixed width. For counts (`showCounts=raw` or `norm`) JMH works out a width for
//! each report, which is therefore learned from the rows.

use crate::model::Shares;

/// No count is longer, so a longer run of digits is something else.
const LONGEST_NUMBER: usize = 32;

/// The spaces that JMH prints after each count.
const GAP: usize = 3;

pub(super) struct Cells<'a> {
    /// The numbers as printed.
    pub shares: Shares,
    pub are_counts: bool,
    /// Whether this row shows that what was taken for the first column in earlier rows was a later one.
    pub voids_earlier_rows: bool,
    /// The rest of the row.
    pub rest: &'a [u8],
}

/// What is known of the columns of one report.
#[derive(Default)]
pub(super) struct Columns {
    /// The width of a column of counts: the earliest end of any row's first count, and the gap.
    count_width: Option<usize>,
    /// Whether a row has shown that the cells are percentages.
    pub are_percentages: bool,
}

struct Number {
    value: f32,
    is_percent: bool,
    /// In bytes.
    length: usize,
}

impl Columns {
    /// `None` where `row` does not begin with a cell. `events` is 0 where their number is unknown.
    pub fn cells<'a>(&mut self, row: &'a [u8], events: usize) -> Option<Cells<'a>> {
        if let Some(cells) = only_percentage(row).filter(|_| events == 1) {
            self.are_percentages = true;
            return Some(cells);
        }
        let mut cells =
            Cells { shares: Shares::default(), are_counts: false, voids_earlier_rows: false, rest: row };
        let mut next_column = 0;
        while events == 0 || next_column < events {
            let blanks = cells.rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let Some(number) = number(&cells.rest[blanks..]) else { break };
            if next_column > 0 && number.is_percent == cells.are_counts {
                break;
            }
            cells.rest = &cells.rest[blanks + number.length..];
            let end = row.len() - cells.rest.len();
            let column = if events == 1 {
                0
            } else if number.is_percent {
                column_of_percentage(end).max(next_column)
            } else {
                if next_column == 0 {
                    cells.voids_earlier_rows = self.learn_width(end + GAP);
                }
                next_column + blanks / self.count_width.unwrap_or(usize::MAX)
            };
            if let Some(share) = cells.shares.0.get_mut(column) {
                *share = number.value;
            }
            (cells.are_counts, next_column) = (!number.is_percent, column + 1);
        }
        self.are_percentages |= next_column > 0 && !cells.are_counts;
        (next_column > 0).then_some(cells)
    }

    /// Returns whether the width known before was that of two columns or more.
    fn learn_width(&mut self, width: usize) -> bool {
        let known = self.count_width.unwrap_or(width);
        self.count_width = Some(known.min(width));
        known >= 2 * width
    }
}

/// Reads a cell such as `  12.34% ` by its fixed places. Nearly every row of a real log begins like this.
fn only_percentage(row: &[u8]) -> Option<Cells<'_>> {
    let &[b' ', b' ', tens, units, b'.', tenths, hundredths, b'%', b' ', ..] = row else { return None };
    let digits = [if tens == b' ' { b'0' } else { tens }, units, tenths, hundredths];
    let hundredths =
        digits.iter().try_fold(0, |sum, &digit| Some(10 * sum + char::from(digit).to_digit(10)?))?;
    let mut shares = Shares::default();
    shares.0[0] = hundredths as f32 / 100.0;
    Some(Cells { shares, are_counts: false, voids_earlier_rows: false, rest: &row[b"  12.34%".len()..] })
}

/// Columns of percentages are 9 wide in some versions of JMH and 10 in others, so 9.5 fits both.
fn column_of_percentage(end: usize) -> usize {
    (2 * end).saturating_sub(6) / 19
}

/// The number that is the first word of `text`, with either decimal mark.
fn number(text: &[u8]) -> Option<Number> {
    // `divisor` stays 0 until the decimal mark.
    let (mut digits, mut divisor, mut length) = (0.0_f32, 0.0_f32, 0);
    for &byte in text.iter().take(LONGEST_NUMBER) {
        match byte {
            b'0'..=b'9' => (digits, divisor) = (digits * 10.0 + f32::from(byte - b'0'), divisor * 10.0),
            b'.' | b',' if length > 0 => divisor = 1.0,
            _ => break,
        }
        length += 1;
    }
    let is_percent = length > 0 && text.get(length) == Some(&b'%');
    length += usize::from(is_percent);
    let is_whole_word = length > 0 && matches!(text.get(length), None | Some(b' ' | b'\t'));
    is_whole_word.then(|| Number { value: digits / divisor.max(1.0), is_percent, length })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_percentage_is_read_as_printed_wherever_it_stands() {
        for hundredths in 0..=10_000 {
            let printed = format!("{}.{:02}", hundredths / 100, hundredths % 100);
            for width in 6..=8 {
                let row = format!("{printed:>width$}%  mov");
                let mut columns = Columns::default();
                let cells = columns.cells(row.as_bytes(), 1).unwrap();
                assert_eq!(
                    (cells.shares.0[0], cells.rest),
                    (printed.parse().unwrap(), &b"  mov"[..]),
                    "{row}"
                );
                assert!(columns.are_percentages && !cells.are_counts);
            }
        }
    }

    #[test]
    fn what_only_has_the_shape_of_a_percentage_is_no_cell() {
        for row in ["  1x.34% mov", "  12.3x% mov", "  12x34% mov", "  12.34%mov"] {
            assert!(Columns::default().cells(row.as_bytes(), 1).is_none(), "{row}");
        }
    }
}
