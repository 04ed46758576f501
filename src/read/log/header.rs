//! The `# Key: value` lines that open a block.

use super::Field;
use crate::model::{Environment, Mode, Params, tidy};
use std::sync::Arc;

/// Past this many, what looks like further parameters stays in the first one's value.
const MAX_PARAMS: usize = 1000;

/// `# Fork: 2 of 5`
#[derive(Clone, Copy, Debug)]
pub(super) struct Fork {
    pub number: u32,
    pub of: u32,
    pub warmup: bool,
}

/// How many of the [`Field`]s describe the environment.
const SURROUNDINGS: usize = Field::Measurement as usize + 1;

/// The lines that describe the environment. They nearly always repeat the last block's, and are
/// parsed only when they do not.
#[derive(Default)]
pub(super) struct Surroundings {
    values: [String; SURROUNDINGS],
    /// Made from `values`, and the fields that were seen.
    last: Option<(u16, Arc<Environment>)>,
}

impl Surroundings {
    pub fn set(&mut self, field: Field, value: &str) {
        if let Some(known) = self.values.get_mut(field as usize).filter(|known| *known != value) {
            value.clone_into(known);
            self.last = None;
        }
    }

    pub fn environment(&mut self, header: &Header) -> Arc<Environment> {
        let seen = header.seen & ((1 << SURROUNDINGS) - 1);
        let is_same =
            |(own, last): &&(u16, Arc<Environment>)| *own == seen && last.unforked == header.unforked;
        if let Some((_, last)) = self.last.as_ref().filter(is_same) {
            return last.clone();
        }
        let value = |field: Field| header.has(field).then(|| self.values[field as usize].as_str());
        let before = |text: &str, end: &str| text.split(end).next().unwrap_or(text).trim_end().to_owned();
        let environment = Environment {
            jmh: value(Field::Jmh).map(|text| before(text, " ")),
            jdk: value(Field::Vm).map(|text| before(text.trim_start_matches("JDK "), ", ")),
            vm: value(Field::Vm)
                .and_then(|text| Some(text.split_once(", ")?.1.trim_start_matches("VM ").to_owned())),
            java: value(Field::Java).map(str::to_owned),
            vm_options: value(Field::Options).map(|text| if text == "<none>" { "" } else { text }.to_owned()),
            blackhole: value(Field::Blackhole).map(|text| before(text, "(")),
            warmup: value(Field::Warmup).map(settings),
            measurement: value(Field::Measurement).map(settings),
            unforked: header.unforked,
        };
        self.last.insert((seen, Arc::new(environment))).1.clone()
    }
}

/// Header lines come in any order: old versions print the fork or the VM before the name, or after
/// it, and repeat them all for each fork.
#[derive(Default)]
pub(super) struct Header {
    /// A bit for each [`Field`] seen.
    seen: u16,
    unforked: bool,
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

    fn has(&self, field: Field) -> bool {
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
        let first_word = || value.split_ascii_whitespace().next().unwrap_or(value);
        match field {
            Field::Jmh | Field::Vm | Field::Java | Field::Options | Field::Blackhole | Field::Warmup => {}
            Field::Measurement => self.iterations = first_word().parse().ok(),
            Field::Threads => self.threads = first_word().parse().ok(),
            Field::Mode => {
                self.mode = match first_word().trim_end_matches(',') {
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

/// From `5 iterations, 1 s each, 5000 calls per batch`, or `<none>`.
fn settings(value: &str) -> String {
    let mut parts = value.split(',').map(str::trim_ascii);
    let number = |part: Option<&str>| part?.split(' ').next()?.parse().ok();
    let count = number(parts.next()).unwrap_or(0);
    let time = parts.next().unwrap_or_default().trim_end_matches(" each");
    Environment::iterations(count, time, number(parts.next()).unwrap_or(1))
}

/// Reads `(a = 1, b = 2)`. Values are not escaped, so `(label = x, size = 9, size = 8)` is told
/// apart only because no name occurs twice.
fn params(value: &str) -> Params {
    let value = value.strip_prefix('(').unwrap_or(value);
    let text = value.strip_suffix(')').unwrap_or(value);
    let name_at = |start: usize| {
        let rest = &text[start..];
        let end = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$'))?;
        (end > 0 && rest[end..].starts_with(" =")).then_some(&rest[..end])
    };
    let Some(first) = name_at(0) else { return Params::default() };
    let (mut pairs, mut end) = (Vec::<(&str, &str)>::new(), text.len());
    for at in memchr::memrchr_iter(b',', text.as_bytes()).filter(|&at| text[at..].starts_with(", ")) {
        let is_new = |name: &&str| *name != first && pairs.iter().all(|(known, _)| known != name);
        if let Some(name) = name_at(at + 2).filter(|_| pairs.len() < MAX_PARAMS).filter(is_new) {
            pairs.push((name, &text[at + 2 + name.len() + 2..end]));
            end = at;
        }
    }
    pairs.push((first, &text[first.len() + 2..end]));
    pairs.into_iter().rev().map(|(name, value)| (name, value.strip_prefix(' ').unwrap_or(value))).collect()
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
