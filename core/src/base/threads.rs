//! Keel's own worker threads. Their number never changes an answer.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Above this, more threads only cost memory.
const MOST_THREADS: usize = 256;

struct Workers {
    /// Zero until it is first asked for, or after a reset to the default.
    count: usize,
    pool: Option<Arc<ThreadPool>>,
}

// A pool of our own, since the host cannot cap or stop rayon's global one.
static WORKERS: Mutex<Workers> = Mutex::new(Workers { count: 0, pool: None });

/// Caps the threads that one call uses. 1 stops Keel's own threads, and 0 means one per core.
pub fn set_limit(limit: usize) {
    *WORKERS.lock() = Workers { count: limit.min(MOST_THREADS), pool: None };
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

/// The pool, started on first use. `None` when threads are off or the system gives none.
fn pool() -> Option<Arc<ThreadPool>> {
    let mut workers = WORKERS.lock();
    if workers.count() > 1 && workers.pool.is_none() {
        let builder = ThreadPoolBuilder::new().num_threads(workers.count).thread_name(|index| format!("keel-{index}"));
        match builder.build() {
            Ok(pool) => workers.pool = Some(Arc::new(pool)),
            Err(_) => workers.count = 1,
        }
    }
    workers.pool.clone()
}

/// Calls `work` with each item and its index, on as many threads as are allowed.
pub fn for_each<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let call = |(index, item): (usize, &mut T)| work(index, item);
    match (items.len() > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| items.par_iter_mut().enumerate().for_each(call)),
        None => items.iter_mut().enumerate().for_each(call),
    }
}

/// `work(0)` to `work(count - 1)`, in that order, on as many threads as are allowed.
pub fn map<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    match (count > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| (0..count).into_par_iter().map(&work).collect()),
        None => (0..count).map(work).collect(),
    }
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
            assert!(results.into_iter().eq((0..100).map(|index| (index * 2, limit == 1))));
        }
        set_limit(0);
    }
}
