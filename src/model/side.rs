//! The English words by which people name the two sides of a comparison.
//!
//! A label such as `On master:` or `with this PR` says whether its results are those of the base or
//! of a candidate. This module holds the vocabulary, and the few rules that decide between several
//! such words in one label. It knows nothing of where a label stands; `pairing` weighs that.

/// The part that a variant plays in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Base,
    Candidate,
}

/// Which side a word names, and how surely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Leaning {
    Base,
    LikelyBase,
    /// It names a side, but only the other label tells which: `current` is the base beside
    /// `proposed`, and the candidate beside `master`.
    Either,
    LikelyCandidate,
    Candidate,
}

impl Leaning {
    pub fn of_word(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "before" | "old" | "base" | "baseline" | "unpatched" => Self::Base,
            "main" | "master" | "trunk" | "mainline" | "develop" | "upstream" | "orig" | "original"
            | "previous" | "previously" | "prev" | "pre" | "without" | "reference" | "control" | "legacy"
            | "vanilla" | "existing" | "unmodified" | "unoptimized" | "unoptimised" => Self::LikelyBase,
            "current" | "head" | "feature" | "branch" | "with" | "now" => Self::Either,
            "pr" | "patch" | "fix" | "fixed" | "post" | "optimized" | "optimised" | "opt" | "proposed"
            | "improved" | "modified" | "refactored" | "change" | "changes" => Self::LikelyCandidate,
            "after" | "new" | "candidate" | "patched" => Self::Candidate,
            _ => return None,
        })
    }

    /// Which side a label names, given its [`label_words`].
    ///
    /// The first word that names a side decides, with three exceptions. `This PR` is a candidate
    /// whatever follows. Otherwise `before` and `after` outrank other words, as in `main, after the
    /// merge`. And a base with something added, as in `master + patch`, is a candidate.
    pub fn of_words(words: &[&str]) -> Option<Self> {
        let mut named = (0..words.len()).filter_map(|index| Some((index, Self::in_phrase(words, index)?)));
        let Some((index, first)) = named.clone().find(|(_, leaning)| leaning.role().is_some()) else {
            return named.next().map(|(_, leaning)| leaning);
        };
        if is_pull_request(words) {
            return Some(Self::Candidate);
        }
        let mut temporal = words.iter().filter(|word| is_one_of(word, &["before", "after"]));
        if let Some(word) = temporal.next() {
            // "Before and after" introduces both sides, and names neither.
            return temporal.all(|other| other.eq_ignore_ascii_case(word)).then(|| Self::of_word(word))?;
        }
        let addition = words[index..].iter().position(|word| is_one_of(word, &["+", "with", "plus"]));
        let added = addition.and_then(|offset| {
            named.find(|(later, leaning)| *later > index + offset && leaning.role() == Some(Role::Candidate))
        });
        match added {
            Some((_, leaning)) if first.role() == Some(Role::Base) => Some(leaning),
            _ => Some(first),
        }
    }

    pub fn of_label(label: &str) -> Option<Self> {
        Self::of_words(&label_words(label))
    }

    /// What one word says, given the word before it.
    fn in_phrase(words: &[&str], index: usize) -> Option<Self> {
        let (word, previous) = (words[index], index.checked_sub(1).map_or("", |previous| words[previous]));
        if is_one_of(previous, &["this", "my"]) && is_one_of(word, &["branch", "commit", "pull"]) {
            Some(Self::LikelyCandidate)
        } else if previous.eq_ignore_ascii_case("no") && is_one_of(word, &["patch", "fix"]) {
            Some(Self::LikelyBase)
        } else {
            Self::of_word(word)
        }
    }

    pub fn role(self) -> Option<Role> {
        match self {
            Self::Base | Self::LikelyBase => Some(Role::Base),
            Self::Either => None,
            Self::LikelyCandidate | Self::Candidate => Some(Role::Candidate),
        }
    }
}

/// The role that a label gives its results.
pub(crate) fn role(label: &str) -> Option<Role> {
    Leaning::of_label(label)?.role()
}

/// Whether the first side that the words name is a pull request, which is never a base.
pub(crate) fn is_pull_request(words: &[&str]) -> bool {
    let first = words.iter().position(|word| Leaning::of_word(word).and_then(Leaning::role).is_some());
    // In "PR 123, before" it is only what both sides are about.
    let ends_with_side = words.last().is_some_and(|last| is_one_of(last, &["before", "base", "baseline"]));
    first.is_some_and(|first| words[first].eq_ignore_ascii_case("pr")) && !ends_with_side
}

/// Words that name a side on their own, but not as an adjective, as in `main thread` or `fixed size`.
const ADJECTIVES: [&str; 9] =
    ["main", "base", "fixed", "reference", "control", "change", "changes", "pre", "post"];

