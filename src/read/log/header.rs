//! The `# Key: value` lines that open a block.

use super::marker::Field;
use crate::model::{Mode, Params, tidy};
use foldhash::HashSet;

/// `# Fork: 2 of 5`
#[derive(Clone, Copy, Debug)]
pub(super) struct Fork {
    pub number: u32,
    pub of: u32,
    pub warmup: bool,
}

/// Header lines come in any order: old versions print the fork or the VM before the name, or after
/// it, and repeat them all for each fork.
#[derive(Default)]
pub(super) struct Header {
    /// A bit for each [`Field`] seen.
    pub seen: u16,
    /// Whether it ran with `-f 0`.
    pub unforked: bool,
    pub benchmark: Option<String>,
    pub params: Params,
    pub mode: Option<Mode>,
    pub threads: Option<u32>,
    /// How many measurement iterations each fork should have.
    pub iterations: Option<u64>,
    pub fork: Option<Fork>,
}

impl Header {
    pub fn is_empty(&self) -> bool {
        self.seen == 0
    }

    pub fn has(&self, field: Field) -> bool {
        self.seen & (1 << field as u16) != 0
    }

    /// Whether `field` belongs to a further header: this one has it, or it only ever comes first.
    pub fn is_ended_by(&self, field: Field) -> bool {
        field == Field::Jmh
            || self.has(field)
            || (self.fork.is_some() && matches!(field, Field::Fork | Field::WarmupFork))
    }

    pub fn set(&mut self, field: Field, value: &str) {
        self.seen |= 1 << field as u16;
        match field {
            Field::Jmh | Field::Vm | Field::Java | Field::Options | Field::Blackhole | Field::Warmup => {}
            Field::Measurement => self.iterations = first_word(value).parse().ok(),
            Field::Threads => self.threads = first_word(value).parse().ok(),
            Field::Mode => {
                self.mode = match first_word(value).trim_end_matches(',') {
                    "Throughput" => Some(Mode::Thrpt),
                    "Average" => Some(Mode::Avgt),
                    "Sampling" => Some(Mode::Sample),
                    "Single" | "Single-shot" => Some(Mode::Ss),
                    _ => None,
                }
            }
            Field::Benchmark => self.benchmark = Some(tidy(value)),
            Field::Parameters => self.params = params(value),
            Field::Fork | Field::WarmupFork => {
                self.unforked = value.starts_with("N/A");
                let mut numbers = value.split_ascii_whitespace().filter_map(|word| word.parse().ok());
                let (number, of) = (numbers.next().unwrap_or(1), numbers.next().unwrap_or(1));
                self.fork = Some(Fork { number, of, warmup: field == Field::WarmupFork });
            }
        }
    }
}

fn first_word(text: &str) -> &str {
    text.split_ascii_whitespace().next().unwrap_or(text)
}

/// Reads `(a = 1, b = 2)`.
///
/// Values are not escaped, so `(label = x, size = 9, size = 8)` can be told apart only because no
/// name occurs twice. Reading from the right gives the first `size = 9` to the value of `label`.
fn params(value: &str) -> Params {
    let value = value.strip_prefix('(').unwrap_or(value);
    let text = value.strip_suffix(')').unwrap_or(value);
    let Some((first_name, _)) = assignment(text) else { return Params::default() };
    let mut pairs = Vec::new();
    let mut names = HashSet::default();
    let mut end = text.len();
    for comma in memchr::memrchr_iter(b',', text.as_bytes()) {
        if let Some((name, value)) = text[comma..end].strip_prefix(", ").and_then(assignment)
            && name != first_name
            && names.insert(name)
        {
            pairs.push((name, value));
            end = comma;
        }
    }
    pairs.extend(assignment(&text[..end]));
    pairs.into_iter().collect()
}

/// Splits `name = value`, where the value may be empty.
fn assignment(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$')).filter(|&end| end > 0)?;
    let value = text[end..].strip_prefix(" =")?;
    Some((&text[..end], value.strip_prefix(' ').unwrap_or(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameter_values_may_hold_the_separators() {
        for label in ["x, size = 9", "a,b", "", "f(x)", "one, two"] {
            let want: Params = [("label", label), ("size", "8")].into_iter().collect();
            assert_eq!(params(&format!("(label = {label}, size = 8)")), want);
        }
    }
}
