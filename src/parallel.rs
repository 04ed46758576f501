//! Shares work among the processors.

use std::sync::Mutex;
use std::thread;

/// Reading is bound by memory beyond this, and each thread takes address space.
const MOST_THREADS: usize = 4;

/// How many small items, such as rows, are worth handing to a thread at a time.
pub(crate) const SHARE: usize = 512;

/// `work` on each item, with the results in order. A single item starts no thread.
pub(crate) fn map<I: Send, T: Send>(items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let threads = match items.len() {
        ..2 => 1,
        count => thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(count),
    };
    let queue = Mutex::new(items.into_iter().enumerate());
    let share = || {
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next).map(|(place, item)| (place, work(item))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, share).ok()).collect();
        let mut done = share();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}

/// [`map`] for small items.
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

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let squares = super::map_many((0..9000_u32).collect(), |number| number * number);
        assert!(squares.eq((0..9000).map(|number| number * number)));
    }
}
