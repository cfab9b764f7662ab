//! Keel's own worker threads. Their number never changes an answer.

use std::sync::Arc;

use keel_crew::Crew;
use parking_lot::Mutex;

/// Above this, more threads only cost memory.
const MOST_THREADS: usize = 256;
/// Work is split into this many portions per thread, to balance the load.
const PORTIONS: usize = 32;

struct Workers {
    /// Zero until it is first asked for, or after a reset to the default.
    count: usize,
    crew: Option<Arc<Crew>>,
}

static WORKERS: Mutex<Workers> = Mutex::new(Workers { count: 0, crew: None });

/// Caps the threads that one call uses. 1 ends Keel's own threads, and 0 means one per core.
pub fn set_limit(limit: usize) {
    *WORKERS.lock() = Workers { count: limit.min(MOST_THREADS), crew: None };
}

/// How many threads one call may use.
pub fn count() -> usize {
    WORKERS.lock().count()
}

impl Workers {
    fn count(&mut self) -> usize {
        if self.count == 0 {
            self.count = std::thread::available_parallelism().map_or(1, usize::from);
        }
        self.count
    }
}

/// The threads that help the caller, started on first use, and how many there are. `None` when threads are off.
fn crew() -> Option<(Arc<Crew>, usize)> {
    let mut workers = WORKERS.lock();
    let helpers = Some(workers.count() - 1).filter(|&helpers| helpers > 0)?;
    Some((Arc::clone(workers.crew.get_or_insert_with(|| Arc::new(Crew::new(helpers)))), helpers))
}

/// Calls `work` with each item and its index, on as many threads as are allowed.
pub fn for_each<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let work_on = |(first, portion): (usize, &mut [T])| (first..).zip(portion).for_each(|(at, item)| work(at, item));
    let count = items.len();
    let Some((crew, helpers)) = (count > 1).then(crew).flatten() else { return work_on((0, items)) };
    let length = count.div_ceil((helpers + 1) * PORTIONS);
    let portions = Mutex::new((0..).step_by(length).zip(items.chunks_mut(length)));
    crew.run(helpers.min(count - 1), &|| std::iter::from_fn(|| portions.lock().next()).for_each(work_on));
}

/// `work(0)` to `work(count - 1)`, in that order, on as many threads as are allowed.
pub fn map<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = std::iter::repeat_with(|| None).take(count).collect();
    for_each(&mut results, |index, result| *result = Some(work(index)));
    results.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_a_limit_of_one_stays_on_the_caller() {
        let caller = std::thread::current().id();
        for limit in [3, 1] {
            set_limit(limit);
            let mut results = map(100, |index| (index, std::thread::current().id() == caller));
            for_each(&mut results, |index, result| result.0 += index);
            assert!(results.iter().map(|result| result.0).eq((0..200).step_by(2)));
            assert!(limit > 1 || results.iter().all(|result| result.1));
        }
        set_limit(0);
    }
}
