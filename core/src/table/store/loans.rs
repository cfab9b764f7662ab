//! Lends a part to host code, such as a cost callback, with no lock held.
//!
//! A writer on another thread waits for the loans to end, and new loans wait for the writer. The host's code may itself
//! be waiting for that writer, so the wait has a timeout, after which the store continues with a copy of the part.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub(super) const PATIENCE_OF_A_WRITE: Duration = Duration::from_secs(1);
/// A shorter timeout, since a load holds its runtime's lock, which a callback may well be waiting for.
pub(super) const LOAD_TIMEOUT: Duration = Duration::from_millis(20);

thread_local! {
    /// The identities of the parts that this thread has borrowed.
    static BORROWED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// A borrowed part, which does not change.
pub struct Loan<T> {
    // Declared first so that it drops first: the writer that the guard wakes must find the part unshared.
    part: Arc<T>,
    _ticket: LoanGuard,
}

#[derive(Default)]
pub(super) struct Loans {
    counts: Mutex<Counts>,
    changed: Condvar,
}

#[derive(Default)]
struct Counts {
    loans: usize,
    writers: usize,
}

/// Counts as one loan until it is dropped. It cannot leave its thread.
pub(super) struct LoanGuard(Arc<Loans>, usize, PhantomData<*const ()>);

/// Blocks new loans while a writer waits or writes.
pub(super) struct WriterGuard<'a>(&'a Loans);

pub(super) fn is_lent_here(identity: usize) -> bool {
    BORROWED.with_borrow(|borrowed| borrowed.contains(&identity))
}

/// Whether this thread holds a loan. If so it must never wait, since others may be waiting for it.
fn is_borrowing() -> bool {
    BORROWED.with_borrow(|borrowed| !borrowed.is_empty())
}

impl Loans {
    pub fn begin(self: &Arc<Self>, identity: usize) -> LoanGuard {
        let mut counts = self.counts.lock();
        self.changed.wait_while(&mut counts, |counts| counts.writers > 0 && !is_borrowing());
        counts.loans += 1;
        BORROWED.with_borrow_mut(|borrowed| borrowed.push(identity));
        LoanGuard(Arc::clone(self), identity, PhantomData)
    }

    pub fn wait(&self, patience: Duration) -> WriterGuard<'_> {
        let mut counts = self.counts.lock();
        counts.writers += 1;
        if counts.loans > 0 && !is_borrowing() {
            self.changed.wait_while_for(&mut counts, |counts| counts.loans > 0, patience);
        }
        WriterGuard(self)
    }
}

impl<T> Loan<T> {
    pub(super) fn new(part: Arc<T>, ticket: LoanGuard) -> Self {
        Self { part, _ticket: ticket }
    }
}

impl<T> Deref for Loan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.part
    }
}

impl Drop for LoanGuard {
    fn drop(&mut self) {
        BORROWED
            .with_borrow_mut(|borrowed| borrowed.iter().rposition(|&own| own == self.1).map(|at| borrowed.remove(at)));
        self.0.counts.lock().loans -= 1;
        self.0.changed.notify_all();
    }
}

impl Drop for WriterGuard<'_> {
    fn drop(&mut self) {
        self.0.counts.lock().writers -= 1;
        self.0.changed.notify_all();
    }
}
