//! Why a checkout gave nothing to measure, in the few lines of its log that say so.

use crate::error::Error;
use crate::group::OrderedSet;
use regex::{Regex, regex};

/// How many lines of a failed build's log are shown.
const LINES_SHOWN: usize = 30;

/// How many lines explain one that begins an error of Gradle's or of a compiler's.
const LINES_AFTER_AN_ERROR: usize = 4;

pub(crate) enum Unbuilt {
    /// These sources do not build. Those of another commit may.
    Failed(BuildFailure),
    /// They have no benchmarks.
    NoBenchmarks(String),
    /// It was interrupted, or the time limit came.
    Stopped,
    /// Something is wrong that no other commit would mend.
    Error(Error),
}

impl From<Error> for Unbuilt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for Unbuilt {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.into())
    }
}

impl Unbuilt {
    pub(super) fn because(problem: impl Into<String>) -> Self {
        Self::Failed(BuildFailure { problem: problem.into(), errors: Vec::new(), cause: None })
    }

    /// The error where nothing can be done without this build. `name` says what was built.
    pub fn into_error(self, name: &str) -> Error {
        match self {
            Self::Failed(BuildFailure { problem, errors, cause }) => {
                let cause = cause.map(|cause| format!(". {}", cause.explanation())).unwrap_or_default();
                let lines: String =
                    errors.iter().take(LINES_SHOWN).map(|line| format!("\n  {line}")).collect();
                let said = if lines.is_empty() { String::new() } else { format!(". It said:{lines}") };
                Error::usage(format!("{name} could not be built: {problem}{cause}{said}"))
            }
            Self::NoBenchmarks(problem) => {
                Error::usage(format!("{name} has no benchmarks to run: {problem}"))
            }
            Self::Stopped => Error::usage(format!("stopped while building {name}; nothing was measured")),
            Self::Error(error) => error,
        }
    }
}

pub(crate) struct BuildFailure {
    /// What went wrong, in one line.
    pub problem: String,
    /// The lines of its log that are errors or, failing those, the last.
    pub(super) errors: Vec<String>,
    pub(super) cause: Option<Cause>,
}

