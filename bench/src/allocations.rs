#![expect(unsafe_code, reason = "an allocator is an unsafe trait; this one only counts and forwards")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

/// What some work took from the heap, on all threads.
#[derive(Clone, Copy, Debug)]
pub struct Allocations {
    /// Allocations and reallocations.
    pub count: usize,
    /// The most bytes held at once, above what was held before.
    pub peak_bytes: usize,
    /// The bytes still held at the end.
    pub kept_bytes: usize,
}

// Off while timing, so that a peer that allocates a lot does not pay for the counting.
static COUNTING: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicUsize = AtomicUsize::new(0);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// Runs `work` and counts. It sees the linked `keel` crate, and not a loaded library.
pub fn count_allocations<R>(work: impl FnOnce() -> R) -> (R, Allocations) {
    COUNT.store(0, Relaxed);
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    let bytes = |counter: &AtomicIsize| counter.load(Relaxed).max(0) as usize;
    (result, Allocations { count: COUNT.load(Relaxed), peak_bytes: bytes(&PEAK), kept_bytes: bytes(&HELD) })
}

fn note(freed: usize, taken: usize) {
    if COUNTING.load(Relaxed) {
        let change = taken as isize - freed as isize;
        COUNT.fetch_add(usize::from(taken > 0), Relaxed);
        PEAK.fetch_max(HELD.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}
