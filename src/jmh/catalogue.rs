//! What a class path can run.
//!
//! JMH's own listing decides which benchmarks a pattern selects and spells
//! their parameters; the jar's `META-INF/BenchmarkList` adds their modes and `@Fork` flags.

use super::arguments;
use super::timing::{PhaseSettings, parse_time};
use crate::error::{Error, ErrorKind, Result};
use crate::jvm::ClassPath;
use crate::model::Mode;
use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) const LIST: &str = "META-INF/BenchmarkList";

/// Where a line of the list has the fields that are needed.
const CLASS: usize = 0;
const METHOD: usize = 2;
const MODE: usize = 3;
const THREAD_GROUPS: usize = 5;
/// Of each phase, the number of iterations. Their time is the next field.
const WARMUP: usize = 7;
const MEASUREMENT: usize = 10;
/// In the order of [`arguments::SLOTS`].
const FLAGS: [usize; 3] = [17, 16, 18];
const PARAMS: usize = 19;

/// A benchmark as its annotations declare it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Declared {
    pub name: String,
    pub modes: Vec<Mode>,
    /// The threads of one `@Group`. JMH rounds any number of threads up to a multiple of this.
    pub group_size: u32,
    pub warmup: PhaseSettings,
    pub measurement: PhaseSettings,
    pub flags: [Vec<String>; 3],
    /// How many values each parameter has. The list has them in an encoding that varies by version.
    pub params: Vec<(String, usize)>,
    pub timeout: Option<Duration>,
}

pub(crate) fn declared(class_path: &ClassPath) -> Result<Vec<Declared>> {
    let lists = class_path.resources(LIST);
    let lines = lists
        .iter()
        .flat_map(|list| list.lines())
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let cause = match lines.map(parse).collect() {
        _ if lists.is_empty() => {
            format!("not a JMH benchmarks jar: it has no {LIST}. Maven builds one as target/benchmarks.jar")
        }
        Some(all) => return Ok(all),
        None => format!("its {LIST} is in a form that `run` cannot read; build it with JMH 1.37"),
    };
    Err(Error::new(ErrorKind::NotJmh, cause).in_file(class_path.name()))
}

/// A line of typed fields, in which each text follows its length.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn word(&mut self) -> Option<&'a str> {
        let (word, rest) = self.0.split_once(' ')?;
        self.0 = rest;
        Some(word)
    }

    /// Its length is in UTF-16 units.
    fn text(&mut self) -> Option<String> {
        let mut left: usize = self.word()?.parse().ok()?;
        let end = self
            .0
            .char_indices()
            .find(|(_, c)| left.checked_sub(c.len_utf16()).map(|rest| left = rest).is_none())?
            .0;
        let (text, rest) = self.0.split_at(end);
        self.0 = rest.strip_prefix(' ')?;
        Some(text.to_owned())
    }

    fn counted<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.word()?.parse::<usize>().ok()?).map(|_| item(self)).collect()
    }

    /// An empty field, a single value or a list.
    fn values(&mut self) -> Option<Vec<String>> {
        match self.word()? {
            "E" => Some(Vec::new()),
            "S" | "I" | "T" | "U" => Some(vec![self.text()?]),
            "A" | "L" => self.counted(Self::text),
            _ => None,
        }
    }
}

fn parse(line: &str) -> Option<Declared> {
    let mut line = Fields(line.strip_prefix("JMH ")?);
    let fields: Vec<Vec<String>> = (0..PARAMS).map(|_| line.values()).collect::<Option<_>>()?;
    let params = match line.word()? {
        "M" => line.counted(|line| Some((line.text()?, line.counted(Fields::text)?.len())))?,
        _ => Vec::new(),
    };
    // The time unit and the operations of a call come before the time-out.
    let last_fields = [(); 3].map(|()| line.values().unwrap_or_default());
    let name = format!("{}.{}", fields[CLASS].first()?, fields[METHOD].first()?);
    Some(Declared {
        name,
        modes: arguments::modes(fields[MODE].first()?)?,
        group_size: fields[THREAD_GROUPS]
            .iter()
            .filter_map(|threads| threads.parse::<u32>().ok())
            .sum::<u32>()
            .max(1),
        warmup: phase(&fields[WARMUP..]),
        measurement: phase(&fields[MEASUREMENT..]),
        flags: FLAGS.map(|field| fields[field].clone()),
        params,
        timeout: last_fields[2].first().and_then(|time| parse_time(time)),
    })
}

fn phase(fields: &[Vec<String>]) -> PhaseSettings {
    PhaseSettings {
        iterations: fields[0].first().and_then(|count| count.parse().ok()),
        time: fields[1].first().and_then(|time| parse_time(time)),
    }
}

/// For each benchmark in the output of `-lp`, the text between each parameter's braces.
pub(crate) fn listed(output: &str) -> BTreeMap<&str, BTreeMap<&str, &str>> {
    let (mut all, mut name) = (BTreeMap::<&str, BTreeMap<&str, &str>>::new(), "");
    for line in output.lines().skip_while(|line| !line.starts_with("Benchmarks:")).skip(1) {
        match line.strip_prefix("  param \"").and_then(|rest| rest.split_once("\" = {")) {
            Some((param, values)) => {
                all.entry(name).or_default().extend(values.strip_suffix('}').map(|values| (param, values)))
            }
            None => {
                name = line.trim_end();
                all.entry(name).or_default();
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_flags_with_spaces_and_accents_and_counts_values() {
        let line = "JMH S 9 kiln.Oven S 3 gen S 4 fire S 11 AverageTime E A 1 1 1 E I 1 3 T 6 100 ms E E E E I 1 2 E E \
                    L 1 4 -Xa1 E L 2 5 -Dc=3 7 -Dd=ü z M 2 1 e 2 0  8 xAA===== 1 n 1 8 xAA===== U 7 SECONDS E T 3 2 s ";
        let flags = [vec![], vec!["-Xa1".to_owned()], vec!["-Dc=3".to_owned(), "-Dd=ü z".to_owned()]];
        let params = vec![("e".to_owned(), 2), ("n".to_owned(), 1)];
        assert_eq!(
            parse(line),
            Some(Declared {
                name: "kiln.Oven.fire".to_owned(),
                modes: vec![Mode::Avgt],
                group_size: 1,
                warmup: PhaseSettings { iterations: Some(3), time: Some(Duration::from_millis(100)) },
                measurement: PhaseSettings::default(),
                flags,
                params,
                timeout: Some(Duration::from_secs(2)),
            })
        );
        assert_eq!(parse("JMH S 99 short "), None);
    }

    #[test]
    fn reads_the_listing_after_any_preamble() {
        let all = listed(
            "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\nBenchmarks: \na.B.c\n  param \"n\" = {1, {2}}\na.B.d\n",
        );
        assert_eq!(all.keys().collect::<Vec<_>>(), [&"a.B.c", &"a.B.d"]);
        assert_eq!(all["a.B.c"]["n"], "1, {2}");
    }
}
