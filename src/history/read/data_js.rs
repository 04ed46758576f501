//! github-action-benchmark's `data.js`, which is one JSON object after an assignment. It is never run.
//!
//! The file may be hundreds of megabytes, nearly all of it the same names again and again. So it is read
//! in two passes. The first finds the runs and leaves their benchmarks as text. The second parses each
//! run's benchmarks, on several processors, and a name is taken apart only when it is first seen.

use super::ledger::{Ledger, Observation, ObservationKind};
use super::{MOST_RUNS, MOST_SERIES, whole_json};
use crate::error::{Error, ErrorKind, Result};
use crate::history::{HistoryRun, Subject};
use crate::model::{Direction, Identity, Measurement, Mode, Params, SCORE, Unit, tidy};
use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::{Deserializer, Error as _, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

pub(super) const FILE_NAME: &str = "data.js";
const VARIABLE: &str = "BENCHMARK_DATA";

/// How much of a hash stands in a run's label.
const SHORT_HASH: usize = 7;

pub(super) struct DataFile {
    pub name: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    repo_url: Option<String>,
    #[serde(borrow)]
    entries: BTreeMap<String, AtMost<RawEntry<'a>, MOST_RUNS>>,
}

#[derive(Deserialize)]
struct RawEntry<'a> {
    commit: Option<RawCommit>,
    /// In milliseconds since 1970.
    date: Option<f64>,
    tool: Option<String>,
    #[serde(borrow)]
    benches: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct RawCommit {
    id: Option<String>,
    url: Option<String>,
}

/// One run of one suite, whose benchmarks have yet to be parsed.
pub(super) struct RecordedEntry<'a> {
    file: &'a DataFile,
    benches: Option<&'a RawValue>,
    stated_direction: Option<Direction>,
}

#[derive(Deserialize)]
struct RawBench<'a> {
    #[serde(borrow)]
    name: &'a RawValue,
    #[serde(default)]
    value: Value,
    #[serde(borrow)]
    unit: Cow<'a, str>,
    #[serde(borrow)]
    extra: Option<&'a RawValue>,
}

/// A benchmark as the file spells it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spelling<'a> {
    /// A JSON string, with its quotes and escapes.
    name: &'a str,
    mode: Mode,
    threads: Option<u32>,
    /// How many of the same spelling came before it in its run. The file does not record JMH's mode, so a
    /// benchmark that ran in two modes with one unit is there twice.
    repeat: usize,
}

/// The runs of one suite.
type Runs<'a> = Vec<(HistoryRun, RecordedEntry<'a>)>;

/// The number that each spelling's subject has in a ledger.
#[derive(Default)]
pub(super) struct Subjects<'a>(foldhash::HashMap<Spelling<'a>, u32>);

/// A list that is refused as soon as it is too long, and before it fills the memory.
struct AtMost<T, const LIMIT: usize>(Vec<T>);

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Deserialize<'de> for AtMost<T, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for AtMost<T, LIMIT> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(item) = list.next_element()? {
            if self.0.len() == LIMIT {
                return Err(A::Error::custom(format!("a list is longer than the limit of {LIMIT}")));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// Whether a file that begins with these bytes is a `data.js`, or the plain JSON that the Action can
/// write in its place.
pub(super) fn opens_with(bytes: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let (before, object) = text.split_once('{').unwrap_or((&text, ""));
    before.contains(VARIABLE) || (before.trim().is_empty() && object.contains("\"entries\""))
}

impl DataFile {
    pub fn read(name: &str, source: impl Read) -> Result<Self> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source);
        let text = String::from_utf8(whole_json(name, decoded)?).expect("the decoder writes only UTF-8");
        Ok(Self { name: name.to_owned(), text })
    }

    /// Each suite's name and its runs, in the order of the file.
    pub fn suites(&self) -> Result<Vec<(String, Runs<'_>)>> {
        let json = &self.text[self.text.find('{').unwrap_or(self.text.len())..];
        let data = Data::deserialize(&mut serde_json::Deserializer::from_str(json))
            .map_err(|cause| self.error(json, &cause))?;
        let suites = data.entries.into_iter().map(|(suite, entries)| {
            let runs = entries
                .0
                .into_iter()
                .enumerate()
                .map(|(index, entry)| self.run(index, entry, data.repo_url.as_deref()));
            (suite, runs.collect())
        });
        Ok(suites.collect())
    }

    fn run<'a>(
        &'a self,
        index: usize,
        entry: RawEntry<'a>,
        repository: Option<&str>,
    ) -> (HistoryRun, RecordedEntry<'a>) {
        let RawCommit { id: commit, url } = entry.commit.unwrap_or_default();
        let instant = entry.date.and_then(|date| Timestamp::from_millisecond(date as i64).ok());
        let time = instant.map(|instant| TimeZone::UTC.to_datetime(instant));
        let start = time.map_or_else(|| format!("run-{}", index + 1), |time| time.date().to_string());
        let label = commit.iter().fold(start, |start, commit| format!("{start}-{commit:.SHORT_HASH$}"));
        let url = url.or_else(|| Some(format!("{}/commit/{}", repository?, commit.as_ref()?)));
        // Any other address could run a script from the trend page.
        let url = url.filter(|url| url.starts_with("https://") || url.starts_with("http://"));
        let stated_direction = match entry.tool.as_deref() {
            Some("customBiggerIsBetter") => Some(Direction::Higher),
            Some("customSmallerIsBetter") => Some(Direction::Lower),
            _ => None,
        };
        (
            HistoryRun { label, time, commit, url, ..HistoryRun::default() },
            RecordedEntry { file: self, benches: entry.benches, stated_direction },
        )
    }

    /// An error in parsing `part`, which is a slice of the file's text.
    fn error(&self, part: &str, cause: &serde_json::Error) -> Error {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let line = self.text[..offset].matches('\n').count() + cause.line().max(1);
        let text = cause.to_string();
        let what = if cause.is_eof() {
            "it is cut short"
        } else {
            text.rsplit_once(" at line ").map_or(&*text, |(what, _)| what)
        };
        Error::malformed(line as u64, format!("invalid benchmark data: {what:.200}")).in_file(&self.name)
    }
}

