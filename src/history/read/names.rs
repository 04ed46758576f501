//! What the name of a run's file says: its date, its commit, and its place among the others.
//!
//! Modification times are no help, since a checkout gives every file the same one.

use super::dates;
use crate::error::Result;
use crate::model::words;
use jiff::civil::DateTime;

/// The lengths of a commit's hash, from git's shortest abbreviation to a whole SHA-256.
const HASH_LENGTHS: std::ops::RangeInclusive<usize> = 7..=64;

/// A number after one of these words names a JDK, and counts nothing.
const BEFORE_A_JDK: [&str; 5] = ["jdk", "openjdk", "java", "jvm", "jre"];

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A name, taken apart. `linux/2026-01-26-d32fd12-jdk17-run2` has a time, a commit, the tag `linux jdk17 run`
/// and the number 2.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct RunName {
    pub time: Option<DateTime>,
    pub commit: Option<String>,
    /// Its other words, which may say which job wrote it.
    pub tag: String,
    /// Its other numbers, which may count the runs.
    pub numbers: Vec<u128>,
    /// The word for a month or a day of the week, which makes an order by the alphabet wrong.
    pub calendar_word: Option<String>,
}

/// Takes apart the names of all the runs, since what one of them means can depend on the others.
pub(super) fn parse(names: &[&str]) -> Result<Vec<RunName>> {
    let dates = dates::dates(names)?;
    let rests: Vec<String> = (names.iter().zip(&dates))
        .map(|(name, date)| match date {
            Some(date) => format!("{} {}", &name[..date.span.start], &name[date.span.end..]),
            None => (*name).to_owned(),
        })
        .collect();
    let commits = commits(&Vec::from_iter(rests.iter().map(String::as_str)));
    let parts = rests.iter().zip(dates).zip(commits);
    Ok(parts.map(|((rest, date), commit)| RunName::new(rest, date.map(|date| date.time), commit)).collect())
}

impl RunName {
    fn new(rest: &str, time: Option<DateTime>, commit: Option<String>) -> Self {
        let rest = commit.iter().fold(rest.to_owned(), |rest, commit| rest.replace(commit, " "));
        let mut name = Self { time, commit, ..Self::default() };
        let mut previous = String::new();
        for word in words::split(&rest).into_iter().map(str::to_lowercase) {
            let is_weekday = word.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&word));
            match word.parse() {
                Ok(_) if BEFORE_A_JDK.contains(&previous.as_str()) => name.tag += &word,
                Ok(number) => name.numbers.push(number),
                Err(_) if is_weekday || dates::month(&word).is_some() => {
                    name.calendar_word = Some(word.clone())
                }
                Err(_) => name.tag.extend([if name.tag.is_empty() { "" } else { " " }, &word]),
            }
            previous = word;
        }
        name
    }

    /// What puts the runs of one job in order.
    pub fn place(&self) -> (Option<DateTime>, &[u128]) {
        (self.time, &self.numbers)
    }
}

/// The commit in each name. A hash may have no letters, but so has a build number. It is therefore taken
/// for one only where other names have hashes of that length.
fn commits(names: &[&str]) -> Vec<Option<String>> {
    let usual_length =
        names.iter().find_map(|name| hex_words(name).find(|word| has_letter(word))).map(str::len);
    let commits = names.iter().map(|name| {
        let lettered = hex_words(name).find(|word| has_letter(word));
        lettered.or_else(|| hex_words(name).find(|word| Some(word.len()) == usual_length))
    });
    commits.map(|commit| commit.map(str::to_owned)).collect()
}

/// The words that could be a hash, from the last. `git describe` puts a `g` before one.
fn hex_words(name: &str) -> impl Iterator<Item = &str> {
    let words =
        name.rsplit(|c: char| !c.is_ascii_alphanumeric()).map(|word| word.strip_prefix('g').unwrap_or(word));
    words.filter(|word| is_hash(word))
}

pub(in crate::history) fn is_hash(word: &str) -> bool {
    HASH_LENGTHS.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_letter(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_alphabetic())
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

/// What comes before the first number in `name`, unless that number is part of its `commit`.
pub(super) fn before_number<'a>(name: &'a str, commit: Option<&str>) -> Option<&'a str> {
    let before_commit = commit.and_then(|commit| name.split_once(commit)).map_or(name, |(start, _)| start);
    before_commit.split_once(|c: char| c.is_ascii_digit()).map(|(start, _)| start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_taken_apart() {
        let name = parse(&["linux/2026-01-26-d32fd12-JDK-17-run2"]).unwrap().remove(0);
        assert_eq!(name.time.unwrap().date().to_string(), "2026-01-26");
        assert_eq!(
            (name.commit.as_deref(), &*name.tag, &*name.numbers),
            (Some("d32fd12"), "linux jdk17 run", &[2][..])
        );
    }

    #[test]
    fn a_number_is_a_commit_only_among_other_commits() {
        let found = commits(&["1-d32fd12", "2-1234567", "v1-4-gabcdef0", "20260128"]);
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
