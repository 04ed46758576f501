//! The arguments that the user gives for JMH, sorted by what `run` must do with them.

use crate::error::{Error, Result};
use crate::model::Mode;
use std::collections::BTreeMap;

/// JMH's options that go to each fork as they are. Each takes a value.
const PASSED_ON: [&str; 14] =
    ["i", "bs", "r", "wi", "wbs", "w", "to", "t", "tg", "si", "gc", "prof", "tu", "opi"];

/// The options that set a fork's JVM flags, in the order in which JMH joins them.
pub(super) const SLOTS: [&str; 3] = ["jvmArgsPrepend", "jvmArgs", "jvmArgsAppend"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Arguments {
    /// Patterns and `-e`, which choose the benchmarks.
    pub selection: Vec<String>,
    /// Empty for each benchmark's own.
    pub modes: Vec<Mode>,
    pub params: BTreeMap<String, Vec<String>>,
    /// For each of [`SLOTS`].
    pub flags: [Vec<String>; 3],
    pub passed_on: Vec<String>,
}

fn refusal(option: &str) -> Option<&'static str> {
    Some(match option {
        "f" => "forks are run one at a time, as many as needed; set the most with --max-forks",
        "wf" => "a warm-up fork would stand between the forks that are paired",
        "wm" | "wmb" => "each fork runs one benchmark, so there are no others to warm up with",
        "rf" | "rff" | "o" => "results and logs are kept in the run's folder; choose it with --out",
        "v" => "failures and profiles are read from the usual log",
        "foe" => "a benchmark that throws is reported as failed, and the others go on",
        "jvm" => "choose the JVM with --java",
        "l" | "lp" | "lrf" | "lprof" | "h" => "it measures nothing; pass it to `java -jar` itself",
        _ => return None,
    })
}

/// Splits JVM flags as a shell would, though none is run.
pub(super) fn words(text: &str) -> Result<Vec<String>> {
    shlex::split(text).ok_or_else(|| Error::usage(format!("{text:?} has an unclosed quote")))
}

impl Arguments {
    pub fn parse(all: &[String]) -> Result<Self> {
        let (mut sorted, mut rest) = (Self::default(), all.iter());
        while let Some(argument) = rest.next() {
            if !argument.starts_with('-') {
                sorted.selection.push(argument.clone());
                continue;
            }
            let option = argument.trim_start_matches('-');
            let (option, value) =
                option.split_once('=').map_or((option, None), |(option, value)| (option, Some(value)));
            if let Some(reason) = refusal(option) {
                return Err(Error::usage(format!("JMH's -{option} cannot be used with `run`: {reason}")));
            }
            sorted.take(option, value.or_else(|| rest.next().map(String::as_str)))?;
        }
        Ok(sorted)
    }

    fn take(&mut self, option: &str, value: Option<&str>) -> Result<()> {
        let value = || value.ok_or_else(|| Error::usage(format!("JMH's -{option} needs a value")));
        if let Some(slot) = SLOTS.iter().position(|slot| *slot == option) {
            self.flags[slot].extend(words(value()?)?);
        } else if PASSED_ON.contains(&option) {
            self.passed_on.extend([format!("-{option}"), value()?.to_owned()]);
        } else if option == "e" {
            self.selection.extend(["-e".to_owned(), value()?.to_owned()]);
        } else if option == "bm" {
            for name in value()?.split(',') {
                self.modes.extend(
                    modes(name).ok_or_else(|| Error::usage(format!("-bm {name:?} is not a JMH mode")))?,
                );
            }
        } else if option == "p" {
            let (name, values) =
                value()?.split_once('=').ok_or_else(|| Error::usage("JMH's -p takes NAME=VALUE,VALUE"))?;
            self.params.entry(name.to_owned()).or_default().extend(values.split(',').map(str::to_owned));
        } else {
            return Err(Error::usage(format!(
                "-{option} is not a JMH option that `run` knows; jmhstat's own options go before `--`"
            )));
        }
        Ok(())
    }
}

/// The mode called `name`, or all four.
pub(super) fn modes(name: &str) -> Option<Vec<Mode>> {
    if name.eq_ignore_ascii_case("all") {
        Some(Mode::ALL.to_vec())
    } else {
        Mode::parse(name).map(|mode| vec![mode])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(&words(line)?)
    }

    #[test]
    fn sorts_patterns_parameters_flags_and_the_rest() {
        let sorted =
            parse("Oven -wi=2 -p n=1,2 -p n=3 -prof gc -bm ss -e slow -jvmArgsAppend '-Da=1 -Db=2' Kiln")
                .unwrap();
        assert_eq!(sorted.selection, ["Oven", "-e", "slow", "Kiln"]);
        assert_eq!(sorted.passed_on, ["-wi", "2", "-prof", "gc"]);
        assert_eq!(sorted.params["n"], ["1", "2", "3"]);
        assert_eq!(
            (sorted.modes, &sorted.flags[2][..]),
            (vec![Mode::Ss], &["-Da=1", "-Db=2"].map(String::from)[..])
        );
    }

    #[test]
    fn refuses_what_would_break_the_schedule_in_any_spelling() {
        for (line, reason) in [
            ("-f 3", "--max-forks"),
            ("--f=3", "--max-forks"),
            ("-f3", "not a JMH option"),
            ("-rff x", "--out"),
            ("-i", "needs a value"),
        ] {
            assert!(parse(line).unwrap_err().to_string().contains(reason), "{line}");
        }
    }
}
