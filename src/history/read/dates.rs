//! Finds the dates in the names of runs.
//!
//! A date that begins with its year, or names its month, is read by itself. One such as `01.02.26` is read
//! together with all the others of its shape, and only if just one reading fits them all.

use crate::error::{Error, Result};
use jiff::civil::{Date, DateTime, Time};
use regex::{Regex, regex};
use std::ops::Range;
use std::sync::LazyLock;

/// A time of day after a date, as in `T031500.250Z` or `_03-15`. A commit's hash is too long to pass for one.
const TIME: &str = r"[T_ ./-]?(?<hour>[01][0-9]|2[0-3])[:._h-]?(?<minute>[0-5][0-9])(?:[:._-]?(?<second>[0-5][0-9])(?:\.(?<fraction>[0-9]{1,9}))?)?Z?(?:[^0-9A-Za-z]|$)";

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The layouts that have one reading. `Y` is a year of four digits, and `y` one of two. `M` and `D` have two
/// digits, and `m` and `d` one or two. `N` is a month's name. `-` is a separator, and `~` one that may be absent.
static CLEAR: LazyLock<[Regex; 5]> =
    LazyLock::new(|| ["Y~M~D", "Y-m-d", "d~N~Y", "N~d-Y", "Y~N~d"].map(pattern));

/// The layouts that look alike.
static AMBIGUOUS: LazyLock<[Vec<Regex>; 5]> = LazyLock::new(|| {
    let shapes = ["d-m-Y m-d-Y", "DMY MDY", "d~N~y y~N~D N~d-y", "D-M-y M-D-y y-M-D", "DMy MDy yMD"];
    shapes.map(|layouts| layouts.split(' ').map(pattern).collect())
});

/// A reading that takes days for years spreads the runs over at least this many times as long.
const SPREAD_OF_A_WRONG_READING: i64 = 100;

/// A date, and where it stands in its name.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct DateInName {
    pub time: DateTime,
    pub span: Range<usize>,
}

fn pattern(layout: &str) -> Regex {
    let parts = layout.chars().map(|part| match part {
        'Y' => "(?<year>(?:19|20)[0-9]{2})",
        'y' => "(?<year>[0-9]{2})",
        'M' => "(?<month>[0-9]{2})",
        'm' => "(?<month>[0-9]{1,2})",
        'N' => "(?<month>[A-Za-z]{3,9})",
        'D' => "(?<day>[0-9]{2})",
        'd' => "(?<day>[0-9]{1,2})(?:st|nd|rd|th)?",
        '-' => "[-_./, ]{1,2}",
        _ => "[-_./, ]{0,2}",
    });
    // Without a whole year to know it by, a date must be a word of its own, and not part of a hash or a version.
    let edge = if layout.starts_with('Y') || layout.contains("-Y") { "[^0-9]" } else { "[^0-9A-Za-z]" };
    let date = String::from_iter(parts);
    Regex::new(&format!("(?:^|{edge})(?<date>{date})(?:{TIME}|{edge}|$)")).expect("a valid pattern")
}

/// The number of the month that `word` names, in full or by its first three letters or more.
pub(super) fn month(word: &str) -> Option<i8> {
    let word = word.to_ascii_lowercase();
    (1..).zip(MONTHS).find(|(_, month)| word.len() >= 3 && month.starts_with(&word)).map(|(number, _)| number)
}

fn find(pattern: &Regex, name: &str, from: usize) -> Option<DateInName> {
    let found = pattern.captures_at(name, from)?;
    let date = found.name("date")?;
    let read = || {
        let [day, hour, minute, second] = ["day", "hour", "minute", "second"]
            .map(|part| found.name(part).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0));
        let nanoseconds =
            found.name("fraction").and_then(|digits| format!("{:0<9}", digits.as_str()).parse().ok());
        let year =
            found["year"].parse::<i16>().ok().map(|year| if year < 100 { 2000 + year } else { year })?;
        let day =
            Date::new(year, found["month"].parse().ok().or_else(|| month(&found["month"]))?, day).ok()?;
        let time = day.to_datetime(Time::new(hour, minute, second, nanoseconds.unwrap_or(0)).ok()?);
        let end = if found.name("hour").is_some() { found.get_match().end() } else { date.end() };
        Some(DateInName { time, span: date.start()..end })
    };
    read().or_else(|| find(pattern, name, date.start() + 1))
}

/// Looks in the last part of a path first, so that `2023-01/2023-01-26` is not read from its start.
fn find_in_path(patterns: &[Regex], path: &str) -> Option<DateInName> {
    let starts = path.rmatch_indices('/').map(|(slash, _)| slash).chain([0]);
    starts
        .flat_map(|start| patterns.iter().map(move |pattern| (pattern, start)))
        .find_map(|(pattern, start)| find(pattern, path, start))
}

