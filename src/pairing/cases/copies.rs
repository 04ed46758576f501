//! Recognises one run that was saved twice, such as a log and the JSON written with it.
//!
//! Pooling the two would count every fork twice, and make the result look surer than it is.

use crate::model::Entry;
use crate::pairing::Item;

/// Copies have the same score, so when sorted they are neighbours but for this many chance ties.
const REACH: usize = 8;

/// An item, with the copies of it that were set aside.
pub(super) struct Member<'a> {
    pub item: Item<'a>,
    pub copies: Vec<&'a Entry>,
}

/// Whether two entries are one run, saved twice. Two forks of a `run` never are, even if they agree.
pub(in crate::pairing) fn is_copy(left: &Entry, right: &Entry) -> bool {
    let environments = left.environment.as_ref().zip(right.environment.as_ref());
    left.round.is_none()
        && right.round.is_none()
        && left
            .primary
            .as_ref()
            .zip(right.primary.as_ref())
            .is_some_and(|(left, right)| left.is_copy_of(right))
        && environments.is_none_or(|(left, right)| left.jdk == right.jdk)
        && agree(left.nmt(), right.nmt())
        && agree(left.id.threads, right.id.threads)
}

/// Whether two values are equal, as far as both are known.
fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
    left.zip(right).is_none_or(|(left, right)| left == right)
}

fn score(item: &Item<'_>) -> f64 {
    item.entry.score().unwrap_or(0.0)
}

/// Sets aside each item that repeats another of its input, and keeps the one whose format tells most.
/// The members keep the order of the items.
pub(super) fn set_aside(items: Vec<Item<'_>>) -> Vec<Member<'_>> {
    let mut sorted: Vec<(usize, Item<'_>)> = items.into_iter().enumerate().collect();
    sorted.sort_by(|(_, left), (_, right)| {
        (left.cell(), left.input).cmp(&(right.cell(), right.input)).then(score(left).total_cmp(&score(right)))
    });
    let mut members: Vec<(usize, Member<'_>)> = Vec::with_capacity(sorted.len());
    for (position, mut item) in sorted {
        match members.iter_mut().rev().take(REACH).find(|(_, member)| repeats(&item, &member.item)) {
            Some((_, member)) => {
                if item.entry.origin > member.item.entry.origin {
                    std::mem::swap(&mut item, &mut member.item);
                }
                member.copies.push(item.entry);
            }
            None => members.push((position, Member { item, copies: Vec::new() })),
        }
    }
    members.sort_by_key(|(position, _)| *position);
    members.into_iter().map(|(_, member)| member).collect()
}

fn repeats(item: &Item<'_>, other: &Item<'_>) -> bool {
    (item.cell(), item.input) == (other.cell(), other.input)
        && item.source() != other.source()
        && is_copy(item.entry, other.entry)
}