impl<'a> RecordedEntry<'a> {
    pub fn observe(&self) -> Result<Vec<(Spelling<'a>, Observation)>> {
        let json = self.benches.map_or("[]", RawValue::get);
        let AtMost::<RawBench<'a>, MOST_SERIES>(benches) =
            serde_json::from_str(json).map_err(|cause| self.file.error(json, &cause))?;
        if benches.is_empty() {
            return Err(
                Error::new(ErrorKind::Empty, "has no benchmarks for this run").in_file(&self.file.name)
            );
        }
        Ok(benches.into_iter().map(|bench| bench.observe(self.stated_direction)).collect())
    }
}

impl<'a> RawBench<'a> {
    fn observe(self, stated_direction: Option<Direction>) -> (Spelling<'a>, Observation) {
        let unit = Unit::parse(self.unit.trim());
        let threads = self.extra.and_then(|extra| threads(extra.get()));
        let spelling = Spelling { name: self.name.get(), mode: Mode::of_unit(&unit), threads, repeat: 0 };
        let value = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        let value = value.and_then(Measurement::usable).filter(|&value| value >= 0.0);
        let failure = value.is_none().then(|| format!("its score is {}", self.value));
        let kind = ObservationKind {
            unit: Some(unit),
            stated_direction,
            environment: None,
            is_vague: threads.is_none(),
        };
        (spelling, Observation { value, rounding: 0.0, failure, kind })
    }
}

/// The thread count in a text such as `iterations: 5\nforks: 1\nthreads: 4`.
fn threads(extra: &str) -> Option<u32> {
    let (_, rest) = extra.rsplit_once("threads:")?;
    rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl<'a> Subjects<'a> {
    /// Gives each of a run's `benches` the number of its subject in `ledger`.
    pub fn number(
        &mut self,
        benches: Vec<(Spelling<'a>, Observation)>,
        ledger: &mut Ledger<'_>,
    ) -> Vec<(u32, Observation)> {
        let mut repeats = foldhash::HashMap::<u32, usize>::default();
        let numbered = benches.into_iter().map(|(spelling, observation)| {
            let mut number = |spelling: Spelling<'a>| {
                *self.0.entry(spelling).or_insert_with(|| ledger.subject(spelling.subject()))
            };
            let first = number(spelling);
            match *repeats.entry(first).and_modify(|count| *count += 1).or_default() {
                0 => (first, observation),
                repeat => (number(Spelling { repeat, ..spelling }), observation),
            }
        });
        numbered.collect()
    }
}

impl Spelling<'_> {
    fn subject(&self) -> Subject {
        let name: String = serde_json::from_str(self.name).unwrap_or_else(|_| self.name.to_owned());
        let (benchmark, params) = with_params(&name).unwrap_or((&name, Params::default()));
        Subject {
            id: Identity { benchmark: tidy(benchmark), params, mode: self.mode, threads: self.threads },
            variant: (self.repeat > 0).then(|| format!("result {}", self.repeat + 1)),
            metric: SCORE.into(),
        }
    }
}

/// Takes apart a name such as `a.B.c ( {"n":"5"} )`.
fn with_params(name: &str) -> Option<(&str, Params)> {
    let (benchmark, rest) = name.split_once('(')?;
    let params: BTreeMap<String, Value> = serde_json::from_str(rest.trim_end().strip_suffix(')')?).ok()?;
    let params = params.into_iter().map(|(name, value)| match value {
        Value::String(text) => (name, text),
        other => (name, other.to_string()),
    });
    Some((benchmark, params.collect()))
}
