//! A small pool of threads that run work borrowed from the caller's stack.
//!
//! A general pool will not do: its queue sometimes allocates during a frame, and its threads outlive it, which crashes
//! an editor that unloads the library.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// A pool of worker threads. Dropping it joins them.
pub struct Crew {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Board {
    state: Mutex<State>,
    posted: Condvar,
    left: Condvar,
}

#[derive(Default)]
struct State {
    job: Option<&'static (dyn Fn() + Sync)>,
    /// How many more threads may take up the job.
    vacancies: usize,
    working: usize,
    panic: Option<Box<dyn Any + Send>>,
    dismissed: bool,
}

impl Crew {
    /// Starts `count` threads, or as many as the system gives.
    pub fn new(count: usize) -> Self {
        let board = Arc::<Board>::default();
        let start = |index| {
            let board = Arc::clone(&board);
            std::thread::Builder::new().name(format!("keel-{index}")).spawn(move || board.serve()).ok()
        };
        Self { threads: (1..=count).map_while(start).collect(), board }
    }

    /// Runs `job` on this thread, and on up to `helpers` workers that wake before that run ends. Returns when all have
    /// finished, and propagates a panic. While the pool serves one call, any other call runs on its own thread alone.
    pub fn run(&self, helpers: usize, job: &(dyn Fn() + Sync)) {
        let Board { state, posted, left } = &*self.board;
        let mut state = state.lock();
        if state.job.is_some() {
            drop(state);
            return job();
        }
        #[expect(unsafe_code, reason = "threads that are kept cannot borrow in safe code")]
        // SAFETY: a thread uses the job only while it counts as working, and this call neither returns nor unwinds
        // until none does and the job is taken down.
        let lent = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(job) };
        (state.job, state.vacancies) = (Some(lent), helpers);
        let own = MutexGuard::unlocked(&mut state, || {
            (0..helpers.min(self.threads.len())).for_each(|_| _ = posted.notify_one());
            catch_unwind(AssertUnwindSafe(job))
        });
        state.vacancies = 0;
        left.wait_while(&mut state, |state| state.working > 0);
        state.job = None;
        let theirs = state.panic.take();
        drop(state);
        if let Some(panic) = own.err().or(theirs) {
            resume_unwind(panic);
        }
    }
}

impl Board {
    fn serve(&self) {
        let mut state = self.state.lock();
        while !state.dismissed {
            let Some(job) = state.job.filter(|_| state.vacancies > 0) else {
                self.posted.wait(&mut state);
                continue;
            };
            (state.vacancies, state.working) = (state.vacancies - 1, state.working + 1);
            if let Err(panic) = MutexGuard::unlocked(&mut state, || catch_unwind(AssertUnwindSafe(job))) {
                state.panic = Some(panic);
            }
            state.working -= 1;
            self.left.notify_one();
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.state.lock().dismissed = true;
        self.board.posted.notify_all();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn a_call_waits_for_its_helpers_and_passes_on_their_panic() {
        let (crew, caller) = (Crew::new(2), std::thread::current().id());
        for panics in [false, true, false] {
            let (all_in, finished) = (Barrier::new(3), AtomicUsize::new(0));
            let job = || {
                all_in.wait();
                if std::thread::current().id() != caller {
                    std::thread::sleep(std::time::Duration::from_millis(20));
                    finished.fetch_add(1, Relaxed);
                    assert!(!panics, "planted");
                }
            };
            assert_eq!(catch_unwind(AssertUnwindSafe(|| crew.run(2, &job))).is_err(), panics);
            assert_eq!(finished.into_inner(), 2);
        }
        let board = Arc::clone(&crew.board);
        drop(crew);
        assert_eq!(Arc::strong_count(&board), 1, "the threads have ended");
    }

    #[test]
    fn calls_from_many_threads_and_from_within_a_job_all_finish() {
        let (crew, done) = (Crew::new(3), AtomicUsize::new(0));
        let call = || {
            let tasks = Mutex::new(0..8);
            let take = || tasks.lock().next();
            crew.run(3, &|| crew.run(1, &|| std::iter::from_fn(take).for_each(|_| _ = done.fetch_add(1, Relaxed))));
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..2000).for_each(|_| call()))));
        assert_eq!(done.into_inner(), 4 * 2000 * 8);
    }
}
