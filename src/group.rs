//! Grouping that keeps the order in which things were first seen.
//!
//! Reports list benchmarks, variants and notes in the order of the input, so a plain hash map will
//! not do. Every such grouping goes through this module.

use std::hash::Hash;

/// A map that iterates in the order in which its keys were first inserted.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// A set that iterates in the order in which its items were first inserted.
pub(crate) type OrderedSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// Collects the items that have the same key.
pub(crate) fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> OrderedMap<K, Vec<T>> {
    let mut groups = OrderedMap::<K, Vec<T>>::default();
    for item in items {
        // Most groups have a base and one candidate.
        groups.entry(key(&item)).or_insert_with(|| Vec::with_capacity(2)).push(item);
    }
    groups
}

#[cfg(test)]
mod tests {
    #[test]
    fn groups_and_their_members_keep_the_order_of_the_input() {
        let groups = super::group_by([7, 2, 9, 4, 1], |number| number % 2);
        assert_eq!(Vec::from_iter(groups), [(1, vec![7, 9, 1]), (0, vec![2, 4])]);
    }
}
