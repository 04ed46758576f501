//! What the name of a run's file says: its date, its commit, and its place among the others.
//!
//! Modification times are no help, since a checkout gives every file the same one.

use crate::error::{Error, Result};
use jiff::civil::{Date, DateTime, Time};
use regex::Regex;
use std::sync::LazyLock;

/// A time of day after a date, as in `T031500.250Z` or `_03-15`. A commit's hash is too long to pass for one.
const TIME: &str = r"[T_ .-]?(?<hour>[01]\d|2[0-3])[:._-]?(?<minute>[0-5]\d)(?:[:._-]?(?<second>[0-5]\d)(?:\.(?<fraction>\d{1,9}))?)?Z?(?:[^0-9A-Za-z]|$)";

static YEAR_FIRST: LazyLock<Regex> =
    LazyLock::new(|| with_time(r"(?<year>(?:19|20)\d\d)[-_./]?(?<month>\d\d)[-_./]?(?<day>\d\d)"));
static DAY_FIRST: LazyLock<Regex> =
    LazyLock::new(|| with_time(r"(?<day>\d\d?)[-_.](?<month>\d\d?)[-_.](?<year>20\d\d)"));
static MONTH_FIRST: LazyLock<Regex> =
    LazyLock::new(|| with_time(r"(?<month>\d\d?)[-_.](?<day>\d\d?)[-_.](?<year>20\d\d)"));

/// The lengths of a commit's hash, from git's shortest abbreviation to a whole SHA-256.
pub(in crate::history) const HASH_LENGTHS: std::ops::RangeInclusive<usize> = 7..=64;

fn with_time(date: &str) -> Regex {
    Regex::new(&format!(r"(?:^|\D){date}(?:{TIME}|\D|$)")).expect("a valid pattern")
}

fn time_by(pattern: &Regex, name: &str) -> Option<DateTime> {
    pattern.captures_iter(name).find_map(|found| {
        let [month, day, hour, minute, second] = ["month", "day", "hour", "minute", "second"]
            .map(|part| found.name(part).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0));
        let nanoseconds =
            found.name("fraction").and_then(|digits| format!("{:0<9}", digits.as_str()).parse().ok());
        let date = Date::new(found["year"].parse().ok()?, month, day).ok()?;
        Some(date.to_datetime(Time::new(hour, minute, second, nanoseconds.unwrap_or(0)).ok()?))
    })
}

pub(super) fn has_date(name: &str) -> bool {
    [&YEAR_FIRST, &DAY_FIRST, &MONTH_FIRST].iter().any(|pattern| time_by(pattern, name).is_some())
}

/// The time in each name. Dates that end in their year are read only if all the names agree on whether
/// the day or the month comes first.
pub(super) fn times(names: &[&str]) -> Result<Vec<Option<DateTime>>> {
    let [day_first, month_first] = [&DAY_FIRST, &MONTH_FIRST]
        .map(|pattern| names.iter().map(|name| time_by(pattern, name)).collect::<Option<Vec<_>>>());
    match (day_first, month_first) {
        (Some(one), Some(other)) if one != other => {
            let doubtful = (0..names.len()).find(|&index| one[index] != other[index]).unwrap_or_default();
            Err(Error::usage(format!(
                "the date in {:?} may be {} or {}; name the runs with the year first",
                names[doubtful],
                one[doubtful].date(),
                other[doubtful].date()
            )))
        }
        (Some(times), _) | (_, Some(times)) => Ok(times.into_iter().map(Some).collect()),
        (None, None) => Ok(names.iter().map(|name| time_by(&YEAR_FIRST, name)).collect()),
    }
}

/// The commit in each name. A hash may have no letters, but so has a build number. It is therefore taken
/// for one only where other names have hashes of that length.
pub(super) fn commits(names: &[&str]) -> Vec<Option<String>> {
    let usual_length =
        names.iter().find_map(|name| hex_words(name).find(|word| has_letter(word))).map(str::len);
    let commits = names.iter().map(|name| {
        let lettered = hex_words(name).find(|word| has_letter(word));
        lettered
            .or_else(|| hex_words(name).find(|word| Some(word.len()) == usual_length && !is_date_alone(word)))
    });
    commits.map(|commit| commit.map(str::to_owned)).collect()
}

