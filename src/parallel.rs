//! Shares work among the processors.
//!
//! Threads are started for each call and joined before it returns, so the library leaves no pool
//! running in a program that uses it.

use std::sync::Mutex;
use std::thread;

/// Reading is bound by memory beyond this, and each thread takes address space.
const MOST_THREADS: usize = 4;

/// How many small items, such as rows, are worth handing to a thread at a time.
pub(crate) const SHARE: usize = 512;

/// Does `work` on each item, and returns the results in order. A single item starts no thread.
pub(crate) fn map<I: Send, T: Send>(items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let threads = match items.len() {
        ..2 => 1,
        count => thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(count),
    };
    let queue = Mutex::new(items.into_iter().enumerate());
    let mut done = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, || work_through(&queue, &work)).ok())
            .collect();
        let mut done = work_through(&queue, &work);
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Takes numbered items from the queue until it is empty, and returns the numbered results.
fn work_through<I, T>(
    queue: &Mutex<impl Iterator<Item = (usize, I)>>,
    work: impl Fn(I) -> T,
) -> Vec<(usize, T)> {
    std::iter::from_fn(|| queue.lock().ok()?.next()).map(|(index, item)| (index, work(item))).collect()
}

/// Does the same as [`map`] for items that are too small to take from a queue one at a time.
pub(crate) fn map_many<I: Send, T: Send>(
    items: Vec<I>,
    work: impl Fn(I) -> T + Sync,
) -> impl Iterator<Item = T> {
    let mut items = items.into_iter();
    let shares = std::iter::from_fn(|| {
        Some(items.by_ref().take(SHARE).collect::<Vec<I>>()).filter(|share| !share.is_empty())
    });
    map(shares.collect(), |share| share.into_iter().map(&work).collect::<Vec<T>>()).into_iter().flatten()
}

/// Changes each of many small items in place.
pub(crate) fn for_each<I: Send>(items: &mut [I], change: impl Fn(&mut I) + Sync) {
    map(items.chunks_mut(SHARE).collect(), |share| share.iter_mut().for_each(&change));
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let squares = super::map_many((0..9000_u32).collect(), |number| number * number);
        assert!(squares.eq((0..9000).map(|number| number * number)));
    }

    #[test]
    fn each_item_is_changed_once() {
        let mut numbers: Vec<u32> = (0..9000).collect();
        super::for_each(&mut numbers, |number| *number += 1);
        assert!(numbers.into_iter().eq(1..=9000));
    }
}
