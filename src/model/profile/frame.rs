//! The names of stack frames.
//!
//! Each profiler spells a Java method in its own way, and some add details that differ from one JVM
//! to the next. [`plain`] brings them all to `com.acme.Skus.canonical`, which the rest of this module
//! expects.

use std::borrow::Cow;

/// The packages of the JDK and of the JVM's languages.
const RUNTIMES: [&str; 11] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "kotlin.",
    "kotlinx.",
    "scala.",
    "groovy.",
    "org.codehaus.groovy.",
    "clojure.",
];

const LAMBDA_CLASS: &str = "$$Lambda";

/// A frame's name without annotations, signature, line number or the serial number of a lambda.
pub(crate) fn plain(name: &str) -> Cow<'_, str> {
    // async-profiler marks frames as in `_[j]` or `_[i]`.
    let name = name.rsplit_once("_[").filter(|(_, mark)| mark.len() == 2).map_or(name, |(name, _)| name);
    let end = name.find(['(', ':']).unwrap_or(name.len());
    if name.contains("::") || !is_java_method(&name[..end]) {
        return Cow::Borrowed(name);
    }
    let name = &name[..end];
    match name.split_once(LAMBDA_CLASS).zip(name.rsplit_once('.')) {
        Some(((owner, _), (_, method))) => {
            format!("{}{LAMBDA_CLASS}.{method}", owner.replace('/', ".")).into()
        }
        None if name.contains('/') => name.replace('/', ".").into(),
        None => Cow::Borrowed(name),
    }
}

/// Whether this is a Java method, and not native code, a library's path or a type that was allocated.
pub(crate) fn is_java_method(name: &str) -> bool {
    // C compilers make names such as `copy.isra.0`, which have no class in them.
    let has_class = name.contains(|c: char| c.is_uppercase() || c == '$');
    let is_in_library = name.starts_with("lib") && name.contains(".so");
    has_class
        && !is_in_library
        && name.contains('.')
        && !name.starts_with(['/', '['])
        && !name.contains([' ', ':'])
}

/// Whether this is JMH's own code, or code that JMH or the JVM generated.
pub(crate) fn is_generated_or_jmh(name: &str) -> bool {
    let is_jmh = name.strip_prefix("org.openjdk.jmh.").is_some_and(|rest| !rest.starts_with("samples."));
    is_jmh || name.contains("_jmhTest.") || name.contains(LAMBDA_CLASS)
}

/// Whether this is code that every benchmark runs on, and so is hardly the user's to change.
pub(crate) fn is_platform(name: &str) -> bool {
    !is_java_method(name)
        || is_generated_or_jmh(name)
        || RUNTIMES.iter().any(|package| name.starts_with(package))
}

/// Whether this is the loop that JMH generates to call a benchmark and time it.
pub(crate) fn is_timed_loop(name: &str) -> bool {
    name.ends_with("_jmhStub")
}

/// The event in the name of a file that `-prof async` wrote, such as `collapsed-alloc.csv`.
pub(crate) fn event_of_file(path: &str) -> Option<&str> {
    let (stem, _extension) = path.rsplit(['/', '\\']).next()?.rsplit_once('.')?;
    stem.strip_prefix("collapsed-").or_else(|| stem.strip_prefix("summary-"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_profilers_spelling_of_a_method_becomes_the_same() {
        for name in ["a.B.c", "a/B.c", "a/B.c_[j]", "a.B.c:12", "a.B.c(int, String) line: 7", "a/B.c(I)V_[i]"]
        {
            assert_eq!(plain(name), "a.B.c", "{name}");
        }
        for name in ["a.B$$Lambda$14/0x0000000800c03000.run", "a/B$$Lambda.0x00007f1c.run"] {
            assert_eq!(plain(name), "a.B$$Lambda.run", "{name}");
        }
    }

    #[test]
    fn native_frames_stay_as_they_are() {
        for name in ["os::malloc(unsigned long)", "/usr/lib/libGL.so.1", "copy.isra.0", "itable stub"] {
            assert_eq!(plain(name), name);
            assert!(is_platform(name), "{name}");
        }
    }
}
