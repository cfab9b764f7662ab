//! A per-thread cache of the last handle that was looked up.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::LocalKey;

use arc_swap::Guard;

use super::{Entry, Registry};
use crate::abi::{KeelStatus, Outcome, guard, with_kept};

/// A thread's reference to the object that it last read.
pub(crate) type Recent<T> = Cell<Option<Arc<Entry<T>>>>;

impl<T: Send + Sync + 'static> Registry<Arc<T>> {
    /// As `with`, for reads so short that the two atomic writes of a lookup would be most of their time. The price is
    /// that a destroyed object stays in memory until each thread whose `recent` it is reads again or ends.
    #[inline]
    pub fn with_recent(
        &self,
        recent: &'static LocalKey<Recent<Arc<T>>>,
        handle: u64,
        body: impl FnOnce(&Arc<T>) -> Outcome,
    ) -> KeelStatus {
        let is_valid = |entry: &Entry<_>| {
            entry.handle == handle && !entry.poisoned.load(Ordering::Relaxed) && !entry.vacated.load(Ordering::Relaxed)
        };
        guard(|| {
            with_kept(recent, |kept| {
                let entry = match kept.as_deref() {
                    Some(entry) if is_valid(entry) => entry,
                    _ => self.refill(kept, handle)?,
                };
                entry.serve(body)
            })
        })
    }

    #[cold]
    fn refill<'a>(&self, kept: &'a mut Option<Arc<Entry<Arc<T>>>>, handle: u64) -> Outcome<&'a Entry<Arc<T>>> {
        *kept = None;
        *kept = Guard::into_inner(self.get(handle)?.0);
        Ok(kept.as_ref().expect("only a filled slot is held"))
    }
}