/// The words that could be a hash, from the last. `git describe` puts a `g` before one.
fn hex_words(name: &str) -> impl Iterator<Item = &str> {
    let words =
        name.rsplit(|c: char| !c.is_ascii_alphanumeric()).map(|word| word.strip_prefix('g').unwrap_or(word));
    words.filter(|word| {
        HASH_LENGTHS.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn has_letter(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_alphabetic())
}

fn is_date_alone(word: &str) -> bool {
    word.len() == "20260126".len() && has_date(word)
}

/// A part of a name, which sorts as a person would sort it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// A number's length and its digits, without leading zeros.
    Number(usize, Vec<u8>),
    Text(Vec<u8>),
}

/// The key by which `build-9` sorts before `build-10`.
pub(super) fn natural_key(name: &str) -> Vec<Part> {
    let chunks = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    chunks
        .map(|chunk| {
            if !chunk[0].is_ascii_digit() {
                return Part::Text(chunk.to_ascii_lowercase());
            }
            let digits: Vec<u8> = chunk.iter().copied().skip_while(|&digit| digit == b'0').collect();
            Part::Number(digits.len(), digits)
        })
        .collect()
}

/// Whether the names are the same up to a number, as those that a shell's wildcard gives are.
pub(super) fn are_numbered_alike(names: &[&str]) -> bool {
    let mut starts =
        names.iter().map(|name| name.split_once(|c: char| c.is_ascii_digit()).map(|(start, _)| start));
    starts.next().flatten().is_some_and(|first| starts.all(|start| start == Some(first)))
}

/// Whether the first number in each name is part of its commit, so that the names cannot give the order.
pub(super) fn are_only_commits(names: &[&str]) -> bool {
    let commits = commits(names);
    names.len() > 1
        && names.iter().zip(commits).all(|(name, commit)| {
            let start = commit.and_then(|commit| name.split_once(&commit).map(|(start, _)| start));
            start.is_some_and(|start| !start.contains(|c: char| c.is_ascii_digit()))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(names: &[&str]) -> Vec<String> {
        times(names)
            .unwrap()
            .iter()
            .map(|time| time.map_or_else(String::new, |time| time.to_string()))
            .collect()
    }

    #[test]
    fn reads_dates_and_times_as_people_write_them() {
        for (name, time) in [
            ("2026-01-26-d32fd12", "2026-01-26T00:00:00"),
            ("2026-01-26-1234567", "2026-01-26T00:00:00"),
            ("2026-01-26-0315abc", "2026-01-26T00:00:00"),
            ("jmh_20260126_0315_main", "2026-01-26T03:15:00"),
            ("20260126031559", "2026-01-26T03:15:59"),
            ("2026-01-26T031500.25Z-d32fd12", "2026-01-26T03:15:00.25"),
            ("jdk21-2026.01.26 03:15", "2026-01-26T03:15:00"),
            ("2026-13-01", ""),
            ("build-120260126", ""),
        ] {
            assert_eq!(shown(&[name]), [time], "{name}");
        }
    }

    #[test]
    fn a_date_that_ends_in_its_year_is_read_only_if_it_is_clear() {
        assert_eq!(shown(&["01.02.2026", "26.01.2026"]), ["2026-02-01T00:00:00", "2026-01-26T00:00:00"]);
        assert_eq!(shown(&["01-02-2026", "01-26-2026"]), ["2026-01-02T00:00:00", "2026-01-26T00:00:00"]);
        let error = times(&["01-02-2026", "03-02-2026"]).unwrap_err();
        assert!(error.to_string().contains("2026-02-01 or 2026-01-02"));
    }

    #[test]
    fn a_number_is_a_commit_only_among_other_commits() {
        let found = commits(&["20260126-d32fd12", "20260127-1234567", "v1-4-gabcdef0", "20260128"]);
        assert_eq!(
            found,
            [Some("d32fd12"), Some("1234567"), Some("abcdef0"), None].map(|hash| hash.map(String::from))
        );
        assert_eq!(commits(&["build-1234567"]), [None]);
    }

    #[test]
    fn numbers_sort_by_their_value() {
        let mut names = ["build-10", "Build-9", "build-010-2", "v1.10", "v1.9"];
        names.sort_by_key(|name| natural_key(name));
        assert_eq!(names, ["Build-9", "build-10", "build-010-2", "v1.9", "v1.10"]);
    }
}
