//! The `# Key: value` lines that open a block.

use super::Field;
use crate::model::{Environment, Mode, Params, tidy};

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
    seen: u16,
    pub environment: Environment,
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

    /// Whether `field` belongs to a further header: this one has it, or it only ever comes first.
    pub fn is_ended_by(&self, field: Field) -> bool {
        field == Field::Jmh
            || self.seen & (1 << field as u16) != 0
            || (self.fork.is_some() && matches!(field, Field::Fork | Field::WarmupFork))
    }

    pub fn set(&mut self, field: Field, value: &str) {
        self.seen |= 1 << field as u16;
        let environment = &mut self.environment;
        let first_word = || value.split(' ').next().unwrap_or(value);
        match field {
            Field::Jmh => environment.jmh = Some(first_word().to_owned()),
            Field::Vm => {
                let (jdk, vm) = value.split_once(", ").map_or((value, None), |(jdk, vm)| (jdk, Some(vm)));
                environment.jdk = Some(jdk.trim_start_matches("JDK ").to_owned());
                environment.vm = vm.map(|vm| vm.trim_start_matches("VM ").to_owned());
            }
            Field::Java => environment.java = Some(value.to_owned()),
            Field::Options => {
                environment.vm_options = Some(if value == "<none>" { "" } else { value }.to_owned())
            }
            Field::Blackhole => {
                let mode = value.split_once('(').map_or(value, |(mode, _)| mode);
                environment.blackhole = Some(mode.trim_end().to_owned());
            }
            Field::Warmup => environment.warmup = Some(settings(value)),
            Field::Measurement => {
                environment.measurement = Some(settings(value));
                self.iterations = first_word().parse().ok();
            }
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
                environment.unforked = value.starts_with("N/A");
                let mut numbers = value.split(' ').filter_map(|word| word.parse().ok());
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
    let (mut pairs, mut end) = (std::collections::BTreeMap::new(), text.len());
    for at in memchr::memrchr_iter(b',', text.as_bytes()).filter(|&at| text[at..].starts_with(", ")) {
        if let Some(name) = name_at(at + 2).filter(|name| *name != first && !pairs.contains_key(name)) {
            pairs.insert(name, &text[at + 2 + name.len() + 2..end]);
            end = at;
        }
    }
    pairs.insert(first, &text[first.len() + 2..end]);
    pairs.into_iter().collect()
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
