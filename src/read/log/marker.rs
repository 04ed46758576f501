//! Markers are the lines that give a console log its structure, such as `# Fork: 1 of 5`.
//!
//! A marker is found anywhere in its line, so nothing needs to be known of the prefixes that build
//! tools and CI systems put before it.

use crate::read::line::find;
use crate::read::number::all_digits;

/// A line of a block's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Field {
    // Those of the environment come first.
    Jmh,
    Vm,
    Java,
    Options,
    Blackhole,
    Warmup,
    Measurement,
    Threads,
    Mode,
    Benchmark,
    Parameters,
    Fork,
    WarmupFork,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::read) enum Marker<'a> {
    Header(Field, &'a str),
    WarmupIteration,
    /// With what follows the colon.
    Iteration(&'a str),
    Result {
        secondary: bool,
        name: Option<&'a str>,
        rest: &'a str,
    },
    /// `<failure>` or `<forked VM failed …>`, without the brackets.
    Failure(&'a str),
    RunComplete,
    /// A line of JMH's that tells nothing of use.
    Progress,
}

impl<'a> Marker<'a> {
    pub fn find(line: &'a str) -> Option<Self> {
        // A run that was killed in mid-line may be followed by the next.
        let mut comments = memchr::memchr_iter(b'#', line.as_bytes())
            // `### Threads: 8` is a heading in Markdown.
            .filter(|&start| !line[..start].ends_with('#'))
            .filter_map(|start| Self::comment(&line[start..]));
        match comments.next() {
            Some(Self::WarmupIteration) => {
                comments.next().or_else(|| Self::failure(line)).or(Some(Self::WarmupIteration))
            }
            Some(marker) => Some(marker),
            None => Self::failure(line).or_else(|| Self::labelled(line)),
        }
    }

    /// The commonest lines that tell nothing, known without decoding them.
    pub fn routine(line: &[u8]) -> Option<Self> {
        let text = line.strip_prefix(b"# ")?;
        let marker = match text.first_chunk()? {
            b"Warmup Itera" => Self::WarmupIteration,
            b"Run progress" | b"Preparing pr" | b"Processing p" | b"Profilers co" => Self::Progress,
            _ => return None,
        };
        memchr::memchr3(b'#', b'<', b'&', text).is_none().then_some(marker)
    }

    /// Whether this is one of the two lines under a result that only restate it.
    pub fn is_statistics(line: &str) -> bool {
        line.starts_with("  (min, avg, max) = ") || line.starts_with("  CI (99.9%): ")
    }

    fn comment(text: &'a str) -> Option<Self> {
        let text = text.strip_prefix("# ")?;
        if text.starts_with("Warmup Iteration") {
            return Some(Self::WarmupIteration);
        } else if text.starts_with("Run complete") {
            return Some(Self::RunComplete);
        } else if let Some(version) =
            text.strip_prefix("JMH ").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Some(Self::Header(Field::Jmh, version));
        }
        let colon = text.bytes().position(|byte| byte == b':');
        let (key, value) = colon.map_or((text, ""), |colon| (&text[..colon], &text[colon + 1..]));
        let field = match key {
            "JMH version" => Field::Jmh,
            "VM version" => Field::Vm,
            "VM invoker" => Field::Java,
            "VM options" => Field::Options,
            "Blackhole mode" => Field::Blackhole,
            "Warmup" => Field::Warmup,
            "Measurement" => Field::Measurement,
            "Threads" => Field::Threads,
            "Benchmark mode" => Field::Mode,
            "Benchmark" | "Running" => Field::Benchmark,
            "Parameters" => Field::Parameters,
            "Fork" => Field::Fork,
            "Warmup Fork" => Field::WarmupFork,
            "Run progress" | "Timeout" | "Preparing profilers" | "Processing profiler results" => {
                return Some(Self::Progress);
            }
            _ => return key.starts_with("Profilers consume").then_some(Self::Progress),
        };
        let value = value.trim_ascii();
        // Markdown headings look the same, but have no value or a title for one.
        let is_heading = value.is_empty() || (field == Field::Benchmark && value.contains(' '));
        (!is_heading).then_some(Self::Header(field, value))
    }

    fn failure(line: &'a str) -> Option<Self> {
        memchr::memchr2_iter(b'<', b'&', line.as_bytes()).find_map(|start| {
            // A console saved as a web page has `&lt;failure&gt;`.
            let text = line[start..]
                .strip_prefix('<')
                .or_else(|| line[start..].strip_prefix("&lt;"))?
                .trim_ascii_end();
            let known = [
                "failure>",
                "failure&gt;",
                "failure:",
                "forked VM failed",
                "failed to invoke the VM",
                "binary link had failed",
            ];
            known
                .iter()
                .any(|start| text.starts_with(start))
                .then(|| Self::Failure(text.split(['>', '&']).next().unwrap_or(text)))
        })
    }

    /// `Iteration 3:`, `Result:`, `Result "name":` and `Secondary result "name":`.
    fn labelled(line: &'a str) -> Option<Self> {
        memchr::memchr3_iter(b'I', b'R', b'S', line.as_bytes()).find_map(|start| {
            let text = &line[start..];
            if let Some(rest) = text.strip_prefix("Iteration ") {
                let (number, rest) = rest.split_once(':')?;
                return all_digits(number.trim_ascii()).then_some(Self::Iteration(rest));
            }
            let secondary = text.strip_prefix("Secondary result");
            let rest = secondary.or_else(|| text.strip_prefix("Result"))?.trim_ascii_start();
            let (name, rest) = match rest.strip_prefix('"') {
                Some(quoted) => find(quoted, "\":").map(|end| (Some(&quoted[..end]), &quoted[end + 2..]))?,
                None => (None, rest.strip_prefix(':').filter(|rest| rest.contains("9%)"))?),
            };
            Some(Self::Result { secondary: secondary.is_some(), name, rest })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_run_may_start_in_mid_line() {
        for start in ["Iteration   1: ", "# Warmup Iteration   2: ", "build_1 | "] {
            let line = format!("{start}# JMH version: 1.23");
            assert_eq!(Marker::find(&line), Some(Marker::Header(Field::Jmh, "1.23")));
        }
    }

    #[test]
    fn prose_and_a_benchmarks_own_output_are_no_markers() {
        for line in
            ["### Benchmark: parsing speed", "# JMH: results", "Result: 42 ms", "Iterations: 5", "<failures>"]
        {
            assert_eq!(Marker::find(line), None, "{line}");
        }
    }
}
