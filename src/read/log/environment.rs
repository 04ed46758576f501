//! The header lines that describe the JVM and the iteration settings.
//!
//! A long log repeats the same few lines for thousands of benchmarks. They are therefore kept as
//! text, parsed only when one of them changes, and shared by all the blocks that have them.

use super::header::Header;
use super::marker::Field;
use crate::model::Environment;
use std::sync::Arc;

/// How many of the [`Field`]s describe the environment. They come first in that enum.
const ENVIRONMENT_FIELDS: usize = Field::Measurement as usize + 1;

#[derive(Default)]
pub(super) struct EnvironmentLines {
    /// The latest value of each field.
    values: [String; ENVIRONMENT_FIELDS],
    /// The environment that was made from `values`, with the bits of the fields that its header had.
    parsed: Option<(u16, Arc<Environment>)>,
}

impl EnvironmentLines {
    pub fn set(&mut self, field: Field, value: &str) {
        if let Some(known) = self.values.get_mut(field as usize).filter(|known| *known != value) {
            value.clone_into(known);
            self.parsed = None;
        }
    }

    /// The environment of the block that `header` opens.
    pub fn environment(&mut self, header: &Header) -> Arc<Environment> {
        let fields = header.seen & ((1 << ENVIRONMENT_FIELDS) - 1);
        if let Some((parsed_fields, environment)) = &self.parsed
            && *parsed_fields == fields
            && environment.unforked == header.unforked
        {
            return environment.clone();
        }
        let environment = Arc::new(self.parse(header));
        self.parsed = Some((fields, environment.clone()));
        environment
    }

    fn value(&self, header: &Header, field: Field) -> Option<&str> {
        header.has(field).then(|| self.values[field as usize].as_str())
    }

    fn parse(&self, header: &Header) -> Environment {
        // This reads `JDK 17.0.15, OpenJDK 64-Bit Server VM, 17.0.15+6`, or in old versions `JDK 1.8, VM 25.0`.
        let versions = self.value(header, Field::Vm);
        let vm = versions.and_then(|text| text.split_once(", ")).map(|(_, vm)| vm.trim_start_matches("VM "));
        let options = self.value(header, Field::Options).map(|text| if text == "<none>" { "" } else { text });
        Environment {
            jmh: self.value(header, Field::Jmh).map(|text| up_to(text, " ")),
            jdk: versions.map(|text| up_to(text.trim_start_matches("JDK "), ", ")),
            vm: vm.map(str::to_owned),
            java: self.value(header, Field::Java).map(str::to_owned),
            vm_options: options.map(str::to_owned),
            blackhole: self.value(header, Field::Blackhole).map(|text| up_to(text, "(")),
            warmup: self.value(header, Field::Warmup).map(iteration_settings),
            measurement: self.value(header, Field::Measurement).map(iteration_settings),
            unforked: header.unforked,
        }
    }
}

fn up_to(text: &str, end: &str) -> String {
    text.split(end).next().unwrap_or(text).trim_end().to_owned()
}

/// Reads `5 iterations, 1 s each, 5000 calls per batch`, or `<none>`.
fn iteration_settings(value: &str) -> String {
    let mut parts = value.split(',').map(str::trim_ascii);
    let count = parts.next().and_then(leading_number).unwrap_or(0);
    let time = parts.next().unwrap_or_default().trim_end_matches(" each");
    let batch = parts.next().and_then(leading_number).unwrap_or(1);
    Environment::iterations(count, time, batch)
}

fn leading_number(text: &str) -> Option<u64> {
    text.split(' ').next()?.parse().ok()
}
