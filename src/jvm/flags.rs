//! JVM flags as users write them, and the environment variables that add some to every JVM.

use super::Side;
use crate::error::{Error, Result};
use serde::Serialize;

/// The JVM reads this one after its command line, so it would override a side's own flags. It is
/// therefore taken out of the environment, and its flags are put before the side's.
pub(crate) const OVERRIDING_VARIABLE: &str = "_JAVA_OPTIONS";

const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", OVERRIDING_VARIABLE];

/// The value of each variable that is set.
#[derive(Debug, Default, Serialize)]
pub(crate) struct JavaOptions(Vec<(&'static str, String)>);

impl JavaOptions {
    pub fn of_this_process() -> Self {
        let values = VARIABLES
            .into_iter()
            .filter_map(|name| Some((name, std::env::var(name).ok()?.trim().to_owned())));
        Self(values.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn overriding_flags(&self) -> Result<Vec<String>> {
        self.0
            .iter()
            .find(|(name, _)| *name == OVERRIDING_VARIABLE)
            .map_or(Ok(Vec::new()), |(_, value)| split_flags(value))
    }

    /// Refuses a side's flag that the environment gives to the other sides too, since the sides
    /// would then be the same in just the thing that is being compared.
    pub fn check(&self, sides: &[Side]) -> Result<()> {
        for (name, value) in &self.0 {
            for flag in split_flags(value)? {
                let asks_for_it = sides.iter().find(|side| side.jvm_flags.contains(&flag));
                let inherits_it = sides
                    .iter()
                    .find(|side| side.jvm_flags.iter().all(|other| setting(other) != setting(&flag)));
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

/// Splits JVM flags at the spaces outside quotes. Unlike in a shell, a backslash is an ordinary character
/// unless a quote or a space follows it, since `C:\data` and `\d+` are common in flags.
pub(crate) fn split_flags(text: &str) -> Result<Vec<String>> {
    let (mut flags, mut flag, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, quote) {
            ('\\', None) => flag.push(chars.next_if(|next| matches!(next, '"' | '\'' | ' ')).unwrap_or(c)),
            ('\\', Some('"')) => flag.push(chars.next_if_eq(&'"').unwrap_or(c)),
            ('"' | '\'', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            (_, None) if c.is_whitespace() => flags.push(std::mem::take(&mut flag)),
            _ => flag.push(c),
        }
    }
    if quote.is_some() {
        return Err(Error::usage(format!("{text:?} has an unclosed quote")));
    }
    Ok(flags.into_iter().chain([flag]).filter(|flag| !flag.is_empty()).collect())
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
        let sides = flags.map(|flags| Side {
            jvm_flags: flags.iter().map(|&flag| flag.into()).collect(),
            ..Side::default()
        });
        JavaOptions(vec![(OVERRIDING_VARIABLE, environment.to_owned())]).check(&sides).is_ok()
    }

    #[test]
    fn a_flag_that_both_sides_would_have_is_refused() {
        assert!(!accepts("-Xss1m -XX:+UseZGC", [&[], &["-XX:+UseZGC"]]));
        assert!(accepts("-XX:+UseZGC", [&["-XX:-UseZGC"], &["-XX:+UseZGC"]]));
        assert!(accepts("-Xmx1g", [&["-Xmx2g"], &["-Xmx1g"]]));
        assert!(accepts("-Dsize=1", [&[], &["-Dsize=2"]]));
    }

    #[test]
    fn flags_keep_their_backslashes_and_their_escaped_quotes() {
        let flags = split_flags(r#"-Dx=C:\data  "-Dy=a b\\c" '-Dq="z"' -Dr=\"s\" -Dt=#1"#).unwrap();
        assert_eq!(flags, [r"-Dx=C:\data", r"-Dy=a b\\c", r#"-Dq="z""#, r#"-Dr="s""#, "-Dt=#1"]);
    }
}
