//! Says whether two measurements are the same, so that the forks of one may join those of the other.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Something that decides what a fork measures, or how it is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Aspect {
    Commits,
    Sides,
    Classes,
    Builds,
    Jdks,
    Environment,
    JmhArguments,
    Options,
    Cases,
}

/// A digest of each aspect. Only digests are kept, since the environment can hold passwords.
///
/// Each is taken of JSON from which whatever is unset has been left out. So an option that a later release
/// adds changes no fingerprint, and renames no folder, until someone uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(BTreeMap<Aspect, String>);

#[cfg(feature = "cli")]
impl Fingerprint {
    pub fn of(aspects: impl IntoIterator<Item = (Aspect, serde_json::Value)>) -> Self {
        let set = aspects.into_iter().filter_map(|(aspect, value)| Some((aspect, without_unset(value)?)));
        Self(set.map(|(aspect, value)| (aspect, crate::digest::digest([value.to_string()]))).collect())
    }

    /// What `other` has that this does not, in words that follow "a run with".
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let aspects = self.0.keys().chain(other.0.keys());
        Some(match aspects.filter(|aspect| self.0.get(aspect) != other.0.get(aspect)).min()? {
            Aspect::Commits => "other commits, or other uncommitted files",
            Aspect::Sides => "other variants",
            Aspect::Classes => "other code in its jars, or on their Class-Path",
            Aspect::Builds => "other files in its checkouts, or other settings in their builds",
            Aspect::Jdks => "another Java, or another build of the JDK or of an agent",
            Aspect::Environment => "another value of JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS or _JAVA_OPTIONS",
            Aspect::JmhArguments => "other JMH arguments",
            Aspect::Options => "other options",
            Aspect::Cases => "other benchmarks",
        })
    }
}

/// `value` without its fields that are null or empty, or `None` if nothing is left of it.
#[cfg(feature = "cli")]
fn without_unset(value: serde_json::Value) -> Option<serde_json::Value> {
    use serde_json::{Map, Value};
    match value {
        Value::Null => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Array(items) => {
            Some(items.into_iter().map(|item| without_unset(item).unwrap_or_default()).collect())
        }
        Value::Object(fields) => {
            let set = fields.into_iter().filter_map(|(name, value)| Some((name, without_unset(value)?)));
            Some(set.collect::<Map<_, _>>()).filter(|set| !set.is_empty()).map(Value::Object)
        }
        plain => Some(plain),
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_new_option_changes_nothing_until_it_is_set() {
        let of = |options| Fingerprint::of([(Aspect::Options, options), (Aspect::Environment, json!([]))]);
        let today = Fingerprint::of([(Aspect::Options, json!({"rule": [{"budget": "5%"}]}))]);
        assert_eq!(today, of(json!({"rule": [{"budget": "5%", "new": null}], "other": []})));
        assert_eq!(
            today.difference(&of(json!({"rule": [{"budget": "5%", "new": 0}]}))),
            Some("other options")
        );
    }
}
