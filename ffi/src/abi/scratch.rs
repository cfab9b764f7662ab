//! Per-thread buffers that are reused between calls, so that repeated calls do not allocate.

use std::cell::Cell;
use std::thread::LocalKey;

/// Calls `work` with a thread's scratch memory. A call from inside a cost callback, or from a thread that is exiting,
/// gets new memory.
#[inline]
pub(crate) fn with_kept<T: Default, R>(kept: &'static LocalKey<Cell<T>>, work: impl FnOnce(&mut T) -> R) -> R {
    let mut memory = kept.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut memory);
    let _ = kept.try_with(|cell| cell.set(memory));
    result
}