const MACHINES: [&str; 11] = [
    "machine",
    "server",
    "laptop",
    "desktop",
    "workstation",
    "board",
    "box",
    "host",
    "hardware",
    "cpu",
    "mac",
];

/// The words of a label, without those that only look as if they named a side.
pub(crate) fn label_words(label: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for clause in label.split([',', ';', ':', '(', ')', '/', '@']) {
        let mut words = clause
            .split_inclusive('+')
            .flat_map(|part| part.strip_suffix('+').map_or([part, ""], |rest| [rest, "+"]))
            .flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '+'))
            .filter(|word| !word.is_empty())
            .peekable();
        while let Some(word) = words.next() {
            if !words.peek().is_some_and(|next| only_describes(word, next)) {
                kept.push(word);
            }
        }
    }
    kept
}

/// Whether `word` is an adjective of `next`, as in `main thread` and `old laptop`.
fn only_describes(word: &str, next: &str) -> bool {
    let is_noun = next.chars().all(char::is_alphabetic) && !is_side_or_filler(next) && !is_setting(next);
    (is_noun && is_one_of(word, &ADJECTIVES))
        || (is_one_of(word, &["old", "new"]) && is_one_of(next, &MACHINES))
}

/// Words that may stand around the name of a side without adding to it.
const FILLER: [&str; 36] = [
    "a",
    "an",
    "and",
    "the",
    "this",
    "these",
    "my",
    "our",
    "it",
    "is",
    "are",
    "i",
    "get",
    "here",
    "on",
    "in",
    "at",
    "of",
    "for",
    "from",
    "applied",
    "applying",
    "result",
    "results",
    "numbers",
    "benchmark",
    "benchmarks",
    "jmh",
    "code",
    "version",
    "implementation",
    "impl",
    "commit",
    "pull",
    "request",
    "+",
];

pub(crate) fn is_side_or_filler(word: &str) -> bool {
    Leaning::of_word(word).is_some() || is_one_of(word, &FILLER)
}

/// Whether a label names a side and nothing else, as `Results with this PR` does.
pub(crate) fn names_only_a_side(label: &str) -> bool {
    let words = label_words(label);
    Leaning::of_words(&words).is_some()
        && words.iter().all(|word| is_side_or_filler(word) || word.contains(|c: char| c.is_ascii_digit()))
}

/// Whether a word speaks of a condition, such as a machine, a platform or a number of threads.
fn is_setting(word: &str) -> bool {
    const PLATFORMS: [&str; 23] = [
        "threads",
        "cores",
        "x86",
        "x64",
        "amd64",
        "intel",
        "amd",
        "arm",
        "arm64",
        "aarch64",
        "riscv",
        "linux",
        "windows",
        "macos",
        "jdk",
        "java",
        "jvm",
        "js",
        "native",
        "wasm",
        "wasmjs",
        "linuxx64",
        "macosarm64",
    ];
    let numbered = word.trim_end_matches(|c: char| c.is_ascii_digit());
    is_one_of(word, &PLATFORMS) || is_one_of(word, &MACHINES) || is_one_of(numbered, &["jdk", "java"])
}

/// Whether a text has a word for a setting.
pub(crate) fn describes_setting(text: &str) -> bool {
    setting_words(text).next().is_some()
}

/// The words of a text that speak of a setting, and the numbers in it if there are any such.
pub(crate) fn setting_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let is_about_setting = |word: &str| is_setting(word) || is_one_of(word, &THREAD_WORDS);
    let has_setting = words.clone().any(is_about_setting);
    words.filter(move |word| is_about_setting(word) || (has_setting && word.parse::<u32>().is_ok()))
}

const THREAD_WORDS: [&str; 3] = ["thread", "threads", "threaded"];

/// Whether a text says how many threads ran, and nothing else.
pub(crate) fn is_thread_count(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_count = |word| is_one_of(word, &["single", "multi", "one", "two", "four", "eight"]);
    words.clone().any(|word| is_one_of(word, &THREAD_WORDS))
        && words.all(|word| is_one_of(word, &THREAD_WORDS) || is_count(word) || is_side_or_filler(word))
}

/// The first word of `text` that names a side at all, such as `master`.
pub(crate) fn first_word(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_alphanumeric()).find(|word| Leaning::of_word(word).is_some())
}

pub(crate) fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_name_their_role() {
        let bases =
            ["On master", "without this PR", "main, before", "no patch", "pre-patch", "main (a1b2c3)"];
        let candidates = [
            "This PR (old list removed)",
            "master + patch",
            "main, after",
            "baseline with my fix",
            "this branch",
        ];
        let neither =
            ["Before and after", "Base64", "Main thread", "Fixed size", "Old laptop", "current", "renewal"];
        for (labels, want) in
            [(&bases[..], Some(Role::Base)), (&candidates, Some(Role::Candidate)), (&neither, None)]
        {
            labels.iter().for_each(|label| assert_eq!(role(label), want, "{label}"));
        }
    }
}
