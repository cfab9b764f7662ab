use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use keel_core::base::{Error, ErrorKind};

use super::status::{KEEL_ERROR_PANIC, KEEL_OK, KeelStatus, status_of};

/// A status other than `KEEL_OK`, with its message.
#[derive(Debug)]
pub(crate) struct Refusal(Box<(KeelStatus, Error)>);

/// What the body of an export gives. `?` and `refuse!` turn the core's errors into it.
pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    #[cold]
    pub fn new(status: KeelStatus, message: impl Into<String>) -> Self {
        // Only the status is ever shown, so the kind does not matter.
        Self(Box::new((status, Error::new(ErrorKind::InvalidArgument, message))))
    }

    pub fn status(&self) -> KeelStatus {
        self.0.0
    }
}

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new((status_of(error.kind()), error)))
    }
}

thread_local! {
    /// Kept as an `Error`, so that its "did you mean" is computed only if the host reads the message.
    static LAST_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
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
    let (status, error) = *refusal.0;
    // On a thread that is exiting, thread-local storage is gone, so only the status is reported.
    let _ = LAST_ERROR.try_with(|last| last.replace(Some(error)));
    status
}

/// Calls `read` with the calling thread's last refusal.
pub(crate) fn with_last_error<R>(read: impl Fn(&str) -> R) -> R {
    LAST_ERROR.try_with(|last| read(last.borrow().as_ref().map_or("", Error::message))).unwrap_or_else(|_| read(""))
}
