//! The arguments that the user gives for JMH, sorted by what `run` must do with them.
//!
//! `run` starts JMH once for each fork, so it cannot simply pass them on. Some choose the cases, some
//! are rewritten for each start, and a few would break the schedule and are refused.

use super::timing::{PhaseSettings, parse_time};
use crate::error::{Error, Result};
use crate::jvm::split_flags;
use crate::model::Mode;
use std::collections::BTreeMap;

/// JMH's options that go to each fork as they are. Each takes a value.
const PASSED_ON: [&str; 8] = ["bs", "wbs", "t", "tg", "si", "gc", "tu", "opi"];

/// JMH's options of one letter, whose value may follow without a space, as in `-t1`.
const ONE_LETTER: [char; 9] = ['i', 'r', 'w', 't', 'f', 'p', 'e', 'o', 'v'];

/// The options that set a fork's JVM flags, in the order in which JMH joins them.
pub(crate) const SLOTS: [&str; 3] = ["jvmArgsPrepend", "jvmArgs", "jvmArgsAppend"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arguments {
    /// The patterns that choose the benchmarks, and those of `-e`.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// Empty for each benchmark's own.
    pub modes: Vec<Mode>,
    pub params: BTreeMap<String, Vec<String>>,
    /// For each of [`SLOTS`].
    pub flags: [Vec<String>; 3],
    pub warmup: PhaseSettings,
    pub measurement: PhaseSettings,
    pub timeout: Option<std::time::Duration>,
    /// The values of `-prof`, such as `gc` or `jfr:dir=profiles`.
    pub profilers: Vec<String>,
    /// Each with its value.
    pub passed_on: Vec<(String, String)>,
}

impl Arguments {
    pub fn parse(all: &[String]) -> Result<Self> {
        let (mut sorted, mut rest) = (Self::default(), all.iter());
        while let Some(argument) = rest.next() {
            if !argument.starts_with('-') {
                sorted.includes.push(in_ascii(argument));
                continue;
            }
            let (option, value) = option_and_value(argument.trim_start_matches('-'));
            if let Some(reason) = refusal(option) {
                return Err(Error::usage(format!("JMH's -{option} cannot be used with `run`: {reason}")));
            } else if !is_known(option) {
                let hint = "jmhstat's own options go before `--`";
                return Err(Error::usage(format!("-{option} is not a JMH option that `run` knows; {hint}")));
            }
            let value = value.or_else(|| rest.next().map(String::as_str));
            sorted
                .take(option, value.ok_or_else(|| Error::usage(format!("JMH's -{option} needs a value")))?)?;
        }
        Ok(sorted)
    }

    fn take(&mut self, option: &str, value: &str) -> Result<()> {
        let invalid = || Error::usage(format!("JMH's -{option} cannot be {value:?}"));
        match option {
            "e" => self.excludes.push(in_ascii(value)),
            "prof" => self.profilers.push(value.to_owned()),
            "wi" => self.warmup.iterations = Some(value.parse().map_err(|_| invalid())?),
            "i" => {
                self.measurement.iterations =
                    Some(value.parse().ok().filter(|&count| count > 0).ok_or_else(invalid)?)
            }
            "w" => self.warmup.time = Some(parse_time(value).ok_or_else(invalid)?),
            "r" => self.measurement.time = Some(parse_time(value).ok_or_else(invalid)?),
            "to" => self.timeout = Some(parse_time(value).ok_or_else(invalid)?),
            "bm" => {
                for name in value.split(',') {
                    self.modes.extend(
                        modes(name).ok_or_else(|| Error::usage(format!("-bm {name:?} is not a JMH mode")))?,
                    );
                }
            }
            "p" => {
                let (name, values) =
                    value.split_once('=').ok_or_else(|| Error::usage("JMH's -p takes NAME=VALUE,VALUE"))?;
                self.params.entry(name.to_owned()).or_default().extend(values.split(',').map(str::to_owned));
            }
            _ => match SLOTS.iter().position(|slot| *slot == option) {
                Some(slot) => self.flags[slot].extend(split_flags(value)?),
                None => self.passed_on.push((option.to_owned(), value.to_owned())),
            },
        }
        Ok(())
    }

    /// Whether they say how long a fork warms up or measures.
    pub fn have_lengths(&self) -> bool {
        [self.warmup, self.measurement] != [PhaseSettings::default(); 2]
    }

    /// These arguments, with whatever they leave open taken from the `settings` and JVM `flags` of a build.
    pub fn over_build(&self, settings: &[String], flags: &[String]) -> Result<Self> {
        let built = Self::parse(settings)
            .map_err(|cause| Error::usage(format!("in the build's settings: {cause}")))?;
        let mut all = self.clone();
        // Whoever names benchmarks wants those, even if the build leaves them out.
        if self.includes.is_empty() {
            all.includes = built.includes;
            all.excludes.extend(built.excludes);
        }
        if self.modes.is_empty() {
            all.modes = built.modes;
        }
        if self.profilers.is_empty() {
            all.profilers = built.profilers;
        }
        all.params = built.params.into_iter().chain(all.params).collect();
        all.flags[0] = [flags, &built.flags.concat(), &self.flags[0]].concat();
        all.timeout = self.timeout.or(built.timeout);
        all.warmup = self.warmup.or(built.warmup);
        all.measurement = self.measurement.or(built.measurement);
        all.passed_on
            .extend(built.passed_on.into_iter().filter(|(option, _)| self.value_of(option).is_none()));
        Ok(all)
    }

    /// The arguments that choose the benchmarks.
    pub fn selection(&self) -> Vec<&str> {
        let excludes = self.excludes.iter().flat_map(|pattern| ["-e", pattern]);
        self.includes.iter().map(String::as_str).chain(excludes).collect()
    }

    /// The value of an option that is passed on, if it was given.
    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.passed_on.iter().find(|(name, _)| name == option).map(|(_, value)| value.as_str())
    }
}

