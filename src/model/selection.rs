//! What a run knows of the change between its sides, where it measured only the cases that the change can reach.

use super::Identity;
use super::words::{counted, listed};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The code in which the sides differ. A run folder stores it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// Such as `shop.Ledger.total`. Overloads have one name, and count once.
    pub methods: Names,
    /// Those that changed in another way than in the bodies of their methods.
    pub classes: Names,
}

/// The first few of a list of names, and its length.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Names {
    pub count: usize,
    pub first: Vec<String>,
}

impl Changes {
    pub fn count(&self) -> usize {
        self.methods.count + self.classes.count
    }

    /// As many of the names as a sentence has room for.
    pub fn names(&self, most: usize) -> String {
        let known = self.methods.first.iter().chain(&self.classes.first).map(String::as_str).take(most);
        let shown = known.clone().count();
        listed(known.chain(std::iter::repeat_n("", self.count().saturating_sub(shown))), shown)
    }
}

impl fmt::Display for Changes {
    /// `3 methods and 1 class`
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let methods = counted(self.methods.count, "method");
        let classes =
            format!("{} class{}", self.classes.count, if self.classes.count == 1 { "" } else { "es" });
        match (self.methods.count, self.classes.count) {
            (_, 0) => write!(out, "{methods}"),
            (0, _) => write!(out, "{classes}"),
            _ => write!(out, "{methods} and {classes}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub changes: Changes,
    /// How many cases were to be measured.
    pub selected: usize,
    /// The others, which run none of the changes.
    pub unaffected: Vec<Identity>,
}

impl Selection {
    /// That of several runs together.
    pub fn joined<'s>(all: impl Iterator<Item = &'s Self>) -> Option<Self> {
        all.cloned().reduce(|first, second| Self {
            changes: std::cmp::max_by_key(first.changes, second.changes, Changes::count),
            selected: first.selected + second.selected,
            unaffected: [first.unaffected, second.unaffected].concat(),
        })
    }
}
