use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const BINARY: &str = env!("CARGO_BIN_EXE_jmhstat");
pub const HEADER: &str = "Benchmark  Mode  Cnt  Score  Error  Units\n";

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(done: Output) -> Self {
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: done.status.code().expect("it was not killed"), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}{}", self.out, self.err))
    }

    /// Checks the exit code, and that each of `words` was said.
    #[track_caller]
    pub fn ends(self, code: i32, words: &[&str]) -> Self {
        let said = format!("{}{}", self.out, self.err);
        let flowing = said.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(self.code == code, "exit {}, not {code}:\n{said}", self.code);
        words.iter().for_each(|word| assert!(flowing.contains(word), "no {word:?} in:\n{said}"));
        self
    }
}

/// `$DATA` and `$RUNS` in `line` stand for those folders.
pub fn command(folder: &Path, line: &str) -> Command {
    let expand = |word: String| word.replace("$RUNS", "$DATA/runs").replace("$DATA", &format!("{ROOT}/data"));
    let mut command = Command::new(BINARY);
    command.args(shlex::split(line).unwrap().into_iter().map(expand)).current_dir(folder);
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("COLUMNS");
    command
}

pub fn jmhstat(line: &str) -> Ran {
    command(Path::new(ROOT), line).output().unwrap().into()
}

/// A scratch directory to run in.
pub struct Dir(tempfile::TempDir);

impl Dir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        command(self.0.path(), line)
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).json()
    }
}

pub fn data(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/data/{name}")).unwrap()
}

#[track_caller]
pub fn show(content: impl AsRef<[u8]>) -> Value {
    Dir::new().with("input", content).json("show input")
}

/// One field of each item of a list, by JSON pointer.
pub fn column(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

pub fn verdicts(report: &Value) -> Value {
    column(&report["comparisons"], "/verdict")
}

#[track_caller]
pub fn assert_near(got: &Value, want: f64, tolerance: f64) {
    assert!(got.as_f64().is_some_and(|got| (got - want).abs() <= tolerance), "{got} is not {want}");
}

/// A record of JMH's JSON. Its error is left out, so that it follows from the iterations.
pub fn record(name: &str, unit: &str, forks: &[Vec<f64>]) -> Value {
    let values = forks.concat();
    json!({
        "benchmark": name, "mode": if unit.starts_with("ops") { "thrpt" } else { "avgt" },
        "threads": 1, "forks": forks.len(),
        "primaryMetric": {"score": values.iter().sum::<f64>() / values.len() as f64, "scoreUnit": unit, "rawData": forks},
    })
}

/// Five forks within 1% of `level`.
pub fn steady(name: &str, level: f64) -> Value {
    let fork = |shift: f64| [0.999, 1.001, 1.0].map(|noise| level * shift * noise).to_vec();
    record(name, "ns/op", &[0.99, 1.01, 1.0, 0.995, 1.005].map(fork))
}

/// `record` with the fields of `more`.
pub fn and(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

pub fn file(records: impl IntoIterator<Item = Value>) -> String {
    Value::from_iter(records).to_string()
}

/// The overheads in whole percent.
pub fn overheads(report: &Value) -> Vec<i64> {
    let estimates = column(&report["comparisons"], "/overhead/estimate");
    estimates
        .as_array()
        .unwrap()
        .iter()
        .map(|estimate| (estimate.as_f64().unwrap_or(9.99) * 100.0).round() as i64)
        .collect()
}

pub fn has_note(report: &Value, code: &str) -> bool {
    column(&report["notes"], "/code").as_array().unwrap().contains(&json!(code))
}

pub fn gate_paste(paste: &str) -> Value {
    Dir::new().with("paste", paste).json("gate paste")
}
