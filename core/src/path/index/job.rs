//! Long work that can be done a slice at a time.
//!
//! The work is an `async` block only so that the compiler writes its state machine. There is no
//! executor and no thread: [`Job::advance`] runs it until its budget is spent.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

/// Effort, in units of about the time that a plain search takes to settle one province.
pub(super) type Work = u64;

#[derive(Clone, Default)]
pub(super) struct Budget(Arc<AtomicI64>);

impl Budget {
    /// Records work that was done, and pauses the job while its budget is used up.
    pub async fn spend(&self, work: usize) {
        self.0.fetch_sub(work as i64, Relaxed);
        std::future::poll_fn(|_| if self.0.load(Relaxed) > 0 { Poll::Ready(()) } else { Poll::Pending }).await;
    }
}

pub(super) struct Job<T> {
    budget: Budget,
    rest: Pin<Box<dyn Future<Output = T> + Send>>,
}

impl<T> Job<T> {
    pub fn new<F: Future<Output = T> + Send + 'static>(start: impl FnOnce(Budget) -> F) -> Self {
        let budget = Budget::default();
        Self { rest: Box::pin(start(budget.clone())), budget }
    }

    /// Does about this much more. Once it has given its result, the job must be dropped.
    pub fn advance(&mut self, work: Work) -> Option<T> {
        self.budget.0.fetch_add(work.min(1 << 60) as i64, Relaxed);
        match self.rest.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }
}

impl<T> std::fmt::Debug for Job<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Job")
    }
}
