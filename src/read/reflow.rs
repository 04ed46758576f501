//! Puts the line breaks back into output that lost them in a paste.

use super::line::{find, has};
use regex::Regex;
use std::sync::LazyLock;

/// Shorter lines are not even looked at: a table of one row takes this much.
const SHORTEST: usize = 64;

const HEADER: &str = r"Benchmark +(?:\(\S+\) +)*Mode +[A-Za-z ]*?Units";

fn pattern(parts: &[&str]) -> Regex {
    Regex::new(&parts.join("|")).expect("a valid pattern")
}

/// How lines begin.
static STARTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"# (?:Warmup Iteration|JMH |VM |Blackhole|Warmup|Measurement|Timeout|Threads|Benchmark|Parameters|Run |Fork|Pr)",
        r"Iteration +[0-9]+:",
        r"[^ ]+: +(?:[0-9]+[.,][0-9]+|[^ ]+ +1?0[^ ]*) +(?:[A-Za-z#]+/[a-z]+|counts|ms|#) ",
        r#"(?:Secondary result|Result) ?(?:"[^"]*")?:"#,
        r"\(min, avg|Statistics:|CI \(|N = |mean = |Histogram,|Percentiles,",
        r"<failure>|<forked VM|REMEMBER:|PrintAssembly|Column [0-9]+:|WARNING:|Hottest code",
        r"\.{4}\[[^\]]*\]\.*|\.{20,}",
        r"(?: +[0-9]+[.,][0-9][0-9]%)+ +(?:complete|[^!-~]*0x)?",
        r" 0x[0-9a-f]{8,}: ",
        HEADER,
    ])
});

/// How lines end, where the next has no beginning to know it by.
static ENDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r#"esult "[^"]*":"#,
        r"\]\.{4,}",
        r" (?:thrpt|avgt|sample|ss)(?: +[^ A-Za-z][^ ]*| +NaN){1,4}? +(?:[A-Za-z#%][^ ]*|---)",
        HEADER,
    ])
});

/// Whether `line` holds several lines of a log, or a table's header and more.
pub(super) fn is_needed(line: &str) -> bool {
    if line.len() < SHORTEST {
        return false;
    }
    let holds_log = has(line, "# Benchmark mode: ") && has(line, "# Benchmark: ");
    holds_log
        || find(line, "Units ").is_some_and(|units| line[..units].ends_with(' ') && has_rows(&line[units..]))
}

fn has_rows(text: &str) -> bool {
    [" thrpt ", " avgt ", " sample ", " ss "].iter().any(|mode| text.contains(mode))
}

/// The lines that `line` once was.
pub(super) fn lines(line: &str) -> Vec<&str> {
    let mut breaks = vec![0, line.len()];
    let mut last_end = 0;
    for found in STARTS.find_iter(line) {
        // The progress, and a warm-up iteration's number, belong to the line they are in.
        let continues = found.as_str().ends_with("complete")
            || (found.start() == last_end + 1 && line[..last_end].ends_with("Warmup Iteration"));
        if !continues {
            breaks.push(found.start());
        }
        last_end = found.end();
    }
    breaks.extend(ENDS.find_iter(line).map(|found| found.end()));
    breaks.sort_unstable();
    breaks.dedup();
    breaks.windows(2).map(|pair| line[pair[0]..pair[1]].trim()).collect()
}
