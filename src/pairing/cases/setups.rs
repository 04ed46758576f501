//! Divides the runs of one benchmark by their input, JDK and VM options.
//!
//! Runs that differ in any of these are never pooled. Where every variant has the same several
//! setups, each makes a case of its own. Otherwise nothing says what to compare with what.

use super::copies::Member;
use crate::error::{Error, Result};
use crate::group::group_by;
use crate::model::Nmt;
use crate::pairing::Item;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The runs that share one setup.
pub(super) struct Group<'a> {
    pub members: Vec<Member<'a>>,
    /// All that tells it from the other groups.
    pub setup: Option<String>,
    /// A short name for that, if it is the input or the JDK.
    pub condition: Option<Arc<str>>,
}

/// Which of the parts of a setup differ within some variant.
#[derive(Clone, Copy, PartialEq, Default)]
struct Differing {
    input: bool,
    jdk: bool,
    options: bool,
}

pub(super) struct Setups<'s> {
    pub input_labels: &'s [String],
    /// Whether the NMT mode counts as a VM option, being neither the variant nor part of the identity.
    pub includes_nmt: bool,
}

impl Setups<'_> {
    /// `members` are sorted by their cells, and stay so within each group.
    pub fn divide<'a>(&self, members: Vec<Member<'a>>) -> Result<Vec<Group<'a>>> {
        let mut differing = Differing {
            input: differs_within_a_cell(&members, |item| self.input(item)),
            jdk: differs_within_a_cell(&members, jdk),
            options: differs_within_a_cell(&members, |item| self.options(item)),
        };
        if differing == Differing::default() {
            return Ok(vec![Group { members, setup: None, condition: None }]);
        }
        if let Err(error) = self.check_alike(&members, differing) {
            // With a file for each variant and JDK, no two variants share an input, but the JDKs match.
            differing.input = false;
            let is_one_input_each =
                group_by(&members, |member| (member.item.cell(), self.describe(&member.item, differing)))
                    .values()
                    .all(|runs| runs.iter().all(|run| run.item.input == runs[0].item.input));
            if !is_one_input_each || self.check_alike(&members, differing).is_err() {
                return Err(error);
            }
        }
        let has_shared_version = differing.jdk && !differs_within_a_cell(&members, jdk_version);
        let groups = group_by(members, |member| self.describe(&member.item, differing)).into_iter().map(
            |(setup, members)| {
                let item = &members[0].item;
                let condition = match differing {
                    Differing { input: true, .. } => self.input(item),
                    Differing { jdk: true, .. } if has_shared_version => jdk(item),
                    Differing { jdk: true, .. } => jdk_version(item),
                    _ => None,
                };
                Group { condition: condition.map(Arc::from), setup: Some(setup), members }
            },
        );
        Ok(groups.collect())
    }

    fn input(&self, item: &Item<'_>) -> Option<String> {
        self.input_labels.get(item.input).cloned()
    }

    fn options(&self, item: &Item<'_>) -> Option<String> {
        let options = item.entry.environment.as_ref()?.options_besides_nmt()?;
        let nmt = item.nmt.filter(|_| self.includes_nmt).map(Nmt::name).map(|mode| format!(" NMT {mode}"));
        Some(format!("VM options [{}]{}", options.join(" "), nmt.unwrap_or_default()))
    }

    fn describe(&self, item: &Item<'_>, differing: Differing) -> String {
        let parts = [
            differing.input.then(|| self.input(item)),
            differing.jdk.then(|| jdk(item)),
            differing.options.then(|| self.options(item)),
        ];
        let parts = parts.into_iter().flatten().map(|part| part.unwrap_or_else(|| "unrecorded".to_owned()));
        parts.collect::<Vec<_>>().join(", ")
    }

    /// Fails unless every variant has the same setups.
    fn check_alike(&self, members: &[Member<'_>], differing: Differing) -> Result<()> {
        let sets: Vec<BTreeSet<String>> = cells(members)
            .map(|runs| runs.iter().map(|run| self.describe(&run.item, differing)).collect())
            .collect();
        match sets.iter().max_by_key(|set| set.len()).filter(|most| sets.iter().any(|set| set != *most)) {
            Some(most) => Err(Error::usage(format!(
                "one side has runs of {} that cannot be pooled: {}. Give each as an input of its own, or use --by jdk",
                members[0].item.entry.id,
                most.iter().take(3).cloned().collect::<Vec<_>>().join("; ")
            ))),
            None => Ok(()),
        }
    }
}

fn cells<'m, 'a>(members: &'m [Member<'a>]) -> impl Iterator<Item = &'m [Member<'a>]> {
    members.chunk_by(|left, right| left.item.cell() == right.item.cell())
}

/// Whether some variant has runs that differ in `part`, among those that record it.
fn differs_within_a_cell(members: &[Member<'_>], part: impl Fn(&Item<'_>) -> Option<String>) -> bool {
    cells(members).filter(|runs| runs.len() > 1).any(|runs| {
        let mut known = runs.iter().filter_map(|run| part(&run.item));
        known.next().is_some_and(|first| known.any(|other| other != first))
    })
}

fn jdk_version(item: &Item<'_>) -> Option<String> {
    Some(format!("JDK {}", item.entry.jdk()?))
}

fn jdk(item: &Item<'_>) -> Option<String> {
    let vm = item.entry.environment.as_ref()?.vm.as_ref().map(|vm| format!(" ({vm})"));
    Some(jdk_version(item)? + &vm.unwrap_or_default())
}