pub(super) fn has_date(name: &str) -> bool {
    // Six digits are a build's number more often than a date.
    let shapes = &AMBIGUOUS[..AMBIGUOUS.len() - 1];
    find_in_path(&*CLEAR, name).is_some() || shapes.iter().any(|shape| find_in_path(shape, name).is_some())
}

/// Whether `name` begins its numbers as `26.01` or `01-2026` do, which sort wrongly if they are dates.
pub(super) fn has_part_of_a_date(name: &str) -> bool {
    regex!("^[^0-9]*[0-3][0-9][-_.](?:[0-3][0-9]|20[0-9]{2})(?:[^0-9]|$)").is_match(name)
}

/// The date in each name.
pub(super) fn dates(names: &[&str]) -> Result<Vec<Option<DateInName>>> {
    let mut dates: Vec<Option<DateInName>> = names.iter().map(|name| find_in_path(&*CLEAR, name)).collect();
    if dates.iter().all(Option::is_some) {
        return Ok(dates);
    }
    for shape in AMBIGUOUS.iter() {
        let has_shape = |name: &str| shape.iter().any(|layout| layout.is_match(name));
        let open: Vec<usize> =
            (0..names.len()).filter(|&index| dates[index].is_none() && has_shape(names[index])).collect();
        let read = |layout| {
            open.iter().map(|&index| find_in_path(std::slice::from_ref(layout), names[index])).collect()
        };
        let mut readings: Vec<Vec<DateInName>> = shape.iter().filter_map(read).collect();
        let shortest = readings.iter().map(|reading| days_spanned(reading)).min().unwrap_or(0);
        readings.retain(|reading| days_spanned(reading) <= SPREAD_OF_A_WRONG_READING * shortest);
        let Some((one, others)) = readings.split_first() else { continue };
        for other in others {
            if let Some(place) = (0..open.len()).find(|&place| one[place].time != other[place].time) {
                return Err(Error::usage(format!(
                    "the date in {:?} may be {} or {}; name the runs with the whole year first",
                    names[open[place]],
                    one[place].time.date(),
                    other[place].time.date()
                )));
            }
        }
        open.iter().zip(one).for_each(|(&index, found)| dates[index] = Some(found.clone()));
    }
    Ok(dates)
}

fn days_spanned(reading: &[DateInName]) -> i64 {
    let times = || reading.iter().map(|found| found.time);
    times().max().zip(times().min()).map_or(0, |(last, first)| last.duration_since(first).as_hours() / 24) + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(names: &[&str]) -> Vec<String> {
        let dates = dates(names).unwrap().into_iter();
        dates
            .map(|date| date.map_or_else(String::new, |date| date.time.to_string().replace("T00:00:00", "")))
            .collect()
    }

    #[test]
    fn reads_dates_and_times_as_people_write_them() {
        for (name, time) in [
            ("2026-01-26-d32fd12", "2026-01-26"),
            ("2026-01-26-1234567", "2026-01-26"),
            ("2026-01-26-0315abc", "2026-01-26"),
            ("jmh_20260126_0315_main", "2026-01-26T03:15:00"),
            ("20260126031559", "2026-01-26T03:15:59"),
            ("2026-01-26T031500.25Z-d32fd12", "2026-01-26T03:15:00.25"),
            ("jdk21-2026.01.26 03:15", "2026-01-26T03:15:00"),
            ("2026-1-6", "2026-01-06"),
            ("2023-01/2023-01-26", "2023-01-26"),
            ("2026/01/26/0315", "2026-01-26T03:15:00"),
            ("26-Jan-2026", "2026-01-26"),
            ("jmh-26JAN2026", "2026-01-26"),
            ("run 7 of September 3rd, 2026", "2026-09-03"),
            ("2026/Sept/03", "2026-09-03"),
            ("2026-13-01", ""),
            ("build-120260126", ""),
            ("v1.10.12", ""),
        ] {
            assert_eq!(shown(&[name]), [time], "{name}");
        }
    }

    #[test]
    fn a_date_with_several_readings_is_read_only_if_the_others_settle_it() {
        for names in [
            ["01.02.2026", "26.01.2026"],
            ["02-01-2026", "01-26-2026"],
            ["01022026", "26012026"],
            ["01.02.26", "26.01.26"],
            ["26-02-01", "26-01-26"],
            ["01-Feb-26", "26-Jan-26"],
            ["jmh-010226", "jmh-260126"],
        ] {
            assert_eq!(shown(&names), ["2026-02-01", "2026-01-26"], "{names:?}");
        }
        let error = dates(&["01-02-2026", "03-02-2026"]).unwrap_err();
        assert!(error.to_string().contains("2026-02-01 or 2026-01-02"));
        assert!(dates(&["01.02.26", "03.02.26"]).is_err());
    }
}
