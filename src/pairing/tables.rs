//! Variants within one paste: which of its tables and runs form a side.

use super::{Item, inputs};
use crate::model::{Mode, Results, words};
use foldhash::{HashMap, HashSet};

type Key<'a> = (&'a str, String, Mode);

fn key<'a>(item: &'a Item<'_>) -> Key<'a> {
    (&item.name, item.entry.id.params.loose(), item.entry.id.mode)
}

/// Whether any result comes in more than one table or run.
pub(super) fn repeat(items: &[Item<'_>]) -> bool {
    if items.iter().all(|item| item.source() == items[0].source()) {
        return false;
    }
    let mut first: HashMap<Key<'_>, &Item<'_>> = HashMap::default();
    items.iter().any(|item| {
        let first = first.entry(key(item)).or_insert(item);
        // A run saved as a log and as JSON is not two runs; nor are runs on different thread counts.
        let is_twin =
            first.entry.origin != item.entry.origin && super::cases::is_twin(first.entry, item.entry);
        let threads = first.entry.id.threads.zip(item.entry.id.threads);
        first.source() != item.source() && !is_twin && threads.is_none_or(|(a, b)| a == b)
    })
}

struct Side<'a> {
    label: Option<&'a str>,
    keys: HashSet<Key<'a>>,
}

/// The name of each item's side; `None` for the rows that a diff leaves unmarked.
///
/// A side never has a result twice. Within that, a table joins the side with its label or, unless
/// its label itself names a side, the side being listed.
pub(super) fn sides(inputs: &[Results], items: &[Item<'_>]) -> Vec<Option<String>> {
    let mut tables: Vec<((usize, usize), Vec<Key<'_>>)> = Vec::new();
    let mut order: HashMap<(usize, usize), usize> = HashMap::default();
    for item in items.iter().filter(|item| !inputs[item.input].sections[item.entry.section].context) {
        let place = *order.entry(item.source()).or_insert(tables.len());
        tables.resize_with(tables.len().max(place + 1), || (item.source(), Vec::new()));
        tables[place].1.push(key(item));
    }
    let (mut sides, mut side_of, mut current) = (Vec::<Side<'_>>::new(), HashMap::default(), None);
    for ((input, section), keys) in tables {
        let label = inputs[input].sections[section].label.as_deref();
        let has_room = |at: &usize| !keys.iter().any(|key| sides[*at].keys.contains(key));
        let is_called = |at: &usize| sides[*at].label.map(str::to_lowercase) == label.map(str::to_lowercase);
        let named = || (0..sides.len()).filter(is_called).find(has_room);
        let listed = current.filter(has_room).filter(|_| label.and_then(words::side).is_none());
        let place = if label.is_some() {
            named().or(listed)
        } else {
            listed.filter(|at| !is_called(at)).or_else(named)
        };
        let place = place.unwrap_or_else(|| {
            sides.push(Side { label, keys: HashSet::default() });
            sides.len() - 1
        });
        sides[place].keys.extend(keys);
        side_of.insert((input, section), place);
        current = Some(place);
    }
    let name = |(index, side): (usize, &Side<'_>)| {
        side.label.map_or_else(|| format!("table {}", index + 1), str::to_owned)
    };
    let names = inputs::numbered(sides.iter().enumerate().map(name));
    items.iter().map(|item| side_of.get(&item.source()).map(|&side| names[side].clone())).collect()
}
