//! The ranges of commits that a user can name, and the line of history between their ends.

use super::repository::{Commit, Repository};
use crate::error::{Error, Result};
use crate::group::OrderedMap;
use std::str::FromStr;

/// `BASE`, `BASE..NEW` or `BASE...NEW`. As in git, an end that is left out beside the dots is `HEAD`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Range {
    pub base: String,
    /// `None` where only a base was named.
    pub new: Option<String>,
    /// Whether the range starts where the two ends parted, and not at the base itself.
    pub from_merge_base: bool,
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim_matches(['.', ' ']).is_empty() {
            return Err("name a branch, a tag or a commit, such as main or v2.3..main".to_owned());
        }
        for (dots, from_merge_base) in [("...", true), ("..", false)] {
            if let Some((base, new)) = text.split_once(dots) {
                return Ok(Self { base: or_head(base), new: Some(or_head(new)), from_merge_base });
            }
        }
        Ok(Self { base: or_head(text), new: None, from_merge_base: true })
    }
}

fn or_head(name: &str) -> String {
    if name.trim().is_empty() { "HEAD" } else { name.trim() }.to_owned()
}

impl Range {
    /// The name of the later end, or of the commit that the working tree stands on.
    pub fn new_or_head(&self) -> &str {
        self.new.as_deref().unwrap_or("HEAD")
    }
}

impl Repository {
    /// A line of commits from `ancestor` to `descendant`, both included, in which each is a parent
    /// of the next. At a merge it follows the first parent that leads to the ancestor.
    pub fn line_between(&self, ancestor: &Commit, descendant: &Commit) -> Result<Vec<Commit>> {
        let listed = self.log(&["--ancestry-path", &format!("{}..{}", ancestor.hash, descendant.hash)])?;
        let on_the_way: OrderedMap<&str, &Commit> =
            listed.iter().chain([ancestor]).map(|commit| (commit.hash.as_str(), commit)).collect();
        let mut line = vec![descendant.clone()];
        let mut latest = descendant;
        while latest != ancestor {
            let parent = latest.parents.iter().find_map(|parent| on_the_way.get(parent.as_str()));
            latest = parent.ok_or_else(|| {
                Error::usage(format!("{} does not descend from {}", descendant.hash, ancestor.hash))
            })?;
            line.push(latest.clone());
        }
        line.reverse();
        Ok(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_mean_what_they_mean_to_git_diff() {
        for (text, base, new, from_merge_base) in [
            ("main", "main", None, true),
            ("v2.3..main", "v2.3", Some("main"), false),
            ("main...topic", "main", Some("topic"), true),
            ("HEAD~3..", "HEAD~3", Some("HEAD"), false),
            ("..topic", "HEAD", Some("topic"), false),
        ] {
            let expected = Range { base: base.to_owned(), new: new.map(str::to_owned), from_merge_base };
            assert_eq!(text.parse(), Ok(expected));
        }
        assert!("".parse::<Range>().is_err() && "..".parse::<Range>().is_err());
    }
}