impl BuildFailure {
    pub(super) fn with_log(problem: String, log: &str) -> Self {
        Self { problem, errors: errors_in(log), cause: Cause::of(log) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cause {
    /// With the release that it needs, where the log names it.
    JdkTooOld(Option<u32>),
    JdkTooNew,
    MavenTooOld,
    Network,
    MissingDependency,
}

/// A class file's major version is this much more than its release of Java.
pub(super) const MAJOR_VERSION_OFFSET: u32 = 44;

impl Cause {
    fn of(log: &str) -> Option<Self> {
        let number = |pattern: &str| {
            let found = Regex::new(pattern).expect("a valid pattern").captures(log)?;
            found.iter().skip(1).flatten().next()?.as_str().parse::<u32>().ok()
        };
        let has = |texts: &[&str]| texts.iter().any(|text| log.contains(text));
        let release = number(
            r"release version (\d+) not supported|invalid (?:target|source) release: (\d+)|languageVersion=(\d+)|requires (?:at least )?JVM (?:runtime version )?(\d+)",
        );
        let major = number(
            r"class file has wrong version (\d+)|more recent version of the Java Runtime \(class file version (\d+)",
        );
        let needed = release.or(major.map(|major| major.saturating_sub(MAJOR_VERSION_OFFSET)));
        Some(match needed {
            Some(..8) => Self::JdkTooNew,
            Some(_) => Self::JdkTooOld(needed),
            None if has(&["is no longer supported. Use", "Unsupported class file major version"]) => {
                Self::JdkTooNew
            }
            None if has(&["invalid flag: --release", "Unrecognized option: --add-"]) => Self::JdkTooOld(None),
            None if has(&["requires Maven version"]) => Self::MavenTooOld,
            None if has(&[
                "UnknownHostException",
                "Unknown host",
                "Connection refused",
                "Connect timed out",
            ]) =>
            {
                Self::Network
            }
            None if has(&[
                "Could not find artifact",
                "Could not resolve",
                "could not be resolved",
                "ResolveException",
            ]) =>
            {
                Self::MissingDependency
            }
            None => return None,
        })
    }

    pub fn is_the_jdk(&self) -> bool {
        matches!(self, Self::JdkTooOld(_) | Self::JdkTooNew)
    }

    fn explanation(&self) -> String {
        let choose = "name one with JAVA_HOME or --java";
        match self {
            Self::JdkTooOld(Some(release)) => format!("The project needs JDK {release}; {choose}"),
            Self::JdkTooOld(None) => format!("The project needs a newer JDK; {choose}"),
            Self::JdkTooNew => format!("The project needs an older JDK; {choose}"),
            Self::MavenTooOld => "The project needs a newer Maven on the PATH".to_owned(),
            Self::Network => "A repository of dependencies cannot be reached".to_owned(),
            Self::MissingDependency => {
                "A dependency is in none of its repositories, and may have to be installed by hand".to_owned()
            }
        }
    }
}

/// Whether a line only tells of a download, or is the advice that a tool prints after every error.
pub(super) fn is_routine(line: &str) -> bool {
    let routine = regex!(
        r"^(?:\[\w+\])?\s*(?:$|Download(?:ing|ed)? |Progress \(|at [\w.$]+\(|-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about the errors|After correcting the problems|mvn <\w+> -rf|\* Try:|> Run with |> Get more help|Picked up )"
    );
    routine.is_match(line)
}

fn errors_in(log: &str) -> Vec<String> {
    let lines: Vec<&str> = log.lines().filter(|line| !is_routine(line)).collect();
    let begins_an_error = |line: &str| line.contains(": error: ") || line.starts_with("* What went wrong");
    let is_marked =
        |line: &str| ["[ERROR]", "[FATAL]", "[error]", "e: "].iter().any(|mark| line.starts_with(mark));
    let errors: OrderedSet<&str> = (0..lines.len())
        .filter(|&index| {
            is_marked(lines[index])
                || lines[index.saturating_sub(LINES_AFTER_AN_ERROR)..=index]
                    .iter()
                    .any(|line| begins_an_error(line))
        })
        .map(|index| lines[index])
        .collect();
    let shown = if errors.is_empty() {
        lines[lines.len().saturating_sub(LINES_SHOWN)..].to_vec()
    } else {
        Vec::from_iter(errors)
    };
    shown.into_iter().map(|line| line.replace('\t', "    ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_named_where_the_log_tells_it() {
        for (log, cause) in [
            (
                "Fatal error compiling: error: release version 25 not supported",
                Some(Cause::JdkTooOld(Some(25))),
            ),
            ("class file has wrong version 65.0, should be 61.0", Some(Cause::JdkTooOld(Some(21)))),
            ("error: release version 7 not supported", Some(Cause::JdkTooNew)),
            ("error: Source option 6 is no longer supported. Use 7 or later.", Some(Cause::JdkTooNew)),
            ("Could not find artifact a:b:jar:1.0 in central", Some(Cause::MissingDependency)),
            ("A.java:[1,2] cannot find symbol", None),
        ] {
            assert_eq!(Cause::of(log), cause, "{log}");
        }
    }

    #[test]
    fn errors_are_shown_once_and_downloads_and_advice_are_not() {
        let log = "[INFO] Downloading from central: a\n[ERROR] A.java:[1,2] no such symbol\n[INFO] BUILD FAILURE\n\
                   [ERROR] A.java:[1,2] no such symbol\n[ERROR] \n[ERROR] Re-run Maven using the -X switch\n";
        assert_eq!(errors_in(log), ["[ERROR] A.java:[1,2] no such symbol"]);
    }
}