fn is_known(option: &str) -> bool {
    ["e", "prof", "wi", "i", "w", "r", "to", "bm", "p"]
        .iter()
        .chain(&PASSED_ON)
        .chain(&SLOTS)
        .any(|known| *known == option)
}

/// Splits `wi=2` or `t1`. The value is `None` where it is the next argument.
fn option_and_value(argument: &str) -> (&str, Option<&str>) {
    let (option, value) =
        argument.split_once('=').map_or((argument, None), |(option, value)| (option, Some(value)));
    if is_known(option) || refusal(option).is_some() || !option.starts_with(ONE_LETTER) {
        return (option, value);
    }
    // Only a value that could be one is taken, so that a misplaced `--threshold` is still named as such.
    let (letter, attached) = argument.split_at(1);
    let fits = match letter {
        "p" => value.is_some(),
        "e" => !attached.contains('-') && !attached.starts_with("xclude") && !attached.starts_with("xplain"),
        _ => attached.starts_with(|c: char| c.is_ascii_digit()) || attached == "max",
    };
    if fits { (letter, Some(attached)) } else { (option, value) }
}

fn refusal(option: &str) -> Option<&'static str> {
    Some(match option {
        "f" => "it runs as many forks as it needs; set the most with --max-forks",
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

/// The mode called `name`, or all four. As in JMH, the start of a short name will do if it fits only one.
pub(crate) fn modes(name: &str) -> Option<Vec<Mode>> {
    if let Some(mode) = Mode::parse(name) {
        return Some(vec![mode]);
    }
    let mut meanings = Mode::ALL.map(|mode| (mode.name(), vec![mode])).to_vec();
    meanings.push(("all", Mode::ALL.to_vec()));
    meanings.retain(|(short_name, _)| short_name.starts_with(&name.to_ascii_lowercase()));
    meanings.pop().filter(|_| meanings.is_empty()).map(|(_, modes)| modes)
}

/// The same regular expression without any character beyond ASCII, so that no locale can garble it.
pub(crate) fn in_ascii(pattern: &str) -> String {
    pattern
        .chars()
        .map(|c| if c.is_ascii() { c.to_string() } else { format!("\\x{{{:x}}}", u32::from(c)) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(&shlex::split(line).unwrap())
    }

    #[test]
    fn sorts_patterns_parameters_flags_and_the_rest() {
        let sorted =
            parse("Oven -wi=2 -p n=1,2 -pn=3 -prof gc -bm ss -e slow -jvmArgsAppend '-Da=1 -Db=2' -t1 größe")
                .unwrap();
        assert_eq!(sorted.selection(), ["Oven", r"gr\x{f6}\x{df}e", "-e", "slow"]);
        assert_eq!((sorted.warmup.iterations, sorted.value_of("t")), (Some(2), Some("1")));
        assert_eq!(sorted.profilers, ["gc"]);
        assert_eq!(sorted.params["n"], ["1", "2", "3"]);
        assert_eq!(sorted.modes, [Mode::Ss]);
        assert_eq!(sorted.flags[2], ["-Da=1", "-Db=2"]);
    }

    #[test]
    fn the_command_line_overrides_the_build_option_by_option() {
        let settings = shlex::split("Oven -e slow -wi 2 -w 1s -p n=1 -p m=2 -t 4 -tu ns").unwrap();
        let over = |line| parse(line).unwrap().over_build(&settings, &["-Xmx1g".to_owned()]).unwrap();
        let expected = "Kiln -wi 7 -w 1s -p n=3 -p m=2 -t 1 -tu ns -jvmArgsPrepend -Xmx1g -jvmArgs -Xmx2g";
        assert_eq!(over("Kiln -wi 7 -p n=3 -t 1 -jvmArgs -Xmx2g"), parse(expected).unwrap());
        assert_eq!(over("-e cold").selection(), ["Oven", "-e", "cold", "-e", "slow"]);
    }

    #[test]
    fn a_mode_may_be_shortened_while_it_stays_unambiguous() {
        assert_eq!(parse("-bm avg,t,Throughput").unwrap().modes, [Mode::Avgt, Mode::Thrpt, Mode::Thrpt]);
        assert_eq!(parse("-bm all").unwrap().modes, Mode::ALL);
        assert!(parse("-bm s").is_err() && parse("-bm a").is_err());
    }

    #[test]
    fn refuses_what_would_break_the_schedule_in_any_spelling() {
        for (line, reason) in [
            ("-f 3", "--max-forks"),
            ("--f=3", "--max-forks"),
            ("-f3", "--max-forks"),
            ("--threshold 5", "go before `--`"),
            ("-rff x", "--out"),
            ("-i", "needs a value"),
            ("-r soon", "cannot be"),
        ] {
            assert!(parse(line).unwrap_err().to_string().contains(reason), "{line}");
        }
    }
}
