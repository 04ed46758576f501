//! The environment variables that add options to every JVM, and what they could do to a comparison.

use super::arguments::split_flags;
use super::jar::sha256;
use crate::error::{Error, Result};
use crate::folder::Variant;

/// The JVM reads this one after its command line, so it would override a variant's own flags. It is
/// therefore taken out of the environment, and its flags are put before the variant's.
pub(super) const OVERRIDING: &str = "_JAVA_OPTIONS";

const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", OVERRIDING];

/// The value of each variable that is set.
#[derive(Debug, Default)]
pub(super) struct JavaOptions(Vec<(&'static str, String)>);

impl JavaOptions {
    pub fn of_this_process() -> Self {
        let values = VARIABLES
            .into_iter()
            .filter_map(|name| Some((name, std::env::var(name).ok()?.trim().to_owned())));
        Self(values.filter(|(_, value)| !value.is_empty()).collect())
    }

    /// `None` where no variable is set.
    pub fn checksum(&self) -> Option<String> {
        let text: String = self.0.iter().flat_map(|(name, value)| [name, "=", value, "\n"]).collect();
        (!text.is_empty()).then(|| sha256([text]))
    }

    pub fn overriding_flags(&self) -> Result<Vec<String>> {
        self.0
            .iter()
            .find(|(name, _)| *name == OVERRIDING)
            .map_or(Ok(Vec::new()), |(_, value)| split_flags(value))
    }

    /// Refuses a variant's flag that the environment gives to the other variants too, since the sides
    /// would then be the same in just the thing that is being compared.
    pub fn check(&self, variants: &[Variant]) -> Result<()> {
        for (name, value) in &self.0 {
            for flag in split_flags(value)? {
                let asks_for_it = variants.iter().find(|variant| variant.jvm_args.contains(&flag));
                let inherits_it = variants
                    .iter()
                    .find(|variant| variant.jvm_args.iter().all(|other| setting(other) != setting(&flag)));
                if let Some((asker, heir)) = asks_for_it.zip(inherits_it) {
                    return Err(Error::usage(format!(
                        "{name} gives {flag} to every JVM, so {} would have it just as {} does; take it out of that variable",
                        heir.label, asker.label
                    )));
                }
            }
        }
        Ok(())
    }
}

/// What a JVM flag sets, without the value: `UseZGC`, `-Dname` or `-Xmx`.
fn setting(flag: &str) -> &str {
    let name = flag.split('=').next().unwrap_or(flag);
    match name.strip_prefix("-XX:") {
        Some(option) => option.trim_start_matches(['+', '-']),
        None if name.starts_with("-X") => {
            name.split(|c: char| c.is_ascii_digit() || c == ':').next().unwrap_or(name)
        }
        None => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(environment: &str, flags: [&[&str]; 2]) -> bool {
        let variants = flags.map(|flags| Variant {
            jvm_args: flags.iter().map(|&flag| flag.into()).collect(),
            ..Variant::default()
        });
        JavaOptions(vec![(OVERRIDING, environment.to_owned())]).check(&variants).is_ok()
    }

    #[test]
    fn a_flag_that_both_sides_would_have_is_refused() {
        assert!(!accepts("-Xss1m -XX:+UseZGC", [&[], &["-XX:+UseZGC"]]));
        assert!(accepts("-XX:+UseZGC", [&["-XX:-UseZGC"], &["-XX:+UseZGC"]]));
        assert!(accepts("-Xmx1g", [&["-Xmx2g"], &["-Xmx1g"]]));
        assert!(accepts("-Dsize=1", [&[], &["-Dsize=2"]]));
    }
}
