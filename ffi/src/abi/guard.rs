use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use keel_core::base::Error;

use super::status::{KEEL_ERROR_PANIC, KEEL_OK, KeelStatus, status_of};

/// A status other than `KEEL_OK`, with its sentence.
#[derive(Debug)]
pub(crate) struct Refusal(Box<(KeelStatus, String)>);

/// What the body of an export gives. `?` and `refuse!` turn the core's errors into it.
pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    #[cold]
    pub fn new(status: KeelStatus, message: impl Into<String>) -> Self {
        Self(Box::new((status, message.into())))
    }

    pub fn status(&self) -> KeelStatus {
        self.0.0
    }
}

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Self {
        Self::new(status_of(error.kind()), error.message())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs the body of an export, so that no panic reaches the host. An export that works on an
/// object uses [`Registry::with`](super::Registry::with), which also poisons it.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> KeelStatus {
    match catch(body, || {}) {
        Ok(()) => KEEL_OK,
        Err(refusal) => report(refusal),
    }
}

#[inline]
pub(super) fn catch(body: impl FnOnce() -> Outcome, poison: impl FnOnce()) -> Outcome {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        poison();
        Err(describe(&*panic))
    })
}

#[cold]
fn describe(panic: &(dyn std::any::Any + Send)) -> Refusal {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Refusal::new(KEEL_ERROR_PANIC, format!("Keel has a bug, please report it: {}", cause.unwrap_or("a panic")))
}

#[cold]
fn report(refusal: Refusal) -> KeelStatus {
    let (status, message) = *refusal.0;
    // A thread that is exiting has no storage left, and can only have the status.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Shows `read` the calling thread's last refusal.
pub(crate) fn with_last_error<R>(read: impl Fn(&str) -> R) -> R {
    LAST_ERROR.try_with(|last| read(&last.borrow())).unwrap_or_else(|_| read(""))
}
